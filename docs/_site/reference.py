"""A Sphinx extension that fills the pages of docs/reference/ from docstrings and from `--help`."""

import contextlib
import inspect
import io
import pkgutil
from importlib import import_module
from types import ModuleType
from typing import Any

from sphinx.application import Sphinx

import quantics
from quantics.checker.certificate import Certificate
from quantics.cli.dispatch import COMMANDS
from quantics.cli.main import run_command
from quantics.runtime.documented import list_documented_names


def wrap_directives(directives: list[str]) -> str:
    return "\n```{eval-rst}\n" + "\n\n".join(directives) + "\n```\n"


def format_imports(module: ModuleType) -> str:
    """The imports that the examples in the docstrings of `module` need."""
    names = dict.fromkeys([quantics.__name__, module.__name__])
    lines = ["import numpy as np", "import quantics as qu", *(f"from {name} import *" for name in names)]
    return "\n".join(["\nThe examples run after these imports.\n", "```python", *lines, "```\n"])


def format_functions(module: ModuleType) -> str:
    names = sorted(name for name in module.__all__ if inspect.isfunction(getattr(module, name)))
    return format_imports(module) + wrap_directives(
        [f".. currentmodule:: {module.__name__}", *(f".. autofunction:: {name}" for name in names)]
    )


def has_attributes_section(cls: type) -> bool:
    return "Attributes\n-" in inspect.cleandoc(cls.__doc__ or "")


def format_class(cls: type, target: str, methods: list[str], *, signature: str = "") -> str:
    """An `autoclass` directive for `target`, with `methods` and links to the documented base classes."""
    bases = [
        f":class:`~{base.__module__}.{base.__name__}`"
        for base in cls.__mro__[1:]
        if has_attributes_section(base)
    ]
    members = f"\n   :members: {', '.join(methods)}" * bool(methods)
    return (
        f".. autoclass:: {target}{signature}{members}"
        + f"\n\n   Also has everything of {', '.join(bases)}." * bool(bases)
    )


def list_methods(cls: type) -> list[str]:
    return sorted(name for name in list_documented_names(cls) if callable(getattr(cls, name, None)))


def format_objects() -> str:
    classes = [value for name in quantics.__all__ if inspect.isclass(value := getattr(quantics, name))]
    directives = [format_class(cls, f"quantics.{cls.__name__}", list_methods(cls)) for cls in classes]
    return format_imports(quantics) + wrap_directives(
        [*directives, ".. autoclass:: quantics.objects.element.Element()"]
    )


def find_result_classes() -> list[type]:
    """Every class of the packages `api`, `tables` and `gallery` whose docstring lists attributes."""
    classes = []
    for package in map(import_module, ["quantics.api", "quantics.tables", "quantics.gallery"]):
        for info in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            # `type(value)` does not resolve the lazy import of an optional library.
            values = list(vars(import_module(info.name)).values())
            classes += [x for x in values if issubclass(type(x), type) and x.__module__ == info.name]
    return sorted(filter(has_attributes_section, classes), key=lambda cls: cls.__name__)


def format_results() -> str:
    directives = [
        format_class(cls, f"{cls.__module__}.{cls.__name__}", list_methods(cls), signature="()")
        for cls in find_result_classes()
    ]
    target = f"{Certificate.__module__}.Certificate"
    certificate = format_class(Certificate, target, ["explain_proof", "save", "to_json"], signature="()")
    return wrap_directives([*directives, certificate])


def format_command(name: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        run_command([name, "--help"])
    return f"\n## quantics {name}\n\n```text\n{output.getvalue()}```\n"


GENERATORS = {
    "docs/reference/functions": lambda: format_functions(quantics),
    "docs/reference/gallery": lambda: format_functions(quantics.gallery),
    "docs/reference/plots": lambda: format_functions(quantics.plots),
    "docs/reference/objects": format_objects,
    "docs/reference/results": format_results,
    "docs/reference/commands": lambda: "".join(map(format_command, COMMANDS)),
}


def add_reference(app: Sphinx, page: str, source: list[str]) -> None:
    if page in GENERATORS:
        source[0] += GENERATORS[page]()
        app.env.note_reread()


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("source-read", add_reference)
    return {"parallel_read_safe": True}
