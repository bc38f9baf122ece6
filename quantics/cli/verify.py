"""`quantics verify`: checks certificates, published schemes, decompositions and typed identities."""

import sys
from typing import Annotated

from quantics.cli.inputs import IndexBase, open_source, save_terms
from quantics.cli.options import AsJson, CertificateFile, Seed, TermsFile, print_json
from quantics.cli.parameters import Argument, Option
from quantics.formatting.terminal import escape_control_characters
from quantics.runtime.errors import InputError
lazy from quantics.api.verification.result import Verification
lazy from quantics.api.verify import verify

# By outcome, in order of precedence.
_EXIT_CODES = {"false": 1, "internal_error": 4, "size_limit": 2, "timeout": 3}


def command(
    subjects: Annotated[
        list[str], Argument(metavar="FILE", help="Files, - for standard input, or a typed identity.")
    ],
    tensor: Annotated[
        str | None, Option(help="What the terms should add up to: a file, a polynomial or kets.")
    ] = None,
    field: Annotated[
        str | None, Option(help='The field of the terms, or of the statements to show, such as R or "GF(9)".')
    ] = None,
    modulus: Annotated[int | None, Option(help="Check modulo this prime.")] = None,
    show_subject: Annotated[
        bool, Option("--show-subject", help="Print each abbreviated subject in full.")
    ] = False,
    steps: Annotated[bool, Option("--steps", help="Print the whole argument, step by step.")] = False,
    certificate: CertificateFile = None,
    output: TermsFile = None,
    index_base: IndexBase = None,
    seconds: Annotated[float | None, Option(help="A hard limit for each input. Default: none.")] = None,
    rng: Seed = None,
    as_json: AsJson = False,
) -> int:
    """Check a certificate, a scheme, a decomposition or an identity exactly.

    Exit code: 0 verified, 1 false, 2 invalid input or size limit, 3 timeout, 4 internal error.
    """
    if steps and as_json:
        raise InputError("--steps prints text, so it cannot be combined with --json")
    target = None if tensor is None else open_source(tensor, index_base) or tensor
    verdicts = [
        verify(
            open_source(subject, index_base) or subject,
            target,
            field=field,
            modulus=modulus,
            seconds=seconds,
            rng=rng,
        )
        for subject in subjects
    ]
    merged = Verification.merge(verdicts)
    unwritten = []
    for path, attribute in (certificate, "certificate"), (output, "decomposition"):
        if path and (value := getattr(merged, attribute)) is not None:
            save_terms(value, path)
        elif path and merged.answer:
            unwritten.append(f"{path} was not written: what was verified gives no single {attribute}")
    if as_json:
        extras = [{"subject": s.subject} if show_subject and s.subject else {} for s in merged.statements]
        print_json([s.to_json() | extra for s, extra in zip(merged.statements, extras, strict=True)])
        for note in merged.notes:
            print("note:", note, file=sys.stderr)
    else:
        for subject, verdict in zip(subjects, verdicts, strict=True):
            print(f"{escape_control_characters(subject)}: " * (len(subjects) > 1) + repr(verdict))
            for text in dict.fromkeys(s.subject for s in verdict.statements if show_subject and s.subject):
                print("subject:", escape_control_characters(text))
            if steps and verdict.certificate is not None:
                print(f"\n{verdict.certificate.explain_proof()}")
    if unwritten:
        raise InputError(unwritten[0])
    outcomes = {statement.outcome for statement in merged.statements}
    return next((code for outcome, code in _EXIT_CODES.items() if outcome in outcomes), 0)
