"""The rank of an element as the least number of points whose span contains its slices.

One factor of degree 1 may be left free. A point is then a product of vectors of the other factors, and the
free vector of each term follows by linear algebra. With no free factor, the element is its own only slice.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement, product
from math import prod
from typing import Any

from quantics.algebra.base_field import Field
from quantics.algebra.matrices import Matrix, solve_matrix_equation, transpose_matrix
from quantics.algebra.numbers import ONE
from quantics.core.element import Element
from quantics.core.limits import check_entry_count
from quantics.core.residues import has_small_characteristic
from quantics.core.space import Index
from quantics.core.terms import Term

# One vector for each factor but the free one.
type Point = Sequence[Sequence[Any]]


class SliceSpan:
    def __init__(self, element: Element, field: Field, free_factor: int | None) -> None:
        self.element, self.field, self.free_factor = element, field, free_factor
        self.factors = [factor for k, factor in enumerate(element.space.factors) if k != free_factor]

    @cached_property
    def monomials(self) -> list[tuple[Index, ...]]:
        """The coordinates of a slice, each as a sorted index for every factor but the free one.

        A form in small characteristic has none where its multinomial vanishes, as there no power has a term.
        """
        space = self.element.space
        check_entry_count(space.dimension, space.order)
        monomials = product(*(combinations_with_replacement(range(n), d) for n, d in self.factors))
        if has_small_characteristic(self.element, self.field):
            return [m for m in monomials if space.compute_multiplicity(m[0]) % self.field.characteristic]
        return list(monomials)

    @cached_property
    def slices(self) -> Matrix:
        entries, free = self.element.get_entry, self.free_factor
        if free is None:
            return [[entries(sum(m, ())) for m in self.monomials]]
        return [
            [entries(sum((*m[:free], (i,), *m[free:]), ())) for m in self.monomials]
            for i in range(self.element.space.dimensions[free])
        ]

    def solve_terms(self, points: Sequence[Point]) -> list[Term] | None:
        """Terms at some of `points` that add up to the slices, or None if their span is too small."""
        check_entry_count(len(points) * len(self.monomials))
        values = [
            [
                prod((v[i] for v, index in zip(point, m, strict=True) for i in index), start=ONE)
                for point in points
            ]
            for m in self.monomials
        ]
        solution = solve_matrix_equation(values, transpose_matrix(self.slices), self.field)
        if solution is None:
            return None
        free = self.free_factor
        return [
            Term(row[0], point) if free is None else Term(ONE, [*point[:free], row, *point[free:]])
            for point, row in zip(points, solution, strict=True)
            if any(row)
        ]


def choose_free_factor(element: Element) -> int | None:
    """The longest factor of degree 1, if there is one."""
    candidates = [k for k, degree in enumerate(element.space.degrees) if degree == 1]
    return max(candidates, key=element.space.dimensions.__getitem__, default=None)
