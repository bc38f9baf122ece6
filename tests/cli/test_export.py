import json

import pytest

import quantics as qu
from quantics.checker.certificate import Certificate
from tests.checker.samples import load_sample_steps


@pytest.fixture
def certificate_path(tmp_path):
    path = tmp_path / "proof.json"
    Certificate(load_sample_steps()["alder_strassen"][:1]).save(path)
    return path


def test_export_prints_the_proof(cli, certificate_path):
    code, output, _ = cli("export", certificate_path, "--all-steps")
    assert code == 0 and "Step 1. [CITED] The tensor rank of T_1 over C is at least 7." in output


def test_export_writes_latex(cli, certificate_path):
    path = certificate_path.with_suffix(".tex")
    assert cli("export", certificate_path, "-o", path)[0] == 0
    assert r"\begin{theorem}" in path.read_text() and "@article{AS81," in path.read_text()


def test_false_certificate_is_not_exported(cli, certificate_path):
    data = json.loads(certificate_path.read_text())
    data["steps"][0]["claim"]["value"] = 8
    certificate_path.write_text(json.dumps(data))
    path = certificate_path.with_suffix(".tex")
    code, _, error = cli("export", certificate_path, "-o", path)
    assert code == 2 and "gives 7, expected at least 8" in error and not path.exists()


def test_unknown_suffix_is_refused(cli, certificate_path):
    code, _, error = cli("export", certificate_path, "-o", certificate_path.with_suffix(".npz"))
    assert code == 2 and "must end in" in error


def test_terms_are_exported_against_a_tensor(cli, tmp_path):
    qu.save(qu.Decomposition.of_powers(["x + y", "x - y"], 3), path := tmp_path / "terms.json")
    code, out, _ = cli("export", path, "--tensor", "2*x^3 + 6*x*y^2")
    assert code == 0 and "is at most 2" in out
    assert "nothing was exported" in cli("export", path, "--tensor", "x^3 + y^3")[2]
