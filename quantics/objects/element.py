"""What the public tensors and forms add to the data of an element: operators, conversion and display."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

from quantics.algebra.numbers import ONE
from quantics.algebra.polynomials import (
    substitute_symbols,
    sum_by_key,
)
from quantics.core import element as core
from quantics.core.space import check_dense_size
from quantics.runtime.errors import InputError, format_value
lazy from quantics.formatting.notebook import format_display_latex
lazy from quantics.objects.dense import build_dense_array
lazy from quantics.objects.scalars import cast_array, convert_to_scalar
lazy from quantics.parsing.decimals import Reading
lazy from quantics.parsing.names import normalize_name, parse_named_values


class Element(core.Element):
    """The base class of `Tensor` and `Form`.

    Attributes
    ----------
    space, shape, order : Space, tuple of int, int
        The space in which ranks are taken, and the shape and order of the array.
    parameters : tuple of str
        The symbols in the entries.
    is_real : bool
        Whether every entry is real.
    reading
        How floats and symbols of the input were interpreted. Print it.

    Methods
    -------
    subs, concise
        Give values to parameters; drop unused directions.
    direct_sum, kronecker
        Combine with another.
    to_numpy, to_sympy, describe, format_text
        Convert.
    """

    # Prevents NumPy from broadcasting `2.0 * element` over an object array.
    __array_ufunc__ = None

    @cached_property
    def reading(self) -> Reading:
        """How the input was interpreted."""
        return Reading()

    def subs(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Self:
        """Give values to parameters."""
        reading, known = Reading(), {normalize_name(name): name for name in self.parameters}
        given = {}
        for name, value in (parse_named_values("the argument of subs", values) | named).items():
            if normalize_name(name) not in known:
                raise InputError(
                    f"subs needs one of the parameters {list(self.parameters)}, got {format_value(name)}"
                )
            given[known[normalize_name(name)]] = convert_to_scalar(value, reading)
        try:
            entries = {index: substitute_symbols(value, given) for index, value in self.entries.items()}
        except ZeroDivisionError:
            raise InputError(f"subs makes a denominator zero, with {format_value(given)}") from None
        return self.with_entries(entries).merge_reading(reading)

    def merge_reading(self, reading: Reading) -> Self:
        """Merge the decimals and symbols of another input into the `reading` of a newly built element."""
        self.reading = self.reading.merge(reading)
        return self

    def to_numpy(self, dtype: Any = None) -> Any:
        """The dense array: int64 where that is exact, else float64 or complex128."""
        check_dense_size(self.shape)
        if (array := self._compute_packed(lambda array: array.to_numpy())) is not None:
            return cast_array(array, dtype)
        return build_dense_array(self.space, self.entries, dtype).transpose(
            self.permute_to_array_order(range(self.order))
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.to_numpy(dtype)

    def _compute_packed(self, operation: Callable[..., Any], *others: Any) -> Any:
        """Return `operation` of the packed arrays of this element and `others`, or None to use `entries`."""
        return None

    def _store_entries(self, entries: Any) -> Self:
        """Give a newly built element its nonzero `entries`."""
        self.entries = entries
        return self

    def align_with(self, other: Any) -> tuple[Self, Self]:
        """This element and another, in one space."""
        raise NotImplementedError

    def __add__(self, other: Any) -> Self:
        if isinstance(other, int) and other == 0:
            return self
        first, second = self.align_with(other)
        if packed := first._compute_packed(lambda a, b: a.add(b), second):
            total = first.with_entries({})._store_entries(packed)
        else:
            total = first.with_entries(sum_by_key([*first.entries.items(), *second.entries.items()]))
        return total.merge_reading(second.reading)

    __radd__ = __add__

    def __neg__(self) -> Self:
        return self.scale(-1)

    def __sub__(self, other: Any) -> Self:
        first, second = self.align_with(other)
        return first + -second

    def __mul__(self, factor: Any) -> Self:
        if isinstance(factor, Element):
            raise InputError("tensors have several products: use outer, kronecker or mode_product")
        return self.scale(factor)

    def __rmul__(self, factor: Any) -> Self:
        return self * factor

    def __truediv__(self, divisor: Any) -> Self:
        reading = Reading()
        if not (scalar := convert_to_scalar(divisor, reading)):
            raise InputError("cannot divide by zero")
        return self.scale(ONE / scalar).merge_reading(reading)

    def scale(self, factor: Any) -> Self:
        reading = Reading()
        scalar = convert_to_scalar(factor, reading)
        if packed := self._compute_packed(lambda array: array.scale(scalar)):
            return self.with_entries({})._store_entries(packed).merge_reading(reading)
        return self.with_entries(
            {index: value * scalar for index, value in self.entries.items()}
        ).merge_reading(reading)

    def _repr_latex_(self) -> str:
        return f"${format_display_latex(self)}$"
