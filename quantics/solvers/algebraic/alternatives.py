"""Proofs that a decomposition is not unique: a second decomposition, or a family of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from random import Random

from quantics.algebra.base_field import Field
from quantics.algebra.matrices import Rows, invert_matrix
from quantics.checker.claims import AT_MOST
from quantics.checker.rule import Proof, RuleViolation
from quantics.checker.rules.uniqueness.alternatives import (
    check_decomposition_family,
    check_second_decomposition,
    restrict_to_span,
)
from quantics.core.concise import reduce_to_concise
from quantics.core.multilinear import transform_element
from quantics.core.space import Space
from quantics.core.terms import Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.families import sample_invertible_matrix
from quantics.runtime.budget import Deadline, SearchTimeout
from quantics.solvers.algebraic.cost import can_eliminate, sample_linear_forms
from quantics.solvers.algebraic.uniqueness import build_uniqueness_claim
from quantics.solvers.construction import build_decomposition
from quantics.solvers.normalization import make_primitive, normalize_terms
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.strategy import TopicSelection
lazy from quantics.solvers.secants.dimensions import SecantSolver

MAX_SUBSETS = 1000
MAX_BASIS_CHANGES = 4


def prove_second_decomposition(
    terms: Decomposition, summands: Sequence[Summand], field: Field, random: Random
) -> Proof | None:
    """Prove that `summands`, which have the same sum as `terms`, differ from them. Return None if not."""
    other, claim = (
        Decomposition.build_unchecked(terms.frame, summands),
        build_uniqueness_claim(terms, field, False),
    )
    point = [sample_linear_forms(random, 1, n, 99)[0] for n in terms.space.dimensions]
    # Two bases of a plane that differ by a rotation have the same sum of squares.
    attempts = (
        check_second_decomposition.try_prove(claim, other=other, point=point, power=k) for k in (2, 3)
    )
    return next(filter(None, attempts), None)


def find_second_decomposition(
    terms: Decomposition,
    chosen: Sequence[int],
    field: Field,
    topics: TopicSelection,
    random: Random,
    deadline: Deadline,
) -> Proof | None:
    """Decompose the sum of the summands at `chosen` again, after random changes of basis."""
    if not can_eliminate(deadline, terms.space.dimension, 30 + len(terms) // 10):
        return None
    part = Decomposition.build_unchecked(terms.frame, [terms.summands[k] for k in chosen])
    rest = [summand for k, summand in enumerate(terms.summands) if k not in chosen]
    reduction = reduce_to_concise(part.expand())
    core = reduction.core
    for attempt in range(MAX_BASIS_CHANGES):
        changes: list[Rows | None] = [
            sample_invertible_matrix(n, size=attempt, rng=random.getrandbits(32)) if attempt else None
            for n in core.space.dimensions
        ]
        solver = RankSolver(transform_element(core, changes), random.getrandbits(32), needs_terms=True)
        solver.search(field, "rank", deadline, topics)
        if (upper := solver.get_best_proof(AT_MOST, field, "rank")).claim.value <= len(part):
            found = build_decomposition(upper).apply_matrices(
                [change and invert_matrix(change) for change in changes], core
            )
            summands = normalize_terms(
                found.apply_matrices(reduction.embeddings, terms.frame).summands, core.space.degrees
            )
            if proof := prove_second_decomposition(terms, [*summands, *rest], field, random):
                return proof
        elif attempt:
            return None
        deadline.check()
    return None


def generate_candidate_subsets(terms: Decomposition) -> Iterator[Sequence[int]]:
    """Yield index sets of summands that may span a small space: with a shared vector, small, or all."""
    explicit_terms = {k: s for k, s in enumerate(terms.summands) if isinstance(s, Term)}
    yield from (
        [k] for k, term in explicit_terms.items() if not (term.weight and all(map(any, term.vectors)))
    )
    terms_by_vector = defaultdict(list)
    for k, term in explicit_terms.items():
        for factor, vector in enumerate(term.vectors):
            terms_by_vector[factor, str(make_primitive(vector)) if any(vector) else ""].append(k)
    groups = [group for group in terms_by_vector.values() if len(group) > 1]
    yield from islice((pair for group in groups for pair in combinations(group, 2)), MAX_SUBSETS)
    yield from groups
    all_indices = range(len(terms.summands))
    yield all_indices[:2]
    yield all_indices
    subsets = (subset for size in all_indices[1:] for subset in combinations(all_indices, size))
    yield from islice(subsets, MAX_SUBSETS)


def bound_secant_dimension(space: Space, count: int, deadline: Deadline) -> tuple[int, list[Proof]]:
    """Bound the dimension of the sums of `count` terms in `space`, and list the premises of the bound."""
    found = []
    if count * space.term_dimension <= space.dimension:
        with suppress(SearchTimeout):
            for proof in SecantSolver(space, False, deadline, 0).generate_dimension_upper_bounds(count):
                found += [proof] * (proof.claim.value < space.dimension)
    best = sorted(found, key=lambda proof: proof.claim.value)[:1]
    return best[0].claim.value if best else space.dimension, best


def _has_zero_weight(summands: Sequence[Summand]) -> bool:
    return any(isinstance(summand, Term) and not summand.weight for summand in summands)


def generate_dimension_count_proofs(
    terms: Decomposition, field: Field, deadline: Deadline
) -> Iterator[tuple[Sequence[int], Proof | None]]:
    """Yield subsets of `terms` that vary in a family over C, each with its proof over `field` or None."""
    claim, bounds = build_uniqueness_claim(terms, field, False), {}
    for chosen in generate_candidate_subsets(terms):
        deadline.check()
        try:
            part = restrict_to_span(terms, chosen)
        except RuleViolation:
            yield chosen, None
            continue
        key = part.space, len(part)
        if key not in bounds:
            is_small = len(part) <= 2 or len(part) <= max(part.space.dimensions) == min(part.space.dimensions)
            bounds[key] = (part.space.dimension, []) if is_small else bound_secant_dimension(*key, deadline)
        dimension, premises = bounds[key]
        if len(part) * part.space.term_dimension > dimension or _has_zero_weight(part.summands):
            chosen = list(chosen)
            yield (
                chosen,
                check_decomposition_family.try_prove(claim, *premises, chosen=chosen, dimension=dimension),
            )
