"""The terms of a fit to any number of digits, against the exact entries of the array."""

from math import ceil, log2
from typing import Any

import numpy as np
lazy import mpmath

from quantics.api.arrays import to_ndarray
from quantics.api.fitting.fit_data import FitData
from quantics.core.element import Element
from quantics.numeric.cp.polish import refine_terms
from quantics.runtime.errors import InputError, validate_integer
from quantics.runtime.global_state import create_mpmath_context
lazy from quantics.algebra.numbers import enclose_accurately
lazy from quantics.objects.mpmath_pickling import Matrix
lazy from quantics.objects.scalars import convert_to_scalar

MAX_DIGITS = 10_000
# The Hessian is dense, and each step takes several mpmath operations for each entry and term.
MAX_UNKNOWNS = 3000
MAX_PRODUCTS = 2_000_000
GUARD_DIGITS = 20


def polish_terms(
    data: FitData, weights: np.ndarray, factors: list[np.ndarray], digits: int
) -> tuple[Any, list[Any]]:
    """Implement `Fit.polish`. Terms of weight zero come last, and are returned unchanged."""
    digits, count = validate_integer("digits", digits, 1, MAX_DIGITS), int(np.count_nonzero(weights))
    start = data.to_problem_terms((weights[:count], [factor[:, :count] for factor in factors]), count)
    unknown_count = (data.layout.height + 1) * count * data.values.itemsize // 8
    if unknown_count > MAX_UNKNOWNS or data.values.size * count > MAX_PRODUCTS:
        raise InputError(
            f"polish takes at most {MAX_UNKNOWNS:,} real unknowns and {MAX_PRODUCTS:,} "
            f"entries times terms, got {unknown_count:,} and {data.values.size * count:,}"
        )
    context = create_mpmath_context(ceil((digits + GUARD_DIGITS) * log2(10)))
    values = data.arrange_axes(_get_precise_entries(data, context)) / context.mpf(data.scale)
    if (terms := refine_terms(context, values, data.layout, data.observed, start, digits)) is None:
        raise InputError(
            "polish needs a fit next to a regular stationary point, but Newton's method does not "
            "converge from this one: the terms may be too many, or ill-conditioned"
        )
    matrices = [
        np.hstack([new, old[:, count:]])
        for new, old in zip(data.expand_to_axes(terms[1]), factors, strict=True)
    ]
    return Matrix([*terms[0] * data.scale, *weights[count:]]), [Matrix(m.tolist()) for m in matrices]


def _get_precise_entries(data: FitData, context: Any) -> np.ndarray:
    """The user's entries at the working precision, with zeros for missing ones."""

    def to_mpmath(entry: Any) -> Any:
        if isinstance(entry, np.generic):
            entry = entry.item()
        if not isinstance(entry, int | float | complex | np.inexact | mpmath.mpf | mpmath.mpc):
            ball = enclose_accurately(convert_to_scalar(entry), context.prec)
            real, imag = (context.mpf(tuple(map(int, x.mid().man_exp()))) for x in (ball.real, ball.imag))
            entry = context.mpc(real, imag)
        value = context.convert(entry)
        return value if data.array.dtype.kind == "c" else value.real

    source, entries = data.entries, np.full(data.array.shape, context.zero)
    given = (
        source.get_array_entries().items()
        if isinstance(source, Element)
        else np.ndenumerate(to_ndarray(source))
    )
    for index, entry in given:
        if not np.isnan(data.array[index]):
            entries[index] = to_mpmath(entry)
    return entries
