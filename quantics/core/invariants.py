"""Homogeneous polynomial invariants under changes of basis with determinant 1, and their comparison."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from math import gcd
from typing import Any, NamedTuple

from flint import fmpq

from quantics.algebra.matrices import compute_determinant, invert_matrix, multiply_matrices
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import (
    convert_from_flint,
    convert_to_flint,
    make_symbol,
    sum_by_key,
    sum_scalars,
)
from quantics.core.cubic_invariants import TERNARY_CUBICS, compute_aronhold_s, compute_aronhold_t
from quantics.core.element import Element, build_untied_array
from quantics.core.flattening import build_flattening, compute_flattening_shape
from quantics.core.form_polynomials import convert_to_entries
from quantics.core.qubits import build_pair_operators, is_qubit_space
from quantics.core.slices import list_matrix_slices
from quantics.core.space import Space, count_monomials, generate_sorted_indices
from quantics.core.submatrices import complement_split

# The largest matrices whose determinant, and whose inverse, is taken.
MAX_DETERMINANT_SIZE, MAX_INVERSE_SIZE = 330, 40
MAX_QUBIT_COUNT, MAX_SPLIT_COUNT = 10, 300
MAX_SLICE_SIZE, MAX_DETERMINANT_TERMS = 10, 7_000


class Invariant(NamedTuple):
    """The `value` is multiplied by c^`degree` when the element is multiplied by c."""

    name: str
    degree: int
    value: Any


def generate_invariants(element: Element) -> Iterator[Invariant]:
    """Yield invariants, the cheap ones first. Their names and degrees depend on the space alone."""
    space = element.space
    if space == TERNARY_CUBICS:
        yield Invariant("Aronhold's S", 4, compute_aronhold_s(element))
        yield Invariant("Aronhold's T", 6, compute_aronhold_t(element))
        return
    if is_qubit_space(space) and 4 <= space.order <= MAX_QUBIT_COUNT:
        for pair in combinations(range(space.order), 2):
            operator = multiply_matrices(*build_pair_operators(element, pair))
            yield from _generate_power_traces(operator, f"the operator of qubits {pair[0]} and {pair[1]}", 2)
    for split in list_splits(space):
        height, width = compute_flattening_shape(space, split)
        if height == width <= MAX_DETERMINANT_SIZE:
            determinant = compute_determinant(build_flattening(element, split))
            yield Invariant(f"the determinant of flattening {list(split)}", height, determinant)
            if split == complement_split(space, split) and height <= MAX_INVERSE_SIZE:
                yield from _generate_catalecticant_traces(element, split, determinant)
    if space.order == 3 and min(space.dimensions) > 2:
        array = build_untied_array(element)
        for axis in range(1 if space.is_symmetric else 3):
            yield from _generate_slice_invariants(array, [axis, (axis + 1) % 3, (axis + 2) % 3])


def list_splits(space: Space) -> list[list[int]]:
    """List the flattenings of one axis, then the others up to transposition, as far as they are few."""
    factors = range(len(space.degrees))
    splits = [[int(k == factor) for k in factors] for factor in factors]
    others = map(list, product(*(range(d + 1) for d in space.degrees)))
    return splits + [
        split
        for split in islice(others, MAX_SPLIT_COUNT)
        if 1 < sum(split) < space.order - 1 and split <= complement_split(space, split)
    ]


def _generate_power_traces(matrix: Any, name: str, degree: int, factor: Any = ONE) -> Iterator[Invariant]:
    """Yield the traces of the first four powers of a `matrix` whose entries have `degree`."""
    power = matrix
    for exponent in range(1, 5):
        trace = sum((row[i] for i, row in enumerate(power)), ZERO)
        yield Invariant(
            f"the trace of power {exponent} of {name}", degree * exponent, trace * factor**exponent
        )
        power = multiply_matrices(power, matrix)


def _generate_catalecticant_traces(
    element: Element, split: Sequence[int], determinant: Any
) -> Iterator[Invariant]:
    """The inverse of the middle catalecticant C is a sum of products of monomials: a dual form.

    The catalecticant of that form, times C, is conjugated by a change of basis. Times the square of the
    determinant of C, its entries are polynomials that vanish where C is singular.
    """
    space, half = element.space, Space(element.space.dimensions, split)
    catalecticant = build_flattening(element, split)
    inverse = invert_matrix(catalecticant) or [[ZERO] * len(catalecticant)] * len(catalecticant)
    monomials = list(generate_sorted_indices(space.dimensions, split))
    products = [
        [sum((tuple(sorted(a[span] + b[span])) for span in half.spans), ()) for b in monomials]
        for a in monomials
    ]
    dual = sum_by_key(
        cell for rows in zip(products, inverse, strict=True) for cell in zip(*rows, strict=True)
    )
    weights = list(map(half.compute_multiplicity, monomials))
    dual_matrix = [
        [
            dual.get(index, ZERO) * a * b / space.compute_multiplicity(index)
            for b, index in zip(weights, row, strict=True)
        ]
        for a, row in zip(weights, products, strict=True)
    ]
    name = "the middle catalecticant times that of the dual form"
    operator = multiply_matrices(dual_matrix, catalecticant)
    yield from _generate_power_traces(operator, name, 2 * len(monomials), determinant**2)


def _generate_slice_invariants(array: Element, axes: Sequence[int]) -> Iterator[Invariant]:
    """Yield the determinant of a square Koszul flattening, and invariants of the determinant of slices."""
    count, height, width = (array.space.dimensions[axis] for axis in axes)
    if height != width or max(count, height) > MAX_SLICE_SIZE:
        return
    slices = list_matrix_slices(array, axes)
    subsets = [list(combinations(range(count), count // 2 + k)) for k in range(2)]
    if count % 2 and (size := height * len(subsets[0])) <= MAX_DETERMINANT_SIZE:
        matrix = [[ZERO] * size for _ in range(size)]
        for block_row, subset in enumerate(subsets[1]):
            for position, k in enumerate(subset):
                start = height * subsets[0].index(subset[:position] + subset[position + 1 :])
                for i, row in enumerate(slices[k], height * block_row):
                    matrix[i][start : start + height] = [x * (-1) ** position for x in row]
        yield Invariant(f"the Koszul determinant of axis {axes[0]}", size, compute_determinant(matrix))
    has_invariants = height % 2 == 0 or count == height == 3
    if has_invariants and count_monomials([count], [height]) <= MAX_DETERMINANT_TERMS:
        for name, degree, value in generate_invariants(_compute_determinantal_form(slices)):
            yield Invariant(f"{name} of the determinant along axis {axes[0]}", degree * height, value)


def _compute_determinantal_form(slices: Sequence[Any]) -> Element:
    """Compute det(x_0 A_0 + x_1 A_1 + ...), by Laplace expansion with shared minors."""
    size, names = len(slices[0]), [f"x{k}" for k in range(len(slices))]
    is_rational = all(type(x) is fmpq for matrix in slices for row in matrix for x in row)
    minors: dict[tuple[int, ...], Any] = {(): ONE}
    for i in range(size):
        row: list[Any] = [
            sum_scalars(make_symbol(name) * matrix[i][j] for name, matrix in zip(names, slices, strict=True))
            for j in range(size)
        ]
        row = [convert_to_flint(x, names) for x in row] if is_rational else row
        minors = {
            columns: sum(
                row[j] * (-1) ** (i + k) * minors[columns[:k] + columns[k + 1 :]]
                for k, j in enumerate(columns)
            )
            for columns in combinations(range(size), i + 1)
        }
    (determinant,) = minors.values()
    polynomial = convert_from_flint(determinant, names) if is_rational else determinant
    return Element.build_unchecked(Space([len(slices)], [size]), convert_to_entries(polynomial, names))


def find_separating_invariant(
    source: Iterator[Invariant] | Sequence[Invariant],
    target: Iterator[Invariant] | Sequence[Invariant],
) -> tuple[str, bool] | None:
    """Find the first invariant after which no c != 0 makes each target value c^degree times the source value.

    Returns its name, and whether c = 0 does so for all the invariants. Returns None if there is such a c.
    """
    name, is_null = None, True
    # The invariants so far hold exactly if c^exponent = power.
    exponent, power = 0, ONE
    for old, new in zip(source, target, strict=True):
        is_null = is_null and not new.value
        if name is None and old.value and new.value:
            # Euclid's algorithm on the exponents of the two equations.
            degree, ratio, common = old.degree, new.value / old.value, gcd(exponent, old.degree)
            if power ** (degree // common) != ratio ** (exponent // common):
                name = old.name
            while degree and name is None:
                quotient, remainder = divmod(exponent, degree)
                exponent, power, degree, ratio = degree, ratio, remainder, power / ratio**quotient
        elif name is None and (old.value or new.value):
            name = old.name
        if name and not is_null:
            break
    return (name, is_null) if name else None
