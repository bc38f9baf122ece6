"""The text format of the Tensor Toolbox and pyttb: tensor, sptensor, ktensor and matrix."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import batched
from math import prod
from typing import Any

import numpy as np

from quantics.io.coordinates import (
    build_coordinate_array,
    format_coordinate_lines,
    parse_indices,
    validate_numerals,
)
from quantics.io.decimal_text import format_decimals, is_fast_path_useful, parse_decimals
from quantics.io.raw_arrays import MAX_ORDER, RawArray, RawFactors
from quantics.io.source import Source
from quantics.runtime.errors import InputError, format_value, validate_integer

KEYWORD = re.compile(r'^[ \t"]*(tensor|sptensor|ktensor|matrix)[ \t,;"]*$', re.MULTILINE | re.IGNORECASE)
_COMMENT = re.compile(r"[#%].*")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


class _TokenReader:
    """The tokens after the keyword, consumed in order."""

    def __init__(self, source: Source, start: int) -> None:
        self._source, self._first_line = source, source.text.count("\n", 0, start) + 1
        text = _COMMENT.sub("", source.text[start:]).translate(str.maketrans(';"|', "   "))
        # Commas separate if they do so in the order and the sizes. Otherwise they are decimal marks.
        if "," in "".join(text.split(maxsplit=2)[:2]):
            text = text.replace(",", " ")
        elif "," in text:
            ambiguous = [token for token in text.split() if "," in token]
            if all(map(_THOUSANDS.fullmatch, ambiguous)):
                raise source.build_error(f"{ambiguous[0]} may hold a decimal comma or a thousands separator")
            text = text.replace(",", ".")
        self._text, self._tokens, self._position = text, text.split(), 0

    def get_line_number(self, position: int) -> int:
        for number, line in enumerate(self._text.rstrip().split("\n"), self._first_line):  # noqa: B007
            if (position := position - len(line.split())) < 0:
                break
        return number

    def take_tokens(self, count: int, description: str) -> tuple[Any, Callable[[int], int]]:
        start, self._position = self._position, self._position + count
        if self._position > len(self._tokens):
            actual = len(self._tokens) - start
            cause = f"the file ends after {actual:,} of the {format_value(count)} {description}"
            raise self._source.build_error(cause, self.get_line_number(len(self._tokens)))
        return self._tokens[start : self._position], lambda k: self.get_line_number(start + k)

    def read_counts(self, count: int, description: str) -> list[int]:
        tokens, get_line_number = self.take_tokens(count, description)
        return self.convert_indices(tokens, get_line_number).tolist()

    def convert_indices(self, tokens: Any, get_line_number: Callable[[int], int]) -> np.ndarray:
        return parse_indices(tokens, self._source, get_line_number)

    def convert_values(self, tokens: Any, get_line_number: Callable[[int], int]) -> np.ndarray:
        return validate_numerals(tokens, self._source, get_line_number)

    def is_matrix(self, token: Any) -> bool:
        return token.lower() == "matrix"

    def read_shape(self) -> tuple[int, ...]:
        order = validate_integer("the order", self.read_counts(1, "numbers for the order")[0], 1, MAX_ORDER)
        return tuple(self.read_counts(order, "sizes"))

    def read_dense_array(self, shape: tuple[int, ...], by_rows: bool) -> RawArray:
        tokens, get_line_number = self.take_tokens(prod(shape), "values")
        values = self.convert_values(tokens, get_line_number)
        values = values.reshape(shape, order="C" if by_rows else "F") if len(values) else values
        return RawArray(shape, values, is_parsed_text=values.dtype != object)

    def read_matrix(self, shape: tuple[int, ...]) -> RawArray:
        """MATLAB lists a matrix by columns and pyttb by rows, both with one value a line."""
        matrix = self.read_dense_array(shape, by_rows=True)
        by_columns = replace(matrix, values=matrix.values.ravel().reshape(shape, order="F"))
        last_line = self._source.text.rstrip(' \t\n,;"').rpartition("\n")[2]
        has_rows = len(re.findall(r'[^\s;"|]+', last_line.replace(",", " " if "." in last_line else ""))) > 1
        is_clear = has_rows or np.array_equal(matrix.values, by_columns.values)
        options = {"rows": "values by rows (pyttb)", "columns": "values by columns (MATLAB)"}
        order = self._source.select_interpretation(options, "rows" if is_clear else None)
        return matrix if order == "rows" else by_columns

    def read_sparse_array(self, shape: tuple[int, ...]) -> RawArray:
        (count,), width = self.read_counts(1, "numbers for the count of entries"), len(shape) + 1
        tokens, get_line_number = self.take_tokens(count * width, f"numbers that {count:,} entries need")

        def get_row_line_number(row: int) -> int:
            return get_line_number(row * width)

        columns = np.empty((len(shape), count), np.int64)
        for k, column in enumerate(columns):
            column[:] = self.convert_indices(tokens[k::width], get_row_line_number)
        values = self.convert_values(tokens[len(shape) :: width], get_row_line_number)
        return build_coordinate_array(self._source, columns.T, values, get_row_line_number, shape)

    def read_factors(self, shape: tuple[int, ...]) -> RawFactors:
        (terms,) = self.read_counts(1, "numbers for the count of terms")
        weights, matrices = self.read_dense_array((terms,), True), []
        for side in shape:
            (token,), get_line_number = self.take_tokens(1, 'lines "matrix"')
            if not self.is_matrix(token) or self.read_shape() != (side, terms):
                raise self._source.build_error(
                    f"a {side}x{terms} matrix must start here, got {format_value(token)}", get_line_number(0)
                )
            matrices.append(self.read_dense_array((side, terms), True))
        return RawFactors(matrices, weights)

    def require_end(self) -> None:
        if extra := len(self._tokens) - self._position:
            cause = f"{extra:,} more tokens follow than the sizes and counts call for"
            raise self._source.build_error(cause, self.get_line_number(self._position))


class _FloatReader(_TokenReader):
    """The fast path, for text that holds only decimals. On a ValueError, `_TokenReader` locates the cause."""

    def __init__(self, source: Source, keyword: re.Match[str]) -> None:
        # The offset in the text is the offset in the bytes only if the keyword starts the file.
        if not is_fast_path_useful(source) or not source.data.startswith(keyword[0].encode()):
            raise ValueError("the fast path does not apply")
        data = source.data[keyword.end() :]
        parts = map(parse_decimals, data.split(b"matrix") if keyword[1] == "ktensor" else [data])
        # NaN stands for the keyword "matrix".
        self._tokens: Any = reduce(lambda a, b: np.concatenate([a, [np.nan], b]), parts)
        self._source, self._position = source, 0

    def get_line_number(self, position: int) -> int:
        return 0

    def convert_indices(self, tokens: Any, get_line_number: Callable[[int], int]) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            indices = tokens.astype(np.int64)
        if (indices != tokens).any() or indices.min(initial=0) < 0:
            raise ValueError("an index is no nonnegative integer")
        return indices

    def convert_values(self, tokens: Any, get_line_number: Callable[[int], int]) -> np.ndarray:
        if np.isnan(tokens).any():
            raise ValueError("a matrix starts among the values")
        return tokens

    def is_matrix(self, token: Any) -> bool:
        return bool(np.isnan(token))


def read_toolbox(source: Source) -> RawArray | RawFactors:
    keyword = KEYWORD.search(source.text)
    assert keyword
    kind = keyword[1].lower()
    with suppress(ValueError):
        return _read_content(_FloatReader(source, keyword), kind)
    return _read_content(_TokenReader(source, keyword.end()), kind)


def _read_content(tokens: _TokenReader, kind: str) -> RawArray | RawFactors:
    shape = tokens.read_shape()
    content: RawArray | RawFactors
    if kind == "ktensor":
        content = tokens.read_factors(shape)
    elif kind == "matrix":
        content = tokens.read_matrix(shape)
    else:
        content = (
            tokens.read_sparse_array(shape)
            if kind == "sptensor"
            else tokens.read_dense_array(shape, by_rows=False)
        )
    tokens.require_end()
    return content


def format_toolbox(content: RawArray | RawFactors) -> str:
    if isinstance(content, RawFactors):
        weights = content.weights.values if content.weights else content.to_floats()[0]
        lines = [
            *_format_header("ktensor", [m.shape[0] for m in content.matrices]),
            str(len(weights)),
            *_format_rows(weights[None]),
        ]
        for matrix in content.matrices:
            lines += [*_format_header("matrix", list(matrix.shape)), *_format_rows(matrix.values)]
    elif content.indices is None:
        lines = [
            *_format_header("tensor", list(content.shape)),
            *format_decimals(_require_real(content.values.ravel(order="F"))),
        ]
    else:
        _require_real(content.values)
        lines = [*_format_header("sptensor", list(content.shape)), str(len(content.values))]
        lines += format_coordinate_lines(content, " ", 1)
    return "\n".join([*lines, ""])


def _format_header(kind: str, shape: list[int]) -> list[str]:
    return [kind, str(len(shape)), " ".join(map(str, shape))]


def _format_rows(matrix: np.ndarray) -> list[str]:
    tokens = format_decimals(_require_real(matrix).ravel())
    return list(map(" ".join, batched(tokens, matrix.shape[1], strict=True)))


def _require_real(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "c":
        raise InputError("the Tensor Toolbox's text holds only real numbers; use .mat, .npz or .json")
    return values
