"""Statements and verdicts, and the wording of the proofs behind any answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from quantics.api.report import Report
from quantics.checker.certificate import Certificate, ExplainableProofs
from quantics.checker.claims import Claim
from quantics.checker.rule import Proof
from quantics.formatting.rich_text import format_formula
from quantics.runtime.documented import Documented
lazy from quantics.objects.element import Element


class UndecidedError(ValueError):
    """A single value was requested from an answer whose bounds do not determine one."""


class ProvedResult(ExplainableProofs, Documented):
    """An answer that has a proof.

    Attributes
    ----------
    certificate : Certificate
        The proofs, which can be saved and verified.
    standing : {"certified", "cited"}
        Whether a proof quotes a published result.

    Methods
    -------
    explain_proof
        The whole argument as text.
    to_json
        The answer as a dict for `json.dumps`.
    """

    @property
    def proofs(self) -> tuple[Proof, ...]:
        raise NotImplementedError

    @property
    def certificate(self) -> Certificate:
        return Certificate(self.proofs)

    @property
    def standing(self) -> str:
        return compute_standing(self.proofs)


@dataclass(frozen=True)
class Statement(Documented):
    """One thing that was checked.

    Attributes
    ----------
    valid : bool
        Whether the statement was shown.
    statement, reason : str
        What it says, and why it holds or fails.
    standing : {"certified", "cited", "numerical"}
        What it rests on.
    facts : dict
        Further fields of its JSON form.

    Methods
    -------
    to_json
        The statement as a dict for `json.dumps`.
    """

    valid: bool
    statement: str
    standing: str
    reason: str = ""
    proof: Proof | None = None
    facts: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_proof(cls, proof: Proof) -> Statement:
        return cls(True, format_claim(proof.claim), proof.standing, format_reason(proof), proof)

    def to_json(self) -> dict[str, Any]:
        record = {"valid": self.valid, "statement": self.statement, "standing": self.standing}
        return record | {"reason": self.reason} | self.facts


class Verdict(ExplainableProofs, Report):
    """The answer to a yes-or-no question. `bool()` raises a ValueError if it is unknown.

    Attributes
    ----------
    answer : bool or None
        None stands for unknown.
    statements : tuple of Statement
        What was checked.
    certificate : Certificate or None
        The proofs of the statements, if they have any.
    standing : {"certified", "cited"} or None
        Whether a proof quotes a published result.
    notes : tuple of str
        Printed lines that prove nothing.

    Methods
    -------
    explain_proof
        The whole argument as text.
    to_json
        The verdict as a dict for `json.dumps`.
    """

    def __init__(
        self,
        answer: bool | None,
        headline: str,
        statements: Iterable[Statement] = (),
        notes: Iterable[str] = (),
    ) -> None:
        self.answer, self.headline = answer, headline
        self.statements, self.notes = tuple(statements), tuple(notes)

    @property
    def is_decided(self) -> bool:
        return self.answer is not None

    @property
    def proofs(self) -> tuple[Proof, ...]:
        return tuple(statement.proof for statement in self.statements if statement.proof)

    @property
    def certificate(self) -> Certificate | None:
        return Certificate(self.proofs) if self.proofs else None

    @property
    def standing(self) -> str | None:
        return compute_standing(self.proofs) if self.proofs else None

    def format_details(self) -> list[str]:
        """The lines under the headline."""
        lines = [
            ("" if s.valid else "NOT SHOWN: ") + s.statement + f"\n  {s.reason}" * bool(s.reason)
            for s in self.statements
        ]
        return [*lines, *self.notes]

    def to_json(self) -> dict[str, Any]:
        statements = [statement.to_json() for statement in self.statements]
        return {
            "answer": self.answer,
            "stop_reason": self.stop_reason,
            "summary": self.headline,
            "statements": statements,
            "notes": self.notes,
        }

    def __bool__(self) -> bool:
        if self.answer is None:
            raise UndecidedError(f"the answer is not known: {self.headline}")
        return self.answer


def compute_standing(proofs: Iterable[Proof]) -> str:
    return "cited" if any(proof.standing == "cited" for proof in proofs) else "certified"


def list_references(proof: Proof) -> list[str]:
    return list(dict.fromkeys(key for step in proof.steps() for key in step.references))


def format_title(element: Element) -> str:
    """Return the first line of an answer: `element`, and a description of its space and its parsing."""
    return format_formula(element) + f"    {describe_input(element)}"


def format_claim(claim: Claim) -> str:
    """`str(claim)`, with its subject marked as a formula if that is an element."""
    if not isinstance(subject := claim.subject, Element):
        return str(claim)
    text = ""
    for part in claim.build_sentence():
        if getattr(part, "value", None) is claim.subject:
            text += format_formula(subject, 12) + f" ({subject.describe()})"
        else:
            text += str(getattr(part, "value", part))
    return text


def describe_input(element: Element) -> str:
    return element.describe() + f", reading {element.reading}" * bool(str(element.reading))


def format_reason(proof: Proof) -> str:
    """The reason in words. A cited result says so, with its keys in the bibliography."""
    citation = f" [cited: {', '.join(list_references(proof))}]" * (proof.standing == "cited")
    return proof.reason + citation + " [model-written proof, not refereed]" * proof.is_unrefereed


def summarize_proof(proof: Proof) -> dict[str, Any]:
    rules = list(dict.fromkeys(step.rule for step in proof.steps() if step.own_reason))
    return {
        "rules": rules,
        "reason": proof.reason,
        "standing": proof.standing,
        "unrefereed": proof.is_unrefereed,
        "references": list_references(proof),
    }
