"""Exact numbers: FLINT's rationals, and algebraic numbers with arithmetic across different fields."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import Any

from flint import acb, arb, fmpq, fmpq_poly, fmpz

from quantics.algebra.display import represent_scalar
from quantics.algebra.limits import BASE_BITS, MAX_COMPOSITUM_DEGREE
from quantics.runtime.errors import InputError
lazy from quantics.algebra.number_fields import (
    FieldTooLarge,
    NumberField,
    compute_compositum,
    list_embeddings,
    locate_root,
)
lazy from quantics.runtime.global_state import use_flint_precision

ZERO, ONE = fmpq(0), fmpq(1)
_RATIONAL_TYPES = (fmpq, int, fmpz)


class Algebraic:
    """An irrational number, as a polynomial in the generator of a field. Rational results are `fmpq`.

    >>> (1 + compute_square_root(2)) * (compute_square_root(2) - 1)
    1
    >>> compute_square_root(2) * compute_square_root(-3) == compute_square_root(-6)
    True
    """

    def __init__(self, field: NumberField, polynomial: fmpq_poly) -> None:
        self.field, self.polynomial = field, polynomial

    def _combine(self, other: Any, operation: Callable[[Any, Any], fmpq_poly]) -> Any:
        if isinstance(other, _RATIONAL_TYPES):
            return build_field_element(self.field, operation(self.polynomial, other))
        if not isinstance(other, Algebraic):
            return NotImplemented
        if other.field is self.field or other.field == self.field:
            return build_field_element(self.field, operation(self.polynomial, other.polynomial))
        joint, a, b = compute_compositum(self.field, other.field)
        return build_field_element(joint, operation(self.polynomial(a), other.polynomial(b)))

    def __add__(self, other: Any) -> Any:
        return self._combine(other, fmpq_poly.__add__)

    def __sub__(self, other: Any) -> Any:
        return self._combine(other, fmpq_poly.__sub__)

    def __mul__(self, other: Any) -> Any:
        return self._combine(other, fmpq_poly.__mul__)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Algebraic:
        return Algebraic(self.field, -self.polynomial)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    @cached_property
    def inverse(self) -> Algebraic:
        return Algebraic(self.field, self.field.invert_value(self.polynomial))

    def __truediv__(self, other: Any) -> Any:
        return self * (ONE / other)

    def __rtruediv__(self, other: Any) -> Any:
        return self.inverse * other

    def __pow__(self, exponent: int) -> Number:
        return compute_power(self, exponent) if exponent >= 0 else compute_power(self.inverse, -exponent)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Algebraic):
            return False
        if self.field == other.field:
            return bool(self.polynomial == other.polynomial)
        return (
            enclose_number(self).overlaps(enclose_number(other))
            and self.generated_field == other.generated_field
        )

    def __hash__(self) -> int:
        return hash(tuple(self.minimal_polynomial.coeffs()))

    @cached_property
    def minimal_polynomial(self) -> fmpq_poly:
        return self.field.minimal_polynomial(self.polynomial)

    @cached_property
    def generated_field(self) -> NumberField:
        """The field whose generator is this number."""
        return locate_root(self.minimal_polynomial, lambda bits: enclose_number(self, bits))

    def __complex__(self) -> complex:
        return complex(enclose_accurately(self, 60))

    def __float__(self) -> float:
        if not is_real(self):
            raise TypeError(f"{self} is not real")
        return complex(self).real

    def __repr__(self) -> str:
        return represent_scalar(self)


type Number = "fmpq | Algebraic"


def build_field_element(field: NumberField, polynomial: fmpq_poly) -> Number:
    """The polynomial's value at the field's generator."""
    if polynomial.degree() >= field.degree:
        polynomial %= field.modulus
    return Algebraic(field, polynomial) if polynomial.degree() > 0 else polynomial[0]


def map_distinct(function: Callable[[Any], Any], scalars: Collection[Any]) -> list[Any]:
    """Apply `function` to `scalars`, once for each distinct object. Entries often share a few objects."""
    images = {key: function(x) for key, x in dict(zip(map(id, scalars), scalars, strict=True)).items()}
    return list(map(images.get, map(id, scalars)))


def compute_power(base: Any, exponent: int) -> Any:
    """A power with a nonnegative `exponent`, by repeated squaring."""
    result = ONE
    for bit in bin(exponent)[2:]:
        result = result * result * base if bit == "1" else result * result
    return result


def find_common_field(numbers: Iterable[Any], max_degree: int = MAX_COMPOSITUM_DEGREE) -> NumberField | None:
    """A field of degree at most `max_degree` that contains `numbers`, or None if all are rational."""
    joint = None
    for field in dict.fromkeys(x.field for x in numbers if isinstance(x, Algebraic)):
        joint = field if joint is None or joint == field else compute_compositum(joint, field)[0]
        if joint.degree > max_degree:
            raise FieldTooLarge(
                f"the numbers need a field of degree {joint.degree} or more, past the limit of {max_degree}"
            )
    return joint


def compute_field_degree(numbers: Iterable[Number]) -> int:
    field = find_common_field(numbers)
    return field.degree if field else 1


def compute_field_coordinates(number: Number, field: NumberField) -> fmpq_poly:
    """A number of the field as a polynomial in its generator."""
    if not isinstance(number, Algebraic):
        return fmpq_poly([number])
    if number.field == field:
        return number.polynomial
    joint, _, generator = compute_compositum(field, number.field)
    if joint != field:
        raise ArithmeticError("the field does not hold the number's field")
    return number.polynomial(generator) % field.modulus


def enclose_number(number: Number, bits: int = BASE_BITS) -> acb:
    """An enclosure of `number`, computed at precision `bits`."""
    if isinstance(number, Algebraic):
        return number.field.enclose_value(number.polynomial, bits)
    with use_flint_precision(bits):
        return acb(number)


def enclose_accurately(number: Number, bits: int) -> acb:
    """An enclosure of `number` with a relative accuracy of `bits` bits."""
    working_bits = BASE_BITS
    while (enclosure := enclose_number(number, working_bits)).rel_accuracy_bits() < bits:
        working_bits *= 2
    return enclosure


def is_real(number: Number) -> bool:
    if not isinstance(number, Algebraic) or number.field.is_real:
        return True
    return enclose_number(number).imag.contains(0) and number.generated_field.is_real


def compute_sign(number: Number) -> int:
    """The sign of a real number."""
    if not is_real(number):
        raise ArithmeticError("a number that is not real has no sign")
    value = enclose_accurately(number, 8).real if isinstance(number, Algebraic) else number
    return (value > 0) - (value < 0)


def conjugate_number(number: Number) -> Number:
    if not isinstance(number, Algebraic) or number.field.is_real:
        return number
    field = number.field
    conjugate_field = locate_root(
        field.modulus, lambda bits: field.enclose_generator(bits).conjugate(exact=True)
    )
    conjugate_field.radicands.update(field.radicands)
    image = (
        get_field_generator(conjugate_field)
        if field.degree == 2
        else Algebraic(conjugate_field, fmpq_poly([0, 1]))
    )
    return build_field_element(image.field, number.polynomial(image.polynomial))


@lru_cache(maxsize=1024)
def get_field_generator(field: NumberField) -> Number:
    """The field's generator. A quadratic one is written with the square root of an integer."""
    element = build_field_element(field, fmpq_poly([0, 1]))
    if field.degree != 2:
        return element
    centre = -field.coefficients[1] / 2
    offset = compute_square_root(centre**2 - field.coefficients[0])
    return centre + offset if centre + offset == element else centre - offset


