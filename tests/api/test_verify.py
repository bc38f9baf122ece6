import hashlib
import itertools
import json
import pickle
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest

import quantics as qu
from quantics.api.verification.cost import is_quick, may_have_long_steps
from quantics.checker.certificate import Certificate
from quantics.checker.rule import RuleViolation
from quantics.checker.rules import elementary
from quantics.io.source import Source
from quantics.runtime.budget import SearchTimeout
from quantics.runtime.errors import SizeLimitError
from quantics.runtime.processes import can_fork
from quantics.solvers.recognition.file_names import find_name_mismatches
from tests.schemes import (
    STRASSEN,
    build_schoolbook_scheme,
    convert_to_plain_layout,
    write_blocks,
    write_exp,
    write_file,
    write_json,
)

SQUARE = (2, 2, 2)
W = "|001> + |010> + |100>"


def verify_single_statement(*arguments, **options):
    (statement,) = qu.verify(*arguments, **options).statements
    return statement.to_json()


def test_certificate_is_accepted_in_each_representation(tmp_path):
    answer = qu.rank("x^3 + y^3", seconds=60)
    answer.certificate.save(path := tmp_path / "proof.json")
    for subject in (answer, answer.certificate, answer.certificate.to_json(), path, str(path), qu.load(path)):
        verdict = qu.verify(subject)
        assert verdict and [proof.claim.value for proof in verdict.proofs] == [2, 2]
    assert qu.verify(path, "x^3 + y^3")
    assert not qu.verify(path, "x^3 + 2*y^3")


def test_a_false_claim_fails_and_does_not_load(tmp_path):
    data = qu.rank("x^3 + y^3", seconds=60).certificate.to_json()
    data["steps"][data["statements"][0]]["claim"]["value"] = 3
    assert [statement.valid for statement in qu.verify(data).statements] == [False, True]
    with pytest.raises(qu.InputError, match="does not prove"):
        qu.load(write_file(tmp_path / "proof.json", json.dumps(data)))
    del data["steps"]
    with pytest.raises(qu.InputError, match=r"proof\.json: the file is damaged: 'steps' is missing"):
        qu.verify(write_file(tmp_path / "proof.json", json.dumps(data)))


def test_a_scheme_gives_a_certificate_and_pickles(tmp_path):
    verdict = pickle.loads(pickle.dumps(qu.verify(write_blocks(tmp_path, STRASSEN, SQUARE))))
    (proof,) = qu.verify(verdict.certificate).proofs
    assert (proof.claim.subject, proof.claim.field, proof.claim.value) == (
        qu.matrix_multiplication(*SQUARE),
        "R",
        7,
    )


def test_layout_is_inferred_from_the_entries():
    u, v, w = build_schoolbook_scheme(2, 3, 4)
    assert (
        verify_single_statement([u, v, convert_to_plain_layout(w, (2, 3, 4))])["convention"]
        == "third factor plain"
    )
    by_columns = u.reshape(2, 3, -1).transpose(1, 0, 2).reshape(6, -1)
    assert (
        verify_single_statement([by_columns, v, w])["convention"]
        == "first factor by columns, third factor transposed"
    )
    assert verify_single_statement([v.T, u.T, w.T])["size"] == [4, 3, 2]


@pytest.mark.parametrize("prime", [2, 3])
def test_residues_hold_only_modulo_their_prime(prime):
    verdict = qu.verify([factor % prime for factor in STRASSEN])
    (proof,) = qu.verify(verdict.certificate).proofs
    assert verdict and (proof.claim.field, proof.claim.value) == (f"GF({prime})", 7)
    assert not qu.verify([factor % prime for factor in STRASSEN], field="Q")
    assert verdict.statements[0].facts["characteristic"] == prime


