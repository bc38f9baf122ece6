"""From floating-point solutions to the proof of an upper bound: by exact terms, or else by an enclosure."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat

import numpy as np
from flint import acb, fmpq

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.number_fields import FieldTooLarge
from quantics.algebra.numbers import Algebraic, Number, compute_square_root, get_midpoint
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules import elementary
from quantics.checker.rules.upper.enclosure import check_enclosure, is_jacobian_within_limit
from quantics.core.terms import Summand, Term
from quantics.numeric.rounding.refinement import MAX_DOUBLE_JACOBIAN_BITS, Refinement
from quantics.numeric.rounding.variable_fixing import VariableFixing, generate_sparse_fixings, normalize_point
from quantics.objects.decomposition import Decomposition
from quantics.runtime.budget import Deadline, SearchTimeout
from quantics.solvers.normalization import normalize_terms
from quantics.solvers.search.exact_recovery import recognize_terms, round_terms, split_vectors
from quantics.solvers.search.target import Target

# If exact terms average more bits than this for each number, the enclosure is preferred.
MAX_READABLE_BITS = 40
# General elements of larger spaces have no decomposition in a field of small degree.
MAX_GENERAL_DIMENSION = 54
# Where an enclosure holds, variables are fixed in search of exact terms only up to this many unknowns.
MAX_ROUNDED_SIZE = 160
# How many complex solutions of a real element are skipped while searching for a real one.
MAX_SKIPPED_COMPLEX_SOLUTIONS = 30


class Prover:
    """Proofs that the target's element has rank at most the number of terms of the points given."""

    def __init__(self, target: Target, field: Field, *, needs_terms: bool) -> None:
        self.target, self.field, self.needs_terms = target, field, needs_terms
        self.is_dense = len(target.element.entries) > 0.6 * target.space.dimension

    def prove_upper_bound(self, points: Iterator[np.ndarray], deadline: Deadline) -> Proof | None:
        """Prove by the shortest exact terms that the first few `points` give, or else by an enclosure."""
        first = next(points, None)
        if first is None:
            return None
        exact_proofs: list[Proof] = []
        enclosed = None
        with suppress(SearchTimeout):
            if proof := next(self._check_candidates(round_terms(self.target, first)), None):
                return proof
            if not self.needs_terms and can_enclose(self.target, first.shape[1], deadline):
                # The first solution for a general element may be ill-conditioned, so up to three are tried.
                centres = chain([first], islice(points, 2 * self.is_dense))
                enclosed = next(
                    filter(None, (self.prove_enclosure(centre, deadline) for centre in centres)), None
                )
            if enclosed and first.size > MAX_ROUNDED_SIZE:
                return enclosed
            for proof in self._generate_exact_proofs(first, points, deadline, is_needed=not enclosed):
                exact_proofs.append(proof)
                if _has_rational_terms(proof) or len(exact_proofs) >= 4:
                    break
        best = min(exact_proofs, key=_estimate_bit_length, default=None)
        if best and (not enclosed or _estimate_bit_length(best) <= MAX_READABLE_BITS * first.size):
            return best
        return enclosed

    def _generate_exact_proofs(
        self, first: np.ndarray, other_points: Iterator[np.ndarray], deadline: Deadline, *, is_needed: bool
    ) -> Iterator[Proof]:
        """Yield decompositions recognized at low precision and, if there is none, one at high precision."""
        target, space, terms = self.target, self.target.space, first.shape[1]
        is_general = self.is_dense and terms * space.term_dimension >= space.dimension
        is_intractable = is_general and space.dimension > MAX_GENERAL_DIMENSION
        if (is_intractable and (self.needs_terms or not is_needed)) or not can_fix_variables(
            target, terms, deadline, 1 if is_needed else 0.2
        ):
            return
        attempt_count = (4 if is_general else 20) if is_needed else (1 if is_general else 3)
        deferred: list[VariableFixing] = []
        any_found, remaining_attempts = False, attempt_count
        requires_real = is_needed and not is_general and target.element.is_real
        for point in self._select_stable_solutions(chain([first], other_points), requires_real=requires_real):
            for proof in self._check_candidates(recover_exact_terms(target, point, deadline, deferred)):
                any_found, remaining_attempts = True, min(remaining_attempts, 3)
                yield proof
            remaining_attempts -= 1
            # Rigid solutions are finitely many, and mostly conjugate: further ones are no simpler.
            if not remaining_attempts or (
                len(deferred) >= 2 and not any(p.terms_with_fixed_entries.any() for p in deferred)
            ):
                break
        if is_needed and not any_found:
            max_bits = MAX_DOUBLE_JACOBIAN_BITS * (27 if self.needs_terms else 9)
            # Each term with a fixed entry raises the degree of the field that must be recognized.
            for fixing in sorted(deferred, key=lambda fixing: fixing.terms_with_fixed_entries.sum())[:3]:
                high_precision_terms = recognize_terms(target, fixing, max_bits, deadline, anchors=True)
                for proof in self._check_candidates(high_precision_terms):
                    yield proof
                    return

    def _select_stable_solutions(
        self, points: Iterator[np.ndarray], *, requires_real: bool
    ) -> Iterator[np.ndarray]:
        """From batches of growing size, yield the solution with the smallest terms, preferring a real one."""
        sizes = self.target.system.layout.compute_term_sizes
        for count in chain([1, 2, 4], repeat(8)):
            batch: list[np.ndarray] = []
            for point in islice(points, MAX_SKIPPED_COMPLEX_SOLUTIONS if requires_real else count):
                batch.append(point)
                if len(batch) >= count and not all(map(np.iscomplexobj, batch)):
                    break
            if not batch:
                return
            most_stable = min(batch, key=lambda point: (np.iscomplexobj(point), sizes(point).sum()))
            requires_real = requires_real and not np.iscomplexobj(most_stable)
            yield most_stable

    def _check_candidates(self, candidates: Iterable[list[Summand]]) -> Iterator[Proof]:
        with suppress(FieldTooLarge):
            for summands in candidates:
                terms = Decomposition.build_unchecked(
                    self.target.element, normalize_terms(summands, self.target.space.degrees)
                )
                if proof := elementary.check_decomposition.try_prove(self._build_claim(terms), terms=terms):
                    yield proof

    def _build_claim(self, terms: Decomposition) -> Claim:
        """State the bound over R if `terms` are real, whichever field was requested."""
        element = self.target.element
        field = REAL if self.field == REAL or (element.is_real and terms.is_real) else COMPLEX
        return Claim("rank", element, field, AT_MOST, len(terms))

    def prove_enclosure(self, point: np.ndarray, deadline: Deadline) -> Proof | None:
        if not can_enclose(self.target, point.shape[1], deadline, is_complex=np.iscomplexobj(point)):
            return None
        centre = build_centre(self.target, point, deadline)
        return check_enclosure.try_prove(self._build_claim(centre), centre=centre) if centre else None


