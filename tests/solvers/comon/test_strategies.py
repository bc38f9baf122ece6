from dataclasses import replace
from random import Random

import pytest

import quantics as qu
from quantics.algebra.base_field import REAL
from quantics.gallery.comon import build_hankel_form, build_lovitz_cubic
from quantics.solvers.comon.hankel_coordinates import generate_transformed_hankel_bounds
from quantics.solvers.rank_solver import RankSolver
from tests.lower_bounds import apply_random_basis_change, compute_bound_proofs


def compute_bounds(element, field):
    return [proof.claim.value for proof in compute_bound_proofs(element, field, stages=["basic", "comon"])]


@pytest.mark.parametrize("order", [6, 7])
def test_ternary_hankel_tensors_separate_the_two_ranks(order):
    form = build_hankel_form(3, order, order)
    assert compute_bounds(form, "R") == [2 * order, 2 * order]
    assert compute_bounds(qu.Tensor(form), "R")[1] == 2 * order - 1


def test_the_variables_may_be_in_any_order():
    form = qu.Form("6*x^2*w^2 + 24*x*y*z*w + 4*y^3*w + 4*x*z^3 + 6*y^2*z^2", "w x y z")
    assert (compute_bounds(form, "R"), compute_bounds(form, "C")) == ([11, 12], [7, 7])
    assert compute_bounds(qu.Tensor(form), "R")[1] == 10


def test_a_hankel_form_with_twelve_real_roots_has_rank_twelve():
    binary = qu.Form("*".join(f"(x + ({root})*y)" for root in Random(0).sample(range(-9, 10), 12)))
    space = qu.Space((3,), (6,))
    moments = {sum(index): value for index, value in binary.entries.items()}
    form = qu.Form.build_unchecked(
        space, {index: moments[sum(index)] for index in space.generate_indices() if sum(index) in moments}
    )
    assert compute_bounds(form, "R") == [12, 12]


@pytest.mark.slow
def test_the_search_decides_a_permuted_cubic_of_lovitz():
    cubic = build_lovitz_cubic()
    form = qu.Form(cubic, Random(0).sample(cubic.variables, 27))
    assert compute_bounds(form, "C") == [56, 56]
    assert compute_bounds(qu.Tensor(form), "C") == [55, 55]


@pytest.mark.parametrize(
    ("form", "rank", "symmetric_rank"),
    [
        (build_hankel_form(4, 4, 6), 10, 11),
        (build_hankel_form(3, 5, 4), 9, 10),
        (build_hankel_form(3, 6, 6) + build_hankel_form(3, 6, 4) * -5, 11, 11),
    ],
)
def test_hankel_coordinates_are_found_after_a_change_of_basis(form, rank, symmetric_rank):
    form = apply_random_basis_change(form)
    lower, upper = [], []
    for element, bounds in ((form, lower), (qu.Tensor(form), upper)):
        problem = replace(RankSolver(element).problem, field=REAL)
        bounds += [proof.claim for proof in generate_transformed_hankel_bounds(problem) if proof]
    assert (lower[0].relation, upper[0].value) == (">=", rank)
    assert lower[0].value >= symmetric_rank
