"""A bound on the real rank from a complex decomposition that is the only one."""

from collections.abc import Sequence

from quantics.algebra.base_field import COMPLEX, ONLY_REAL
from quantics.algebra.numbers import is_real
from quantics.algebra.real_roots import has_distinct_real_roots
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, register_rule, require
from quantics.checker.rules.hypotheses import require_decomposition_of
from quantics.core.terms import RootSum, Summand


def has_nonreal_term(summand: Summand) -> bool:
    """Whether one of these distinct nonzero terms is not real. Only directions count: ia x ib x c is real."""
    if isinstance(summand, RootSum):
        if all(map(is_real, summand.list_scalars())):
            # The terms at two conjugate roots are conjugate, and they differ.
            return not has_distinct_real_roots(summand.polynomial)
        return any(map(has_nonreal_term, summand.terms()))
    scaled = ((vector, next(filter(None, vector), 1)) for vector in summand.vectors)
    return not all(is_real(x / lead) for vector, lead in scaled for x in vector)


@register_rule(rule_id="unique_and_not_real", concludes="rank >=", fields=ONLY_REAL)
def check_unique_and_not_real(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """If the only complex decomposition of a real tensor with at most $r$ terms has a term that is not real,
    the real rank is at least $r + 1$.
    """
    require(
        len(premises) == 1 and premises[0].quantity == "unique",
        t"the rule takes one premise on uniqueness, got {premises}",
    )
    require(
        premises[0].value and premises[0].field == COMPLEX,
        t"the premise does not give uniqueness over C: it proves that {premises[0]}",
    )
    terms = premises[0].subject
    require_decomposition_of(claim.subject, COMPLEX, terms)
    require(
        claim.value <= len(terms) + 1,
        t"the claim {claim.value} is more than one above the term count {len(terms)}",
    )
    require(any(map(has_nonreal_term, terms.summands)), t"every term is real, of {len(terms)}")
    return Explanation(
        f"its one complex decomposition with {len(terms)} terms is not real",
        t"The {len(terms)} terms of {terms} add up to {claim.subject}, and one of them has a "
        t"vector that is no multiple of a real vector.",
    )
