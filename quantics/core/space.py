"""The one kind of space: a product of symmetric powers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, combinations_with_replacement, product
from math import comb, prod
from typing import Any

from quantics.runtime.documented import Documented
from quantics.runtime.errors import InputError, format_value, validate_integer, validate_sequence

Index = tuple[int, ...]

MAX_ORDER = 5_000
MAX_DIMENSION = 10**9
MAX_DENSE_ENTRIES = 200_000_000
MAX_ARRAY_ORDER = 64


@dataclass(frozen=True, init=False)
class Space(Documented):
    """A product of symmetric powers: arrays that are symmetric in the copies of each factor.

    Parameters
    ----------
    dimensions : sequence of int, or str
        The dimension of each factor, or text such as "4x4x4", "3^4" (ternary quartics) or "5x3^2".
    degrees : sequence of int, optional
        The number of copies of each factor. The default, all 1, is the asymmetric case. A single factor is
        the symmetric case (forms), and anything between is partial symmetry.

    Attributes
    ----------
    dimensions, degrees : tuple of int
        The arguments.
    shape, order : tuple of int, int
        Those of an array of the space.
    dimension, term_dimension : int
        The dimension of the space, and that of the cone of its tensors of rank one.
    is_symmetric, is_asymmetric : bool
        Whether there is one factor, and whether every degree is 1.

    Examples
    --------
    >>> print(Space((4, 4, 4)), Space((3,), degrees=(4,)), Space((5, 3), degrees=(1, 2)), sep=", ")
    4x4x4, 3^4, 5x3^2
    >>> Space((3,), degrees=(4,)).dimension
    15
    """

    dimensions: tuple[int, ...]
    degrees: tuple[int, ...]

    def __init__(self, dimensions: Iterable[int] | str, degrees: Iterable[int] | None = None) -> None:
        if isinstance(dimensions, str) and degrees is None:
            dimensions, degrees = _split_notation(dimensions)
        sides = _validate_positive_integers("dimensions", dimensions, MAX_DIMENSION)
        powers = (
            (1,) * len(sides)
            if degrees is None
            else _validate_positive_integers("degrees", degrees, MAX_ORDER)
        )
        if not sides:
            raise InputError("dimensions must hold at least one number, got none")
        if len(powers) != len(sides):
            raise InputError(f"degrees must hold one number for each of the dimensions {sides}, got {powers}")
        validate_integer("the order (the sum of the degrees)", sum(powers), maximum=MAX_ORDER)
        object.__setattr__(self, "dimensions", sides)
        object.__setattr__(self, "degrees", powers)

    @cached_property
    def factors(self) -> tuple[tuple[int, int], ...]:
        """The pairs (dimension, degree)."""
        return tuple(zip(self.dimensions, self.degrees, strict=True))

    @cached_property
    def order(self) -> int:
        return sum(self.degrees)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The shape of the arrays, with the copies of a factor side by side."""
        return tuple(repeat_by_degree(self.dimensions, self.degrees))

    @cached_property
    def dimension(self) -> int:
        """The number of free entries."""
        return count_monomials(self.dimensions, self.degrees)

    @property
    def term_dimension(self) -> int:
        """The dimension of the cone of tensors of rank one."""
        return 1 + sum(n - 1 for n in self.dimensions)

    @cached_property
    def is_asymmetric(self) -> bool:
        return self.order == len(self.degrees)

    @property
    def is_symmetric(self) -> bool:
        return len(self.degrees) == 1

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """For each factor, the slice of an index that its copies occupy."""
        return tuple(
            slice(end - d, end) for end, d in zip(accumulate(self.degrees), self.degrees, strict=True)
        )

    def generate_indices(self) -> Iterator[Index]:
        """One index for each free entry: the one that is sorted within each factor."""
        return generate_sorted_indices(self.dimensions, self.degrees)

    def sort(self, index: Sequence[int]) -> Index:
        """The sorted index of the same free entry."""
        result: list[int] = []
        for span in self.spans:
            result += sorted(index[span])
        return tuple(result)

    def compute_multiplicity(self, index: Index) -> int:
        """The number of array entries that equal the one at `index` by symmetry: the multinomial of eq. 3."""
        return prod([compute_multinomial(count_repeats(index[span])) for span in self.spans])

    def __str__(self) -> str:
        return "x".join(str(n) if d == 1 else f"{n}^{d}" for n, d in self.factors)

    def __repr__(self) -> str:
        degrees = "" if self.is_asymmetric else f", degrees={self.degrees}"
        return f"Space({self.dimensions}{degrees})"

    def _repr_latex_(self) -> str:
        powers = (("" if d == 1 else f"S^{{{d}}}") + rf"\mathbb{{K}}^{{{n}}}" for n, d in self.factors)
        return "$" + r" \otimes ".join(powers) + "$"


