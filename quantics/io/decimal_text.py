"""Long runs of decimals, parsed by Arrow and formatted by SciPy, several times as fast as by NumPy."""

import io
import re
from itertools import islice

import numpy as np
lazy import pyarrow
lazy from pyarrow import csv
lazy from scipy.io import mmwrite

from quantics.io.source import Source
from quantics.parsing.decimals import MAX_DEFERRED_COUNT

# Below these sizes, importing the library costs more than it saves.
MIN_FAST_PATH_LENGTH = 100_000
MIN_FAST_FORMAT_COUNT = 10_000
# Arrays of this many bytes stay in the processor's cache.
_CHUNK_SIZE = 1 << 17
_POINT, _ZERO, _NINE = b".09"
_WHITESPACE_TO_NEWLINE = bytes.maketrans(b" \t", b"\n\n")
_UNDERFLOW_EXPONENT = re.compile(rb"-(?<=[eE]-)[0-9]{3}")


def is_fast_path_useful(source: Source) -> bool:
    return len(source.data) > MIN_FAST_PATH_LENGTH and not source.keeps_digits


def parse_rows(data: bytes | memoryview, column_count: int, separator: str) -> np.ndarray:
    """Parse lines of `column_count` floats. Skips empty lines, and raises ValueError for any other text."""
    names = list(map(str, range(column_count)))
    table = csv.read_csv(
        pyarrow.BufferReader(data),
        csv.ReadOptions(use_threads=False, column_names=names),
        csv.ParseOptions(delimiter=separator, quote_char=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, "float64"), null_values=[]),
    )
    # `to_numpy` would import pandas.
    return np.concatenate([batch.to_tensor() for batch in table.to_batches()])


def parse_decimals(data: bytes) -> np.ndarray:
    """Parse decimals that are separated by whitespace.

    Raises ValueError for any other text, and wherever floats could lose digits that an exact reading needs.

    >>> parse_decimals(b"1 -2.5  3e2").tolist()
    [1.0, -2.5, 300.0]
    """
    values = parse_rows(data.translate(_WHITESPACE_TO_NEWLINE), 1, ",").ravel()
    if not is_lossless_parse(values, data):
        raise ValueError("floats would lose digits")
    return values


def is_lossless_parse(values: np.ndarray, data: bytes) -> bool:
    """Whether the floats `values` determine the decimals in `data`, or else are measured data anyway."""
    if not max(values.max(), -values.min()) < 2**53 or (
        not values.all() and _UNDERFLOW_EXPONENT.search(data)
    ):
        return False
    sample = set(values[:: 1 + len(values) // 2_003].tolist())
    if any(islice((x for x in sample if float(f"{x:.12g}") != x), MAX_DEFERRED_COUNT, None)):
        return True
    # A double determines 15 digits, so look for a nonzero digit that ends a run of 16 digits and points.
    codes = np.frombuffer(data, np.uint8)
    return not any(
        _has_long_run(codes[k : k + _CHUNK_SIZE + 15]) for k in range(0, len(codes) - 15, _CHUNK_SIZE)
    )


def _has_long_run(codes: np.ndarray) -> bool:
    is_run = (codes >= _POINT) & (codes <= _NINE)
    for width in (1, 2, 4, 8):
        is_run = is_run[width:] & is_run[:-width]
    return bool((is_run & (codes[15:] > _ZERO)).any())


def format_decimals(values: np.ndarray) -> list[str]:
    """Format each of the flat `values` with the fewest digits that give it back."""
    if values.dtype != float or len(values) < MIN_FAST_FORMAT_COUNT:
        return list(map(str, values.tolist()))
    stream = io.BytesIO()
    mmwrite(stream, values[:, None], symmetry="general")
    return stream.getvalue().decode().split()[-len(values) :]
