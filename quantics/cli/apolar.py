"""`quantics apolar`: the apolar ideal of a form, or an apolar scheme."""

from typing import Annotated, Any

from quantics.api.apolarity import compute_apolar_ideal, find_apolar_scheme
from quantics.cli.options import AsJson, CertificateFile, Seconds, Seed, report_result
from quantics.cli.parameters import Option
from quantics.cli.subject import Exact, Subject, Values, Variables, read_subject
from quantics.cli.timeouts import get_remaining_seconds
from quantics.cli.workers import Workers
from quantics.runtime.errors import InputError


def command(
    subject: Subject,
    scheme: Annotated[
        bool, Option("--scheme", help="Find an apolar scheme, and bound the cactus rank.")
    ] = False,
    certificate: CertificateFile = None,
    variables: Variables = None,
    values: Values = None,
    exact: Exact = False,
    seconds: Seconds = 10,
    rng: Seed = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """The apolar ideal of a form, with its Hilbert function and Betti table; or bounds on its cactus rank."""
    if certificate and not scheme:
        raise InputError("--certificate saves the bounds of --scheme, which is not given")
    form = read_subject(subject, values, True, variables=variables, exact=exact, index_base=None)
    result: Any = (
        find_apolar_scheme(form, seconds=get_remaining_seconds(seconds), rng=rng, workers=workers)
        if scheme
        else compute_apolar_ideal(form)
    )
    report_result(result, certificate, as_json)
