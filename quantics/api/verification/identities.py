"""Checks typed identities between polynomials or tensors, exactly or as a parameter tends to 0."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from quantics.algebra.base_field import COMPLEX, Field, FiniteField
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import list_symbols, make_symbol
from quantics.api.verification.result import CheckedStatement, Outcome, attach_subject
from quantics.api.verification.statements import build_statement, format_examples, select_field
from quantics.core.space import Space
from quantics.core.terms import Term
from quantics.formatting.numbers import format_monomial, format_scalar
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.parsing.identities import CoefficientKey, Identity, IdentityParser, Side
from quantics.parsing.kets import Kets, apply_bases, find_bases, merge_dimensions
from quantics.parsing.linear_forms import LinearFormTable
from quantics.parsing.parser import is_tensor_text
from quantics.parsing.tokenizer import Tokenizer
from quantics.runtime.errors import InputError, format_count
from quantics.solvers.recognition.comparison import Comparison, compare_terms
from quantics.solvers.recognition.rings import filter_nonzero_modulo

_MAX_DISPLAYED_CHARACTERS = 200


def verify_identities(
    text: str, tensor: Element | None, field: Field | None
) -> tuple[list[CheckedStatement], list[str]]:
    """Return one statement for each relation in `text`, and a note for each label.

    `tensor` is the last side of each chain of equalities.
    """
    target, declared = None, tuple[str, ...]()
    if isinstance(tensor, Form) and not is_tensor_text(text):
        target, declared = Side(str(tensor), tensor.polynomial), tensor.variables + tensor.parameters
    elif tensor is not None:
        target, declared = (
            Side(str(Tensor(tensor)), Kets(tensor.shape, tensor.get_array_entries())),
            tensor.parameters,
        )
    parser = IdentityParser.from_text(text, declared)
    identities = parser.parse_identities(text, target)
    return [_verify_identity(identity, parser.tokenizer, field) for identity in identities], parser.notes


def _verify_identity(identity: Identity, tokenizer: Tokenizer, field: Field | None) -> CheckedStatement:
    field = select_field(field, identity.modulus)
    if isinstance(field, FiniteField) and field.degree > 1:
        raise InputError(f"a typed identity is checked over prime fields only, got {field}")
    modulus = field.characteristic if field else 0
    sides = identity.left, identity.right
    exact = [side.coefficients for side in sides]
    if modulus and not all(hasattr(c, "q") and c.q % modulus for side in exact for c in side.values()):
        raise InputError(f"modulus needs rational coefficients with no factor {modulus} in a denominator")
    left, right = (_truncate_series(identity, *pair) for pair in zip(sides, exact, strict=True))
    differences = {key: left.get(key, ZERO) - right.get(key, ZERO) for key in left.keys() | right.keys()}
    # A pole is an error even if both sides have it, since the limit does not exist.
    for side, coefficients in zip(sides, (left, right), strict=True):
        differences |= {k: c for k, c in coefficients.items() if side.is_limit and _get_exponent(identity, k)}
    errors: Any = {key: x for key, x in differences.items() if x}
    prime = modulus if errors else None
    errors = filter_nonzero_modulo(errors, modulus) if modulus else errors
    is_border = [left, right] != exact
    suffix = f" modulo {prime}" * bool(prime)
    text = _format_identity(identity, _MAX_DISPLAYED_CHARACTERS) + suffix
    facts = {"characteristic": None if errors else prime or 0, "border": is_border}
    statement = CheckedStatement(True, text, "certified", "every coefficient agrees", None, facts)
    if errors:
        examples = format_examples(errors, lambda key: _format_mismatch(key, left, right))
        reason = f"the sides differ in {format_count(len(errors), 'coefficient')} ({examples})"
        facts["wrong_entries"] = len(errors)
        statement = replace(statement, valid=False, reason=reason, outcome=Outcome.FALSE)
    elif comparison := _find_decomposition(identity, tokenizer, field):
        bound = build_statement(comparison, field)
        if bound.outcome == Outcome.SIZE_LIMIT or (modulus and not bound.valid):
            statement = replace(
                statement, reason=f"{statement.reason}; no rank bound follows: {bound.reason}"
            )
        else:
            statement = replace(bound, statement=text, reason=f"{bound.statement}; {bound.reason}")
    return attach_subject(statement, _format_identity(identity, None) + suffix)


def _get_exponent(identity: Identity, key: CoefficientKey) -> int:
    return dict(key[1]).get(identity.parameter or "", 0)


def _truncate_series(identity: Identity, side: Side, coefficients: dict[CoefficientKey, Any]) -> Any:
    """Drop the powers of the parameter that vanish in the limit, or that the error term covers."""
    order = 1 if side.is_limit else identity.order
    return {key: c for key, c in coefficients.items() if not order or _get_exponent(identity, key) < order}


def _format_identity(identity: Identity, max_length: int | None) -> str:
    sides, parameter, order = (identity.left, identity.right), identity.parameter, identity.order
    texts = [
        " ".join(side.text.replace("&", " " if "matrix" not in side.text else "&").split()) for side in sides
    ]
    texts = [text if text == text[:max_length] else f"{text[:max_length]} ..." for text in texts]
    having = [side.is_limit for side in sides if parameter and side.has_symbol(parameter)]
    if having == [True] and not order:
        order = 1
    elif parameter:
        texts = [
            f"lim_{{{parameter} -> 0}} " * side.is_limit + text
            for side, text in zip(sides, texts, strict=True)
        ]
    return " = ".join(texts) + (
        f" + O({format_monomial([(parameter, order)])})" if parameter and order else ""
    )


def _format_mismatch(
    key: CoefficientKey, left: dict[CoefficientKey, Any], right: dict[CoefficientKey, Any]
) -> str:
    index, monomial = key
    entry = "⊗".join(index) if index and isinstance(index[0], str) else f"entry {list(index)}" * bool(index)
    name = " ".join(filter(None, [format_monomial(monomial), entry])) or "1"
    values = [format_scalar(side.get(key, ZERO)) for side in (left, right)]
    if values[0] == values[1]:
        return f"{name} has no limit"
    return f"{name} has {values[0]} on the left and {values[1]} on the right"


def _find_decomposition(identity: Identity, tokenizer: Tokenizer, field: Field | None) -> Comparison | None:
    """Return the shortest reading of one side as rank-one terms whose sum, or limit, is the other side."""
    comparisons = []
    for side, other in (identity.left, identity.right), (identity.right, identity.left):
        with suppress(InputError):
            comparisons.append(_compare_sides(identity, side, other, tokenizer, field))
    valid = [comparison for comparison in comparisons if comparison and comparison.holds]
    return min(valid, key=lambda comparison: len(comparison.terms), default=None)


def _compare_sides(
    identity: Identity, side: Side, other: Side, tokenizer: Tokenizer, field: Field | None
) -> Comparison | None:
    element: Element
    if isinstance(other.value, Kets):
        dimensions = merge_dimensions([value for value in (side.value, other.value) if value])
        bases = find_bases(other.value.terms)
        kets = apply_bases(Kets(dimensions, other.value.terms), bases)
        element = Tensor.build_unchecked(Space(kets.shape), kets.terms)
        labels: list[Any] = bases or [range(n) for n in kets.shape]
        table = LinearFormTable(())
    else:
        element = Form(
            other.value, [name for name in list_symbols([other.value]) if name != identity.parameter]
        )
        labels, table = [element.variables], LinearFormTable(element.variables)
    # With an error of O(e^k), both sides are divided by e^(k-1).
    scale = (
        make_symbol(identity.parameter) ** (1 - identity.order)
        if identity.parameter and identity.order
        else ONE
    )
    element, terms = element.scale(scale), []
    for keys, weight in table.collect_products(table.evaluate_lexemes(tokenizer.tokenize(side.text))).items():
        if len(keys) != element.order or (isinstance(element, Form) and len(set(keys)) > 1):
            return None
        forms = [table.get_form(key) for key in keys[: len(labels)]]
        if any(label not in axis for form, axis in zip(forms, labels, strict=True) for label in form):
            return None
        vectors = [
            [form.get(label, ZERO) for label in axis] for form, axis in zip(forms, labels, strict=True)
        ]
        terms.append(Term(weight * scale, vectors))
    return (
        compare_terms(Decomposition.build_unchecked(element, terms), element, field=field or COMPLEX)
        if terms and not element.parameters
        else None
    )
