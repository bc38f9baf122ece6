import pickle

import numpy as np
import pytest

import quantics as qu
from quantics.api.results import UndecidedError
from quantics.runtime.budget import Deadline
from quantics.solvers import basic, work
from quantics.solvers.strategy import Strategy


def test_an_open_gap_is_no_number():
    gap = qu.rank(qu.random_element("4x4x4"), seconds=0)
    assert gap.lower < gap.upper
    for ask in (int, lambda r: r == r.lower, lambda r: r < r.upper):
        with pytest.raises(UndecidedError, match=f"{gap.lower} and {gap.upper}"):
            ask(gap)
    assert gap != 1 and gap > 1 and gap <= gap.upper


def test_a_decided_rank_acts_as_its_number():
    assert qu.rank("x^2*y") == 3 == qu.rank("x*y^2") > qu.border_rank("x^2*y")


def test_rounded_data_is_refused():
    text = "x^3 + x^2*y + 0.333*x*y^2 + 0.037*y^3"
    with pytest.raises(qu.InputError, match=r"a cube, rounded.*estimate_rank.*exact=True"):
        qu.rank(text)
    assert qu.rank(text, exact=True) == 2
    assert "0.333 = 333/1000" in repr(qu.rank("x^3 + 0.333*y^3"))


def test_a_rounded_tensor_of_low_rank_is_refused(rng):
    array = np.einsum("ir,jr,kr->ijk", *rng.normal(size=(3, 4, 2))).round(3)
    with pytest.raises(qu.InputError, match="flattening of rank 2"):
        qu.rank(array)


def test_ctrl_c_keeps_the_bounds_so_far(monkeypatch):
    def raise_interrupt(problem):
        raise KeyboardInterrupt

    monkeypatch.setattr(basic, "STRATEGIES", [basic.FLATTENINGS, Strategy(raise_interrupt)])
    answer = qu.rank(qu.random_element("3x3x3"))
    assert (answer.lower, answer.upper) == (3, 9)


def test_an_answer_pickles_and_displays():
    answer = qu.rank("x^5 + sqrt(2)*x*y^4 + x^2*y^3", "R")
    assert repr(pickle.loads(pickle.dumps(answer))) == repr(answer)
    assert answer.headline in answer._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"field": "Z"}, "field"),
        ({"seconds": -1}, "seconds"),
        ({"rng": "a"}, "rng"),
        ({"symmetric": "yes"}, "symmetric"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(qu.InputError, match=message):
        qu.rank("x^2*y", **arguments)


def test_too_many_different_roots_are_refused():
    with pytest.raises(qu.InputError, match="degree 81 or more, past the limit of 64"):
        qu.rank("2^(1/9)*x^3 + x*y^2 + 3^(1/9)*y^3")


@pytest.mark.parametrize("shape", [(8,), (8, 1)])
def test_a_vector_of_length_8_gets_the_hint_about_qubits(shape):
    answer = qu.rank(np.reshape([1, 0, 0, 0, 0, 0, 0, 1], shape))
    assert answer == 1 and "3 qubits" in repr(answer)
    assert "qubits" not in repr(qu.rank([1, 0, 0, 0, 0, 1]))


def test_an_open_answer_says_whether_more_time_can_help():
    answer = qu.rank(qu.random_element("4x4x4"), seconds=0)
    assert answer.stop_reason == answer.to_json()["stop_reason"] == "timeout"
    assert "may help" in repr(answer).splitlines()[-1]


def test_terms_that_are_not_built_in_time_give_way_to_more_terms():
    form = qu.random_element("2^80", rng=2)
    answer = qu.rank(form, seconds=None)
    deadline = Deadline(None)
    deadline.is_interrupted = True
    terms = answer.require_terms(deadline).decomposition
    assert (answer.upper, len(terms), terms.stop_reason) == (41, 81, "interrupted")
    assert terms.expand() == form


def test_a_large_element_that_is_not_reduced_in_time_still_has_bounds(monkeypatch):
    monkeypatch.setattr(work, "MAX_ENTRY_COUNT", 10)
    element = qu.random_element("4x4x4", 2)
    answer = qu.rank(element, seconds=0)
    assert (answer.lower, answer.upper, answer.stop_reason) == (1, 16, "timeout")
    assert qu.rank(element, seconds=None) == 2


@pytest.mark.parametrize("shape", [(3, 4, 5), "(3, 4, 5)"])
def test_shape_given_as_a_vector_gets_a_hint(shape):
    answer = qu.rank(shape)
    assert answer == 1 and "for a general 3x4x5 tensor, ask generic_rank" in repr(answer)
    assert "generic_rank" not in repr(qu.rank([3, 0, 5]))
    with pytest.raises(qu.InputError, match="pass the attribute space, here 3"):
        qu.generic_rank(answer.subject)
