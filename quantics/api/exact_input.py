"""Validation of the input of the exact questions."""

from typing import Any

from quantics.algebra.base_field import REAL, REAL_OR_COMPLEX, Field, FiniteField
from quantics.algebra.modular import is_word_prime
from quantics.algebra.polynomials import GENERATOR_NAME, make_symbol
from quantics.api.rounded_input import reject_rounded_input
from quantics.core.element import FormElement
from quantics.core.residues import generate_coefficients, is_defined_over
from quantics.objects.conversion import convert_to_element
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.errors import InputError, format_value


def get_term_field(data: Any) -> FiniteField | None:
    """The finite field of a decomposition, or that of the modulus in its file. None for any other `data`."""
    if not isinstance(data, Decomposition):
        return None
    if (modulus := getattr(data, "modulus", None)) and not is_word_prime(modulus):
        raise InputError(f"the modulus in the file must be a prime below 2^63, got {format_value(modulus)}")
    return FiniteField(modulus) if modulus else data.field


def convert_finite_terms(data: Any, field: Field) -> Any:
    """Map terms over a finite field into `field`, which must extend it. Other `data` is unchanged."""
    term_field = get_term_field(data)
    return data.convert_to_field(term_field).convert_to_field(field) if term_field else data


def convert_over_field(data: Any, field: Field, symmetric: Any, exact: bool) -> Element:
    """Convert `data` to an element. Terms over a finite field have a sum only over its extensions."""
    return convert_to_element(convert_finite_terms(data, field), symmetric, exact=exact)


def require_entries_in_field(field: Field, element: Element) -> None:
    if field == REAL and not element.is_real:
        raise InputError('field="R" needs real entries, but the input has one that is not real')
    if field.kind in REAL_OR_COMPLEX:
        return
    if not is_defined_over(element, field):
        value = next(value for _, value in generate_coefficients(element) if not field.contains(value))
        hint = "; give each parameter a value with subs" if element.parameters else ""
        raise InputError(
            f'field="{field}" needs numbers in that field, but the input has {format_value(value)}{hint}'
        )
    if (
        isinstance(element, FormElement)
        and GENERATOR_NAME in element.variables
        and field.contains(make_symbol(GENERATOR_NAME))
    ):
        raise InputError(
            f"{GENERATOR_NAME} names the generator of {field}, so it cannot be one of the variables "
            f"{', '.join(element.variables)}; list the others with variables= (--variables)"
        )


def require_defined_quantity(field: Field, quantity: str) -> None:
    if quantity == "border_rank" and field.kind not in REAL_OR_COMPLEX:
        raise InputError(f'the border rank needs field="R" or "C", where limits exist, got "{field}"')


def require_exact_numbers(field: Field, element: Element, purpose: str = "this question") -> None:
    if element.parameters and not field.characteristic:
        raise InputError(f"{purpose} needs numbers: give {element.parameters[0]} a value with subs")
    require_entries_in_field(field, element)
    reject_rounded_input(element)
