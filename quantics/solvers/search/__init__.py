"""Upper bounds from the structure of an element, and from floating-point fits turned into proofs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from quantics.algebra.base_field import COMPLEX
from quantics.checker.rule import Proof
from quantics.checker.rules.upper.density import check_density
from quantics.solvers.algebraic import FROM_TERMS
from quantics.solvers.problem import Problem
from quantics.solvers.search import parts
from quantics.solvers.search.coordinates import ReducedCoordinates
from quantics.solvers.search.integration import prove_by_integration
from quantics.solvers.search.limits import can_fit
from quantics.solvers.strategy import BORDER_RANK_ONLY, Strategy
lazy from quantics.runtime.global_state import limit_blas_threads
lazy from quantics.solvers.search.graded_search import GradedSearch
lazy from quantics.solvers.search.rank_search import RankSearch
lazy from quantics.solvers.search.target import Target
lazy from quantics.solvers.secants.dimensions import prove_generic_rank_bounds

# Real parts give no terms to show, so up to this dimension the fits look for exact ones first.
MAX_SMALL_DIMENSION = 300
# Past this dimension, importing SciPy and preparing a fit are too long for the calling process.
MAX_IN_PROCESS_DIMENSION = 10_000


def prove_generic_border_rank_bound(problem: Problem) -> Iterator[Proof | None]:
    space = problem.element.space
    is_applicable = problem.quantity == "border_rank" and problem.field == COMPLEX
    if is_applicable and space.dimension <= (problem.upper - 1) * space.term_dimension:
        generic = prove_generic_rank_bounds(space, problem.deadline)[1]
        yield check_density(problem.claim_at_most(generic.claim.value), generic)


def _get_coordinates(problem: Problem) -> ReducedCoordinates:
    if "coordinates" not in problem.cache:
        problem.cache["coordinates"] = ReducedCoordinates(problem.element, problem.deadline)
    return problem.cache["coordinates"]


def _apply_structure_method(
    method: Callable[[Problem], Proof | None], problem: Problem
) -> Iterator[Proof | None]:
    """Run `method` on the element in reduced coordinates."""
    if len(problem.element.entries) <= parts.MAX_ENTRY_COUNT:
        coordinates = _get_coordinates(problem)
        if proof := method(replace(problem, element=coordinates.element)):
            yield coordinates.transfer_proof(proof)


def prove_product_bound(problem: Problem) -> Iterator[Proof | None]:
    if len(problem.element.entries) <= parts.MAX_ENTRY_COUNT:
        yield parts.prove_from_kronecker_factors(problem)


def prove_real_part_bound(problem: Problem, min_dimension: int = 0) -> Iterator[Proof | None]:
    if problem.element.space.dimension > min_dimension:
        yield parts.prove_from_complex_terms(problem)


def search_fits(problem: Problem) -> Iterator[Proof]:
    return _run_search(RankSearch, problem)


def search_graded_fits(problem: Problem) -> Iterator[Proof]:
    return _run_search(GradedSearch, problem)


def _run_search(search_class: type[RankSearch | GradedSearch], problem: Problem) -> Iterator[Proof]:
    if can_fit(problem.element):
        if problem.element.space.dimension > MAX_IN_PROCESS_DIMENSION:
            problem.deadline.require_worker()
        coordinates = _get_coordinates(problem)
        with limit_blas_threads(0):
            search = search_class(problem, Target(coordinates.element))
            yield from map(coordinates.transfer_proof, search.generate_proofs())


# Structure comes before the fits, since it is cheap and leaves fewer term counts to fit.
STRATEGIES = [
    Strategy(prove_generic_border_rank_bound, 0.1),
    Strategy(prove_product_bound, 0.35),
    Strategy(partial(_apply_structure_method, parts.prove_from_blocks), 0.45),
    Strategy(partial(_apply_structure_method, parts.prove_from_slice_pairs), 0.45),
    Strategy(partial(_apply_structure_method, prove_by_integration), 0.45),
    Strategy(partial(prove_real_part_bound, min_dimension=MAX_SMALL_DIMENSION)),
    Strategy(search_graded_fits, 0.7, BORDER_RANK_ONLY),
    Strategy(search_fits, 0.9),
    Strategy(prove_real_part_bound),
    FROM_TERMS,
]
