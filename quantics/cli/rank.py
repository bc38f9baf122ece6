"""`quantics rank`: the rank of one tensor or form, with its terms and its proof."""

from typing import Annotated, Any

import quantics
from quantics.algebra.base_field import COMPLEX, REAL, Field
from quantics.api.rank import compute_rank_results
from quantics.api.report import format_section
from quantics.api.results import format_title
from quantics.api.search_options import SearchOptions
from quantics.cli.inputs import IndexBase, save_terms
from quantics.cli.options import (
    AsJson,
    CertificateFile,
    Seconds,
    Seed,
    Symmetric,
    TermsFile,
    Tied,
    build_progress_saver,
    parse_symmetry_options,
    print_json,
    save_proofs,
)
from quantics.cli.parameters import Option
from quantics.cli.plotting import Plot, Window, plot_plane
from quantics.cli.subject import Exact, Known, Subject, Values, Variables, read_subject
from quantics.cli.timeouts import get_remaining_seconds
from quantics.cli.workers import Recompute, SchedulerAddress, Workers, connect_to_cluster
from quantics.objects.conversion import convert_to_element
from quantics.parsing.field_names import parse_field
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import InputError

_INCOMPATIBLE_OPTIONS = {
    "--plot": ("--unique", "--compare", "--output", "--certificate", "--known"),
    "--unique": ("--compare", "--border", "--output", "--known"),
    "--compare": ("--output", "--known"),
}


def command(
    subject: Subject,
    field: Annotated[
        str | None,
        Option(
            help="C, R, Q, a number field such as 'Q(sqrt(2))', or a finite field such as "
            "'GF(9)'. Default: C, and R too for real input."
        ),
    ] = None,
    border: Annotated[bool, Option("--border", help="Give the border rank.")] = False,
    unique: Annotated[
        bool,
        Option("--unique", help="Say whether the shortest decomposition, or the one in a file, is unique."),
    ] = False,
    compare: Annotated[
        bool, Option("--compare", help="Say whether tensor rank and Waring rank are equal.")
    ] = False,
    output: TermsFile = None,
    certificate: CertificateFile = None,
    symmetric: Symmetric = None,
    tied: Tied = None,
    variables: Variables = None,
    values: Values = None,
    exact: Exact = False,
    index_base: IndexBase = None,
    known: Known = None,
    plot: Plot = None,
    window: Window = None,
    seconds: Seconds = 10,
    rng: Seed = None,
    recompute: Recompute = False,
    workers: Workers = None,
    scheduler: SchedulerAddress = None,
    as_json: AsJson = False,
) -> None:
    """The Waring rank of a form or the tensor rank of an array, with a decomposition and the reasons."""
    option_values = {
        "--unique": unique,
        "--compare": compare,
        "--plot": plot,
        "--window": window,
        "--border": border,
    }
    _check_option_conflicts(
        option_values | {"--output": output, "--certificate": certificate, "--known": known}
    )
    symmetry = parse_symmetry_options(symmetric, tied)
    read_options = {"variables": variables, "exact": exact, "index_base": index_base, "keep_terms": unique}
    element = read_subject(subject, values, symmetry, field=field or COMPLEX, **read_options)
    seconds = get_remaining_seconds(seconds)
    if plot:
        if parse_field(field or REAL) != REAL:
            raise InputError(f"--plot draws real ranks, so it does not go with --field {parse_field(field)}")
        plot_plane(element, plot, window, border, seconds, as_json)
        return
    fields = [parse_field(field)] if field is not None else [COMPLEX, REAL] if element.is_real else [COMPLEX]
    if output and len(fields) > 1:
        raise InputError("--output writes the terms over one field: give --field C or --field R")
    with connect_to_cluster(scheduler) as executor:
        options = {"rng": rng, "workers": workers, "executor": executor, "recompute": recompute}
        if unique:
            results = _ask_for_each_field(fields, quantics.is_unique, element, seconds, **options)
        elif compare:
            options |= {"symmetric": symmetry, "border": border}
            results = _ask_for_each_field(fields, quantics.compare_ranks, element, seconds, **options)
        else:
            results = compute_rank_results(
                element,
                fields,
                "border_rank" if border else "rank",
                SearchOptions(seconds, **options),
                known=known or (),
                needs_terms=output is not None,
                save_progress=build_progress_saver(certificate),
            )
    if output:
        save_terms(results[0].decomposition, output)
    save_proofs(results, certificate)
    if as_json:
        print_json([answer.to_json() | {"field": f} for f, answer in zip(fields, results, strict=True)])
    elif unique or compare:
        print(
            format_title(convert_to_element(element)),
            *(format_section(v.headline, v.format_lines()) for v in results),
            sep="\n\n",
        )
    else:
        _print_ranks(results)


def _check_option_conflicts(option_values: dict[str, Any]) -> None:
    if option_values["--window"] and not option_values["--plot"]:
        raise InputError("--window needs --plot")
    for option, others in _INCOMPATIBLE_OPTIONS.items():
        if conflicts := [other for other in others if option_values[option] and option_values[other]]:
            raise InputError(f"{option} does not go with {conflicts[0]}")


def _ask_for_each_field(
    fields: list[Field], function: Any, element: Any, seconds: float, **options: Any
) -> list[Any]:
    """The fields share the time, and Ctrl-C ends it for all."""
    results: list[Any] = []
    for field, deadline in zip(fields, Deadline(seconds).divide(len(fields)), strict=True):
        is_interrupted = any(result.stop_reason == "interrupted" for result in results)
        results.append(
            function(element, field, seconds=0 if is_interrupted else deadline.remaining_seconds, **options)
        )
    return results


def _print_ranks(results: list[Any]) -> None:
    # What holds over both fields, such as the name of an orbit, is said once, at the end.
    common_notes = [
        note for note in getattr(results[0], "notes", ()) if results[1:] and note in results[1].notes
    ]
    print(results[0].title)
    for answer in results:
        print(
            "\n"
            + format_section(
                answer.headline, [line for line in answer.format_lines() if line not in common_notes]
            )
        )
    if common_notes:
        print("\n" + format_section("over both fields", common_notes))
