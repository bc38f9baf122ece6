"""The default method: compression, an algebraic start, local search, and restarts."""

from dataclasses import replace
from math import ceil, comb, sqrt

import numpy as np

from quantics.numeric.cp.compression import Compression, compress_problem
from quantics.numeric.cp.divergence import compute_term_independence
from quantics.numeric.cp.gauss_newton import INITIAL_RIDGE
from quantics.numeric.cp.local_search import (
    MAX_ALS_UNKNOWNS_PER_ENTRY,
    MAX_SMALL_ARRAY_ENTRIES,
    run_gauss_newton,
    run_local_search,
)
from quantics.numeric.cp.matrices import compute_best_matrix_terms
from quantics.numeric.cp.pencil import choose_pencil_groups, compute_pencil_factors
from quantics.numeric.cp.problem import FitProblem
from quantics.numeric.cp.run import (
    FIRST_START_TOLERANCE,
    LOOSE_TOLERANCE,
    TIGHT_TOLERANCE,
    Monitor,
    Run,
    Terms,
)
from quantics.numeric.cp.subspace_power import get_max_subspace_terms, run_subspace_power
from quantics.numeric.cp.term_exchange import find_dominant_term, merge_terms
from quantics.numeric.cp.three_slices import decompose_general_3x3x3
from quantics.numeric.cp.two_slices import fit_two_slices

# The search ends after this many consecutive starts without improvement: few where the terms are
# few enough to be unique, more near the generic rank, where a single start often fails.
MAX_FAILED_STARTS = 4
MAX_FAILED_STARTS_NEAR_GENERIC_RANK = 14
# A term of the residual is ignored below this fraction of the smallest contribution of a fitted term.
WEAK_TERM_RATIO = 0.2
# The fit of a lossy core is only a start.
CORE_TOLERANCE = 1e-4


