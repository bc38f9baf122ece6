from random import Random

import pytest

import quantics as qu
from quantics.algebra.numbers import ONE, compute_nth_root, compute_sign
from quantics.core.cubic_invariants import TERNARY_CUBICS, compute_aronhold_s, compute_aronhold_t
from quantics.solvers.classes import ternary
from quantics.solvers.classes.cubic_orbits import COMPLEX_ORBITS, TWISTED_ORBITS, classify_cubic_orbit
from tests.checks import assert_sound
from tests.classes import apply_random_basis_change, compute_class_bounds

# A number whose field is not extended.
LARGE = compute_nth_root(ONE * 2, 6) + ONE / 3
# A real cubic; its kind; its real orbit if that is a twisted one; the rank and the border rank over C and R.
ORBITS = [
    ("2x^3", "cube", None, 1, 1, 1, 1),
    ("x^2 y", "double", None, 3, 3, 2, 2),
    ("x^3 - 3x y^2", "concurrent", None, 2, 3, 2, 3),
    ("x^3 + 2y^3", "concurrent", "concurrent", 2, 2, 2, 2),
    ("x^3 + 2y^3 + 3z^3", "fermat", None, 3, 3, 3, 3),
    ("x^3 - 3x y^2 + z^3", "fermat", "fermat", 3, 4, 3, 4),
    ("x^3 + y^3 + z^3 + 6x y z", "fermat", "fermat", 3, 4, 3, 4),
    ("y^2 z - 2x^3", "cusp", None, 4, 4, 3, 3),
    ("y(x^2 + y z)", "tangent", None, 5, 5, 3, 3),
    ("x y z", "triangle", None, 4, 4, 4, 4),
    ("z(x^2 - 2y^2)", "triangle", None, 4, 4, 4, 4),
    ("x^3 + y^3 + z^3 + 6x^2 z - 3x y^2 + 9x z^2 - 3y z^2 - 3x y z", "triangle", None, 4, 4, 4, 4),
    ("z(x^2 + y^2)", "triangle", "triangle", 4, 5, 4, 4),
    ("x^3 + 2y^3 + 4z^3 - 6x y z", "triangle", "triangle", 4, 5, 4, 4),
    ("z(x^2 - y^2 + z^2)", "secant", None, 4, 4, 4, 4),
    ("z(x^2 + 3y^2 + z^2)", "secant", "empty", 4, 4, 4, 4),
    ("z(x^2 + y^2 - 5z^2)", "secant", "secant", 4, 5, 4, 4),
    ("y^2 z - x^3 - x^2 z", "node", None, 4, 4, 4, 4),
    ("y^2 z - x^3 + x^2 z", "node", "node", 4, 4, 4, 4),
    ("x^3 + y^3 + z^3 + x y z", "smooth", None, 4, 4, 4, 4),
    ("x^3 + y^3 + z^3 - 4x y z", "smooth", None, 4, 4, 4, 4),
    ("z(x^2 + y^2) + (x^3 + 2y^3 - z^3)/10^9", "smooth", None, 4, 4, 4, 4),
    ("y(x^2 + y z) + z^3/10^9 + x z^2/10^7", "smooth", None, 4, 4, 4, 4),
    ("z(x^2 + sqrt(2) y^2)", "triangle", "triangle", 4, 5, 4, 4),
    ("z(x^2 - sqrt(2) y^2)", "triangle", None, 4, 4, 4, 4),
    ("x^3 + y^3 + z^3 + sqrt(3) x y z", "smooth", None, 4, 4, 4, 4),
]


@pytest.mark.parametrize("case", range(len(ORBITS)))
def test_every_orbit_after_a_basis_change(case):
    text, kind, twisted, *expected = ORBITS[case]
    cubic = apply_random_basis_change(qu.Form(text, "x y z"), case)
    for form in (qu.Form(text), apply_random_basis_change(cubic, case, extra=case % 2)):
        found = [
            compute_class_bounds(form, field, quantity)
            for quantity in ("rank", "border_rank")
            for field in "CR"
        ]
        assert found == [(value, value) for value in expected]
    if kind in COMPLEX_ORBITS:
        assert classify_cubic_orbit(cubic, "C").name == COMPLEX_ORBITS[kind][0]
        assert (
            classify_cubic_orbit(cubic, "R").name
            == (TWISTED_ORBITS[twisted] if twisted else COMPLEX_ORBITS[kind])[0]
        )


