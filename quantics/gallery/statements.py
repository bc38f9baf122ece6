"""The statements of the counterexamples. Each names the claim that it needs, and none has a time limit."""

from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, Field, FiniteField
from quantics.api.bounds import Bounds
from quantics.api.generic import generic_rank, identifiable, secant_dimension
from quantics.api.maximal import maximal_rank
from quantics.api.rank import rank as compute_rank
from quantics.api.results import Statement
from quantics.api.typical import typical_ranks
from quantics.checker.claims import AT_LEAST, AT_MOST, IS, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules import elementary
from quantics.core.space import convert_to_space
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.runtime.budget import Deadline
from quantics.solvers.rank_solver import RankSolver

Statements = list[Statement]
_CLOSED_FORM_TOPICS = ("binary", "basic", "classes")


def build_proof_statement(claim: Claim, proof: Proof | None) -> Statement:
    if proof is not None and proof.claim.implies(claim):
        return Statement.from_proof(proof)
    return Statement(False, str(claim), "claimed", "no proof of it was built")


def build_identity_statement(statement: str, holds: bool) -> Statement:
    """Return a statement that exact arithmetic decides directly, and that no certificate stores."""
    return Statement(holds, statement, "certified", "by exact arithmetic")


def _build_equality_statements(
    quantity: str, subject: Any, field: Field, value: int, bounds: Bounds, terms: int | None = None
) -> Statements:
    claims = (Claim(quantity, subject, field, relation, value, terms) for relation in (AT_LEAST, AT_MOST))
    return list(map(build_proof_statement, claims, bounds.proofs))


def prove_rank(element: Element | str, field: Field, value: int, quantity: str = "rank") -> Statements:
    element = Form(element) if isinstance(element, str) else element
    solver = RankSolver(element)
    solver.search(field, quantity, Deadline(None), _CLOSED_FORM_TOPICS)
    bounds = Bounds(*solver.get_best_proofs(field, quantity))
    return _build_equality_statements(quantity, element, field, value, bounds)


def prove_rank_gap(form: Element, field: Field, rank: int, symmetric_rank: int) -> Statements:
    """Prove that `form` has rank at least `symmetric_rank` and its array at most `rank`, with the other
    bounds.
    """
    statements = []
    for element, relation, value in ((form, AT_LEAST, symmetric_rank), (Tensor(form), AT_MOST, rank)):
        solver = RankSolver(element)
        solver.search(field, "rank", Deadline(None), ("basic", "comon"))
        lower, upper = solver.get_best_proofs(field, "rank")
        needed, other = (lower, upper) if relation == AT_LEAST else (upper, lower)
        statements += [
            build_proof_statement(Claim("rank", element, field, relation, value), needed),
            Statement.from_proof(other),
        ]
    return statements


def prove_finite_field_gap(text: str, size: int, rank: int, symmetric_rank: int) -> Statements:
    """Prove both ranks of the symmetric tensor `text` over GF(`size`)."""
    field = FiniteField(size)
    statements = []
    for element, value in ((Tensor(text).tied(True), symmetric_rank), (Tensor(text), rank)):
        bounds = compute_rank(element, field, seconds=None, workers=1)
        statements += _build_equality_statements("rank", bounds.subject, field, value, bounds)
    return statements


def prove_decomposition(element: Element, terms: Decomposition) -> Statement:
    claim = Claim("rank", element, REAL, AT_MOST, len(terms))
    return build_proof_statement(claim, elementary.check_decomposition.try_prove(claim, terms=terms))


def prove_generic_rank(space: str, value: int) -> Statements:
    bounds = generic_rank(space, recompute=True, seconds=None)
    return _build_equality_statements("generic_rank", convert_to_space(space), COMPLEX, value, bounds)


def prove_secant_dimension(space: str, terms: int, value: int) -> Statements:
    bounds = secant_dimension(space, terms, recompute=True, seconds=None)
    return _build_equality_statements(
        "secant_dimension", convert_to_space(space), COMPLEX, value, bounds, terms
    )


def prove_maximal_bound(space: str, field: Field, relation: str, value: int) -> Statement:
    proof = maximal_rank(space, field, seconds=None).proofs[relation == AT_MOST]
    return build_proof_statement(
        Claim("maximal_rank", convert_to_space(space), field, relation, value), proof
    )


def prove_maximal_rank(space: str, field: Field, value: int) -> Statements:
    return [prove_maximal_bound(space, field, relation, value) for relation in (AT_LEAST, AT_MOST)]


def prove_typical_rank(space: str, rank: int, answer: bool = True) -> Statement:
    claim = Claim("typical_rank", convert_to_space(space), REAL, IS, answer, rank)
    return build_proof_statement(claim, typical_ranks(space, seconds=None).proof_for(rank))


def prove_identifiability(space: str, terms: int, answer: bool) -> Statement:
    claim = Claim("identifiable", convert_to_space(space), COMPLEX, IS, answer, terms)
    return build_proof_statement(claim, next(iter(identifiable(space, terms, seconds=None).proofs), None))
