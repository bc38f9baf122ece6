"""The channels of a table in text, as arrays: its columns, or its rows if it is wider than long."""

import io
import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from quantics.io.decimal_text import parse_rows
from quantics.io.delimited import SAMPLE_LINES, detect_numbered_header, is_number, read_table
from quantics.runtime.errors import InputError, format_value

_HEAD = re.compile(rb"(?:.*\n){%d}" % SAMPLE_LINES)


@dataclass(frozen=True)
class Channels:
    """`values` has None for a channel without numbers. `kind` is "column" or "row"."""

    names: list[str]
    values: list[np.ndarray | None]
    kind: str = "column"
    notes: tuple[str, ...] = ()


def read_channels(data: bytes, name: str, decimal: str | None) -> Channels:
    """Return the channels in the UTF-8 `data`, named by the header or else by their positions from 1."""
    if decimal in (None, ".") and (plain := _read_plain_columns(data)):
        return plain
    text = data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    table = detect_numbered_header(read_table(text, name, decimal))
    rows = table.rows
    if len(rows[0]) <= len(rows):
        values = [_parse_samples(list(cells), table.lines, name) for cells in zip(*rows, strict=True)]
        return Channels(_build_channel_names(table.header, len(values)), values, "column", table.notes)
    labels = None
    if not any(is_number(row[0]) for row in rows):
        labels, rows = [row[0] for row in rows], [row[1:] for row in rows]
    values = [
        _parse_samples(row, [line] * len(row), name) for row, line in zip(rows, table.lines, strict=True)
    ]
    return Channels(_build_channel_names(labels, len(values)), values, "row", table.notes)


def _read_plain_columns(data: bytes) -> Channels | None:
    """Read a long table of plain numbers in one call, which is much faster. None for any other table."""
    if not (match := _HEAD.match(data)):
        return None
    try:
        head = detect_numbered_header(read_table(match[0].decode(errors="replace"), ""))
        lines = match[0].decode(errors="surrogateescape").splitlines(keepends=True)
        start = len("".join(lines[: head.lines[0] - 1]).encode(errors="surrogateescape"))
        # Arrow cannot take a run of spaces as one separator.
        if head.separator == " ":
            array = np.loadtxt(io.BytesIO(data[start:]), comments=None, ndmin=2)
        else:
            array = parse_rows(memoryview(data)[start:], len(head.rows[0]), head.separator)
    except ValueError:
        return None
    if array.shape[1] != len(head.rows[0]) or len(array) < array.shape[1] or not np.isfinite(array).all():
        return None
    return Channels(_build_channel_names(head.header, array.shape[1]), list(array.T))


def _build_channel_names(header: list[str] | None, count: int) -> list[str]:
    return [given or str(k) for k, given in enumerate(header or [""] * count, 1)]


def _parse_samples(cells: list[str], lines: list[int], name: str) -> np.ndarray | None:
    """Parse `cells` as numbers. None if no cell is numeric."""
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        if not any(map(is_number, cells)):
            return None
        values = np.array([_parse_sample(cell) if is_number(cell) else np.nan for cell in cells])
        values = values if values.imag.any() else values.real
    if not np.isfinite(values).all():
        k = int(np.isfinite(values).argmin())
        actual = format_value(cells[k]) if cells[k] else "an empty cell"
        raise InputError(f"{name}, line {lines[k]}: each sample must be a finite number, got {actual}")
    return values


def _parse_sample(cell: str) -> complex:
    try:
        return complex(Fraction(cell) if "/" in cell else cell.lower().replace("i", "j"))
    except ValueError, ArithmeticError:
        return complex(np.nan)
