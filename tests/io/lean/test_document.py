"""The text of Lean exports, and, where `lean` is on the PATH, what Lean says about them."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import quantics as qu
from quantics.api.lean_export import certify_terms, export_to_lean
from quantics.api.storage import FileWarning
from quantics.io.lean.source import MODULE_IMPORTS, format_comment, load_modules
from tests.checker.samples import load_sample_steps

needs_lean = pytest.mark.skipif(shutil.which("lean") is None, reason="needs Lean 4 on the PATH")
STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
W_STATE = np.array(qu.gallery.w_state(3), dtype=int)


def compute_proofs(subject, **options):
    return list(qu.rank(subject, seconds=60, workers=1, **options).proofs)


def list_statements(text):
    return re.findall(r"^def (\w+Bound) : Prop := .*\n +(\w+ \[.*)$", text, re.MULTILINE)


def run_lean(text, directory):
    """Return, for each theorem, whether Lean proved it from the standard axioms, and Lean's errors."""
    path = directory / "Proof.lean"
    path.write_text(text, encoding="utf-8")
    output = subprocess.run(["lean", path], capture_output=True, encoding="utf-8", timeout=3000).stdout
    axioms = re.findall(r"'Quantics\.(\S+)' depends on axioms: \[(.*?)\]", output, re.DOTALL)
    assert len(axioms) == text.count("#print axioms"), output
    accepted = {name: set(re.findall(r"[\w.]+", used)) <= STANDARD_AXIOMS for name, used in axioms}
    return accepted, re.findall(r": error.*", output)


def append_corrupted_copy(text, original, namespace, corrupt):
    """Append the tensor, statements and proofs of `original`, changed by `corrupt`, to share one library."""
    statements = original[original.index("-- The nonzero entries") : original.index("/-! ## Part 2")]
    proofs = original[original.index("theorem entry_eq") : original.rindex("end Quantics")]
    assert corrupt(statements) != statements
    # The proof is adapted to the new statement, so that the computation is what fails.
    proofs = re.sub(r"\(r := \d+\) ", "", proofs)
    opening = f"namespace Quantics.{namespace}\nvariable {{K : Type}} [Field K]\n"
    return f"{text}{opening}{corrupt(statements)}{proofs}end Quantics.{namespace}\n"


def change_last_entry(statements):
    return re.sub(r"(-?\d+)\)\]\n", lambda match: f"{int(match[1]) + 1})]\n", statements, count=1)


def tighten_bounds(statements):
    return re.sub(
        r"(RankAt(Least|Most) .*\) )(\d+)",
        lambda m: f"{m[1]}{int(m[3]) + (1 if m[2] == 'Least' else -1)}",
        statements,
    )


def assert_accepted_and_corruptions_rejected(text, directory):
    """A changed entry may leave the rank as it is, so only the decomposition has to fail there."""
    combined = append_corrupted_copy(text, text, "Bound", tighten_bounds)
    combined = append_corrupted_copy(combined, text, "Entry", change_last_entry)
    combined = re.sub(
        r"theorem lower_bound :(?!.*theorem lower_bound :).*?#print axioms lower_bound",
        "",
        combined,
        flags=re.DOTALL,
    )
    accepted, errors = run_lean(combined, directory)
    assert accepted == {name: "." not in name for name in accepted}
    assert len(errors) == sum("." in name for name in accepted)
    assert all("decide" in error for error in errors), errors


def test_the_file_opens_with_the_definitions_and_the_statements(tmp_path):
    qu.save(qu.rank(W_STATE), path := tmp_path / "Proof.lean")
    text = path.read_text("utf-8")
    opening = text[: text.index("## Part 2")]
    assert "[([0, 0, 1], 1), ([0, 1, 0], 1), ([1, 0, 0], 1)]" in opening
    assert "∀ (K : Type) [Field K] [IsCharP K 0]," in opening
    assert list_statements(opening) == [
        ("LowerBound", "RankAtLeast [2, 2, 2] [0, 1, 2] (tensor K) 3"),
        ("UpperBound", "RankAtMost [2, 2, 2] [0, 1, 2] (tensor K) 3"),
    ]
    assert len(opening.splitlines()) < 80


