"""The Jacobi sweep that every criterion shares.

A rotation of one pair of indices leaves the block of a disjoint pair alone. So the pairs are scheduled like
the rounds of a tournament, and all rotations of a round are found and applied at once, by array operations.
The result is exactly that of taking them one by one.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from math import sin

import numpy as np

from quantics.numeric.jacobi.criteria import Criterion, find_real_matrix_angles
from quantics.numeric.multilinear import multiply_mode
from quantics.runtime.budget import Deadline

# This many entries stay in the processor's cache.
BLOCK_ENTRIES = 2**15


@lru_cache(8)
def schedule_rounds(size: int) -> list[np.ndarray]:
    """Every pair of indices once. A round lists its pairs side by side, and then any unpaired index.

    >>> [lineup.tolist() for lineup in schedule_rounds(4)]
    [[1, 2, 0, 3], [2, 0, 1, 3], [0, 1, 2, 3]]
    """
    circle = size - 1 + size % 2
    offsets = np.outer(np.arange(1, (circle + 1) // 2), [1, -1]).ravel()
    orderings = ([*(first + offsets) % circle, first, circle] for first in range(circle if size > 1 else 0))
    return [np.array(ordering[:size]) for ordering in orderings]


def change_basis(stack: np.ndarray, basis: np.ndarray, conjugated: tuple[bool, ...]) -> np.ndarray:
    """The arrays of the stack, which lie along its first index, in the coordinates x -> basis^H x."""
    if len(conjugated) == 2:
        left, right = basis if conjugated[0] else basis.conj(), basis if conjugated[1] else basis.conj()
        return left.T @ stack @ right
    for mode, is_conjugated in enumerate(conjugated, 1):
        stack = multiply_mode(stack, basis.T if is_conjugated else basis.conj().T, mode)
    return stack


def get_diagonals(stack: np.ndarray) -> np.ndarray:
    """The diagonal of each array of the stack, as a read-only view."""
    while stack.ndim > 2:
        stack = stack.diagonal(0, -2, -1)
    return stack


def run_sweep(
    stack: np.ndarray, basis: np.ndarray, criterion: Criterion, deadline: Deadline
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Rotate each pair once. After each round, yields the stack, the basis and the largest sine so far.

    The indices are also permuted, alike in the stack and the basis, to bring the two of each pair together.
    Two buffers alternate, so a yielded stack stays valid until the next is yielded, even after a timeout.
    """
    size, order = len(basis), len(criterion.conjugated)
    strides = _get_block_strides(size, order)
    array, columns = np.moveaxis(stack, 0, -1).copy(), basis.T
    spare, positions, max_sine = np.empty_like(array), np.arange(size), 0.0
    for ordering in schedule_rounds(size):
        sources = positions[ordering]
        pairs = sources[: size - size % 2].reshape(-1, 2)
        rotations = criterion.find_best_rotations(array.reshape(size**order, -1)[pairs.dot(strides)])
        sine = float(abs(rotations[:, 1, 0]).max())
        if sine:
            by_axis = [rotations if flag else rotations.conj() for flag in criterion.conjugated]
            _rotate_axes(array, sources, by_axis, spare, deadline)
            array, spare = spare, array
            columns = _rotate_slices(columns[sources], rotations)
            positions[ordering] = np.arange(size)
        max_sine = max(max_sine, sine)
        yield array.transpose(order, *range(order)), columns.T, max_sine


def rotate_all_pairs(
    stack: np.ndarray, basis: np.ndarray, criterion: Criterion
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the stack, the basis and the largest sine after rotating all pairs simultaneously.

    Each rotation is computed as if it were the only one, and a Cayley transform combines them. Near a
    diagonal stack they hardly interact, so this does the work of a sweep at the cost of a round. Elsewhere it
    may lower the criterion.
    """
    size, order = len(basis), len(criterion.conjugated)
    identity, upper_halves = _get_identity_and_upper_halves(size)
    if order == 2 and stack.dtype.kind != "c":
        half_angles = find_real_matrix_angles(stack) * upper_halves
        half_tangents, sine = np.tan(half_angles).T, sin(2 * abs(half_angles).max())
    else:
        firsts, seconds, block_indices = _list_all_pairs(size, order)
        rotations = criterion.find_best_rotations(stack.reshape(len(stack), -1).T[block_indices])
        half_tangents, sine = np.zeros((size, size), rotations.dtype), float(abs(rotations[:, 1, 0]).max())
        half_tangents[seconds, firsts] = rotations[:, 1, 0] / (1 + rotations[:, 0, 0])
    unitary = 2 * np.linalg.inv(identity - half_tangents + half_tangents.conj().T) - identity
    return change_basis(stack, unitary, criterion.conjugated), basis.dot(unitary), sine


@lru_cache(8)
def _get_identity_and_upper_halves(size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.eye(size), (1 - np.tri(size)) / 2


@lru_cache(8)
def _list_all_pairs(size: int, order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    pairs = np.array(list(combinations(range(size), 2)))
    return pairs[:, 0], pairs[:, 1], pairs @ _get_block_strides(size, order)


@lru_cache(8)
def _get_block_strides(size: int, order: int) -> np.ndarray:
    """The matrix that maps a pair of indices to the flat indices of its 2 x ... x 2 block."""
    corners = np.array(list(product((0, 1), repeat=order)))
    return np.array([1 - corners, corners]) @ size ** np.arange(order)[::-1]


def _rotate_axes(
    array: np.ndarray, sources: np.ndarray, by_axis: list[np.ndarray], out: np.ndarray, deadline: Deadline
) -> None:
    """Permute each axis but the last by `sources` and rotate it, for a few slices at a time."""
    order = len(by_axis)
    cycle, pair_count = (order - 1, *range(order - 1), order), 1 + BLOCK_ENTRIES // (2 * array[0].size)
    for first in range(0, (len(array) + 1) // 2, pair_count):
        deadline.check()
        rows = slice(2 * first, 2 * (first + pair_count))
        block = _rotate_slices(array[sources[rows]], by_axis[0][first : first + pair_count])
        for rotations in by_axis[:0:-1]:
            block = _rotate_slices(block.transpose(cycle)[sources], rotations)
        out[rows] = block.transpose(cycle)


def _rotate_slices(array: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Rotate the slices 0 and 1, 2 and 3, and so on. An odd one at the end stays."""
    rotated, paired = np.empty(array.shape, rotations.dtype), 2 * len(rotations)
    shape = (len(rotations), 2, array[0].size)
    np.matmul(rotations.mT, array[:paired].reshape(shape), out=rotated[:paired].reshape(shape))
    rotated[paired:] = array[paired:]
    return rotated
