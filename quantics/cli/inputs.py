"""A command's argument as a tensor or form: a file's path, - for standard input, or typed text."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from quantics.cli.parameters import Option
from quantics.io.source import MAX_BYTES, Source, is_path_argument
from quantics.runtime.errors import validate_integer
lazy from quantics.api.storage import FileWarning, read_element, save
lazy from quantics.objects.conversion import convert_to_element


def _validate_index_base(index_base: int) -> int:
    return validate_integer("--index-base", index_base, maximum=1)


IndexBase = Annotated[
    int | None,
    Option(
        validate=_validate_index_base,
        help="Whether a file's indices count from 0 or 1. Default: as they suggest.",
    ),
]


def open_source(argument: str, index_base: int | None = None) -> Source | None:
    """Open the file or standard input that `argument` names. Return None if it is typed text."""
    if argument == "-":
        return Source("standard input", sys.stdin.buffer.read(MAX_BYTES), index_base=index_base)
    return Source.open(argument, index_base) if is_path_argument(argument) else None


def read_argument(
    argument: str,
    symmetric: Any = None,
    *,
    variables: Any = None,
    exact: bool = False,
    index_base: int | None = None,
    **options: Any,
) -> Any:
    """Read `argument`, and print its notes to standard error. `options` go to `read_element`."""
    if (source := open_source(argument, index_base)) is None:
        return convert_to_element(argument, symmetric, variables=variables, exact=exact)
    element = read_element(source, symmetric, variables=variables, exact=exact, **options)
    for note in source.notes:
        print("note:", note, file=sys.stderr)
    return element


def save_terms(terms: Any, output: Path | None) -> None:
    if output is not None:
        with print_notes_to_stderr():
            save(terms, output)


@contextmanager
def print_notes_to_stderr() -> Iterator[None]:
    """Print the warnings of `load` and `save` to standard error, one on each line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FileWarning)
        yield
    for warning in caught:
        print("note:", warning.message, file=sys.stderr)
