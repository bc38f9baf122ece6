"""Exact linear algebra on lists of rows. Rational matrices go to FLINT.

A parameter `field` matters only if it is finite: in characteristic 0 the results do not depend on it.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from flint import fmpq_mat, nmod_mat

from quantics.algebra.base_field import COMPLEX, Field, FiniteField
from quantics.algebra.numbers import ONE, ZERO, Number
from quantics.runtime.budget import announce_work
lazy from quantics.algebra import finite_arithmetic
lazy from quantics.algebra.large_matrices import compute_multimodular_rank, try_echelon_by_solving
lazy from quantics.algebra.modular import WORD_PRIME_BOUND, find_prime_below, generate_reductions

Rows = Sequence[Sequence[Any]]
Matrix = list[list[Any]]
# From this dimension on, FLINT's echelon form and rank are several times slower than the modular methods.
_MIN_MULTIMODULAR_SIZE = 60
# The cost of passing one entry to FLINT.
_WORK_PER_CONVERSION = 400


def convert_to_rational_matrix(rows: Rows) -> fmpq_mat | None:
    """The matrix in FLINT's type, or None if an entry is not rational."""
    try:
        return fmpq_mat(len(rows), len(rows[0]) if rows else 0, list(chain.from_iterable(rows)))
    except TypeError:
        return None


def _announce_elimination(rows: Rows) -> None:
    height, width = len(rows), len(rows[0]) if rows else 0
    announce_work(height * width * (_WORK_PER_CONVERSION + min(height, width) / 3))


def build_identity_matrix(n: int) -> Matrix:
    return [[ONE if i == j else ZERO for j in range(n)] for i in range(n)]


def transpose_matrix(rows: Rows) -> Matrix:
    return [list(column) for column in zip(*rows, strict=True)]


def compute_dot_product(first: Sequence[Any], second: Sequence[Any]) -> Any:
    return sum((a * b for a, b in zip(first, second, strict=True) if a and b), ZERO)


def multiply_matrices(left: Rows, right: Rows) -> Matrix:
    a, b = convert_to_rational_matrix(left), convert_to_rational_matrix(right)
    if a is not None and b is not None and left and right:
        return (a * b).tolist()
    columns = transpose_matrix(right)
    return [[compute_dot_product(row, column) for column in columns] for row in left]


def _eliminate_forward(rows: Rows) -> tuple[Matrix, Number]:
    """The nonzero rows of an echelon form with leading ones, and the signed product of the pivots."""
    remaining_rows, echelon_rows, product = [list(row) for row in rows], [], ONE
    for column in range(len(rows[0])):
        k = next((k for k, row in enumerate(remaining_rows) if row[column]), None)
        if k is None:
            continue
        row = remaining_rows.pop(k)
        # The products are minors. A pivot is the quotient of two, far longer and far slower to invert.
        previous, product = product * (-1) ** k, product * row[column] * (-1) ** k
        scale = previous / product
        echelon_rows.append([x * scale for x in row])
        remaining_rows = [_eliminate_entry(other, echelon_rows[-1], column) for other in remaining_rows]
    return echelon_rows, product


def _eliminate_entry(row: list[Any], pivot_row: list[Any], column: int) -> list[Any]:
    factor = row[column]
    return [a - factor * b if b else a for a, b in zip(row, pivot_row, strict=True)] if factor else row


def compute_echelon_form(rows: Rows, field: Field = COMPLEX) -> tuple[Matrix, list[int]]:
    """The nonzero rows of the reduced row echelon form, and their pivot columns."""
    _announce_elimination(rows)
    if isinstance(field, FiniteField):
        basis = finite_arithmetic.compute_echelon_rows(rows, field.characteristic, field.degree)
        return basis, _find_pivots(basis)
    if (rational := convert_to_rational_matrix(rows)) is not None:
        is_large = min(rational.nrows(), rational.ncols()) >= _MIN_MULTIMODULAR_SIZE
        if is_large and (result := try_echelon_by_solving(rows, rational)):
            return result
        reduced, rank = rational.rref()
        basis = [[reduced[i, j] for j in range(reduced.ncols())] for i in range(rank)]
        return basis, _find_pivots(basis)
    basis = _eliminate_forward(rows)[0]
    pivots = _find_pivots(basis)
    for k in reversed(range(len(basis))):
        basis[:k] = [_eliminate_entry(row, basis[k], pivots[k]) for row in basis[:k]]
    return basis, pivots


def _find_pivots(basis: Rows) -> list[int]:
    return [next(k for k, x in enumerate(row) if x) for row in basis]


