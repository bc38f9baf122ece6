"""Every public function and command, on odd input: the right answer or one clear line."""

import inspect
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import sparse

import quantics as qu
from quantics.cli import dispatch

HUGE, HUGE_TEXT = 10**5000 + 7, "1" + "0" * 5000
x, y, t = sympy.symbols("x y t")
W = [[[0, 1], [1, 0]], [[1, 0], [0, 0]]]
MATRIX = [[1, 1], [0, 1]]
CUBIC, QUARTIC = (qu.Form(f"(x + y)^{d} + (x - y)^{d}").to_numpy() for d in (3, 4))
SIGNALS = np.random.default_rng(0).uniform(-1, 1, (300, 2)) @ MATRIX

# Tried in the position of every argument.
INVALID_VALUES = [
    *(None, True, np.True_, 0, -1, 0.5, float("nan"), 1j, HUGE, -HUGE, Fraction(HUGE, 3), t),
    *("", "what?", "a\0b", b"x", object(), [], [[]], {"a": 1}, [[1, 2], [3]], [None], [HUGE, 1]),
    *(np.array(2.0), np.zeros((0, 2)), np.array([1, 2])),
]
# Tried in the position of the first argument as well.
INVALID_DATA = [
    *("0", "5", "x", [1], [[3]], [[[2]]], np.zeros((2, 2, 2)), np.array(W, bool), [[t, 1], [1, 0]]),
    *([[HUGE, 1], [1, 0]], f"{HUGE_TEXT}*x^3 + y^2", sympy.Eq(x, y), sympy.sin(x), sympy.nan),
    *(np.full((2, 2), np.nan), np.array([["a"]]), sparse.eye(2), qu.Space((2, 2)), range(10**12)),
]

SCHEME = qu.decompose(qu.matrix_multiplication(1, 2, 1), "GF(2)")
CALLS = {
    "Space": [(2, 2)],
    "Tensor": [W],
    "Form": ["x^2*y"],
    "Decomposition": [[MATRIX, MATRIX]],
    "matrix_multiplication": [1, 2, 1],
    **{name: ["x^3 + y^3"] for name in ("rank", "border_rank", "decompose", "is_unique", "compare_ranks")},
    **{
        name: ["x^2*y"] for name in ("compute_apolar_ideal", "find_apolar_scheme", "compute_symmetry_algebra")
    },
    "count_tensors_by_rank": ["2x2", "GF(2)"],
    **{name: [SCHEME] for name in ("lift_decomposition", "format_scheme", "count_additions")},
    **{name: [W, W] for name in ("find_isomorphism", "find_restriction", "find_degeneration")},
    "canonical_form": ["x*y*z"],
    **{name: ["2x2x2"] for name in ("random_element", "generic_rank", "secant_defects")},
    **{name: ["2x2x2"] for name in ("typical_ranks", "maximal_rank")},
    **{name: ["2x2x2", 2] for name in ("secant_dimension", "identifiable", "sample_ranks")},
    **{name: [CUBIC] for name in ("estimate_rank", "hosvd", "mode_ranks", "nearest_rank_one")},
    **{name: [CUBIC] for name in ("diagonalize", "joint_diagonalize")},
    **{name: [CUBIC, 2] for name in ("fit", "deflate", "hooi")},
    **{name: [SIGNALS] for name in ("whiten", "separate")},
    "cumulant": [SIGNALS, 3],
    "biome": [QUARTIC],
    "joint_quartics": ["x^4 + 2*y^4 + (x + y)^4", "x^4 - y^4 + 3*(x + y)^4"],
    "verify": ["x^2 = x*x"],
    "load": ["w.json"],
    "save": [W, "saved.json"],
    "table": [qu.generic_rank, ["2x2"]],
}
METHODS = {
    "form": (
        lambda: qu.Form("x^3 + t*y^3", "x y"),
        {"subs": [{"t": 1}], "substitute": [MATRIX], "direct_sum": ["z^3"], "kronecker": ["z^3"]}
        | {"catalecticant": [1], "derivative": ["x"], "__add__": ["x^3"], "__mul__": [2], "__pow__": [2]}
        | {"__truediv__": [2], "__call__": [1, 2]},
    ),
    "tensor": (
        lambda: qu.Tensor(W),
        {"tied": [True], "form": [None], "__getitem__": [(0, 0, 0)], "outer": [W], "kronecker": [W]}
        | {"direct_sum": [W], "grouped": [[[0], [1, 2]]], "transpose": [0, 1, 2], "flattening": [0]}
        | {"mode_product": [MATRIX, 0], "transform": [MATRIX] * 3, "to_numpy": [None], "__call__": [[1, 2]]},
    ),
    "terms": (
        lambda: qu.decompose("x^2*y"),
        {"numeric": [None], "of_terms": [[[[1, 2]]]], "of_powers": [["x"], 2], "subs": [{}]},
    ),
    "fit": (lambda: qu.fit(CUBIC, 2), {"polish": [20], "shorten": [], "certify": []}),
    "table": (
        lambda: qu.table(qu.generic_rank, ["2x2"]),
        {"to_csv": [], "showing": ["value"], "where": [bool]},
    ),
    "family": (lambda: qu.rank(qu.Form("x^3 + t*y^3", "x y")), {"case_at": [1]}),
}


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    qu.save(W, "w.json")


