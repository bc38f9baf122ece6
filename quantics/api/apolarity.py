"""The apolar ideal of a form, and apolar schemes, which bound its cactus rank."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from quantics.algebra.base_field import COMPLEX
from quantics.api.bounds import Bounds
from quantics.api.exact_input import convert_over_field, require_exact_numbers
from quantics.api.report import Report
from quantics.api.results import format_title
from quantics.api.search_options import SearchOptions
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.core.graded import compute_exponent, get_ring
from quantics.core.space import Space
from quantics.formatting.rich_text import format_formula
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import InputError, format_count
from quantics.runtime.workers import call_with_deadline
from quantics.solvers.apolarity.algebra import ApolarAlgebra, Operator
lazy from quantics.checker.rules import cactus
lazy from quantics.solvers.apolarity.schemes import generate_cactus_proofs
lazy from quantics.solvers.proof_stream import stream_proofs

_MAX_DISPLAYED_GENERATORS = 12


class ApolarIdeal(Report):
    """The ideal of the operators that annihilate a form. Each variable stands for its partial derivative.

    Attributes
    ----------
    generators : list of Form
        Minimal generators, in increasing degree.
    hilbert_function : list of int
        The dimensions of the apolar algebra in degrees 0 to d, which are the ranks of the catalecticants.
    betti_numbers : list of int
        The ranks of the modules in the minimal free resolution of the apolar algebra.
    betti_table : dict
        Each nonzero graded Betti number, by homological degree and internal degree.

    Methods
    -------
    to_json
        The answer as a dict for `json.dumps`.
    """

    def __init__(
        self,
        form: Form,
        hilbert_function: list[int],
        table: dict[tuple[int, int], int],
        operators: list[tuple[int, Operator]],
    ) -> None:
        self._form, self._operators, self.hilbert_function = form, operators, hilbert_function
        self.betti_table = {(i, i + row): number for (i, row), number in table.items()}
        self.betti_numbers = [0] * (len(form.variables) + 1)
        for (i, _), number in table.items():
            self.betti_numbers[i] += number

    @property
    def is_decided(self) -> bool:
        return True

    @cached_property
    def generators(self) -> list[Form]:
        (primes,) = get_ring(dimensions := self._form.space.dimensions).variables
        forms = []
        for degree, operator in self._operators:
            space = Space(dimensions, [degree])
            indices = (
                tuple(k for k, x in enumerate(primes) for _ in range(compute_exponent(m, x)))
                for m in operator
            )
            entries = {
                i: c / space.compute_multiplicity(i) for i, c in zip(indices, operator.values(), strict=True)
            }
            forms.append(Form.build_unchecked(space, entries, self._form.variables))
        return forms

    @property
    def title(self) -> str:
        return format_title(self._form)

    @property
    def headline(self) -> str:
        return f"apolar ideal with {format_count(len(self._operators), 'minimal generator')}"

    def format_details(self) -> list[str]:
        lines: list[str] = [format_formula(form, 8) for form in self.generators[:_MAX_DISPLAYED_GENERATORS]]
        if (omitted_count := len(self._operators) - len(lines)) > 0:
            lines.append(f"... and {omitted_count:,} more")
        hilbert = ", ".join(map(str, self.hilbert_function))
        return [*lines, f"Hilbert function {hilbert}", "Betti table", *self._format_betti_rows()]

    def _format_betti_rows(self) -> Iterator[str]:
        """Macaulay2's layout, without its empty rows: column i and row q hold the internal degree i + q."""
        columns = range(len(self.betti_numbers))
        rows: list[list[Any]] = [["", *columns], ["total:", *self.betti_numbers]]
        for q in sorted({degree - i for i, degree in self.betti_table}):
            rows.append([f"{q}:", *(self.betti_table.get((i, i + q), ".") for i in columns)])
        widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
        return ("  " + " ".join(map(str.rjust, map(str, row), widths)) for row in rows)

    def to_json(self) -> dict[str, Any]:
        return {
            "generators": list(map(str, self.generators)),
            "hilbert_function": self.hilbert_function,
            "betti_numbers": self.betti_numbers,
            "betti_table": [[*key, number] for key, number in self.betti_table.items()],
        }

    def cell(self) -> dict[str, Any]:
        """Its record in a table."""
        return {"value": ", ".join(map(str, self.betti_numbers)), **self.to_json()}


