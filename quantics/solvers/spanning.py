"""A rational decomposition of any element, with no search: the initial upper bound."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, product
from math import comb, factorial, gcd, lcm, prod
from typing import Any

from flint import fmpq

from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import sum_by_key
from quantics.checker.rules.large_inputs import count_nonzero_fibres
from quantics.core.limits import check_entry_count
from quantics.core.space import Index, count_repeats
from quantics.core.terms import Term, build_basis_vector
from quantics.objects.element import Element

# A sparse integer vector, as pairs (index, value).
Point = tuple[tuple[int, int], ...]
PowerSumMethod = Callable[[dict[Index, Any], int], dict[Point, Any]]


def build_spanning_terms(element: Element) -> list[Term]:
    """Return at most `count_spanning_terms(element.space)` terms, and fewer for a sparse `element`."""
    space = element.space
    if space.is_asymmetric:
        return _build_fibre_terms(element)
    methods: list[PowerSumMethod] = [_interpolate_on_lattice]
    polarization_term_count = sum(
        prod(e + 1 for s in space.spans for e in Counter(i[s]).values()) for i in element.entries
    )
    # These powers are dense. For a sparse form, expanding them costs far more than `estimate_checking_work`.
    if space.is_symmetric and (space.order == 2 or not element.is_sparse):
        heads = {index[:-1] for index in element.entries}
        term_count = sum(prod(e + 1 for e in count_repeats(head)) for head in heads)
        if 2 * term_count < min(space.dimension, polarization_term_count // 2):
            check_entry_count(term_count * sum(space.dimensions))
            return _polarize_fibres(element)
    # Opposite points merge, and in a small space so many others do that polarization may still be shorter.
    if polarization_term_count <= 2 * space.dimension + min(6 * space.dimension, 20_000) + 1000:
        methods = (
            [_polarize_monomials]
            if polarization_term_count * 4 < space.dimension
            else [_polarize_monomials, _interpolate_on_lattice]
        )
    free_factors: list[int | None] = [k for k, d in enumerate(space.degrees) if d == 1]
    weightings = (_compute_weights(element, method) for method in methods)
    candidates = (_merge_fibres(weights, free) for weights in weightings for free in free_factors or [None])
    shortest = min(candidates, key=len)
    check_entry_count(len(shortest) * sum(space.dimensions))
    return [
        Term(weight, [_densify_point(point, n) for point, n in zip(points, space.dimensions, strict=True)])
        for weight, points in shortest
    ]


def _build_fibre_terms(tensor: Element) -> list[Term]:
    shape = tensor.space.dimensions
    is_full = len(tensor.entries) > 0.9 * tensor.space.dimension > 10_000
    axes = [shape.index(max(shape))] if is_full else range(tensor.order)
    count, axis = min((count_nonzero_fibres(tensor, k), k) for k in axes)
    check_entry_count(count * sum(shape))
    fibres: dict[Index, list[Any]] = defaultdict(lambda: [ZERO] * shape[axis])
    for index, value in tensor.entries.items():
        fibres[index[:axis] + index[axis + 1 :]][index[axis]] = value
    others, unit = shape[:axis] + shape[axis + 1 :], cache(build_basis_vector)
    terms = []
    for index, fibre in fibres.items():
        vectors = list(map(unit, others, index))
        terms.append(Term(ONE, [*vectors[:axis], fibre, *vectors[axis:]]))
    return terms


def _polarize_fibres(form: Element) -> list[Term]:
    """Write `form` as a sum of monomials times linear forms, and polarize each of these products.

    A quadratic form in n variables gets at most 2n terms, and a cubic about 2n^2.
    """
    (n,), terms = form.space.dimensions, []
    linear_forms: dict[Index, list[Any]] = defaultdict(lambda: [ZERO] * n)
    for index, value in form.entries.items():
        linear_forms[index[:-1]][index[-1]] = value / index.count(index[-1])
    for head, linear_form in linear_forms.items():
        # The further variable n stands for `linear_form`.
        for (*point, (_, scale)), weight in _polarize_monomials({(*head, n): ONE}, form.order).items():
            vector = [x * scale if x else ZERO for x in linear_form]
            for position, value in point:
                vector[position] += value
            terms += [Term(weight, [vector])] * any(vector)
    return terms


def estimate_checking_work(element: Element) -> int:
    """Estimate the number of multiplications that expanding the spanning terms of `element` takes."""
    space = element.space
    if space.is_asymmetric:
        return len(element.entries) * (1 + 2 * sum(space.dimensions) if element.is_sparse else 1)
    dense = space.dimension * prod(comb(min(n, d + 1) + d - 1, d) for n, d in space.factors)
    if not element.is_sparse and len(element.entries) > 2000:
        return dense
    work = 0
    for index in element.entries:
        exponents = [Counter(index[span]).values() for span in space.spans]
        points = prod(e + 1 for part in exponents for e in part) // 2
        work += points * prod(
            comb(len(part) + d - 1, d) for part, d in zip(exponents, space.degrees, strict=True)
        )
    return min(work, dense)


def _densify_point(point: Any, n: int) -> list[Any]:
    vector = [ZERO] * n
    for position, value in point:
        vector[position] = ONE * value
    return vector


def _compute_weights(element: Element, powers: PowerSumMethod) -> dict[Any, Any]:
    """The weight of each product of points, one for each factor."""
    weights: dict[Any, Any] = {
        tuple(
            index[span] if d > 1 else ((index[span][0], 1),) for span, d in _zip_spans_with_degrees(element)
        ): value
        for index, value in element.entries.items()
    }
    for k, degree in enumerate(element.space.degrees):
        if degree > 1:
            forms: dict[Any, dict[Index, Any]] = defaultdict(dict)
            for key, value in weights.items():
                forms[key[:k], key[k + 1 :]][key[k]] = value
            weights = {
                (*head, point, *tail): weight
                for (head, tail), form in forms.items()
                for point, weight in powers(form, degree).items()
            }
    return weights


def _zip_spans_with_degrees(element: Element) -> Any:
    return zip(element.space.spans, element.space.degrees, strict=True)


def _merge_fibres(weights: dict[Any, Any], free: int | None) -> list[tuple[Any, Any]]:
    """Products that differ only in a factor of degree 1 add up to one term."""
    if free is None:
        return [(weight, points) for points, weight in weights.items()]
    fibres = defaultdict(list)
    for points, weight in weights.items():
        fibres[points[:free], points[free + 1 :]].append((points[free][0][0], weight))
    return [(ONE, (*head, vector, *tail)) for (head, tail), vector in fibres.items()]


def _polarize_monomials(form: dict[Index, Any], degree: int) -> dict[Point, Any]:
    """Each monomial x^a as a central difference of powers, at the points a - 2b."""

    def generate_terms() -> Iterator[tuple[Point, Any]]:
        for index, value in form.items():
            positions, exponents = zip(*Counter(index).items(), strict=True)
            for steps in product(*(range(a + 1) for a in exponents)):
                point = [a - 2 * b for a, b in zip(exponents, steps, strict=True)]
                if divisor := gcd(*point):
                    divisor *= 1 if next(filter(None, point)) > 0 else -1
                    weight = value * (-1) ** sum(steps) * prod(map(comb, exponents, steps)) * divisor**degree
                    yield (
                        tuple((k, x // divisor) for k, x in zip(positions, point, strict=True) if x),
                        weight / (2**degree * prod(map(factorial, exponents))),
                    )

    return sum_by_key(generate_terms())


def _interpolate_on_lattice(form: dict[Index, Any], degree: int) -> dict[Point, Any]:
    """Weights at the points (1, b) with |b| <= degree, by Newton's interpolation along one axis at a time."""
    values = {tuple(Counter(k for k in index if k).items()): value for index, value in form.items()}
    axes = sorted({k for index in form for k in index if k})

    for convert_row in (_convert_to_binomial_moments, _convert_to_point_weights):
        # A step changes only the rows that have a key with its axis, so the keys are indexed by axis.
        keys_by_axis: dict[int, dict[Any, None]] = defaultdict(dict)
        for key in values:
            for k, _ in key:
                keys_by_axis[k][key] = None
        for axis in axes:
            bases = dict.fromkeys(
                tuple(pair for pair in key if pair[0] != axis) for key in keys_by_axis[axis]
            )
            for base in bases:
                exponents = range(1, degree - sum(e for _, e in base) + 1)
                keys = [base, *(tuple(sorted((*base, (axis, e)))) for e in exponents)]
                for key, value in zip(
                    keys, convert_row([values.get(key, ZERO) for key in keys]), strict=True
                ):
                    if value and key not in values:
                        for k, _ in key:
                            keys_by_axis[k][key] = None
                    if value or key in values:
                        values[key] = value
    return {((0, 1), *key): value for key, value in values.items() if value}


def _convert_to_binomial_moments(moments: list[Any]) -> Iterator[Any]:
    """From the weighted sums of t^a to those of binomial(t, b)."""
    moments, scale = _clear_denominators(moments)
    for b in range(len(moments)):
        yield moments[0] / (scale * factorial(b))
        moments = [high - b * low for low, high in pairwise(moments)]


def _convert_to_point_weights(moments: list[Any]) -> list[Any]:
    """From the weighted sums of binomial(t, b) to the weights at t = 0, 1, ...: a Taylor shift by -1."""
    weights, scale = _clear_denominators(moments)
    for start in range(len(weights)):
        for b in reversed(range(start, len(weights) - 1)):
            weights[b] -= weights[b + 1]
    return [weight / scale for weight in weights]


def _clear_denominators(values: list[Any]) -> tuple[list[Any], int]:
    """The scaled `values`, and the scale. Sums of them then need no gcd."""
    scale = lcm(*(int(x.denominator) for x in values if isinstance(x, fmpq)))
    return [x * scale for x in values], scale