def assert_usable(result):
    if not type(result).__module__.startswith("quantics"):
        return
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    for display in ("_repr_html_", "_repr_latex_"):
        getattr(result, display, str)()
    json.dumps(getattr(result, "to_json", str)(), allow_nan=False)


def assert_invalid_arguments_are_handled(function, arguments):
    assert_usable(function(*arguments))
    parameters = inspect.signature(function).parameters
    named = [name for name, p in parameters.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    for position in [*range(len(arguments)), *named[len(arguments) :]]:
        for invalid_value in INVALID_VALUES + INVALID_DATA * (position == 0):
            given = [invalid_value if k == position else argument for k, argument in enumerate(arguments)]
            options = {"seconds": 0.05} if "seconds" in parameters else {}
            try:
                result = function(
                    *given, **options | ({position: invalid_value} if position in named else {})
                )
            except qu.InputError as error:
                assert "\n" not in str(error) and len(str(error)) < 500
            else:
                assert_usable(result)


def test_the_sweep_leaves_out_no_name():
    assert set(CALLS) == set(qu.__all__) - {"InputError", "FileWarning", "SweepWarning", "gallery"}
    assert set(COMMANDS) == set(dispatch.COMMANDS)


@pytest.mark.parametrize("name", CALLS)
def test_functions(name):
    assert_invalid_arguments_are_handled(getattr(qu, name), CALLS[name])


@pytest.mark.parametrize("name", qu.gallery.NAMED)
def test_named_tensors(name):
    assert_invalid_arguments_are_handled(qu.gallery.NAMED[name], CALLS.get(name, []))


@pytest.mark.parametrize("kind", METHODS)
def test_methods(kind):
    make, methods = METHODS[kind]
    for name, arguments in methods.items():
        assert_invalid_arguments_are_handled(getattr(make(), name), arguments)


@pytest.mark.parametrize(
    ("data", "rank"),
    [
        ("0", 0),
        (np.zeros((2, 1, 3)), 0),
        ("x + y", 1),
        ([0, 3], 1),
        ([[[2]]], 1),
        (np.array(W, bool), 3),
        (np.array(W, np.uint64) * 2**63, 3),
        (sparse.coo_array(([1, -1, 2], ([0, 0, 1], [0, 0, 1]))), 1),
        (HUGE * x**2 * y + y**3, 2),
        (f"(x + {HUGE_TEXT}*y)^3", 1),
        (sympy.Float("1e400") * x**3, 1),
    ],
    ids=lambda _: "",
)
def test_edge_cases_get_the_right_rank(data, rank):
    answer = qu.rank(data)
    assert answer == rank and answer.decomposition.expand() == answer.subject
    answer.certificate.save("proof.json")
    assert qu.verify("proof.json")


def test_the_root_of_a_huge_number_goes_to_sympy_and_back():
    form = qu.Form(f"sqrt(-{HUGE_TEXT}7)*x^2")
    assert qu.Form(form.to_sympy()) == form


@pytest.mark.parametrize(
    "call",
    [
        lambda: qu.rank("x^2", exact="no"),
        lambda: qu.rank("x^2", seconds=True),
        lambda: qu.generic_rank({3, 4, 5}),
        lambda: qu.generic_rank(b"3x3"),
        lambda: qu.Decomposition([MATRIX, MATRIX], variables="x y"),
    ],
)
def test_what_could_be_misread_is_refused(call):
    with pytest.raises(qu.InputError):
        call()


PAST_A_LIMIT = {
    "2,000": lambda: qu.Form("x^2001"),
    "1,000,000": lambda: qu.Form("(a + b + c + d + f + g + h + k)^40"),
    "characters, past": lambda: qu.Form("x" * 20_000_001),
    "limit of 200": lambda: qu.Form("(" * 201 + "x" + ")" * 201),
    "bits in one number": lambda: qu.Form("2^1000001*x"),
    "limit of 10,000": lambda: qu.Form("1.0e10001*x"),
    "up to 100 letters": lambda: qu.Form("x" + "1" * 101),
    "limit of 64": lambda: qu.Form("2^(1/65)*x"),
    "at most 256": lambda: qu.Form("(2^(1/17) + 3^(1/16))*x"),
    "limit of 20,000,000": lambda: qu.decompose({(0, 0, 0): 1, (10**9 - 1,) * 3: 1}),
    "200,000,000 entries": lambda: qu.fit([[0] * 10**5] * 10**5, 1),
    "3000, 3000, 3000": lambda: qu.Tensor(np.broadcast_to(1, (3000,) * 3)),
    "at most 5,000": lambda: qu.Space([2], [5001]),
    "at most 1,000,000,000": lambda: qu.Space([10**9 + 1]),
    "at most 100,000": lambda: qu.decompose("x^2").numeric(100_001),
    "at most 2,000": lambda: qu.fit(CUBIC, 2001),
    "at most 2,000,000": lambda: qu.table(qu.generic_rank, "2..2000x2..2000"),
}


@pytest.mark.parametrize("message", PAST_A_LIMIT)
def test_limits(message):
    with pytest.raises(qu.InputError, match=message):
        PAST_A_LIMIT[message]()


def test_terms_to_many_digits_pickle():
    for terms in (
        qu.decompose("x^3 + x*y^2").numeric(50),
        qu.fit(CUBIC, 2).polish(50),
        qu.decompose("0").numeric(5),
    ):
        assert pickle.loads(pickle.dumps(terms)) == terms


def test_questions_and_results_cross_to_spawned_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        answer = pool.submit(qu.rank, qu.Form("x^3 + sqrt(2)*x*y^2"), "R").result()
        assert answer == 2 and answer.decomposition.expand() == qu.Form("x^3 + sqrt(2)*x*y^2")
        assert qu.table(qu.generic_rank, ["3x3x3"], executor=pool).records[0]["value"] == "5"
        with pytest.raises(qu.InputError, match="position"):
            pool.submit(qu.rank, "x^").result()


COMMANDS = {
    "rank": ["x^3 + y^3"],
    "decompose": ["x^3 + y^3"],
    "verify": ["x^2 = x*x"],
    "export": ["proof.json", "-o", "proof.md"],
    "lift": ["scheme.json"],
    "scheme": ["scheme.json"],
    "compare": ["x^3 + y^3", "x^2*y"],
    "apolar": ["x^2*y"],
    "symmetry": ["x^2*y"],
    **{name: ["2x2x2"] for name in ("generic", "typical", "maximal", "count")},
    "table": ["2x2x2"],
    "fit": ["x^3 + y^3", "2"],
    "separate": ["signals.npy"],
    "gallery": ["w-state"],
}
INVALID_TOKENS = ["", "0", "-1", "nan", HUGE_TEXT, "²", ".", "no/such.json", "x" * 300 + ".json"]
INVALID_SUBJECTS = ["[]", "[1]", "[[1,2],[3]]", "[[t,1],[1,0]]", "|>", "0x2", "empty.json", "scalar.npy"]


@pytest.mark.parametrize("name", COMMANDS)
def test_commands(name, cli, tmp_path):
    np.save("signals.npy", SIGNALS)
    np.save("scalar.npy", 2.0)
    qu.save(SCHEME, "scheme.json")
    qu.rank("x^2*y").certificate.save("proof.json")
    (tmp_path / "empty.json").touch()
    first, *rest = COMMANDS[name]
    parameters = dispatch.list_parameters(dispatch.load_command(name))
    options = [p.option_names[0] for p in parameters if p.takes_value and p.name != "scheduler"]
    lines = [[word, *rest] for word in [first, *INVALID_TOKENS, *INVALID_SUBJECTS]]
    for line in lines + [[first, *rest, option, word] for option in options for word in INVALID_TOKENS]:
        code, output, errors = cli(name, *line, "--json")
        if code == 2:
            assert errors.count("\n") == 1 and len(errors) < 700 and not output
        else:
            assert code in (0, 1) and json.loads(output)


def program(*arguments, prelude="", **options):
    script = f"{prelude}\nfrom quantics.cli.main import main; main()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-c", script, *arguments], text=True, timeout=120, **options)


