"""Shortest decompositions of matrices and quadratic forms, over the field of their entries."""

from itertools import pairwise
from typing import Any

from flint import fmpq

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.matrices import (
    Rows,
    compute_echelon_form,
    compute_rank_lower_bound,
    convert_to_rational_matrix,
)
from quantics.algebra.numbers import ONE
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.large_inputs import check_matrix_rank, eliminate_singleton_pivots
from quantics.core.flattening import build_flattening
from quantics.core.terms import Term, build_basis_vector
from quantics.objects.element import Element

# Past this rank, the terms are built only on demand.
MAX_EAGER_RANK = 30
# From this side on, the concise core of a matrix costs more than its rank, whatever that rank is.
MIN_UNREDUCED_SIDE = 9


def prove_high_matrix_rank(element: Element, threshold: int = MAX_EAGER_RANK) -> list[Proof]:
    """Prove both bounds for a matrix or quadratic form of rank above `threshold`; else return []."""
    if element.order != 2 or min(element.shape) <= threshold:
        return []
    count, matrix = eliminate_singleton_pivots(element)
    if (value := count + compute_rank_lower_bound(matrix)) <= threshold:
        return []
    upper = check_matrix_rank.try_prove(
        Claim("rank", element, REAL if element.is_real else COMPLEX, AT_MOST, value)
    )
    return (
        [upper, check_matrix_rank(Claim("border_rank", element, COMPLEX, AT_LEAST, value))] if upper else []
    )


def decompose_matrix(element: Element) -> list[Term]:
    if element.space.is_symmetric:
        return decompose_concise_matrix(element)
    rows = build_flattening(element, [1, 0])
    # Independent rows are terms as they are, with far shorter numbers than those of an echelon form.
    if len(rows) < len(rows[0]) and compute_rank_lower_bound(rows) == len(rows):
        return _build_row_terms(rows)
    return [Term(ONE, pair) for pair in compute_rank_factorization(rows)]


def decompose_concise_matrix(element: Element) -> list[Term]:
    """Return a shortest decomposition of a concise `element` of order 2."""
    if element.space.is_symmetric:
        return diagonalize_quadratic_form(build_flattening(element, [1]))
    return _build_row_terms(build_flattening(element, [1, 0]))


def _build_row_terms(rows: Rows) -> list[Term]:
    return [Term(ONE, [build_basis_vector(len(rows), k), row]) for k, row in enumerate(rows)]


def compute_rank_factorization(matrix: Rows, field: Field = COMPLEX) -> list[tuple[list[Any], list[Any]]]:
    """Return rank(`matrix`) pairs (column, row) whose outer products sum to `matrix`."""
    basis, pivots = compute_echelon_form(matrix, field)
    return [([matrix_row[k] for matrix_row in matrix], row) for row, k in zip(basis, pivots, strict=True)]


def diagonalize_quadratic_form(matrix: Rows) -> list[Term]:
    """Lagrange's reduction of a symmetric matrix to as many weighted squares as its rank."""
    if len(matrix) > MAX_EAGER_RANK and (fraction_free_terms := _diagonalize_fraction_free(matrix)):
        return fraction_free_terms
    remainder, terms, n = [list(row) for row in matrix], list[Term](), len(matrix)
    while True:
        if (k := next((k for k in range(n) if remainder[k][k]), None)) is not None:
            image, value = remainder[k], remainder[k][k]
        elif pair := next(((i, j) for i in range(n) for j in range(i) if remainder[i][j]), None):
            image, value = (
                [a + b for a, b in zip(*(remainder[k] for k in pair), strict=True)],
                2 * remainder[pair[0]][pair[1]],
            )
        else:
            return terms
        vector = [x / value for x in image]
        terms.append(Term(value, [vector]))
        remainder = [
            [x - c * y for x, y in zip(row, vector, strict=True)] if c else row
            for row, c in zip(remainder, image, strict=True)
        ]


def _diagonalize_fraction_free(matrix: Rows) -> list[Term] | None:
    """Diagonalize by fraction-free LU. Return None if `matrix` is irrational or needs a row exchange."""
    order = sorted(range(len(matrix)), key=lambda k: not matrix[k][k])
    if (rational := convert_to_rational_matrix([[matrix[i][j] for j in order] for i in order])) is None:
        return None
    integers, denominator = rational.numer_denom()
    permutation, _, _, upper = integers.fflu()
    rows = list(filter(any, upper.tolist()))
    if not permutation.is_one() or not all(row[k] for k, row in enumerate(rows)):
        return None
    # Row k holds minors of size k + 1, and the k-th pivot is the quotient of two leading ones.
    minors, inverse_order = (
        [1, *(row[k] for k, row in enumerate(rows))],
        sorted(range(len(order)), key=order.__getitem__),
    )
    return [
        Term(fmpq(minor, previous_minor * denominator), [[fmpq(row[j], minor) for j in inverse_order]])
        for row, (previous_minor, minor) in zip(rows, pairwise(minors), strict=True)
    ]
