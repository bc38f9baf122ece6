"""Tensor rank against symmetric rank (the paper's eq. 12)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL_OR_COMPLEX, Field
from quantics.api.exact_input import convert_over_field, require_defined_quantity, require_exact_numbers
from quantics.api.rank_result import Rank
from quantics.api.report import format_section
from quantics.api.results import Statement, Verdict, format_reason
from quantics.api.search_options import SearchOptions
from quantics.checker.claims import AT_LEAST, AT_MOST
from quantics.checker.rule import Proof
from quantics.checker.rules.transfer import check_untying
from quantics.core.residues import has_small_characteristic
from quantics.objects.element import Element
from quantics.objects.tensor import Tensor
from quantics.parsing.field_names import parse_field
from quantics.runtime.errors import InputError, format_value, validate_boolean
from quantics.solvers.algebraic.symmetric import transfer_to_array, transfer_to_form
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.strategy import EXACT_TOPICS, SEARCH_TOPICS, TopicSelection


class RankComparison(Verdict):
    """The comparison of the tensor rank with the symmetric rank, which is never smaller.

    Attributes
    ----------
    answer : bool or None
        Whether the two ranks are equal; None if that is not known.
    tensor_rank, symmetric_rank : Rank
        The bounds on each.
    stop_reason, certificate
        As for `Rank`.
    """

    def __init__(self, tensor_rank: Rank, symmetric_rank: Rank, theorem: Proof | None) -> None:
        self.tensor_rank, self.symmetric_rank = tensor_rank, symmetric_rank
        self.title = symmetric_rank.title
        proofs, notes = [*tensor_rank.proofs, *symmetric_rank.proofs], []
        answer: bool | None = None
        if tensor_rank.upper < symmetric_rank.lower:
            # Two bounds decide it. The others are kept only if they add no citation.
            deciding = tensor_rank.upper_proof, symmetric_rank.lower_proof
            answer, proofs = False, [p for p in proofs if p in deciding or p.standing == "certified"]
        elif tensor_rank.lower == symmetric_rank.upper:
            answer = True
        elif theorem:
            answer, proofs, notes = True, [*proofs, theorem], [format_reason(theorem)]
        predicate = {True: "are equal", False: "differ", None: "are not known to be equal or to differ"}[
            answer
        ]
        headline = (
            f"the {tensor_rank.name} and the {symmetric_rank.name} over {tensor_rank.field} {predicate}"
        )
        super().__init__(answer, headline, map(Statement.from_proof, proofs), notes)

    def format_details(self) -> list[str]:
        ranks = (self.tensor_rank, self.symmetric_rank)
        bounds = (
            [
                f"at most {r.upper}: {format_reason(r.upper_proof)}",
                f"at least {r.lower}: {format_reason(r.lower_proof)}",
            ]
            for r in ranks
        )
        return [*self.notes, *map(format_section, (rank.headline for rank in ranks), bounds)]

    def to_json(self) -> dict[str, Any]:
        ranks = {"tensor_rank": self.tensor_rank, "symmetric_rank": self.symmetric_rank}
        return super().to_json() | {name: rank.to_json() for name, rank in ranks.items()}


def compare_ranks(
    data: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    border: bool = False,
    seconds: float | None = 10,
    rng: Any = None,
    exact: bool = False,
    recompute: bool = False,
    workers: int | None = None,
    executor: Any = None,
) -> RankComparison:
    """Whether a symmetric array, or a form, has the same tensor rank as Waring rank.

    Parameters
    ----------
    data, field, symmetric, seconds, rng, exact, recompute, workers, executor
        As for `rank`. Groups of indices in `symmetric` ask for a partially symmetric rank.
    border : bool, default False
        Compare the border ranks.

    Returns
    -------
    RankComparison
        Its `answer` is True, False or None, and `tensor_rank` and `symmetric_rank` hold the bounds.

    Examples
    --------
    >>> both = compare_ranks("x*y*z")
    >>> both.answer, int(both.tensor_rank), int(both.symmetric_rank)
    (True, 4, 4)
    """
    options = SearchOptions(seconds, rng, workers, executor, recompute)
    field, deadline = parse_field(field), options.deadline
    border = validate_boolean("border", border)
    tied, quantity = (
        _apply_symmetry(convert_over_field(data, field, symmetric, exact), symmetric),
        "border_rank" if border else "rank",
    )
    require_defined_quantity(field, quantity)
    require_exact_numbers(field, tied)
    if has_small_characteristic(tied, field):
        raise InputError(
            f"over {field}, a form of degree {tied.order} need not determine "
            "a symmetric tensor (eq. 3), so it "
            "has no tensor rank: pass the symmetric array instead"
        )
    form, array = options.create_solver(tied, field), options.create_solver(Tensor(tied), field)
    theorem = transferred_bounds = None
    # Counterexamples to equality are recognised first. Then the smaller space goes first: its terms serve
    # both, and so may its lower bounds.
    turns: list[tuple[list[RankSolver], TopicSelection, float]] = [
        ([form, array], ["comon"], 0.4),
        ([form, array], EXACT_TOPICS, 0.3),
        ([form], SEARCH_TOPICS, 0.6),
        ([array], SEARCH_TOPICS, 1),
    ]
    for solvers, topics, share in turns:
        tensor_upper = array.problem.get_bound(AT_MOST, field=field, quantity=quantity)
        if tensor_upper < form.problem.get_bound(AT_LEAST, field=field, quantity=quantity):
            break
        if topics is SEARCH_TOPICS and not deadline.remaining_seconds:
            deadline.record_timeout()
            break
        for solver in solvers:
            solver.schedule(field, quantity, deadline.share(share), options.pool, topics)
        if field.kind not in REAL_OR_COMPLEX:
            _transfer_by_untying(form, array)
            continue
        if transferred_bounds == _list_bounds([form, array], field, quantity):
            continue
        _add_improving_proofs(array, transfer_to_array(form, array.element, field, quantity))
        transferred_bounds = _list_bounds([form, array], field, quantity)
        transferred = list(transfer_to_form(array, form, field, quantity))
        # A theorem carries an upper bound to the form only where it makes the two ranks equal.
        theorem = next((proof for proof in transferred if proof.claim.relation == AT_MOST), theorem)
        _add_improving_proofs(form, transferred)
    tensor_rank_result, symmetric_rank_result = (
        Rank(*solver.get_best_proofs(field, quantity)).record_stop(deadline) for solver in (array, form)
    )
    return RankComparison(tensor_rank_result, symmetric_rank_result, theorem).record_stop(deadline)


def _list_bounds(solvers: list[RankSolver], field: Field, quantity: str) -> list[int]:
    """Every bound that a transfer between the solvers reads."""
    return [
        solver.problem.get_bound(relation, field=bound_field, quantity=quantity)
        for solver in solvers
        for bound_field in (field, COMPLEX)
        for relation in (AT_LEAST, AT_MOST)
    ]


def _apply_symmetry(element: Element, symmetric: Any) -> Element:
    if symmetric is None and isinstance(element, Tensor) and element.space.is_asymmetric:
        return element.tied(True)
    if element.space.is_asymmetric and element.order > 1:
        raise InputError(
            f"symmetric must tie some indices, for there to be two ranks, got {format_value(symmetric)}"
        )
    return element


def _transfer_by_untying(form: RankSolver, array: RankSolver) -> None:
    """Over any field, the tensor rank is at most the symmetric rank."""
    for source, target, relation in ((form, array, AT_MOST), (array, form, AT_LEAST)):
        proof = source.get_best_proof(relation)
        _add_improving_proofs(target, [check_untying(replace(proof.claim, subject=target.element), proof)])


def _add_improving_proofs(solver: RankSolver, proofs: Iterable[Proof]) -> None:
    """Add only the `proofs` that improve a bound, so that a cited bound never replaces a computed one."""
    for proof in proofs:
        claim = proof.claim
        current_bound = solver.problem.get_bound(claim.relation, field=claim.field, quantity=claim.quantity)
        if claim.value > current_bound if claim.relation == AT_LEAST else claim.value < current_bound:
            solver.add_proofs([proof])