def test_a_closed_pipe_is_quiet_and_loses_no_file():
    reading, writing = os.pipe()
    os.close(reading)
    done = program("rank", "x^2*y", "--certificate", "proof.json", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "") and qu.verify("proof.json")


def test_a_terminal_that_is_not_utf8():
    done = program("verify", "α² = α·α", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("verified")
    done = program("separate", b"\xff.csv")
    assert done.returncode == 2 and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("module", "code", "shown"),
    [("argparse", 130, ""), ("flint", 130, ""), ("quantics.solvers.classes.pencils", 0, "between")],
)
def test_ctrl_c_while_a_module_loads(module, code, shown):
    prelude = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupter())
"""
    done = program("rank", "[[[0,1],[1,0],[2,1]],[[1,0],[0,0],[1,3]],[[1,1],[2,0],[0,5]]]", prelude=prelude)
    assert (done.returncode, done.stderr) == (code, "") and shown in done.stdout


def test_an_interrupted_counterexample_has_not_failed(monkeypatch):
    def interrupted_search():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return []

    monkeypatch.setitem(
        sys.modules["quantics.gallery.counterexamples"]._EXAMPLES, "a", ("", interrupted_search)
    )
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        qu.gallery.counterexample("a")
    signal.signal(signal.SIGINT, previous)
