import pytest

from quantics.core.standard_tensors import build_matrix_product
from quantics.objects.decomposition import Decomposition
from quantics.solvers.structure.formulas import generate_aggregation_terms


@pytest.mark.parametrize(
    ("sizes", "term_count"), [((3, 2, 2), 10), ((2, 3, 2), 10), ((3, 3, 3), 21), ((4, 4, 3), 36)]
)
def test_aggregation_terms_tend_to_the_product(sizes, term_count):
    product = build_matrix_product(*sizes)
    terms = Decomposition.build_unchecked(product, generate_aggregation_terms(sizes))
    assert len(terms) == term_count and terms.expand().subs(e=0) == product


def test_other_sizes_have_no_aggregation_terms():
    assert not list(generate_aggregation_terms((2, 3, 3)))
