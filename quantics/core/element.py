"""A point of a space as plain data: its nonzero free entries."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, product
from math import prod
from operator import itemgetter
from typing import Any, Self

from flint import fmpq

from quantics.algebra.numbers import ZERO, is_real
from quantics.algebra.polynomials import Scalar, get_polynomial_terms, list_symbols
from quantics.core.limits import ENTRY_LIMIT, check_entry_count
from quantics.core.names import generate_variable_names, validate_name
from quantics.core.public_classes import get_public_class
from quantics.core.space import Index, Space
from quantics.runtime.documented import Documented
from quantics.runtime.errors import InputError, format_value

# The cached attributes that depend on the entries, here and in the subclasses.
_DERIVED_NAMES = frozenset(
    {"parameters", "is_real", "is_sparse", "polynomial", "packed", "_expanded_entries"}
)


class Element(Documented):
    """`entries` maps each index that is sorted within every factor to the array's entry there, if not zero.

    Elements are never changed after they are built.
    """

    space: Space
    entries: dict[Index, Scalar]
    _axes: tuple[int, ...] | None = None

    @classmethod
    def build_unchecked(
        cls, space: Space, entries: Mapping[Index, Scalar], axes: Sequence[int] | None = None
    ) -> Self:
        """Build an element from exact scalars at sorted indices, without validation."""
        element = cls.__new__(cls)
        element.space, element._axes = space, None if axes is None else tuple(axes)
        element.entries = _copy_nonzero_entries(entries)
        return element

    def with_entries(self, entries: Mapping[Index, Scalar]) -> Self:
        """A copy with other `entries`, and the same space, variables and axes."""
        other = object.__new__(type(self))
        other.__dict__ = {name: value for name, value in vars(self).items() if name not in _DERIVED_NAMES}
        other.entries = _copy_nonzero_entries(entries)
        return other

    def with_dimensions(self, dimensions: tuple[int, ...], entries: Mapping[Index, Scalar]) -> Self:
        """A copy with other `dimensions` and `entries`, and the same degrees."""
        other = self.with_entries(entries)
        other.space = Space(dimensions, self.space.degrees)
        return other

    @property
    def axes(self) -> tuple[int, ...]:
        """For each position in a key of `entries`, the corresponding axis of the user's array."""
        return self._axes or tuple(range(self.space.order))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.permute_to_array_order(self.space.shape) if self._axes else self.space.shape

    @property
    def order(self) -> int:
        return self.space.order

    def permute_to_array_order(self, items: Any) -> tuple[Any, ...]:
        return tuple(item for _, item in sorted(zip(self.axes, items, strict=True), key=lambda pair: pair[0]))

    def get_entry(self, index: Index) -> Scalar:
        """The entry at an index, sorted or not, that lists the factors in the order of the space."""
        return self.entries.get(index if self.space.is_asymmetric else self.space.sort(index), ZERO)

    def get_array_entries(self) -> dict[Index, Scalar]:
        """Every nonzero entry of the user's array, the symmetric copies included."""
        return self.entries if self.space.is_asymmetric else self._expanded_entries

    @cached_property
    def _expanded_entries(self) -> dict[Index, Scalar]:
        if prod(self.space.shape) > ENTRY_LIMIT.get():
            check_entry_count(sum(map(self.space.compute_multiplicity, self.entries)))
        spans, positions = self.space.spans, self.permute_to_array_order(range(self.order))
        expanded: dict[Index, Scalar] = {}
        # Indices with the same multiplicities, once they are sorted by those, have the same permutations.
        orderings: dict[Index, list[Any]] = {}
        for key, value in self.entries.items():
            index = sum((tuple(sorted(key[span], key=key[span].count)) for span in spans), ())
            pattern = tuple(map(index.index, index))
            if pattern not in orderings:
                copies = (
                    sum(parts, ())
                    for parts in product(*(_generate_multiset_permutations(pattern[s]) for s in spans))
                )
                orderings[pattern] = [itemgetter(*map(copy.__getitem__, positions)) for copy in copies]
            for ordering in orderings[pattern]:
                expanded[ordering(index)] = value
        return expanded

    def has_same_entries(self, other: Element) -> bool:
        """Whether the spaces and the entries agree, whatever the names of the variables."""
        return self.space == other.space and (self.entries is other.entries or self.entries == other.entries)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return list_symbols(self.entries.values())

    @cached_property
    def is_sparse(self) -> bool:
        """Whether at most a quarter of the free entries are not zero."""
        return 4 * len(self.entries) <= self.space.dimension

    @cached_property
    def is_real(self) -> bool:
        irrational = (value for value in self.entries.values() if type(value) is not fmpq)
        return all(is_real(c) for value in irrational for c in get_polynomial_terms(value).values())

    def __bool__(self) -> bool:
        return bool(self.entries)

    def describe(self) -> str:
        """The kind of element, in a few words."""
        return f"element of {self.space}"

    def format_text(self, latex: bool = False, max_terms: int | None = None) -> str:
        """The element as text, truncated after about `max_terms` terms."""
        return str(dict(sorted(self.entries.items())[:max_terms]))

    def __str__(self) -> str:
        return self.format_text()

    def __repr__(self) -> str:
        return self.format_text(max_terms=60)


