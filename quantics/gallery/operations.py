"""Constructors that take data: Hankel tensors and Kronecker powers."""

from functools import reduce
from math import prod
from typing import Any

from quantics.core.kronecker import multiply_decompositions
from quantics.core.limits import check_entry_count
from quantics.core.space import MAX_ORDER, Space
from quantics.objects.decomposition import Decomposition
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError, validate_integer

MAX_EXPONENT = 20


def hankel_tensor(values: Any, shape: Any = 3) -> Tensor:
    """Build the array whose entries depend only on the sum of the indices.

    Parameters
    ----------
    values : sequence
        The entry for each sum of indices, from 0 upward.
    shape : int or sequence of int
        The shape. One integer is the order of an array with equal sides.

    Returns
    -------
    Tensor
        The array with the entry `values[i + j + ...]` at the index (i, j, ...).

    Examples
    --------
    >>> hankel_tensor([1, 2, 3, 5], 3)[0, 1, 1], hankel_tensor([1, 2, 3, 5], (2, 3)).shape
    (3, (2, 3))
    """
    sequence = Tensor(values)
    length = sequence.shape[0]
    if not isinstance(shape, list | tuple):
        order = validate_integer("shape", shape, 1, MAX_ORDER)
        shape = [(length - 1) // order + 1] * order
    space = Space(shape)
    if sequence.shape != (expected := (sum(space.shape) - space.order + 1,)):
        raise InputError(f"values must have the shape {expected} to fill {space}, got {sequence.shape}")
    check_entry_count(space.dimension, space.order)
    entries = {index: sequence.get_entry((sum(index),)) for index in space.generate_indices()}
    return Tensor.build_unchecked(space, entries).merge_reading(sequence.reading)


def kronecker_power(data: Any, exponent: int = 2) -> Any:
    """Build a Kronecker power, which keeps the order and raises each dimension to `exponent`.

    Parameters
    ----------
    data : array_like, Tensor, Form or Decomposition
        The base. A form counts as its symmetric array.
    exponent : int
        The number of factors, at most 20.

    Returns
    -------
    Tensor or Decomposition
        For a decomposition, all products of `exponent` terms. They add up to the power of its sum.

    Examples
    --------
    >>> terms = Decomposition.of_terms([[[1, 0]] * 3, [[1, 1]] * 3])
    >>> square = kronecker_power(terms)
    >>> len(square), square.expand() == kronecker_power(terms.expand())
    (4, True)
    """
    exponent = validate_integer("exponent", exponent, 1, MAX_EXPONENT)
    if isinstance(data, Decomposition):
        sizes = [n**exponent for n in data.space.dimensions]
        check_entry_count(len(data) ** exponent * sum(sizes))
        return reduce(multiply_decompositions, [data] * exponent)
    tensor = Tensor(data)
    check_entry_count(prod([len(tensor.entries)] * exponent), tensor.order)
    return reduce(Tensor.kronecker, [tensor] * exponent)
