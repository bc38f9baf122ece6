"""The Jacobi methods by name: which slices of an array each one diagonalizes, and by which criterion."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from quantics.numeric.jacobi.criteria import ROUNDING_ERROR, Criterion
from quantics.numeric.jacobi.sweep import change_basis, get_diagonals, rotate_all_pairs, run_sweep
from quantics.numeric.multilinear import compute_normalizing_phases, compute_squared_norm, draw_random_array
from quantics.numeric.tucker import compute_leading_vectors
from quantics.runtime.budget import Deadline, create_generator
from quantics.runtime.progress import Progress

# The orders of the arrays that each method takes.
ORDERS = {"comon": range(2, 5), "same-sign": range(4, 5), "jade": range(2, 65), "stotd": range(3, 65)}

# Sweeps end when all sines are below SINE_TOLERANCE, or when the next ones, extrapolated geometrically, are
# below SINE_PER_ERROR times the relative error.
SINE_TOLERANCE, SINE_PER_ERROR = 1e-9, 1e-5
MAX_SWEEPS = 2000
# Below this relative error, a difference of squared norms loses too many digits to measure it.
MIN_SUBTRACTED_ERROR = 0.01

# Simultaneous rotations are tried after a step that shrinks the largest sine by this factor, if the blocks of
# all pairs are small enough to hold at once.
MAX_SINE_RATIO = 0.8
MAX_SIMULTANEOUS_ENTRIES = 2**22

# The work of a change of basis for each multiplication, and of an SVD for each cubed side, in the unit of
# `Deadline.affords`.
BASIS_CHANGE_WORK, SVD_WORK = 0.08, 0.5

# Up to this many entries, rotating all slices costs less than finding JADE's eigenmatrices.
MAX_UNREDUCED_ENTRIES = 7**4
# Up to this many rows JADE's eigenmatrices come from a full eigenproblem, beyond it from subspace iteration.
FULL_EIGENPROBLEM_SIZE = 1024


@dataclass(frozen=True)
class Rotation:
    """A unitary `basis`, the `diagonals` of the slices in it, and the relative norm of their other entries.

    `history` holds that `error` after each sweep.
    """

    basis: np.ndarray
    diagonals: np.ndarray
    error: float
    history: tuple[float, ...]
    converged: bool


def run_sweeps(
    stack: np.ndarray, criterion: Criterion, basis: np.ndarray, deadline: Deadline, tolerance: float = 0.0
) -> Rotation:
    """Sweep until convergence, a timeout or Ctrl-C. `stack` is given in the coordinates of `basis`.

    While the angles shrink quickly, simultaneous rotations replace the sweeps. Sines below `tolerance` are
    not worth another step.
    """
    norm = compute_squared_norm(stack) ** 0.5
    if norm == 0 or len(basis) == 1:
        return Rotation(basis, get_diagonals(stack), 0.0, (), True)
    stack = stack / norm
    history: list[float] = []
    is_small = len(stack) * len(basis) ** 2 * 2 ** len(criterion.conjugated) <= MAX_SIMULTANEOUS_ENTRIES
    sine, previous_sine, converged = 1.0, np.inf, False
    value = criterion.evaluate_diagonals(get_diagonals(stack))
    with deadline.catch_stop(), Progress("rotating") as progress:
        while not converged and len(history) < MAX_SWEEPS:
            deadline.check()
            is_shrinking, previous_sine = sine < MAX_SINE_RATIO * previous_sine, sine
            trial = rotate_all_pairs(stack, basis, criterion) if is_small and is_shrinking else None
            if (
                trial
                and (new := criterion.evaluate_diagonals(get_diagonals(trial[0]))) > value - ROUNDING_ERROR
            ):
                (stack, basis, sine), value = trial, new
            else:
                for state in run_sweep(stack, basis, criterion, deadline):
                    stack, basis, sine = state
                    deadline.check()
                value = criterion.evaluate_diagonals(get_diagonals(stack))
            history.append(_compute_off_diagonal_norm(stack, None if criterion.sign else value))
            next_sine = sine * min(1.0, sine / previous_sine) if len(history) > 1 else sine
            converged = sine <= SINE_TOLERANCE or next_sine <= max(tolerance, SINE_PER_ERROR * history[-1])
            progress.update(note=f"sweep {len(history)}, largest sine {sine:.0e}")
    error = history[-1] if converged else _compute_off_diagonal_norm(stack)
    return Rotation(basis, norm * get_diagonals(stack), error, tuple(history), converged)


def diagonalize_stack(
    stack: np.ndarray, criterion: Criterion, seed: int, deadline: Deadline, tolerance: float = 0.0
) -> Rotation:
    """Sweep from the identity or from the basis that diagonalizes a random slice, whichever is better.

    The second is the answer already where an exact one exists. It also handles arrays such as that of xyz,
    whose blocks on all pairs are zero. It cannot be interrupted, and is skipped unless `deadline` affords it.
    """
    size = stack.shape[1]
    if deadline.affords(
        BASIS_CHANGE_WORK * stack.size * size * len(criterion.conjugated) + SVD_WORK * size**3
    ):
        slices = stack.reshape(len(stack), size * size, -1).mT.reshape(-1, size * size)
        combination = _draw_coefficients(len(slices), stack.dtype, seed).dot(slices).reshape(size, size)
        # A real criterion depends on the symmetric part alone.
        is_complex = stack.dtype.kind == "c"
        vectors = (
            np.linalg.svd(combination)[0] if is_complex else np.linalg.eigh(combination + combination.T)[1]
        )
        start = vectors.conj() if criterion.conjugated[0] else vectors
        rotated = change_basis(stack, start, criterion.conjugated)
        if criterion.evaluate_diagonals(get_diagonals(rotated)) > criterion.evaluate_diagonals(
            get_diagonals(stack)
        ):
            return run_sweeps(rotated, criterion, start, deadline, tolerance)
    return run_sweeps(stack, criterion, np.eye(size, dtype=stack.dtype), deadline, tolerance)


@lru_cache(8)
def _draw_coefficients(count: int, dtype: np.dtype, seed: int) -> np.ndarray:
    """Cached, because creating a generator takes as long as a step on a small stack."""
    return draw_random_array([count], dtype, create_generator(seed))


def diagonalize_matrices(stack: np.ndarray, seed: int, deadline: Deadline) -> Rotation:
    """Diagonalize a stack of matrices jointly. The columns of `diagonals` are sorted by decreasing norm."""
    rotation = diagonalize_stack(stack, Criterion((False, True)), seed, deadline)
    basis, values = rotation.basis * compute_normalizing_phases(rotation.basis), rotation.diagonals
    if abs(values.imag).max() <= 1e-13 * abs(values).max():
        values = values.real
    order = np.argsort(-np.linalg.norm(values, axis=0), kind="stable")
    return replace(rotation, basis=basis[:, order], diagonals=values[:, order])


def diagonalize_array(
    array: np.ndarray,
    conjugated: tuple[bool, ...],
    method: str,
    seed: int,
    deadline: Deadline,
    tolerance: float = 0.0,
) -> Rotation:
    """The unitary basis in which a symmetric or Hermitian array is most nearly diagonal, by one method."""
    size = len(array)
    if method in ("comon", "same-sign"):
        sign = _compute_trace_sign(array, conjugated) if method == "same-sign" else 0
        return diagonalize_stack(array[None], Criterion(conjugated, sign), seed, deadline, tolerance)
    order = 2 if method == "jade" else 3
    slices = array.reshape(size**order, -1)
    if method == "jade" and slices.shape[1] > size and array.size > MAX_UNREDUCED_ENTRIES:
        slices = _compute_dominant_slices(slices, size, seed)
    stack = np.ascontiguousarray(slices.T).reshape(-1, *[size] * order)
    return diagonalize_stack(stack, Criterion(conjugated[:order]), seed, deadline, tolerance)


def _compute_dominant_slices(slices: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The leading left singular vectors times their values: at order 4, JADE's weighted eigenmatrices."""
    if len(slices) > FULL_EIGENPROBLEM_SIZE:
        span = draw_random_array((len(slices), 2 * count), slices.dtype, create_generator(seed))
        for _ in range(3):
            right = np.linalg.qr((span.conj().T @ slices).conj().T)[0]
            span = slices @ right
        slices = span
    vectors = compute_leading_vectors(slices, count)
    return vectors * np.linalg.norm(vectors.conj().T @ slices, axis=1)


def _compute_trace_sign(array: np.ndarray, conjugated: tuple[bool, ...]) -> int:
    """The sign of the full trace, which no rotation changes and which is the sum of a diagonal form."""
    trace = np.einsum("ijij" if conjugated[0] == conjugated[1] else "iijj", array)
    return -1 if trace.real < 0 else 1


def _compute_off_diagonal_norm(stack: np.ndarray, diagonal_squares: float | None = None) -> float:
    """The norm outside the diagonals of a `stack` of norm 1. `diagonal_squares` is their squared norm."""
    squared_norm = 1 - (diagonal_squares or compute_squared_norm(get_diagonals(stack)))
    if squared_norm > MIN_SUBTRACTED_ERROR**2:
        return squared_norm**0.5
    rest, size = stack.copy(), stack.shape[1]
    rest.reshape(len(rest), -1)[:, :: (size ** (stack.ndim - 1) - 1) // (size - 1)] = 0
    return compute_squared_norm(rest) ** 0.5
