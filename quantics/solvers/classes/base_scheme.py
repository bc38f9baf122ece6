"""The finite scheme of a span of apolar forms: its points as terms, or a nilpotent function on it."""

from dataclasses import dataclass
from itertools import accumulate, repeat
from math import prod
from random import Random
from typing import Any

from quantics.algebra.matrices import (
    Matrix,
    Rows,
    build_identity_matrix,
    compute_echelon_form,
    compute_nullspace,
    invert_matrix,
    multiply_matrices,
    solve_linear_system,
    solve_matrix_equation,
    transpose_matrix,
)
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.pencils import compute_pencil_determinant, evaluate_at_matrix
from quantics.algebra.univariate import (
    Univariate,
    build_univariate,
    compute_squarefree_part,
    is_squarefree,
    make_monic,
)
from quantics.checker.rules.lower.apolar_spans import multiply_by_monomials
from quantics.core.graded import Ring
from quantics.core.terms import RootSum, Summand
from quantics.objects.element import Element

# The bounds on the coefficients of the linear forms that are tried, the small ones first for short numbers.
COEFFICIENT_BOUNDS = (1, 2, 3, 5, 10, 100, 10_000)


@dataclass(frozen=True)
class BaseScheme:
    """The coordinate ring of a finite scheme in an affine chart, in the basis of the monomials at `columns`.

    `coordinates[i]` is the matrix of the product with variable i, and `parameter` that of a general linear
    form, whose characteristic polynomial is `polynomial`. `monomial_count` counts all monomials of the
    degree.
    """

    columns: list[int]
    monomial_count: int
    coordinates: list[Matrix]
    parameter: Matrix
    polynomial: Univariate

    def find_nilpotent(self) -> list[Any] | None:
        """Find a form that is not zero on the scheme, but whose square is."""
        radical = evaluate_at_matrix(compute_squarefree_part(self.polynomial), self.parameter)
        powers = accumulate(repeat(radical, len(radical)), multiply_matrices)
        columns = [column for power in powers for column in transpose_matrix(power) if any(column)]
        if not columns:
            return None
        by_column = dict(zip(self.columns, columns[-1], strict=True))
        return [by_column.get(k, ZERO) for k in range(self.monomial_count)]

    def decompose_form(self, form: Element) -> list[Summand] | None:
        """Write `form` as a sum of powers of the points, if they are distinct and span it."""
        modulus, length = self.polynomial, len(self.columns)
        if not is_squarefree(modulus):
            return None
        powers = accumulate(
            repeat(self.parameter, length - 1), multiply_matrices, initial=build_identity_matrix(length)
        )
        solved = solve_matrix_equation(_flatten_to_columns(powers), _flatten_to_columns(self.coordinates))
        if solved is None:
            return None
        vector = list(map(build_univariate, transpose_matrix(solved)))
        indices = list(form.space.generate_indices())
        monomials = (prod(vector[i] for i in index) % modulus for index in indices)
        rows = [[monomial[k] for k in range(length)] for monomial in monomials]
        if (power_sums := solve_linear_system(rows, list(map(form.get_entry, indices)))) is None:
            return None
        product = modulus * build_univariate(power_sums[::-1])
        return RootSum(
            modulus, build_univariate([product[length + k] for k in range(length)]), [vector]
        ).split()


def compute_base_scheme(ring: Ring, forms: Rows, degree: int, random: Random) -> BaseScheme | None:
    """Return the scheme of `forms`, or None unless their ideal has equal codimensions in two next degrees."""
    if not forms or not (lower := compute_nullspace(forms)):
        return None
    columns = compute_echelon_form(lower)[1]
    upper = compute_nullspace(multiply_by_monomials(ring, forms, degree, 1))
    if len(upper) != len(lower):
        return None
    monomials, positions = ring.list_monomials([degree]), ring.index_monomials([degree + 1])
    slices = [
        [[row[positions[x * monomials[k]]] for k in columns] for row in upper] for x in ring.variables[0]
    ]
    scheme = None
    for bound in COEFFICIENT_BOUNDS:
        chart, general = (_sample_combination(slices, bound, random) for _ in range(2))
        if inverse := invert_matrix(chart):
            coordinates = [multiply_matrices(inverse, matrix) for matrix in slices]
            polynomial = make_monic(compute_pencil_determinant(general, chart))
            scheme = BaseScheme(
                columns, len(monomials), coordinates, multiply_matrices(inverse, general), polynomial
            )
            if is_squarefree(polynomial) or scheme.find_nilpotent():
                break
    return scheme


def _sample_combination(matrices: list[Matrix], bound: int, random: Random) -> Matrix:
    coefficients = [ONE * random.randint(-bound, bound) for _ in matrices]
    return [multiply_matrices([coefficients], rows)[0] for rows in zip(*matrices, strict=True)]


def _flatten_to_columns(matrices: Any) -> Matrix:
    return transpose_matrix([[x for row in matrix for x in row] for matrix in matrices])
