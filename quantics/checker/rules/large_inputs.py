"""The elementary bounds again, for elements whose flattenings or terms are too large to write out."""

from collections.abc import Sequence

from quantics.algebra.base_field import ANY_FIELD, REAL_OR_COMPLEX
from quantics.algebra.matrices import Matrix, compute_matrix_rank, compute_rank_lower_bound, has_rank_at_least
from quantics.algebra.sparse_rank import eliminate_singletons, split_into_blocks
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rule import Explanation, register_rule, require
from quantics.checker.rules.hypotheses import require_large_characteristic, require_split
from quantics.core.element import Element
from quantics.core.flattening import (
    build_compact_matrix,
    build_flattening,
    collect_flattening_cells,
)
from quantics.core.limits import ENTRY_LIMIT, MAX_ENTRIES
from quantics.core.residues import reduce_element
from quantics.core.submatrices import complement_split, extract_submatrix


@register_rule(
    rule_id="flattening_part",
    concludes=["rank >=", "border_rank >="],
    fields=REAL_OR_COMPLEX,
    witness={
        "split": "For each factor, the number of its copies that index the rows.",
        "rows": "The multi-indices of the selected rows.",
        "columns": "The multi-indices of the selected columns.",
    },
)
def check_flattening_submatrix(
    claim: Claim,
    premises: Sequence[Claim],
    *,
    split: Sequence[int],
    rows: Sequence[Sequence[int]],
    columns: Sequence[Sequence[int]],
) -> Explanation:
    """The border rank of a tensor is at least the rank of each submatrix of a flattening: the matrix of its
    entries whose rows are indexed by `split[k]` copies of factor $k$, and whose columns are indexed by the
    remaining copies.

    The submatrix is linear in the tensor, it has rank at most 1 on a term, and a matrix rank cannot increase
    in a limit. An index outside the space gives a row or column of zeros.
    """
    element = claim.subject
    require_split(element.space, split)
    for indices, copies in ((rows, split), (columns, complement_split(element.space, split))):
        require(
            indices and all(len(i) == sum(copies) for i in indices),
            t"an index does not fit the split: expected at least one index, each of length "
            t"{sum(copies)}, got {indices}",
        )
    matrix = extract_submatrix(element, split, list(map(tuple, rows)), list(map(tuple, columns)))
    require(
        has_rank_at_least(matrix, claim.value),
        t"the {len(rows)}x{len(columns)} submatrix has a lower rank than {claim.value}",
    )
    name = "a catalecticant" if element.space.is_symmetric else "a flattening"
    return Explanation(
        f"{name} has rank at least {claim.value}",
        t"The {len(rows)} by {len(columns)} submatrix $M$ has rank at least {claim.value}.",
        {"M": lambda: extract_submatrix(element, split, list(map(tuple, rows)), list(map(tuple, columns)))},
    )


@register_rule(
    rule_id="sparse_flattening",
    concludes=["rank >=", "border_rank >="],
    fields=ANY_FIELD,
    witness={"split": "For each factor, the number of its copies that index the rows."},
)
def check_sparse_flattening(claim: Claim, premises: Sequence[Claim], *, split: Sequence[int]) -> Explanation:
    """The border rank of a tensor is at least the rank of each flattening: the matrix of its entries whose
    rows are indexed by `split[k]` copies of factor $k$, and whose columns are indexed by the remaining
    copies.

    The flattening is linear, it has rank at most 1 on a term, and a matrix rank cannot increase in a limit.
    Its rank is computed without storing the zeros: each entry that is alone in its row or column is a pivot,
    and each remaining block contributes its rank modulo a prime.
    """
    require_split(claim.subject.space, split)
    # Version 1 wrote short certificates, as for a product of 22 variables, that need the general limit here.
    with ENTRY_LIMIT.set(MAX_ENTRIES):
        field = claim.field
        count, remainder = eliminate_singletons(
            collect_flattening_cells(reduce_element(claim.subject, field), split)
        )
        for block in split_into_blocks(remainder):
            if count < claim.value:
                matrix = build_compact_matrix(block)[1]
                count += (
                    compute_matrix_rank(matrix, field)
                    if field.characteristic
                    else compute_rank_lower_bound(matrix)
                )
    require(
        count >= claim.value,
        t"the flattening {split} has a lower rank: got {count}, expected at least {claim.value}",
    )
    return Explanation(
        f"a flattening has rank at least {claim.value}",
        t"The pivots and the blocks of the flattening of {claim.subject} give rank at least {count}.",
    )


