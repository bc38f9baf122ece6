"""Finds the target and the layout that a set of terms matches, and passes the match to the checker."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from quantics.algebra.base_field import COMPLEX, GENERATOR_NAME, REAL, Field, FiniteField
from quantics.algebra.matrices import compute_rank_lower_bound
from quantics.algebra.numbers import ZERO
from quantics.algebra.polynomials import Polynomial, Scalar, build_polynomial, make_symbol, substitute_symbols
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.outcomes import Failure, check_step
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import check_decomposition
from quantics.checker.rules.upper.degeneration import PARAMETER, check_limit_of_terms
from quantics.core.space import Index
from quantics.core.terms import Term
from quantics.core.tying import tie_terms
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.runtime.errors import InputError
from quantics.solvers.recognition.products import (
    ROW_MAJOR,
    Target,
    generate_known_products,
    generate_layouts,
    is_scheme,
)
from quantics.solvers.recognition.rings import Coefficients, filter_nonzero_modulo, find_common_primes
lazy from quantics.parsing.programs import BilinearProgram


@dataclass(frozen=True)
class Comparison:
    """`errors` is the sum minus the target in characteristic 0, in the layout of the terms.

    `parameter` is set if positive powers of it were dropped from the sum. `prime` is set if the errors vanish
    in an accepted finite field, and is its characteristic.
    """

    terms: Decomposition
    coefficients: Coefficients
    target: Target
    errors: Mapping[Index, Scalar]
    parameter: str | None = None
    prime: int | None = None
    # The known results of `check_bound`, by its argument `field`.
    proofs: Mapping[Field | None, Proof] = frozendict()

    @property
    def holds(self) -> bool:
        return not self.errors or self.prime is not None

    @cached_property
    def oriented_terms(self) -> Decomposition:
        layout = self.target.layout
        return layout.apply_to_terms(self.terms, self.target.element) if layout else self.terms

    def build_proof(self) -> Proof | None:
        """Return the proof of the rank bound, or None if there is no bound or its rule does not accept it."""
        outcome = self.check_bound()
        return outcome if isinstance(outcome, Proof) else None

    def check_bound(self, field: Field | None = None) -> Proof | Failure | None:
        """Run the checker's rule on the terms: over `field`, or else the smallest of R, C and GF(`prime`).

        Return None if the terms are wrong, have free parameters, or are a limit outside R and C.
        """
        if field in self.proofs:
            return self.proofs[field]
        subject, terms = self.target.element, self.oriented_terms
        is_extension = isinstance(field, FiniteField) and field.degree > 1
        constants = [GENERATOR_NAME] * is_extension
        symbols = [name for name in self.coefficients.symbols if name not in constants]
        if not self.holds or set(subject.parameters).difference(constants) or len(symbols) > 1:
            return None
        if field is None or (self.parameter and field.characteristic):
            field = (
                FiniteField(self.prime)
                if self.prime
                else self.coefficients.field
                if subject.is_real
                else COMPLEX
            )
        claim = Claim("rank", subject, field, AT_MOST, len(terms))
        if not self.parameter:
            return check_step(
                check_decomposition, claim, [], {"terms": terms.subs({symbols[0]: 1}) if symbols else terms}
            )
        if field not in (REAL, COMPLEX):
            return None
        witness = {"terms": _rename_parameter(terms, self.parameter)}
        return check_step(check_limit_of_terms, replace(claim, quantity="border_rank"), [], witness)

    def filter_errors(self, field: FiniteField) -> dict[Index, Scalar]:
        """Return the errors that are not zero in `field`. A form is compared by its coefficients."""
        element = self.target.element
        errors = (
            {index: x * element.space.compute_multiplicity(index) for index, x in self.errors.items()}
            if isinstance(element, Form)
            else self.errors
        )
        if field.degree == 1:
            errors = filter_nonzero_modulo(errors, field.characteristic)
        else:
            errors = {index: x for index, x in errors.items() if not field.contains(x) or field.reduce(x)}
        return {index: self.errors[index] for index in errors}


def compare_terms(
    terms: Decomposition,
    element: Element | None = None,
    primes: Iterable[int] = (),
    program: BilinearProgram | None = None,
    field: Field | None = None,
) -> Comparison | None:
    """Compare with `element`, or else with each known product. Return the first that holds, or the nearest.

    Return None if `element` is None and no known product is near. One wrong sign leaves any scheme valid
    modulo 2, so a prime counts only if it is in `primes`, or if the coefficients are written as its residues
    and the terms do not come from a typed `program`. A given `field` overrides both.
    """
    if element is not None:
        terms, element = _align_spaces(terms, element)
    elif not terms.space.is_asymmetric:
        return None
    coefficients, primes = Coefficients(terms), [*primes, *filter(None, [getattr(terms, "modulus", None)])]
    is_plain = not (coefficients.symbols or program or isinstance(field, FiniteField) or is_scheme(terms))
    if is_plain and element is not None and terms.space == element.space:
        # The rule expands the terms, so a second expansion is needed only to list the errors.
        comparison = Comparison(terms, coefficients, next(_generate_targets(terms, element, {}, None)), {})
        if isinstance(proof := comparison.check_bound(field), Proof):
            return replace(comparison, proofs={field: proof})
    total = terms.expand().entries
    free = [name for name in coefficients.symbols if element is None or name not in element.parameters]
    limit = _drop_positive_powers(total, free[0]) if len(free) == 1 and coefficients.has_pole else total
    parameter = None if limit == total else free[0]
    likely_prime = next(iter(primes), 2 if coefficients.are_residues(2) else None)
    candidates: list[tuple[Mapping[Index, Scalar], Comparison]] = []
    for target in _generate_targets(terms, element, limit, program):
        # No other layout can match a sum that lacks most of the entries.
        if candidates and 2 * len(limit) < len(target.element.entries):
            continue
        target = replace(target, row_names=program.names) if program else target
        errors = _subtract_entries(limit, target.scheme_entries)
        comparison = Comparison(terms, coefficients, target, errors, parameter)
        if not errors:
            return comparison
        if isinstance(field, FiniteField):
            errors = comparison.filter_errors(field)
            prime = None if errors else field.characteristic
        else:
            divisors = filter(
                coefficients.is_reducible_modulo, [] if field else find_common_primes(errors.values())
            )
            prime = next(
                (p for p in divisors if p in primes or (coefficients.are_residues(p) and not program)), None
            )
            errors = filter_nonzero_modulo(errors, modulus) if (modulus := prime or likely_prime) else errors
        candidates.append((errors, replace(comparison, prime=prime)))
    candidates.sort(key=lambda pair: (not pair[1].holds, len(pair[0])))
    is_named = element is not None or bool(program and program.grids)
    return next((c for errors, c in candidates if is_named or _is_near_target(c, errors, len(limit))), None)


def orient_scheme(terms: Decomposition) -> Decomposition:
    """Return a scheme in the layout of `matrix_multiplication`, and other terms unchanged.

    If the scheme holds only modulo a prime, that becomes its `modulus`, unless the product was inferred from
    the sum: small integer factors can match such a product by chance.
    """
    if not is_scheme(terms) or (comparison := compare_terms(terms)) is None:
        return terms
    scheme: Any = comparison.oriented_terms
    if comparison.prime and not comparison.target.is_inferred:
        scheme.modulus = comparison.prime
    return scheme


def _is_near_target(comparison: Comparison, errors: Mapping[Index, Scalar], entry_count: int) -> bool:
    """Return whether `errors` look like wrong or missing terms, and not like another product.

    They do if the sum has under half as many entries as the target, if they are few and spare most entries of
    the target, or if a combination of their slices has at most half of full rank.
    With k wrong terms, that rank is at most 2k.
    """
    is_polynomial = comparison.target.facts["product"] == "polynomial"
    if comparison.target.is_inferred or (is_polynomial and not is_scheme(comparison.terms)):
        return comparison.holds
    expected = comparison.target.scheme_entries
    if 2 * entry_count < len(expected):
        return True
    is_mostly_right = 2 * sum(index in errors for index in expected) < len(expected)
    if (is_mostly_right and len(errors) <= 2 * len(expected)) or comparison.coefficients.symbols:
        return True
    _, row_count, column_count = comparison.terms.space.shape
    combination: list[list[Any]] = [[ZERO] * column_count for _ in range(row_count)]
    for (i, j, k), error in errors.items():
        combination[j][k] += error * (i**3 + 1)
    return 2 * compute_rank_lower_bound(combination) <= min(row_count, column_count)


def _generate_targets(
    terms: Decomposition,
    element: Element | None,
    total: Mapping[Index, Scalar],
    program: BilinearProgram | None,
) -> Iterator[Target]:
    if program and program.grids:
        (n, m), (inner, p), output = program.grids
        products = generate_known_products(terms.space.shape, total) if (inner, output) == (m, (n, p)) else ()
        named = next((target for target in products if target.facts.get("convention") == ROW_MAJOR), None)
        if named and (element is None or element == named.element):
            yield named
            return
        if element is None:
            return
    if element is None:
        yield from generate_known_products(terms.space.shape, total)
        return
    name = f"{element.format_text(max_terms=8)} ({element.describe()})"
    if terms.space == element.space:
        yield Target(element, name)
    if is_scheme(terms):
        for layout in generate_layouts(terms.space.shape, element.shape, reordered=True):
            yield Target(element, name, {"convention": layout.name}, layout)


def _align_spaces(terms: Decomposition, element: Element) -> tuple[Any, Element]:
    """Map `terms` and `element` into one space. If their ties differ, that is the asymmetric space."""
    frame = terms.frame
    if isinstance(frame, Form) and isinstance(element, Form) and frame.degree == element.degree:
        if {*frame.variables} <= {*element.variables}:
            matrix = [[ZERO + (new == old) for old in frame.variables] for new in element.variables]
            return terms.apply_matrices([matrix], element), element
        if {*element.variables} <= {*frame.variables}:
            return terms, Form(element, frame.variables)
    is_reordered = is_scheme(terms) and any(generate_layouts(frame.shape, element.shape, reordered=True))
    if frame.shape != element.shape and not is_reordered:
        raise InputError(f"the terms add up to shape {frame.shape}, but the tensor has shape {element.shape}")
    if (frame.space, frame.axes) == (element.space, element.axes):
        return terms, element
    plain = terms if frame.space.is_asymmetric else terms.untie_indices()
    tied = None if element.space.is_asymmetric or is_reordered else tie_terms(plain, element)
    return (
        (plain, element if element.space.is_asymmetric else Tensor(element))
        if tied is None
        else (tied, element)
    )


def _drop_positive_powers(total: Mapping[Index, Scalar], parameter: str) -> dict[Index, Scalar]:
    """Return the entries of `total` without the positive powers of `parameter`."""
    kept = {
        index: build_polynomial((m, c) for m, c in x.terms.items() if dict(m).get(parameter, 0) <= 0)
        if isinstance(x, Polynomial)
        else x
        for index, x in total.items()
    }
    return {index: x for index, x in kept.items() if x}


def _subtract_entries(first: Mapping[Index, Scalar], second: Mapping[Index, Scalar]) -> dict[Index, Scalar]:
    if first == second:
        return {}
    difference = dict(first)
    for index, x in second.items():
        if error := difference.pop(index, ZERO) - x:
            difference[index] = error
    return difference


def _rename_parameter(terms: Decomposition, parameter: str) -> Decomposition:
    """Rename `parameter` to the rule's `PARAMETER`, in a frame with no variable of that name."""

    def rename_scalar(x: Scalar) -> Scalar:
        return substitute_symbols(x, {parameter: make_symbol(PARAMETER)})

    if parameter == PARAMETER:
        return terms
    summands = [
        Term(rename_scalar(t.weight), [list(map(rename_scalar, v)) for v in t.vectors]) for t in terms.terms()
    ]
    return Decomposition.build_unchecked(Tensor.build_unchecked(terms.space, {}), summands)
