"""Ternary cubics: a shortest decomposition in every orbit."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, count, product
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.factoring import find_irreducible_factors
from quantics.algebra.matrices import (
    build_identity_matrix,
    compute_determinant,
    compute_dot_product,
    compute_nullspace,
    extend_basis,
    invert_matrix,
    multiply_matrices,
    solve_matrix_equation,
    transpose_matrix,
)
from quantics.algebra.number_fields import FieldTooLarge
from quantics.algebra.numbers import ONE, ZERO, compute_sign, enclose_accurately, get_midpoint, is_real
from quantics.algebra.pencils import compute_pencil_determinant
from quantics.algebra.univariate import build_univariate, combine_polynomials, invert_modulo, is_squarefree
from quantics.checker.rule import Proof
from quantics.checker.rules.classes.ternary import check_aronhold_invariants
from quantics.checker.rules.upper.composition import check_real_parts, count_real_part_terms
from quantics.core.cubic_invariants import (
    TERNARY_CUBICS,
    compute_aronhold_s,
    compute_aronhold_t,
    compute_hessian,
)
from quantics.core.derivatives import build_polar_matrix
from quantics.core.terms import RootSum, Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline
from quantics.runtime.global_state import use_flint_precision
from quantics.solvers.classes.coordinates import Coordinates
from quantics.solvers.classes.cubic_orbits import Orbit, classify_cubic_orbit
from quantics.solvers.classes.diagonal import compute_spectral_terms
from quantics.solvers.classes.linear_factors import (
    evaluate_form,
    find_independent_factors,
    generate_line_restrictions,
)
from quantics.solvers.classes.monomials import generate_monomial_bounds
from quantics.solvers.classes.reducible import generate_reducible_bounds
from quantics.solvers.normalization import make_primitive, normalize_terms
from quantics.solvers.problem import Problem

# How many small directions are tried as the first of four cubes, before one in a cubic field is taken.
MAX_RATIONAL_TRIALS = 40
# The bits to which a cubic is rounded to find that direction, where its field cannot be extended.
ROUNDING_BITS = (8, 16, 32, 64, 128)


@cache
def list_small_points() -> list[list[Any]]:
    """Directions with small coordinates, the simplest first. No curve of degree below 9 passes through them
    all."""
    points = [p for p in product(range(4, -5, -1), repeat=3) if p > (0, 0, 0)]
    return [[ONE * c for c in p] for p in sorted(points, key=lambda p: sum(map(abs, p)))]


def generate_ternary_cubic_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Yield Aronhold's lower bound and a shortest decomposition, by the orbit of the cubic."""
    cubic, field = problem.element, problem.field
    if cubic.space != TERNARY_CUBICS:
        return
    yield check_aronhold_invariants.try_prove(problem.claim_at_least(4))
    orbit = classify_cubic_orbit(cubic, field)
    try:
        if orbit.kind in ("triangle", "secant", "tangent"):
            yield from generate_reducible_bounds(problem)
        elif orbit.kind == "cusp":
            yield from generate_monomial_bounds(compute_cusp_coordinates(cubic), problem)
        elif orbit.kind == "fermat" and not orbit.twisted:
            yield problem.prove_decomposition(normalize_terms(decompose_into_three_cubes(cubic), [3]))
        else:
            points = list_small_points()[: MAX_RATIONAL_TRIALS if field == REAL else None]
            terms = decompose_into_four_cubes(cubic, field, points) or _split_into_binary_cubics(cubic, field)
            yield problem.prove_decomposition(normalize_terms(terms, [3]))
    except FieldTooLarge:
        yield _prove_without_extension(problem, orbit)


def _prove_without_extension(problem: Problem, orbit: Orbit) -> Proof | None:
    """The upper bound 4 where it holds, with no irrational point of the cubic or of its Hessian."""
    cubic, field = problem.element, problem.field
    if orbit.kind == "fermat":
        conjugate = Decomposition.build_unchecked(cubic, decompose_into_three_cubes(cubic))
        return check_real_parts(problem.claim_at_most(count_real_part_terms(conjugate)), terms=conjugate)
    if orbit.kind == "triangle" and orbit.twisted:
        return None
    terms = decompose_into_four_cubes(
        cubic,
        field,
        chain(list_small_points()[:MAX_RATIONAL_TRIALS], _generate_rounded_points(cubic, problem.deadline)),
    )
    return problem.prove_decomposition(normalize_terms(terms, [3])) if terms else None


def _generate_rounded_points(cubic: Element, deadline: Deadline) -> Iterator[list[Any]]:
    """Yield a term of each rational approximation of a real `cubic`. Completing it is an open condition."""
    for bits in ROUNDING_BITS if cubic.is_real else ():
        deadline.check()
        approximation = cubic.with_entries(
            {index: _round_to_bits(x, bits) for index, x in cubic.entries.items()}
        )
        if classify_cubic_orbit(approximation, COMPLEX).kind == "smooth":
            for term in Decomposition.build_unchecked(
                approximation, _split_into_binary_cubics(approximation, REAL)[:1]
            ).terms():
                yield [_round_to_bits(x, bits) for x in term.vectors[0]]


def _round_to_bits(number: Any, bits: int) -> Any:
    with use_flint_precision(bits):
        return get_midpoint(+enclose_accurately(number, bits).real)


