"""Constructions of real tensors whose border rank exceeds the generic rank."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import prod
from random import Random
from typing import Any

from quantics.algebra.base_field import REAL
from quantics.algebra.cayley_dickson import DIVISION_ALGEBRA_DIMENSIONS
from quantics.algebra.numbers import ONE, compute_square_root, conjugate_number
from quantics.checker.claims import AT_LEAST, Claim
from quantics.checker.rule import Proof
from quantics.checker.rules import binary
from quantics.checker.rules.real import conjugate_terms, definite_determinants, octonion_quadrics, slices
from quantics.checker.rules.real.spaces import replace_dimension
from quantics.checker.rules.real.theorems import BINARY_BIQUADRATICS
from quantics.core.element import build_zero_element
from quantics.core.space import Index, Space
from quantics.core.standard_tensors import build_division_algebra
from quantics.core.terms import Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.runtime.budget import Deadline
from quantics.solvers.real import examples
from quantics.solvers.secants.dimensions import SecantSolver
lazy from quantics.solvers.algebraic.signature import find_signature_proof
lazy from quantics.solvers.real.obstructions import prove_real_obstruction
lazy from quantics.solvers.secants.identifiability import decide_identifiability

# Past these sizes a witness takes more than a fraction of a second, and only a published theorem answers.
MAX_ENTRIES = 200_000
MAX_ROOTS = 60
# Small random terms sometimes have a singular Jacobian.
MAX_ATTEMPTS = 8


def generate_open_set_witnesses(
    space: Space, generic: int, deadline: Deadline, seed: int
) -> Iterator[Proof | None]:
    """Yield proofs that some tensor of the normalized `space` has a real border rank above `generic`."""
    if space.order < 3 or space.dimension > MAX_ENTRIES:
        return
    if space.dimensions == (2,):
        yield _prove_by_real_roots(space.order) if space.order <= MAX_ROOTS else None
        return
    if (generic, 1) in space.factors:
        factor = space.factors.index((generic, 1))
        for algebra in DIVISION_ALGEBRA_DIMENSIONS:
            yield _prove_by_no_real_terms(space, factor, algebra)
            deadline.check()
        yield _prove_by_few_real_terms(space, factor)
    yield _prove_by_example(space, generic, deadline)
    if generic * space.term_dimension == space.dimension <= conjugate_terms.MAX_DIMENSION:
        yield _prove_by_conjugate_terms(space, generic, deadline, seed)


def build_excess_rank_claim(element: Element, terms: int) -> Claim:
    return Claim("border_rank", element, REAL, AT_LEAST, terms + 1)


def _prove_by_example(space: Space, generic: int, deadline: Deadline) -> Proof | None:
    deadline.check()
    n = space.dimensions[0]
    if space == octonion_quadrics.SPACE:
        claim = build_excess_rank_claim(examples.build_octonion_cubic(), 8)
        return octonion_quadrics.check_octonion_quadrics(claim, substitution=examples.OCTONION_SUBSTITUTION)
    if space.dimensions == (3,) and space.order in examples.EVEN_TERNARY_FORMS:
        return find_signature_proof(Form(examples.EVEN_TERNARY_FORMS[space.order]), deadline)
    if space.degrees == (4,) and n in examples.CIRCULANT_QUARTICS:
        return prove_real_obstruction(examples.build_circulant_quartic(n), generic, deadline)
    if space == definite_determinants.SPACE:
        return prove_real_obstruction(build_division_algebra(4), generic, deadline)
    if space == Space((3, 4, 4)):
        return prove_real_obstruction(examples.build_quaternion_slices(), generic, deadline)
    if space == BINARY_BIQUADRATICS:
        return prove_real_obstruction(examples.build_indefinite_biquadratic(), generic, deadline)
    return None


def _prove_by_real_roots(degree: int) -> Proof:
    x, y = (Form(name, "x y") for name in "xy")
    form = prod((x - y * (k - degree // 2) for k in range(1, degree)), start=x + y * (degree // 2))
    return binary.check_real_linear_factors(build_excess_rank_claim(form, degree - 1))


def _compute_fibres(
    space: Space, factor: int, algebra: int
) -> tuple[dict[int, dict[Index, int]], list[Index]]:
    """Return the weighted indices of a slice by their image under `apply_product_map`, and its zeros."""
    fibres: dict[int, dict[Index, int]] = defaultdict(dict)
    zero_indices = []
    for index in replace_dimension(space, factor, 1).generate_indices():
        target, weight = slices.apply_product_map(space, factor, algebra, index)
        if weight:
            fibres[target][index] = weight
        else:
            zero_indices.append(index)
    return fibres, zero_indices


def _generate_kernel_basis(
    fibres: dict[int, dict[Index, int]], zero_indices: list[Index]
) -> Iterator[dict[Index, int]]:
    yield from ({index: 1} for index in zero_indices)
    for fibre in fibres.values():
        (first, weight), *others = fibre.items()
        yield from ({first: other, index: -weight} for index, other in others)


def _stack_slices(space: Space, factor: int, slice_entries: list[dict[Index, int]]) -> Element:
    position = space.spans[factor].start
    return build_zero_element(space).with_entries(
        {
            (*index[:position], k, *index[position + 1 :]): ONE * value
            for k, entries in enumerate(slice_entries)
            for index, value in entries.items()
        }
    )


def _prove_by_no_real_terms(space: Space, factor: int, algebra: int) -> Proof | None:
    count = space.dimensions[factor]
    slice_entries = list(islice(_generate_kernel_basis(*_compute_fibres(space, factor, algebra)), count))
    if len(slice_entries) < count:
        return None
    claim = build_excess_rank_claim(_stack_slices(space, factor, slice_entries), count)
    return slices.check_slices_without_real_terms(claim, factor=factor, algebra=algebra)


def _prove_by_few_real_terms(space: Space, factor: int) -> Proof | None:
    if not space.is_asymmetric:
        return None
    fibres, zero_indices = _compute_fibres(space, factor, 1)
    slice_entries = [*_generate_kernel_basis(fibres, zero_indices), fibres[0] | fibres[max(fibres)]]
    if len(slice_entries) != space.dimensions[factor]:
        return None
    claim = build_excess_rank_claim(_stack_slices(space, factor, slice_entries), len(slice_entries))
    return slices.check_slices_with_few_real_terms.try_prove(claim, factor=factor)


def _prove_by_conjugate_terms(space: Space, generic: int, deadline: Deadline, seed: int) -> Proof | None:
    unique = decide_identifiability(SecantSolver(space, False, deadline, seed), generic)
    if unique is None or not unique.claim.value:
        return None
    random = Random(seed)

    def sample_vectors(second: Any) -> list[list[Any]]:
        """The shortest side gets distinct points: on a side of 2, small random ones would repeat."""
        shifts = [second, *(second + random.randint(-2, 2) for _ in space.dimensions[1:])]
        return [
            [ONE, shift, *(ONE * random.randint(-3, 3) for _ in range(n - 2))]
            for shift, n in zip(shifts, space.dimensions, strict=True)
        ]

    for _ in range(MAX_ATTEMPTS):
        first = sample_vectors(compute_square_root(-1))
        pair = [first, [list(map(conjugate_number, vector)) for vector in first]]
        others = [sample_vectors(ONE * (k - generic // 2 + 1)) for k in range(generic - 2)]
        summands = [Term(ONE, v) for v in (*pair, *others)]
        terms = Decomposition.build_unchecked(build_zero_element(space), summands)
        if proof := conjugate_terms.check_conjugate_terms.try_prove(
            build_excess_rank_claim(terms.expand(), generic), unique, terms=terms
        ):
            return proof
        deadline.check()
    return None
