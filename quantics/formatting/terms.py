"""The summands of a decomposition as text or LaTeX."""

from collections.abc import Sequence
from typing import Any

from quantics.algebra.numbers import find_common_field
from quantics.algebra.polynomials import build_polynomial_from_coefficients, list_symbols
from quantics.core.element import Element, FormElement
from quantics.core.space import repeat_by_degree
from quantics.core.terms import RootSum, Summand, Term
from quantics.formatting.notebook import wrap_latex_rows
from quantics.formatting.numbers import (
    KET_UNIT,
    format_power,
    format_product,
    format_scalar,
    format_sum,
    format_symbol,
    format_univariate,
    is_sum,
    join_signed_terms,
    parenthesize,
)
from quantics.formatting.tensors import format_ellipsis, format_vector, truncate_numbers

_LINE_WIDTH = 90
# In a notebook, a vector longer than the first limit is truncated to the second.
_MAX_DISPLAYED_ENTRIES, _TRUNCATED_ENTRY_COUNT = 8, 4


def format_summands(frame: Element, summands: Sequence[Summand], latex: bool, max_terms: int | None) -> str:
    """Format the sum, on one line if it fits. `max_terms` truncates the sum and its long numbers."""
    plain = [t for s in summands[:max_terms] for t in _expand_short_root_sum(s)]
    parameters = list_symbols(x for summand in plain for x in summand.list_scalars() if x)
    symbols = (*parameters, *(frame.variables if isinstance(frame, FormElement) else [KET_UNIT]))
    parts = [
        _format_root_sum(frame, s, latex, max_terms, symbols)
        if isinstance(s, RootSum)
        else _format_term(frame, s, latex, max_terms, symbols)
        for s in plain
    ]
    hidden = format_ellipsis(sum(map(len, summands)) - sum(map(len, plain)), latex).strip()
    if max_terms is not None:
        parts = [truncate_numbers(part, latex) for part in parts]
    signed = (join_signed_terms(["", part]).strip() for part in parts[1:])
    rows = [join_signed_terms(parts[:1]), *signed, *filter(None, [hidden])]
    if latex:
        return wrap_latex_rows(rows)
    return (" " if len(" ".join(rows)) <= _LINE_WIDTH else "\n").join(rows)


def _expand_short_root_sum(summand: Summand) -> Sequence[Summand]:
    """Expand a sum over roots into its terms if they need at most one square root of a rational."""
    if isinstance(summand, RootSum) and len(summand) <= (
        1 if find_common_field(summand.list_scalars()) else 2
    ):
        return summand.terms()
    return [summand]


def _format_term(
    frame: Element, term: Term, latex: bool, max_terms: int | None, symbols: Sequence[str]
) -> str:
    return format_product(
        term.weight, _format_vectors(frame, term.vectors, latex, max_terms, symbols), latex, symbols
    )


def _format_vectors(
    frame: Element,
    vectors: Sequence[Sequence[Any]],
    latex: bool,
    max_terms: int | None,
    symbols: Sequence[str],
) -> str:
    is_abbreviated = latex and max_terms is not None
    if isinstance(frame, FormElement):
        names = [format_symbol(name, latex, symbols) for name in frame.variables]
        return format_power(
            _format_linear_combination(vectors[0], names, latex, is_abbreviated, symbols), frame.order, latex
        )
    formatted = [_format_factor(vector, latex, is_abbreviated, symbols) for vector in vectors]
    copies = repeat_by_degree(formatted, frame.space.degrees)
    return (r" \otimes " if latex else " x ").join(frame.permute_to_array_order(copies))


def _format_linear_combination(
    vector: Sequence[Any], names: Sequence[str], latex: bool, is_abbreviated: bool, symbols: Sequence[str]
) -> str:
    """Format `vector` as a combination of `names`, in parentheses unless it is a single name."""
    terms = [(x, name) for x, name in zip(vector, names, strict=True) if x]
    is_truncated = is_abbreviated and len(terms) > _MAX_DISPLAYED_ENTRIES
    text = (
        format_sum(terms[:_TRUNCATED_ENTRY_COUNT] if is_truncated else terms, latex, symbols)
        + r" + \cdots" * is_truncated
    )
    return text if text in names else parenthesize(text, latex)


def _format_factor(vector: Sequence[Any], latex: bool, is_abbreviated: bool, symbols: Sequence[str]) -> str:
    """Format one vector. With `is_abbreviated`, a long one is a sum of kets if sparse, else truncated."""
    if is_abbreviated and len(vector) > 4 and 2 * sum(map(bool, vector)) < len(vector):
        return _format_linear_combination(
            vector, [rf"|{k}\rangle" for k in range(len(vector))], latex, is_abbreviated, symbols
        )
    is_truncated = is_abbreviated and len(vector) > _MAX_DISPLAYED_ENTRIES
    entries = [
        format_scalar(x, latex, symbols) if x else "0"
        for x in (vector[:_TRUNCATED_ENTRY_COUNT] if is_truncated else vector)
    ]
    return format_vector(entries + [r"\ldots"] * is_truncated, latex)


def _format_root_sum(
    frame: Element, roots: RootSum, latex: bool, max_terms: int | None, symbols: Sequence[str]
) -> str:
    t = next(name for k in range(len(symbols) + 1) if (name := f"t{k or ''}") not in symbols)
    name = format_symbol(t, latex)

    def format_polynomial(coefficients: list[Any]) -> str:
        if max_terms is None or len(coefficients) <= 13:
            return format_univariate(coefficients, t, latex)
        top = [0] * (len(coefficients) - 2) + coefficients[-2:]
        return format_univariate(top, t, latex) + format_ellipsis(len(coefficients) - 2, latex)

    vectors = [[build_polynomial_from_coefficients(x.coeffs(), t) for x in v] for v in roots.vectors]
    q, numerator = format_polynomial(roots.polynomial.coeffs()), format_polynomial(roots.numerator.coeffs())
    term = _format_vectors(frame, vectors, latex, max_terms, symbols)
    if latex:
        sigma = rf"\displaystyle\sum_{{q({name})=0}}"
        return rf"{sigma} \frac{{{numerator}}}{{q'({name})}} {term}, \quad q({name}) = {q}"
    weight = parenthesize(numerator) if is_sum(numerator) else numerator
    return f"sum of {weight}/q'({t}) * {term}\n  over the {len(roots)} roots {t} of q = {q}"
