"""The real symmetric rank of a Hankel tensor, whose entry depends only on the sum of the indices.

With order d and side n it has moments h_0..h_D, for D = d(n - 1). They are the entries of its *binary form*,
of degree D. Roots are counted on the projective line, so a drop in degree is a root at infinity.
"""

from collections.abc import Sequence

from quantics.algebra.base_field import ONLY_REAL
from quantics.algebra.cells import generate_cell_samples
from quantics.algebra.hankel import build_hankel_matrix, compute_apolar_basis
from quantics.algebra.matrices import has_rank_at_least
from quantics.algebra.numbers import ZERO, Number
from quantics.algebra.real_roots import count_real_roots
from quantics.algebra.univariate import Univariate, compute_gcd, compute_squarefree_part
from quantics.checker.claims import AT_LEAST, Claim
from quantics.checker.rule import (
    Explanation,
    RuleViolation,
    register_rule,
    require,
    require_bound,
    require_within_limit,
)
from quantics.core.element import Element
from quantics.core.flattening import list_binary_entries
from quantics.core.space import Space

MAX_ENTRIES = 200_000
MAX_MOMENTS = 401
# The largest degree at which the open cells of the apolar forms are sampled, by the dimension of their space.
MAX_CELL_DEGREES = {1: MAX_MOMENTS, 2: 30, 3: 12}
_GAP_LENGTH = 4


def find_hankel_moments(element: Element) -> list[Number] | None:
    """Return the moments, or None if the element is not Hankel or is past MAX_ENTRIES or MAX_MOMENTS."""
    space = element.space
    moment_count = sum(space.shape) - space.order + 1
    if moment_count > MAX_MOMENTS or space.dimension > MAX_ENTRIES:
        return None
    moments: dict[int, Number] = {}
    for index in space.generate_indices():
        value = element.entries.get(index, ZERO)
        if moments.setdefault(sum(index), value) != value:
            return None
    return [moments[k] for k in range(moment_count)]


def count_simple_real_roots(polynomial: Univariate, degree: int) -> int:
    """Count the simple roots on the real projective line of a nonzero binary form of `degree`.

    >>> from flint import fmpq_poly
    >>> [count_simple_real_roots(fmpq_poly([0, 0, -1, 1]), degree) for degree in (3, 4, 5)]
    [1, 2, 1]
    """
    repeated = compute_squarefree_part(compute_gcd(polynomial, polynomial.derivative()))
    simple = compute_squarefree_part(polynomial) // repeated
    return count_real_roots(simple) + (polynomial.degree() == degree - 1)


def has_coefficient_gap(basis: Sequence[Univariate], degree: int) -> bool:
    """Return whether four consecutive coefficients up to `degree` are zero in every member of `basis`."""
    is_zero = [not any(polynomial[k] for polynomial in basis) for k in range(degree + 1)]
    return any(all(is_zero[start : start + _GAP_LENGTH]) for start in range(degree + 2 - _GAP_LENGTH))


def _require_binary_rank(claim: Claim, premises: Sequence[Claim], rank: int) -> list[Number]:
    """Require a Hankel subject whose binary form has real rank at least `rank`, and return its moments."""
    if (moments := find_hankel_moments(claim.subject)) is None:
        raise RuleViolation(
            f"the subject must be a Hankel tensor with at most {MAX_MOMENTS} moments and {MAX_ENTRIES} "
            f"entries"
        )
    require(
        any(
            (premise.quantity, premise.field, premise.relation) == ("rank", claim.field, AT_LEAST)
            and premise.value >= rank
            and premise.subject.space == Space((2,), (len(moments) - 1,))
            and list_binary_entries(premise.subject) == moments
            for premise in premises
        ),
        f"no premise proves that the binary form of the subject has real rank at least {rank}",
    )
    return moments


