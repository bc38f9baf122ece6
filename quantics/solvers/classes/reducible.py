"""Cubics with a linear factor, which include those of Coppersmith and Winograd."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.matrices import Rows, compute_dot_product, solve_linear_system
from quantics.algebra.numbers import ONE, ZERO, compute_sign, is_real
from quantics.algebra.univariate import build_univariate
from quantics.checker.rule import Proof
from quantics.checker.rules import elementary
from quantics.checker.rules.classes import reducible as rules
from quantics.core.terms import RootSum, Summand, Term, build_basis_vector
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline
from quantics.solvers.classes.coordinates import Coordinates
from quantics.solvers.classes.linear_factors import generate_line_restrictions
from quantics.solvers.matrices import diagonalize_quadratic_form
from quantics.solvers.normalization import normalize_terms
from quantics.solvers.problem import Problem


def find_linear_factor_coordinates(cubic: Element, field: Field, deadline: Deadline) -> Coordinates | None:
    """Coordinates whose first is a factor over the field. Only a triangle can need an irrational one."""
    n = cubic.space.dimensions[0]
    if shared := set.intersection(*map(set, cubic.entries)):
        return Coordinates(cubic, [build_basis_vector(n, min(shared))])
    for line_restriction in generate_line_restrictions(cubic, deadline):
        irreducibles = line_restriction.compute_factors()
        if sum(factor.degree() for factor in irreducibles) < 3:
            continue
        for root in (
            root
            for f in irreducibles
            if f.degree() == 1 or n == 3
            for root in line_restriction.compute_roots(f)
        ):
            if (is_real(root) or field == COMPLEX) and line_restriction.is_probable_factor(
                line := line_restriction.compute_tangent(root)
            ):
                coordinates = Coordinates(cubic, [line])
                if all(index[0] == 0 for index in coordinates.normal.entries):
                    return coordinates
        break
    return None


def generate_reducible_cubic_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Yield the bounds of a reducible cubic in four or more variables."""
    space = problem.element.space
    if space.degrees == (3,) and space.dimensions[0] > 3:
        yield from generate_reducible_bounds(problem)


def generate_reducible_bounds(problem: Problem) -> Iterator[Proof]:
    """Yield the rank and its terms, or the border rank, of a cubic with a linear factor."""
    if (chart := find_linear_factor_coordinates(problem.element, problem.field, problem.deadline)) is None:
        return
    matrix, field = rules.build_quadric_matrix(chart.normal), problem.field
    if problem.quantity == "border_rank":
        value = len(matrix) + 1 - rules.is_tangent(matrix)
        yield chart.transfer_proof(
            rules.check_reducible_cubic_limit(chart.claim_at_most(value, field, "border_rank"))
        )
        return
    value = 2 * len(matrix) - 2 + rules.needs_extra_term(matrix, field)
    yield chart.transfer_proof(rules.check_reducible_cubic(chart.claim_at_least(value, field)))
    problem.deadline.check()
    terms = Decomposition.build_unchecked(
        chart.normal, normalize_terms(build_reducible_terms(matrix, field), [3])
    )
    yield chart.transfer_proof(elementary.check_decomposition(chart.claim_at_most(value, field), terms=terms))


def complete_squares(matrix: Rows) -> tuple[list[Any], list[list[Any]], list[Any]]:
    """The a_i, u_i and y of Q = sum a_i u_i^2 + z*y. Where z = 0 is not tangent, y is a multiple of z."""
    mixed, section = list(matrix[0][1:]), rules.restrict_to_hyperplane(matrix)
    terms, centre = diagonalize_quadratic_form(section), solve_linear_system(section, mixed)
    weights, forms = [term.weight for term in terms], [term.vectors[0] for term in terms]
    if centre is None:
        return weights, [[ZERO, *u] for u in forms], [matrix[0][0], *(2 * x for x in mixed)]
    rest = [matrix[0][0] - compute_dot_product(centre, mixed), *[ZERO] * len(mixed)]
    return weights, [[compute_dot_product(u, centre), *u] for u in forms], rest


def build_reducible_terms(matrix: Rows, field: Field) -> list[Summand]:
    """Build two cubes for each z*u^2. Their sum has a multiple of z^3 that depends on their offset."""
    weights, forms, y = complete_squares(matrix)
    z = build_basis_vector(len(y), 0)
    offsets = None if any(y[1:]) else _balance_offsets(weights, 3 * y[0], field)
    terms: list[Summand] = []
    for a, u, r in zip(weights, forms, offsets or [ONE] * len(weights), strict=True):
        # Over t^2 = r, the cubes (u + tz)^3/(2t) add up to 3z*u^2 + r*z^3.
        vector = [build_univariate(pair) for pair in zip(u, z, strict=True)]
        terms += RootSum(build_univariate([-r, 0, 1]), build_univariate([a / 3]), [vector]).split()
        y[0] -= a * r / 3
    if any(y[1:]):
        ends = [Term(ONE * s / 6, [[a + s * b for a, b in zip(z, y, strict=True)]]) for s in (1, -1)]
        return [*terms, *ends, Term(-ONE / 3, [y])]
    return [*terms, *[Term(y[0], [z])] * bool(y[0])]


def _balance_offsets(weights: list[Any], total: Any, field: Field) -> list[Any] | None:
    """Nonzero r_i with sum a_i r_i = total. They are positive where they can be; over R they must be."""
    if all(map(is_real, [*weights, total])):
        signs = list(map(compute_sign, weights))
        if len(set(signs)) > 1 or signs[0] == compute_sign(total):
            for k in count():
                for j, own_sign in enumerate(signs):
                    offsets = [(ONE * 4) ** (-k if other == own_sign else k) for other in signs]
                    offsets[j] += (total - compute_dot_product(weights, offsets)) / weights[j]
                    if compute_sign(offsets[j]) > 0:
                        return offsets
    if field == REAL:
        return None
    trials = ([ONE * k**2, *[ONE] * (len(weights) - 2)] for k in count(1))
    return next(
        [*r, last] for r in trials if (last := (total - compute_dot_product(weights[:-1], r)) / weights[-1])
    )
