"""The rank of every tensor of a small space over a finite field, by breadth-first search from zero."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np

from quantics.algebra.base_field import FiniteField
from quantics.algebra.field_tables import MAX_FIELD_SIZE, count_projective_points, get_field_tables
from quantics.core.element import build_tensor
from quantics.core.slice_span import SliceSpan
from quantics.core.space import Space
from quantics.runtime.errors import SizeLimitError

MAX_TENSOR_BITS = 24
# The number of tensors times the number of those of rank one: the bytes that one rank reads.
MAX_PAIR_COUNT = 6 * 10**9


class RankEnumeration:
    """A set of tensors is a Boolean matrix. The base-p digits of its entries, split in two, index a
    tensor.
    """

    def __init__(self, space: Space, field: FiniteField) -> None:
        if not is_enumerable(space, field):
            raise SizeLimitError(
                f"the space {space} over {field} is too large to enumerate: the limits are {MAX_FIELD_SIZE} "
                f"field elements, 2^{MAX_TENSOR_BITS} tensors, and {MAX_PAIR_COUNT:,} "
                "pairs of a tensor and a term"
            )
        self._space, self._tables = space, get_field_tables(field)
        tables, self.tensor_count = self._tables, field.size**space.dimension
        monomials = SliceSpan(build_tensor(space, {}), field, None).monomials
        points = tables.evaluate_monomials(
            list(map(tables.list_projective_points, space.dimensions)), monomials
        )
        terms = tables.digits[tables.products[1:, points]].reshape(-1, space.dimension * field.degree)
        cut = terms.shape[1] // 2
        self._shapes = (tables.prime,) * cut, (tables.prime,) * (terms.shape[1] - cut)
        self._row_shifts: dict[tuple[int, ...], list[tuple[int, ...]]] = defaultdict(list)
        for digits in terms.tolist():
            self._row_shifts[tuple(digits[cut:])].append(tuple(digits[:cut]))

    def generate_levels(self, check_deadline: Callable[[], None] = lambda: None) -> Iterator[np.ndarray]:
        """Yield the sets of the tensors of rank 0, 1 and so on, until one would be empty."""
        reached = np.zeros(list(map(prod, self._shapes)), dtype=bool)
        reached[0, 0] = True
        level, row_shape, column_shape = reached.copy(), *self._shapes
        while level.any():
            yield level
            if reached.all():
                return
            sums = np.zeros_like(level)
            for column_shift, row_shifts in self._row_shifts.items():
                shifted = np.zeros_like(level)
                for row_shift in row_shifts:
                    check_deadline()
                    shifted |= level[_translate_indices(row_shape, row_shift)]
                sums |= shifted.take(_translate_indices(column_shape, column_shift), axis=1)
            level = sums & ~reached
            reached |= level

    def get_member(self, level: np.ndarray) -> Any:
        """The first tensor of a set that is not empty."""
        digits = np.reshape(
            np.unravel_index(level.argmax(), sum(self._shapes, ())), (self._space.dimension, -1)
        )
        values = self._tables.decode_vector(digits @ self._tables.prime ** np.arange(self._tables.degree))
        return build_tensor(self._space, dict(zip(self._space.generate_indices(), values, strict=True)))


def is_enumerable(space: Space, field: FiniteField) -> bool:
    if (
        field.size > MAX_FIELD_SIZE
        or max(*space.dimensions, space.order) > 64
        or space.dimension > MAX_TENSOR_BITS
    ):
        return False
    term_count = (field.size - 1) * prod(count_projective_points(field.size, n) for n in space.dimensions)
    return field.size**space.dimension <= min(2**MAX_TENSOR_BITS, MAX_PAIR_COUNT // term_count)


def _translate_indices(shape: tuple[int, ...], shift: tuple[int, ...]) -> np.ndarray:
    """For each flat index of an array of `shape`, that of its digits plus `shift`, each modulo its size."""
    indices = np.zeros(1, dtype=np.intp)
    for size, digit in zip(shape, shift, strict=True):
        indices = np.add.outer(indices * size, (np.arange(size) + digit) % size).ravel()
    return indices
