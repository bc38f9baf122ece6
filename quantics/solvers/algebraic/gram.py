"""Exact positive definite Gram matrices, rounded from a numerical one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from quantics.algebra.matrices import Matrix, build_identity_matrix
from quantics.algebra.numbers import ONE, enclose_accurately, get_midpoint
from quantics.algebra.polynomials import sum_by_key
from quantics.core.flattening import build_flattening
from quantics.core.multilinear import transform_element
from quantics.core.space import Space
from quantics.numeric.semidefinite import find_definite_matrix
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline

BALANCING_STEPS = 25


def _scale_to_floats(numbers: Sequence[Any]) -> tuple[Any, fmpq]:
    """Divide `numbers` by a power of two near their maximum. Return them as floats, and that power."""
    approximations = [get_midpoint(enclose_accurately(ONE * x, 53).real) if x else ONE * 0 for x in numbers]
    largest = max(map(abs, approximations)) or ONE
    scale = fmpq(2) ** int(largest.p.bit_length() - largest.q.bit_length())
    return np.array([float(x / scale) for x in approximations]), scale


def _round_to_bits(numbers: Any, bits: int) -> list[fmpq]:
    return [fmpq(round(float(x) * 2**bits), 2**bits) for x in numbers]


def compute_balancing_matrix(form: Element) -> Matrix:
    """Compute an integer change of basis after which the first flattening of `form` is well conditioned."""
    (n,) = form.space.dimensions
    space, change, current = Space((n,), [form.order - 1]), np.eye(n), form
    weights, exact = (
        np.array([float(space.compute_multiplicity(i)) for i in space.generate_indices()]),
        build_identity_matrix(n),
    )
    for _ in range(BALANCING_STEPS):
        rows = _scale_to_floats([x for row in build_flattening(current, [1]) for x in row])[0].reshape(n, -1)
        values, vectors = np.linalg.eigh(rows * weights @ rows.T)
        if values[-1] < 2 * values[0]:
            break
        powers = np.maximum(values / values[-1], 1e-14) ** (-0.5 / form.order)
        change = vectors * powers @ vectors.T @ change
        change /= np.linalg.svd(change, compute_uv=False)[-1]
        exact = [_round_to_bits(32 * row, 0) for row in change]
        current = transform_element(form, [exact])
    return exact


def find_positive_combination(
    forms: Sequence[Mapping[int, Any]], costs: Sequence[Any], monomials: Sequence[int], deadline: Deadline
) -> tuple[list[fmpq], Matrix] | None:
    """Find a combination of `forms` with a positive cost and a positive definite Gram matrix."""
    size = len(monomials)
    cells = {a * b: (i, j) for i, a in enumerate(monomials) for j, b in enumerate(monomials)}
    monomial_indices = {monomial: k for k, monomial in enumerate(cells)}
    # The Gram matrix gets one more row and column, for the sum of the costs.
    layout = np.full((size + 1, size + 1), len(cells) + 1)
    layout[:size, :size] = [[monomial_indices[a * b] for b in monomials] for a in monomials]
    layout[size, size] = len(cells)
    entries, scale = _scale_to_floats([form.get(monomial, 0) for monomial in cells for form in forms])
    allowed = np.vstack([entries.reshape(len(cells), -1), _scale_to_floats(costs)[0]])
    normals = np.linalg.svd(allowed)[0][:, len(forms) :].T
    matrix = find_definite_matrix(np.pad(normals, [(0, 0), (0, 1)])[:, layout], deadline)
    if matrix is None:
        return None
    matrix = (matrix + matrix.T) / np.abs(matrix).max()
    bits = min(52, int(14 - np.log2(max(np.linalg.eigvalsh(matrix)[0], 1e-16))))
    sums = np.bincount(layout.ravel(), matrix.ravel())[:-1]
    coefficients = _round_to_bits(np.linalg.lstsq(allowed, sums, rcond=None)[0], bits)
    gram: Matrix = [[x * scale for x in _round_to_bits(row, bits)] for row in matrix[:size, :size]]
    expected = [(m, c * x) for c, form in zip(coefficients, forms, strict=True) for m, x in form.items()]
    actual = [(a * b, -gram[i][j]) for i, a in enumerate(monomials) for j, b in enumerate(monomials)]
    for monomial, error in sum_by_key(expected + actual).items():
        i, j = cells[monomial]
        gram[i][j] += error / 2
        gram[j][i] += error / 2
    return (coefficients, gram) if any(coefficients) else None
