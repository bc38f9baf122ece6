"""The nearest rank-one tensor, and deflation by successive ones."""

from typing import Any

import numpy as np

from quantics.api.arrays import is_state, parse_symbolic
from quantics.api.fitting.fit_result import Fit
from quantics.api.scaled_array import ScaledArray, to_scaled_array
from quantics.numeric.cp.run import get_status
from quantics.numeric.rank_one import RankOneTerm, deflate_array, find_nearest_rank_one
from quantics.numeric.terms import normalize_phases
from quantics.runtime.budget import Deadline, create_generator
from quantics.runtime.errors import validate_boolean, validate_choice, validate_integer
lazy from quantics.api.fitting.fit import fit

METHODS = {"rayleigh": "power and Rayleigh-quotient iterations", "power": "power iterations"}
DEFAULT_STARTS = 64
MAX_STARTS = 100_000
MAX_TERMS = 10_000


class NearestRankOne(Fit):
    """A fit of one term.

    Attributes
    ----------
    squared_overlap : float
        The squared modulus of the inner product of the term and the array, with both at norm 1.
    """

    squared_overlap: float


class Deflation(Fit):
    """A fit found one term at a time. `history` has the error after each term.

    Attributes
    ----------
    cand : Fit or None
        The fit of as many terms all at once, or None with `compare=False`.
    loss : float or None
        The amount by which `error` exceeds that of `cand`.
    """

    cand: Fit | None = None

    @property
    def loss(self) -> float | None:
        """How much higher the relative error is than that of `cand`."""
        return None if self.cand is None else self.error - self.cand.error


def nearest_rank_one(
    array: Any,
    *,
    symmetric: bool = False,
    field: str | None = None,
    method: str = "rayleigh",
    starts: int = DEFAULT_STARTS,
    seconds: float | None = 10,
    rng: Any = None,
) -> NearestRankOne:
    """Find the best rank-one approximation from many starts. Its weight is at most the spectral norm.

    Parameters
    ----------
    array : array_like, Tensor, Form or str
        The tensor: anything that `fit` accepts, without missing entries.
    symmetric : bool, default False
        Whether to use one factor for all axes. `array` must then be symmetric.
    field : {"R", "C"}, optional
        By default "C" for kets and other quantum states, and otherwise that of the entries.
    method : {"rayleigh", "power"}, default "rayleigh"
        Whether Rayleigh-quotient iterations finish the power iterations.
    starts : int, default 64
        The number of starting points.
    seconds : float or None, default 10
        The timeout. None sets no limit.
    rng : int or numpy.random.Generator, optional
        The random seed.

    Returns
    -------
    NearestRankOne
        A fit of one term. Over C, its `squared_overlap` gives the geometric measure of entanglement.

    Examples
    --------
    >>> w = np.array([[[0, 1], [1, 0]], [[1, 0], [0, 0]]])
    >>> round(9 * nearest_rank_one(w).squared_overlap, 12)
    4.0
    """
    deadline, data = Deadline(seconds), _validate_array(array, symmetric, field)
    method = validate_choice("method", method, METHODS)
    starts, rng = validate_integer("starts", starts, 1, MAX_STARTS), create_generator(rng)
    term = find_nearest_rank_one(data.array, symmetric, starts, method == "rayleigh", rng, deadline)
    options = {
        "method": METHODS[method],
        "starts": starts,
        "error": data.compute_projection_error(term.weight),
    }
    result = _build_fit(NearestRankOne, data, [term], symmetric, **options)
    result.squared_overlap = min(1.0, float(abs(term.weight) ** 2 / (data.squared_norm or 1)))
    result.notes.append(f"squared overlap {result.squared_overlap:.12g}")
    return result


def deflate(
    array: Any,
    terms: int,
    *,
    symmetric: bool = False,
    field: str | None = None,
    compare: bool = True,
    starts: int = DEFAULT_STARTS,
    seconds: float | None = 10,
    rng: Any = None,
) -> Deflation:
    """Subtract the nearest rank-one tensor repeatedly.

    This finds the CP decomposition of a matrix or of a tensor with orthogonal terms. In general it does not,
    because the other terms bias the first.

    Parameters
    ----------
    array : array_like, Tensor, Form or str
        The tensor: anything that `fit` accepts, without missing entries.
    terms : int
        The maximum number of terms. Deflation ends early if the residual is zero.
    symmetric : bool, default False
        Whether to use one factor for all axes. `array` must then be symmetric.
    field : {"R", "C"}, optional
        By default "C" for kets and other quantum states, and otherwise that of the entries.
    compare : bool, default True
        Whether to run `fit` too, and report the `loss` against it.
    starts : int, default 64
        The number of starting points.
    seconds : float or None, default 10
        The timeout. None sets no limit.
    rng : int or numpy.random.Generator, optional
        The random seed.

    Returns
    -------
    Deflation
        The terms in the order found.

    Examples
    --------
    >>> two_terms = np.einsum("ip,jp,kp->ijk", *[np.array([[1.0, 1.0], [0.0, 1.0]])] * 3)
    >>> result = deflate(two_terms, 2)
    >>> round(result.error, 2), result.cand.status
    (0.11, 'fitted')
    """
    deadline, data = Deadline(seconds), _validate_array(array, symmetric, field)
    terms = validate_integer("terms", terms, 1, MAX_TERMS)
    starts, rng = validate_integer("starts", starts, 1, MAX_STARTS), create_generator(rng)
    deflation_deadline = deadline.share(0.7 if validate_boolean("compare", compare) else 1)
    found, history = deflate_array(data.array, terms, symmetric, starts, rng, deflation_deadline)
    options = {"method": "deflation", "starts": starts, "history": history, "error": history[-1].error}
    result = _build_fit(Deflation, data, found, symmetric, **options)
    if compare and result.status != "stopped":
        result.cand = fit(
            data.original, len(found), symmetric=symmetric, seconds=deadline.remaining_seconds, rng=rng
        )
        result.notes.append(
            f"fitting all terms at once gives {result.cand.error:.2g} ({result.cand.status}), "
            f"so deflation loses {max(0.0, result.error - result.cand.error):.2g}"
        )
    return result


def _validate_array(array: Any, symmetric: bool, field: str | None) -> ScaledArray:
    array = parse_symbolic(array)
    # A quantum state lies in a complex space, even if all its amplitudes are real.
    field = "C" if field is None and is_state(array) else field
    return to_scaled_array(array, symmetric=symmetric, field=field)


def _build_fit[F: Fit](
    cls: type[F], data: ScaledArray, terms: list[RankOneTerm], symmetric: bool, **options: Any
) -> F:
    axes = range(data.array.ndim)
    groups = [tuple(axes)] if symmetric else [(axis,) for axis in axes]
    weights = np.array([term.weight for term in terms], data.array.dtype) * data.scale
    factors = [np.hstack([term.vectors[axis] for term in terms]) for axis in axes]
    weights, factors = normalize_phases(weights, factors, groups)
    status = get_status(terms[-1].converged)
    return cls(data.original, weights, factors, status, groups=groups, source=data.source, **options)
