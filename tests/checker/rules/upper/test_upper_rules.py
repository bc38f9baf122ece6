from dataclasses import replace

import pytest
from flint import fmpq, fmpq_poly

import quantics as qu
from quantics.algebra.numbers import compute_square_root
from quantics.algebra.polynomials import make_symbol
from quantics.checker.claims import Claim
from quantics.checker.rule import RuleViolation
from quantics.checker.rules import elementary
from quantics.checker.rules.upper.composition import (
    check_product_of_parts,
    check_real_parts,
    check_sum_of_parts,
)
from quantics.checker.rules.upper.degeneration import check_limit_of_terms
from quantics.checker.rules.upper.density import check_density
from quantics.checker.rules.upper.enclosure import check_enclosure
from quantics.core.kronecker import compute_kronecker_product
from quantics.core.terms import RootSum, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.families import sample_decomposition
from quantics.runtime.budget import Deadline
from quantics.solvers.secants.dimensions import prove_generic_rank_bounds

W = qu.Tensor("|001> + |010> + |100>")
GHZ = qu.Tensor("|000> + |111>")
ONE, ZERO, TINY = fmpq(1), fmpq(0), fmpq(1, 10**9)
E, IMAGINARY = make_symbol("e"), compute_square_root(-1)
CONJUGATE_CUBES = qu.Form("x^3 - 3*x*y^2")


def build_upper_claim(subject, value, field="C", quantity="rank"):
    return Claim(quantity, subject, field, "<=", value)


def build_power_sum(template, *terms):
    """A decomposition from pairs (weight, the one vector of all factors)."""
    count = len(template.space.dimensions)
    return Decomposition.build_unchecked(
        template, [Term(ONE * w, [[ONE * x for x in v]] * count) for w, v in terms]
    )


NEAR_GHZ = build_power_sum(GHZ, (1, [1, TINY]), (1 + TINY, [-TINY, 1]))
NEAR_CUBES = build_power_sum(CONJUGATE_CUBES, (ONE / 2, [1, IMAGINARY + TINY]), (ONE / 2, [1, -IMAGINARY]))


@pytest.mark.parametrize("scale", [ONE, ONE * 10**500, ONE / 10**500])
def test_an_enclosure_does_not_depend_on_the_scale(scale):
    centre = Decomposition.build_unchecked(
        GHZ, [replace(t, weight=t.weight * scale) for t in NEAR_GHZ.summands]
    )
    assert check_enclosure(build_upper_claim(GHZ * scale, 2, "R"), centre=centre).standing == "certified"


def test_a_complex_centre_proves_a_bound_over_c_only():
    assert check_enclosure(build_upper_claim(CONJUGATE_CUBES, 2), centre=NEAR_CUBES)
    with pytest.raises(RuleViolation, match="not real"):
        check_enclosure(build_upper_claim(CONJUGATE_CUBES, 2, "R"), centre=NEAR_CUBES)


@pytest.mark.parametrize("field", "RC")
@pytest.mark.parametrize("digits", [1, 2, 4, 8, 16, 40])
def test_no_enclosure_gives_w_two_terms_however_small_the_residual(field, digits):
    e = ONE / 10**digits
    with pytest.raises(RuleViolation):
        check_enclosure(
            build_upper_claim(W, 2, field),
            centre=build_power_sum(W, (1 / (2 * e), [1, e]), (-1 / (2 * e), [1, -e])),
        )


@pytest.mark.parametrize("digits", [2, 6, 12, 30])
def test_no_real_enclosure_crosses_the_boundary_of_real_rank_two(digits):
    e = ONE / 10**digits
    form = qu.Form("3*x^2*y") - qu.Form("y^3", "x y") * e**2
    with pytest.raises(RuleViolation):
        check_enclosure(
            build_upper_claim(form, 2, "R"),
            centre=build_power_sum(form, (1 / (2 * e), [1, e]), (-1 / (2 * e), [1, -e])),
        )


def test_an_enclosure_covers_the_equations_that_the_jacobian_misses():
    # Sums of four terms are a hypersurface here, though they have 28 unknowns for 27 entries.
    centre = sample_decomposition("3x3x3", 4, rng=1)
    subject = centre.expand() + qu.Tensor({(0, 1, 2): TINY**3}, shape=(3, 3, 3))
    with pytest.raises(RuleViolation, match="not surjective"):
        check_enclosure(build_upper_claim(subject, 4), centre=centre)


