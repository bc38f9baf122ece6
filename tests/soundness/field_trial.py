"""Asks for the rank of one seeded input over finite fields or number fields, and lists what is wrong."""

from math import isqrt

from flint import fmpq

import quantics as qu
from quantics.algebra.numbers import Algebraic, compute_square_root
from quantics.core.element import build_form, build_tensor
from quantics.core.terms import Term
from quantics.solvers.fields.reduction import NoDecomposition
from tests.soundness import brute_force
from tests.soundness.base_trial import Trial
from tests.soundness.brute_force import SmallField

# The spaces that brute force covers, by field size.
TENSOR_SPACES = {
    2: ["3x3", "2x2x2", "2x2x3", "2x1x3x2", "2x2x2x2"],
    3: ["2x3", "2x2x2"],
    4: ["2x2", "2x2x2"],
    9: ["2x2"],
}
SYMMETRIC_SPACES = {
    2: ["2^2", "3^2", "4^2", "2^3", "3^3", "2^4", "2^5", "2x2^2", "3x2^2", "2^2x2^2"],
    3: ["3^2", "2^3", "3^3", "2^4", "2^5", "2x2^2", "1x2^3"],
    4: ["3^2", "2^3", "2^4", "2^5", "2x2^2"],
    5: ["3^2", "2^3", "2^4", "2^5"],
    7: ["2^3", "2^4"],
    8: ["2^2", "2^3"],
    9: ["2^2", "2^3"],
}
# Too large for brute force: the planted terms bound the rank.
PLANTED_SPACES = {
    2: ["3x3x3", "3x3x4", "4x4x4", "2x4x4", "2x2x2x3", "4^3"],
    3: ["3x3x3", "2x4x4", "2x2x2x2", "4^3", "3x3^2"],
    4: ["3x3x3", "2x3x3", "3^3"],
    7: ["2x3x3", "3^3", "3^4", "2^6"],
    11: ["3x3x3", "2x4x4", "3^4", "2^8", "2x2x2x2"],
    16: ["2x2x2", "3x3x3", "2^5"],
}
RADICANDS = {"Q": 1, "Q(sqrt(2))": 2, "Q(sqrt(5))": 5, "Q(i)": -1, "Q(sqrt(-3))": -3}


def is_square(value):
    product = int(fmpq(value).p * fmpq(value).q)
    return product >= 0 and isqrt(product) ** 2 == product


def build_element(small_field, space, entries, is_polynomial):
    values = {
        sum(index, ()): fmpq(1, brute_force.compute_multinomial(index[0]) if is_polynomial else 1)
        * small_field.convert_to_scalar(entry)
        for index, entry in zip(brute_force.list_indices(space), entries, strict=True)
    }
    return (build_form if is_polynomial else build_tensor)(space, values)


def choose_space(spaces, random):
    size, text = random.choice([(size, text) for size, texts in spaces.items() for text in texts])
    return size, SmallField(size), qu.Space(text)


def sample_sum(small_field, space, term_count, is_polynomial, random):
    def sample_vector(length):
        return random.choices(small_field.elements, k=length)

    terms = [(sample_vector(1)[0], list(map(sample_vector, space.dimensions))) for _ in range(term_count)]
    return brute_force.sum_terms(small_field, space, terms, is_polynomial)


def compare_with_brute_force(trial, random, spaces, is_polynomial=False):
    size, small_field, space = choose_space(spaces, random)
    is_polynomial = is_polynomial and space.is_symmetric
    table = brute_force.compute_rank_table(size, space, is_polynomial)
    uniform = random.choices(small_field.elements, k=space.dimension)
    for entries in (uniform, sample_sum(small_field, space, random.randint(1, 9), is_polynomial, random)):
        rank = int(table[brute_force.encode_entries(small_field, entries)])
        trial.check_finite_rank(small_field, space, entries, is_polynomial, rank, rank)


def check_planted_finite_sum(trial, random):
    _, small_field, space = choose_space(PLANTED_SPACES, random)
    term_count, is_polynomial = random.randint(1, 6), space.is_symmetric and random.random() < 0.5
    entries = sample_sum(small_field, space, term_count, is_polynomial, random)
    trial.check_finite_rank(small_field, space, entries, is_polynomial, 0, term_count)