def compute_square_root(number: Any) -> Number:
    """The principal square root."""
    if isinstance(number, Algebraic):
        return compute_nth_root(number, 2)
    number = fmpq(number)
    if not number:
        return ZERO
    # Large square factors may stay under the root: finding them all would need a full factorisation.
    coefficient, radicand = fmpq(1, number.q), -1 if number < 0 else 1
    integer = abs(number.p * number.q)
    # factor_smooth tests what is left for primality, which takes seconds at thousands of digits.
    for factor, exponent in (
        integer.factor_smooth(16) if integer.bit_length() < 2000 else integer.factor(trial_limit=6542)
    ):
        if factor.is_square():
            factor, exponent = factor.isqrt(), 2 * exponent
        coefficient, radicand = (
            coefficient * factor ** (exponent // 2),
            radicand * int(factor) ** (exponent % 2),
        )
    return (
        coefficient
        if radicand == 1
        else coefficient * Algebraic(_build_quadratic_field(radicand), fmpq_poly([0, 1]))
    )


@lru_cache(maxsize=1024)
def _build_quadratic_field(radicand: int) -> NumberField:
    field = locate_root(fmpq_poly([-radicand, 0, 1]), lambda bits: acb(radicand).sqrt())
    field.radicands.add(radicand)
    return field


def compute_nth_root(number: Number, n: int) -> Number:
    """The principal n-th root."""
    if not number:
        return ZERO
    minimal = number.minimal_polynomial if isinstance(number, Algebraic) else fmpq_poly([-number, 1])
    real = is_real(number)

    def enclose_root(bits: int) -> acb:
        value = enclose_accurately(number, bits)
        with use_flint_precision(bits):
            # An imaginary part of exactly zero selects the principal branch for a negative number.
            return (acb(value.real) if real else value).root(n)

    return get_field_generator(locate_root(minimal(fmpq_poly([0, 1]) ** n), enclose_root))


def compute_root_of_unity(n: int, k: int = 1) -> Number:
    """exp(2 pi i k / n)."""
    return (
        compute_nth_root(-ONE, n) ** (2 * k % (2 * n)) if n % 2 else compute_nth_root(-ONE, n // 2) ** (k % n)
    )


def find_nearest_root_field(polynomial: fmpq_poly, point: Number) -> NumberField:
    """The field of the root nearest to a point. Every other root must be at least twice as far."""
    candidates = list_embeddings(polynomial) if polynomial.degree() > 0 else []
    for bits in (BASE_BITS << k for k in range(9) if candidates):
        with use_flint_precision(bits):
            distances = [
                abs(field.enclose_generator(bits) - enclose_number(point, bits)) for field in candidates
            ]
            for k, distance in enumerate(distances):
                if all(2 * distance < other for other in distances[:k] + distances[k + 1 :]):
                    return candidates[k]
            if all(distance.rel_accuracy_bits() > 20 for distance in distances):
                break
    raise InputError("the approximate value does not single out one root of the polynomial; give more digits")


@lru_cache(maxsize=1024)
def compute_isolating_point(field: NumberField) -> tuple[fmpq, fmpq]:
    """The real and imaginary part of a short decimal from which `find_nearest_root_field` finds
    the field again."""
    digits = 3
    while True:
        centre = field.enclose_generator(BASE_BITS * 2 ** (digits // 8).bit_length())
        parts = [
            fmpq((get_midpoint(part) * 10**digits).round(), 10**digits) for part in (centre.real, centre.imag)
        ]
        try:
            if find_nearest_root_field(field.modulus, parts[0] + parts[1] * compute_square_root(-1)) == field:
                return parts[0], parts[1]
        except InputError:
            pass
        digits *= 2


def get_midpoint(interval: arb) -> fmpq:
    mantissa, exponent = interval.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)
