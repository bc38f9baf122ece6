"""Jacobi diagonalization of a symmetric tensor, or of several matrices at once."""

from typing import Any

import numpy as np

from quantics.api.fitting.fit_result import Fit
from quantics.api.orthogonal.mixture_result import Mixture
from quantics.api.scaled_array import ScaledArray, to_scaled_array
from quantics.numeric.cp.run import Iteration, get_status
from quantics.numeric.jacobi import methods
from quantics.runtime.budget import Deadline, parse_seed
from quantics.runtime.errors import InputError, validate_choice

METHODS = {
    "comon": "Comon's criterion",
    "same-sign": "the same-sign criterion",
    "jade": "JADE",
    "stotd": "STOTD",
}


class JointDiagonalization(Fit):
    """A fit of a stack of matrices, in which matrix l is `basis @ diag(diagonals[l]) @ basis.conj().T`.

    Attributes
    ----------
    basis : ndarray
        The unitary matrix.
    diagonals : ndarray
        One row for each matrix.
    """

    basis: np.ndarray
    diagonals: np.ndarray


def diagonalize(array: Any, method: str = "auto", *, seconds: float | None = 10, rng: Any = None) -> Mixture:
    """Approximate a symmetric array of dimension K by K orthogonal terms, using Jacobi rotations.

    Parameters
    ----------
    array : array_like, Tensor, Form or str
        A symmetric array. A complex one may have conjugated axes, like cum(x, x*, x, x*), which are detected
        from its symmetries.
    method : {"auto", "comon", "same-sign", "jade", "stotd"}, default "auto"
        "comon" (orders 2 to 4) maximizes the squares of the diagonal, and so minimizes the error. "same-sign"
        (order 4, real or Hermitian) maximizes its sum, and needs weights of one sign. "jade" jointly
        diagonalizes the matrix slices (in a large array, their K dominant combinations), and "stotd" (order 3
        and up) the slices of order 3. "auto" is "comon" up to order 4, and "stotd" beyond.
    seconds : float or None, default 10
        The timeout. None sets no limit.
    rng : int or numpy.random.Generator, optional
        The random seed.

    Returns
    -------
    Mixture
        `mixing` is the unitary matrix, and `weights` the diagonal in that basis.

    Examples
    --------
    >>> q = np.array([[0.6, -0.8], [0.8, 0.6]])
    >>> result = diagonalize(np.einsum("p,ip,jp,kp,lp->ijkl", [3, -1], q, q, q, q))
    >>> result.weights.round(12), result.mixing.round(12), result.status
    (array([ 3., -1.]), array([[ 0.6,  0.8], [ 0.8, -0.6]]), 'fitted')
    """
    deadline, data = Deadline(seconds), to_scaled_array(array, min_order=2)
    method, order = validate_choice("method", method, ["auto", *METHODS]), data.array.ndim
    if method == "auto":
        method = "comon" if order in methods.ORDERS["comon"] else "stotd"
    if order not in methods.ORDERS[method]:
        supported_methods = " or ".join(name for name, orders in methods.ORDERS.items() if order in orders)
        raise InputError(f"method must be {supported_methods} for an array of order {order}, got {method!r}")
    conjugated = (
        data.detect_hermitian_conjugation(METHODS[method])
        if method == "same-sign"
        else data.detect_conjugation()
    )
    return diagonalize_validated(data, conjugated, method, parse_seed(rng), deadline)


def diagonalize_validated(
    data: ScaledArray,
    conjugated: tuple[bool, ...],
    method: str,
    seed: int,
    deadline: Deadline,
    tolerance: float = 0.0,
) -> Mixture:
    """Run `diagonalize` on an array that is known to have the symmetries of `conjugated`.

    Rotations by angles below `tolerance` may be left out.
    """
    rotation = methods.diagonalize_array(data.array, conjugated, method, seed, deadline, tolerance)
    result = Mixture.from_columns(
        rotation.basis,
        data,
        conjugated,
        METHODS[method],
        rotation.converged,
        rotation.history,
        is_unitary=True,
    )
    weights = result.weights
    if method == "same-sign" and min(weights.real.max(), -weights.real.min()) > 1e-9 * abs(weights).max():
        result.notes.append(
            'the weights have both signs, so this criterion does not apply: use method="comon"'
        )
    return result


def joint_diagonalize(matrices: Any, *, seconds: float | None = 10, rng: Any = None) -> JointDiagonalization:
    """Find the unitary U that makes all U^H M U most nearly diagonal (Cardoso and Souloumiac 1996).

    Parameters
    ----------
    matrices : array_like of shape (count, K, K)
        The matrices M. They need not be symmetric or Hermitian.
    seconds : float or None, default 10
        The timeout. None sets no limit.
    rng : int or numpy.random.Generator, optional
        The random seed.

    Returns
    -------
    JointDiagonalization
        `basis` is U, and `error` the relative norm of the off-diagonal entries.

    Examples
    --------
    >>> result = joint_diagonalize([[[2, 1], [1, 2]], [[0, 5], [5, 0]]])
    >>> result.diagonals.round(12), result.status
    (array([[ 3.,  1.], [ 5., -5.]]), 'fitted')
    """
    deadline, data = Deadline(seconds), to_scaled_array(matrices, "matrices")
    stack = data.array[None] if data.array.ndim == 2 else data.array
    if stack.ndim != 3 or stack.shape[1] != stack.shape[2]:
        raise InputError(f"matrices must have the shape (count, K, K), got {data.array.shape}")
    rotation = methods.diagonalize_matrices(stack, parse_seed(rng), deadline)
    basis, values = rotation.basis, rotation.diagonals
    weights = np.linalg.norm(values, axis=0)
    profiles = np.where(weights > 0, values, np.eye(len(stack), 1)) / np.where(weights > 0, weights, 1)
    result = JointDiagonalization(
        data.original.reshape(stack.shape),
        weights * data.scale,
        [profiles.astype(stack.dtype), basis, basis.conj()],
        get_status(rotation.converged),
        [Iteration(error, float(weights[0] / data.squared_norm**0.5)) for error in rotation.history],
        groups=None if np.iscomplexobj(basis) else [(0,), (1, 2)],
        method="joint diagonalisation",
        error=rotation.error,
    )
    result.is_hermitian = np.iscomplexobj(basis)
    result.basis, result.diagonals = basis, values * data.scale
    return result
