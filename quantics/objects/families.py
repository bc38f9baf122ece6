"""Constructors of named and random elements."""

from random import Random
from typing import Any

from quantics.algebra.matrices import Matrix, compute_determinant
from quantics.algebra.numbers import ONE
from quantics.core.element import build_zero_element
from quantics.core.limits import check_entry_count
from quantics.core.space import convert_to_space
from quantics.core.standard_tensors import build_matrix_product
from quantics.core.terms import Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.tensor import Tensor
from quantics.runtime.budget import parse_seed
from quantics.runtime.errors import validate_integer


def matrix_multiplication(n: int, m: int, p: int) -> Tensor:
    """Build the tensor of a matrix product: the sum of a_ij b_jk c_ki.

    Parameters
    ----------
    n, m, p : int
        The product is that of an n x m and an m x p matrix.

    Returns
    -------
    Tensor
        Of shape (n*m, m*p, p*n).

    Examples
    --------
    >>> matrix_multiplication(2, 2, 3).shape
    (4, 6, 6)
    """
    n, m, p = (validate_integer(name, size, 1) for name, size in zip("nmp", (n, m, p), strict=True))
    return build_matrix_product(n, m, p)


def random_element(space: Any, rank: int | None = None, *, size: int = 9, rng: Any = None) -> Any:
    """Sample a form or a tensor with integer coefficients.

    Parameters
    ----------
    space : Space, tuple of int or str
        The space. A symmetric one gives a form.
    rank : int, optional
        Return a sum of this many random terms, distinct where the space allows. Its rank may be lower.
    size : int, default 9
        The bound on the absolute value of the coefficients, or of the coordinates of the terms.
    rng : int or numpy.random.Generator, optional
        The seed. The default is seed 0.

    Returns
    -------
    Form or Tensor

    Examples
    --------
    >>> random_element(qu.Space((2,), degrees=(5,)), rank=2, rng=1).degree
    5
    """
    if rank is not None:
        return sample_decomposition(space, rank, size=size, rng=rng).expand()
    space, random, size = convert_to_space(space), Random(parse_seed(rng)), validate_integer("size", size, 1)
    check_entry_count(space.dimension)
    entries = {index: ONE * random.randint(-size, size) for index in space.generate_indices()}
    if not space.is_asymmetric:
        entries = {index: value / space.compute_multiplicity(index) for index, value in entries.items()}
    return build_zero_element(space).with_entries(entries)


def sample_decomposition(space: Any, terms: int, *, size: int = 9, rng: Any = None) -> Decomposition:
    """Terms with nonzero integer vectors, no two of them parallel in a factor that has room for that."""
    space, random = convert_to_space(space), Random(parse_seed(rng))
    terms, size = validate_integer("rank", terms), validate_integer("size", size, 1)
    check_entry_count(terms * sum(space.dimensions))
    factors = []
    for n in space.dimensions:
        directions: dict[Any, list[Any]] = {}
        coordinate_bound = size
        while len(directions) < terms:
            vector = [ONE * random.randint(-coordinate_bound, coordinate_bound) for _ in range(n)]
            if lead := next(filter(None, vector), None):
                key = tuple(x / lead for x in vector) if n > 1 else len(directions)
                coordinate_bound += key in directions and len(directions) > coordinate_bound**n // 2
                directions.setdefault(key, vector)
        factors.append(directions.values())
    return Decomposition.build_unchecked(
        build_zero_element(space), [Term(ONE, vectors) for vectors in zip(*factors, strict=True)]
    )


def sample_invertible_matrix(n: int, *, size: int = 3, rng: Any = None) -> Matrix:
    random = Random(parse_seed(rng))
    while True:
        matrix = [[ONE * random.randint(-size, size) for _ in range(n)] for _ in range(n)]
        if compute_determinant(matrix):
            return matrix