@pytest.mark.parametrize(
    ("claim", "centre", "cause"),
    [
        (build_upper_claim(GHZ, 1), NEAR_GHZ, "has 2 terms"),
        (build_upper_claim(GHZ, 2), build_power_sum(GHZ), "has 0 terms"),
        (build_upper_claim(CONJUGATE_CUBES, 2), NEAR_GHZ, "another space"),
        (build_upper_claim(W, 2), NEAR_GHZ, "too far"),
        (build_upper_claim(GHZ, 1), build_power_sum(GHZ, (1, [1, 0])), "more equations"),
        (build_upper_claim(GHZ, 3), NEAR_GHZ + build_power_sum(GHZ, (0, [1, 1])), "weight is zero"),
        (build_upper_claim(GHZ, 2), build_power_sum(GHZ, (1, [1, 0]), (1, [1, 0])), "not surjective"),
        (build_upper_claim(GHZ, 2), build_power_sum(GHZ, (1, [1, 10**400]), (1, [1, 0])), "not surjective"),
        (build_upper_claim(GHZ, 2), build_power_sum(GHZ, (1, [1, E]), (1, [0, 1])), "parameter"),
        (build_upper_claim(GHZ, 2), build_power_sum(GHZ, (1, [1, 0, 0]), (1, [0, 1, 0])), "does not fit"),
    ],
)
def test_corrupted_enclosure_is_refused(claim, centre, cause):
    with pytest.raises(RuleViolation, match=cause):
        check_enclosure(claim, centre=centre)


def test_an_enclosure_past_the_limit_is_refused_at_once():
    cube = qu.Tensor({(0, 0, 0): 1}, shape=(30, 30, 30))
    with pytest.raises(RuleViolation, match="past the limit"):
        check_enclosure(build_upper_claim(cube, 400), centre=build_power_sum(cube, *[(1, [1] * 30)] * 400))


def build_root_sum(template, *coefficients):
    q = fmpq_poly(list(coefficients))
    vectors = [[fmpq_poly([1]), fmpq_poly([0, 1])]] * len(template.space.dimensions)
    return Decomposition.build_unchecked(template, [RootSum.from_weight(q, fmpq_poly([1]), vectors)])


def test_a_sum_over_roots_is_neither_a_centre_nor_a_scheme():
    terms = build_root_sum(GHZ, -2, 0, 1)
    with pytest.raises(RuleViolation, match="one by one"):
        check_enclosure(build_upper_claim(terms.expand(), 2), centre=terms)
    with pytest.raises(RuleViolation, match="one by one"):
        check_limit_of_terms(build_upper_claim(terms.expand(), 2, quantity="border_rank"), terms=terms)


def test_the_generic_rank_bounds_the_border_rank_over_c_only():
    lower, upper = prove_generic_rank_bounds(CONJUGATE_CUBES.space, Deadline(None))
    claim = build_upper_claim(CONJUGATE_CUBES, 2, quantity="border_rank")
    assert check_density(claim, upper)
    for corrupted, premise in [
        (replace(claim, field="R"), upper),
        (replace(claim, quantity="rank"), upper),
        (replace(claim, value=1), upper),
        (replace(claim, subject=qu.Form("x*y*z")), upper),
        (claim, lower),
    ]:
        assert check_density.try_prove(corrupted, premise) is None


def build_tangent_scheme(step=E, weight=None):
    weight = 1 / step if weight is None else weight
    return build_power_sum(W, (weight, [1, step]), (-weight, [1, 0]))


def test_a_scheme_in_e_bounds_the_border_rank():
    assert check_limit_of_terms(build_upper_claim(W, 2, "R", "border_rank"), terms=build_tangent_scheme())
    assert check_limit_of_terms(
        build_upper_claim(W, 2, "C", "border_rank"), terms=build_tangent_scheme(IMAGINARY * E)
    )


@pytest.mark.parametrize(
    ("change", "terms", "cause"),
    [
        ({"quantity": "rank"}, build_tangent_scheme(), "proves only"),
        ({"value": 1}, build_tangent_scheme(), "has 2 terms"),
        ({"subject": GHZ}, build_tangent_scheme(), "does not tend"),
        ({"subject": W.form()}, build_tangent_scheme(), "another space"),
        ({}, build_tangent_scheme(weight=E**-2), "does not tend"),
        ({}, build_tangent_scheme(1 / E), "does not tend"),
        ({}, build_tangent_scheme(ONE), "does not tend"),
        ({}, build_tangent_scheme(make_symbol("t")), "other than e"),
        ({}, build_tangent_scheme(E ** (10**9)), "past the limit"),
        ({}, build_power_sum(W, (1, [1, 0, E])), "does not fit"),
        ({"field": "R"}, build_tangent_scheme(IMAGINARY * E), "not real"),
    ],
)
def test_corrupted_scheme_is_refused(change, terms, cause):
    with pytest.raises(RuleViolation, match=cause):
        check_limit_of_terms(replace(build_upper_claim(W, 2, quantity="border_rank"), **change), terms=terms)


def prove_decomposition(terms, field="C"):
    return elementary.check_decomposition(build_upper_claim(terms.expand(), len(terms), field), terms=terms)


FIRST, SECOND = (
    prove_decomposition(build_power_sum(GHZ, (1, [1, 0]))),
    prove_decomposition(build_power_sum(GHZ, (1, [0, 1]))),
)
BORDER_W = check_limit_of_terms(build_upper_claim(W, 2, quantity="border_rank"), terms=build_tangent_scheme())


