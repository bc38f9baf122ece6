import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import quantics as qu
from quantics.core.document import decode_object, encode_object
from quantics.core.squeezing import unsqueeze_terms
from quantics.core.trimming import reindex_terms
from quantics.objects.families import sample_decomposition, sample_invertible_matrix

PAPER = [[[-1, 0], [0, 1]], [[0, 1], [1, 0]]]
seeds = st.integers(0, 999)
spaces = st.sampled_from(["2x3x2", "3^3", "2^6", "2x3^2", "2^2x2^3", "3x3", "4", "1x2x2"])


def test_eq_3_in_both_directions():
    f, T = qu.Form("3*x*y^2 - x^3"), qu.Tensor(PAPER)
    assert f.tensor() == T and T.form() == f
    assert qu.Form("x*y*z").tensor()[2, 0, 1] * 6 == 1


def test_a_high_degree_builds_no_array():
    f = qu.Form("(x + 2*y)^200 + x^200")
    assert len(f.entries) == 201
    with pytest.raises(qu.InputError, match="past the limit"):
        f.to_numpy()


def test_the_papers_two_decompositions():
    real = qu.Decomposition([[[1, 1, 1], [1, -1, 0]]], ["1/2", "1/2", -2], degrees=[3])
    imaginary = qu.Decomposition([[["-I", "I"], [1, 1]]], ["I/2", "-I/2"], degrees=[3])
    assert real.expand().tensor() == imaginary.expand().tensor() == qu.Tensor(PAPER)
    assert real.is_real and not imaginary.is_real


def test_products_agree_with_numpy(rng):
    a, b, m = (rng.integers(-5, 6, shape) for shape in [(2, 3, 4), (3, 3, 2), (5, 3)])
    A = qu.Tensor(a)
    assert A.outer(m) == qu.Tensor(np.multiply.outer(a, m))
    assert A.kronecker(b) == qu.Tensor(np.kron(a, b))
    assert A.mode_product(b, 1) == qu.Tensor(np.tensordot(a, b, (1, 1)))
    assert A.transform(None, m, None) == qu.Tensor(np.einsum("ijk,lj->ilk", a, m))
    assert A.flattening(1) == qu.Tensor(a.transpose(1, 0, 2).reshape(3, 8))
    assert A([1, 2], None, [1, 0, 0, 3]) == qu.Tensor(np.einsum("ijk,i,k", a, [1, 2], [1, 0, 0, 3]))
    assert A.direct_sum(b).to_numpy()[2:, 3:, 4:].tolist() == b.tolist()


def test_matrix_multiplication_multiplies(rng):
    a, b = rng.integers(-9, 9, (2, 3)), rng.integers(-9, 9, (3, 4))
    assert qu.matrix_multiplication(2, 3, 4)(a.ravel(), b.ravel()) == qu.Tensor((a @ b).T.ravel())


def test_forms_agree_with_sympy():
    x, y, z = sympy.symbols("x y z")
    p = (x - 2 * y) ** 3 + sympy.sqrt(2) * x * y * z
    f = qu.Form(p)
    assert qu.Form(sympy.Poly(p, x, y, z)) == f
    assert f * f - f**2 == f * f * 0
    assert f.substitute(x="y + z") == qu.Form(p.subs(x, y + z))
    assert f.substitute([[1, 1, 0], [0, 2, 0], [0, 0, 1]]) == qu.Form(
        p.subs({x: x + y, y: 2 * y}, simultaneous=True)
    )
    assert f.derivative("x*y") == qu.Form(p.diff(x, y))
    assert len(f.apolar(2)) == 3 and not any(f.derivative(g) for g in f.apolar(2))


def test_parameters_pass_through():
    hesse = qu.Form("x^3 + y^3 + z^3 + t*x*y*z", variables="x y z")
    assert hesse.parameters == ("t",)
    assert hesse.tensor().kronecker(hesse).subs(t=2) == hesse.subs(t=2).tensor().kronecker(hesse.subs(t=2))
    assert hesse.catalecticant(1).to_sympy().free_symbols == {sympy.Symbol("t")}
    with pytest.raises(qu.InputError, match="subs"):
        hesse.to_numpy()


