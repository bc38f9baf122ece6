"""Tensors and vectors as text or LaTeX, and the classical names of forms."""

import re
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from itertools import batched, product, repeat
from math import prod
from typing import Any

from flint import fmpq

from quantics.algebra.numbers import ZERO
from quantics.algebra.polynomials import Scalar, list_symbols
from quantics.core.names import get_degree_name
from quantics.core.space import Index
from quantics.formatting.numbers import KET_UNIT, format_scalar, format_sum, parenthesize

_VARIABLE_COUNTS = {2: "binary", 3: "ternary", 4: "quaternary"}

# A matrix of up to this many entries is displayed as one, however sparse it is.
_MAX_MATRIX_ENTRIES = 240


def get_form_name(variables: int, degree: int) -> str:
    return f"{_VARIABLE_COUNTS.get(variables, '')} {get_degree_name(degree)}".strip()


def format_ellipsis(omitted_count: int, latex: bool) -> str:
    if not omitted_count:
        return ""
    return rf" + \cdots \ (\text{{{omitted_count:,} more}})" if latex else f" + ... ({omitted_count:,} more)"


def truncate_numbers(text: str, latex: bool) -> str:
    def truncate_digits(digits: re.Match[str]) -> str:
        gap = f"<{len(digits[0]):,} digits>"
        return digits[0][:6] + (rf"\ldots\text{{({gap[1:-1]})}}" if latex else f"...{gap}")

    return re.sub(r"\d{61,}", truncate_digits, text)


def format_vector(parts: Sequence[str], latex: bool) -> str:
    """A single entry is followed by a comma, without which it would read as a scalar."""
    return parenthesize(", ".join(parts) + "," * (len(parts) == 1), latex)


def format_tensor(
    shape: Sequence[int], entries: Mapping[Index, Scalar], latex: bool, max_terms: int | None
) -> str:
    """Format a small dense tensor as nested lists, and a sparse or large one as kets."""
    size = prod(shape)
    is_small_matrix = len(shape) == 2 and size <= min(_MAX_MATRIX_ENTRIES, 10 * (max_terms or size))
    if is_small_matrix or (
        (max_terms is None or size <= 3 * max_terms)
        and len(shape) <= 3
        and size <= (4 if len(shape) < 3 else 2) * max(len(entries), 2)
    ):
        names = list_symbols(entries.values())
        return (_format_latex_matrices if latex else _format_nested_lists)(shape, entries, names)
    separator = "," if max(shape) > 10 else ""
    indices = nsmallest(len(entries) if max_terms is None else max_terms, entries)
    values = [entries[index] for index in indices]
    labels = (separator.join(map(str, index)) + separator * (len(index) == 1) for index in indices)
    kets = (rf"|{label}\rangle" if latex else f"|{label}>" for label in labels)
    text = format_sum(zip(values, kets, strict=True), latex, (*list_symbols(values), KET_UNIT))
    return text + format_ellipsis(len(entries) - len(indices), latex)


def _format_nested_lists(shape: Sequence[int], entries: Mapping[Index, Scalar], names: Sequence[str]) -> str:
    values: Iterable[Any] = map(entries.get, product(*map(range, shape)), repeat(ZERO))
    parts = [str(x.p) if type(x) is fmpq and x.q == 1 else format_scalar(x, False, names) for x in values]
    for size in reversed(shape):
        parts = [f"[{', '.join(row)}]" for row in batched(parts, size, strict=True)]
    # Without a comma, [t] would read as a scalar in brackets.
    (text,) = parts
    return f"{text[:-1]},]" if tuple(shape) == (1,) and any(map(str.isalpha, text)) else text


def _format_latex_matrices(
    shape: Sequence[int], entries: Mapping[Index, Scalar], names: Sequence[str]
) -> str:
    if len(shape) == 1:
        return format_vector(
            [format_scalar(entries.get((k,), ZERO), True, names) for k in range(*shape)], True
        )
    slices, rows, columns = (1, *shape)[-3:]

    def format_slice(k: int) -> str:
        cells = (
            (format_scalar(entries.get((k, i, j)[-len(shape) :], ZERO), True, names) for j in range(columns))
            for i in range(rows)
        )
        return r"\begin{pmatrix}" + r" \\ ".join(map(" & ".join, cells)) + r"\end{pmatrix}"

    return (
        format_slice(0)
        if len(shape) < 3
        else r"\left[" + r",\ ".join(map(format_slice, range(slices))) + r"\right]"
    )