class ApolarScheme(Bounds):
    """The shortest apolar scheme found. `lower` and `upper` bound the cactus rank.

    Attributes
    ----------
    length : int
        The length of the scheme.
    matrices : list of Tensor or None
        The multiplications by the variables in its coordinate ring. None for the points of a decomposition.
    """

    @property
    def length(self) -> int:
        return self.upper

    @property
    def matrices(self) -> list[Tensor] | None:
        """Multiplication by each variable in the scheme's ring, or None for the points of a decomposition."""
        matrices = self.upper_proof.witness.get("matrices")
        return matrices and list(map(Tensor, matrices))

    @property
    def title(self) -> str:
        return format_title(self.lower_proof.claim.subject)


def compute_apolar_ideal(data: Any, *, exact: bool = False) -> ApolarIdeal:
    """Compute minimal generators, the Hilbert function and the graded Betti table of a form's apolar ideal.

    Parameters
    ----------
    data : Form, str, SymPy expression or symmetric array
        A nonzero form without parameters.
    exact : bool, default False
        Whether to take floats and decimals as they are.

    Returns
    -------
    ApolarIdeal
        With `generators`, `hilbert_function`, `betti_numbers` and `betti_table`, all exact.

    Examples
    --------
    >>> ideal = qu.compute_apolar_ideal("x*y*z^3 + y^4*z")
    >>> ideal.hilbert_function, ideal.betti_numbers
    ([1, 3, 5, 5, 3, 1], [1, 5, 5, 1])
    """
    form = _convert_to_form(data, exact)
    return ApolarIdeal(form, *call_with_deadline(_compute_invariants, form, deadline=Deadline(None)))


def _compute_invariants(form: Form, deadline: Deadline) -> tuple[Any, Any, Any]:
    algebra = ApolarAlgebra(form, deadline)
    return algebra.hilbert_function, algebra.betti_table, algebra.generators


def find_apolar_scheme(
    data: Any, *, seconds: float | None = 10, rng: Any = None, exact: bool = False, workers: int | None = None
) -> ApolarScheme:
    """Find a short finite scheme whose ideal annihilates a form, and bound the cactus rank over C.

    Parameters
    ----------
    data : Form, str, SymPy expression or symmetric array
        A nonzero form without parameters.
    seconds : float or None, default 10
        The time limit.
    rng : int or numpy.random.Generator, optional
        The seed of the search for a Waring decomposition, whose points are also an apolar scheme.
    exact : bool, default False
        Whether to take floats and decimals as they are.
    workers : int, optional
        The number of processes for that search. The default is one for each core.

    Returns
    -------
    ApolarScheme
        With `length`, the bounds `lower` and `upper`, `matrices`, `stop_reason` and a `certificate`.

    Examples
    --------
    >>> scheme = qu.find_apolar_scheme("x^4*y")
    >>> scheme.length, scheme.lower, int(qu.rank("x^4*y"))
    (2, 2, 5)
    """
    options = SearchOptions(seconds, rng, workers)
    form, deadline = _convert_to_form(data, exact), options.deadline
    best = {
        AT_LEAST: cactus.check_cactus_catalecticant(
            Claim("cactus_rank", form, COMPLEX, AT_LEAST, 1), degree=0
        )
    }
    with deadline.catch_stop():
        for proof in stream_proofs(generate_cactus_proofs, form, deadline=deadline):
            known = best.get(proof.claim.relation)
            if known is None or not known.claim.implies(proof.claim):
                best[proof.claim.relation] = proof
    lower, upper = best[AT_LEAST], best.get(AT_MOST)
    if upper is None or lower.claim.value < upper.claim.value:
        solver = options.create_solver(form)
        solver.schedule(COMPLEX, "rank", deadline, options.pool)
        rank_proof = solver.get_best_proofs(COMPLEX, "rank")[1]
        if upper is None or rank_proof.claim.value < upper.claim.value:
            upper = cactus.check_cactus_from_rank(
                replace(rank_proof.claim, quantity="cactus_rank"), rank_proof
            )
    return ApolarScheme(lower, upper).record_stop(deadline)


def _convert_to_form(data: Any, exact: bool) -> Form:
    element = convert_over_field(data, COMPLEX, True, exact)
    require_exact_numbers(COMPLEX, element, "an apolar ideal")
    if not element:
        raise InputError("the form must not be zero: every operator annihilates it")
    return element if isinstance(element, Form) else Form(element)
