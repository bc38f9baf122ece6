"""Sample cumulants, from one block of samples at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, combinations
from math import comb

import numpy as np

from quantics.runtime.budget import Deadline, create_generator
from quantics.runtime.progress import Progress

# The working arrays hold about this many numbers, however long the signals are.
BLOCK_ENTRIES = 2**16

# Shorter blocks would make the matrix products memory-bound.
MIN_BLOCK_SAMPLES = 512

MAX_TRANSPOSED_CHANNELS = 12

# Up to this size the samples are centered once, and not on each pass.
MAX_CACHED_ENTRIES = 2**17

MIN_SUBSAMPLE_SIZE = 2048


@dataclass(frozen=True)
class Signals:
    """The signals `matrix @ (sample - mean)`, computed in blocks. `samples` has a row for each instant.

    A `matrix` of None is the identity. `is_white` declares that the covariance is the identity. `centered`
    caches the samples less the mean, with a row for each channel.
    """

    samples: np.ndarray
    mean: np.ndarray
    matrix: np.ndarray | None = None
    is_white: bool = False
    centered: np.ndarray | None = None

    @property
    def channel_count(self) -> int:
        return len(self.mean if self.matrix is None else self.matrix)

    def generate_blocks(self, width: int = 1) -> Iterator[np.ndarray]:
        """Yield consecutive blocks with a row for each channel, short enough for work on `width` rows."""
        length = max(MIN_BLOCK_SAMPLES, BLOCK_ENTRIES // max(width, len(self.mean)))
        for start in range(0, len(self.samples), length):
            if self.centered is None:
                block = _center_block(self.samples[start : start + length], self.mean)
            else:
                block = self.centered[:, start : start + length]
            yield block if self.matrix is None else self.matrix @ block

    def whiten(self, whitener: np.ndarray) -> Signals:
        return Signals(self.samples, self.mean, whitener, True, self.centered)

    def transform(self, matrix: np.ndarray) -> np.ndarray:
        """Return `matrix` times the signals, with a row for each instant."""
        result, end = np.empty((len(self.samples), len(matrix)), np.result_type(self.mean, matrix)), 0
        for block in self.generate_blocks():
            start, end = end, end + block.shape[1]
            np.matmul(block.T, matrix.T, out=result[start:end])
        return result


def center_samples(samples: np.ndarray) -> Signals:
    """Return the rows of `samples` as signals, with their mean in double precision."""
    # Relative to the first sample, a constant channel is exactly zero and a large offset costs no digits.
    origin = samples[0].astype(complex if samples.dtype.kind == "c" else float)
    with np.errstate(invalid="ignore", over="ignore"):
        if samples.size > MAX_CACHED_ENTRIES:
            blocks = Signals(samples, origin).generate_blocks()
            offset = sum(block @ np.ones(block.shape[1]) for block in blocks) / len(samples)
            return Signals(samples, origin + offset)
        centered = _center_block(samples, origin)
        offset = np.add.reduce(centered, 1) / len(samples)
        centered -= offset[:, None]
        return Signals(samples, origin + offset, centered=centered)


def _center_block(block: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """The samples less the origin, with a row for each channel: NumPy is slow along short rows."""
    return np.subtract(block.T, origin[:, None], order="C" if len(origin) <= MAX_TRANSPOSED_CHANNELS else "K")


def get_alternating_conjugation(order: int) -> tuple[bool, ...]:
    """The usual conjugation of a complex cumulant: x, x*, x, x*, ..."""
    return tuple(k % 2 == 1 for k in range(order))


def compute_cumulant(signals: Signals, conjugated: tuple[bool, ...]) -> np.ndarray:
    """The cumulant of the empirical distribution, with the marked arguments conjugated.

    The moment of a set of arguments is the sum, over the subsets B that hold the first one, of the cumulant
    of B times the moment of the rest. The signals have mean zero, so single arguments drop out.

    >>> coin = Signals(np.array([[1.0], [-1.0]]), np.zeros(1))
    >>> [compute_cumulant(coin, (False,) * order).item() for order in (2, 3, 4, 6)]
    [1.0, 0.0, -2.0, 16.0]
    """
    if is_real := not np.iscomplexobj(signals.mean):
        conjugated = (False,) * len(conjugated)
    if is_real and signals.is_white and len(conjugated) == 4:
        moment = compute_moment(signals, conjugated)
        indices, gaussian_moments = _list_gaussian_moments(signals.channel_count)
        moment.reshape(-1)[indices] -= gaussian_moments
        return moment

    @cache
    def get_moment(conjugation: tuple[bool, ...]) -> np.ndarray:
        if signals.is_white and len(conjugation) == 2 and (is_real or conjugation[0] != conjugation[1]):
            return np.eye(signals.channel_count, dtype=signals.mean.dtype)
        return compute_moment(signals, conjugation)

    @cache
    def get_cumulant(conjugation: tuple[bool, ...]) -> np.ndarray:
        order = len(conjugation)
        result = (
            compute_moment(signals, conjugation)
            if conjugation == conjugated
            else get_moment(conjugation).copy()
        )
        for size in range(2, order - 1):
            for others in combinations(range(1, order), size - 1):
                inside = (0, *others)
                outside = tuple(k for k in range(order) if k not in inside)
                first = get_cumulant(tuple(conjugation[k] for k in inside))
                product = np.multiply.outer(first, get_moment(tuple(conjugation[k] for k in outside)))
                result -= product.transpose([(inside + outside).index(k) for k in range(order)])
        return result

    return get_cumulant(conjugated)


@lru_cache(8)
def _list_gaussian_moments(channels: int) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices and the values of the nonzero fourth moments of real white Gaussian noise."""
    i, j = np.indices((channels, channels))
    pairings = np.ravel_multi_index(([i, i, i], [i, j, j], [j, i, j], [j, j, i]), (channels,) * 4)
    indices, counts = np.unique(pairings, return_counts=True)
    return indices, counts.astype(float)


