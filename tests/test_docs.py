"""The manual's examples run, its links resolve, its generated pages are current, and its site builds."""

import doctest
import inspect
import re
import runpy
import shlex
import subprocess
import sys
from annotationlib import Format
from pathlib import Path

import pytest

import quantics
from quantics.cli.dispatch import COMMANDS

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("tables/**/*.md"))]
RANK_PAGES = ["generic", "typical", "maximal-complex", "maximal-real"]
PUBLIC_CALLABLES = {
    f"{module.__name__}.{name}": value
    for module in (quantics, quantics.gallery, quantics.plots)
    for name in module.__all__
    if callable(value := getattr(module, name)) and not name.endswith(("Error", "Warning"))
}


def get_page_name(page):
    return str(page.relative_to(ROOT))


def generate_examples(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield example.partition("\n")[::2]


def parse_sections(docstring):
    """The sections of a NumPy-style docstring, by title."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-+$", docstring, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("page", [page for page in PAGES if any(generate_examples(page))], ids=get_page_name)
def test_console_examples(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command, expected in generate_examples(page):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "quantics"
        _, output, errors = cli(*arguments)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, output or errors, flags), (
            f"{command}\n{output}{errors}"
        )


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_links(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([^)#:\s]+)[#)]", text)
    assert not [target for target in targets if not (page.parent / target).exists()]


@pytest.mark.parametrize("name", PUBLIC_CALLABLES)
def test_docstring_has_every_parameter_the_result_and_an_example(name):
    value = PUBLIC_CALLABLES[name]
    sections = parse_sections(inspect.getdoc(value))
    signature = inspect.signature(value, annotation_format=Format.STRING)
    entries = re.findall(r"^(\S.*?)(?: : .*)?\n    \S", sections.get("Parameters", ""), re.MULTILINE)
    documented = {parameter.lstrip("*") for entry in entries for parameter in entry.split(", ")}
    assert documented == set(signature.parameters)
    assert "Returns" in sections or signature.return_annotation == "None"
    assert ">>> " in sections["Examples"]


def test_the_list_of_rules_is_current():
    maker = runpy.run_path(str(ROOT / "docs/make_rules.py"))
    assert maker["PAGE"].read_text("utf-8") == maker["build_page"](), "run python docs/make_rules.py"
    assert maker["SCHEMA"].read_text("utf-8") == maker["build_schema_text"]()


def test_help_lists_every_public_name():
    assert not set(dir(quantics)) - set(re.findall(r"\w+", quantics.__doc__))
    assert len(quantics.__doc__.splitlines()) <= 40


@pytest.mark.parametrize(
    "term", ["timeout", "CP decomposition", "Jennrich", "Brent equations", "multilinear rank"]
)
def test_the_glossary_has_the_usual_terms(term):
    assert term in (ROOT / "docs/glossary.md").read_text("utf-8")


@pytest.mark.parametrize("name", RANK_PAGES)
@pytest.mark.parametrize(
    "space", ["2x2x2", *(pytest.param(x, marks=pytest.mark.slow) for x in ["3x3x3", "4x4x4", "3^4", "5^3"])]
)
def test_the_command_of_a_rank_cell_proves_its_value(name, space, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    maker = runpy.run_path(str(ROOT / "docs/make_ranks.py"))
    text = (ROOT / f"docs/ranks/{name}.md").read_text("utf-8")
    cell = maker["PAGES"][name].question(space).cell()
    assert f"| {maker['format_link'](space, cell)} |" in text, "run python docs/make_ranks.py"
    commands = map(shlex.split, re.findall(r"^quantics (.*)", text, re.MULTILINE))
    code, output, _ = cli(*next(words for words in commands if words[1] == space))
    assert code == 0 and cell["value"] in re.sub(r"between (\d+) and (\d+)", r"\1..\2", output)
    assert quantics.verify("proof.json").answer is True


@pytest.mark.slow
def test_the_site_builds_without_warnings_and_has_every_public_name(tmp_path):
    pytest.importorskip("myst_nb")
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "-c", "docs", ".", tmp_path / "site"]
    build = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert build.returncode == 0, build.stderr
    pages = "".join(path.read_text("utf-8") for path in tmp_path.glob("site/docs/reference/*.html"))
    anchors = [*PUBLIC_CALLABLES, *(f"quantics-{command}" for command in COMMANDS)]
    assert not [anchor for anchor in anchors if f'id="{anchor}"' not in pages]
    # MathJax must read the dollar signs in the HTML of a result, and no paragraph may keep a stray one.
    tour, signals = (
        (tmp_path / f"site/notebooks/{name}.html").read_text("utf-8") for name in ("1-tour", "6-signals")
    )
    assert '["$", "$"]' in tour and re.search(r'"processHtmlClass": "[^"]*text_html', tour)
    assert not [text for text in re.findall(r"<p>.*?</p>", tour + signals, re.DOTALL) if "$" in text]
