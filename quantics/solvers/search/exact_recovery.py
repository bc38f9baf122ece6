"""Candidate exact terms from a floating-point solution. They count only once a rule has checked their sum."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from math import prod
from random import Random
from typing import Any

import numpy as np
from flint import acb, acb_poly, fmpq_mat, fmpq_poly
lazy from scipy.linalg import qr

from quantics.algebra.matrices import solve_linear_system
from quantics.algebra.numbers import (
    ONE,
    Algebraic,
    Number,
    build_field_element,
    compute_field_coordinates,
    enclose_accurately,
    find_common_field,
    get_field_generator,
)
from quantics.algebra.univariate import (
    Univariate,
    build_univariate,
    invert_modulo,
    is_squarefree,
    scale_polynomial,
)
from quantics.core.terms import RootSum, Summand, Term
from quantics.numeric.rounding.recognition import NumberRecognizer, recognize_fractions
from quantics.numeric.rounding.refinement import MAX_DOUBLE_JACOBIAN_BITS, MAX_PRECISE_UNKNOWNS, Refinement
from quantics.numeric.rounding.variable_fixing import VariableFixing, normalize_point
from quantics.objects.scalars import to_numpy
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import InputError
from quantics.runtime.global_state import use_flint_precision
from quantics.solvers.search.target import Target

# The largest degrees of a field that holds every term, and of one over which terms are conjugate.
MAX_TERM_FIELD_DEGREE, MAX_BASE_FIELD_DEGREE = 4, 8


def round_terms(target: Target, point: np.ndarray) -> Iterator[list[Summand]]:
    """Yield terms whose vectors are small rationals near `point`, with weights from a linear solve."""
    point = normalize_point(target.system, point)[0]
    previous = None
    for tolerance in (1e-11, 1e-8, 1e-4):
        found = recognize_fractions(point[:-1].T.ravel().tolist(), tolerance)
        if found is not None and found != previous:
            previous, height = found, len(point) - 1
            vectors = [split_vectors(target, found[k : k + height]) for k in range(0, len(found), height)]
            weights = _solve_weights(target, vectors, point)
            if weights is not None and _is_solution(target, found, weights):
                yield [Term(w, v) for w, v in zip(weights, vectors, strict=True) if w]


def _is_solution(target: Target, coordinates: list[Number], weights: list[Number]) -> bool:
    """Test the candidate in floating point, which rejects most wrong ones before the exact check."""
    try:
        scaled = to_numpy([weight / target.unit for weight in weights])
    except InputError:
        return False
    return (
        target.system.error(np.vstack([to_numpy(coordinates).reshape(len(weights), -1).T, scaled]) * 1.0)
        < 1e-10
    )


def split_vectors(target: Target, column: Sequence) -> list:
    return [list(column[rows]) for rows in target.system.layout.rows[:-1]]


def _solve_weights(target: Target, vectors: list, point: np.ndarray) -> list[Number] | None:
    """The weights that match as many entries as there are terms, chosen to determine them."""
    system, layout = target.system, target.system.layout
    indices = system.indices[:, :-1]
    values = point[indices + layout.first_rows[layout.factor_of_axis[:-1]]].prod(axis=1)
    chosen = indices[qr(values.T, mode="r", pivoting=True)[1][: len(vectors)]].tolist()
    rows = [
        [
            prod((v[k][i] for k, i in zip(layout.factor_of_axis, index, strict=False)), start=ONE)
            for v in vectors
        ]
        for index in chosen
    ]
    return solve_linear_system(rows, [target.element.get_entry(tuple(index)) for index in chosen])


def recognize_terms(
    target: Target, fixing: VariableFixing, max_bits: int, deadline: Deadline, *, anchors: bool
) -> Iterator[list[Summand]]:
    """The terms of an isolated solution, from ever more bits: one by one, or in part as a sum over roots.

    With `anchors`, terms that had an entry fixed are kept out of the sum, since no conjugate is like them.
    """
    refinement = Refinement(target.system, target.compute_balls, fixing.point, fixing.free, deadline)
    if fixing.free.sum() > MAX_PRECISE_UNKNOWNS:
        max_bits = min(max_bits, 3 * MAX_DOUBLE_JACOBIAN_BITS)
    bits = MAX_DOUBLE_JACOBIAN_BITS
    while bits <= max_bits and refinement.refine_point(bits):
        columns = refinement.point.T.tolist()
        rational = [NumberRecognizer(bits, 1, deadline)(column) for column in columns]
        known = [_build_term(target, column) for column in rational if column]
        irrational_indices = [k for k, column in enumerate(rational) if not column]
        anchored_indices = [k for k in irrational_indices if anchors and fixing.terms_with_fixed_entries[k]]
        for singles, degree in [(irrational_indices, MAX_TERM_FIELD_DEGREE)] + [
            (anchored_indices, MAX_BASE_FIELD_DEGREE)
        ] * (len(irrational_indices) > len(anchored_indices) + 1):
            others = [columns[k] for k in irrational_indices if k not in singles]
            found = _recognize_summands(target, [columns[k] for k in singles], others, bits, degree, deadline)
            if found is not None:
                deadline.check()
                yield [*known, *found]
        bits *= 3


def _build_term(target: Target, column: Sequence[Number]) -> Term:
    return Term(column[-1] * target.unit, split_vectors(target, column))


def _recognize_summands(
    target: Target, singles: list, conjugates: list, bits: int, degree: int, deadline: Deadline
) -> list[Summand] | None:
    """The `singles` as terms over one field, and the `conjugates` as a sum over roots over it."""
    field = find_common_field(target.element.entries.values())
    base = [enclose_accurately(get_field_generator(field), bits + 64)] if field else []
    with use_flint_precision(bits + 64):
        polynomials = _interpolate_conjugates(target, conjugates) if conjugates else []
    groups = [base, *singles, *polynomials]
    max_degree = max(degree, 2 * field.degree if field else 0)
    numbers = NumberRecognizer(bits - 24, max_degree, deadline)([x for group in groups for x in group])
    if numbers is None or (conjugates and not polynomials):
        return None
    stream = iter(numbers)
    _, *exact = [[next(stream) for _ in group] for group in groups]
    summands: list[Summand] = [_build_term(target, column) for column in exact[: len(singles)]]
    if conjugates:
        q, *numerators, weight = map(build_univariate, exact[len(singles) :])
        if not is_squarefree(q):
            return None
        total = RootSum(
            q,
            weight * build_univariate([target.unit]),
            split_vectors(target, _divide_by_derivative(numerators, q)),
        )
        summands += [total] if any(isinstance(c, Algebraic) for c in total.list_scalars()) else total.split()
    return summands


def _divide_by_derivative(numerators: list[Univariate], q: Univariate) -> list[Univariate]:
    """Each N/q' modulo q, by one linear system over Q. Euclid's algorithm over a field is far slower."""
    field = find_common_field(c for polynomial in (q, *numerators) for c in polynomial.coeffs())
    if field is None:
        inverse = invert_modulo(q.derivative(), q)
        return [numerator * inverse % q for numerator in numerators]
    n, m = q.degree(), field.degree

    def flatten_polynomial(polynomial: Univariate) -> list[Number]:
        return [compute_field_coordinates(polynomial[k], field)[j] for k in range(n) for j in range(m)]

    multiples = accumulate([fmpq_poly([0, 1])] * (n - 1), lambda p, t: p * t % q, initial=q.derivative())
    powers = [build_field_element(field, fmpq_poly([0, 1]) ** j) for j in range(m)]
    matrix = fmpq_mat(
        [flatten_polynomial(scale_polynomial(multiple, power)) for multiple in multiples for power in powers]
    )
    solved = (
        matrix.transpose()
        .solve(fmpq_mat(list(map(flatten_polynomial, numerators))).transpose())
        .transpose()
        .tolist()
    )
    return [
        build_univariate([build_field_element(field, fmpq_poly(x[k * m : (k + 1) * m])) for k in range(n)])
        for x in solved
    ]


def _interpolate_conjugates(target: Target, columns: list) -> list[list[acb]]:
    """The coefficients of q, with a root t for each term, and for each entry of the N with N(t)/q'(t) as it.

    These are symmetric in the terms, once all their vectors are scaled by one and the same rule.
    """
    layout, point = target.system.layout, np.array(columns).T
    for rows, degree in zip(layout.rows[:-1], layout.degrees, strict=False):
        sizes = _find_row_combination(point[rows], lambda values: abs(values).min() > 1e-6)
        if sizes is None:
            return []
        point[rows] /= sizes
        point[-1] *= sizes**degree
    roots = _find_row_combination(point[:-1], _are_distinct)
    if roots is None:
        return []
    roots = roots.tolist()
    cofactors = np.array(
        [acb_poly.from_roots(roots[:k] + roots[k + 1 :]).coeffs() for k in range(len(roots))]
    )
    return [acb_poly.from_roots(roots).coeffs(), *(point @ cofactors).tolist()]


def _are_distinct(values: np.ndarray) -> bool:
    return (abs(values[:, None] - values) + np.eye(len(values))).min() > 1e-6


def _find_row_combination(rows: np.ndarray, predicate: Callable[[np.ndarray], Any]) -> np.ndarray | None:
    """Return one of `rows`, or else a small integer combination of them, that satisfies `predicate`."""
    random, floats = Random(0), rows.astype(complex)
    for k in range(len(rows) + 20):
        coefficients = [int(i == k) if k < len(rows) else random.randint(-3, 3) for i in range(len(rows))]
        if predicate(np.array(coefficients) @ floats):
            return np.array(coefficients, dtype=object) @ rows
    return None
