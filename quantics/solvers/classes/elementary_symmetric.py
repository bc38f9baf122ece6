"""The elementary symmetric forms e_d in more than d independent linear forms."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

from quantics.algebra.base_field import COMPLEX, REAL
from quantics.algebra.factoring import find_irreducible_factors
from quantics.algebra.matrices import (
    Matrix,
    add_scaled_matrix,
    build_identity_matrix,
    compute_dot_product,
    compute_nullspace,
    compute_rank_lower_bound,
    transpose_matrix,
)
from quantics.algebra.numbers import ONE, ZERO, is_real
from quantics.algebra.pencils import compute_pencil_determinant
from quantics.checker.rule import Proof
from quantics.checker.rules import elementary
from quantics.checker.rules.classes import multilinear as rules
from quantics.core.flattening import build_flattening, compute_flattening_shape
from quantics.core.space import generate_sorted_indices
from quantics.core.terms import Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.solvers.classes.coordinates import Coordinates
from quantics.solvers.classes.monomials import MAX_EAGER_WORK
from quantics.solvers.normalization import make_primitive
from quantics.solvers.problem import Problem

# The maximal number of entries of a catalecticant, for finding the coordinates or proving the bound.
MAX_CELLS = 500_000


def generate_elementary_symmetric_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Yield Lee's bounds, if the form is e_d in some basis of linear forms."""
    form = problem.element
    n, d = form.space.dimensions[0], form.order
    if n <= d or 2 * len(form.entries) < comb(n, d):
        return
    linear_forms = (
        build_identity_matrix(n) if _is_multilinear(form) else _find_squarefree_coordinates(problem)
    )
    if not linear_forms or not (chart := _rescale_coordinates(Coordinates(form, linear_forms))):
        return
    ranks = [comb(n - 1, min(k, d - 1 - k)) for k in range(d)]
    if comb(n - 1, d // 2) * comb(n - 1, (d - 1) // 2) <= MAX_CELLS:
        yield chart.transfer_proof(
            rules.check_square_free_variable(chart.claim_at_least(sum(ranks)), variable=0, ranks=ranks)
        )
    real = form.is_real and all(is_real(x) for row in chart.basis for x in row)
    claim = chart.claim_at_most(rules.count_sign_vectors(n, d), REAL if real else COMPLEX)
    if claim.value * form.space.dimension <= MAX_EAGER_WORK:
        terms = Decomposition.build_unchecked(chart.normal, build_signed_terms(chart.normal))
        yield chart.transfer_proof(elementary.check_decomposition(claim, terms=terms))
    else:
        yield chart.transfer_proof(rules.check_elementary_symmetric(claim))


def _is_multilinear(form: Element) -> bool:
    n, d = form.space.dimensions[0], form.order
    return len(form.entries) == comb(n, d) and all(len(set(index)) == d for index in form.entries)


def _rescale_coordinates(chart: Coordinates) -> Coordinates | None:
    """Scale the coordinates of `chart` so that all coefficients are equal. Return None if impossible."""
    form, d = chart.normal, chart.normal.order
    if not _is_multilinear(form):
        return None
    scaled = chart.basis[:1]
    for k, linear in enumerate(chart.basis[1:], 1):
        others = [j for j in range(1, d + 1) if j != k][: d - 1]
        ratio = form.get_entry((k, *others)) / form.get_entry((0, *others))
        scaled.append([ratio * x for x in linear])
    chart = Coordinates(chart.form, scaled)
    return chart if rules.is_elementary_symmetric(chart.normal) else None


def _find_squarefree_coordinates(problem: Problem) -> Matrix | None:
    """From degree 4 on, the apolar quadrics of e_d are the diagonal ones, and two of them give the
    coordinates."""
    form = problem.element
    n, (height, width) = form.space.dimensions[0], compute_flattening_shape(form.space, [form.order - 2])
    if form.order < 4 or height * width > MAX_CELLS:
        return None
    catalecticant = build_flattening(form, [form.order - 2])
    if compute_rank_lower_bound(catalecticant) != comb(n, 2):
        return None
    kernel = compute_nullspace(catalecticant)
    first, second = (_sample_quadric(kernel, n, problem) for _ in range(2))
    polynomial = compute_pencil_determinant(first, second)
    irreducibles = find_irreducible_factors(polynomial, list(form.entries.values())) if polynomial else []
    if len(irreducibles) != n:
        return None
    return [
        make_primitive(compute_nullspace(add_scaled_matrix(first, factor[0], second))[0])
        for factor in irreducibles
    ]


def _sample_quadric(kernel: Matrix, n: int, problem: Problem) -> Matrix:
    weights = [problem.random.randint(1, 10**9) for _ in kernel]
    matrix = [[ZERO] * n for _ in range(n)]
    for (i, j), column in zip(generate_sorted_indices([n], [2]), transpose_matrix(kernel), strict=True):
        matrix[i][j] = matrix[j][i] = compute_dot_product(weights, column) * (1 + (i == j))
    return matrix


def build_terms(proof: Proof) -> list[Summand]:
    """Build the terms that `proof` counts."""
    return build_signed_terms(proof.claim.subject)


def build_signed_terms(form: Element) -> list[Summand]:
    """The terms of Lee's identity, for a multiple of e_d."""
    n, d = form.space.dimensions[0], form.order
    k, terms = d // 2, list[Summand]()
    multiple = next(iter(form.entries.values())) / 4**k
    for i in range(k + 1):
        weight = (
            multiple * (-1) ** i * comb(n - k - i - 1, k - i) * (1 if d % 2 else ONE * (n - 2 * i) / (n - d))
        )
        for negative_indices in combinations(range(n), i):
            terms.append(Term(weight, [[-ONE if j in negative_indices else ONE for j in range(n)]]))
    return terms
