"""The linear map that leaves signals uncorrelated and of unit variance."""

import numpy as np

from quantics.numeric.blind.cumulants import Signals
from quantics.numeric.multilinear import compute_normalizing_phases

# Down to this ratio of eigenvalues, the correlation matrix whitens to ten digits.
MIN_EIGENVALUE_RATIO = 1e-6


def compute_whitener(signals: Signals, count: int, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrix that whitens the `count` strongest components, and the matrix that inverts it.

    There are fewer components if the covariance has a lower rank, whatever unit each channel is in.
    `tolerance` is the smallest ratio of singular values of the signals that counts toward that rank.

    >>> samples = np.array([[3.0, 0.5], [-3, 0.5], [3, -0.5], [-3, -0.5]])
    >>> forward, back = compute_whitener(Signals(samples, np.zeros(2)), 1, 1e-9)
    >>> abs(forward).round(3), abs(back).T
    (array([[0.333, 0.   ]]), array([[3., 0.]]))
    """
    scales, vectors, values = _decompose_covariance(signals)
    rank = int(np.count_nonzero(values > tolerance * values[0]))
    # If all components are kept, equilibrating the channels keeps those of small variance accurate.
    if count < len(scales) and rank >= count:
        vectors, values, _ = np.linalg.svd(scales * vectors * values)
        scales = np.ones_like(scales)
    vectors, values = vectors[:, : min(count, rank)], values[: min(count, rank)]
    return (vectors / values / scales).conj().T, scales * vectors * values


def _decompose_covariance(signals: Signals) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the deviations of the channels, and the left SVD of a square root of their correlation matrix.

    The covariance squares the condition number, so where that is large the root comes from a running QR
    factorization.
    """
    with np.errstate(all="ignore"):
        covariance = sum(block @ block.conj().T for block in signals.generate_blocks()) / len(signals.samples)
    deviations = np.sqrt(np.diagonal(covariance).real)[:, None]
    if deviations.min() > 1e-100 and deviations.max() < 1e100:
        values, vectors = np.linalg.eigh(covariance / deviations / deviations.T)
        if values[0] > MIN_EIGENVALUE_RATIO * values[-1]:
            return deviations, vectors[:, ::-1], np.sqrt(values[::-1])
    triangle = np.zeros((signals.channel_count,) * 2, signals.mean.dtype)
    for block in signals.generate_blocks():
        triangle = np.asarray(np.linalg.qr(np.concatenate([triangle, block.T]), mode="r"))
    root = triangle.T / np.sqrt(len(signals.samples))
    deviations = np.hypot.reduce(abs(root), axis=1, keepdims=True)
    deviations[deviations == 0] = 1
    vectors, values, _ = np.linalg.svd(root / deviations)
    return deviations, vectors, values


def undo_whitening(
    white_mixing: np.ndarray, whitener: np.ndarray, inverse: np.ndarray, is_unitary: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the mixing and unmixing matrices of the original signals, for sources of variance 1.

    The strongest source comes first. With more sources than sensors there is no unmixing matrix, and the
    columns have norm 1. `is_unitary` declares that `white_mixing` is unitary.
    """
    mixing = inverse.dot(white_mixing)
    norms, phases = np.hypot.reduce(abs(mixing), axis=0), compute_normalizing_phases(mixing)
    if mixing.shape[1] > len(mixing):
        return mixing * phases / norms, None
    order = (-norms).argsort(kind="stable")
    columns = (white_mixing * phases).take(order, 1)
    if is_unitary:
        return inverse.dot(columns), columns.conj().T.dot(whitener)
    unmixing = np.linalg.pinv(columns)
    scales = np.sqrt(np.vecdot(unmixing, unmixing).real)
    return inverse.dot(columns) * scales, (unmixing / scales[:, None]).dot(whitener)
