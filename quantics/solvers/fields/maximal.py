"""Bounds on the maximal rank of a space over a finite field or a number field."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from quantics.algebra.base_field import Field, FiniteField
from quantics.algebra.numbers import ONE
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import check_nonzero, count_spanning_terms
from quantics.checker.rules.fields.enumeration import check_rank_enumeration
from quantics.checker.rules.real.maximal import (
    check_cubic_by_derivative,
    check_high_rank_tensor,
    check_spanning_space,
)
from quantics.checker.rules.real.spaces import MAXIMAL
from quantics.core.element import build_tensor
from quantics.core.rank_enumeration import RankEnumeration, is_enumerable
from quantics.core.space import Space, normalize_space
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import InputError, SizeLimitError
from quantics.solvers.fields.reduction import NoDecomposition
from quantics.solvers.fields.sampling import sample_vector
from quantics.solvers.proof_stream import stream_proofs
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.strategy import EXACT_TOPICS, FINITE_TOPICS

RANDOM_CANDIDATE_COUNT = 3
MAX_CANDIDATE_DIMENSION = 20_000
# The derivative rule adds one step for each variable.
MAX_CUBIC_VARIABLES = 100


def prove_maximal_bounds(space: Space, field: Field, deadline: Deadline, seed: int) -> tuple[Proof, Proof]:
    """A lower and an upper bound. They meet for a space that can be enumerated within `deadline`."""
    core = normalize_space(space)
    is_spanned = not 0 < field.characteristic <= max(core.degrees)
    if isinstance(field, FiniteField) and not is_spanned and not is_enumerable(core, field):
        raise SizeLimitError(
            f"in characteristic {field.characteristic}, which is at most "
            "the degree, the maximal rank needs an "
            f"enumeration, and the space {space} over {field} is too large for that"
        )
    unit = build_tensor(core, {(0,) * core.order: ONE})
    proofs = [_generalize_bound(space, check_nonzero(Claim("rank", unit, field, AT_LEAST, 1)))]
    proofs += [_prove_upper_bound(space, field)] if is_spanned else []
    with deadline.catch_stop():
        proofs += stream_proofs(_generate_proofs, space, field, seed, deadline=deadline)
    lower, upper = ([p for p in proofs if p.claim.relation == relation] for relation in (AT_LEAST, AT_MOST))
    if not upper:
        raise InputError(f"the enumeration of {space} over {field} did not finish: allow more seconds")
    return max(lower, key=lambda proof: proof.claim.value), min(upper, key=lambda proof: proof.claim.value)


def _prove_upper_bound(space: Space, field: Field) -> Proof:
    core = normalize_space(space)
    claim, n = Claim(MAXIMAL, space, field, AT_MOST, 0), core.dimensions[0]
    if core.degrees == (3,) and not field.characteristic and n <= MAX_CUBIC_VARIABLES:
        smaller = _prove_upper_bound(Space([n - 1], [3]), field)
        return check_cubic_by_derivative(replace(claim, value=n + smaller.claim.value), smaller)
    return check_spanning_space(
        replace(claim, value=n if core.degrees == (2,) else count_spanning_terms(core))
    )


def _generalize_bound(space: Space, proof: Proof) -> Proof:
    return check_high_rank_tensor(replace(proof.claim, quantity=MAXIMAL, subject=space), proof)


def _generate_proofs(space: Space, field: Field, seed: int, deadline: Deadline) -> Iterator[Proof]:
    core = normalize_space(space)
    if isinstance(field, FiniteField) and is_enumerable(core, field):
        enumeration, sizes = RankEnumeration(core, field), []
        for level in enumeration.generate_levels(deadline.check):
            sizes.append(int(level.sum()))
        if sum(sizes) < enumeration.tensor_count:
            raise NoDecomposition(
                f"only {sum(sizes):,} of the {enumeration.tensor_count:,} "
                f"tensors of {space} over {field} are sums "
                f"of symmetric terms, so there is no maximal rank. Those have rank at most {len(sizes) - 1}"
            )
        yield check_rank_enumeration(Claim(MAXIMAL, space, field, AT_MOST, len(sizes) - 1))
        candidates = [enumeration.get_member(level)]
    else:
        candidates = _list_candidates(core, field, Random(seed))
    topics = FINITE_TOPICS if field.characteristic else EXACT_TOPICS
    for index, candidate in enumerate(candidates):
        deadline.check()
        solver = RankSolver(candidate, seed, field=field)
        solver.search(field, "rank", deadline.share(1 / (len(candidates) - index + 0.5)), topics)
        yield _generalize_bound(space, solver.get_best_proof(AT_LEAST))


def _list_candidates(space: Space, field: Field, random: Random) -> list[Element]:
    """The diagonal tensor, a tangent vector to the terms, and some random tensors."""
    diagonal = {(i,) * space.order: ONE for i in range(min(*space.dimensions, MAX_CANDIDATE_DIMENSION))}
    candidates = [diagonal]
    if space.dimension <= MAX_CANDIDATE_DIMENSION and space.order > 2:
        candidates.append({index: ONE for index in space.generate_indices() if sum(index) == 1})
        for _ in range(RANDOM_CANDIDATE_COUNT):
            candidates.append(
                dict(
                    zip(space.generate_indices(), sample_vector(field, space.dimension, random), strict=True)
                )
            )
    return [build_tensor(space, entries) for entries in candidates]
