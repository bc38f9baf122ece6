"""Certification: an upper bound on the rank of an exact array, proved from a floating-point fit."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from quantics.algebra.base_field import COMPLEX, REAL
from quantics.api.arrays import validate_terms
from quantics.api.results import Statement, Verdict
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules import transfer
from quantics.numeric.terms import merge_tied_factors
from quantics.objects.conversion import convert_to_element
from quantics.objects.decomposition import Decomposition
from quantics.objects.scalars import require_numbers
from quantics.parsing.decimals import InexactData
from quantics.parsing.field_names import parse_real_or_complex
from quantics.runtime.budget import Deadline, parse_seed
from quantics.runtime.errors import InputError
from quantics.solvers.construction import build_decomposition
from quantics.solvers.provenance import is_constructive
from quantics.solvers.search.certification import CertificationFailure, certify_float_terms


class Certification(Verdict):
    """Whether a fit led to a proof. `answer` is True or None, since a failure disproves nothing.

    Attributes
    ----------
    decomposition : Decomposition or None
        The exact terms, if the proof gives them.
    """

    def __init__(
        self, claim: Claim, outcome: Proof | CertificationFailure, notes: Iterable[str] = ()
    ) -> None:
        terms = f"{claim.value} term{' is' if claim.value == 1 else 's are'} enough over {claim.field}"
        if isinstance(outcome, Proof):
            super().__init__(True, f"proved: {terms}", [Statement.from_proof(outcome)], notes)
        else:
            statement = Statement(False, str(claim), "numerical", str(outcome))
            super().__init__(None, f"not proved that {terms}", [statement], notes)

    @cached_property
    def decomposition(self) -> Decomposition | None:
        """Exact terms, which may differ from the fit's; None for an enclosure or with no proof."""
        return next((build_decomposition(proof) for proof in self.proofs if is_constructive(proof)), None)


def certify_fit(
    array: Any,
    weights: Any,
    factors: Sequence[Any],
    *,
    symmetric: Any = None,
    field: str | None = None,
    seconds: float | None = 10,
    rng: Any = None,
) -> Certification:
    """Try to prove that the rank of an exact array is at most the number of terms of a fit to it.

    `factors` holds one matrix for each axis, with a column for each term; `weights` may be None. `field=None`
    follows their dtype. If a float in the array is no short decimal or fraction, it stands for its binary
    value.

    >>> third = 1 / 3
    >>> factors = [[[third, 1], [1, 0]]] * 3
    >>> certify_fit("(x + 3*y)^3 + x^3", [27, 1], factors).decomposition
    (x + 3*y)^3 + x^3
    """
    deadline, seed, notes = Deadline(seconds), parse_seed(rng), []
    try:
        element = convert_to_element(array, symmetric)
    except InexactData:
        element = convert_to_element(array, symmetric, exact=True)
        notes.append("each float of the array was taken at its exact binary value")
    require_numbers(element.entries.values(), "a proof")
    scales, matrices = validate_terms((weights, factors), "the fit", element.shape)
    is_complex = any(np.iscomplexobj(x) for x in (scales, *matrices)) or not element.is_real
    field = parse_real_or_complex(field) if field is not None else COMPLEX if is_complex else REAL
    if field == REAL and (not element.is_real or any(x.imag.any() for x in (scales, *matrices))):
        raise InputError('field="R" needs real entries and terms, but one of them is not real')
    claim = Claim("rank", element, field, AT_MOST, len(scales))
    outcome: Proof | CertificationFailure = CertificationFailure("the search was interrupted")
    terms = merge_tied_factors(scales, matrices, [element.axes[span] for span in element.space.spans])
    with deadline.catch_stop():
        outcome = certify_float_terms(element, field, terms, deadline, seed)
    if isinstance(outcome, Proof) and outcome.claim.value < claim.value:
        notes.append(f"the proof needs only {outcome.claim.value}")
        outcome = transfer.check_comparison(claim, outcome)
    return Certification(claim, outcome, notes)
