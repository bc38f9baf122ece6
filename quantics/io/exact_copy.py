"""Exact objects in files of floating-point arrays, with our JSON beside them where floats lose something."""

import json
from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np

from quantics.core.document import decode_object, encode_object
from quantics.core.terms import Term
from quantics.io.raw_arrays import RawArray, RawFactors, parse_exact_value
from quantics.io.source import Source
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.packed import PackedArray
from quantics.objects.scalars import to_numpy
from quantics.objects.tensor import Tensor
from quantics.parsing.decimals import InexactData, Reading
from quantics.runtime.errors import InputError

# A tensor is written sparse if it is past this size, with less than a tenth of its entries filled.
MIN_SPARSE_SIZE = 1_000


def round_to_floats(value: Element | Decomposition) -> RawArray | RawFactors:
    if isinstance(value, Decomposition):
        weights, matrices = value.numeric()
        return RawFactors([RawArray.from_dense(matrix) for matrix in matrices], RawArray.from_dense(weights))
    packed = _get_packed_array(value)
    entry_count = packed.entry_count if packed else len(value.get_array_entries())
    if prod(value.shape) <= max(MIN_SPARSE_SIZE, 10 * entry_count):
        return RawArray.from_dense(value.to_numpy())
    if packed:
        indices, values = packed.list_coordinates()
        return RawArray(value.shape, values, indices)
    entries = value.get_array_entries()
    indices = np.array(list(entries), dtype=np.int64).reshape(-1, value.order)
    return RawArray(value.shape, to_numpy(list(entries.values())), indices)


def _get_packed_array(value: Element | Decomposition) -> PackedArray | None:
    return value.packed if isinstance(value, Tensor) and value.prefers_packed else None


def describe_rounding_loss(value: Element | Decomposition) -> str | None:
    """Describe what conversion of `value` to floats loses. None if it is lossless."""
    summands = value.summands if isinstance(value, Decomposition) else ()
    entries: Iterable[Any] = ()
    if isinstance(value, Element):
        entries = (
            packed.list_distinct_scalars() if (packed := _get_packed_array(value)) else value.entries.values()
        )
    # Hashing an exact number is slow, and most entries are the same few objects.
    values = [*entries, *(x for summand in summands for x in summand.list_scalars())]
    scalars = dict(zip(map(id, values), values, strict=True))
    floats = (to_numpy(distinct := list(set(scalars.values()))) * 1.0).tolist()
    try:
        is_lossless = [parse_exact_value(x, Reading()) for x in floats] == distinct
    except InexactData:
        is_lossless = False
    if not is_lossless or not all(isinstance(summand, Term) for summand in summands):
        return "the numbers were rounded to floating point"
    frame = value.frame if isinstance(value, Decomposition) else value
    is_plain = isinstance(frame, Tensor) and frame.space.is_asymmetric
    return None if is_plain else "it was written as a plain array, without its variables or tied indices"


def encode_exact_copy(value: Element | Decomposition) -> np.ndarray:
    return np.frombuffer(json.dumps(encode_object(value)).encode(), np.uint8)


def select_exact_copy(copy: np.ndarray, contents: dict[str, Any], source: Source) -> Any:
    """Return the exact object in `copy`, or `contents` if the arrays were edited after it was written."""
    try:
        value: Any = decode_object(json.loads(copy.tobytes()))
    except InputError:
        raise
    except ValueError, AttributeError:
        raise InputError("the exact copy beside the arrays is damaged") from None
    actual, expected = (
        [array for item in contents.values() for array in _list_arrays(item)],
        _list_arrays(round_to_floats(value)),
    )
    if len(actual) == len(expected) and all(
        a.size == b.size and np.allclose(a.ravel(), b.ravel(), rtol=1e-14, atol=1e-15 * abs(b).max(initial=0))
        for a, b in zip(actual, expected, strict=True)
    ):
        return value
    source.add_note("the arrays differ from the exact copy that was saved with them, so that was left out")
    return contents


def _list_arrays(content: RawArray | RawFactors) -> list[np.ndarray]:
    if isinstance(content, RawFactors):
        weights, matrices = content.to_floats()
        return [weights, *matrices]
    return (
        [content.to_numeric_values()]
        if content.indices is None
        else [content.to_numeric_values(), content.indices]
    )