def test_wrong_sign_requires_an_explicit_modulus(tmp_path):
    factors = [STRASSEN[0] * np.r_[-1, [1] * 6], *STRASSEN[1:]]
    path = write_exp(tmp_path, factors, SQUARE)
    assert (
        "right modulo 2" in verify_single_statement(path)["reason"]
        and not verify_single_statement(path)["valid"]
    )
    assert verify_single_statement(path, modulus=2)["characteristic"] == 2
    assert not verify_single_statement(path, modulus=3)["valid"]
    assert verify_single_statement(path.rename(tmp_path / "222-7-mod2.exp"))["characteristic"] == 2
    path = write_json(tmp_path, factors, SQUARE)
    assert (
        verify_single_statement(write_file(path, path.read_text().replace("false", "true")))["characteristic"]
        == 2
    )


def test_modulus_requires_reducible_coefficients():
    u, v, w = STRASSEN
    assert verify_single_statement([u * 2, v / 2, w], modulus=3)["valid"]
    assert "2 in its denominator" in verify_single_statement([u * 2, v / 2, w], modulus=2)["reason"]
    with pytest.raises(qu.InputError, match="rational"):
        qu.verify([u * 1j, v / 1j, w], modulus=5)
    with pytest.raises(qu.InputError, match="must be a prime"):
        qu.verify(STRASSEN, modulus=6)


def test_products_of_polynomials():
    karatsuba = [[1, 1, 0], [0, 1, 1]]
    found = verify_single_statement(
        qu.Decomposition([karatsuba, karatsuba, [[1, 0, 0], [-1, 1, -1], [0, 0, 1]]])
    )
    assert found["valid"] and "degrees 1 and 1" in found["statement"]
    found = verify_single_statement(qu.Decomposition([karatsuba, karatsuba, [[1, 0, -1], [-1, 1, -1]]]))
    assert found["valid"] and "modulo X^2 + 1" in found["statement"]


def test_terms_against_any_tensor_or_form():
    powers = qu.Decomposition.of_powers(["x + y", "x - y"], 3)
    assert "Waring rank is at most 2" in verify_single_statement(powers, "2x^3 + 6x*y^2")["reason"]
    assert verify_single_statement(powers, qu.Form("2x^3 + 6x*y^2", variables="z y x"))["valid"]
    assert "Waring rank" in verify_single_statement(powers.untie_indices(), "2x^3 + 6x*y^2")["reason"]
    assert "x*y^2 has 6 for 5" in verify_single_statement(powers, "2x^3 + 5x*y^2")["reason"]
    plain_terms = qu.Decomposition([[[1, 0], [0, 1]], [[0, 1], [1, 0]]])
    assert "tensor rank is at most 2" in verify_single_statement(plain_terms, "2x*y")["reason"]
    with pytest.raises(qu.InputError, match="shape"):
        qu.verify(powers, "x^4")
    with pytest.raises(qu.InputError, match="--tensor"):
        qu.verify(qu.Decomposition.of_powers(["x + y"], 3))
    with pytest.raises(qu.InputError, match="--tensor"):
        qu.verify(qu.Decomposition([[[1], [2]]] * 3))
    with pytest.raises(qu.InputError, match="no terms to check"):
        qu.verify(qu.Tensor(W))


