"""Subtraction of one term from a form, whose catalecticant and symmetries leave finitely many cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, permutations
from typing import Any

from flint import fmpq

from quantics.algebra.base_field import ONLY_COMPLEX
from quantics.algebra.factoring import find_irreducible_factors
from quantics.algebra.matrices import (
    Matrix,
    Rows,
    add_scaled_matrix,
    build_identity_matrix,
    compute_dot_product,
    compute_matrix_rank,
    compute_nullspace,
    multiply_matrices,
    solve_linear_system,
    solve_matrix_equation,
    transpose_matrix,
)
from quantics.algebra.numbers import ZERO, Algebraic, Number, compute_field_degree
from quantics.algebra.pencils import compute_pencil_determinant
from quantics.algebra.polynomials import sum_by_key
from quantics.algebra.univariate import Univariate, evaluate_polynomial
from quantics.checker.claims import Claim
from quantics.checker.rule import (
    Explanation,
    RuleViolation,
    register_rule,
    require,
    require_premise,
    require_within_limit,
)
from quantics.checker.rules.lower.apolar_spans import compute_apolar_forms, multiply_by_monomials
from quantics.core.element import Element
from quantics.core.flattening import build_flattening
from quantics.core.graded import evaluate_monomials, get_ring, multiply_polynomials
from quantics.core.space import generate_sorted_indices
from quantics.runtime.errors import format_count

MAX_VARIABLES, MAX_DEGREE = 6, 16
# The number of entries of the form, and of monomials of the witness degree.
MAX_MONOMIALS = 130
MAX_POINTS = 30
MAX_FIELD_DEGREE = 32
# The entry count of the equations of a section, times the squared degree of their field.
MAX_EQUATION_SIZE = 50_000


@dataclass(frozen=True)
class Section:
    """The base locus on a coordinate subspace. Evaluation at each of its points is a combination of the rows
    of `functionals`, and the coefficients are a left eigenvector of `matrix`.
    """

    codimension: int
    variable_count: int
    functionals: Matrix
    matrix: Matrix

    def list_eigenvalue_factors(self, scalars: Sequence[Any]) -> list[Univariate]:
        """List the irreducible factors of the characteristic polynomial over the field of `scalars`."""
        if not self.matrix:
            return []
        polynomial = compute_pencil_determinant(self.matrix, build_identity_matrix(len(self.matrix)))
        return find_irreducible_factors(polynomial, scalars)

    def compute_point(self, eigenvalue: Number) -> list[Any] | None:
        """Return the only point that can have this `eigenvalue`, or None if no point has."""
        require(self.matrix, t"the section has no point, got the root {eigenvalue}")
        shifted = add_scaled_matrix(self.matrix, -eigenvalue, build_identity_matrix(len(self.matrix)))
        eigenvectors = compute_nullspace(transpose_matrix(shifted))
        require(len(eigenvectors) == 1, t"a root has {len(eigenvectors)} eigenvectors, expected 1")
        # The first monomials are the products of each variable with a power of the first one.
        (values,) = multiply_matrices(eigenvectors, [row[: self.variable_count] for row in self.functionals])
        return [ZERO] * self.codimension + [x / values[0] for x in values] if values[0] else None


def require_small_form(form: Element) -> None:
    space = form.space
    require(space.is_symmetric and space.order >= 2, t"the subject must be a form, got the space {space}")
    require_within_limit(space.dimensions[0], MAX_VARIABLES, "the number of variables")
    require_within_limit(space.order, MAX_DEGREE, "the degree of the form")
    require_within_limit(space.dimension, MAX_MONOMIALS, "the number of entries of the form")


def compute_section(form: Element, codimension: int, degree: int) -> Section:
    """Solve the kernel equations of the catalecticant with the first `codimension` coordinates zero."""
    (n,), kernel_degree = form.space.dimensions, (form.order + 1) // 2
    require(
        kernel_degree <= degree <= MAX_DEGREE,
        t'"degree" must be from {kernel_degree} to {MAX_DEGREE}, got {degree}',
    )
    ring = get_ring((n - codimension,))
    require_within_limit(ring.count_monomials([degree]), MAX_MONOMIALS, 'the monomial count of "degree"')
    is_kept = [index[0] >= codimension for index in generate_sorted_indices([n], [kernel_degree])]
    equations = [
        [x for x, keep in zip(row, is_kept, strict=True) if keep]
        for row in compute_apolar_forms(form, kernel_degree)
    ]
    columns, (variables,) = ring.index_monomials([degree]), ring.variables
    row_count = len(equations) * ring.count_monomials([degree - kernel_degree])
    size = row_count * len(columns) * compute_field_degree(form.entries.values()) ** 2
    require_within_limit(size, MAX_EQUATION_SIZE, "the weighted entry count of the equations")
    multiples = multiply_by_monomials(ring, equations, kernel_degree, degree - kernel_degree)
    functionals = compute_nullspace(multiples or [[ZERO] * len(columns)])
    require_within_limit(len(functionals), MAX_POINTS, "the number of points of the section")
    if not functionals:
        return Section(codimension, len(variables), [], [])
    first, last = (
        [
            [row[columns[x * monomial]] for row in functionals]
            for monomial in ring.list_monomials([degree - 1])
        ]
        for x in (variables[0], variables[-1])
    )
    if compute_matrix_rank(first) < len(functionals) or not (matrix := solve_matrix_equation(first, last)):
        raise RuleViolation(t"the equations of degree {degree} give no multiplication matrix")
    return Section(codimension, len(variables), functionals, transpose_matrix(matrix))


def subtract_term(form: Element, point: Sequence[Any]) -> Any:
    """Subtract the only multiple of the power of `point` that can lower the catalecticant's rank, or None."""
    half = form.order // 2
    solution = solve_linear_system(build_flattening(form, [half]), evaluate_monomials([point], [half]))
    if not solution or not (
        scale := compute_dot_product(solution, evaluate_monomials([point], [form.order - half]))
    ):
        return None
    powers = zip(form.space.generate_indices(), evaluate_monomials([point], [form.order]), strict=True)
    return form.with_entries({index: form.get_entry(index) - x / scale for index, x in powers})


