"""Families with large symmetry groups, whose bounds follow from a construction or a classical theorem."""

from math import prod

import numpy as np

import quantics as qu
from quantics import gallery
from quantics.core.space import Space
from tests.border_schemes import sample_scheme
from tests.soundness.cases import Interval, build_case_from_element, build_upper_bound
from tests.soundness.sums import build_case

# The sizes of a matrix product, and the published ranges of its rank and border rank over C.
MATRIX_PRODUCTS = [
    ((1, 2, 2), (4, 4), (4, 4)),
    ((2, 2, 2), (7, 7), (7, 7)),
    ((2, 2, 3), (11, 11), (10, 10)),
    ((2, 3, 2), (11, 11), (10, 10)),
    ((2, 3, 3), (14, 15), (14, 14)),
]


def sample_symmetric_sum(random):
    element, term_count = sample_scheme(random, is_limit=False)
    return build_case_from_element(element, [build_upper_bound(term_count, "R")])


def sample_symmetric_limit(random):
    element, term_count = sample_scheme(random, is_limit=True)
    return build_case_from_element(element, [build_upper_bound(term_count, "C", "border_rank")])


def _sample_quotient_algebra(random):
    """C[x]/q has rank 2 deg q less the number of distinct roots of q, and border rank deg q."""
    multiplicities = random.choices([1, 2, 2, 3], k=random.randint(1, 3))
    roots = random.sample(range(-2, 3), len(multiplicities))
    modulus = "*".join(f"(x + ({root}))^{k}" for root, k in zip(roots, multiplicities, strict=True))
    degree = sum(multiplicities)
    return gallery.quotient_algebra(modulus), (2 * degree - len(roots),) * 2, (degree, degree)


def _sample_monomial_algebra(random):
    """A product of truncated polynomial rings is a limit of split algebras. Rank is submultiplicative."""
    a, b = random.choice([(2, 2), (2, 3), (2, 4)])
    rank = 2 * a * b - 1, prod(2 * n - 1 for n in (a, b))
    return gallery.quotient_algebra(f"x^{a}, y^{b}"), rank, (a * b, a * b)


def _sample_matrix_product(random):
    sizes, *ranges = random.choice(MATRIX_PRODUCTS)
    return qu.matrix_multiplication(*sizes), *ranges


def _sample_dicke_state(random):
    """With the ties dropped, x^a y^b keeps rank max(a, b) + 1 and border rank min(a, b) + 1."""
    a, b = sorted(random.choices([1, 2, 3], k=2))
    return qu.Tensor(gallery.dicke_state(a + b, a).get_array_entries()), (b + 1, b + 1), (a + 1, a + 1)


def _sample_coppersmith_winograd(random):
    q, size = random.randint(2, 4), random.choice(["small", "big"])
    return (
        qu.Tensor(gallery.coppersmith_winograd(q, size).get_array_entries()),
        (q + 2, 2 * q + 3),
        (q + 2,) * 2,
    )


def _sample_named_structure(random):
    return random.choice(
        [
            (gallery.group_algebra("S3"), (9, 9), (8, 9)),
            (gallery.group_algebra("C4"), (4, 4), (4, 4)),
            (gallery.exterior_algebra(2), (8, 8), (4, 7)),
            (gallery.schonhage(2, 3), (8, 8), (7, 7)),
            (gallery.levi_civita(4), (12, 12), (11, 12)),
            (gallery.ring_state(5), (5, 6), (5, 6)),
        ]
    )


def sample_structured_tensor(random):
    element, rank, border_rank = random.choice(
        [
            _sample_quotient_algebra,
            _sample_monomial_algebra,
            _sample_matrix_product,
            _sample_dicke_state,
            _sample_coppersmith_winograd,
            _sample_named_structure,
        ]
    )(random)
    return build_case_from_element(
        element, [Interval("rank", "C", *rank), Interval("border_rank", "C", *border_rank)]
    )


def sample_hankel_sum(random):
    """Real powers of points on a conic, where the Hankel theorems apply or nearly apply."""
    degree = random.choice([4, 5, 6])
    nodes = random.sample(range(-5, 6), random.randint(3, degree + 4))
    terms = [(random.choice([-1, 1, 2]), [np.array([1, t, t * t], dtype=object)]) for t in nodes]
    return build_case(terms, Space((3,), (degree,)))
