"""Numerical searches for real terms that have a given sum, zero or sparse, and a surjective Jacobian."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.linalg import blas, block_diag, cho_factor, cho_solve, lapack

from quantics.checker.claims import Claim
from quantics.checker.rule import Proof, Rule
from quantics.checker.rules.real.term_sums import TermSum
from quantics.core.space import Index, Space, repeat_by_degree
from quantics.runtime.budget import Deadline

type Array = NDArray[np.float64]
type Blocks = list[tuple[NDArray[np.intp], Array]]

MAX_STEPS, BARRIER_STEPS, WHITENING_ROUNDS = 28, 20, 10
BARRIER_WEIGHT, MAX_BARRIER_STEP, DAMPING, DAMPING_DECAY = 0.3, 0.25, 0.3, 0.9
# The vectors have norms near 1, and are rounded to multiples of 2^-SCALE_BITS.
SCALE_BITS = 39
RESIDUAL_TOLERANCE = 1e-11


def estimate_step_work(space: Space, term_count: int) -> float:
    """Return the work of one Cholesky factorization and one Jacobian."""
    return space.dimension**3 / 60 + 10 * space.dimension * term_count * space.order**2


def prove_within(deadline: Deadline, rule: Rule, claim: Claim, witness: dict[str, Any]) -> Proof | None:
    """Check the terms in `witness` by `rule`, if that fits in half of the time before `deadline`."""
    deadline.check()
    if not deadline.affords(estimate_step_work(claim.subject, len(witness["terms"])) * 4, fraction=0.5):
        return None
    return rule.try_prove(claim, **witness)


def compute_min_term_count(space: Space, orbit_dimension: int) -> int:
    """Return the least count whose Jacobian has room for `space` and for the stabilizer of the sum."""
    stabilizer_dimension = 1 + sum(n * n - 1 for n in space.dimensions) - orbit_dimension
    return -(-(space.dimension + stabilizer_dimension) // space.term_dimension)


def generate_by_bisection(
    prove_count: Callable[[int], Proof | None], min_count: int, max_count: int
) -> Iterator[Proof]:
    """Yield proofs with fewer and fewer terms. `max_count` is tried first, as most searches fail there."""
    term_count = max_count
    while min_count <= term_count:
        if proof := prove_count(term_count):
            yield proof
            max_count = term_count - 1
        else:
            min_count = term_count + 1
        term_count = (min_count + max_count) // 2


def find_regular_sum(
    space: Space,
    support: Sequence[Index],
    term_count: int,
    generator: np.random.Generator,
    deadline: Deadline,
) -> dict[str, Any] | None:
    """Run Levenberg-Marquardt from one Gaussian start, toward the tensor that is nonzero only on `support`.

    Return the rounded `terms` and `signs`, or None. Plain steps converge to sums with a singular Jacobian J,
    as the terms shrink along the orbit of the linear group. If J has room, each step is orthogonal to that
    orbit, and is followed by whitening, which also moves the target. Otherwise the first steps ascend
    log det(J J^T), at three times the cost.
    """
    term_sum, signs = TermSum(space), (-1.0) ** np.arange(term_count)
    has_room = space.is_asymmetric and term_count >= compute_min_term_count(space, orbit_dimension=0)
    is_whitened = has_room or not support
    # With these weights the norm is that of the whole array, which rotations preserve.
    weights = np.sqrt([float(space.compute_multiplicity(index)) for index in space.generate_indices()])
    target = np.array([float(index in support) for index in space.generate_indices()])
    point = generator.standard_normal((sum(space.dimensions), term_count))
    for _ in range(WHITENING_ROUNDS):
        point = _balance_terms(space, term_sum, point / np.linalg.norm(point, axis=0))
        point = _compute_whitening(term_sum, point) @ point
    basis = np.eye(len(point))
    for step in range(MAX_STEPS):
        deadline.check()
        residual = weights * term_sum.evaluate(point, signs) - target
        if (error := np.linalg.norm(residual)) < RESIDUAL_TOLERANCE:
            point = _balance_terms(space, term_sum, np.linalg.solve(basis, point))
            terms = np.rint(np.ldexp(point.T, SCALE_BITS)).astype(np.int64).tolist()
            return {"terms": terms, "signs": signs.astype(int).tolist()}
        has_barrier = not is_whitened and step < BARRIER_STEPS
        if is_whitened:
            # Short terms take shorter steps, so that they do not vanish.
            scales = np.sqrt(np.linalg.norm(point[term_sum.factor_rows[0]], axis=0))
            orbits = [np.linalg.qr((point[rows] / scales).T)[0] for rows in term_sum.factor_rows]
            damping = DAMPING * error / 2**step
        else:
            scales, orbits = np.ones(term_count), [np.zeros((term_count, 0))] * len(space.dimensions)
            damping = DAMPING * error * (DAMPING_DECAY**step if has_barrier else error / 100)
        gram, blocks = np.zeros((space.dimension, space.dimension)), []
        for orbit, (entries, block) in zip(
            repeat_by_degree(orbits, space.dimensions), term_sum.generate_jacobian_blocks(point), strict=True
        ):
            block *= np.outer(weights[entries], signs * scales)
            block -= block @ orbit @ orbit.T
            gram[np.ix_(entries, entries)] += block @ block.T
            blocks.append((entries, block))
        gram.flat[:: space.dimension + 1] += damping + 1e-13
        try:
            cholesky = cho_factor(gram.T, overwrite_a=True, check_finite=False)
        except np.linalg.LinAlgError:
            return None
        if has_barrier:
            upper_inverse = lapack.dpotri(cholesky[0])[0]
            ascent = _compute_ascent(term_sum, point, blocks, upper_inverse, np.outer(weights, signs))
            point += ascent
            for (entries, block), row in zip(blocks, ascent, strict=True):
                residual[entries] += block @ row
        multipliers = cho_solve(cholesky, residual, check_finite=False)
        update = scales * np.array([multipliers[entries] @ block for entries, block in blocks])
        point = _balance_terms(space, term_sum, point - update)
        if is_whitened:
            whitening = _compute_whitening(term_sum, point)
            point = whitening @ point
            if support:
                basis = whitening @ basis
                units = [
                    basis[rows, rows][:, i]
                    for rows, i in zip(term_sum.factor_rows, np.transpose(support), strict=True)
                ]
                target = term_sum.evaluate(np.vstack(units), np.ones(len(support)))
    return None


def _compute_ascent(
    term_sum: TermSum, point: Array, blocks: Blocks, upper_inverse: Array, scales: Array
) -> Array:
    """Return a step along the gradient of log det(J J^T) that is orthogonal to `point`.

    `upper_inverse` is the upper triangle of (J J^T)^-1. `scales` multiplies each entry of each term.
    """
    rows = term_sum.entry_rows
    duals = np.zeros((*rows.shape, point.shape[1]))
    for coordinate, (entries, block) in enumerate(blocks):
        dual = blas.dsymm(1, upper_inverse[np.ix_(entries, entries)], block) * scales[entries]
        matches, axes = np.nonzero(rows[entries] == coordinate)
        duals[entries[matches], axes] = dual[matches]
    gradient = np.zeros_like(point)
    for first, second in combinations(range(rows.shape[1]), 2):
        others = point[np.delete(rows, (first, second), axis=1)].prod(axis=1)
        for axis, other_axis in ((first, second), (second, first)):
            gradient += np.equal.outer(range(len(point)), rows[:, axis]) @ (duals[:, other_axis] * others)
    gradient -= point * np.vdot(gradient, point) / np.vdot(point, point)
    gradient *= BARRIER_WEIGHT * point.shape[1] / len(rows)
    return gradient / max(1, np.abs(gradient).max() / MAX_BARRIER_STEP)


def _compute_whitening(term_sum: TermSum, point: Array) -> Array:
    """Return the change of basis after which each n x r factor matrix F satisfies F F^T = (r/n) I."""
    factors = (np.linalg.svd(point[rows], full_matrices=False) for rows in term_sum.factor_rows)
    blocks = [left / values @ left.T * np.sqrt(point.shape[1] / len(left)) for left, values, _ in factors]
    return np.asarray(block_diag(*blocks))


def _balance_terms(space: Space, term_sum: TermSum, point: Array) -> Array:
    """Return `point` with equal norms for the vectors of each term, and the same sum."""
    norms = np.array([np.linalg.norm(point[rows], axis=0) for rows in term_sum.factor_rows])
    mean_norms = np.exp(np.average(np.log(norms), axis=0, weights=space.degrees))
    return point * np.repeat(mean_norms / norms, space.dimensions, axis=0)
