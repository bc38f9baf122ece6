"""Exact terms for a general form, from those of a derivative and of a form in one variable fewer.

If the derivative of f along v is a sum of powers, their integrals along v are powers too, and what they leave
of f does not depend on the direction v.
"""

from dataclasses import replace
from functools import cache
from typing import Any

from flint import fmpq

from quantics.algebra.matrices import compute_dot_product
from quantics.algebra.univariate import combine_polynomials, compute_gcd, invert_modulo
from quantics.checker.claims import AT_MOST
from quantics.checker.rule import Proof
from quantics.core.derivatives import differentiate_form
from quantics.core.terms import Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.solvers.construction import build_decomposition
from quantics.solvers.problem import Problem
from quantics.solvers.strategy import EXACT_TOPICS
from quantics.solvers.subproblems import solve_subproblem
from quantics.solvers.tasks import run_serially

MAX_SPACE_DIMENSION = 230
MAX_DEGREE = 10
# Numbers grow at each step. A part with longer ones is decomposed by interpolation, which keeps their length.
# The last part is not integrated again, and may have longer ones.
MAX_BITS, MAX_LAST_PART_BITS = 1500, 20_000
DIRECTION_COUNT = 3
# (variables, degree) where the exact methods decompose a general form, and with how many terms over C.
SOLVED_TERM_COUNTS = {(3, 3): 4, (3, 5): 7, (4, 3): 5}


def prove_by_integration(problem: Problem) -> Proof | None:
    """Only where the terms are needed: otherwise an enclosure has fewer terms, and shorter numbers."""
    form, space = problem.element, problem.element.space
    if not problem.needs_terms:
        return None
    if not space.is_symmetric or space.dimension > MAX_SPACE_DIMENSION or space.order > MAX_DEGREE:
        return None
    if not _has_small_height(form, MAX_BITS) or _predict_term_count(*space.factors[0]) >= problem.upper:
        return None
    summands = _decompose_by_integration(problem, form, MAX_LAST_PART_BITS)
    problem.deadline.check()
    return None if summands is None else problem.prove_decomposition(summands)


@cache
def _predict_term_count(variables: int, degree: int) -> int:
    """Return the number of terms that integration gives a general form over C."""
    if variables <= 2 or degree <= 2:
        return variables if degree == 2 or variables == 1 else degree // 2 + 1
    return SOLVED_TERM_COUNTS.get((variables, degree)) or _predict_term_count(
        variables, degree - 1
    ) + _predict_term_count(variables - 1, degree)


def _has_small_height(form: Element, bits: int) -> bool:
    return all(isinstance(x, fmpq) and x.height_bits() <= bits for x in form.entries.values())


def _decompose_form(problem: Problem, form: Any, bits: int) -> list[Summand]:
    problem.deadline.check()
    solver = solve_subproblem(problem, form, [], quantity="rank")
    variables, degree = solver.problem.element.space.factors[0]
    is_solved = variables <= 2 or degree <= 2 or (variables, degree) in SOLVED_TERM_COUNTS
    if is_solved and _has_small_height(form, bits):
        run_serially(solver.problem, EXACT_TOPICS)
    if not is_solved and _has_small_height(form, MAX_BITS):
        # On the concise core, since a direction that the form does not depend on gains nothing.
        core = solver.problem
        if (summands := _decompose_by_integration(problem, core.element, bits)) is not None:
            core.proofs += filter(None, [core.prove_decomposition(summands, field=problem.field)])
    return list(build_decomposition(solver.get_best_proof(AT_MOST, problem.field, "rank")).summands)


def _decompose_by_integration(problem: Problem, form: Element, bits: int) -> list[Summand] | None:
    for _ in range(DIRECTION_COUNT):
        direction = [fmpq(problem.random.randint(1, 4)) for _ in range(form.shape[0])]
        if not (derived := differentiate_form(form, direction)):
            continue
        integrals = [
            _integrate_summand(summand, direction) for summand in _decompose_form(problem, derived, MAX_BITS)
        ]
        summands = [summand for summand in integrals if summand is not None]
        if len(summands) == len(integrals):
            remainder = form - Decomposition.build_unchecked(form, summands).expand()
            return summands + (_decompose_form(problem, remainder, bits) if remainder else [])
    return None


def _integrate_summand(summand: Summand, direction: list[fmpq]) -> Summand | None:
    """The powers of one degree more with this derivative, or None if a form vanishes on the direction."""
    (vector,) = summand.vectors
    if isinstance(summand, Term):
        slope = compute_dot_product(vector, direction)
        return replace(summand, weight=summand.weight / slope) if slope else None
    slope, q = combine_polynomials(vector, direction), summand.polynomial
    if compute_gcd(q, slope).degree():
        return None
    return replace(summand, numerator=summand.numerator * invert_modulo(slope, q) % q)
