import json
from dataclasses import replace
from pathlib import Path

import pytest

import quantics as qu
from quantics.algebra.numbers import ONE
from quantics.checker.claims import Claim
from quantics.checker.rule import RuleViolation, load_all_rules, load_rule
from quantics.checker.rules.lower.powers_on_line import check_powers_on_line
from quantics.checker.rules.real import maximal, published, slices, typical
from quantics.checker.rules.real.conjugate_terms import check_conjugate_terms
from quantics.checker.rules.real.spaces import MAXIMAL, TYPICAL
from quantics.core.space import convert_to_space
from quantics.core.terms import Term
from tests.lower_bounds import assume_claim


def build_claim(quantity, space, field, relation, value):
    return Claim(quantity, convert_to_space(space), field, relation, value)


def collect_real_steps():
    spaces = ["2x2x2", "2x5x5", "3x3x5", "3x3x6", "3x4x5", "9x9x65", "2x2x2x2", "3x3x3x3", "2^70", "5x3^2"]
    spaces += ["3^3", "5^3", "3^5", "4^4", "8^3", "4x4x4", "2x3x8"]
    results = [qu.typical_ranks(space) for space in spaces]
    proofs = [proof for result in results for proof in result.largest.proofs]
    proofs += [qu.maximal_rank(space).upper_proof for space in ("5^3", "8^3", "2x2^2", "2x2x2x2", "3x3x5")]
    proofs += qu.maximal_rank("2x3x3").proofs
    return [
        step
        for proof in proofs
        for step in proof.steps()
        if ".real." in load_rule(step.rule).check.__module__
    ]


def test_no_step_proves_one_more_or_holds_without_its_premises():
    real_steps = collect_real_steps()
    assert len({step.rule for step in real_steps}) >= 18
    for step in real_steps:
        rule, stronger = load_rule(step.rule), step.claim.value + (1 if step.claim.relation == ">=" else -1)
        assert rule(step.claim, *step.premises, **step.witness)
        assert not rule.try_prove(replace(step.claim, value=stronger), *step.premises, **step.witness), step
        assert not step.premises or not rule.try_prove(step.claim, **step.witness), step
        if step.claim.quantity != MAXIMAL:
            assert not rule.try_prove(replace(step.claim, field="C"), *step.premises, **step.witness), step


def test_a_high_rank_at_one_point_makes_nothing_typical():
    high = qu.rank("y*(x^2 + y*z)", "R").lower_proof
    assert maximal.check_high_rank_tensor(build_claim(MAXIMAL, "3^3", "R", ">=", 5), high)
    assert not typical.check_high_rank_open_set.try_prove(build_claim(TYPICAL, "3^3", "R", ">=", 5), high)
    assert not maximal.check_high_rank_tensor.try_prove(build_claim(MAXIMAL, "3^3", "C", ">=", 5), high)
    assert not maximal.check_high_rank_tensor.try_prove(build_claim(MAXIMAL, "2^3", "R", ">=", 5), high)


@pytest.mark.parametrize(
    ("rule", "arguments", "witness"),
    [
        (
            typical.check_hopf_condition,
            (TYPICAL, "3x3x5", "R", "<=", 5),
            {"factor": 2, "exponents": [2, 2, 0]},
        ),
        (
            typical.check_hopf_condition,
            (TYPICAL, "3x3x5", "R", "<=", 5),
            {"factor": 2, "exponents": [4, 0, 0]},
        ),
        (
            typical.check_hopf_condition,
            (TYPICAL, "2x3x3", "R", "<=", 3),
            {"factor": 2, "exponents": [1, 2, 0]},
        ),
        (typical.check_hopf_condition, (TYPICAL, "5x3^2", "R", "<=", 5), {"factor": 1, "exponents": [1, 0]}),
        (typical.check_hopf_condition, (TYPICAL, "3x3x6", "R", "<=", 6), {"factor": 2, "exponents": [1, 2]}),
        (typical.check_one_more_real_term, (TYPICAL, "3^4", "R", "<=", 4), {"factor": 0}),
        (maximal.check_codimension_bound, (MAXIMAL, "5x3^2", "R", "<=", 29), {}),
        (maximal.check_slicing, (MAXIMAL, "3x3x3", "C", "<=", 9), {"factor": 0, "width": 0}),
        (maximal.check_cubic_by_derivative, (MAXIMAL, "3^4", "C", "<=", 9), {}),
        (published.check_nearly_full_slices, (MAXIMAL, "3x3x5", "C", "<=", 7), {}),
        (published.check_nearly_full_slices, (MAXIMAL, "3x3x7", "R", "<=", 8), {}),
        (published.check_open_waring_rank, (MAXIMAL, "4^3", "R", "<=", 9), {}),
        (published.check_four_qubits, (MAXIMAL, "2x2x2x2", "R", "<=", 4), {}),
        (published.check_square_slices_maximal_rank, (MAXIMAL, "3x4x4", "R", "<=", 7), {}),
        (published.check_ternary_form_maximal_rank, (MAXIMAL, "3^4", "R", "<=", 7), {}),
        (published.check_nonsingular_bilinear_map, (TYPICAL, "3x3x6", "R", ">=", 7), {}),
    ],
)
def test_a_failed_hypothesis_is_refused(rule, arguments, witness):
    with pytest.raises(RuleViolation):
        rule(build_claim(*arguments), **witness)


