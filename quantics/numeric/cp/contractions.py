"""MTTKRP, the dominant cost of a fit: the contraction of the array with all factors but one."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from math import prod

import numpy as np

from quantics.numeric.multilinear import compute_khatri_rao, find_balanced_split

get_balanced_split = cache(find_balanced_split)


def generate_mttkrps(array: np.ndarray, factors: Sequence[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
    """For each axis, its unfolding times the conjugate Khatri-Rao product of the other factors.

    The axes are split into two halves, so all results together read the array twice, whatever the order.
    Factors are looked up as late as possible: a caller that replaces `factors[axis]` between two
    results gets the sweep of alternating least squares.
    """
    shape, split = array.shape, get_balanced_split(array.shape)
    matrix = array.reshape(prod(shape[:split]), -1)
    for first, end, others, unfolding in (
        (0, split, slice(split, None), matrix.T),
        (split, len(shape), slice(split), matrix),
    ):
        # One row for each term, so that each further contraction is a batch of matrix-vector products.
        partial = compute_khatri_rao(factors[others]).T.conj().dot(unfolding)
        for axis in range(first, end - 1):
            blocks = partial.reshape(len(partial), shape[axis], -1)
            yield axis, np.matvec(blocks, compute_khatri_rao(factors[axis + 1 : end]).T.conj()).T
            partial = np.vecmat(factors[axis].T, blocks)
        yield end - 1, partial.T


def compute_overlaps(array: np.ndarray, factors: Sequence[np.ndarray]) -> np.ndarray:
    """The inner product of each term with the array."""
    split = get_balanced_split(array.shape)
    partial = array.reshape(prod(array.shape[:split]), -1) @ compute_khatri_rao(factors[split:]).conj()
    return np.vecdot(compute_khatri_rao(factors[:split]).T, partial.T)


def compute_term_gram(factors: Sequence[np.ndarray]) -> np.ndarray:
    """The inner products of the terms with each other."""
    return reduce(np.multiply, [factor.conj().T.dot(factor) for factor in factors])


def fit_power_weights(
    array: np.ndarray,
    columns: np.ndarray,
    conjugated: Sequence[bool],
    tolerance: float,
    is_unitary: bool = False,
) -> np.ndarray:
    """Return the least-squares weights of the powers of `columns`, conjugated on the `conjugated` axes.

    If half of the axes are conjugated, imaginary parts within the relative `tolerance` are dropped.
    `is_unitary` declares that `columns` are orthonormal.
    """
    factors = [columns.conj() if flag else columns for flag in conjugated]
    weights = compute_overlaps(array, factors)
    if not is_unitary:
        weights = np.linalg.lstsq(compute_term_gram(factors), weights)[0]
    if weights.dtype.kind != "c":
        return weights
    is_real = 2 * sum(conjugated) == array.ndim and abs(weights.imag).max() <= tolerance * abs(weights).max()
    return weights.real if is_real else weights
