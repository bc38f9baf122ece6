"""The summands of a decomposition: one term, or one term for each root of a polynomial."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from quantics.algebra.matrices import Rows, compute_dot_product
from quantics.algebra.numbers import ONE, ZERO, Number, is_real
from quantics.algebra.polynomials import Polynomial, Scalar
lazy from quantics.algebra.factoring import find_irreducible_factors, find_roots
lazy from quantics.algebra.real_roots import has_distinct_real_roots
lazy from quantics.algebra.univariate import (
    Univariate,
    combine_polynomials,
    evaluate_polynomial,
    invert_modulo,
)

# An alias is evaluated on demand, so a decomposition without a sum over roots loads no univariate algebra.
type RootPolynomial = Univariate


@dataclass(frozen=True)
class Term:
    """A weight times the product of one vector for each factor of the space, each to that factor's degree."""

    weight: Scalar
    vectors: Sequence[Sequence[Scalar]]

    def __len__(self) -> int:
        return 1

    def list_scalars(self) -> list[Any]:
        return [self.weight, *(x for vector in self.vectors for x in vector)]

    @property
    def is_real(self) -> bool:
        return all(not isinstance(x, Polynomial) and is_real(x) for x in self.list_scalars())

    def apply_matrices(self, matrices: Sequence[Rows | None]) -> Term:
        pairs = zip(matrices, self.vectors, strict=True)
        return Term(
            self.weight, [v if m is None else [compute_dot_product(row, v) for row in m] for m, v in pairs]
        )


@dataclass(frozen=True)
class RootSum:
    """The sum, over the roots t of a squarefree q, of numerator(t)/q'(t) times a term with coordinates in t.

    Its terms may need a field of degree (deg q)!, which is never built. The weight stays a quotient because
    inverting q' modulo q greatly increases the bit length of the coefficients.
    """

    polynomial: RootPolynomial
    numerator: RootPolynomial
    vectors: Sequence[Sequence[RootPolynomial]]

    @classmethod
    def from_weight(
        cls, polynomial: Univariate, weight: Univariate, vectors: Sequence[Sequence[Univariate]]
    ) -> RootSum:
        """The sum whose weight is a polynomial in t."""
        return cls(polynomial, weight * polynomial.derivative() % polynomial, vectors)

    def __len__(self) -> int:
        return self.polynomial.degree()

    def list_scalars(self) -> list[Any]:
        polynomials = [self.polynomial, self.numerator, *(x for vector in self.vectors for x in vector)]
        return [c for polynomial in polynomials for c in polynomial.coeffs()]

    @property
    def is_real(self) -> bool:
        return all(map(is_real, self.list_scalars())) and has_distinct_real_roots(self.polynomial)

    def apply_matrices(self, matrices: Sequence[Rows | None]) -> RootSum:
        def map_vector(matrix: Rows, vector: Sequence[Univariate]) -> list[Univariate]:
            return [combine_polynomials(vector, row) for row in matrix]

        pairs = zip(matrices, self.vectors, strict=True)
        return RootSum(
            self.polynomial, self.numerator, [v if m is None else map_vector(m, v) for m, v in pairs]
        )

    def compute_power_sums(self, count: int) -> list[Number]:
        """The sums of weight(t) * t^k over the roots, for k < count: numerator/q expanded at infinity."""
        *lower, leading = self.polynomial.coeffs()
        numerator, n = self.numerator % self.polynomial, len(lower)
        sums: list[Number] = []
        for k in range(count):
            known = compute_dot_product(lower[max(0, n - k) :], sums[max(0, k - n) :])
            sums.append(((numerator[n - 1 - k] if k < n else ZERO) - known) / leading)
        return sums

    def evaluate_at(self, root: Number) -> Term:
        weight = evaluate_polynomial(self.numerator, root) / evaluate_polynomial(
            self.polynomial.derivative(), root
        )
        return Term(weight, [[evaluate_polynomial(x, root) for x in vector] for vector in self.vectors])

    def terms(self) -> list[Term]:
        """The individual terms, each in its own number field."""
        return [self.evaluate_at(root) for root in find_roots(self.polynomial)]

    def split(self) -> list[Term | RootSum]:
        """The same sum, by the irreducible factors of q. A linear factor gives a plain term."""
        parts: list[Term | RootSum] = []
        for factor in find_irreducible_factors(self.polynomial):
            if factor.degree() == 1:
                parts.append(self.evaluate_at(-factor[0]))
            elif factor.degree() == len(self):
                parts.append(self)
            else:
                numerator = self.numerator * invert_modulo(self.polynomial // factor, factor) % factor
                parts.append(RootSum(factor, numerator, [[x % factor for x in v] for v in self.vectors]))
        return parts


Summand = Term | RootSum


def build_basis_vector(n: int, k: int) -> list[Scalar]:
    return [ONE if i == k else ZERO for i in range(n)]
