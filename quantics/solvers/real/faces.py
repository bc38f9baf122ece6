"""Faces to which a general real tensor degenerates: random triangular eliminations, then linear programs."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from math import lcm
from random import Random

from flint import fmpz_mat
lazy import numpy as np
lazy from scipy.optimize import LinearConstraint, milp

from quantics.checker.rules.real.degenerations import (
    MAX_ELIMINATIONS,
    are_independent_modulo_two,
    build_exponent_rows,
    can_eliminate,
    replace_coordinate,
)
from quantics.core.space import Index, Space
from quantics.runtime.budget import Deadline

SAMPLE_COUNT, MAX_DENOMINATOR = 12, 10_000


@dataclass(frozen=True)
class Face:
    """The entries of least weight, with the `eliminations` and `weights` of the rule `degeneration`."""

    indices: tuple[Index, ...]
    eliminations: list[list[int]]
    weights: list[int]
    orbit_dimension: int


def find_faces(space: Space, random: Random, deadline: Deadline) -> list[Face]:
    """Return distinct faces, those with the largest orbits first, since these need the fewest terms."""
    positions, faces = {index: k for k, index in enumerate(space.generate_indices())}, {}
    for _ in range(SAMPLE_COUNT):
        deadline.check()
        steps, corners = _sample_eliminations(space, random)
        indices, weights = _sample_face(space, corners, random)
        eliminations = [[positions[index], factor, target, target + 1] for index, factor, target in steps]
        faces[indices] = Face(indices, eliminations, weights, _compute_orbit_dimension(space, indices))
    return sorted(faces.values(), key=lambda face: -face.orbit_dimension)


def _list_coordinates(space: Space, index: Index) -> list[tuple[int, int]]:
    """Return the distinct pairs (factor, coordinate) of `index`."""
    return [(factor, i) for factor, span in enumerate(space.spans) for i in sorted(set(index[span]))]


def _sample_eliminations(space: Space, random: Random) -> tuple[list[tuple[Index, int, int]], list[Index]]:
    """Clear minimal entries by the next slice while possible. Return the steps and the minimal rest."""
    steps: list[tuple[Index, int, int]] = []
    zeros, corners = set[Index](), {(0,) * space.order}
    slopes = [random.uniform(0.2, 2) for _ in range(space.order)]
    while moves := [
        (index, factor, target)
        for index in sorted(corners)
        for factor, target in _list_coordinates(space, index)
        if len(steps) < MAX_ELIMINATIONS and can_eliminate(space, zeros, index, factor, target, target + 1)
    ]:
        # Finishing the current fibre first leaves the most slices with equal patterns of zeros.
        next_in_fibre = [
            (replace_coordinate(space, index, factor, target, target + 1), factor, target + 1)
            for index, factor, target in steps[-1:]
        ]
        steps.append(
            min(moves, key=lambda m: (m not in next_in_fibre, np.dot(slopes, m[0]) + 3 * random.random()))
        )
        cleared = steps[-1][0]
        zeros.add(cleared)
        corners.remove(cleared)
        successors = (
            replace_coordinate(space, cleared, factor, i, i + 1)
            for factor, i in _list_coordinates(space, cleared)
            if i + 1 < space.dimensions[factor]
        )
        corners.update(
            index
            for index in successors
            if all(
                replace_coordinate(space, index, factor, i, i - 1) in zeros
                for factor, i in _list_coordinates(space, index)
                if i
            )
        )
    return steps, sorted(corners)


def _sample_face(space: Space, corners: list[Index], random: Random) -> tuple[tuple[Index, ...], list[int]]:
    """Return a maximal independent set of `corners` that increasing weights make least, and such weights."""
    rows, width = build_exponent_rows(space, corners), sum(space.dimensions)
    starts = np.cumsum([0, *space.dimensions])
    # The last variable is the least weight.
    identity = np.eye(width + 1)
    increments = np.vstack([np.diff(identity[start:end], axis=0) for start, end in pairwise(starts)])
    excesses = np.column_stack([rows, -np.ones(len(rows))])

    def solve_for_weights(chosen: list[int]) -> list[int] | None:
        is_chosen = np.isin(range(len(rows)), chosen)
        constraints = [
            LinearConstraint(increments, 1),
            LinearConstraint(excesses, np.where(is_chosen, 0, 1), np.where(is_chosen, 0, np.inf)),
        ]
        result = milp(np.ones(width + 1), constraints=constraints)
        if not result.success:
            return None
        weights = [Fraction(x).limit_denominator(MAX_DENOMINATOR) for x in result.x[:-1]]
        denominator = lcm(*(weight.denominator for weight in weights))
        return [int(weight * denominator) for weight in weights]

    chosen: list[int] = []
    for candidate in random.sample(range(len(rows)), len(rows)):
        extended = [*chosen, candidate]
        if are_independent_modulo_two([rows[k] for k in extended]) and solve_for_weights(extended):
            chosen = extended
    return tuple(corners[k] for k in sorted(chosen)), solve_for_weights(chosen) or []


def _compute_orbit_dimension(space: Space, indices: tuple[Index, ...]) -> int:
    """Return the rank of the Lie algebra of the linear group on the sum of the monomials at `indices`."""
    images = [
        {
            replace_coordinate(space, index, factor, target, source): index[span].count(target)
            for index in indices
            if target in index[span]
        }
        for factor, span in enumerate(space.spans)
        for target in {i for index in indices for i in index[span]}
        for source in range(space.dimensions[factor])
    ]
    columns = {index for image in images for index in image}
    values = [image.get(index, 0) for image, index in product(images, columns)]
    return int(fmpz_mat(len(images), len(columns), values).rank())
