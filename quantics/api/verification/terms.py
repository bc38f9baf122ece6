"""Checks schemes and decompositions, exact or in floating point, against a tensor or a known product."""

from dataclasses import dataclass, replace
from typing import Any

from quantics.algebra.base_field import Field
from quantics.api.verification.result import CheckedStatement
from quantics.api.verification.statements import build_statement
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.parsing.decimals import InexactData
from quantics.runtime.budget import Deadline
from quantics.runtime.errors import InputError, format_value
from quantics.solvers.recognition.comparison import Comparison, compare_terms
from quantics.solvers.recognition.file_names import find_name_mismatches, parse_named_primes
from quantics.solvers.recognition.products import build_missing_target_error, infer_matrix_size
lazy from quantics.api.verification.floats import MAX_ROUNDING_RESIDUAL, FloatingTerms
lazy from quantics.io.exact_copy import round_to_floats
lazy from quantics.io.raw_arrays import RawArray, RawFactors
lazy from quantics.io.schemes.programs import build_program_factors
lazy from quantics.parsing.programs import BilinearProgram


@dataclass
class TermVerifier:
    """Compares terms with `tensor`: an element, a NumPy array of measured data, or None for a known product.

    `label` is the key of the terms in their archive. Notes are appended to `notes`.
    """

    tensor: Any
    field: Field | None
    deadline: Deadline
    seed: int
    label: str
    file_name: str
    notes: list[str]

    def verify_terms(self, content: Any) -> list[CheckedStatement]:
        is_exact_target = isinstance(self.tensor, Element | None)
        if isinstance(content, Decomposition) and is_exact_target:
            return [self._verify_decomposition(content)]
        is_finite = bool(self.field and self.field.characteristic)
        factors, comparison = _convert_to_factors(content), None
        try:
            if is_exact_target:
                terms = factors.decomposition()
                if not terms.frame.reading.rounding or is_finite:
                    return [self._build_statement(self._compare_terms(terms))]
                comparison = compare_terms(
                    terms, self.tensor, parse_named_primes(self.file_name), field=self.field
                )
                if comparison and (comparison.holds or comparison.coefficients.symbols):
                    return [self._build_statement(comparison)]
        except InexactData:
            if is_finite:
                raise InputError(f"a check over {self.field} needs exact coefficients, got floats") from None
        floating = FloatingTerms(factors, self.tensor)
        if comparison is None:
            comparison = floating.compare_exactly()
        elif floating.residual <= MAX_ROUNDING_RESIDUAL:
            comparison = None
        if comparison:
            return [self._build_statement(comparison)]
        return floating.build_statements(self.deadline, self.seed, self.label)

    def verify_program(self, program: BilinearProgram) -> list[CheckedStatement]:
        """The names of a program fix its layout, and it holds modulo a prime only if that prime is named."""
        if not isinstance(self.tensor, Element | None):
            raise InputError("a list of definitions needs an exact tensor=, got floating-point data")
        self.notes += [f"{name} is defined, but no output uses it" for name in program.unused]
        terms = build_program_factors(program).decomposition(exact=True)
        return [self._build_statement(self._compare_terms(terms, program))]

    def _verify_decomposition(self, terms: Decomposition) -> CheckedStatement:
        """Terms over a finite field are checked there, through their lift to characteristic 0."""
        if terms.field is None:
            return self._build_statement(self._compare_terms(terms))
        verifier = replace(self, field=self.field or terms.field)
        terms = terms.convert_to_field(self.field) if self.field else terms
        statement = verifier._verify_decomposition(Decomposition.build_unchecked(terms.frame, terms.summands))
        return (
            replace(statement, terms=statement.terms.convert_to_field(verifier.field))
            if statement.valid
            else statement
        )

    def _compare_terms(self, terms: Decomposition, program: BilinearProgram | None = None) -> Comparison:
        primes = parse_named_primes(self.file_name)
        if (comparison := compare_terms(terms, self.tensor, primes, program, self.field)) is None:
            raise build_missing_target_error(terms.frame.shape)
        return comparison

    def _build_statement(self, comparison: Comparison) -> CheckedStatement:
        statement = build_statement(comparison, self.field, self.label)
        names = filter(None, [self.file_name, self.label])
        mismatches = [(name, text) for name in names for text in find_name_mismatches(name, statement.facts)]
        self.notes += [f"{name}: {text}" for name, text in mismatches]
        facts = {"name_disagrees": [text for _, text in mismatches]} if mismatches else {}
        return replace(statement, facts=statement.facts | facts)


def _convert_to_factors(content: Any) -> RawFactors:
    content = round_to_floats(content) if isinstance(content, Decomposition) else content
    if isinstance(content, RawFactors):
        return content
    shape = content.shape
    is_stack = isinstance(content, RawArray) and content.indices is None and len(shape) == 3 and shape[0] == 3
    if is_stack and shape[1] > 1 and infer_matrix_size([shape[1]] * 3):
        return RawFactors([RawArray.from_dense(matrix) for matrix in content.values])
    raise InputError(
        f"this is a tensor of shape {format_value(shape)}, with no terms to check; for its rank, use rank"
    )