def test_premises_from_the_wrong_space_or_field_are_refused():
    small, generic = qu.maximal_rank("2x2x2").upper_proof, qu.generic_rank("2x4x4").upper_proof
    assert not maximal.check_inclusion.try_prove(
        build_claim(MAXIMAL, "2x3x3", "C", "<=", 3), small, dimensions=[2, 2, 2]
    )
    assert not maximal.check_below_twice_generic_rank.try_prove(
        build_claim(MAXIMAL, "2x4x4", "R", "<=", 7), generic
    )
    short = qu.secant_dimension("2x4x4", 3).lower_proof
    assert not maximal.check_below_twice_generic_rank.try_prove(
        build_claim(MAXIMAL, "2x4x4", "C", "<=", 6), generic, short
    )


@pytest.mark.parametrize("text", ["|000> + |111>", "|001> + |010> + |100>", "|000> - |110>"])
def test_slices_that_may_contain_real_terms_are_refused(text):
    arguments = Claim("border_rank", qu.Tensor(text), "R", ">=", 3)
    assert not slices.check_slices_with_few_real_terms.try_prove(arguments, factor=2)
    for algebra in (0, 1, 2, 3, 4, 8, 16):
        assert not slices.check_slices_without_real_terms.try_prove(arguments, factor=2, algebra=algebra)


def test_conjugate_terms_must_be_nonreal_independent_and_add_up():
    good = qu.typical_ranks("2x2x2x3").largest.lower_proof.premises[0]
    terms = good.witness["terms"]
    first, second, third, fourth = terms.summands
    real = qu.Decomposition(
        [[[1, 0, 1, 1], [0, 1, 1, k]] for k in (2, 3, 5)] + [[[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]]]
    )
    for corrupted, cause in [
        (real, "every term is real"),
        (qu.Decomposition.build_unchecked(terms.frame, [first, second, third, third]), "singular"),
        (
            qu.Decomposition.build_unchecked(
                terms.frame, [first, second, third, Term(0 * fourth.weight, fourth.vectors)]
            ),
            "singular",
        ),
    ]:
        with pytest.raises(RuleViolation, match=cause):
            check_conjugate_terms(
                replace(good.claim, subject=corrupted.expand()), *good.premises, terms=corrupted
            )
    with pytest.raises(RuleViolation, match="add up"):
        check_conjugate_terms(replace(good.claim, subject=real.expand()), *good.premises, terms=terms)


def test_an_open_rank_is_neither_typical_nor_ruled_out():
    ranks = qu.typical_ranks("3x4x5")
    answers = [proof and proof.claim.value for proof in map(ranks.proof_for, range(5, 10))]
    assert answers == [False, True, True, None, False]


def test_the_stored_certificates_use_every_rule():
    files = (Path(__file__).parents[1] / "stored").glob("real*.json")
    used = {step["rule"] for file in files for step in json.loads(file.read_text())["steps"]}
    assert {name for name, rule in load_all_rules().items() if ".real." in rule.check.__module__} <= used


