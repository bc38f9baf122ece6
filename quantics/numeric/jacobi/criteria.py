"""The objective of a plane rotation, and its maximizer.

Each criterion sees only the 2 x ... x 2 block on the pair, and is a form of degree 2 or 4 on the sphere of
rotations (see `sphere`). So its values at a few fixed rotations determine it, and one routine serves all.
The formulas were derived for this package; the tests compare each with a brute-force search.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from quantics.numeric.jacobi import sphere
from quantics.numeric.multilinear import compute_khatri_rao, compute_squared_norm

# Rounding error in the entries of an array of norm 1, after the many rotations of a run.
ROUNDING_ERROR = 4e-15

# Below this sine the gain of a rotation, which goes with its square, may be lost in rounding.
SMALL_SINE = 1e-4

# Subtracts half of the trace from the diagonal of a flattened 2 x 2 block.
TRACE_REMOVAL = np.array([[0.5, 0, 0, -0.5], [0, 1, 0, 0], [0, 0, 1, 0], [-0.5, 0, 0, 0.5]])


@dataclass(frozen=True)
class Criterion:
    """The sum of the squared moduli of the diagonal entries, over a stack of arrays of order 2, 3 or 4.

    At order 2 this is joint approximate diagonalization (Cardoso and Souloumiac 1996), at order 3 STOTD (De
    Lathauwer, De Moor and Vandewalle 2001), and for one array of order 3 or 4 the criterion of Comon 1994.
    With `sign` +1 or -1 it is that sign times the plain sum of the diagonal of one Hermitian array of order
    4.

    `conjugated[k]` says that index k transforms like the conjugate of a vector.
    """

    conjugated: tuple[bool, ...]
    sign: int = 0

    def find_best_rotations(self, blocks: np.ndarray) -> np.ndarray:
        """The best rotation for each block of a stack of norm 1. The shape is (pairs, 2^order, stack)."""
        dimension = 3 if blocks.dtype.kind == "c" else 2
        degree = 4 if len(self.conjugated) == 4 and not self.sign else 2
        probes, interpolation = _build_probes(self.conjugated, dimension, degree)
        if len(self.conjugated) == 2 and (dimension == 2 or self.conjugated[0] != self.conjugated[1]):
            # No rotation changes the trace, and a large one would cause cancellation.
            blocks = TRACE_REMOVAL @ blocks
        diagonals = (probes @ blocks).reshape(len(blocks), len(interpolation), -1)
        values = self.sign * diagonals.real.sum(axis=2) if self.sign else np.vecdot(diagonals, diagonals).real
        forms = values.dot(interpolation).reshape(-1, *[dimension] * degree)
        points, best = (sphere.maximize_quadratic if degree == 2 else sphere.maximize_quartic)(forms)

        # Where the criterion is flat, or has two equal maxima, rounding error would prevent convergence.
        noise = ROUNDING_ERROR * (1.0 if self.sign else np.sqrt(abs(best)) + ROUNDING_ERROR)
        sine = abs(points[:, 1]) if dimension == 2 else np.hypot(points[:, 1], points[:, 2])
        has_slope = sine * (best - np.minimum.reduce(values, 1)) > noise
        gains = (best - values[:, 0] > noise) | (sine < SMALL_SINE)
        points[~(has_slope & gains)] = (1, 0, 0)[:dimension]
        return sphere.build_rotations(points)

    def evaluate_diagonals(self, diagonals: np.ndarray) -> float:
        return float(self.sign * diagonals.real.sum() if self.sign else compute_squared_norm(diagonals))


@cache
def _build_probes(conjugated: tuple[bool, ...], dimension: int, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """The matrix from a block to its diagonals after some fixed rotations, and that from values to forms."""
    points = sphere.sample_hemisphere(dimension, 2 * degree if dimension == 2 else 6 * degree)
    columns = sphere.build_rotations(points).transpose(1, 0, 2).reshape(2, -1)
    probes = compute_khatri_rao(
        [columns if is_conjugated else columns.conj() for is_conjugated in conjugated]
    ).T
    return np.ascontiguousarray(probes), np.linalg.pinv(
        sphere.compute_kronecker_powers(points, degree), rtol=1e-10
    ).T


def find_real_matrix_angles(stack: np.ndarray) -> np.ndarray:
    """At [i, j], the angle of the best rotation of that pair for a stack of real matrices of norm 1.

    This is `find_best_rotations` in closed form, for all pairs and without gathering their blocks. A rotation
    by t turns each (M[i, i] - M[j, j]) + (M[i, j] + M[j, i]) i by -2t, and the criterion grows with the
    real part of the sum of their squares.
    """
    diagonals = stack.diagonal(0, 1, 2)
    points = np.empty(stack.shape, complex)
    np.subtract(diagonals[:, :, None], diagonals[:, None], out=points.real)
    np.add(stack, stack.mT, out=points.imag)
    total = np.add.reduce(points * points)
    angles = np.arctan2(total.imag, total.real)
    norms = np.sqrt(np.vecdot(points.T, points.T).real)
    return angles * (abs(angles * total) > 3 * ROUNDING_ERROR * norms) / 4
