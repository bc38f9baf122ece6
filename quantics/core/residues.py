"""Elements over a finite field, where equality is that of residues.

Eq. 3 identifies a form with a symmetric tensor by dividing each coefficient by a multinomial. If the
characteristic p is at most the degree, some multinomials can vanish and eq. 3 fails: over GF(2), x^2 + y^2 is
one square, while the identity matrix has symmetric rank 2, and x*y is no sum of squares. There a form means
its polynomial, and is compared by coefficients. A tensor always means its entries.
"""

from collections.abc import Iterable
from itertools import repeat
from operator import mul, sub

from quantics.algebra.base_field import COMPLEX, REAL, Field, FieldKind
from quantics.algebra.numbers import ZERO, map_distinct
from quantics.algebra.polynomials import Scalar
from quantics.core.element import Element, FormElement
from quantics.core.space import Index


def has_small_characteristic(element: object, field: Field) -> bool:
    """Whether `element` is a form for which eq. 3 can fail over `field`."""
    return isinstance(element, FormElement) and 0 < field.characteristic <= element.order


def classify_field(subject: object, field: Field) -> FieldKind:
    """The kind that a rule must declare to accept a claim about `subject` over `field`."""
    return FieldKind.SMALL_CHARACTERISTIC if has_small_characteristic(subject, field) else field.kind


def generate_coefficients(element: Element) -> Iterable[tuple[Index, Scalar]]:
    """The coefficients of a form, or the free entries of a tensor, by index."""
    if not isinstance(element, FormElement):
        return element.entries.items()
    return (
        (index, value * element.space.compute_multiplicity(index)) for index, value in element.entries.items()
    )


def is_defined_over(element: Element, field: Field) -> bool:
    """Whether `field` contains the coefficients of a form, or the entries of a tensor."""
    if field in (REAL, COMPLEX):
        return not element.parameters and (field == COMPLEX or element.is_real)
    # An entry in the field stays there when it is multiplied by its multinomial.
    if all(map_distinct(field.contains, element.entries.values())):
        return True
    return all(field.contains(value) for _, value in generate_coefficients(element))


def reduce_element[E: Element](element: E, field: Field) -> E:
    """The same element over `field`, with canonical coefficients. In characteristic 0 it is unchanged."""
    if not field.characteristic:
        return element
    coefficients = dict(generate_coefficients(element))
    entries = dict(zip(coefficients, map_distinct(field.reduce, coefficients.values()), strict=True))
    if isinstance(element, FormElement):
        entries = {
            index: value / element.space.compute_multiplicity(index) for index, value in entries.items()
        }
    return element if entries == element.entries else element.with_entries(entries)


def are_equal_over(first: Element, second: Element, field: Field) -> bool:
    """Whether two elements that are defined over `field` have the same space and are equal there."""
    if not field.characteristic or first.space != second.space:
        return first.has_same_entries(second)
    by_coefficients = has_small_characteristic(first, field)
    if by_coefficients != has_small_characteristic(second, field):
        return False
    if first.has_same_entries(second):
        return True
    indices = first.entries | second.entries
    differences = map(sub, *(map(side.entries.get, indices, repeat(ZERO)) for side in (first, second)))
    if by_coefficients:
        differences = map(mul, differences, map(first.space.compute_multiplicity, indices))
    return not any(map(field.reduce, filter(None, differences)))
