"""Upper bounds on a sum, a product or a real part, from bounds on its components."""

from collections.abc import Sequence
from dataclasses import replace

from quantics.algebra.base_field import ANY_FIELD, COMPLEX, ONLY_REAL
from quantics.algebra.numbers import is_real
from quantics.algebra.polynomials import sum_by_key
from quantics.algebra.real_roots import count_real_roots
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, register_rule, require, require_premise
from quantics.checker.rules.hypotheses import require_decomposition_of
from quantics.core.decomposition import Decomposition
from quantics.core.kronecker import compute_kronecker_product
from quantics.core.terms import RootSum, Summand


def _require_matching_premises(claim: Claim, premises: Sequence[Claim]) -> None:
    """Require that each premise bounds the same quantity from above, over the same field."""
    for premise in premises:
        require(
            premise.quantity == claim.quantity,
            t'no premise may bound another quantity than "{claim.quantity}", got "{premise.quantity}"',
        )
        require_premise([premise], replace(claim, subject=premise.subject, value=premise.value))


@register_rule(rule_id="sum_of_parts", concludes=["rank <=", "border_rank <="], fields=ANY_FIELD)
def check_sum_of_parts(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """The rank of a sum is at most the sum of the ranks, and likewise for border rank."""
    _require_matching_premises(claim, premises)
    require(
        all(p.subject.space == claim.subject.space for p in premises),
        t"a part lies in another space than {claim.subject.space}",
    )
    total = sum_by_key(pair for premise in premises for pair in premise.subject.entries.items())
    require(total == claim.subject.entries, t"the {len(premises)} parts do not add up to the subject")
    require(
        sum(premise.value for premise in premises) <= claim.value,
        t"the parts need {[premise.value for premise in premises]} terms, more than the bound {claim.value}",
    )
    return Explanation(
        f"it is a sum of parts with {' + '.join(str(premise.value) for premise in premises)} terms",
        t"{claim.subject} is the sum of {[premise.subject for premise in premises]}, with the "
        t"bounds {[premise.value for premise in premises]}.",
    )


@register_rule(rule_id="product_of_parts", concludes=["rank <=", "border_rank <="], fields=ANY_FIELD)
def check_product_of_parts(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """The rank of a Kronecker product is at most the product of the ranks, and likewise for border rank.

    A product of two terms is a term. An outer product is the case where each factor has dimension 1 in one of
    the two.
    """
    require(len(premises) == 2, t"the rule takes two premises, got {len(premises)}")
    _require_matching_premises(claim, premises)
    first, second = premises
    spaces = [claim.subject.space, first.subject.space, second.subject.space]
    require(
        len({space.degrees for space in spaces}) == 1,
        t"the degrees differ: {[space.degrees for space in spaces]}",
    )
    dimension_triples = zip(*(space.dimensions for space in spaces), strict=True)
    require(
        all(dimension == m * n for dimension, m, n in dimension_triples),
        t"the dimensions of {spaces[1]} and {spaces[2]} do not multiply to those of {spaces[0]}",
    )
    require(
        compute_kronecker_product(first.subject, second.subject).has_same_entries(claim.subject),
        t"the product of the parts in {spaces[1]} and {spaces[2]} is not the subject",
    )
    require(
        first.value * second.value <= claim.value,
        t"the parts need {first.value * second.value} terms, more than the bound {claim.value}",
    )
    return Explanation(
        f"it is a product of parts with {first.value} and {second.value} terms",
        t"{claim.subject} is the Kronecker product of {first.subject} and {second.subject}, with "
        t"the bounds {first.value} and {second.value}.",
    )


@register_rule(
    rule_id="real_parts",
    concludes="rank <=",
    fields=ONLY_REAL,
    witness={"terms": "The complex decomposition."},
)
def check_real_parts(claim: Claim, premises: Sequence[Claim], *, terms: Decomposition) -> Explanation:
    """If a real tensor of order $d$ is a sum of complex terms, each term that is not real can be replaced by
    $d$ real terms. Two conjugate terms of a real sum over roots take $d$ real terms together.

    The tensor is the sum of the real parts. The real part of a term with the vectors $u + iv$ is the image of
    a real binary form of degree $d$ under $x -> u$, $y -> v$, and such a form has real rank at most $d$.
    """
    require_decomposition_of(claim.subject, COMPLEX, terms)
    real_count = count_real_part_terms(terms)
    require(
        real_count <= claim.value,
        t"the real parts need {real_count} terms, more than the bound {claim.value}",
    )
    return Explanation(
        f"the real parts of {len(terms)} complex terms take {count_real_part_terms(terms)} real ones",
        t"The {len(terms)} terms of {terms} add up to {claim.subject}. With $d = "
        t"{terms.space.order}$, they take {real_count} real terms.",
    )


def count_real_part_terms(terms: Decomposition) -> int:
    """Count the real terms that the real parts of `terms` take."""
    return sum(_count_summand_real_terms(summand, terms.space.order) for summand in terms.summands)


def _count_summand_real_terms(summand: Summand, order: int) -> int:
    if not all(map(is_real, summand.list_scalars())):
        return order * len(summand)
    if not isinstance(summand, RootSum):
        return 1
    real = count_real_roots(summand.polynomial)
    return real + order * (len(summand) - real) // 2
