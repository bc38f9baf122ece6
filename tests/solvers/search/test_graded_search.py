from dataclasses import replace

import numpy as np
import pytest

import quantics as qu
from quantics.algebra.base_field import decode_field
from quantics.checker.claims import AT_MOST
from quantics.checker.rules.known.catalog import build_named_tensor
from quantics.core.standard_tensors import build_matrix_product
from quantics.runtime.budget import Deadline
from quantics.solvers.construction import build_decomposition
from quantics.solvers.rank_solver import RankSolver
from quantics.solvers.search import graded_search, search_graded_fits
from quantics.solvers.search.partial_fit import PartialFit
from quantics.solvers.search.target import Target
from tests.solvers.search.test_search import BINI, W


def search_gradings(element, field="C", stop_value=0, **options):
    solver = RankSolver(element, **options)
    solver.search(field, "border_rank", Deadline(None), ["flattenings"])
    problem = replace(solver.problem, field=decode_field(field), quantity="border_rank")
    for proof in search_graded_fits(problem):
        problem.add_proof(proof)
        if problem.upper <= stop_value:
            break
    return problem.get_best_proof(AT_MOST)


@pytest.mark.parametrize(
    ("element", "field", "border_rank"), [(BINI, "R", 5), (qu.Form("x^3*y"), "R", 2), (W * "I", "C", 2)]
)
def test_terms_in_e_are_found_where_they_are_needed(element, field, border_rank):
    proof = search_gradings(element, field, border_rank, needs_terms=True)
    assert proof.claim.value == border_rank
    assert build_decomposition(proof).expand().subs(e=0) == proof.claim.subject


def test_an_enclosure_serves_where_rounding_fails(monkeypatch):
    monkeypatch.setattr(graded_search, "recover_exact_terms", lambda *arguments: [])
    proof = search_gradings(qu.Form("x^2*y*z"), "C", 5)
    assert proof.claim.value == 5 and "graded_enclosure" in {step.rule for step in proof.steps()}


def test_the_search_ends_at_the_border_rank():
    assert search_gradings(qu.Tensor("|012> + |120> + |201> - |021> - |102> - |210>")).claim.value == 5


@pytest.mark.parametrize("element", [BINI, qu.Form("x^2*y*z")])
def test_a_step_solves_the_normal_equations(element):
    rng, target = np.random.default_rng(0), Target(element)
    system = target.restrict_equations(rng.random(element.space.dimension) < 0.5).system
    point = rng.standard_normal((system.layout.height, 3, 2)) @ [1, 1j]
    vectors, fit = point[:-1], PartialFit(system, point[-1], Deadline(None))
    jacobian = system.compute_jacobian(point, np.ones(point.shape, bool))[:, : vectors.size]
    gradient = fit.apply_adjoint(fit.compute_residual(vectors), vectors)
    assert np.allclose(gradient.ravel(), jacobian.conj().T @ system.compute_residual(point))
    step = fit._build_solver(vectors, 0.5)(gradient).ravel()
    assert np.allclose(jacobian.conj().T @ jacobian @ step + 0.5 * step, gradient.ravel())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("element", "border_rank"),
    [(build_named_tensor(("determinant_cubic", ())), 17), (build_matrix_product(2, 3, 3), 14)],
)
def test_published_border_ranks_are_reached(element, border_rank):
    assert search_gradings(element, stop_value=border_rank).claim.value == border_rank
