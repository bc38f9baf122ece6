"""The canonical form of a ternary cubic."""

from dataclasses import dataclass
from typing import Any

from quantics.algebra.base_field import REAL, Field
from quantics.algebra.matrices import transpose_matrix
from quantics.algebra.number_fields import FieldTooLarge
from quantics.algebra.numbers import Number
from quantics.api.exact_input import convert_over_field, require_exact_numbers
from quantics.api.report import Report
from quantics.core.cubic_invariants import TERNARY_CUBICS
from quantics.core.multilinear import transform_element
from quantics.core.space import Space
from quantics.formatting.rich_text import format_formula
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.parsing.field_names import parse_real_or_complex
from quantics.runtime.errors import InputError
from quantics.solvers.classes.canonical import compute_canonical_coordinates
from quantics.solvers.classes.cubic_orbits import classify_cubic_orbit


@dataclass(frozen=True, repr=False)
class CanonicalForm(Report):
    """`subject` is `scale * form.substitute(matrix)`, names aside, for an invertible matrix over the field.

    `matrix` and `scale` are None where they would need a number field that is too large.

    Attributes
    ----------
    subject, form : Form
        The input, and the representative of its orbit.
    name, field : str
        The name of the orbit, and the field of the change of variables.
    matrix, scale : matrix and number, or None
        The change of variables, and the remaining factor.
    """

    subject: Form
    field: Field
    name: str
    form: Form
    matrix: Tensor | None
    scale: Number | None

    @property
    def is_decided(self) -> bool:
        return True

    @property
    def title(self) -> str:
        return format_formula(self.subject, 60)

    @property
    def headline(self) -> str:
        return f"{self.name} over {self.field}: " + format_formula(self.form)

    def format_details(self) -> list[str]:
        if self.matrix is None:
            return ["the change of variables needs a number field that is too large"]
        rows: list[Any] = [{(j,): self.matrix[i, j] for j in range(3)} for i in range(3)]
        images = [Form.build_unchecked(Space([3], [1]), row, self.subject.variables) for row in rows]
        lines = [f"{name} -> {image}" for name, image in zip(self.form.variables, images, strict=True)]
        return [*lines, f"and the factor {self.scale} give the cubic"]


def canonical_form(data: Any, field: str = "C", *, exact: bool = False) -> CanonicalForm:
    """The orbit of a ternary cubic over "C" or "R", its canonical form, and the change of variables [KM02].

    Two cubics differ by an invertible change of variables exactly if their canonical forms are equal.

    Parameters
    ----------
    data, exact
        As for `rank`. `data` must be a nonzero cubic in three variables.
    field : {"C", "R"}, default "C"
        The field of the change of variables.

    Returns
    -------
    CanonicalForm
        With the orbit's `name`, the canonical `form`, and the `matrix` and `scale` that lead to the input.

    Examples
    --------
    >>> canonical_form("x^2*z + 4*y^2*z", "R")
    x^2*z + 4*y^2*z
    <BLANKLINE>
    a triangle with two conjugate sides over R: x^2*z + y^2*z
      x -> x
      y -> 2*y
      z -> z
      and the factor 1 give the cubic
    """
    field = parse_real_or_complex(field)
    element = convert_over_field(data, field, True, exact)
    if element.space != TERNARY_CUBICS or not element:
        raise InputError(
            f"a canonical form needs a nonzero cubic in three variables, got a {element.describe()}; "
            "Form(text, variables) names variables that do not occur"
        )
    require_exact_numbers(field, element, "a canonical form")
    cubic = Form(element)
    orbit = classify_cubic_orbit(cubic, field)
    try:
        rows = compute_canonical_coordinates(cubic, orbit, field)
        image = transform_element(orbit.canonical, [transpose_matrix(rows)])
        index = next(iter(cubic.entries))
        scale = cubic.get_entry(index) / image.get_entry(index)
        if not image.scale(scale).has_same_entries(cubic) or (field == REAL and not Tensor(rows).is_real):
            raise AssertionError(f"the change of variables for {cubic} is wrong; please report this")
    except FieldTooLarge:
        return CanonicalForm(cubic, field, orbit.name, orbit.canonical, None, None)
    return CanonicalForm(cubic, field, orbit.name, orbit.canonical, Tensor(rows), scale)
