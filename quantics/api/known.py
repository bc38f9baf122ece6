"""The argument `known=`: earlier results, certificates and decompositions, each checked again."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, REAL_OR_COMPLEX, Field, decode_field
from quantics.algebra.numbers import ZERO
from quantics.api.storage import build_checked_certificate, emit_warnings
from quantics.api.verification.statements import build_statement
from quantics.api.verify import verify
from quantics.checker.certificate import Certificate
from quantics.checker.claims import AT_MOST, Claim, format_rank_name
from quantics.checker.rule import Proof, RuleViolation
from quantics.checker.rules import transfer
from quantics.checker.rules.elementary import check_decomposition
from quantics.core.residues import has_small_characteristic
from quantics.io.formats import CertificateData, prefix_errors, read_contents
from quantics.io.source import Source, is_path_argument
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.parsing.decimals import InexactData
from quantics.runtime.errors import InputError, format_value, truncate_text
from quantics.solvers.recognition.comparison import compare_terms


def load_known_proofs(known: Any, element: Element, fields: Sequence[Field], quantity: str) -> list[Proof]:
    """Proofs about the element. An item that bounds the quantity over none of the fields is refused."""
    fields = list(map(decode_field, fields))
    is_pair = isinstance(known, tuple) and len(known) == 2 and getattr(known[0], "ndim", 0) == 1
    items = known if isinstance(known, list | tuple) and not is_pair else [] if known is None else [known]
    proofs = []
    for index, item in enumerate(items):
        try:
            proofs += _select_applicable_proofs(
                list(_extract_proofs(item, element, fields[0])), element, fields, quantity
            )
        except InputError as error:
            raise InputError(f"{f'known[{index}]' if len(items) > 1 else 'known'}: {error}") from None
    return proofs


def _extract_proofs(item: Any, element: Element, field: Field) -> Iterator[Proof]:
    if isinstance(item, os.PathLike) or (isinstance(item, str) and is_path_argument(item)):
        source = Source.open(item)
        with prefix_errors(source):
            yield from _extract_proofs(read_contents(source), element, field)
        emit_warnings(source.notes)
    elif isinstance(item, dict) and "format" not in item:
        # Of an archive's many schemes, only those of the element's size matter.
        matching_items = [
            part
            for part in item.values()
            if len(item) == 1 or _get_sorted_shape(part) == sorted(element.shape)
        ]
        if not matching_items:
            raise InputError(f"none of its {len(item)} items has the shape {element.shape}")
        for part in matching_items:
            yield from _extract_proofs(part, element, field)
    elif isinstance(item, Decomposition):
        yield _prove_from_terms(item, element, field)
    elif hasattr(item, "matrices"):
        try:
            yield _prove_from_terms(item.decomposition(), element, field)
        except InexactData:
            yield from _prove_by_verification(item.to_floats(), element)
    elif isinstance(item, dict | CertificateData):
        yield from build_checked_certificate(item if isinstance(item, dict) else item.data).proofs
    elif isinstance(certificate := getattr(item, "certificate", item), Certificate):
        yield from build_checked_certificate(certificate.to_json()).proofs
    elif certificate is None and hasattr(item, "statements"):
        raise InputError(f"this verdict proves no bound: {_format_failure_causes(item)}")
    elif isinstance(item, str | tuple) or hasattr(item, "factors"):
        yield from _prove_by_verification(item, element)
    else:
        raise InputError(
            f"expected a result, a certificate, a decomposition or a path, got {format_value(item)}"
        )


def _get_sorted_shape(part: Any) -> list[int]:
    if isinstance(part, Decomposition):
        return sorted(part.frame.shape)
    return sorted(matrix.shape[0] for matrix in getattr(part, "matrices", ()))


def _prove_from_terms(terms: Decomposition, element: Element, field: Field) -> Proof:
    if terms.field and field.kind in REAL_OR_COMPLEX:
        raise InputError(f"the terms are over {terms.field}, which bounds no rank over R or C")
    comparison = compare_terms(terms, element, filter(None, [field.characteristic]))
    assert comparison
    if field.kind not in REAL_OR_COMPLEX:
        oriented = (terms if terms.field else comparison.oriented_terms).convert_to_field(field)
        claim = Claim("rank", comparison.target.element, field, AT_MOST, len(oriented))
        try:
            return check_decomposition(claim, terms=oriented)
        except RuleViolation as violation:
            raise InputError(f"over {field}, {violation}") from None
    if comparison.prime:
        raise InputError(f"the scheme holds only modulo {comparison.prime}, which bounds no rank over R or C")
    if comparison.errors:
        raise InputError(f"the terms do not add up to the tensor: {build_statement(comparison).reason}")
    if (proof := comparison.build_proof()) is None:
        raise InputError(
            f"the terms hold the parameters {', '.join(comparison.coefficients.symbols)}; give them values"
        )
    return proof


def _prove_by_verification(item: Any, element: Element) -> Sequence[Proof]:
    has_sides = isinstance(item, str) and any(mark in item for mark in ("=", "->", "→"))
    verdict = verify(item, None if has_sides else element)
    if not verdict.proofs:
        raise InputError(f"it proves no bound: {_format_failure_causes(verdict)}")
    return verdict.proofs


def _format_failure_causes(verdict: Any) -> str:
    return (
        "; ".join(truncate_text(f"{s.statement} ({s.reason})") for s in verdict.statements[:2])
        or verdict.headline
    )


def _select_applicable_proofs(
    proofs: list[Proof], element: Element, fields: Sequence[Field], quantity: str
) -> list[Proof]:
    bounds = [proof for proof in proofs if proof.claim.quantity in ("rank", "border_rank")]
    if not bounds:
        raise InputError(f"it bounds no rank of a tensor; it says that {proofs[0].claim}")
    transferred = list(filter(None, (_transfer_to_element(proof, element) for proof in bounds)))
    if not transferred:
        claim = bounds[0].claim
        if (
            claim.subject.shape == element.shape
            and claim.subject.get_array_entries() == element.get_array_entries()
        ):
            raise InputError(
                f"it bounds the {format_rank_name(claim.subject.space)}, which says nothing "
                f"in that direction of the {format_rank_name(element.space)}"
            )
        raise InputError(f"it is about another tensor: it says that {claim}")
    claims = [(p, replace(p.claim, field=field, quantity=quantity)) for p in transferred for field in fields]
    applicable = [(p, claim) for p, claim in claims if transfer.is_implied_by_comparison(claim, p.claim)]
    if applicable and fields[0].kind not in REAL_OR_COMPLEX:
        return [transfer.check_comparison(claim, proof) for proof, claim in applicable]
    if applicable:
        return [proof for proof in transferred if not proof.claim.field.characteristic]
    claim = transferred[0].claim
    if claim.relation == AT_MOST and claim.quantity != quantity == "rank":
        raise InputError("a border scheme bounds only the border rank, not the rank; ask border_rank")
    if claim.relation == AT_MOST and (claim.field, fields[0]) == (COMPLEX, REAL):
        raise InputError("its coefficients are not real, so it bounds the rank over C and not over R")
    raise InputError(
        f"it says that {claim}, which does not bound the "
        f"{format_rank_name(element.space, quantity)} over {fields[0]}"
    )


def _transfer_to_element(proof: Proof, element: Element) -> Proof | None:
    """Transfer `proof` to `element` if its subject has the same entries, or is the tied or untied array."""
    claim = replace(proof.claim, subject=element)
    other = proof.claim.subject
    if has_small_characteristic(other, claim.field) != has_small_characteristic(element, claim.field):
        raise InputError(
            f"over {claim.field} eq. 3 can fail, so a bound does not pass between a form and a tensor"
        )
    if isinstance(other, Form) and isinstance(element, Form) and element and other == element:
        source, image = (other, element) if claim.relation == AT_MOST else (element, other)
        matrix = [[ZERO + (new == old) for old in source.variables] for new in image.variables]
        return transfer.check_restriction(claim, proof, matrices=[matrix])
    if other.has_same_entries(element):
        return transfer.check_comparison(claim, proof)
    return (
        transfer.check_untying.try_prove(claim, proof) if proof.claim.subject.shape == element.shape else None
    )
