import numpy as np
import pytest

from quantics.numeric.tucker import compute_leading_vectors, compute_numerical_rank
from tests.mixtures import draw_unitary


def build_wide_matrix(singular_values, field, rng):
    size = len(singular_values)
    return draw_unitary(size, field, rng) * singular_values @ draw_unitary(5 * size, field, rng)[:size]


@pytest.mark.parametrize("field", "RC")
@pytest.mark.parametrize("small_value", [0, 1e-14, 1e-12, 1e-9, 1e-6, 1e-3])
def test_small_singular_values_are_resolved_beside_zeros(small_value, field, rng):
    expected = [1, 0.5, 0.4, small_value, 0, 0]
    matrix = build_wide_matrix(expected, field, rng)
    vectors = compute_leading_vectors(matrix, 6)
    assert np.allclose(np.linalg.norm(vectors.conj().T @ matrix, axis=1), expected, rtol=1e-9, atol=3e-15)


@pytest.mark.parametrize("field", "RC")
@pytest.mark.parametrize("tolerance", [1e-12, 1e-7, 1e-3, 0.5])
def test_rank_changes_where_the_least_singular_value_meets_the_tolerance(tolerance, field, rng):
    matrices = (build_wide_matrix([1, 0.9, 0.8, ratio * tolerance], field, rng) for ratio in (0.99, 1.01))
    assert [compute_numerical_rank(matrix, tolerance) for matrix in matrices] == [3, 4]
