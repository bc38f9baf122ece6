"""The counterexamples with explicit witnesses."""

from itertools import product
from typing import Any

from quantics.algebra.base_field import COMPLEX, REAL
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import make_symbol
from quantics.checker.claims import AT_LEAST, AT_MOST, Claim
from quantics.checker.rules.transfer import check_comparison
from quantics.checker.rules.upper.degeneration import check_limit_of_terms
from quantics.core.terms import Term
from quantics.gallery.named import schonhage, w_state
from quantics.gallery.statements import (
    Statements,
    build_identity_statement,
    build_proof_statement,
    prove_decomposition,
    prove_rank,
)
from quantics.objects.decomposition import Decomposition
from quantics.objects.families import matrix_multiplication
from quantics.objects.form import Form
from quantics.objects.tensor import Tensor
from quantics.runtime.budget import Deadline
from quantics.solvers.real.examples import build_indefinite_biquadratic
from quantics.solvers.real.obstructions import prove_real_obstruction


def prove_w_square() -> Statements:
    """With E = |111>, W + t^2 E has rank 2, and W W = (W + 25E)(W + 25E) - 25 (W + 9E) E - 25 E (W + 16E)."""

    def build_shifted_terms(t: int) -> list[tuple[Any, list[Any]]]:
        return [(ONE * sign / (2 * t), [ONE, ONE * sign * t]) for sign in (1, -1)]

    corner = [(-25 * ONE, [ZERO, ONE])]
    pairs = [
        *product(build_shifted_terms(5), build_shifted_terms(5)),
        *product(build_shifted_terms(3), corner),
        *product(corner, build_shifted_terms(4)),
    ]
    square = w_state(3, 2)
    terms = Decomposition.build_unchecked(
        square, [Term(a * b, [u] * 3 + [v] * 3) for (a, u), (b, v) in pairs]
    )
    return [*prove_rank(w_state(), COMPLEX, 3), prove_decomposition(square, terms)]


def build_schonhage_terms(a: int, b: int) -> Decomposition:
    """Return ab + 1 terms in e whose limit is `schonhage(a, b)`."""
    tensor, e = schonhage(a, b), make_symbol("e")
    cells = list(product(range(a - 1), range(b - 1)))
    weight, last = ONE / e**2, [ZERO] * (a * b) + [ONE]
    terms = []
    for i, j in product(range(a), range(b)):
        left = [ONE * (k == i) for k in range(a)] + [
            e * ((q == j) * ((p == i) - (i == a - 1))) for p, q in cells
        ]
        right = [ONE * (k == j) for k in range(b)] + [
            e * ((p == i) * ((q == j) - (j == b - 1))) for p, q in cells
        ]
        terms.append(Term(weight, [left, right, [e**2 * int(k == i * b + j) for k in range(a * b)] + [ONE]]))
    sums = [[ONE] * n + [ZERO] * len(cells) for n in (a, b)]
    return Decomposition.build_unchecked(tensor, [*terms, Term(-weight, [*sums, last])])


def prove_schonhage_sum() -> Statements:
    outer = Tensor({(i, j, 3 * i + j): 1 for i in range(2) for j in range(3)})
    inner, direct_sum = matrix_multiplication(1, 2, 1), schonhage(2, 3)
    claim = Claim("border_rank", direct_sum, REAL, AT_MOST, 7)
    return [
        *prove_rank(outer, COMPLEX, 6, "border_rank"),
        *prove_rank(inner, COMPLEX, 2, "border_rank"),
        build_identity_statement(
            "the next tensor is the direct sum of these two", outer.direct_sum(inner) == direct_sum
        ),
        build_proof_statement(
            claim, check_limit_of_terms.try_prove(claim, terms=build_schonhage_terms(2, 3))
        ),
    ]


