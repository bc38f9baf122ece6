"""Constructors of named tensors and forms."""

from collections.abc import Callable
from functools import reduce
from math import factorial
from typing import Any

from quantics.algebra.numbers import ONE
from quantics.core.limits import check_entry_count
from quantics.core.space import MAX_ORDER, Index, Space
from quantics.core.standard_tensors import (
    build_determinant_array,
    build_dicke_state,
    build_division_algebra,
    build_indicator_tensor,
    build_schonhage_sum,
)
from quantics.gallery.algebras import exterior_algebra, group_algebra, quotient_algebra
from quantics.gallery.states import cluster_state, dicke_state, ring_state
from quantics.objects.families import matrix_multiplication
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError, format_value, validate_choice, validate_integer

# name: (a form, its rank over C, its rank over R)
TERNARY_CUBICS = {
    "triple-line": ("x^3", 1, 1),
    "concurrent-lines": ("x^3 + y^3", 2, 2),
    "real-concurrent-lines": ("x^3 - 3*x*y^2", 2, 3),
    "double-line": ("x^2*y", 3, 3),
    "fermat": ("x^3 + y^3 + z^3", 3, 3),
    "twisted-fermat": ("x^3 - 3*x*y^2 + z^3", 3, 4),
    "cusp": ("y^2*z - x^3", 4, 4),
    "conic-and-tangent": ("y*(x^2 + y*z)", 5, 5),
    "triangle": ("x*y*z", 4, 4),
    "conjugate-triangle": ("z*(x^2 + y^2)", 4, 5),
    "conic-and-secant": ("z*(x^2 - y^2 + z^2)", 4, 4),
    "empty-conic-and-line": ("z*(x^2 + y^2 + z^2)", 4, 4),
    "conic-and-outer-line": ("z*(x^2 + y^2 - z^2)", 4, 5),
    "node": ("y^2*z - x^3 - x^2*z", 4, 4),
    "isolated-node": ("y^2*z - x^3 + x^2*z", 4, 4),
    "smooth": ("x^3 + y^3 + z^3 + 12*x*y*z", 4, 4),
}
MAX_PERMUTATION_SIZE = 8


def _build_tensor_power(state: Tensor, copies: int, product: str) -> Tensor:
    product = validate_choice("product", product, ("outer", "kronecker"))
    copies = validate_integer("copies", copies, 1, 20)
    check_entry_count(len(state.entries) ** copies * state.order)
    return reduce(getattr(Tensor, product), [state] * copies)


def w_state(parties: int = 3, copies: int = 1, product: str = "outer") -> Tensor:
    """Build the W state, or a power of it.

    Parameters
    ----------
    parties : int
        The order of one copy.
    copies : int
        The exponent of the power.
    product : str
        "outer" gives each copy its own parties, and "kronecker" shares them.

    Returns
    -------
    Tensor
        The sum of the basis states with a single 1, to the power `copies`.

    Examples
    --------
    >>> w_state(3, 2).shape, w_state(3, 2, "kronecker").shape
    ((2, 2, 2, 2, 2, 2), (4, 4, 4))
    """
    parties = validate_integer("parties", parties, 2, 1000)
    return _build_tensor_power(build_dicke_state(parties, 1), copies, product)


def ghz_state(parties: int = 3, levels: int = 2, copies: int = 1, product: str = "outer") -> Tensor:
    """Build the GHZ state, or a power of it.

    Parameters
    ----------
    parties : int
        The order of one copy.
    levels : int
        The dimension of each party.
    copies : int
        The exponent of the power.
    product : str
        "outer" gives each copy its own parties, and "kronecker" shares them.

    Returns
    -------
    Tensor
        The diagonal tensor of ones, to the power `copies`.

    Examples
    --------
    >>> ghz_state(3, 4).shape
    (4, 4, 4)
    """
    parties, levels = (
        validate_integer("parties", parties, 2, MAX_ORDER),
        validate_integer("levels", levels, 1),
    )
    check_entry_count(parties * levels)
    return _build_tensor_power(
        build_indicator_tensor([levels] * parties, ((k,) * parties for k in range(levels))), copies, product
    )


def _list_signed_permutations(n: int) -> dict[Index, Any]:
    return build_determinant_array(validate_integer("n", n, 1, MAX_PERMUTATION_SIZE)).entries


def levi_civita(n: int = 3) -> Tensor:
    """Build the determinant as a multilinear function of the columns of a matrix.

    Parameters
    ----------
    n : int
        The size of the matrix, at most 8.

    Returns
    -------
    Tensor
        The array of order `n` with the sign of each permutation.

    Examples
    --------
    >>> levi_civita(3)[1, 0, 2]
    -1
    """
    entries = _list_signed_permutations(n)
    return Tensor.build_unchecked(Space([n] * n), entries)


def _build_matrix_form(n: int, signs: dict[Index, Any]) -> Form:
    entries = {tuple(i * n + j for i, j in enumerate(p)): sign / factorial(n) for p, sign in signs.items()}
    return Form.build_unchecked(
        Space([n * n], [n]), entries, [f"x{i + 1}{j + 1}" for i in range(n) for j in range(n)]
    )