def compute_cusp_coordinates(cubic: Element) -> Coordinates:
    """Coordinates in which the cubic is a*x^3 + y^2*z. Its Hessian is x*y^2."""
    lines = find_independent_factors(compute_hessian(cubic), 2, Deadline(None)) or []
    chart = next(
        chart for step in (1, -1) if (chart := Coordinates(cubic, lines[::step])).normal.get_entry((1, 1, 2))
    )
    weights = [chart.normal.get_entry((k, 1, 1)) * (1 if k == 1 else 3) for k in range(3)]
    return Coordinates(cubic, [*chart.basis[:2], multiply_matrices([weights], chart.basis)[0]])


def decompose_into_three_cubes(cubic: Element) -> list[Summand]:
    """For a cubic in Fermat's orbit. Two polar matrices are diagonal in the same basis."""
    point = next(p for p in list_small_points() if compute_determinant(build_polar_matrix(cubic, p)))
    base = build_polar_matrix(cubic, point)
    polars = (build_polar_matrix(cubic, p) for p in list_small_points())
    other = next(m for m in polars if is_squarefree(compute_pencil_determinant(m, base)))
    action = solve_matrix_equation(base, other) or []
    terms: list[Summand] = []
    entries = list(cubic.entries.values())
    for summand in compute_spectral_terms(
        action, find_irreducible_factors(compute_pencil_determinant(other, base), entries), {}
    ):
        # The projection is w*u*v^T, where the linear form v has the weight w*(point.base.u)/(point.v)^2.
        _, u, v = summand.vectors
        covector = multiply_matrices([point], base)[0]
        if isinstance(summand, RootSum):
            q = summand.polynomial
            top, bottom = combine_polynomials(u, covector), combine_polynomials(v, point)
            terms.append(RootSum(q, summand.numerator * top * invert_modulo(bottom**2, q) % q, [v]))
        else:
            terms.append(
                Term(
                    summand.weight * compute_dot_product(u, covector) / compute_dot_product(v, point) ** 2,
                    [v],
                )
            )
    return terms


def decompose_into_four_cubes(
    cubic: Element, field: Field, points: Iterable[list[Any]]
) -> list[Summand] | None:
    """Along a cube, S has degree one: its root leaves a cubic in Fermat's orbit, real where T is positive."""
    s = compute_aronhold_s(cubic)
    for point in points if s else ():
        cube = Decomposition.build_unchecked(cubic, [Term(ONE, [point])]).expand()
        if slope := s - compute_aronhold_s(cubic - cube):
            rest = cubic - cube.scale(s / slope)
            if (t := compute_aronhold_t(rest)) and (field == COMPLEX or compute_sign(t) > 0):
                return [Term(s / slope, [point]), *decompose_into_three_cubes(rest)]
    return None


def _split_into_binary_cubics(cubic: Element, field: Field) -> list[Summand]:
    """For an irreducible cubic. A point p of the Hessian has a partner q with f(p, q, .) = 0, so in the basis
    p, q, r the cubic is g(x, z) + h(y, z). Moving enough of z^3 from one to the other leaves each with one
    real root, and so with two real cubes."""
    for line_restriction in generate_line_restrictions(compute_hessian(cubic), Deadline(None), range(2, 200)):
        found = (
            root
            for factor in line_restriction.compute_factors()
            for root in line_restriction.compute_roots(factor)
        )
        for root in (root for root in found if field == COMPLEX or is_real(root)):
            p = make_primitive(line_restriction.compute_point(root))
            q = compute_nullspace(build_polar_matrix(cubic, p))[0]
            if not (evaluate_form(cubic, p) and evaluate_form(cubic, q)):
                continue
            chart = Coordinates(
                cubic,
                transpose_matrix(
                    invert_matrix([p, q, *extend_basis([p, q], build_identity_matrix(3))]) or []
                ),
            )
            return [
                term.apply_matrices([transpose_matrix(chart.basis)])
                for term in _distribute_shared_cube(chart.normal, field)
            ]
    return []


def _distribute_shared_cube(normal: Element, field: Field) -> list[Summand]:
    """With u = x + bz, each binary cubic is a*u^3 + 3c*u*z^2 + e*z^3, and only the sum of the two e is
    fixed."""
    parts, total = [], normal.get_entry((2, 2, 2))
    for k in (0, 1):
        a = normal.get_entry((k, k, k))
        b = normal.get_entry((k, k, 2)) / a
        c = normal.get_entry((k, 2, 2)) - a * b * b
        parts.append((a, [ONE - k, ONE * k, b], c))
        total -= a * b**3 + 3 * b * c
    for size in count():
        e = ONE * (2**size - 1)
        first, second = (
            _decompose_into_two_cubes(*parts[0], e, field),
            _decompose_into_two_cubes(*parts[1], total - e, field),
        )
        if first and second:
            break
    return first + second


def _decompose_into_two_cubes(a: Any, u: list[Any], c: Any, e: Any, field: Field) -> list[Summand]:
    z = [ZERO, ZERO, ONE]
    if not c:
        return [Term(weight, [vector]) for weight, vector in ((a, u), (e, z)) if weight]
    discriminant = (e / c) ** 2 + 4 * c / a
    if not discriminant or (field == REAL and compute_sign(discriminant) < 0):
        return []
    vector = [build_univariate(pair) for pair in zip(u, z, strict=True)]
    return RootSum(build_univariate([-c / a, -e / c, 1]), build_univariate([-a * e / c, a]), [vector]).split()
