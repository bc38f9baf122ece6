"""Hypotheses that several rules share."""

from collections.abc import Sequence
from dataclasses import replace

from quantics.algebra.base_field import COMPLEX, REAL_OR_COMPLEX, Field
from quantics.algebra.polynomials import list_symbols
from quantics.checker.claims import Claim
from quantics.checker.rule import require, require_premise
from quantics.core.decomposition import Decomposition
from quantics.core.element import Element, build_untied_array
from quantics.core.residues import are_equal_over
from quantics.core.space import Space
lazy from quantics.algebra.univariate import is_squarefree


def require_decomposition_over(field: Field, terms: Decomposition) -> None:
    """Require that `terms` have the dimensions of their space, and numbers in `field` as coefficients."""
    require(
        terms.fits_space,
        t"a term does not fit the space: expected vectors of the lengths {terms.space.dimensions}",
    )
    require(terms.field in (None, field), t"terms over {terms.field} prove nothing over {field}")
    scalars, root_sums = terms.list_scalars(), terms.list_root_sums()
    if field.kind not in REAL_OR_COMPLEX:
        require(not root_sums, t"over {field} the terms must be listed one by one, got a sum over roots")
        outside = next((x for x in scalars if not field.contains(x)), None)
        require(outside is None, t"the coefficient {outside} of a term is not in the field {field}")
        return
    parameters = list_symbols(scalars)
    require(not parameters, t"a term contains the parameters {parameters}")
    for summand in root_sums:
        require(
            is_squarefree(summand.polynomial),
            t"the polynomial {summand.polynomial.coeffs()} of a sum over roots has a repeated root",
        )
    require(field == COMPLEX or terms.is_real, t"a term is not real, but the field is {field}")


def require_decomposition_of(subject: Element, field: Field, terms: Decomposition) -> None:
    """Require that `terms` lie in `field` and add up to `subject`."""
    require_decomposition_over(field, terms)
    require(
        terms.space == subject.space and are_equal_over(terms.expand(), subject, field),
        t"the {len(terms)} terms do not add up to the subject in {subject.space}",
    )


def require_array_of(tied: Element, plain: Element) -> None:
    """Require that `plain` is `tied` with no index tied. The entry counts are compared first, to bound the
    memory.
    """
    same_count = sum(map(tied.space.compute_multiplicity, tied.entries)) == len(plain.entries)
    require(
        same_count and build_untied_array(tied).has_same_entries(plain),
        t"the subject in {plain.space} is not the array of the subject in {tied.space}",
    )


def get_premise_element(claim: Claim, premises: Sequence[Claim]) -> Element:
    """Return the subject of the only premise, which must prove the bound of `claim` for that subject."""
    require(
        len(premises) == 1 and isinstance(premises[0].subject, Element),
        t"the rule takes one premise, on an element: got {premises}",
    )
    require_premise(premises, replace(claim, subject=premises[0].subject))
    return premises[0].subject


def require_split(space: Space, split: Sequence[int]) -> None:
    """Require that `split` gives, for each factor of `space`, a number of copies from 0 to its degree."""
    require(
        len(split) == len(space.degrees)
        and all(0 <= a <= d for a, d in zip(split, space.degrees, strict=True)),
        t"a flattening takes from 0 to {space.degrees} copies of the factors, got {split}",
    )


def require_large_characteristic(space: Space, field: Field) -> None:
    """Require that the characteristic of `field` is 0, or above the degree of every factor of `space`."""
    require(
        not 0 < field.characteristic <= max(space.degrees),
        t"the characteristic {field.characteristic} must be 0 or above the degree {max(space.degrees)}",
    )
