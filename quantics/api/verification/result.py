"""The result of `verify`: one checked statement for each claim, each with its outcome."""

import hashlib
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, reduce
from typing import Any

from quantics.api.results import Statement, Verdict
from quantics.checker.outcomes import Failure, FailureKind
from quantics.checker.rule import Proof
from quantics.formatting.terminal import escape_control_characters
from quantics.runtime.budget import StopReason
lazy from quantics.objects.decomposition import Decomposition
lazy from quantics.solvers.construction import build_decomposition
lazy from quantics.solvers.provenance import is_constructive

SUBJECT_HINT = "--show-subject, or statement.subject, shows it whole"


class Outcome(StrEnum):
    """The outcome of one check. Only FALSE shows that a statement, or its proof, is wrong."""

    VERIFIED = "verified"
    FALSE = "false"
    SIZE_LIMIT = "size_limit"
    TIMEOUT = "timeout"
    INTERNAL_ERROR = "internal_error"

    @classmethod
    def from_failure(cls, failure: Failure) -> Outcome:
        return cls.FALSE if failure.kind == FailureKind.FALSE_STEP else cls(failure.kind)


@dataclass(frozen=True)
class CheckedStatement(Statement):
    """A statement with the outcome of its check.

    Attributes
    ----------
    outcome : {"verified", "false", "size_limit", "timeout", "internal_error"}
        The result of the check.
    terms : Decomposition or None
        The terms that the statement is about, if any.
    subject : str or None
        The whole text of the subject, where the statement abbreviates it. `facts["subject_sha256"]` is the
        digest of that text in UTF-8.
    """

    outcome: Outcome = Outcome.VERIFIED
    terms: Any = None
    # An object until `describe_subject` formats it.
    subject: Any = None
    # The pickle of `proof` and `terms`, which replaces them in a statement from a worker.
    evidence: bytes | None = None

    def __post_init__(self) -> None:
        if not self.valid and self.outcome == Outcome.VERIFIED:
            object.__setattr__(self, "outcome", Outcome.FALSE)

    def describe_subject(self) -> CheckedStatement:
        """Return a copy with the text of `subject` and its digest. This can cost as much as the check."""
        if (text := self.subject) is None or "subject_sha256" in self.facts:
            return self
        if not isinstance(text, str):
            variables = getattr(text, "variables", None)
            text = f"{text.format_text()} in {text.space}" + (f", {' '.join(variables)}" if variables else "")
        facts = {"subject_sha256": hashlib.sha256(text.encode()).hexdigest(), "subject_hint": SUBJECT_HINT}
        return replace(self, subject=text, facts=self.facts | facts)

    def pack_evidence(self) -> CheckedStatement:
        """Return a copy that can be unpickled without running any rule again."""
        evidence = pickle.dumps((self.proof, self.terms))
        return replace(self.describe_subject(), proof=None, terms=None, evidence=evidence)

    def unpack_evidence(self) -> CheckedStatement:
        """Invert `pack_evidence`. Unpickling the proof runs its rules in this process."""
        if self.evidence is None:
            return self
        proof, terms = pickle.loads(self.evidence)
        return replace(self, proof=proof, terms=terms, evidence=None)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"outcome": str(self.outcome)}

    def format_text(self) -> str:
        prefixes = {Outcome.VERIFIED: "", Outcome.FALSE: "FAILS: "}
        prefix = prefixes.get(self.outcome, f"NOT CHECKED ({self.outcome.replace('_', ' ')}): ")
        lines = [prefix + self.statement] + [f"  {self.reason}"] * bool(self.reason)
        if self.subject is not None:
            lines.append(
                f"  the subject is abbreviated; SHA-256 {self.facts['subject_sha256']}; {SUBJECT_HINT}"
            )
        # Unlike str.join, + keeps the formula marks of a RichText.
        return reduce(lambda text, line: text + "\n" + line, map(escape_control_characters, lines))


def attach_subject(statement: CheckedStatement, subject: Any) -> CheckedStatement:
    """Attach the whole `subject`, a text or an object, if `statement` abbreviates it."""
    return replace(statement, subject=subject) if "..." in statement.statement else statement


def _format_trust(statements: Sequence[CheckedStatement]) -> str:
    """Name what the valid `statements` rest on besides computation."""
    cited = [s.facts["references"] for s in statements if "references" in s.facts]
    unrefereed_count = sum("unrefereed" in s.facts for s in statements)
    keys = ", ".join(dict.fromkeys(key for references in cited for key in references))
    bases = {f"cited results: {keys}": len(cited), "a model-written proof, not refereed": unrefereed_count}
    parts = [f"{count} rest{'s' * (count == 1)} on {basis}" for basis, count in bases.items() if count]
    return f" ({'; '.join(parts)})" if parts else ""


class Verification(Verdict):
    """The result of `verify`.

    Attributes
    ----------
    answer : bool or None
        True if every statement holds, False if one fails, and None if none fails but one was not checked.
    statements : tuple of CheckedStatement
        Each has `valid`, `outcome`, `statement`, `reason`, `facts` and `subject`.
    certificate : Certificate or None
        The proofs of the bounds that follow.
    decomposition : Decomposition or None
        The exact terms that were verified or found, if there is exactly one set.
    """

    def __init__(self, statements: Sequence[CheckedStatement], notes: Iterable[str] = ()) -> None:
        outcomes = [statement.outcome for statement in statements]
        valid_count = outcomes.count(Outcome.VERIFIED)
        answer = False if Outcome.FALSE in outcomes else (valid_count == len(outcomes) or None)
        counts = f": {valid_count} of {len(outcomes)} statements hold" * (len(outcomes) > 1)
        counts += _format_trust(statements)
        notes = map(escape_control_characters, dict.fromkeys(notes))
        super().__init__(answer, ("verified" if answer else "NOT verified") + counts, notes=notes)
        # `statements` formats the subjects on first use.
        self._statements = tuple(statements)
        del self.statements

    @cached_property
    def statements(self) -> tuple[CheckedStatement, ...]:  # type: ignore[override]
        return tuple(statement.describe_subject() for statement in self._statements)

    @classmethod
    def merge(cls, parts: Sequence[Verification]) -> Verification:
        statements = [statement for part in parts for statement in part.statements]
        return cls(statements, [note for part in parts for note in part.notes])

    @cached_property
    def _unpacked_statements(self) -> list[CheckedStatement]:
        return [statement.unpack_evidence() for statement in self._statements]

    @property
    def proofs(self) -> tuple[Proof, ...]:
        return tuple(statement.proof for statement in self._unpacked_statements if statement.proof)

    @property
    def decomposition(self) -> Decomposition | None:
        statements = self._unpacked_statements
        terms = [statement.terms for statement in statements if statement.terms is not None]
        proofs = [s.proof for s in statements if s.terms is None and s.proof and is_constructive(s.proof)]
        if len(terms) + len(proofs) != 1:
            return None
        return terms[0] if terms else build_decomposition(proofs[0])

    @property
    def stop_reason(self) -> StopReason:
        has_timed_out = any(statement.outcome == Outcome.TIMEOUT for statement in self._statements)
        return "decided" if self.is_decided else "timeout" if has_timed_out else "exhausted"

    @property
    def standing(self) -> str | None:
        standings = {statement.standing for statement in self._statements}
        return next(
            (weakest for weakest in ("numerical", "cited", "certified") if weakest in standings), None
        )

    def format_details(self) -> list[str]:
        return [statement.format_text() for statement in self.statements] + list(self.notes)
