"""Turns the comparison of terms with a target into a statement, with the checker's proof if it holds."""

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from quantics.algebra.base_field import REAL, Field, FiniteField
from quantics.algebra.modular import is_word_prime
from quantics.algebra.numbers import ZERO
from quantics.algebra.polynomials import Scalar, get_polynomial_terms
from quantics.api.verification.result import CheckedStatement, Outcome, attach_subject
from quantics.checker.claims import format_rank_name
from quantics.checker.outcomes import Failure
from quantics.core.space import Index
from quantics.formatting.numbers import format_monomial, format_scalar
from quantics.formatting.tensors import truncate_numbers
from quantics.objects.form import Form
from quantics.parsing.field_names import parse_field
from quantics.runtime.errors import InputError, format_count, format_value, validate_integer
from quantics.solvers.recognition.comparison import Comparison
from quantics.solvers.recognition.rings import filter_nonzero_modulo, find_common_primes

MAX_DISPLAYED_ERRORS = 3


def build_statement(comparison: Comparison, field: Field | None = None, label: str = "") -> CheckedStatement:
    """State whether the terms give the target. `field` is the one that `compare_terms` was given."""
    coefficients, target, count = comparison.coefficients, comparison.target, len(comparison.terms)
    is_valid, prime, ring = comparison.holds, comparison.prime, coefficients.ring
    domain, reasons = f"modulo {prime} only" if prime else f"over {ring}", []
    if isinstance(field, FiniteField):
        modulus = field.characteristic
        if not coefficients.are_rational or not all(map(_is_rational, target.element.entries.values())):
            raise InputError(f"a check over {field} needs rational coefficients, got the ring {ring}")
        in_field = f"modulo {modulus}" if field.degree == 1 else f"over {field}"
        if not coefficients.is_reducible_modulo(modulus):
            reasons.append(
                f"a coefficient has {modulus} in its denominator"
                + f"; it holds over {ring}" * (not comparison.errors)
            )
            is_valid, domain = False, in_field
        elif not is_valid:
            domain, reasons = (
                in_field,
                [_format_errors(comparison, comparison.filter_errors(field), in_field)],
            )
        elif field.degree > 1:
            domain = in_field
        elif not prime:
            domain += f", and so {in_field}"
    elif field is not None and not all(map(field.contains, coefficients.numbers)):
        is_valid, domain, reasons = (
            False,
            f"over {field}",
            [f"the coefficients generate {ring}, which is not in {field}"],
        )
    is_extension = isinstance(field, FiniteField) and field.degree > 1
    if comparison.errors and not reasons and not is_extension:
        reasons += [_format_errors(comparison, comparison.errors, f"over {ring}", has_examples=not is_valid)]
        reasons += [] if is_valid else _build_modular_hints(comparison)
    facts: dict[str, Any] = {"name": label} if label else {}
    facts |= target.facts | {"terms": count, "border": comparison.parameter is not None}
    facts |= {"characteristic": (prime or 0) if is_valid else None, "wrong_entries": len(comparison.errors)}
    facts |= {"ring": (str(field) if is_extension else f"Z/{prime}" if prime else ring) if is_valid else None}
    text = (
        f"{label}: " * bool(label)
        + f"{format_count(count, 'term')} give{'s' * (count == 1)} {target.name} {domain}"
    )
    if comparison.parameter:
        facts["order"] = _compute_pole_order(comparison)
        text += f" as {comparison.parameter} -> 0, a border scheme of order {facts['order']}"
    proof = comparison.check_bound(field) if is_valid else None
    if isinstance(proof, Failure):
        facts |= {"characteristic": None, "ring": None}
        return CheckedStatement(
            False, text, "certified", proof.cause, None, facts, Outcome.from_failure(proof)
        )
    if proof:
        name = format_rank_name(target.element.space, proof.claim.quantity)
        fields = "R and C" if proof.claim.field == REAL else proof.claim.field
        reasons.append(f"so its {name} is at most {count} over {fields}")
    reasons += [target.layout.name] if target.layout else []
    terms = comparison.oriented_terms if is_valid else None
    statement = CheckedStatement(is_valid, text, "certified", "; ".join(reasons), proof, facts, terms=terms)
    return attach_subject(statement, target.element)