def build_centre(target: Target, point: np.ndarray, deadline: Deadline) -> Decomposition | None:
    """The terms of `point`, accurate enough for an enclosure, or None if the Jacobian is not onto."""
    system = target.system
    point, free = normalize_point(system, point)
    jacobian = system.compute_jacobian(point, free)
    squares = np.linalg.eigvalsh(jacobian @ jacobian.conj().T)
    if not squares[0] > 1e-15 * squares[-1]:
        return None
    centre = point
    # The test allows a residual of about the square of the least singular value.
    if system.error(point) * system.norm > 1e-6 * squares[0] / len(squares) ** 0.5:
        refinement = Refinement(system, target.compute_balls, point, free, deadline)
        if not refinement.refine_point(80):
            return None
        centre = refinement.point
    columns = [[_convert_midpoint(acb(x)) for x in column] for column in centre.T.tolist()]
    terms = Decomposition.build_unchecked(
        target.element,
        [Term(column[-1] * target.unit, split_vectors(target, column)) for column in columns],
    )
    deadline.check()
    return terms


def recover_exact_terms(
    target: Target, point: np.ndarray, deadline: Deadline, deferred: list[VariableFixing] | None = None
) -> Iterator[list[Summand]]:
    """Yield at most one candidate for each way of fixing variables. Isolated ones are added to `deferred`."""

    def generate_candidates(fixing: VariableFixing, *, anchors: bool) -> Iterator[list[Summand]]:
        recognized = recognize_terms(target, fixing, MAX_DOUBLE_JACOBIAN_BITS, deadline, anchors=anchors)
        return islice(chain(round_terms(target, fixing.point), recognized), 1)

    by_terms = VariableFixing(target.system, point, deadline)
    if not by_terms.is_isolated:
        for fixing in generate_sparse_fixings(target.system, point, deadline):
            if deferred is not None and fixing.is_isolated and fixing.terms_with_fixed_entries.sum() == 1:
                deferred.append(fixing)
            yield from generate_candidates(fixing, anchors=False)
        by_terms.fix_entries_by_term()
    if deferred is not None and by_terms.is_isolated:
        deferred.append(by_terms)
    yield from generate_candidates(by_terms, anchors=True)


def can_enclose(target: Target, terms: int, deadline: Deadline, *, is_complex: bool = False) -> bool:
    """Whether the unknowns are enough, and the work limit allows the check in a worker and again here."""
    space = target.space
    entries = space.dimension * terms * sum(space.dimensions)
    work = entries * (1500 + 1.5 * space.dimension) * (1 + 1.7 * is_complex)
    return (
        terms * space.term_dimension >= space.dimension
        and is_jacobian_within_limit(space, terms)
        and deadline.affords(work, 0.45)
    )


def can_fix_variables(target: Target, terms: int, deadline: Deadline, fraction: float = 1) -> bool:
    """Whether one step with the whole Jacobian is a small part of `fraction` of the work limit."""
    equations, unknowns = len(target.numbers), terms * (sum(target.space.dimensions) + 1)
    work = unknowns**2 * (equations + 4 * unknowns) / 5
    return equations * max(unknowns, terms * target.space.order) <= 2e7 and deadline.affords(
        work, fraction / 5
    )


def _convert_midpoint(number: acb) -> Number:
    real, imaginary = get_midpoint(number.real), get_midpoint(number.imag)
    return real + imaginary * compute_square_root(-1) if imaginary else real


def _list_scalars(proof: Proof) -> list[Number]:
    return [x for summand in proof.witness["terms"].summands for x in summand.list_scalars()]


def _has_rational_terms(proof: Proof) -> bool:
    """Whether the terms of `proof` are rational, in which case the search for simpler ones ends."""
    summands = proof.witness["terms"].summands
    return all(isinstance(s, Term) for s in summands) and all(
        isinstance(x, fmpq) for x in _list_scalars(proof)
    )


def _estimate_bit_length(proof: Proof) -> int:
    """Estimate the size of the terms in bits, with 16 more for each irrational number."""
    return sum(
        16 + sum(c.height_bits() for c in x.polynomial.coeffs())
        if isinstance(x, Algebraic)
        else x.height_bits()
        for x in _list_scalars(proof)
    )
