"""The result of a floating-point fit."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf, isfinite
from typing import Any

import numpy as np
lazy import pyttb
lazy import tensorly

from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.formatting.html import format_html
from quantics.numeric.cp.conditioning import (
    MAX_DENSE_UNKNOWNS,
    compute_condition_number,
    count_independent_terms,
)
from quantics.numeric.cp.layout import Layout, get_layout
from quantics.numeric.cp.run import EXACT_FIT_ERROR, Iteration, Monitor, Run, Status
from quantics.numeric.multilinear import reconstruct_array
from quantics.numeric.terms import compute_model_error
from quantics.objects.array_encoding import encode_array
from quantics.runtime.budget import Deadline, create_generator
from quantics.runtime.documented import Documented
from quantics.runtime.errors import InputError, format_count
from quantics.runtime.progress import Progress
lazy from quantics.api.fitting.certify import certify_fit
lazy from quantics.api.fitting.fit_data import FitData
lazy from quantics.api.fitting.refinement import polish_terms
lazy from quantics.numeric.cp.solve import solve_problem

MAX_DISPLAYED_WEIGHTS = 8


class Fit(Documented):
    """A sum of rank-one terms that approximates an array. It unpacks as `weights, factors`.

    Attributes
    ----------
    weights, factors : ndarray, list of ndarray
        The weights, and one matrix with unit columns for each axis, as in TensorLy.
    error : float
        The norm of the residual divided by that of the array, on the known entries.
    status : str
        "fitted" (to rounding error), "converged" (a local minimum), "diverging" (terms grow and cancel, so a
        best fit may not exist) or "stopped" (a timeout, Ctrl-C or the iteration limit).
    history : list
        The `error` and the `largest_term` after each iteration of the best start.
    terms_needed : int
        Less than `terms` if the fit itself shows that fewer are exact. `shorten` searches further.
    condition_number : float
        To first order, the terms move at most this many times as far as the array does. It is infinite if
        they are not locally unique, or if it exceeds 1e7.
    terms, field, symmetric, method, starts, notes
        The number of terms, "R" or "C", the tied axes, the algorithm, its number of starts, and any warnings.

    Methods
    -------
    certify, shorten, polish
        Turn the fit into a proof; refit with fewer terms; refine to more digits.
    to_numpy, to_tensorly, to_pyttb, to_json
        The sum of the terms, which fills in missing entries; the terms for other libraries.
    """

    def __init__(
        self,
        array: Any,
        weights: np.ndarray,
        factors: Sequence[np.ndarray],
        status: Status,
        history: Sequence[Iteration] = (),
        *,
        groups: Sequence[Sequence[int]] | None = None,
        method: str = "",
        starts: int = 1,
        error: float | None = None,
        notes: Sequence[str] = (),
        source: Any = None,
    ) -> None:
        self.array, self.weights, self.factors, self.history = array, weights, list(factors), list(history)
        self.error = float(compute_model_error(array, weights, factors) if error is None else error)
        self.status: Status = "fitted" if self.error <= EXACT_FIT_ERROR else status
        self.groups = tuple(map(tuple, groups or [(axis,) for axis in range(len(factors))]))
        self.method, self.starts, self.notes = method, starts, list(notes)
        self.terms_needed, self.is_hermitian = len(weights), False
        # The user's argument, which may be exact where `array` is rounded.
        self.source = array if source is None else source

    def __iter__(self) -> Iterator[Any]:
        return iter((self.weights, self.factors))

    def __getitem__(self, index: int) -> Any:
        return (self.weights, self.factors)[index]

    @property
    def terms(self) -> int:
        return len(self.weights)

    @property
    def field(self) -> Field:
        return COMPLEX if any(np.iscomplexobj(x) for x in (self.weights, *self.factors)) else REAL

    @cached_property
    def condition_number(self) -> float:
        """The first-order change of the terms for a unit change of the array; inf if they are not unique.

        Terms of weight zero are left out, and missing entries are taken as known.
        """
        factors = [self.factors[group[0]][:, self.weights != 0] for group in self.groups]
        return compute_condition_number(self._layout, [f / np.linalg.norm(f, axis=0) for f in factors])

    def to_numpy(self) -> np.ndarray:
        """The sum of the terms, which also fills in missing entries."""
        return reconstruct_array(self.weights, self.factors)

    def to_tensorly(self) -> Any:
        """A copy as TensorLy's CPTensor."""
        weights = tensorly.tensor(self.weights.astype(self.factors[0].dtype))
        return tensorly.cp_tensor.CPTensor((weights, [tensorly.tensor(factor) for factor in self.factors]))

    def to_pyttb(self) -> Any:
        """A copy as pyttb's ktensor, which must be real."""
        if self.field == COMPLEX:
            raise InputError("a fit must be real to pass to pyttb, got a complex one")
        return pyttb.ktensor([np.asfortranarray(factor) for factor in self.factors], self.weights)

    def shorten(self, *, seconds: float | None = 10, rng: Any = None) -> Fit:
        """Refit with fewer terms for as long as the error does not increase.

        Parameters
        ----------
        seconds : float or None, default 10
            The timeout. None sets no limit.
        rng : int or numpy.random.Generator, optional
            The random seed.

        Returns
        -------
        Fit
            The shortest fit found, which may be this one.

        Examples
        --------
        >>> import quantics as qu
        >>> qu.fit(np.ones((3, 3, 3)), 2).shorten().terms
        1
        """
        monitor, rng = Monitor(Deadline(seconds)), create_generator(rng)
        data, best = self._build_data("shorten"), self
        with Progress("shortening:") as progress:
            while best.terms and not monitor.is_stopped:
                term_count = min(best.terms - 1, best.terms_needed)
                progress.update(note=f"{term_count} terms")
                shorter = fit_validated(data, term_count, rng, monitor)
                is_as_good = shorter.status == "converged" and shorter.error <= (1 + 1e-6) * self.error
                if shorter.status != "fitted" and not is_as_good:
                    break
                best = shorter
        return best

    def polish(self, digits: int = 50) -> tuple[Any, list[Any]]:
        """Refine the terms by Newton's method. Entries are used exactly, floats at their binary value.

        Parameters
        ----------
        digits : int, default 50
            The number of correct decimal digits, at most 10,000.

        Returns
        -------
        weights, factors : mpmath.matrix, list of mpmath.matrix
            The terms at the stationary point next to this fit.

        Examples
        --------
        >>> import quantics as qu
        >>> print(qu.fit("|001> + |010> + |100>", 1).polish(30)[0][0])
        1.15470053837925
        """
        data, count = self._build_data("polish"), np.count_nonzero(self.weights)
        if self.status not in ("fitted", "converged") or not count:
            raise InputError(
                f"polish needs terms that are fitted or converged, got {count} {self.status} ones"
            )
        return polish_terms(data, self.weights, self.factors, digits)

    def certify(self, *, seconds: float | None = 10, rng: Any = None) -> Any:
        """Try to turn the fit of an exact array into a proof that this many terms suffice.

        Parameters
        ----------
        seconds : float or None, default 10
            The timeout. None sets no limit.
        rng : int or numpy.random.Generator, optional
            The random seed.

        Returns
        -------
        Certification
            A verdict whose `answer` is True, or None if no proof was found.

        Examples
        --------
        >>> import quantics as qu
        >>> qu.fit("x^3 + (x + y)^3", 2).certify().answer
        True
        """
        options = {"symmetric": self.symmetric, "field": self.field, "seconds": seconds, "rng": rng}
        return certify_fit(self.source, self.weights, self.factors, **options)

    @property
    def symmetric(self) -> Any:
        """The tied axes, as the argument `symmetric` takes them."""
        tied = [group for group in self.groups if len(group) > 1]
        return bool(tied) and (len(self.groups) == 1 or tied)

    @property
    def displayed_condition_number(self) -> float | None:
        """The condition number where it is quick to compute, and applies."""
        unknowns = self.terms * sum(min(n, self.terms + 1) for n in self._layout.dimensions)
        is_quick = unknowns <= MAX_DENSE_UNKNOWNS or "condition_number" in vars(self)
        return self.condition_number if is_quick and not self.is_hermitian else None

    def __repr__(self) -> str:
        shape = "x".join(map(str, self.array.shape)) + ("-entry" if len(self.factors) == 1 else "")
        ties = "symmetric " if self.symmetric is True else ""
        partial = f", axes {self.symmetric} tied" if isinstance(self.symmetric, list) else ""
        headline = (
            f"{self.status}: {format_count(self.terms, ties + 'term')} over {self.field} "
            f"for a {shape} array{partial}, relative error {self.error:.3g}"
        )
        return "\n".join([headline, *self.list_warnings(), *self._format_details()])

    def _repr_html_(self) -> str:
        headline, *lines = repr(self).splitlines()
        return format_html("", headline, lines)

    def to_json(self) -> dict[str, Any]:
        """Plain data. Complex arrays become {"real": ..., "imag": ...}, and an infinite condition "inf"."""
        condition = self.displayed_condition_number
        return {
            "status": self.status,
            "standing": "numerical",
            "terms": self.terms,
            "terms_needed": self.terms_needed,
            "field": self.field,
            "shape": list(self.array.shape),
            "symmetric": self.symmetric,
            "error": self.error,
            "condition_number": "inf" if condition == inf else condition,
            "method": self.method,
            "starts": self.starts,
            "notes": self.list_warnings(),
            "weights": encode_array(self.weights),
            "factors": [encode_array(factor) for factor in self.factors],
            "history": [step.error for step in self.history],
        }

    def list_warnings(self) -> list[str]:
        """Return the warnings on divergence and redundant terms, followed by `notes`."""
        lines = []
        if self.status == "diverging":
            size = self.history[-1].largest_term
            lines.append(
                f"terms grow and cancel (the largest is {size:.3g} times the array): "
                f"no best fit with {format_count(self.terms, 'term')} was found, and there may be none"
            )
            if self.error < 1e-4:
                lines.append(f"the error tends to zero, so the border rank may be {self.terms} or less")
        if self.terms_needed < self.terms:
            verb = "is" if self.terms_needed == 1 else "are"
            lines.append(f"{format_count(self.terms_needed, 'term')} {verb} enough")
        return [*lines, *self.notes]

    def _build_data(self, purpose: str) -> FitData:
        if self.is_hermitian:
            raise InputError(f"{purpose} cannot keep conjugate factors tied, got a Hermitian fit")
        mask = ~np.isnan(self.array) if isinstance(self.array, np.ndarray) else None
        return FitData(self.source, self.symmetric, self.field, mask)

    def _format_details(self) -> list[str]:
        lines = []
        if self.terms:
            shown = ", ".join(f"{weight:.6g}" for weight in self.weights[:MAX_DISPLAYED_WEIGHTS])
            lines.append(f"weights {shown}{', ...' if self.terms > MAX_DISPLAYED_WEIGHTS else ''}")
        condition = self.displayed_condition_number if self.terms > 1 else None
        if condition is not None and isfinite(condition):
            lines.append(f"condition number {condition:.3g}")
        elif condition is not None and self.status != "diverging":
            lines.append("condition number infinite: the terms are not unique, or too close to tell")
        if self.method and self.starts:
            steps = f", {format_count(len(self.history) - 1, 'iteration')}" if len(self.history) > 1 else ""
            lines.append(f"method {self.method}, {format_count(self.starts, 'start')}{steps}")
        return lines

    @property
    def _layout(self) -> Layout:
        dimensions = tuple(len(self.factors[group[0]]) for group in self.groups)
        return get_layout(dimensions, tuple(map(len, self.groups)))


