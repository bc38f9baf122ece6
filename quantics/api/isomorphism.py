"""Isomorphism, restriction and degeneration of two tensors or forms."""

import re
from functools import cached_property
from typing import Any

from quantics.algebra.base_field import REAL_OR_COMPLEX
from quantics.api.exact_input import convert_over_field, require_exact_numbers
from quantics.api.results import Statement, Verdict, format_reason, format_title
from quantics.checker.rule import Proof
from quantics.core.pair import Pair
from quantics.core.space import Space, repeat_by_degree
from quantics.objects.tensor import Tensor
from quantics.parsing.field_names import parse_field
from quantics.runtime.budget import Deadline, parse_seed
from quantics.runtime.errors import InputError
from quantics.runtime.workers import WorkerPool
from quantics.solvers.comparison.decision import DEGENERATION, ISOMORPHISM, RESTRICTION, Comparison
from quantics.solvers.comparison.four_qubits import name_family
from quantics.solvers.proof_stream import stream_proofs
from quantics.solvers.strategy import ALL_TOPICS, EXACT_TOPICS
lazy from quantics.solvers.comparison.ranks import RankComparator

MAX_SHOWN_MATRIX_LENGTH = 400


class MapVerdict(Verdict):
    """Whether linear maps take one tensor or form to another.

    Attributes
    ----------
    answer : bool or None
        True or False if that is proved, and else None. `bool()` raises on None.
    source, target : Tensor or Form
        The two inputs, as they were compared.
    matrices : tuple of Tensor, or None
        If the answer is True, one matrix for each index, with `source.transform(*matrices) == target` for
        arrays. The indices of a form all have the same matrix. Those of a degeneration may hold the
        parameter e, and the image is then the target plus positive powers of e. Only two quadratic forms
        can have a True answer and no matrices, if those need too many square roots.
    families : tuple of (str or None)
        The family of the source and of the target, for each that is a state of four qubits.
    relation : str
        "isomorphism", "restriction" or "degeneration".
    stop_reason, certificate
        As for `Rank`.
    """

    def __init__(self, comparison: Comparison, proof: Proof | None, notes: list[str]) -> None:
        self.source, self.target = comparison.elements
        self.relation, self.field = comparison.relation, comparison.field
        self.families = tuple(map(name_family, comparison.pair))
        self.title = f"S = {format_title(self.source)}\nT = {format_title(self.target)}"
        answer = None if proof is None else bool(proof.claim.value)
        verb = {True: "is", False: "is not", None: "may or may not be"}[answer]
        predicate = "isomorphic to" if self.relation == ISOMORPHISM else f"a {self.relation} of"
        families = [
            f"{name} is in the four-qubit family {x}"
            for name, x in zip("ST", self.families, strict=True)
            if x
        ]
        statements = [Statement.from_proof(proof)] if proof else []
        self._rows = proof.witness.get("matrices", ()) if proof else ()
        if answer and not self._rows:
            notes = [*notes, "no matrices were found in a field of small degree"]
        super().__init__(answer, f"T {verb} {predicate} S over {self.field}", statements, [*families, *notes])

    @cached_property
    def _factor_matrices(self) -> list[Tensor]:
        return [
            Tensor.build_unchecked(
                Space((len(matrix), len(matrix[0]))),
                {(i, j): x for i, row in enumerate(matrix) for j, x in enumerate(row)},
            )
            for matrix in self._rows
        ]

    @property
    def matrices(self) -> tuple[Tensor, ...] | None:
        if not self._rows:
            return None
        return self.source.permute_to_array_order(
            repeat_by_degree(self._factor_matrices, self.source.space.degrees)
        )

    def _format_reason(self, proof: Proof) -> str:
        """Return the reason with S and T for "one" and "the other": the subjects of its step, in order."""
        step = next(step for step in reversed(list(proof.steps())) if step.own_reason)
        first, second = "ST" if step.claim.subject.source.has_same_entries(self.source) else "TS"
        return re.sub(r"\b(for|of) one\b", rf"\1 {first}", format_reason(proof)).replace("the other", second)

    def format_details(self) -> list[str]:
        lines = list(map(self._format_reason, self.proofs))
        for k, matrix in enumerate(self._rows):
            text = str([list(row) for row in matrix])
            is_short = len(text) <= MAX_SHOWN_MATRIX_LENGTH
            lines.append(f"factor {k}: {text if is_short else 'a long matrix; see .matrices or --json'}")
        return [*lines, *self.notes]

    def to_json(self) -> dict[str, Any]:
        matrices = self.matrices and [
            [[str(matrix.get_entry((i, j))) for j in range(matrix.shape[1])] for i in range(matrix.shape[0])]
            for matrix in self.matrices
        ]
        return super().to_json() | {
            "relation": self.relation,
            "matrices": matrices,
            "families": self.families,
        }


