"""The products that a scheme of given dimensions may compute, and the layouts of its factors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations, product
from math import isqrt, prod
from typing import Any

from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import Scalar, list_symbols
from quantics.algebra.univariate import build_univariate
from quantics.core.space import Index, Space
from quantics.formatting.numbers import format_univariate
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.families import matrix_multiplication
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError

MAX_PRODUCT_ENTRIES = 64**3
# Products modulo a polynomial of degree n have up to n^3 entries.
MAX_QUOTIENT_DEGREE = 32
# The name of the layout in which A, B and C = AB are all flattened by rows.
ROW_MAJOR = "third factor plain"


@dataclass(frozen=True)
class Layout:
    """Row i of the target's factor k is row `rows[k][i]` of the scheme's factor `order[k]`."""

    order: tuple[int, ...]
    rows: tuple[Sequence[int], ...]
    name: str

    def to_scheme_index(self, index: Index) -> Index:
        """Convert an `index` of the target to the index of the same entry in the scheme."""
        (a, b, c), scheme_index = self.order, [0, 0, 0]
        scheme_index[a], scheme_index[b], scheme_index[c] = (
            self.rows[0][index[0]],
            self.rows[1][index[1]],
            self.rows[2][index[2]],
        )
        return tuple(scheme_index)

    def to_target_index(self, scheme_index: Index) -> Index:
        return tuple(rows.index(scheme_index[k]) for k, rows in zip(self.order, self.rows, strict=True))

    def apply_to_terms(self, terms: Any, template: Element) -> Decomposition:
        """Return `terms` in the layout of the target, in the space of `template`."""
        pairs = list(zip(self.order, self.rows, strict=True))
        if is_scheme(terms):
            return terms.permute_factors(pairs)
        summands = [
            replace(s, vectors=[[s.vectors[k][i] for i in rows] for k, rows in pairs]) for s in terms.summands
        ]
        return Decomposition.build_unchecked(template, summands)


@dataclass(frozen=True)
class Target:
    """The expected sum of the terms. `facts` become keys of the statement's JSON."""

    element: Element
    name: str
    facts: dict[str, Any] = field(default_factory=dict)
    layout: Layout | None = None
    # The name of each row of each factor, where the scheme has names.
    row_names: Sequence[Sequence[str]] = ()
    # Whether the element was inferred from the sum of the terms, so that a mismatch is no error in them.
    is_inferred: bool = False

    @property
    def scheme_entries(self) -> Mapping[Index, Scalar]:
        entries = self.element.entries
        return (
            {self.layout.to_scheme_index(index): x for index, x in entries.items()}
            if self.layout
            else entries
        )


def is_scheme(terms: Decomposition) -> bool:
    """Return whether `terms` is a `Scheme`, without importing that class, which imports NumPy."""
    return hasattr(terms, "permute_factors")


def infer_matrix_size(dimensions: Sequence[int]) -> tuple[int, int, int] | None:
    """Return the n, m, p for which `dimensions` is (nm, mp, pn), or None."""
    volume = isqrt(prod(dimensions))
    if len(dimensions) != 3 or volume > MAX_PRODUCT_ENTRIES:
        return None
    p, n, m = (volume // side for side in dimensions)
    return (n, m, p) if (n * m, m * p, p * n) == tuple(dimensions) else None


def generate_layouts(dimensions: Sequence[int], shape: Sequence[int], reordered: bool) -> Iterator[Layout]:
    """Yield each row- or column-major layout, the usual two first. `reordered` also permutes the factors."""
    if not (size := infer_matrix_size(shape)):
        return
    n, m, p = size
    for order in permutations(range(3)) if reordered else [(0, 1, 2)]:
        if tuple(dimensions[k] for k in order) != tuple(shape):
            continue
        for flips in product([False, True], repeat=3):
            rows = tuple(
                [j * height + i for i in range(height) for j in range(width)]
                if flip
                else range(height * width)
                for flip, (height, width) in zip(flips, [(n, m), (m, p), (p, n)], strict=True)
            )
            parts = [f"factors taken in the order {order}"] * (order != (0, 1, 2))
            parts += [
                f"{which} factor by columns"
                for which, flip in zip(["first", "second"], flips, strict=False)
                if flip
            ]
            yield Layout(
                order, rows, ", ".join([*parts, f"third factor {'plain' if flips[2] else 'transposed'}"])
            )


def generate_known_products(dimensions: Sequence[int], total: Mapping[Index, Scalar]) -> Iterator[Target]:
    """Yield the products with these `dimensions`. The sum `total` determines the polynomial modulus."""
    if len(dimensions) != 3:
        return
    if size := infer_matrix_size(dimensions):
        (n, m, p), element = size, matrix_multiplication(*size)
        for layout in generate_layouts(dimensions, dimensions, reordered=False):
            facts = {"product": "matrix", "size": list(size), "convention": layout.name}
            yield Target(element, f"the product of {n}x{m} and {m}x{p} matrices", facts, layout)
    a, b, c = dimensions
    entries: dict[Index, Scalar]
    facts = {"product": "polynomial", "size": list(dimensions)}
    if c == a + b - 1 and a * b <= MAX_PRODUCT_ENTRIES:
        entries = {(i, j, i + j): ONE for i in range(a) for j in range(b)}
        name = f"the product of polynomials of degrees {a - 1} and {b - 1}"
        yield Target(Tensor.build_unchecked(Space(dimensions), entries), name, facts)
    if a == b == c and 1 < a <= MAX_QUOTIENT_DEGREE:
        lower = [-total.get((1, a - 1, k), ZERO) for k in range(a)]
        if not list_symbols(lower):
            powers = [
                build_univariate([0] * k + [1]) % build_univariate([*lower, 1]) for k in range(2 * a - 1)
            ]
            entries = {
                (i, j, k): x for i in range(a) for j in range(a) for k, x in enumerate(powers[i + j].coeffs())
            }
            name = f"the product of polynomials modulo {format_univariate([*lower, ONE], 'X')}"
            yield Target(Tensor.build_unchecked(Space(dimensions), entries), name, facts, is_inferred=True)


def build_missing_target_error(shape: Any) -> InputError:
    return InputError(
        f"the sum of the terms, of shape {tuple(shape)}, is not a product that is recognised: pass --tensor "
        "(tensor=). The recognised products are those of matrices up to 64x64x64 and of polynomials"
    )
