"""Fits whose terms are powers of the columns of one matrix, some factors perhaps conjugated."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from quantics.api.fitting.fit_result import Fit
from quantics.api.scaled_array import ScaledArray
from quantics.numeric.cp.contractions import fit_power_weights
from quantics.numeric.cp.run import Iteration, get_status
from quantics.numeric.multilinear import compute_normalizing_phases


class Mixture(Fit):
    """A fit whose factors are one matrix or its conjugate.

    Attributes
    ----------
    mixing : ndarray
        That matrix. Its columns have norm 1.
    """

    mixing: np.ndarray

    @classmethod
    def from_columns(
        cls,
        columns: np.ndarray,
        data: ScaledArray,
        conjugated: Sequence[bool],
        method: str,
        converged: bool,
        errors: Sequence[float] = (),
        sort_by_weight: bool = True,
        is_unitary: bool = False,
    ) -> Self:
        """Return the best fit of `data` along the unit `columns`, by default sorted by weight.

        `is_unitary` declares that the columns are orthogonal.
        """
        columns = columns * compute_normalizing_phases(columns)
        weights = fit_power_weights(data.array, columns, conjugated, data.tolerance, is_unitary)
        order = (-abs(weights)).argsort(kind="stable") if sort_by_weight else np.arange(len(weights))
        weights, columns = weights.take(order), columns.take(order, 1)
        largest_term = float(abs(weights).max() / (data.squared_norm**0.5 or 1))
        flags = [flag and columns.dtype.kind == "c" for flag in conjugated]
        result = cls(
            data.original,
            weights * data.scale,
            [columns.conj() if flag else columns.copy() for flag in flags],
            get_status(converged),
            [Iteration(error, largest_term) for error in errors],
            groups=[[k for k, flag in enumerate(flags) if flag == kind] for kind in sorted(set(flags))],
            method=method,
            error=data.compute_projection_error(weights) if is_unitary else None,
            source=data.source,
        )
        result.mixing, result.is_hermitian = columns, any(flags)
        return result
