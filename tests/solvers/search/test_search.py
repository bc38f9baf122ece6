"""The search stage on its own, after the basic bounds only, so that no exact method hides a failure."""

from dataclasses import replace

import numpy as np
import pytest
from flint import fmpq, fmpq_poly

import quantics as qu
from quantics.algebra.base_field import decode_field
from quantics.api.rank_result import Rank
from quantics.checker.claims import AT_LEAST, AT_MOST
from quantics.core.concise import reduce_to_concise
from quantics.core.multilinear import transform_element
from quantics.core.terms import RootSum
from quantics.objects.decomposition import Decomposition
from quantics.objects.families import (
    matrix_multiplication,
    random_element,
    sample_decomposition,
    sample_invertible_matrix,
)
from quantics.runtime.budget import Deadline
from quantics.solvers.problem import Problem
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.search import parts
from quantics.solvers.search.coordinates import ReducedCoordinates
from quantics.solvers.search.integration import prove_by_integration
from tests.checks import assert_sound

W = qu.Tensor("|001> + |010> + |100>")
STRASSEN = matrix_multiplication(2, 2, 2)
BINI = reduce_to_concise(STRASSEN.with_entries({i: x for i, x in STRASSEN.entries.items() if i[0] < 3})).core
LEVI_CIVITA = qu.Tensor("|012> + |120> + |201> - |021> - |102> - |210>")
NO_DEADLINE = Deadline(None)


def search_bounds(element, field="C", quantity="rank", **options):
    solver = RankSolver(element, **options)
    solver.search(field, quantity, NO_DEADLINE, ("basic", "search"))
    bounds = (solver.get_best_proof(relation, field, quantity) for relation in (AT_LEAST, AT_MOST))
    return assert_sound(Rank(*bounds, notes=solver.problem.notes))


def apply_random_basis_change(element, size=5):
    return transform_element(
        element,
        [sample_invertible_matrix(n, size=size, rng=k) for k, n in enumerate(element.space.dimensions)],
    )


def list_rules(answer):
    return {step.rule for step in answer.upper_proof.steps()}


def is_rational(terms):
    return all(isinstance(x, fmpq) for term in terms.terms() for x in term.list_scalars())


def list_directions(terms):
    return {tuple(x / next(filter(None, v)) for v in term.vectors for x in v) for term in terms.terms()}


@pytest.mark.parametrize("field", "CR")
@pytest.mark.parametrize("change", [lambda x: x, apply_random_basis_change])
@pytest.mark.parametrize(("element", "rank"), [(STRASSEN, 7), (LEVI_CIVITA, 5)])
def test_special_tensors_get_rational_terms(element, rank, change, field):
    answer = search_bounds(change(element), field)
    assert answer.upper == rank
    assert is_rational(answer.decomposition)


def test_the_kronecker_square_of_w_beats_the_product_of_the_ranks():
    assert len(search_bounds(W.kronecker(W)).decomposition) == 7


@pytest.mark.parametrize(
    ("space", "rank"), [("3x3x3", 5), ("3^4", 6), ("3^6", 10), ("4^4", 10), ("4x4x4", 7), ("5x4^2", 7)]
)
def test_a_general_element_reaches_the_generic_rank(space, rank):
    assert search_bounds(random_element(space, rng=1)).upper == rank


@pytest.mark.parametrize(("unit", "field"), [("I", "C"), ("sqrt(2)", "R"), (10**400, "R")])
def test_entries_may_be_algebraic_or_huge(unit, field):
    element = random_element("3x3x3", rng=1) * unit + random_element("3x3x3", rng=2)
    assert search_bounds(element, field).upper == 5


def test_a_real_enclosure_keeps_the_signs_in_even_degree():
    # Its real rank is 7: the catalecticant is indefinite, but the dual quartic is positive.
    form = qu.Form("4*(x^2*y^2 + y^2*z^2 + z^2*x^2) - x^4 - y^4 - z^4")
    assert (search_bounds(form, "C").upper, search_bounds(form, "R").upper) == (6, 7)


