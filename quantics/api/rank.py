"""The rank, the border rank and a shortest decomposition of one tensor or form."""

from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpq

from quantics.algebra.base_field import REAL, REAL_OR_COMPLEX, Field
from quantics.api.exact_input import (
    convert_over_field,
    require_defined_quantity,
    require_entries_in_field,
    require_exact_numbers,
)
from quantics.api.rank_result import Rank
from quantics.api.search_options import SearchOptions
from quantics.core.residues import has_small_characteristic
from quantics.objects.element import Element
from quantics.objects.tensor import Tensor
from quantics.parsing.field_names import parse_field
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import validate_boolean
from quantics.runtime.workers import call_in_worker
from quantics.solvers.binary.uniqueness import describe_uniqueness
from quantics.solvers.classes.orbit_description import describe_orbit
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.work import MAX_ENTRY_COUNT, requires_worker
lazy from quantics.api.families import compute_family_rank
lazy from quantics.api.known import load_known_proofs
lazy from quantics.objects.decomposition import Decomposition

# A vector of at most this many integers above 1 may have been meant as a shape.
MAX_SUGGESTED_ORDER = 6


def rank(
    data: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    seconds: float | None = 10,
    rng: Any = None,
    known: Any = (),
    exact: bool = False,
    recompute: bool = False,
    workers: int | None = None,
    executor: Any = None,
) -> Any:
    """Prove bounds on the Waring rank of a form, or on the tensor rank of an array.

    Parameters
    ----------
    data : str, array_like, Tensor or Form
        A polynomial, a sum of kets, an array or an object of another library. It may hold one parameter.
    field : str, default "C"
        The field in which the coefficients of the terms lie: "C", "R", "Q", a number field such as
        "Q(sqrt(2))", or a finite field such as "GF(2)" or "GF(9)".
    symmetric : bool or sequence of index groups, optional
        Which indices share a factor. By default those of a form do, and those of an array do not.
    seconds : float or None, default 10
        The time limit; None sets none. At the limit, or on Ctrl-C, the answer holds the bounds so far.
    rng : int or numpy.random.Generator, optional
        The seed of the random choices. The default is seed 0.
    known : result, Decomposition, path or a list of these, optional
        Earlier answers, decompositions and saved certificates to start from. Each is checked again.
    exact : bool, default False
        Take each float at its exact value, even where the data looks rounded.
    recompute : bool, default False
        Use no recorded value and no stored scheme for this tensor. General theorems are allowed.
    workers : int, optional
        How many processes search at a time. The default is one for each core. A quick question starts none.
    executor : distributed.Client or concurrent.futures.Executor, optional
        Where to run the long searches, in place of local processes.

    Returns
    -------
    Rank
        With `lower`, `upper`, `stop_reason`, `decomposition` and `certificate`. For input with a parameter,
        a `FamilyRank`, whose `cases` give the rank for each of its values.

    Examples
    --------
    >>> rank("3*x*y^2 - x^3", field="R")
    -x^3 + 3*x*y^2    binary cubic in x, y
    <BLANKLINE>
    Waring rank 3 over R
      1/2*(x + y)^3 + 1/2*(x - y)^3 - 2*x^3
      no fewer: the only apolar quadratic has no real roots
      not unique: the shortest decompositions make a family of dimension 2
    """
    options = SearchOptions(seconds, rng, workers, executor, recompute)
    element = convert_over_field(data, parse_field(field), symmetric, exact)
    return compute_rank_results(element, [field], "rank", options, known=known)[0]


def border_rank(
    data: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    seconds: float | None = 10,
    rng: Any = None,
    known: Any = (),
    exact: bool = False,
    recompute: bool = False,
    workers: int | None = None,
    executor: Any = None,
) -> Any:
    """Prove bounds on the least r for which the input is a limit of sums of r terms.

    Parameters
    ----------
    data, field, symmetric, seconds, rng, known, exact, recompute, workers, executor
        As for `rank`.

    Returns
    -------
    Rank or FamilyRank
        As for `rank`.

    Examples
    --------
    >>> int(border_rank("x^4*y"))
    2
    """
    options = SearchOptions(seconds, rng, workers, executor, recompute)
    element = convert_over_field(data, parse_field(field), symmetric, exact)
    return compute_rank_results(element, [field], "border_rank", options, known=known)[0]


def decompose(
    data: Any,
    field: str = "C",
    *,
    symmetric: Any = None,
    border: bool = False,
    seconds: float | None = 10,
    rng: Any = None,
    known: Any = (),
    exact: bool = False,
    recompute: bool = False,
    workers: int | None = None,
    executor: Any = None,
) -> Decomposition:
    """Find the shortest exact decomposition that the time limit allows.

    Parameters
    ----------
    data, field, symmetric, seconds, rng, known, exact, recompute, workers, executor
        As for `rank`.
    border : bool, default False
        Allow terms in a parameter e, whose sum tends to the input as e tends to 0.

    Returns
    -------
    Decomposition
        Its `remark` says whether it is proved shortest, and its `stop_reason` why the search ended.

    Examples
    --------
    >>> decompose("2*x^3 + 3*x^2*y + 3*x*y^2 + y^3")
    (x + y)^3 + x^3
    proved shortest over C
    >>> len(decompose("x^2*y", border=True))
    2
    """
    options = SearchOptions(seconds, rng, workers, executor, recompute)
    element = convert_over_field(data, parse_field(field), symmetric, exact)
    quantity = "border_rank" if validate_boolean("border", border) else "rank"
    (answer,) = compute_rank_results(element, [field], quantity, options, known=known, needs_terms=True)
    return answer.decomposition


