from dataclasses import replace

import pytest

import quantics as qu
from quantics.checker.claims import IS, Claim
from quantics.checker.rules.uniqueness.alternatives import (
    check_decomposition_family,
    check_second_decomposition,
    check_too_many_parameters,
    check_uniqueness_in_span,
    restrict_to_span,
)
from quantics.objects.families import sample_decomposition
from quantics.solvers.algebraic.uniqueness import build_uniqueness_claim
from tests.lower_bounds import LEVI_CIVITA, assert_rule_rejects, assume_claim, build_lower_claim


def build_square_sum(*forms, weights=None):
    return qu.Decomposition.of_powers(forms, 2, weights, "x y")


SQUARES = build_square_sum("x", "y")


@pytest.mark.parametrize(
    "message, changes",
    [
        ("not unique", {"value": True}),
        ("may be the same", {"other": build_square_sum("-y", "2*x", weights=[1, "1/4"])}),
        ("may be the same", {"power": 1}),
        ("must be from 1 to 4", {"power": 10**9}),
        ("sums differ", {"other": build_square_sum("x", "2*y")}),
        ("longer", {"other": build_square_sum("x", "y", "y", weights=[1, 2, -1])}),
        ("not real", {"other": build_square_sum("5/3*x + 4/3*I*y", "4/3*I*x - 5/3*y")}),
        ("does not fit", {"point": [[1]]}),
    ],
)
def test_corrupted_second_decomposition_is_refused(message, changes):
    other = build_square_sum("x + y", "x - y", weights=["1/2"] * 2)
    proof = check_second_decomposition(
        build_uniqueness_claim(SQUARES, "R", False), other=other, point=[[1, 3]], power=2
    )
    assert_rule_rejects(proof, message, **changes)


def test_a_sum_over_roots_is_the_same_as_its_terms():
    roots = qu.decompose("x^5 + 20*x^2*y^3 + 5*x*y^4 + 2*y^5")
    other = qu.Decomposition.build_unchecked(roots.frame, roots.terms())
    claim = build_uniqueness_claim(roots, "C", False)
    assert len(roots.summands) < len(other.summands)
    assert not any(
        check_second_decomposition.try_prove(claim, other=other, point=[[1, 3]], power=k) for k in (2, 3)
    )


@pytest.mark.parametrize(
    "message, changes",
    [
        ("not unique", {"value": True}),
        ("do not outnumber", {"chosen": [0, 1, 2]}),
        ("no premise", {"dimension": 20}),
        ("no such summands", {"chosen": [0, 0, 1, 2, 3]}),
        ("no such summands", {"chosen": [0, 1, 2, 3, -1]}),
        ("vectors in a factor are zero", {"subject": qu.Decomposition([[[0] * 5]] * 3)}),
        # Four terms in 3x3x3 fill only a hypersurface, so their Jacobian proves nothing without a premise.
        ("Jacobian", {"chosen": [0, 1, 2, 3]}),
    ],
)
def test_corrupted_family_is_refused(message, changes):
    claim = build_uniqueness_claim(sample_decomposition("3x3x3", 5), "R", False)
    assert_rule_rejects(
        check_decomposition_family(claim, chosen=[0, 1, 2, 3, 4], dimension=27), message, **changes
    )


def test_uniqueness_leaves_a_span_only_for_the_same_terms_and_a_fitting_field():
    terms = qu.Decomposition.of_powers(["x + z", "y"], 3)
    inside = build_uniqueness_claim(restrict_to_span(terms, [0, 1]), "C")
    proof = check_uniqueness_in_span(build_uniqueness_claim(terms, "C"), assume_claim(inside))
    assert_rule_rejects(proof, "opposite", value=False)
    assert_rule_rejects(proof, "one premise", premises=[])
    assert_rule_rejects(proof, "another field", premises=[assume_claim(replace(inside, field="R"))])
    assert_rule_rejects(
        proof, "another field", field="R", value=False, premises=[assume_claim(replace(inside, value=False))]
    )
    assert_rule_rejects(proof, "other terms", subject=qu.Decomposition.of_powers(["x + z", "x + y + z"], 3))


def test_a_surplus_of_parameters_needs_the_rank_and_the_complex_numbers():
    claim = Claim("unique_shortest", LEVI_CIVITA, "C", IS, False)
    proof = check_too_many_parameters(
        claim, assume_claim(build_lower_claim(LEVI_CIVITA, 5)), terms=5, dimension=27
    )
    assert_rule_rejects(proof, "over C only", field="R")
    assert_rule_rejects(proof, "only refutes", value=True)
    assert_rule_rejects(proof, "no premise", terms=6)
    assert_rule_rejects(proof, "no premise", dimension=26)
    assert_rule_rejects(proof, "do not outnumber", terms=3)
    assert_rule_rejects(proof, "must be a term", terms=0)
