"""Real elements whose border rank exceeds the generic rank. docs/theorems.md explains each."""

from itertools import combinations_with_replacement, product

from quantics.algebra.matrices import compute_nullspace
from quantics.algebra.numbers import ONE
from quantics.algebra.polynomials import Scalar, sum_by_key
from quantics.checker.rules.real import octonion_quadrics
from quantics.core.space import Index, Space
from quantics.core.standard_tensors import build_division_algebra
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor

# By the number of variables: the entry T_iijj, by the cyclic distance of i and j.
CIRCULANT_QUARTICS = frozendict(
    {3: (-1, 1), 4: (-1, 1, 4), 5: (-2, 1, 6), 6: (-4, 1, 13, 19), 7: (-15, 1, 38, 68)}
)
# By degree: ternary forms whose catalecticant has a signature that no real sum of generic length can have.
EVEN_TERNARY_FORMS = frozendict(
    {
        6: "x^6 + y^6 + z^6 + x^2*y^2*z^2",
        8: "x^8 + y^8 + z^8 + x^4*y^4 + y^4*z^4 + z^4*x^4 + x^2*y^2*z^2*(x^2 + y^2 + z^2)",
    }
)
# Two octonions as linear forms in five variables. Almost any 16x5 matrix serves; this one is sparse.
OCTONION_SUBSTITUTION = (
    *[(0, 0, 0, 0, 0)] * 3,
    *[(0, 0, 0, 0, -1), (-1, 0, 0, 0, 0), (0, 0, 0, 1, 0), (0, -1, 1, 0, 0), (0, 0, 0, 1, 0)],
    *[(0, 0, 0, 0, 0)] * 3,
    *[(0, 0, 0, 1, 0), (1, 0, 0, 0, 0), (0, 1, 1, 0, 0), (0, 0, 0, 0, -1), (0, 0, 0, 0, 0)],
)


def build_circulant_quartic(n: int) -> Element:
    """Return a quartic whose catalecticant has two negative eigenvalues, and whose Hessian is never
    semidefinite.
    """
    entries: dict[Index, Scalar] = {
        (i, i, j, j): ONE * CIRCULANT_QUARTICS[n][min(j - i, n + i - j)]
        for i, j in combinations_with_replacement(range(n), 2)
    }
    return Form.build_unchecked(Space((n,), (4,)), entries)


def build_octonion_cubic() -> Element:
    """Return the cubic in five variables that is apolar to the ten quadrics of OCTONION_SUBSTITUTION."""
    (entries,) = compute_nullspace(octonion_quadrics.build_apolarity_equations(OCTONION_SUBSTITUTION))
    pairs = zip(octonion_quadrics.SPACE.generate_indices(), entries, strict=True)
    return Form.build_unchecked(octonion_quadrics.SPACE, {index: value for index, value in pairs if value})


def build_indefinite_biquadratic() -> Tensor:
    """Return 7 I (x) I + 12 X (x) X + 12 Z (x) Z in 2^2 x 2^2, for the Pauli matrices X and Z."""
    identity, x, z = {(0, 0): 1, (1, 1): 1}, {(0, 1): 1}, {(0, 0): 1, (1, 1): -1}
    entries = sum_by_key(
        (i + j, ONE * weight * a * b)
        for weight, matrix in ((7, identity), (12, x), (12, z))
        for (i, a), (j, b) in product(matrix.items(), repeat=2)
    )
    return Tensor.build_unchecked(Space((2, 2), (2, 2)), entries)


def build_quaternion_slices() -> Tensor:
    """Return the 3x4x4 tensor whose slices multiply a quaternion by 1, i and j."""
    return Tensor(
        {index: value for index, value in build_division_algebra(4).entries.items() if index[0] < 3}
    )
