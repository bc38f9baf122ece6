"""The search for witnesses of the rule `zero_sum`."""

from collections.abc import Iterator
from dataclasses import replace

lazy import numpy as np

from quantics.checker.claims import Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.real.term_sums import is_within_limits
from quantics.checker.rules.real.zero_sums import check_zero_sum
from quantics.core.space import normalize_space
from quantics.runtime.budget import Deadline, create_generator
from quantics.solvers.real.regular_sums import (
    MAX_STEPS,
    compute_min_term_count,
    estimate_step_work,
    find_regular_sum,
    generate_by_bisection,
    prove_within,
)

MAX_STARTS = 3


def find_zero_sum_proof(claim: Claim, generator: np.random.Generator, deadline: Deadline) -> Proof | None:
    """Try to prove `claim` from MAX_STARTS random starts."""
    space, term_count = normalize_space(claim.subject), claim.value + 1
    if not deadline.affords(MAX_STEPS / 2 * estimate_step_work(space, term_count)):
        return None
    witnesses = (find_regular_sum(space, (), term_count, generator, deadline) for _ in range(MAX_STARTS))
    proofs = (prove_within(deadline, check_zero_sum, claim, witness) for witness in witnesses if witness)
    return next(filter(None, proofs), None)


def generate_zero_sum_proofs(known: Claim, deadline: Deadline, seed: int) -> Iterator[Proof]:
    """Yield decreasing bounds below the bound `known` on the maximal rank."""
    space = normalize_space(known.subject)
    if space.order >= 3 and is_within_limits(space, known.value):
        generator = create_generator(seed)
        yield from generate_by_bisection(
            lambda term_count: find_zero_sum_proof(replace(known, value=term_count - 1), generator, deadline),
            compute_min_term_count(space, orbit_dimension=0),
            known.value,
        )