def test_bounds_add_up_over_parts():
    assert check_sum_of_parts(build_upper_claim(GHZ, 2), FIRST, SECOND)
    lower = elementary.check_nonzero(Claim("rank", SECOND.claim.subject, "C", ">=", 0))
    wider = prove_decomposition(build_power_sum(qu.Tensor("|222>"), (1, [0, 1, 0])))
    for claim, premises in [
        (build_upper_claim(GHZ, 1), [FIRST, SECOND]),
        (build_upper_claim(GHZ, 2, "R"), [FIRST, SECOND]),
        (build_upper_claim(GHZ, 2), [FIRST, FIRST]),
        (build_upper_claim(GHZ, 2), [FIRST, lower]),
        (build_upper_claim(GHZ, 2), [FIRST, wider]),
        (build_upper_claim(GHZ, 0), []),
        (build_upper_claim(W, 2), [BORDER_W]),
    ]:
        assert check_sum_of_parts.try_prove(claim, *premises) is None


def test_bounds_multiply_over_a_kronecker_product():
    square, claim = W.kronecker(W), build_upper_claim(W.kronecker(W), 4, quantity="border_rank")
    assert check_product_of_parts(claim, BORDER_W, BORDER_W)
    tied = elementary.check_spanning_bound(build_upper_claim(W.form(), 4))
    for corrupted, premises in [
        (replace(claim, value=3), [BORDER_W] * 2),
        (replace(claim, quantity="rank"), [BORDER_W] * 2),
        (replace(claim, field="R"), [BORDER_W] * 2),
        (replace(claim, subject=W.kronecker(GHZ)), [BORDER_W] * 2),
        (replace(claim, subject=W), [BORDER_W] * 2),
        (claim, [BORDER_W]),
        (build_upper_claim(square, 16), [tied, tied]),
    ]:
        assert check_product_of_parts.try_prove(corrupted, *premises) is None


def test_the_kronecker_product_of_tied_arrays_is_that_of_the_arrays():
    first, second = qu.Form("x^2*y + 2*y^3").tensor(), qu.Form("x*y*z - z^3").tensor()
    product = compute_kronecker_product(first.tied(True), second.tied(True))
    assert qu.Tensor(product) == first.kronecker(second)


def test_a_conjugate_pair_takes_as_many_real_terms_as_the_order():
    pair, mixed = build_root_sum(CONJUGATE_CUBES, 1, 0, 1), build_root_sum(CONJUGATE_CUBES, -2, 0, 0, 1)
    plain = build_power_sum(CONJUGATE_CUBES, (ONE / 2, [1, IMAGINARY]), (ONE / 2, [1, -IMAGINARY]))
    for terms, count in [(pair, 3), (mixed, 4), (plain, 6)]:
        assert check_real_parts(build_upper_claim(terms.expand(), count, "R"), terms=terms)
        assert (
            check_real_parts.try_prove(build_upper_claim(terms.expand(), count - 1, "R"), terms=terms) is None
        )
    assert check_real_parts.try_prove(build_upper_claim(qu.Form("x^2*y"), 3, "R"), terms=pair) is None
    assert check_real_parts.try_prove(build_upper_claim(pair.expand(), 3, "C"), terms=pair) is None
    with pytest.raises(RuleViolation, match="repeated root"):
        check_real_parts(
            build_upper_claim(pair.expand(), 9, "R"), terms=build_root_sum(CONJUGATE_CUBES, 0, 0, 1)
        )


def test_a_form_in_a_variable_named_e_has_schemes_too():
    form = qu.Form("3*d^2*e")
    terms = Decomposition.build_unchecked(form, [Term(1 / E, [[ONE, E]]), Term(-1 / E, [[ONE, ZERO]])])
    assert check_limit_of_terms(build_upper_claim(form, 2, quantity="border_rank"), terms=terms)


def test_a_scheme_with_too_many_powers_of_e_is_refused_before_it_is_expanded():
    form = qu.Form("x^1000", "x y")
    terms = Decomposition.build_unchecked(form, [Term(ONE, [[1 + E, 1 / E + E**2]])])
    with pytest.raises(qu.InputError, match="past the limit"):
        check_limit_of_terms(build_upper_claim(form, 1, quantity="border_rank"), terms=terms)


def test_a_product_with_too_many_long_indices_is_refused_before_it_is_built():
    power = qu.Form("x^400", "x y")
    with pytest.raises(qu.InputError, match="past the limit"):
        compute_kronecker_product(power, power)


@pytest.mark.parametrize("rule", [check_sum_of_parts, check_product_of_parts])
def test_a_bound_on_a_space_is_no_part(rule):
    _, upper = prove_generic_rank_bounds(GHZ.space, Deadline(None))
    with pytest.raises(RuleViolation, match="another quantity"):
        rule(build_upper_claim(GHZ, 9), upper, upper)
