"""A user's array at a safe scale, with the checks that the orthogonal methods share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from quantics.api.arrays import (
    convert_to_field,
    get_machine_epsilon,
    require_symmetric,
    to_ndarray,
    validate_array,
)
from quantics.numeric.multilinear import compute_squared_norm, rescale_array
from quantics.runtime.errors import InputError, validate_boolean

MIN_SUBTRACTED_ERROR = 3e-3


@dataclass(frozen=True)
class ScaledArray:
    """The user's array is `scale * array`. Even fourth powers of the norm of `array` are within range.

    `source` is what the user passed, which may be exact.
    """

    array: np.ndarray
    scale: float
    squared_norm: float
    precision: float
    name: str
    source: Any

    @property
    def original(self) -> np.ndarray:
        return self.array if self.scale == 1 else self.array * self.scale

    @property
    def tolerance(self) -> float:
        """How far entries that should be equal may differ, relative to the largest."""
        return max(1e-9, 100 * self.precision)

    def compute_projection_error(self, weights: Any) -> float | None:
        """The relative error of orthonormal terms with least-squares `weights`. None if it would cancel."""
        squared_error = 1 - compute_squared_norm(weights) / self.squared_norm if self.squared_norm else 0.0
        return squared_error**0.5 if squared_error > MIN_SUBTRACTED_ERROR**2 else None

    def detect_conjugation(self) -> tuple[bool, ...]:
        """Which indices are conjugated. A complex array is symmetric in those, and in the others."""
        array, axes = self.array, range(self.array.ndim)
        if len(set(array.shape)) > 1:
            raise InputError(f"{self.name} must have equal sides, got the shape {array.shape}")
        conjugated = tuple(
            np.iscomplexobj(array) and not self._is_close_to(array.swapaxes(0, k)) for k in axes
        )
        groups = [[k for k in axes if conjugated[k] == is_conjugated] for is_conjugated in (False, True)]
        require_symmetric(self.original, groups, self.name, self.tolerance)
        return conjugated

    def detect_hermitian_conjugation(self, purpose: str) -> tuple[bool, ...]:
        """The same for an array that must be real symmetric, or Hermitian."""
        conjugated, order = self.detect_conjugation(), self.array.ndim
        if order % 2 == 0 and not any(conjugated):
            conjugated = tuple(k % 2 == 1 for k in range(order))
        if 2 * sum(conjugated) == order:
            plain, conjugated_axes = np.argsort(conjugated, kind="stable").reshape(2, -1)
            exchange = np.empty(order, int)
            exchange[plain], exchange[conjugated_axes] = conjugated_axes, plain
            if self._is_close_to(self.array.transpose(exchange).conj()):
                return conjugated
        raise InputError(
            f"{self.name} must be of even order and real symmetric or Hermitian for {purpose}, "
            f"like cum(x, x*, x, x*); got an array of order {order} that is not"
        )

    def _is_close_to(self, other: np.ndarray) -> bool:
        return bool(abs(self.array - other).max() <= self.tolerance * abs(self.array).max())


def to_scaled_array(
    value: Any, name: str = "array", min_order: int = 1, symmetric: bool = False, field: str | None = None
) -> ScaledArray:
    """Validate the argument `name`, convert it to `field`, and rescale it if its norm is extreme."""
    entries = to_ndarray(value, name)
    array, squared_norm = validate_array(entries, name, missing=False)
    if array.ndim < min_order:
        raise InputError(f"{name} must have order at least {min_order}, got the shape {array.shape}")
    data = ScaledArray(
        *rescale_array(convert_to_field(array, field), squared_norm),
        get_machine_epsilon(entries),
        name,
        value,
    )
    if validate_boolean("symmetric", symmetric):
        require_symmetric(array, [range(array.ndim)], name, data.tolerance)
    return data