def test_uncancelled_pole_fails():
    def build_border_terms(weight):
        return qu.Decomposition([[[1, 1], ["t", 0]]] * 3, ["1/t", weight])

    assert (
        verify_single_statement(build_border_terms("-1/t"), W).items()
        >= {"valid": True, "border": True, "order": 1}.items()
    )
    assert qu.verify(build_border_terms("-1/t"), W).proofs[0].claim.quantity == "border_rank"
    assert not verify_single_statement(build_border_terms("-2/t"), W)["valid"]
    assert qu.verify(build_border_terms("-1/t"), W, field="Q")
    assert not qu.verify(qu.Decomposition([[[1, 1], ["I*t", 0]]] * 3, ["-I/t", "I/t"]), W, field="Q")


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("24xyz = (x+y+z)^3 - (x+y-z)^3 - (x-y+z)^3 + (x-y-z)^3", ("rank", "R", 4)),
        ("f = 3x*y^2 - x^3 = -((x + I*y)^3 + (x - I*y)^3)/2", ("rank", "C", 2)),
        ("((x + e*y)^3 - x^3)/(3e) = x^2*y", ("border_rank", "R", 2)),
        ("(x + t*y)^3 - x^3 = 3t*x^2*y + O(t^2)", ("border_rank", "R", 2)),
        ("((x + eps*y)^4 - x^4)/eps -> 4x^3*y as eps -> 0", ("border_rank", "R", 2)),
        (
            r"\lim_{\epsilon \to 0} \frac{(x + \epsilon y)^3 - x^3}{3\epsilon} = x^2 y",
            ("border_rank", "R", 2),
        ),
        (f"((|0> + e|1>)(|0> + e|1>)(|0> + e|1>) - |000>)/e = {W}", ("border_rank", "R", 2)),
        ("|+>|+> + |->|-> = |00> + |11>", ("rank", "R", 2)),
        ("(a^2 + b^2)(c^2 + d^2) == (ac - bd)^2 + (ad + bc)^2", None),
    ],
)
def test_true_identity_gives_a_rank_bound(text, bound):
    verdict = qu.verify(text)
    claims = [(proof.claim.quantity, proof.claim.field, proof.claim.value) for proof in verdict.proofs]
    assert verdict and claims == ([bound] if bound else [])


@pytest.mark.parametrize(
    "text",
    [
        "(x + y)^2 = x^2 + y^2",
        "(x + e*y)^2 = x^2",
        "((x + e*y)^3 - x^3)/e^2 -> 3x*y^2",
        "(x + t*y)^3 - x^3 = 3t*x^2*y + O(t^3)",
        "0.333333333333333333*x = x/3",
        "x + x = 2x\nx*x = x",
    ],
)
def test_false_identity_fails(text):
    verdict = qu.verify(text)
    assert verdict.answer is False and "the sides differ" in verdict.statements[-1].reason


def test_a_typed_sum_with_a_tensor_or_a_modulus():
    assert qu.verify("(x + y)^2 - (x - y)^2", "4x*y")
    assert not qu.verify("(x + y)^2 - (x - y)^2", "x*y")
    assert verify_single_statement("(x + y)^3 = x^3 + y^3", modulus=3)["characteristic"] == 3
    assert not qu.verify("(x + y)^3 = x^3 + y^3", modulus=2)


@pytest.mark.parametrize("noise", [1e-15, 1e-9])
def test_floats_are_never_verified_but_may_prove_the_bound(noise, rng):
    verdict = qu.verify([factor + noise * rng.normal(size=factor.shape) for factor in STRASSEN])
    floating, exact = verdict.statements
    assert verdict.answer is False
    assert (floating.valid, floating.standing, exact.valid) == (False, "numerical", True)
    assert noise / 10 < floating.facts["residual"] < 100 * noise
    assert verdict.decomposition.expand() == qu.matrix_multiplication(*SQUARE)


def test_rounded_decimals_count_as_floats():
    u, v, w = STRASSEN
    floating, _ = qu.verify([u * 3, v * 0.3333, w], seconds=60).statements
    assert floating.facts["residual"] == pytest.approx(1e-4)


def test_exact_long_decimals_are_verified():
    u, v, w = STRASSEN
    assert verify_single_statement([u * 2**20, v / 2**20, w])["ring"] == "Z[1/2]"


def test_a_tiny_residual_proves_no_false_bound():
    step = np.pi * 1e-6
    terms = np.array([1, -1]) / step, [np.array([[1, 1], [step, 0]])] * 3
    verdict = qu.verify(terms, W, seconds=60)
    assert verdict.statements[0].facts["residual"] < 1e-5
    assert verdict.answer is False and verdict.certificate is None


def test_a_fit_of_measured_data_gets_its_residual(rng):
    fit = qu.fit(rng.normal(size=(3, 3, 3)), 1, seconds=60)
    assert verify_single_statement(fit)["residual"] == pytest.approx(fit.error)


