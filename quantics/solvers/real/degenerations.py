"""The search for witnesses of the rule `degeneration`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

lazy import numpy as np

from quantics.checker.claims import Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.real.degenerations import check_degeneration
from quantics.checker.rules.real.term_sums import is_within_limits
from quantics.checker.rules.secants.counting import compute_expected_rank
from quantics.core.space import Space, normalize_space
from quantics.runtime.budget import Deadline, create_generator
from quantics.solvers.real.faces import Face, find_faces
from quantics.solvers.real.regular_sums import (
    BARRIER_STEPS,
    compute_min_term_count,
    estimate_step_work,
    find_regular_sum,
    generate_by_bisection,
    prove_within,
)

MAX_STARTS = 3


def find_degeneration_proof(
    claim: Claim, faces: Sequence[Face], generator: np.random.Generator, deadline: Deadline
) -> Proof | None:
    """Try to prove `claim` from MAX_STARTS random starts, which take `faces` in turn."""
    for face in islice(cycle(faces), MAX_STARTS):
        terms = find_regular_sum(
            normalize_space(claim.subject), face.indices, claim.value, generator, deadline
        )
        witness = terms and {"eliminations": face.eliminations, "weights": face.weights, **terms}
        if witness and (proof := prove_within(deadline, check_degeneration, claim, witness)):
            return proof
    return None


def generate_degeneration_proofs(known: Claim, deadline: Deadline, seed: int) -> Iterator[Proof]:
    """Yield decreasing bounds below the bound `known` on the largest typical rank."""
    space = normalize_space(known.subject)
    # If all degrees are even, the first entry cannot be cleared, so the only face is that one term.
    has_odd_degree = any(degree % 2 for degree in space.degrees)
    if not (space.order >= 3 and has_odd_degree and is_within_limits(space, known.value)):
        return
    # No search has reached the count that the dimensions allow.
    min_count = max(compute_expected_rank(space), *space.dimensions) + 1
    if known.value <= min_count or not deadline.affords(_estimate_search_work(space, known.value)):
        return
    faces, generator = find_faces(space, Random(seed), deadline), create_generator(seed)

    def prove_count(term_count: int) -> Proof | None:
        if not deadline.affords(_estimate_search_work(space, term_count)):
            return None
        return find_degeneration_proof(replace(known, value=term_count), faces, generator, deadline)

    yield from generate_by_bisection(
        prove_count, compute_min_term_count(space, faces[0].orbit_dimension), known.value - 1
    )


def _estimate_search_work(space: Space, term_count: int) -> float:
    """Return the work of one start, between that with whitening and that with a barrier."""
    return 2 * BARRIER_STEPS * estimate_step_work(space, term_count)
