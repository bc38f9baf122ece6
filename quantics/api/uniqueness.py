"""Whether a decomposition is the only one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import prod
from random import Random
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.numbers import ONE
from quantics.algebra.polynomials import list_symbols
from quantics.api.exact_input import convert_finite_terms, require_exact_numbers
from quantics.api.rank_result import Rank
from quantics.api.results import Statement, Verdict, format_reason
from quantics.api.search_options import SearchOptions
from quantics.checker.claims import AT_LEAST, IS, Claim
from quantics.checker.rule import Proof, RuleViolation
from quantics.checker.rules.uniqueness.alternatives import (
    check_too_many_parameters,
    check_uniqueness_in_span,
    restrict_to_span,
)
from quantics.checker.rules.uniqueness.kernels import check_at_most_one_term
from quantics.core.terms import Summand, Term
from quantics.formatting.rich_text import format_formula
from quantics.objects.conversion import convert_to_element
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.parsing.field_names import parse_real_or_complex
from quantics.runtime.budget import Deadline, SearchTimeout
from quantics.runtime.errors import InputError, format_value
from quantics.solvers.algebraic.alternatives import (
    bound_secant_dimension,
    find_second_decomposition,
    generate_dimension_count_proofs,
)
from quantics.solvers.algebraic.uniqueness import build_uniqueness_claim, find_uniqueness_proof
from quantics.solvers.binary.uniqueness import decide_binary_uniqueness as binary_uniqueness
from quantics.solvers.proof_stream import stream_proofs
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.strategy import EXACT_TOPICS, FINITE_TOPICS, SEARCH_TOPICS

# Sets of summands with a surplus of parameters that are decomposed anew.
MAX_SUBSET_COUNT = 4


class Uniqueness(Verdict):
    """The verdict on whether a decomposition is unique.

    Attributes
    ----------
    answer : bool or None
        Whether it is unique; None if that is not known.
    decomposition, other : Decomposition or None
        The decomposition in question, and a second one with the same sum, where these were found.
    stop_reason, certificate
        As for `Rank`.
    """

    def __init__(
        self,
        answer: bool | None,
        headline: str,
        proofs: Iterable[Proof] = (),
        decomposition: Decomposition | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        super().__init__(answer, headline, map(Statement.from_proof, proofs), notes)
        self.decomposition = decomposition

    @property
    def other(self) -> Decomposition | None:
        return next((proof.witness["other"] for proof in self.proofs if "other" in proof.witness), None)

    def format_details(self) -> list[str]:
        first, *others = [d if d is None else format_formula(d) for d in (self.decomposition, self.other)]
        reasons = [
            format_reason(p)
            if p.claim.relation == IS
            else f"no fewer than {p.claim.value} terms: {format_reason(p)}"
            for p in self.proofs
        ]
        lines = [first, *reasons[:1], *others, *reasons[1:], *self.notes]
        return [line for line in lines if line]

    def to_json(self) -> dict[str, Any]:
        decompositions = {"decomposition": self.decomposition, "other": self.other}
        return super().to_json() | {
            name: d if d is None else d.format_text() for name, d in decompositions.items()
        }


def is_unique(
    data: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    seconds: float | None = 10,
    rng: Any = None,
    exact: bool = False,
    recompute: bool = False,
    workers: int | None = None,
    executor: Any = None,
) -> Uniqueness:
    """Whether no other decomposition over the field has the same sum and at most as many terms.

    The order of the terms and the scaling of their vectors do not count. For a tensor or a form, the question
    is whether it has one shortest decomposition.

    Parameters
    ----------
    data, field, symmetric, seconds, rng, exact, recompute, workers, executor
        As for `rank`. `data` may also be a Decomposition.

    Returns
    -------
    Uniqueness
        Its `answer` is True, False, or None for unknown. `other` is a second decomposition, if one was found.

    Examples
    --------
    >>> is_unique("x^3 + y^3 + z^3")
    unique over C
      x^3 + y^3 + z^3
      3 terms have Kruskal ranks 3 + 3 + 3 >= 8 [cited: Kru77, SB00, COV17b, LP23]
    >>> is_unique([[1, 0], [0, 1]]).answer
    False
    """
    options, field = SearchOptions(seconds, rng, workers, executor, recompute), parse_real_or_complex(field)
    if isinstance(data, Decomposition):
        verdict = _decide_for_terms(_validate_terms(data, field, symmetric), field, options)
    else:
        element = convert_to_element(data, symmetric, exact=exact)
        require_exact_numbers(field, element)
        verdict = _decide_for_element(element, field, options)
    return verdict.record_stop(options.deadline)


def _validate_terms(terms: Decomposition, field: Field, symmetric: Any) -> Decomposition:
    terms = convert_finite_terms(terms, field)
    if symmetric is False:
        terms = terms.untie_indices()
    elif symmetric is not None and not (symmetric is True and terms.space.is_symmetric):
        raise InputError(
            f"symmetric can only untie a decomposition, got {format_value(symmetric)}; "
            "to tie, give it degrees"
        )
    if names := list_symbols(x for summand in terms.summands for x in summand.list_scalars()):
        raise InputError(f"this question needs numbers: give {names[0]} a value with subs")
    if field == REAL and not terms.is_real:
        terms = Decomposition.build_unchecked(
            terms.frame, [_normalize_summand(s, terms.space.degrees) for s in terms.summands]
        )
        if not terms.is_real:
            raise InputError('field="R" needs real terms, but the decomposition has one that is not real')
    return terms


def _normalize_summand(summand: Summand, degrees: Sequence[int]) -> Summand:
    """A real term need not be written with real vectors: ia x ib x c is one."""
    if not isinstance(summand, Term) or summand.is_real:
        return summand
    leading_entries = [next(filter(None, vector), ONE) for vector in summand.vectors]
    weight = prod(
        (leading_entry**d for leading_entry, d in zip(leading_entries, degrees, strict=True)),
        start=summand.weight,
    )
    return Term(
        weight,
        [
            [x / leading_entry for x in v]
            for v, leading_entry in zip(summand.vectors, leading_entries, strict=True)
        ],
    )


def _decide_for_terms(terms: Decomposition, field: Field, options: SearchOptions) -> Uniqueness:
    best, deadline = None, options.deadline
    # The input is validated by now, so an InputError here comes from a size limit of one step.
    with deadline.catch_stop(), suppress(InputError):
        for best in filter(
            None, stream_proofs(_generate_proofs, terms, field, options.seed, deadline=deadline)
        ):
            if best.claim.value or "other" in best.witness:
                break
    if best is None:
        note = "no criterion for uniqueness applies, and no other decomposition was found"
        return Uniqueness(None, f"not known whether it is unique over {field}", [], terms, [note])
    answer = bool(best.claim.value)
    return Uniqueness(answer, f"{'' if answer else 'not '}unique over {field}", [best], terms)


def _generate_proofs(
    terms: Decomposition, field: Field, seed: int, deadline: Deadline
) -> Iterator[Proof | None]:
    """Yield proofs either way. After a proof by dimension count, also seek a second decomposition."""
    all_indices, is_decided, random = range(len(terms.summands)), False, Random(seed)
    if len(terms) <= 1:
        yield check_at_most_one_term.try_prove(build_uniqueness_claim(terms, field))
    with suppress(RuleViolation, SearchTimeout):
        restricted_terms: Any = restrict_to_span(terms, all_indices)
        if restricted_terms.space.dimensions == (2,):
            proof = binary_uniqueness(restricted_terms, field)
        else:
            proof = find_uniqueness_proof(restricted_terms, random, deadline.share(0.5))
        if proof is not None:
            is_decided = True
            yield check_uniqueness_in_span(
                build_uniqueness_claim(terms, field, bool(proof.claim.value)), proof
            )
    with suppress(SearchTimeout):
        for subset, family in islice(
            generate_dimension_count_proofs(terms, field, deadline.share(0.5)), MAX_SUBSET_COUNT
        ):
            yield family
            is_decided = is_decided or family is not None
            yield find_second_decomposition(terms, subset, field, EXACT_TOPICS, random, deadline.share(0.2))
            if is_decided:
                break
    if not is_decided:
        yield find_second_decomposition(terms, all_indices, field, FINITE_TOPICS, random, deadline)


def _decide_for_element(element: Element, field: Field, options: SearchOptions) -> Uniqueness:
    solver, deadline = options.create_solver(element, needs_terms=True), options.deadline
    solver.schedule(field, "rank", deadline.share(0.5), options.pool, EXACT_TOPICS)
    if not _is_decided(solver, field):
        with deadline.catch_stop():
            if family := _refute_by_parameter_count(solver, field, deadline.share(0.2)):
                return Uniqueness(False, "not unique over C", [family, family.premises[0]])
        solver.schedule(field, "rank", deadline.share(0.7), options.pool, SEARCH_TOPICS)
    bounds, space = Rank(*solver.get_best_proofs(field, "rank")), solver.problem.element.space
    lower, count = bounds.lower_proof, bounds.upper
    if bounds.is_decided or count * space.term_dimension <= space.dimension:
        terms = bounds.require_terms(deadline).decomposition
        assert terms is not None
        count, is_shortest = len(terms), len(terms) == bounds.lower
        verdict = _decide_for_terms(terms, field, options)
        if verdict.answer or is_shortest:
            proofs = [*verdict.proofs, *[lower] * (not verdict.answer)]
            return Uniqueness(verdict.answer, verdict.headline, proofs, terms, verdict.notes)
    note = f"the shortest exact decomposition found has {count} terms, and is not proved shortest"
    return Uniqueness(None, f"not known whether it is unique over {field}", [lower], notes=[note])


def _is_decided(solver: RankSolver, field: Field) -> bool:
    return replace(solver.problem, field=field).is_decided


def _refute_by_parameter_count(solver: RankSolver, field: Field, deadline: Deadline) -> Proof | None:
    if field != COMPLEX:
        return None
    lower = solver.get_best_proof(AT_LEAST, COMPLEX, "rank")
    count = lower.claim.value
    dimension, premises = bound_secant_dimension(solver.concise_space, count, deadline)
    claim = Claim("unique_shortest", solver.element, COMPLEX, IS, False)
    return check_too_many_parameters.try_prove(claim, lower, *premises, terms=count, dimension=dimension)
