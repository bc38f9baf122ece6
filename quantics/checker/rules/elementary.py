"""Bounds from the definitions: a decomposition above, and a flattening below."""

from collections.abc import Sequence

from quantics.algebra.base_field import ANY_FIELD, SMALL_CHARACTERISTIC
from quantics.algebra.matrices import has_rank_at_least
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, register_rule, require
from quantics.checker.rules.hypotheses import (
    require_decomposition_of,
    require_large_characteristic,
    require_split,
)
from quantics.core.decomposition import Decomposition
from quantics.core.flattening import build_compact_flattening
from quantics.core.residues import generate_coefficients
from quantics.core.space import Space
from quantics.runtime.errors import format_count


@register_rule(
    rule_id="decomposition",
    concludes="rank <=",
    fields=ANY_FIELD | SMALL_CHARACTERISTIC,
    witness={"terms": "The decomposition."},
)
def check_decomposition(claim: Claim, premises: Sequence[Claim], *, terms: Decomposition) -> Explanation:
    """A sum of $r$ terms over the field has rank at most $r$."""
    require(
        len(terms) <= claim.value, t"the decomposition has {len(terms)} terms, expected at most {claim.value}"
    )
    require_decomposition_of(claim.subject, claim.field, terms)
    return Explanation(
        f"an exact decomposition has {format_count(len(terms), 'term')}",
        t"Expanding the {len(terms)} terms of {terms} gives exactly {claim.subject}.",
    )


@register_rule(rule_id="spanning", concludes="rank <=", fields=ANY_FIELD)
def check_spanning_bound(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """In a space of dimension $N$, every element has rank at most $N/n$, where $n$ is the largest dimension
    of a factor of degree 1, or 1 if there is no such factor. The characteristic must be 0, or larger than
    the degree of every factor.

    Terms over the prime field span the product of the other factors, by polarization, and each term takes
    any vector in that factor.
    """
    require_large_characteristic(claim.subject.space, claim.field)
    term_count = count_spanning_terms(claim.subject.space)
    require(
        claim.value >= term_count,
        t"the space {claim.subject.space} may need {term_count} terms, more than the bound {claim.value}",
    )
    return Explanation(
        f"{claim.value} terms are enough for anything in this space",
        t"The space {claim.subject.space} has dimension $N = {claim.subject.space.dimension}$, and "
        t"$N/n = {term_count}$.",
    )


def count_spanning_terms(space: Space) -> int:
    return space.dimension // max((n for n, d in space.factors if d == 1), default=1)


@register_rule(
    rule_id="nonzero", concludes=["rank >=", "border_rank >="], fields=ANY_FIELD | SMALL_CHARACTERISTIC
)
def check_nonzero(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """Every rank is at least 0, and a tensor that is not zero has rank and border rank at least 1."""
    is_nonzero = any(claim.field.reduce(value) for _, value in generate_coefficients(claim.subject))
    require(
        claim.value <= is_nonzero,
        t"the rule proves at most one term, and none for zero: expected a bound of at most "
        t"{int(is_nonzero)}, got {claim.value}",
    )
    return Explanation(
        "it is not zero" if claim.value else "no rank is negative",
        t"{claim.subject} has {len(claim.subject.entries)} nonzero entries.",
    )


@register_rule(
    rule_id="flattening",
    concludes=["rank >=", "border_rank >="],
    fields=ANY_FIELD,
    witness={"split": "For each factor, the number of its copies that index the rows."},
)
def check_flattening_bound(claim: Claim, premises: Sequence[Claim], *, split: Sequence[int]) -> Explanation:
    """The border rank of a tensor is at least the rank of each flattening: the matrix of its entries whose
    rows are indexed by `split[k]` copies of factor $k$, and whose columns are indexed by the remaining
    copies. For a form, this is a catalecticant of the coefficients divided by their multinomials.

    The flattening is linear, it has rank at most 1 on a term, and a matrix rank cannot increase in a limit.
    """
    require_split(claim.subject.space, split)
    require(
        has_rank_at_least(build_compact_flattening(claim.subject, split), claim.value, claim.field),
        t"the flattening {split} has a lower rank than {claim.value}",
    )
    space = claim.subject.space
    name = (
        "the matrix" if space.order == 2 else "a flattening" if not space.is_symmetric else "a catalecticant"
    )
    return Explanation(
        f"{name} has rank {claim.value}",
        t"Without its zero rows and columns, the flattening of {claim.subject} is the matrix $M$, "
        t"which has rank at least {claim.value}.",
        {"M": lambda: build_compact_flattening(claim.subject, split)},
    )
