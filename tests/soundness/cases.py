"""An input with what is true of it by construction, and its changes of basis. Arrays are built with NumPy
alone.
"""

from dataclasses import dataclass, field, replace
from functools import reduce
from math import inf

import numpy as np

import quantics as qu

MAX_ARRAY_SIZE = 2_000


@dataclass(frozen=True)
class Interval:
    quantity: str
    field: str
    low: float = 0
    high: float = inf
    source: str = "the construction"

    def is_never_above(self, other):
        """Border rank is at most rank, and either is over C at most what it is over R."""
        return self.quantity in ("border_rank", other.quantity) and self.field in ("C", other.field)

    def __str__(self):
        return f"{self.quantity} over {self.field} in {self.low}..{self.high} by {self.source}"


def build_upper_bound(value, field, quantity="rank"):
    return Interval(quantity, field, high=value)


def build_exact_value(value, field, quantity="rank"):
    return Interval(quantity, field, value, value)


@dataclass(frozen=True)
class Case:
    """`array` has the copies of each factor side by side. A term is a weight and a vector for each factor."""

    array: np.ndarray
    degrees: tuple
    truth: list
    terms: list = field(default_factory=list)
    # Whether `terms` is the only decomposition of at most its length, over each field that holds the terms.
    is_unique: bool | None = None

    @property
    def dimensions(self):
        return tuple(self.array.shape[end - 1] for end in np.cumsum(self.degrees))

    def get_upper_bound(self, quantity, field):
        expected = Interval(quantity, field)
        return min((known.high for known in self.truth if expected.is_never_above(known)), default=inf)

    def build_element(self, axes=None):
        """A form or a tensor. `axes` shuffles the indices of the array."""
        axes = axes or range(self.array.ndim)
        factors = repeat_by_degree(range(len(self.degrees)), self.degrees)
        groups = [[i for i, axis in enumerate(axes) if factors[axis] == k] for k in range(len(self.degrees))]
        tensor = qu.Tensor(self.array.transpose(axes).tolist()).tied(groups)
        return tensor.form() if len(groups) == 1 else tensor

    def build_decomposition(self):
        weights, vectors = zip(*self.terms, strict=True)
        factors = [np.array(columns, dtype=object).T.tolist() for columns in zip(*vectors, strict=True)]
        return qu.Decomposition(factors, list(weights), degrees=self.degrees)

    # FLINT leaves floating-point flags set, which NumPy would report even for arrays of objects.
    @np.errstate(all="ignore")
    def apply_matrices(self, matrices):
        """The image under a matrix for each factor. What is known carries over if all are injective."""
        array = self.array
        for matrix in repeat_by_degree(matrices, self.degrees):
            array = np.tensordot(array, matrix, axes=(0, 1))
        terms = [(w, [m @ v for m, v in zip(matrices, vectors, strict=True)]) for w, vectors in self.terms]
        return replace(self, array=array, terms=terms)


def repeat_by_degree(items, degrees):
    return [item for item, degree in zip(items, degrees, strict=True) for _ in range(degree)]


@np.errstate(all="ignore")
def compute_outer_product(vectors):
    return reduce(np.multiply.outer, vectors)


def build_array(terms, degrees):
    return sum(
        compute_outer_product(repeat_by_degree(vectors, degrees)) * weight for weight, vectors in terms
    )


def build_case_from_element(element, truth):
    array = np.zeros(element.shape, dtype=object)
    for index, value in element.get_array_entries().items():
        array[index] = value
    return Case(array, element.space.degrees, truth)


def sample_matrix(rows, columns, random, size=2, unit=0):
    """Entries a + b * unit, with whole a and b."""
    entries = [random.randint(-size, size) + unit * random.randint(-1, 1) for _ in range(rows * columns)]
    return np.array(entries, dtype=object).reshape(rows, columns)


def sample_injective_matrix(rows, columns, random, size=2, unit=0):
    """A product of triangular matrices with no zero on their diagonals, with its rows shuffled."""
    lower, upper = (np.tril(sample_matrix(n, columns, random, size, unit)) for n in (rows, columns))
    for k in range(columns):
        lower[k, k], upper[k, k] = 1, random.choice([-2, -1, 1, 3])
    return (lower @ upper.T)[random.sample(range(rows), rows)]


def apply_random_embedding(case, random, unit=0):
    """After a change of each basis, with entries in Z[unit], and often inside a larger space."""
    sides = [n + random.choice([0, 0, 1, 2]) for n in case.dimensions]
    if np.prod(repeat_by_degree(sides, case.degrees)) > MAX_ARRAY_SIZE:
        sides = case.dimensions
    size = random.choice([1, 2, 2, 2, 30])
    pairs = zip(sides, case.dimensions, strict=True)
    return case.apply_matrices([sample_injective_matrix(m, n, random, size, unit) for m, n in pairs])


def compute_flattening_bound(case):
    """Singular values this far above the rounding error are not zero."""
    array = case.build_element().to_numpy(complex)
    sides = [[axis] for axis in range(array.ndim)] + [list(range(k)) for k in range(2, array.ndim - 1)]
    transformed = ((np.moveaxis(array, side, range(len(side))), len(side)) for side in sides)
    ranks = (np.linalg.matrix_rank(a.reshape(np.prod(a.shape[:k]), -1), rtol=1e-10) for a, k in transformed)
    return Interval("border_rank", "C", low=int(max(ranks)), source="a flattening in NumPy")
