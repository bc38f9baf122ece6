"""Linear maps applied to the factors of an element (eq. 2), and the direct sum."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, product, repeat
from math import comb, prod
from operator import getitem, itemgetter, mul

from flint import fmpq_mat, fmpz_mat

from quantics.algebra.matrices import Rows, multiply_matrices
from quantics.algebra.numbers import ZERO
from quantics.algebra.polynomials import (
    Scalar,
    substitute_symbols,
    sum_by_key,
)
from quantics.core.element import Element
from quantics.core.expansion import sum_outer_products
from quantics.core.form_polynomials import convert_to_entries, convert_to_polynomial
from quantics.core.limits import MAX_ENTRIES, check_entry_count
from quantics.core.space import Index, Space, repeat_by_degree
from quantics.runtime.errors import InputError

Entries = dict[Index, Scalar]
# Up to this degree, the copies of an entry in the whole array cost less than substituting in a polynomial.
_MAX_DENSE_DEGREE = 3


def transform_element[E: Element](element: E, matrices: Sequence[Rows | None]) -> E:
    """Send each vector v of each factor to M v, with a matrix for each factor. None is the identity."""
    space = element.space
    if len(matrices) != len(space.dimensions):
        raise InputError(
            f"{space} needs {len(space.dimensions)} matrices, one for each factor, got {len(matrices)}"
        )
    for k, (matrix, n) in enumerate(zip(matrices, space.dimensions, strict=True)):
        if matrix is not None and (not matrix or any(len(row) != n for row in matrix)):
            raise InputError(f"the matrix for factor {k} of {space} must have {n} columns")
    kept = [
        range(n) if m is None else _find_selected_coordinates(m)
        for m, n in zip(matrices, space.dimensions, strict=True)
    ]
    if all(kept):
        return extract_subtensor(element, kept)
    dimensions = tuple(n if m is None else len(m) for m, n in zip(matrices, space.dimensions, strict=True))
    if _stays_dense(element, matrices) and (entries := _map_array(element, matrices, dimensions)) is not None:
        return element.with_dimensions(dimensions, entries)
    entries = element.entries
    for matrix, span, degree in zip(matrices, space.spans, space.degrees, strict=True):
        if matrix is not None:
            entries = _map_factor(entries, span, matrix, _map_vectors if degree == 1 else _map_forms)
    return element.with_dimensions(dimensions, entries)


def extract_subtensor[E: Element](element: E, kept: Sequence[Sequence[int]]) -> E:
    """The subtensor at the increasing indices `kept` of each factor, renumbered from 0."""
    space, indices = element.space, list(element.entries)
    numberings = []
    for values, n, span in zip(kept, space.dimensions, space.spans, strict=True):
        numbering = {value: k for k, value in enumerate(values)}
        for position in range(span.start, span.stop):
            numberings.append(numbering)
            if len(values) < n:
                indices = [index for index in indices if index[position] in numbering]
    is_renumbered = any(values[-1] >= len(values) for values in kept)
    keys = (tuple(map(getitem, numberings, index)) for index in indices) if is_renumbered else indices
    return element.with_dimensions(
        tuple(map(len, kept)), dict(zip(keys, map(element.entries.get, indices), strict=True))
    )


def _find_selected_coordinates(matrix: Rows) -> Sequence[int]:
    """The increasing coordinates that `matrix` selects, or an empty list if it is no selection matrix."""
    positions: list[int] = []
    for row in matrix:
        support = list(compress(range(len(row)), row))
        if len(support) != 1 or row[support[0]] != 1 or (positions and support[0] <= positions[-1]):
            return []
        positions += support
    return positions


def _stays_dense(element: Element, matrices: Sequence[Rows | None]) -> bool:
    """Whether the whole array is small and dense, both before the maps and after them."""
    space, size, products = element.space, 1, len(element.entries) * 8
    if element.is_sparse or max(space.degrees) > _MAX_DENSE_DEGREE:
        return False
    for matrix, (n, degree) in zip(matrices, space.factors, strict=True):
        size *= max(n, len(matrix or ())) ** degree
        products *= (sum(sum(map(bool, row)) for row in matrix) // n if matrix else 1) ** degree
    return size <= min(products, MAX_ENTRIES)


def _map_array(
    element: Element, matrices: Sequence[Rows | None], dimensions: Sequence[int]
) -> Entries | None:
    """Apply `matrices` by one FLINT product for each axis of the array. None unless all numbers are
    rational.
    """
    space = element.space
    indices = product(*map(range, space.shape))
    cells = list(
        map(element.entries.get, indices if space.is_asymmetric else map(space.sort, indices), repeat(ZERO))
    )
    try:
        # The products are taken over the integers, so that each entry needs only one gcd.
        array, denominator = fmpq_mat(space.shape[0], len(cells) // space.shape[0], cells).numer_denom()
        maps = [None if m is None else fmpq_mat(list(map(list, m))).numer_denom() for m in matrices]
    except TypeError:
        return None
    for axis, (n, mapping) in enumerate(zip(space.shape, repeat_by_degree(maps, space.degrees), strict=True)):
        # The first axis is mapped, and becomes the last.
        if axis:
            array = fmpz_mat(n, array.nrows() * array.ncols() // n, array.entries())
        if mapping:
            array, denominator = mapping[0] * array, mapping[1] * denominator
        array = array.transpose()
    cells = (fmpq_mat(array) / denominator).entries()
    image = Space(dimensions, space.degrees)
    pairs = zip(product(*map(range, image.shape)), cells, strict=True)
    if space.is_asymmetric:
        return dict(compress(pairs, cells))
    array_entries = dict(pairs)
    return {index: array_entries[index] for index in image.generate_indices()}


def _map_factor(
    entries: Entries, span: slice, matrix: Rows, mapping: Callable[..., list[Entries]]
) -> Entries:
    fibres: dict[tuple[Index, Index], Entries] = defaultdict(dict)
    for index, value in entries.items():
        fibres[index[: span.start], index[span.stop :]][index[span]] = value
    images = zip(fibres, mapping(list(fibres.values()), matrix), strict=True)
    return {head + key + tail: value for (head, tail), image in images for key, value in image.items()}


def _map_vectors(vectors: list[Entries], matrix: Rows) -> list[Entries]:
    columns = list(zip(*matrix, strict=True))
    sparse = [[((i,), x) for i, x in enumerate(column) if x] for column in columns]
    work = sum(len(sparse[j]) for vector in vectors for (j,) in vector)
    dense_size = len(vectors) * (len(matrix) + len(columns))
    check_entry_count(min(work, dense_size))
    if work <= dense_size:
        return [
            sum_by_key((i, x * c) for (j,), c in vector.items() for i, x in sparse[j]) for vector in vectors
        ]
    images = multiply_matrices(
        [[vector.get((j,), ZERO) for j in range(len(columns))] for vector in vectors], columns
    )
    return [{(i,): x for i, x in enumerate(image) if x} for image in images]


def contract_entries(first: Entries, p: int, second: Entries, q: int) -> Entries:
    """The contraction of axis `p` of `first` with axis `q` of `second`."""
    slices: tuple[dict[int, Entries], ...] = defaultdict(dict), defaultdict(dict)
    for side, entries, position in zip(slices, (first, second), (p, q), strict=True):
        for index, value in entries.items():
            side[index[position]][index[:position] + index[position + 1 :]] = value
    return sum_outer_products([(left, slices[1][k]) for k, left in slices[0].items()])


def group_entries(entries: Entries, shape: Sequence[int], groups: Sequence[Sequence[int]]) -> Entries:
    """Merge each of the `groups` of axes into one axis, its last member running fastest."""
    columns: list[Iterable[int]] = []
    for group in groups:
        strides = [prod(shape[axis] for axis in group[k + 1 :]) for k in range(len(group))]
        parts = [
            map(mul, map(itemgetter(a), entries), repeat(s)) for a, s in zip(group, strides, strict=True)
        ]
        columns.append(map(sum, zip(repeat(0, len(entries)), *parts, strict=True)))
    return dict(zip(zip(*columns, strict=True), entries.values(), strict=True))


def _map_forms(forms: list[Entries], matrix: Rows) -> list[Entries]:
    degree = len(next(iter(forms[0]))) if forms else 0
    if any(sum(map(bool, column)) > 1 for column in zip(*matrix, strict=True)) and degree > 8:
        check_entry_count(comb(sum(map(any, matrix)) + degree - 1, degree), degree)
    # No user's symbol starts with a digit.
    old, new = ([f"{k}{side}" for k in range(n)] for side, n in (("a", len(matrix[0])), ("b", len(matrix))))
    images = {
        name: convert_to_polynomial({(i,): row[j] for i, row in enumerate(matrix) if row[j]}, new)
        for j, name in enumerate(old)
    }
    return [
        convert_to_entries(substitute_symbols(convert_to_polynomial(form, old), images), new)
        for form in forms
    ]


def compute_direct_sum[E: Element](first: E, second: Element) -> E:
    """The block-diagonal sum of two elements with the same degrees."""
    if first.space.degrees != second.space.degrees:
        raise InputError(f"a direct sum needs equal orders, got {first.space} and {second.space}")
    offsets = first.space.shape
    shifted = {tuple(map(sum, zip(i, offsets, strict=True))): value for i, value in second.entries.items()}
    dimensions = tuple(map(sum, zip(first.space.dimensions, second.space.dimensions, strict=True)))
    return first.with_dimensions(dimensions, first.entries | shifted)
