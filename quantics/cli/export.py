"""`quantics export`: writes a certificate as a proof for people to read, or for Lean to check."""

import sys
from pathlib import Path
from typing import Annotated

from quantics.api.proof_files import PROOF_SUFFIXES, save_proof, validate_proof_suffix
from quantics.cli.inputs import open_source
from quantics.cli.options import build_output_option
from quantics.cli.parameters import Argument, Option
from quantics.runtime.errors import InputError, format_value
lazy from quantics.api.verify import verify


def command(
    subject: Annotated[
        str, Argument(metavar="FILE", help="A certificate or terms, or - for standard input.")
    ],
    tensor: Annotated[str | None, Option(help="What the terms add up to, if it is no known product.")] = None,
    output: Annotated[
        Path | None,
        build_output_option(f"One of {' '.join(PROOF_SUFFIXES)}. Default: print the proof as text."),
    ] = None,
    all_steps: Annotated[bool, Option("--all-steps", help="Do not summarise a long proof.")] = False,
) -> None:
    """Check a certificate, and write its theorem, proof and references."""
    if output is not None:
        validate_proof_suffix(output)
    verdict = verify(open_source(subject) or subject, tensor and (open_source(tensor) or tensor))
    for statement in verdict.statements:
        if not statement.valid:
            raise InputError(
                f"nothing was exported, as this is not shown: {statement.statement}: {statement.reason}"
            )
    if (certificate := verdict.certificate) is None:
        raise InputError(f"{format_value(subject)} proves no bound, so there is no proof to export")
    if output is None:
        print(certificate.explain_proof(None) if all_steps else certificate.explain_proof())
    else:
        for note in save_proof(certificate, output, all_steps=all_steps):
            print("note:", note, file=sys.stderr)
