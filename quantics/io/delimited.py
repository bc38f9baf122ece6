"""Tables of numbers in text, as people and spreadsheets save them.

The separator is a comma, a semicolon, a tab, a bar or spaces. Title lines, comments, a header, totals, empty
rows and empty columns are set aside. Numbers come back as text in one spelling, so that exact readers lose
nothing.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from quantics.runtime.errors import InputError, format_value

SEPARATORS = ("\t", ";", "|", ",", " ")

# Enough lines to get past any title and see the layout.
SAMPLE_LINES = 200

_UNSIGNED = r"(?:\d+(?:[.,]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?(?:/\d+)?"
_NUMBER = re.compile(
    rf"[-+]?(?:{_UNSIGNED}(?:[ij]|[-+](?:{_UNSIGNED})?[ij])?|nan|inf|infinity)", re.IGNORECASE | re.ASCII
)
_PLAIN_ROW = re.compile(r"[-+0-9.eE\0]*")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,]\d{3})")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3}(?!\d))")
_SPACED_SIGN = re.compile(r"\s*([-+])\s*")

# A spreadsheet's error value starts like a comment, but stands for a cell.
_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?]|#{2,}[,;\t|])|%|```)")
_SUMMARY = re.compile(r"(?:(?:grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|"")*+"(?![^,;\t|\r\n])')

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """Rows of equal length, each with its line number. Cells that are not numbers are left as they were.

    `notes` name the rows of numbers that were left out.
    """

    header: list[str] | None
    rows: list[list[str]]
    lines: list[int]
    separator: str = ","
    notes: tuple[str, ...] = ()


def read_table(text: str, name: str, decimal: str | None = None) -> Table:
    """Parse `text`. `name` is for messages; `decimal` ("." or ",") disambiguates numbers such as 1,234.

    >>> table = read_table("Run 7\\n\\nleft;right\\n1,5;-2\\n;\\n1.000,25;3e2\\n", "run.csv")
    >>> table.header, table.rows, table.lines
    (['left', 'right'], [['1.5', '-2'], ['1000.25', '3e2']], [4, 6])
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", got {format_value(decimal)}')
    content = [
        (number, line) for number, line in _iterate_lines(text) if line.strip() and not _COMMENT.match(line)
    ]
    separator = _detect_separator(content[:SAMPLE_LINES], name)
    rows = [row for row in _split_rows(content, separator, name) if any(row[1])]
    start = _find_first_data_row(rows, name)
    body, notes = rows[start:], []
    while len(body) > 1 and _SUMMARY.fullmatch(label := next(filter(None, body[-1][1]))):
        notes.append(f"left out line {body.pop()[0]}, which is labelled {format_value(label)}")
    width = max(len(cells) for _, cells in body)
    used = [k for k in range(width) if any(k < len(cells) and cells[k] for _, cells in body)]
    for number, cells in body:
        if len(cells) <= used[-1]:
            reference = next(line for line, others in body if len(others) > used[-1])
            raise InputError(
                f"{name}, line {number}: {len(cells)} cells, where line {reference} has {used[-1] + 1}"
            )
    if len(used) < width:
        body = [(number, [cells[k] for k in used]) for number, cells in body]
    header, lines = _find_header(rows[:start], used), [number for number, _ in body]
    return Table(header, _normalize_numbers(body, name, decimal), lines, separator, tuple(notes[::-1]))


def detect_numbered_header(table: Table, *, with_labels_only: bool = False) -> Table:
    """Take the first row as the header if it numbers the columns, as pandas writes.

    It must start with an empty cell, above the row labels, or else stand above fractional data.
    """
    rows = table.rows
    if table.header is not None or len(rows) < 2:
        return table
    if rows[0][0] == "":
        is_header = is_row_numbering(rows[0][1:])
    else:
        is_header = (
            is_row_numbering(rows[0]) and any("." in cell for cell in rows[1]) and not with_labels_only
        )
    return replace(table, header=rows[0], rows=rows[1:], lines=table.lines[1:]) if is_header else table


def is_number(cell: str) -> bool:
    """Whether `cell` is an integer, a decimal, a fraction or a complex number, in any notation."""
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_normalize_cell(cell)))


