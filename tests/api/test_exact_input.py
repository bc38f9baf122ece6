import numpy as np
import pytest

import quantics as qu
from quantics.algebra.polynomials import GENERATOR_NAME
from quantics.api.storage import FileWarning
from quantics.parsing.field_names import parse_field
from tests.schemes import STRASSEN, write_exp

BINARY_TERMS = qu.Decomposition.of_powers(["x + y", "x + z", "y + z"], 3).convert_to_field(
    parse_field("GF(2)")
)
QUESTIONS = [
    qu.rank,
    qu.border_rank,
    qu.decompose,
    qu.is_unique,
    qu.compare_ranks,
    qu.canonical_form,
    qu.compute_apolar_ideal,
    qu.compute_symmetry_algebra,
    lambda terms: qu.find_isomorphism(terms, "x^3"),
    lambda terms: qu.rank(terms, "GF(3)"),
]


@pytest.mark.parametrize("ask_question", QUESTIONS)
def test_terms_over_a_finite_field_are_refused_in_another_characteristic(ask_question):
    with pytest.raises(qu.InputError, match=r"over GF\(2\)"):
        ask_question(BINARY_TERMS)


def test_terms_keep_their_sum_in_an_extension_field():
    """The generator of GF(4) is a power of that of GF(16), and has the same name."""
    terms = qu.Decomposition([[[1], [GENERATOR_NAME]]] * 2, field="GF(4)")
    assert int(qu.rank(terms, "GF(16)")) == 1
    assert int(qu.rank(terms.expand(), "GF(16)")) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "rank FILE",
        "rank FILE --field GF(3)",
        "rank FILE --border",
        "rank FILE --unique",
        "rank FILE --compare",
        "decompose FILE",
        "symmetry FILE",
        "apolar FILE",
        "compare x^3 FILE",
        "fit FILE --terms 1",
        "table FILE --question rank --workers 1",
        "verify FILE --tensor x^3 --field R",
        "verify x^3+y^3 --tensor FILE --field R",
    ],
)
def test_commands_refuse_terms_in_another_characteristic(cli, tmp_path, arguments):
    qu.save(BINARY_TERMS, path := tmp_path / "terms.json")
    code, _, error = cli(*(path if word == "FILE" else word for word in arguments.split()))
    assert code == 2 and "terms over GF(2) have no image" in error


@pytest.mark.parametrize("command", ["rank", "decompose"])
def test_commands_embed_terms_in_an_extension_field(cli, tmp_path, command):
    qu.save(qu.Decomposition([[[1], [GENERATOR_NAME]]] * 2, field="GF(4)"), tmp_path / "terms.json")
    code, _, _ = cli(command, tmp_path / "terms.json", "--field", "GF(16)", "-o", tmp_path / "output.json")
    assert code == 0 and len(qu.load(tmp_path / "output.json")) == 1


def test_scheme_that_holds_only_modulo_a_prime_is_added_there(cli, tmp_path):
    path = write_exp(tmp_path, [factor % 2 for factor in STRASSEN], (2, 2, 2))
    assert "terms over GF(2) have no image over C" in cli("rank", path)[2]
    assert qu.rank(qu.load(path), "GF(2)", seconds=0).subject == qu.matrix_multiplication(2, 2, 2)


def test_terms_as_the_target_set_the_field():
    target = qu.Decomposition([[[1], [-1]]] * 2, field="GF(5)")
    (proof,) = qu.verify(qu.Decomposition([[[1], [-1]]] * 2), target).proofs
    assert proof.claim.field == "GF(5)"
    with pytest.raises(qu.InputError, match="no image over Q"):
        qu.lift_decomposition(target, target)


@pytest.mark.parametrize("suffix", [".m2", ".wl", ".tns"])
def test_saving_warns_if_the_field_is_lost(tmp_path, suffix):
    with pytest.warns(FileWarning, match=r"hold over GF\(2\)"):
        qu.save(BINARY_TERMS, tmp_path / f"terms{suffix}")


def test_integer_factors_that_match_an_inferred_product_modulo_a_prime_keep_their_sum(tmp_path):
    factor = [[1, 0, 1], [0, 1, 1]]
    np.savez(path := tmp_path / "factors.npz", A=factor, B=factor, C=[[1, 1, 0], [1, 0, 1]])
    answer = qu.rank(qu.load(path), "C", seconds=None)
    assert answer.subject == qu.Tensor([[[1, 2], [0, 1]], [[0, 1], [1, 1]]])
    assert qu.verify(answer, path).answer
    assert qu.verify(path).statements[0].facts["characteristic"] == 2


def test_composite_modulus_is_not_read_as_a_field(tmp_path):
    np.savez(
        tmp_path / "terms.npz", U=np.eye(2, dtype=int), V=np.eye(2, dtype=int), W=[[1, 2], [1, 3]], modulus=4
    )
    with pytest.raises(qu.InputError, match="must be a prime below 2\\^63, got 4"):
        qu.rank(qu.load(tmp_path / "terms.npz"), "GF(4)")
