"""An exact object as named lists in braces, which Macaulay2 and Mathematica both read, and back."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from quantics.algebra.numbers import (
    Algebraic,
    compute_field_coordinates,
    compute_isolating_point,
    find_common_field,
)
from quantics.algebra.polynomials import (
    Scalar,
    build_polynomial,
    build_polynomial_from_coefficients,
    get_polynomial_terms,
    list_symbols,
    make_symbol,
    substitute_symbols,
)
from quantics.algebra.univariate import build_univariate, is_squarefree
from quantics.core.space import Space
from quantics.core.terms import RootSum, Term
from quantics.core.tying import tie_terms
from quantics.formatting.numbers import format_scalar, format_univariate
from quantics.io.nested_lists import read_braces
from quantics.io.raw_arrays import is_numeral, parse_exact_value
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.form import Form
from quantics.objects.scalars import convert_to_scalar
from quantics.objects.tensor import Tensor
from quantics.parsing.decimals import Reading
from quantics.parsing.parser import parse_text
from quantics.runtime.errors import InputError, format_value, validate_integer

# The generator of the number field, and the root over which conjugate terms are summed.
GENERATOR, ROOT = "theta", "tau"
# Any other name may be taken or mean something else in one of the two languages.
_SAFE_NAME = re.compile(r"[a-np-uw-z](?:0|[1-9][0-9]*)?")


class ExportDefinitions:
    """`definitions` holds F for a form, entryList for a tensor, or else termList and rootSums."""

    def __init__(self, value: Element | Decomposition, index_base: int) -> None:
        frame = value.frame if isinstance(value, Decomposition) else value
        self.is_form, self.shape = isinstance(frame, Form), frame.shape
        variables = frame.variables if isinstance(frame, Form) else ()
        if isinstance(value, Decomposition):
            scalars = [x for summand in value.summands for x in summand.list_scalars()]
        else:
            scalars = list(value.entries.values())
        originals = [*variables, *list_symbols(scalars)]
        fresh = (name for k in count(1) if (name := f"u{k}") not in originals)
        self._names = {name: name if _SAFE_NAME.fullmatch(name) else next(fresh) for name in originals}
        self.variables = [self._names[name] for name in variables]
        self.parameters = [self._names[name] for name in list_symbols(scalars)]
        self.has_poles = any(
            e < 0 for x in scalars for monomial in get_polynomial_terms(x) for _, e in monomial
        )
        self._field = find_common_field(c for x in scalars for c in get_polynomial_terms(x).values())
        self.header: dict[str, Any] = {
            "shape": self.shape,
            "tied": [frame.axes[span] for span in frame.space.spans],
            "variables": self.variables if self.is_form else None,
            "names": {exported: name for name, exported in self._names.items()},
            "index_base": index_base,
        }
        self.minimal_polynomial = self.near = ""
        if self._field:
            real, imaginary = compute_isolating_point(self._field)
            self.minimal_polynomial = format_univariate(self._field.coefficients, GENERATOR)
            self.near = f"({real}) + ({imaginary})*I"
            self.header[GENERATOR] = f"root({self.minimal_polynomial}, {self.near})"
        self.definitions = self._build_definitions(value, index_base)

    def _build_definitions(self, value: Element | Decomposition, index_base: int) -> dict[str, str]:
        if isinstance(value, Form):
            return {"F": self._format_item(value.polynomial)}
        if isinstance(value, Element):
            entries = sorted(value.get_array_entries().items())
            return {
                "entryList": self._format_rows([[[i + index_base for i in index], x] for index, x in entries])
            }
        summands = (value if self.is_form else value.untie_indices()).summands
        sums = []
        for s in (summand for summand in summands if isinstance(summand, RootSum)):
            q, numerator = (
                _to_root_polynomial(x) / s.polynomial.coeffs()[-1] for x in (s.polynomial, s.numerator)
            )
            sums.append([q, numerator, [list(map(_to_root_polynomial, vector)) for vector in s.vectors]])
        terms = [[s.weight, s.vectors] for s in summands if isinstance(s, Term)]
        return {"termList": self._format_rows(terms), "rootSums": self._format_rows(sums)}

    def _format_rows(self, rows: list[Any]) -> str:
        return "{" + ",".join(f"\n  {self._format_item(row)}" for row in rows) + "}"

    def _format_item(self, item: Any) -> str:
        if isinstance(item, list | tuple):
            return "{" + ", ".join(map(self._format_item, item)) + "}"
        pairs = []
        for monomial, number in get_polynomial_terms(item).items():
            # The root is marked, so that it stays apart from a parameter that has its name.
            renamed = [(ROOT if name == f" {ROOT}" else self._names[name], e) for name, e in monomial]
            is_algebraic = self._field and isinstance(number, Algebraic)
            parts = (
                compute_field_coordinates(number, self._field).coeffs()
                if self._field and is_algebraic
                else [number]
            )
            pairs += [(tuple(sorted(renamed + [(GENERATOR, k)] * (k > 0))), c) for k, c in enumerate(parts)]
        return format_scalar(build_polynomial(pairs), order=self.variables)


def _to_root_polynomial(polynomial: Any) -> Any:
    return build_polynomial_from_coefficients(polynomial.coeffs(), f" {ROOT}")


class _DefinitionReader:
    def __init__(self, header: dict[str, Any], body: str) -> None:
        self._header, self._body = header, body
        self._names = {str(exported): str(name) for exported, name in dict(header["names"]).items()}
        self._values: dict[str, Scalar] = {key: make_symbol(name) for key, name in self._names.items()}
        self._values[ROOT] = make_symbol(f" {ROOT}")
        if GENERATOR in header:
            self._values[GENERATOR] = convert_to_scalar(header[GENERATOR])

    def parse_scalar(self, text: str) -> Scalar:
        if is_numeral(text):
            return parse_exact_value(text, Reading())
        return substitute_symbols(convert_to_scalar(parse_text(text, list(self._values)).value), self._values)

    def polynomial(self, text: str) -> Any:
        parts = {}
        for monomial, c in get_polynomial_terms(self.parse_scalar(text)).items():
            if monomial and (len(monomial) > 1 or monomial[0][0] != f" {ROOT}" or monomial[0][1] < 0):
                raise InputError(f"{format_value(text)} must be a polynomial in {ROOT}")
            parts[monomial[0][1] if monomial else 0] = c
        return build_univariate([parts.get(k, 0) for k in range(max(parts, default=0) + 1)])

    def parse_rows(self, name: str) -> list[Any] | None:
        match = re.search(rf"^{name} = (?=\{{)", self._body, re.MULTILINE)
        return read_braces(self._body, match.end())[0] if match else None

    def value(self) -> Element | Decomposition:
        header = self._header
        shape = Space(header["shape"]).dimensions
        frame: Element = Tensor.build_unchecked(Space(shape), {}).tied(header["tied"])
        if header["variables"] is not None:
            frame = Form.build_unchecked(frame.space, {}, [self._names[name] for name in header["variables"]])
        if (entries := self.parse_rows("entryList")) is not None:
            base = validate_integer("index_base", header["index_base"], 0, 1)
            cells = {tuple(int(i) - base for i in index): self.parse_scalar(x) for index, x in entries}
            if len(cells) < len(entries):
                raise InputError("an index is given twice")
            return Tensor(cells, shape=shape).tied(header["tied"])
        if (terms := self.parse_rows("termList")) is not None:
            return self._build_decomposition(frame, terms, self.parse_rows("rootSums"))
        if not isinstance(frame, Form) or not (form := re.search(r"^F = ([^;]*);", self._body, re.MULTILINE)):
            raise InputError("the definition of F, entryList or termList is missing")
        return Form(x, frame.variables) if (x := self.parse_scalar(form[1])) else frame

    def _build_decomposition(self, frame: Element, terms: Sequence[Any], sums: Any) -> Decomposition:
        summands: list[Any] = [
            Term(self.parse_scalar(weight), [list(map(self.parse_scalar, v)) for v in vectors])
            for weight, vectors in terms
        ]
        for q, numerator, vectors in sums:
            polynomials = [list(map(self.polynomial, v)) for v in vectors]
            summands.append(RootSum(self.polynomial(q), self.polynomial(numerator), polynomials))
            if len(summands[-1]) < 1 or not is_squarefree(summands[-1].polynomial):
                raise InputError("a sum over roots needs a polynomial with distinct roots")
        plain = frame if isinstance(frame, Form) else Tensor(frame)
        if any(tuple(map(len, summand.vectors)) != plain.space.dimensions for summand in summands):
            raise InputError(f"a term does not have the dimensions {plain.space.dimensions}")
        found = Decomposition.build_unchecked(plain, summands)
        tied: Any = found if plain is frame else tie_terms(found, frame)
        return found if tied is None else tied


def read_definitions(header: dict[str, Any], body: str) -> Element | Decomposition:
    return _DefinitionReader(header, body).value()
