"""The decompositions that need no search."""

import pytest

import quantics as qu
from quantics.solvers import spanning


@pytest.mark.parametrize("space", ["2x25^2", "4^5", "2x3^3"])
@pytest.mark.parametrize("step", [1, 5])
def test_lattice_interpolation_adds_up_to_the_element(space, step, monkeypatch):
    monkeypatch.setattr(spanning, "_polarize_monomials", spanning._interpolate_on_lattice)
    element = qu.random_element(space, size=2, rng=step)
    element = element.with_entries(dict(list(element.entries.items())[::step]))
    terms = qu.Decomposition.build_unchecked(element, spanning.build_spanning_terms(element))
    assert terms.expand() == element and len(terms) <= element.space.dimension


@pytest.mark.parametrize(("space", "max_term_count"), [("40^2", 80), ("24^3", 2 * 24**2 + 24)])
def test_dense_form_in_many_variables_is_polarized_by_fibres(space, max_term_count):
    form = qu.random_element(space, size=3, rng=1)
    terms = qu.Decomposition.build_unchecked(form, spanning.build_spanning_terms(form))
    assert terms.expand() == form and len(terms) <= max_term_count


@pytest.mark.parametrize("text", ["x^2", "x^4*y + sqrt(2)*x^2*y^3 - z^5 + x*y*z^3", "x^3 + 3*x^2*y + y*z^2"])
def test_fibre_polarization_adds_up_to_the_form(text):
    form = qu.Form(text)
    terms = spanning._polarize_fibres(form)
    assert qu.Decomposition.build_unchecked(form, terms).expand() == form
    assert all(any(term.vectors[0]) for term in terms)


def test_terms_of_a_sparse_form_are_sparse():
    """Dense powers would expand to 11,628 entries each."""
    form = qu.Form("x0^4*(" + " + ".join(f"x{k}" for k in range(1, 15)) + ")")
    terms = spanning.build_spanning_terms(form)
    assert max(sum(map(bool, term.vectors[0])) for term in terms) == 2
    assert qu.Decomposition.build_unchecked(form, terms).expand() == form
