"""The largest typical rank by stages, in which later slices reuse the terms of earlier ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from quantics.algebra.base_field import ONLY_REAL
from quantics.algebra.blas_rank import compute_modular_rank
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rule import (
    Explanation,
    register_rule,
    require,
    require_bound,
    require_within_limit,
)
from quantics.checker.rules.real.spaces import (
    TYPICAL,
    count_slices,
    get_essential_space,
    get_premise_bound,
    replace_dimension,
)
from quantics.checker.rules.secants.points import PRIME, generate_integers
from quantics.core.space import Space, repeat_by_degree

MAX_SLICE_DIMENSION, MAX_STAGES, MAX_ORDER = 900, 40, 12
_WITNESS = {
    "factor": "The index of the factor that is cut, among those in ascending order.",
    "stages": "The format of each stage: its number of slices at that factor, and elsewhere its subspace.",
    "seed": "The seed of the subspaces and terms.",
}


def has_singular_pencil(space: Space, factor: int) -> bool:
    """Return whether the slices along `factor` are m square matrices of odd size n, with 2m >= n + 5."""
    if space.degrees != (1, 1, 1):
        return False
    rows, columns = (n for k, n in enumerate(space.dimensions) if k != factor)
    return rows == columns and rows % 2 == 1 and 2 * space.dimensions[factor] >= rows + 5


@register_rule(
    rule_id="staged_slices",
    concludes="largest_typical_rank <=",
    fields=ONLY_REAL,
    witness=_WITNESS,
    references=["Qua27"],
    unrefereed=True,
)
def check_staged_slices(
    claim: Claim, premises: Sequence[Claim], *, factor: int, stages: Sequence[Sequence[int]], seed: int
) -> Explanation:
    """Cut a tensor into slices along a factor of degree 1, which lie in a space $Y$, and take them in stages.
    A stage has some of the slices, a product subspace $Z$ of $Y$, and a cost $c$ that bounds the largest
    typical rank of so many slices in $Z$. If at every stage $Z$ and the general terms of the earlier stages,
    $c$ in each of their subspaces, span $Y$, then no typical rank exceeds the sum of the costs.

    The largest typical rank is the largest real border rank. Each slice of a stage is a combination of
    earlier terms, which costs nothing, plus an element of $Z$. Those elements are approximated by $c$ real
    terms. These may be taken general, so that the later spans are as large as at the sample, which is drawn
    from `seed` and tested modulo a prime.
    """
    space = _require_stages(claim, factor, stages)
    return _check_spans(claim, factor, stages, _list_costs(claim, premises, space, stages), seed)


@register_rule(
    rule_id="staged_slices_singular_pencil",
    concludes="largest_typical_rank <=",
    fields=ONLY_REAL,
    witness=_WITNESS,
    cited=True,
    references=["Qua27"],
    unrefereed=True,
)
def check_staged_slices_singular_pencil(
    claim: Claim, premises: Sequence[Claim], *, factor: int, stages: Sequence[Sequence[int]], seed: int
) -> Explanation:
    """For real $m times n times n$ tensors with $n$ odd and $2m >= n + 5$, the bound by stages holds with a
    first stage $2 times n times n$ that costs only $n$.

    By a Stiefel-Whitney class, the determinant vanishes on some real plane of slices. A singular pencil is a
    limit of pencils with $n$ distinct real eigenvalues, which have rank $n$. This is theorem 7b of
    docs/theorems.md.
    """
    space = _require_stages(claim, factor, stages)
    require(
        has_singular_pencil(space, factor),
        f"the slices of {space} along factor {factor} must be m matrices of odd size n, with 2m >= n + 5",
    )
    pencil = replace_dimension(space, factor, 2)
    require(tuple(stages[0]) == pencil.dimensions, f"the first stage must be {pencil}, got {stages[0]}")
    costs = [space.dimensions[factor - 1], *_list_costs(claim, premises, space, stages[1:])]
    return _check_spans(claim, factor, stages, costs, seed)


def _require_stages(claim: Claim, factor: int, stages: Sequence[Sequence[int]]) -> Space:
    space = get_essential_space(claim)
    require_within_limit(space.order, MAX_ORDER, "the order")
    slice_count = count_slices(space, factor)
    dimension = replace_dimension(space, factor, 1).dimension
    require_within_limit(dimension, MAX_SLICE_DIMENSION, "the entry count of a slice")
    require_within_limit(len(stages), MAX_STAGES, "the number of stages")
    for position, stage in enumerate(stages):
        require(
            len(stage) == len(space.dimensions)
            and all(0 < a <= b for a, b in zip(stage, space.dimensions, strict=True)),
            f"stage {position} must be a format inside {space}",
        )
    covered = sum(stage[factor] for stage in stages)
    require(covered == slice_count, f"the stages take {covered} slices, expected {slice_count}")
    return space


def _list_costs(
    claim: Claim, premises: Sequence[Claim], space: Space, stages: Sequence[Sequence[int]]
) -> list[int]:
    return [
        get_premise_bound(premises, TYPICAL, Space(stage, space.degrees), claim.field, AT_MOST)
        for stage in stages
    ]


def _check_spans(
    claim: Claim, factor: int, stages: Sequence[Sequence[int]], costs: Sequence[int], seed: int
) -> Explanation:
    require_bound(claim, sum(costs))
    space = get_essential_space(claim)
    slices = replace_dimension(space, factor, 1)
    earlier_terms = np.zeros((0, slices.dimension), dtype=np.int64)
    for position, (stage, cost) in enumerate(zip(stages, costs, strict=True)):
        subspace = replace_dimension(Space(stage, space.degrees), factor, 1)
        terms = _sample_terms(slices, subspace, seed, f"stage {position}")
        if subspace != slices:
            rank = compute_modular_rank(np.vstack([terms, earlier_terms]), PRIME)
            require(
                rank == slices.dimension, f"stage {position} spans {rank} of {slices.dimension} dimensions"
            )
        earlier_terms = np.vstack([earlier_terms, terms[:cost]])[: 2 * slices.dimension]
    formats = ", ".join(
        f"{cost} for {Space(stage, space.degrees)}" for stage, cost in zip(stages, costs, strict=True)
    )
    return Explanation(
        f"its slices reuse earlier terms, in stages that take {formats}",
        t"Every stage spans all {slices.dimension} dimensions modulo {PRIME}.",
    )


def _sample_terms(space: Space, subspace: Space, seed: int, label: str) -> NDArray[np.int64]:
    """Return `subspace.dimension` terms of `space` modulo PRIME, in one image of `subspace`, as rows."""
    vectors = [
        generate_integers(seed, f"{label} vectors {k}", subspace.dimension, m)
        @ generate_integers(seed, f"{label} basis {k}", m, n)
        % PRIME
        for k, (m, n) in enumerate(zip(subspace.dimensions, space.dimensions, strict=True))
    ]
    terms = np.ones((subspace.dimension, space.dimension), dtype=np.int64)
    for vector, indices in zip(
        repeat_by_degree(vectors, space.degrees), np.array(list(space.generate_indices())).T, strict=True
    ):
        terms = terms * vector[:, indices] % PRIME
    return terms
