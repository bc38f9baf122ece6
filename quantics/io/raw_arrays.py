"""The numbers of a file, before conversion to exact scalars or to floats."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np
from flint import fmpq, fmpz
lazy from scipy.sparse import coo_array

from quantics.algebra.numbers import compute_square_root
from quantics.algebra.polynomials import Scalar
from quantics.core.space import Space
from quantics.core.terms import Term
from quantics.objects.array_input import encode_values, read_entries
from quantics.objects.decomposition import Decomposition
from quantics.objects.scalars import convert_to_scalar, to_numpy
from quantics.objects.scheme import Scheme
from quantics.objects.sparse_factors import SparseFactor
from quantics.objects.tensor import Tensor
from quantics.parsing.decimals import MAX_DIGITS, Reading
from quantics.runtime.errors import InputError, format_value

MAX_EXACT_ENTRIES = 4_000_000
MAX_DENSE_ENTRIES = 100_000_000
MAX_ORDER = 64
MAX_TERMS = 1_000_000

_DECIMAL = r"(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_REAL = re.compile(rf"[-+]?{_DECIMAL}")
_FRACTION = re.compile(r"\+?(-?[0-9]++)(?:/(0*+[1-9][0-9]*+))?")
_COMPLEX = re.compile(rf"([-+]?{_DECIMAL}(?=[-+]))?([-+]?{_DECIMAL})[ij]")
_NOT_FINITE = re.compile(r"([-+]?(?:nan|inf|infinity))|#?n/?a|null|", re.IGNORECASE)


def is_numeral(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_REAL, _FRACTION, _COMPLEX, _NOT_FINITE))


def parse_exact_value(value: Any, reading: Reading) -> Scalar:
    """Convert a number of any type, a numeral, or an expression such as sqrt(2)/2 to an exact scalar."""
    if (non_finite := parse_non_finite(value)) is not None:
        return reading.read_float(non_finite)
    if isinstance(value, str):
        if match := _FRACTION.fullmatch(value):
            return fmpq(fmpz(match[1]), fmpz(match[2] or 1))
        if _REAL.fullmatch(value):
            return reading.read_decimal(value)
        if match := _COMPLEX.fullmatch(value):
            real, imaginary = (reading.read_decimal(part or "0") for part in match.groups())
            return real + imaginary * compute_square_root(-1)
    return convert_to_scalar(value, reading)


@dataclass(frozen=True, eq=False)
class RawArray:
    """An array of NumPy numbers, or of numerals and scalars. If sparse, each value has a row of `indices`.

    `is_parsed_text` marks floats that were parsed from text, where a short integer is no rounded number.
    """

    shape: tuple[int, ...]
    values: np.ndarray
    indices: np.ndarray | None = None
    is_parsed_text: bool = False

    def __post_init__(self) -> None:
        if not 0 < len(self.shape) <= MAX_ORDER or 0 in self.shape:
            raise InputError(
                f"an array needs 1 to {MAX_ORDER} indices and an entry, got {format_value(self.shape)}"
            )
        Space(self.shape)

    @classmethod
    def from_dense(cls, values: np.ndarray) -> RawArray:
        return cls(values.shape, values)

    @classmethod
    def from_entries(cls, shape: Sequence[int], entries: Mapping[Any, Any]) -> RawArray:
        indices = np.array(list(entries), dtype=np.int64).reshape(-1, len(shape))
        return cls(tuple(shape), np.fromiter(entries.values(), object, len(entries)), indices)

    def transpose(self) -> RawArray:
        if self.indices is None:
            return replace(self, shape=self.shape[::-1], values=self.values.T)
        return replace(self, shape=self.shape[::-1], indices=self.indices[:, ::-1])

    def reshape(self, shape: Sequence[int]) -> RawArray:
        """The same entries in row-major order, with the given `shape`."""
        if prod(shape) != prod(self.shape) or prod(shape) >= 2**63 or len(shape) > MAX_ORDER:
            raise InputError(f"cannot reshape an array of shape {self.shape} to {format_value(tuple(shape))}")
        if self.indices is None:
            return replace(self, shape=tuple(shape), values=self.values.reshape(shape))
        positions = np.ravel_multi_index(tuple(self.indices.T), self.shape)
        return replace(self, shape=tuple(shape), indices=np.column_stack(np.unravel_index(positions, shape)))

    def to_numeric_values(self) -> np.ndarray:
        """Return `values` with a numeric dtype."""
        if self.values.dtype != object:
            return self.values
        try:
            return self.values.astype(float)
        except ValueError, TypeError, OverflowError:
            flat = self.values.ravel().tolist()
            rounded = {value: _round_value(value) for value in set(flat)}
            return np.array([rounded[value] for value in flat]).reshape(self.values.shape)

    def to_floats(self, keep_sparse: bool = False) -> Any:
        """Return a NumPy array, with NaN where an entry is missing; or a `coo_array` if `keep_sparse`."""
        values = self.to_numeric_values()
        values = values if values.dtype.kind in "fc" else values.astype(float)
        if self.indices is None:
            return values
        if keep_sparse:
            return coo_array((values, tuple(self.indices.T)), shape=self.shape)
        _check_dense_size(self.shape)
        array = np.zeros(self.shape, values.dtype)
        array[tuple(self.indices.T)] = values
        return array

    @property
    def has_non_finite(self) -> bool:
        """Whether an entry is NaN or infinite."""
        if self.values.dtype != object:
            return not np.isfinite(self.values).all()
        return any(parse_non_finite(x) is not None for x in set(self.values.ravel().tolist()))

    def to_tensor(self, exact: bool = False) -> Tensor:
        reading, axes = Reading(exact, is_deferred=True), None if self.indices is None else self.indices.T
        convert = partial(self._convert_value, reading)
        values = self._flatten_values()
        if self.is_parsed_text and abs(values).max(initial=0) < 10**MAX_DIGITS:
            values = integers if np.array_equal(integers := values.astype(np.int64), values) else values
        entries: Any = read_entries(self.shape, values, axes, convert, reading)
        return Tensor.from_array(self.shape, reading.finalize(entries), reading)

    def to_sparse_factor(self, reading: Reading) -> SparseFactor:
        def get_indices(positions: Any) -> Any:
            return (
                np.unravel_index(positions, self.shape) if self.indices is None else self.indices[positions].T
            )

        positions, codes, values = encode_values(
            self._flatten_values(),
            partial(self._convert_value, reading),
            reading,
            lambda position: [int(i) for i in get_indices(position)],
        )
        rows, columns = get_indices(positions)
        return SparseFactor(self.shape, rows, columns, codes, values)

    def _flatten_values(self) -> np.ndarray:
        values = self.values.ravel()
        if len(values) > MAX_EXACT_ENTRIES and (count := np.count_nonzero(values != 0)) > MAX_EXACT_ENTRIES:
            # Measured data is reported as such, since load returns it as floats.
            self._convert_value(Reading(), values[np.flatnonzero(values != 0)[count // 2]])
            raise InputError(
                f"{count:,} exact entries are past the limit of {MAX_EXACT_ENTRIES:,}; "
                "fit and load(..., floats=True) take more"
            )
        return values

    def _convert_value(self, reading: Reading, value: Any) -> Scalar:
        if self.is_parsed_text and abs(value) < 10**MAX_DIGITS and value == int(value):
            return fmpq(int(value))
        return parse_exact_value(value, reading)


@dataclass(frozen=True, eq=False)
class RawFactors:
    """A matrix for each index, with the terms as columns. Without weights, it is a multiplication scheme."""

    matrices: Sequence[RawArray]
    weights: RawArray | None = None
    modulus: int | None = None

    def __post_init__(self) -> None:
        shapes = [matrix.shape for matrix in self.matrices]
        counts = {shape[1:] for shape in shapes} | ({self.weights.shape} if self.weights else set())
        if len(counts) != 1 or {len(shape) for shape in shapes} != {2}:
            weights = f" and weights of shape {self.weights.shape}" if self.weights else ""
            raise InputError(f"each factor needs a column for each term, got the shapes {shapes}{weights}")
        if shapes[0][1] > MAX_TERMS:
            raise InputError(f"{shapes[0][1]:,} terms are past the limit of {MAX_TERMS:,}")
        if self.weights and self.modulus:
            raise InputError(f"weights cannot be combined with the modulus {self.modulus}; pass --modulus")

    def to_floats(self) -> tuple[np.ndarray, list[np.ndarray]]:
        matrices = [matrix.to_floats() for matrix in self.matrices]
        return self.weights.to_floats() if self.weights else np.ones(matrices[0].shape[1]), matrices

    def to_summable_floats(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return `to_floats()`, after checking that the dense sum is within MAX_DENSE_ENTRIES."""
        _check_dense_size([matrix.shape[0] for matrix in self.matrices])
        return self.to_floats()

    def decomposition(self, exact: bool = False) -> Decomposition:
        reading = Reading(exact)
        scheme = Scheme([matrix.to_sparse_factor(reading) for matrix in self.matrices], self.modulus)
        scheme.frame.merge_reading(reading)
        if self.weights is None:
            return scheme
        column = self.weights.reshape((len(scheme), 1)).to_sparse_factor(reading)
        weights = dict(zip(column.rows.tolist(), map(column.values.__getitem__, column.codes), strict=True))
        terms = [Term(weights.get(k, fmpq(0)), term.vectors) for k, term in enumerate(scheme.summands)]
        return Decomposition.build_unchecked(scheme.frame.merge_reading(reading), terms)


def _check_dense_size(shape: Sequence[int]) -> None:
    if prod(shape) > MAX_DENSE_ENTRIES:
        raise InputError(
            f"a dense array of shape {tuple(shape)} is past the limit of {MAX_DENSE_ENTRIES:,} entries"
        )


def parse_non_finite(value: Any) -> float | None:
    """Return NaN for a missing entry, the float for an infinity, and None for any other `value`."""
    if isinstance(value, str) and (match := _NOT_FINITE.fullmatch(value)):
        return float(match[1] or "nan")
    return float("nan") if value is None else None


def _round_value(value: Any) -> Any:
    if (non_finite := parse_non_finite(value)) is not None:
        return non_finite
    return to_numpy([parse_exact_value(value, Reading(exact=True))])[0] * 1.0