@pytest.mark.parametrize(
    ("space", "rank", "size"), [("10x10x10", 13, 9), ("5^4", 12, 9), ("4x4x4", 5, 10**9), ("4x3^2", 4, 9)]
)
def test_low_rank_terms_are_recovered(space, rank, size):
    planted = sample_decomposition(space, rank, size=size, rng=3)
    assert list_directions(search_bounds(planted.expand()).decomposition) == list_directions(planted)


def test_conjugate_terms_are_recovered_as_a_root_sum():
    vectors = [
        [fmpq_poly(c) for c in np.random.default_rng(k).integers(-2, 3, (4, 5)).tolist()] for k in range(3)
    ]
    planted = RootSum.from_weight(fmpq_poly([-1, -1, 0, 0, 0, 1]), fmpq_poly([1]), vectors)
    element = Decomposition.build_unchecked(random_element("4x4x4"), [planted]).expand()
    assert [len(summand) for summand in search_bounds(element).decomposition.summands] == [5]


@pytest.mark.parametrize(("space", "field", "rank"), [("3x3x3", "C", 5), ("3x3x3", "R", 5), ("3^4", "C", 6)])
def test_general_elements_get_exact_terms_when_those_are_needed(space, field, rank):
    assert len(search_bounds(random_element(space, rng=1), field, needs_terms=True).decomposition) == rank


def test_a_limit_is_never_taken_for_a_decomposition():
    assert search_bounds(W).upper == 3
    assert search_bounds(qu.Form("y*(x^2 + y*z)")).upper == 5


def test_a_search_is_repeatable():
    assert search_bounds(STRASSEN).certificate.to_json() == search_bounds(STRASSEN).certificate.to_json()


@pytest.mark.parametrize(
    ("element", "field", "border_rank"),
    [
        (BINI, "C", 5),
        (apply_random_basis_change(qu.Form("a^2*x + (a + b)^2*y + b^2*z"), 3), "R", 5),
        (qu.Form("x*(a^2 + b^2 + c^2)"), "R", 5),
    ],
)
def test_schemes_in_e_are_found(element, field, border_rank):
    answer = search_bounds(element, field, "border_rank")
    assert answer.upper == border_rank
    assert "limit_of_terms" in list_rules(answer)


def test_a_scheme_of_the_first_order_needs_no_grading(monkeypatch):
    monkeypatch.setattr("quantics.solvers.search.graded_search.find_gradings", lambda *arguments: [])
    assert search_bounds(W, "R", "border_rank").upper == 2


def test_the_generic_rank_bounds_border_rank_over_c_only():
    element = qu.Form("3*x*y^2 - x^3")
    assert (
        search_bounds(element, "C", "border_rank").upper,
        search_bounds(element, "R", "border_rank").upper,
    ) == (
        2,
        3,
    )


def test_evidence_without_a_proof_is_only_a_note(monkeypatch):
    monkeypatch.setattr(
        "quantics.solvers.search.rank_search.Prover.prove_upper_bound", lambda *arguments: None
    )
    answer = search_bounds(STRASSEN)
    assert answer.upper == 8
    assert answer.notes[0].startswith("numerical: 7 terms fit over C")


@pytest.mark.parametrize("element", [STRASSEN, matrix_multiplication(3, 3, 3), LEVI_CIVITA])
def test_lattice_reduction_undoes_a_change_of_basis(element):
    assert len(
        ReducedCoordinates(apply_random_basis_change(element, 50), NO_DEADLINE).element.entries
    ) <= 2.5 * len(element.entries)


def build_problem(element, field="C", quantity="rank") -> Problem:
    problem = RankSolver(element).problem
    problem.field, problem.quantity = decode_field(field), quantity
    return problem