class FormElement(Element):
    """An element of a symmetric space that stands for a homogeneous polynomial in `variables` (eq. 3)."""

    variables: tuple[str, ...]

    @classmethod
    def build_unchecked(cls, space: Space, entries: Mapping[Index, Scalar], variables: Any = None) -> Self:
        """Build a form from the free entries of its symmetric tensor. `variables` is a sequence of names."""
        form, (n,) = super().build_unchecked(space, entries), space.dimensions
        if variables is None:
            variables = generate_variable_names(n, form.parameters)
        form.variables = tuple(map(validate_name, variables))
        if len(form.variables) != n or len(set(form.variables) - set(form.parameters)) != n:
            raise InputError(
                f"variables must be {n} distinct names that are not parameters, got {format_value(variables)}"
            )
        return form

    @property
    def degree(self) -> int:
        return self.space.order

    def with_entries(self, entries: Mapping[Index, Scalar]) -> Self:
        other = super().with_entries(entries)
        if conflicts := set(other.parameters) & set(other.variables):
            raise InputError(f"{min(conflicts)} cannot be both a variable and a parameter")
        return other

    def with_dimensions(self, dimensions: tuple[int, ...], entries: Mapping[Index, Scalar]) -> Self:
        variables = self.variables if dimensions == self.space.dimensions else None
        return self.build_unchecked(Space(dimensions, self.space.degrees), entries, variables)


def build_tensor(space: Space, entries: Mapping[Index, Scalar], axes: Sequence[int] | None = None) -> Any:
    return get_public_class(Element).build_unchecked(space, entries, axes)


def build_form(space: Space, entries: Mapping[Index, Scalar], variables: Any = None) -> Any:
    return get_public_class(FormElement).build_unchecked(space, entries, variables)


def build_zero_element(space: Space) -> Any:
    """The zero form of a symmetric space, or the zero tensor of any other."""
    return build_form(space, {}) if space.is_symmetric and space.order > 1 else build_tensor(space, {})


def build_untied_array(element: Element) -> Any:
    """The same array as an element of the space with no tied indices."""
    array = build_tensor(Space(element.shape), {})
    array.entries = element.get_array_entries()
    return array


def _copy_nonzero_entries(entries: Mapping[Index, Scalar]) -> dict[Index, Scalar]:
    # A plain copy hashes no index again.
    return dict(entries) if all(entries.values()) else dict(compress(entries.items(), entries.values()))


def _generate_multiset_permutations(items: Index) -> Iterator[Index]:
    """The distinct orderings of a multiset, in descending lexicographic order."""
    current = sorted(items, reverse=True)
    while True:
        yield tuple(current)
        k = j = len(current) - 1
        while k and current[k - 1] <= current[k]:
            k -= 1
        if not k:
            return
        while current[j] >= current[k - 1]:
            j -= 1
        current[k - 1], current[j] = current[j], current[k - 1]
        current[k:] = current[: k - 1 : -1]
