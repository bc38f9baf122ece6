"""The typical ranks from a degeneration of the general real tensor to a sum with a surjective Jacobian."""

from collections.abc import Sequence, Set

from flint import nmod_mat

from quantics.algebra.base_field import ONLY_REAL
from quantics.checker.claims import Claim
from quantics.checker.rule import Explanation, register_rule, require, require_bound, require_within_limit
from quantics.checker.rules.real.spaces import get_essential_space
from quantics.checker.rules.real.term_sums import TERM_FIELDS, ApproximateSum
from quantics.core.space import Index, Space

MAX_ELIMINATIONS = 512


def replace_coordinate(space: Space, index: Index, factor: int, target: int, source: int) -> Index:
    """Return the sorted `index` with one copy of the coordinate `target` of `factor` replaced by `source`."""
    axis = index.index(target, space.spans[factor].start)
    return space.sort((*index[:axis], source, *index[axis + 1 :]))


def can_eliminate(
    space: Space, zeros: Set[Index], index: Index, factor: int, target: int, source: int
) -> bool:
    """Return whether adding a real multiple of slice `source` to slice `target` of `factor` can clear the
    entry at `index`, in a general tensor that vanishes on `zeros`, and keeps those entries zero.
    """
    span = space.spans[factor]
    if index in zeros or source == target or not 0 <= source < space.dimensions[factor]:
        return False
    degree = 0
    for power in range(1, index[span].count(target) + 1):
        index = replace_coordinate(space, index, factor, target, source)
        degree = degree if index in zeros else power
    return degree % 2 == 1 and all(
        replace_coordinate(space, zero, factor, target, source) in zeros
        for zero in zeros
        if target in zero[span]
    )


def build_exponent_rows(space: Space, indices: Sequence[Index]) -> list[list[int]]:
    """Return for each of `indices` the multiplicity of each coordinate of each factor."""
    coordinates = [(span, i) for span, n in zip(space.spans, space.dimensions, strict=True) for i in range(n)]
    return [[index[span].count(i) for span, i in coordinates] for index in indices]


def are_independent_modulo_two(exponent_rows: Sequence[list[int]]) -> bool:
    """Return whether `exponent_rows`, each with a 1 for the overall scalar, are independent modulo 2."""
    return bool(nmod_mat([[1, *row] for row in exponent_rows], 2).rank() == len(exponent_rows))


@register_rule(
    rule_id="degeneration",
    concludes="largest_typical_rank <=",
    fields=ONLY_REAL,
    witness={
        "eliminations": "Steps [entry, factor, target, source]: a multiple of slice `source` is added to "
        "slice `target`, and clears the free entry with that position in lexicographic order.",
        "weights": "An integer for each coordinate of each factor in turn.",
        **TERM_FIELDS,
    },
    references=["Qua27"],
    unrefereed=True,
)
def check_degeneration(
    claim: Claim,
    premises: Sequence[Claim],
    *,
    eliminations: Sequence[Sequence[int]],
    weights: Sequence[int],
    terms: Sequence[Sequence[int]],
    signs: Sequence[int],
) -> Explanation:
    """Let elimination clear some entries of a general real tensor. Of the other entries, call those of least
    weight the face, and let their exponent vectors, each with a further 1, be independent modulo 2. If $r$
    real terms have a surjective Jacobian and a sum $W$ that is zero outside the face, then no typical rank
    exceeds $r$.

    A step adds $t$ times one slice to another. It must keep the cleared entries zero, and make the new entry
    a polynomial of odd degree in $t$. That has a real root, and a general tensor stays general among those
    with the cleared entries. Scaling each coordinate by $epsilon$ to its weight leaves only the face in the
    limit. By the independence, real diagonal matrices and a scalar give its entries any nonzero values. So
    changes of basis and scalars move a general tensor as near to $W$ as we like, where $r$ terms suffice.

    The terms of the witness are approximate. An exact sum exists nearby, by the estimates of `zero_sum`.
    """
    space = get_essential_space(claim)
    require_bound(claim, len(terms))
    approximation = ApproximateSum(space, terms, signs)
    require_within_limit(len(eliminations), MAX_ELIMINATIONS, "the number of eliminations")
    indices, zeros = list(space.generate_indices()), set[Index]()
    for step in eliminations:
        require(
            len(step) == 4 and 0 <= step[0] < len(indices) and 0 <= step[1] < len(space.degrees),
            f"an elimination must be [entry, factor, target, source] in {space}, got {list(step)}",
        )
        require(
            can_eliminate(space, zeros, indices[step[0]], *step[1:]),
            f"the elimination {list(step)} need not clear its entry over R, or changes a cleared entry",
        )
        zeros.add(indices[step[0]])
    width = sum(space.dimensions)
    require(len(weights) == width, f"weights must hold {width} integers, got {len(weights)}")
    entry_weights = {
        position: sum(weights[row] for row in rows)
        for position, rows in enumerate(approximation.term_sum.entry_rows.tolist())
        if indices[position] not in zeros
    }
    least_weight = min(entry_weights.values())
    face = [position for position, weight in entry_weights.items() if weight == least_weight]
    face_indices = [indices[position] for position in face]
    require(
        len(face) <= space.term_dimension
        and are_independent_modulo_two(build_exponent_rows(space, face_indices)),
        f"the {len(face)} entries of least weight must have exponent vectors that are independent modulo 2",
    )
    residual, reach, singular_value = approximation.require_exact_solution(support=face)
    return Explanation(
        f"a general tensor degenerates to a sum of {len(terms)} real terms with a surjective Jacobian",
        t"Elimination clears {len(zeros)} entries, and the face is {face_indices}. The estimates have "
        t"$E = {residual}$, $m = {reach}$ and $s = {singular_value}$.",
    )
