"""Removal of the empty slices of a large sparse array, on which every least-squares factor is zero."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from quantics.objects.element import Element
from quantics.objects.tensor import Tensor

# Sparse arrays with at most this many entries, zeros included, are fitted as they are.
MAX_DENSIFIED_ENTRIES = 100_000


def is_large_and_sparse(value: Any) -> bool:
    """Return whether `value`, a result of `unwrap_array`, is large and stores only its nonzero entries."""
    return (isinstance(value, Element) or hasattr(value, "coords")) and prod(
        value.shape
    ) > MAX_DENSIFIED_ENTRIES


def drop_empty_slices(value: Any, groups: Iterable[Sequence[int]]) -> tuple[Any, list[np.ndarray]]:
    """Return the subarray of the nonempty slices, and their indices along each axis.

    The axes of each of the `groups` keep the same indices. No axis longer than 1 shrinks to length 1.
    """
    entries = value.get_array_entries() if isinstance(value, Element) else None
    coordinates = value.coords if entries is None else np.array(list(entries), int).reshape(-1, value.order).T
    indices = [np.unique(row) for row in coordinates]
    for group in groups:
        shared = np.unique(np.concatenate([indices[axis] for axis in group]))
        for axis in group:
            indices[axis] = (
                shared if len(shared) > 1 else np.union1d(shared, range(min(2, value.shape[axis])))
            )
    shape = tuple(map(len, indices))
    if shape == value.shape:
        return value, indices
    positions = np.array([np.searchsorted(*pair) for pair in zip(indices, coordinates, strict=True)])
    if entries is None:
        return type(value)((value.data, tuple(positions)), shape=shape), indices
    return Tensor(
        dict(zip(map(tuple, positions.T.tolist()), entries.values(), strict=True)), shape=shape
    ), indices