def find_isomorphism(
    source: Any,
    target: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    seconds: float | None = 10,
    rng: Any = None,
    exact: bool = False,
    workers: int | None = None,
) -> MapVerdict:
    """Find a change of basis from one tensor or form to another (SLOCC equivalence), or prove there is none.

    The indices keep their order. Inputs of different shapes are compared as if padded with zeros.

    Parameters
    ----------
    source, target : str, array_like, Tensor or Form
        Two inputs with the same number of indices, exact entries and no parameter.
    field : {"C", "R"}, default "C"
        The field in which the entries of the matrices lie.
    symmetric : bool or sequence of index groups, optional
        Which indices share a matrix. By default those of a form do, and those of an array do not. If the
        two inputs then differ in this, they are compared as plain arrays.
    seconds, rng, exact, workers
        As for `rank`.

    Returns
    -------
    MapVerdict
        Its `answer` is True, with `matrices`, or False, or None with a `stop_reason`.

    Examples
    --------
    >>> find_isomorphism("x^2*y", "(x + y)^2*y").matrices[0].to_numpy().tolist()
    [[-1, 0], [-1, 1]]
    >>> find_isomorphism("|000> + |111>", "|001> + |010> + |100>").answer
    False
    """
    return compare_elements(ISOMORPHISM, source, target, field, symmetric, seconds, rng, exact, workers)


def find_restriction(
    source: Any,
    target: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    seconds: float | None = 10,
    rng: Any = None,
    exact: bool = False,
    workers: int | None = None,
) -> MapVerdict:
    """Find matrices of any shape and rank that take `source` to `target`, or prove that there are none.

    With the unit tensor of size r as `target`, this asks whether the subrank of `source` is at least r.

    Parameters
    ----------
    source, target, field, symmetric, seconds, rng, exact, workers
        As for `find_isomorphism`.

    Returns
    -------
    MapVerdict
        Its `answer` is True, with `matrices`, or False, or None with a `stop_reason`.

    Examples
    --------
    >>> find_restriction("|000> + |111>", "|001> + |010> + |100>").answer
    False
    """
    return compare_elements(RESTRICTION, source, target, field, symmetric, seconds, rng, exact, workers)


def find_degeneration(
    source: Any,
    target: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    seconds: float | None = 10,
    rng: Any = None,
    exact: bool = False,
    workers: int | None = None,
) -> MapVerdict:
    """Find matrices in e that show `target` to be a limit of restrictions of `source`, or prove it is none.

    With the unit tensor of size r as `target`, this asks whether the border subrank is at least r.

    Parameters
    ----------
    source, target, field, symmetric, seconds, rng, exact, workers
        As for `find_isomorphism`.

    Returns
    -------
    MapVerdict
        Its `answer` is True, False, or None with a `stop_reason`. If it is True, `matrices` take `source` to
        `target` plus positive powers of e.

    Examples
    --------
    >>> find_degeneration("|000> + |111>", "|001> + |010> + |100>").answer
    True
    """
    return compare_elements(DEGENERATION, source, target, field, symmetric, seconds, rng, exact, workers)


def compare_elements(
    relation: str,
    source: Any,
    target: Any,
    field_name: str,
    symmetric: Any,
    seconds: float | None,
    rng: Any,
    exact: bool,
    workers: int | None,
) -> MapVerdict:
    """Validate the arguments of the three public functions, and decide `relation`."""
    deadline, pool, field = Deadline(seconds), WorkerPool(workers, None), parse_field(field_name)
    if field.kind not in REAL_OR_COMPLEX:
        raise InputError(f'field must be "C" or "R" to compare two tensors, got "{field}"')
    source, target = (convert_over_field(data, field, symmetric, exact) for data in (source, target))
    for element in (source, target):
        require_exact_numbers(field, element, "a comparison")
    if source.order != target.order:
        raise InputError(
            f"source and target must have the same number of indices, or degree, "
            f"got {source.order} and {target.order}"
        )
    notes = []
    if _list_tied_axes(source) != _list_tied_axes(target):
        source, target = (Tensor(element).tied(False) for element in (source, target))
        notes.append("they tie different indices, so they are compared as plain arrays")
    comparison = Comparison(Pair(source, target), relation, field, parse_seed(rng))
    proof = _find_proof(comparison, pool, deadline)
    return MapVerdict(comparison, proof, notes).record_stop(deadline)


def _list_tied_axes(element: Any) -> list[list[int]]:
    return [sorted(element.axes[span]) for span in element.space.spans]


def _find_proof(comparison: Comparison, pool: WorkerPool, deadline: Deadline) -> Proof | None:
    def run_search(generate_proofs: Any, share: float) -> Proof | None:
        with deadline.catch_stop():
            return next(stream_proofs(generate_proofs, comparison, deadline=deadline.share(share)), None)
        return None

    is_isomorphism = comparison.relation == ISOMORPHISM
    if normal_form_proof := run_search(Comparison.generate_normal_form_proofs, 0.5):
        return (
            run_search(Comparison.generate_structural_proofs, 0.5)
            or (None if is_isomorphism else run_search(Comparison.generate_map_proofs, 1))
            or normal_form_proof
        )
    proof = run_search(Comparison.generate_structural_proofs, 0.95 if is_isomorphism else 0.6)
    if proof or deadline.is_expired:
        return proof
    with deadline.catch_stop():
        ranks = RankComparator(comparison, pool, deadline)
        if is_isomorphism:
            return ranks.find_proof(EXACT_TOPICS, deadline)
        return (
            ranks.find_proof(EXACT_TOPICS, deadline.share(0.25))
            or run_search(Comparison.generate_map_proofs, 0.3 if ranks.maps_to_terms else 0.7)
            or ranks.find_proof(ALL_TOPICS, deadline)
        )
    return None