def compute_rank_lower_bound(rows: Rows) -> int:
    """A lower bound on the rank, which is nearly always the rank."""
    if not rows or not rows[0]:
        return 0
    _announce_elimination(rows)
    entries = list(chain.from_iterable(rows))
    # FLINT reduces rationals by itself, unless the prime divides a denominator.
    with suppress(TypeError, ZeroDivisionError):
        return nmod_mat(len(rows), len(rows[0]), entries, find_prime_below(WORD_PRIME_BOUND)).rank()
    # A flattening repeats each entry of a symmetric tensor, so only the distinct objects are reduced.
    distinct = dict(zip(map(id, entries), entries, strict=True))
    prime, images = next(generate_reductions(list(distinct.values())))
    image_of = dict(zip(distinct, images, strict=True))
    return nmod_mat(len(rows), len(rows[0]), list(map(image_of.get, map(id, entries))), prime).rank()


def compute_matrix_rank(rows: Rows, field: Field = COMPLEX) -> int:
    _announce_elimination(rows)
    if isinstance(field, FiniteField):
        return finite_arithmetic.compute_rank(rows, field.characteristic, field.degree)
    if (rational := convert_to_rational_matrix(rows)) is not None:
        integers = rational.numer_denom()[0]
        return (
            compute_multimodular_rank(integers)
            if min(integers.nrows(), integers.ncols()) >= _MIN_MULTIMODULAR_SIZE
            else integers.rank()
        )
    full = min(len(rows), len(rows[0]))
    return full if compute_rank_lower_bound(rows) == full else len(_eliminate_forward(rows)[0])


def has_rank_at_least(rows: Rows, min_rank: int, field: Field = COMPLEX) -> bool:
    """Whether the rank is at least `min_rank`. The exact rank is computed only if the modular one
    is lower.
    """
    if not field.characteristic and compute_rank_lower_bound(rows) >= min_rank:
        return True
    return compute_matrix_rank(rows, field) >= min_rank


def compute_nullspace(rows: Rows, field: Field = COMPLEX) -> Matrix:
    """A basis of the right kernel. `rows` must not be empty."""
    basis, pivots = compute_echelon_form(rows, field)
    width, kernel = len(rows[0]), []
    for free in sorted(set(range(width)) - set(pivots)):
        vector = [ZERO] * width
        vector[free] = ONE
        for row, pivot in zip(basis, pivots, strict=True):
            vector[pivot] = -row[free]
        kernel.append(vector)
    return kernel


def solve_matrix_equation(rows: Rows, right_sides: Rows, field: Field = COMPLEX) -> Matrix | None:
    """A matrix X with rows * X = right_sides, its free unknowns zero, or None if there is none."""
    width = len(rows[0])
    basis, pivots = compute_echelon_form(
        [[*row, *right] for row, right in zip(rows, right_sides, strict=True)], field
    )
    if pivots and pivots[-1] >= width:
        return None
    solved = {pivot: row[width:] for row, pivot in zip(basis, pivots, strict=True)}
    return [solved.get(k, [ZERO] * len(right_sides[0])) for k in range(width)]


def solve_linear_system(rows: Rows, right_side: Sequence[Any]) -> list[Any] | None:
    solution = solve_matrix_equation(rows, [[x] for x in right_side])
    return None if solution is None else [x for (x,) in solution]


def invert_matrix(rows: Rows, field: Field = COMPLEX) -> Matrix | None:
    """The inverse of a square matrix, or None if it is singular."""
    return solve_matrix_equation(rows, build_identity_matrix(len(rows)), field)


def compute_determinant(rows: Rows) -> Number:
    if (rational := convert_to_rational_matrix(rows)) is not None:
        return rational.det()
    echelon_rows, product = _eliminate_forward(rows)
    return product if len(echelon_rows) == len(rows) else ZERO


def add_scaled_matrix(first: Rows, factor: Any, second: Rows) -> Matrix:
    return [
        [a + factor * b if b else a for a, b in zip(*rows, strict=True)]
        for rows in zip(first, second, strict=True)
    ]


def extend_basis(basis: Rows, vectors: Rows) -> Matrix:
    """The subset of `vectors` that extends the independent `basis` to a basis of the span of both."""
    all_vectors = [*basis, *vectors]
    if not vectors or len(basis) == len(all_vectors[0]):
        return []
    head = all_vectors[: len(all_vectors[0])]
    if convert_to_rational_matrix(head) is not None and compute_rank_lower_bound(head) == len(head):
        return [list(vector) for vector in head[len(basis) :]]
    return [
        list(all_vectors[k]) for k in compute_echelon_form(transpose_matrix(all_vectors))[1][len(basis) :]
    ]