def convert_to_space(space: Any) -> Space:
    """A Space from itself, from a tuple of dimensions, or from text such as "4x4x4" or "5x3^2"."""
    if isinstance(getattr(space, "space", None), Space):
        raise InputError(
            f"this question is about a whole space: pass the attribute space, here {space.space}"
        )
    return space if isinstance(space, Space) else Space(space)


def _split_notation(space: str) -> tuple[list[int], list[int]]:
    """The dimensions and the degrees in the text that `str` gives for a space."""
    plain = space.lower().replace("**", "^").translate(str.maketrans("x×*,⊗()[]", " " * 9))
    factors = [word.split("^") for word in plain.split()]
    if not all(len(factor) <= 2 and all(n.isdecimal() and len(n) < 20 for n in factor) for factor in factors):
        raise InputError(
            f"a space is written like 4x4x4, 3^4 (ternary quartics) or 5x3^2, got {format_value(space)}"
        )
    return [int(f[0]) for f in factors], [int(f[1]) if f[1:] else 1 for f in factors]


def check_dense_size(shape: Sequence[int]) -> None:
    if len(shape) > MAX_ARRAY_ORDER or prod(shape) > MAX_DENSE_ENTRIES:
        raise InputError(
            f"a dense array of shape {format_value(tuple(shape))} is past the limit of "
            f"{MAX_DENSE_ENTRIES:,} entries and {MAX_ARRAY_ORDER} indices"
        )


def generate_sorted_indices(dimensions: Sequence[int], degrees: Sequence[int]) -> Iterator[Index]:
    """The indices that are sorted within each factor, in lexicographic order. A degree may be zero."""
    if max(degrees, default=0) <= 1:
        return product(*[range(n) for n, d in zip(dimensions, degrees, strict=True) if d])
    if len(degrees) == 1:
        # `product` would store all indices before it yields the first.
        return combinations_with_replacement(range(dimensions[0]), degrees[0])
    parts = (combinations_with_replacement(range(n), d) for n, d in zip(dimensions, degrees, strict=True))
    return (sum(part, ()) for part in product(*parts))


def count_repeats(values: Index) -> Iterable[int]:
    """How often each distinct value occurs. A `Counter` repays its construction only for many values."""
    return map(values.count, distinct) if len(distinct := set(values)) < 10 else Counter(values).values()


def compute_multinomial(counts: Iterable[int]) -> int:
    counts = list(counts)
    return prod(map(comb, accumulate(counts), counts))


def _validate_positive_integers(name: str, values: Any, maximum: int) -> tuple[int, ...]:
    if type(values) in (tuple, list) and all(type(n) is int and 0 < n <= maximum for n in values):
        return tuple(values)
    values = validate_sequence(name, values, "a tuple of whole numbers", MAX_ORDER)
    return tuple(validate_integer(f"each of the {name}", value, 1, maximum) for value in values)


@lru_cache(maxsize=256)
def normalize_space(space: Space) -> Space:
    """The same space without its factors of dimension 1, and with the others in ascending order."""
    factors = sorted(factor for factor in space.factors if factor[0] > 1) or [(1, 1)]
    return Space(*zip(*factors, strict=True))


def count_monomials(dimensions: Sequence[int], degrees: Sequence[int]) -> int:
    """The number of indices that `generate_sorted_indices` yields."""
    return prod([comb(n + d - 1, d) for n, d in zip(dimensions, degrees, strict=True) if d])


def repeat_by_degree(items: Iterable[Any], degrees: Iterable[int]) -> list[Any]:
    """One item for each copy of a factor, from one for each factor."""
    return [item for item, degree in zip(items, degrees, strict=True) for _ in range(degree)]
