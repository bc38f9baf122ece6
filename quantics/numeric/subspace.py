"""The dominant subspace of a matrix by subspace iteration, where a wide gap makes that quick and safe.

Let U have r orthonormal columns. The energy that it misses, |M|^2 - |U^H M|^2, is at least the square of the
singular value r + 1 of M, and the least singular value of U^H M is at most the singular value r. Their ratio
so bounds the rate of convergence, and the iteration goes on only while that bound is small.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from quantics.numeric.multilinear import compute_squared_norm, draw_random_array

EPSILON = float(np.finfo(float).eps)

# A Gram matrix gives the singular value s to a relative accuracy of EPSILON * (largest / s)^2.
# Above this ratio that is ten digits, and the subspace costs the approximation less than 1e-12.
MIN_GRAM_SINGULAR_RATIO = 1e-3

# The iteration ends when it could lower the missed energy by no more than this part of it.
ENERGY_TOLERANCE = 1e-6
MAX_CONVERGENCE_RATE = 0.7
MAX_STEPS = 3

# In operations of a matrix product: a symmetric eigenproblem over its size cubed, and the many small calls
# of an attempt, which are lost if there is no gap.
EIGENPROBLEM_WORK = 30
ATTEMPT_WORK = 2e7
SAMPLED_COLUMNS_PER_VECTOR = 12


class Subspace(NamedTuple):
    """Orthonormal columns U, and the transpose of U^H M."""

    basis: np.ndarray
    product: np.ndarray


def find_dominant_subspace(
    matrix: np.ndarray,
    count: int,
    total_squared_norm: float,
    start: np.ndarray | None = None,
    skip_refinement: bool = False,
) -> Subspace | None:
    """The first `count` left singular vectors of a matrix of squared norm `total_squared_norm`.

    The answer is None without a gap, or where the Gram matrix is as quick. The start is by default the
    subspace of a sample of the columns. With `skip_refinement`, that is checked for the gap and not improved.
    """
    min_dimension = min(matrix.shape)
    gram_work = min_dimension * matrix.size + EIGENPROBLEM_WORK * min_dimension**3
    # A step costs 4 operations for each entry and vector, plus memory traffic, and a second may be needed.
    if min_dimension < 2 * count or gram_work < ATTEMPT_WORK + (
        0 if skip_refinement else 8 * (count + 2) * matrix.size
    ):
        return None
    basis = _estimate_from_sample(matrix, count) if start is None else start
    previous_energy = np.inf
    for _ in range(MAX_STEPS + 1):
        if basis is None:
            break
        product = (basis.conj().T @ matrix).T
        residual_energy, rate, rotation = _measure_gap(product, total_squared_norm)
        if rate > MAX_CONVERGENCE_RATE:
            break
        gain = max(previous_energy - residual_energy, EPSILON * total_squared_norm)
        has_converged = (
            skip_refinement or gain * rate**2 / (1 - rate**2) <= ENERGY_TOLERANCE * residual_energy
        )
        if has_converged or (
            residual_energy < 64 * EPSILON * total_squared_norm
            and _spans_range(basis, matrix, product, total_squared_norm)
        ):
            return Subspace(basis @ rotation.conj(), product @ rotation)
        basis, previous_energy = np.linalg.qr(matrix @ (product @ rotation).conj())[0], residual_energy
    return None


def _measure_gap(product: np.ndarray, total_squared_norm: float) -> tuple[float, float, np.ndarray]:
    """The missed energy, the bound on the rate, and the rotation to singular vectors in the subspace."""
    values, vectors = np.linalg.eigh(product.conj().T @ product)
    residual_energy = max(total_squared_norm - float(values.sum()), 0.0) + 16 * EPSILON * total_squared_norm
    resolved = values[0] > MIN_GRAM_SINGULAR_RATIO**2 * values[-1]
    return (
        residual_energy,
        residual_energy / values[0] if resolved else np.inf,
        np.ascontiguousarray(vectors[:, ::-1]),
    )


def _spans_range(
    basis: np.ndarray, matrix: np.ndarray, product: np.ndarray, total_squared_norm: float
) -> bool:
    """Whether only rounding error lies outside the subspace, which `residual_energy` cannot resolve."""
    probe = draw_probe(len(product))
    return (
        compute_squared_norm(matrix @ probe - basis @ (probe @ product))
        <= 3 * (8 * EPSILON) ** 2 * total_squared_norm
    )


@lru_cache(8)
def draw_probe(size: int) -> np.ndarray:
    """Return a fixed Gaussian vector. Its product with a matrix has about the norm of that matrix."""
    return np.random.default_rng(0).standard_normal(size)


@lru_cache(16)
def _draw_sample(column_count: int, vector_count: int, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """Return random column indices, and a test matrix for the range of those columns."""
    # A fixed seed keeps the result repeatable. An unrepresentative sample fails the gap test.
    rng, sample_size = np.random.default_rng(0), min(column_count, SAMPLED_COLUMNS_PER_VECTOR * vector_count)
    columns = np.sort(rng.choice(column_count, sample_size, False))
    return columns, draw_random_array((sample_size, vector_count + 4), dtype, rng)


def _estimate_from_sample(matrix: np.ndarray, count: int) -> np.ndarray | None:
    columns, test_matrix = _draw_sample(matrix.shape[1], count, matrix.dtype)
    sample = matrix[:, columns]
    sketch = np.linalg.qr(sample @ test_matrix)[0]
    product = sample.T @ sketch.conj()
    product = product @ np.linalg.eigh(product.conj().T @ product)[1][:, : -count - 1 : -1]
    basis = np.linalg.qr(sample @ product.conj())[0]
    return (
        basis
        if _measure_gap(sample.T @ basis.conj(), compute_squared_norm(sample))[1] <= MAX_CONVERGENCE_RATE
        else None
    )
