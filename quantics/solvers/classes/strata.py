"""The values of a parameter off which a family keeps its rank and its border rank.

For each class, a few exact steps are run once on rational functions of the parameter (see `algebra.watched`).
Off the roots of what they assumed to be nonzero, every rank and degree that they found is the same. Each
function below says why the rank is then locally constant, and so constant on the rest of C and on each real
interval.

One fact recurs: where a polynomial keeps its degree and its number of distinct roots, the roots move without
meeting, so each keeps its multiplicity, and a real one stays real.
"""

from collections.abc import Callable
from typing import Any

from flint import fmpq_poly

from quantics.algebra.base_field import COMPLEX, Field
from quantics.algebra.hankel import dehomogenize_moments
from quantics.algebra.matrices import (
    compute_echelon_form,
    compute_matrix_rank,
    compute_nullspace,
    multiply_matrices,
)
from quantics.algebra.pencils import compute_kronecker_form, compute_pencil_determinant, evaluate_at_matrix
from quantics.algebra.polynomials import list_coefficients
from quantics.algebra.real_roots import count_real_roots
from quantics.algebra.tracked_functions import NonzeroTracker
from quantics.algebra.univariate import Univariate, build_univariate, is_squarefree, make_monic
from quantics.checker.rules.classes.pencils import get_pencil_slices, is_pencil
from quantics.core.cubic_invariants import TERNARY_CUBICS, build_orbit_tangents, compute_aronhold_s
from quantics.core.flattening import build_flattening, list_binary_entries
from quantics.core.multilinear import transform_element
from quantics.core.space import Space
from quantics.objects.element import Element
from quantics.objects.families import sample_invertible_matrix
from quantics.objects.tensor import Tensor
from quantics.runtime.budget import Deadline

Steps = Callable[[Element], Any]


def _compute_squarefree_part(polynomial: Univariate) -> Univariate:
    """The squarefree part by plain Euclid. `gcd` takes a short cut modulo a prime, unseen by a watch."""
    common, rest = polynomial, polynomial.derivative()
    while rest:
        common, rest = rest, make_monic(common % rest)
    return polynomial // make_monic(common)


def _trace_matrix(element: Element) -> None:
    """The rank is that of a flattening."""
    compute_echelon_form(build_flattening(element, [1, 0][: len(element.space.degrees)]))


