"""The answer to a question about the rank of one tensor or form."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from quantics.api.bounds import Bounds
from quantics.api.results import describe_input, format_reason, format_title
from quantics.checker.claims import format_rank_name
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import check_spanning_bound, count_spanning_terms
from quantics.formatting.rich_text import format_formula
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline
from quantics.runtime.workers import call_in_worker
from quantics.solvers.construction import build_decomposition
from quantics.solvers.provenance import is_constructive, is_quick_to_build, is_spanning

# The time that the terms of a proof get to be built, although the search has used up the time limit.
MIN_BUILD_SECONDS = 0.35


class Rank(Bounds):
    """Proved bounds on a rank or a border rank.

    Attributes
    ----------
    decomposition : Decomposition or None
        Exact terms for the upper bound, if its proof gives them.
    facts : dict
        Other values that were computed, such as the name of an orbit.
    subject : Tensor or Form
        The input, as it was understood.
    """

    # A weaker upper bound that gives terms, for when `upper_proof` gives none.
    terms_proof: Proof | None = None

    def __init__(
        self, lower: Proof, upper: Proof, notes: Iterable[str] = (), facts: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(lower, upper, notes)
        self.facts = dict(facts or {})

    @property
    def subject(self) -> Element:
        return self.lower_proof.claim.subject

    @cached_property
    def decomposition(self) -> Decomposition | None:
        """Exact terms for the upper bound, or None if that is cited, an enclosure or a limit.

        Where the upper bound is only the maximal rank of the space, they are the fewest terms found, which
        are more than `upper`.
        """
        proof = self.upper_proof if is_constructive(self.upper_proof) else self.terms_proof
        return None if proof is None else self._annotate_terms(build_decomposition(proof))

    def require_terms(self, deadline: Deadline) -> Rank:
        """This answer with `decomposition` built, or, if that takes past `deadline`, one with more terms."""
        proof, terms = self.upper_proof, None
        if is_quick_to_build(proof) or is_spanning(proof):
            terms = build_decomposition(proof)
        elif not deadline.is_interrupted:
            with deadline.catch_stop():
                limit = Deadline(max(deadline.remaining_seconds, MIN_BUILD_SECONDS))
                terms = call_in_worker(build_decomposition, proof, deadline=limit)
        if terms is None:
            claim = replace(proof.claim, quantity="rank", value=count_spanning_terms(self.subject.space))
            note = f"{self.upper} terms are proved to exist, but were not built within the time limit"
            fallback = Rank(self.lower_proof, check_spanning_bound(claim), [note], self.facts)
            return fallback.record_stop(deadline).require_terms(deadline)
        self.decomposition = self._annotate_terms(terms)
        return self

    def _annotate_terms(self, terms: Any) -> Decomposition:
        is_shortest = len(terms) == self.lower
        terms.stop_reason = "decided" if is_shortest else self.stop_reason
        terms.remark = (
            f"proved shortest over {self.field}"
            if is_shortest
            else f"not proved shortest: the {self.name} over {self.field} is at least {self.lower}"
        ) + "; more time may help" * (terms.stop_reason == "timeout")
        return terms

    @property
    def name(self) -> str:
        return format_rank_name(self.subject.space, self.lower_proof.claim.quantity)

    @property
    def title(self) -> str:
        return format_title(self.subject)

    @property
    def _displayed_terms(self) -> Decomposition | None:
        is_displayed = self.terms_proof is None and is_quick_to_build(self.upper_proof)
        return self.decomposition if is_displayed else None

    def _format_reasons(self, with_upper: bool) -> list[str]:
        upper, lower = (
            ("no more", "no fewer")
            if self.is_decided
            else (f"at most {self.upper}", f"at least {self.lower}")
        )
        return [
            *[f"{upper}: {format_reason(self.upper_proof)}"] * (with_upper or not self.is_decided),
            *[f"{lower}: {format_reason(self.lower_proof)}"] * (self.lower > 0),
            *self.notes,
        ]

    def format_details(self) -> list[str]:
        terms = self._displayed_terms
        return [format_formula(terms), *self._format_reasons(False)] if terms else self._format_reasons(True)

    def to_json(self) -> dict[str, Any]:
        terms = self._displayed_terms
        return super().to_json() | {
            "input": self.subject.format_text(max_terms=1000),
            "understood_as": describe_input(self.subject),
            "decomposition": None if terms is None else terms.format_text(),
            "facts": {name: str(value) for name, value in self.facts.items()},
        }