def test_short_witnesses_cannot_ask_for_long_checks():
    wide = qu.Tensor.build_unchecked(qu.Space((1, 10**9 - 1, 10**9 - 1)), {(0, 0, 1): ONE, (0, 1, 0): -ONE})
    with pytest.raises(RuleViolation, match="sum of the dimensions"):
        slices.check_slices_with_few_real_terms(Claim("border_rank", wide, "R", ">=", 2), factor=0)
    terms = qu.Decomposition.of_powers([f"x + {k}*y" for k in range(7)], 13)
    with pytest.raises(RuleViolation, match="order"):
        check_conjugate_terms(Claim("border_rank", terms.expand(), "R", ">=", 8), terms=terms)


@pytest.mark.parametrize(
    ("text", "value", "cause"),
    [
        ("x*y*z^3 + y^4*z", 11, "at most 10"),
        # Without y^5 it has rank 8.
        ("x*y*z^3 + y^5", 10, "may lower"),
        ("x*y*z^3", 9, "may be 8"),
        ("x*y*z^3 + z^5", 10, "difference"),
        # Without z^3 it has rank 3.
        ("x^2*y + z^3", 5, "at most 4"),
        ("x*y*z*w", 2, "ternary"),
        ("x*y + z^2", 2, "degree"),
        ("x*y*z^14", 2, "degree"),
    ],
)
def test_powers_on_a_line_needs_each_hypothesis(text, value, cause):
    with pytest.raises(RuleViolation, match=cause):
        check_powers_on_line(Claim("rank", qu.Form(text), "C", ">=", value))


@pytest.mark.slow
def test_powers_on_a_line_never_exceeds_a_planted_sum(rng):
    sharp = 0
    for _ in range(300):
        points = rng.integers(-1, 2, (rng.integers(2, 9), 3))
        points[0] = (0, 0, 1) if rng.random() < 0.5 else (0, 1, rng.integers(-1, 2))
        powers = [f"({a})*x + ({b})*y + ({c})*z" for a, b, c in points if a or b or c]
        form = qu.Decomposition.of_powers(powers, int(rng.integers(3, 8)), variables="x y z").expand()
        assert not check_powers_on_line.try_prove(Claim("rank", form, "C", ">=", len(powers) + 1))
        sharp += bool(check_powers_on_line.try_prove(Claim("rank", form, "C", ">=", len(powers))))
    assert sharp > 10


@pytest.mark.parametrize(
    ("rule", "arguments", "premises", "message"),
    [
        (maximal.check_codimension_bound, (MAXIMAL, "2^5", "C", "<=", 4), [], "gives only 5"),
        (
            maximal.check_maximal_above_general,
            (MAXIMAL, "3^3", "C", ">=", 5),
            [("generic_rank", ">=")],
            "only 4",
        ),
        (
            maximal.check_maximal_above_general,
            (MAXIMAL, "3^3", "R", ">=", 4),
            [("generic_rank", ">=")],
            "no premise",
        ),
        (
            maximal.check_twice_generic_rank,
            (MAXIMAL, "3^3", "R", "<=", 7),
            [("generic_rank", "<=")],
            "only 8",
        ),
        (
            maximal.check_twice_generic_rank,
            (MAXIMAL, "3^3", "R", "<=", 8),
            [("generic_rank", ">=")],
            "no premise",
        ),
    ],
)
def test_bound_from_the_generic_rank_needs_its_premise(rule, arguments, premises, message):
    proofs = [assume_claim(build_claim(quantity, "3^3", "C", relation, 4)) for quantity, relation in premises]
    with pytest.raises(RuleViolation, match=message):
        rule(build_claim(*arguments), *proofs)


@pytest.mark.parametrize(("rank", "value"), [(2, True), (6, True), (4, False)])
def test_typical_interval_covers_only_the_ranks_between_its_premises(rank, value):
    bounds = build_claim("generic_rank", "2^5", "C", "<=", 3), build_claim(TYPICAL, "2^5", "R", ">=", 5)
    with pytest.raises(RuleViolation, match="from 3 to 5"):
        typical.check_typical_interval(
            Claim("typical_rank", bounds[0].subject, "R", "is", value, rank), *map(assume_claim, bounds)
        )
