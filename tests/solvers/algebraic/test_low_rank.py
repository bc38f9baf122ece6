from random import Random

import pytest
from flint import fmpq, fmpq_poly

import quantics as qu
from quantics.algebra.numbers import ONE, compute_square_root
from quantics.algebra.reconstruction import MultimodularLifter
from quantics.core.element import build_zero_element
from quantics.core.space import convert_to_space
from quantics.core.terms import RootSum, Term
from quantics.objects.families import sample_decomposition
from quantics.solvers.construction import build_decomposition
from tests.lower_bounds import apply_random_basis_change, compute_bound_proofs


def convert_to_set(terms):
    return {
        str(qu.Decomposition.build_unchecked(terms.frame, [term]).expand().entries) for term in terms.terms()
    }


def find_shortest_decomposition(element):
    lower, upper = compute_bound_proofs(element)
    assert lower.claim.value == upper.claim.value
    return build_decomposition(upper)


def mark_slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "space, rank",
    [
        ("6x6x3", 6), ("10x10x10", 13), ("8x8x8", 12), ("4x4x7", 7), ("3x3x3x3", 7), ("2x2x2x2x2x2", 7),
        ("8^4", 20), ("4^4", 7), ("3^6", 8), ("3^7", 11), ("6^3", 8), ("3^12", 20), ("6^2x6", 8),
        ("2^3x2^3", 4),
        mark_slow("30x30x30", 30), mark_slow("10x10x10", 16), mark_slow("5x5x16", 16),
        mark_slow("5x5x5x5", 20), mark_slow("8^4", 25),
    ],
)  # fmt: skip
def test_known_terms_are_recovered(space, rank):
    planted = sample_decomposition(space, rank, rng=1)
    assert convert_to_set(find_shortest_decomposition(planted.expand())) == convert_to_set(planted)


@pytest.mark.parametrize("space, rank", [("3^5", 7), ("4^3", 5), ("3x4x5", 6), ("2x2x2x3", 4)])
def test_the_general_element_of_an_identifiable_space_is_one_sum_over_roots(space, rank):
    element = qu.random_element(space, rng=2)
    terms = find_shortest_decomposition(element)
    assert (len(terms), len(terms.summands), terms.expand()) == (rank, 1, element)


def test_large_heights_need_several_primes():
    planted = sample_decomposition("4x4x4", 4, size=10**15)
    assert convert_to_set(find_shortest_decomposition(planted.expand())) == convert_to_set(planted)
    heavy = sample_decomposition("4x4x4", 4).expand() * fmpq(3**70, 7**30)
    assert len(find_shortest_decomposition(heavy)) == 4


@pytest.mark.parametrize(
    "number",
    [compute_square_root(-1), compute_square_root(2), compute_square_root(2) + compute_square_root(-1)],
)
@pytest.mark.parametrize("space, rank", [("4x4x4", 4), ("4^3", 5)])
def test_irrational_entries(space, rank, number):
    planted, random = sample_decomposition(space, rank), Random(0)
    terms = [
        Term(ONE, [[x + number * random.randint(-2, 2) for x in v] for v in t.vectors])
        for t in planted.summands
    ]
    assert (
        len(find_shortest_decomposition(qu.Decomposition.build_unchecked(planted.frame, terms).expand()))
        == rank
    )


def test_each_orbit_of_terms_gets_its_own_field():
    random, frame = Random(0), build_zero_element(convert_to_space("6x6x6"))

    def orbit(*coefficients):
        def value():
            return fmpq_poly([random.randint(1, 9) for _ in coefficients[1:]])

        return RootSum.from_weight(
            fmpq_poly(list(coefficients)), value(), [[value() for _ in range(6)] for _ in range(3)]
        )

    tensor = qu.Decomposition.build_unchecked(
        frame, [orbit(-1, 1), orbit(1, 0, 1), orbit(-2, 0, 0, 1)]
    ).expand()
    assert sorted(map(len, find_shortest_decomposition(tensor).summands)) == [1, 2, 3]


def test_terms_that_share_a_vector():
    blocks = qu.Tensor({(i, i, i // 2): 1 for i in range(6)})
    assert len(find_shortest_decomposition(apply_random_basis_change(blocks))) == 6


def test_real_terms_serve_both_fields_and_conjugate_ones_raise_the_real_rank():
    assert [p.claim.value for p in compute_bound_proofs(qu.random_element("4^3", 5), "R")] == [5, 5]
    lower, _ = compute_bound_proofs(
        apply_random_basis_change(
            "(x + I*y)^4 + (x - I*y)^4 + z^4 + (x + y + z)^4 + (x - z)^4 - (2*y + z)^4"
        ),
        "R",
    )
    assert lower.claim.value == 6
    lower, _ = compute_bound_proofs(qu.random_element("3^5", rng=1), "R")
    assert (lower.claim.value, lower.rule) == (8, "unique_and_not_real")


def test_reconstruction_inverts_modular_reduction():
    numbers = [fmpq(-(10**40), 3), compute_square_root(5) / 7 + 10**30]
    lifting, found = MultimodularLifter(numbers), None
    reductions = lifting.generate_reductions()
    while found is None:
        lifting.add(*next(reductions))
        found = lifting.numbers()
    assert found == numbers
