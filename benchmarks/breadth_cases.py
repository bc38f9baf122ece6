"""The calls that breadth.py times, as Python text, and the inputs that they use.

A setup runs with `n` set to the usual size and then to the large one. `S` is the time limit, `seed` draws the
input, and a call that starts with `quantics` is a command.
"""

# A case is a row of a table, and reads best on one line.
# ruff: noqa: E501

import itertools
from dataclasses import dataclass

import numpy as np

import quantics as qu
from quantics.objects.families import sample_decomposition


@dataclass(frozen=True)
class Case:
    name: str
    setup: str
    call: str
    sizes: tuple[int, int]
    peer: str = ""
    # The factor by which the call must be faster than its peer, at each size.
    min_speedups: tuple[int, int] = (2, 2)

    @property
    def is_limited(self):
        return "seconds=S" in self.call or "--seconds" in self.call


class Inputs:
    """Random inputs. Each public method is a name that a setup may use."""

    def __init__(self, seed):
        self.seed, self.rng = seed, np.random.default_rng(seed)

    def integers(self, *shape):
        return self.rng.integers(-9, 10, shape)

    def gaussian(self, *shape):
        return self.rng.standard_normal(shape)

    def planted(self, shape, terms, noise=0.0):
        operands = [x for k, n in enumerate(shape) for x in (self.gaussian(n, terms), [k, len(shape)])]
        return np.einsum(*operands, range(len(shape)), optimize=True) + noise * self.gaussian(*shape)

    def element(self, space, rank=None):
        return qu.random_element(space, rank, rng=self.seed)

    def terms(self, space, count):
        return sample_decomposition(space, count, rng=self.seed)

    def sparse(self, side, count):
        return qu.Tensor(dict.fromkeys(map(tuple, self.rng.integers(side, size=(count, 3)).tolist()), 1))

    def mixed(self, channels, samples):
        return self.rng.uniform(-1, 1, (samples, channels)) @ self.gaussian(channels, channels)

    def irrational(self, degree, *shape):
        """Entries in a number field of this degree."""
        root = qu.Tensor([f"2^(1/{degree})"])[0]
        indices = itertools.product(*map(range, shape))
        return qu.Tensor(
            {i: sum(int(c) * root**k for k, c in enumerate(self.integers(degree))) for i in indices}
        )


def build_rank_case(name, subject, sizes, function="rank", options=""):
    return Case(f"{function}, {name}", f"x = {subject}", f"repr(qu.{function}(x, {options}seconds=S))", sizes)


CUBE, TERNARY = "T = qu.Tensor(integers(n, n, n))", "f = element(f'3^{n}')"
IN_SYMPY = f"{TERNARY}; import sympy; g = f.to_sympy(); x, y, z = sympy.symbols('x y z')"
PLANTED = "d = terms((n, n, n), n)"
ANSWER = "r = qu.rank(element((n, n, n), n), seconds=None)"
SCHEME = "d = qu.decompose(qu.matrix_multiplication(n, n, n), 'GF(2)', seconds=0)"
NOISY = "A = planted((n, n, n), 5, 0.01)"
MATRIX = "A = integers(n, n // 2) @ integers(n // 2, n); import sympy"