@register_rule(
    rule_id="real_hankel",
    concludes="rank >=",
    fields=ONLY_REAL,
    references=["Li26", "Qua27"],
    unrefereed=True,
)
def check_real_hankel(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """Let the entries of a real form of degree $d$ in $n$ variables depend only on the sum of the indices,
    and let $f$ be the binary form with those entries. Let $n >= 4$ and $d >= 4$, or $n = 3$ and $d >= 6$. The
    real Waring rank is at least $R$ if $R <= c + d$ for the rank $c$ of the middle catalecticant, $f$ has
    real rank at least $R$, and for $k = R + 1 - d >= 2$ no nonzero form of degree $k$ that is apolar to $f$
    has $k - 2$ simple real roots.

    By the rank of $f$, a shorter decomposition has points off the rational normal curve. By the last
    hypothesis they are not on a line, and then they add $d$ to the rank of the catalecticant. This is theorem
    B of docs/theorems.md.

    The last hypothesis holds by Descartes' rule of signs if all apolar forms share four consecutive zero
    coefficients. Otherwise they must span at most three dimensions, and one member of each open cell is
    tested, with its root at infinity.
    """
    space = claim.subject.space
    side, order = space.dimensions[0], space.order
    require(
        space.is_symmetric and ((side >= 4 and order >= 4) or (side == 3 and order >= 6)),
        f"the subject must be a form in n^d with n, d >= 4, or with n = 3 and d >= 6, got {space}",
    )
    moments = _require_binary_rank(claim, premises, claim.value)
    require(
        has_rank_at_least(build_hankel_matrix(moments, order // 2 * (side - 1)), claim.value - order),
        f"the middle catalecticant must have rank at least {claim.value - order}",
    )
    degree = claim.value + 1 - order
    basis = compute_apolar_basis(moments, degree) if degree >= 2 else []
    if basis and not has_coefficient_gap(basis, degree):
        require(
            len(basis) <= 3,
            f"the {len(basis)} apolar forms of degree {degree} share no gap, and exceed a net",
        )
        require_within_limit(degree, MAX_CELL_DEGREES[len(basis)], "the degree of the apolar forms")
        counts = [count_simple_real_roots(sample, degree) for sample in generate_cell_samples(basis, degree)]
        require(counts, f"every apolar form of degree {degree} has a repeated root, so no cell is open")
        require(
            max(counts) < degree - 2, f"an apolar form of degree {degree} has {max(counts)} simple real roots"
        )
    return Explanation(
        (
            f"it is a Hankel tensor whose binary form has real rank at least {claim.value}, and points "
            f"off the "
            "rational normal curve save no term"
        ),
        t"Here $c >= {claim.value - order}$ and $k = {degree}$, with {len(basis)} independent apolar forms.",
    )


@register_rule(
    rule_id="real_hankel_quintic",
    concludes="rank >=",
    fields=ONLY_REAL,
    references=["Li26", "Qua27"],
    unrefereed=True,
)
def check_real_hankel_quintic(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """Let the entries of a real ternary quintic depend only on the sum of the indices, and let $f$ be the
    binary form with those entries. If $f$ has real rank at least 10, no apolar quartic, and a nonzero apolar
    quintic without a simple real root, then the real Waring rank is at least 10.

    With 9 terms no point lies on the conic, since it would give the apolar quintic a simple root. Then no
    conic but a pencil of cubics passes through the points, and those cubics have a linear syzygy, which is
    absurd. This is theorem C of docs/theorems.md.
    """
    space = claim.subject.space
    require(space == Space((3,), (5,)), f"the subject must be a ternary quintic, got {space}")
    require_bound(claim, 10)
    moments = _require_binary_rank(claim, premises, 10)
    require(has_rank_at_least(build_hankel_matrix(moments, 4), 5), "the binary form has an apolar quartic")
    basis = compute_apolar_basis(moments, 5)
    require(basis, "the binary form has no apolar quintic")
    root_count = count_simple_real_roots(basis[0], 5)
    require(not root_count, f"the apolar quintic has {root_count} simple real roots, expected 0")
    return Explanation(
        "it is a Hankel tensor whose binary form has real rank 10, and points off the conic save no term",
        t"The apolar quintic has the coefficients {basis[0].coeffs()}.",
    )
