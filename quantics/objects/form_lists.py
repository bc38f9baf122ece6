"""A list of forms as one partially symmetric tensor, whose rank is their simultaneous Waring rank."""

from contextlib import suppress
from typing import Any

from quantics.core.space import Space
from quantics.objects.form import Form
from quantics.objects.homogeneity import compute_form_degree
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError, format_value


def is_form_list(data: Any) -> bool:
    return isinstance(data, list | tuple) and any(isinstance(item, Form) for item in data)


def is_polynomial_vector(tensor: Tensor) -> bool:
    """Whether `tensor` is a vector of homogeneous polynomials. One symbol alone is a parameter."""
    if tensor.order == 1 and len(tensor.parameters) > 1:
        with suppress(InputError):
            return all(compute_form_degree(x, tensor.parameters, None) for x in tensor.entries.values())
    return False


def stack_forms(items: Any, variables: Any, exact: bool) -> Tensor:
    """The tensor in m x n^d whose slices are the m forms of `items`, in the union of their variables.

    >>> stack_forms(["x^2*y", "x*y^2"], None, False).space
    Space((2, 2), degrees=(1, 3))
    """
    if isinstance(items, Tensor):
        names, items = items.parameters, [items.get_entry((k,)) for k in range(items.shape[0])]
    else:
        items = [Form(item, variables, exact=exact) for item in items]
        names = tuple(dict.fromkeys(name for form in items for name in form.variables))
    forms = [Form(item, variables or names, exact=exact) for item in items]
    degrees = {form.degree for form in forms if form} or {forms[0].degree}
    if len(degrees) > 1:
        raise InputError(f"the forms of a list must have one degree, got {format_value(sorted(degrees))}")
    space = Space([len(forms), len(forms[0].variables)], [1, *degrees])
    tensor = Tensor.build_unchecked(
        space, {(k, *i): x for k, form in enumerate(forms) for i, x in form.entries.items()}
    )
    for form in forms:
        tensor.merge_reading(form.reading)
    return tensor
