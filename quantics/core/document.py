"""The envelope of the project's JSON files: a format name, a version, and a table of shared objects."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from quantics.core.decomposition import Decomposition
from quantics.core.element import Element
from quantics.core.encoding import Decoder
from quantics.runtime.errors import InputError, format_value
lazy from quantics.core.encoder import Encoder

VERSION = 1
OBJECT_FORMAT = "quantics-object"


def build_document(format_name: str, encoder: Encoder, **content: Any) -> dict[str, Any]:
    return {"format": format_name, "version": VERSION, **content, "objects": encoder.table}


def format_document(data: dict[str, Any]) -> str:
    """JSON with one line for each item of a top-level list, so that it can be read and compared."""

    def format_member(value: Any) -> str:
        return (
            "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
            if value and isinstance(value, list)
            else json.dumps(value)
        )

    return (
        "{\n"
        + ",\n".join(f" {json.dumps(key)}: {format_member(value)}" for key, value in data.items())
        + "\n}\n"
    )


@contextmanager
def decode_document(data: Any, format_name: str) -> Iterator[Decoder]:
    """A decoder for the document. Inside the block, any fault of structure becomes one InputError."""
    if not isinstance(data, dict) or data.get("format") != format_name:
        raise InputError(f'this is not a file with "format": "{format_name}"')
    if type(data.get("version")) is not int or data["version"] != VERSION:
        raise InputError(
            f"the file has version {format_value(data.get('version'))}, "
            f"and this release reads version {VERSION}, written as an integer"
        )
    try:
        yield Decoder(data["objects"])
    except KeyError as error:
        raise InputError(f"the file is damaged: {format_value(error.args[0])} is missing") from None
    except (TypeError, ValueError, IndexError, RecursionError) as error:
        raise InputError(f"the file is damaged: {error}") from None


def encode_object(value: Element | Decomposition) -> dict[str, Any]:
    encoder = Encoder()
    return build_document(OBJECT_FORMAT, encoder, content=encoder.encode(value))


def decode_object(data: Any) -> Any:
    with decode_document(data, OBJECT_FORMAT) as decoder:
        value = decoder.decode(data["content"])
        if not isinstance(value, Element | Decomposition):
            raise InputError("its content is no tensor, form or decomposition")
        return value
