"""`quantics fit`: a floating-point fit of an array, with a given or an estimated number of terms."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

lazy import numpy as np

from quantics.algebra.base_field import REAL
from quantics.cli.inputs import IndexBase, print_notes_to_stderr, read_argument, save_terms
from quantics.cli.options import (
    AsJson,
    Seconds,
    Seed,
    Symmetric,
    TermsFile,
    Tied,
    parse_symmetry_options,
    print_json,
)
from quantics.cli.parameters import Argument, Option
from quantics.cli.plotting import Plot
from quantics.cli.timeouts import get_remaining_seconds
from quantics.io.source import is_path_argument
from quantics.runtime.errors import InputError
from quantics.runtime.interrupts import record_interrupts
lazy from quantics import plots
lazy from quantics.api.fitting.estimate import estimate_rank
lazy from quantics.api.fitting.fit import fit
lazy from quantics.api.fitting.fit_result import Fit
lazy from quantics.api.storage import load_array, require_writable
lazy from quantics.runtime.budget import Deadline

MAX_DISPLAYED_ENTRIES = 120


def command(
    source: Annotated[str, Argument(metavar="ARRAY", help="A file, a polynomial, kets or -.")],
    count: Annotated[
        int | None, Argument(metavar="TERMS", help="How many terms. Default: estimate that.")
    ] = None,
    terms: Annotated[int | None, Option("--terms", "--rank", help="The same as TERMS.")] = None,
    symmetric: Symmetric = None,
    tied: Tied = None,
    field: Annotated[str | None, Option(help="R or C. Default: that of the entries.")] = None,
    method: Annotated[str, Option(help="auto, gauss-newton, als, symmetric-als or hermitian-als.")] = "auto",
    starts: Annotated[int | None, Option(help="Make this many starts, unless one is exact.")] = None,
    most: Annotated[int | None, Option(help="Estimate from every number of terms up to this.")] = None,
    shorten: Annotated[bool, Option("--shorten", help="Then look for fewer terms that do as well.")] = False,
    output: TermsFile = None,
    plot: Plot = None,
    index_base: IndexBase = None,
    seconds: Seconds = 10,
    rng: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Fit a sum of rank-one terms to an array by least squares. The result is numerical."""
    if count is not None and terms is not None:
        raise InputError(f"give the number of terms once, got {count} and {terms}")
    terms = count if terms is None else terms
    if terms is None and (method != "auto" or starts is not None or shorten):
        raise InputError("--method, --starts and --shorten need a number of terms")
    if terms is not None and most is not None:
        raise InputError("--most belongs to an estimate, so give it or a number of terms, not both")
    if output and output.suffix != ".json":
        require_writable(output)
    symmetry, array = parse_symmetry_options(symmetric, tied), _read_array(source, index_base)
    _import_lapack()
    deadline = Deadline(seconds := get_remaining_seconds(seconds))
    options = {"symmetric": symmetry, "field": field, "seconds": seconds, "rng": rng}
    result: Any
    if terms is None:
        result = estimate_rank(array, most=most, **options)
        fitted = result.fit
    else:
        with record_interrupts() as seen:
            result = fitted = fit(array, terms, method=method, starts=starts, **options)
        if shorten and not seen:
            result = fitted = fitted.shorten(seconds=deadline.remaining_seconds, rng=rng)
    save_terms(fitted, output)
    if plot:
        plots.save(plots.fit_overview(result), plot)
    if as_json:
        print_json(result.to_json())
    else:
        print(result, *_format_factors(fitted, output), sep="\n")


def _read_array(argument: str, index_base: int | None) -> Any:
    """Files are read as floats, which may be missing. Typed text stays exact, and keeps its symmetry."""
    if not is_path_argument(argument):
        return read_argument(argument, exact=True, index_base=index_base)
    with print_notes_to_stderr():
        return load_array(argument, index_base=index_base, keep_sparse=True)


def _import_lapack() -> None:
    """Import `scipy.linalg` with its own imports deferred, which takes a third of the time.

    The mode is process-wide, so only a command may set it.
    """
    # SciPy itself has imports with side effects, such as finding its BLAS.
    import_module("scipy")
    previous_mode = sys.get_lazy_imports()
    sys.set_lazy_imports("all")
    try:
        import_module("scipy.linalg")
    finally:
        sys.set_lazy_imports(previous_mode)


def _format_factors(fit: Fit, output: Path | None) -> list[str]:
    """The factors, a column for each term, if they are small enough to read."""
    shown = [(group, fit.factors[group[0]]) for group in fit.groups]
    if not fit.terms or sum(factor.size for _, factor in shown) > MAX_DISPLAYED_ENTRIES:
        return [] if output or not fit.terms else ["", "--output or --json gives the factors"]
    lines = []
    for group, factor in shown:
        lines += ["", f"{'axes' if len(group) > 1 else 'axis'} {', '.join(map(str, group))}"]
        lines += [
            "".join(f" {x:10.6f}" if fit.field == REAL else f" {x:20.6f}" for x in row)
            for row in np.round(factor, 6) + 0.0
        ]
    return lines
