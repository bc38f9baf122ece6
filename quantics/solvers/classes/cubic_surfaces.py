"""The rank of a cubic surface over C, from Sylvester's pentahedron and the ways in which it degenerates."""

from collections.abc import Iterator
from random import Random

from quantics.algebra.base_field import COMPLEX
from quantics.algebra.factoring import find_irreducible_factors
from quantics.algebra.matrices import (
    add_scaled_matrix,
    build_identity_matrix,
    compute_dot_product,
    compute_nullspace,
    multiply_matrices,
    transpose_matrix,
)
from quantics.algebra.numbers import ONE
from quantics.algebra.pencils import compute_pencil_determinant
from quantics.checker.claims import AT_MOST
from quantics.checker.rule import Proof
from quantics.checker.rules.lower.apolar_spans import compute_apolar_forms, compute_syzygy_quadrics
from quantics.checker.rules.lower.small_forms import check_no_pentahedron, compute_cubic_centroid
from quantics.core.element import Element
from quantics.core.graded import get_ring
from quantics.core.terms import Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.solvers.classes.base_scheme import BaseScheme, compute_base_scheme
from quantics.solvers.classes.linear_factors import evaluate_form
from quantics.solvers.construction import build_decomposition
from quantics.solvers.normalization import normalize_terms
from quantics.solvers.problem import Problem
from quantics.solvers.subproblems import solve_subproblem

PENTAHEDRAL_RANK, MAX_RANK = 5, 7
# The bounds on the coordinates of the cubes that are subtracted, the small ones first for short terms.
COORDINATE_BOUNDS = (1, 1, 2, 3, 9, 99)


def _find_pentahedron(cubic: Element, random: Random) -> BaseScheme | None:
    """Return the scheme of the apolar quadrics that have linear syzygies, if it has length 5."""
    ring = get_ring((4,))
    span = compute_syzygy_quadrics(ring, compute_apolar_forms(cubic, 2))[1]
    return compute_base_scheme(ring, span, 2, random) if len(span) == PENTAHEDRAL_RANK else None


def generate_cubic_surface_lower_bounds(problem: Problem) -> Iterator[Proof | None]:
    """Yield the bound 6 if the cubic has no pentahedron and no cube as a direct summand."""
    scheme = _find_pentahedron(problem.element, problem.random)
    nilpotent = scheme.find_nilpotent() if scheme else []
    if nilpotent is not None:
        yield check_no_pentahedron.try_prove(problem.claim_at_least(6, field=COMPLEX), nilpotent=nilpotent)


def generate_cubic_surface_terms(problem: Problem) -> Iterator[Proof | None]:
    """Split off a cube that is a direct summand, or subtract general cubes until there is a pentahedron."""
    cubic, random = problem.element, problem.random
    if cube := _find_separate_cube(cubic, random):
        rest = solve_subproblem(
            problem,
            cubic - Decomposition.build_unchecked(cubic, [cube]).expand(),
            ["basic", "binary", "classes"],
            needs_terms=True,
        )
        yield problem.prove_decomposition(
            normalize_terms([cube, *build_decomposition(rest.get_best_proof(AT_MOST)).summands], [3])
        )
    for term_count in range(max(problem.lower, PENTAHEDRAL_RANK), min(problem.upper, MAX_RANK + 1)):
        for bound in COORDINATE_BOUNDS:
            problem.deadline.check()
            cubes: list[Summand] = [
                Term(
                    ONE * random.randint(1, bound), [[ONE * random.randint(-bound, bound) for _ in range(4)]]
                )
                for _ in range(term_count - PENTAHEDRAL_RANK)
            ]
            remainder = cubic - Decomposition.build_unchecked(cubic, cubes).expand()
            if (scheme := _find_pentahedron(remainder, random)) and (
                terms := scheme.decompose_form(remainder)
            ):
                yield problem.prove_decomposition(normalize_terms([*cubes, *terms], [3]))
                return


def _find_separate_cube(cubic: Element, random: Random) -> Term | None:
    """Find a cube that is a direct summand, from a simple eigenvalue of a general centroid element."""
    centroid, identity = compute_cubic_centroid(cubic), build_identity_matrix(4)
    coefficients = [[ONE * random.randint(1, 10**6) for _ in centroid]]
    matrix = [multiply_matrices(coefficients, rows)[0] for rows in zip(*centroid, strict=True)]
    polynomial = compute_pencil_determinant(matrix, identity)
    for factor in find_irreducible_factors(polynomial, list(cubic.entries.values())):
        if factor.degree() == 1 and polynomial % (factor * factor):
            shifted = add_scaled_matrix(matrix, factor[0], identity)
            (point,), (linear_form,) = (
                compute_nullspace(shifted),
                compute_nullspace(transpose_matrix(shifted)),
            )
            return Term(
                evaluate_form(cubic, point) / compute_dot_product(point, linear_form) ** 3, [linear_form]
            )
    return None