def fit_validated(
    data: FitData,
    term_count: int,
    rng: np.random.Generator,
    monitor: Monitor,
    method: str = "auto",
    start: Any = None,
    starts: int | None = None,
) -> Fit:
    """Run the solver on the validated arguments of `fit`, and build its result."""
    if data.problem and term_count:
        start = None if start is None else data.to_problem_terms(start, term_count)
        run, starts = solve_problem(data.problem, term_count, rng, monitor, method, start, starts)
    else:
        run, starts = data.fit_trivial_case(term_count), 0
    is_hermitian = method == "hermitian-als"
    weights, factors = data.to_user_terms(run.terms, term_count, fixed_axis_count=2 * is_hermitian)
    array = data.array if data.array.shape == data.shape else data.source
    result = Fit(array, weights, factors, run.status, run.history, groups=data.groups, error=run.error)
    result.method, result.starts, result.notes = method, starts, data.list_notes()
    result.is_hermitian, result.source = is_hermitian, data.source
    if result.status == "stopped":
        result.notes.append(_describe_stop(monitor.deadline, run))
    if result.status == "fitted":
        factors, precision = data.layout.expand_to_axes(run.factors), max(EXACT_FIT_ERROR, data.precision)
        result.terms_needed = count_independent_terms(run.weights, factors, precision)
    return result


def _describe_stop(deadline: Deadline, run: Run) -> str:
    if (reason := deadline.get_stop_reason(is_decided=False)) == "interrupted":
        return "interrupted: this is the best fit so far"
    if reason == "timeout":
        return "timeout: allow more seconds, or continue with this fit as the start"
    if run.error > 1.001 * run.history[-1].error:
        return f"the error was {run.history[-1].error:.2g} before this method tied all axes in its last step"
    return "the limit on iterations was reached: continue with this fit as the start"