def prove_deflation() -> Statements:
    """T(u, v, w) is at most 4 on unit vectors, with equality only along the first axes."""
    tensor, best = Tensor("4|000> + |011> + |101> + |110>"), Tensor("4|000>")
    a, b, c, d = map(make_symbol, "abcd")
    image: list[Any] = [
        sum(tensor[i, j, k] * u * v for i, u in enumerate((a, b)) for j, v in enumerate((c, d)))
        for k in (0, 1)
    ]
    slack = 16 * (a**2 + b**2) * (c**2 + d**2) - image[0] ** 2 - image[1] ** 2
    squares = 5 * (a * d - b * c) ** 2 + 10 * (a * d) ** 2 + 10 * (b * c) ** 2 + 15 * (b * d) ** 2
    statement = (
        "4|000> is the one nearest term: for u = (a, b) and v = (c, d), 16 |u|^2 |v|^2 - |T(u, v, .)|^2 "
        "= 5(ad - bc)^2 + 10(ad)^2 + 10(bc)^2 + 15(bd)^2"
    )
    return [
        *prove_rank(tensor, REAL, 2),
        build_identity_statement(statement, slack == squares),
        *prove_rank(tensor - best, REAL, 3),
    ]


def prove_two_decompositions() -> Statements:
    form = Form("6*x^2*y", "x y z")
    first = Decomposition.of_powers(["x + y", "x - y", "y"], 3, [1, -1, -2], "x y z")
    second = Decomposition.of_powers(["x + 2*y", "x - 2*y", "y"], 3, ["1/2", "-1/2", -8], "x y z")
    statement = "it is (x + y)^3 - (x - y)^3 - 2y^3, and also (x + 2y)^3/2 - (x - 2y)^3/2 - 8y^3"
    return [
        *prove_rank(form, COMPLEX, 3),
        build_identity_statement(statement, first.expand() == form == second.expand()),
    ]


def prove_kruskal_dimensions() -> Statements:
    tensor = Tensor("|000> + |011>")
    other = Decomposition.of_terms([[[1, 0], [1, 1], [1, 0]], [[1, 0], [0, 1], [-1, 1]]])
    statement = "2 + 2 + 2 >= 2*2 + 2, yet it is also |0>(|0> + |1>)|0> + |0>|1>(|1> - |0>)"
    return [*prove_rank(tensor, COMPLEX, 2), build_identity_statement(statement, other.expand() == tensor)]


def prove_singular_map() -> Statements:
    tensor = Tensor("|000> + |111>")
    return [
        *prove_rank(tensor, COMPLEX, 2),
        *prove_rank(tensor.transform([[1, 0], [0, 0]], None, None), COMPLEX, 1),
    ]


def prove_hosvd_truncation() -> Statements:
    w = w_state()
    gram = w.flattening(0).mode_product(w.flattening(0), 1)
    residual = w - Decomposition.of_terms([[[1, 1]] * 3], ["3/8"]).expand()
    return [
        build_identity_statement(
            "each unfolding of W has the Gram matrix diag(2, 1)",
            w.is_symmetric and gram == Tensor([[2, 0], [0, 1]]),
        ),
        build_identity_statement(
            "so the HOSVD cut to ranks (1, 1, 1) is W[0, 0, 0] = 0, with squared error 3", not w[0, 0, 0]
        ),
        build_identity_statement(
            "3/8 (1, 1)^3 has squared error 15/8",
            sum(x * x for x in residual.entries.values()) == ONE * 15 / 8,
        ),
    ]


def prove_partial_symmetry_gap() -> Statements:
    """Real rank 5 in 2^2 x 2^2, and four real terms for the same array with no tied indices."""
    tensor = build_indefinite_biquadratic()
    terms = [
        *([[3, -sign], [9, 13 * sign], [2, sign], [2, sign]] for sign in (1, -1)),
        *([[1, 3 * sign], [13, -9 * sign], [1, -2 * sign], [1, -2 * sign]] for sign in (1, -1)),
    ]
    claim, obstruction = (
        Claim("rank", tensor, REAL, AT_LEAST, 5),
        prove_real_obstruction(tensor, 4, Deadline(None)),
    )
    return [
        build_proof_statement(claim, obstruction and check_comparison(claim, obstruction)),
        prove_decomposition(
            Tensor(tensor), Decomposition.of_terms(terms, ["1/10", "1/10", "-1/10", "-1/10"])
        ),
    ]