@given(spaces, st.integers(0, 3), seeds)
def test_terms_add_up_as_in_floating_point(space, count, seed):
    terms = sample_decomposition(space, count, rng=seed)
    weights, factors = terms.numeric()
    total = np.zeros(terms.frame.shape)
    for k, weight in enumerate(weights):
        total = total + weight * np.prod(np.broadcast_arrays(*np.ix_(*(f[:, k] for f in factors))), axis=0)
    assert np.allclose(total, terms.expand().to_numpy())


@given(spaces, seeds)
def test_objects_survive_json_and_pickle(space, seed):
    element = qu.random_element(space, rng=seed) * "1 - cbrt(2)*t"
    assert decode_object(encode_object(element)) == pickle.loads(pickle.dumps(element)) == element


@given(seeds)
def test_the_concise_space_is_found_after_a_change_of_basis(seed):
    f = qu.Form("x^2*y", "x y z w").substitute(sample_invertible_matrix(4, rng=seed))
    core, matrix = f.concise()
    assert len(core.variables) == 2 and core.substitute(matrix).entries == f.entries
    tensor, matrices = f.tensor().concise()
    assert tensor.shape == (2, 2, 2) and tensor.transform(*matrices) == f.tensor()


def test_large_integers_do_not_wrap():
    big = qu.Tensor(np.array([[2**62, 1]]))
    assert (big * 8)[0, 0] == 2**65 and (big * 8).to_numpy().dtype == float


def test_tied_indices_keep_their_places():
    array = np.einsum("i,j,k->ijk", [1, 2], [1, 0, 5], [1, 2])
    tied = qu.Tensor(array).tied([(0, 2)])
    assert str(tied.space) == "2^2x3" and np.array_equal(tied.to_numpy(), array)
    with pytest.raises(qu.InputError, match=r"not symmetric.*entry"):
        qu.Tensor([[1, 2], [3, 4]]).tied(True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [3]], "ragged"),
        ([], "at least one"),
        (5, "at least one index"),
        ([[1, None]], r"entry \[0, 1\]"),
        (np.array([1, np.nan]), r"entry \[1\].*finite"),
    ],
)
def test_bad_arrays(data, message):
    with pytest.raises(qu.InputError, match=message):
        qu.Tensor(data)


def test_sums_over_roots_in_sympy_and_to_many_digits():
    f = qu.Form("x^5 + 3*x^4*y - x^2*y^3 + 7*y^5")
    terms = qu.decompose(f)
    assert abs(sympy.N(terms.to_sympy().subs({"x": 2, "y": 3}), 20) - int(f(2, 3))) < 1e-10
    weights, factors = terms.numeric(digits=60)
    import mpmath

    with mpmath.workdps(60):
        assert abs(sum(w * factors[0][1, k] ** 5 for k, w in enumerate(weights)) - 7) < 1e-55


def test_every_derived_decomposition_keeps_its_finite_field():
    terms = qu.Decomposition([[[1, 1], [1, 0]]] * 3, field="GF(2)")
    assert terms.expand()[0, 0, 0] == 0
    same_terms = [
        terms.subs({}),
        terms.untie_indices(),
        terms.apply_matrices([None] * 3, terms.frame),
        terms + terms + terms,
        unsqueeze_terms(terms, terms.frame),
        reindex_terms(terms, terms.expand(), terms.expand()),
    ]
    assert all(other.field == "GF(2)" and other.expand() == terms.expand() for other in same_terms)


def test_product_of_forms_has_the_sum_of_the_degrees():
    assert (0 * qu.Form("x^2") * qu.Form("y")).degree == 3
    with pytest.raises(qu.InputError, match="t cannot be both a variable and a parameter"):
        qu.Form("t*x^2", "x y") * qu.Form("t")
    with pytest.raises(qu.InputError, match="the degree"):
        qu.Form("x^2000") * "x"


@pytest.mark.parametrize("space", ["3^5", "2^3x3^2", "3x2^4"])
def test_expanded_array_has_the_entry_of_each_sorted_index(space):
    element = qu.random_element(space, rng=1)
    array = qu.Tensor(element)
    assert all(array[index] == element.get_entry(index) for index in array.space.generate_indices())


@pytest.mark.parametrize(
    "text", ["|001> + |010>", "|012> + |120> + |201>", "|0011> + |0110> + |1100> + |1001>", "|001>", "|01>"]
)
def test_array_that_only_a_subgroup_fixes_is_not_symmetric(text):
    array = qu.Tensor(text)
    assert not qu.Tensor(text, shape=[max(array.shape)] * array.order).is_symmetric
