"""Witnesses for the bounds on the Waring rank from apolarity and from singular points."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import comb

from flint import fmpq, fmpz_mpoly, fmpz_mpoly_vec

from quantics.algebra.base_field import COMPLEX
from quantics.algebra.matrices import compute_rank_lower_bound
from quantics.algebra.numbers import find_common_field
from quantics.checker.rule import Proof
from quantics.checker.rules.lower import apolarity, singular_points
from quantics.checker.rules.lower.powers_on_line import check_powers_on_line
from quantics.checker.rules.transfer import check_restriction
from quantics.core.derivatives import differentiate_form
from quantics.core.flattening import build_compact_flattening, compute_flattening_shape
from quantics.core.multilinear import transform_element
from quantics.core.space import Space, compute_multinomial
from quantics.core.terms import build_basis_vector
from quantics.objects.element import Element
from quantics.objects.tensor import Tensor
from quantics.solvers.algebraic.cost import can_eliminate, estimate_exact_cost
from quantics.solvers.problem import Problem

# Buchberger's algorithm cannot be interrupted, so it stops at this many polynomials, terms in one, and bits.
GROEBNER_LIMITS = (40, 120, 256)
# The cost of a matrix rank over Q, relative to one modulo a prime.
RATIONAL_COST = 10


def _is_applicable(problem: Problem) -> bool:
    form, space = problem.element, problem.element.space
    if not space.is_symmetric or space.dimensions[0] < 3 or space.order > apolarity.MAX_DEGREE:
        return False
    cost = RATIONAL_COST * estimate_exact_cost(form) * space.order
    rows, columns = compute_flattening_shape(space, [space.order // 2])
    return can_eliminate(problem.deadline, rows, columns, cost_factor=cost)


def _compute_hilbert_function(form: Element) -> list[int]:
    half = [compute_rank_lower_bound(build_compact_flattening(form, [k])) for k in range(form.order // 2 + 1)]
    return [half[min(k, form.order - k)] for k in range(form.order + 1)]


def generate_apolar_length_bounds(problem: Problem) -> Iterator[Proof | None]:
    """Yield the Ranestad-Schreyer bound for the least degree whose apolar forms have no common zero."""
    if not _is_applicable(problem):
        return
    form, (n,) = problem.element, problem.element.space.dimensions
    ranks = _compute_hilbert_function(form)
    for degree in range(2, form.order + 1):
        if sum(ranks) <= problem.lower * degree:
            return
        if comb(n + degree - 1, degree) - ranks[degree] < n:
            continue
        locus = apolarity.compute_apolar_locus(form, degree)
        # With no common zero, n general forms generate all forms of degree above n(degree - 1).
        for steps in range(1, (n - 1) * (degree - 1) + 1):
            if not can_eliminate(
                problem.deadline,
                comb(n, 2) * locus.ring.count_monomials([degree + steps - 2]),
                n * locus.dimension,
            ):
                return
            locus = locus.prolong_factor(0)
            if not locus.dimension:
                claim = problem.claim_at_least(-(-sum(ranks) // degree), field=COMPLEX)
                yield apolarity.check_ranestad_schreyer(claim, degree=degree, steps=steps)
                return


def generate_derivative_bounds(problem: Problem) -> Iterator[Proof | None]:
    """Yield the bounds from derivatives along the axes. A general direction only matches a catalecticant."""
    form = problem.element
    if 3 * len(form.entries) > 2 * form.space.dimension or not _is_applicable(problem):
        return
    (n,) = form.space.dimensions
    for axis in range(n):
        problem.deadline.check()
        direction = [int(k == axis) for k in range(n)]
        first_derivative = differentiate_form(form, direction)
        value = apolarity.compute_apolar_length(first_derivative) - apolarity.compute_apolar_length(
            differentiate_form(first_derivative, direction)
        )
        if value > problem.lower:
            yield apolarity.check_apolar_derivatives(
                problem.claim_at_least(value, field=COMPLEX), direction=direction
            )
        if n == 3 and value + 2 > problem.lower:
            yield _prove_line_bound(problem, axis, value)


def _prove_line_bound(problem: Problem, axis: int, value: int) -> Proof | None:
    """Prove a bound of up to `value + 2`, with variable `axis` first, as the rule requires."""
    others = [k for k in range(3) if k != axis]
    for increment, order in product((2, 1), ([axis, *others], [axis, *others[::-1]])):
        claim, matrices = (
            problem.claim_at_least(value + increment, field=COMPLEX),
            [[build_basis_vector(3, k) for k in order]],
        )
        if proof := check_powers_on_line.try_prove(
            replace(claim, subject=transform_element(problem.element, matrices))
        ):
            return proof if order == [0, 1, 2] else check_restriction(claim, proof, matrices=matrices)
    return None


def generate_singular_locus_bounds(problem: Problem) -> Iterator[Proof | None]:
    """Yield the Landsberg-Teitler bound for each order of derivatives, from a Groebner basis."""
    form, n = problem.element, problem.element.space.dimensions[0]
    if (
        not _is_applicable(problem)
        or n > singular_points.MAX_VARIABLES
        or find_common_field(form.entries.values())
    ):
        return
    for order, rank in enumerate(_compute_hilbert_function(form)):
        if 0 < order < form.order - 1 and rank + n - 1 > problem.lower:
            for generators in _generate_ideals(form, order):
                problem.deadline.check()
                ideal = fmpz_mpoly_vec(generators, generators[0].context())
                basis, is_complete = ideal.buchberger_naive(limits=GROEBNER_LIMITS)
                value = rank + singular_points.count_free_variables(list(basis), n) if is_complete else 0
                if value > problem.lower:
                    forms = [_convert_to_element(g, n) for g in basis]
                    claim = problem.claim_at_least(value, field=COMPLEX)
                    yield singular_points.check_landsberg_teitler.try_prove(claim, order=order, basis=forms)


def _generate_ideals(form: Element, order: int) -> Iterator[list[fmpz_mpoly]]:
    """Yield ideals that contain the derivatives of this `order`: from factors of `form`, and their own."""
    polynomial = singular_points.build_integer_polynomial(form.entries, form.space.dimensions[0])
    factors = sorted(polynomial.factor()[1], key=lambda pair: (-pair[1], pair[0].total_degree()))
    for count in range(1, len(factors) + 1):
        if sum(multiplicity for _, multiplicity in factors[:count]) > order:
            yield [factor for factor, _ in factors[:count]]
            break
    derivatives = singular_points.compute_partial_derivatives(form, order)
    if len(derivatives) < GROEBNER_LIMITS[0]:
        yield derivatives


def _convert_to_element(polynomial: fmpz_mpoly, n: int) -> Element:
    entries = {
        tuple(k for k, e in enumerate(exponents) for _ in range(e)): fmpq(
            c, compute_multinomial(map(int, exponents))
        )
        for exponents, c in polynomial.terms()
    }
    return Tensor.build_unchecked(Space([n], [int(polynomial.total_degree())]), entries)
