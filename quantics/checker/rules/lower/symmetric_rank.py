"""Theorems by which the tensor rank of a symmetric array equals its Waring rank.

Each transfers a lower bound from the form to the array, or an upper bound from the array to the form. The
other two directions need no theorem.
"""

from collections.abc import Sequence
from dataclasses import replace

from quantics.algebra.base_field import COMPLEX, ONLY_COMPLEX, REAL_OR_COMPLEX
from quantics.algebra.matrices import compute_matrix_rank
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rule import Explanation, register_rule, require, require_premise
from quantics.checker.rules.hypotheses import require_array_of
from quantics.core.element import Element
from quantics.core.flattening import build_compact_flattening

# Equality holds for all cubics up to this many variables, or up to this Waring rank or border Waring rank.
SEIGAL_VARIABLE_COUNT = 4
SEIGAL_LIMITS = {"rank": 7, "border_rank": 5}


def _get_form(claim: Claim, premises: Sequence[Claim]) -> Element:
    """Return the form, after checking that the first premise is the same bound on the other subject."""
    require(
        premises and premises[0].quantity == claim.quantity,
        t'the first premise must bound "{claim.quantity}", got {premises[:1]}',
    )
    other = premises[0].subject
    require_premise(premises, replace(claim, subject=other))
    form, array = (other, claim.subject) if claim.relation == AT_LEAST else (claim.subject, other)
    require(
        form.space.is_symmetric and form.order >= 3,
        t"one subject must be a form of degree at least 3, got the space {form.space}",
    )
    require_array_of(form, array)
    return form


def _count_essential_variables(form: Element) -> int:
    return compute_matrix_rank(build_compact_flattening(form, [1])) if form else 0


def _require_at_most(claim: Claim, limit: int) -> None:
    """Equality holds for tensor ranks up to the limit, so a lower bound may be one above it."""
    require(
        claim.value <= limit + (claim.relation == AT_LEAST),
        t"the theorem covers ranks up to {limit}, got the bound {claim.value}",
    )


@register_rule(
    rule_id="friedland_equality",
    concludes=["rank >=", "rank <="],
    fields=REAL_OR_COMPLEX,
    references=["Fri16"],
    cited=True,
)
def check_friedland_equality(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """The tensor rank of a symmetric array equals its Waring rank if it is at most one more than the number
    of essential variables.
    """
    limit = _count_essential_variables(_get_form(claim, premises)) + 1
    _require_at_most(claim, limit)
    return Explanation(
        f"tensor rank and Waring rank agree up to {limit}, one above the rank of the unfolding",
        t"The form has {limit - 1} essential variables, so a tensor rank of at most {limit} is "
        t"also the Waring rank.",
    )


@register_rule(
    rule_id="equality_below_the_order",
    concludes=["rank >=", "rank <="],
    fields=ONLY_COMPLEX,
    references=["ZHQ16"],
    cited=True,
)
def check_equality_below_order(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """Over $CC$, the tensor rank of a symmetric array equals its Waring rank if it is less than the order."""
    order = _get_form(claim, premises).order
    _require_at_most(claim, order - 1)
    return Explanation(
        f"tensor rank and Waring rank agree below the order {order}",
        t"The order is {order}, so a tensor rank of at most {order - 1} is also the Waring rank.",
    )


@register_rule(
    rule_id="seigal_equality",
    concludes=["rank >=", "rank <=", "border_rank >=", "border_rank <="],
    fields=ONLY_COMPLEX,
    references=["Sei20"],
    cited=True,
)
def check_seigal_equality(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """Over $CC$, the tensor rank and the Waring rank of a cubic are equal if it has at most 4 essential
    variables, or Waring rank at most 7. The two border ranks are equal if it has at most 4 essential
    variables, or border Waring rank at most 5.
    """
    form = _get_form(claim, premises)
    require(form.order == 3, t"the form must be a cubic, got degree {form.order}")
    if _count_essential_variables(form) <= SEIGAL_VARIABLE_COUNT:
        return Explanation(
            "the tensor and Waring ranks of a cubic in at most four variables agree",
            t"The cubic {form} has at most 4 essential variables.",
        )
    limit = SEIGAL_LIMITS[claim.quantity]
    require_premise(premises, Claim(claim.quantity, form, COMPLEX, AT_MOST, limit))
    return Explanation(
        f"the tensor and Waring ranks of a cubic agree where the second is at most {limit}",
        t"By the second premise, the {claim.quantity.replace('_', ' ')} of the cubic {form} is at "
        t"most {limit}.",
    )
