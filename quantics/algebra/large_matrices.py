"""Multimodular methods for rational matrices that are too large for FLINT's direct ones."""

from collections.abc import Sequence
from math import prod
from typing import Any

from flint import fmpq_mat, fmpz_mat, nmod_mat

from quantics.algebra.modular import WORD_PRIME_BOUND, find_prime_below
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.prime_matrices import find_pivot_columns
from quantics.runtime.budget import announce_work

# Below this, FLINT accumulates a long dot product in two words.
_OPTIMAL_PRIME_BOUND = 2**59


def try_echelon_by_solving(
    rows: Sequence[Sequence[Any]], rational: fmpq_mat
) -> tuple[list[list[Any]], list[int]] | None:
    """Guess the pivots modulo a prime, solve for the other columns and check. None if the guess was wrong."""

    def get_submatrix(row_indices: Sequence[int], column_indices: Sequence[int]) -> fmpq_mat:
        return fmpq_mat(
            len(row_indices), len(column_indices), [rows[i][j] for i in row_indices for j in column_indices]
        )

    image = nmod_mat(rational.numer_denom()[0], find_prime_below(WORD_PRIME_BOUND))
    pivots, pivot_rows = find_pivot_columns(image), find_pivot_columns(image.transpose())
    free, other_rows = (
        sorted(set(range(n)) - set(part)) for n, part in ((len(rows[0]), pivots), (len(rows), pivot_rows))
    )
    if not pivots:
        return None
    # The solution has about this many words in each entry. Each word takes one lifting step.
    word_count = len(pivots) * (max(rational[pivot_rows[0], j].height_bits() for j in pivots) + 4) / 64
    announce_work(len(pivots) * len(free) * word_count * (10 * len(pivots) + 20 * word_count))
    tail = get_submatrix(pivot_rows, pivots).solve(get_submatrix(pivot_rows, free))
    if get_submatrix(other_rows, pivots) * tail != get_submatrix(other_rows, free):
        return None
    basis = [[ZERO] * len(rows[0]) for _ in pivots]
    for row, pivot, values in zip(basis, pivots, tail.tolist(), strict=True):
        for column, value in zip([pivot, *free], [ONE, *values], strict=True):
            row[column] = value
    is_echelon = not any(any(row[:pivot]) for row, pivot in zip(basis, pivots, strict=True))
    return (basis, pivots) if is_echelon else None


def compute_multimodular_rank(matrix: fmpz_mat) -> int:
    """A minor is zero once the primes that divide it multiply to more than Hadamard's bound on it."""
    gram = matrix * matrix.transpose() if matrix.nrows() <= matrix.ncols() else matrix.transpose() * matrix
    squared_lengths = sorted((gram[k, k] for k in range(gram.nrows())), reverse=True)
    result, prime, product = 0, _OPTIMAL_PRIME_BOUND, 1
    while result < len(squared_lengths) and product**2 <= prod(squared_lengths[: result + 1]):
        prime = find_prime_below(prime)
        result, product = max(result, nmod_mat(matrix, prime).rank()), product * prime
    return result
