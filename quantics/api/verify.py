"""Checks a certificate, a published scheme, a decomposition or a typed identity."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import Any

# Importing this package makes a file decode to the public classes, whose text is mathematics.
import quantics.objects  # noqa: F401
from quantics.algebra.base_field import COMPLEX, Field
from quantics.api.verification.cost import is_quick, may_have_long_steps
from quantics.api.verification.result import CheckedStatement, Outcome, Verification
from quantics.checker.certificate import Certificate
from quantics.checker.rule import load_rule
from quantics.io.formats import CertificateData, prefix_errors, read_contents
from quantics.io.source import Source, is_path_argument
from quantics.runtime.budget import Deadline, SearchTimeout, parse_seed
from quantics.runtime.errors import InputError, format_value
lazy from quantics.api.arrays import to_float_array
lazy from quantics.api.exact_input import convert_over_field, get_term_field
lazy from quantics.api.storage import convert_to_content, read_exact_content, read_single_content
lazy from quantics.api.verification.certificates import verify_certificate
lazy from quantics.api.verification.identities import verify_identities
lazy from quantics.api.verification.statements import select_field
lazy from quantics.api.verification.terms import TermVerifier
lazy from quantics.io.named_arrays import build_factors
lazy from quantics.objects.decomposition import Decomposition
lazy from quantics.objects.element import Element
lazy from quantics.parsing.decimals import InexactData
lazy from quantics.parsing.programs import is_program, parse_bilinear_program
lazy from quantics.runtime.workers import stream_in_worker

# The hard limit is at least this long, so that `seconds=0` only skips the search for exact terms.
_MIN_SECONDS = 1
# The limit of the search for exact terms near floating-point ones, where `seconds` is None.
_DEFAULT_SEARCH_SECONDS = 10
_RULE_ID = re.compile(rb'"rule": ?"(\w+)"')


def verify(
    subject: Any,
    tensor: Any = None,
    *,
    field: str | None = None,
    modulus: int | None = None,
    seconds: float | None = None,
    rng: Any = None,
) -> Verification:
    """Check a certificate, a scheme, a decomposition or a typed identity in exact arithmetic.

    Parameters
    ----------
    subject : path, str, result, Certificate, Decomposition, fit, list of matrices, or dict of these
        What to check. A string is a path, an identity, or a list of definitions.
    tensor : path, str, Tensor, Form or array, optional
        What the terms must add up to, or what a certificate must be about. By default, terms are compared
        with the products of matrices and of polynomials that fit their dimensions.
    field : str, optional
        The field over which the terms must hold, such as "R", "Q" or "GF(9)". By default it is that of a
        `tensor` given as terms over a finite field, and else read off the coefficients. Of a certificate it
        selects the statements over that field, and there must be one.
    modulus : int, optional
        A prime p, short for `field="GF(p)"`.
    seconds : float, optional
        A hard limit on the whole check, rounded up to 1. By default there is none, and the search for exact
        terms near floating-point ones ends after 10 seconds.
    rng : int or numpy.random.Generator, optional
        The seed of that search.

    Returns
    -------
    Verification
        `answer` is True only if every one of `statements` holds. It is None if none is false, but one met a
        size limit, the timeout or an internal error, as its `outcome` says.

    Raises
    ------
    InputError
        If the input cannot be read, or if `tensor` is missing and the sum is no recognised product.

    Examples
    --------
    >>> verify("(x + y)^2 - (x - y)^2 = 4*x*y")
    verified
      (x + y)^2 - (x - y)^2 = 4*x*y
        2 terms give 4*x*y (binary quadratic in x, y) over Z; so its Waring rank is at most 2 over R and C
    >>> verify("p ⊗ q = q ⊗ p").answer
    False
    """
    search_deadline = Deadline(_DEFAULT_SEARCH_SECONDS) if seconds is None else Deadline(seconds).share(0.8)
    deadline = Deadline(None if seconds is None else max(seconds, _MIN_SECONDS))
    if tensor is None and hasattr(subject, "factors"):
        tensor = getattr(subject, "source", None)
    tensor, source = _open_source(tensor) or tensor, _open_source(subject)
    items = subject if isinstance(subject, dict) and "format" not in subject else {"": source or subject}
    contents = {} if source else {str(label): _convert_subject(item) for label, item in items.items()}
    is_field_given = field is not None or modulus is not None
    verifier = _Verifier(
        select_field(field, modulus) if is_field_given else None, search_deadline, parse_seed(rng)
    )
    arguments, inputs = (source, contents, tensor), [tensor, *items.values()]
    if not any(map(may_have_long_steps, inputs)) if seconds is None else all(map(is_quick, inputs)):
        stream = verifier.generate_results(*arguments)
    else:
        if source:
            _import_certificate_modules(source)
        stream = stream_in_worker(verifier.generate_packed_results, *arguments, deadline=deadline)
    statements, notes = _collect_results(stream, source.name if source else "the input")
    if not statements:
        raise InputError(f"there is nothing to verify in {format_value(source.name if source else subject)}")
    return Verification(statements, notes)


def _collect_results(
    stream: Iterator[CheckedStatement | str], name: str
) -> tuple[list[CheckedStatement], list[str]]:
    """Separate statements and notes. If `stream` is stopped, report the rest of `name` as unchecked."""
    statements: list[Any] = []
    notes: list[Any] = []
    try:
        for result in stream:
            (notes if isinstance(result, str) else statements).append(result)
    except SearchTimeout:
        outcome, reason = Outcome.TIMEOUT, "the time limit (seconds=, --seconds) was reached"
    except MemoryError:
        outcome, reason = Outcome.SIZE_LIMIT, "the memory is exhausted"
    else:
        return statements, notes
    text = "the rest of " * bool(statements) + name
    return [*statements, CheckedStatement(False, text, "certified", reason, outcome=outcome)], notes


def _import_certificate_modules(source: Source) -> None:
    """Import what checks a certificate in `source`, so that each forked worker does not import it again."""
    for rule_id in set(_RULE_ID.findall(source.data)):
        with suppress(InputError):
            load_rule(rule_id.decode())
        import_module("quantics.api.verification.certificates")


def _open_source(value: Any) -> Source | None:
    if isinstance(value, os.PathLike) or (isinstance(value, str) and is_path_argument(value)):
        return Source.open(value)
    return value if isinstance(value, Source) else None


def _convert_subject(subject: Any) -> Any:
    if isinstance(subject, dict):
        return CertificateData(subject)
    if isinstance(certificate := getattr(subject, "certificate", subject), Certificate):
        return CertificateData(certificate.to_json())
    if isinstance(subject, str | Element):
        return subject
    if (
        isinstance(subject, list | tuple)
        and len(subject) > 2
        and all(getattr(m, "ndim", 0) == 2 for m in subject)
    ):
        return build_factors([convert_to_content(matrix) for matrix in subject])
    if (
        isinstance(subject, Decomposition | tuple | list)
        or hasattr(subject, "factors")
        or hasattr(subject, "shape")
    ):
        return convert_to_content(subject)
    raise InputError(
        f"subject must be a path, a certificate, a decomposition or an identity, got {format_value(subject)}"
    )


class _Verifier:
    def __init__(self, field: Field | None, deadline: Deadline, seed: int) -> None:
        self._field, self._deadline, self._seed = field, deadline, seed
        # An Element, a NumPy array of measured data, or None.
        self._tensor: Any = None
        self.notes: list[str] = []

    def generate_results(
        self, source: Source | None, contents: dict[str, Any], tensor: Any
    ) -> Iterator[CheckedStatement | str]:
        """Yield the statements on `source`, or else on `contents`, and then the notes."""
        if tensor is not None:
            self._set_tensor(tensor)
        file_name = source.path.stem if source and source.path else ""
        with prefix_errors(source) if source else nullcontext():
            for label, content in (read_contents(source) if source else contents).items():
                yield from self._verify_content(content, label, file_name)
        yield from self.notes + (source.notes if source else [])

    def generate_packed_results(self, *arguments: Any) -> Iterator[CheckedStatement | str]:
        for result in self.generate_results(*arguments):
            yield result if isinstance(result, str) else result.pack_evidence()

    def _set_tensor(self, tensor: Any) -> None:
        source = _open_source(tensor)
        try:
            with prefix_errors(source) if source else nullcontext():
                content = read_exact_content(source) if source else tensor
                self._field = self._field or get_term_field(content)
                self._tensor = convert_over_field(content, self._field or COMPLEX, None, False)
            if self._tensor.reading.common_factor is not None:
                raise InexactData("dividing by a common factor moves the entries by a rounding error")
        except InexactData:
            array = tensor if source is None else read_single_content(source)
            self._tensor = array.to_floats() if hasattr(array, "indices") else to_float_array(array, "tensor")
        self.notes += source.notes if source else []

    def _verify_content(self, content: Any, label: str, file_name: str) -> list[CheckedStatement]:
        if isinstance(content, CertificateData):
            return verify_certificate(content.data, self._tensor, self._field, self.notes)
        if isinstance(content, str) and not is_program(content):
            return self._verify_identities(content)
        verifier = TermVerifier(
            self._tensor, self._field, self._deadline, self._seed, label, file_name, self.notes
        )
        if not isinstance(content, str):
            return verifier.verify_terms(content)
        return verifier.verify_program(parse_bilinear_program(content))

    def _verify_identities(self, text: str) -> list[CheckedStatement]:
        if not isinstance(self._tensor, Element | None):
            raise InputError("a typed sum needs an exact tensor= (--tensor), got floating-point data")
        statements, notes = verify_identities(text, self._tensor, self._field)
        self.notes += notes
        return statements
