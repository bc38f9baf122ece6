"""Hypotheses that the solvers always meet, so that only a damaged certificate violates them."""

from dataclasses import replace

import pytest

import quantics as qu
from quantics.algebra.base_field import RATIONAL, FiniteField
from quantics.checker.rule import RuleViolation, load_rule
from quantics.checker.rules.hypotheses import require_decomposition_over
from quantics.checker.rules.lower.koszul import ModularElement
from quantics.checker.rules.real.term_sums import ApproximateSum
from quantics.checker.rules.secants.configuration import build_piece, split_factor
from quantics.core.terms import Term
from tests.checker.samples import load_sample_steps
from tests.lower_bounds import assert_rule_rejects


@pytest.mark.parametrize("value", [1, 100])
def test_apolar_cells_need_a_bound_within_the_degree(value):
    assert_rule_rejects(load_sample_steps()["apolar_cells"][0], "must be from 2 to d", value=value)


@pytest.mark.parametrize("degree", [0, 100])
def test_ranestad_schreyer_needs_a_degree_within_that_of_the_form(degree):
    assert_rule_rejects(load_sample_steps()["ranestad_schreyer"][0], '"degree" must be from 1', degree=degree)


def test_terms_must_fit_their_space_and_field():
    terms = qu.Decomposition([[[1], [2]], [[1], [1]]])
    with pytest.raises(RuleViolation, match="does not fit the space"):
        require_decomposition_over(RATIONAL, terms.with_summands(terms.frame, [Term(1, [[1], [1, 1]])]))
    with pytest.raises(RuleViolation, match=r"terms over GF\(3\) prove nothing over Q"):
        require_decomposition_over(RATIONAL, terms.convert_to_field(FiniteField(3)))


def test_koszul_flattening_needs_entries_in_the_prime_field():
    with pytest.raises(RuleViolation, match="must lie in the prime field"):
        ModularElement.from_element(qu.Tensor([["alpha", 1], [1, 0]]), FiniteField(4))


def test_two_below_twice_the_generic_rank_needs_a_hypersurface():
    space = qu.Space((4, 4, 4))
    (generic,) = (p for p in qu.generic_rank(space).proofs if p.claim.relation == "<=")
    (secant,) = (p for p in qu.secant_dimension(space, 6).proofs if p.claim.relation == ">=")
    claim = replace(generic.claim, quantity="maximal_rank", value=12)
    with pytest.raises(RuleViolation, match="no hypersurface: 6 terms are proved to span 60"):
        load_rule("below_twice_the_generic_rank")(claim, generic, secant)


def test_approximate_sum_needs_order_two():
    with pytest.raises(RuleViolation, match="order must be at least 2"):
        ApproximateSum(qu.Space((3,)), [[1, 0, 0]], [1])


def test_cut_needs_a_fibre_count_for_each_other_factor():
    with pytest.raises(RuleViolation, match="a cut needs 2 fibre counts, got 1"):
        split_factor(build_piece(6, [(4, 1, 0)] * 3)[0], 0, 2, 3, 0)