@pytest.mark.parametrize(
    ("name", "ring", "expected"),
    [
        ("223-11-mod0", "Z", None),
        ("2x2x3_m11_cr40_ZT", "Z", None),
        ("grey232-11-50", "Z", None),
        ("2x2x4_m11", "Z", "size 2x2x4"),
        ("223-10-mod0", "Z", "10 terms"),
        ("223-11-mod0", "Z/2", "characteristic 0"),
        ("223-11-mod3", "Z/2", "modulo 3"),
        ("2x2x3_m11_Z", "Z[1/2]", "integers"),
        ("2x2x3_m11_Q", "Z", "rationals"),
    ],
)
def test_file_name_mismatch_is_reported(name, ring, expected):
    facts = {"product": "matrix", "size": [2, 2, 3], "terms": 11, "border": False}
    found = find_name_mismatches(name, facts | {"ring": ring, "characteristic": 2 * (ring == "Z/2")})
    assert [line.split(",")[0] for line in found] == ([f"the name says {expected}"] if expected else [])


def test_hash_in_file_name_is_ignored(tmp_path):
    path = write_exp(tmp_path, STRASSEN, SQUARE).rename(tmp_path / "k2e672aeb8880abfa.exp")
    assert not qu.verify(path).notes
    factors = [STRASSEN[0] * np.r_[-1, [1] * 6], *STRASSEN[1:]]
    assert not qu.verify(write_exp(tmp_path, factors, SQUARE).rename(tmp_path / "f2e672aeb8880abfa.exp"))


def write_plinopt_files(directory, prefix, matrices, suffix):
    for letter, matrix in zip("LRP", matrices, strict=True):
        if suffix == ".sms":
            entries = [f"{i + 1} {j + 1} {x}" for (i, j), x in np.ndenumerate(matrix) if x]
            lines = [f"{len(matrix)} {len(matrix.T)} R", *entries, "0 0 0"]
        else:
            sums = ("".join(f"{x:+}*i{j}" for j, x in enumerate(row)) for row in matrix)
            lines = [f"t{i}:={text};\no{i}:=t{i};" for i, text in enumerate(sums)]
        (path := directory / f"{prefix}_{letter}{suffix}").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("suffix", [".sms", ".slp"])
def test_an_alternative_basis_is_composed_or_not_recognised(suffix, tmp_path, cli):
    u, v, w = STRASSEN
    basis = np.array([[1, 2, 3, 4], [0, 1, 5, 6], [0, 0, 1, 7], [0, 0, 0, 1]])
    inverse = np.linalg.inv(basis).round().astype(int)
    path = write_plinopt_files(tmp_path, "s-ALT", [u.T @ inverse, v.T @ inverse, inverse @ w], suffix)
    code, _, error = cli("verify", path)
    assert code == 2 and "not a product that is recognised: pass --tensor" in error
    basis_path = write_plinopt_files(tmp_path, "s-CoB", [basis] * 3, suffix)
    assert cli("verify", path)[0] == 0
    assert "change of basis s-CoB" in qu.verify(basis_path).notes[0]


def test_a_semifield_is_not_recognised():
    """Dickson's product on GF(9)^2: (a, b)(c, d) = (ac + (1 + i) conj(bd), ad + bc)."""
    units = [(1, 0), (1j, 0), (0, 1), (0, 1j)]
    terms = []
    for (i, (a, b)), (j, (c, d)) in itertools.product(enumerate(units), repeat=2):
        parts = complex(a * c + (1 + 1j) * (b * d).conjugate()), complex(a * d + b * c)
        terms.append([np.eye(4)[i], np.eye(4)[j], [x for z in parts for x in (z.real, z.imag)]])
    with pytest.raises(qu.InputError, match="not a product that is recognised"):
        qu.verify(list(np.array(terms).astype(int).transpose(1, 2, 0)), modulus=3)