def count_nonzero_fibres(tensor: Element, axis: int) -> int:
    return len({index[:axis] + index[axis + 1 :] for index in tensor.entries})


@register_rule(
    rule_id="nonzero_fibres",
    concludes="rank <=",
    fields=ANY_FIELD,
    witness={"axis": "The axis along which the fibres run."},
)
def check_nonzero_fibres(claim: Claim, premises: Sequence[Claim], *, axis: int) -> Explanation:
    """The rank of an array is at most the number of its nonzero fibres along one axis.

    The entries whose indices differ only on that axis form one term.
    """
    tensor = claim.subject
    require(tensor.space.is_asymmetric, t"the indices must not be tied, got the space {tensor.space}")
    require(
        0 <= axis < tensor.order,
        t'there is no such axis: "axis" must be from 0 to {tensor.order - 1}, got {axis}',
    )
    fibre_count = count_nonzero_fibres(tensor, axis)
    require(
        fibre_count <= claim.value,
        t"{fibre_count} fibres along axis {axis} are not zero, more than the bound {claim.value}",
    )
    return Explanation(
        f"one term for each of {claim.value} fibres that are not zero",
        t"{tensor} has {fibre_count} nonzero fibres along axis {axis}.",
    )


def eliminate_singleton_pivots(element: Element) -> tuple[int, Matrix]:
    """Return a pivot count and a matrix, whose sum with the rank of the matrix is the rank of `element`
    (order 2).
    """
    split = [1, 0][: len(element.space.degrees)]
    if not element.is_sparse:
        return 0, build_flattening(element, split)
    count, remainder = eliminate_singletons(collect_flattening_cells(element, split))
    return count, build_compact_matrix(remainder)[1]


@register_rule(rule_id="matrix_rank", concludes=["rank <=", "rank >=", "border_rank >="], fields=ANY_FIELD)
def check_matrix_rank(claim: Claim, premises: Sequence[Claim]) -> Explanation:
    """The rank and the border rank of a matrix or a quadratic form equal its matrix rank, over the field of
    its entries. For a quadratic form, the characteristic must not be 2.

    Gaussian elimination gives the terms of a matrix, and completing squares gives those of a form.
    """
    require(
        claim.subject.order == 2,
        t"the subject must be a matrix or a quadratic form, got order {claim.subject.order}",
    )
    require_large_characteristic(claim.subject.space, claim.field)
    subject = reduce_element(claim.subject, claim.field)
    if claim.relation == AT_MOST:
        if claim.value < min(subject.shape):
            count, matrix = eliminate_singleton_pivots(subject)
            require(
                count + compute_matrix_rank(matrix, claim.field) <= claim.value,
                t"the matrix has a higher rank than {claim.value}",
            )
        return Explanation(
            f"elimination ends after {claim.value} terms",
            t"The matrix of {claim.subject} has rank at most {claim.value}.",
        )
    count, matrix = eliminate_singleton_pivots(subject)
    require(
        has_rank_at_least(matrix, claim.value - count, claim.field),
        t"the matrix has a lower rank than {claim.value}",
    )
    return Explanation(
        f"the matrix has rank {claim.value}",
        t"The matrix of {claim.subject} has rank at least {claim.value}.",
    )