def is_row_numbering(cells: list[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    return any(cells == [str(k + first) for k in range(len(cells))] for first in (0, 1))


def _normalize_cell(cell: str) -> str:
    cell = cell.replace("−", "-").replace("–", "-")
    if cell.startswith("(") and cell.endswith(("j)", "i)")):
        cell = cell[1:-1]
    return _SPACED_SIGN.sub(r"\1", _SPACED_THOUSANDS.sub("", cell))


def _iterate_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line with its number. A line break inside a quoted cell continues the line."""
    if '"' in text:
        text = _QUOTED_CELL.sub(lambda cell: re.sub(r"\r\n?|\n", "\0", cell[0]), text)
    number = 1
    for line in text.splitlines():
        yield number, line.replace("\0", " ")
        number += 1 + line.count("\0")


def _split_rows(lines: Iterable[tuple[int, str]], separator: str, name: str) -> Iterator[Row]:
    for number, line in lines:
        if '"' not in line:
            cells = line.split(None if separator == " " else separator)
        else:
            try:
                cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise InputError(f"{name}, line {number}: {error}") from error
        yield number, [cell.strip() for cell in cells]


def _detect_separator(lines: list[tuple[int, str]], name: str) -> str:
    """Return the separator that yields the most all-numeric rows, or else the most numeric cells."""

    def score_separator(separator: str) -> tuple[int, int]:
        numeric_row_count = numbers = 0
        for _, cells in _split_rows(lines, separator, name):
            found = [is_number(cell) for cell in cells if cell]
            if len(found) > 1:
                numeric_row_count += all(found)
                numbers += sum(found)
        if 2 * numeric_row_count > len(lines):
            return numeric_row_count, 0
        # Labels and dates contain spaces too, so a space gets the lowest score.
        return 0, min(numbers, 1) if separator == " " else numbers

    return max(SEPARATORS, key=score_separator)


def _find_first_data_row(rows: list[Row], name: str) -> int:
    counts = [sum(map(is_number, cells)) for _, cells in rows[:SAMPLE_LINES]]
    if not any(counts):
        raise InputError(f"{name} has no rows of numbers")
    reference = max(set(counts) - {0}, key=lambda count: (counts.count(count), count))
    start = next(k for k, count in enumerate(counts) if count >= reference)
    while start and counts[start - 1] and _is_damaged_data(rows[start - 1][1], len(rows[start][1])):
        start -= 1
    return start


def _is_damaged_data(cells: list[str], width: int) -> bool:
    """Whether a row with too few numbers is data, and not a title or a header like "time,1,2"."""
    if all(is_number(cell) for cell in cells if cell):
        return True
    return len(cells) == width and (is_number(cells[0]) or not is_row_numbering(cells[1:]))


def _find_header(rows: list[Row], used: list[int]) -> list[str] | None:
    """Return the row above the data, or the one above that if both are full (names, then units)."""
    header = None
    for _, cells in rows[:-3:-1]:
        if len(cells) <= used[-1] or not cells[used[-1]] or (header and not all(cells[k] for k in used)):
            break
        header = [cells[k] for k in used]
    return header


def _normalize_numbers(rows: list[Row], name: str, decimal: str | None) -> list[list[str]]:
    if decimal != "," and all(_PLAIN_ROW.fullmatch("\0".join(cells)) for _, cells in rows):
        return [cells for _, cells in rows]
    numbers = [
        (line, cells, k, normalized)
        for line, cells in rows
        for k, normalized in enumerate(map(_normalize_cell, cells))
        if _NUMBER.fullmatch(normalized)
    ]
    decimal = decimal or _detect_decimal_mark(
        [(line, normalized) for line, _, _, normalized in numbers], name
    )
    grouping = "," if decimal == "." else "."
    grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+(?:[{decimal}]\d*)?")
    for line, cells, k, normalized in numbers:
        if grouping in normalized and not grouped.fullmatch(normalized):
            raise InputError(
                f"{name}, line {line}: {format_value(cells[k])} is not a number "
                f'with the decimal mark "{decimal}"'
            )
        cells[k] = normalized.replace(grouping, "").replace(decimal, ".")
    return [cells for _, cells in rows]


def _detect_decimal_mark(numbers: list[tuple[int, str]], name: str) -> str:
    """Return the decimal mark of the first unambiguous number."""
    ambiguous = next(((line, cell) for line, cell in numbers if "," in cell), None)
    if ambiguous is None:
        return "."
    for _, cell in numbers:
        marks = [character for character in cell if character in ".,"]
        if marks and not _THOUSANDS.fullmatch(cell):
            if len(marks) > 1 and len(set(marks)) == 1 and cell[-1] not in "ijIJ":
                return "." if marks[0] == "," else ","
            return marks[-1]
    line, cell = ambiguous
    raise InputError(
        f"{name}, line {line}: {cell} may be {cell.replace(',', '.')} or {cell.replace(',', '')}; "
        "save the file with decimal points and no thousands separators"
    )
