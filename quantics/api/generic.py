"""Questions about the general tensors of a space, over C."""

from typing import Any

from quantics.api.generic_results import Defects, GenericRank, SecantDimension, format_kruskal_note
from quantics.api.results import Statement, Verdict
from quantics.checker.rules.secants.counting import compute_expected_rank
from quantics.core.space import Space, convert_to_space
from quantics.runtime.budget import Deadline, parse_seed
from quantics.runtime.errors import InputError, format_value, validate_boolean, validate_integer
from quantics.solvers.secants.dimensions import SecantSolver, collect_best_bounds
lazy from quantics.solvers.secants.identifiability import decide_identifiability

DEFAULT_SECONDS = 60.0
MAX_DIGITS = 300

# Outside the known exceptions, by whether the terms have exactly as many parameters as the space.
_CONJECTURES = {
    False: "conjectured: identifiable (Chiantini, Ottaviani and Vannieuwenhoven)",
    True: "conjectured: not identifiable (Hauenstein, Oeding, Ottaviani and Sommese)",
}


def generic_rank(
    space: Any, *, recompute: bool = False, seconds: float | None = DEFAULT_SECONDS, rng: Any = None
) -> GenericRank:
    """Bound the rank over C of almost every tensor of a space.

    Parameters
    ----------
    space : Space, tuple of int or str
        A `Space`, a tuple of dimensions, or text such as "4x4x4", "3^4" (ternary quartics) or "5x3^2".
    recompute : bool
        If True, cite no published classification, and compute the answer.
    seconds : float or None
        The time limit. At the limit or at Ctrl-C the bounds so far are returned. None sets no limit.
    rng : int, numpy.random.Generator or None
        The seed of the random points. It affects the witness, and never the truth of a bound.

    Returns
    -------
    GenericRank
        Proved bounds, with the expected rank, the fibre dimension and a certificate.

    Examples
    --------
    >>> g = generic_rank((3, 3, 3), recompute=True)
    >>> int(g), g.expected, g.fibre_dimension, g.standing
    (5, 4, 8, 'certified')
    """
    solver = _build_solver(space, recompute, seconds, rng)
    proofs = collect_best_bounds(solver.generate_rank_bounds(), solver.deadline)
    return GenericRank(*proofs).record_stop(solver.deadline)


def secant_dimension(
    space: Any,
    terms: int,
    *,
    recompute: bool = False,
    seconds: float | None = DEFAULT_SECONDS,
    rng: Any = None,
) -> SecantDimension:
    """Bound the dimension of the closure of the sums of `terms` terms, the cone over the secant variety.

    Parameters
    ----------
    space : Space, tuple of int or str
        A `Space`, a tuple of dimensions, or text such as "4x4x4", "3^4" (ternary quartics) or "5x3^2".
    terms : int
        The number of terms of rank one.
    recompute : bool
        If True, cite no published classification, and compute the answer.
    seconds : float or None
        The time limit. At the limit or at Ctrl-C the bounds so far are returned. None sets no limit.
    rng : int, numpy.random.Generator or None
        The seed of the random points. It affects the witness, and never the truth of a bound.

    Returns
    -------
    SecantDimension
        Proved bounds, with the expected dimension, the defect and a certificate.

    Examples
    --------
    >>> d = secant_dimension("3^4", 5)
    >>> int(d), d.expected, d.defect, d.fibre_dimension
    (14, 15, 1, 1)
    """
    solver = _build_solver(space, recompute, seconds, rng)
    return _bound_dimension(solver, _validate_term_count(terms, minimum=0))


