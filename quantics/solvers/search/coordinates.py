"""A change of basis that minimizes the entries, which often recovers a sparse element from a dense image."""

from dataclasses import replace

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from quantics.algebra.matrices import Matrix, convert_to_rational_matrix
from quantics.algebra.numbers import ONE, enclose_accurately
from quantics.checker.rule import Proof
from quantics.checker.rules import transfer
from quantics.core.flattening import build_compact_flattening
from quantics.core.multilinear import transform_element
from quantics.objects.element import Element
from quantics.runtime.budget import Deadline

MAX_SPACE_DIMENSION = 5000
MAX_FACTOR_DIMENSION = 24
MAX_SWEEPS = 30
# The work of one lattice reduction for each entry, and the fraction of the work limit for all of them.
WORK_PER_ENTRY, WORK_FRACTION = 5000, 0.2
# Rows of a flattening whose sizes differ by more bits than this are rescaled.
MAX_IMBALANCE_BITS = 5


class ReducedCoordinates:
    """`element` is the concise `original` in a reduced basis, and has the same ranks over R and C."""

    def __init__(self, original: Element, deadline: Deadline) -> None:
        self.original = self.element = original
        space = original.space
        self._inverse_matrices: list[fmpq_mat | None] = [None] * len(space.dimensions)
        if space.dimension > MAX_SPACE_DIMENSION or max(space.dimensions) > MAX_FACTOR_DIMENSION:
            return
        if all(isinstance(x, fmpq) for x in original.entries.values()):
            self._reduce_lattices(deadline)
        for k in range(len(space.dimensions)):
            if (matrix := self._compute_balancing_matrix(k)) is not None:
                self._record_basis_change(k, matrix, self._change_basis(k, matrix))

    def transfer_proof(self, proof: Proof) -> Proof:
        """Transfer an upper bound on `element` to `original`."""
        if self.element is self.original:
            return proof
        matrices = [None if inverse is None else inverse.tolist() for inverse in self._inverse_matrices]
        return transfer.check_restriction(
            replace(proof.claim, subject=self.original), proof, matrices=matrices
        )

    def _reduce_lattices(self, deadline: Deadline) -> None:
        """Apply LLL to each flattening in turn. Keep the result only if it halves the norm."""
        initial_size = size = _compute_integer_norm(self.element)
        work = 0
        for _ in range(MAX_SWEEPS):
            previous_size = size
            for k, saturate in ((k, s) for k in range(len(self._inverse_matrices)) for s in (True, False)):
                deadline.check()
                work += WORK_PER_ENTRY * len(self.element.entries)
                if not deadline.affords(work, WORK_FRACTION):
                    break
                matrix = _compute_lattice_reduction(self._build_flattening(k), saturate)
                if (new_size := _compute_integer_norm(transformed := self._change_basis(k, matrix))) < size:
                    size = new_size
                    self._record_basis_change(k, matrix, transformed)
            if size == previous_size:
                break
        if 4 * size > initial_size:
            self.element, self._inverse_matrices = self.original, [None] * len(self._inverse_matrices)

    def _compute_balancing_matrix(self, k: int) -> fmpq_mat | None:
        """Return the powers of 2 that equalize the row sizes of flattening `k`, or None if they agree."""
        row_maxima = [
            max(enclose_accurately(x, 4).abs_upper() for x in row if x) for row in self._build_flattening(k)
        ]
        bits = [
            int(exponent + mantissa.bit_length()) for mantissa, exponent in (x.man_exp() for x in row_maxima)
        ]
        if max(bits) - min(bits) <= MAX_IMBALANCE_BITS * self.element.space.degrees[k]:
            return None
        matrix = fmpq_mat(len(bits), len(bits))
        for i, size in enumerate(bits):
            matrix[i, i] = (2 * ONE) ** ((max(bits) - size) // self.element.space.degrees[k])
        return matrix

    def _build_flattening(self, k: int) -> Matrix:
        return build_compact_flattening(
            self.element, [int(i == k) for i in range(len(self._inverse_matrices))]
        )

    def _change_basis(self, k: int, matrix: fmpq_mat) -> Element:
        return transform_element(
            self.element, [matrix.tolist() if i == k else None for i in range(len(self._inverse_matrices))]
        )

    def _record_basis_change(self, k: int, matrix: fmpq_mat, transformed: Element) -> None:
        inverse = self._inverse_matrices[k]
        self.element, self._inverse_matrices[k] = (
            transformed,
            matrix.inv() if inverse is None else inverse * matrix.inv(),
        )


def _compute_lattice_reduction(rows: Matrix, saturate: bool) -> fmpq_mat:
    """The change to a short basis of the rows' lattice, or of all integer vectors in their span."""
    rational = convert_to_rational_matrix(rows)
    assert rational is not None
    lattice, n = rational.numer_denom()[0], len(rows)
    change = fmpq_mat([[int(i == j) for j in range(n)] for i in range(n)])
    if saturate:
        change = fmpq_mat(lattice.transpose().hnf().tolist()[:n]).transpose().inv()
        lattice = (change * lattice).numer_denom()[0]
    return fmpq_mat(fmpz_mat(lattice).lll(transform=True)[1]) * change


def _compute_integer_norm(element: Element) -> fmpz:
    """The squared norm of the array, once that is scaled to coprime integers."""
    integers = fmpq_mat([list(element.entries.values())]).numer_denom()[0].entries()
    content, space = fmpz(0), element.space
    for x in integers:
        content = content.gcd(x)
    counts = [1] * len(integers) if space.is_asymmetric else map(space.compute_multiplicity, element.entries)
    return sum(x * x * count for x, count in zip(integers, counts, strict=True)) // content**2