def test_the_library_has_no_import_axiom_or_unchecked_tactic():
    definitions, lemmas = load_modules(MODULE_IMPORTS)
    forbidden = r"\b(import|axiom|sorry|admit|native_decide|native|unsafe|implemented_by|macro|notation)\b"
    assert not re.search(forbidden, "\n".join(definitions + lemmas))


def test_a_form_lists_coefficients_over_multinomials_and_ties_its_factors():
    text = export_to_lean(compute_proofs("x^2*y", field="C")).text
    assert ":= [([0, 0, 1], 1)]" in text and "/ ((3 : Int) : K)" in text
    assert ("LowerBound", "RankAtLeast [2] [0, 0, 0] (tensor K) 3") in list_statements(text)


def test_irrational_terms_state_the_equation_of_their_generator():
    text = export_to_lean(compute_proofs("x^3 - 3*x*y^2", field="C")).text
    assert "def LowerBound : Prop := ∀ (K : Type) [Field K] [IsCharP K 0],\n" in text
    assert "(α : K) (_root : α ^ 2 = evaluateInt α [-1, 0])," in text


def test_a_real_bound_is_not_stated_for_every_field(tmp_path):
    with pytest.warns(FileWarning, match=r'over R is at least 3, since the rule "\w+" has no Lean proof'):
        qu.save(qu.rank("x^3 - 3*x*y^2", field="R"), path := tmp_path / "Proof.lean")
    text = path.read_text("utf-8")
    assert list_statements(text) == [("UpperBound", "RankAtMost [2] [0, 0, 0] (tensor K) 3")]
    assert "-- Not exported: the Waring rank" in text


def test_a_bound_that_holds_over_two_fields_is_exported_once(cli, tmp_path):
    code, _, errors = cli("rank", "|001> + |010> + |100>", "--certificate", str(path := tmp_path / "W.lean"))
    assert (code, errors) == (0, "")
    assert len(list_statements(path.read_text("utf-8"))) == 2


def test_the_command_names_each_weakened_or_missing_bound(cli, tmp_path):
    qu.save(qu.border_rank(qu.gallery.levi_civita(3), seconds=0), source := tmp_path / "proof.json")
    code, _, errors = cli("export", str(source), "-o", str(tmp_path / "Proof.lean"))
    assert code == 0
    assert "note: Exported for the rank only, which is weaker: the border rank of" in errors


def test_no_file_is_written_if_no_bound_is_covered(tmp_path):
    with pytest.raises(qu.InputError, match=r'no bound can be exported to Lean.*the rule "\w+" has no Lean'):
        qu.save(qu.generic_rank((3, 3, 3)), tmp_path / "Proof.lean")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["x\n#eval 1", "x\r-/ axiom a : False /-", "x\u2028y", "\u202ex" * 200])
def test_user_text_stays_inside_line_comments(name):
    lines = format_comment(f"The variable {name}.").splitlines()
    assert all(line.startswith("-- ") and line.isascii() and line.isprintable() for line in lines)


@pytest.mark.slow
@needs_lean
@pytest.mark.parametrize(
    ("subject", "rank"),
    [(W_STATE, 3), (qu.gallery.levi_civita(3), 5), (qu.gallery.matrix_multiplication(2, 2, 2), 7)],
    ids=["w_state", "levi_civita", "strassen"],
)
def test_lean_accepts_the_rank_and_rejects_corruptions(tmp_path, subject, rank):
    text, notes = export_to_lean(compute_proofs(subject))
    assert not notes
    assert [statement.split()[-1] for _, statement in list_statements(text)] == [str(rank)] * 2
    assert_accepted_and_corruptions_rejected(text, tmp_path)


@pytest.mark.slow
@needs_lean
def test_lean_accepts_49_terms_and_rejects_corruptions(tmp_path):
    terms = qu.decompose(qu.gallery.matrix_multiplication(2, 2, 2), field="Q", seconds=60, workers=1)
    text = export_to_lean(certify_terms(build_square_scheme(terms)).proofs).text
    assert list_statements(text) == [("UpperBound", "RankAtMost [16, 16, 16] [0, 1, 2] (tensor K) 49")]
    assert_accepted_and_corruptions_rejected(text, tmp_path)


