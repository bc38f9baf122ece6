"""Upper bounds on the standard matrix products from smaller ones: schemes on blocks, and their products."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from quantics.algebra.base_field import REAL
from quantics.algebra.matrices import Matrix
from quantics.algebra.numbers import ONE
from quantics.checker.claims import AT_MOST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import check_decomposition
from quantics.checker.rules.known.published import check_published_bound
from quantics.checker.rules.known.records import generate_reported_ranks
from quantics.checker.rules.transfer import check_restriction
from quantics.checker.rules.upper.composition import check_sum_of_parts
from quantics.core.kronecker import compute_kronecker_product
from quantics.core.multilinear import transform_element
from quantics.core.standard_tensors import build_matrix_product
from quantics.core.terms import Term, build_basis_vector
from quantics.objects.decomposition import Decomposition
from quantics.solvers.construction import build_decomposition
from quantics.solvers.provenance import is_constructive
from quantics.solvers.structure.formulas import generate_simplex_terms
from quantics.solvers.structure.products import prove_product

type Sizes = tuple[int, ...]
# A matrix of blocks, by its nonzero coefficients. A scheme on blocks has three of them in each term.
type BlockMatrix = Mapping[tuple[int, int], int]
type BlockScheme = Sequence[Sequence[BlockMatrix]]

# Strassen's scheme, in a form where only one term takes the first block of all three sizes.
STRASSEN_SCHEME: BlockScheme = [
    [{(0, 0): 1, (1, 1): 1}] * 3,
    *(
        term[k:] + term[:k]
        for term in (
            [{(0, 0): 1}, {(0, 1): 1, (1, 1): -1}, {(1, 0): 1, (1, 1): 1}],
            [{(1, 1): 1}, {(1, 0): 1, (0, 0): -1}, {(0, 0): 1, (0, 1): 1}],
        )
        for k in range(3)
    ),
]


class Plan(NamedTuple):
    """`method` is "entries", "simplex", "published", "found", "product" or "blocks".

    The last two combine the sizes in `parts`. For "blocks", each size is split into its `cuts` entry and the
    rest, and each term of `scheme` multiplies one of the parts.
    """

    term_count: int
    method: str
    parts: tuple[Sizes, ...] = ()
    cuts: Sizes = ()
    scheme: BlockScheme = ()


@cache
def plan_recursion(sizes: Sizes, uses_records: bool, found: frozendict[Sizes, int] = frozendict()) -> Plan:
    """Return the plan with the fewest terms. At a tie, one that needs no published bound is preferred.

    `found` holds the term counts of schemes that a search has found.
    """
    best = min(_generate_plans(sizes, uses_records, found), key=lambda plan: plan.term_count)
    if uses_records and plan_recursion(sizes, False, found).term_count == best.term_count:
        return plan_recursion(sizes, False, found)
    return best


def _generate_plans(sizes: Sizes, uses_records: bool, found: frozendict[Sizes, int]) -> Iterator[Plan]:
    def count_terms(parts: Sequence[Sizes]) -> list[int]:
        return [plan_recursion(part, uses_records, found).term_count for part in parts]

    yield Plan(prod(sizes), "entries")
    if min(sizes) == 1:
        return
    if len(set(sizes)) == 1:
        yield Plan(sizes[0] ** 3 - sizes[0] + 1, "simplex")
    if sizes in found:
        yield Plan(found[sizes], "found")
    for record in generate_reported_ranks(("matrix_product", sizes)) if uses_records else ():
        if record.upper and (record.quantity, record.field, record.standing) == ("rank", REAL, "cited"):
            yield Plan(record.upper, "published")
    for outer in product(*([d for d in range(1, n + 1) if n % d == 0] for n in sizes)):
        if 1 < prod(outer) < prod(sizes):
            factors = outer, tuple(map(int.__floordiv__, sizes, outer))
            yield Plan(prod(count_terms(factors)), "product", factors)
    for cuts, scheme in _generate_block_schemes(sizes):
        parts = tuple(_compute_part_sizes(sizes, cuts, term) for term in scheme)
        yield Plan(sum(count_terms(parts)), "blocks", parts, cuts, scheme)


def _generate_block_schemes(sizes: Sizes) -> Iterator[tuple[Sizes, BlockScheme]]:
    """Yield the sums of two blocks along one size, and Strassen's scheme on halves that may be unequal."""
    for axis, size in enumerate(sizes):
        scheme = [[{(b * (k == axis), b * ((k + 1) % 3 == axis)): 1} for k in range(3)] for b in range(2)]
        yield from (((*sizes[:axis], cut, *sizes[axis + 1 :]), scheme) for cut in range(1, size // 2 + 1))
    yield tuple((n + 1) // 2 for n in sizes), STRASSEN_SCHEME


def _compute_part_sizes(sizes: Sizes, cuts: Sizes, term: Sequence[BlockMatrix]) -> Sizes:
    """Size k indexes the rows of factor k and the columns of factor k - 1. Past the shorter, one is zero."""
    lengths = [(cut, size - cut) for cut, size in zip(cuts, sizes, strict=True)]
    return tuple(
        min(max(lengths[k][row] for row, _ in term[k]), max(lengths[k][column] for _, column in term[k - 1]))
        for k in range(3)
    )


def prove_by_recursion(
    sizes: Sizes, uses_records: bool, found: Mapping[Sizes, Proof] = frozendict()
) -> Proof:
    """Prove the bound of `plan_recursion` on the real rank of the standard product."""
    plan = plan_recursion(sizes, uses_records, frozendict({s: p.claim.value for s, p in found.items()}))
    subject = build_matrix_product(*sizes)
    claim = Claim("rank", subject, REAL, AT_MOST, plan.term_count)
    proofs = {part: prove_by_recursion(part, uses_records, found) for part in set(plan.parts)}
    match plan.method:
        case "found":
            return found[sizes]
        case "published":
            return check_published_bound(claim, name="matrix_product", parameters=list(sizes))
        case "product":
            first, second = map(proofs.__getitem__, plan.parts)
            proof = prove_product(
                compute_kronecker_product(first.claim.subject, second.claim.subject), first, second
            )
            pairs = list(zip(*plan.parts, strict=True))
            images = [
                [
                    {(i * r + k, j * c + h): 1}
                    for i, j, k, h in product(range(p), range(q), range(r), range(c))
                ]
                for (p, r), (q, c) in zip(pairs, pairs[1:] + pairs[:1], strict=True)
            ]
            proof = _map_cells(proof, sizes, images)
        case "blocks":
            terms = zip(plan.parts, plan.scheme, strict=True)
            parts = [
                _map_cells(proofs[p], sizes, _list_block_images(sizes, plan.cuts, p, t)) for p, t in terms
            ]
            proof = check_sum_of_parts(claim, *parts)
        case _:
            naive = (
                Term(ONE, list(map(build_basis_vector, subject.shape, index))) for index in subject.entries
            )
            summands = generate_simplex_terms(sizes[0]) if plan.method == "simplex" else naive
            return check_decomposition(claim, terms=Decomposition.build_unchecked(subject, summands))
    return check_decomposition(claim, terms=build_decomposition(proof)) if is_constructive(proof) else proof


def _list_block_images(
    sizes: Sizes, cuts: Sizes, part: Sizes, term: Sequence[BlockMatrix]
) -> list[list[BlockMatrix]]:
    """For each factor and each cell of `part`, the cells that have its position in the blocks of `term`."""
    blocks = [(range(cut), range(cut, size)) for cut, size in zip(cuts, sizes, strict=True)]
    return [
        [
            {
                (blocks[k][row][i], blocks[k - 2][column][j]): coefficient
                for (row, column), coefficient in term[k].items()
                if i < len(blocks[k][row]) and j < len(blocks[k - 2][column])
            }
            for i, j in product(range(part[k]), range(part[k - 2]))
        ]
        for k in range(3)
    ]


def _map_cells(proof: Proof, sizes: Sizes, images: Sequence[Sequence[BlockMatrix]]) -> Proof:
    """Transfer `proof` to the matrices of `sizes`. Coordinate x of factor k goes to `images[k][x]`."""
    matrices: list[Matrix] = [
        [
            [ONE * image.get(position, 0) for image in images[k]]
            for position in product(range(sizes[k]), range(sizes[k - 2]))
        ]
        for k in range(3)
    ]
    claim = replace(proof.claim, subject=transform_element(proof.claim.subject, matrices))
    return check_restriction(claim, proof, matrices=matrices)