# fmt: off
OBJECTS = [
    Case("Space", "", "qu.Space((3,) * n).dimension", (3, 300)),
    Case("Tensor, n^3 from NumPy", "A = integers(n, n, n); import sympy", "qu.Tensor(A)", (4, 60), "sympy.Array(A)"),
    Case("Tensor, n^3 from lists", "A = integers(n, n, n).tolist(); import sympy", "qu.Tensor(A)", (4, 60), "sympy.Array(A)"),
    Case("Tensor, n^3 from halves", "A = integers(n, n, n) / 2", "qu.Tensor(A)", (4, 60)),
    Case("Tensor, n qubits from kets", "text = str(element((2,) * n))", "qu.Tensor(text)", (3, 13)),
    Case("Tensor, n^3 from NumPy, then an entry", "A = integers(n, n, n); import sympy", "qu.Tensor(A)[1, 2, 3]", (4, 60), "sympy.Array(A)[1, 2, 3]"),
    Case("Tensor.to_numpy, n^3", CUBE, "T.to_numpy()", (4, 60)),
    Case("Tensor.to_sympy, n^3", f"{CUBE}; import sympy", "T.to_sympy()", (4, 40)),
    Case("Tensor sum, n^3", f"{CUBE}; B = T.to_sympy()", "T + T", (4, 40), "B + B"),
    Case("Tensor.transform, n^3", f"{CUBE}; M = integers(n, n)", "T.transform(M, M, M)", (4, 40)),
    Case("Tensor.mode_product, n^3", f"{CUBE}; M = integers(n, n); A, B = np.array(T).astype(object), M.astype(object)", "T.mode_product(M, 1, 0)", (4, 40), "np.tensordot(A, B, (1, 0))"),
    Case("Tensor.kronecker, n^3", CUBE, "T.kronecker(T)", (2, 8)),
    Case("Tensor.transpose, n^3", f"{CUBE}; B = T.to_sympy(); import sympy", "T.transpose()", (4, 40), "sympy.permutedims(B, (2, 1, 0))"),
    Case("Tensor.flattening, n^3", CUBE, "T.flattening(1)", (4, 40)),
    Case("Tensor.concise, n^3", "T = element((n, n, n), n // 2)", "T.concise()", (4, 40)),
    Case("Tensor.form, n^3", "T = element(f'{n}^3').tensor()", "T.form()", (4, 40)),
    Case("Tensor printed, n^3", CUBE, "repr(T), T._repr_latex_(), str(T)", (4, 40)),
    # On 15 terms, the tokenizer and Lark's parser alone take half of SymPy's time.
    Case("Form, parsed, degree n", f"{IN_SYMPY}; text = str(f)", "qu.Form(text)", (4, 40), "sympy.sympify(text)", (1, 2)),
    Case("Form, expanded, degree n", "import sympy; text = f'(x + 2*y - 3*z + w)^{n}'", "qu.Form(text)", (3, 30), "sympy.Poly(text)"),
    Case("Form, from SymPy, degree n", IN_SYMPY, "qu.Form(g)", (4, 40), "sympy.Poly(g)"),
    Case("Form.to_sympy, degree n", f"{IN_SYMPY}; p = sympy.Poly(g)", "f.to_sympy()", (4, 40), "p.as_expr()"),
    # On 15 terms, SymPy's dense product ties with the conversions to FLINT and back.
    Case("Form product, degree n", f"{IN_SYMPY}; p = sympy.Poly(g)", "f * f", (4, 20), "p * p", (1, 2)),
    Case("Form.substitute, degree n", IN_SYMPY, "f.substitute([[1, 2, 0], [0, 1, 3], [1, 0, 1]])", (3, 12), "g.xreplace({x: x + 2*y, y: y + 3*z, z: x + z}).expand()"),
    Case("Form.substitute, n^4", "f = element(f'{n}^4'); M = integers(n, n)", "f.substitute(M)", (3, 15)),
    Case("Form.subs, degree n", f"{IN_SYMPY}; t = sympy.Symbol('t'); h = f + f * t; g = h.to_sympy()", "h.subs(t=2)", (4, 40), "g.xreplace({t: 2})"),
    Case("Form at a point, degree n", IN_SYMPY, "f(1, 2, 3)", (4, 40), "g.xreplace({x: 1, y: 2, z: 3})"),
    Case("Form.derivative, degree n", IN_SYMPY, "f.derivative('x*y')", (4, 40), "g.diff(x, y)"),
    Case("Form.catalecticant, degree n", TERNARY, "f.catalecticant()", (4, 40)),
    Case("Form.apolar, degree n", TERNARY, "f.apolar(n // 2 + 1)", (4, 24)),
    Case("Form.tensor, n^4", "f = element(f'{n}^4')", "f.tensor()", (3, 20)),
    Case("Form printed, degree n", IN_SYMPY, "str(f)", (4, 40), "str(g)"),
    Case("Decomposition, n terms in n^3", "M = integers(n, n)", "qu.Decomposition([M, M, M])", (4, 100)),
    Case("Decomposition.expand, n terms in n^3", PLANTED, "d.expand()", (4, 60)),
    Case("Decomposition.expand, n powers of degree n", "d = terms(f'3^{n}', n)", "d.expand()", (4, 60)),
    Case("Decomposition.numeric, n terms in n^3", PLANTED, "d.numeric()", (4, 100)),
    Case("Decomposition.numeric, binary degree n", "d = qu.decompose(element(f'2^{n}'))", "d.numeric()", (7, 101)),
    Case("Decomposition.to_sympy, n terms in n^3", f"{PLANTED}; import sympy", "d.to_sympy()", (4, 100)),
    Case("Decomposition printed, n terms in n^3", PLANTED, "str(d), d._repr_latex_()", (4, 100)),
    Case("matrix_multiplication", "", "qu.matrix_multiplication(n, n, n)", (3, 60)),
    Case("random_element, n^3", "", "element((n, n, n))", (4, 60)),
]

