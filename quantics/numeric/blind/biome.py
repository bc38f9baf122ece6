"""BIOME: the terms of a Hermitian array of even order, which may be more than its dimension.

After Albera, Ferreol, Comon and Chevalier 2004, reconstructed from its outline. Unfold the array of order 2q
as A_q D A_q^H, where A_q is the q-fold Khatri-Rao power of A with every second factor conjugated. If D has
one sign, a square root S is A_q |D|^(1/2) V^H for a unitary V. Any two combinations G, G' of the K row blocks
of S then have G^+ G' = V diag(...) V^H, provided that A_(q-1) has independent columns. Joint diagonalization
gives V.
"""

from math import comb

import numpy as np

from quantics.numeric.blind.cumulants import list_monomials
from quantics.numeric.jacobi.criteria import Criterion
from quantics.numeric.jacobi.methods import diagonalize_stack
from quantics.numeric.multilinear import draw_random_array
from quantics.runtime.budget import Deadline, parse_seed
lazy from quantics.runtime.workers import call_in_worker

# Blocks to divide by, beyond one for each sensor. A block nearly orthogonal to a column of A is singular.
EXTRA_BLOCKS = 6
# An eigenproblem of this size takes about 0.3 seconds if it is complex.
MAX_IN_PROCESS_ROWS = 700


def get_max_terms(size: int, order: int, is_complex: bool) -> int:
    """The largest number of columns of A_(q-1) that can be independent.

    >>> get_max_terms(3, 4, True), get_max_terms(3, 6, False), get_max_terms(3, 6, True)
    (3, 6, 9)
    """
    rest = order // 2 - 1
    conjugated_count = rest // 2 if is_complex else 0
    return comb(size + conjugated_count - 1, conjugated_count) * comb(
        size + rest - conjugated_count - 1, rest - conjugated_count
    )


def compute_spectrum(array: np.ndarray, deadline: Deadline) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, by decreasing modulus, and the leading eigenvectors of an array with indices x, x*, x, ...

    Rows that the symmetry makes equal are merged. A large eigenproblem runs in a worker, which the deadline
    and Ctrl-C can kill, and may raise SearchTimeout.
    """
    size, half, is_complex = len(array), array.ndim // 2, np.iscomplexobj(array)
    # Each row index must face a column index of the other kind.
    columns = range(half, 2 * half) if half % 2 else range(2 * half - 1, half - 1, -1)
    matrix = array.transpose(*range(half), *columns).reshape(size**half, -1)
    monomials = list_monomials(size, tuple(is_complex and k % 2 == 1 for k in range(half)))[1]
    _, rows, counts = np.unique(monomials, return_index=True, return_counts=True)
    scales = np.sqrt(counts)[:, None]
    arguments = matrix[np.ix_(rows, rows)] * scales * scales.T, get_max_terms(size, array.ndim, is_complex)
    if len(rows) <= MAX_IN_PROCESS_ROWS:
        values, vectors = _compute_eigenpairs(*arguments)
    else:
        values, vectors = call_in_worker(_compute_eigenpairs, *arguments, deadline=deadline)
    return values, (vectors / scales)[monomials]


def _compute_eigenpairs(matrix: np.ndarray, vector_count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    order = np.argsort(-abs(values))
    return values[order], vectors[:, order[:vector_count]]


def run_biome(
    values: np.ndarray, vectors: np.ndarray, size: int, rng: np.random.Generator, deadline: Deadline
) -> tuple[np.ndarray, bool]:
    """Return the unit columns of A from the leading eigenpairs, and whether the rotations converged."""
    term_count = len(values)
    root = vectors * np.sqrt(abs(values))
    blocks = root.reshape(size, -1, term_count)
    divisors = np.tensordot(draw_random_array((size + EXTRA_BLOCKS, size), root.dtype, rng), blocks, 1)
    inverses = np.linalg.pinv(divisors)
    # Noise in a quotient grows with the norm of the inverse, so each is weighted down by it.
    inverses /= np.linalg.norm(inverses, axis=(1, 2), keepdims=True)
    if values.min() * values.max() > 0:
        quotients = (inverses[:, None] @ blocks).reshape(-1, term_count, term_count)
        rotation = diagonalize_stack(quotients, Criterion((False, True)), parse_seed(rng), deadline)
        return _extract_directions(root @ rotation.basis, size)[0], rotation.converged
    # With both signs V is not unitary, but its columns are still the eigenvectors of every quotient.
    trials = [
        _extract_directions(root @ _compute_eigenvectors(inverse @ other), size)
        for inverse, other in zip(inverses, np.roll(divisors, 1, axis=0), strict=True)
    ]
    return max(trials, key=lambda trial: trial[1])[0], True


def _compute_eigenvectors(matrix: np.ndarray) -> np.ndarray:
    vectors = np.linalg.eig(matrix)[1]
    # Noise can merge two real eigenvectors into a conjugate pair, which spans the same real plane.
    return vectors if np.iscomplexobj(matrix) else vectors.real + vectors.imag


def _extract_directions(columns: np.ndarray, size: int) -> tuple[np.ndarray, float]:
    """The first factor of each column of A_q, and how near the worst column is to having one (at most 1)."""
    vectors, values, _ = np.linalg.svd(columns.T.reshape(columns.shape[1], size, -1), full_matrices=False)
    return vectors[:, :, 0].T, float((values[:, 0] / np.linalg.norm(values, axis=1)).min())
