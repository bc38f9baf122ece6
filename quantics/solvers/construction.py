"""Builds the terms of a decomposition from the proof of an upper bound."""

from collections.abc import Callable, Iterable
from typing import Any

from quantics.checker.rule import Proof
from quantics.core.squeezing import unsqueeze_terms
from quantics.core.terms import Summand
from quantics.core.trimming import reindex_terms
from quantics.objects.decomposition import Decomposition
lazy from quantics.solvers import spanning
lazy from quantics.solvers.binary import terms as binary_terms
lazy from quantics.solvers.classes import elementary_symmetric, monomials, pencils
lazy from quantics.solvers.fields import matrices

# For each of `provenance.BUILDABLE_RULES`, the function from its proof to its summands.
BUILDERS: dict[str, Callable[[Proof], Iterable[Summand]]] = {
    "spanning": lambda proof: spanning.build_spanning_terms(proof.claim.subject),
    "nonzero_fibres": lambda proof: spanning.build_spanning_terms(proof.claim.subject),
    "matrix_rank": lambda proof: matrices.decompose_matrix(proof.claim.subject, proof.claim.field),
    "sylvester": lambda proof: binary_terms.build_terms(proof),
    "apolar_form": lambda proof: binary_terms.build_terms(proof),
    "pencil_rank": lambda proof: pencils.build_terms(proof),
    "monomial_grids": lambda proof: monomials.build_terms(proof),
    "elementary_symmetric": lambda proof: elementary_symmetric.build_terms(proof),
}


def build_decomposition(proof: Proof) -> Decomposition:
    """At most as many terms as a constructive proof claims, which add up to its subject over its field."""
    return _build_terms(proof).convert_to_field(proof.claim.field)


def _build_terms(proof: Proof) -> Any:
    subject = proof.claim.subject
    if proof.rule in BUILDERS:
        return Decomposition.build_unchecked(subject, BUILDERS[proof.rule](proof))
    if proof.rule == "sum_of_parts":
        return Decomposition.build_unchecked(
            subject, (s for part in proof.premises for s in build_decomposition(part).summands)
        )
    terms = build_decomposition(proof.premises[0]) if proof.premises else proof.witness["terms"]
    match proof.rule:
        case "restriction":
            return terms.apply_matrices(proof.witness["matrices"], subject)
        case "comparison":
            terms = terms.convert_to_field(proof.claim.field)
        case "untying":
            terms = terms.untie_indices()
        case "trimming":
            return reindex_terms(terms, proof.premises[0].claim.subject, subject)
        case "squeezing":
            return unsqueeze_terms(terms, subject)
    return Decomposition.build_unchecked(subject, terms.summands)