QUESTIONS = [
    build_rank_case("dense n^3", "integers(n, n, n)", (3, 50)),
    build_rank_case("dense n^3, huge", "integers(n, n, n)", (10, 100)),
    build_rank_case("n terms in n^3", "element((n, n, n), n)", (4, 40)),
    build_rank_case("n/2 terms in n^3", "element((n, n, n), n // 2)", (6, 70)),
    build_rank_case("n qubits", "integers(*[2] * n)", (4, 12)),
    build_rank_case("n qubits, huge", "integers(*[2] * n)", (8, 18)),
    build_rank_case("W state of n qubits", "qu.Tensor({tuple(int(i == k) for i in range(n)): 1 for k in range(n)})", (3, 20)),
    build_rank_case("sparse, 5n entries in n^3", "sparse(n, 5 * n)", (10, 2000)),
    build_rank_case("sparse, 5n entries in n x n", "qu.Tensor(dict.fromkeys((index[:2] for index in sparse(n, 5 * n).entries), 1))", (30, 3000)),
    build_rank_case("matrix product", "qu.matrix_multiplication(n, n, n)", (2, 20)),
    build_rank_case("determinant of size n", "qu.gallery.determinant(n)", (3, 7)),
    build_rank_case("GHZ state of n qubits", "qu.gallery.ghz_state(n)", (3, 1000)),
    build_rank_case("sparse cubic in n variables", "qu.Form('+'.join(f'x{k}*x{k + 1}*x{k + 2}' for k in range(n - 2)))", (5, 300)),
    build_rank_case("6^3 with n digits", "qu.random_element((6, 6, 6), size=10**n, rng=seed)", (1, 300)),
    build_rank_case("pencil n x n x 2", "integers(n, n, 2)", (5, 100), options="'R', "),
    build_rank_case("n x n matrix", "integers(n, n)", (10, 500)),
    Case("rank, n x n of rank n/2", MATRIX, "qu.rank(A, seconds=S)", (10, 100), "sympy.Matrix(A).to_DM().rank()"),
    build_rank_case("n x n of rank n/2, huge", "integers(n, n // 2) @ integers(n // 2, n)", (10, 500)),
    build_rank_case("quadratic form in n variables", "element(f'{n}^2')", (5, 500)),
    build_rank_case("ternary form of degree n", "element(f'3^{n}')", (4, 60)),
    build_rank_case("cubic in n variables", "element(f'{n}^3')", (4, 40)),
    build_rank_case("binary form of degree n", "element(f'2^{n}')", (10, 1000)),
    build_rank_case("real binary form of degree n", "element(f'2^{n}')", (6, 200), options="'R', "),
    build_rank_case("binary, a parameter, degree n", "element(f'2^{n}') + qu.Form(f'x^{n} + (x + y)^{n}') * 't'", (4, 30)),
    build_rank_case("real septic, a parameter", "qu.Form(f'x*y*(x + y)*(x - y)*(x + {n}*y)*(x^2 + t*y^2)', 'x y')", (2, 20), options="'R', "),
    build_rank_case("n x n over a field of degree n", "irrational(n, n, n - 1).mode_product(irrational(n, n - 1, n), 1, 0)", (3, 14)),
    build_rank_case("n x n x 2 over a field of degree n", "irrational(n, n, n, 2)", (3, 10)),
    build_rank_case("dense n^3", "integers(n, n, n)", (3, 30), "border_rank"),
    build_rank_case("quartic in n variables", "element(f'{n}^4')", (3, 15), "border_rank"),
    build_rank_case("dense n^3", "integers(n, n, n)", (3, 30), "decompose"),
    build_rank_case("ternary form of degree n", "element(f'3^{n}')", (4, 30), "decompose"),
    build_rank_case("binary form of degree n", "element(f'2^{n}')", (10, 300), "decompose"),
    build_rank_case("quadratic form in n variables", "element(f'{n}^2')", (5, 200), "decompose"),
    build_rank_case("n terms in n^3", "terms((n, n, n), n)", (4, 60), "is_unique"),
    build_rank_case("0.3n binary powers of degree n", "terms(f'2^{n}', 3 * n // 10)", (10, 1000), "is_unique"),
    build_rank_case("dense n^3", "integers(n, n, n)", (3, 30), "is_unique"),
    build_rank_case("n x 2n matrix", "integers(n, 2 * n)", (3, 300), "is_unique"),
    build_rank_case("cubic in n variables", "element(f'{n}^3')", (3, 30), "compare_ranks"),
    build_rank_case("degree n in 5 variables", "element(f'5^{n}')", (3, 8), "compare_ranks"),
    Case("canonical_form, n digits", "f = qu.random_element('3^3', size=10**n, rng=seed)", "repr(qu.canonical_form(f))", (1, 4)),
    Case("certificate.save, n terms in n^3", ANSWER, "r.certificate.save('p.json')", (4, 30)),
    Case("verify, a certificate of n terms in n^3", f"{ANSWER}; r.certificate.save('p.json')", "repr(qu.verify('p.json', seconds=S))", (4, 30)),
    Case("verify, n terms in n^3", f"{PLANTED}; T = d.expand()", "repr(qu.verify(d, T, seconds=S))", (4, 50)),
    Case("save and load, exact n^3", CUBE, "qu.save(T, 't.json'), qu.load('t.json')", (4, 50)),
    Case("save and load, floats n^3", "A = gaussian(n, n, n)", "qu.save(A, 't.tns'), qu.load('t.tns')", (4, 50)),
    Case("generic_rank, n^3", "", "repr(qu.generic_rank((n, n + 1, n + 3), seconds=S))", (4, 400)),
    Case("generic_rank, computed, n^4", "", "repr(qu.generic_rank((n, n, n + 1, n + 2), recompute=True, seconds=S))", (3, 30)),
    Case("generic_rank, computed, ternary degree n", "", "repr(qu.generic_rank(f'3^{n}', recompute=True, seconds=S))", (5, 100)),
    Case("secant_dimension, n^2 x n^3", "", "repr(qu.secant_dimension(f'{n}^2x{n}^3', n * n, seconds=S))", (3, 15)),
    Case("secant_defects, n x n x n^2", "", "repr(qu.secant_defects((n, n, n * n), seconds=S))", (3, 30)),
    Case("identifiable, n^3", "", "repr(qu.identifiable((n, n, n), n * n // 4, seconds=S))", (4, 40)),
    Case("typical_ranks, n^3", "", "repr(qu.typical_ranks((n, n, n), seconds=S))", (3, 30)),
    Case("maximal_rank, n^3", "", "repr(qu.maximal_rank((n, n, n), seconds=S))", (3, 30)),
    Case("sample_ranks, n samples", "", "repr(qu.sample_ranks((3, 3, 2), n, seconds=S))", (100, 100_000)),
    build_rank_case("n^3 over GF(2)", "integers(n, n, n)", (3, 30), options="'GF(2)', "),
    build_rank_case("n^3 over Q", "integers(n, n, n)", (3, 30), options="'Q', "),
    Case("count_tensors_by_rank, n qubits", "", "repr(qu.count_tensors_by_rank((2,) * n, 'GF(2)'))", (3, 4)),
    Case("compute_apolar_ideal, quartic in n variables", "f = element(f'{n}^4')", "repr(qu.compute_apolar_ideal(f))", (3, 7)),
    Case("find_apolar_scheme, ternary degree n", TERNARY, "repr(qu.find_apolar_scheme(f, seconds=S))", (4, 20)),
    Case("compute_symmetry_algebra, n^3", CUBE, "repr(qu.compute_symmetry_algebra(T))", (3, 15)),
    Case("lift_decomposition, n x n matrices", SCHEME, "repr(qu.lift_decomposition(d))", (2, 4)),
    Case("format_scheme and count_additions, n x n matrices", SCHEME, "qu.format_scheme(d), qu.count_additions(d)", (2, 4)),
    *(
        Case(f"{name}, n^3", f"{CUBE}; U = T.transform(*integers(3, n, n))", f"repr(qu.{name}(T, U, seconds=S))", (3, 12))
        for name in ("find_isomorphism", "find_restriction", "find_degeneration")
    ),
    Case("gallery, permanent of size n", "", "repr(qu.gallery.permanent(n))", (3, 7)),
    Case("table, n^2 cells", "", "repr(qu.table(qu.generic_rank, f'2..{n}x2..{n}x5', workers=1))", (4, 20)),
]

