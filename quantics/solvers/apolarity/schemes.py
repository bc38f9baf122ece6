"""Bounds on the cactus rank. An apolar scheme is held as the multiplication matrices of its ring."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from random import Random
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from quantics.algebra.base_field import COMPLEX
from quantics.algebra.matrices import (
    Matrix,
    add_scaled_matrix,
    build_identity_matrix,
    compute_echelon_form,
    compute_nullspace,
    extend_basis,
    invert_matrix,
    multiply_matrices,
    solve_matrix_equation,
    transpose_matrix,
)
from quantics.algebra.numbers import ZERO
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Proof, RuleViolation
from quantics.checker.rules import cactus
from quantics.checker.rules.lower.apolarity import compute_apolar_locus
from quantics.core.element import Element
from quantics.core.graded import get_ring, multiply_polynomials
from quantics.core.multilinear import transform_element
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import InputError
from quantics.solvers.apolarity.algebra import ApolarAlgebra

# The inverse system of a subideal is computed only up to this many monomials.
_MAX_MONOMIAL_COUNT = 500
_CHART_COEFFICIENT_BOUND = 1000


@dataclass(frozen=True)
class Scheme:
    """The entry of the form at a monomial m is `left` times m(`matrices`) times `right`."""

    matrices: list[Matrix]
    left: list[Any]
    right: list[Any]

    def __add__(self, other: Scheme) -> Scheme:
        matrices = [
            [[*row, *[ZERO] * len(second)] for row in first]
            + [[*[ZERO] * len(first), *row] for row in second]
            for first, second in zip(self.matrices, other.matrices, strict=True)
        ]
        return Scheme(matrices, self.left + other.left, self.right + other.right)


def generate_cactus_proofs(form: Element, deadline: Deadline) -> Iterator[Proof]:
    """Yield ever better bounds on the cactus rank of a nonzero `form`, until they meet."""
    algebra, random = ApolarAlgebra(form, deadline), Random(0)
    hilbert = algebra.hilbert_function
    lower, upper = max(hilbert), None
    claim = Claim("cactus_rank", form, COMPLEX, AT_LEAST, lower)
    yield cactus.check_cactus_catalecticant(claim, degree=hilbert.index(lower))
    if proof := _prove_by_generator_degree(claim, algebra):
        lower = proof.claim.value
        yield proof
    for scheme in _generate_schemes(form, algebra, random):
        deadline.check()
        if upper is None or len(scheme.right) < upper:
            claim = replace(claim, relation=AT_MOST, value=len(scheme.right))
            for chart in ([1] * len(scheme.matrices), _draw_chart(len(scheme.matrices), random)):
                if proof := cactus.check_apolar_scheme.try_prove(claim, chart=chart, **vars(scheme)):
                    upper = claim.value
                    yield proof
                    break
        if upper == lower:
            return


def _prove_by_generator_degree(known: Claim, algebra: ApolarAlgebra) -> Proof | None:
    """The Ranestad-Schreyer bound in the least degree that it accepts, if that improves on `known`."""
    for degree in range(2, algebra.degree + 1):
        claim = replace(known, value=-(-sum(algebra.hilbert_function) // degree))
        if claim.value <= known.value:
            break
        with suppress(InputError, RuleViolation):
            locus = compute_apolar_locus(claim.subject, degree)
            # Macaulay's bound on the degree in which forms without a common zero generate everything.
            for step_count in range((len(algebra.variables) - 1) * (degree - 1) + 1):
                algebra.deadline.check()
                if not locus.dimension:
                    return cactus.check_cactus_ranestad_schreyer(claim, degree=degree, steps=step_count)
                locus = locus.prolong_factor(0)
    return None


def _draw_chart(variable_count: int, random: Random) -> list[int]:
    return [random.randint(1, _CHART_COEFFICIENT_BOUND) for _ in range(variable_count)]


def _generate_schemes(form: Element, algebra: ApolarAlgebra, random: Random) -> Iterator[Scheme]:
    variable_count = len(algebra.variables)
    for variable in range(variable_count):
        yield _build_local_scheme(form, variable)
    for takes_multiples in (False, True):
        yield _build_union_scheme(form, takes_multiples)
    for factor in _find_rational_linear_factors(form):
        yield _build_scheme_at_linear_form(form, factor)
    if get_ring(form.space.dimensions).count_monomials([form.order + 1]) <= _MAX_MONOMIAL_COUNT:
        yield from _generate_subideal_schemes(form, algebra, _draw_chart(variable_count, random))


def _find_rational_linear_factors(form: Element) -> Matrix:
    if not all(isinstance(value, fmpq) for value in form.entries.values()):
        return []
    variables = range(form.space.dimensions[0])
    polynomial = fmpq_mpoly_ctx.get(("x", len(variables))).from_dict(
        {
            tuple(map(index.count, variables)): x * form.space.compute_multiplicity(index)
            for index, x in form.entries.items()
        }
    )
    return [
        [factor[tuple(int(j == k) for j in variables)] for k in variables]
        for factor, _ in polynomial.factor()[1]
        if factor.total_degree() == 1 and len(factor) > 1
    ]


def _build_local_scheme(form: Element, variable: int) -> Scheme:
    """The scheme at the point `variable`, whose ring is the apolar algebra of the dehomogenized form."""
    (variables,) = get_ring(form.space.dimensions).variables
    moments = {prod(variables[k] for k in index if k != variable): x for index, x in form.entries.items()}
    monomials, boundary = set(moments), set(moments)
    while boundary := {m // x for m in boundary for x in variables if m % x == 0} - monomials:
        monomials |= boundary
    ordered = sorted(monomials)
    hankel = [[moments.get(a * b, ZERO) for b in ordered] for a in ordered]
    # The first monomial is 1, whose column is not zero.
    basis = [ordered[k] for k in compute_echelon_form(hankel)[1]]

    def build_pairing(shift: int) -> Matrix:
        return [[moments.get(a * b * shift, ZERO) for b in basis] for a in basis]

    inverse, identity = invert_matrix(build_pairing(1)), build_identity_matrix(len(basis))
    assert inverse is not None
    matrices = [
        identity if k == variable else multiply_matrices(inverse, build_pairing(x))
        for k, x in enumerate(variables)
    ]
    return Scheme(matrices, [moments.get(b, ZERO) for b in basis], identity[0])


def _build_union_scheme(form: Element, takes_multiples: bool) -> Scheme:
    """Local schemes of parts of `form`: each takes the terms that the variable of highest exponent dominates.

    With `takes_multiples`, it takes every term that this variable divides.
    """
    entries, schemes = dict(form.entries), []
    while entries:
        _, variable = max((index.count(k), k) for index in entries for k in set(index))
        part = {
            index: entries.pop(index)
            for index in list(entries)
            if index.count(variable) >= (1 if takes_multiples else max(map(index.count, index)))
        }
        schemes.append(_build_local_scheme(form.with_entries(part), variable))
    return sum(schemes[1:], schemes[0])


def _build_scheme_at_linear_form(form: Element, coefficients: Sequence[Any]) -> Scheme:
    basis = [list(coefficients), *extend_basis([coefficients], build_identity_matrix(len(coefficients)))]
    change = transpose_matrix(basis)
    scheme = _build_local_scheme(transform_element(form, [invert_matrix(change)]), 0)
    return replace(scheme, matrices=[_combine_matrices(row, scheme.matrices) for row in change])


def _combine_matrices(coefficients: Sequence[Any], matrices: Sequence[Matrix]) -> Matrix:
    total = [[ZERO] * len(row) for row in matrices[0]]
    for coefficient, matrix in zip(coefficients, matrices, strict=True):
        total = add_scaled_matrix(total, coefficient, matrix)
    return total


def _generate_subideal_schemes(form: Element, algebra: ApolarAlgebra, chart: list[int]) -> Iterator[Scheme]:
    """The schemes of the first few generators of the apolar ideal, where these define a finite set."""
    ring, degree = get_ring(form.space.dimensions), form.order
    low_monomials, positions = ring.list_monomials([degree]), ring.index_monomials([degree + 1])
    functionals = build_identity_matrix(len(positions))
    for generator_degree, generator in algebra.generators:
        algebra.deadline.check()
        constraints = [
            [sum((c * row[positions[m * shift]] for m, c in generator.items()), ZERO) for row in functionals]
            for shift in ring.list_monomials([degree + 1 - generator_degree])
        ]
        if not (kernel := compute_nullspace(constraints)):
            return
        # The functionals of degree d + 1 that vanish on the generators so far, and their contractions.
        functionals = multiply_matrices(kernel, functionals)
        if len(functionals) > min(len(low_monomials), sum(algebra.hilbert_function)):
            continue
        shifts = [
            [[row[positions[m * x]] for row in functionals] for m in low_monomials] for x in algebra.variables
        ]
        contraction = _combine_matrices(chart, shifts)
        entries = [[algebra.entries.get(m, ZERO)] for m in low_monomials]
        *matrices, right = (solve_matrix_equation(contraction, side) for side in [*shifts, entries])
        if right is None or None in matrices:
            continue
        # The chart acts as the identity, so `left` is a functional's value at the chart's power d + 1.
        power: dict[int, Any] = multiply_polynomials([ring.build_linear_form(0, chart)] * (degree + 1))
        left = [sum((c * row[positions[m]] for m, c in power.items()), ZERO) for row in functionals]
        yield Scheme([matrix for matrix in matrices if matrix], left, [x for (x,) in right])
