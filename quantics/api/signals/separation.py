"""From signals to cumulants, and to the sources that were mixed in them.

Signals are a table with time along one axis, by default the longer, and channels along the other.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from quantics.api.orthogonal import diagonalization
from quantics.api.scaled_array import ScaledArray
from quantics.api.signals.identification import biome, check_biome_limits, joint_quartics
from quantics.api.signals.recording import validate_recording
from quantics.api.signals.results import Separation, Whitened
from quantics.numeric.blind import cumulants
from quantics.numeric.blind.cumulants import Signals, get_alternating_conjugation
from quantics.numeric.blind.power import run_power_iteration
from quantics.numeric.blind.quartics import UNCONJUGATED
from quantics.numeric.blind.whitening import undo_whitening
from quantics.numeric.cp.run import get_status
from quantics.numeric.multilinear import compute_squared_norm
from quantics.numeric.subspace import EPSILON
from quantics.runtime.budget import Deadline, create_generator, parse_seed
from quantics.runtime.errors import InputError, format_value, validate_choice, validate_integer

METHODS = ("auto", *diagonalization.METHODS, "power", "biome", "quartics")
MAX_CUMULANT_ENTRIES = 10**8
MIN_SAMPLES_PER_SOURCE = 10

# Beyond this many sources the whole cumulant costs more than the steps of a power iteration.
MAX_JADE_SOURCES = 8

# Rotations end at this fraction of the sampling error of an angle, which is about 1 / sqrt(samples).
ANGLE_TOLERANCE = 0.01

# A sample cumulant within this many standard deviations of a Gaussian signal's is indistinguishable from
# zero.
SIGNIFICANCE_DEVIATIONS = 4


def cumulant(
    signals: Any, order: int, *, conjugate: Iterable[int] | None = None, time_axis: int | None = None
) -> np.ndarray:
    """Compute the cumulant of the empirical distribution of signals, reading them in blocks.

    Parameters
    ----------
    signals : array_like
        A real or complex table of samples and channels. It may be a memory map.
    order : int
        From 2 to 6.
    conjugate : iterable of int, optional
        The positions of the conjugated arguments. By default every second one, as in cum(x, x*, x, x*).
    time_axis : int, optional
        The axis of the samples. By default, the longer one.

    Returns
    -------
    ndarray
        One axis for each argument. Moments are divided by the number of samples.

    Examples
    --------
    >>> cumulant([1, -1, 1, -1], 4).item(), cumulant([1, 1j, -1, -1j], 4).item().real
    (-2.0, -1.0)
    """
    recording, order = validate_recording(signals, time_axis), validate_integer("order", order, 2, 6)
    if conjugate is None:
        conjugated = get_alternating_conjugation(order)
    elif np.iterable(conjugate):
        positions = {validate_integer("each position in conjugate", k, 0, order - 1) for k in conjugate}
        conjugated = tuple(k in positions for k in range(order))
    else:
        raise InputError(f"conjugate must list positions, such as (1, 3), got {format_value(conjugate)}")
    recording.require_samples(order, f"for a cumulant of order {order}")
    _check_cumulant_size(recording.sensors, order, "the number of channels")
    with np.errstate(over="ignore", invalid="ignore"):
        result = cumulants.compute_cumulant(recording.signals, conjugated)
    if not np.isfinite(result).all():
        raise InputError(f"signals must be scaled down: their cumulant of order {order} exceeds 1e308")
    return result


def whiten(signals: Any, components: int | None = None, *, time_axis: int | None = None) -> Whitened:
    """Center signals and make their covariance the identity.

    Parameters
    ----------
    signals : array_like
        A real or complex table of samples and channels. It may be a memory map.
    components : int, optional
        The number of principal components to keep. By default, all.
    time_axis : int, optional
        The axis of the samples. By default, the longer one.

    Returns
    -------
    Whitened
        It unpacks as `signals, matrix`.

    Examples
    --------
    >>> white, matrix = whiten([[1, 2], [2, 1], [4, 7], [0, 0]])
    >>> np.allclose(white.T @ white / 4, np.eye(2))
    True
    """
    recording = validate_recording(signals, time_axis)
    count = validate_integer(
        "components", recording.sensors if components is None else components, 1, recording.sensors
    )
    recording.require_samples(count + 1, f"to whiten {count} components")
    matrix, inverse = recording.compute_whitener(count, "components")
    return Whitened(recording.apply_matrix(matrix), matrix, inverse, recording.signals.mean)


def separate(
    signals: Any,
    sources: int | None = None,
    *,
    method: str = "auto",
    time_axis: int | None = None,
    seconds: float | None = 60,
    rng: Any = None,
) -> Separation:
    """Find the mixing matrix of independent non-Gaussian sources (independent component analysis).

    Parameters
    ----------
    signals : array_like
        A real or complex table of samples and channels. It may be a memory map.
    sources : int, optional
        The number of sources. By default, that of the sensors.
    method : str, default "auto"
        A method of `diagonalize`; "power", which never forms the cumulant; "biome"; or "quartics", for three
        non-circular complex sources from two sensors. "auto" is "jade" up to 8 sources, then "power", and
        "biome" for more sources than sensors.
    time_axis : int, optional
        The axis of the samples. By default, the longer one.
    seconds : float or None, default 60
        The timeout. If it is too short for the cumulant of all samples, a random subset is used and the
        status is "stopped".
    rng : int or numpy.random.Generator, optional
        The random seed.

    Returns
    -------
    Separation
        It unpacks as `mixing, sources`.

    Examples
    --------
    >>> hidden = np.random.default_rng(1).uniform(-1, 1, (20_000, 2)) * 3**0.5
    >>> mixing, sources = separate(hidden @ np.array([[2, 1], [1, 1]]).T)
    >>> mixing.round(1), sources.shape
    (array([[2., 1.], [1., 1.]]), (20000, 2))
    """
    deadline, seed = Deadline(seconds), parse_seed(rng)
    recording = validate_recording(signals, time_axis)
    sensors = recording.sensors
    count = sensors if sources is None else validate_integer("sources", sources, 1)
    method = _resolve_method(validate_choice("method", method, METHODS), count, sensors, recording.is_complex)
    recording.require_samples(
        MIN_SAMPLES_PER_SOURCE * count, f"for {count} sources ({MIN_SAMPLES_PER_SOURCE} each)"
    )
    matrix, inverse = recording.compute_whitener(min(count, sensors), "sources")
    white = recording.signals.whiten(matrix)
    if method == "power":
        found = _separate_by_power_iteration(white, create_generator(seed), deadline)
    else:
        found = _separate_by_cumulant(white, count, method, seed, deadline)
    mixing, unmixing = undo_whitening(found.mixing, matrix, inverse, method not in ("biome", "quartics"))
    if unmixing is None:
        notes = (*found.notes, "with more sources than sensors, no matrix recovers the sources")
        return replace(found, mixing=mixing, notes=notes)
    return replace(found, mixing=mixing, sources=recording.apply_matrix(unmixing), unmixing=unmixing)


def _separate_by_power_iteration(white: Signals, rng: np.random.Generator, deadline: Deadline) -> Separation:
    found, samples = run_power_iteration(white, rng, deadline), len(white.samples)
    status = get_status(found.converged)
    notes = _warn_about_gaussian_sources(found.kurtoses, 4, found.basis, samples)
    return Separation(found.basis, white.mean, samples, "power iterations on the cumulant", status, notes)


def _separate_by_cumulant(
    white: Signals, count: int, method: str, seed: int, deadline: Deadline
) -> Separation:
    """The mixing matrix of white signals, from a decomposition of their cumulant."""
    order = 6 if count > white.channel_count and method == "biome" else 4
    subsample = cumulants.subsample_for_deadline(white, order, deadline, seed)
    conjugated = get_alternating_conjugation(order) if np.iscomplexobj(white.mean) else (False,) * order
    array = cumulants.compute_cumulant(subsample, conjugated)
    samples = len(subsample.samples)
    if method == "quartics":
        fit = joint_quartics(_compute_unconjugated_cumulant(subsample), array, rng=seed).second
    elif method == "biome":
        fit = biome(array, count, seconds=deadline.remaining_seconds, rng=seed)
    else:
        # The cumulant of white signals is finite and well scaled.
        data = ScaledArray(array, 1.0, compute_squared_norm(array), EPSILON, "array", array)
        tolerance = ANGLE_TOLERANCE / samples**0.5
        fit = diagonalization.diagonalize_validated(data, conjugated, method, seed, deadline, tolerance)
    status = fit.status
    notes = (*fit.notes, *_warn_about_gaussian_sources(fit.weights, order, fit.mixing, samples))
    if samples < len(white.samples):
        status = "stopped"
        notes += (f"seconds is too small for all {len(white.samples):,} samples: increase it",)
    return Separation(fit.mixing, white.mean, samples, fit.method, status, notes, fit)


def _resolve_method(method: str, count: int, sensors: int, is_complex: bool) -> str:
    """The method to use, once it is known to be able to find this many sources."""
    if method == "auto":
        method = "biome" if count > sensors else "jade" if count <= MAX_JADE_SOURCES else "power"
    if method == "quartics":
        if (count, sensors, is_complex) != (3, 2, True):
            raise InputError(
                'method "quartics" needs sources=3 and 2 complex sensors, '
                f"got sources={count} and {sensors} {'complex' if is_complex else 'real'}"
            )
    elif method == "biome":
        check_biome_limits(count, min(count, sensors), 6 if count > sensors else 4, is_complex, "sources")
    elif count > sensors:
        raise InputError(
            f'sources must be at most the {sensors} sensors for method "{method}", got {count}; '
            '"biome" finds more'
        )
    elif method != "power":
        _check_cumulant_size(count, 4, "sources")
    return method


def _check_cumulant_size(channels: int, order: int, name: str) -> None:
    if channels**order > MAX_CUMULANT_ENTRIES:
        max_channels = int(MAX_CUMULANT_ENTRIES ** (1 / order) + 1e-9)
        raise InputError(
            f"{name} must be at most {max_channels} for a cumulant of order {order}, got {channels}"
        )


def _compute_unconjugated_cumulant(white: Signals) -> np.ndarray:
    array = cumulants.compute_cumulant(white, UNCONJUGATED)
    # Each of the 16 entries of a circular Gaussian signal's has a variance of at most 24 / samples.
    if np.linalg.norm(array) < SIGNIFICANCE_DEVIATIONS * (24 / len(white.samples)) ** 0.5:
        raise InputError(
            'method "quartics" needs non-circular sources, but cum(x, x, x, x) is within sampling error '
            'of zero; use "biome" or more samples'
        )
    return array


def _warn_about_gaussian_sources(
    weights: np.ndarray, order: int, mixing: np.ndarray, samples: int
) -> tuple[str, ...]:
    """A warning if sources look Gaussian. One such source is harmless only when there are enough sensors."""
    # The variance of a Gaussian signal's cumulant is order! / samples, or (order/2)!^2 / samples if complex.
    variance = {4: (24, 4), 6: (720, 36)}[order][np.iscomplexobj(mixing)] / samples
    # A search among K dimensions finds, in noise alone, a direction about 2 sqrt(K) deviations out.
    deviations = max(SIGNIFICANCE_DEVIATIONS, 2 * len(mixing) ** 0.5)
    gaussian_count = int(np.count_nonzero(abs(weights) < deviations * variance**0.5))
    if gaussian_count < (1 if len(weights) > len(mixing) else 2):
        return ()
    return (
        f"unreliable: at order {order}, {gaussian_count} of the sources cannot be told from Gaussian noise "
        f"with {samples:,} samples, so their columns may be arbitrary",
    )