FLOATING = [
    Case("fit, 5 terms in n^3", NOISY, "repr(qu.fit(A, 5, seconds=S))", (10, 200)),
    Case("fit, n^2/3 terms in n^3", "A = gaussian(n, n, n)", "repr(qu.fit(A, n * n // 3, seconds=S))", (5, 77)),
    Case("fit, n^2/3 terms in n^3, half missing", "A = gaussian(n, n, n); M = gaussian(n, n, n) > 0", "repr(qu.fit(A, n * n // 3, mask=M, seconds=S))", (5, 40)),
    Case("fit, n^2 terms in a quartic", "A = element(f'{n}^4').to_numpy()", "repr(qu.fit(A, n * n, symmetric=True, seconds=S))", (3, 25)),
    Case("fit, n qubits", "A = gaussian(*[2] * n)", "repr(qu.fit(A, 2 * n, seconds=S))", (4, 20)),
    Case("Fit.polish, n^3", "F = qu.fit(element((n, n, n), 3), 3)", "F.polish(50)", (4, 20)),
    Case("Fit.certify, n^3", "F = qu.fit(element((n, n, n), 3), 3)", "repr(F.certify(seconds=S))", (4, 40)),
    Case("Fit.shorten, n^3", f"{NOISY}; F = qu.fit(A, 6, seconds=S)", "repr(F.shorten(seconds=S))", (10, 100)),
    Case("estimate_rank, n^3", NOISY, "repr(qu.estimate_rank(A, seconds=S))", (10, 150)),
    # At n = 10, the peer is three short LAPACK calls, with no core and no validation.
    Case("hosvd, n^3", NOISY, "repr(qu.hosvd(A))", (10, 150), "[np.linalg.svd(np.moveaxis(A, k, 0).reshape(n, -1), full_matrices=False) for k in range(3)]", (1, 2)),
    Case("hooi, n^3", "A = gaussian(n, n, n)", "repr(qu.hooi(A, [n // 3] * 3, seconds=S))", (10, 200)),
    Case("mode_ranks, n^3", NOISY, "qu.mode_ranks(A)", (10, 150), "[np.linalg.matrix_rank(np.moveaxis(A, k, 0).reshape(n, -1)) for k in range(3)]"),
    Case("nearest_rank_one, n^3", "A = gaussian(n, n, n)", "repr(qu.nearest_rank_one(A, seconds=S))", (10, 200)),
    Case("deflate, n^3", "A = gaussian(n, n, n)", "repr(qu.deflate(A, n // 2, seconds=S))", (6, 100)),
    Case("diagonalize, n^4", "A = qu.cumulant(mixed(n, 2000), 4)", "repr(qu.diagonalize(A, seconds=S))", (4, 40)),
    Case("joint_diagonalize, n of n x n", "A = gaussian(n, n, n); A = A + A.transpose(0, 2, 1)", "repr(qu.joint_diagonalize(A, seconds=S))", (10, 200)),
    Case("cumulant, n channels", "X = mixed(n, 1000 * n)", "qu.cumulant(X, 4)", (3, 30)),
    Case("whiten, n channels", "X = mixed(n, 1000 * n)", "repr(qu.whiten(X))", (5, 100)),
    Case("separate, n channels", "X = mixed(n, 1000 * n)", "repr(qu.separate(X, seconds=S))", (5, 60)),
    Case("biome, n^6", "A = element(f'{n}^6', n + 1).to_numpy()", "repr(qu.biome(A, seconds=S))", (3, 10)),
    Case("joint_quartics", "V = gaussian(2, 3) + 1j * gaussian(2, 3); A, B = (n * np.einsum('ir,jr,kr,lr', V, V, W, W) for W in (V, V.conj()))", "repr(qu.joint_quartics(A, B))", (1, 10)),
]

