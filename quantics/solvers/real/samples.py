"""Exact decisions of the real rank of random tensors, in batches.

A sample is an array of integers below 2^53, held as floats: Gaussian entries on a fine grid. Floating point
decides only where a bound on its rounding error proves the sign, and FLINT decides the rest.
"""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from quantics.algebra.base_field import REAL
from quantics.algebra.pencils import compute_pencil_determinant
from quantics.algebra.real_roots import has_distinct_real_roots
from quantics.algebra.univariate import is_squarefree
from quantics.checker.claims import AT_LEAST, AT_MOST
from quantics.core.element import build_zero_element
from quantics.core.space import Space
from quantics.runtime.budget import Deadline
from quantics.runtime.workers import WorkerPool
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.strategy import FINITE_TOPICS

Outcomes = Counter[tuple[int, int]]
# Values and bounds on their errors.
Ball = tuple[Any, Any]

GRID_SCALE = 2.0**24
UNIT_ROUNDOFF = 2.0**-53
# For one step. A sign counts only with a margin of 2, which covers the rounding of the bounds themselves.
STEP_ROUNDING_ERROR = 4 * UNIT_ROUNDOFF
# The expansion by minors doubles its cost with each size.
MAX_FILTERED_SIZE = 8


def sample_gaussian_entries(space: Space, count: int, rng: np.random.Generator) -> Any:
    """Return `count` columns of free entries of symmetrized arrays with standard normal entries."""
    scales = np.array(
        [GRID_SCALE / space.compute_multiplicity(index) ** 0.5 for index in space.generate_indices()]
    )
    return np.rint(rng.standard_normal((space.dimension, count)) * scales[:, None])


def is_square_pencil(space: Space) -> bool:
    """Return whether a normalized `space` is 2 x n x n, or the binary cubics, whose rank is that of their
    array.
    """
    return (
        space.order == 3
        and space.shape[0] == 2
        and space.shape[1] == space.shape[2]
        and (space.is_asymmetric or space.is_symmetric)
    )


def count_pencil_ranks(space: Space, entries: Any) -> Outcomes:
    """With distinct eigenvalues the rank is n if they are all real, and n + 1 otherwise."""
    n = space.shape[1]
    pencils = (entries[[0, 1, 1, 2, 1, 2, 2, 3]] if space.is_symmetric else entries).reshape(2, n, n, -1)
    is_certain = is_real = np.zeros(pencils.shape[-1], bool)
    if n <= MAX_FILTERED_SIZE:
        with np.errstate(all="ignore"):
            determinant = _enclose_determinant(pencils / GRID_SCALE)
            is_certain, is_real = _evaluate_sturm_chain(determinant)
            # The reversed polynomial has the inverse roots, and loses precision on other samples.
            retry_indices = np.flatnonzero(~is_certain)
            is_certain[retry_indices], is_real[retry_indices] = _evaluate_sturm_chain(
                [(x[retry_indices], error[retry_indices]) for x, error in determinant[::-1]]
            )
    outcomes = Counter(
        {(n, n): int((is_certain & is_real).sum()), (n + 1, n + 1): int((is_certain & ~is_real).sum())}
    )
    for k in np.flatnonzero(~is_certain):
        outcomes[compute_exact_pencil_bounds(pencils[..., k])] += 1
    return +outcomes


def compute_exact_pencil_bounds(pencil: Any) -> tuple[int, int]:
    n = len(pencil[0])
    first, second = map(fmpq_mat, pencil.astype(np.int64).tolist())
    if second.det():
        determinant = second.solve(first).charpoly()
    else:
        determinant = compute_pencil_determinant(first.tolist(), second.tolist())
    if determinant.degree() < n - 1 or not is_squarefree(determinant):
        return 0, 2 * n
    rank = n + (not has_distinct_real_roots(determinant))
    return rank, rank


def _enclose_determinant(pencils: Any) -> list[Ball]:
    """Enclose the coefficients of det(A + tB). The product of the row sums bounds every partial sum."""
    (first, second), n = pencils, pencils.shape[1]
    minors: dict[tuple[int, ...], Any] = {(): np.ones((1, pencils.shape[-1]))}
    for row in range(n):
        larger = {}
        for columns in combinations(range(n), row + 1):
            total = np.zeros((row + 2, pencils.shape[-1]))
            for position, column in enumerate(columns):
                minor = minors[columns[:position] + columns[position + 1 :]]
                add = np.subtract if (row + position) % 2 else np.add
                add(total[:-1], first[row, column] * minor, out=total[:-1])
                add(total[1:], second[row, column] * minor, out=total[1:])
            larger[columns] = total
        minors = larger
    error = np.abs(pencils).sum(axis=(0, 2)).prod(axis=0) * ((n + 1) ** 2 * UNIT_ROUNDOFF)
    return [(value, error) for value in minors[tuple(range(n))]]


def _evaluate_sturm_chain(polynomial: list[Ball]) -> tuple[Any, Any]:
    """Return masks: the Sturm chain provably loses one degree per step, and its leading signs agree."""
    first = polynomial
    second = [(k * x, k * (error + STEP_ROUNDING_ERROR * abs(x))) for k, (x, error) in enumerate(first)][1:]
    is_certain, is_real, positive = abs(first[-1][0]) > 2 * first[-1][1], True, first[-1][0] > 0
    while second:
        lead, error_bound = second[-1]
        is_certain, is_real = is_certain & (abs(lead) > 2 * error_bound), is_real & ((lead > 0) == positive)
        remainder = _reduce_leading_term(_reduce_leading_term(first, second), second)
        first, second = second, [(-x, error) for x, error in remainder]
    return is_certain, is_real


def _reduce_leading_term(dividend: list[Ball], divisor: list[Ball]) -> list[Ball]:
    """One step of long division. It is valid where the divisor's leading error is under half its value."""
    (top, top_error), (lead, lead_error) = dividend[-1], divisor[-1]
    quotient = top / lead
    size = abs(quotient)
    error_bound = (top_error + size * lead_error) / (abs(lead) - lead_error) + STEP_ROUNDING_ERROR * size
    shift = len(dividend) - len(divisor)
    remainder = dividend[:shift]
    for (x, x_error), (y, y_error) in zip(dividend[shift:-1], divisor[:-1], strict=True):
        error = x_error + error_bound * (abs(y) + y_error) + size * y_error
        remainder.append((x - quotient * y, error + STEP_ROUNDING_ERROR * (error + abs(x) + size * abs(y))))
    return remainder


def solve_sample_bounds(space: Space, entries: Any, deadline: Deadline, seed: int) -> tuple[int, int]:
    """Return the bounds on the real rank that the solvers prove for one sample."""
    values = zip(space.generate_indices(), (fmpq(int(x)) for x in entries), strict=True)
    solver = RankSolver(build_zero_element(space).with_entries(dict(values)), seed)
    with WorkerPool(workers=1) as pool:
        solver.schedule(REAL, "rank", deadline, pool, FINITE_TOPICS)
    lower, upper = (
        solver.get_best_proof(relation, REAL, "rank").claim.value for relation in (AT_LEAST, AT_MOST)
    )
    return lower, upper