def test_blocks_add_up():
    element = W.direct_sum(W).direct_sum(qu.Tensor("|000> - |011> - |101> - |110>"))
    for field, quantity, bound in [("C", "rank", 8), ("R", "rank", 9), ("C", "border_rank", 6)]:
        assert parts.prove_from_blocks(build_problem(element, field, quantity)).claim.value == bound
    assert parts.prove_from_blocks(build_problem(W)) is None


@pytest.mark.parametrize(
    "element",
    [
        W.outer(W),
        W.outer(W).transpose(0, 3, 1, 4, 2, 5),
        W.kronecker(W),
        W.outer(W).tied([(0, 1, 2), (3, 4, 5)]),
    ],
)
def test_products_multiply(element):
    assert len(parts.prove_from_kronecker_factors(build_problem(element)).witness["terms"]) == 9
    assert parts.prove_from_kronecker_factors(build_problem(element, "R", "border_rank")).claim.value == 4


def test_a_non_product_has_no_factorization():
    assert parts.prove_from_kronecker_factors(build_problem(STRASSEN)) is None


@pytest.mark.parametrize(("space", "bound"), [("6x6x6", 18), ("3x3x2x2", 6), ("4x4^2", 8)])
def test_slices_are_paired(space, bound):
    element = random_element(space, rng=1)
    assert parts.prove_from_slice_pairs(build_problem(element)).claim.value == bound


def test_real_parts_of_complex_terms_bound_the_real_rank():
    convolution = qu.Tensor({(i, j, (i + j) % 5): 1 for i in range(5) for j in range(5)})
    problem = build_problem(convolution, "R")
    problem.proofs.append(
        problem.prove_decomposition(qu.decompose(convolution, seconds=120).summands, field="C")
    )
    assert parts.prove_from_complex_terms(problem).claim.value == 1 + 2 * 3


@pytest.mark.parametrize(("space", "bound"), [("4^4", 12), ("3^6", 11), ("5^3", 10)])
def test_integration_comes_near_the_generic_rank(space, bound):
    form = random_element(space, rng=1)
    assert prove_by_integration(replace(build_problem(form), needs_terms=True)).claim.value == bound


@pytest.mark.slow
@pytest.mark.parametrize(
    ("element", "quantity", "bound"),
    [
        (matrix_multiplication(3, 3, 3), "rank", 23),
        (W.outer(W), "rank", 8),
        (random_element("6x6x6", rng=1), "rank", 14),
        (random_element("20x20x20", 40, rng=1), "rank", 40),
        (matrix_multiplication(2, 2, 3), "border_rank", 10),
    ],
)
def test_hard_cases(element, quantity, bound):
    assert search_bounds(element, quantity=quantity).upper == bound


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_no_upper_bound_falls_below_a_proved_lower_bound(seed):
    rng = np.random.default_rng(seed)
    space = ["3x3x3", "3^4", "2x2x2x2", "3x3^2", "4^3", "3x3x4"][seed % 6]
    dense = random_element(space, rng=seed)
    element = dense.with_entries({i: x for i, x in dense.entries.items() if rng.random() < 0.35})
    field, quantity = "CR"[seed // 6 % 2], ["rank", "border_rank"][seed // 12]
    assert (
        search_bounds(element, field, quantity).upper
        >= getattr(qu, quantity)(element, field, seconds=1).lower
    )


def test_a_product_whose_terms_need_a_large_field_is_bounded_without_them():
    first, second = (qu.Tensor([[[1, 0], [0, 1]], [[0, p], [1, 0]]]) for p in (2, 3))
    blocks = [qu.Tensor([[[1, 0], [0, 1]], [[0, p], [1, 0]]]) for p in (5, 7)]
    element = first.direct_sum(second).outer(blocks[0].direct_sum(blocks[1]))
    proof = parts.prove_from_kronecker_factors(build_problem(element))
    assert (proof.rule, proof.claim.value) == ("product_of_parts", 16)
