"""`lift_decomposition`: from terms over GF(p) to terms over Q."""

from random import Random
from typing import Any

from quantics.algebra.base_field import RATIONAL, FiniteField
from quantics.api.exact_input import convert_over_field
from quantics.api.results import Statement, Verdict
from quantics.api.schemes import read_decomposition
from quantics.api.storage import read_element
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rules.elementary import check_decomposition
from quantics.core.residues import is_defined_over
from quantics.core.terms import Term
from quantics.io.source import Source, is_path_argument
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.parsing.field_names import parse_field
from quantics.runtime.budget import Deadline, parse_seed
from quantics.runtime.errors import InputError, SizeLimitError, format_count, format_value
from quantics.solvers.flips import hensel
from quantics.solvers.recognition.comparison import compare_terms

ATTEMPT_COUNT = 8
# Enough for numerators and denominators of 24 digits.
MAX_PRECISION_BITS = 176


class LiftVerdict(Verdict):
    """Whether terms over GF(p) were lifted to Q: True, or None where no lift was found.

    Attributes
    ----------
    decomposition : Decomposition or None
        The rational terms. Modulo p they are the given ones, with each weight moved into the last vector.
    prime : int or None
        The p, or None if the given terms already hold over Q.
    failed_exponent : int or None
        The k for which the step to p^k has no solution. If it is 2, these terms have no lift at all.
    """

    decomposition: Decomposition | None = None
    prime: int | None = None
    failed_exponent: int | None = None

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"prime": self.prime, "failed_exponent": self.failed_exponent}


def lift_decomposition(
    decomposition: Any, tensor: Any = None, *, field: Any = None, seconds: float | None = 60, rng: Any = None
) -> LiftVerdict:
    """Lift a decomposition from GF(p) to Q, by Hensel lifting and rational reconstruction.

    Parameters
    ----------
    decomposition : Decomposition, str or path-like
        Terms over GF(p) with no tied indices, or a scheme file.
    tensor : tensor-like or path-like, optional
        The rational tensor that the lifted terms must add up to. By default, the product of matrices or of
        polynomials that the terms compute, or else their sum with the residues of least absolute value.
    field : str, optional
        "GF(p)", if neither the terms nor their file give the prime.
    seconds : float or None, default 60
        The time limit.
    rng : int or numpy.random.Generator, optional
        The seed of the pivot orders that are tried after the first.

    Returns
    -------
    LiftVerdict
        `.answer` is True, with the checked terms in `.decomposition`. Or it is None, and `.failed_exponent`
        is the power of p that was not reached, if that is why.

    Raises
    ------
    InputError
        If the terms do not add up to the tensor modulo p, or no prime is known.

    Examples
    --------
    >>> karatsuba = [[[1, 0], [1, 0], [1, 1, 0]], [[1, 1], [1, 1], [0, 1, 0]], [[0, 1], [0, 1], [0, 1, 1]]]
    >>> lift = qu.lift_decomposition(qu.Decomposition.of_terms(karatsuba), field="GF(2)")
    >>> lift.answer, lift.decomposition.expand() == qu.gallery.polynomial_multiplication(2, 2)
    (True, True)
    """
    deadline, random = Deadline(seconds), Random(parse_seed(rng))
    terms, target, name, prime = _match_target(read_decomposition(decomposition), tensor, field)
    count = format_count(len(terms), "term")
    if prime is None:
        return _build_success(terms.terms(), target, None, f"the {count} already hold over Q, for {name}")
    if (bit_count := hensel.count_jacobian_bits(target.shape, len(terms), prime)) > hensel.MAX_JACOBIAN_BITS:
        raise SizeLimitError(
            f"lifting {count} of shape {target.shape} modulo {prime} takes {bit_count:,} bits, "
            f"past the limit of {hensel.MAX_JACOBIAN_BITS:,}"
        )
    lift, factors = None, hensel.build_residue_factors(terms, prime)
    with deadline.catch_stop():
        lift = hensel.lift_factors(
            factors,
            target.entries,
            prime,
            random,
            deadline,
            attempt_count=ATTEMPT_COUNT,
            max_precision_bits=MAX_PRECISION_BITS,
        )
    if lift and lift.terms is not None:
        return _build_success(lift.terms, target, prime, f"lifted {count} from GF({prime}) to Q, for {name}")
    notes = [_explain_failure(lift, prime)] if lift else []
    verdict = LiftVerdict(
        None, f"no lift of {count} from GF({prime}) to Q was found, for {name}", notes=notes
    )
    verdict.prime, verdict.failed_exponent = prime, lift.exponent + 1 if lift and lift.is_obstructed else None
    return verdict if lift else verdict.record_stop(deadline)