def check_discriminant_classification(trial, random):
    """With a nonzero hyperdeterminant, a 2x2x2 tensor has rank 2 if that is a square, and 3 otherwise."""
    space, discriminant = qu.Space(random.choice(["2x2x2", "2^3", "2x2^2"])), 0
    while not discriminant:
        element = build_tensor(
            space, {index: fmpq(random.randint(-2, 2)) for index in space.generate_indices()}
        )
        (a, b, c, d), (e, f, g, h) = element.to_numpy().reshape(2, 4).tolist()
        discriminant = (a * h + d * e - b * g - c * f) ** 2 - 4 * (a * d - b * c) * (e * h - f * g)
    for name, radicand in RADICANDS.items():
        rank = 2 if is_square(discriminant) or is_square(discriminant * radicand) else 3
        trial.check_quadratic_rank(element, name, rank, rank)


def check_planted_quadratic_sum(trial, random):
    """Pairs of conjugate terms over a quadratic field have a rational sum, whose rank over Q is no lower."""
    name, radicand = random.choice(list(RADICANDS.items())[1:])
    space = qu.Space(
        random.choice(["2^4", "2^5", "2^7", "3^3", "3^4", "2x3x3", "3x3x3", "2x4x4", "2x2x2x2", "3x3^2"])
    )
    terms = []
    for roots in random.choices([[0], [compute_square_root(radicand), -compute_square_root(radicand)]], k=2):
        pairs = [[(random.randint(-2, 2), random.randint(-2, 2)) for _ in range(n)] for n in space.dimensions]
        terms += [Term(fmpq(1), [[fmpq(a) + b * root for a, b in v] for v in pairs]) for root in roots]
    element = qu.Decomposition.build_unchecked(build_tensor(space, {}), terms).expand()
    answer = trial.check_quadratic_rank(element, name, 0, len(terms))
    trial.check_quadratic_rank(element, "Q", answer.lower, float("inf"))


class FieldTrial(Trial):
    FAMILIES = frozendict(
        {
            "finite_tensor": lambda trial, random: compare_with_brute_force(trial, random, TENSOR_SPACES),
            "finite_symmetric_tensor": lambda trial, random: compare_with_brute_force(
                trial, random, SYMMETRIC_SPACES
            ),
            "finite_form": lambda trial, random: compare_with_brute_force(
                trial, random, SYMMETRIC_SPACES, True
            ),
            "finite_planted_sum": check_planted_finite_sum,
            "discriminant": check_discriminant_classification,
            "quadratic_planted_sum": check_planted_quadratic_sum,
        }
    )

    def check_input(self, random):
        self.FAMILIES[self.family](self, random)

    def ask_rank(self, element, field_name, low, high):
        """Record a fault unless the bounds meet the interval from `low` to `high`, and their proofs check."""
        answer = self.ask_question("rank", element, field_name, workers=1)
        if answer.lower > high or answer.upper < low or len(answer.decomposition) > answer.upper:
            self.faults.append(f"{answer.headline} for {element}, expected {low}..{high}")
        return answer

    def check_finite_rank(self, small_field, space, entries, is_polynomial, low, high):
        element = build_element(small_field, space, entries, is_polynomial)
        try:
            terms = self.ask_rank(element, small_field.name, low, high).decomposition.terms()
        except NoDecomposition:
            self.faults += [f"{element} is refused over {small_field.name}"] * (high >= 0)
            return
        convert = small_field.convert_from_scalar
        pairs = [(convert(term.weight), [list(map(convert, v)) for v in term.vectors]) for term in terms]
        if brute_force.sum_terms(small_field, space, pairs, is_polynomial) != entries:
            self.faults.append(f"the terms of {element} over {small_field.name} do not add up")

    def check_quadratic_rank(self, element, field_name, low, high):
        answer = self.ask_rank(element, field_name, low, high)
        terms = answer.decomposition
        if not terms.expand().has_same_entries(element):
            self.faults.append(f"the terms of {element} over {field_name} do not add up")
        for number in terms.list_scalars():
            if isinstance(number, Algebraic):
                c, b, *higher = number.minimal_polynomial.coeffs()
                if higher != [1] or not is_square((b * b - 4 * c) * RADICANDS[field_name]):
                    self.faults.append(f"the coefficient {number} is not in {field_name}")
        return answer
