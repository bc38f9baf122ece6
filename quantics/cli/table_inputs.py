"""The options of `quantics table` that give its inputs and its stopping condition."""

import json
import operator
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quantics.core.space import MAX_ORDER, Space
from quantics.runtime.errors import InputError, format_value, validate_integer
from quantics.tables.cells import build_cell
from quantics.tables.ranges import MAX_CELLS, formats, parse_range, parse_spaces

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}


@dataclass(frozen=True)
class CellCondition:
    """A comparison of one field of an answer's cell with a constant."""

    field: str
    comparison: str
    constant: Any

    @classmethod
    def parse_text(cls, text: str) -> CellCondition:
        if not (match := re.fullmatch(rf"\s*(\w+)\s*({'|'.join(_COMPARISONS)})\s*(\S.*?)\s*", text)):
            raise InputError(
                f'--until is written like "lower>=6" or "answer=false", got {format_value(text)}'
            )
        constant = match[3]
        with suppress(ValueError, RecursionError):
            constant = json.loads(constant.lower())
        return cls(match[1].lower(), match[2], constant)

    def __call__(self, answer: Any) -> bool:
        if self.field not in (cell := build_cell(answer)):
            raise InputError(f"--until must test one of {', '.join(cell)}, got {format_value(self.field)}")
        value = cell[self.field]
        if isinstance(value, str) and type(self.constant) is int:
            # An open interval is no number, and meets no condition on one.
            value = int(value) if value.isdecimal() else None
        return value is not None and _COMPARISONS[self.comparison](value, self.constant)


def read_input_lines(path: Path) -> list[str]:
    """The formulas or file names of a list, one on each line. Blank lines and `#` comments are skipped."""
    try:
        lines = map(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
    except UnicodeDecodeError:
        raise InputError(f"--inputs must be a text file in UTF-8, got {path}") from None
    if not (inputs := [line for line in lines if line and not line.startswith("#")]):
        raise InputError(f"--inputs must list at least one input, but {path} has none")
    return inputs


def parse_grid(assignments: list[str]) -> dict[str, Any]:
    """
    >>> parse_grid(["s=-1..1", "t=1/2, sqrt(2)"])
    {'s': range(-1, 2), 't': ['1/2', 'sqrt(2)']}
    """
    grid: dict[str, Any] = {}
    for assignment in assignments:
        name, _, values = map(str.strip, assignment.partition("="))
        if not values or name in grid:
            raise InputError(
                f"--grid takes each parameter once, as t=0..5 or t=1/2,3, got {format_value(assignment)}"
            )
        ends = re.fullmatch(r"(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})", values)
        grid[name] = range(int(ends[1]), int(ends[2]) + 1) if ends else [x.strip() for x in values.split(",")]
    return grid


def select_spaces(
    patterns: list[str],
    order: str | None,
    sides: str | None,
    max_entries: int | None,
    square: bool,
    symmetric: bool,
) -> Iterable[Space]:
    if patterns:
        if order or sides or max_entries is not None or square or symmetric:
            raise InputError("give spaces, or a family by --order, --sides and the like, but not both")
        try:
            return parse_spaces(" ".join(patterns))
        except InputError as error:
            text = format_value(" ".join(patterns))
            raise InputError(f"{text} is read as spaces (a formula needs --question rank): {error}") from None
    orders = parse_range("--order", order) if order else None
    dimensions = parse_range("--sides", sides) if sides else None
    if not (square or symmetric) and (max_entries is not None or (orders and dimensions)):
        return formats(orders, dimensions, max_entries)
    if not (orders and dimensions):
        raise InputError("give spaces such as 2..5x4x4, or --order and --sides, or --max-entries alone")
    if max_entries is not None:
        raise InputError("--max-entries does not go with --square or --symmetric")
    validate_integer("the order", orders[-1], maximum=MAX_ORDER)
    validate_integer("the number of spaces", len(orders) * len(dimensions), maximum=MAX_CELLS)
    return (Space((n,), (d,)) if symmetric else Space((n,) * d) for d in orders for n in dimensions)
