"""The Hessian and Aronhold's invariants S and T of a ternary cubic.

They are scaled so that x^3 + y^3 + z^3 + 6m*xyz has S = m - m^4 and T = 1 - 20m^3 - 8m^6. A change of
variables multiplies them by the fourth and sixth power of its determinant. The discriminant is T^2 + 64 S^3.
"""

from collections import Counter
from functools import cache
from itertools import permutations, product
from math import prod
from typing import Any

from quantics.algebra.matrices import Matrix
from quantics.algebra.numbers import ZERO
from quantics.core.element import Element
from quantics.core.space import Index, Space

TERNARY_CUBICS = Space((3,), (3,))
_SIGNED_PERMUTATIONS = [
    (p, (p[1] - p[0]) * (p[2] - p[0]) * (p[2] - p[1]) // 2) for p in permutations(range(3))
]


@cache
def _list_aronhold_monomials() -> list[tuple[tuple[Index, ...], int]]:
    """The bracket product (abc)(abd)(acd)(bcd), which is -24 S, in the free entries."""
    found: Counter[tuple[Index, ...]] = Counter()
    for (p, s), (q, t), (r, u), (w, v) in product(_SIGNED_PERMUTATIONS, repeat=4):
        copies = (p[0], q[0], r[0]), (p[1], q[1], w[0]), (p[2], r[1], w[1]), (q[2], r[2], w[2])
        found[tuple(sorted(tuple(sorted(index)) for index in copies))] += s * t * u * v
    return [(monomial, count) for monomial, count in found.items() if count]


def compute_hessian[E: Element](cubic: E) -> E:
    """The determinant of the polar matrix. For a sum of three cubes it is a multiple of their product."""
    sums = dict.fromkeys(TERNARY_CUBICS.generate_indices(), ZERO)
    for columns, parity in _SIGNED_PERMUTATIONS:
        rows = [
            [(k, x) for k in range(3) if (x := cubic.get_entry((i, j, k)))] for i, j in enumerate(columns)
        ]
        for (i, a), (j, b), (k, c) in product(*rows):
            sums[tuple(sorted((i, j, k)))] += a * b * c * parity
    return cubic.with_entries({i: x / TERNARY_CUBICS.compute_multiplicity(i) for i, x in sums.items()})


def compute_aronhold_s(cubic: Element) -> Any:
    return (
        sum((prod(map(cubic.get_entry, m), start=count) for m, count in _list_aronhold_monomials()), ZERO)
        / -24
    )


def compute_aronhold_t(cubic: Element) -> Any:
    """Six times the derivative of S towards the Hessian."""
    direction = compute_hessian(cubic)
    terms = (
        prod(map(cubic.get_entry, m[:k] + m[k + 1 :]), start=count * direction.get_entry(m[k]))
        for m, count in _list_aronhold_monomials()
        for k in range(4)
    )
    return sum(terms, ZERO) / -4


def build_orbit_tangents(cubic: Element) -> Matrix:
    """The nine cubics x_i df/dx_j. They span the tangent space of the orbit under changes of variables."""

    def compute_entry(index: Index, i: int, j: int) -> Any:
        if i not in index:
            return ZERO
        position = index.index(i)
        return cubic.get_entry((*index[:position], j, *index[position + 1 :])) * index.count(i)

    return [
        [compute_entry(index, i, j) for index in TERNARY_CUBICS.generate_indices()]
        for i in range(3)
        for j in range(3)
    ]
