"""Multiplication schemes: long decompositions with sparse vectors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from quantics.algebra.numbers import ONE, ZERO
from quantics.core.limits import check_entry_count
from quantics.core.space import Space
from quantics.core.terms import Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.sparse_factors import SparseFactor, sum_terms
from quantics.objects.tensor import Tensor


class Scheme(Decomposition):
    """A decomposition from a file of schemes. It may be valid only modulo a prime or in a limit, or be
    invalid.

    `modulus` is the prime that its file names, if any.
    """

    def __init__(self, factors: Sequence[SparseFactor], modulus: int | None = None) -> None:
        self.factors, self.modulus = tuple(factors), modulus
        self.frame = Tensor.build_unchecked(Space([factor.shape[0] for factor in factors]), {})

    @cached_property
    def summands(self) -> tuple[Term, ...]:  # type: ignore[override]
        check_entry_count(sum(prod(factor.shape) for factor in self.factors))
        matrices = [
            factor.build_dense_transpose(factor.values, ZERO, object).tolist() for factor in self.factors
        ]
        return tuple(Term(ONE, vectors) for vectors in zip(*matrices, strict=True))

    def __len__(self) -> int:
        return self.factors[0].shape[1]

    @property
    def fits_space(self) -> bool:
        return True

    def list_scalars(self) -> list[Any]:
        return [x for factor in self.factors for x in factor.values]

    def list_root_sums(self) -> list[Any]:
        return []

    @cached_property
    def _sum_entries(self) -> Any:
        return sum_terms(self.factors)

    def expand(self) -> Any:
        return self.frame.with_entries(self._sum_entries)

    def permute_factors(self, pairs: Sequence[tuple[int, Sequence[int]]]) -> Scheme:
        """For each pair (k, rows), factor k with its rows taken in that order."""
        if all(k == axis and rows == range(len(rows)) for axis, (k, rows) in enumerate(pairs)):
            return self
        permuted = [
            replace(self.factors[k], rows=np.argsort(rows)[self.factors[k].rows]) for k, rows in pairs
        ]
        scheme = Scheme(permuted, self.modulus)
        scheme.frame.merge_reading(self.frame.reading)
        return scheme
