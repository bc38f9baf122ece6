"""A rank bound from the growth of the Hilbert function of the terms, one copy of one factor at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

from quantics.algebra.base_field import REAL_OR_COMPLEX
from quantics.algebra.matrices import (
    Matrix,
    compute_echelon_form,
    compute_matrix_rank,
    compute_nullspace,
    multiply_matrices,
    transpose_matrix,
)
from quantics.algebra.numbers import ZERO, compute_field_degree
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, register_rule, require, require_bound, require_within_limit
from quantics.checker.rules.lower.algebras import combine_matrices
from quantics.core.element import Element
from quantics.core.graded import Degrees, Ring, get_ring, shift_degree

MAX_ENTRIES, MAX_ORDER = 20_000, 40
MAX_MATRIX_ENTRIES = 200_000
MAX_COEFFICIENT = 255


@dataclass(frozen=True)
class Derivatives:
    """A basis of the derivatives of an element that have these `degrees`, as functions on the monomials."""

    ring: Ring
    degrees: Degrees
    basis: Matrix

    @classmethod
    def from_element(cls, element: Element) -> Self:
        space = element.space
        require(element, "the subject must not be zero")
        require_within_limit(space.order, MAX_ORDER, "the order")
        require_within_limit(space.dimension, MAX_ENTRIES, "the number of entries")
        row = [element.entries.get(index, ZERO) for index in space.generate_indices()]
        return cls(get_ring(space.dimensions), space.degrees, [row])


@dataclass(frozen=True)
class Step:
    """The derivatives of `source` by the variables of `factor`."""

    source: Derivatives
    factor: int

    def __post_init__(self) -> None:
        degrees, basis = self.source.degrees, self.source.basis
        is_valid = 0 <= self.factor < len(degrees) and degrees[self.factor]
        require(is_valid, t"factor {self.factor} has no copy left in the degrees {degrees}")
        entry_count = len(basis) * len(basis[0]) * min(degrees[self.factor], len(self.variables))
        require_within_limit(entry_count, MAX_MATRIX_ENTRIES, "the entry count of the derivatives")

    @property
    def variables(self) -> list[int]:
        return self.source.ring.variables[self.factor]

    @property
    def degrees(self) -> Degrees:
        return shift_degree(self.source.degrees, self.factor, -1)

    @cached_property
    def slices(self) -> list[Matrix]:
        ring = self.source.ring
        columns, monomials = ring.index_monomials(self.source.degrees), ring.list_monomials(self.degrees)
        return [
            [[row[columns[x * m]] for m in monomials] for row in self.source.basis] for x in self.variables
        ]

    @cached_property
    def target(self) -> Derivatives:
        return Derivatives(self.source.ring, self.degrees, compute_echelon_form(list(chain(*self.slices)))[0])

    def compute_growth(self, linear_form: Sequence[int]) -> int:
        """Compute the codimension of the image of `linear_form` and the derivatives of its kernel."""
        image = combine_matrices(linear_form, self.slices)
        kernel = compute_nullspace(transpose_matrix(image))
        derivatives = (multiply_matrices(kernel, matrix) for matrix in self.slices if kernel)
        return len(self.target.basis) - compute_matrix_rank(list(chain(image, *derivatives)))


@register_rule(
    rule_id="hilbert_steps",
    concludes="rank >=",
    fields=REAL_OR_COMPLEX,
    references=["CCCGW18", "CF18"],
    unrefereed=True,
    witness={
        "factors": "The factor of each step. One occurs at most as often as it has copies.",
        "forms": "The coefficients of the linear form l of each step.",
    },
)
def check_hilbert_steps(
    claim: Claim,
    premises: Sequence[Claim],
    *,
    factors: Sequence[int],
    forms: Sequence[Sequence[int]],
) -> Explanation:
    """Start with $h = 1$ and the span $A$ of a nonzero tensor $T$. A step takes a linear form $l$ on one
    factor, and the span $B$ of the derivatives of $A$ by all linear forms on that factor. Let $g$ be the
    codimension in $B$ of the span of $l A$ and of the derivatives of the kernel of $l$ in $A$. The step
    replaces $A$ by $B$, and $h$ by the larger of $h + g$ and $dim B$. After any steps, $T$ has rank at least
    $h$.

    Let $T$ be a sum of $r$ nonzero terms. Evaluate at their vectors the polynomials that have one degree for
    each step so far. This gives a space $X$ of functions on the $r$ terms, and differentiation of $T$ maps
    $X$ onto $A$. By induction $dim X >= h$. For a step, let $V$ be the linear forms on its factor, so that
    the span $V X$ of the products maps onto $B$. Let $E$ be the kernel of $l$ in $X$. The functions in $l X$
    vanish on the terms where $l$ does, and those in $V E$ on all others, so the two spaces are independent. A
    general form in $V$ vanishes on no term, so $dim(V E) >= dim E$. Hence $l X + V E$ has dimension at least
    $dim X$. Its image in $B$ has codimension at least $g$, so $dim(V X) >= dim X + g$.
    """
    require(
        len(factors) == len(forms),
        t'"forms" must have one row for each of the {len(factors)} "factors", got {len(forms)}',
    )
    require_within_limit(max(map(abs, chain(*forms)), default=0), MAX_COEFFICIENT, 'a coefficient of "forms"')
    field_degree = compute_field_degree(claim.subject.entries.values())
    size = claim.subject.space.dimension * field_degree**2
    require_within_limit(size, MAX_ENTRIES, "the entry count times the squared degree of the field")
    derivatives, bounds, growths = Derivatives.from_element(claim.subject), [1], []
    for factor, linear_form in zip(factors, forms, strict=True):
        step = Step(derivatives, factor)
        derivatives = step.target
        growths.append(step.compute_growth(linear_form))
        bounds.append(max(bounds[-1] + growths[-1], len(derivatives.basis)))
    require_bound(claim, bounds[-1])
    return Explanation(
        f"the Hilbert function of the terms grows to at least {bounds[-1]} in {len(factors)} steps",
        t"The steps in the factors {factors} have $g = {growths}$, so $h$ takes the values {bounds}.",
    )
