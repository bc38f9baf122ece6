"""Decompositions whose length is the rank of a flattening: Jennrich's and the catalecticant method."""

from collections.abc import Iterator

from quantics.algebra.base_field import COMPLEX, REAL
from quantics.checker.claims import AT_MOST
from quantics.checker.rule import Proof
from quantics.checker.rules.lower.base_locus import check_small_base_locus
from quantics.checker.rules.lower.koszul import ModularElement
from quantics.checker.rules.size_limits import MAX_MATRIX_ENTRIES
from quantics.objects.decomposition import Decomposition
from quantics.solvers.algebraic.cost import can_eliminate
from quantics.solvers.algebraic.exact_terms import reconstruct_exact_terms
from quantics.solvers.algebraic.routes import REPEATED, TOO_FEW_POINTS, Route, generate_plain_routes
from quantics.solvers.problem import Problem
from quantics.solvers.provenance import is_constructive

# In a space up to this dimension every route is cheap, so all are tried.
MAX_EXHAUSTIVE_DIMENSION = 256


def has_complex_terms(problem: Problem, count: int) -> bool:
    """Whether `problem` has a constructive upper bound of at most `count` terms over C."""
    proof = problem.get_best_proof(AT_MOST, field=COMPLEX, quantity="rank")
    return proof.claim.value <= count and is_constructive(proof)


def generate_route_proofs(problem: Problem, route: Route) -> Iterator[Proof | None]:
    """Yield the terms that `route` gives, or the lower bound if its base locus has too few points."""
    if route.outcome == TOO_FEW_POINTS:
        claim = problem.claim_at_least(route.terms + 1, field=COMPLEX, quantity="border_rank")
        yield check_small_base_locus.try_prove(claim, **route.witness)
    elif summands := reconstruct_exact_terms(problem.element, route, problem.random, problem.deadline):
        is_real = problem.element.is_real and Decomposition.build_unchecked(problem.element, summands).is_real
        yield problem.prove_decomposition(summands, field=REAL if is_real else COMPLEX)


def reduce_modulo_prime(problem: Problem) -> ModularElement | None:
    """Reduce the element modulo a prime. Return None if no flattening can help or is affordable."""
    space = problem.element.space
    if (
        space.dimensions == (2,)
        or space.dimension > MAX_MATRIX_ENTRIES
        or has_complex_terms(problem, problem.lower)
    ):
        return None
    return (
        ModularElement.from_element(problem.element)
        if can_eliminate(problem.deadline, space.dimension, 1, 0.1)
        else None
    )


def generate_low_rank_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Yield a decomposition with `problem.lower` terms, or a proof that there is none."""
    terms, element, repeated_count = problem.lower, reduce_modulo_prime(problem), 0
    for route in generate_plain_routes(element, terms, problem.random, problem.deadline) if element else ():
        yield from generate_route_proofs(problem, route)
        # Repeated eigenvalues without terms usually indicate a limit of terms, on which every route fails.
        repeated_count += route.outcome == REPEATED
        is_limit = repeated_count == 3 and problem.element.space.dimension > MAX_EXHAUSTIVE_DIMENSION
        if problem.lower > terms or has_complex_terms(problem, terms) or is_limit:
            return
