"""Random elements with large symmetry groups and a known number of terms, or of terms in a limit."""

from itertools import product
from math import prod

from flint import fmpq_poly

import quantics as qu
from quantics.core.concise import reduce_to_concise
from quantics.core.element import build_zero_element
from quantics.core.space import Space, repeat_by_degree
from tests.structured import EXTERIOR_ALGEBRA, build_determinant

SPACES = [
    Space((3, 3, 3)),
    Space((3, 3, 4)),
    Space((3, 4, 4)),
    Space((4, 4, 4)),
    Space((4, 4, 5)),
    Space((3, 3, 3, 3)),
    Space((3, 3), (1, 2)),
    Space((3,), (4,)),
    Space((3,), (5,)),
    Space((4,), (3,)),
    Space((5,), (3,)),
]
# Tensors with the number of terms of a published border scheme [Str69, BCLR79, CW90].
PUBLISHED_SCHEMES = [
    (qu.matrix_multiplication(2, 2, 2), 7),
    (qu.matrix_multiplication(2, 2, 3), 10),
    (qu.Tensor({i: 1 for i in qu.matrix_multiplication(2, 2, 2).entries if i[0] != 3}), 5),
    (qu.Tensor({i: 1 for k in (1, 2, 3) for i in ((0, k, k), (k, 0, k), (k, k, 0))}), 5),
    (build_determinant(3), 5),
    (EXTERIOR_ALGEBRA, 7),
]


def sample_curve(n, length, random):
    """A vector of polynomials of degree below `length`, with few nonzero coefficients."""
    cells = random.sample(list(product(range(n), range(length))), min(n, length + random.randint(0, 1)))
    cells.append((random.randrange(n), 0))
    return [fmpq_poly([random.choice((1, -1)) * ((i, k) in cells) for k in range(length)]) for i in range(n)]


def sample_jet_sum(space, lengths, random):
    """A sum of Taylor coefficients of curves of terms. That of order l - 1 is a limit of sums of l terms."""
    entries = dict.fromkeys(space.generate_indices(), 0)
    for length in lengths:
        curves = repeat_by_degree([sample_curve(n, length, random) for n in space.dimensions], space.degrees)
        for index in entries:
            entries[index] += prod(map(list.__getitem__, curves, index))[length - 1]
    return build_zero_element(space).with_entries(entries)


def sample_initial_part(element, random):
    """The entries of least weight for random weights: a degeneration of `element`."""
    space = element.space
    weights = [[random.choice((0, 0, 0, 1, 1, 2)) for _ in range(n)] for n in space.dimensions]
    by_position = repeat_by_degree(weights, space.degrees)
    totals = {index: sum(map(list.__getitem__, by_position, index)) for index in element.entries}
    least = min(totals.values(), default=0)
    return element.with_entries({index: x for index, x in element.entries.items() if totals[index] == least})


def sample_scheme(random, is_limit):
    """Return a concise element and a bound on its rank, or with `is_limit` on its border rank."""
    while True:
        space = random.choice(SPACES)
        term_count = max(space.dimensions) + random.randint(0, 2)
        if not is_limit:
            element = sample_jet_sum(space, [1] * term_count, random)
        elif random.random() < 0.2:
            element, term_count = random.choice(PUBLISHED_SCHEMES)
            element = sample_initial_part(element, random) if random.random() < 0.7 else element
        else:
            cuts = sorted({0, term_count, *random.sample(range(term_count), random.randint(0, 2))})
            element = sample_jet_sum(space, list(map(int.__sub__, cuts[1:], cuts)), random)
            element = sample_initial_part(element, random) if random.random() < 0.2 else element
        core = reduce_to_concise(element).core
        if min(core.space.dimensions) > 1 and max(core.space.dimensions) + 3 >= term_count:
            return core, term_count
