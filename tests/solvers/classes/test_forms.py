from itertools import combinations
from random import Random

import pytest

import quantics as qu
from quantics.algebra.numbers import ONE
from quantics.checker.rules.classes.monomials import count_complex_terms, count_real_terms
from quantics.checker.rules.classes.multilinear import count_sign_vectors
from quantics.objects.decomposition import Decomposition
from quantics.runtime.budget import Deadline
from quantics.solvers.classes.elementary_symmetric import build_signed_terms
from quantics.solvers.classes.monomials import build_grid_terms
from quantics.solvers.rank_solver import RankSolver
from tests.classes import apply_random_basis_change, compute_class_bounds


def build_elementary_symmetric(n, d):
    return qu.Form(" + ".join("*".join(f"x{k}" for k in chosen) for chosen in combinations(range(n), d)))


@pytest.mark.parametrize(
    ("text", "complex_rank", "real_bounds"),
    [
        ("x y z^2", 6, (6, 6)),
        ("w x y z", 8, (8, 8)),
        ("-3 x y^2 z^3", 12, (12, 12)),
        ("x^2 y^2 z^2", 9, (11, 13)),
        ("x^2 y^2 z^3", 12, (13, 17)),
        ("(x^2 - 2y^2) z^2", 6, (6, 6)),
        ("(x^2 - 2y^2)(z^2 - 3w^2)", 8, (8, 8)),
        ("sqrt(2) x (y + sqrt(2) z) z^2", 6, (6, 6)),
    ],
)
def test_products_of_independent_linear_forms(text, complex_rank, real_bounds):
    for form in (qu.Form(text), apply_random_basis_change(qu.Form(text), extra=1)):
        assert compute_class_bounds(form) == (complex_rank, complex_rank)
        assert compute_class_bounds(form, "R") == real_bounds


def test_conjugate_factors_count_over_c_only():
    form = apply_random_basis_change(qu.Form("(x^2 + y^2) z^2"))
    assert compute_class_bounds(form) == (6, 6)
    assert compute_class_bounds(form, "R")[1] > 6


def test_dependent_linear_forms_are_no_monomial():
    lower, upper = compute_class_bounds(apply_random_basis_change(qu.Form("x y z (x + y + z)")))
    assert lower <= 6 < upper


@pytest.mark.parametrize("exponents", [(1, 1), (2, 2), (3, 4), (1, 4, 5), (2, 3, 4), (3, 3, 3), (2, 2, 2, 2)])
def test_grids_have_the_counted_number_of_terms(exponents):
    form = qu.Form("5 " + " ".join(f"x{k}^{a}" for k, a in enumerate(exponents)))
    for field, count in (("C", count_complex_terms), ("R", count_real_terms)):
        terms = Decomposition.build_unchecked(form, build_grid_terms(form, field))
        assert terms.expand() == form and len(terms) == count(exponents) and (field == "C" or terms.is_real)


def test_sums_of_coprime_monomials():
    assert compute_class_bounds(qu.Form("x^2 y + 2 u v w - z^3"), "R") == (8, 8)
    assert compute_class_bounds(qu.Form("x^2 y^2 + z^3 w")) == (7, 7)
    assert compute_class_bounds(qu.Form("x^2 y^2 + z^3 w"), "R") == (7, 8)
    assert compute_class_bounds(qu.Form("x^2 y + z^2 w"), "R", "border_rank") == (4, 4)


@pytest.mark.parametrize(("text", "value"), [("x y z^2", 4), ("x^2 y^2 z^2", 9), ("w x y z^3", 8)])
def test_border_ranks_of_monomials(text, value):
    assert compute_class_bounds(apply_random_basis_change(qu.Form(text)), "R", "border_rank") == (
        value,
        value,
    )


@pytest.mark.parametrize(
    ("text", "complex_rank", "real_rank", "border"),
    [
        ("z(a^2 + b^2 + c^2)", 6, 7, 5),
        ("z(a^2 + b^2 - c^2)", 6, 6, 5),
        ("z(a^2 + 2b^2 + c^2 + z^2/100)", 6, 6, 5),
        ("z(a^2 + b^2 + c^2 - z^2)", 6, 7, 5),
        ("z(a b + c d + z^2)", 8, 8, 6),
        ("z(a^2 + b^2 + c^2) + z^2 y", 9, 9, 5),
        ("z(a^2 - sqrt(2) b^2 + z y)", 7, 7, 4),
    ],
)
def test_reducible_cubics(text, complex_rank, real_rank, border):
    for form in (qu.Form(text), apply_random_basis_change(qu.Form(text), extra=1)):
        assert compute_class_bounds(form) == (complex_rank, complex_rank)
        assert compute_class_bounds(form, "R") == (real_rank, real_rank)
        assert compute_class_bounds(form, "R", "border_rank")[1] == border


@pytest.mark.parametrize(("n", "d"), [(4, 3), (7, 3), (5, 4), (6, 4), (6, 5), (7, 5), (7, 6)])
def test_lees_identity(n, d):
    form = build_elementary_symmetric(n, d) * 3
    terms = Decomposition.build_unchecked(form, build_signed_terms(form))
    assert terms.expand() == form and len(terms) == count_sign_vectors(n, d)


def test_elementary_symmetric_forms():
    assert compute_class_bounds(build_elementary_symmetric(6, 3).substitute(x0="2 x0", x3="-x3"), "R") == (
        7,
        7,
    )
    assert compute_class_bounds(
        apply_random_basis_change(build_elementary_symmetric(5, 4), extra=1), "R"
    ) == (10, 16)
    assert compute_class_bounds(apply_random_basis_change(build_elementary_symmetric(6, 5)), "R") == (22, 22)


def test_another_multilinear_form_is_not_classified_as_elementary_symmetric():
    assert compute_class_bounds(build_elementary_symmetric(5, 3) + "x0 x1 x2")[1] > 6


@pytest.mark.parametrize(
    ("form", "rank"),
    [
        (qu.Form(" ".join(f"x{k}" for k in range(30))), 2**29),
        (build_elementary_symmetric(12, 5), 79),
        (qu.Form("x^99 y + z^50 w^50"), 151),
    ],
    ids=["monomial", "elementary", "coprime"],
)
def test_large_sparse_forms_are_never_expanded(form, rank):
    question = RankSolver(form)
    question.search("C", "rank", Deadline(None), ["classes.sparse"])
    assert (question.problem.lower, question.problem.upper) == (rank, rank)


@pytest.mark.slow
@pytest.mark.parametrize("space", ["4^3", "3^4", "5^3", "3^5", "5^4"])
def test_forms_with_few_monomials_get_consistent_bounds(space):
    frame = qu.random_element(space)
    for seed in range(12):
        random = Random(seed)
        chosen = random.sample(list(frame.space.generate_indices()), random.randint(1, 3))
        form = frame.with_entries({index: ONE * random.choice([1, -1, 2]) for index in chosen})
        found = [
            compute_class_bounds(f, field)
            for field in "CR"
            for f in (form, apply_random_basis_change(form, seed))
        ]
        assert max(found[0][0], found[1][0]) <= min(upper for _, upper in found)
        assert max(found[2][0], found[3][0]) <= min(found[2][1], found[3][1])
