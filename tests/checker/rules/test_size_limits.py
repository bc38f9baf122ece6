"""Short witnesses that ask for minutes or gigabytes. Each must be refused before the work starts."""

import pytest
from flint import fmpq, fmpq_poly

import quantics as qu
from quantics.checker.rule import RuleViolation, load_all_rules
from quantics.checker.rules.uniqueness.points import build_tangent_rows
from quantics.core.element import build_zero_element
from quantics.core.space import convert_to_space
from quantics.core.terms import RootSum
from quantics.solvers.algebraic.uniqueness import build_uniqueness_claim
from tests.lower_bounds import assume_claim, build_diagonal_tensor, build_lower_claim

HUGE_INTEGER = 10**1000


def build_ones_tensor(space, *indices):
    space = convert_to_space(space)
    return qu.Tensor.build_unchecked(space, dict.fromkeys(indices or [(0,) * space.order], fmpq(1)))


def build_roots_of_unity_sum(count, degree):
    one, t = fmpq_poly([1]), fmpq_poly([0, 1])
    return qu.Decomposition.build_unchecked(
        build_zero_element(convert_to_space(f"2^{degree}")), [RootSum(t**count - 1, one, [[one, t]])]
    )


def assert_violation(rule, message, claim, *premises, **witness):
    with pytest.raises(RuleViolation, match=message):
        load_all_rules()[rule](claim, *map(assume_claim, premises), **witness)


@pytest.mark.parametrize(
    "space, lefts, path, message",
    [
        ("2^3998", [[1999]], [], "the flattening is too large"),
        ("1400x1400", [[1, 0]] * 200, [], "list of flattenings"),
        ("300x300", [[0, 0]] * 2, [], "list of flattenings"),
        ("50x50", [[0, 0]] * 2, [], "length of the equations"),
        ("30000x1", [[0, 1]], [0], "variable count is too large"),
    ],
)
def test_a_large_base_locus_is_refused(space, lefts, path, message):
    flattenings = [[left, [0] * len(left), [1]] for left in lefts]
    claim = build_lower_claim(build_ones_tensor(space), 2, quantity="border_rank")
    assert_violation(
        "small_base_locus", message, claim, flattenings=flattenings, path=path, factor=0, forms=[]
    )


def test_entries_of_high_order_count_as_several():
    premise = build_lower_claim(build_ones_tensor("2000x2000"), 1)
    assert_violation(
        "regrouping",
        "too large",
        build_lower_claim(build_ones_tensor("2^3998"), 1),
        premise,
        parts=[[1999], [1999]],
    )
    assert_violation(
        "substitution",
        "too large",
        build_lower_claim(build_ones_tensor("200x250" + "x1" * 2000), 1),
        steps=[],
        kept=[],
    )
    assert_violation(
        "apolar_derivatives", "too large", build_lower_claim("x^33*y^33*z^33", 2), direction=[1, 2, 3]
    )
    with pytest.raises(RuleViolation, match="too large"):
        build_tangent_rows(build_roots_of_unity_sum(3, 990))


def test_long_coordinates_are_refused():
    message = "a coordinate is too large"
    assert_violation(
        "apolar_derivatives", message, build_lower_claim("x*y*z", 2), direction=[1, 1, -HUGE_INTEGER]
    )
    assert_violation(
        "alder_strassen",
        message,
        build_lower_claim(build_diagonal_tensor(2), 2),
        output=2,
        first=[1, 1],
        second=[1, HUGE_INTEGER],
    )
    terms = build_roots_of_unity_sum(3, 2)
    claim = build_uniqueness_claim(terms, "C", False)
    assert_violation("second_decomposition", message, claim, other=terms, point=[[1, HUGE_INTEGER]], power=2)


def test_an_s_polynomial_with_a_huge_remainder_is_refused():
    form = build_ones_tensor("16^6", *[(i,) * 6 for i in range(16)])
    basis = [build_ones_tensor("16", *[(i,) for i in range(16)]), build_ones_tensor("16^12")]
    assert_violation(
        "landsberg_teitler", "S-polynomial is too large", build_lower_claim(form, 2), order=1, basis=basis
    )


@pytest.mark.parametrize(
    "rule, count, parts, witness, message",
    [
        ("kruskal", 600, [[598]] * 3, {"ranks": [599] * 3}, "cost of reshaping"),
        ("kruskal", 120, [[117]] * 3, {"ranks": [118] * 3}, "cost of the subsets"),
        ("lovitz_petrov", 15, [[14]] * 200, {}, "cost of the subsets"),
    ],
)
def test_subsets_are_charged_for_their_size(rule, count, parts, witness, message):
    terms = build_roots_of_unity_sum(count, sum(degree for (degree,) in parts))
    assert_violation(
        rule, message, build_uniqueness_claim(terms, "C"), terms=terms, parts=parts, prime=601, **witness
    )


def test_a_form_is_not_expanded_to_be_compared_with_a_sparser_array():
    premise = build_lower_claim(build_ones_tensor("12^12", tuple(range(12))), 1)
    assert_violation(
        "friedland_equality",
        "not the array",
        build_lower_claim(build_ones_tensor("x".join(["12"] * 12)), 1),
        premise,
    )
