import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import quantics as qu
from quantics.checker.rules.elementary import count_spanning_terms
from quantics.objects.decomposition import Decomposition
from quantics.solvers.spanning import build_spanning_terms
from tests.checks import assert_sound

spaces = st.sampled_from(
    ["3x3x3", "2x2x2x2", "3^3", "4^4", "3^6", "2x3^2", "2^2x3^2", "1x3x2x2", "1^2x3^3", "2x1^3x2", "1x1"]
)


@given(spaces, st.integers(0, 999), st.integers(1, 4))
def test_spanning_terms_add_up(space, seed, step):
    element = qu.random_element(space, rng=seed)
    element = element.with_entries(dict(list(element.entries.items())[::step]))
    terms = Decomposition.build_unchecked(element, build_spanning_terms(element))
    assert terms.expand() == element and len(terms) <= count_spanning_terms(element.space)


@given(spaces, st.integers(0, 4), st.integers(0, 999), st.sampled_from("CR"))
def test_true_bounds_with_no_time_at_all(space, count, seed, field):
    answer = assert_sound(qu.rank(qu.random_element(space, count, rng=seed), field, seconds=0))
    assert answer.lower <= count and answer.decomposition is not None


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (np.zeros((2, 2, 2)), 0),
        ([0, 3], 1),
        ([["1+sqrt(2)", 1], [1, "sqrt(2)-1"]], 1),
        (np.arange(1, 10).reshape(3, 3) / 10, 2),
        ([[10**9 + 1, 10**9], [10**9, 10**9 - 1]], 2),
        (np.arange(6).reshape(2, 1, 3), 2),
        (np.ones((3, 3, 3), dtype=bool), 1),
        ("x*y + z*w", 4),
        ("(x+y)^2 - (y+z)^2", 2),
        ("x + 2*y", 1),
        ("-x^4", 1),
    ],
)
def test_matrices_quadrics_and_single_terms(data, expected):
    assert [int(assert_sound(qu.rank(data, field))) for field in "CR"] == [expected] * 2


def test_a_long_monomial_is_not_expanded():
    assert qu.rank("*".join(f"x{k}" for k in range(12)), seconds=0) == 2**11


def test_a_symmetric_array_gets_the_terms_of_its_form():
    array = qu.random_element("2^7", 4).tensor()
    answer = assert_sound(qu.rank(array, seconds=300))
    assert int(answer) == 4 and "tensor rank" in answer.headline and "Waring rank" in repr(answer)


def test_medium_matrix_is_decided_without_its_core_and_has_terms():
    matrix = qu.random_element((10, 12), 4, rng=1)
    answer = qu.rank(matrix, "R", seconds=None)
    assert (answer.lower, answer.upper, len(answer.decomposition)) == (4, 4, 4)
    assert answer.decomposition.expand() == matrix
    assert "restriction" not in {step.rule for step in answer.upper_proof.steps()}
    assert qu.verify(answer, matrix).answer is True
