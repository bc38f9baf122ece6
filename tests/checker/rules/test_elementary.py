"""Each hypothesis of the elementary rules is corrupted in turn."""

import pytest
from flint import fmpq, fmpq_poly

import quantics as qu
from quantics.algebra.numbers import compute_square_root
from quantics.checker.claims import Claim
from quantics.checker.rule import RuleViolation
from quantics.checker.rules import elementary as rules
from quantics.checker.rules import transfer
from quantics.core.terms import RootSum, Term

F, CUBES = qu.Form("3*x*y^2 - x^3"), qu.Form("x^3 + y^3")
ONE, ZERO, UNIT = fmpq(1), fmpq(0), compute_square_root(-1)
COMPLEX = qu.Decomposition([[[1, 1], ["I", "-I"]]], ["-1/2", "-1/2"], degrees=[3])


def claim_at_most(subject, value, field="C", quantity="rank"):
    return Claim(quantity, subject, field, "<=", value)


def claim_at_least(subject, value, field="C", quantity="rank"):
    return Claim(quantity, subject, field, ">=", value)


def build_root_sum(polynomial, numerator):
    return qu.Decomposition.build_unchecked(
        F, [RootSum(fmpq_poly(polynomial), fmpq_poly(numerator), [[fmpq_poly([1]), fmpq_poly([0, 1])]])]
    )


TWO = rules.check_decomposition(claim_at_most(F, 2), terms=COMPLEX)
REAL_TWO = rules.check_decomposition(
    claim_at_most(CUBES, 2, "R"), terms=qu.Decomposition([[[1, 0], [0, 1]]], degrees=[3])
)
FLATTENING_PROOF = rules.check_flattening_bound(claim_at_least(F, 2), split=[1])
TO_F = [[[ONE, ONE], [UNIT, -UNIT]]]


def test_valid_steps_pass():
    assert (
        rules.check_decomposition(claim_at_most(F, 2), terms=build_root_sum([1, 0, 1], [0, -1])).standing
        == "certified"
    )
    assert (
        transfer.check_comparison(claim_at_least(F, 2, "R"), FLATTENING_PROOF).reason
        == "a catalecticant has rank 2"
    )
    assert transfer.check_untying(claim_at_most(F.tensor(), 2), TWO)
    assert transfer.check_restriction(
        claim_at_most(F * -2, 2), transfer.check_comparison(claim_at_most(CUBES, 2), REAL_TWO), matrices=TO_F
    )
    assert rules.check_spanning_bound(claim_at_most(F, 4, "R"))


VIOLATIONS = {
    "has 2 terms": lambda: rules.check_decomposition(claim_at_most(F, 1), terms=COMPLEX),
    "a term is not real": lambda: rules.check_decomposition(claim_at_most(F, 2, "R"), terms=COMPLEX),
    "term is not real": lambda: rules.check_decomposition(
        claim_at_most(F, 2, "R"), terms=build_root_sum([1, 0, 1], [0, -1])
    ),
    "do not add up": lambda: rules.check_decomposition(claim_at_most(CUBES, 2), terms=COMPLEX),
    "terms do not add up": lambda: rules.check_decomposition(claim_at_most(F.tensor(), 2), terms=COMPLEX),
    "repeated root": lambda: rules.check_decomposition(
        claim_at_most(qu.Form("3*x^2*y"), 2), terms=build_root_sum([0, 0, 1], [1])
    ),
    "does not fit": lambda: rules.check_decomposition(
        claim_at_most(F, 2), terms=qu.Decomposition.build_unchecked(F, [Term(ONE, [[ONE]])])
    ),
    "contains the parameters": lambda: rules.check_decomposition(
        claim_at_most(F, 2), terms=qu.Decomposition([[["t"], [1]]], degrees=[3])
    ),
    "must have the type": lambda: rules.check_decomposition(claim_at_most(F, 2), terms=F),
    "must have the keys": lambda: rules.check_decomposition(claim_at_most(F, 2)),
    "proves only": lambda: rules.check_decomposition(claim_at_least(F, 2), terms=COMPLEX),
    "not well formed": lambda: rules.check_flattening_bound(claim_at_least(F, -2), split=[1]),
    "not parameters": lambda: rules.check_flattening_bound(claim_at_least(F * "t", 2), split=[1]),
    "needs real entries": lambda: rules.check_flattening_bound(claim_at_least(F * "I", 2, "R"), split=[1]),
    "lower rank": lambda: rules.check_flattening_bound(claim_at_least(F, 3), split=[1]),
    "may need 4 terms": lambda: rules.check_spanning_bound(claim_at_most(F, 3)),
    "may need 6 terms": lambda: rules.check_spanning_bound(claim_at_most(qu.random_element("2x3^2"), 5)),
    "at most one": lambda: rules.check_nonzero(claim_at_least(F, 2)),
    "none for zero": lambda: rules.check_nonzero(claim_at_least(F * 0, 1)),
    "another quantity": lambda: transfer.check_comparison(claim_at_most(F, 2, "R"), TWO),
    "bounds another": lambda: transfer.check_comparison(
        claim_at_least(F, 2, quantity="border_rank"), FLATTENING_PROOF
    ),
    "bounds it less": lambda: transfer.check_comparison(claim_at_least(F, 3, "R"), FLATTENING_PROOF),
    "subjects differ": lambda: transfer.check_comparison(claim_at_most(CUBES, 2), TWO),
    "is not real, but the field": lambda: transfer.check_restriction(
        claim_at_most(F * -2, 2, "R"), REAL_TWO, matrices=TO_F
    ),
    "do not send": lambda: transfer.check_restriction(claim_at_most(F, 2, "R"), REAL_TWO, matrices=[None]),
    "do not send the subject": lambda: transfer.check_restriction(
        claim_at_least(qu.Form("x^3"), 2),
        rules.check_flattening_bound(claim_at_least(CUBES, 2), split=[1]),
        matrices=[[[ONE], [ZERO]]],
    ),
    "wrong size": lambda: transfer.check_restriction(claim_at_most(F, 2), TWO, matrices=[[[ONE]]]),
    "different degrees": lambda: transfer.check_restriction(
        claim_at_most(qu.Form("x*y"), 2), TWO, matrices=[None]
    ),
    "on an element": lambda: transfer.check_squeezing(
        claim_at_least(F, 1), qu.generic_rank("2x2").lower_proof
    ),
    "each factor": lambda: transfer.check_restriction(claim_at_most(F, 2), TWO, matrices=[]),
    "no premise proves": lambda: transfer.check_restriction(claim_at_most(F, 2, "R"), TWO, matrices=[None]),
    "one premise": lambda: transfer.check_untying(claim_at_most(F.tensor(), 2)),
    "not the array": lambda: transfer.check_untying(claim_at_least(F.tensor(), 2), FLATTENING_PROOF),
    "in other factors": lambda: transfer.check_squeezing(claim_at_most(CUBES, 2), TWO),
    "premise proves": lambda: transfer.check_squeezing(claim_at_most(F, 1), TWO),
}


@pytest.mark.parametrize("message", VIOLATIONS)
def test_violated_hypothesis_is_rejected(message):
    with pytest.raises(RuleViolation, match=message):
        VIOLATIONS[message]()
