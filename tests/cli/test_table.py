import json

import pytest


@pytest.fixture(autouse=True)
def _cache_in_scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.mark.parametrize(
    ("words", "values"),
    [
        ("3..5^4", ["6", "10", "15"]),
        ("--symmetric --order 4 --sides 3..5 --show fibre_dimension", ["3", "5", "5"]),
        ("--square --order 3..4 --sides 2..3 --recompute", ["2", "5", "4", "9"]),
        ("--max-entries 27 --defective", ["4", "4", "4", "5"]),
        ("3xnxn n=3..4 --question defects", ["4 (1)", "5 (1)"]),
        ("3..4^4 --question secant --terms 5", ["14", "20"]),
        ("4x4x4..5 --question identifiable --terms 6", ["no", "yes"]),
    ],
)
def test_ranges_and_questions(cli, words, values):
    code, out, _ = cli("table", *words.split(), "--json", "--workers", 1)
    assert (code, [record["value"] for record in json.loads(out)]) == (0, values)


@pytest.mark.parametrize(
    ("name", "start"), [("t.tex", "% generic"), ("t.csv", "space,"), ("t.md", "generic")]
)
def test_the_name_of_the_output_picks_the_format(cli, tmp_path, name, start):
    assert cli("table", "2..3^3", "-o", tmp_path / name)[:2] == (0, "")
    assert (tmp_path / name).read_text().startswith(start)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "give spaces"),
        ("--order 3 --sides 2..1000", "number of spaces"),
        ("3x3x3 --order 3", "not both"),
        ("3x3x3 --question colour", "--question must be"),
        ("3x3x3 --question secant", "terms"),
        ("3x3x3 --format word", "--format must be"),
        ("3x3x3 -o table.docx", "must end in"),
        ("3x3x3 -o nowhere/t.csv", "no such folder"),
        ("--square --order 3..999999 --sides 2", "at most 5,000"),
        ("--square --order 3 --sides 2..999999999", "number of spaces"),
    ],
)
def test_bad_input_gets_one_line(cli, words, cause):
    code, out, error = cli("table", *words.split())
    assert (code, out, error.count("\n")) == (2, "", 1) and cause in error


def test_the_cause_of_a_refused_cell_is_printed(cli):
    code, output, errors = cli("table", "--question", "rank", "x*y", "x^2 + 1", "--workers", 1)
    assert code == 0 and "refused" in output
    assert errors.startswith("note: 1 input refused; the first is x^2 + 1: not homogeneous")


def test_formulas_without_a_question_name_the_option(cli):
    assert "--question rank" in cli("table", "x^2*y", "x*y*z")[2]


def test_empty_input_list_is_named(cli, tmp_path):
    (tmp_path / "list.txt").write_text("# nothing yet\n")
    assert "list.txt has none" in cli("table", "--question", "rank", "--inputs", tmp_path / "list.txt")[2]
