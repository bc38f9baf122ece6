"""An exact sum of terms of rank one (eq. 4) as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from quantics.algebra.base_field import REAL, Field, FiniteField
from quantics.algebra.matrices import Rows
from quantics.algebra.numbers import map_distinct
from quantics.algebra.polynomials import GENERATOR_NAME, make_symbol, substitute_symbols
from quantics.core.element import Element, build_untied_array
from quantics.core.expansion import expand_summands
from quantics.core.public_classes import get_public_class
from quantics.core.residues import reduce_element
from quantics.core.space import Space, repeat_by_degree
from quantics.core.terms import RootSum, Summand, Term
from quantics.runtime.documented import Documented
from quantics.runtime.errors import InputError, format_value


class Decomposition(Documented):
    # The zero of the space, which determines whether the sum is a form or a tensor.
    frame: Element
    summands: tuple[Summand, ...]
    # The finite field in which the terms are added, or None in characteristic 0.
    field: FiniteField | None = None

    @classmethod
    def build_unchecked(cls, template: Element, summands: Iterable[Summand]) -> Self:
        """Build a decomposition from exact `summands` in the space of `template`, without validation."""
        decomposition = cls.__new__(cls)
        decomposition.frame, decomposition.summands = template.with_entries({}), tuple(summands)
        return decomposition

    def with_summands(self, template: Element, summands: Iterable[Summand]) -> Any:
        """Other `summands`, in the space of `template`, that are added in the same field as these."""
        other = build_decomposition(template, summands)
        other.field = self.field
        return other

    @property
    def space(self) -> Space:
        return self.frame.space

    def __len__(self) -> int:
        return sum(map(len, self.summands))

    def expand(self) -> Any:
        """The sum of the terms, as a form or a tensor."""
        total = self.frame.with_entries(expand_summands(self.space, self.summands))
        return total if self.field is None else reduce_element(total, self.field)

    def convert_to_field(self, field: Field) -> Any:
        """The terms with their coefficients reduced in a finite `field`, without those that become zero.

        A field of characteristic 0 leaves them as they are. Raises InputError if a coefficient has no image.
        """
        if self.field is not None and not self.field.is_subfield_of(field):
            raise InputError(f"terms over {self.field} have no image over {field}")
        if not isinstance(field, FiniteField):
            return self
        # Conway polynomials are compatible: this power of the larger generator is the smaller one.
        exponent = (field.size - 1) // ((self.field or field).size - 1)
        embedding = {GENERATOR_NAME: make_symbol(GENERATOR_NAME) ** exponent}

        def convert_scalar(scalar: Any) -> Any:
            if not field.contains(scalar):
                raise InputError(f"the coefficient {format_value(scalar)} of a term is not in {field}")
            return field.reduce(scalar if exponent == 1 else substitute_symbols(scalar, embedding))

        terms = (
            Term(convert_scalar(term.weight), [map_distinct(convert_scalar, v) for v in term.vectors])
            for term in self.terms()
        )
        converted = build_decomposition(
            self.frame, (t for t in terms if t.weight and all(map(any, t.vectors)))
        )
        converted.field = field
        return converted

    def terms(self) -> list[Term]:
        """The individual terms. Each conjugate term has its own number field."""
        return [term for s in self.summands for term in (s.terms() if isinstance(s, RootSum) else [s])]

    @property
    def fits_space(self) -> bool:
        """Whether the vectors of every term have the dimensions of the space."""
        return all(tuple(map(len, summand.vectors)) == self.space.dimensions for summand in self.summands)

    def list_scalars(self) -> list[Any]:
        """The numbers that occur in the terms. Zeros and ones may be omitted."""
        return [x for summand in self.summands for x in summand.list_scalars()]

    def list_root_sums(self) -> list[RootSum]:
        return [summand for summand in self.summands if isinstance(summand, RootSum)]

    @property
    def is_real(self) -> bool:
        """Whether every weight and vector is real as it is written."""
        root_sums = self.list_root_sums()
        return all(map(REAL.contains, self.list_scalars())) and all(summand.is_real for summand in root_sums)

    def apply_matrices(self, matrices: Sequence[Rows | None], template: Element) -> Any:
        """The image under one matrix for each factor, in the space of `template`."""
        return self.with_summands(template, [summand.apply_matrices(matrices) for summand in self.summands])

    def untie_indices(self) -> Any:
        """The same terms, as a decomposition of the plain array."""

        def repeat_vectors(vectors: Sequence[Any]) -> Any:
            copies = repeat_by_degree(vectors, self.space.degrees)
            return self.frame.permute_to_array_order(copies)

        summands = [replace(s, vectors=repeat_vectors(s.vectors)) for s in self.summands]
        return self.with_summands(build_untied_array(self.frame), summands)

    def format_text(self, latex: bool = False, max_terms: int | None = None) -> str:
        return f"with {len(self)} terms in {self.space}"


def build_decomposition(template: Element, summands: Iterable[Summand]) -> Any:
    return get_public_class(Decomposition).build_unchecked(template, summands)
