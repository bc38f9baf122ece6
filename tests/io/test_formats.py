"""Files that can be misread: every part is used or named, and an ambiguous file is refused."""

import gzip
import io
import json

import numpy as np
import pytest
from scipy.io import mmwrite, savemat
from scipy.sparse import coo_array, csr_array, save_npz

import quantics as qu
from quantics.api.storage import FileWarning
from tests.schemes import STRASSEN

pytestmark = pytest.mark.filterwarnings("ignore::quantics.api.storage.FileWarning")

UVW = dict(zip("UVW", STRASSEN, strict=True))
ROWS = {key.lower(): factor.T.tolist() for key, factor in UVW.items()}
W = qu.Tensor("|001> + |010> + |100>").to_numpy()
W_ENTRIES = np.array([[1, 1, 2, 1], [1, 2, 1, 1], [2, 1, 1, 1]])
RANK_ONE = np.outer([1, 2], [1, 2, 3])
SYMMETRIC = np.array([[1, 2, 0], [2, 4, -3], [0, -3, 5]])
ARRAY = np.arange(24).reshape(2, 3, 4) % 7
DIAGONAL = np.einsum("ij,jk,kl->ijkl", *[np.eye(3, dtype=int)] * 3)
FACTORS = [np.eye(2), np.ones((2, 2)), np.ones((2, 2)), np.eye(2)]


def serialize(write, *arguments, **options):
    stream = io.BytesIO()
    write(stream, *arguments, **options)
    return stream.getvalue()


def format_braces(array):
    return str(np.asarray(array).tolist()).replace("[", "{").replace("]", "}")


def format_maple(factors):
    terms = np.array([factor.T.reshape(-1, 2, 2) for factor in factors]).swapaxes(0, 1).tolist()
    triads = (f"Triad([{', '.join(f'Matrix(2, 2, {matrix})' for matrix in term)}])" for term in terms)
    return f"A:=Matrix(1, 1, [[A_1_1]]):\nTensor:=TriadSet([{', '.join(triads)}]):\n"


def format_blocks(*blocks):
    return "#\n".join("".join(" ".join(map(str, row)) + "\n" for row in block) for block in blocks)


def move_to_intermediate(factor, term):
    """Return `factor` with the column `term` replaced by an intermediate, and the block that defines it."""
    extended = np.vstack([factor, np.eye(7, dtype=int)[term]])
    extended[:4, term] = 0
    return extended, [factor[:, term]]


def create_file(directory, argument, content):
    path = directory / argument.partition(":")[0]
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(directory / argument)


