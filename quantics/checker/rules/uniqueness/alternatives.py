"""Other decompositions of the same sum: one written out, or a family by a count of dimensions."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any

from quantics.algebra.base_field import COMPLEX, ONLY_COMPLEX, REAL, REAL_OR_COMPLEX
from quantics.algebra.matrices import compute_dot_product, compute_rank_lower_bound
from quantics.algebra.numbers import Number
from quantics.algebra.univariate import combine_polynomials, invert_modulo
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Explanation, register_rule, require, require_premise
from quantics.checker.rules.hypotheses import require_decomposition_over
from quantics.checker.rules.size_limits import require_small_coordinates
from quantics.checker.rules.uniqueness.points import build_tangent_rows, find_span_pivots
from quantics.core.concise import reduce_to_concise
from quantics.core.decomposition import Decomposition
from quantics.core.element import build_zero_element
from quantics.core.space import Space
from quantics.core.terms import RootSum, Summand
from quantics.runtime.errors import format_count

MAX_POWER = 4


def _require_nonunique_claim(claim: Claim) -> Decomposition:
    require(
        not claim.value,
        t"the rule proves only that a decomposition is not unique, got the value {claim.value}",
    )
    require_decomposition_over(claim.field, claim.subject)
    return claim.subject


def _compute_power_sum(
    summand: Summand, degrees: Sequence[int], point: Sequence[Sequence[int]], k: int
) -> Number:
    """Return the sum of the k-th powers of the values of its terms at a point."""
    triples = list(zip(summand.vectors, point, degrees, strict=True))
    if not isinstance(summand, RootSum):
        return prod((compute_dot_product(v, x) ** d for v, x, d in triples), start=summand.weight) ** k
    modulus = summand.polynomial
    value = summand.numerator * invert_modulo(modulus.derivative(), modulus)
    for v, x, d in triples:
        linear = combine_polynomials(v, x)
        for _ in range(d):
            value = value * linear % modulus
    return RootSum.from_weight(modulus, value**k % modulus, []).compute_power_sums(1)[0]


@register_rule(
    rule_id="second_decomposition",
    concludes="unique is",
    fields=REAL_OR_COMPLEX,
    witness={
        "other": "The other decomposition.",
        "point": "One vector for each factor, at which the terms are evaluated.",
        "power": "The exponent k.",
    },
)
def check_second_decomposition(
    claim: Claim,
    premises: Sequence[Claim],
    *,
    other: Decomposition,
    point: Sequence[Sequence[int]],
    power: int,
) -> Explanation:
    """A decomposition is not unique if another one over the field has the same sum and at most as many terms.

    The two differ if one is shorter, or if the sums of the $k$-th powers of the values of their terms at a
    point differ.
    """
    terms = _require_nonunique_claim(claim)
    require(
        other.space == terms.space and len(other) <= len(terms),
        t'"other" is longer or in another space: it has {len(other)} terms in {other.space}, '
        t"expected at most {len(terms)} in {terms.space}",
    )
    require_decomposition_over(claim.field, other)
    require(
        other.expand().has_same_entries(terms.expand()),
        t'the sums differ: the {len(other)} terms of "other" do not add up to the sum of the '
        t"{len(terms)} terms",
    )
    if len(other) < len(terms):
        return Explanation(
            f"a decomposition with {format_count(len(other), 'term')} has the same sum",
            t"{other} has the same sum as {terms}, with {len(other)} terms instead of {len(terms)}.",
        )
    require(
        tuple(map(len, point)) == terms.space.dimensions,
        t'"point" does not fit the space: its vectors have the lengths {tuple(map(len, point))}, '
        t"expected {terms.space.dimensions}",
    )
    require_small_coordinates(x for vector in point for x in vector)
    require(1 <= power <= MAX_POWER, t'"power" must be from 1 to {MAX_POWER}, got {power}')
    first, second = (
        sum(
            _compute_power_sum(summand, terms.space.degrees, point, power)
            for summand in decomposition.summands
        )
        for decomposition in (terms, other)
    )
    require(first != second, t"the terms may be the same: both power sums are {first}")
    return Explanation(
        f"another decomposition with {len(other)} terms has the same sum",
        t"{other} has the same sum as {terms}. At `point`, the power sums with $k = {power}$ are "
        t"${second}$ and ${first}$.",
    )


def restrict_to_span(terms: Decomposition, chosen: Sequence[int]) -> Decomposition:
    """Return the summands of `terms` with the indices `chosen`, in the smallest space that contains their
    vectors.
    """
    require(
        chosen and len(set(chosen) & set(range(len(terms.summands)))) == len(chosen),
        t"no such summands: expected distinct indices below {len(terms.summands)}, got {chosen}",
    )
    summands = [terms.summands[k] for k in chosen]
    pivots = find_span_pivots(summands, len(terms.space.degrees))
    require(
        all(pivots),
        t"all the vectors in a factor are zero: their spans have the dimensions {list(map(len, pivots))}",
    )
    return Decomposition.build_unchecked(
        build_zero_element(Space(map(len, pivots), terms.space.degrees)),
        [
            replace(
                s, vectors=[[v[i] for i in indices] for v, indices in zip(s.vectors, pivots, strict=True)]
            )
            for s in summands
        ],
    )


@register_rule(
    rule_id="family_of_decompositions",
    concludes="unique is",
    fields=REAL_OR_COMPLEX,
    witness={
        "chosen": "The indices of the summands.",
        "dimension": "The dimension of their span, or an upper bound from the premise on that of their "
        "secant variety.",
    },
    references=["Ter11"],
)
def check_decomposition_family(
    claim: Claim, premises: Sequence[Claim], *, chosen: Sequence[int], dimension: int
) -> Explanation:
    """A decomposition is not unique over $CC$ if some $r$ of its terms have more parameters than the sums of
    $r$ terms in the span of their vectors have dimensions. Over $RR$ the Jacobian must also reach that
    dimension at these terms.

    Over $CC$ every component of every fibre of the sum then has positive dimension. Over $RR$ the Jacobian
    has constant rank near the terms, so the fibre there is a manifold of positive dimension.
    """
    part = restrict_to_span(_require_nonunique_claim(claim), chosen)
    explanation = _require_parameter_surplus(part.space, len(part), dimension, premises)
    if claim.field == REAL:
        require(
            compute_rank_lower_bound(build_tangent_rows(part)) >= dimension,
            t"the Jacobian has a lower rank than {dimension}",
        )
    return explanation


def _require_parameter_surplus(
    space: Space, count: int, dimension: int, premises: Sequence[Claim]
) -> Explanation:
    """Require that `count` terms in `space` have more parameters than `dimension`, which bounds
    their sums.
    """
    if dimension < space.dimension:
        require_premise(premises, Claim("secant_dimension", space, COMPLEX, AT_MOST, dimension, count))
    parameters = count * space.term_dimension
    require(
        parameters > dimension, t"the {parameters} parameters do not outnumber the {dimension} dimensions"
    )
    return Explanation(
        f"{count} terms in {space} have {parameters} parameters but their sums at most {dimension} "
        f"dimensions, so they move in a family of dimension at least {parameters - dimension}",
        t"{count} terms in {space} have {parameters} parameters, and their sums have dimension at "
        t"most {dimension}.",
    )


@register_rule(rule_id="in_the_span_of_its_terms", concludes="unique is", fields=REAL_OR_COMPLEX)
def check_uniqueness_in_span(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """A decomposition is unique in a space exactly when it is unique in the span of its vectors.

    If it is unique there, every projection onto the span must send another decomposition to it. A vector
    outside the span would vary with the projection, and its term with it, so the other decomposition has
    none.
    """
    terms = claim.subject
    require_decomposition_over(claim.field, terms)
    require(
        len(premises) == 1 and premises[0].quantity == "unique",
        t"the rule takes one premise on uniqueness, got {premises}",
    )
    premise, restricted = premises[0], restrict_to_span(terms, range(len(terms.summands)))
    require(
        premise.value == claim.value,
        t"the premise says the opposite: its value is {premise.value}, expected {claim.value}",
    )
    require(
        premise.field in (claim.field, COMPLEX if claim.value else REAL),
        t"the premise is over another field: got {premise.field} for a claim over {claim.field}",
    )
    premise_terms = premise.subject
    require(
        premise_terms.space == restricted.space
        and _list_summand_fields(premise_terms) == _list_summand_fields(restricted),
        t"the premise is about other terms than the {len(restricted)} terms in {restricted.space}",
    )
    return Explanation("", t"In coordinates on the span of its vectors, {terms} is {premise_terms}.")


def _list_summand_fields(terms: Decomposition) -> list[Any]:
    return [vars(s) | {"vectors": list(map(list, s.vectors))} for s in terms.summands]


@register_rule(
    rule_id="too_many_parameters",
    concludes="unique_shortest is",
    fields=ONLY_COMPLEX,
    witness={
        "terms": "The lower bound r on the rank.",
        "dimension": "The dimension of the concise space, or an upper bound from a premise on that of the "
        "sums of r terms.",
    },
    parameters={"terms": "term_count"},
)
def check_too_many_parameters(
    claim: Claim, premises: Sequence[Claim], *, term_count: int, dimension: int
) -> Explanation:
    """Over $CC$, a tensor of rank at least $r$ has infinitely many shortest decompositions if $r$ terms in
    its concise space have more parameters than their sums have dimensions.

    Every fibre of the addition map has positive dimension, and a further term can only add to the surplus.
    """
    require(
        not claim.value,
        t"the rule only refutes uniqueness, and only over C: got the value {claim.value} over {claim.field}",
    )
    require(term_count > 0, t'there must be a term, got "terms" {term_count}')
    require_premise(premises, Claim("rank", claim.subject, COMPLEX, AT_LEAST, term_count))
    return _require_parameter_surplus(
        reduce_to_concise(claim.subject).core.space, term_count, dimension, premises
    )
