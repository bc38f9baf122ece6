"""Values that are known without any rule: from the literature, from a textbook Jacobian, or by
construction.
"""

import math
from functools import cache

from flint import fmpq, fmpq_mat

import quantics as qu
from quantics.checker.claims import AT_LEAST, AT_MOST
from quantics.core.space import Space
from tests.lower_bounds import LEVI_CIVITA, W, build_division_algebra
from tests.structured import build_determinant, build_quadric_power
from tests.terracini import compute_true_dimension

UNKNOWN = (0, math.inf)
MAX_JACOBIAN_DIMENSION = 130

# (element, rank over C, rank over R, border rank over C, border rank over R); a pair is a range.
ELEMENTS = [
    (W, 3, 3, 2, 2),
    (qu.Tensor(W.entries, shape=(2, 3, 4)), 3, 3, 2, 2),
    (qu.Tensor("|002> + |030> + |100>"), 3, 3, 2, 2),
    (qu.Tensor("|000> + |111>"), 2, 2, 2, 2),
    (qu.Tensor("-|000> - |011> + |101> - |110>"), 2, 3, 2, 3),
    (qu.Tensor("|001> + |012> + |020> - |100> - |111> - |122>"), 3, 4, 3, 4),
    (qu.Tensor(qu.Form("3*x*y^2 - x^3")), 2, 3, 2, 3),
    (qu.Tensor(qu.Form("x*y*z")), 4, 4, 4, 4),
    (qu.Tensor([[1, 2, 0], [0, 1, 3]]), 2, 2, 2, 2),
    (qu.Tensor([[[1, 2]], [[3, 4]]]), 2, 2, 2, 2),
    (W.kronecker(W), 7, (7, 9), 4, 4),
    (W.outer(W), 8, (8, 9), 4, 4),
    (W.direct_sum(LEVI_CIVITA), 8, 8, (5, 7), (5, 7)),
    (LEVI_CIVITA, 5, 5, 5, 5),
    (qu.matrix_multiplication(2, 2, 2), 7, 7, 7, 7),
    (qu.matrix_multiplication(2, 2, 3), 11, 11, 10, 10),
    (build_determinant(4), 12, 12, (11, 12), (11, 12)),
    (build_quadric_power(3, 3), 11, 11, 10, (10, 11)),
    (build_division_algebra(4), 7, 8, 7, (7, 8)),
    *(
        (qu.Form(text, variables), *values)
        for text, variables, *values in [
            ("x^3", "x", 1, 1, 1, 1),
            ("x*y", "x y", 2, 2, 2, 2),
            ("x^2*y", "x y", 3, 3, 2, 2),
            ("3*x*y^2 - x^3", "x y", 2, 3, 2, 3),
            ("x^3 - 3*x*y^2", "x y", 2, 3, 2, 3),
            ("2*x^3 - 6*x*y^2", "x y", 2, 3, 2, 3),
            ("x^2*y^2", "x y", 3, 4, 3, 3),
            ("x^4 + 6*x^2*y^2 - y^4", "x y", 3, 3, 3, 3),
            ("x*y*z", "x y z", 4, 4, 4, 4),
            ("x^2*y + x*z^2", "x y z", 5, 5, 3, 3),
            ("y^2*z - x^3", "x y z", 4, 4, 3, 3),
            ("x^3 - 3*x*y^2 + z^3", "x y z", 3, 4, 3, 4),
            ("x*y^2*z^3", "x y z", 12, 12, 6, 6),
            ("x^2*y^2*z^2", "x y z", 9, (11, 13), 9, 9),
            ("x*y*z^3 + y^4*z", "x y z", 10, (10, 14), (1, 7), (1, 13)),
            ("4*(x^2*y^2 + y^2*z^2 + z^2*x^2) - x^4 - y^4 - z^4", "x y z", (6, 7), (6, 11), 6, (6, 8)),
            ("x*(a^2 + b^2 + c^2)", "a b c x", 6, 7, 5, 5),
            ("a*b*c + a*b*d + a*c*d + b*c*d", "a b c d", 5, 5, (4, 5), (4, 5)),
            ("a^2*b + x*y*z", "a b x y z", 7, 7, (5, 6), (5, 6)),
        ]
    ),
]

CACTUS_RANKS = [(qu.Form("x^4*y"), 2), (qu.Form("x*y*z"), 4), (qu.Form("x^3 + y^3"), 2)]

