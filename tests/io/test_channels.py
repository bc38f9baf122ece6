import numpy as np
import pytest

from quantics.io.channels import _read_plain_columns


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", "  "])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_fast_path_starts_at_the_first_row_of_numbers(separator, newline, encoding, rng):
    array = rng.normal(size=(220, 2))
    lines = ["# µV, à\fgauche", "", f"a{separator}b", *(separator.join(map(repr, x)) for x in array.tolist())]
    channels = _read_plain_columns(newline.join(lines).encode(encoding))
    assert channels.names == ["a", "b"]
    assert np.array_equal(channels.values, array.T)


@pytest.mark.parametrize("line", ["1,", "1", "1,2,3", "1,nan", "1,1e999", "1,2-3", "1,0x1F"])
def test_fast_path_leaves_a_damaged_row_to_the_table_reader(line):
    rows = "0.5,1.5\n" * 250
    assert _read_plain_columns(rows.encode())
    assert _read_plain_columns(f"{rows}{line}\n{rows}".encode()) is None
