"""Tables of numbers: a row for each entry, as in FROSTT's .tns, or the rows of a matrix."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import prod

import numpy as np

from quantics.algebra.polynomials import get_natural_sort_key
from quantics.io.decimal_text import format_decimals, is_fast_path_useful, is_lossless_parse
from quantics.io.delimited import Table, detect_numbered_header, is_row_numbering, read_table
from quantics.io.named_arrays import find_duplicate_rows
from quantics.io.raw_arrays import RawArray, is_numeral, parse_non_finite
from quantics.io.source import SHAPE_KEY, Source
from quantics.runtime.errors import format_value

_VALUE_NAMES = ("value", "values", "val", "entry", "coefficient", "coeff")
_INDEX_NAME = re.compile(r"[i-n]|(?:i|idx|index|mode|dim|axis)[ _]?[0-9]{1,2}")
_INDEX = re.compile(r"\+?[0-9]{1,15}(?:\.[0-9]{0,20})?(?:[eE]\+?[0-9]{1,2})?")
_ROW = re.compile(r"[ \t\"]*[0-9]")
_SEPARATOR_CHARACTERS = ' \t,;"'
_COMMENT = re.compile(r"#.*")


def read_coordinates(source: Source) -> RawArray:
    if (array := _read_plain_frostt(source)) is not None:
        return array
    table = detect_numbered_header(read_table(source.text, source.name), with_labels_only=True)
    source.notes += [f"{source.name}: {note}" for note in table.notes]
    table, get_line_number = _remove_row_labels(table, source), table.lines.__getitem__
    options = {"matrix": "the rows of a matrix", "entries": "rows of indices and a value"}
    is_reshaped = source.suffix != ".tns" and not table.header and SHAPE_KEY.fullmatch(source.key or "")
    default = "matrix" if source.key in options or is_reshaped else _guess_layout(table, source)
    if source.select_interpretation(options, default) == "matrix":
        return _build_matrix(table, source)
    *indices, values = _select_columns(table, source)
    if not table.header and not source.is_key_used and all(map(str.isdecimal, values)):
        _check_last_column(source, len(indices))
    index_array = np.column_stack([parse_indices(column, source, get_line_number) for column in indices])
    return build_coordinate_array(
        source, index_array, validate_numerals(values, source, get_line_number), get_line_number
    )


def _remove_row_labels(table: Table, source: Source) -> Table:
    """Remove an unnamed first column that numbers or names the rows, as pandas and R write."""
    first = [row[0] for row in table.rows]
    if not table.header or len(table.header) < 2 or table.header[0].lower() not in ("", "unnamed: 0"):
        return table
    if not is_row_numbering(first) and any(map(is_numeral, first)):
        return table
    source.add_note("left out the first column, which numbers the rows or names them")
    return replace(table, header=table.header[1:], rows=[row[1:] for row in table.rows])


def _build_matrix(table: Table, source: Source) -> RawArray:
    if table.rows[0][0] == "0" and all("." in cell for row in table.rows[1:2] for cell in row):
        table = detect_numbered_header(table)
    if table.header:
        source.add_note(f"read the rows below the header {format_value(table.header)} as a matrix")
    starts = [k for k, (a, b) in enumerate(pairwise(table.lines), 1) if b > a + 1]
    if (
        starts
        and starts[0] > 1
        and [*starts, len(table.rows)] == [starts[0] * (k + 1) for k in range(len(starts) + 1)]
    ):
        shape = f"{len(starts) + 1}x{starts[0]}x{len(table.rows[0])}"
        if source.key != shape:
            source.select_interpretation({"matrix": "one matrix", shape: "a slice for each group of rows"})
    columns = zip(*table.rows, strict=True)
    values = [validate_numerals(column, source, table.lines.__getitem__) for column in columns]
    return RawArray.from_dense(np.column_stack(values))


def _guess_layout(table: Table, source: Source) -> str | None:
    """Return "entries" or "matrix", or None if the table is plausible as both or as neither."""
    names = [name.lower() for name in table.header or ()]
    is_named = any(name in _VALUE_NAMES for name in names) or (
        names[:-1] and all(map(_INDEX_NAME.fullmatch, names[:-1]))
    )
    if source.suffix == ".tns" or source.index_base is not None or is_named:
        return "entries"
    *columns, values = zip(*table.rows, strict=True)
    numbers = {token: _parse_index(token) for column in columns for token in set(column)}
    invalid_count = sum(numbers[token] is None for column in columns for token in column)
    row_count, order = len(values), len(columns)
    is_tall = row_count > 4 * (order + 1)
    if not order or invalid_count:
        # A list of entries with a missing index, or a long one with a few invalid indices, is damaged.
        is_missing = all(n is not None or parse_non_finite(x) is not None for x, n in numbers.items())
        is_damaged = (is_tall and 10 * invalid_count < row_count) or (is_missing and row_count != order + 1)
        return None if order and is_damaged else "matrix"
    axes = [[numbers[token] or 0 for token in column] for column in columns]
    if len(set(zip(*axes, strict=True))) < row_count:
        return None if is_tall else "matrix"
    has_no_empty_slice = all(len(set(axis)) == max(axis) + 1 - min(1, *axis) for axis in axes)
    is_full_grid = has_no_empty_slice and row_count == prod(len(set(axis)) for axis in axes)
    has_zero = any(_parse_index(value) == 0 for value in set(values))
    has_fractions = any(_parse_index(value.lstrip("-")) is None for value in set(values))
    is_square = row_count == order + 1
    if (
        order > 1
        and row_count > 1
        and (has_fractions or (has_no_empty_slice and (is_full_grid or not has_zero)))
    ):
        return None if is_square and not has_fractions and not is_full_grid else "entries"
    if is_square:
        source.add_note(
            f"read as a square matrix; for rows of indices and a value, pass {source.name}:entries"
        )
    return "matrix" if is_square else None


def _select_columns(table: Table, source: Source) -> list[list[str]]:
    """Return the index columns, followed by the value column."""
    columns = [list(column) for column in zip(*table.rows, strict=True)]
    names = [name.lower() for name in table.header or ()]
    last = len(columns) - 1
    value = next((k for k, name in enumerate(names) if name in _VALUE_NAMES), last)
    indices = [k for k in range(len(columns)) if k != value]
    for k in [k for k in indices if k > value and not any(map(str.isdecimal, columns[k]))]:
        source.add_note(f"left out the column {format_value(names[k])}, which holds no indices")
        indices.remove(k)
    if not indices or (names and all(map(_INDEX_NAME.fullmatch, names))):
        raise source.build_error(
            "a column of indices or the column of values is missing or empty", table.lines[0]
        )
    if names and all(_INDEX_NAME.fullmatch(names[k]) for k in indices):
        indices.sort(key=lambda k: get_natural_sort_key(names[k]))
    elif names:
        source.add_note(
            f"took {format_value([names[k] for k in indices])} as indices, "
            f"{format_value(names[value])} as value"
        )
    elif source.suffix != ".tns" and not source.is_key_used:
        source.add_note(
            f"read each row as {len(indices)} indices and a value; for a matrix, pass {source.name}:matrix"
        )
    return [columns[k] for k in [*indices, value]]


def _check_last_column(source: Source, order: int) -> None:
    """Refuse integers before an empty column, which may be the last indices of rows without values."""
    endings = {
        line[len(line.rstrip(_SEPARATOR_CHARACTERS)) :].removeprefix('"')
        for line in source.text.split("\n")
        if _ROW.match(line)
    }
    # Where every cell is quoted, an empty one would be quoted too.
    if "" in endings or (source.text.lstrip().startswith('"') and not any('"' in end for end in endings)):
        return
    ambiguity = f"the last column is empty, so the order may be {order + 1} with no values, or {order}"
    if all(ending.strip(" ") for ending in endings):
        raise source.build_error(f"{ambiguity}: fill that column, or pass {source.name}:entries")
    source.add_note(f"{ambiguity}; took {order}")


def _read_plain_frostt(source: Source) -> RawArray | None:
    """Read a long file in FROSTT's own layout, far faster than as a table. None for any other file."""
    if source.suffix != ".tns" or source.key in ("matrix", "entries") or not is_fast_path_useful(source):
        return None
    data = _COMMENT.sub("", source.text).lstrip().encode()
    first_line = data.partition(b"\n")[0]
    order = len(first_line.split()) - 1
    if order < 1 or first_line[-1:].isspace() or data.translate(None, b"0123456789+-.eE \t\n"):
        return None
    try:
        rows = np.loadtxt(io.BytesIO(data), [("index", np.int64, (order,)), ("value", float)], ndmin=1)
    except ValueError:
        return None
    if not is_lossless_parse(rows["value"], data):
        return None

    def get_line_number(row: int) -> int:
        return [number for number, line in source.lines() if not line.startswith("#")][row]

    return build_coordinate_array(source, rows["index"], rows["value"], get_line_number)


