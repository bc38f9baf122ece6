"""A user's matrix as a list of rows of exact scalars."""

from typing import Any

from quantics.algebra.matrices import Matrix
from quantics.algebra.numbers import ZERO
from quantics.core.element import Element
from quantics.objects.array_input import read_array_entries
from quantics.parsing.decimals import Reading
from quantics.runtime.errors import InputError


def convert_to_matrix(data: Any, reading: Reading) -> Matrix:
    shape, entries = (
        (data.shape, data.get_array_entries())
        if isinstance(data, Element)
        else read_array_entries(data, reading)
    )
    if len(shape) != 2:
        raise InputError(f"expected a matrix, got an array of shape {shape}")
    return [[entries.get((i, j), ZERO) for j in range(shape[1])] for i in range(shape[0])]
