"""Exact tensors of any order, with or without tied indices."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from math import prod
from operator import itemgetter
from typing import Any, Self

lazy import sympy

from quantics.algebra.matrices import compute_matrix_rank
from quantics.algebra.numbers import ZERO, map_distinct
from quantics.algebra.polynomials import Scalar, sum_by_key
from quantics.core import element as core
from quantics.core.flattening import build_compact_flattening
from quantics.core.space import Index, Space
from quantics.formatting.tensors import format_tensor
from quantics.objects.element import Element
from quantics.runtime.errors import InputError, format_value, validate_integer, validate_sequence
lazy from quantics.core.concise import reduce_to_concise
lazy from quantics.core.limits import check_entry_count
lazy from quantics.core.multilinear import (
    compute_direct_sum,
    contract_entries,
    group_entries,
    transform_element,
)
lazy from quantics.objects.array_input import MIN_PACKED_SIZE, read_array
lazy from quantics.objects.matrix_input import convert_to_matrix
lazy from quantics.objects.packed import PackedArray
lazy from quantics.objects.scalars import convert_to_scalar
lazy from quantics.objects.symbolic import convert_to_sympy
lazy from quantics.objects.symmetry import parse_tied_groups
lazy from quantics.parsing.decimals import Reading
lazy from quantics.parsing.kets import Kets
lazy from quantics.parsing.names import parse_variable_names
lazy from quantics.parsing.parser import parse_text


class Tensor(Element):
    """An exact array of any order.

    Parameters
    ----------
    data : array_like, str, dict, Tensor or Form
        Nested lists, an array of NumPy, SymPy or another library, kets, or a dict from indices to entries.
    shape : sequence of int, optional
        The shape, for kets or a dict. The default is the smallest that contains all indices.
    exact : bool, default False
        Take each float at its exact value. Otherwise it must be an integer, a short decimal or a fraction.

    Attributes
    ----------
    is_symmetric : bool
        Whether every permutation of the indices leaves the array unchanged.

    Methods
    -------
    outer, mode_product, transform
        Multiply. `T(u, v, None)` contracts, and `T[i, j, k]` is an entry.
    transpose, grouped, tied, form
        Permute indices; merge them; tie them; convert a symmetric array to its form.
    flattening, rank
        An unfolding as a matrix; the rank of a matrix.

    Examples
    --------
    >>> W = Tensor("|001> + |010> + |100>")
    >>> W.shape, W[0, 0, 1], W.form()
    ((2, 2, 2), 1, 3*x^2*y)
    """

    # The variables of the form that this came from, so that `form()` gives it back.
    variables: tuple[str, ...] | None = None

    def __init__(self, data: Any, *, shape: Sequence[int] | None = None, exact: bool = False) -> None:
        self.reading = Reading(exact, is_deferred=True)
        if isinstance(data, str):
            data = parse_text(data, reading=self.reading).value
            if not isinstance(data, Kets | list):
                raise InputError(
                    f"a Tensor is typed as kets or nested lists, got {format_value(data)}; use Form"
                )
        entries: Any
        if isinstance(data, Element):
            found, self.reading = data.shape, data.reading
            entries = vars(data).get("packed") or data.get_array_entries()
        elif isinstance(data, Kets):
            found, entries = data.shape, data.terms
        elif isinstance(data, Mapping) and not hasattr(data, "shape"):
            indices = [
                tuple(validate_integer("an index", k) for k in _convert_to_tuple(index)) for index in data
            ]
            entries = sum_by_key(
                zip(indices, (convert_to_scalar(x, self.reading) for x in data.values()), strict=True)
            )
            found = tuple(max(column) + 1 for column in zip(*indices, strict=False))
        else:
            found, entries = read_array(data, self.reading)
        entries = entries if isinstance(data, Element) else self.reading.finalize(entries)
        self.space = Space(found if shape is None else shape)
        self._store_entries(
            entries if shape is None or isinstance(entries, dict) else entries.build_entries()
        )
        for index in self.entries if shape is not None or isinstance(data, Mapping) else ():
            if len(index) != self.order or any(i >= n for i, n in zip(index, self.space.shape, strict=True)):
                raise InputError(f"the index {list(index)} does not fit the shape {self.space.shape}")

    @classmethod
    def from_array(cls, shape: Sequence[int], entries: Any, *readings: Reading) -> Self:
        """Build a tensor from a dict of nonzero `entries` or a packed array, without validation."""
        tensor = cls.build_unchecked(Space(shape), {})._store_entries(entries)
        for reading in readings:
            tensor.merge_reading(reading)
        return tensor

    def _store_entries(self, entries: dict[Index, Scalar] | PackedArray) -> Self:
        if isinstance(entries, dict):
            return super()._store_entries(entries)
        vars(self).pop("entries", None)
        self.packed, self.parameters, self.is_real = entries, (), True
        return self

    # A tensor stores one of `entries` and `packed`, and computes the other on demand.
    @cached_property
    def entries(self) -> dict[Index, Scalar]:  # type: ignore[override]
        return vars(self)["packed"].build_entries()

    @cached_property
    def packed(self) -> PackedArray | None:
        """The array, or None if indices are tied or the entries are not short rationals."""
        return PackedArray.from_entries(self.shape, self.entries) if self.space.is_asymmetric else None

    @property
    def prefers_packed(self) -> bool:
        return "packed" in vars(self) or len(self.entries) >= MIN_PACKED_SIZE

    def _compute_packed(self, operation: Callable[..., Any], *others: Tensor) -> Any:
        operands = (self, *others)
        if any(x.prefers_packed for x in operands) and all(x.packed for x in operands):
            return operation(*(x.packed for x in operands))
        return None

    def tied(self, symmetric: Any) -> Tensor:
        """The same array in the space whose tied indices are `symmetric`: true, false or groups."""
        groups = parse_tied_groups(symmetric, self.shape)
        if len(groups) == self.order and self.space.is_asymmetric:
            return self
        entries = self.get_array_entries()
        space = Space([self.shape[group[0]] for group in groups], [len(group) for group in groups])
        for group in groups:
            # A transposition and a full cycle generate all permutations.
            for cycle in [group[:2], group][: len(group) - 1]:
                images = dict(pairwise([*cycle, cycle[0]]))
                permute = itemgetter(*(images.get(axis, axis) for axis in range(self.order)))
                for index, value in entries.items():
                    if (other := entries.get(permute(index), ZERO)) is not value and other != value:
                        raise InputError(
                            f"the array is not symmetric in the indices {group}: entry {list(index)} is "
                            f"{format_value(value)}, but entry {list(permute(index))} is "
                            f"{format_value(other)}"
                        )
        axes = [axis for group in groups for axis in group]
        free = {space.sort([index[axis] for axis in axes]): value for index, value in entries.items()}
        return Tensor.build_unchecked(space, free, axes).merge_reading(self.reading)

    @property
    def is_symmetric(self) -> bool:
        try:
            return self.space.is_symmetric or self.tied(True).space.is_symmetric
        except InputError:
            return False

    def form(self, variables: Any = None) -> Any:
        """The homogeneous polynomial of a symmetric tensor (eq. 3)."""
        symmetric = self if self.space.is_symmetric else self.tied(True)
        if variables is None and self.variables and len(self.variables) == self.shape[0]:
            variables = self.variables
        names = None if variables is None else parse_variable_names(variables)
        return core.build_form(symmetric.space, symmetric.entries, names).merge_reading(self.reading)

    def __getitem__(self, index: Any) -> Scalar:
        index = _convert_to_tuple(index)
        if len(index) != self.order:
            raise InputError(f"the index must have {self.order} numbers, got {format_value(index)}")
        index = [
            validate_integer("an index", i, -n, n - 1) % n for i, n in zip(index, self.shape, strict=True)
        ]
        return self.get_entry(tuple(index[axis] for axis in self.axes))

    __iter__ = None

    def align_with(self, other: Any) -> tuple[Any, Any]:
        other = other if isinstance(other, Tensor) else Tensor(other)
        if self.shape != other.shape:
            raise InputError(f"the shapes must agree, got {self.shape} and {other.shape}")
        if self.space == other.space and self.axes == other.axes:
            return self, other
        return self.tied(False), other.tied(False)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tensor):
            return NotImplemented
        return self.shape == other.shape and Element.has_same_entries(*self.align_with(other))

    def __hash__(self) -> int:
        return hash((self.shape, frozenset(self.entries.values())))

    def outer(self, other: Any) -> Tensor:
        """The outer product (eq. 1), whose order is the sum of the two."""
        other = Tensor(other)
        if not (entries := self._compute_packed(lambda a, b: a.contract(b, [], []), other)):
            first, second = self.get_array_entries(), other.entries
            check_entry_count(len(first) * len(second))
            entries = {i + j: a * b for i, a in first.items() for j, b in second.items()}
        return Tensor.from_array(self.shape + other.shape, entries, self.reading, other.reading)

    def kronecker(self, other: Any) -> Tensor:
        """The Kronecker product, which keeps the order and multiplies the dimensions."""
        other, d = Tensor(other), self.order
        if other.order != d:
            raise InputError(f"a Kronecker product needs equal orders, got {d} and {other.order}")
        return self.outer(other).grouped([(k, d + k) for k in range(d)])

    def direct_sum(self, other: Any) -> Tensor:
        other = Tensor(other)
        return compute_direct_sum(self.tied(False), other).merge_reading(other.reading)

    def grouped(self, groups: Sequence[Sequence[int]]) -> Tensor:
        """Each group of indices merged into one, its last member running fastest."""
        shape, kind = self.shape, "lists of indices"
        groups = [
            [self._validate_axis(a) for a in validate_sequence("groups", group, kind)]
            for group in validate_sequence("groups", groups, kind)
        ]
        if sorted(axis for group in groups for axis in group) != list(range(self.order)):
            raise InputError(
                f"each of the indices 0 to {self.order - 1} must be named once, got {format_value(groups)}"
            )
        entries = self._compute_packed(lambda array: array.group_axes(groups))
        entries = entries or group_entries(self.get_array_entries(), shape, groups)
        sides = [prod(shape[axis] for axis in group) for group in groups]
        return Tensor.from_array(sides, entries, self.reading)

    def transpose(self, *axes: int) -> Tensor:
        return self.grouped([[axis] for axis in axes or reversed(range(self.order))])

    def flattening(self, rows: Any) -> Tensor:
        """The matrix whose rows run over one index, or over several."""
        chosen = [self._validate_axis(axis) for axis in _convert_to_tuple(rows)]
        return self.grouped([chosen, [axis for axis in range(self.order) if axis not in chosen]])

    def rank(self) -> int:
        """The rank of a matrix, such as a flattening or a catalecticant. `qu.rank` takes any order."""
        if self.order != 2 or self.parameters:
            raise InputError(
                f"the method rank needs a matrix of numbers, got a {self.describe()}; use qu.rank"
            )
        return (
            compute_matrix_rank(build_compact_flattening(self, [1, 0][: len(self.space.degrees)]))
            if self
            else 0
        )

    def mode_product(self, other: Any, mode: int, other_mode: int | None = None) -> Any:
        """The paper's mode-p inner product: the sum over index `mode` of both arrays, counted from 0."""
        other = Tensor(other)
        p, q = (
            self._validate_axis(mode),
            other._validate_axis(min(mode, other.order - 1) if other_mode is None else other_mode),
        )
        if self.shape[p] != other.shape[q]:
            raise InputError(
                f"the summed indices must have one size, got {self.shape[p]} and {other.shape[q]}"
            )
        entries = self._compute_packed(lambda a, b: a.contract(b, [p], [q]), other)
        entries = entries or contract_entries(self.get_array_entries(), p, other.entries, q)
        shape = self.shape[:p] + self.shape[p + 1 :] + other.shape[:q] + other.shape[q + 1 :]
        return (
            Tensor.from_array(shape, entries, self.reading, other.reading) if shape else entries.get((), ZERO)
        )

    def transform(self, *matrices: Any) -> Tensor:
        """The multilinear product (eq. 2), with one matrix, or None, for each factor."""
        reading = Reading()
        maps = [None if matrix is None else convert_to_matrix(matrix, reading) for matrix in matrices]
        if len(maps) == self.order and (packed := self._compute_packed(lambda array: array.transform(maps))):
            return self.with_dimensions(packed.shape, {})._store_entries(packed).merge_reading(reading)
        return transform_element(
            self if len(maps) == len(self.space.degrees) else self.tied(False), maps
        ).merge_reading(reading)

    def __call__(self, *vectors: Any) -> Any:
        """The multilinear map: a vector for each of the first indices, or None to leave one open."""
        validate_integer("the number of vectors", len(vectors), maximum=self.order)
        result: Any = self
        for mode in reversed(range(len(vectors))):
            result = result if vectors[mode] is None else result.mode_product(vectors[mode], mode, 0)
        return result

    def concise(self) -> tuple[Tensor, list[Tensor]]:
        """The smallest core, and the matrices with `core.transform(*matrices) == self`."""
        reduction = reduce_to_concise(self)
        sides = zip(reduction.embeddings, self.space.dimensions, strict=True)
        return reduction.core, [Tensor(matrix or {(i, i): 1 for i in range(n)}) for matrix, n in sides]

    def _validate_axis(self, axis: Any) -> int:
        return validate_integer("an index of the tensor", axis, maximum=self.order - 1)

    def to_sympy(self) -> Any:
        """A SymPy matrix for order 2, else a SymPy array."""
        check_entry_count(prod(self.shape))
        scalars = list(map(self.get_array_entries().get, Space(self.shape).generate_indices(), repeat(ZERO)))
        values = map_distinct(lambda scalar: convert_to_sympy(scalar, self.reading), scalars)
        return sympy.Matrix(*self.shape, values) if self.order == 2 else sympy.Array(values, self.shape)

    def describe(self) -> str:
        size = "x".join(map(str, self.shape)) if self.order <= 12 else f"order-{self.order}"
        noun = {1: "vector", 2: "matrix"}.get(self.order, "tensor")
        if self.space.is_asymmetric:
            return f"vector of length {size}" if self.order == 1 else f"{size} {noun}"
        if self.space.is_symmetric:
            return f"symmetric {size} {noun}"
        groups = [str(self.axes[span]) for span in self.space.spans if span.stop - span.start > 1]
        return f"{size} {noun}, symmetric in the indices {' and '.join(groups)}"

    def format_text(self, latex: bool = False, max_terms: int | None = None) -> str:
        return format_tensor(self.shape, self.get_array_entries(), latex, max_terms)


def _convert_to_tuple(index: Any) -> tuple[Any, ...]:
    return tuple(index) if isinstance(index, tuple | list) else (index,)