WORKSPACE = serialize(savemat, {"A": np.eye(2), "B": np.eye(2)[::-1], "C": np.diag([1, -1]), "T": W})
CELL = np.fromiter([np.ones((1, 3)), np.ones((2, 2))], object)
TENMAT = {"tsize": [2, 3, 4], "rindices": [3, 1], "cindices": [2]}
TOOLBOX_MATRIX = "matrix\n2\n2 3\n1\n2\n2\n4\n3\n6\n"
ARRAY_FILES = {
    "diagonal.m": (format_braces(DIAGONAL), DIAGONAL),
    "stack.m:array": (format_braces(np.full((4, 3, 2, 2), 3)), np.full((4, 3, 2, 2), 3)),
    "four.npz": (serialize(np.savez, *FACTORS), np.einsum("ir,jr,kr,lr", *FACTORS)),
    "weighted.npz": (serialize(np.savez, A=[[1], [2]], B=[[1]], C=[[3]], lam=[5]), [[[15]], [[30]]]),
    "workspace.mat:T": (WORKSPACE, W),
    "workspace.mat:A,B": (WORKSPACE, np.eye(2)[::-1]),
    "cell.mat:T": (serialize(savemat, {"T": W, "stuff": CELL}), W),
    "struct.mat:S.b": (serialize(savemat, {"S": {"data": W, "b": ARRAY}}), ARRAY),
    "tenmat.mat": (
        serialize(savemat, {"X": TENMAT | {"data": ARRAY.transpose(2, 0, 1).reshape(8, 3, order="F")}}),
        ARRAY,
    ),
    "version4.mat": (serialize(savemat, {"A": RANK_ONE * 1.0}, format="4"), RANK_ONE),
    "csr.npz": (serialize(save_npz, csr_array(SYMMETRIC)), SYMMETRIC),
    "square.csv": ("1,2,3\n2,4,6\n3,6,9\n", np.outer([1, 2, 3], [1, 2, 3])),
    "identity.csv": ("1,0,0\n0,1,0\n0,0,1\n", np.eye(3)),
    "floats.txt": (serialize(np.savetxt, RANK_ONE / 10), RANK_ONE / 10),
    "frame.csv": (",0,1,2\n0,1,2,3\n1,2,4,-6\n2,0,0,1\n", [[1, 2, 3], [2, 4, -6], [0, 0, 1]]),
    "unlabelled.csv": ("0,1\n0.5,1.5\n1.0,3.0\n", [[0.5, 1.5], [1, 3]]),
    "named.csv": (",a,b\nx,1,-2\ny,-3,4\n", [[1, -2], [-3, 4]]),
    "table.csv:matrix": ("1,2,3\n2,4,6\n", RANK_ONE),
    "table.csv:entries": ("1,2,3\n2,4,6\n", [[0, 3, 0, 0], [0, 0, 0, 6]]),
    "quoted.csv": (serialize(np.savetxt, W_ENTRIES, fmt='"%d"', delimiter=","), W),
    "savetxt.tns": (serialize(np.savetxt, W_ENTRIES), W),
    "w.tns.gz": (gzip.compress(serialize(np.savetxt, W_ENTRIES, fmt="%d")), W),
    "matrix.tns:columns": (TOOLBOX_MATRIX, RANK_ONE),
    "matrix.tns:rows": (TOOLBOX_MATRIX, [[1, 2, 2], [4, 3, 6]]),
    "display.txt": ("A =\n\n     1     2     3\n     2     4     6\n", RANK_ONE),
    "program.txt": ("p = a0*b0\nq = a1*b1\nc0 = p + q\nc1 = q\n", [[[1, 0], [0, 0]], [[0, 0], [1, 1]]]),
    "slices.txt": (format_blocks(*ARRAY), ARRAY),
    "three-slices.txt:array": (format_blocks(*DIAGONAL[1]), DIAGONAL[1]),
    "groups.csv:2x2x2": ("0,1\n1,0\n\n1,0\n0,0\n", W),
    "trailing.csv": ('"1","1","2","1",\n"1","2","1","1",\n"2","1","1","1",\n', W),
    "vector.npy:2x2x2": (serialize(np.save, W.ravel()), W),
    "column.csv:2x2x2": (serialize(np.savetxt, W.ravel(), fmt="%d"), W),
}
MATRICES = [
    (RANK_ONE, "general"),
    (SYMMETRIC / 2, "symmetric"),
    (np.triu(SYMMETRIC, 1) - np.tril(SYMMETRIC, -1), "skew-symmetric"),
    (np.array([[1, 2 - 3j], [2 + 3j, 0]]), "hermitian"),
]
ARRAY_FILES |= {
    f"{symmetry}-{build.__name__}.mtx": (serialize(mmwrite, build(matrix), symmetry=symmetry), matrix)
    for matrix, symmetry in MATRICES
    for build in (np.array, coo_array)
}


