import json

import numpy as np
import pytest

import quantics as qu
from quantics.numeric.multilinear import reconstruct_array
from tests.low_rank_arrays import add_noise, draw_low_rank_array

LONG_TIMEOUT = ("--seconds", 600)


@pytest.fixture
def data(tmp_path, rng):
    np.save(
        tmp_path / "data.npy", add_noise(draw_low_rank_array((20, 20, 9), 3, rng, tied=(0, 1))[0], 0.01, rng)
    )
    return tmp_path / "data.npy"


def test_a_polynomial_is_fitted_and_its_factors_are_shown(cli):
    code, out, _ = cli("fit", "-2*x^4 + y^4", 2, *LONG_TIMEOUT)
    assert code == 0
    assert out.startswith("fitted: 2 symmetric terms over R") and "weights -2, 1" in out
    assert "1.000000   0.000000" in out


def test_without_a_number_the_terms_are_estimated(cli, data):
    assert cli("fit", data, *LONG_TIMEOUT)[1].startswith("3 terms over R (a numerical estimate")
    result = json.loads(cli("fit", data, "--json", *LONG_TIMEOUT)[1])
    assert (result["terms"], result["standing"]) == (3, "numerical")
    model = reconstruct_array(
        np.array(result["fit"]["weights"]), [np.array(f) for f in result["fit"]["factors"]]
    )
    assert np.linalg.norm(model - np.load(data)) < 0.01 * np.linalg.norm(model)


def test_the_options_reach_the_fit(cli):
    options = ("--terms", 4, "--tied", "0,1", "--field", "C", "--shorten", "--json", *LONG_TIMEOUT)
    result = json.loads(cli("fit", "|000> - |011> - |101> - |110>", *options)[1])
    assert (result["terms"], result["field"], result["symmetric"]) == (2, "C", [[0, 1]])


def test_the_saved_fit_is_a_start(cli, data, tmp_path):
    assert cli("fit", data, 3, "-o", tmp_path / "fit.npz", *LONG_TIMEOUT)[0] == 0
    assert qu.fit(np.load(data), 3, start=qu.load(tmp_path / "fit.npz", floats=True), seconds=0).error < 0.01


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.npy", 2], "nowhere.npy"),
        (["x^3", 2, "--terms", 3], "once"),
        (["x^3", "--method", "als"], "need a number of terms"),
        (["x^3", 1, "--most", 3], "--most"),
        (["x^3", 1, "--tied", "a,b"], "--tied takes indices"),
        (["|001>", 1, "--symmetric"], "must be symmetric"),
        (["x^3", 1, "-o", "fit.xyz"], "must end in one of"),
        (["--symetric"], "No such option"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, message):
    code, out, error = cli("fit", *arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_the_input_is_never_overwritten(cli, data):
    assert "must not be an input" in cli("fit", data, 3, "-o", data)[2]


@pytest.mark.parametrize("extra_byte_count", [-8, 8])
def test_npy_file_of_the_wrong_length_is_refused(cli, data, extra_byte_count):
    content = data.read_bytes()
    data.write_bytes((content + bytes(8))[: len(content) + extra_byte_count])
    code, _, error = cli("fit", data, 3)
    assert code == 2 and "follow the header" in error


@pytest.mark.parametrize("dtype", [">f8", "f4", "c16", "i2"])
def test_npy_file_keeps_its_type_and_order(cli, tmp_path, dtype):
    array = np.asfortranarray(np.einsum("i,j,k", [1, 2], [1, 3, 5], [2, 1, 1, 4]), dtype)
    np.save(tmp_path / "a.npy", array)
    result = json.loads(cli("fit", tmp_path / "a.npy", 1, "--json", *LONG_TIMEOUT)[1])
    assert (result["status"], result["shape"]) == ("fitted", [2, 3, 4])
    assert result["field"] == ("C" if dtype == "c16" else "R")
