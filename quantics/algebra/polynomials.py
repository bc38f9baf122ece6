"""Sparse polynomials in named symbols, over the exact numbers. A constant result is a plain number."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from quantics.algebra.display import represent_scalar
from quantics.algebra.numbers import ONE, ZERO, Algebraic, Number, compute_power
from quantics.runtime.errors import InputError

# Pairs (symbol, exponent), sorted by symbol. An exponent may be negative, as in a border scheme's 1/e.
Monomial = tuple[tuple[str, int], ...]
# Below this many products of terms, converting to FLINT costs more than it saves.
_MIN_FLINT_PRODUCTS = 64
# The symbol that stands for the generator of a finite field.
GENERATOR_NAME = "alpha"


class Polynomial:
    """A polynomial that is not constant. Build one from `make_symbol` and arithmetic, or with
    `build_polynomial`.

    >>> (make_symbol("x") + 1) ** 2 - make_symbol("x") ** 2 == 2 * make_symbol("x") + 1
    True
    """

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, Number]) -> None:
        self.terms = terms

    def __add__(self, other: Any) -> Any:
        return sum_scalars([self, other]) if isinstance(other, _SCALAR_TYPES) else NotImplemented

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _SCALAR_TYPES):
            return NotImplemented
        left, right = self.terms, get_polynomial_terms(other)
        is_large = min(len(left), len(right)) > 1 and len(left) * len(right) > _MIN_FLINT_PRODUCTS
        if is_large and _is_flint_compatible(self, other):
            names = list_symbols([self, other])
            return convert_from_flint(convert_to_flint(self, names) * convert_to_flint(other, names), names)
        return build_polynomial(
            (_multiply_monomials(m, n), a * b) for m, a in left.items() for n, b in right.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Polynomial:
        return Polynomial({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (ONE / other)

    def __rtruediv__(self, other: Any) -> Any:
        return self**-1 * other

    def __pow__(self, exponent: int) -> Scalar:
        if len(self.terms) == 1 and exponent:
            ((monomial, c),) = self.terms.items()
            return Polynomial({tuple((name, e * exponent) for name, e in monomial): c**exponent})
        if exponent < 0:
            raise InputError("cannot divide by a sum that holds symbols")
        if not _is_flint_compatible(self):
            return compute_power(self, exponent)
        names = list_symbols([self])
        return convert_from_flint(convert_to_flint(self, names) ** exponent, names)

    def height_bits(self) -> int:
        """The bit length of the longest rational coefficient, as `fmpq.height_bits` gives it."""
        return max((c.height_bits() for c in self.terms.values() if isinstance(c, fmpq)), default=0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    def __repr__(self) -> str:
        return represent_scalar(self)


type Scalar = "fmpq | Algebraic | Polynomial"
_SCALAR_TYPES = (Polynomial, fmpq, Algebraic, int, fmpz)


def make_symbol(name: str) -> Polynomial:
    return Polynomial({((name, 1),): ONE})


def get_polynomial_terms(scalar: Scalar) -> dict[Monomial, Number]:
    if isinstance(scalar, Polynomial):
        return scalar.terms
    return {(): ZERO + scalar} if scalar else {}


def sum_by_key(pairs: Iterable[tuple[Any, Scalar]]) -> dict[Any, Scalar]:
    """Sum the values by key, and omit the zero sums."""
    sums: dict[Any, Scalar] = {}
    for key, value in pairs:
        sums[key] = sums[key] + value if key in sums else value
    return {key: value for key, value in sums.items() if value}


def build_polynomial(pairs: Iterable[tuple[Monomial, Number]]) -> Scalar:
    terms: dict[Monomial, Any] = sum_by_key(pairs)
    return Polynomial(terms) if any(terms) else terms.get((), ZERO)


def sum_scalars(scalars: Iterable[Scalar]) -> Scalar:
    """A sum, in time linear in its number of terms."""
    return build_polynomial(pair for scalar in scalars for pair in get_polynomial_terms(scalar).items())


def build_polynomial_from_coefficients(coefficients: Iterable[Number], name: str) -> Scalar:
    """The polynomial in one symbol with these coefficients, the constant first."""
    return sum_scalars(c * make_symbol(name) ** k for k, c in enumerate(coefficients))


def list_coefficients(scalar: Scalar) -> list[Number]:
    """The inverse of `build_polynomial_from_coefficients`, for a scalar with one symbol at most
    and no negative power."""
    by_degree = {compute_total_degree(monomial): c for monomial, c in get_polynomial_terms(scalar).items()}
    return [by_degree.get(k, ZERO) for k in range(max(by_degree, default=0) + 1)]


def compute_total_degree(monomial: Monomial) -> int:
    return sum(e for _, e in monomial)


def get_natural_sort_key(name: str) -> list[Any]:
    """A sort key that puts x2 before x10."""
    return [[int(part) if k % 2 else part for k, part in enumerate(re.split(r"(\d+)", name))], name]


def list_symbols(scalars: Iterable[Scalar]) -> tuple[str, ...]:
    polynomials = (scalar for scalar in scalars if isinstance(scalar, Polynomial))
    names = {name for polynomial in polynomials for monomial in polynomial.terms for name, _ in monomial}
    return tuple(sorted(names, key=get_natural_sort_key))


def substitute_symbols(scalar: Scalar, values: Mapping[str, Scalar]) -> Scalar:
    """Replace the symbols by `values` simultaneously."""
    if not isinstance(scalar, Polynomial):
        return scalar
    old_names = list_symbols([scalar])
    images = [values.get(name, make_symbol(name)) for name in old_names]
    new_names = list_symbols(images)
    if new_names and _is_flint_compatible(scalar, *images):
        return convert_from_flint(
            convert_to_flint(scalar, old_names).compose(
                *(convert_to_flint(image, new_names) for image in images)
            ),
            new_names,
        )
    image_of = dict(zip(old_names, images, strict=True))
    powers = {(name, e): image_of[name] ** e for name, e in {pair for m in scalar.terms for pair in m}}
    return sum_scalars(prod((powers[pair] for pair in m), start=c) for m, c in scalar.terms.items())


def convert_to_flint(scalar: Scalar, names: Sequence[str]) -> fmpq_mpoly:
    """A rational polynomial in FLINT's type, whose k-th generator is the k-th name."""
    positions = {name: k for k, name in enumerate(names)}
    terms = {}
    for monomial, coefficient in get_polynomial_terms(scalar).items():
        exponents = [0] * len(names)
        for name, e in monomial:
            exponents[positions[name]] = e
        terms[tuple(exponents)] = coefficient
    return fmpq_mpoly_ctx.get(("v", len(names))).from_dict(terms)


def convert_from_flint(polynomial: fmpq_mpoly, names: Sequence[str]) -> Scalar:
    positions = sorted((name, k) for k, name in enumerate(names))
    terms = {
        tuple([(name, e) for name, k in positions if (e := int(exponents[k]))]): coefficient
        for exponents, coefficient in polynomial.terms()
    }
    return Polynomial(terms) if any(terms) else terms.get((), ZERO)


def _is_flint_compatible(*scalars: Scalar) -> bool:
    return all(
        isinstance(coefficient, fmpq) and all(e > 0 for _, e in monomial)
        for scalar in scalars
        for monomial, coefficient in get_polynomial_terms(scalar).items()
    )


def _multiply_monomials(first: Monomial, second: Monomial) -> Monomial:
    if not (first and second):
        return first or second
    exponents: dict[str, Any] = sum_by_key(first + second)
    return tuple(sorted(exponents.items()))