# space: (maximal rank over C, maximal rank over R, largest typical rank)
SPACES = {
    "3x4": (3, 3, 3),
    "4^2": (4, 4, 4),
    "2^3": (3, 3, 3),
    "2^5": (5, 5, 5),
    "2^70": (70, 70, 70),
    "2x2x2": (3, 3, 3),
    "2x2x3": (3, 3, 3),
    "2x2x5": (4, 4, 4),
    "2x3x3": (4, 4, 4),
    "2x4x4": (6, 6, 5),
    "3x3x3": (5, 5, 5),
    "3x3x4": ((5, 7), (5, 7), (5, 6)),
    "3x3x5": ((6, 7), (6, 8), 6),
    "3x3x6": (7, (7, 9), 6),
    "3x3x9": (9, 9, 9),
    "2x2x2x2": (4, (4, 5), (4, 5)),
    "2x2x2x3": ((4, 6), (5, 6), (5, 6)),
    "2x2^2": (3, 3, 3),
    "3^3": (5, 5, 4),
    "3^4": (7, (7, 11), (7, 8)),
    "3^5": (10, (10, 14), (7, 13)),
    "3^6": ((13, 18), (13, 20), (10, 20)),
    "4^3": (7, (7, 10), 6),
    "5^3": ((9, 15), (9, 16), (8, 16)),
    "9x9x65": ((66, 81), (66, 81), 66),
}
OTHER_SPACES = [
    *("3x4x4", "4x4x4", "3x5x5", "4x5x5", "2x2x3x3", "2x2x2x2x2"),
    *("2^2x2^4", "3^3x3^3", "4^4", "3x3", "3x4^2", "2^2x2^2x2^2"),
]

# (space, term count): whether a general sum has one decomposition
IDENTIFIABLE = {
    **dict.fromkeys([("3x3", 1), ("2x2x2", 2), ("3x3x3", 3), ("4x4x4", 5), ("2x2x2x3", 4), ("3^5", 7)], True),
    **dict.fromkeys([("4^3", 5), ("2^5", 3), ("3^6", 8), ("3x3x6", 4), ("100x100x100", 3000)], True),
    **dict.fromkeys([("3x3", 2), ("4x4x4", 6), ("3^6", 9), ("4^4", 8), ("3x3x6", 5), ("3x3x5", 5)], False),
    **dict.fromkeys([("3x3x3", 4), ("3x4x4", 5), ("2x2x2x2x2", 5), ("2x2x2x2", 3), ("3^4", 5)], False),
}


def get_range(value):
    return value if isinstance(value, tuple) else (value, value)


@cache
def compute_secant_dimension(space, term_count):
    return compute_true_dimension(space, min(term_count, space.dimension))


@cache
def compute_generic_rank(space):
    term_count = -(-space.dimension // space.term_dimension)
    while compute_secant_dimension(space, term_count) < space.dimension:
        term_count += 1
    return term_count


def compute_unfolding_rank(element):
    """Return the rank of the array's first unfolding, or 0 unless its entries are few and rational."""
    if math.prod(element.shape) > 10_000 or not all(isinstance(x, fmpq) for x in element.entries.values()):
        return 0
    entries, columns = element.get_array_entries(), {}
    for index in entries:
        columns.setdefault(index[1:], len(columns))
    matrix = fmpq_mat(element.shape[0], len(columns))
    for index, value in entries.items():
        matrix[index[0], columns[index[1:]]] = value
    return matrix.rank()


def find_known_range(claim):
    """Return the least and the largest value that the quantity of `claim` can have. A fact is 0 or 1."""
    subject, quantity, is_real = claim.subject, claim.quantity, claim.field == "R"
    if claim.field not in ("R", "C"):
        return UNKNOWN
    if quantity in ("rank", "border_rank"):
        for element, *values in ELEMENTS:
            if element.has_same_entries(subject):
                return get_range(values[2 * (quantity == "border_rank") + is_real])
        return compute_unfolding_rank(subject), math.inf
    if quantity == "cactus_rank":
        return next((get_range(x) for form, x in CACTUS_RANKS if form.has_same_entries(subject)), UNKNOWN)
    if not isinstance(subject, Space):
        return UNKNOWN
    is_small, listed = subject.dimension <= MAX_JACOBIAN_DIMENSION, SPACES.get(str(subject))
    generic = get_range(compute_generic_rank(subject)) if is_small else UNKNOWN
    match quantity:
        case "generic_rank":
            return generic
        case "secant_dimension":
            if is_small:
                return get_range(compute_secant_dimension(subject, claim.terms))
            return 0, min(subject.dimension, claim.terms * subject.term_dimension)
        case "identifiable" if (str(subject), claim.terms) in IDENTIFIABLE and not is_real:
            return get_range(IDENTIFIABLE[str(subject), claim.terms])
        case "maximal_rank" | "largest_typical_rank":
            index = is_real if quantity == "maximal_rank" else 2
            return get_range(listed[index]) if listed else (generic[0], 2 * generic[1])
        case "typical_rank" if listed and is_small:
            lower, upper = get_range(listed[2])
            return generic[0] <= claim.terms <= lower, generic[0] <= claim.terms <= upper
    return UNKNOWN


def is_known_false(claim):
    lower, upper = find_known_range(claim)
    if claim.relation in (AT_LEAST, AT_MOST):
        return claim.value > upper if claim.relation == AT_LEAST else claim.value < lower
    return not lower <= claim.value <= upper