@pytest.mark.parametrize("field", "CR")
@pytest.mark.parametrize("text", [row[0] for row in ORBITS] + ["y^2 z - x^3 - 5x z^2", "y^2 z - x^3 + x z^2"])
def test_the_canonical_form_lies_in_the_orbit_and_does_not_depend_on_coordinates(text, field):
    cubic = qu.Form(text, "x y z")
    orbit = classify_cubic_orbit(cubic, field)
    again = classify_cubic_orbit(orbit.canonical, field)
    assert (
        orbit.canonical
        == again.canonical
        == classify_cubic_orbit(apply_random_basis_change(cubic), field).canonical
    )
    assert orbit.s**3 * again.t**2 == again.s**3 * orbit.t**2
    assert field == "C" or (compute_sign(orbit.s), compute_sign(orbit.t)) == (
        compute_sign(again.s),
        compute_sign(again.t),
    )


@pytest.mark.parametrize("question", [qu.rank, qu.border_rank])
def test_no_bound_on_a_canonical_form_is_cited(question):
    for _, form in [*COMPLEX_ORBITS.values(), *TWISTED_ORBITS.values()]:
        assert {question(str(form), field, seconds=60).standing for field in "CR"} == {"certified"}


def test_the_invariants_of_the_hesse_pencil():
    hesse = qu.Form("x^3 + y^3 + z^3 + 6m x y z", "x y z")
    assert (str(compute_aronhold_s(hesse)), str(compute_aronhold_t(hesse))) == (
        "-m^4 + m",
        "-8*m^6 - 20*m^3 + 1",
    )


@pytest.mark.parametrize("text", [row[0] for row in ORBITS if row[1] in ("node", "smooth")])
def test_four_real_cubes_are_found_deterministically(text, monkeypatch):
    monkeypatch.setattr(ternary, "MAX_RATIONAL_TRIALS", 0)
    assert compute_class_bounds(apply_random_basis_change(qu.Form(text)), "R") == (4, 4)


@pytest.mark.parametrize(("text", "rank"), [("x^3 + I y^3 + z^3 + x y z", 4), ("y(x^2 + I y z)", 5)])
def test_entries_that_are_not_real(text, rank):
    assert compute_class_bounds(apply_random_basis_change(qu.Form(text))) == (rank, rank)


@pytest.mark.slow
def test_sparse_cubics_are_all_decided():
    for seed in range(200):
        random = Random(seed)
        entries = {
            index: ONE * random.choice([0, 0, 0, 0, 1, -1, 2]) for index in TERNARY_CUBICS.generate_indices()
        }
        cubic = qu.Form.build_unchecked(TERNARY_CUBICS, entries)
        (a, b), (c, d), (e, f), (g, h) = (
            compute_class_bounds(cubic, k, q) for q in ("border_rank", "rank") for k in "CR"
        )
        assert a == b <= c == d <= g == h and b <= e == f <= g


def test_conjugate_cubes_over_a_large_field_have_their_real_rank_without_an_extension():
    # The sum of (x + u*y + u^2*z)^3 over the roots of u^3 = t, divided by 3.
    cubic = apply_random_basis_change(qu.Form("x^3 + t y^3 + t^2 z^3 + 6t x y z", "x y z").subs(t=LARGE))
    answer = assert_sound(qu.rank(cubic, "R", seconds=600))
    assert (answer.lower, answer.upper) == (4, 4)
    assert "real_parts" in {step.rule for proof in answer.proofs for step in proof.steps()}


def test_a_triangle_with_no_side_over_a_large_field_is_decided_over_c():
    norm_form = qu.Form("x^3 + t y^3 + t^2 z^3 - 3t x y z", "x y z").subs(t=LARGE)
    assert compute_class_bounds(apply_random_basis_change(norm_form)) == (4, 4)
    lower, upper = compute_class_bounds(norm_form, "R")
    assert 4 <= lower <= 5 <= upper


def test_a_cubic_near_a_triangle_over_a_large_field_has_four_real_cubes(monkeypatch):
    monkeypatch.setattr(ternary, "MAX_RATIONAL_TRIALS", 0)
    cubic = qu.Form("x^3 + y^3 + z^3 - (3 + t/1000) x y z", "x y z").subs(t=LARGE)
    assert compute_class_bounds(apply_random_basis_change(cubic), "R") == (4, 4)