def compute_rank_results(
    element: Element,
    field_names: Sequence[str],
    quantity: str,
    options: SearchOptions,
    *,
    known: Any = (),
    needs_terms: bool = False,
    save_progress: Callable[[list[Rank]], None] | None = None,
) -> list[Any]:
    """One answer for one field, or for each of C and R. These share the time limit, and each other's proofs.

    `save_progress` receives the answers so far whenever a worker has improved one.
    """
    fields = [parse_field(field) for field in field_names]
    smallest_field = REAL if REAL in fields else fields[0]
    require_defined_quantity(smallest_field, quantity)
    if element.parameters and not needs_terms and smallest_field.kind in REAL_OR_COMPLEX:
        require_entries_in_field(smallest_field, element)
        return [
            compute_family_rank(element, field, quantity, deadline, options)
            for field, deadline in zip(fields, options.deadline.divide(len(fields)), strict=True)
        ]
    require_exact_numbers(
        smallest_field, element, "a decomposition" if needs_terms else f"a rank over {smallest_field}"
    )
    solver = options.create_solver(element, smallest_field, needs_terms=needs_terms)
    if not isinstance(known, list | tuple) or known:
        solver.add_proofs(load_known_proofs(known, element, fields, quantity))

    def handle_improvement() -> None:
        if save_progress:
            save_progress([Rank(*solver.get_best_proofs(field, quantity)) for field in fields])

    deadlines = []
    for field, deadline in zip(fields, options.deadline.divide(len(fields)), strict=True):
        solver.schedule(field, quantity, deadline, options.pool, handle_improvement=handle_improvement)
        deadlines.append(deadline)
    answers = [
        _build_rank_result(solver, field, quantity, options.deadline).record_stop(deadline)
        for field, deadline in zip(fields, deadlines, strict=True)
    ]
    return [answer.require_terms(options.deadline) for answer in answers] if needs_terms else answers


def _build_rank_result(solver: RankSolver, field: Field, quantity: str, deadline: Deadline) -> Rank:
    lower, upper = solver.get_best_proofs(field, quantity)
    if field.kind not in REAL_OR_COMPLEX:
        notes = [*solver.problem.notes, *_describe_small_characteristic(solver.element, field)]
        return Rank(lower, upper, notes)
    core, is_rank = solver.problem.element, quantity == "rank" and lower.claim.value == upper.claim.value
    notes = describe_uniqueness(core, lower.claim.value) if is_rank else []
    names, facts = list[str](), dict[str, Any]()
    with deadline.catch_stop():
        if not requires_worker(core):
            names, facts = describe_orbit(solver.element, core, field)
        elif deadline.remaining_seconds:
            names, facts = call_in_worker(describe_orbit, solver.element, core, field, deadline=deadline)
    notes += [*names, *solver.problem.notes, *_suggest_related_rank(solver.element)]
    answer = Rank(lower, upper, notes, facts)
    if quantity == "rank" and any(step.rule == "at_most_maximal_rank" for step in upper.steps()):
        answer.terms_proof = solver.get_constructive_proof(field)
    return answer


def _describe_small_characteristic(element: Element, field: Field) -> list[str]:
    if not has_small_characteristic(element, field):
        return []
    return [
        f"in characteristic {field.characteristic}, a form of degree "
        f"{element.order} need not determine a symmetric "
        "tensor (eq. 3): this is the rank of the polynomial"
    ]


def _suggest_related_rank(element: Element) -> list[str]:
    if isinstance(element, Tensor) and element.order == 1 and 3 <= element.shape[0] <= MAX_SUGGESTED_ORDER:
        sides = [element[k] for k in range(element.shape[0])]
        if all(isinstance(side, fmpq) and side.q == 1 and side > 1 for side in sides):
            return [f"for a general {'x'.join(map(str, sides))} tensor, ask generic_rank (quantics generic)"]
    long_axes = [n for n in element.shape if n > 1]
    if (
        isinstance(element, Tensor)
        and len(long_axes) == 1
        and long_axes[0] >= 4
        and long_axes[0].bit_count() == 1
    ):
        qubit_count = long_axes[0].bit_length() - 1
        return [
            f"to read it as {qubit_count} qubits, "
            f"pass numpy.reshape(array, [2] * {qubit_count}), or FILE:{'x'.join('2' * qubit_count)}"
        ]
    if (
        not isinstance(element, Tensor)
        or element.order < 3
        or not 0 < len(element.entries) <= MAX_ENTRY_COUNT
    ):
        return []
    if not element.is_symmetric:
        return []
    if element.space.is_symmetric:
        return ["its tensor rank is no higher: ask with symmetric=False (--asymmetric)"]
    return ["the array is symmetric, and its Waring rank is no lower: ask with symmetric=True (--symmetric)"]
