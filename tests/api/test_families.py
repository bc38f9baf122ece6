import json
import pickle
from itertools import product
from random import Random

import pytest

import quantics as qu
from quantics.algebra.numbers import ONE, compute_nth_root
from quantics.algebra.polynomials import make_symbol
from quantics.api.family_result import Case
from quantics.api.results import UndecidedError
from quantics.checker.rule import Proof
from tests.checks import check_through_json
from tests.classes import (
    apply_random_basis_change,
    build_block_sum,
    build_companion_block,
    build_jordan_block,
    build_singular_block,
    compute_class_bounds,
)

t = make_symbol("t")
HESSE = qu.Form("x^3 + y^3 + z^3 + t x y z", "x y z")


def list_cases(family, field="C", question=qu.rank):
    answer = question(family, field, seconds=600)
    assert all(isinstance(outcome, Proof) for outcome in check_through_json(answer.certificate))
    return "; ".join(map(repr, answer.cases))


@pytest.mark.parametrize("family", [HESSE, apply_random_basis_change(HESSE, extra=1)])
def test_the_hesse_pencil(family):
    assert list_cases(family) == "t^4 - 216*t != 0: 4; t = 0: 3; t = 6: 3; t^2 + 6*t + 36 = 0: 3"
    assert list_cases(family, "R") == "t < -3: 4; t = -3: 5; -3 < t < 0: 4; t = 0: 3; t > 0: 4"
    assert list_cases(family, "R", qu.border_rank) == "t < 0: 4; t = 0: 3; t > 0: 4"


def test_a_family_of_singular_cubics():
    assert list_cases(qu.Form("z(x^2 + y^2 + t z^2)", "x y z"), "R") == "t < 0: 5; t = 0: 5; t > 0: 4"
    assert list_cases(qu.Form("y(x^2 + y z) + t x^3", "x y z")) == "t != 0: 4; t = 0: 5"


def test_binary_forms():
    quartic = qu.Form("x^4 + 6t x^2 y^2 + y^4", "x y")
    assert list_cases(quartic) == "t^3 - t != 0: 3; t = 0: 2; t = 1: 2; t = -1: 2"
    assert list_cases(quartic, "R").startswith("t < -1/3: 4; t = -1/3: 4; -1/3 < t < 0: 3; t = 0: 2")
    assert list_cases(quartic, "R", qu.border_rank).endswith(
        "-1/3 < t < 0: 3; t = 0: 2; 0 < t < 1: 3; t = 1: 2; t > 1: 3"
    )
    assert list_cases(qu.Form("x^4 y + t y^5", "x y")) == "t != 0: 4; t = 0: 5"


def test_real_sextics_are_decided_on_every_interval():
    answer = qu.rank(qu.Form("x^6 + y^6 + t x^3 y^3 + x y^5", "x y"), "R", seconds=600)
    assert answer.is_decided and {case.lower for case in answer.cases} >= {4, 5}
    for value in range(-30, 31, 5):
        assert answer.case_at(value).lower == qu.rank(answer.subject.subs(t=value), "R", seconds=600)


def test_beyond_that_an_interval_may_get_bounds_only():
    answer = qu.rank(qu.Form("x^7 + t y^7 + x^3 y^4", "x y"), "R", seconds=600)
    case = answer.case_at(1000)
    assert case.lower <= case.answer.lower <= case.upper and case.lower < case.upper and not answer.is_decided


def test_irrational_coefficients_and_poles():
    family = qu.Form("x^3 + (t - sqrt(2))/t x y^2", "x y")
    assert (
        list_cases(family, "R")
        == "t < 0: 2; t = 0: not defined; 0 < t < sqrt(2): 3; t = sqrt(2): 1; t > sqrt(2): 2"
    )
    assert "t = sqrt(2): 1" in list_cases(family) and "t = -sqrt(2): 2" in list_cases(family)


