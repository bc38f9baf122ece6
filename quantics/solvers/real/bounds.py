"""The best proved bounds on the maximal rank and on the largest typical rank of a space."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import count_spanning_terms
from quantics.checker.rules.real import maximal, theorems, typical
from quantics.checker.rules.real.published import THEOREMS
from quantics.checker.rules.real.published_upper_bounds import UPPER_BOUND_THEOREMS
from quantics.checker.rules.real.spaces import MAXIMAL, TYPICAL, replace_dimension
from quantics.checker.rules.real.zero_sums import check_zero_sum
from quantics.core.space import Space, normalize_space
from quantics.runtime.budget import Deadline
from quantics.solvers.real.open_sets import generate_open_set_witnesses
from quantics.solvers.real.reductions import (
    MAX_REDUCED_DIMENSION,
    generate_reduction_bounds,
    list_linear_factors,
)
from quantics.solvers.real.regular_sums import prove_within
from quantics.solvers.real.stored import load_stored_witness
from quantics.solvers.real.zero_sums import generate_zero_sum_proofs
from quantics.solvers.secants.dimensions import SecantSolver, collect_best_bounds
lazy from quantics.checker.rules.real.degenerations import check_degeneration
lazy from quantics.solvers.real.degenerations import generate_degeneration_proofs

# The fraction of the remaining time that one generic rank may take.
GENERIC_TIME_FRACTION = 0.7


def select_best_proof(proofs: Iterable[Proof | None]) -> Proof:
    """Return the strongest of bounds in one direction. Ties go to refereed, then to uncited proofs."""
    return min(
        filter(None, proofs),
        key=lambda p: (
            -p.claim.value if p.claim.relation == AT_LEAST else p.claim.value,
            p.is_unrefereed,
            p.standing == "cited",
        ),
    )


class SpaceSolver:
    """Caches its bounds on each space. After `deadline` or Ctrl-C, every method still returns a bound."""

    def __init__(self, deadline: Deadline, seed: int) -> None:
        self.deadline, self.seed = deadline, seed
        self._generic_bounds: dict[Space, tuple[Proof, Proof]] = {}
        self._upper_bounds: dict[tuple[str, Space, Field], Proof] = {}

    def prove_generic_bounds(self, space: Space) -> tuple[Proof, Proof]:
        """Return a lower and an upper bound on the generic rank over C."""
        if space not in self._generic_bounds:
            proofs = self._build_secant_solver(space).generate_rank_bounds()
            self._generic_bounds[space] = collect_best_bounds(proofs, self.deadline)
        return self._generic_bounds[space]

    def prove_upper_bound(self, quantity: str, space: Space, field: Field) -> Proof:
        """Return a bound on `quantity`, MAXIMAL or TYPICAL, without a numerical search."""
        key = quantity, space, field
        if key not in self._upper_bounds:
            template = Claim(quantity, space, field, AT_MOST, 0)
            direct = (
                self._generate_maximal_upper_bounds
                if quantity == MAXIMAL
                else self._generate_typical_upper_bounds
            )
            proof = select_best_proof([*direct(template), *generate_published_bounds(template)])
            with self.deadline.catch_stop():
                for other in self._generate_indirect_bounds(proof.claim):
                    proof = select_best_proof([proof, other])
            self._upper_bounds[key] = proof
        return self._upper_bounds[key]

    def improve_by_search(self, upper: Proof) -> Proof:
        """Return `upper`, or a better bound from a degeneration or a zero sum, if no witness is stored."""
        core, is_typical = normalize_space(upper.claim.subject), upper.claim.quantity == TYPICAL
        if load_stored_witness("zero_sum", core) or (
            is_typical and load_stored_witness("degeneration", core)
        ):
            return upper
        with self.deadline.catch_stop():
            if is_typical:
                for proof in generate_degeneration_proofs(upper.claim, self.deadline, self.seed):
                    upper = proof
            for proof in generate_zero_sum_proofs(
                replace(upper.claim, quantity=MAXIMAL), self.deadline, self.seed
            ):
                claim = replace(upper.claim, value=proof.claim.value)
                upper = typical.check_typical_below_maximal(claim, proof) if is_typical else proof
        return upper

    def prove_typical_lower_bound(self, space: Space) -> Proof:
        """Return a lower bound on the largest typical rank."""
        generic = self.prove_generic_bounds(space)[0]
        claim = Claim(TYPICAL, space, REAL, AT_LEAST, generic.claim.value)
        proofs = [typical.check_typical_above_generic(claim, generic)]
        with self.deadline.catch_stop():
            witnesses = generate_open_set_witnesses(
                normalize_space(space), claim.value, self.deadline, self.seed
            )
            is_open = claim.value < self.prove_upper_bound(TYPICAL, space, REAL).claim.value
            if is_open and (witness := next(filter(None, witnesses), None)):
                proofs.append(
                    typical.check_high_rank_open_set(replace(claim, value=witness.claim.value), witness)
                )
        # A witness tensor wins a tie with a published value.
        return max([*proofs, *generate_published_bounds(claim)], key=lambda proof: proof.claim.value)

    def _build_secant_solver(self, space: Space) -> SecantSolver:
        return SecantSolver(space, False, self.deadline.share(GENERIC_TIME_FRACTION), self.seed)

    def _generate_maximal_upper_bounds(self, claim: Claim) -> Iterator[Proof | None]:
        space, core = claim.subject, normalize_space(claim.subject)
        spanning_count = core.dimensions[0] if core.degrees == (2,) else count_spanning_terms(core)
        yield maximal.check_spanning_space(replace(claim, value=spanning_count))
        yield maximal.check_codimension_bound.try_prove(
            replace(claim, value=core.dimension - core.term_dimension + 1)
        )
        generic = self.prove_generic_bounds(space)[1]
        rank = generic.claim.value
        yield maximal.check_twice_generic_rank(replace(claim, value=2 * rank), generic)
        yield maximal.check_below_twice_generic_rank.try_prove(replace(claim, value=2 * rank - 1), generic)
        if (
            claim.field == COMPLEX
            and (rank - 1) * core.term_dimension >= core.dimension - 1
            and core.order > 2
        ):
            dimensions = self._build_secant_solver(space).generate_dimension_bounds(rank - 1)
            dimension = collect_best_bounds(dimensions, self.deadline)[0]
            yield maximal.check_below_twice_generic_rank.try_prove(
                replace(claim, value=2 * rank - 2), generic, dimension
            )
        yield theorems.check_real_below_twice_generic_rank.try_prove(
            replace(claim, value=2 * rank - 1), generic
        )
        if core.dimensions == (3,):
            yield theorems.check_ternary_grid(
                replace(claim, value=theorems.count_grid_points(core.order) - 1)
            )
        if core == theorems.BINARY_BIQUADRATICS:
            yield theorems.check_biquadratic_maximal_rank(
                replace(claim, value=5 if claim.field == REAL else 4)
            )

    def _generate_typical_upper_bounds(self, claim: Claim) -> Iterator[Proof | None]:
        largest, core = self.prove_upper_bound(MAXIMAL, claim.subject, REAL), normalize_space(claim.subject)
        yield typical.check_typical_below_maximal(replace(claim, value=largest.claim.value), largest)
        if core == theorems.FOUR_QUBITS:
            yield theorems.check_four_qubit_typical_rank(replace(claim, value=4))
        for factor in list_linear_factors(core):
            slice_count, slices = core.dimensions[factor], replace_dimension(core, factor, 1)
            curve_codimension = typical.compute_curve_codimension(slices)
            equation_count = slices.dimension - slice_count
            if 0 <= equation_count <= curve_codimension and (
                exponents := _find_carry_free_exponents(slices, equation_count)
            ):
                yield typical.check_hopf_condition(
                    replace(claim, value=slice_count), factor=factor, exponents=exponents
                )
            value = max(slice_count + 1, slices.dimension - curve_codimension)
            yield typical.check_one_more_real_term(replace(claim, value=value), factor=factor)

    def _generate_indirect_bounds(self, known: Claim) -> Iterator[Proof | None]:
        """Yield bounds from a stored witness, from smaller spaces, and from theorems on larger ones."""

        def prove_part(part: Space) -> Proof:
            self.deadline.check()
            return self.prove_upper_bound(known.quantity, normalize_space(part), known.field)

        core = normalize_space(known.subject)
        if (
            known.quantity == MAXIMAL
            and (witness := load_stored_witness("zero_sum", core))
            and len(witness["terms"]) <= known.value
        ):
            claim = replace(known, value=len(witness["terms"]) - 1)
            yield prove_within(self.deadline, check_zero_sum, claim, witness)
        if known.quantity == TYPICAL and (witness := load_stored_witness("degeneration", core)):
            claim = replace(known, value=len(witness["terms"]))
            yield prove_within(self.deadline, check_degeneration, claim, witness)
        yield from generate_reduction_bounds(known, prove_part, self.deadline)
        for larger in _generate_larger_formats(core):
            for proof in generate_published_bounds(replace(known, subject=larger)):
                claim = replace(known, value=proof.claim.value)
                yield maximal.check_inclusion(claim, proof, dimensions=list(larger.dimensions))


def generate_published_bounds(claim: Claim) -> Iterator[Proof]:
    """Yield `claim` with each value that a published theorem gives."""
    core = normalize_space(claim.subject)
    values = [(rule, formula(core, claim.field)[claim.relation == AT_MOST]) for rule, formula in THEOREMS]
    values += [(rule, formula(core, claim.field)) for rule, formula in UPPER_BOUND_THEOREMS]
    for rule, value in values:
        if value is not None and f"{claim.quantity} {claim.relation}" in rule.concludes:
            yield rule(replace(claim, value=value))


def _generate_larger_formats(space: Space) -> Iterator[Space]:
    """Yield larger formats of order 3 that a theorem may cover: with square slices, or with more slices."""
    if space.degrees == (1, 1, 1) and space.dimension <= MAX_REDUCED_DIMENSION:
        a, b, c = space.dimensions
        yield from map(
            Space, [(b, b, c), (a, c, c), (c, c, c), (a, b, c + 1), (a, b, max(c, a * b - min(4, a)))]
        )


def _find_carry_free_exponents(space: Space, total: int) -> list[int] | None:
    """Return exponents below the dimensions that partition the binary digits of `total`, or None."""
    max_exponents = [n - 1 if degree % 2 else 0 for n, degree in space.factors]
    exponents = [0] * len(max_exponents)
    for digit in (1 << k for k in reversed(range(total.bit_length())) if total >> k & 1):
        widest = max(range(len(max_exponents)), key=lambda k: max_exponents[k] - exponents[k])
        exponents[widest] += digit
    return exponents if all(map(int.__le__, exponents, max_exponents)) else None
