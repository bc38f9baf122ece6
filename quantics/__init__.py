"""Tensor rank and Waring rank: the answer with its proof.

>>> import quantics as qu
>>> answer = qu.rank("x^2*y", field="C", seconds=10)
>>> answer.lower, answer.upper, qu.verify(answer.certificate).answer
(3, 3, True)

Input is text (a polynomial or kets), an array, or one of the objects below. A proved answer has `lower` and
`upper`, or `answer`; and `certificate`, `stop_reason` and `explain_proof()`. Bad input raises InputError.

Objects         Tensor, Form, Space, Decomposition, load, save, random_element, matrix_multiplication, gallery
One tensor      rank, border_rank, decompose, is_unique, compare_ranks, canonical_form,
                compute_symmetry_algebra, compute_apolar_ideal, find_apolar_scheme
Two tensors     find_isomorphism, find_restriction, find_degeneration
A whole space   generic_rank, typical_ranks, maximal_rank, secant_dimension, secant_defects, identifiable,
                sample_ranks, count_tensors_by_rank
Checking        verify (a certificate, a multiplication scheme or an identity)
Schemes         lift_decomposition, format_scheme, count_additions
Many at once    table, plots
Warnings        FileWarning, SweepWarning

These use floating point, and prove nothing:

CP              fit, estimate_rank, nearest_rank_one, deflate
Tucker          hosvd, hooi, mode_ranks
Signals         separate, cumulant, whiten, diagonalize, joint_diagonalize, biome, joint_quartics

See help(qu.rank) and so on, `quantics --help`, and the manual, which starts at docs/index.md.
"""

# Every import is lazy, so that a small question never waits for NumPy, SciPy or SymPy.
lazy import quantics.gallery as gallery
lazy import quantics.plots as plots  # noqa: F401  (not in __all__, since it needs the extra `plot`)
lazy from quantics.api.apolarity import compute_apolar_ideal, find_apolar_scheme
lazy from quantics.api.canonical import canonical_form
lazy from quantics.api.compare import compare_ranks
lazy from quantics.api.fitting.estimate import estimate_rank
lazy from quantics.api.fitting.fit import fit
lazy from quantics.api.generic import generic_rank, identifiable, secant_defects, secant_dimension
lazy from quantics.api.isomorphism import find_degeneration, find_isomorphism, find_restriction
lazy from quantics.api.lift import lift_decomposition
lazy from quantics.api.maximal import maximal_rank
lazy from quantics.api.orthogonal.diagonalization import diagonalize, joint_diagonalize
lazy from quantics.api.orthogonal.rank_one import deflate, nearest_rank_one
lazy from quantics.api.orthogonal.tucker import hooi, hosvd, mode_ranks
lazy from quantics.api.rank import border_rank, decompose, rank
lazy from quantics.api.rank_counts import count_tensors_by_rank
lazy from quantics.api.sampling import sample_ranks
lazy from quantics.api.schemes import count_additions, format_scheme
lazy from quantics.api.signals.identification import biome, joint_quartics
lazy from quantics.api.signals.separation import cumulant, separate, whiten
lazy from quantics.api.storage import FileWarning, load, save
lazy from quantics.api.symmetry import compute_symmetry_algebra
lazy from quantics.api.typical import typical_ranks
lazy from quantics.api.uniqueness import is_unique
lazy from quantics.api.verify import verify
lazy from quantics.core.space import Space
lazy from quantics.objects.decomposition import Decomposition
lazy from quantics.objects.families import matrix_multiplication, random_element
lazy from quantics.objects.form import Form
lazy from quantics.objects.tensor import Tensor
lazy from quantics.runtime.errors import InputError
lazy from quantics.runtime.version import __version__ as __version__
lazy from quantics.tables.journal import SweepWarning
lazy from quantics.tables.sweep import table

__all__ = [
    "Decomposition",
    "FileWarning",
    "Form",
    "InputError",
    "Space",
    "SweepWarning",
    "Tensor",
    "biome",
    "border_rank",
    "canonical_form",
    "compare_ranks",
    "compute_apolar_ideal",
    "compute_symmetry_algebra",
    "count_additions",
    "count_tensors_by_rank",
    "cumulant",
    "decompose",
    "deflate",
    "diagonalize",
    "estimate_rank",
    "find_apolar_scheme",
    "find_degeneration",
    "find_isomorphism",
    "find_restriction",
    "fit",
    "format_scheme",
    "gallery",
    "generic_rank",
    "hooi",
    "hosvd",
    "identifiable",
    "is_unique",
    "joint_diagonalize",
    "joint_quartics",
    "lift_decomposition",
    "load",
    "matrix_multiplication",
    "maximal_rank",
    "mode_ranks",
    "nearest_rank_one",
    "random_element",
    "rank",
    "sample_ranks",
    "save",
    "secant_defects",
    "secant_dimension",
    "separate",
    "table",
    "typical_ranks",
    "verify",
    "whiten",
]


def __dir__() -> list[str]:
    return [*__all__, "plots"]
