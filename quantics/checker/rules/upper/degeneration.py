"""Border rank from above: terms that depend on a parameter e, and whose sum tends to the subject."""

from collections.abc import Sequence
from math import comb
from typing import cast

from quantics.algebra.base_field import COMPLEX, REAL_OR_COMPLEX
from quantics.algebra.numbers import is_real
from quantics.algebra.polynomials import (
    Scalar,
    compute_total_degree,
    get_polynomial_terms,
    list_symbols,
    sum_by_key,
)
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, register_rule, require, require_within_limit
from quantics.core.decomposition import Decomposition
from quantics.core.expansion import expand_summands
from quantics.core.limits import check_entry_count
from quantics.core.space import Space
from quantics.core.terms import Term

PARAMETER = "e"
# The order times the largest exponent, which bounds the length of each entry of the sum.
MAX_EXPONENT_SPAN = 5_000


@register_rule(
    rule_id="limit_of_terms",
    concludes="border_rank <=",
    fields=REAL_OR_COMPLEX,
    witness={"terms": "The decomposition, term by term, in the parameter e."},
    references=["Bin80"],
)
def check_limit_of_terms(claim: Claim, premises: Sequence[Claim], *, terms: Decomposition) -> Explanation:
    """If $r$ terms whose coefficients are Laurent polynomials in $e$ over the field add up to a tensor plus
    positive powers of $e$, that tensor has border rank at most $r$.

    For each real $e != 0$ the sum has rank at most $r$, and it tends to the tensor as $e$ tends to 0.
    """
    space = claim.subject.space
    require(terms.space == space, t"the terms lie in another space: expected {space}, got {terms.space}")
    require(len(terms) <= claim.value, t"the scheme has {len(terms)} terms, expected at most {claim.value}")
    for term in terms.summands:
        require(
            isinstance(term, Term),
            t"the scheme must list its terms one by one, got a sum over {len(term)} roots",
        )
        require(
            tuple(map(len, term.vectors)) == space.dimensions,
            t"a term does not fit the space: its vectors have the lengths "
            t"{tuple(map(len, term.vectors))}, expected {space.dimensions}",
        )
        parameters = set(list_symbols(term.list_scalars())) - {PARAMETER}
        require(not parameters, t"a term contains a parameter other than e: {sorted(parameters)}")
        parts = [part for scalar in term.list_scalars() for part in get_polynomial_terms(scalar).items()]
        require(
            claim.field == COMPLEX or all(is_real(c) for _, c in parts),
            t"a term is not real, but the field is {claim.field}",
        )
        max_exponent = max((abs(power) for monomial, _ in parts for _, power in monomial), default=0)
        require_within_limit(
            max_exponent * space.order, MAX_EXPONENT_SPAN, "the order times the largest exponent of e"
        )
        check_entry_count(_count_coefficients(space, cast(Term, term)), space.order)
    negated = [(index, -x) for index, x in claim.subject.entries.items()]
    error = sum_by_key([*expand_summands(space, terms.summands).items(), *negated])
    require(
        all(monomial and monomial[0][1] > 0 for x in error.values() for monomial in get_polynomial_terms(x)),
        t"the sum of the {len(terms)} terms does not tend to the subject as e tends to 0",
    )
    return Explanation(
        f"it is the limit of an exact scheme with {len(terms)} terms in a parameter e",
        t"The {len(terms)} terms of {terms} add up to {claim.subject} plus positive powers of $e$.",
    )


def _count_coefficients(space: Space, term: Term) -> int:
    """Return an upper bound on the number of coefficients of powers of e in all entries of `term`."""
    entries, length = 1, 1 + _compute_exponent_span(term.weight)
    for vector, degree in zip(term.vectors, space.degrees, strict=True):
        entries *= comb(sum(map(bool, vector)) + degree - 1, degree)
        length += degree * max(map(_compute_exponent_span, vector))
    return entries * length


def _compute_exponent_span(scalar: Scalar) -> int:
    powers = list(map(compute_total_degree, get_polynomial_terms(scalar)))
    return max(powers, default=0) - min(powers, default=0)
