"""`quantics decompose`: the shortest exact decomposition found."""

from typing import Annotated

from quantics.api.rank import compute_rank_results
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
from quantics.cli.subject import Exact, Known, Subject, Values, Variables, read_subject
from quantics.cli.timeouts import get_remaining_seconds
from quantics.cli.workers import Recompute, SchedulerAddress, Workers, connect_to_cluster
from quantics.core.document import encode_object
from quantics.runtime.errors import format_count


def command(
    subject: Subject,
    field: Annotated[
        str,
        Option(help="C, R, Q, a number field such as 'Q(sqrt(2))', or a finite field such as 'GF(9)'."),
    ] = "C",
    border: Annotated[bool, Option("--border", help="Allow terms in a parameter e that tends to 0.")] = False,
    output: TermsFile = None,
    certificate: CertificateFile = None,
    symmetric: Symmetric = None,
    tied: Tied = None,
    variables: Variables = None,
    values: Values = None,
    exact: Exact = False,
    index_base: IndexBase = None,
    known: Known = None,
    seconds: Seconds = 10,
    rng: Seed = None,
    recompute: Recompute = False,
    workers: Workers = None,
    scheduler: SchedulerAddress = None,
    as_json: AsJson = False,
) -> None:
    """Every term of the shortest exact decomposition found, and whether it is proved shortest."""
    element = read_subject(
        subject,
        values,
        parse_symmetry_options(symmetric, tied),
        variables=variables,
        exact=exact,
        index_base=index_base,
        field=field,
    )
    with connect_to_cluster(scheduler) as executor:
        (answer,) = compute_rank_results(
            element,
            [field],
            "border_rank" if border else "rank",
            SearchOptions(get_remaining_seconds(seconds), rng, workers, executor, recompute),
            known=known or (),
            needs_terms=True,
            save_progress=build_progress_saver(certificate),
        )
    terms = answer.decomposition
    save_terms(terms, output)
    save_proofs([answer], certificate)
    if as_json:
        print_json(
            encode_object(terms)
            | {"terms": len(terms), "field": answer.field, "shortest": len(terms) == answer.lower}
            | {"stop_reason": terms.stop_reason}
        )
    else:
        count = format_count(len(terms), "term")
        print(
            answer.title,
            "",
            terms.format_text(max_terms=30 if output else None),
            f"{count}, {terms.remark}",
            sep="\n",
        )
