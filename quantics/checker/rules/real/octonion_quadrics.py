"""Real cubics in five variables whose apolar quadrics satisfy the norm identity of the octonions."""

from collections.abc import Sequence
from itertools import product
from math import prod

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from quantics.algebra.base_field import ONLY_REAL
from quantics.algebra.cayley_dickson import compute_unit_product_sign
from quantics.algebra.matrices import Matrix, compute_dot_product, has_rank_at_least
from quantics.checker.claims import Claim
from quantics.checker.rule import (
    Explanation,
    register_rule,
    require,
    require_bound,
)
from quantics.checker.rules.size_limits import require_small_coordinates
from quantics.core.flattening import build_flattening
from quantics.core.space import Space

SPACE = Space((5,), (3,))
_OCTONION_PAIRS = fmpq_mpoly_ctx.get(("y", 16))
_VARIABLES = fmpq_mpoly_ctx.get(("x", 5)).gens()


def _build_octonion_quadrics() -> list[fmpq_mpoly]:
    """Return |a|^2, |b|^2 and the eight coordinates of ab, for a pair of octonions (a, b)."""
    a, b = _OCTONION_PAIRS.gens()[:8], _OCTONION_PAIRS.gens()[8:]
    coordinates = [
        sum(compute_unit_product_sign(i, i ^ k) * a[i] * b[i ^ k] for i in range(8)) for k in range(8)
    ]
    return [sum(x * x for x in a), sum(x * x for x in b), *coordinates]


def _restrict(polynomials: Sequence[fmpq_mpoly], substitution: Sequence[Sequence[int]]) -> list[fmpq_mpoly]:
    images = [sum(c * x for c, x in zip(row, _VARIABLES, strict=True)) for row in substitution]
    return [polynomial.compose(*images) for polynomial in polynomials]


def _list_coefficients(polynomials: Sequence[fmpq_mpoly], degree: int) -> Matrix:
    exponents = [tuple(map(index.count, range(5))) for index in Space((5,), (degree,)).generate_indices()]
    return [[polynomial[exponent] for exponent in exponents] for polynomial in polynomials]


def build_apolarity_equations(substitution: Sequence[Sequence[int]]) -> Matrix:
    """Return the 50x35 matrix A(S) of the products q_m x_k. It kills the cubics apolar to every q_m."""
    quadrics = _restrict(_build_octonion_quadrics(), substitution)
    return _list_coefficients(list(map(prod, product(quadrics, _VARIABLES))), 3)


@register_rule(
    rule_id="octonion_quadrics",
    concludes="border_rank >=",
    fields=ONLY_REAL,
    witness={"substitution": "A 16x5 matrix S that makes two octonions a and b linear in the variables."},
    references=["Qua27"],
    unrefereed=True,
)
def check_octonion_quadrics(
    claim: Claim, premises: Sequence[Claim], *, substitution: Sequence[Sequence[int]]
) -> Explanation:
    """A real cubic $T$ in five variables has real border rank at least 9 if the apolar quadrics of every
    cubic near it have a basis with $q_0 q_1 = q_2^2 + ... + q_9^2$.

    For a general sum of 8 real cubes, that quadratic form of signature $(1, 9)$ would vanish on the
    three-dimensional space of relations among the points. This is theorem 3 of docs/theorems.md.

    The quadrics are the norms of the octonions $a$ and $b$ and the coordinates of their product, so the
    identity holds for every $S$. They are independent, and $T$ has five essential variables. The matrix
    $A(S)$ of their products with the variables kills $T$ and has rank 34. The gradient of the identity gives
    16 independent relations among its 50 rows, so the rank stays 34, and the kernel is a smooth function of
    $S$. The derivatives of $A$ along the 80 entries of $S$ send $T$ to a space of dimension 34, so the
    kernels fill a neighbourhood of $T$.
    """
    cubic = claim.subject
    require(cubic.space == SPACE, f"the subject must lie in {SPACE}, got {cubic.space}")
    require_bound(claim, 9)
    require([len(row) for row in substitution] == [5] * 16, "substitution must be a 16x5 matrix")
    require_small_coordinates(x for row in substitution for x in row)
    quadrics = _build_octonion_quadrics()
    require(quadrics[0] * quadrics[1] == sum(q * q for q in quadrics[2:]), "the norm identity does not hold")
    require(
        has_rank_at_least(_list_coefficients(_restrict(quadrics, substitution), 2), 10),
        "the 10 quadrics are dependent",
    )
    require(
        has_rank_at_least(build_flattening(cubic, [1]), 5), "the subject has fewer than 5 essential variables"
    )
    entries, equations = (
        list(map(cubic.get_entry, SPACE.generate_indices())),
        build_apolarity_equations(substitution),
    )
    require(
        not any(compute_dot_product(row, entries) for row in equations),
        "a quadric is not apolar to the subject",
    )
    require(has_rank_at_least(equations, 34), "the apolarity equations have rank below 34")
    relations, tangents = [], []
    for j in range(16):
        gradient = _restrict([quadric.derivative(j) for quadric in quadrics], substitution)
        cofactors = [gradient[1], gradient[0], *(-2 * form for form in gradient[2:])]
        relations.append([c for row in _list_coefficients(cofactors, 1) for c in row])
        for variable in _VARIABLES:
            derivative = _list_coefficients([form * variable * x for form in gradient for x in _VARIABLES], 3)
            tangents.append([compute_dot_product(row, entries) for row in derivative])
    require(has_rank_at_least(relations, 16), "the 16 relations among the apolarity equations are dependent")
    require(
        has_rank_at_least(tangents, 34), "the cubics of nearby substitutions span fewer than 34 directions"
    )
    return Explanation(
        "near it, the apolar quadrics satisfy the norm identity of the octonions, which 8 real cubes forbid",
        t"The ranks 10, 5, 34, 16 and 34 hold exactly, for {cubic}.",
    )
