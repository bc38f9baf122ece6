"""Validation of the arguments of the floating-point functions, and their conversion to double precision."""

from collections.abc import Iterable, Sequence
from math import isfinite
from sys import float_info
from typing import Any

import numpy as np

from quantics.algebra.base_field import COMPLEX
from quantics.numeric.cp.run import Terms
from quantics.numeric.multilinear import compute_squared_norm
from quantics.objects.interop import convert_to_ndarray, extract_factors, is_quantum_state
from quantics.parsing.field_names import parse_real_or_complex
from quantics.runtime.errors import InputError, format_value
lazy from quantics.core.decomposition import Decomposition
lazy from quantics.objects.conversion import convert_to_element


def to_float_array(value: Any, name: str = "array", *, missing: bool = False) -> np.ndarray:
    """The argument `name` as a float64 or complex128 array in C order, with at least one entry.

    `value` is text or anything that `convert_to_ndarray` accepts. With `missing`, entries that are NaN, None
    or masked become NaN; otherwise they are rejected. The result may alias `value`, so never write to it.

    >>> to_float_array([[1, 2], [3, None]], missing=True)
    array([[ 1.,  2.],
           [ 3., nan]])
    """
    return validate_array(to_ndarray(value, name), name, missing=missing)[0]


def parse_symbolic(value: Any) -> Any:
    """Text, a SymPy expression or a Decomposition as a Form or a Tensor, and anything else as it is."""
    if hasattr(value, "summands") and isinstance(value, Decomposition):
        if value.field:
            raise InputError(
                f"terms must be real or complex for floating point, got terms over {value.field}"
            )
        return value.expand()
    if isinstance(value, str) or (type(value).__module__.startswith("sympy") and not hasattr(value, "shape")):
        return convert_to_element(value, exact=True)
    return value


def to_ndarray(value: Any, name: str = "array") -> np.ndarray:
    """The argument as a NumPy array that still has the user's type of entries."""
    return convert_to_ndarray(parse_symbolic(value), name)


def validate_array(array: np.ndarray, name: str, *, missing: bool) -> tuple[np.ndarray, float]:
    """The array in double precision, and its squared norm, which is NaN if entries are missing."""
    if array.dtype.kind == "O":
        array = np.array([_to_complex(entry, name) for entry in array.flat]).reshape(array.shape)
        array = array if array.imag.any() else array.real
    if array.dtype.kind not in "biufc":
        raise InputError(f"{name} must hold numbers, got {format_value(array.ravel()[:3].tolist())}")
    if array.size == 0:
        raise InputError(f"{name} must have at least one entry, got the shape {array.shape}")
    array = np.asarray(array, dtype=complex if array.dtype.kind == "c" else float, order="C")
    # A finite norm shows in one pass that all entries are finite.
    squares = compute_squared_norm(array)
    if not isfinite(squares):
        _reject_flagged(np.isinf(array), f"{name} must have finite entries, got an infinite one")
        if not missing:
            _reject_flagged(np.isnan(array), f"{name} must have no missing entries, got NaN")
    return array, squares


def is_state(value: Any) -> bool:
    """Return whether `value`, a result of `parse_symbolic`, comes from kets, Qiskit or QuTiP."""
    return value.reading.is_quantum_state if hasattr(value, "reading") else is_quantum_state(value)


def convert_to_field(array: np.ndarray, field: Any) -> np.ndarray:
    """Return `array` with the dtype of `field`, "R" or "C". None keeps the dtype."""
    if field is None:
        return array
    if parse_real_or_complex(field) == COMPLEX:
        return array.astype(complex, copy=False)
    if array.dtype.kind != "c":
        return array
    _reject_flagged(abs(array.imag) > 0, 'array must be real when field="R", got an imaginary part')
    return np.where(np.isnan(array), np.nan, array.real)


def validate_terms(terms: Any, name: str, shape: Sequence[int] | None = None) -> Terms:
    """Return `terms` as weights and one factor matrix for each axis of an array of this `shape`.

    `terms` is a pair (weights or None, factors), a fit, or a CP decomposition of TensorLy or pyttb.
    """
    try:
        weights, factors = extract_factors(terms) or terms
        factors = list(factors)
    except TypeError, ValueError:
        raise InputError(f"{name} must be a pair (weights, factors), got {format_value(terms)}") from None

    def convert(value: Any, part: str) -> np.ndarray:
        array = to_ndarray(value, label := f"{part} of {name}")
        return validate_array(array, label, missing=False)[0] if array.size else np.zeros(array.shape)

    factors = [convert(factor, "each factor") for factor in factors]
    count = factors[0].shape[-1] if factors and factors[0].ndim else 0
    weights = np.ones(count) if weights is None else convert(weights, "the weights")
    shapes = [array.shape for array in (weights, *factors)]
    expected = [(count,), *((n, count) for n in shape or [len(np.atleast_1d(f)) for f in factors] or [1])]
    if shapes != expected:
        raise InputError(
            f"{name} must have weights and factors of the shapes {expected}, got {format_value(shapes)}"
        )
    return weights, factors


def get_machine_epsilon(array: np.ndarray) -> float:
    """The relative precision of the user's entries."""
    return max(float(np.finfo(array.dtype).eps) if array.dtype.kind in "fc" else 0.0, float_info.epsilon)


def require_symmetric(
    array: np.ndarray,
    groups: Iterable[Sequence[int]],
    name: str,
    tolerance: float,
    indices: Sequence[Sequence[int]] = (),
) -> None:
    """Raise InputError if permuting a group of axes changes `array` by over `tolerance` times its maximum.

    If `array` is a subarray, `indices[axis]` lists the user's indices along each axis.
    """
    for group in groups:
        if len(group) < 2:
            continue
        if len({array.shape[axis] for axis in group}) > 1:
            raise InputError(
                f"{name} must have equal sides along the tied indices {tuple(group)}, got {array.shape}"
            )
        max_difference = tolerance * np.fmax.reduce(np.abs(array), axis=None)
        # One transposition and one cycle generate all permutations.
        for permutation in {(group[1], group[0], *group[2:]), (*group[1:], group[0])}:
            axes = np.arange(array.ndim)
            axes[list(group)] = permutation
            differs = np.abs(array - array.transpose(axes)) > max_difference
            if differs.any():
                index = _find_first_index(differs)
                other = tuple(index[k] for k in np.argsort(axes))
                first, second = array[index], array[other]
                if indices:
                    index, other = (
                        tuple(int(indices[k][i]) for k, i in enumerate(x)) for x in (index, other)
                    )
                raise InputError(
                    f"{name} must be symmetric in the indices {tuple(group)}, but the entry {index} "
                    f"is {first:.12g} and the entry {other} is {second:.12g}"
                )


def _to_complex(entry: Any, name: str) -> complex:
    if entry is None:
        return complex(np.nan)
    try:
        if not isinstance(entry, str | bytes):
            return complex(entry)
    except OverflowError:
        raise InputError(f"{name} must have entries below 1e308, got {format_value(entry)}") from None
    except TypeError, ValueError:
        pass
    raise InputError(f"{name} must hold numbers, got {format_value(entry)}")


def _reject_flagged(flags: np.ndarray, message: str) -> None:
    if flags.any():
        raise InputError(f"{message} at index {_find_first_index(flags)}")


def _find_first_index(flags: np.ndarray) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(flags.argmax(), flags.shape))
