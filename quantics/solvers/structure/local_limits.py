"""Border rank of a form from a generalized additive decomposition: parts x^k g, each smoothed apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import factorial, prod
from typing import Any

from flint import fmpq_mat, fmpq_poly

from quantics.algebra.matrices import (
    compute_dot_product,
    multiply_matrices,
    solve_matrix_equation,
    transpose_matrix,
)
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import sum_by_key
from quantics.checker.claims import AT_MOST
from quantics.checker.rule import Proof
from quantics.core.space import Index, Space, count_monomials
from quantics.core.terms import Term, build_basis_vector
from quantics.objects.form import Form
from quantics.solvers.apolarity.schemes import generate_cactus_proofs
from quantics.solvers.matrices import decompose_matrix
from quantics.solvers.problem import Problem
from quantics.solvers.structure.adjoint_algebras import combine_tuples
from quantics.solvers.structure.curvilinear import (
    E,
    build_residue_sum,
    generate_curvilinear_proofs,
    prove_limit,
)
from quantics.solvers.structure.direct_sums import COEFFICIENT_BOUNDS, find_cyclic_basis

MAX_GRID_SIZE = 2_000
MAX_SCHEME_SPACE_DIMENSION = 500
SHORT_SCHEME_LENGTH = 8

# The entries of a part, each at its index without the variable at which the part is local.
type Moments = dict[Index, Any]


def generate_local_limit_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Group the monomials by a variable with a high exponent or with many multiples, greedily."""
    form = problem.element
    (n,) = form.space.dimensions
    if (
        sum(prod(sorted(e + 1 for e in Counter(index).values())[:-1]) for index in form.entries)
        > MAX_GRID_SIZE
    ):
        return
    for takes_multiples, measure in ((False, max), (True, max), (True, _count_nonzero)):
        entries, terms = dict(form.entries), list[Term]()
        while entries and len(terms) < problem.upper:
            problem.deadline.check()
            exponents = [[index.count(k) for index in entries] for k in range(n)]
            *_, variable = max((measure(row), sum(row), k) for k, row in enumerate(exponents))
            moments = {
                tuple(k for k in index if k != variable): entries.pop(index)
                for index in list(entries)
                if index.count(variable) >= (1 if takes_multiples else max(map(index.count, index)))
            }
            candidates = [_build_grid_terms(moments, variable, n), _build_quadric_terms(moments, variable, n)]
            shortest = min((part for part in candidates if part), key=len)
            terms += shortest
        if len(terms) < problem.upper:
            yield prove_limit(problem, terms)


def _count_nonzero(values: Sequence[int]) -> int:
    return sum(map(bool, values))


def _build_grid_terms(moments: Moments, variable: int, n: int) -> list[Term]:
    """One divided difference for each monomial, on the grid of the exponents of its divisors times e."""
    pairs = []
    for index, moment in moments.items():
        exponent = list(map(index.count, range(n)))
        for point in product(*(range(a + 1) for a in exponent)):
            factors = (
                (-1) ** (a - p) * factorial(p) * factorial(a - p)
                for a, p in zip(exponent, point, strict=True)
            )
            pairs.append((point, moment / prod(factors) * E ** -len(index)))
    return [
        Term(weight, [[ONE if k == variable else p * E for k, p in enumerate(point)]])
        for point, weight in sum_by_key(pairs).items()
    ]


def _build_quadric_terms(moments: Moments, variable: int, n: int) -> list[Term]:
    """For x^(d - 2) times a quadric: one term for each square in the other variables, and two more."""
    if max(map(len, moments)) > 2:
        return []
    quadric = Form.build_unchecked(
        Space([n], [2]), {index: x for index, x in moments.items() if len(index) == 2}
    )
    squares = list(decompose_matrix(quadric)) if quadric else []
    weights, base = [square.weight for square in squares], build_basis_vector(n, variable)
    terms = [
        Term(s.weight / E**2, [[x + E * y for x, y in zip(base, s.vectors[0], strict=True)]]) for s in squares
    ]
    linear = [moments.get((k,), ZERO) for k in range(n)]
    mean = [compute_dot_product(weights, [square.vectors[0][k] for square in squares]) for k in range(n)]
    correction = [x + E**2 * y - E**3 * z for x, y, z in zip(base, mean, linear, strict=True)]
    constant = moments.get((), ZERO) - sum(weights, ZERO) / E**2 + E**-3
    return [*terms, Term(-(E**-3), [correction]), Term(constant, [base])]


def generate_scheme_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Smooth an apolar scheme whose ring has one generator. This needs no special coordinates."""
    space = problem.element.space
    # A form whose middle catalecticant is large and of full rank seldom has a short scheme.
    max_length = max(SHORT_SCHEME_LENGTH, count_monomials(space.dimensions, [space.order // 2]) - 1)
    if space.dimension <= MAX_SCHEME_SPACE_DIMENSION and (
        problem.lower <= max_length or space.dimensions == (2,)
    ):
        for proof in generate_cactus_proofs(problem.element, problem.deadline):
            if proof.claim.relation == AT_MOST and proof.claim.value < problem.upper:
                scheme = proof.witness
                yield from _smooth_scheme(problem, scheme["matrices"], scheme["left"], scheme["right"])


def _smooth_scheme(
    problem: Problem, matrices: Sequence[Any], left: Sequence[Any], right: Sequence[Any]
) -> Iterator[Proof | None]:
    for bound in COEFFICIENT_BOUNDS:
        coefficients = [problem.random.randint(-bound, bound) for _ in matrices]
        (generator,) = combine_tuples(coefficients, [[matrix] for matrix in matrices])
        if basis := find_cyclic_basis(generator, problem):
            # Each of the `matrices` commutes with the cyclic `generator`, and so is a polynomial in it.
            images = [multiply_matrices(basis[:1], matrix)[0] for matrix in matrices]
            polynomials = solve_matrix_equation(transpose_matrix(basis), transpose_matrix(images)) or []
            operator, row, moments = fmpq_mat(generator), fmpq_mat([list(left)]), []
            for _ in basis:
                moments.append(compute_dot_product(row.entries(), right))
                row *= operator
            vectors = [list(map(fmpq_poly, transpose_matrix(polynomials)))]
            yield from generate_curvilinear_proofs(
                problem, build_residue_sum(operator.charpoly(), moments, vectors)
            )
            return
