"""Detects floats and decimals that look like the rounding of a more degenerate tensor."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import prod
from typing import Any

lazy import numpy as np

from quantics.core.flattening import build_compact_flattening, compute_flattening_shape
from quantics.objects.element import Element
from quantics.objects.scalars import to_numpy
from quantics.parsing.decimals import (
    INEXACT_DATA_HINT,
    MAX_DIGITS,
    MAX_UNROUNDED_DIGITS,
    InexactData,
    count_significant_digits,
)
from quantics.solvers.basic import MAX_FLATTENING_COUNT, list_splits

MAX_FLATTENING_ENTRIES = 1_000_000
MAX_SYMMETRY_TEST_ENTRIES = 256
# Fewer distinct values of one or two digits are a pattern, not a measurement.
MIN_DISTINCT_VALUES = 4
# The retained singular values exceed the rounding error by this factor.
MIN_GAP = 10
# Exact data lies this close to a degenerate tensor with at most about one chance in this many.
MIN_ODDS = 100


def reject_rounded_input(element: Element) -> None:
    """Raise `InexactData` if rounding errors can explain a flattening's rank, or a lack of symmetry."""
    if not element.reading.magnitudes or element.parameters:
        return
    element.reading.reject_long_values()
    if (errors := _estimate_errors(element)) is None:
        return
    for description in _describe_degeneracies(element, errors):
        raise InexactData(
            f"the data seems inexact: it looks like {description}, rounded. {INEXACT_DATA_HINT}"
        )


def _estimate_errors(element: Element) -> Any:
    """The element whose entries bound the rounding errors of those of `element`, or None if it has none."""
    reading, space = element.reading, element.space
    rounding = reading.rounding
    digit_count = max(map(count_significant_digits, reading.magnitudes))
    is_decimal_data = digit_count <= MAX_DIGITS and len(reading.magnitudes) >= MIN_DISTINCT_VALUES
    if not rounding and (not is_decimal_data or _is_evenly_spaced(reading.magnitudes.values())):
        return None
    # A form's coefficient is rounded, and its entry is that divided by a multinomial.
    is_form = hasattr(element, "polynomial")
    multiplicities = np.array(
        [float(space.compute_multiplicity(i)) if is_form else 1.0 for i in element.entries]
    )
    factor = complex(to_numpy([reading.common_factor])[0]) if reading.common_factor is not None else 1
    values = to_numpy(list(element.entries.values()), complex) * multiplicities / factor
    parts = np.unique(abs(np.concatenate([values.real, values.imag])))
    magnitudes = {f"{float(x):.9g}" for x in reading.magnitudes.values()}
    if is_decimal_data and all(f"{x:.9g}" in magnitudes for x in parts[parts > 1e-12 * parts.max(initial=0)]):
        # The data was rounded to a number of places, or else to a number of significant digits.
        units = np.full(len(values), float(reading.unit))
        if digit_count >= MAX_UNROUNDED_DIGITS and values.all():
            units = np.maximum(units, 10 ** (np.floor(np.log10(abs(values))) + 1 - digit_count))
        rounding = units * abs(factor) / 2
    elif not rounding:
        return None
    return element.with_entries(dict(zip(element.entries, (rounding / multiplicities).tolist(), strict=True)))


def _is_evenly_spaced(values: Iterable[Any]) -> bool:
    """Whether the values are a range, whose reshapings are all close to rank 1."""
    steps = [b - a for a, b in pairwise(sorted(values)) if a != b]
    return all(step == steps[0] for step in steps)


def _describe_degeneracies(element: Element, errors: Element) -> Iterator[str]:
    space = element.space
    for split in list_splits(space)[:MAX_FLATTENING_COUNT]:
        if min(shape := compute_flattening_shape(space, split)) < 2 or prod(shape) > MAX_FLATTENING_ENTRIES:
            continue
        rows = build_compact_flattening(element, split)
        matrix = to_numpy([x for row in rows for x in row], complex).reshape(len(rows), -1) if rows else None
        error_matrix = np.array([[float(x) for x in row] for row in build_compact_flattening(errors, split)])
        rank = 0 if matrix is None else _find_rank_before_rounding(matrix, error_matrix, is_generic=True)
        if rank == 1 and space.is_symmetric:
            yield {2: "a square", 3: "a cube"}.get(space.order, "a power of a linear form")
        elif rank:
            yield "a single term" if rank == 1 else f"a tensor with a flattening of rank {rank}"
    if space.order > 2 and prod(element.shape) <= MAX_SYMMETRY_TEST_ENTRIES:
        error_array: Any = np.zeros(element.shape)
        for index, error in errors.get_array_entries().items():
            error_array[index] = error
        actions = _build_action_matrix(element.to_numpy(complex)), _build_action_matrix(error_array)
        if _find_rank_before_rounding(*actions, is_generic=False):
            yield "a tensor with more symmetry (as W has, beside GHZ)"


def _build_action_matrix(array: np.ndarray) -> np.ndarray:
    """The matrix of (X_1, ..., X_d) -> sum of X_k applied to index k. Its kernel is the symmetry algebra."""
    blocks = []
    for axis, n in enumerate(array.shape):
        block = np.einsum("ab,c...->acb...", np.eye(n), np.moveaxis(array, axis, 0))
        blocks.append(np.moveaxis(block, 2, 2 + axis).reshape(n * n, -1))
    return np.vstack(blocks)


def _find_rank_before_rounding(matrix: np.ndarray, errors: np.ndarray, *, is_generic: bool) -> int:
    """The lower rank that `matrix` has up to the entrywise bounds `errors`, or 0 if there is none.

    `is_generic` says that a drop in rank has the codimension that it has among all matrices, and not 1.
    """
    scale = abs(matrix).max(initial=0)
    if not scale or not (noise := np.linalg.norm(errors / scale, 2)):
        return 0
    left, values, right = np.linalg.svd(matrix / scale, full_matrices=False)
    rank = int((values > noise).sum())
    if not 0 < rank < (values > 1e-11 * values[0]).sum():
        return 0
    gap, codimension = values[rank - 1] / noise, prod(n - rank for n in matrix.shape) if is_generic else 1
    # To first order, only the errors outside the retained singular subspaces raise the rank.
    row_weights, column_weights = (1 - (abs(u[:, :rank]) ** 2).sum(axis=1) for u in (left, right.T))
    variance = row_weights @ (errors / scale) ** 2 @ column_weights / 3
    is_explained = (values[rank:] ** 2).sum() <= variance * (1 + 8 / codimension**0.5)
    return rank if is_explained and gap > max(MIN_GAP, MIN_ODDS ** (1 / codimension)) else 0