def test_pencils_and_matrices():
    assert list_cases(build_companion_block(t, 0), "R") == "t < 0: 2; t = 0: 3; t > 0: 3"
    meeting = apply_random_basis_change(
        build_block_sum(build_jordan_block(2, 1), build_jordan_block(2, t), build_singular_block(1))
    )
    assert list_cases(meeting) == "t - 1 != 0: 7; t = 1: 8"
    assert list_cases(qu.Tensor([[t, 2], [1, t]])) == "t^2 - 2 != 0: 2; t^2 - 2 = 0: 1"


def test_a_constant_rank_is_a_number():
    answer = qu.rank(qu.Form("x^3 + (t^2 + 1) y^3", "x y"), "R", seconds=600)
    assert answer == 2 and answer.headline == "Waring rank 2 over R, for every t"
    with pytest.raises(UndecidedError, match="subs"):
        int(qu.rank(HESSE, seconds=600))


def test_the_result_says_what_its_certificate_covers():
    answer = pickle.loads(pickle.dumps(qu.rank(HESSE, seconds=600)))
    data = json.loads(json.dumps(answer.to_json()))
    assert data["polynomial"] == "t^4 - 216*t" and data["certificate_covers"] in repr(answer)
    assert len(answer.certificate.proofs) == 2 * len(answer.answers) and "t = 6: 3" in answer._repr_html_()


def test_without_time_nothing_is_claimed_beyond_one_value():
    answer = qu.rank(HESSE, seconds=0)
    assert answer.polynomial is None and not answer.is_decided
    assert [case.lower is None for case in answer.cases] == [True, False]


@pytest.mark.parametrize(
    "family",
    [
        qu.Form("a x^3 + b y^3", "x y"),
        qu.Form("x^4 + y^4 + t z^4", "x y z"),
        qu.Form("x^3 + t^999 y^3", "x y"),
    ],
)
def test_other_families_are_asked_for_values(family):
    with pytest.raises(qu.InputError, match="subs"):
        qu.rank(family)


@pytest.mark.slow
@pytest.mark.parametrize("space", ["2^3", "2^4", "2^5", "2^6", "3^3", "2x2x2", "2x3x3", "2x3x4"])
def test_sparse_families_agree_with_their_members(space):
    for seed in range(4):
        random, frame = Random(seed), qu.random_element(space)
        entries = {
            i: ONE * random.choice([0, 0, 0, 1, -1, t, t, t + 1]) for i in frame.space.generate_indices()
        }
        family = frame.with_entries(entries)
        if not family.parameters:
            continue
        for quantity, field in product(("rank", "border_rank"), "CR"):
            answer = getattr(qu, quantity)(family, field, seconds=600)
            for value in [ONE * k / 2 for k in range(-4, 5)] + [ONE * 99, -ONE * 99]:
                lower, upper = compute_class_bounds(family.subs(t=value), field, quantity)
                case = answer.case_at(value)
                assert max(lower, case.lower) <= min(upper, case.upper)


def test_a_real_line_of_cubics_crosses_fermats_orbit_in_a_field_of_degree_six():
    family = "(t^2 - 2)(x^2 y - x^2 z + 2x y^2 - 2x z^2 + y^3 + 2y^2 z - 3y z^2) + z(x^2 + y^2 + z^2)"
    assert list_cases(qu.Form(family, "x y z"), "R") == "every t: 4"


def test_an_interval_holds_a_value_that_shares_no_small_field_with_its_ends():
    low, high = compute_nth_root(ONE * 2, 29), compute_nth_root(ONE * 3, 29)
    case = Case("", 1, 1, interval=(low, high))
    values = [compute_nth_root(ONE * 2, 31), low, compute_nth_root(ONE * 3, 31), high, high + ONE / 10**60]
    assert list(map(case.contains_value, values)) == [False, False, True, False, False]
    assert case.contains_value(low + ONE / 10**60)
