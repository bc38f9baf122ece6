"""Exact sums of terms of rank one (eq. 4)."""

from collections.abc import Sequence
from typing import Any, Self

from quantics.algebra.matrices import transpose_matrix
from quantics.algebra.numbers import ZERO
from quantics.core import decomposition as core
from quantics.core.space import Space
from quantics.core.terms import Term
from quantics.objects.element import Element
from quantics.runtime.errors import InputError, format_value, validate_sequence
lazy from quantics.formatting.notebook import format_display_latex
lazy from quantics.formatting.terms import format_summands
lazy from quantics.objects.approximation import approximate_terms
lazy from quantics.objects.array_input import read_array_entries
lazy from quantics.objects.form import Form
lazy from quantics.objects.matrix_input import convert_to_matrix
lazy from quantics.objects.symbolic_terms import convert_summands_to_sympy
lazy from quantics.objects.tensor import Tensor
lazy from quantics.parsing.decimals import Reading
lazy from quantics.parsing.field_names import parse_field
lazy from quantics.parsing.names import parse_variable_names


class Decomposition(core.Decomposition):
    """A weighted sum of terms of rank one.

    Parameters
    ----------
    factors : sequence of matrices
        One matrix for each factor, with one column for each term.
    weights : sequence of numbers, optional
        One weight for each term. The default is 1.
    degrees : sequence of int, optional
        How often each factor is repeated. With a single factor, the sum is a form.
    variables : str or sequence of names, optional
        The variables of that form.
    field : str, optional
        A finite field, such as "GF(2)", in which the terms are reduced and added.
    exact : bool, default False
        Take each float at its exact value, even where the data looks rounded.

    Attributes
    ----------
    space : Space
        The space of the sum.
    field : str or None
        The finite field in which the terms are added, if any.
    is_real : bool
        Whether every term is real.
    remark, stop_reason : str
        For a result of `decompose`, whether it is proved shortest and why the search ended.

    Methods
    -------
    of_terms, of_powers
        Construct from terms, or from linear forms.
    expand, terms, numeric
        The exact sum; the terms one by one; floating-point `weights, factors`.
    subs, untie_indices, convert_to_field
        Give values to parameters; forget the symmetry; change the field.
    to_sympy, format_text
        Convert.

    Examples
    --------
    >>> Decomposition([[[1, 1], [1, -1]]], weights=["1/2", "1/2"], degrees=[3]).expand()
    x^3 + 3*x*y^2
    """

    frame: Element
    # A line printed under the sum, such as whether it is proved shortest.
    remark: str = ""
    # Why the search that found the terms ended, if they come from one.
    stop_reason: str | None = None

    def __init__(
        self,
        factors: Sequence[Any],
        weights: Any = None,
        *,
        degrees: Sequence[int] | None = None,
        variables: Any = None,
        field: str | None = None,
        exact: bool = False,
    ) -> None:
        reading = Reading(exact)
        matrices = [
            convert_to_matrix(factor, reading)
            for factor in validate_sequence("factors", factors, "a list of matrices")
        ]
        space = Space([len(matrix) for matrix in matrices], degrees)
        counts = [len(matrix[0]) for matrix in matrices]
        shape, scales = read_array_entries([1] * counts[0] if weights is None else weights, reading)
        if len(set(counts)) > 1 or shape != (counts[0],):
            raise InputError(
                f"each term needs a column in every factor and a weight, "
                f"got {counts} columns and {shape} weights"
            )
        if variables is not None and not space.is_symmetric:
            raise InputError(f"variables belongs to a sum of powers, but the terms lie in {space}")
        if variables is not None:
            variables = parse_variable_names(variables)
        is_form = space.is_symmetric and (space.order > 1 or variables is not None)
        self.frame = (
            Form.build_unchecked(space, {}, variables) if is_form else Tensor.build_unchecked(space, {})
        ).merge_reading(reading)
        columns = zip(*map(transpose_matrix, matrices), strict=True)
        self.summands = tuple(Term(scales.get((k,), ZERO), vectors) for k, vectors in enumerate(columns))
        if field is not None:
            converted = self.convert_to_field(parse_field(field))
            self.summands, self.field = converted.summands, converted.field

    @classmethod
    def of_terms(cls, terms: Sequence[Sequence[Any]], weights: Any = None) -> Self:
        """From a list of terms, each a list of vectors."""
        terms = [
            validate_sequence("each term", term, "a list of vectors")
            for term in validate_sequence("terms", terms, "a list")
        ]
        if not terms or len({len(term) for term in terms}) > 1:
            raise InputError(f"terms must be lists of equally many vectors, got {format_value(terms)}")
        return cls([Tensor(list(vectors)).transpose() for vectors in zip(*terms, strict=True)], weights)

    @classmethod
    def of_powers(
        cls, linear_forms: Sequence[Any], degree: int, weights: Any = None, variables: Any = None
    ) -> Self:
        """From linear forms, each raised to the degree.

        >>> Decomposition.of_powers(["x + y", "x - y", "x"], 3, ["1/2", "1/2", -2]).expand()
        -x^3 + 3*x*y^2
        """
        forms = [
            Form(form, variables)
            for form in validate_sequence("linear_forms", linear_forms, "a list of forms")
        ]
        if not forms or any(form.degree != 1 for form in forms):
            raise InputError(f"linear_forms must be forms of degree 1, got {format_value(linear_forms)}")
        names = sum(forms[1:], forms[0]).variables
        columns = [[Form(form, names).get_entry((k,)) for form in forms] for k in range(len(names))]
        return cls([columns], weights, degrees=[degree], variables=names)

    def untie_indices(self) -> Any:
        terms = super().untie_indices()
        terms.frame.reading = self.frame.reading
        return terms

    def __add__(self, other: Decomposition) -> Decomposition:
        if not isinstance(other, Decomposition):
            return NotImplemented
        if _get_layout(self.frame) != _get_layout(other.frame):
            raise InputError(f"the spaces and variables must agree, got {self.space} and {other.space}")
        if self.field != other.field:
            fields = [terms.field or "characteristic 0" for terms in (self, other)]
            raise InputError(f"the fields must agree, got {fields[0]} and {fields[1]}")
        return self.with_summands(self.frame, self.summands + other.summands)

    def subs(self, values: Any = None, /, **named: Any) -> Decomposition:
        """Give values to parameters."""
        terms = self.terms()
        flat = [x for term in terms for x in term.list_scalars()]
        filled = Tensor(flat or [0]).subs(values, **named)
        stream = (filled.get_entry((k,)) for k in range(len(flat)))
        result = self.with_summands(
            self.frame, [Term(next(stream), [[next(stream) for _ in v] for v in t.vectors]) for t in terms]
        )
        return result.convert_to_field(self.field) if self.field else result

    def numeric(self, digits: int | None = None) -> tuple[Any, list[Any]]:
        """The weights, and one matrix for each index of the array: NumPy's, or mpmath's with `digits`."""
        return approximate_terms(self.untie_indices(), digits)

    def to_sympy(self) -> Any:
        """For a form, the unexpanded sum. For a tensor, a list of (weight, column vectors)."""
        return convert_summands_to_sympy(self if isinstance(self.frame, Form) else self.untie_indices())

    def format_text(self, latex: bool = False, max_terms: int | None = None) -> str:
        return format_summands(self.frame, self.summands, latex, max_terms)

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.format_text(max_terms=60), self.remark]))

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return f"${format_display_latex(self)}" + rf"\quad\text{{({self.remark})}}" * bool(self.remark) + "$"


def _get_layout(frame: Element) -> tuple[Any, ...]:
    return frame.space, frame.axes, frame.variables if isinstance(frame, Form) else None
