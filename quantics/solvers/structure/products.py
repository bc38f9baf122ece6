"""The bound on a Kronecker product from bounds on its two factors."""

from dataclasses import replace

from quantics.algebra.number_fields import FieldTooLarge
from quantics.algebra.numbers import find_common_field
from quantics.algebra.polynomials import get_polynomial_terms
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import check_decomposition
from quantics.checker.rules.upper.composition import check_product_of_parts
from quantics.checker.rules.upper.degeneration import check_limit_of_terms
from quantics.core.element import Element
from quantics.core.kronecker import multiply_decompositions
from quantics.objects.decomposition import Decomposition
from quantics.solvers.construction import build_decomposition
from quantics.solvers.provenance import has_border_terms, is_constructive

# Products of terms are written out only over a field of this degree at most; each square root doubles it.
MAX_PRODUCT_FIELD_DEGREE = 8


def prove_product(product: Element, first: Proof, second: Proof) -> Proof:
    """Prove the product of two upper bounds of one kind, with explicit terms where both have short ones."""
    claim = replace(first.claim, subject=product, value=first.claim.value * second.claim.value)
    if has_border_terms(first) and has_border_terms(second):
        factors = [build_decomposition(first), build_decomposition(second)]
        if _have_small_common_field(factors):
            terms = Decomposition.build_unchecked(product, multiply_decompositions(*factors).summands)
            if is_constructive(first) and is_constructive(second):
                return check_decomposition(replace(claim, quantity="rank"), terms=terms)
            return check_limit_of_terms(claim, terms=terms)
    return check_product_of_parts(claim, first, second)


def _have_small_common_field(factors: list[Decomposition]) -> bool:
    # Conjugates of a higher degree would need their splitting field.
    if any(len(summand) > 2 for terms in factors for summand in terms.summands):
        return False
    scalars = (x for terms in factors for term in terms.terms() for x in term.list_scalars())
    try:
        find_common_field(
            (c for x in scalars for c in get_polynomial_terms(x).values()), MAX_PRODUCT_FIELD_DEGREE
        )
    except FieldTooLarge:
        return False
    return True
