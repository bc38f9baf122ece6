"""The steps before and after the search keep to the time limit."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import quantics as qu
from quantics.runtime.budget import Deadline, announce_work
from quantics.solvers import rank_solver, reduction
from quantics.solvers.provenance import is_quick_to_build


def test_the_time_limit_ends_a_long_reduction(monkeypatch):
    def loop_forever(*arguments):
        while True:
            pass

    monkeypatch.setattr(rank_solver, "MAX_UNTIMED_ENTRY_COUNT", 0)
    monkeypatch.setattr(reduction, "prove_high_matrix_rank", loop_forever)
    answer = qu.rank(np.ones((3, 3), int), seconds=0)
    assert (answer.lower, answer.upper, answer.stop_reason) == (1, 3, "timeout")


def test_reduction_that_announces_a_long_step_in_a_thread_moves_to_a_worker(monkeypatch):
    def reduce_with_long_step(element):
        announce_work(1e10)
        return reduce_to_concise(element)

    reduce_to_concise = reduction.reduce_to_concise
    monkeypatch.setattr(rank_solver, "MAX_UNTIMED_ENTRY_COUNT", 0)
    monkeypatch.setattr(reduction, "reduce_to_concise", reduce_with_long_step)
    tensor, deadline = qu.Tensor(np.ones((3, 3, 3), int)), Deadline(None)
    with ThreadPoolExecutor(1) as executor:
        solver = executor.submit(rank_solver.RankSolver.create_within, deadline, tensor, 0).result()
    assert solver.problem.element.space.dimension == 1 and not deadline.has_timed_out


def test_many_terms_over_a_large_field_are_built_only_on_demand():
    def prove_upper_bound(entry):
        return qu.rank(qu.Tensor({(k, k): entry for k in range(10)}), seconds=None).upper_proof

    assert is_quick_to_build(prove_upper_bound("sqrt(2)"))
    assert not is_quick_to_build(prove_upper_bound("2^(1/7)"))


def test_the_time_limit_ends_the_reduction_of_a_sparse_input_with_a_long_side(monkeypatch):
    def loop_forever(*_):
        while True:
            pass

    monkeypatch.setattr(reduction, "prove_high_matrix_rank", loop_forever)
    answer = qu.rank(qu.Tensor({(k, k): 1 for k in range(400)}), seconds=0)
    assert answer.lower <= 400 <= answer.upper


def test_independent_rows_of_a_wide_matrix_are_its_terms():
    matrix = qu.random_element((35, 50), rng=1)
    terms = qu.decompose(matrix, seconds=None)
    assert len(terms) == 35 and terms.expand() == matrix
    assert max(map(abs, terms.list_scalars())) == 9
