"""Bounds for Hankel tensors and forms, from their binary form."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations
from math import prod
from typing import Any

from flint import fmpq_poly

from quantics.algebra.base_field import REAL
from quantics.algebra.hankel import build_hankel_matrix, compute_apolar_basis
from quantics.algebra.matrices import (
    Matrix,
    compute_dot_product,
    compute_rank_lower_bound,
    invert_matrix,
    transpose_matrix,
)
from quantics.algebra.numbers import ONE, Number
from quantics.checker.claims import AT_LEAST, AT_MOST
from quantics.checker.rule import Proof
from quantics.checker.rules.comon import hankel
from quantics.checker.rules.transfer import check_restriction
from quantics.core.multilinear import transform_element
from quantics.core.space import Space
from quantics.core.terms import RootSum, Summand, Term, build_basis_vector
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.solvers.construction import build_decomposition
from quantics.solvers.problem import Problem
from quantics.solvers.provenance import is_constructive
from quantics.solvers.subproblems import solve_subproblem

# Up to this many variables every order of them is tried, as the order of names is often not the intended one.
MAX_PERMUTED_VARIABLES = 6
# The zeros among this many entries rule out most orders of a sparse element before it is permuted.
MAX_SCREENED_ENTRIES = 1_000


def find_hankel_permutation(element: Element) -> Matrix | None:
    """Return a permutation matrix, to apply to every factor, that makes `element` Hankel, or None."""
    n = element.space.dimensions[0]
    if set(element.space.dimensions) != {n} or n < 3:
        return None
    for positions in permutations(range(n)) if n <= MAX_PERMUTED_VARIABLES else [range(n)]:
        moments: dict[int, Any] = {}
        if all(
            moments.setdefault(sum(positions[i] for i in index), x) == x
            for index, x in element.entries.items()
        ) and all(
            index in element.entries or sum(positions[i] for i in index) not in moments
            for index in islice(element.space.generate_indices(), MAX_SCREENED_ENTRIES)
        ):
            matrix = transpose_matrix([build_basis_vector(n, k) for k in positions])
            if hankel.find_hankel_moments(transform_element(element, [matrix] * len(element.space.degrees))):
                return matrix
    return None


def generate_hankel_bounds(problem: Problem) -> Iterator[Proof | None]:
    """Yield the bounds for a form or an array that is Hankel for some order of its indices."""
    space = problem.element.space
    if (space.is_asymmetric or space.is_symmetric) and (matrix := find_hankel_permutation(problem.element)):
        yield from generate_bounds_in_coordinates(problem, matrix)


def generate_bounds_in_coordinates(problem: Problem, matrix: Matrix) -> Iterator[Proof | None]:
    """Yield upper bounds from points of the rational normal curve, and lower bounds for a real form.

    `matrix` is invertible, and should make the element Hankel when it is applied to every factor.
    """
    element, space, side = problem.element, problem.element.space, len(matrix)
    matrices, inverses = [matrix] * len(space.degrees), [invert_matrix(matrix)] * len(space.degrees)
    image = transform_element(element, matrices)
    if (moments := hankel.find_hankel_moments(image)) is None:
        return

    def prove_upper_bound(summands: Sequence[Summand]) -> Proof | None:
        return problem.prove_decomposition([summand.apply_matrices(inverses) for summand in summands])

    if space.is_asymmetric:
        if len(moments) - side + 1 < problem.upper:
            yield prove_upper_bound(interpolate_hankel_terms(moments, side, space.order))
        return
    degree = len(moments) - 1
    entries = {(0,) * (degree - k) + (1,) * k: x for k, x in enumerate(moments) if x}
    binary = solve_subproblem(
        problem,
        Form.build_unchecked(Space((2,), (degree,)), entries),
        ["binary", "flattenings"],
        needs_terms=True,
    )
    lower, upper = binary.get_best_proof(AT_LEAST), binary.get_best_proof(AT_MOST)
    if problem.field == REAL:
        for proof in islice(filter(None, _generate_lower_bounds(problem, image, moments, lower)), 1):
            yield check_restriction(replace(proof.claim, subject=element), proof, matrices=matrices)
    if upper.claim.value < problem.upper and is_constructive(upper):
        yield prove_upper_bound(
            [_lift_to_curve(summand, side) for summand in build_decomposition(upper).summands]
        )


def interpolate_hankel_terms(moments: Sequence[Number], side: int, order: int) -> list[Term]:
    """Return (order - 1)(side - 1) + 1 terms of a Hankel array, by interpolation at integer nodes."""
    count = len(moments) - side + 1
    nodes = range(-(count // 2), count - count // 2)
    vanishing, terms = prod(fmpq_poly([-node, 1]) for node in nodes), []
    for node in nodes:
        lagrange = vanishing // fmpq_poly([-node, 1])
        last = [compute_dot_product(lagrange.coeffs(), moments[k : k + count]) for k in range(side)]
        if any(last):
            terms.append(
                Term(1 / lagrange(node), [*[[ONE * node**k for k in range(side)]] * (order - 1), last])
            )
    return terms


def _lift_to_curve(summand: Summand, side: int) -> Summand:
    """Send the point (a, b) of a binary term to (a^(n-1), a^(n-2) b, ..., b^(n-1))."""
    a, b = summand.vectors[0]
    vector = [a ** (side - 1 - k) * b**k for k in range(side)]
    return replace(
        summand,
        vectors=[[x % summand.polynomial for x in vector] if isinstance(summand, RootSum) else vector],
    )


def _generate_lower_bounds(
    problem: Problem, form: Element, moments: Sequence[Number], premise: Proof
) -> Iterator[Proof | None]:
    """Try the rules for each value that would improve the bound, the largest first."""
    side, order = form.space.dimensions[0], form.order
    claim = replace(premise.claim, subject=form)
    if (side, order) == (3, 5):
        yield hankel.check_real_hankel_quintic.try_prove(claim, premise)
    if order < (6 if side == 3 else 4):
        return
    catalecticant_rank = compute_rank_lower_bound(build_hankel_matrix(moments, order // 2 * (side - 1)))
    for value in range(min(claim.value, catalecticant_rank + order), problem.lower, -1):
        degree = value + 1 - order
        basis = compute_apolar_basis(moments, degree) if degree >= 2 else []
        # The cells of a pencil take about degree^7 operations, and those of a net degree^10.
        cell_work = {2: degree**7 / 8, 3: degree**10 * 1.4}.get(len(basis), 0)
        if hankel.has_coefficient_gap(basis, degree) or problem.deadline.affords(cell_work):
            yield hankel.check_real_hankel.try_prove(replace(claim, value=value), premise)