@pytest.mark.parametrize(
    ("error", "outcome", "answer", "code", "prefix"),
    [
        (RuleViolation("wrong"), "false", False, 1, "FAILS: "),
        (SizeLimitError("large"), "size_limit", None, 2, "NOT CHECKED (size limit): "),
        (SearchTimeout(), "timeout", None, 3, "NOT CHECKED (timeout): "),
        (KeyError("bug"), "internal_error", None, 4, "NOT CHECKED (internal error): "),
    ],
)
def test_the_rule_decides_the_outcome(error, outcome, answer, code, prefix, tmp_path, monkeypatch, cli):
    def raise_error(*arguments, **options):
        raise error

    scheme = write_exp(tmp_path, STRASSEN, SQUARE)
    qu.verify(scheme).certificate.save(certificate := tmp_path / "proof.json")
    monkeypatch.setattr(elementary, "require_decomposition_of", raise_error)
    for path in [scheme] + [certificate] * can_fork():
        verdict = qu.verify(path)
        assert (verdict.answer, verdict.statements[0].to_json()["outcome"]) == (answer, outcome)
        assert prefix in repr(verdict) and verdict.certificate is None
        assert cli("verify", path)[0] == code


# Isolating the roots of this polynomial takes minutes inside one FLINT call.
ENDLESS_IDENTITY = "root(t^64 - 2*(10^4000*t - 1)^2, -1) = 0"


def test_seconds_is_a_hard_limit():
    verdict = qu.verify(ENDLESS_IDENTITY, seconds=1)
    assert (verdict.answer, verdict.stop_reason) == (None, "timeout")


def test_ctrl_c_stops_a_long_step():
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.daemon = True
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        qu.verify(ENDLESS_IDENTITY)


def test_a_worker_returns_the_terms_and_the_proofs():
    verdict = qu.verify(STRASSEN, seconds=600)
    assert verdict.decomposition.expand() == qu.matrix_multiplication(*SQUARE)
    assert [proof.claim.value for proof in verdict.proofs] == [7]


def test_only_quick_checks_run_in_the_calling_process():
    answer = qu.rank("x^3 + y^3", seconds=None)
    quick, slow = (
        Certificate([replace(answer.lower_proof, premises=(), check_seconds=seconds)]) for seconds in (0, 5)
    )
    assert [is_quick(quick), is_quick(slow), is_quick(quick.to_json())] == [True, False, True]
    assert [may_have_long_steps(value) for value in (quick, slow, quick.to_json())] == [False, True, False]
    assert is_quick(answer.decomposition) and not is_quick(qu.decompose("x^3 + sqrt(2)*y^3", seconds=None))
    assert qu.verify(answer.decomposition, qu.Form("x^3 + y^3"), seconds=1).answer is True


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"rule": "flattening"', '"rule": "koszul_flattening"'),
        ('"rule": "flattening"', '"rule": []'),
        ('"field": "C"', '"field": "Q(2^(1/40))"'),
        ('"dimensions": [3]', '"dimensions": [2000]'),
        ('"dimensions": [3]', '"dimensions": null'),
        ('"degrees": [2]', '"degrees": [21]'),
        ('"weight": "1"', f'"weight": "{10**40}"'),
        ('"weight": "1"', '"weight": "\\u0031"'),
        ('"weight": "1"', '"weight": {"symbolic": [[{"t": 1000000000}, "1"]]}'),
        ('"weight": "1"', f'"weight": {{"polynomial": {[1] * 22}}}'),
        ('"objects": [', '"objects": [{"kind": "field", "modulus": ["-2", "0", "0", "1"]}, '),
        ('"objects": [', '"objects": [' + " " * 20_000),
        ("quantics-certificate", "quantics-object"),
    ],
    ids=lambda text: text[:30],
)
def test_a_certificate_file_is_quick_only_if_small_in_every_respect(old, new):
    text = json.dumps(qu.rank("x^2 + y*z", seconds=None).certificate.to_json())
    assert is_quick(Source("proof.json", text.encode()))
    changed = Source("proof.json", text.replace(old, new).encode())
    assert not is_quick(changed) and may_have_long_steps(changed)