def _match_target(
    terms: Decomposition, tensor: Any, field: Any
) -> tuple[Decomposition, Element, str, int | None]:
    """The terms in the layout of their target, the target, its name, and the prime unless they are exact."""
    if not terms.space.is_asymmetric:
        raise InputError(f"decomposition must have no tied indices, got {terms.space}; use .untie_indices()")
    given = terms.field if field is None else parse_field(field)
    if given is not None and not (isinstance(given, FiniteField) and given.degree == 1):
        raise InputError(f"terms are lifted from a prime field GF(p), got {given}")
    if terms.field not in (None, given):
        raise InputError(f"field is {given}, but the terms are over {terms.field}")
    if terms.list_root_sums() or not all(map(RATIONAL.contains, terms.list_scalars())):
        raise InputError("the coefficients of decomposition must be integers or fractions")
    element = None if tensor is None else _read_target(tensor)
    is_reduced = terms.field is not None
    terms = Decomposition.build_unchecked(terms.frame, terms.summands) if is_reduced else terms
    comparison = compare_terms(terms, element, field=given)
    if comparison and comparison.holds and not (comparison.target.is_inferred and given):
        return comparison.oriented_terms, comparison.target.element, comparison.target.name, comparison.prime
    if comparison and not comparison.holds and (element is not None or not is_reduced):
        where = f"over {given}" if given else "over Q, or modulo a prime whose residues they are written in"
        raise InputError(f"the terms do not add up to {comparison.target.name} {where}")
    if given is None:
        raise InputError("the terms name no prime; pass field='GF(p)' (--field)")
    total = terms.convert_to_field(given).expand()
    prime = given.characteristic
    target = total.with_entries(
        {index: hensel.center_residue(x, prime) for index, x in total.entries.items()}
    )
    return terms, target, f"{target.format_text(max_terms=8)}, their sum (tensor= gives another)", prime


def _read_target(tensor: Any) -> Element:
    is_path = hasattr(tensor, "__fspath__") or (isinstance(tensor, str) and is_path_argument(tensor))
    element = (
        read_element(Source.open(tensor), False, field=RATIONAL)
        if is_path
        else convert_over_field(tensor, RATIONAL, False, False)
    )
    if not is_defined_over(element, RATIONAL):
        raise InputError(f"tensor must have rational entries, got {format_value(element)}")
    return element


def _build_success(terms: list[Term], target: Element, prime: int | None, headline: str) -> LiftVerdict:
    lifted = Decomposition.build_unchecked(target, terms)
    proof = check_decomposition(Claim("rank", target, RATIONAL, AT_MOST, len(lifted)), terms=lifted)
    values = {abs(x) for x in lifted.list_scalars()} - {0, 1}
    denominators = sorted({int(x.q) for x in values} - {1})
    if denominators:
        note = f"the coefficients have the denominators {format_value(denominators)}"
    else:
        note = "the coefficients are " + (f"integers up to {max(values)}" if values else "-1, 0 and 1")
    verdict = LiftVerdict(True, headline, [Statement.from_proof(proof)], [note])
    verdict.decomposition, verdict.prime = lifted, prime
    return verdict


def _explain_failure(lift: hensel.Lift, prime: int) -> str:
    if not lift.is_obstructed:
        return f"the terms lift modulo {prime}^{lift.exponent}, but no small fractions have those residues"
    if lift.exponent == 1:
        return f"there is no solution modulo {prime}^2, so these terms have no lift; others may have one"
    return (
        f"the terms lift modulo {prime}^{lift.exponent}, and fail at {prime}^{lift.exponent + 1} "
        f"at the latest in each of {ATTEMPT_COUNT} attempts"
    )
