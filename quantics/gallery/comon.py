"""Symmetric tensors whose rank is below their symmetric rank. docs/theorems.md explains each."""

from itertools import combinations_with_replacement

from quantics.algebra.numbers import ONE
from quantics.algebra.polynomials import sum_by_key
from quantics.core.space import Space
from quantics.objects.form import Form

# Nine vectors w in five coordinates, with weights for which the sum of the squares is a^2 - c^2.
_WEIGHTED_VECTORS = (
    *((1, (1, -1, 2, -3, -1)), (1, (1, -1, 2, -1, -3)), (-2, (1, -1, 2, -1, -1))),
    *((1, (0, 1, 0, -2, 0)), (1, (0, 1, 0, 0, -2)), (-2, (0, 1, 0, 0, 0))),
    *((-2, (0, 0, 1, -2, 0)), (-2, (0, 0, 1, 0, -2)), (4, (0, 0, 1, 0, 0))),
)
_A, _C = (1, 0, 0, -2, -2), (1, 0, 0, 0, 0)


def build_lovitz_cubic() -> Form:
    """Return Lovitz's cubic in 27 variables: a1^3 + a2^3 + c^3, plus 3 w^2 e for 18 weighted w and new e.

    The two copies of each vector share coordinate 0, and take the coordinates 1..4 and 5..8.
    """

    def embed_vector(vector: tuple[int, ...], copy: int) -> tuple[int, ...]:
        return vector[0], *[0] * (4 * copy), *vector[1:], *[0] * (4 - 4 * copy)

    cubes = [
        ((i, j, k), ONE * v[i] * v[j] * v[k])
        for v in (embed_vector(_A, 0), embed_vector(_A, 1), embed_vector(_C, 0))
        for i, j, k in combinations_with_replacement(range(9), 3)
    ]
    vectors = [(weight, embed_vector(w, copy)) for copy in (0, 1) for weight, w in _WEIGHTED_VECTORS]
    squares = [
        ((i, j, k), ONE * weight * w[i] * w[j])
        for k, (weight, w) in enumerate(vectors, 9)
        for i, j in combinations_with_replacement(range(9), 2)
    ]
    return Form.build_unchecked(Space((27,), (3,)), sum_by_key(cubes + squares))


def build_hankel_form(side: int, order: int, index_sum: int) -> Form:
    """Return the form whose array is 1 where the indices add up to `index_sum`, and 0 elsewhere."""
    space = Space((side,), (order,))
    return Form.build_unchecked(
        space, {index: ONE for index in space.generate_indices() if sum(index) == index_sum}
    )
