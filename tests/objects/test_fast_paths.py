"""Each quick way to read or expand an element, against its definition."""

from itertools import product
from math import prod

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import quantics as qu
from quantics.algebra.matrices import compute_matrix_rank
from quantics.core.concise import reduce_to_concise
from quantics.core.flattening import build_compact_flattening, build_flattening, collect_flattening_cells
from quantics.core.multilinear import contract_entries, transform_element
from quantics.core.space import generate_sorted_indices
from quantics.core.submatrices import complement_split, sample_indices
from quantics.objects.families import sample_decomposition

spaces = st.sampled_from(["5x4x3", "4^4", "3^2x4", "2x3^3x2^2", "2x2x2x2x2", "6", "3^2"])
seeds = st.integers(0, 999)


def drop_random_entries(space, terms, seed, step):
    element = qu.random_element(space, terms, size=2, rng=seed)
    return element.with_entries(dict(list(element.entries.items())[::step]))


elements = st.builds(
    drop_random_entries, spaces, st.sampled_from([None, 0, 1, 2]), seeds, st.sampled_from([1, 1, 2, 7])
)


@given(elements, seeds)
def test_a_flattening_holds_the_cells_of_each_entry(element, seed):
    space = element.space
    split = [(seed >> 2 * k) % (d + 1) for k, d in enumerate(space.degrees)]
    rows, columns = (
        list(generate_sorted_indices(space.dimensions, s)) for s in (split, complement_split(space, split))
    )
    cells, matrix = collect_flattening_cells(element, split), build_flattening(element, split)
    assert matrix == [[cells.get((row, column), 0) for column in columns] for row in rows]
    compact = build_compact_flattening(element, split)
    assert compute_matrix_rank(compact) == compute_matrix_rank(matrix) and len(compact) == len(
        {row for row, _ in cells}
    )
    assert len(set(sample_indices(space.dimensions, split, 5)) & set(rows)) == min(5, len(rows))


@given(elements)
def test_the_core_has_the_ranks_of_the_flattenings(element):
    reduction, count = reduce_to_concise(element), len(element.space.degrees)
    ranks = [
        max(1, compute_matrix_rank(build_flattening(element, [int(j == k) for j in range(count)])))
        for k in range(count)
    ]
    assert list(reduction.core.space.dimensions) == ranks
    assert transform_element(reduction.core, reduction.embeddings).has_same_entries(element)
    assert transform_element(element, reduction.selections).has_same_entries(reduction.core)


@given(elements)
def test_the_array_holds_every_copy_of_an_entry(element):
    indices = product(*map(range, element.shape))
    assert element.get_array_entries() == {i: element.get_entry(i) for i in indices if element.get_entry(i)}


@given(spaces, seeds)
def test_terms_expand_to_their_products(space, seed):
    terms = sample_decomposition(space, 4, size=1, rng=seed)
    owners = [k for k, d in enumerate(terms.space.degrees) for _ in range(d)]
    total = terms.expand()
    for index in terms.space.generate_indices():
        products = (prod(t.vectors[k][i] for k, i in zip(owners, index, strict=True)) for t in terms.summands)
        assert total.get_entry(index) == sum(products)


@given(spaces, seeds, st.integers(0, 5), st.sampled_from(["any", "selection", "reversal"]))
def test_a_linear_map_sends_terms_to_terms(space, seed, terms, kind):
    decomposition, rng = sample_decomposition(space, terms, size=2, rng=seed), np.random.default_rng(seed)
    matrices = []
    for n in decomposition.space.dimensions:
        units = np.eye(n, dtype=int)
        rows = {
            "any": rng.integers(-1, 2, (rng.integers(1, 6), n)),
            "selection": units[::2],
            "reversal": units[::-1],
        }
        matrices.append([list(map(fmpq, row)) for row in rows[kind].tolist()] if rng.random() < 0.8 else None)
    image = transform_element(decomposition.expand(), matrices)
    assert image.has_same_entries(decomposition.apply_matrices(matrices, image).expand())


@given(seeds, st.sampled_from([1, 5]))
def test_a_contraction_is_numpys(seed, step):
    first, second = (
        drop_random_entries("3x4x5", None, seed, step),
        drop_random_entries("6x4", None, seed, step),
    )
    expected = qu.Tensor(np.tensordot(first.to_numpy(), second.to_numpy(), (1, 1)))
    assert contract_entries(first.entries, 1, second.entries, 1) == expected.entries


@pytest.mark.parametrize("factor", ["I", 2])
def test_a_new_element_does_not_inherit_being_real(factor):
    tensor = qu.Tensor([1, 2])
    assert tensor.is_real and (tensor * factor).is_real == (factor == 2)
