"""Matrices from one element to a multiple of another: solved in floating point, then recognised exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, batched, islice
from math import prod
from typing import Any, cast

import numpy as np
from flint import acb, acb_mat, arb

from quantics.algebra.base_field import REAL, Field
from quantics.algebra.matrices import Matrix
from quantics.algebra.numbers import compute_field_degree, enclose_number
from quantics.core.element import Element
from quantics.core.space import Index, repeat_by_degree
from quantics.numeric.balancing import BALANCED_ERROR, balance_array, compute_intertwiners
from quantics.numeric.linear_maps import MapFixing, MapSystem, apply_matrices, join_matrices, solve_from_start
from quantics.numeric.rounding.recognition import NumberRecognizer
from quantics.numeric.rounding.refinement import Refinement
from quantics.runtime.budget import Deadline
from quantics.runtime.global_state import use_flint_precision

# (bits, largest degree of an extension) of the successive attempts to recognise a solution.
RECOGNITION_LEVELS = ((240, 1), (400, 2), (1400, 8), (4000, 18))
# So many solutions are tried for rational entries before any is tried in a larger field.
MAX_PENDING_SOLUTIONS, RETRIED_SOLUTION_COUNT = 14, 3
# Bits that undoing the balancing matrices may cost.
LOST_BITS = 40
MAX_ARRAY_SIZE, MAX_JACOBIAN_SIZE, MAX_COVARIANT_DIMENSION = 300_000, 2e7, 32

_convert_to_balls = np.frompyfunc(acb, 1, 1)


@dataclass(frozen=True)
class DenseElement:
    """The array of `element` after the floating-point `matrices`, scaled to norm about 1."""

    element: Element
    matrices: Sequence[np.ndarray] = ()

    def _enclose_unscaled(self, bits: int) -> np.ndarray:
        space = self.element.space
        array: Any = np.full(space.shape, acb(0), object)
        plain = Element.build_unchecked(space, self.element.entries)
        for index, value in plain.get_array_entries().items():
            array[index] = enclose_number(value, bits)
        if not self.matrices:
            return array
        return apply_matrices(array, repeat_by_degree(map(_convert_to_balls, self.matrices), space.degrees))

    @cached_property
    def _scale_and_floats(self) -> tuple[arb, np.ndarray]:
        with use_flint_precision(192):
            array = self._enclose_unscaled(192)
            scale = (1 / arb(sum(x.abs_upper() ** 2 for x in array.flat)).sqrt()).mid()
            floats = (array * scale).astype(complex)
        return scale, floats.real.copy() if self.element.is_real else floats

    @property
    def floats(self) -> np.ndarray:
        return self._scale_and_floats[1]

    def enclose(self, bits: int) -> np.ndarray:
        return self._enclose_unscaled(bits) * self._scale_and_floats[0]


def is_affordable(source: Element, target: Element, deadline: Deadline) -> bool:
    """Whether a few dozen steps on the equations from `source` to `target` fit the limits."""
    unknown_count = sum(map(int.__mul__, source.space.dimensions, target.space.dimensions))
    array_size = prod(map(max, source.space.shape, target.space.shape))
    jacobian_size = unknown_count * target.space.dimension
    return (
        array_size <= MAX_ARRAY_SIZE
        and jacobian_size <= MAX_JACOBIAN_SIZE
        and deadline.affords(jacobian_size * unknown_count)
    )


def _build_system(arrays: Sequence[DenseElement], indices: Sequence[Index] | None = None) -> MapSystem:
    source, target = arrays
    space = target.element.space
    return MapSystem(
        source.floats, target.floats, space.degrees, np.array(indices or list(space.generate_indices()))
    )


def _sample_normal(generator: np.random.Generator, size: Any, is_real: bool) -> np.ndarray:
    return generator.normal(size=size) + (0 if is_real else 1j * generator.normal(size=size))


def _recognize_matrices(
    fixing: MapFixing, arrays: Sequence[DenseElement], deadline: Deadline
) -> Iterator[list[Matrix] | None]:
    """Refine an isolated solution between `arrays`, and recognise the matrices between their elements.

    Yields None for each of the RECOGNITION_LEVELS that fails.
    """
    source, target = arrays
    system, field_degree = (
        fixing.system,
        compute_field_degree(x for a in arrays for x in a.element.entries.values()),
    )
    refinement = Refinement(
        system,
        lambda bits: cast(Any, [array.enclose(bits) for array in arrays]),
        fixing.point,
        fixing.free,
        deadline,
    )
    for bits, max_degree in RECOGNITION_LEVELS:
        if not refinement.refine_point(bits):
            return
        with use_flint_precision(bits + 64):
            values = []
            for k, matrix in enumerate(system.split_point(refinement.point)):
                if source.matrices:
                    left, right = (acb_mat(array.matrices[k].tolist()) for array in (target, source))
                    matrix = np.array(left.solve(acb_mat(matrix.tolist()) * right).tolist())
                pivot = max(matrix.flat, key=lambda x: abs(complex(x)))
                values += [(x / pivot).mid() for x in matrix.flat]
        if numbers := NumberRecognizer(bits - LOST_BITS, max_degree * field_degree, deadline)(values):
            entries = iter(numbers)
            yield [list(map(list, batched(islice(entries, m * n), n, strict=True))) for m, n in system.shapes]
            return
        yield None


def _round_solution(
    arrays: Sequence[DenseElement], system: MapSystem, point: np.ndarray, free: np.ndarray, deadline: Deadline
) -> Iterator[list[Matrix] | None]:
    """Yield as `_recognize_matrices`. A solution that is not isolated is moved to simple entries first."""
    fixing = MapFixing(system, point, free, deadline)
    if not fixing.is_isolated:
        if arrays[0].matrices:
            parts = zip(arrays[1].matrices, system.split_point(point), arrays[0].matrices, strict=True)
            matrices = [np.linalg.solve(left, matrix @ right) for left, matrix, right in parts]
            arrays = [DenseElement(array.element) for array in arrays]
            system = _build_system(arrays)
            image = apply_matrices(system.source, repeat_by_degree(matrices, system.degrees))
            point = join_matrices(matrices, np.vdot(image, system.target) / np.vdot(image, image))
            fixing = MapFixing(system, np.where(np.append(free[:-1], True), point, 0), free, deadline)
        fixing.fix_sparse_entries()
    if fixing.is_isolated:
        yield from _recognize_matrices(fixing, arrays, deadline)


def _recognize_in_smallest_field(
    solutions: Iterator[Iterator[list[Matrix] | None]], max_pending_count: int
) -> Iterator[list[Matrix]]:
    """Yield the recognised `solutions`: of each batch the rational ones first, and then a few others."""
    while True:
        pending = []
        for solution in islice(solutions, max_pending_count):
            pending.append(solution)
            yield from filter(None, islice(solution, 1))
        if not pending:
            return
        for _ in RECOGNITION_LEVELS[1:]:
            for solution in pending[:RETRIED_SOLUTION_COUNT]:
                yield from filter(None, islice(solution, 1))


class IsomorphismSearch:
    """Searches between two concise elements of one space, in their balanced bases."""

    def __init__(self, source: Element, target: Element, field: Field, deadline: Deadline) -> None:
        self.field, self.deadline, degrees = field, deadline, source.space.degrees
        balanced = [balance_array(DenseElement(x).floats, degrees, deadline) for x in (source, target)]
        self.arrays = [DenseElement(source, balanced[0][0]), DenseElement(target, balanced[1][0])]
        self.system, self.is_real = _build_system(self.arrays), source.is_real and target.is_real
        self.error = max(error for _, error in balanced)

    def generate_matrices(
        self, masks: Sequence[np.ndarray] | None, attempt_count: int, generator: np.random.Generator
    ) -> Iterator[list[Matrix]]:
        """Yield exact matrices within `masks` that likely send the source to a multiple of the target."""
        system = self.system
        masks = masks or [np.ones(shape, bool) for shape in system.shapes]
        bases = []
        for end, mask in zip(accumulate(system.degrees), masks, strict=True):
            basis = np.eye(mask.size)[:, mask.ravel()]
            if self.error < np.inf and max(system.source.shape) <= MAX_COVARIANT_DIMENSION:
                intertwiners = compute_intertwiners(system.source, system.target, end - 1, mask, self.error)
                if not intertwiners.size and self.error < BALANCED_ERROR:
                    return
                basis = intertwiners if intertwiners.size else basis
            bases.append(basis)
        # If the covariants determine the start, it is tried once.
        is_unique = all(basis.shape[1] == 1 for basis in bases)
        solutions = self._generate_solutions(bases, masks, 1 if is_unique else attempt_count, generator)
        yield from _recognize_in_smallest_field(solutions, MAX_PENDING_SOLUTIONS)

    def _generate_solutions(
        self,
        bases: Sequence[np.ndarray],
        masks: Sequence[np.ndarray],
        attempt_count: int,
        generator: np.random.Generator,
    ) -> Iterator[Iterator[list[Matrix] | None]]:
        """Solve from random unitary starts in the spans of `bases`."""
        system, free = self.system, join_matrices(masks, False)
        for attempt in range(attempt_count):
            # Real starts are preferred, since they lead to smaller fields.
            is_real = self.field == REAL or (self.is_real and attempt % 6 < 5)
            matrices = []
            for basis, mask in zip(bases, masks, strict=True):
                matrix = (basis @ _sample_normal(generator, basis.shape[1], is_real)).reshape(mask.shape)
                left, _, right = np.linalg.svd(matrix)
                matrices.append(left @ right * mask)
            image = apply_matrices(system.source, repeat_by_degree(matrices, system.degrees))
            overlap = np.vdot(image, system.target)
            start = join_matrices(matrices, overlap / abs(overlap) if overlap else 1)
            if (point := solve_from_start(system, start, free, self.deadline)) is not None:
                yield _round_solution(self.arrays, system, point, free, self.deadline)


def generate_partial_restrictions(
    arrays: Sequence[DenseElement],
    indices: Sequence[Index],
    is_real: bool,
    generator: np.random.Generator,
    deadline: Deadline,
) -> Iterator[list[Matrix]]:
    """From one random start, yield matrices whose image is likely a multiple of the target at `indices`."""
    system = _build_system(arrays, indices)
    matrices = [_sample_normal(generator, (m, n), is_real) / max(m, n) ** 0.5 for m, n in system.shapes]
    start = join_matrices(matrices, float(generator.choice([-1, 1])))
    free = np.arange(len(start)) < len(start) - 1
    if (point := solve_from_start(system, start, free, deadline)) is not None:
        # Another start is cheaper than the last level.
        levels = _round_solution(arrays, system, point, free, deadline)
        yield from filter(None, islice(levels, len(RECOGNITION_LEVELS) - 1))
