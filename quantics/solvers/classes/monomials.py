"""Products of independent linear forms, and sums of coprime monomials."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import comb, lcm, prod
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.algebra.numbers import ONE, ZERO, compute_root_of_unity, is_real
from quantics.algebra.polynomials import sum_by_key
from quantics.algebra.univariate import build_univariate
from quantics.checker.rule import Proof
from quantics.checker.rules import elementary
from quantics.checker.rules.classes import monomials as rules
from quantics.core.terms import RootSum, Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.solvers.classes.coordinates import Coordinates
from quantics.solvers.classes.linear_factors import find_independent_factors
from quantics.solvers.normalization import make_primitive
from quantics.solvers.problem import Problem

# The certificate stores the terms up to this count of terms times monomials. More are built on demand.
MAX_EAGER_WORK = 5_000


def generate_literal_monomial_proofs(problem: Problem) -> Iterator[Proof]:
    """Yield the bounds of a form that is a sum of coprime monomials in the given variables."""
    if rules.find_coprime_exponents(problem.element):
        yield from generate_monomial_bounds(Coordinates(problem.element), problem)


def generate_monomial_proofs(problem: Problem) -> Iterator[Proof | None]:
    """Yield the bounds of a sum of coprime monomials, or of a product of independent linear forms."""
    form = problem.element
    n = form.space.dimensions[0]
    if rules.find_coprime_exponents(form):
        yield from generate_literal_monomial_proofs(problem)
    elif 2 < n <= form.order and (linear_forms := find_independent_factors(form, n, problem.deadline)):
        yield from generate_monomial_bounds(Coordinates(form, linear_forms), problem)


def generate_monomial_bounds(coordinates: Coordinates, problem: Problem) -> Iterator[Proof]:
    """Bounds on a form that is a sum of coprime monomials in these coordinates."""
    exponents = rules.find_coprime_exponents(coordinates.normal)
    if not exponents:
        return
    real = problem.element.is_real and all(is_real(x) for row in coordinates.basis for x in row)
    generate_bounds = _generate_rank_bounds if problem.quantity == "rank" else _generate_border_bounds
    yield from map(
        coordinates.transfer_proof,
        generate_bounds(coordinates, exponents, REAL if real else COMPLEX, problem.field),
    )


def _generate_rank_bounds(
    chart: Coordinates, exponents: list[list[int]], base_field: Field, requested_field: Field
) -> Iterator[Proof]:
    complex_term_count, real_term_count = (
        sum(map(count, exponents)) for count in (rules.count_complex_terms, rules.count_real_terms)
    )
    yield (rules.check_coprime_monomials if len(exponents) > 1 else rules.check_monomial_derivatives)(
        chart.claim_at_least(complex_term_count)
    )
    field = base_field if complex_term_count == real_term_count or requested_field == REAL else COMPLEX
    if field == REAL and complex_term_count < real_term_count and len(exponents) == 1:
        yield rules.check_real_monomial(
            chart.claim_at_least(rules.compute_real_lower_bound(exponents[0]), REAL)
        )
    claim = chart.claim_at_most(real_term_count if field == REAL else complex_term_count, field)
    if claim.value * max(comb(len(e) + sum(e) - 1, sum(e)) for e in exponents) <= MAX_EAGER_WORK:
        yield elementary.check_decomposition(
            claim, terms=Decomposition.build_unchecked(chart.normal, build_grid_terms(chart.normal, field))
        )
    else:
        yield rules.check_monomial_grids(claim)


def _generate_border_bounds(
    chart: Coordinates, exponents: list[list[int]], base_field: Field, requested_field: Field
) -> Iterator[Proof]:
    value = sum(map(rules.count_border_terms, exponents))
    yield rules.check_monomial_limits(chart.claim_at_most(value, base_field, "border_rank"))
    if [len(e) for e in exponents] == [3] and value > 4:
        yield rules.check_ternary_monomial(chart.claim_at_least(value, COMPLEX, "border_rank"))


def build_terms(proof: Proof) -> list[Summand]:
    """Build the terms that `proof` counts."""
    return build_grid_terms(proof.claim.subject, proof.claim.field)


def build_grid_terms(form: Element, field: Field) -> list[Summand]:
    """The terms that `monomial_grids` counts."""
    n, terms = form.space.dimensions[0], list[Summand]()
    for index, value in form.entries.items():
        exponents = Counter(index)
        first = min(exponents, key=exponents.__getitem__)
        others = {k: a for k, a in exponents.items() if k != first}
        if exponents[first] == 1 or not others:
            # Nodes that add up to zero make the next divided difference vanish too.
            grid = {
                k: _compute_divided_difference_weights([ONE * (a - 2 * j) for j in range(a + 1)])
                for k, a in others.items()
            }
            terms += _merge_parallel_terms(n, form.order, value, grid | {first: [(ONE, ONE)]})
        elif field == REAL:
            grid = {
                k: _compute_divided_difference_weights(_list_geometric_nodes(a)) for k, a in exponents.items()
            }
            terms += _merge_parallel_terms(n, form.order, value, grid)
        else:
            terms += _generate_root_of_unity_sums(n, value, first, others)
    return terms


# For each variable, its nodes with their weights.
Grid = Mapping[int, list[tuple[Any, Any]]]


def _list_geometric_nodes(exponent: int) -> list[Any]:
    return [ONE * s * 2**k for k in range((exponent + 1) // 2) for s in (1, -1)] + [ZERO] * (1 - exponent % 2)


def _compute_divided_difference_weights(nodes: list[Any]) -> list[tuple[Any, Any]]:
    return [(x, ONE / prod(x - y for y in nodes if y != x)) for x in nodes]


def _generate_grid_points(n: int, weight: Any, grid: Grid) -> Iterator[tuple[list[Any], Any]]:
    for choice in product(*grid.values()):
        point = [ZERO] * n
        for k, (node, _) in zip(grid, choice, strict=True):
            point[k] = node
        yield point, prod((w for _, w in choice), start=weight)


def _merge_parallel_terms(n: int, degree: int, weight: Any, grid: Grid) -> list[Term]:
    """The powers on a rational grid, with one term for each direction."""

    def normalize_point(point: list[Any], weight: Any) -> tuple[Any, Any]:
        direction = make_primitive(point)
        return tuple(direction), weight * (
            max(map(abs, point)) / max(map(abs, direction)) * _get_leading_sign(point)
        ) ** degree

    weights = sum_by_key(
        normalize_point(*pair) for pair in _generate_grid_points(n, weight, grid) if any(pair[0])
    )
    return [Term(w, [list(direction)]) for direction, w in weights.items()]


def _get_leading_sign(point: list[Any]) -> int:
    return 1 if next(filter(None, point)) > 0 else -1


def _generate_root_of_unity_sums(
    n: int, weight: Any, first: int, others: Mapping[int, int]
) -> Iterator[RootSum]:
    """Yield sums over the roots for the variable of the largest exponent, which keeps the field small."""
    *rest, last = sorted(others, key=others.__getitem__)
    order = lcm(*(others[k] + 1 for k in rest))
    unit = compute_root_of_unity(order)
    grid = {first: [(ONE, ONE)]}
    for k in rest:
        size = others[k] + 1
        grid[k] = [(node, node / size) for j in range(size) for node in [unit ** (order // size * j)]]
    polynomial = build_univariate([-1, *[0] * others[last], 1])
    for point, w in _generate_grid_points(n, weight, grid):
        vector = [build_univariate([0, 1] if k == last else [x]) for k, x in enumerate(point)]
        yield RootSum(polynomial, build_univariate([w]), [vector])
