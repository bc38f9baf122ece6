"""The symmetry algebra of a tensor or form."""

from dataclasses import dataclass
from typing import Any

from quantics.algebra.base_field import COMPLEX
from quantics.api.exact_input import convert_over_field, require_exact_numbers
from quantics.core.space import Space
from quantics.objects.element import Element
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError
from quantics.solvers.normalization import make_primitive
from quantics.solvers.structure.symmetry_algebra import compute_symmetry_basis, estimate_symmetry_work

# About a minute, in multiplications modulo a prime.
MAX_WORK = 6e10


@dataclass(frozen=True, repr=False)
class SymmetryAlgebra:
    """The Lie algebra of the changes of basis that fix a tensor or form.

    Attributes
    ----------
    subject : Tensor or Form
        The input.
    basis : tuple of tuples of Tensor
        A basis. Each member holds one square matrix for each factor: one for each index of a plain array, and
        a single one for a form. Applying each matrix to each index of its factor in turn, and adding up the
        results, gives zero.
    """

    subject: Element
    basis: tuple[tuple[Tensor, ...], ...]

    @property
    def dimension(self) -> int:
        """The dimension, with the scalar matrices. A general array of order k has k - 1."""
        return len(self.basis)

    def __repr__(self) -> str:
        scalar_count = len(self.subject.space.dimensions) - bool(self.subject)
        suffix = f", {scalar_count} of them from scalar matrices" if scalar_count else ""
        return f"symmetry algebra of {self.dimension} dimension{'s' * (self.dimension != 1)}{suffix}"


def compute_symmetry_algebra(data: Any, *, symmetric: Any = None, exact: bool = False) -> SymmetryAlgebra:
    """Compute the tuples of matrices that annihilate a tensor or form, exactly.

    Parameters
    ----------
    data : Tensor, Form, array or str
        The input, with exact entries and no parameter.
    symmetric : bool or groups of indices, optional
        The indices that share a factor, and so a matrix. By default those of a form, and none of an array.
    exact : bool, default False
        Take floats as the exact numbers that they hold.

    Returns
    -------
    SymmetryAlgebra
        Its `dimension` and a `basis`. The scalar matrices are included.

    Examples
    --------
    >>> import quantics as qu
    >>> compute_symmetry_algebra(qu.matrix_multiplication(2, 2, 2))
    symmetry algebra of 11 dimensions, 2 of them from scalar matrices
    >>> [(matrix,)] = compute_symmetry_algebra("x^2*y").basis
    >>> matrix.to_numpy().tolist()
    [[1, 0], [0, -2]]
    """
    element = convert_over_field(data, COMPLEX, symmetric, exact)
    require_exact_numbers(COMPLEX, element, "a symmetry algebra")
    if (work := estimate_symmetry_work(element)) > MAX_WORK:
        raise InputError(
            f"the symmetry algebra of data in {element.space} with {len(element.entries):,} nonzero entries "
            f"needs about {work:.0e} multiplications, past the limit of {MAX_WORK:.0e}"
        )
    spaces, basis = [Space((n, n)) for n in element.space.dimensions], []
    for derivation in compute_symmetry_basis(element):
        entries: list[dict] = [{} for _ in spaces]
        for (k, i, j), x in zip(derivation, make_primitive(list(derivation.values())), strict=True):
            entries[k][i, j] = x
        basis.append(tuple(map(Tensor.build_unchecked, spaces, entries)))
    return SymmetryAlgebra(element, tuple(basis))
