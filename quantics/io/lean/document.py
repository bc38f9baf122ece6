"""Assembles one Lean file: the definitions, the statements, the lemma library and the proofs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from quantics.algebra.base_field import Field
from quantics.algebra.polynomials import get_polynomial_terms, list_symbols
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim, is_same_subject
from quantics.checker.rule import Proof
from quantics.core.decomposition import Decomposition
from quantics.core.element import Element, build_untied_array
from quantics.core.residues import has_small_characteristic
from quantics.core.space import Space
from quantics.core.terms import Term
from quantics.io.lean.lower_bounds import AlternativeSearch, prove_lower_bound
from quantics.io.lean.scalars import ScalarRing
from quantics.io.lean.source import LeanProof, NotExportable, format_comment, load_modules
from quantics.io.lean.subject import LeanSubject
from quantics.io.lean.upper_bounds import prove_decomposition, prove_scheme
from quantics.runtime.errors import InputError

# The roots of a polynomial of higher degree can generate a field past `MAX_FIELD_DEGREE`.
MAX_ROOT_COUNT = 4

_INTRODUCTION = """\
/-
Rank bounds, exported by quantics. Check this file with `lean FILE`: it needs Lean 4 and no library.

Only part 1 has to be read. It defines rank and the tensor, and states the bounds. Part 2 holds lemmas, and
part 3 proves each statement. Lean then prints the axioms that each proof uses, which must be among
`propext`, `Classical.choice` and `Quot.sound`.
-/"""


class LeanFile(NamedTuple):
    text: str
    # One sentence for each bound that is omitted or weakened.
    notes: list[str]


@dataclass(frozen=True)
class _Theorem:
    statement: str
    proof: LeanProof

    @property
    def statement_name(self) -> str:
        return self.proof.name.title().replace("_", "")


def build_lean_file(
    proofs: Sequence[Proof],
    build_terms: Callable[[Proof], Decomposition],
    find_alternatives: AlternativeSearch,
) -> LeanFile:
    """Export each of `proofs` that the lemma library covers. Raises InputError if there is none.

    `build_terms` returns the terms of an upper bound, or raises NotExportable.
    """
    notes: list[str] = []
    sections = []
    for group in _group_by_subject(proofs, notes):
        subject, theorems = _prove_group(group, build_terms, find_alternatives, notes)
        if subject and theorems:
            sections.append((subject, theorems))
    if not sections:
        raise InputError(f"no bound can be exported to Lean. {' '.join(notes)}")
    modules = set[str]().union(*(s.modules | {m for t in ts for m in t.proof.modules} for s, ts in sections))
    definitions, lemmas = load_modules(modules)
    statements, arguments = [], []
    for number, (subject, theorems) in enumerate(sections, 1):
        start, end = ([f"namespace Tensor{number}"], [f"end Tensor{number}"]) if sections[1:] else ([], [])
        statements += [*start, subject.format_definitions()]
        statements += [*(f"def {t.statement_name} : Prop := {t.statement}" for t in theorems), *end]
        arguments += [*start, subject.format_entry_lemma(), *map(_format_theorem, theorems), *end]
    blocks = [
        _INTRODUCTION,
        *map(format_comment, notes),
        "/-! ## Part 1: definitions and statements -/",
        *definitions,
        *statements,
        "/-! ## Part 2: lemmas -/",
        *lemmas,
        "/-! ## Part 3: witnesses and proofs -/",
        *arguments,
        "end Quantics",
    ]
    return LeanFile("\n\n".join(blocks) + "\n", notes)


def _format_theorem(theorem: _Theorem) -> str:
    proof = theorem.proof
    body = "\n  ".join([f"theorem {proof.name} : {theorem.statement_name} := by", *proof.tactics])
    return "\n\n".join([*proof.definitions, body, f"#print axioms {proof.name}"])


def _describe_omission(claim: Claim, reason: object) -> str:
    return f"Not exported: {claim}, since {reason}."


def _remove_duplicates(proofs: Sequence[Proof]) -> list[Proof]:
    """Keep one of the bounds that differ only in their field: of upper bounds, that in the smallest."""
    kept: dict[Any, list[Proof]] = defaultdict(list)
    for proof in proofs:
        claim, sources = proof.claim, frozenset(step for step in proof.steps() if not step.premises)
        similar = kept[claim.quantity, claim.relation, claim.value, claim.field.characteristic, sources]
        same = [other for other in similar if is_same_subject(other.claim.subject, claim.subject)]
        if not same:
            similar.append(proof)
        elif claim.relation == AT_MOST and not same[0].claim.field.is_subfield_of(claim.field):
            similar[similar.index(same[0])] = proof
    return list(chain(*kept.values()))


def _is_array_of(claim: Claim, tied: Element) -> bool:
    """Whether `claim` is an upper bound on the plain array of the symmetric `tied`."""
    plain = claim.subject
    return (
        claim.relation == AT_MOST
        and tied.space.is_symmetric
        and plain.space == Space(tied.shape)
        and len(plain.entries) == sum(map(tied.space.compute_multiplicity, tied.entries))
        and build_untied_array(tied).has_same_entries(plain)
    )


def _group_by_subject(proofs: Sequence[Proof], notes: list[str]) -> list[list[Proof]]:
    """Group the bounds that can share one definition of the tensor. A group starts with a bound on that."""
    groups: list[list[Proof]] = []
    for proof in _remove_duplicates(proofs):
        claim = proof.claim
        if claim.quantity not in ("rank", "border_rank"):
            notes.append(_describe_omission(claim, f'the rule "{proof.rule}" has no Lean proof'))
            continue
        for group in groups:
            element, field = group[0].claim.subject, group[0].claim.field
            # The terms of a group share one generator, which must lie in the field of each upper bound.
            uppers = [other.claim.field for other in (*group, proof) if other.claim.relation == AT_MOST]
            if (
                len(set(uppers)) <= 1
                and (field == claim.field or not (field.characteristic or claim.field.characteristic))
                and (is_same_subject(element, claim.subject) or _is_array_of(claim, element))
            ):
                group.append(proof)
                break
        else:
            groups.append([proof])
    return groups


def _list_terms(decomposition: Decomposition) -> list[Term]:
    for root_sum in decomposition.list_root_sums():
        if max(map(len, root_sum.split())) > MAX_ROOT_COUNT:
            raise NotExportable(
                f"its terms run over the roots of an irreducible polynomial of degree above {MAX_ROOT_COUNT}"
            )
    return decomposition.terms()


def _build_subject(element: Element, field: Field, terms: Sequence[Term]) -> LeanSubject:
    if has_small_characteristic(element, field):
        raise NotExportable(f"the characteristic of {field} is at most the degree of the form")
    scalars = [x for term in terms for x in term.list_scalars()]
    if not field.characteristic:
        scalars = [c for x in scalars for c in get_polynomial_terms(x).values()]
    entry_ring = ScalarRing.from_scalars(field, element.entries.values())
    term_ring = ScalarRing.from_scalars(field, chain(element.entries.values(), scalars))
    return LeanSubject(element, term_ring if entry_ring.power else entry_ring, term_ring)


def _prove_group(
    group: Sequence[Proof],
    build_terms: Callable[[Proof], Decomposition],
    find_alternatives: AlternativeSearch,
    notes: list[str],
) -> tuple[LeanSubject | None, list[_Theorem]]:
    """Prove the bounds on one element over one field. Append to `notes` those that are omitted."""
    subject, terms = None, dict[Proof, list[Term]]()
    for proof in group:
        try:
            found = [] if proof.claim.relation == AT_LEAST else _list_terms(build_terms(proof))
            subject = _build_subject(
                group[0].claim.subject, proof.claim.field, [*chain(*terms.values()), *found]
            )
            terms[proof] = found
        except NotExportable as error:
            notes.append(_describe_omission(proof.claim, error))
    theorems: dict[str, _Theorem] = {}
    # The best bound of each kind comes first. A weaker one is exported only if that one is not.
    for proof in sorted(terms, key=lambda p: p.claim.value * (-1 if p.claim.relation == AT_LEAST else 1)):
        assert subject is not None
        claim = proof.claim
        is_untied = claim.subject.space != subject.space
        predicate, name = _name_bound(claim, terms[proof])
        name = "array_" * is_untied + name
        try:
            if name not in theorems:
                target = replace(subject, is_untied=is_untied)
                ring = target.entry_ring if claim.relation == AT_LEAST else target.term_ring
                if claim.relation == AT_LEAST:
                    lean = prove_lower_bound(target, proof, name, find_alternatives)
                else:
                    prove = prove_decomposition if predicate == "RankAtMost" else prove_scheme
                    lean = prove(target, terms[proof], claim.value, name)
                theorems[name] = _Theorem(target.format_statement(predicate, claim.value, ring), lean)
        except NotExportable as error:
            notes.append(_describe_omission(claim, error))
            continue
        if (claim.quantity, claim.relation) == ("border_rank", AT_LEAST):
            notes.append(f"Exported for the rank only, which is weaker: {claim}.")
    return subject, list(theorems.values())


def _name_bound(claim: Claim, terms: Sequence[Term]) -> tuple[str, str]:
    """Return the Lean predicate of a bound, and the name of its theorem."""
    if claim.relation == AT_LEAST:
        return "RankAtLeast", "lower_bound"
    if not claim.field.characteristic and list_symbols(x for term in terms for x in term.list_scalars()):
        return "BorderRankAtMost", "border_upper_bound"
    return "RankAtMost", "upper_bound"
