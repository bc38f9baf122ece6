"""Flattenings, which for forms are the catalecticants."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, groupby, product, repeat
from math import prod
from operator import itemgetter
from typing import Any

from flint import fmpz_poly

from quantics.algebra.matrices import (
    Matrix,
    transpose_matrix,
)
from quantics.algebra.numbers import ZERO
from quantics.core.element import Element
from quantics.core.limits import check_entry_count
from quantics.core.space import Index, Space, count_monomials, generate_sorted_indices
from quantics.runtime.errors import InputError
lazy from quantics.algebra.sparse_rank import Cells
lazy from quantics.core.submatrices import complement_split, extract_submatrix

# Up to this order, one entry lies in under 100,000 cells of a flattening.
_MAX_UNCHECKED_ORDER = 16
# The memory of one cell, with its two indices and its elimination data, measured in entries.
_ENTRIES_PER_CELL = 4


def compute_flattening_shape(space: Space, split: Sequence[int]) -> tuple[int, int]:
    """The size of the flattening whose rows take `split[k]` of the copies of factor k."""
    if len(split) != len(space.degrees) or not all(
        0 <= a <= d for a, d in zip(split, space.degrees, strict=True)
    ):
        raise InputError(
            f"a flattening takes, of each factor, a number of copies up to {space.degrees}, got {split}"
        )
    return count_monomials(space.dimensions, split), count_monomials(
        space.dimensions, complement_split(space, split)
    )


def build_flattening(element: Element, split: Sequence[int]) -> Matrix:
    """The whole flattening, with rows and columns in the order of `generate_sorted_indices`."""
    space = element.space
    height, width = compute_flattening_shape(space, split)
    check_entry_count(height * width)
    if space.dimensions == (2,):
        values = list_binary_entries(element)
        return [values[i : i + space.order - split[0] + 1] for i in range(split[0] + 1)]
    if space.is_asymmetric:
        axes = sorted(range(space.order), key=lambda axis: -split[axis])
        indices: Iterable[Index] = product(*(range(space.shape[axis]) for axis in axes))
        if axes != sorted(axes):
            indices = map(itemgetter(*map(axes.index, range(space.order))), indices)
        return list(map(list, batched(map(element.entries.get, indices, repeat(ZERO)), width, strict=True)))
    sides = (split, complement_split(space, split))
    return extract_submatrix(
        element, split, *(list(generate_sorted_indices(space.dimensions, side)) for side in sides)
    )


def list_binary_entries(element: Element) -> list[Any]:
    """The d + 1 free entries of a binary form: its coefficients without the binomials."""
    d = element.order
    values = [ZERO] * (d + 1)
    for index, value in element.entries.items():
        values[d - bisect_left(index, 1)] = value
    return values


def collect_flattening_cells(element: Element, split: Sequence[int]) -> dict[tuple[Index, Index], Any]:
    """The nonzero cells of the flattening, by the sorted indices of their row and column."""
    space = element.space
    if space.is_asymmetric:
        up, down = (
            _project_indices(element, [k for k, a in enumerate(split) if a == side]) for side in (1, 0)
        )
        return dict(zip(zip(up, down, strict=True), element.entries.values(), strict=True))
    cells: dict[tuple[Index, Index], Any] = {}
    spans = space.spans
    for index, value in element.entries.items():
        if space.order > _MAX_UNCHECKED_ORDER:
            check_entry_count(
                _ENTRIES_PER_CELL * (len(cells) + count_cells(space, index, split)), space.order
            )
        for parts in product(*(_generate_cuts(index[span], a) for span, a in zip(spans, split, strict=True))):
            cells[sum((row for row, _ in parts), ()), sum((column for _, column in parts), ())] = value
        check_entry_count(len(cells))
    return cells


def _project_indices(element: Element, positions: Sequence[int]) -> Iterator[Index]:
    """The index of each entry, projected to `positions`."""
    if not positions:
        return (() for _ in element.entries)
    return zip(*(map(itemgetter(position), element.entries) for position in positions), strict=True)


def count_cells(space: Space, index: Index, split: Sequence[int]) -> int:
    """The number of cells of the flattening that contain the entry at `index`."""
    pairs = zip(space.spans, split, strict=True)
    return 1 if space.is_asymmetric else prod(_count_cuts(index[span], a) for span, a in pairs)


def _count_cuts(index: Index, size: int) -> int:
    runs = (fmpz_poly([1] * (count + 1)) for count in Counter(index).values())
    return int(prod(runs, start=fmpz_poly([1]))[size])


def _generate_cuts(index: Index, size: int) -> Iterator[tuple[Index, Index]]:
    """Each submultiset of `size` items of the sorted `index`, with its complement."""
    partial: list[tuple[Index, Index]] = [((), ())]
    for item, run in groupby(index):
        count = len(list(run))
        partial = [
            (taken + (item,) * k, left + (item,) * (count - k))
            for taken, left in partial
            for k in range(max(0, count + len(left) - len(index) + size), min(count, size - len(taken)) + 1)
        ]
    return iter(partial)


def build_compact_flattening(element: Element, split: Sequence[int]) -> Matrix:
    """The flattening without its zero rows and columns."""
    if element.space.dimensions == (2,):
        return build_flattening(element, split)
    compute_flattening_shape(element.space, split)
    if element.is_sparse:
        return build_compact_matrix(collect_flattening_cells(element, split))[1]
    columns = [
        column for column in zip(*filter(any, build_flattening(element, split)), strict=True) if any(column)
    ]
    return transpose_matrix(columns)


def build_compact_matrix(cells: Cells) -> tuple[list[Any], Matrix]:
    """The sorted keys of the nonzero rows, and the dense matrix of the nonzero rows and columns."""
    rows = {row: k for k, row in enumerate(sorted({row for row, _ in cells}))}
    columns = {column: k for k, column in enumerate(dict.fromkeys(column for _, column in cells))}
    check_entry_count(len(rows) * len(columns))
    matrix = [[ZERO] * len(columns) for _ in rows]
    for (row, column), value in cells.items():
        matrix[rows[row]][columns[column]] = value
    return list(rows), matrix