def build_square_scheme(terms):
    """Return the Kronecker square of a scheme for 2x2 matrices, with its entries in the order of 4x4."""
    target = qu.gallery.matrix_multiplication(4, 4, 4)
    squares = [
        replace(
            s,
            weight=s.weight * t.weight,
            vectors=[
                np.kron(np.array(u, dtype=object).reshape(2, 2), np.array(v, dtype=object).reshape(2, 2))
                .ravel()
                .tolist()
                for u, v in zip(s.vectors, t.vectors, strict=True)
            ],
        )
        for s in terms.summands
        for t in terms.summands
    ]
    scheme = qu.Decomposition.build_unchecked(target, squares)
    assert scheme.expand() == target
    return scheme


@pytest.mark.slow
@needs_lean
def test_lean_accepts_47_terms_modulo_2_and_rejects_corruptions(cli, shared, tmp_path):
    source, path = shared / "data/flipgraph/444-47-mod2.exp", tmp_path / "Scheme.lean"
    assert cli("export", str(source), "-o", str(path))[0] == 0
    text = path.read_text("utf-8")
    assert "[IsCharP K 2],\n    RankAtMost [16, 16, 16] [0, 1, 2] (tensor K) 47" in text
    assert_accepted_and_corruptions_rejected(text, tmp_path)


@pytest.mark.slow
@needs_lean
def test_lean_accepts_each_kind_of_scalar_space_and_transfer(tmp_path):
    mixed = np.einsum(
        "ijk,ai,bj->abk", np.array(qu.gallery.levi_civita(3), dtype=int), *[np.tri(4, 3, dtype=int)] * 2
    )
    proofs = [
        *compute_proofs("x^2*y/5", field="C"),
        *compute_proofs("x^3 - 3*x*y^2", field="C"),
        *compute_proofs("x^3/3 + sqrt(2)*y^3")[1:],
        *compute_proofs("x^2*y*z", field="C")[1:],
        *compute_proofs(W_STATE, field="GF(2)"),
        *compute_proofs(qu.gallery.complex_multiplication(), field="GF(9)"),
        *compute_proofs(np.pad(W_STATE, 1).reshape(4, 1, 4, 4)),
        *compute_proofs(qu.gallery.w_state(4)),
        *compute_proofs(mixed),
        *compute_proofs([[1, 2, 3], [2, 4, 7]]),
        *compute_proofs([[0, 0], [0, 0]]),
        *certify_terms(qu.decompose(W_STATE, border=True)).proofs,
        *certify_terms(qu.decompose("x^3*y/3", border=True)).proofs,
    ]
    text, notes = export_to_lean(proofs)
    # The hypotheses of a statement can be met: it applies to the rational numbers.
    text += "example := Quantics.Tensor1.lower_bound Rat\n"
    accepted, errors = run_lean(text, tmp_path)
    assert not notes and not errors
    assert len(accepted) == len(proofs) and all(accepted.values())


@pytest.mark.slow
@needs_lean
def test_lean_accepts_tensor_rank_and_symmetric_rank_of_one_tensor(tmp_path):
    proofs = compute_proofs("3*x^2*y", field="C")[1:] + compute_proofs(W_STATE)[1:]
    text = export_to_lean(proofs).text
    assert list_statements(text) == [
        ("UpperBound", "RankAtMost [2] [0, 0, 0] (tensor K) 3"),
        ("ArrayUpperBound", "RankAtMost [2, 2, 2] [0, 1, 2] (tensor K) 3"),
    ]
    assert run_lean(text, tmp_path) == ({"upper_bound": True, "array_upper_bound": True}, [])


@pytest.mark.slow
@needs_lean
def test_lean_accepts_a_split_tree_and_rejects_a_higher_bound(tmp_path):
    proof = min(load_sample_steps()["split_tree"], key=lambda step: step.claim.value)
    text = export_to_lean([proof]).text
    accepted, errors = run_lean(append_corrupted_copy(text, text, "Bound", tighten_bounds), tmp_path)
    assert accepted == {"lower_bound": True, "Bound.lower_bound": False}
    assert len(errors) == 1 and "decide" in errors[0]
