"""The vectors of a decomposition as matrices, with no splitting field."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq_poly, nmod, nmod_poly

from quantics.algebra.matrices import Matrix, compute_echelon_form, compute_rank_lower_bound
from quantics.algebra.modular import is_word_prime, reduce_modulo
from quantics.algebra.numbers import ONE
from quantics.checker.rule import RuleViolation, require, require_within_limit
from quantics.core.decomposition import Decomposition
from quantics.core.graded import compute_exponent, evaluate_monomials, get_ring, shift_degree
from quantics.core.terms import RootSum, Summand, Term


def build_spanning_rows(summand: Summand, values: Sequence[Any]) -> Matrix:
    """Return rows with the span of the values at each term. Over roots, the two differ by a
    Vandermonde matrix.
    """
    if not isinstance(summand, RootSum):
        return [list(values)]
    remainders = [x % summand.polynomial for x in values]
    return [[x[k] for x in remainders] for k in range(len(summand))]


def find_span_pivots(summands: Sequence[Summand], factors: int) -> list[list[int]]:
    """For each factor, the fewest coordinates that fix a vector in the span of those of the terms."""
    rows = ([row for s in summands for row in build_spanning_rows(s, s.vectors[k])] for k in range(factors))
    return list(map(_find_pivots, rows))


def _find_pivots(matrix: Matrix) -> list[int]:
    # Where the leading columns are independent, the long numbers of an echelon form are not needed.
    size = min(len(matrix), len(matrix[0])) if matrix else 0
    if compute_rank_lower_bound([row[:size] for row in matrix]) == size:
        return list(range(size))
    return compute_echelon_form(matrix)[1]


def reduce_terms_modulo(terms: Decomposition, prime: int) -> list[Term]:
    """Return the terms one by one, modulo a prime at which every sum over roots has all its roots."""
    require(is_word_prime(prime), t"the modulus is not a prime below 2^63: got {prime}")
    images = reduce_modulo([x for summand in terms.summands for x in summand.list_scalars()], prime)
    if images is None:
        raise RuleViolation(t"the terms cannot be reduced modulo {prime}")
    scalar_images = iter(images)
    return [term for summand in terms.summands for term in _reduce_summand(summand, scalar_images, prime)]


def _reduce_summand(summand: Summand, scalar_images: Iterator[nmod], prime: int) -> list[Term]:
    """Return the terms of `summand` modulo `prime`. `scalar_images` yields the images of its scalars in
    order.
    """
    if not isinstance(summand, RootSum):
        return [
            Term(next(scalar_images), [[next(scalar_images) for _ in vector] for vector in summand.vectors])
        ]

    def reduce_polynomial(polynomial: Any) -> nmod_poly:
        return nmod_poly([next(scalar_images) for _ in polynomial.coeffs()], prime)

    polynomial, numerator = reduce_polynomial(summand.polynomial), reduce_polynomial(summand.numerator)
    terms = evaluate_terms_at_roots(
        RootSum(polynomial, numerator, [list(map(reduce_polynomial, v)) for v in summand.vectors])
    )
    require(len(terms) == len(summand), t"a polynomial of degree {len(summand)} lacks a root modulo {prime}")
    return terms


def evaluate_terms_at_roots(modular: Any) -> list[Any]:
    """Return the terms of a RootSum of polynomials modulo a prime, or none if it lacks a root there."""
    polynomial, derivative = modular.polynomial, modular.polynomial.derivative()
    roots = [root for root, _ in polynomial.roots()] if polynomial else []
    return [
        Term(modular.numerator(t) / derivative(t), [[x(t) for x in vector] for vector in modular.vectors])
        for t in (roots if len(roots) == polynomial.degree() else [])
    ]


MAX_JACOBIAN_ENTRIES = 2_000_000


def build_tangent_rows(terms: Decomposition) -> Matrix:
    """Return rows that span the tangent spaces at the terms: the partial derivatives of their monomials."""
    space, rows = terms.space, []
    entry_count = space.dimension * len(terms) * sum(space.dimensions)
    require_within_limit(
        entry_count * (1 + space.order // 16) ** 2,
        MAX_JACOBIAN_ENTRIES,
        "the weighted entry count of the Jacobian",
    )
    ring = get_ring(space.dimensions)
    monomials = ring.list_monomials(space.degrees)
    for summand in terms.summands:
        one: Any = fmpq_poly([1]) if isinstance(summand, RootSum) else ONE
        for k, variables in enumerate(ring.variables):
            lower = shift_degree(space.degrees, k, -1)
            values = dict(
                zip(ring.list_monomials(lower), evaluate_monomials(summand.vectors, lower), strict=True)
            )
            for x in variables:
                row = [
                    one * values[m // x] * compute_exponent(m, x) if m % x == 0 else one * 0
                    for m in monomials
                ]
                rows += build_spanning_rows(summand, row)
    return rows
