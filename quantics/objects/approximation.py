"""The terms of an exact decomposition in floating point, to a guaranteed number of digits."""

from collections.abc import Iterator
from math import ceil, log2, prod
from typing import Any

from flint import acb, arb
lazy import numpy as np

from quantics.algebra.factoring import enclose_polynomial, enclose_roots
from quantics.algebra.numbers import enclose_number
from quantics.core.decomposition import Decomposition
from quantics.core.terms import RootSum
from quantics.objects.scalars import require_numbers
from quantics.runtime.errors import InputError, validate_integer
from quantics.runtime.global_state import create_mpmath_context, use_flint_precision
lazy from quantics.objects.mpmath_pickling import Matrix

MAX_DIGITS = 100_000
_MAX_UNSCALED_MAGNITUDE = 1e30


def approximate_terms(decomposition: Decomposition, digits: int | None) -> tuple[Any, list[Any]]:
    """(weights, factors) of a decomposition with no tied factors."""
    require_numbers((x for summand in decomposition.summands for x in summand.list_scalars()), "numeric()")
    target_bits = (
        60 if digits is None else ceil(validate_integer("digits", digits, 1, MAX_DIGITS) * log2(10)) + 8
    )
    bits = 2 * target_bits
    while True:
        with use_flint_precision(bits):
            terms = list(_compute_enclosures(decomposition, bits))
            # A weight or vector that is exactly zero never gains relative accuracy, hence the absolute floor.
            floor = acb(2) ** (-bits // 2) if bits > 64 * target_bits else acb(0)
            if all(_is_accurate([*vector, floor], target_bits) for term in terms for vector in term):
                break
        bits *= 2
    if digits is None:
        with use_flint_precision(bits):
            terms = list(map(_rescale_term, terms))
    real = all(x.imag.is_zero() for term in terms for vector in term for x in vector) or decomposition.is_real
    sizes = (1, *decomposition.space.dimensions)
    blocks = [[[term[k][i] for term in terms] for i in range(n)] for k, n in enumerate(sizes)]
    return (
        _convert_to_numpy(blocks, real) if digits is None else _convert_to_mpmath(blocks, real, target_bits)
    )


def _compute_enclosures(decomposition: Decomposition, bits: int) -> Iterator[list[list[acb]]]:
    """For each term, its weight as a vector of length one, and then its vectors."""
    for summand in decomposition.summands:
        if isinstance(summand, RootSum):
            numerator, derivative = (
                enclose_polynomial(summand.numerator, bits),
                enclose_polynomial(summand.polynomial.derivative(), bits),
            )
            vectors = [[enclose_polynomial(x, bits) for x in vector] for vector in summand.vectors]
            for t in enclose_roots(summand.polynomial, bits):
                yield [[numerator(t) / derivative(t)], *([x(t) for x in vector] for vector in vectors)]
        else:
            yield [
                [enclose_number(x, bits) for x in vector] for vector in ([summand.weight], *summand.vectors)
            ]


def _is_accurate(vector: list[acb], bits: int) -> bool:
    size = max(x.abs_lower() for x in vector)
    return all(x.is_finite() and x.rad() * 2**bits <= size for x in vector)


def _rescale_term(term: list[list[acb]]) -> list[list[acb]]:
    """A term with extreme numbers gets vectors of size 1, so that only its size can overflow."""
    (weight,), *vectors = term
    sizes = [max(x.abs_upper() for x in vector) for vector in term]
    if all(size.is_zero() or 1 / _MAX_UNSCALED_MAGNITUDE < size < _MAX_UNSCALED_MAGNITUDE for size in sizes):
        return term
    sizes = [size if size > 0 else arb(1) for size in sizes[1:]]
    return [[prod(sizes, start=weight)], *([x / s for x in v] for v, s in zip(vectors, sizes, strict=True))]


def _convert_to_numpy(blocks: list[list[list[acb]]], real: bool) -> tuple[Any, list[Any]]:
    arrays = [np.array([[complex(x) for x in row] for row in block], dtype=complex) for block in blocks]
    largest = np.abs(arrays[0]).max(initial=0)
    if not np.isfinite(largest) or (largest < 1e-290 and not all(x.contains(0) for x in blocks[0][0])):
        raise InputError("a weight is too large or too small for floating point; use numeric(digits=15)")
    weights, *factors = (array.real.copy() if real else array for array in arrays)
    return weights[0], factors


def _convert_to_mpmath(blocks: list[list[list[acb]]], real: bool, bits: int) -> tuple[Any, list[Any]]:
    context = create_mpmath_context(bits)

    def convert_number(x: acb) -> Any:
        parts = [context.mpf(tuple(map(int, part.mid().man_exp()))) for part in (x.real, x.imag)]
        return parts[0] if real else context.mpc(*parts)

    if not blocks[0][0]:
        return Matrix(0, 1), [Matrix(len(block), 0) for block in blocks[1:]]
    weights, *factors = ([[convert_number(x) for x in row] for row in block] for block in blocks)
    return Matrix(weights[0]), [Matrix(factor) for factor in factors]
