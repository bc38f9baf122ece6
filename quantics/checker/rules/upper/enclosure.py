"""An approximate decomposition proves that a true one lies next to it, where the Jacobian is onto."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from math import comb
from operator import mul
from string.templatelib import Template

from flint import acb, acb_mat, arb
lazy import numpy as np

from quantics.algebra.base_field import REAL, REAL_OR_COMPLEX, Field
from quantics.algebra.numbers import enclose_number
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, RuleViolation, register_rule, require, require_within_limit
from quantics.checker.rules.hypotheses import require_decomposition_over
from quantics.core.decomposition import Decomposition
from quantics.core.element import Element
from quantics.core.space import Index, Space, repeat_by_degree
from quantics.core.terms import Term
from quantics.runtime.global_state import use_flint_precision

MAX_JACOBIAN_ENTRIES = 4_000_000
RESIDUAL_BITS, JACOBIAN_BITS = 256, 60

# A weight, and the coordinates of all factors one after another.
BallTerm = tuple[acb, list[acb]]


@register_rule(
    rule_id="enclosure",
    concludes="rank <=",
    fields=REAL_OR_COMPLEX,
    witness={"centre": "The approximate decomposition, with exact coefficients."},
    references=["Kra69"],
)
def check_enclosure(claim: Claim, premises: Sequence[Claim], *, centre: Decomposition) -> Explanation:
    """Fix the weights $w$ of $r$ approximate terms of order $d$, and let $F(x)$ list the entries of the sum
    of the terms with the coordinates $x$, minus the tensor. Let $J$ be its Jacobian at the centre $c$, and
    $Y$ any matrix over the field. In the maximum norm, put $R = 4|F(c)|$, $h = |Y| R$ and $K = binom(d, 2)
    (|c| + h)^(d-2) sum_i |w_i|$. If $|F(c)| + |JY - I| R + K h^2 <= R$, the tensor has rank at most $r$.

    The error $F(c + u) - F(c) - Ju$ is at most $K |u|^2$ for $|u| <= h$. So $z -> z - F(c + Yz)$ maps the box
    $|z| <= R$ into itself, and by Brouwer's theorem it has a fixed point, where $F$ is zero. Over $RR$ the
    box, and so the solution, is real.
    """
    return Explanation(
        f"ball arithmetic encloses a decomposition with {len(centre)} terms",
        require_enclosure(claim, centre, lambda index: True),
    )


def require_enclosure(claim: Claim, centre: Decomposition, is_equation: Callable[[Index], bool]) -> Template:
    """Apply the test of `check_enclosure` to the free entries that `is_equation` selects, and describe it."""
    space = claim.subject.space
    require(
        centre.space == space and space.order >= 2,
        t'"centre" lies in another space: expected {space} of order at least 2, got {centre.space}',
    )
    require(0 < len(centre) <= claim.value, t'"centre" has {len(centre)} terms, expected 1 to {claim.value}')
    explicit_terms = [term for term in centre.summands if isinstance(term, Term)]
    require(
        len(explicit_terms) == len(centre.summands),
        t'"centre" must list its terms one by one, got '
        t"{len(centre.summands) - len(explicit_terms)} sums over roots",
    )
    require_decomposition_over(claim.field, centre)
    require(all(term.weight for term in explicit_terms), t"a weight is zero among the {len(centre)} terms")
    require_within_limit(
        _count_jacobian_entries(space, len(centre)), MAX_JACOBIAN_ENTRIES, "the entry count of the Jacobian"
    )
    equations = list(filter(is_equation, space.generate_indices()))
    require(
        len(centre) * space.term_dimension >= len(equations),
        t"there are more equations than unknowns: {len(equations)} and {len(centre) * space.term_dimension}",
    )
    with use_flint_precision(RESIDUAL_BITS):
        terms = [
            (
                enclose_number(t.weight, RESIDUAL_BITS),
                [enclose_number(x, RESIDUAL_BITS) for v in t.vectors for x in v],
            )
            for t in explicit_terms
        ]
        # F is divided by the largest weight, so that floating point can hold its Jacobian.
        scale = _bound_modulus(weight for weight, _ in terms)
        residual_bound = _bound_modulus(
            value / scale for value in _generate_residuals(claim.subject, equations, terms)
        )
        terms = [(weight / scale, coordinates) for weight, coordinates in terms]
    with use_flint_precision(JACOBIAN_BITS):
        total_weight = sum(abs(weight) for weight, _ in terms)
        jacobian, inverse = _compute_jacobian_and_inverse(space, equations, terms, claim.field)
        defect = jacobian * inverse
        for k in range(len(equations)):
            defect[k, k] -= 1
        contraction = _bound_norm(defect)
        require(
            contraction < 1,
            t"the Jacobian is not surjective: the norm of JY - I is {contraction}, expected less than 1",
        )
        radius = 4 * residual_bound
        step_bound = _bound_norm(inverse) * radius
        coordinate_bound = _bound_modulus(x for _, coordinates in terms for x in coordinates) + step_bound
        curvature = total_weight * comb(space.order, 2) * coordinate_bound ** (space.order - 2)
        require(
            residual_bound + contraction * radius + curvature * step_bound * step_bound <= radius,
            t'"centre" is too far from a solution: the residual is {residual_bound}',
        )
    return (
        t"With the largest weight scaled to 1 and an approximate right inverse $Y$ of $J$, ball "
        t"arithmetic gives $|F(c)| <= {residual_bound}$, $|JY - I| <= {contraction}$, $h <= "
        t"{step_bound}$ and $K <= {curvature}$, and the inequality holds."
    )


def is_jacobian_within_limit(space: Space, terms: int) -> bool:
    return _count_jacobian_entries(space, terms) <= MAX_JACOBIAN_ENTRIES


def _count_jacobian_entries(space: Space, terms: int) -> int:
    return space.dimension * terms * max(sum(space.dimensions), space.order)


def _list_coordinate_indices(space: Space, equations: list[Index]) -> list[list[int]]:
    """For each of `equations`, the coordinates of a term that it multiplies."""
    starts = [0, *accumulate(space.dimensions)]
    offsets = repeat_by_degree(starts[:-1], space.degrees)
    return [[i + offset for i, offset in zip(index, offsets, strict=True)] for index in equations]


def _generate_residuals(subject: Element, equations: list[Index], terms: list[BallTerm]) -> Iterable[acb]:
    for index, indices in zip(equations, _list_coordinate_indices(subject.space, equations), strict=True):
        value = -enclose_number(subject.get_entry(index), RESIDUAL_BITS)
        for product, coordinates in terms:
            for position in indices:
                product = product * coordinates[position]
            value += product
        yield value


def _generate_jacobian_entries(
    space: Space, equations: list[Index], terms: list[BallTerm]
) -> Iterator[tuple[int, int, acb]]:
    """Yield the row, the column and the value of each contribution to the Jacobian."""
    for row, indices in enumerate(_list_coordinate_indices(space, equations)):
        for j, (weight, coordinates) in enumerate(terms):
            values = [coordinates[position] for position in indices]
            before, after = list(accumulate(values[:-1], mul, initial=weight)), acb(1)
            for k in reversed(range(len(indices))):
                yield row, j * len(coordinates) + indices[k], before[k] * after
                after = after * values[k]


def _compute_jacobian_and_inverse(
    space: Space, equations: list[Index], terms: list[BallTerm], field: Field
) -> tuple[acb_mat, acb_mat]:
    """Return the Jacobian, and a right inverse found in floating point. Nothing rests on the
    accuracy of that.
    """
    shape = len(equations), len(terms) * sum(space.dimensions)
    jacobian, floats = acb_mat(*shape), np.zeros(shape, complex)
    for row, column, value in _generate_jacobian_entries(space, equations, terms):
        jacobian[row, column] += value
        floats[row, column] += complex(value)
    try:
        with np.errstate(all="ignore"):
            q, r = np.linalg.qr(floats.real.T if field == REAL or not floats.imag.any() else floats.T)
            approximate_inverse = np.linalg.solve(r, q.conj().T).T
    except np.linalg.LinAlgError:
        raise RuleViolation(t"the {shape[0]}x{shape[1]} Jacobian is not surjective") from None
    require(np.isfinite(approximate_inverse).all(), t"the {shape[0]}x{shape[1]} Jacobian is not surjective")
    return jacobian, acb_mat(approximate_inverse.tolist())


def _bound_modulus(numbers: Iterable[acb | arb]) -> arb:
    """Return an exact number that bounds every modulus."""
    return max(x.abs_upper() for x in numbers)


def _bound_norm(matrix: acb_mat) -> arb:
    """Return a bound on the largest sum of moduli in a row."""
    return _bound_modulus(sum(map(acb.abs_upper, row)) for row in matrix.tolist())
