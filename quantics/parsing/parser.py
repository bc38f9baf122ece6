"""Parses typed text: a number, a polynomial, kets, a tensor product or an array."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from flint import fmpq, fmpz

from quantics.algebra.polynomials import Monomial, get_natural_sort_key, get_polynomial_terms, list_symbols
from quantics.core.spellings import LETTER, SUFFIX, normalize_name
from quantics.parsing.arithmetic import PI
from quantics.parsing.arrays import is_array_display, split_array
from quantics.parsing.decimals import InexactData, Reading
from quantics.parsing.kets import Kets, apply_bases, find_bases
from quantics.parsing.names import parse_variable_names
from quantics.parsing.tokenizer import FONT, KET, LAYOUT, MATRIX, TENSOR_PRODUCT, Tokenizer
from quantics.runtime.errors import InputError, format_value
lazy from quantics.parsing.grammar import Node, evaluate_lexemes

MAX_CHARACTERS = 20_000_000

# A ket whose label has a letter, such as |psi> or \ket{W_3}.
NAMED_KET = (
    r"(?:(?:\\left)?(?:[|∣]|\\l?vert)(?=[^|>⟩〉]{0,100}[>⟩〉]|[^|]{0,100}\\rangle)[\s{]*\\?(?!rangle|right)[^\W\d]"
    r"[^|=]*?(?:[>⟩〉]|\\rangle)|\\ket\{\s*\\?[^\W\d][^=]*?\})(?:_\{\w+\}|_\w)?"
)
_LABEL = re.compile(
    rf"(?:[\s\ufeff&]|{LAYOUT})*+(?:Out\[\d+\]|{NAMED_KET}|{FONT}\{{\w\}}{SUFFIX}"
    rf"|(?P<name>\\?{LETTER}\w*+(?:(?<=_)\{{[\w, ]+\}})?'*))"
    r"\s*(?:\((?P<arguments>[\w\s,{}\\]*)\))?[\s&]*(?::=|=(?!=))"
)
_TRAILER = rf"(?:[\s&]|\\\\|\\[,;:!]|{LAYOUT})*+"
_ENDING = re.compile(rf"(?<!\\)(?:(?<!=)==?\s*0)?{_TRAILER}(?:(?:;+|[:,]|(?<!\.)\.){_TRAILER})?\Z")
_TENSOR_NOTATION = re.compile(rf"{KET}|{TENSOR_PRODUCT}|{MATRIX}|,[^,]*\) x \([^,]*,")
_INTEGER_TUPLE = re.compile(r"\(\s*+-?[0-9]++\s*+(?:,\s*+-?[0-9]++\s*+)++\)")
_SPACE_NOTATION = re.compile(
    r"(?:[1-9]\d*(?:\^\d+)?\s*[x×]\s*)+(?:[2-9]|[1-9]\d+)(?:\^\d+)?|(?:[1-9]\d*x){2,}1"
)
_ROW_OF_EXPONENTS = re.compile(r"^[ \t]+[0-9][0-9 \t]*\r?\n.*[A-Za-z]", re.MULTILINE)
_SHORT_TERM = re.compile(r"[0-9/]*((?:[A-Za-z](?:[2-9]|[1-9][0-9]{1,3})?)+)")


@dataclass
class ParsedText:
    """`value` is a scalar, `Kets` or nested lists. `variables` were declared, by argument or as f(x, y) =."""

    value: Any
    names: tuple[str, ...]
    variables: tuple[str, ...]
    text: str
    summands: Sequence[Any]

    def format_position_of(self, monomial: Monomial) -> str:
        """Format the position of the first summand that contains `monomial`."""
        positions = (s.start_pos for s in self.summands if monomial in get_polynomial_terms(s.value))
        return _format_position(self.text, next(positions, 0))


def parse_text(text: str, variables: Sequence[str] = (), reading: Reading | None = None) -> ParsedText:
    """Parse `text` without executing it. `reading` decides which decimals are exact, and records them.

    >>> parse_text(r"\\frac12 x_0^2 x_1 - 3x₂³").value
    1/2*x0^2*x1 - 3*x2^3
    """
    check_text_length(text)
    label, start, end = _find_body(text)
    if not (body := text[start:end].strip()):
        raise InputError(f"the text holds no polynomial, got {format_value(text)}")
    arguments = label and label["arguments"]
    declared = tuple(variables) or (parse_variable_names(arguments) if arguments else ())
    if not declared and _SPACE_NOTATION.fullmatch(body):
        raise InputError(
            f"{format_value(body)} names a space, not a tensor: use generic_rank (quantics generic) for its "
            "generic rank or random_element for a tensor in it; for a polynomial, write * in each product"
        )
    tokenizer = Tokenizer(declared, Reading() if reading is None else reading)
    if not is_tensor_text(text):
        _reject_missing_exponents(text, body, declared)
    node = evaluate_text(text, tokenizer, start, end)
    name = label["name"] if label and not label[0].endswith(":=") else None
    if name and (normalize_name(name) in tokenizer.names or {*name} <= tokenizer.names.keys()):
        raise InputError(
            f"the left side {name} is ambiguous, since its symbols occur on the right: write {name} := "
            "for a label, move it to the right side for a polynomial, or use verify for an identity"
        )
    value = node.value
    if isinstance(value, Kets) and (bases := find_bases(value.terms)):
        value = apply_bases(value, bases)
        formatted = (", ".join(basis[:8] + ["..."] * (len(basis) > 8)) for basis in bases[:8])
        tokenizer.reading.notes.append("the axes in the bases " + " ⊗ ".join(f"({x})" for x in formatted))
    names = tuple(sorted(tokenizer.names, key=get_natural_sort_key))
    return ParsedText(value, names, declared, text, node.summands)


def evaluate_text(text: str, tokenizer: Tokenizer, start: int = 0, end: int | None = None) -> Node:
    """Evaluate the expression or array display `text[start:end]`. Basis vectors keep their names."""
    end = len(text) if end is None else end
    if (entries := split_array(text[start:end])) is not None:
        return Node(_evaluate_entries(entries, tokenizer), start)
    with locate_errors(text, end):
        lexemes = tokenizer.tokenize(text, start, end)
        node = evaluate_lexemes(lexemes)
    if any(lexeme.value is PI for lexeme in lexemes) and "π" in list_symbols(_generate_scalars(node.value)):
        raise InputError(
            "pi is not supported outside exp, cos, sin and tan: coefficients are algebraic numbers or "
            "parameters (for a product, write p*i)"
        )
    return node


@contextmanager
def locate_errors(text: str, end: int) -> Iterator[None]:
    """Prefix the message of an InputError with its position in `text`."""
    try:
        yield
    except InputError as error:
        error_type = InexactData if isinstance(error, InexactData) else InputError
        position = getattr(error, "position", 0)
        raise error_type(
            f"{_format_position(text, end - 1 if position < 0 else position)}: {error}"
        ) from None


def check_text_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}")


def is_tensor_text(text: str) -> bool:
    """Return whether `text` is kets, a tensor product or an array, and not a polynomial."""
    _, start, end = _find_body(text)
    body = text[start:end].strip()
    if _TENSOR_NOTATION.search(body) or _INTEGER_TUPLE.fullmatch(body) or split_array(body) is not None:
        return True
    bare = re.sub(rf"(?<={LETTER}){SUFFIX}|(?:Subscript|Rational)\[[^\[\]]*\]|\([^()]*\)", "", body)
    return bool(re.search(r"\[[^\[\],]*,|\]\s*,", bare) or (body.startswith("{") and "," in bare))


def _find_body(text: str) -> tuple[re.Match[str] | None, int, int]:
    """Return the label, and the span of the text between it and the closing punctuation."""
    if is_array_display(text):
        return None, 0, len(text)
    ending = _ENDING.search(text, max(0, len(text) - 200))
    end = ending.start() if ending else len(text)
    label = _LABEL.match(text, 0, min(end, 2_000))
    return label, label.end() if label else 0, end


def _evaluate_entries(entries: list[Any], tokenizer: Tokenizer) -> list[Any]:
    @cache
    def evaluate_entry(entry: str) -> Any:
        return (
            fmpq(fmpz(entry))
            if entry.isascii() and entry.isdecimal()
            else evaluate_text(entry, tokenizer).value
        )

    def evaluate_level(item: Any, index: list[int]) -> Any:
        if isinstance(item, list):
            return [evaluate_level(part, [*index, k]) for k, part in enumerate(item)]
        try:
            return evaluate_entry(item)
        except InputError as error:
            raise type(error)(f"entry {index}, {error}") from None

    return evaluate_level(entries, [])


def _generate_scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, list | Kets):
        for item in value if isinstance(value, list) else value.terms.values():
            yield from _generate_scalars(item)
    else:
        yield value


def _reject_missing_exponents(text: str, body: str, declared: Sequence[str]) -> None:
    hint = "paste the output of toString in Macaulay2, or type the powers with ^"
    if _ROW_OF_EXPONENTS.search(text):
        raise InputError(f"this is two-dimensional output, with the exponents on a separate line: {hint}")
    compact = "".join(body.split())
    if not re.search(r"[A-Za-z][0-9]", compact) or any(name[-1].isdigit() for name in declared):
        return
    degrees = set()
    for term in filter(None, re.split("[-+−]", compact)):
        match = _SHORT_TERM.fullmatch(term)
        powers = re.findall("([A-Za-z])([0-9]*)", match[1]) if match else []
        if not powers or len(dict(powers)) < len(powers):
            return
        degrees.add(sum(int(e or 1) for _, e in powers))
    if len(degrees) == 1:
        raise InputError(
            f"{format_value(body)} looks like the short notation of Singular or a Macaulay2 matrix, "
            f"where x3 is x^3: {hint}; if the digits are subscripts, write x_3"
        )


def _format_position(text: str, position: int) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    location = f"line {line}, position {column}" if line > 1 else f"position {column}"
    return f"at {location} ({text[position : position + 12]!r})"
