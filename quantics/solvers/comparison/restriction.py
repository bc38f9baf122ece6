"""The search for a restriction or a degeneration between two concise elements."""

from collections.abc import Iterator
from operator import getitem
from random import Random

from quantics.algebra.base_field import REAL, Field
from quantics.algebra.matrices import Matrix, transpose_matrix
from quantics.algebra.numbers import ZERO
from quantics.algebra.polynomials import make_symbol
from quantics.checker.rules.upper.degeneration import PARAMETER
from quantics.core.decomposition import Decomposition
from quantics.core.space import repeat_by_degree
from quantics.core.terms import Term
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline, create_generator
from quantics.solvers.comparison.bases import compose_maps, scale_to_target, simplify_basis
from quantics.solvers.comparison.classes import match_matrices
from quantics.solvers.comparison.subtensors import generate_subtensor_maps
from quantics.solvers.structure.weight_basis import WeightBasis
lazy from quantics.solvers.comparison import numerical

START_COUNT = 150
# A search for a degeneration tries a restriction in one of this many starts.
RESTRICTION_PERIOD = 5


def generate_restrictions(
    source: Element, target: Element, field: Field, allows_limit: bool, random: Random, deadline: Deadline
) -> Iterator[list[Matrix]]:
    """Yield matrices that are likely to send `source` to `target`, plus powers of e if `allows_limit`.

    A limit comes from weights of the coordinates for which each entry of the target has weight 0. The image
    must equal the target at the indices of weight at most 0, and scaling by e^weight removes the others.
    """
    if source.space.degrees == (1, 1) and source.space.dimensions >= target.space.dimensions:
        yield match_matrices(source, target)
    for candidate in generate_subtensor_maps(source, target, deadline):
        yield from filter(None, [scale_to_target(source, target, candidate, field)])
    if not numerical.is_affordable(source, target, deadline):
        return
    old, new = (simplify_basis(element, random, deadline) for element in (source, target))
    space, generator = target.space, create_generator(random.getrandbits(32))
    arrays = [numerical.DenseElement(basis.element) for basis in (old, new)]
    for attempt in range(START_COUNT):
        is_limit = allows_limit and attempt % RESTRICTION_PERIOD > 0
        weights = _sample_weights(new, (1 + attempt % 3) * is_limit, random)
        axis_weights = repeat_by_degree(weights, space.degrees)
        indices = [index for index in space.generate_indices() if sum(map(getitem, axis_weights, index)) <= 0]
        is_real = field == REAL or (source.is_real and target.is_real and attempt % 4 < 3)
        found = next(
            numerical.generate_partial_restrictions(arrays, indices, is_real, generator, deadline), None
        )
        if found and (matrices := scale_to_target(old.element, new.element, found, field)):
            e = make_symbol(PARAMETER)
            scaled = [
                [[x * e**weight for x in row] for row, weight in zip(matrix, factor, strict=True)]
                for matrix, factor in zip(matrices, weights, strict=True)
            ]
            yield compose_maps(new.inverse_matrices, scaled, old.matrices)


def _sample_weights(basis: WeightBasis, bound: int, random: Random) -> list[list[int]]:
    cocharacter = [random.randint(-bound, bound) for _ in range(basis.torus_dimension)]
    return [[sum(map(int.__mul__, cocharacter, weight)) for weight in factor] for factor in basis.weights]


def is_diagonal(element: Element) -> bool:
    """Whether no two entries of a plain array share a coordinate, as in a unit tensor."""
    return element.space.is_asymmetric and all(
        len(set(coordinates)) == len(coordinates) for coordinates in zip(*element.entries, strict=True)
    )


def map_diagonal_to_terms(source: Element, decomposition: Decomposition) -> list[Matrix]:
    """Return matrices that send the entries of a diagonal `source` to the terms of `decomposition`."""
    terms = [term for x in decomposition.summands for term in ([x] if isinstance(x, Term) else x.terms())]
    columns = [
        [[ZERO] * m] * n for m, n in zip(decomposition.space.dimensions, source.space.dimensions, strict=True)
    ]
    for (index, value), term in zip(source.entries.items(), terms, strict=False):
        for k, (i, vector) in enumerate(zip(index, term.vectors, strict=True)):
            columns[k][i] = list(vector) if k else [x * term.weight / value for x in vector]
    return list(map(transpose_matrix, columns))
