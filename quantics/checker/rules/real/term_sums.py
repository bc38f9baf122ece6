"""Exact real sums of terms with a surjective Jacobian, proved to exist near approximate ones."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import isqrt
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from quantics.checker.rule import require, require_within_limit
from quantics.core.space import Space, repeat_by_degree
lazy from quantics.algebra.integer_spectrum import MAX_SQUARED_NORM, certify_least_eigenvalue

MAX_DIMENSION, MAX_ORDER, MAX_COORDINATE_BITS = 4096, 12, 42
MAX_PRODUCTS = 30_000_000
TERM_FIELDS = frozendict(
    terms="For each term, its integer vectors in turn, for the factors in ascending order.",
    signs="The sign of each term.",
)
# The exact solution is sought within 1/_RADIUS_DIVISOR of the longest vector.
_RADIUS_DIVISOR = 64


class TermSum:
    """The map from terms to the free entries of their sum, and its Jacobian, in any type of number.

    A point is an array with one column for each term, which holds the vectors of all factors in turn.
    """

    def __init__(self, space: Space) -> None:
        starts = [0, *accumulate(space.dimensions)]
        self.factor_rows = [slice(*ends) for ends in pairwise(starts)]
        # For each free entry, the rows of the point whose product it is.
        self.entry_rows = np.array(list(space.generate_indices())) + repeat_by_degree(
            starts[:-1], space.degrees
        )

    def evaluate(self, point: NDArray[Any], signs: NDArray[Any]) -> NDArray[Any]:
        """Return the free entries of the sum of the terms, each times its sign."""
        return np.concatenate(
            [point[rows].prod(axis=1) @ signs for rows in np.array_split(self.entry_rows, 16)]
        )

    def generate_jacobian_blocks(
        self, point: NDArray[Any]
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[Any]]]:
        """For each row of `point`, yield the entries that depend on it, and their unsigned derivatives."""
        for coordinate in range(len(point)):
            entries = np.flatnonzero((self.entry_rows == coordinate).any(axis=1))
            rows = self.entry_rows[entries]
            is_match = rows == coordinate
            is_kept = np.arange(rows.shape[1]) != is_match.argmax(axis=1)[:, None]
            products = point[rows[is_kept].reshape(len(rows), -1)].prod(axis=1)
            yield entries, products * is_match.sum(axis=1, keepdims=True).astype(point.dtype)


def is_within_limits(space: Space, term_count: int) -> bool:
    """Return whether `ApproximateSum` accepts `term_count` terms in `space`."""
    products = space.dimension * term_count * space.order**2
    return space.dimension <= MAX_DIMENSION and space.order <= MAX_ORDER and products <= MAX_PRODUCTS


class ApproximateSum:
    """The validated integer `terms` and `signs` of a witness. The exact sum is within `radius` of `point`."""

    def __init__(self, space: Space, terms: Sequence[Sequence[int]], signs: Sequence[int]) -> None:
        term_count, width = len(terms), sum(space.dimensions)
        require(space.order >= 2, f"the order must be at least 2, got {space}")
        require_within_limit(space.order, MAX_ORDER, "the order")
        require_within_limit(space.dimension, MAX_DIMENSION, "the dimension of the space")
        require_within_limit(
            space.dimension * term_count * space.order**2, MAX_PRODUCTS, "the work of the Jacobian"
        )
        require(
            term_count * space.term_dimension >= space.dimension, f"{term_count} terms cannot fill {space}"
        )
        require(
            len(signs) == term_count and set(signs) <= {1, -1}, f"signs must hold {term_count} values 1 or -1"
        )
        require(all(len(term) == width for term in terms), f"each term must have {width} coordinates")
        require_within_limit(
            max(x.bit_length() for term in terms for x in term),
            MAX_COORDINATE_BITS,
            "the bit length of a coordinate",
        )
        self.space, self.term_sum = space, TermSum(space)
        self.point, self.signs = np.array(terms, dtype=object).T, np.array(signs, dtype=object)
        squared_norms = [(self.point[rows] ** 2).sum(axis=0) for rows in self.term_sum.factor_rows]
        self.shortest_first_square: int = min(norms[0] for norms in squared_norms)
        self.longest = isqrt(max(norms.max() for norms in squared_norms)) + 1
        self.radius = self.longest // _RADIUS_DIVISOR + 1

    def require_exact_solution(self, support: Sequence[int]) -> tuple[int, int, int]:
        """Require a nearby sum with a surjective Jacobian that is zero outside the positions in `support`.

        Return the bounds E, m and s that `check_zero_sum` defines. Entries in `support` keep their values.
        """
        space, entries = self.space, self.term_sum.evaluate(self.point, self.signs)
        entries[list(support)] = 0
        residual, reach = isqrt((entries**2).sum()) + 1, self.longest + self.radius
        curvature = sum(degree**2 for degree in space.degrees) * reach ** (space.order - 2)
        singular_value = (
            max(isqrt(2 * curvature * residual), 2 * residual * _RADIUS_DIVISOR // self.longest) + 1
        )
        require(
            _certify_singular_value(self.term_sum, self.point, space.dimension, singular_value),
            "the least singular value of the Jacobian is not proved large enough for the residual of the sum",
        )
        return residual, reach, singular_value


def _certify_singular_value(term_sum: TermSum, point: NDArray[Any], dimension: int, bound: int) -> bool:
    """Return True only if the least singular value of the Jacobian at `point` is at least `bound`."""
    # The divisor is only a guess that brings the rows below 2^26. That is tested on the Gram matrix.
    squared_norms = np.zeros(dimension)
    for entries, block in term_sum.generate_jacobian_blocks(point.astype(np.float64)):
        squared_norms[entries] += (block * block).sum(axis=1)
    divisor = 2 * int(squared_norms.max() ** 0.5 / 2**27) + 2
    gram, nonzero_count = np.zeros((dimension, dimension)), 0
    for entries, block in term_sum.generate_jacobian_blocks(point):
        rounded = ((block + divisor // 2) // divisor).astype(np.float64)
        gram[np.ix_(entries, entries)] += rounded @ rounded.T
        nonzero_count += rounded.size
    # Rounding moves each entry by at most 1/2, and a singular value by at most the Frobenius norm of that.
    scaled_bound = bound // divisor + isqrt(nonzero_count) // 2 + 2
    is_exact = gram.diagonal().max() < MAX_SQUARED_NORM
    return bool(is_exact) and certify_least_eigenvalue(gram, scaled_bound**2)
