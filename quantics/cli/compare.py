"""`quantics compare`: isomorphism, restriction or degeneration of two tensors or forms."""

from typing import Annotated

from quantics.cli.inputs import IndexBase
from quantics.cli.options import (
    AsJson,
    CertificateFile,
    Seconds,
    Seed,
    Symmetric,
    Tied,
    parse_symmetry_options,
    report_result,
)
from quantics.cli.parameters import Argument, Option
from quantics.cli.subject import Exact, read_subject
from quantics.cli.timeouts import get_remaining_seconds
from quantics.cli.workers import Workers
from quantics.runtime.errors import InputError
lazy from quantics.api.isomorphism import compare_elements


def command(
    source: Annotated[str, Argument(metavar="S", help="A polynomial, kets, nested lists or a file.")],
    target: Annotated[str, Argument(metavar="T", help="Another, with as many indices.")],
    restriction: Annotated[
        bool, Option("--restriction", help="Ask whether matrices of any shape take S to T.")
    ] = False,
    degeneration: Annotated[
        bool, Option("--degeneration", help="Ask whether T is a limit of restrictions of S.")
    ] = False,
    field: Annotated[str, Option(help="C or R: the field of the matrices.")] = "C",
    symmetric: Symmetric = None,
    tied: Tied = None,
    exact: Exact = False,
    index_base: IndexBase = None,
    certificate: CertificateFile = None,
    seconds: Seconds = 10,
    rng: Seed = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Find a change of basis that takes S to T, or prove that there is none."""
    if restriction and degeneration:
        raise InputError("give one of --restriction and --degeneration, not both")
    relation = "restriction" if restriction else "degeneration" if degeneration else "isomorphism"
    symmetry = parse_symmetry_options(symmetric, tied)
    first, second = (
        read_subject([text], None, symmetry, exact=exact, index_base=index_base, field=field)
        for text in (source, target)
    )
    seconds = get_remaining_seconds(seconds)
    verdict = compare_elements(relation, first, second, field, None, seconds, rng, exact, workers)
    report_result(verdict, certificate, as_json)