def subsample_for_deadline(signals: Signals, order: int, deadline: Deadline, seed: int) -> Signals:
    """Return `signals`, or as many random samples as half of `deadline` affords at this even `order`."""
    count, row_count = len(signals.samples), comb(signals.channel_count + order // 2 - 1, order // 2)
    work_per_sample = (row_count**2 / 25 + order * row_count) * (12 if np.iscomplexobj(signals.mean) else 1)
    if count <= MIN_SUBSAMPLE_SIZE or deadline.affords(count * work_per_sample, 0.5):
        return signals
    size = max(MIN_SUBSAMPLE_SIZE, int(0.5 * deadline.work_limit / work_per_sample))
    rows = create_generator(seed).choice(count, size, False)
    return replace(signals, samples=signals.samples[np.sort(rows)], is_white=False, centered=None)


def compute_moment(signals: Signals, conjugated: tuple[bool, ...]) -> np.ndarray:
    """The sample moment, as one matrix product between the distinct monomials of half the degree."""
    channels, order = signals.channel_count, len(conjugated)
    conjugation = tuple(sorted(conjugated))
    rows, columns = conjugation[: order // 2], conjugation[order // 2 :]
    (row_counts, row_of), (column_counts, column_of) = (list_monomials(channels, c) for c in (rows, columns))
    total = np.zeros((sum(row_counts), sum(column_counts)), signals.mean.dtype)
    processed_count = 0
    with Progress(f"moments of order {order}", total=len(signals.samples)) as progress:
        for block in signals.generate_blocks(total.shape[1]):
            left = _evaluate_monomials(rows, block)
            total += left.dot((left if rows == columns else _evaluate_monomials(columns, block)).T)
            # Freed now, its memory serves the next block without page faults.
            del left
            processed_count += block.shape[1]
            progress.update(processed_count)
    total /= len(signals.samples)
    array = total.take(row_of, 0).take(column_of, 1).reshape([channels] * order)
    if conjugation == conjugated:
        return array
    return np.ascontiguousarray(array.transpose(np.argsort(np.argsort(conjugated, kind="stable"))))


@lru_cache(16)
def list_monomials(channels: int, conjugation: tuple[bool, ...]) -> tuple[list[int], np.ndarray]:
    """Return how many distinct monomials start with each channel, and the monomial of each multi-index.

    Monomials are in lexicographic order, with conjugated variables last.
    """
    indices = np.indices([channels] * len(conjugation)).reshape(len(conjugation), -1).T
    indices = np.sort(indices + channels * np.array(conjugation), axis=1)
    distinct, position = np.unique(indices, axis=0, return_inverse=True)
    return np.bincount(distinct[:, 0] % channels).tolist(), position.ravel()


def _evaluate_monomials(conjugation: tuple[bool, ...], block: np.ndarray) -> np.ndarray:
    """Return a row for each distinct monomial: its first variable times a monomial of lower degree."""
    variables = block.conj() if conjugation[0] else block
    if len(conjugation) == 1:
        return variables
    cofactors = np.ascontiguousarray(_evaluate_monomials(conjugation[1:], block))
    counts = list_monomials(len(block), conjugation)[0]
    products = np.empty((sum(counts), block.shape[1]), block.dtype)
    for variable, count, end in zip(variables, counts, accumulate(counts), strict=True):
        np.multiply(variable, cofactors[-count:], out=products[end - count : end])
    return products
