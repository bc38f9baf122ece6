"""Constructors of the multiplication tensors of algebras. Entry (i, j, k) is coordinate k of e_i e_j."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any

lazy import sympy

from quantics.algebra.numbers import ONE
from quantics.core.limits import check_entry_count
from quantics.core.space import Index, Space
from quantics.core.standard_tensors import build_indicator_tensor, compute_permutation_sign
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError, format_value, validate_integer, validate_sequence
lazy from quantics.objects.symbolic import convert_to_sympy

MAX_GROUP_ORDER = 720
MAX_QUOTIENT_DIMENSION = 200
_GROUP_NAME = re.compile(r"([CDSA])([1-9][0-9]{0,2})|Q8")


def group_algebra(group: Any = "S3") -> Tensor:
    """Build the multiplication tensor of the algebra of a finite group of order at most 720.

    Parameters
    ----------
    group : str or sequence of permutations
        "Cn" (cyclic), "Dn" (dihedral, of order 2n), "Sn", "An", "Q8", or a product such as "C2xS3".
        Otherwise the generators, each a list of the images of 0, 1, ....

    Returns
    -------
    Tensor
        The array with a 1 at each index (g, h, gh). The identity has index 0.

    Examples
    --------
    >>> group_algebra("A4").shape, group_algebra([[1, 2, 0]]) == group_algebra("C3")
    ((12, 12, 12), True)
    """
    generators = _list_named_generators(group) if isinstance(group, str) else _validate_generators(group)
    elements = [tuple(range(len(generators[0])))]
    positions = {elements[0]: 0}
    # The list grows during the iteration, which is a breadth-first search.
    for element in elements:
        for generator in generators:
            if (image := _compose_permutations(element, generator)) not in positions:
                positions[image] = len(elements)
                elements.append(image)
        if len(elements) > MAX_GROUP_ORDER:
            raise InputError(f"group must have order at most {MAX_GROUP_ORDER}, got {format_value(group)}")
    indices = (
        (positions[g], positions[h], positions[_compose_permutations(g, h)])
        for g, h in product(elements, repeat=2)
    )
    return build_indicator_tensor([len(elements)] * 3, indices)


def _compose_permutations(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(first.__getitem__, second))


def _validate_generators(group: Any) -> list[list[int]]:
    generators = [
        [validate_integer("an image in group", x) for x in validate_sequence("a generator", row, "a list")]
        for row in validate_sequence("group", group, "a name or a list of permutations")
    ]
    if not generators or any(sorted(row) != list(range(len(generators[0]))) for row in generators):
        raise InputError(f"group must list permutations of one set 0, 1, ..., got {format_value(group)}")
    return generators


def _list_named_generators(name: str) -> list[list[int]]:
    """The generators of a direct product, whose factors permute disjoint sets."""
    generators: list[list[int]] = [[]]
    for part in name.split("x"):
        if not (match := _GROUP_NAME.fullmatch(part.strip())):
            raise InputError(
                f"group must be Cn, Dn, Sn, An, Q8 or a product of these, got {format_value(name)}"
            )
        factor = _list_family_generators(match[1], int(match[2] or 0))
        offset, degree = len(generators[0]), len(factor[0])
        generators = [[*row, *range(offset, offset + degree)] for row in generators]
        generators += [[*range(offset), *(offset + x for x in row)] for row in factor]
    return generators


def _list_family_generators(family: str | None, n: int) -> list[list[int]]:
    cycle = [*range(1, n), 0]
    match family:
        case "C":
            return [cycle]
        case "D":
            # Two further points keep the reflection nontrivial for n < 3.
            return [[*cycle, n, n + 1], [*reversed(range(n)), n + 1, n]]
        case "S":
            return [cycle, [1, 0, *range(2, n)]] if n > 1 else [cycle]
        case "A":
            return [[1, k, *range(2, k), 0, *range(k + 1, n)] for k in range(2, n)] or [[0]]
    return [[1, 2, 3, 0, 5, 6, 7, 4], [4, 7, 6, 5, 2, 1, 0, 3]]


def quotient_algebra(ideal: Any = "x^3") -> Tensor:
    """Build the multiplication tensor of a polynomial ring modulo an ideal with finitely many zeros.

    Parameters
    ----------
    ideal : str or sequence
        A polynomial, or several in a list or separated by commas. Each symbol in them is a variable.

    Returns
    -------
    Tensor
        The array in the basis of the standard monomials for the graded reverse lexicographic order, from 1
        upward. The dimension is at most 200.

    Examples
    --------
    >>> quotient_algebra("x^2 + 1")[1, 1, 0], quotient_algebra("x^2, y^2").shape
    (-1, (4, 4, 4))
    """
    items = (
        ideal.split(",") if isinstance(ideal, str) else ideal if isinstance(ideal, list | tuple) else [ideal]
    )
    generators = [Tensor([item]) for item in items]
    if not any(generator.parameters for generator in generators) or {g.shape for g in generators} != {(1,)}:
        raise InputError(f"ideal must list polynomials in at least one variable, got {format_value(ideal)}")
    polynomials = [convert_to_sympy(generator[0], generator.reading) for generator in generators]
    variables = sorted(set().union(*(f.free_symbols for f in polynomials)), key=str)
    if not all(f.is_polynomial() for f in polynomials):
        raise InputError(f"ideal must have no negative exponent, got {format_value(ideal)}")
    basis = sympy.groebner(polynomials, *variables, order="grevlex", extension=True)
    ring, *_ = sympy.ring(variables, basis.domain.get_field(), order="grevlex")
    divisors = [ring(f) for f in basis.exprs]
    monomials = _list_standard_monomials([f.leading_expv() for f in divisors], ideal)
    positions = {monomial: k for k, monomial in enumerate(monomials)}
    entries: dict[Index, Any] = {}
    for (i, first), (j, second) in product(enumerate(monomials), repeat=2):
        remainder = ring({ring.monomial_mul(first, second): 1}).rem(divisors)
        entries |= {(i, j, positions[m]): ring.domain.to_sympy(x) for m, x in remainder.items()}
    return Tensor(entries, shape=[len(monomials)] * 3)


def _list_standard_monomials(leading: Sequence[tuple[int, ...]], ideal: Any) -> list[tuple[int, ...]]:
    """The exponents that no `leading` exponent divides, by increasing degree."""
    monomials: list[tuple[int, ...]] = []
    level = [(0,) * len(leading[0])]
    while level := [m for m in level if not any(all(map(int.__le__, lead, m)) for lead in leading)]:
        monomials += level
        if len(monomials) > MAX_QUOTIENT_DIMENSION:
            break
        level = sorted({(*m[:k], m[k] + 1, *m[k + 1 :]) for m in level for k in range(len(m))}, reverse=True)
    if not 1 <= len(monomials) <= MAX_QUOTIENT_DIMENSION:
        raise InputError(
            f"ideal must leave dimension 1 to {MAX_QUOTIENT_DIMENSION}, got {format_value(ideal)}"
        )
    return monomials


def exterior_algebra(generators: int = 2) -> Tensor:
    """Build the multiplication tensor of an exterior algebra.

    Parameters
    ----------
    generators : int
        The number of anticommuting generators, at most 10.

    Returns
    -------
    Tensor
        The array in the basis of the ordered products. Bit k of an index says whether generator k occurs.

    Examples
    --------
    >>> exterior_algebra(2)[2, 1, 3]
    -1
    """
    count = validate_integer("generators", generators, 0, 10)
    check_entry_count(3**count)
    subsets = [[k for k in range(count) if mask >> k & 1] for mask in range(2**count)]
    entries: dict[Index, Any] = {
        (a, b, a | b): ONE * compute_permutation_sign(subsets[a] + subsets[b])
        for a, b in product(range(2**count), repeat=2)
        if not a & b
    }
    return Tensor.build_unchecked(Space([2**count] * 3), entries)
