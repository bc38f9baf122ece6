"""The higher-order singular value decomposition (HOSVD) of a plain array, whole or truncated.

An array is `core` multiplied along each index k by `factors[k]`, whose columns are orthonormal.
Arrays are float64 or complex128, and scaled so that the squares of their entries do not overflow.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from scipy.linalg import eigh

from quantics.numeric.interruptible import make_interruptible
from quantics.numeric.multilinear import compute_squared_norm, multiply_modes, unfold_array
from quantics.numeric.subspace import EPSILON, MIN_GRAM_SINGULAR_RATIO, draw_probe, find_dominant_subspace

# From this size on, computing only the leading eigenvectors outweighs the import time of SciPy.
PARTIAL_EIGENPROBLEM_SIZE = 400
# Up to this size a preliminary QR factorization costs more than it saves.
MAX_DIRECT_SVD_ENTRIES = 3000
# Above this size a second Gram matrix is faster than QR. It is as accurate if the least eigenvalue of its
# correlation matrix exceeds MIN_CORRELATION_EIGENVALUE.
MIN_SECOND_GRAM_ENTRIES = 20_000
MIN_CORRELATION_EIGENVALUE = 1e-3
# A relative error below this is rounding error, of which only the magnitude matters.
ROUNDING_LEVEL = 1e-14


def compute_left_svd(matrix: np.ndarray, guess: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Left singular vectors and singular values, each value accurate to rounding error of the largest.

    `guess` may hold all eigenvectors of the Gram matrix. The rows in that basis are nearly orthogonal, so
    their own Gram matrix loses no accuracy, and for a large wide matrix it is much faster than QR.
    """
    rows, columns = matrix.shape
    if columns > 2 * rows and matrix.size > MAX_DIRECT_SVD_ENTRIES:
        is_large = columns > 8 * rows and matrix.size > MIN_SECOND_GRAM_ENTRIES
        root = _compute_gram_root(matrix, guess) if is_large and guess is not None else None
        matrix = np.transpose(np.linalg.qr(matrix.T, mode="r")) if root is None else root
    vectors, values, _ = np.linalg.svd(matrix, full_matrices=False)
    return vectors, values


