from itertools import combinations

import numpy as np
import pytest

from quantics.numeric.jacobi import methods, sweep
from quantics.numeric.jacobi.criteria import Criterion, find_real_matrix_angles
from quantics.runtime.budget import Deadline
from tests.mixtures import build_power_sum, compute_column_error, draw_gaussian, draw_unitary

# The pattern of conjugates, the number of stacked arrays, the sign of the plain sum, and the field.
STEPS = [
    ("xx", 5, 0, "R"),
    ("x*", 5, 0, "C"),
    ("xx", 5, 0, "C"),
    ("xxx", 1, 0, "R"),
    ("xxx", 4, 0, "R"),
    ("xxx", 1, 0, "C"),
    ("x*x", 4, 0, "C"),
    ("xxxx", 1, 0, "R"),
    ("xxxx", 1, 0, "C"),
    ("x*x*", 1, 0, "C"),
    ("xxxx", 1, 1, "R"),
    ("x*x*", 1, 1, "C"),
    ("xx**", 1, -1, "C"),
]


def build_criterion(pattern, sign=0):
    return Criterion(tuple(mark == "*" for mark in pattern), sign)


def compute_contrast(stack, pattern, sign, columns):
    """The criterion from its definition, for columns of shape (rotations, 2, 2)."""
    letters = "ijkl"[: len(pattern)]
    operands = [columns if mark == "*" else columns.conj() for mark in pattern]
    formula = f"s{letters}," + ",".join(f"n{letter}c" for letter in letters) + "->nsc"
    diagonal = np.einsum(formula, stack, *operands)
    return (sign * diagonal.real if sign else abs(diagonal) ** 2).sum(axis=(1, 2))


@pytest.mark.parametrize(("pattern", "count", "sign", "field"), STEPS)
def test_each_step_beats_a_brute_force_search(pattern, count, sign, field, rng):
    angles, phases = np.linspace(0, np.pi / 2, 1500 if field == "R" else 41), [1.0]
    if field == "C":
        phases = np.exp(2j * np.pi * np.arange(60) / 60)
    s = np.outer(np.sin(angles), phases).ravel()
    c = np.repeat(np.cos(angles), len(phases))
    grid = np.array([[c, -s.conj()], [s, c]]).transpose(2, 0, 1)
    for _ in range(12):
        stack = np.array(
            [
                build_power_sum(rng.normal(size=6), draw_gaussian((2, 6), field, rng), pattern)
                for _ in range(count)
            ]
        )
        stack /= np.linalg.norm(stack)
        rotation = build_criterion(pattern, sign).find_best_rotations(stack.reshape(count, -1).T[None])
        assert np.allclose(rotation[0].conj().T @ rotation[0], np.eye(2))
        assert (
            compute_contrast(stack, pattern, sign, rotation)[0]
            >= compute_contrast(stack, pattern, sign, grid).max() - 1e-13
        )


@pytest.mark.parametrize("size", range(1, 10))
def test_the_rounds_hold_every_pair_once(size):
    schedule = sweep.schedule_rounds(size)
    assert all(sorted(ordering) == list(range(size)) for ordering in schedule)
    pairs = [tuple(sorted(ordering[k : k + 2])) for ordering in schedule for k in range(0, size - 1, 2)]
    assert sorted(pairs) == list(combinations(range(size), 2))


@pytest.mark.parametrize(("pattern", "count", "sign", "field"), STEPS)
def test_sweeps_from_the_identity_find_a_basis(pattern, count, sign, field, rng):
    basis = draw_unitary(5, field, rng)
    stack = np.array(
        [build_power_sum((sign or 1) * rng.uniform(1, 2, 5), basis, pattern) for _ in range(count)]
    )
    found = methods.run_sweeps(
        stack, build_criterion(pattern, sign), np.eye(5, dtype=stack.dtype), Deadline(None)
    )
    assert found.converged
    assert compute_column_error(found.basis, basis) < 1e-10


@pytest.mark.parametrize(("pattern", "count", "sign", "field"), STEPS)
def test_no_round_lowers_the_criterion(pattern, count, sign, field, rng):
    stack = np.array(
        [
            build_power_sum(rng.normal(size=9), draw_gaussian((4, 9), field, rng), pattern)
            for _ in range(count)
        ]
    )
    stack /= np.linalg.norm(stack)
    criterion = build_criterion(pattern, sign)
    states = [
        stack,
        *(state[0].copy() for state in sweep.run_sweep(stack, np.eye(4), criterion, Deadline(None))),
    ]
    values = [criterion.evaluate_diagonals(sweep.get_diagonals(state)) for state in states]
    assert min(np.diff(values)) > -1e-14
    assert values[-1] > values[0]


@pytest.mark.parametrize(("pattern", "count", "sign", "field"), STEPS)
def test_simultaneous_rotations_converge_quadratically(pattern, count, sign, field, rng):
    generator = 1e-4 * draw_gaussian((5, 5), field, rng)
    basis = np.linalg.qr(np.eye(5) + generator)[0]
    stack = np.array(
        [build_power_sum((sign or 1) * rng.uniform(1, 2, 5), basis, pattern) for _ in range(count)]
    )
    stack /= np.linalg.norm(stack)
    criterion = build_criterion(pattern, sign)
    rotated, found, sine = sweep.rotate_all_pairs(stack, np.eye(5), criterion)
    assert sine > 1e-5
    assert compute_column_error(found, basis) < 1e-6
    assert np.allclose(rotated, sweep.change_basis(stack, found, criterion.conjugated), rtol=0, atol=1e-14)


def test_real_matrix_angles_match_the_general_criterion(rng):
    stack = rng.normal(size=(3, 5, 5))
    stack /= np.linalg.norm(stack)
    angles = find_real_matrix_angles(stack)
    for i, j in combinations(range(5), 2):
        block = stack[:, [i, j]][:, :, [i, j]].reshape(3, 4).T
        rotation = build_criterion("xx").find_best_rotations(block[None])[0]
        assert np.sin(angles[i, j]) == pytest.approx(rotation[1, 0])


@pytest.mark.parametrize("conjugated", [(False, True), (False, True, True), (False, True, False, True)])
def test_blocked_sweep_is_a_change_of_basis_even_after_a_timeout(conjugated, rng, monkeypatch):
    monkeypatch.setattr(sweep, "BLOCK_ENTRIES", 1)
    stack = rng.normal(size=(2, *[5] * len(conjugated), 2)) @ [1, 1j]
    stack /= np.linalg.norm(stack)
    # The deadline expires between two blocks of the third round.
    expirations = iter([False] * 10 + [True])
    monkeypatch.setattr(Deadline, "is_expired", property(lambda _: next(expirations)))
    monkeypatch.setattr(methods, "MAX_SIMULTANEOUS_ENTRIES", 0)
    found = methods.run_sweeps(stack, Criterion(conjugated), np.eye(5, dtype=complex), Deadline(None))
    expected = sweep.get_diagonals(sweep.change_basis(stack, found.basis, conjugated))
    assert not found.converged
    assert np.allclose(found.diagonals, expected)
    assert found.error**2 == pytest.approx(1 - np.linalg.norm(expected) ** 2)
    assert np.linalg.norm(expected) > np.linalg.norm(sweep.get_diagonals(stack))
