from math import comb

import pytest

import quantics as qu
from quantics.algebra.numbers import ONE
from quantics.checker.rule import RuleViolation
from quantics.checker.rules.comon.hankel import check_real_hankel, check_real_hankel_quintic
from quantics.gallery.comon import build_hankel_form
from tests.lower_bounds import assert_rule_rejects, assume_claim, build_lower_claim

COSINES = [(1, 0, -1, 0)[k % 4] for k in range(13)]


def build_unit_moments(degree, *indices):
    return [int(k in indices) for k in range(degree + 1)]


def apply_rule(rule, side, order, moments, value, binary_rank=None):
    """Apply `rule`, with a premise on the binary form that is taken on trust."""
    space, degree = qu.Space((side,), (order,)), len(moments) - 1
    form = qu.Form.build_unchecked(
        space, {i: ONE * moments[sum(i)] for i in space.generate_indices() if moments[sum(i)]}
    )
    terms = (f"({comb(degree, k) * h})*x^{degree - k}*y^{k}" for k, h in enumerate(moments))
    premise = build_lower_claim(qu.Form(" + ".join(terms), "x y"), binary_rank or value, "R")
    return rule(build_lower_claim(form, value, "R"), assume_claim(premise))


def test_the_rule_is_for_the_real_rank_of_its_own_binary_form():
    proof = apply_rule(check_real_hankel, 4, 4, build_unit_moments(12, 6), 11)
    assert_rule_rejects(proof, "over R only", field="C")
    assert_rule_rejects(proof, "proves only", quantity="border_rank")
    assert_rule_rejects(proof, "no premise", premises=[])
    assert_rule_rejects(proof, "no premise", subject=build_hankel_form(4, 4, 5))
    assert_rule_rejects(proof, "must be a Hankel", subject=qu.Form("x*y*z*w"))
    assert_rule_rejects(proof, "must be a form", subject=qu.Tensor(proof.claim.subject))


@pytest.mark.parametrize(
    ("side", "order", "moments", "value", "message"),
    [
        (4, 4, build_unit_moments(12, 6), 12, "rank at least 8"),
        (4, 4, build_unit_moments(12, 5), 11, "rank at least 7"),
        (4, 4, COSINES, 11, "rank at least 7"),
        # x^11 y has 6 terms, and every apolar cubic has a double root.
        (3, 6, build_unit_moments(12, 1), 8, "no cell is open"),
        # These have 11 terms. In the first, one of the five real roots is at infinity.
        (
            3,
            6,
            [10**9 * c + 0**k + 1 + (-1) ** k + 2**k + (k == 12) for k, c in enumerate(COSINES)],
            12,
            "has 5",
        ),
        (3, 6, [10**9 * c + sum(t**k for t in range(-2, 3)) for k, c in enumerate(COSINES)], 12, "has 5"),
        (
            4,
            4,
            [10**9 * c + sum(t**k for t in range(-2, 3)) for k, c in enumerate(COSINES)],
            11,
            "exceed a net",
        ),
        (3, 4, build_unit_moments(8, 4), 8, "must be a form"),
        (3, 5, build_unit_moments(10, 5), 10, "must be a form"),
        (5, 3, build_unit_moments(12, 6), 8, "must be a form"),
        (2, 12, build_unit_moments(12, 6), 12, "must be a form"),
    ],
)
def test_a_false_hypothesis_is_rejected(side, order, moments, value, message):
    with pytest.raises(RuleViolation, match=message):
        apply_rule(check_real_hankel, side, order, moments, value)


@pytest.mark.parametrize(("side", "order"), [(3, 5), (3, 6), (4, 4)])
@pytest.mark.parametrize("line_moments", [COSINES, list(range(13)), build_unit_moments(12, 1)])
def test_a_sum_with_points_on_a_line_is_rejected_under_any_premise(side, order, line_moments):
    """`line_moments` take `order` real terms on a line. One of the 4 other terms is at infinity."""
    degree = order * (side - 1)
    moments = [line_moments[k] + (-1) ** k - 2**k + 3**k + (k == degree) for k in range(degree + 1)]
    rule = check_real_hankel_quintic if order == 5 else check_real_hankel
    with pytest.raises(RuleViolation, match=r"apolar|catalecticant"):
        apply_rule(rule, side, order, moments, order + 5)


def test_the_premise_must_reach_the_bound():
    with pytest.raises(RuleViolation, match="no premise"):
        apply_rule(check_real_hankel, 4, 4, build_unit_moments(12, 6), 11, binary_rank=10)


def test_the_bound_is_sharp_one_below_a_rejected_value():
    moments = [10**9 * c + sum(t**k for t in range(-2, 3)) for k, c in enumerate(COSINES)]
    assert apply_rule(check_real_hankel, 3, 6, moments, 11).claim.value == 11


@pytest.mark.parametrize(
    ("moments", "message"),
    [
        (build_unit_moments(10, 3), "has an apolar quartic"),
        (build_unit_moments(10, 5), "no apolar quintic"),
        (build_unit_moments(10, 3, 10), "1 simple real roots"),
        # The apolar quintic is (1 + t^2)^2, with a simple root at infinity. Nine real powers are enough.
        ([1, -4, -7, 18, 13, -32, -19, 46, 25, -60, -26], "1 simple real roots"),
    ],
)
def test_a_false_hypothesis_on_a_quintic_is_rejected(moments, message):
    with pytest.raises(RuleViolation, match=message):
        apply_rule(check_real_hankel_quintic, 3, 5, moments, 10)


def test_the_quintic_rule_gives_ten():
    proof = apply_rule(check_real_hankel_quintic, 3, 5, build_unit_moments(10, 4), 10)
    assert_rule_rejects(proof, "gives only 10", value=11)
    assert_rule_rejects(proof, "no premise", premises=[])
    assert_rule_rejects(proof, "ternary quintic", subject=build_hankel_form(3, 6, 6))
