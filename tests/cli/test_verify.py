import io
import json
import re
import subprocess
import sys

import pytest

import quantics as qu
from quantics.cli.inputs import read_argument
from tests.schemes import STRASSEN, write_blocks, write_exp, write_file

SQUARE = (2, 2, 2)


def test_json_and_exit_codes(cli, tmp_path):
    code, out, err = cli("verify", write_exp(tmp_path, STRASSEN, SQUARE), "--json")
    expected = {"valid": True, "standing": "certified", "size": [2, 2, 2], "terms": 7, "characteristic": 0}
    assert (code, err) == (0, "")
    assert json.loads(out)[0].items() >= (expected | {"border": False}).items()
    code, out, _ = cli("verify", write_exp(tmp_path, [f[:, 1:] for f in STRASSEN], SQUARE))
    assert code == 1 and "8 entries are wrong" in out
    code, out, err = cli("verify", tmp_path / "missing.exp")
    assert (code, out, err.count("\n")) == (2, "", 1) and "No such file" in err


def test_several_subjects_and_a_leading_minus(cli, tmp_path):
    code, out, _ = cli("verify", write_exp(tmp_path, STRASSEN, SQUARE), "-x = x", "--json")
    assert (code, [statement["valid"] for statement in json.loads(out)]) == (1, [True, False])
    code, _, error = cli("verify", "x = x", "--modulo", "2")
    assert code == 2 and "No such option" in error and "--modulus" in error


def test_file_name_mismatch_is_in_text_and_json(cli, tmp_path):
    path = write_exp(tmp_path, STRASSEN, SQUARE).rename(tmp_path / "222-6-mod0.exp")
    assert "the name says 6 terms" in cli("verify", path)[1]
    assert "6 terms" in json.loads(cli("verify", path, "--json")[1])[0]["name_disagrees"][0]


def test_a_tensor_a_certificate_and_an_output(cli, tmp_path):
    path, tensor = write_blocks(tmp_path, STRASSEN, SQUARE), tmp_path / "t.tns"
    qu.save(qu.matrix_multiplication(*SQUARE), tensor)
    options = ["--tensor", tensor, "--certificate", tmp_path / "proof.json", "-o", tmp_path / "terms.m2"]
    assert cli("verify", path, *options)[0] == 0
    assert cli("verify", tmp_path / "proof.json")[0] == cli("verify", tmp_path / "terms.m2")[0] == 0
    assert "must not be an input" in cli("verify", path, "--tensor", tensor, "-o", tensor)[2]


def test_standard_input(cli, tmp_path, monkeypatch):
    for write in (write_exp, write_blocks):
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(write(tmp_path, STRASSEN, SQUARE).read_bytes()))
        )
        assert "7 terms give the product" in cli("verify", "-")[1]


def test_an_argument_is_a_file_or_text(tmp_path, capsys):
    assert read_argument("x^3 + t*y^3", variables="x y").parameters == ("t",)
    assert read_argument(str(write_file(tmp_path / "f.txt", "x^3 + y^3\n")), False).space == qu.Space(SQUARE)
    assert read_argument(str(write_file(tmp_path / "t.tns", "0 0 1\n1 1 2\n"))) == qu.Tensor([[1, 0], [0, 2]])
    assert "counted from 0" in capsys.readouterr().err
    with pytest.raises(qu.InputError, match=r"t\.json: entry .*the data seems inexact"):
        read_argument(str(write_file(tmp_path / "t.json", "[0.123456789, 1]")))
    assert read_argument(str(tmp_path / "t.json"), exact=True) == qu.Tensor(["123456789/10^9", 1])


def test_typed_text_needs_no_numpy():
    code = (
        "import sys, quantics as qu; from quantics.cli.inputs import read_argument; read_argument('x^2*y');"
        "assert qu.verify('(x + y)^2 - (x - y)^2 = 4x*y'); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


@pytest.mark.parametrize("argument", ["missing.npz:2,2,2", "../missing", "/no/such", "fit (1).ktensor"])
def test_a_missing_file_is_not_read_as_a_polynomial(argument):
    with pytest.raises(qu.InputError, match="cannot read"):
        read_argument(argument)


def test_a_certificate_loads_no_parser_solver_or_floating_point_code(tmp_path):
    qu.rank("x^3 + y^3", seconds=None).certificate.save(path := tmp_path / "proof.json")
    command = [sys.executable, "-X", "importtime", "-m", "quantics", "verify", path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert "the Waring rank of x^3 + y^3 (binary cubic in x, y)" in result.stdout
    assert "quantics.checker.certificate" in result.stderr
    assert not re.findall(r"quantics\.(?:parsing|solvers|numeric)\S*|numpy|lark", result.stderr)


def test_the_headline_names_cited_results(cli, tmp_path):
    qu.generic_rank("3^4").certificate.save(path := tmp_path / "proof.json")
    code, out, _ = cli("verify", path)
    assert code == 0 and re.search(r"rests? on cited results: \w+", out.splitlines()[0])
    assert len(cli("verify", path, "--steps")[1]) > 2 * len(out)
    assert cli("verify", path, "--steps", "--json")[0] == 2


@pytest.mark.parametrize(("field", "other_field", "rank"), [("C", "R", 2), ("R", "C", 3)])
def test_field_selects_the_statements_of_a_default_certificate(cli, tmp_path, field, other_field, rank):
    cli("rank", "x^3 - 3*x*y^2", "--certificate", path := tmp_path / "proof.json")
    code, out, _ = cli("verify", path, "--field", field)
    assert code == 0 and re.search(rf"left out \d statements over {other_field}", out)
    claims = [proof.claim for proof in qu.verify(path, field=field).proofs]
    assert {claim.field for claim in claims} == {field}
    assert [claim.value for claim in claims if claim.quantity == "rank"] == [rank, rank]
    assert cli("verify", path, "--field", "Q")[0] == 1
    assert cli("verify", path, "--field", field, "--tensor", "x^3 + y^3")[0] == 1


def test_field_does_not_hide_a_faulty_proof_over_another_field(cli, tmp_path):
    cli("rank", "x^3 - 3*x*y^2", "--certificate", path := tmp_path / "proof.json")
    text, count = re.subn(r'(">=",\s*"value": )3', r"\g<1>4", path.read_text())
    path.write_text(text)
    code, out, _ = cli("verify", path, "--field", "C")
    assert count and code == 1 and re.search("FAILS: .* over R is at least 4", out)


def test_saved_terms_are_verified_in_a_new_process(tmp_path):
    """No other import registers the public classes there."""
    qu.save(qu.Decomposition(STRASSEN), path := tmp_path / "terms.json")
    command = [sys.executable, "-m", "quantics", "verify", path]
    assert (
        "7 terms give the product"
        in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    )