def _compute_gram_root(matrix: np.ndarray, basis: np.ndarray) -> np.ndarray | None:
    """A square L with L L^H = M M^H, or None if the rows of M in `basis` are nearly dependent."""
    width = max(4 * len(matrix), 2**16 // len(matrix))
    blocks = (basis.conj().T @ matrix[:, start : start + width] for start in range(0, matrix.shape[1], width))
    gram: Any = sum(block @ block.conj().T for block in blocks)
    norms = np.sqrt(gram.diagonal().real)[:, None]
    if norms.min() < 1e-100:
        return None
    values, vectors = np.linalg.eigh(gram / norms / norms.T)
    return basis @ (norms * vectors * np.sqrt(values)) if values[0] > MIN_CORRELATION_EIGENVALUE else None


@make_interruptible
def compute_leading_vectors(matrix: np.ndarray, count: int) -> np.ndarray:
    """The first `count` left singular vectors: from the Gram matrix where that is accurate, else by SVD.

    >>> abs(compute_leading_vectors(np.diag([1e-12, 1.0, 1e-10]), 2))
    array([[0., 0.],
           [1., 0.],
           [0., 1.]])
    """
    rows, columns = matrix.shape
    guess = None
    if count <= columns:
        short = matrix if rows <= columns else matrix.conj().T
        squares, vectors = _compute_leading_eigenpairs(short.dot(short.conj().T), count)
        guess = vectors if len(squares) == rows else None
        is_resolved = squares[count - 1] > MIN_GRAM_SINGULAR_RATIO**2 * squares[0]
        if is_resolved or (guess is not None and _has_null_tail(short, squares, guess)):
            vectors = np.ascontiguousarray(vectors[:, :count])
            return vectors if rows <= columns else np.linalg.qr(matrix @ vectors)[0]
    vectors = compute_left_svd(matrix, guess)[0][:, :count]
    if count > columns:
        # Householder's Q is orthonormal whatever it factors, so zero columns complete the basis.
        vectors = np.linalg.qr(np.pad(vectors, [(0, 0), (0, count - columns)]))[0]
    return vectors


def _has_null_tail(matrix: np.ndarray, squares: np.ndarray, vectors: np.ndarray) -> bool:
    """Whether only rounding error lies along the eigenvectors that the Gram matrix does not resolve."""
    rank = np.count_nonzero(squares > MIN_GRAM_SINGULAR_RATIO**2 * squares[0])
    return bool(
        squares[rank] <= 64 * EPSILON * squares[0]
        and compute_squared_norm(vectors[:, rank:].conj().T.dot(matrix)) <= 64 * EPSILON**2 * squares[0]
    )


@make_interruptible
def truncate_to_loss(matrix: np.ndarray, loss: float) -> tuple[np.ndarray, float]:
    """The fewest left singular vectors (one at least) that lose at most `loss` of the squared norm.

    Also returns the actual loss.
    """
    rows, columns = matrix.shape
    if rows <= columns and loss > MIN_GRAM_SINGULAR_RATIO**2 * np.linalg.norm(matrix) ** 2:
        squares, vectors = _compute_leading_eigenpairs(matrix @ matrix.conj().T, rows)
    else:
        vectors, values = compute_left_svd(matrix)
        squares = values**2
    tails = np.append(np.cumsum(squares[::-1].clip(0))[::-1], 0)
    count = max(1, int(np.argmax(tails <= loss)))
    return vectors[:, :count], float(tails[count])


def truncate_array(
    array: np.ndarray,
    squared_norm: float,
    ranks: Sequence[int],
    symmetric: bool,
    sequential: bool = True,
    skip_refinement: bool = False,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the core and factors of the HOSVD truncated to `ranks`: sequential, classical or symmetric."""
    if sequential and not symmetric:
        return compute_hosvd(array, ranks, squared_norm, skip_refinement)
    modes = range(1 if symmetric else array.ndim)
    factors = [compute_leading_vectors(unfold_array(array, mode), ranks[mode]) for mode in modes]
    factors *= array.ndim // len(modes)
    return project_array(array, factors), factors


def compute_hosvd(
    array: np.ndarray, ranks: Sequence[int], squares: float | None = None, skip_refinement: bool = False
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the sequentially truncated HOSVD: each mode is compressed before the next is examined.

    Without truncation this is the HOSVD. Otherwise the error is within a factor sqrt(order) of the optimum
    (Vannieuwenhoven, Vandebril and Meerbergen 2012). `squares` is the squared norm of `array`, if known. With
    `skip_refinement`, the first factor comes from a sample of columns if the spectral gap is wide.

    >>> core, factors = compute_hosvd(np.ones((3, 4, 3)), (1, 1, 1))
    >>> round(abs(core.item()), 12), [factor.shape for factor in factors]
    (6.0, [(3, 1), (4, 1), (3, 1)])
    """
    mode_sizes = list(zip(array.shape, ranks, strict=True))
    is_reversed = should_reverse_modes(array.shape, ranks)
    core, factors = array, []
    for size, rank in mode_sizes[::-1] if is_reversed else mode_sizes:
        matrix = core.reshape(-1, size).T if is_reversed else core.reshape(size, -1)
        subspace = find_dominant_subspace(
            matrix, rank, squares or compute_squared_norm(core), skip_refinement=skip_refinement
        )
        factor = subspace.basis if subspace else compute_leading_vectors(matrix, rank)
        if is_reversed:
            core = np.ascontiguousarray(subspace.product.T) if subspace else factor.conj().T @ matrix
        else:
            core = subspace.product if subspace else _compress_and_rotate(matrix, factor)
        factors.append(factor)
        squares, skip_refinement = None, False
    return core.reshape(ranks), factors[::-1] if is_reversed else factors


def should_reverse_modes(shape: Sequence[int], ranks: Sequence[int]) -> bool:
    """Whether it is clearly cheaper to compress the last index first."""
    mode_sizes = list(zip(shape, ranks, strict=True))
    return _estimate_work(mode_sizes[::-1]) < 0.8 * _estimate_work(mode_sizes)


def truncate_to_tolerance(
    array: np.ndarray, squared_norm: float, tolerance: float, symmetric: bool, sequential: bool
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Like `truncate_array`, with ranks chosen for a relative error of at most `tolerance`."""
    loss_budget = tolerance**2 * squared_norm
    if symmetric or not sequential:
        modes = range(1 if symmetric else array.ndim)
        factors = [truncate_to_loss(unfold_array(array, k), loss_budget / array.ndim)[0] for k in modes]
        factors *= array.ndim // len(modes)
        return project_array(array, factors), factors
    core, factors = array, []
    for mode, size in enumerate(array.shape):
        matrix = core.reshape(size, -1)
        # The unused part of the budget of one mode goes to the later modes.
        factor, loss = truncate_to_loss(matrix, loss_budget / (array.ndim - mode))
        loss_budget -= loss
        factors.append(factor)
        core = _compress_and_rotate(matrix, factor)
    return core.reshape([factor.shape[1] for factor in factors]), factors


def project_array(array: np.ndarray, factors: Sequence[np.ndarray]) -> np.ndarray:
    """The core of the array in the given orthonormal bases."""
    for factor in factors:
        array = _compress_and_rotate(array.reshape(len(factor), -1), factor)
    return array.reshape([factor.shape[1] for factor in factors])


def compute_relative_error(
    array: np.ndarray, squares: float, core: np.ndarray, factors: Sequence[np.ndarray]
) -> float:
    """The relative distance from an array, of squared norm `squares`, to its projection with this core."""
    if squares == 0:
        return 0.0
    lost = 1 - compute_squared_norm(core) / squares
    if lost > MIN_GRAM_SINGULAR_RATIO**2:
        return float(np.sqrt(lost))
    matrix = array.reshape(len(array), -1)
    if lost < ROUNDING_LEVEL:
        # A random combination of the slices of the residual has the same expected squared norm.
        probe = draw_probe(len(matrix))
        combination = multiply_modes(core, [probe[None] @ factors[0], *factors[1:]]).ravel()
        if (
            estimate := (compute_squared_norm(probe @ matrix - combination) / squares) ** 0.5
        ) < ROUNDING_LEVEL:
            return estimate
    # That difference has cancelled, so subtract entry by entry, in blocks that stay in the cache.
    rest = multiply_modes(core, [None, *factors[1:]]).reshape(len(core), -1)
    width = max(64, 2**16 // len(matrix))
    blocks = (slice(start, start + width) for start in range(0, matrix.shape[1], width))
    return float(
        np.sqrt(sum(compute_squared_norm(factors[0] @ rest[:, k] - matrix[:, k]) for k in blocks) / squares)
    )


@make_interruptible
def compute_numerical_rank(matrix: np.ndarray, tolerance: float | None = None) -> int:
    """Count the singular values above `tolerance` times the largest; by default, above rounding error."""
    if tolerance is None:
        tolerance = 4 * EPSILON * sum(matrix.shape) ** 0.5
    if len(matrix) > matrix.shape[1]:
        matrix = matrix.T
    if matrix.shape[1] > 2 * len(matrix):
        gram = matrix.dot(matrix.conj().T)
        # The rounding error of the Gram matrix is below this bound, so outside it the count is certain.
        relative_margin = 4 * EPSILON * matrix.size
        if _has_eigenvalues_above(
            gram, (tolerance**2 + relative_margin) * sum(gram.diagonal().real.tolist())
        ):
            return len(gram)
        squares, vectors = np.linalg.eigh(gram)
        threshold, margin = tolerance**2 * squares[-1], relative_margin * squares[-1]
        rank = int(np.count_nonzero(squares > threshold + margin))
        if rank == np.count_nonzero(squares > threshold - margin):
            return rank
        # The norm outside the leading `rank` vectors bounds the next singular value.
        if compute_squared_norm(vectors[:, : len(gram) - rank].conj().T.dot(matrix)) <= threshold:
            return rank
        values = compute_left_svd(matrix, vectors)[1]
    else:
        values = np.linalg.svd(matrix, compute_uv=False)
    return int(np.count_nonzero(values > tolerance * values[0]))


def _has_eigenvalues_above(gram: np.ndarray, bound: float) -> bool:
    """Whether every eigenvalue exceeds `bound`. Cholesky's method decides that without finding them."""
    shifted = gram.copy()
    shifted.ravel()[:: len(gram) + 1] -= bound
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True


def _estimate_work(mode_sizes: list[tuple[int, int]]) -> float:
    """Roughly the products for each entry that it takes to compress these (size, rank) in this order."""
    work, left = 0.0, 1.0
    for size, rank in mode_sizes:
        work += left * (min(size, 4 * rank) + 2 * rank)
        left *= rank / size
    return work


def _compress_and_rotate(matrix: np.ndarray, factor: np.ndarray) -> np.ndarray:
    # The compressed index comes out last, so the next one is first and no large array is transposed.
    if 4 * factor.shape[1] <= len(factor):
        # BLAS is faster in this order, and a result this small is cheap to transpose.
        return (factor.conj().T @ matrix).T
    return matrix.T @ factor.conj()


def _compute_leading_eigenpairs(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at least `count` eigenpairs, by decreasing eigenvalue."""
    size = len(gram)
    if size >= PARTIAL_EIGENPROBLEM_SIZE and 4 * count <= size:
        values, vectors = eigh(gram, subset_by_index=(size - count, size - 1), check_finite=False)
    else:
        values, vectors = np.linalg.eigh(gram)
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])