SAVED = "np.save('a.npy', integers(n, n, n))"
COMMANDS = [
    Case("quantics rank, n^3", SAVED, "quantics rank a.npy --seconds {S}", (2, 40)),
    Case("quantics rank, binary degree n", "text = str(element(f'2^{n}'))", "quantics rank --field C --seconds {S} -- '{text}'", (3, 300)),
    Case("quantics decompose, n^3", SAVED, "quantics decompose a.npy --seconds {S}", (2, 30)),
    Case("quantics verify, n terms in n^3", f"{ANSWER}; r.certificate.save('p.json')", "quantics verify p.json", (3, 30)),
    Case("quantics export, n terms in n^3", f"{ANSWER}; r.certificate.save('p.json')", "quantics export p.json -o p.tex", (3, 30)),
    Case("quantics apolar, ternary degree n", f"{TERNARY}; qu.save(f, 'f.json')", "quantics apolar f.json", (4, 20)),
    Case("quantics symmetry, n^3", SAVED, "quantics symmetry a.npy", (3, 15)),
    Case("quantics lift, n x n matrices", f"{SCHEME}; qu.save(d, 'd.json')", "quantics lift d.json", (2, 4)),
    Case("quantics scheme, n x n matrices", f"{SCHEME}; qu.save(d, 'd.json')", "quantics scheme d.json", (2, 4)),
    Case("quantics compare, n^3", f"{SAVED}; np.save('b.npy', np.load('a.npy')[::-1])", "quantics compare a.npy b.npy --seconds {S}", (3, 12)),
    Case("quantics generic, n^3", "", "quantics generic {n}x{n}x{n} --recompute --seconds {S}", (4, 100)),
    Case("quantics typical, n^3", "", "quantics typical {n}x{n}x{n} --seconds {S}", (3, 30)),
    Case("quantics maximal, n^3", "", "quantics maximal {n}x{n}x{n} --seconds {S}", (3, 30)),
    Case("quantics count, 2x2xn over GF(2)", "", "quantics count 2x2x{n} --seconds {S}", (2, 5)),
    Case("quantics table, n^2 cells", "", "quantics table 2..{n}x2..{n}x5 --workers 1", (4, 20)),
    Case("quantics gallery, permanent of size n", "", "quantics gallery permanent {n}", (3, 7)),
    Case("quantics fit, n^3", f"{NOISY}; np.save('a.npy', A)", "quantics fit a.npy 5 --seconds {S}", (10, 200)),
    Case("quantics separate, n channels", "np.savetxt('x.csv', mixed(n, 1000 * n), delimiter=',')", "quantics separate x.csv --seconds {S}", (3, 30)),
]

