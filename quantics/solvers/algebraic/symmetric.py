"""The transfer of bounds between a form and its plain array."""

from collections.abc import Iterator
from dataclasses import replace

from quantics.algebra.base_field import COMPLEX, Field
from quantics.checker.claims import AT_LEAST, AT_MOST
from quantics.checker.rule import Proof
from quantics.checker.rules import transfer
from quantics.checker.rules.lower.symmetric_rank import (
    SEIGAL_LIMITS,
    SEIGAL_VARIABLE_COUNT,
    check_equality_below_order,
    check_friedland_equality,
    check_seigal_equality,
)
from quantics.objects.element import Element
from quantics.objects.tensor import Tensor
from quantics.solvers.problem import Problem
from quantics.solvers.reduction import Reduction
from quantics.solvers.strategy import EXACT_TOPICS
from quantics.solvers.subproblems import solve_subproblem


def transfer_by_equality(
    proof: Proof, subject: Element, form_upper: Proof, variables: int
) -> Iterator[Proof]:
    """A lower bound on a form as one on its array, or an upper bound on the array as one on the form."""
    claim = replace(proof.claim, subject=subject)
    # These rules compute the rank of an unfolding, so each is tried only within its limits.
    attempts = []
    if variables <= SEIGAL_VARIABLE_COUNT:
        attempts.append(check_seigal_equality.try_prove(claim, proof))
    elif form_upper.claim.value <= SEIGAL_LIMITS[claim.quantity]:
        attempts.append(check_seigal_equality.try_prove(claim, proof, form_upper))
    for rule, limit in (
        (check_friedland_equality, variables + 1),
        (check_equality_below_order, subject.order - 1),
    ):
        value = min(claim.value, limit + 1) if claim.relation == AT_LEAST else claim.value
        if value <= limit + (claim.relation == AT_LEAST):
            attempts.append(rule.try_prove(replace(claim, value=value), proof))
    return filter(None, attempts)


def transfer_to_array(form: Reduction, array: Element, field: Field, quantity: str) -> Iterator[Proof]:
    """What the bounds on a form say of its array. A complex theorem still bounds a real rank from below."""
    variables = form.problem.element.space.dimensions[0]
    for bound_field in dict.fromkeys([field, COMPLEX]):
        lower, upper = form.get_best_proofs(bound_field, quantity)
        yield transfer.check_untying(replace(upper.claim, subject=array), upper)
        yield from transfer_by_equality(lower, array, upper, variables)


def transfer_to_form(array: Reduction, form: Reduction, field: Field, quantity: str) -> Iterator[Proof]:
    """Yield the bounds on `form` that follow from those on its plain `array`."""
    lower, upper = array.get_best_proofs(field, quantity)
    yield transfer.check_untying(replace(lower.claim, subject=form.element), lower)
    if form.element.space.is_symmetric:
        variables = form.problem.element.space.dimensions[0]
        yield from transfer_by_equality(
            upper, form.element, form.get_best_proof(AT_MOST, field, quantity), variables
        )


def generate_bounds_from_form(problem: Problem) -> Iterator[Proof | None]:
    """Yield the lower bounds on a symmetric array that follow from the Waring rank of its form."""
    array = problem.element
    if not isinstance(array, Tensor) or not array.space.is_asymmetric or not array.is_symmetric:
        return
    # The largest bound that the theorems on the equality of the two ranks can transfer.
    max_bound = max(array.shape[0] + 2, array.order, 7 * (array.order == 3))
    if problem.lower < max_bound:
        form = solve_subproblem(problem, array.form(), EXACT_TOPICS)
        for proof in transfer_to_array(form, array, problem.field, problem.quantity):
            if proof.claim.relation == AT_LEAST and proof.claim.value > problem.lower:
                yield proof