def _require_symmetry(form: Element, operator: Rows) -> None:
    (n,) = form.space.dimensions
    require(len(operator) == n and all(len(row) == n for row in operator), t"an operator must be {n}x{n}")
    for index in form.space.generate_indices():
        image = sum(
            x * form.get_entry((*index[:k], j, *index[k + 1 :]))
            for k, i in enumerate(index)
            for j, x in enumerate(operator[i])
            if x
        )
        require(not image, t"an operator does not annihilate the form: its image has an entry at {index}")


def _expand_minor(n: int, operators: Sequence[Rows]) -> dict[int, Any]:
    """Expand the determinant of the first coordinates of x and of its images under `operators`."""
    ring, matrices = get_ring((n,)), [build_identity_matrix(n), *operators]
    return sum_by_key(
        (monomial, x * (-1) ** sum(a > b for a, b in combinations(rows, 2)))
        for rows in permutations(range(len(matrices)))
        for monomial, x in multiply_polynomials(
            ring.build_linear_form(0, matrix[i]) for matrix, i in zip(matrices, rows, strict=True)
        ).items()
    )


def require_moving_term(form: Element, operators: Sequence[Rows]) -> list[Any]:
    """Require that `operators` are symmetries whose minor is not apolar, and return its coefficients."""
    (n,), count = form.space.dimensions, len(operators)
    require(
        count < min(n, form.order), t'there must be fewer than {min(n, form.order)} "operators", got {count}'
    )
    for operator in operators:
        _require_symmetry(form, operator)
    minor = _expand_minor(n, operators)
    coefficients = [minor.get(monomial, ZERO) for monomial in get_ring((n,)).list_monomials([count + 1])]
    (derivative,) = multiply_matrices([coefficients], build_flattening(form, [count + 1]))
    require(any(derivative), "the minor of the operators annihilates the form")
    return coefficients


def list_remainders(
    form: Element, section: Section, minor: Sequence[Any], roots: Sequence[Number]
) -> list[Element]:
    """List `form` minus the term at each point of `section` with one of `roots`. `minor` must not vanish."""
    points = list(filter(None, map(section.compute_point, roots)))
    for point in points:
        value = compute_dot_product(minor, evaluate_monomials([point], [section.codimension + 1]))
        require(value, t"the minor of the operators vanishes at the point {point}")
    remainders = (subtract_term(form, point) for point in points)
    return [remainder for remainder in remainders if remainder is not None]