class MultistartSearch:
    """Runs starts in sequence. `best` always holds the run with the lowest error."""

    def __init__(self, problem: FitProblem, terms: int, rng: np.random.Generator, monitor: Monitor) -> None:
        self.problem, self.terms, self.rng, self.watch = problem, terms, rng, monitor
        self.best: Run | None = None
        self.starts = 0
        self._is_algebraic = False

    def run_starts(self, max_starts: int | None = None) -> Run:
        """The best run, after `max_starts` starts or as many as seem useful. Ends early on an exact fit."""
        problem, layout = self.problem, self.problem.layout
        # No rank exceeds twice the generic rank, so terms beyond about that only cost time.
        max_useful_terms = 2 * ceil(layout.free_entry_count / layout.term_dimension) + 2
        if self.terms > max_useful_terms:
            reduced_run = MultistartSearch(problem, max_useful_terms, self.rng, self.watch).run_starts(1)
            if reduced_run.status == "fitted" or self.watch.is_stopped:
                return self.record_run(reduced_run)
        # A full SVD of a matrix is the exact answer, and quick enough up to this size.
        is_plain_matrix = (
            problem.array.ndim == 2 and problem.observed is None and min(problem.array.shape) <= 300
        )
        compression = None if is_plain_matrix else compress_problem(problem, self.terms, self.rng)
        if compression and compression.loss < 1e-14 and problem.observed is None:
            return self._search_core(compression, max_starts)
        if (
            max_starts in (None, 1)
            and problem.array.size > MAX_SMALL_ARRAY_ENTRIES
            and (run := fit_two_slices(problem, self.terms, compression, self.rng, self.watch))
        ):
            return self.record_run(run)
        is_near_generic_rank = problem.count_unknowns_per_entry(self.terms) > MAX_ALS_UNKNOWNS_PER_ENTRY / 2
        tolerance = LOOSE_TOLERANCE if is_near_generic_rank else FIRST_START_TOLERANCE
        best = self.record_run(self.run_first_start(compression, tolerance, max_starts is None))
        failed_start_count, missed_term = 0, None
        while best.status != "fitted" and not self.watch.is_stopped and self.starts != max_starts:
            if max_starts is None:
                if failed_start_count == 0 and (self._is_algebraic or not is_near_generic_rank):
                    missed_term = self._find_missed_term(best)
                    if missed_term is None:
                        break
                if failed_start_count >= (
                    MAX_FAILED_STARTS_NEAR_GENERIC_RANK if is_near_generic_rank else MAX_FAILED_STARTS
                ):
                    break
            if failed_start_count == 0 and missed_term:
                run = run_local_search(
                    problem,
                    self._replace_weakest_terms(best, missed_term),
                    self.rng,
                    self.watch,
                    LOOSE_TOLERANCE,
                )
            elif is_near_generic_rank and self.starts % 3:
                # The most useful terms of a failed fit are mostly right, so only a third are drawn again.
                weights, factors = problem.draw_random_terms(ceil(self.terms / 3), self.rng)
                start = self._replace_weakest_terms(best, (0.1 * weights, factors))
                run = run_gauss_newton(
                    problem, start, self.rng, self.watch, LOOSE_TOLERANCE, ridge=0.4 * INITIAL_RIDGE
                )
            else:
                run = run_local_search(problem, self.terms, self.rng, self.watch, LOOSE_TOLERANCE)
            failed_start_count = (
                0
                if run.error < (0.99 if run.status == "diverging" else 0.9999) * best.error
                else failed_start_count + 1
            )
            tolerance = LOOSE_TOLERANCE if run.error < best.error else tolerance
            best = self.record_run(run)
        if best.status != "fitted" and (best.status != "converged" or tolerance > FIRST_START_TOLERANCE):
            best = self._refine_run(best, best.terms, best.error)
        return best

    def record_run(self, run: Run) -> Run:
        self.starts += 1
        if self.best is None or run.error < self.best.error:
            self.best = run
        return self.best

    def _refine_run(self, run: Run, terms: Terms, error: float | None = None) -> Run:
        """Continue a run to the tight tolerance."""
        if error is not None and self.watch.is_stopped:
            return replace(run, status="stopped")
        self.best = run_local_search(
            self.problem, terms, self.rng, self.watch, TIGHT_TOLERANCE, error
        ).prepend_history(run)
        return self.best

    def _search_core(self, compression: Compression, max_starts: int | None) -> Run:
        """The whole search on the core of a lossless compression."""
        inner = MultistartSearch(compression.core, self.terms, self.rng, self.watch)
        try:
            inner.run_starts(max_starts)
        finally:
            self.starts = inner.starts
            if inner.best:
                weights, factors = compression.expand_terms(inner.best.terms)
                self.best = replace(inner.best, weights=weights, factors=factors)
        assert self.best
        if self.best.status == "fitted":
            return self._refine_run(self.best, self.best.terms)
        self.best.error = self.problem.compute_error(self.problem.to_axis_factors(self.best.terms))
        return self.best

    def run_first_start(
        self, compression: Compression | None, tolerance: float, will_search_residual: bool = False
    ) -> Run:
        """One start: algebraic where that applies, and on the core first if there is one.

        With `will_search_residual`, the caller looks for a missed term, so the first sweeps need not.
        """
        problem, rng, monitor = self.problem, self.rng, self.watch
        core_problem = compression.core if compression else problem
        start = self._compute_algebraic_start(core_problem)
        if start and len(start[0]) < self.terms:
            # A start with fewer than `terms` terms is useful only if it is exact.
            terms = compression.expand_terms(start) if compression else start
            is_near = problem.compute_error(problem.to_axis_factors(terms)) < 1e-7 + 1e3 * problem.precision
            if is_near or problem.array.ndim == 2:
                run = run_local_search(problem, terms, rng, monitor, TIGHT_TOLERANCE)
                if run.status == "fitted":
                    return run
            start = None
        self._is_algebraic = start is not None
        if not compression:
            return run_local_search(problem, start or self.terms, rng, monitor, tolerance)
        core_error = None
        # So small a core would get Gauss-Newton, which costs more than the sweeps that it saves.
        if not (start and core_problem.array.size <= MAX_SMALL_ARRAY_ENTRIES):
            core_run = run_local_search(core_problem, start or self.terms, rng, monitor, CORE_TOLERANCE)
            start, core_error = core_run.terms, core_run.error
        elif will_search_residual and problem.observed is None:
            core_error = core_problem.compute_error(core_problem.to_axis_factors(start))
        weights, factors = compression.expand_terms(start)
        if problem.observed is not None or core_error is None:
            return run_local_search(problem, (weights / problem.density, factors), rng, monitor, tolerance)
        # What the core lost is orthogonal to every model within it, so the errors add in squares.
        error = sqrt(max(compression.loss, 0) + core_error**2 * (1 - compression.loss))
        return run_local_search(
            problem, (weights, factors), rng, monitor, tolerance, error if error > 1e-4 else None
        )

    def _compute_algebraic_start(self, problem: FitProblem) -> Terms | None:
        array, layout = problem.array, problem.layout
        if problem.observed is not None and problem.density < 0.9:
            return None
        if array.ndim == 2:
            return compute_best_matrix_terms(array, self.terms, layout.is_tied)
        is_general_cube = array.shape == (3, 3, 3) and self.terms == 5 and not layout.is_tied
        if is_general_cube and (five_term_factors := decompose_general_3x3x3(array, self.rng)):
            return layout.unpack_point(np.concatenate(five_term_factors))
        max_pencil_terms = choose_pencil_groups(array.shape, self.terms)[0]
        if len(layout.rows) == 1:
            # The rows and the columns of the pencil are then symmetric, and have half of the order at most.
            half = (array.ndim - 1) // 2
            max_pencil_terms = min(max_pencil_terms, comb(len(array) + half - 1, half))
        if len(layout.rows) == 1 and max_pencil_terms < self.terms <= 0.9 * get_max_subspace_terms(
            len(array), array.ndim
        ):
            vectors = run_subspace_power(array, self.terms, self.rng, self.watch)
            return None if vectors is None else problem.tie_factors([vectors] * array.ndim)
        factors = compute_pencil_factors(array, self.terms, self.rng, problem.precision)
        if factors is None:
            return None
        return (
            problem.tie_factors(factors) if layout.is_tied else layout.unpack_point(np.concatenate(factors))
        )

    def _find_missed_term(self, run: Run) -> Terms | None:
        """Return a term of the residual comparable to the smallest contribution in `run`, or None.

        Without one, the residual is noise or weaker structure, and other starts would end at the same fit.
        """
        problem, residual_norm = self.problem, run.error * self.problem.norm
        if problem.array.ndim == 2 and problem.observed is None:
            return None
        min_norm = WEAK_TERM_RATIO * self._compute_contributions(run).min() * (run.status == "converged")
        if residual_norm < min_norm * sqrt(problem.density):
            return None
        noise_fraction = problem.layout.noise_gain * problem.count_unknowns_per_entry(1)
        if not problem.layout.is_tied:
            # Gordon's bound on the spectral norm of noise, plus a margin, is tighter if one axis is long.
            noise_norm = sum(map(sqrt, problem.array.shape)) + 2
            noise_fraction = min(noise_fraction, noise_norm**2 / (problem.array.size * problem.density))
        # In a small array every residual looks like noise, so only a large one gets this threshold.
        if noise_fraction < 0.05:
            min_norm = max(min_norm, residual_norm * sqrt(noise_fraction / problem.density))
        vectors, norm = find_dominant_term(problem, problem.to_axis_factors(run.terms), self.rng, min_norm)
        return (np.array([norm]), problem.layout.get_tied_unit_factors(vectors)) if norm >= min_norm else None

    def _compute_contributions(self, run: Run) -> np.ndarray:
        """For each term, the norm of the part orthogonal to the span of the others."""
        return abs(run.weights) * compute_term_independence(self.problem.layout.expand_to_axes(run.factors))

    def _replace_weakest_terms(self, run: Run, new_terms: Terms) -> Terms:
        """The terms of a run, with the smallest contributions replaced and the weights refitted."""
        kept = np.argsort(self._compute_contributions(run))[len(new_terms[0]) :]
        return merge_terms(
            self.problem, (run.weights[kept], [factor[:, kept] for factor in run.factors]), new_terms
        )