@pytest.mark.parametrize("argument", ARRAY_FILES)
def test_array_is_read_whole(argument, cli, tmp_path):
    content, array = ARRAY_FILES[argument]
    path, expected = create_file(tmp_path, argument, content), qu.Tensor(array)
    value = qu.load(path)
    assert (value.expand() if isinstance(value, qu.Decomposition) else value) == expected
    code, output, _ = cli("rank", path, "--seconds", 0, "--field", "C")
    assert code == 0 and str(expected)[:40] in output and expected.describe() in output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "1,2,3\n2,4,6\n", "t.csv:matrix for .*t.csv:entries for"),
        ("t.csv", "1,1,5\n1,2,6\n2,1,7\n", "t.csv:matrix for .*t.csv:entries for"),
        ("t.csv", "nan,1,2,1\n1,2,1,1\n2,1,1,1\n", "t.csv:matrix for .*t.csv:entries for"),
        ("t.csv", "0,-1\n-1,0\n\n1,0\n0,0\n", "t.csv:matrix for .*t.csv:2x2x2 for"),
        ("t.txt", format_blocks(*DIAGONAL[1]), "t.txt:scheme for .*t.txt:array for"),
        ("t.tns", TOOLBOX_MATRIX, "t.tns:rows for .*t.tns:columns for"),
        ("t.m", format_braces(np.full((4, 3, 2, 2), 3)), "t.m:scheme for .*t.m:array for"),
        ("t.npy:3x3", serialize(np.save, W), r"cannot reshape .* to \(3, 3\)"),
        ("t.json", '{"format": "quantics-certificate", "steps": [], "steps": []}', "'steps' occurs 2 times"),
        ("t.tns.gz", gzip.compress(b"1 1 1\n")[:-6], "gzip stream is damaged"),
        ("t.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n", "2 entries has 1"),
        ("t.mpl", format_maple(STRASSEN).replace("2, 2, [", "2, 3, [", 1), "term 1 is not 2x3"),
        ("t.txt", "1 1 1 2\n1 1\n1 1\n1\n", "line 4: the header calls for 2 coefficients, got 1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_ambiguous_or_damaged_file_is_refused(name, content, message, cli, tmp_path):
    path = create_file(tmp_path, name, content)
    with pytest.raises(qu.InputError, match=message):
        qu.load(path)
    assert cli("rank", path)[:2] == (2, "")


def test_no_array_is_dropped(tmp_path):
    assert qu.load(create_file(tmp_path, "t.mat", WORKSPACE)).keys() == {"A", "B", "C", "T"}
    with pytest.warns(FileWarning, match="left out .*stuff"):
        assert qu.load(create_file(tmp_path, "t.mat", ARRAY_FILES["cell.mat:T"][0])) == qu.Tensor(W)


def test_modulus_is_named_when_terms_are_summed(cli, tmp_path):
    content = serialize(np.savez, U=[[1], [2]], V=[[1]], W=[[2]], modulus=3.0)
    path = create_file(tmp_path, "t.npz", content)
    assert "terms over GF(3) have no image over C" in cli("rank", path)[2]
    assert "[[[2]], [[1]]]" in cli("rank", path, "--field", "GF(3)")[1]
    assert "terms over GF(3)" in cli("fit", path, "--terms", 1)[2]


def test_key_selects_variable_beside_exact_copy(tmp_path):
    tensor = qu.Tensor(W) * "sqrt(2)"
    qu.save(tensor, tmp_path / "t.mat")
    assert qu.load(f"{tmp_path}/t.mat:X") == tensor


def test_fit_keeps_sparse_file_sparse(cli, tmp_path):
    rows = "".join(f"{i} {j} {k} 1\n" for i in (3, 700) for j in (1, 700) for k in (5, 700))
    assert "fitted: 1 term over R for a 700x700x700" in cli("fit", create_file(tmp_path, "s.tns", rows), 1)[1]


def test_control_characters_in_names_are_escaped(cli, tmp_path):
    path = create_file(tmp_path, "t.npz", serialize(np.savez, **{"\x1b[2J": W, "b": W}))
    code, _, error = cli("rank", path)
    assert code == 2 and r"\x1b[2J" in error and "\x1b" not in error


EXP = """(a11+a22)*(b11+b22)*(c11+c22)
-(-(a21+a22)*b11*(c12-c22))
(a11(b12-b22)(c21+c22))
(a22*(b21-b11))*(c11+c12)
(a11+a12)*b22*(c21-c11)
(a21-a11)*(b11+b12)*c22
(a12-a22)*(b21+b22)*c11"""
(U5, U_SUMS), (V5, V_SUMS) = move_to_intermediate(STRASSEN[0], 0), move_to_intermediate(STRASSEN[1], 2)
W8 = np.column_stack([STRASSEN[2] * [[0], [1], [1], [1]], [1, 0, 0, 0]])
JSON = json.dumps({"dimension": [2, 2, 2], "rank": 7} | ROWS)
SCHEME_FILES = {
    "dimension.json": JSON,
    "flat.txt": "2 2 2 7\n" + "".join(" ".join(map(str, factor.T.ravel())) + "\n" for factor in STRASSEN),
    "bracketed.exp": EXP,
    "scheme.mpl": format_maple(STRASSEN),
    "four-blocks": format_blocks(STRASSEN[0], V5, STRASSEN[2], [], V_SUMS),
    "six-blocks": format_blocks(U5, V5, W8, U_SUMS, V_SUMS, STRASSEN[2][:1]),
    "weights.npz": serialize(np.savez, **UVW | {"U": 2 * STRASSEN[0]}, lam=np.full(7, 0.5)),
    "literals.py": str(tuple(f"array({(factor * 1.0).tolist()})" for factor in STRASSEN)).replace("'", ""),
    "residues.npz": serialize(np.savez, **{key: factor % 3 for key, factor in UVW.items()}, modulus=3),
    "extra.npz:U,V,W": serialize(np.savez, **UVW, losses=np.ones(9)),
}
FALSE_SCHEME_FILES = {
    "last-digit.json": JSON.replace("[[1,", "[[1.00000000000000000001,", 1),
    "last-digit.py": str(tuple(f"array({factor.tolist()})" for factor in STRASSEN))
    .replace("'", "")
    .replace("[[1,", "[[1.00000000000000000001,", 1),
    "zero-weights.npz": serialize(np.savez, **UVW, lam=np.zeros(7)),
    "unknown-array.npz": serialize(np.savez, **UVW, scales=np.zeros(7)),
    "fourth-factor.npz": serialize(np.savez, *STRASSEN, np.zeros((2, 7))),
    "sign.exp": EXP.replace("-(-", "-("),
    "sum.exp": EXP.replace("(a11(b12-b22)", "(a11+a12(b12-b22)"),
    "subexpression": format_blocks(U5, *STRASSEN[1:], [[1, 0, 0, 0]]),
    "scheme.mpl": format_maple([STRASSEN[0], -STRASSEN[1], STRASSEN[2]]),
}


@pytest.mark.parametrize("argument", SCHEME_FILES)
def test_scheme_is_verified(argument, cli, tmp_path):
    path = create_file(tmp_path, argument, SCHEME_FILES[argument])
    (statement,) = qu.verify(path).statements
    assert statement.valid and (statement.facts["size"], statement.facts["terms"]) == ([2, 2, 2], 7)
    assert cli("verify", path)[0] == 0


@pytest.mark.parametrize("argument", FALSE_SCHEME_FILES)
def test_false_scheme_is_not_verified(argument, cli, tmp_path):
    assert cli("verify", create_file(tmp_path, argument, FALSE_SCHEME_FILES[argument]))[0] in (1, 2)


@pytest.mark.parametrize(
    ("name", "shape", "rank"),
    [
        ("diagonal_3x3x3x3.m", (3, 3, 3, 3), 3),
        ("four_factors.npz", (2, 2, 2, 2), 2),
        ("workspace_ABC_T.mat:T", (2, 2, 2), 3),
        ("dense_int.csv", (3, 3), 1),
        ("rank1.mtx", (3, 3), 1),
        ("ttb_matrix_matlab.tns:columns", (2, 3), 1),
        ("tenmat.mat", (2, 2, 2), 3),
        ("quote_all.csv", (2, 2, 2), 3),
        ("coo_savetxt.tns", (2, 2, 2), 3),
        ("w.tns.gz", (2, 2, 2), 3),
        ("cell_and_array.mat:T", (2, 2, 2), 3),
        ("v4.mat", (2, 2), 2),
        ("scipy_csr.npz", (3, 3), 1),
    ],
)
def test_sample_array(name, shape, rank, shared, cli):
    path = shared / "cases" / "faults" / name
    value = qu.load(path)
    tensor = value.expand() if isinstance(value, qu.Decomposition) else value
    assert (tensor.shape, int(qu.rank(tensor))) == (shape, rank)
    assert f"rank {rank} over C" in cli("rank", path)[1]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("perminov_dimension.json", 0),
        ("perminov.txt", 0),
        ("bracketed_term.exp", 0),
        ("strassen_off_by_1e-20.json", 1),
        ("strassen_zero_weights.npz", 1),
    ],
)
def test_sample_scheme(name, code, shared, cli):
    path = shared / "cases" / "faults" / name
    assert (bool(qu.verify(path)), cli("verify", path)[0]) == (not code, code)