def parse_indices(tokens: Sequence[str], source: Source, get_line_number: Callable[[int], int]) -> np.ndarray:
    numbers = {}
    for token in dict.fromkeys(tokens):
        if (number := _parse_index(token)) is None:
            raise source.build_error(
                f"an index must be a nonnegative integer, got {format_value(token)}",
                get_line_number(tokens.index(token)),
            )
        numbers[token] = number
    return np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))


def _parse_index(token: str) -> int | None:
    """Parse a nonnegative integer, which `numpy.savetxt` writes as 1.000e+00. None for any other token."""
    value = Fraction(token) if _INDEX.fullmatch(token) else None
    return int(value) if value is not None and value.denominator == 1 and value < 10**15 else None


def validate_numerals(
    tokens: Sequence[str], source: Source, get_line_number: Callable[[int], int]
) -> np.ndarray:
    for token in dict.fromkeys(tokens):
        if not is_numeral(token):
            raise source.build_error(
                f"a value must be a number, got {format_value(token)}", get_line_number(tokens.index(token))
            )
    return np.fromiter(tokens, object, len(tokens))


def build_coordinate_array(
    source: Source,
    index_array: np.ndarray,
    values: np.ndarray,
    get_line_number: Callable[[int], int],
    shape: Sequence[int] | None = None,
) -> RawArray:
    """Infer the index base and build the sparse array. `shape` defaults to the largest indices."""
    base = _infer_index_base(source, index_array, shape) if source.index_base is None else source.index_base
    shape = tuple(shape or (index_array.max(axis=0) + 1 - base).tolist())
    offsets = index_array - base
    if (is_outside := (offsets < 0) | (offsets >= shape)).any():
        row = int(is_outside.any(axis=1).argmax())
        cause = f"the index {index_array[row].tolist()} is outside the shape {shape}, counting from {base}"
        raise source.build_error(cause, get_line_number(row))
    if duplicate := find_duplicate_rows(index_array):
        index, first_line = index_array[duplicate[0]].tolist(), get_line_number(duplicate[0])
        cause = f"the index {index} is given again, after line {first_line}"
        raise source.build_error(cause, get_line_number(duplicate[1]))
    return RawArray(shape, values, offsets, is_parsed_text=values.dtype != object)


def _infer_index_base(source: Source, index_array: np.ndarray, shape: Sequence[int] | None) -> int:
    is_conventional = shape is not None or source.suffix == ".tns"
    has_max_index = shape is not None and (index_array == shape).any()
    if (index_array == 0).any() and not has_max_index:
        if is_conventional:
            source.add_note("an index is 0, so indices were counted from 0, though the format counts from 1")
        return 0
    is_unambiguous = has_max_index or (is_conventional and (index_array == 1).any())
    if len(index_array) and not is_unambiguous:
        source.add_note(
            "assumed that indices count from 1; if they count from 0, pass index_base=0 (--index-base 0)"
        )
    return 1


def format_coordinate_lines(array: RawArray, separator: str, base: int) -> list[str]:
    assert array.indices is not None
    columns = [map(cache(str), axis) for axis in (array.indices + base).T.tolist()]
    return list(map(separator.join, zip(*columns, format_decimals(array.values), strict=True)))
