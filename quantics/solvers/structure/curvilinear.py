"""Terms for a linear functional on products in Q[t]/(q), by Chinese remainders, interpolation and smoothing.

Such an element is held as a `RootSum` whose polynomial q may have repeated roots. It then stands for the sum
of the residues of numerator/q times the product of its vectors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import factorial
from typing import Any

from flint import fmpq_poly

from quantics.algebra.base_field import COMPLEX
from quantics.algebra.factoring import find_roots
from quantics.algebra.matrices import Matrix, compute_dot_product
from quantics.algebra.numbers import ONE, ZERO
from quantics.algebra.polynomials import make_symbol
from quantics.algebra.real_roots import count_real_roots
from quantics.algebra.univariate import Univariate, build_univariate, evaluate_polynomial, invert_modulo
from quantics.checker.claims import AT_MOST
from quantics.checker.rule import Proof
from quantics.checker.rules.elementary import check_decomposition
from quantics.checker.rules.transfer import check_comparison, check_restriction
from quantics.checker.rules.upper.composition import check_sum_of_parts
from quantics.checker.rules.upper.degeneration import PARAMETER, check_limit_of_terms
from quantics.core.multilinear import transform_element
from quantics.core.space import Space
from quantics.core.terms import RootSum, Summand, Term
from quantics.objects.decomposition import Decomposition
from quantics.objects.form import Form
from quantics.solvers.construction import build_decomposition
from quantics.solvers.normalization import normalize_terms
from quantics.solvers.problem import Problem
from quantics.solvers.structure.interpolation import list_interpolation_nodes
from quantics.solvers.subproblems import solve_subproblem

E = make_symbol(PARAMETER)
# Roots of a higher degree are never adjoined, since their compositum is large.
MAX_ROOT_DEGREE = 2


def build_residue_sum(modulus: fmpq_poly, moments: Sequence[Any], vectors: Sequence[Any]) -> RootSum:
    """Return the sum for the functional modulo `modulus` that has the values `moments` at 1, t, ...."""
    return RootSum(modulus, (modulus * fmpq_poly(list(moments)[::-1])).right_shift(len(moments)), vectors)


def generate_curvilinear_proofs(problem: Problem, residues: RootSum) -> Iterator[Proof | None]:
    """Yield bounds on the element of `problem`, which `residues` represents with rational coefficients."""
    reduced, local, remaining = list[Summand](), list[RootSum](), list[RootSum]()
    for factor, multiplicity in fmpq_poly(residues.polynomial).factor()[1]:
        part = _restrict_modulus(residues, (factor / factor.leading_coefficient()) ** multiplicity)
        is_split = problem.field == COMPLEX or count_real_roots(factor) == factor.degree()
        if is_split and multiplicity == 1:
            reduced += part.split()
        elif is_split and factor.degree() <= MAX_ROOT_DEGREE:
            local += [_localize_at_root(part, root, multiplicity) for root in find_roots(factor)]
        else:
            remaining.append(part)
    summands = reduced + [s for part in remaining for s in _build_rank_terms(problem, part)]
    if problem.quantity == "border_rank" and local:
        parts = [_prove_local_limit(problem, part) for part in local]
        if summands:
            terms = Decomposition.build_unchecked(problem.element, summands)
            claim = replace(problem.claim_at_most(len(terms)), subject=terms.expand())
            parts.append(
                check_comparison(claim, check_decomposition(replace(claim, quantity="rank"), terms=terms))
            )
        claim = problem.claim_at_most(sum(part.claim.value for part in parts))
        yield check_sum_of_parts(claim, *parts) if len(parts) > 1 else check_comparison(claim, *parts)
    else:
        summands += [s for part in local for s in _build_rank_terms(problem, part)]
        summands = normalize_terms(summands, problem.element.space.degrees)
        yield problem.prove_decomposition(summands, field=problem.entry_field) or problem.prove_decomposition(
            summands
        )


def prove_limit(problem: Problem, terms: Sequence[Term]) -> Proof:
    """Prove the bound on the border rank from `terms` in e, or raise RuleViolation."""
    claim = problem.claim_at_most(len(terms), quantity="border_rank")
    return check_limit_of_terms(claim, terms=Decomposition.build_unchecked(problem.element, terms))


def _prove_local_limit(problem: Problem, local: RootSum) -> Proof:
    """Prove the bound in the basis of the powers of t if that is no larger, since its terms are monomials."""
    element, m = problem.element, len(local)
    if m > max(element.space.dimensions):
        part = Decomposition.build_unchecked(element, [local]).expand()
        return prove_limit(replace(problem, element=part), list(_build_border_terms(local)))
    standard = replace(local, vectors=[[fmpq_poly([0, 1]) ** k for k in range(m)]] * len(local.vectors))
    part = Decomposition.build_unchecked(
        element.with_dimensions((m,) * len(local.vectors), {}), [standard]
    ).expand()
    proof = prove_limit(replace(problem, element=part), list(_build_border_terms(standard)))
    matrices = _list_coefficient_matrices(local)
    return check_restriction(
        replace(proof.claim, subject=transform_element(part, matrices)), proof, matrices=matrices
    )


def _list_coefficient_matrices(part: RootSum) -> list[Matrix]:
    return [[[x[k] for k in range(len(part))] for x in vector] for vector in part.vectors]


def _restrict_modulus(residues: RootSum, divisor: Univariate) -> RootSum:
    """The residues at the roots of `divisor`, which is coprime to its cofactor."""
    numerator = (
        residues.numerator * invert_modulo(residues.polynomial // divisor % divisor, divisor) % divisor
    )
    return RootSum(divisor, numerator, [[x % divisor for x in vector] for vector in residues.vectors])


def _localize_at_root(residues: RootSum, root: Any, multiplicity: int) -> RootSum:
    """The residue at `root`, in a coordinate that vanishes there."""
    line = build_univariate([root, ONE])

    def shift_argument(polynomial: Univariate) -> Univariate:
        return evaluate_polynomial(polynomial, line) + build_univariate([ZERO])

    vectors = [list(map(shift_argument, vector)) for vector in residues.vectors]
    shifted = RootSum(shift_argument(residues.polynomial), shift_argument(residues.numerator), vectors)
    return _restrict_modulus(shifted, build_univariate([ZERO] * multiplicity + [ONE]))


def _build_border_terms(local: RootSum) -> Iterator[Term]:
    """Replace the modulus t^m by t(t - e)...(t - (m - 1)e)."""
    m = len(local)
    for j in range(m):
        denominator = (-1) ** (m - 1 - j) * factorial(j) * factorial(m - 1 - j) * E ** (m - 1)
        vectors = [[evaluate_polynomial(x, j * E) for x in vector] for vector in local.vectors]
        yield Term(evaluate_polynomial(local.numerator, j * E) / denominator, vectors)


def _build_rank_terms(problem: Problem, part: RootSum) -> Iterator[Summand]:
    space = problem.element.space
    moments = part.compute_power_sums(space.order * (len(part) - 1) + 1)
    return (
        _interpolate_product(part, moments)
        if space.is_asymmetric
        else _map_binary_terms(problem, part, moments)
    )


def _interpolate_product(part: RootSum, moments: Sequence[Any]) -> Iterator[Term]:
    """Recover the product of all factors but the last from its values at rational nodes."""
    *inputs, output = part.vectors
    nodes = list_interpolation_nodes(len(inputs) * (len(part) - 1) + 1)
    vanishing = fmpq_poly([1])
    for node in nodes:
        vanishing *= fmpq_poly([-node, 1])
    for node in nodes:
        lagrange = vanishing // fmpq_poly([-node, 1])
        pairing = [
            compute_dot_product(lagrange.coeffs(), moments[k : k + len(nodes)]) for k in range(len(part))
        ]
        values = [[evaluate_polynomial(x, node) for x in vector] for vector in inputs]
        last = [compute_dot_product([x[k] for k in range(len(part))], pairing) for x in output]
        yield Term(1 / lagrange(node), [*values, last])


def _map_binary_terms(problem: Problem, part: RootSum, moments: Sequence[Any]) -> Iterator[Summand]:
    """The form is the image of the binary form with these moments, under the curve of `part`."""
    degree, n = len(moments) - 1, len(part)
    binary = Form.build_unchecked(
        Space([2], [degree]), {(0,) * (degree - k) + (1,) * k: x for k, x in enumerate(moments)}
    )
    solved = solve_subproblem(problem, binary, ["binary"], quantity="rank", needs_terms=True)
    curve = _list_coefficient_matrices(part)
    for summand in build_decomposition(solved.get_best_proof(AT_MOST)).summands:
        ((x, y),) = summand.vectors
        powers = [x ** (n - 1 - k) * y**k for k in range(n)]
        yield replace(summand, vectors=[powers]).apply_matrices(curve)
