"""The state of one rank question: the concise element, the proofs so far, and the deadline."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from dataclasses import field as attribute
from functools import cached_property
from itertools import islice
from operator import attrgetter
from random import Random
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules import elementary, transfer
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline
from quantics.solvers.provenance import has_border_terms, is_constructive
from quantics.solvers.strategy import Topic


@dataclass
class Problem:
    """`element` is concise, has no parameters, and is real if `field` is R. With one factor it is a Form.

    Strategies see only elements of order 3 or more in which no factor has dimension 1.
    """

    element: Element
    field: Field
    quantity: str
    deadline: Deadline
    list_topics: Callable[[], Sequence[Topic]]
    seed: int = 0
    # If true, only upper bounds whose terms can be built count.
    needs_terms: bool = False
    proofs: list[Proof] = attribute(default_factory=list)
    # Lines printed with the answer that prove no bound, such as numerical evidence.
    notes: list[str] = attribute(default_factory=list)
    # Whether to use no recorded value and no stored scheme for this element. General theorems are allowed.
    recompute: bool = False
    # Which copy of an open-ended strategy this is. Each copy has its own `seed`.
    replica_index: int = 0
    # What one strategy has computed about `element` and others can use, by a key of its choice.
    cache: dict[str, Any] = attribute(default_factory=dict)

    @cached_property
    def random(self) -> Random:
        return Random(self.seed)

    @cached_property
    def entry_field(self) -> Field:
        """The field in which to state an upper bound by terms that are real whenever the element is."""
        return REAL if self.element.is_real else COMPLEX

    def add_proof(self, proof: Proof) -> None:
        if not proof.claim.subject.has_same_entries(self.element):
            raise AssertionError(f"rule {proof.rule} proved a bound on another element")
        self.proofs.append(proof)

    def claim_at_least(self, value: int, *, field: Field | None = None, quantity: str | None = None) -> Claim:
        return Claim(quantity or self.quantity, self.element, field or self.field, AT_LEAST, value)

    def claim_at_most(self, value: int, *, field: Field | None = None, quantity: str | None = None) -> Claim:
        return Claim(quantity or self.quantity, self.element, field or self.field, AT_MOST, value)

    def prove_decomposition(self, summands: Any, *, field: Field | None = None) -> Proof | None:
        """Prove the upper bound from `summands`, or return None unless they sum to `element` over `field`."""
        terms = Decomposition.build_unchecked(self.element, summands)
        claim = self.claim_at_most(len(terms), field=field, quantity="rank")
        return elementary.check_decomposition.try_prove(claim, terms=terms)

    def get_best_proof(
        self, relation: str, *, field: Field | None = None, quantity: str | None = None
    ) -> Proof:
        """Return the best proof for `relation`, transferred from another field or quantity if needed."""
        expected = Claim(
            quantity or self.quantity,
            self.element,
            field or self.field,
            relation,
            self.get_bound(relation, field=field, quantity=quantity),
        )
        best_proofs = (
            p
            for p in self._generate_applicable_proofs(relation, field, quantity)
            if p.claim.value == expected.value
        )
        proof = min(
            best_proofs, key=lambda p: (not is_constructive(p), p.is_unrefereed, p.standing == "cited")
        )
        return proof if proof.claim.implies(expected) else transfer.check_comparison(expected, proof)

    def get_bound(self, relation: str, *, field: Field | None = None, quantity: str | None = None) -> int:
        """The value of `get_best_proof`."""
        (proof,) = islice(self._generate_applicable_proofs(relation, field, quantity), 1)
        return proof.claim.value

    def _generate_applicable_proofs(
        self, relation: str, field: Field | None, quantity: str | None
    ) -> Iterator[Proof]:
        """Yield the strongest bounds first, and equal ones in the order of `proofs`."""
        field, quantity = field or self.field, quantity or self.quantity
        needs_terms = self.needs_terms and relation == AT_MOST
        proofs = [proof for proof in self.proofs if proof.claim.relation == relation]
        for proof in sorted(proofs, key=attrgetter("claim.value"), reverse=relation == AT_LEAST):
            if transfer.is_transferable(proof.claim, quantity, field, relation) and (
                not needs_terms or has_border_terms(proof)
            ):
                yield proof

    @property
    def lower(self) -> int:
        return self.get_bound(AT_LEAST)

    @property
    def upper(self) -> int:
        return self.get_bound(AT_MOST)

    @property
    def is_decided(self) -> bool:
        return self.lower >= self.upper
