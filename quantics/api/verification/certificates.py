"""Checks the statements of a certificate."""

from typing import Any

from quantics.algebra.base_field import Field
from quantics.api.results import format_claim, format_reason, list_references
from quantics.api.verification.result import CheckedStatement, Outcome, attach_subject
from quantics.checker.certificate import check_certificate
from quantics.checker.outcomes import Failure
from quantics.core.residues import are_equal_over, has_small_characteristic, is_defined_over
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.errors import format_count


def verify_certificate(
    data: Any, tensor: Any, field: Field | None, notes: list[str]
) -> list[CheckedStatement]:
    """Check the JSON `data` of a certificate. Each statement must be about any given `tensor`.

    If there is a statement over `field`, the valid ones over other fields are only counted in `notes`.
    """
    statements, subject_texts, omitted_fields = [], dict[int, str | None](), []
    outcomes = list(check_certificate(data))
    has_field = any(outcome.claim.field == field for outcome in outcomes)
    for outcome in outcomes:
        text, subject = format_claim(outcome.claim), outcome.claim.subject
        if isinstance(outcome, Failure):
            statement = CheckedStatement(
                False, text, "certified", outcome.cause, outcome=Outcome.from_failure(outcome)
            )
        elif tensor is not None and not _is_about(subject, tensor, outcome.claim.field):
            reason = "its proof is valid, but its subject is not the given tensor"
            statement = CheckedStatement(False, text, outcome.standing, reason)
        elif field not in (None, outcome.claim.field):
            if has_field:
                omitted_fields.append(outcome.claim.field)
                continue
            statement = CheckedStatement(
                False, text, outcome.standing, f"its proof is valid, but its field is not {field}"
            )
        else:
            facts: dict[str, Any] = (
                {"references": list_references(outcome)} if outcome.standing == "cited" else {}
            )
            facts |= {"unrefereed": True} if outcome.is_unrefereed else {}
            statement = CheckedStatement(True, text, outcome.standing, format_reason(outcome), outcome, facts)
        statements.append(
            attach_subject(statement, subject_texts.get(id(subject)) or subject).describe_subject()
        )
        subject_texts[id(subject)] = statements[-1].subject
    if omitted_fields:
        count, names = (
            format_count(len(omitted_fields), "statement"),
            ", ".join(dict.fromkeys(omitted_fields)),
        )
        notes.append(f"left out {count} over {names}, since the given field is {field}")
    return statements


def _is_about(subject: Any, tensor: Any, field: Field) -> bool:
    element = subject.expand() if isinstance(subject, Decomposition) else subject
    if not isinstance(element, Element) or not isinstance(tensor, Element):
        return False
    # In small characteristic, a form and the tensor with the same entries can have different ranks.
    if has_small_characteristic(element, field) != has_small_characteristic(tensor, field):
        return False
    has_residues = field.characteristic and element.axes == tensor.axes and is_defined_over(tensor, field)
    if has_residues and are_equal_over(element, tensor, field):
        return True
    return element == tensor or (
        element.shape == tensor.shape and element.get_array_entries() == tensor.get_array_entries()
    )