def secant_defects(
    space: Any, *, recompute: bool = False, seconds: float | None = DEFAULT_SECONDS, rng: Any = None
) -> Defects:
    """Find every number of terms whose secant variety has less than its expected dimension.

    A subset of independent tangent spaces is independent, and a superset of spanning ones spans. So the
    search starts where the parameter count reaches the dimension, and goes each way until there is no defect.

    Parameters
    ----------
    space : Space, tuple of int or str
        A `Space`, a tuple of dimensions, or text such as "4x4x4", "3^4" (ternary quartics) or "5x3^2".
    recompute : bool
        If True, cite no published classification, and compute the answer.
    seconds : float or None
        The time limit. At the limit or at Ctrl-C the bounds so far are returned. None sets no limit.
    rng : int, numpy.random.Generator or None
        The seed of the random points. It affects the witness, and never the truth of a bound.

    Returns
    -------
    Defects
        `defects` maps each defective number of terms to its defect.

    Examples
    --------
    >>> secant_defects((3, 3, 9)).defects
    {6: 6, 7: 4, 8: 1}
    """
    solver = _build_solver(space, recompute, seconds, rng)
    space = solver.space
    dimensions: dict[int, SecantDimension] = {}
    for terms, step in ((space.dimension // space.term_dimension, -1), (compute_expected_rank(space), 1)):
        while True:
            if terms not in dimensions:
                dimensions[terms] = _bound_dimension(solver, terms)
            if (
                not dimensions[terms].defective
                or solver.deadline.is_expired
                or len(dimensions) >= Defects.MAX_COUNT
            ):
                break
            terms += step
    return Defects(space, [dimensions[terms] for terms in sorted(dimensions)]).record_stop(solver.deadline)


def identifiable(
    space: Any,
    terms: int,
    *,
    recompute: bool = False,
    seconds: float | None = DEFAULT_SECONDS,
    rng: Any = None,
) -> Verdict:
    """Decide whether a general sum of `terms` terms has no other decomposition of that length, over C.

    Parameters
    ----------
    space : Space, tuple of int or str
        A `Space`, a tuple of dimensions, or text such as "4x4x4", "3^4" (ternary quartics) or "5x3^2".
    terms : int
        The number of terms of rank one.
    recompute : bool
        If True, cite no published classification, and compute the answer.
    seconds : float or None
        The time limit. At the limit or at Ctrl-C the bounds so far are returned. None sets no limit.
    rng : int, numpy.random.Generator or None
        The seed of the random points. It affects the witness, and never the truth of a bound.

    Returns
    -------
    Verdict
        `answer` is True or False with a proof, or None if nothing decides it.

    Examples
    --------
    >>> [identifiable((4, 4, 4), terms).answer for terms in (5, 6, 7)]
    [True, False, False]
    """
    solver, terms = _build_solver(space, recompute, seconds, rng), _validate_term_count(terms, minimum=1)
    notes = format_kruskal_note(solver.space)
    with solver.deadline.catch_stop():
        if proof := decide_identifiability(solver, terms):
            answer = bool(proof.claim.value)
            headline = f"{'' if answer else 'not '}identifiable over C"
            return Verdict(answer, headline, [Statement.from_proof(proof)], notes)
        if solver.space.is_asymmetric and not recompute:
            is_perfect = terms * solver.space.term_dimension == solver.space.dimension
            notes.append(_CONJECTURES[is_perfect])
    headline = f"not known whether a general sum of {terms} terms in {solver.space} is identifiable over C"
    return Verdict(None, headline, notes=notes).record_stop(solver.deadline)


def parse_space(space: Any) -> Space:
    """Convert the argument `space`, whose dimension must have at most MAX_DIGITS digits."""
    space = convert_to_space(space)
    if space.dimension >= 10**MAX_DIGITS:
        raise InputError(
            f"the dimension of the space must be below 10^{MAX_DIGITS}, got {format_value(space.dimension)}"
        )
    return space


def _bound_dimension(solver: SecantSolver, terms: int) -> SecantDimension:
    proofs = collect_best_bounds(solver.generate_dimension_bounds(terms), solver.deadline)
    return SecantDimension(*proofs).record_stop(solver.deadline)


def _build_solver(space: Any, recompute: Any, seconds: float | None, rng: Any) -> SecantSolver:
    return SecantSolver(
        parse_space(space), validate_boolean("recompute", recompute), Deadline(seconds), parse_seed(rng)
    )


def _validate_term_count(terms: Any, minimum: int) -> int:
    number = validate_integer("terms", terms, minimum)
    if number >= 10**MAX_DIGITS:
        raise InputError(f"terms must be below 10^{MAX_DIGITS}, got {format_value(number)}")
    return number