def determinant(n: int = 3) -> Form:
    """Build the determinant as a form in the entries of a matrix.

    Parameters
    ----------
    n : int
        The size of the matrix, at most 8.

    Returns
    -------
    Form
        A form of degree `n` in n^2 variables.

    Examples
    --------
    >>> determinant(2)
    x11*x22 - x12*x21
    """
    return _build_matrix_form(n, _list_signed_permutations(n))


def permanent(n: int = 3) -> Form:
    """Build the permanent as a form in the entries of a matrix.

    Parameters
    ----------
    n : int
        The size of the matrix, at most 8.

    Returns
    -------
    Form
        A form of degree `n` in n^2 variables.

    Examples
    --------
    >>> permanent(2)
    x11*x22 + x12*x21
    """
    return _build_matrix_form(n, dict.fromkeys(_list_signed_permutations(n), ONE))


def complex_multiplication() -> Tensor:
    """Build the multiplication tensor of the complex numbers.

    Returns
    -------
    Tensor
        The 2x2x2 array in the real basis 1, i.

    Examples
    --------
    >>> complex_multiplication()[1, 1, 0]
    -1
    """
    return build_division_algebra(2)


def quaternions() -> Tensor:
    """Build the multiplication tensor of the quaternions.

    Returns
    -------
    Tensor
        The 4x4x4 array in the basis 1, i, j, k.

    Examples
    --------
    >>> quaternions()[2, 1, 3]
    -1
    """
    return build_division_algebra(4)


def octonions() -> Tensor:
    """Build the multiplication tensor of the octonions.

    Returns
    -------
    Tensor
        The array in the basis of the Cayley-Dickson construction.

    Examples
    --------
    >>> octonions().shape
    (8, 8, 8)
    """
    return build_division_algebra(8)


def polynomial_multiplication(m: int = 2, n: int = 2) -> Tensor:
    """Build the tensor of the product of two polynomials.

    Parameters
    ----------
    m, n : int
        The numbers of coefficients of the two factors.

    Returns
    -------
    Tensor
        The array with a 1 at each index (i, j, i + j).

    Examples
    --------
    >>> polynomial_multiplication(2, 3).shape
    (2, 3, 4)
    """
    check_entry_count(validate_integer("m", m, 1) * validate_integer("n", n, 1))
    return build_indicator_tensor((m, n, m + n - 1), ((i, j, i + j) for i in range(m) for j in range(n)))


def coppersmith_winograd(q: int = 2, size: str = "big") -> Form:
    """Build the cubic form of a Coppersmith-Winograd tensor.

    Parameters
    ----------
    q : int
        The number of squares.
    size : str
        "small" for 3 x0 (x1^2 + ... + xq^2), or "big", which adds 3 x0^2 z.

    Returns
    -------
    Form
        A cubic in `q` + 1 or `q` + 2 variables.

    Examples
    --------
    >>> coppersmith_winograd(2, "small")
    3*x0*x1^2 + 3*x0*x2^2
    """
    q, big = validate_integer("q", q, 1, 10_000), validate_choice("size", size, ("big", "small")) == "big"
    indices = [(0, k, k) for k in range(1, q + 1)] + [(0, 0, q + 1)] * big
    names = [f"x{k}" for k in range(q + 1)] + ["z"] * big
    return Form.build_unchecked(Space([len(names)], [3]), dict.fromkeys(indices, ONE), names)


def schonhage(a: int = 3, b: int = 3) -> Tensor:
    """Build the direct sum of an outer product and an inner product, after Schonhage.

    Parameters
    ----------
    a, b : int
        The sizes of the outer product. The inner product has length (`a` - 1)(`b` - 1).

    Returns
    -------
    Tensor
        A tensor of border rank `a` `b` + 1.

    Examples
    --------
    >>> schonhage(2, 3).shape
    (4, 5, 7)
    """
    return build_schonhage_sum(validate_integer("a", a, 2), validate_integer("b", b, 2))


def ternary_cubic(orbit: str = "smooth") -> Form:
    """Build a real ternary cubic of a given type.

    Parameters
    ----------
    orbit : str
        A key of TERNARY_CUBICS, such as "cusp" or "triangle".

    Returns
    -------
    Form
        A cubic in x, y and z.

    Examples
    --------
    >>> ternary_cubic("triangle")
    x*y*z
    """
    if not isinstance(orbit, str) or orbit not in TERNARY_CUBICS:
        raise InputError(f"orbit must be one of {', '.join(TERNARY_CUBICS)}, got {format_value(orbit)}")
    return Form(TERNARY_CUBICS[orbit][0], "x y z")


def wild_cubic() -> Form:
    """Build a cubic whose border rank is below its smoothable rank.

    Returns
    -------
    Form
        A cubic in five variables, of border rank 5 and rank 9.

    Examples
    --------
    >>> len(wild_cubic().variables)
    5
    """
    return Form("x0^2*y0 + (x0 + x1)^2*y1 + x1^2*y2")


_CONSTRUCTORS: tuple[Callable[..., Any], ...] = (
    matrix_multiplication,
    w_state,
    ghz_state,
    dicke_state,
    ring_state,
    cluster_state,
    determinant,
    permanent,
    levi_civita,
    complex_multiplication,
    quaternions,
    octonions,
    polynomial_multiplication,
    group_algebra,
    quotient_algebra,
    exterior_algebra,
    coppersmith_winograd,
    schonhage,
    ternary_cubic,
    wild_cubic,
)
NAMED = {constructor.__name__: constructor for constructor in _CONSTRUCTORS}
