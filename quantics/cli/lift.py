"""`quantics lift`: lifts a scheme from GF(p) to Q."""

from typing import Annotated

from quantics.cli.inputs import print_notes_to_stderr, save_terms
from quantics.cli.options import AsJson, CertificateFile, Seconds, Seed, TermsFile, print_json, save_proofs
from quantics.cli.parameters import Argument, Option
from quantics.cli.timeouts import get_remaining_seconds
lazy from quantics.api.lift import lift_decomposition
lazy from quantics.api.schemes import format_scheme, read_decomposition
lazy from quantics.core.document import encode_object


def command(
    subject: Annotated[str, Argument(metavar="FILE", help="A scheme, or terms over GF(p).")],
    tensor: Annotated[
        str | None,
        Option(help="The rational tensor to reach. Default: the product that is recognised."),
    ] = None,
    field: Annotated[str | None, Option(help="'GF(p)', if the file does not give the prime.")] = None,
    output: TermsFile = None,
    certificate: CertificateFile = None,
    seconds: Seconds = 60,
    rng: Seed = None,
    as_json: AsJson = False,
) -> int:
    """Lift terms from GF(p) to Q, or say at which power of p that fails. Exits with 1 if no lift is found."""
    with print_notes_to_stderr():
        residues = read_decomposition(subject)
        seconds = get_remaining_seconds(seconds)
        verdict = lift_decomposition(residues, tensor, field=field, seconds=seconds, rng=rng)
    terms = verdict.decomposition
    if terms is not None:
        save_terms(terms, output)
    save_proofs([verdict], certificate)
    if as_json:
        print_json(verdict.to_json() | {"decomposition": None if terms is None else encode_object(terms)})
    else:
        print(verdict)
        if terms is not None and output is None:
            print("", format_scheme(terms) if terms.space.order == 3 else terms.format_text(), sep="\n")
    return int(terms is None)