# Here one step that cannot be cut short takes longer than a second.
EXTREME = [
    Case("extreme: rank, n/2 terms in n^3", "x = element((n, n, n), n // 2)", "repr(qu.rank(x, seconds=S))", (6, 100)),
    Case("extreme: rank, n qubits", "x = integers(*[2] * n)", "repr(qu.rank(x, seconds=S))", (3, 20)),
    Case("extreme: rank, binary form of degree n", "x = element(f'2^{n}')", "repr(qu.rank(x, seconds=S))", (10, 3000)),
    Case("extreme: rank, 30x30x2 with n digits", "x = qu.random_element((30, 30, 2), size=10**n, rng=seed)", "repr(qu.rank(x, 'R', seconds=S))", (1, 300)),
    Case("extreme: rank over R, cubic in n variables", "x = element(f'{n}^3')", "repr(qu.rank(x, 'R', seconds=S))", (3, 30)),
    Case("extreme: decompose, binary form of degree n", "x = element(f'2^{n}')", "qu.decompose(x, seconds=S)", (10, 400)),
    Case("extreme: rank, real binary form of degree n", "x = element(f'2^{n}')", "repr(qu.rank(x, 'R', seconds=S))", (10, 2000)),
    Case("extreme: rank, cubic with n square roots", "x = ['(sqrt(2)*x+y+z)^3+x*y*z', '(sqrt(2)*x+sqrt(3)*y+sqrt(5)*z)^3+sqrt(7)*x*y*z+sqrt(11)*y^2*z+sqrt(13)*x^2*y'][n > 1]", "repr(qu.rank(x, seconds=S))", (1, 6)),
    Case("extreme: fit, 10n terms in n^3", "A = gaussian(n, n, n)", "repr(qu.fit(A, 10 * n, seconds=S))", (4, 200)),
    Case("extreme: hooi, n x n", "A = gaussian(n, n)", "repr(qu.hooi(A, [n // 6] * 2, seconds=S))", (30, 3000)),
]
# fmt: on

CASES = OBJECTS + QUESTIONS + FLOATING + COMMANDS + EXTREME
