"""The Kronecker product of two elements or decompositions with the same degrees."""

from itertools import product
from typing import Any

from quantics.algebra.numbers import ZERO
from quantics.core.decomposition import Decomposition, build_decomposition
from quantics.core.element import Element
from quantics.core.limits import check_entry_count
from quantics.core.space import Space
from quantics.core.terms import Term


def compute_kronecker_product[E: Element](first: E, second: Element) -> E:
    """Each vector u x v of a factor has the index of v running fastest. Ties between indices are kept."""
    pairs = zip(first.space.dimensions, second.space.dimensions, strict=True)
    space, strides = Space([m * n for m, n in pairs], first.space.degrees), second.space.shape
    if space.is_asymmetric:
        check_entry_count(len(first.entries) * len(second.entries), space.order)
        indices = (
            tuple(a * n + b for a, b, n in zip(i, j, strides, strict=True))
            for i, j in product(first.entries, second.entries)
        )
    else:
        check_entry_count(space.dimension, space.order)
        indices = space.generate_indices()  # type: ignore[assignment]
    entries = {}
    for index in indices:
        outer_index, inner_index = zip(*map(divmod, index, strides), strict=True)
        if value := first.get_entry(outer_index):
            entries[index] = ZERO + value * second.get_entry(inner_index)
    return first.with_dimensions(space.dimensions, entries)


def multiply_decompositions(first: Decomposition, second: Decomposition) -> Any:
    """All products of a term of `first` and a term of `second`, which have the same degrees and field."""
    dimensions = tuple(m * n for m, n in zip(first.space.dimensions, second.space.dimensions, strict=True))
    terms = (
        Term(
            s.weight * t.weight,
            [[a * b for a in u for b in v] for u, v in zip(s.vectors, t.vectors, strict=True)],
        )
        for s, t in product(first.terms(), second.terms())
    )
    result = build_decomposition(first.frame.with_dimensions(dimensions, {}), terms)
    return result.convert_to_field(first.field) if first.field else result
