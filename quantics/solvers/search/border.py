"""Exact schemes of the first order in a parameter e, from fits whose terms grow and cancel."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.polynomials import make_symbol
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.upper.degeneration import PARAMETER, check_limit_of_terms
from quantics.core.terms import Term
from quantics.numeric.rounding.recognition import NumberRecognizer
from quantics.numeric.rounding.refinement import MAX_DOUBLE_JACOBIAN_BITS, Refinement
from quantics.numeric.rounding.series import (
    build_first_order_start,
    build_first_order_system,
    build_first_order_values,
)
from quantics.numeric.rounding.system import SystemSolver
from quantics.numeric.rounding.variable_fixing import generate_sparse_fixings
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline, SearchTimeout
from quantics.solvers.search.exact_recovery import MAX_TERM_FIELD_DEGREE, split_vectors
from quantics.solvers.search.fit_cache import FitCache
from quantics.solvers.search.prover import can_fix_variables
from quantics.solvers.search.target import stack_terms

MAX_LIMIT_STARTS = 6

E = make_symbol(PARAMETER)


class BorderSchemeSearch:
    """Proofs that the border rank of the target's element is at most a given number."""

    def __init__(self, fits: FitCache, field: Field) -> None:
        self.fits, self.target, self.field = fits, fits.target, field

    def prove_upper_bound(self, terms: int, deadline: Deadline) -> Proof | None:
        element = self.target.element
        if not can_fix_variables(self.target, 2 * terms, deadline):
            return None
        with suppress(SearchTimeout):
            for scheme in self._generate_first_order_schemes(terms, deadline):
                if proof := prove_scheme(element, scheme, self.field):
                    return proof
        return None

    def _generate_first_order_schemes(self, terms: int, deadline: Deadline) -> Iterator[list[Term]]:
        target, system = self.target, build_first_order_system(self.target.system)
        runs = [run for run in self.fits.runs[terms] if run.status == "diverging" and run.error < 1e-2]
        for run in runs[:MAX_LIMIT_STARTS]:
            start = build_first_order_start(stack_terms(run.terms))
            descent = SystemSolver(system, start, np.ones(start.shape, bool), deadline)
            for fixing in (
                generate_sparse_fixings(system, descent.point, deadline) if descent.solve_system(80) else ()
            ):
                refinement = Refinement(
                    system, self._compute_series_values, fixing.point, fixing.free, deadline
                )
                if not fixing.is_isolated or not refinement.refine_point(MAX_DOUBLE_JACOBIAN_BITS):
                    continue
                recognizer = NumberRecognizer(MAX_DOUBLE_JACOBIAN_BITS, MAX_TERM_FIELD_DEGREE, deadline)
                if coefficients := recognizer(refinement.point.T.ravel().tolist()):
                    linear_polynomials = [
                        a + b * E for a, b in zip(coefficients[::2], coefficients[1::2], strict=True)
                    ]
                    height = len(linear_polynomials) // terms
                    columns = [
                        linear_polynomials[k : k + height] for k in range(0, len(linear_polynomials), height)
                    ]
                    yield [Term(c[-1] * target.unit / E, split_vectors(target, c)) for c in columns]

    def _compute_series_values(self, bits: int) -> np.ndarray:
        return build_first_order_values(self.target.compute_balls(bits))


def build_border_claim(element: Element, field: Field, term_count: int) -> Claim:
    return Claim("border_rank", element, field, AT_MOST, term_count)


def prove_scheme(element: Element, terms: list[Term], field: Field) -> Proof | None:
    """Prove that `terms` tend to `element`: over R if they are real, or else over `field`."""
    scheme = Decomposition.build_unchecked(element, terms)
    claims = (
        build_border_claim(element, candidate, len(scheme))
        for candidate in dict.fromkeys([REAL if element.is_real else COMPLEX, field])
    )
    return next(filter(None, (check_limit_of_terms.try_prove(c, terms=scheme) for c in claims)), None)