def select_field(field: Any, modulus: Any) -> Field | None:
    """Return the field that the arguments `field` and `modulus` name, or None if both are None."""
    field = None if field is None else parse_field(field)
    if modulus is None:
        return field
    if not is_word_prime(modulus := validate_integer("modulus", modulus)):
        raise InputError(f"modulus must be a prime below 2^63, got {format_value(modulus)}")
    if field is not None and field.characteristic != modulus:
        raise InputError(f"the modulus {modulus} contradicts the field {field}")
    return field or FiniteField(modulus)


def format_examples[K: tuple[Any, ...]](keys: Collection[K], format_key: Callable[[K], str]) -> str:
    """Format the first few of the sorted `keys`, separated by commas."""
    examples = list(map(format_key, heapq.nsmallest(MAX_DISPLAYED_ERRORS, keys)))
    return truncate_numbers(", ".join(examples + ["..."] * (len(keys) > len(examples))), False)


def _is_rational(value: Scalar) -> bool:
    return all(hasattr(c, "denominator") for c in get_polynomial_terms(value).values())


def _build_modular_hints(comparison: Comparison) -> list[str]:
    coefficients = comparison.coefficients
    if primes := list(
        filter(coefficients.is_reducible_modulo, find_common_primes(comparison.errors.values()))
    ):
        return [f"it is right modulo {primes[0]}: if that is all it claims, pass the modulus"]
    odd_errors = filter_nonzero_modulo(comparison.errors, 2)
    is_informative = coefficients.are_residues(2) and len(odd_errors) < len(comparison.errors)
    return [_format_errors(comparison, odd_errors, "modulo 2")] if is_informative else []


def _format_errors(
    comparison: Comparison, errors: Mapping[Index, Scalar], domain: str, has_examples: bool = True
) -> str:
    summary = f"{format_count(len(errors), 'entry')} {'is' if len(errors) == 1 else 'are'} wrong {domain}"
    examples = format_examples(errors, lambda index: _format_error(comparison, index, errors[index]))
    return summary + f" ({examples})" * has_examples


def _format_error(comparison: Comparison, scheme_index: Index, error: Scalar) -> str:
    target = comparison.target
    element, index = (
        target.element,
        target.layout.to_target_index(scheme_index) if target.layout else scheme_index,
    )
    name, scale = f"entry {list(element.permute_to_array_order(index))}", 1
    if target.row_names:
        first, second, output = (names[k] for names, k in zip(target.row_names, scheme_index, strict=True))
        name = f"{first}*{second} in {output}"
    elif isinstance(element, Form):
        name = format_monomial((element.variables[k], index.count(k)) for k in sorted(set(index)))
        scale = element.space.compute_multiplicity(index)
    elif target.facts.get("product") == "matrix":
        n, m, p = target.facts["size"]
        cells = (divmod(i, width) for i, width in zip(index, (m, p, n), strict=True))
        separator = "_" * (max(n, m, p) > 9)
        name = "*".join(
            f"{letter}{i + 1}{separator}{j + 1}" for letter, (i, j) in zip("abc", cells, strict=True)
        )
    expected = element.entries.get(index, ZERO)
    return f"{name} has {format_scalar((expected + error) * scale)} for {format_scalar(expected * scale)}"


def _compute_pole_order(comparison: Comparison) -> int:
    """Return the highest power of 1/e in a term."""

    def get_min_exponent(scalars: Iterable[Scalar]) -> int:
        monomials = (monomial for x in scalars if x for monomial in get_polynomial_terms(x))
        return min((dict(monomial).get(str(comparison.parameter), 0) for monomial in monomials), default=0)

    degrees = comparison.terms.space.degrees
    pole_orders = (
        -get_min_exponent([term.weight])
        - sum(d * get_min_exponent(vector) for d, vector in zip(degrees, term.vectors, strict=True))
        for term in comparison.terms.terms()
    )
    return max([0, *pole_orders])
