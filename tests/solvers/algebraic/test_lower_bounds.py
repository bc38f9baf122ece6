from random import Random

import pytest

import quantics as qu
from quantics.algebra.numbers import ONE
from quantics.checker.claims import AT_LEAST
from quantics.core.element import build_zero_element
from quantics.core.space import convert_to_space
from quantics.core.terms import Term
from quantics.objects.families import sample_decomposition
from quantics.runtime.budget import Deadline
from quantics.solvers.algebraic.signature import find_signature_proof
from quantics.solvers.rank_solver import RankSolver
from tests.lower_bounds import (
    DEFINITE,
    INDEFINITE,
    LEVI_CIVITA,
    W,
    apply_random_basis_change,
    build_division_algebra,
    compute_bound_proofs,
)

TRUNCATED = qu.Tensor({(a, b, a + b): 1 for a in range(4) for b in range(4 - a)})


@pytest.mark.parametrize(
    "space, value",
    [("3x3x3", 5), ("3^4", 6), ("3^5", 7), ("3^6", 10), ("4^3", 5), ("4^4", 10), ("4x4x4", 7), ("6x6x6", 10)],
)
def test_the_border_rank_of_a_random_element(space, value):
    assert (
        compute_bound_proofs(qu.random_element(space, rng=1), quantity="border_rank")[0].claim.value == value
    )


@pytest.mark.parametrize("is_disguised", [False, True])
@pytest.mark.parametrize(
    "data, field, value",
    [
        (LEVI_CIVITA, "C", 5),
        (qu.matrix_multiplication(2, 2, 2), "C", 7),
        (build_division_algebra(4), "C", 7),
        (build_division_algebra(4), "R", 8),
        (W.kronecker(W), "C", 7),
        (W.outer(W), "C", 8),
        (W.direct_sum(LEVI_CIVITA), "C", 8),
        (TRUNCATED, "C", 7),
        ("|0001> + |0010> + |0100> + |1000>", "C", 4),
        ("x^2*y^2*z^2", "C", 9),
        ("x*y*z^3", "C", 8),
        ("y^2*(x^2 + y*z)", "C", 7),
        ("x*(a^2 + b^2 + c^2 + d^2)", "C", 8),
        (INDEFINITE, "R", 7),
        (-INDEFINITE, "R", 7),
        (DEFINITE, "R", 11),
    ],
)
def test_lower_bounds_do_not_depend_on_the_coordinates(data, field, value, is_disguised):
    assert (
        compute_bound_proofs(apply_random_basis_change(data) if is_disguised else data, field)[0].claim.value
        == value
    )


@pytest.mark.slow
def test_larger_named_inputs():
    assert compute_bound_proofs(build_division_algebra(8), "R")[0].claim.value == 18
    assert compute_bound_proofs(apply_random_basis_change(W.kronecker(W).kronecker(W)))[0].claim.value == 16
    assert (
        compute_bound_proofs(qu.matrix_multiplication(3, 3, 3), quantity="border_rank")[0].claim.value == 15
    )
    squares = "(u^2 + v^2)"
    wider = DEFINITE + qu.Form(f"6*{squares}*(w^2 + x^2 + y^2 + z^2) + 75*{squares}^2")
    assert compute_bound_proofs(wider, "R", "border_rank")[0].claim.value == 22


def test_a_tied_element_gets_the_bounds_of_its_array():
    assert compute_bound_proofs(W.kronecker(W).tied([(0, 1)]))[0].claim.value == 7


def test_a_jordan_block_shows_in_a_pencil():
    sums = sample_decomposition("3^5", 2).expand() + qu.Form("(x + 2*y - z)^4 * (x - y + 3*z)")
    assert compute_bound_proofs(sums, quantity="border_rank")[0].claim.value == 4
    assert compute_bound_proofs(sums)[0].claim.value >= 5


def test_real_sums_of_powers_have_no_signature_obstruction():
    for seed in range(12):
        planted = sample_decomposition("3^4", 6, rng=seed)
        signed = [Term(ONE * (-1) ** (k < seed % 4), t.vectors) for k, t in enumerate(planted.summands)]
        assert (
            find_signature_proof(
                qu.Decomposition.build_unchecked(planted.frame, signed).expand(), Deadline(None)
            )
            is None
        )


def test_kruskal_proves_a_known_decomposition_shortest():
    terms = sample_decomposition("7x7x7", 10)
    question = RankSolver(terms.expand())
    question.problem.proofs.append(question.problem.prove_decomposition(terms.summands))
    question.search("C", "rank", Deadline(None), ["algebraic.afterwards"])
    lower = question.get_best_proof(AT_LEAST, "C", "rank")
    assert (lower.claim.value, lower.rule) == (10, "kruskal")


def test_zero_timeout_gives_valid_bounds():
    question = RankSolver(qu.random_element("5x5x5", 7))
    question.search("C", "rank", Deadline(1e-4), ["basic", "algebraic"])
    assert question.problem.lower <= 7 <= question.problem.upper


SPACES = [
    "3x3x3",
    "3x3x4",
    "4x4x4",
    "2x2x2x2",
    "2x2x2x3",
    "3^3",
    "4^3",
    "3^4",
    "3^5",
    "3x3^2",
    "2^2x2^2",
    "2x2x3^2",
]


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 1000), marks=pytest.mark.slow)])
def test_no_bound_exceeds_the_number_of_degenerate_known_terms(seeds):
    for random in map(Random, seeds):
        space, values = (
            convert_to_space(random.choice(SPACES)),
            random.choice([[0, 0, 1], [0, 1, -1], [0, 1, -1, 2]]),
        )
        terms = [
            Term(ONE, [[ONE * random.choice(values) for _ in range(n)] for n in space.dimensions])
            for _ in range(random.randint(2, space.dimension // space.term_dimension + 2))
        ]
        element = qu.Decomposition.build_unchecked(build_zero_element(space), terms).expand()
        assert compute_bound_proofs(element, random.choice("CR"))[0].claim.value <= len(terms)


@pytest.mark.parametrize("form", ["x*y*z^3 + y^4*z", "z*y*x^3 + y^4*x"])
def test_the_ternary_quintic_of_highest_rank(form):
    assert qu.rank(form, seconds=60).lower == 10