def test_zero_weights_fail():
    assert qu.verify((np.zeros(7), STRASSEN)).answer is False


@pytest.mark.parametrize(
    ("scale", "field", "expected"),
    [
        (2, "Q", True),
        (2, "GF(3)", True),
        (2, "GF(2)", False),
        (1j, "R", False),
        (1j, "Q", False),
        (1j, "Q(i)", True),
    ],
)
def test_the_coefficients_must_lie_in_the_field(scale, field, expected, tmp_path, cli):
    u, v, w = STRASSEN
    verdict = qu.verify([u * scale, v / scale, w], field=field)
    assert verdict.answer is expected
    assert [proof.claim.field for proof in verdict.proofs] == [field] * expected
    np.savez(tmp_path / "scheme.npz", U=u * scale, V=v / scale, W=w)
    assert cli("verify", tmp_path / "scheme.npz", "--field", field)[0] == (not expected)


def test_terms_over_a_finite_field_are_checked_there():
    tensor = qu.Tensor([[[1, 0], [0, 1]], [[0, 1], [1, 1]]])
    terms = qu.decompose(tensor, field="GF(4)", seconds=None)
    verdict = qu.verify(terms, tensor)
    assert [(proof.claim.field, proof.claim.value) for proof in verdict.proofs] == [("GF(4)", 2)]
    assert verdict.decomposition.field == "GF(4)" and "over Z" not in str(verdict)
    assert qu.verify(terms, tensor, field="GF(16)") and not qu.verify(terms, W)
    assert qu.verify(verdict, field="GF(4)") and not qu.verify(verdict, field="C")
    with pytest.raises(qu.InputError, match="no image over C"):
        qu.verify(terms, tensor, field="C")
    with pytest.raises(qu.InputError, match="contradicts"):
        qu.verify(terms, tensor, field="GF(4)", modulus=3)


def test_valid_terms_are_expanded_once_by_the_rule(monkeypatch):
    terms = qu.Decomposition([[[1, 2], [3, 4]]] * 3)
    tensor, expand, expansions = terms.expand(), qu.Decomposition.expand, []
    monkeypatch.setattr(qu.Decomposition, "expand", lambda self: expansions.append(self) or expand(self))
    (proof,) = qu.verify(terms, tensor).proofs
    assert (len(expansions), proof.claim.value) == (1, 2)
    assert qu.verify(terms, 2 * tensor).statements[0].facts["wrong_entries"] == 8


@pytest.mark.parametrize(
    ("subject", "tensor", "expected"),
    [
        ("x^2*y", "6*x^2*y + 5*y^3", True),
        ("x^2*y", "2*x^2*y", False),
        ("x^2*y", "x^2*y/5", False),
        ([[1, -1], [0, 1]], [[1, 4], [5, 1]], True),
        ([[1, -1], [0, 1]], [[1, 0], [4, 1]], False),
        ([[1, -1], [0, 1]], [[1, "sqrt(2)"], [0, 1]], False),
    ],
)
def test_certificate_is_compared_with_the_tensor_over_its_field(subject, tensor, expected):
    assert qu.verify(qu.rank(subject, "GF(5)", seconds=None), tensor).answer is expected


@pytest.mark.parametrize("seconds", [None, 600])
def test_abbreviated_tensor_has_its_text_and_digest(seconds):
    terms = qu.Decomposition([np.arange(144).reshape(12, 12)] * 3)
    tensor = terms.expand()
    verdict = qu.verify(terms, tensor, seconds=seconds)
    (statement,) = verdict.statements
    assert statement.subject == f"{tensor.to_numpy().tolist()} in 12x12x12"
    assert hashlib.sha256(statement.subject.encode()).hexdigest() in str(verdict)