@register_rule(
    rule_id="orbit_subtraction",
    concludes="rank >=",
    fields=ONLY_COMPLEX,
    references=["Rez92", "OO13"],
    unrefereed=True,
    witness={
        "operators": "The d matrices X_j, which act on the vector of a term and annihilate the form.",
        "degree": "The degree in which the equations on the subspace L give a multiplication matrix, by the "
        "last coordinate divided by coordinate d.",
        "roots": "A root of each irreducible factor of its characteristic polynomial, over the field of the "
        "form and the operators.",
    },
)
def check_orbit_subtraction(
    claim: Claim,
    premises: Sequence[Claim],
    *,
    operators: Sequence[Sequence[Sequence[fmpq | Algebraic]]],
    degree: int,
    roots: Sequence[fmpq | Algebraic],
) -> Explanation:
    """Let the middle catalecticant $C$ of a form $f$ have rank $r$, and let $Z$ be the common zeros of its
    kernel. For $d >= 0$ symmetries $X_j$ of $f$, let $g(x)$ be the determinant of the first $d + 1$
    coordinates of $x, X_1 x, ..., X_d x$, and let $L$ be the subspace where the first $d$ coordinates vanish.
    Suppose that $g$ does not annihilate $f$, that $Z$ meets $L$ in finitely many points, and that $g$
    vanishes at none of them. If for each such point $s$, subtracting the multiple of its power that lowers
    the rank of $C$ leaves a form of rank at least $r$, then $f$ has rank above $r$. A point without such a
    multiple needs no premise.

    The terms of a sum of $r$ lie in $Z$, and subtracting one lowers the rank of $C$. Some term $p$ has
    $g(p) != 0$, so its orbit under the connected group of symmetries has dimension at least $d$. The closure
    of the orbit lies in $Z$, which has dimension at most $d$, and meets $L$ in a point $s$. The boundary of
    the orbit consists of orbits of smaller dimension, and $g(s) != 0$, so $s$ lies in the orbit itself. Hence
    $s$ is a term of another sum of $r$. If its power has the catalecticant $u v^T$, only the coefficient
    $1/(v^T w)$ with $C w = u$ lowers the rank.

    Evaluation at a point of $Z$ in $L$ is an eigenvector of the multiplication matrix, and each eigenspace is
    required to be a line. An automorphism of C that fixes the form and the operators preserves ranks, so one
    root of each irreducible factor suffices.
    """
    form, term_count = claim.subject, claim.value - 1
    require_small_form(form)
    require_within_limit(len(roots), MAX_POINTS, 'the number of "roots"')
    scalars = [*form.entries.values(), *chain(*chain(*operators))]
    for numbers in (scalars, *([*scalars, root] for root in roots)):
        require_within_limit(compute_field_degree(numbers), MAX_FIELD_DEGREE, "the degree of the field")
    rank = compute_matrix_rank(build_flattening(form, [form.order // 2]))
    require(rank == term_count, t"the catalecticant has rank {rank}, expected {term_count}")
    minor = require_moving_term(form, operators)
    section = compute_section(form, len(operators), degree)
    for factor in section.list_eigenvalue_factors(scalars):
        is_covered = any(not evaluate_polynomial(factor, root) for root in roots)
        require(is_covered, t'"roots" has no root of the factor with the coefficients {factor.coeffs()}')
    remainders = list_remainders(form, section, minor, roots)
    for remainder in remainders:
        require_premise(premises, replace(claim, subject=remainder, value=term_count))
    return Explanation(
        f"the catalecticant leaves {format_count(len(remainders), 'case')} for one of {term_count} terms, up "
        f"to symmetry, and none can be completed",
        t"Here $r = {term_count}$ and $d = {len(operators)}$. In degree {degree}, the equations of $Z$ on "
        t"$L$ leave {len(section.matrix)} functionals. Subtracting the terms of `roots` leaves {remainders}, "
        t"and a premise gives each rank at least {term_count}.",
    )