def _trace_binary_form(form: Element) -> Univariate | None:
    """The rank e of the middle catalecticant is the border rank over C. The rank is e or d + 2 - e, as the
    least apolar form has distinct roots or not."""
    apolar = _find_minimal_apolar_form(
        form, len(compute_echelon_form(build_flattening(form, [form.order // 2]))[1])
    )
    return apolar and _compute_squarefree_part(apolar)


def _trace_real_binary_form(form: Element) -> Univariate | None:
    """All that `compute_real_rank_range` uses is fixed: the roots of the form too."""
    _compute_squarefree_part(dehomogenize_moments(list_binary_entries(form)))
    return _trace_binary_form(form)


def _trace_real_sextic(form: Element) -> None:
    """`compute_real_rank_range` leaves open only whether one in a pencil of apolar quartics has
    four distinct real roots.
    The roots of the discriminant cut the pencil into arcs, which persist, and each keeps its number of real
    roots."""
    if _trace_real_binary_form(form) is None:
        a, b, c, d, e = map(
            build_univariate, zip(*compute_nullspace(build_flattening(form, [2])), strict=True)
        )
        i = a * e * 12 - b * d * 3 + c * c
        j = a * c * e * 72 + b * c * d * 9 - (a * d * d + e * b * b) * 27 - c * c * c * 2
        if discriminant := i * i * i * 4 - j * j:
            _compute_squarefree_part(discriminant)


def _trace_ternary_cubic(cubic: Element) -> None:
    """With S not zero and an orbit of dimension 9 the cubic is smooth or nodal, and all its ranks are 4. Any
    other values of these two single out one complex orbit, and a real path inside that stays in one real
    orbit."""
    bool(compute_aronhold_s(cubic))
    compute_echelon_form(build_orbit_tangents(cubic))


def _trace_pencil(tensor: Element) -> None:
    """The singular blocks are fixed, and so is the number of eigenvalues. For the squarefree polynomial q of
    these, the kernels of q(F) and q(F)^2 keep their dimensions. Each is a sum over the eigenvalues of
    dimensions that can only jump up, so none does: each eigenvalue keeps its number of Jordan blocks, and of
    those longer than one."""
    first, second = get_pencil_slices(tensor)
    if len(first) == len(first[0]):
        determinant = compute_pencil_determinant(first, second)
        if determinant.degree() == len(first) == _compute_squarefree_part(determinant).degree():
            return
    pencil = compute_kronecker_form(first, second)
    if pencil.regular:
        value = evaluate_at_matrix(_compute_squarefree_part(pencil.characteristic), pencil.regular)
        compute_echelon_form(value)
        compute_echelon_form(multiply_matrices(value, value))


def select_steps(space: Space, field: Field, quantity: str) -> Steps | None:
    """None if families in this space are not covered."""
    if space.order <= 2 or space.dimension == 1:
        return _trace_matrix
    if space.dimensions == (2,):
        if field == COMPLEX:
            return _trace_binary_form
        return _trace_real_sextic if (space.order, quantity) == (6, "rank") else _trace_real_binary_form
    return _trace_ternary_cubic if space == TERNARY_CUBICS else _trace_pencil if is_pencil(space) else None


def compute_exceptional_polynomials(
    family: Element, steps: Steps, deadline: Deadline, seed: int
) -> list[fmpq_poly]:
    """Monic irreducible rational polynomials, for a nonzero family without poles.

    The steps are run in two systems of coordinates. Either run is a proof, so only common roots need be kept.
    """
    found = None
    change = [
        sample_invertible_matrix(n, size=9, rng=seed + k) for k, n in enumerate(family.space.dimensions)
    ]
    for element in (family, transform_element(family, change)):
        watch = NonzeroTracker(deadline.check)
        entries = {
            index: watch.build_quotient(build_univariate(list_coefficients(x)))
            for index, x in element.entries.items()
        }
        steps(Tensor.build_unchecked(element.space, entries))
        if not (found := watch.list_irreducible_factors(found)):
            break
    return sorted(found or [], key=lambda polynomial: (polynomial.degree(), str(polynomial)))


def preserves_rank(steps: Steps) -> bool:
    """Whether these steps fix the rank itself, and not only the bounds of `compute_real_rank_range`."""
    return steps is not _trace_real_binary_form


def _find_minimal_apolar_form(form: Element, degree: int) -> Univariate | None:
    """None if there are two."""
    if 2 * degree > form.order + 1:
        return None
    return build_univariate(compute_nullspace(build_flattening(form, [form.order - degree]))[0])


def compute_real_rank_range(form: Element, quantity: str) -> tuple[int, int]:
    """Bounds on the real rank or border rank of a nonzero binary form of degree d >= 3, from nothing but what
    `_trace_real_binary_form` keeps fixed. They meet for d <= 5.

    If the least apolar form does not give the rank e, the next comes in degree d + 2 - e. The rank is at
    least the number of real linear factors [Rez13], and is d only if that is d [BS16]. The same holds for the
    border rank if no factor is repeated; a form with a repeated one is a limit of forms with conjugate ones.
    """
    d, e = form.order, compute_matrix_rank(build_flattening(form, [form.order // 2]))
    if (apolar := _find_minimal_apolar_form(form, e)) is not None:
        real, distinct = _count_binary_roots(apolar, e)
        if real == e and (distinct or quantity == "border_rank"):
            return e, e
    real, distinct = _count_binary_roots(dehomogenize_moments(list_binary_entries(form)), d)
    lower = max(d + 2 - e, real if distinct or quantity == "rank" else 0)
    return lower, max(lower, d - 1)


def _count_binary_roots(polynomial: Univariate, degree: int) -> tuple[int, bool]:
    """The number of real roots of a binary form, those at infinity too, and whether all its roots are
    distinct."""
    infinite = degree - polynomial.degree()
    return count_real_roots(polynomial) + infinite, infinite <= 1 and is_squarefree(polynomial)
