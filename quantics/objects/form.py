"""Homogeneous polynomials: the paper's quantics."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import perm
from typing import Any, Self

lazy from sympy.polys.matrices import DomainMatrix

from quantics.algebra.matrices import compute_nullspace, transpose_matrix
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import (
    Scalar,
    get_natural_sort_key,
    list_symbols,
    substitute_symbols,
    sum_by_key,
)
from quantics.core.element import FormElement
from quantics.core.space import Index, Space
from quantics.formatting.numbers import format_scalar
from quantics.formatting.tensors import format_ellipsis, get_form_name
from quantics.objects.element import Element
from quantics.runtime.errors import InputError, format_value, validate_integer
lazy from quantics.core.concise import reduce_to_concise
lazy from quantics.core.flattening import build_flattening, collect_flattening_cells
lazy from quantics.core.form_polynomials import convert_to_entries, convert_to_polynomial
lazy from quantics.core.multilinear import compute_direct_sum, transform_element
lazy from quantics.objects.homogeneity import compute_form_degree
lazy from quantics.objects.matrix_input import convert_to_matrix
lazy from quantics.objects.scalars import convert_to_scalar
lazy from quantics.objects.symbolic import convert_to_sympy
lazy from quantics.objects.tensor import Tensor
lazy from quantics.parsing import arithmetic
lazy from quantics.parsing.decimals import Reading
lazy from quantics.parsing.kets import Kets
lazy from quantics.parsing.names import parse_named_values, parse_variable_names
lazy from quantics.parsing.parser import parse_text


class Form(Element, FormElement):
    """An exact homogeneous polynomial.

    Parameters
    ----------
    polynomial : str, SymPy expression, Form or symmetric Tensor
        The polynomial, or its symmetric array (eq. 3).
    variables : str or sequence of names, optional
        The variables in order. Other symbols are then parameters. By default every symbol is a variable.
    exact : bool, default False
        Take each float at its exact value, even where the data looks rounded.

    Attributes
    ----------
    variables, degree : tuple of str, int
        The names of the variables in order, and the degree.

    Methods
    -------
    substitute, derivative
        Change coordinates; differentiate. `f(1, 2)` evaluates.
    catalecticant, apolar, tensor
        A catalecticant matrix; the apolar forms of one degree; the symmetric array.

    Examples
    --------
    >>> f = Form("x(x^2 + 6y^2)")
    >>> f, f.variables, f.degree
    (x^3 + 6*x*y^2, ('x', 'y'), 3)
    >>> Form("x^3 + t*y^3", variables="x y").subs(t=2)
    x^3 + 2*y^3
    """

    def __init__(self, polynomial: Any, variables: Any = None, *, exact: bool = False) -> None:
        self.reading = Reading(exact, is_deferred=True)
        names, parsed = () if variables is None else parse_variable_names(variables), None
        if isinstance(polynomial, Tensor):
            polynomial = polynomial.form(variables)
        if isinstance(polynomial, str):
            parsed = parse_text(polynomial, names, self.reading)
            value = parsed.value
            names = parsed.variables or list_symbols([value]) or parsed.names
            if isinstance(value, Kets | list):
                raise InputError("a Form is typed as a polynomial; for kets or lists use Tensor(...).form()")
        elif isinstance(polynomial, Form):
            value, names, self.reading = (
                polynomial.polynomial,
                names or polynomial.variables,
                polynomial.reading,
            )
        else:
            value = convert_to_scalar(polynomial, self.reading)
            names = names or tuple(map(str, getattr(polynomial, "gens", ()))) or list_symbols([value])
            names = tuple(
                name for name in names if variables is not None or name in self.reading.symbols
            ) or list_symbols([value])
        self.variables = names or ("x",)
        self.space = Space([len(self.variables)], [compute_form_degree(value, self.variables, parsed)])
        self.entries = convert_to_entries(value, self.variables)
        if not isinstance(polynomial, Form):
            self.entries = self.reading.finalize(self.entries)

    def with_dimensions(self, dimensions: tuple[int, ...], entries: Mapping[Index, Scalar]) -> Self:
        return super().with_dimensions(dimensions, entries).merge_reading(self.reading)

    @cached_property
    def polynomial(self) -> Scalar:
        return convert_to_polynomial(self.entries, self.variables)

    def tensor(self) -> Tensor:
        """The symmetric array (eq. 3), with no index tied: its rank is the tensor rank."""
        tensor = Tensor(self)
        tensor.variables = self.variables
        return tensor

    def _build_result(
        self, polynomial: Scalar, variables: Sequence[str], degree: int, *others: Element
    ) -> Any:
        """The result of arithmetic. The degree is given because zero has none of its own."""
        if degree < 1:
            return polynomial
        form = Form.build_unchecked(
            Space([len(variables)], [degree]), convert_to_entries(polynomial, variables), variables
        )
        for source in (self, *others):
            form.merge_reading(source.reading)
        return form

    def _coerce_operand(self, other: Any) -> tuple[Form, tuple[str, ...]]:
        """Another form, where this one's parameters stay parameters, and the variables of both."""
        if not isinstance(other, Form):
            value = (
                parse_text(other, self.variables).value
                if isinstance(other, str)
                else convert_to_scalar(other)
            )
            extra = [name for name in list_symbols([value]) if name not in self.variables + self.parameters]
            other = Form(other, [*self.variables, *extra])
        if set(other.variables) <= set(self.variables):
            return other, self.variables
        return other, tuple(sorted({*self.variables, *other.variables}, key=get_natural_sort_key))

    def _require_distinct_parameters(self, other: Form, variables: Sequence[str]) -> None:
        if conflicts := set(variables) & {*self.parameters, *other.parameters}:
            raise InputError(f"{min(conflicts)} cannot be both a variable and a parameter")

    def align_with(self, other: Any) -> tuple[Any, Any]:
        other, variables = self._coerce_operand(other)
        if self and other and self.degree != other.degree:
            raise InputError(f"the sum is not homogeneous: the degrees are {self.degree} and {other.degree}")
        if self.variables == other.variables and self.degree == other.degree:
            return self, other
        self._require_distinct_parameters(other, variables)
        degree = self.degree if self else other.degree
        return self._build_result(self.polynomial, variables, degree), other._build_result(
            other.polynomial, variables, degree
        )

    def __mul__(self, other: Any) -> Self:
        if not isinstance(other, Element):
            value = (
                parse_text(other, self.variables).value
                if isinstance(other, str)
                else convert_to_scalar(other)
            )
            if not set(list_symbols([value])) & set(self.variables):
                return self.scale(other)
        other, variables = self._coerce_operand(other)
        self._require_distinct_parameters(other, variables)
        degree = validate_integer("the degree", self.degree + other.degree, maximum=arithmetic.MAX_DEGREE)
        product = arithmetic.multiply_values(self.polynomial, other.polynomial)
        return self._build_result(product, variables, degree, other)

    def __pow__(self, exponent: int) -> Form:
        exponent = validate_integer("the exponent", exponent, 1)
        return self._build_result(
            arithmetic.raise_to_power(self.polynomial, ONE * exponent), self.variables, self.degree * exponent
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Form):
            return NotImplemented
        return (
            self.entries == other.entries
            if self.variables == other.variables
            else self.polynomial == other.polynomial
        )

    def __hash__(self) -> int:
        return hash(self.polynomial)

    def __call__(self, *values: Any) -> Scalar:
        """The value at a point."""
        if len(values) != len(self.variables):
            raise InputError(f"a point needs a value for each of {self.variables}, got {len(values)}")
        return substitute_symbols(
            self.polynomial, dict(zip(self.variables, map(convert_to_scalar, values), strict=True))
        )

    def substitute(self, change: Any = None, /, **images: Any) -> Form:
        """f(M x) for a matrix M with a row for each variable, or f with linear forms put for variables.

        >>> Form("x*y").substitute(x="x + y", y="x - y")
        x^2 - y^2
        """
        reading = Reading()
        if change is not None and not isinstance(change, Mapping):
            return transform_element(
                self, [transpose_matrix(convert_to_matrix(change, reading))]
            ).merge_reading(reading)
        given = parse_named_values("the argument of substitute", change) | images
        if unknown := given.keys() - set(self.variables):
            raise InputError(
                f"substitute needs one of the variables {self.variables}, got {format_value(min(unknown))}"
            )
        linear = {name: self._coerce_operand(image)[0] for name, image in given.items()}
        value = substitute_symbols(
            self.polynomial, {name: image.polynomial for name, image in linear.items()}
        )
        fixed = {name for form in (self, *linear.values()) for name in form.parameters}
        used = [name for name in list_symbols([value]) if name not in fixed]
        variables = self.variables if set(used) <= set(self.variables) else used
        return Form(value, variables).merge_reading(self.reading) if value else self.with_entries({})

    def direct_sum(self, other: Any) -> Form:
        """The sum in separate variables. They are renamed if the two forms share one."""
        other = other if isinstance(other, Form) else Form(other)
        both = compute_direct_sum(self, other).merge_reading(other.reading)
        if set(self.variables) & set(other.variables):
            return both
        return Form.build_unchecked(both.space, both.entries, self.variables + other.variables).merge_reading(
            both.reading
        )

    def kronecker(self, other: Any) -> Form:
        """The form of the Kronecker product of the two symmetric tensors."""
        return self.tensor().kronecker(Form(other).tensor()).form()

    def catalecticant(self, k: int | None = None) -> Tensor:
        """The flattening with rows of degree k, by default the most nearly square one."""
        k = self.degree // 2 if k is None else validate_integer("k", k, maximum=self.degree)
        return Tensor(build_flattening(self, [k])).merge_reading(self.reading)

    def derivative(self, operator: Any) -> Any:
        """The apolarity action: `operator` is a form in which each variable stands for its derivative."""
        operator = Form(operator, self.variables)
        if operator.degree > self.degree:
            return ZERO
        scale, rest = perm(self.degree, operator.degree), self.degree - operator.degree
        weights = {
            index: value * operator.space.compute_multiplicity(index)
            for index, value in operator.entries.items()
        }

        cells = collect_flattening_cells(self, [operator.degree]).items()
        entries = sum_by_key(
            (column, scale * weights[row] * x) for (row, column), x in cells if row in weights
        )
        return self._build_result(
            convert_to_polynomial(entries, self.variables), self.variables, rest, operator
        )

    def apolar(self, k: int) -> list[Form]:
        """A basis of the forms of degree k whose `derivative` annihilates this one, for general
        parameters.
        """
        space = Space(self.space.dimensions, [validate_integer("k", k, 1, arithmetic.MAX_DEGREE)])
        rows = build_flattening(self, [self.degree - k]) if k <= self.degree else [[0] * space.dimension]
        if self.parameters:
            kernel = (
                DomainMatrix.from_Matrix(Tensor(rows).to_sympy(), extension=True)
                .nullspace()
                .to_Matrix()
                .tolist()
            )
        else:
            kernel = compute_nullspace(rows)
        indices = list(space.generate_indices())
        return [
            Form.build_unchecked(
                space,
                {
                    i: convert_to_scalar(c) / space.compute_multiplicity(i)
                    for i, c in zip(indices, v, strict=True)
                },
                self.variables,
            )
            for v in kernel
        ]

    def concise(self) -> tuple[Form, Tensor]:
        """The form in its essential variables, and the matrix to `substitute` in it to get this one."""
        reduction = reduce_to_concise(self)
        (kept,), (matrix,) = reduction.kept, reduction.embeddings
        core = Form.build_unchecked(
            reduction.core.space, reduction.core.entries, [self.variables[k] for k in kept]
        )
        return core.merge_reading(self.reading), Tensor(
            transpose_matrix(matrix) if matrix else {(i, i): 1 for i in kept}
        )

    def to_sympy(self) -> Any:
        return convert_to_sympy(self.polynomial, self.reading)

    def describe(self) -> str:
        names = (
            self.variables if len(self.variables) <= 12 else (*self.variables[:3], "...", self.variables[-1])
        )
        kind = get_form_name(len(self.variables), self.degree) if self else "zero form"
        return f"{kind} in {', '.join(names)}" + f", with parameters {', '.join(self.parameters)}" * bool(
            self.parameters
        )

    def format_text(self, latex: bool = False, max_terms: int | None = None) -> str:
        displayed_entries = {index: self.entries[index] for index in sorted(self.entries)[:max_terms]}
        text = format_scalar(convert_to_polynomial(displayed_entries, self.variables), latex, self.variables)
        return text + format_ellipsis(len(self.entries) - len(displayed_entries), latex)
