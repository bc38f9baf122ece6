"""The exact rank of a small element over a finite field, by subspace search from the lower bound upward."""

from collections.abc import Iterator
from itertools import combinations, product
from math import comb
from random import Random
from typing import Any

from quantics.algebra.base_field import Field
from quantics.algebra.matrices import (
    build_identity_matrix,
    compute_nullspace,
    invert_matrix,
    multiply_matrices,
)
from quantics.algebra.numbers import ZERO
from quantics.algebra.subspace_search import NODE_WORK
from quantics.checker.rule import Proof
from quantics.checker.rules.fields.exhaustive import (
    MAX_ESTIMATED_WORK,
    MAX_SYMMETRY_COUNT,
    MAX_WORK,
    PointSearch,
    Symmetry,
    check_exhaustive_search,
    count_points,
)
from quantics.core.element import Element
from quantics.core.slice_span import SliceSpan, choose_free_factor
from quantics.runtime.errors import SizeLimitError
from quantics.solvers.fields.sampling import sample_vector
from quantics.solvers.problem import Problem
from quantics.solvers.strategy import Strategy

# Symmetries are looked for only when the search is estimated to cost more than this.
MIN_SYMMETRY_WORK = 2e7
SYMMETRY_TRIALS, SYMMETRIES_PER_PAIR = 40, 4
# A search that finds terms usually ends long before its estimate, so it is tried with this fraction of that.
SUCCESS_FRACTION = 1e-3


def generate_exhaustive_proofs(problem: Problem) -> Iterator[Proof | str | None]:
    element, deadline = problem.element, problem.deadline
    span = SliceSpan(element, problem.field, choose_free_factor(element))
    # Building the points takes up to a second, so a search that no symmetry could rescue is not begun.
    point_count, slice_count = count_points(span), len(span.slices)
    min_work = NODE_WORK * comb(
        point_count, min(max(0, problem.lower - slice_count - 3), point_count // 2, 20)
    )
    if min_work > MAX_ESTIMATED_WORK or not deadline.affords(min_work * SUCCESS_FRACTION):
        return
    search, work = PointSearch(span), 0
    symmetries: list[Symmetry] | None = None

    def count_work(node_work: int) -> None:
        nonlocal work
        work += node_work
        deadline.check()
        if work > MAX_WORK:
            raise SizeLimitError(f"the search is past the work limit of {MAX_WORK:,}")

    while not problem.is_decided:
        rank = problem.lower
        if symmetries is None and search.estimate_work(rank) > MIN_SYMMETRY_WORK:
            symmetries = find_symmetries(span, problem.random)
            search = PointSearch(span, symmetries) if symmetries else search
        estimate = search.estimate_work(rank)
        if estimate > MAX_ESTIMATED_WORK or not deadline.affords(estimate * SUCCESS_FRACTION):
            return
        yield f"searching all decompositions with {rank} terms"
        if (rows := search.find_points(rank, count_work)) is not None:
            yield problem.prove_decomposition(span.solve_terms(list(map(search.get_point, rows))))
            return
        claim = problem.claim_at_least(rank + 1)
        yield check_exhaustive_search(claim, free_factor=span.free_factor, symmetries=symmetries or [])


def find_symmetries(span: SliceSpan, random: Random) -> list[Symmetry]:
    """Random symmetries of the element that act on only two of its factors, both of degree 1."""
    element, field, symmetries = span.element, span.field, list[Symmetry]()
    dimensions = element.space.dimensions
    for a, b in combinations((k for k, degree in enumerate(element.space.degrees) if degree == 1), 2):
        basis, pair_symmetries = _compute_adjoint_algebra(element, field, a, b), list[Symmetry]()
        for _ in range(SYMMETRY_TRIALS if len(basis) > 1 else 0):
            (member,) = multiply_matrices([sample_vector(field, len(basis), random)], basis)
            values = map(field.reduce, member)
            first, second = (
                [[next(values) for _ in range(n)] for _ in range(n)] for n in (dimensions[a], dimensions[b])
            )
            if invert_matrix(first, field) and (inverse := invert_matrix(second, field)):
                matrices: list[Any] = list(map(build_identity_matrix, dimensions))
                matrices[a], matrices[b] = first, inverse
                pair_symmetries.append([matrix for k, matrix in enumerate(matrices) if k != span.free_factor])
                if len(pair_symmetries) == SYMMETRIES_PER_PAIR:
                    break
        symmetries += pair_symmetries
    return symmetries[:MAX_SYMMETRY_COUNT]


def _compute_adjoint_algebra(element: Element, field: Field, a: int, b: int) -> list[list[Any]]:
    """A basis of the pairs (A, B), flattened, for which A on factor `a` and B on factor `b` act alike."""
    space, equations = element.space, []
    sides = [(space.spans[a].start, space.dimensions[a], 1), (space.spans[b].start, space.dimensions[b], -1)]
    for index in space.generate_indices():
        equations.append(
            [
                sign * element.get_entry((*index[:axis], j, *index[axis + 1 :])) if i == index[axis] else ZERO
                for axis, n, sign in sides
                for i, j in product(range(n), repeat=2)
            ]
        )
    return compute_nullspace(equations, field)


STRATEGIES = [Strategy(generate_exhaustive_proofs)]
