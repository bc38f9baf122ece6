"""The floating-point representation of an exact element."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from flint import fmpq

from quantics.algebra.base_field import COMPLEX, Field
from quantics.algebra.numbers import Number, enclose_accurately
from quantics.numeric.cp.gauss_newton import INITIAL_RIDGE, fit_gauss_newton
from quantics.numeric.cp.layout import get_layout
from quantics.numeric.cp.local_search import MAX_ALS_UNKNOWNS_PER_ENTRY
from quantics.numeric.cp.multistart import MultistartSearch
from quantics.numeric.cp.problem import FitProblem as Array
from quantics.numeric.cp.run import LOOSE_TOLERANCE, Monitor, Run, Terms
from quantics.numeric.multilinear import multiply_modes, unfold_array
from quantics.numeric.rounding.entries import fit_entries
from quantics.numeric.rounding.system import PolynomialSystem
from quantics.objects.element import Element
from quantics.objects.scalars import to_numpy
from quantics.runtime.budget import Deadline
from quantics.solvers.search.limits import has_array

# A fit with a weight above this multiple of the array's norm counts as diverging.
MAX_CANCELLATION_RATIO = 300
# The usual first penalty, and a light one that suits elements whose border rank is far below their rank.
RIDGES = (INITIAL_RIDGE, 0.03)


class Target:
    """The element divided by `unit`, a rational that brings its largest entry near 1.

    A point is a matrix with a column for each term: the vectors one under another, and last the weight.
    """

    def __init__(self, element: Element) -> None:
        self.element, self.space = element, element.space
        self.unit = _compute_unit(list(element.entries.values()))
        self.scaled = element.with_entries({i: x / self.unit for i, x in element.entries.items()})

    @cached_property
    def numbers(self) -> list[Number]:
        """The free entries."""
        return [self.scaled.get_entry(index) for index in self.space.generate_indices()]

    @cached_property
    def system(self) -> PolynomialSystem:
        space = self.space
        indices = list(space.generate_indices())
        counts = [1 if space.is_asymmetric else space.compute_multiplicity(index) for index in indices]
        values = to_numpy(self.numbers) * 1.0
        layout = get_layout((*space.dimensions, 1), (*space.degrees, 1))
        return PolynomialSystem(
            layout, np.array([(*i, 0) for i in indices]), values, np.sqrt(np.array(counts, float))
        )

    def compute_balls(self, bits: int) -> np.ndarray:
        return np.array([enclose_accurately(x, bits) for x in self.numbers])

    @cached_property
    def array(self) -> np.ndarray:
        return self.build_full_array(self.system.values)

    def build_full_array(self, values: np.ndarray) -> np.ndarray:
        """The whole array with these free entries, the copies of a factor side by side."""
        space = self.space
        if space.is_asymmetric:
            return values.reshape(space.shape)
        free = np.zeros(space.shape, values.dtype)
        free[tuple(self.system.indices[:, :-1].T)] = values
        grid = np.indices(space.shape, dtype=np.int16)
        return free[tuple(np.concatenate([np.sort(grid[span], axis=0) for span in space.spans]))]

    def restrict_equations(self, kept: np.ndarray) -> Target:
        """For rounding only: the target whose equations are those of some of the free entries."""
        part, system = Target(self.element), self.system
        part.numbers = list(compress(self.numbers, kept))
        part.system = PolynomialSystem(
            system.layout, system.indices[kept], system.values[kept], system.scales[kept]
        )
        return part

    @cached_property
    def _balanced(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """The array in a basis where every flattening is well-conditioned, and the inverse basis changes."""
        array, space = self.array, self.space
        inverse_matrices = [np.eye(n) for n in space.dimensions]
        for _ in range(3):
            for k, (span, degree) in enumerate(zip(space.spans, space.degrees, strict=True)):
                flat = unfold_array(array, span.start)
                squares, vectors = np.linalg.eigh(flat @ flat.conj().T)
                if squares[0] < squares[-1] / 9:
                    scales = np.maximum(squares / squares[-1], 1e-15) ** (0.5 / degree)
                    matrix = (vectors / scales).conj().T
                    axes = range(space.order)
                    array = multiply_modes(array, [matrix if a in axes[span] else None for a in axes])
                    inverse_matrices[k] = inverse_matrices[k] @ (vectors * scales)
        return array, inverse_matrices

    def fit_random_start(
        self, terms: int, field: Field, rng: np.random.Generator, deadline: Deadline, *, start_index: int
    ) -> Run:
        """Fit from one start, which is algebraic if `start_index` is 0 and `terms` is small."""
        space, monitor, ridge = self.space, Monitor(deadline), RIDGES[start_index % len(RIDGES)]
        dtype = np.dtype(complex if field == COMPLEX else float)
        if not has_array(space):
            return classify_run(fit_entries(self.system, terms, dtype, ridge, rng, monitor), self.system.norm)
        array, inverse_matrices = self._balanced
        array = array.astype(dtype)
        if start_index == 0 and terms * space.term_dimension < MAX_ALS_UNKNOWNS_PER_ENTRY * space.dimension:
            run = MultistartSearch(
                Array(array, get_layout(space.dimensions, space.degrees)), terms, rng, monitor
            ).run_starts(1)
        else:
            run = fit_gauss_newton(
                array,
                space.dimensions,
                space.degrees,
                terms,
                rng,
                monitor,
                ridge=ridge,
                tolerance=LOOSE_TOLERANCE,
            )
        run.factors = [
            inverse @ factor for inverse, factor in zip(inverse_matrices, run.factors, strict=True)
        ]
        return classify_run(run, float(np.linalg.norm(array)))

    def refine_terms(self, start: Terms, rng: np.random.Generator, deadline: Deadline, ridge: float) -> Run:
        """Fit from the terms `start`, in their dtype."""
        space, monitor, dtype = self.space, Monitor(deadline), np.result_type(start[0], *start[1])
        if has_array(space):
            run = fit_gauss_newton(
                self.array.astype(dtype), space.dimensions, space.degrees, start, rng, monitor, ridge=ridge
            )
        else:
            run = fit_entries(self.system, start, dtype, ridge, rng, monitor)
        return classify_run(run, self.system.norm)


def classify_run(run: Run, norm: float) -> Run:
    """Return `run`, marked as diverging if a weight exceeds `MAX_CANCELLATION_RATIO * norm`."""
    if run.status == "fitted" and abs(run.weights).max() > MAX_CANCELLATION_RATIO * norm:
        run.status = "diverging"
    return run


def stack_terms(terms: Terms) -> np.ndarray:
    weights, factors = terms
    return np.vstack([*factors, weights])


def _compute_unit(numbers: Sequence[Number]) -> fmpq:
    """The largest modulus of rational numbers, which keeps simple weights simple; else a power of 2."""
    if all(isinstance(x, fmpq) for x in numbers):
        return max(map(abs, numbers))  # type: ignore[arg-type]
    mantissa, exponent = max(enclose_accurately(x, 10).abs_upper() for x in numbers).man_exp()
    return fmpq(2) ** int(exponent + mantissa.bit_length() - 1)
