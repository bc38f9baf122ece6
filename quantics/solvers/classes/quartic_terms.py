"""Shortest decompositions of plane quartics over C.

Let h be the rank of the middle catalecticant. If the apolar conics meet in h distinct points, these give the
terms. Otherwise one power is subtracted. With only h terms to spend, it lies on all apolar conics and has the
weight that lowers h. With more terms it is a general point of the plane, or of one apolar conic.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from quantics.algebra.factoring import find_irreducible_factors, find_roots
from quantics.algebra.matrices import (
    Matrix,
    Rows,
    add_scaled_matrix,
    compute_dot_product,
    multiply_matrices,
    solve_linear_system,
)
from quantics.algebra.numbers import ONE
from quantics.algebra.pencils import compute_pencil_determinant
from quantics.algebra.univariate import build_univariate, evaluate_polynomial
from quantics.checker.rules.lower.apolar_spans import compute_apolar_forms
from quantics.core.flattening import build_flattening
from quantics.core.graded import evaluate_monomials, get_ring
from quantics.core.terms import Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline
from quantics.solvers.classes.base_scheme import compute_base_scheme

CONIC_COUNT = 6


def find_quartic_terms(
    quartic: Element, term_count: int, bound: int, random: Random, deadline: Deadline
) -> list[Summand] | None:
    """Find at most `term_count` terms. The general choices have integer coordinates up to `bound`."""
    deadline.check()
    conics = compute_apolar_forms(quartic, 2)
    surplus = term_count - (CONIC_COUNT - len(conics))
    if surplus < 0:
        return None
    scheme = compute_base_scheme(get_ring((3,)), conics, 2, random)
    # A base scheme that is not reduced needs two more terms than its length.
    if scheme and ((terms := scheme.decompose_form(quartic)) or surplus < 2):
        return terms
    for point in _generate_points(conics, surplus > 0, bound, random):
        weight = ONE * random.randint(1, bound) if surplus else _compute_deflation_weight(quartic, point)
        if weight:
            term = Term(weight, [point])
            rest = quartic - Decomposition.build_unchecked(quartic, [term]).expand()
            if (
                terms := find_quartic_terms(rest, term_count - 1, bound, random, deadline) if rest else []
            ) is not None:
                return [term, *terms]
    return None


def _compute_deflation_weight(quartic: Element, point: Sequence[Any]) -> Any:
    """Compute the weight of the power of `point` that lowers the rank of the catalecticant, or 0."""
    square = evaluate_monomials([point], [2])
    preimage = solve_linear_system(build_flattening(quartic, [2]), square)
    pairing = preimage and compute_dot_product(preimage, square)
    return 1 / pairing if pairing else 0


def _generate_points(conics: Rows, is_free: bool, bound: int, random: Random) -> Iterator[list[Any]]:
    """Yield a general point of the plane, if `is_free`, and of each component of some apolar conics."""
    if is_free or not conics:
        yield [ONE * random.randint(-bound, bound) for _ in range(3)]
    if not conics:
        return
    combinations = [[ONE * random.randint(1, bound) for _ in conics] for _ in range(2)]
    first, second = map(build_conic_matrix, multiply_matrices(combinations, conics))
    if len(conics) > 1 and (determinant := compute_pencil_determinant(first, second)):
        # The lines of singular conics need no further field, so they come first.
        for factor in find_irreducible_factors(determinant) if determinant.degree() else ():
            if factor.degree() == 1:
                yield from intersect_with_line(add_scaled_matrix(first, factor[0], second), bound, random)
    yield from intersect_with_line(first, bound, random)


def build_conic_matrix(conic: Sequence[Any]) -> Matrix:
    """Build twice the symmetric matrix of a ternary quadratic form."""
    xx, xy, xz, yy, yz, zz = conic
    return [[2 * xx, xy, xz], [xy, 2 * yy, yz], [xz, yz, 2 * zz]]


def intersect_with_line(matrix: Rows, bound: int, random: Random) -> list[list[Any]]:
    """List the distinct points in which a random line meets the conic, or none if the line is special."""
    line = [build_univariate([random.randint(-bound, bound) for _ in range(2)]) for _ in range(3)]
    terms = (line[i] * line[j] * build_univariate([matrix[i][j]]) for i in range(3) for j in range(3))
    restriction = sum(terms, build_univariate([]))
    roots = find_roots(restriction) if restriction.degree() == 2 else []
    return [point for root in roots if any(point := [evaluate_polynomial(x, root) for x in line])]
