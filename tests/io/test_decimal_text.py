import re
from itertools import product

import numpy as np
import pytest

import quantics as qu
from quantics.io.decimal_text import format_decimals, parse_decimals


def test_short_tokens_are_parsed_or_rejected_as_float_does():
    for length in range(1, 5):
        for token in map("".join, product("1-.e+", repeat=length)):
            try:
                values = parse_decimals(f"2 {token}\r\n\n\t-3".encode()).tolist()
            except ValueError:
                assert not re.fullmatch(r"-?(1+\.?1*|\.1+)(e[-+]?1)?", token)
            else:
                assert values == [2, float(token), -3]


@pytest.mark.parametrize("text", ["1,5", "1e", "1x", "nan", "1e-400", "1e400", "1.00000000000000000001", " "])
def test_lossy_or_malformed_text_is_rejected(text):
    with pytest.raises(ValueError):
        parse_decimals(text.encode())


def test_floats_round_trip_to_the_last_bit(rng):
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 10, 20_000)
    assert np.array_equal(parse_decimals(" \n".join(format_decimals(values)).encode()), values)


@pytest.mark.parametrize("header", ["", "sptensor\n2\n20000 1\n20000\n"])
def test_long_file_keeps_digits_past_a_double(header, tmp_path):
    path = tmp_path / "t.tns"
    path.write_text(header + "".join(f"{k} 1 1\n" for k in range(1, 20000)) + f"20000 1 1.{'0' * 19}1\n")
    assert not isinstance(qu.load(path), qu.Tensor)
