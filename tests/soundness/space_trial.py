"""Asks about one seeded space, and compares with a Jacobian, the literature and elements of that space."""

from flint import fmpq

import quantics as qu
from quantics.core.space import Space
from tests.checker.known_values import MAX_JACOBIAN_DIMENSION, SPACES, is_known_false
from tests.soundness.base_trial import Trial

MAX_DIMENSION = 1_000
MAX_REAL_DIMENSION = 130
DEGREES = [(1, 1, 1)] * 4 + [
    (1,) * 4,
    (1,) * 4,
    (1,) * 5,
    (1,) * 6,
    (3,),
    (3,),
    (4,),
    (5,),
    (6,),
    (1, 2),
    (2, 2),
]
DEGREES += [(1, 3), (3, 3), (2, 4), (1, 1, 2), (2, 2, 2)]


def sample_space(random, max_dimension):
    while True:
        degrees, max_side = random.choice(DEGREES), random.choice([2, 3, 4, 6, 10])
        space = Space(tuple(random.randint(2, max_side) for _ in degrees), degrees)
        if space.dimension <= max_dimension:
            return space


class SpaceTrial(Trial):
    FAMILIES = ("secant_varieties", "maximal_and_typical")

    def check_input(self, random):
        if self.family == "secant_varieties":
            self._check_secants(
                sample_space(random, random.choice([MAX_JACOBIAN_DIMENSION, MAX_DIMENSION])), random
            )
        elif random.random() < 0.2:
            self._check_extremes(qu.Space(random.choice(list(SPACES))), random)
        else:
            self._check_extremes(sample_space(random, MAX_REAL_DIMENSION), random)

    def check_proofs(self, proofs):
        super().check_proofs(proofs)
        claims = [step.claim for proof in proofs for step in proof.steps()]
        self.faults += [f"{claim} is known to be false" for claim in claims if is_known_false(claim)]

    def _ask_both_ways(self, question, *arguments):
        """The answers with and without the published classifications."""
        return [self.ask_question(question, *arguments, recompute=flag) for flag in (False, True)]

    def _check_secants(self, space, random):
        term_count = max(1, space.dimension // space.term_dimension + random.choice([-3, -1, -1, 0, 0, 0, 1]))
        ranks = self._ask_both_ways("generic_rank", space)
        dimensions = self._ask_both_ways("secant_dimension", space, term_count)
        for a, b in (ranks, dimensions):
            self.require(a.lower <= b.upper and b.lower <= a.upper, f"{a!r} contradicts {b!r}")
        answers = {verdict.answer for verdict in self._ask_both_ways("identifiable", space, term_count)}
        has_finite_fibre = min(x.upper for x in dimensions) >= term_count * space.term_dimension
        self.require(
            True not in answers or (has_finite_fibre and False not in answers),
            f"{term_count} terms in {space} are wrongly identifiable",
        )

    def _check_extremes(self, space, random):
        maxima = {field: self.ask_question("maximal_rank", space, field) for field in "CR"}
        typical = self.ask_question("typical_ranks", space)
        self.require(typical.largest.lower <= maxima["R"].upper, f"{typical!r} exceeds {maxima['R']!r}")
        self.require(typical.least.lower <= maxima["C"].upper, f"{typical!r} exceeds {maxima['C']!r}")
        if space.dimension <= MAX_REAL_DIMENSION:
            # Sparse elements have the highest ranks.
            indices = list(space.generate_indices())
            support = random.sample(indices, min(len(indices), 2 * max(space.dimensions)))
            entries = {index: fmpq(random.choice([-1, 1])) for index in support}
            element = qu.random_element(space).with_entries(entries)
            field = random.choice("CR")
            answer = self.ask_question("rank", element, field)
            self.require(answer.lower <= maxima[field].upper, f"{answer!r} exceeds {maxima[field]!r}")
