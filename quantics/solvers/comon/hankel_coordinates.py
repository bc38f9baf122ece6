"""Real coordinates in which a rational form is Hankel, where its apolar quadrics are those of a normal curve.

The traceless matrices that preserve the quadrics of a rational normal curve are a copy of sl_2. One with real
eigenvalues fixes two points of the curve, and the exponential of its raising operator traces the curve.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations_with_replacement, product
from math import comb
from typing import Any

from flint import fmpq

from quantics.algebra.matrices import (
    Matrix,
    add_scaled_matrix,
    build_identity_matrix,
    compute_dot_product,
    compute_nullspace,
    invert_matrix,
    multiply_matrices,
    transpose_matrix,
)
from quantics.algebra.numbers import ONE, ZERO, compute_square_root
from quantics.checker.rule import Proof
from quantics.core.flattening import build_flattening
from quantics.objects.element import Element
from quantics.objects.tensor import Tensor
from quantics.solvers.comon.hankel import find_hankel_permutation, generate_bounds_in_coordinates
from quantics.solvers.matrices import diagonalize_quadratic_form
from quantics.solvers.problem import Problem
from quantics.solvers.strategy import RANK_ONLY, Strategy

MAX_VARIABLES, MAX_DIMENSION = 6, 5_000


def generate_transformed_hankel_bounds(problem: Problem) -> Iterator[Proof | None]:
    """Yield the bounds for Hankel tensors, for a symmetric element that is Hankel in another basis."""
    element, space = problem.element, problem.element.space
    if space.order < 4 or not 3 <= space.dimensions[0] <= MAX_VARIABLES or space.dimension > MAX_DIMENSION:
        return
    is_symmetric_array = isinstance(element, Tensor) and space.is_asymmetric and element.is_symmetric
    if (space.is_symmetric or is_symmetric_array) and find_hankel_permutation(element) is None:
        form = element.form() if isinstance(element, Tensor) else element
        if (matrix := find_hankel_basis(form)) is not None:
            yield from generate_bounds_in_coordinates(problem, matrix)


STRATEGIES = [Strategy(generate_transformed_hankel_bounds, share=0.5, quantities=RANK_ONLY)]


def find_hankel_basis(form: Element) -> Matrix | None:
    """Return a real matrix that makes `form` Hankel, or None. Its entries may need one square root."""
    (n,) = form.space.dimensions
    if (
        not all(isinstance(x, fmpq) for x in form.entries.values())
        or len(algebra := _compute_stabilizer(form)) != 3
    ):
        return None
    if (diagonal := _select_diagonalizable(form, algebra)) is None:
        return None
    # The eigenvalues are (1 - n) step, (3 - n) step, ..., (n - 1) step.
    step = compute_square_root(3 * _compute_trace_form(diagonal, diagonal) / (n**3 - n))
    shifted = add_scaled_matrix(diagonal, -2 * step, build_identity_matrix(n))
    brackets = [
        add_scaled_matrix(multiply_matrices(shifted, x), -1, multiply_matrices(x, diagonal)) for x in algebra
    ]
    raising = compute_nullspace(
        transpose_matrix([list(chain.from_iterable(bracket)) for bracket in brackets])
    )
    columns = compute_nullspace(add_scaled_matrix(diagonal, (n - 1) * step, build_identity_matrix(n)))
    if len(raising) != 1 or len(columns) != 1:
        return None
    operator = _combine_matrices(raising[0], algebra)
    for k in range(1, n):
        columns.append([compute_dot_product(row, columns[-1]) / k for row in operator])
    return invert_matrix(transpose_matrix(columns))


def _compute_stabilizer(form: Element) -> list[Matrix]:
    """Return a basis of the traceless matrices that preserve the apolar quadrics, if they are as many as a
    curve's.
    """
    (n,) = form.space.dimensions
    pairs = list(combinations_with_replacement(range(n), 2))
    catalecticant = build_flattening(form, [form.order - 2])
    quadrics = compute_nullspace(catalecticant)
    if len(quadrics) != comb(n - 1, 2):
        return []
    equations = [[ONE * (i == j) for i, j in product(range(n), repeat=2)]]
    for quadric, dual in product(quadrics, compute_nullspace(quadrics)):
        coefficients, moments = dict(zip(pairs, quadric, strict=True)), dict(zip(pairs, dual, strict=True))
        gradient = [[coefficients[min(i, j), max(i, j)] * (1 + (i == j)) for j in range(n)] for i in range(n)]
        moment_matrix = [[moments[min(i, j), max(i, j)] for j in range(n)] for i in range(n)]
        equations.append(list(chain.from_iterable(multiply_matrices(gradient, moment_matrix))))
    return [[vector[i * n : (i + 1) * n] for i in range(n)] for vector in compute_nullspace(equations)]


def _select_diagonalizable(form: Element, algebra: Sequence[Matrix]) -> Matrix | None:
    """Return a member with real eigenvalues. One that scales `form` comes first: it makes the binary form a
    monomial.
    """
    rows = [
        [
            *(
                sum(
                    x * form.get_entry((*index[:k], j, *index[k + 1 :]))
                    for k, i in enumerate(index)
                    for j, x in enumerate(matrix[i])
                )
                for matrix in algebra
            ),
            form.get_entry(index),
        ]
        for index in form.space.generate_indices()
    ]
    vectors: list[Sequence[Any]] = [vector[:3] for vector in compute_nullspace(rows)]
    if inverse := invert_matrix([[_compute_trace_form(x, y) for x in algebra] for y in algebra]):
        vectors += [term.vectors[0] for term in diagonalize_quadratic_form(inverse)]
    members = (_combine_matrices(vector, algebra) for vector in vectors)
    return next((member for member in members if _compute_trace_form(member, member) > 0), None)


def _compute_trace_form(first: Matrix, second: Matrix) -> Any:
    return sum(map(compute_dot_product, first, transpose_matrix(second)), ZERO)


def _combine_matrices(coefficients: Sequence[Any], matrices: Sequence[Matrix]) -> Matrix:
    return [
        [compute_dot_product(coefficients, cell) for cell in zip(*rows, strict=True)]
        for rows in zip(*matrices, strict=True)
    ]
