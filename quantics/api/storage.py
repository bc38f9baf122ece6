"""Reads tensors, forms, decompositions and certificates from files, and writes them."""

import warnings
from collections.abc import Iterable
from typing import Any

lazy import numpy as np

from quantics.algebra.base_field import COMPLEX
from quantics.api.exact_input import convert_finite_terms
from quantics.checker.certificate import Certificate, Failure, check_certificate
from quantics.core.document import encode_object, format_document
from quantics.io.formats import CertificateData, format_names, prefix_errors, read_contents
from quantics.io.source import Source
from quantics.objects.conversion import convert_to_element
from quantics.objects.decomposition import Decomposition
from quantics.objects.element import Element
from quantics.objects.interop import convert_to_ndarray, extract_factors, is_array, unwrap_array
from quantics.parsing.decimals import InexactData
from quantics.parsing.field_names import parse_field
from quantics.runtime.atomic_write import open_atomically, save_text
from quantics.runtime.errors import InputError, format_value, validate_boolean
from quantics.runtime.paths import PathLike, validate_path
lazy from quantics.api.lean_export import certify_terms
lazy from quantics.api.proof_files import save_proof
lazy from quantics.io.exact_copy import round_to_floats
lazy from quantics.io.named_arrays import convert_sparse_matrix
lazy from quantics.io.raw_arrays import RawArray, RawFactors
lazy from quantics.io.schemes.programs import build_program_factors
lazy from quantics.io.schemes.writers import format_scheme_files
lazy from quantics.io.writers import write_content
lazy from quantics.numeric.multilinear import reconstruct_array
lazy from quantics.parsing.programs import is_program, parse_bilinear_program
lazy from quantics.solvers.recognition.comparison import orient_scheme
lazy from quantics.solvers.recognition.schemes import build_bilinear_scheme

SUFFIXES = (".json", ".npy", ".npz", ".mat", ".tns", ".ktensor", ".csv", ".tex", ".m2", ".m", ".wl")
SCHEME_SUFFIXES = (".exp", ".sms", ".perminov.json")
# The formats that record the finite field of a decomposition.
_FIELD_SUFFIXES = (".json", ".npz", ".mat", ".tex")


class FileWarning(UserWarning):
    """An assumption in reading a file, or a loss in writing one."""


def load(path: PathLike, *, exact: bool = False, floats: bool = False, index_base: int | None = None) -> Any:
    """Read a tensor, form, decomposition or certificate from a file.

    Parameters
    ----------
    path : str or path-like
        The file, in any format of docs/files.md. A trailing `:key` selects one array or scheme (`:T`), factor
        matrices (`:A,B,C`), a shape (`:2x2x2`), or one interpretation of an ambiguous file (`:matrix`).
    exact : bool, default False
        Take floats and decimals as they are, even if they seem to be measured or rounded.
    floats : bool, default False
        Return floating-point arrays, even if the numbers are exact.
    index_base : {0, 1}, optional
        Where listed indices start. By default they start at 0 if one of them is 0, and otherwise at 1.

    Returns
    -------
    Tensor, Form, Decomposition, Certificate, numpy.ndarray, scipy.sparse.coo_array, tuple or dict
        An exact object if the numbers are exact, and a certificate once all its steps are checked. Measured
        data is a NumPy array, a `coo_array` if it is sparse, or `(weights, factors)`. Several objects come as
        a dict by name.

    Raises
    ------
    InputError
        If the file is unreadable, damaged or ambiguous, or holds a certificate that fails.

    Warns
    -----
    FileWarning
        For each assumption, and each part of the file that was left out.

    Examples
    --------
    >>> qu.save("|001> + |010> + |100>", "w.tns")
    >>> qu.load("w.tns")
    |001> + |010> + |100>
    """
    exact, floats = validate_boolean("exact", exact), validate_boolean("floats", floats)
    if exact and floats:
        raise InputError("exact and floats cannot both be true")
    source = Source.open(path, index_base)
    source.keeps_digits = exact
    with prefix_errors(source):
        contents = _read_objects(source)
        found = {
            name: _convert_to_floats(x) if floats else _convert_loaded(x, exact)
            for name, x in contents.items()
        }
    emit_warnings(source.notes)
    return next(iter(found.values())) if len(found) == 1 else found


def load_array(path: PathLike, *, index_base: int | None = None, keep_sparse: bool = False) -> Any:
    """Read the one array of a file as floats, with NaN where missing. It is dense unless `keep_sparse`."""
    source = Source.open(path, index_base)
    with prefix_errors(source):
        content = read_single_content(source)
        if isinstance(content, RawFactors) and not content.modulus:
            array = reconstruct_array(*content.to_summable_floats())
        elif isinstance(content, RawArray):
            array = content.to_floats(keep_sparse)
        else:
            content = convert_finite_terms(_convert_to_exact(content, False), COMPLEX)
            array = convert_to_element(content).to_numpy() * 1.0
    emit_warnings(source.notes)
    return array.copy() if isinstance(array, np.ndarray) and not array.flags.writeable else array


def read_element(
    source: Source,
    symmetric: Any = None,
    *,
    variables: Any = None,
    exact: bool = False,
    field: Any = COMPLEX,
    keep_terms: bool = False,
) -> Any:
    """Read the one tensor or form of `source`. Terms are added over `field`, unless `keep_terms`."""
    field = parse_field(field)
    with prefix_errors(source):
        content = convert_finite_terms(read_exact_content(source, exact), field)
        if keep_terms and isinstance(content, Decomposition) and symmetric is None and variables is None:
            return content
        return convert_to_element(content, symmetric, variables=variables, exact=exact)


def read_exact_content(source: Source, exact: bool = False) -> Any:
    """Read the one object of `source` as a tensor, a form, a decomposition or typed text."""
    source.keeps_digits = exact
    return _convert_to_exact(read_single_content(source), exact)


def _read_objects(source: Source) -> dict[str, Any]:
    """The contents of the file, with a list of definitions as the scheme that it computes."""
    return {
        name: build_program_factors(parse_bilinear_program(x)) if isinstance(x, str) and is_program(x) else x
        for name, x in read_contents(source).items()
    }


def read_single_content(source: Source) -> Any:
    contents = _read_objects(source)
    if len(contents) > 1:
        raise source.build_error(
            f"it holds {len(contents)} objects, so pick one as FILE:NAME, or factor matrices as FILE:A,B,C; "
            f"{format_names(contents)}"
        )
    (content,) = contents.values()
    if isinstance(content, CertificateData):
        raise source.build_error("this is a certificate, not a tensor; check it with verify")
    return content


def emit_warnings(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, FileWarning, stacklevel=3)


def _convert_to_exact(content: Any, exact: bool) -> Any:
    if isinstance(content, str | Element | Decomposition):
        return content
    return (
        content.to_tensor(exact)
        if isinstance(content, RawArray)
        else orient_scheme(content.decomposition(exact))
    )


def _convert_loaded(content: Any, exact: bool) -> Any:
    if isinstance(content, CertificateData):
        return build_checked_certificate(content.data)
    if isinstance(content, str):
        return convert_to_element(content, exact=exact)
    try:
        is_incomplete = not exact and getattr(content, "has_non_finite", False)
        return _convert_to_floats(content) if is_incomplete else _convert_to_exact(content, exact)
    except InexactData:
        return _convert_to_floats(content)


def build_checked_certificate(data: Any) -> Certificate:
    outcomes = check_certificate(data)
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise InputError(f"the certificate does not prove that {outcome.claim}: {outcome.cause}")
    return Certificate(outcome for outcome in outcomes if not isinstance(outcome, Failure))


def _convert_to_floats(content: Any) -> Any:
    if isinstance(content, CertificateData):
        raise InputError("a certificate has no floating-point form")
    content = convert_to_element(content) if isinstance(content, str) else content
    content = round_to_floats(content) if isinstance(content, Element | Decomposition) else content
    return content.to_floats(keep_sparse=True) if isinstance(content, RawArray) else content.to_floats()


def require_writable(path: PathLike) -> str:
    """Return the suffix of `path`, or raise InputError if no writer has it."""
    for suffix in (*SCHEME_SUFFIXES, *SUFFIXES):
        if validate_path(path).name.lower()[1:].endswith(suffix):
            return suffix
    suffixes = " ".join(SUFFIXES + SCHEME_SUFFIXES)
    raise InputError(f"the path must end in one of {suffixes}, got {format_value(str(path))}")


def save(value: Any, path: PathLike) -> None:
    """Write an object to a file, in the format of the suffix of `path`.

    The file is replaced only once the new content is complete.

    Parameters
    ----------
    value : Tensor, Form, Decomposition, str, array, fit, tuple, Certificate or result
        What to write. Text is parsed, a tuple is `(weights, factors)`, and a result is written as its proof.
    path : str or path-like
        For an object: .json, .npz, .mat, .tex, .m2, .m or .wl, from which `load` gives it back exactly; or
        .npy, .csv, .tns or .ktensor, which hold plain floats. For a multiplication scheme, also .exp, .sms or
        .perminov.json. For a proof: .json, or a written argument in .tex, .md or .txt, or .lean.

    Raises
    ------
    InputError
        If the format cannot hold `value`, or the file cannot be written.

    Warns
    -----
    FileWarning
        If the format loses digits, variables or tied indices.

    Examples
    --------
    >>> qu.save(qu.rank("x^2*y"), "proof.json")
    >>> bool(qu.verify("proof.json"))
    True
    """
    if isinstance(value, Decomposition) and validate_path(path).suffix.lower() == ".lean":
        value = certify_terms(value)
    if isinstance(value, Certificate) or hasattr(value, "certificate"):
        emit_warnings(save_proof(getattr(value, "certificate", value), path))
        return
    suffix = require_writable(path)
    value = convert_to_element(value) if isinstance(value, str) else value
    if suffix in SCHEME_SUFFIXES:
        emit_warnings(_save_scheme(value, path))
    elif isinstance(value, Element | Decomposition) and suffix == ".json":
        save_text(path, format_document(encode_object(value)))
    else:
        content = convert_to_content(value)
        with open_atomically(path) as stream:
            loss = write_content(stream, content, suffix)
        if isinstance(value, Decomposition) and value.field and suffix not in _FIELD_SUFFIXES:
            loss = f"the terms hold over {value.field}, which this format does not record"
        emit_warnings([f"{path}: {loss}; .json, .npz and .mat keep everything"] if loss else [])


def _save_scheme(value: Any, path: PathLike) -> list[str]:
    """Write `value` in one of the formats of `SCHEME_SUFFIXES`. Return what that loses."""
    if not isinstance(value, Decomposition):
        raise InputError(f"{path} holds an exact decomposition, got {format_value(value)}")
    scheme = build_bilinear_scheme(value)
    for file_path, text in format_scheme_files(scheme, validate_path(path)).items():
        save_text(file_path, text)
    if scheme.field is None or (scheme.field == "GF(2)" and require_writable(path) == ".perminov.json"):
        return []
    return [f"{path}: the terms hold over {scheme.field}, which this format does not record"]


def convert_to_content(value: Any) -> Any:
    """An exact object as it is; a fit or `(weights, factors)` as RawFactors; an array as RawArray."""
    if isinstance(value, Element | Decomposition):
        return value

    def wrap_array(array: Any) -> RawArray:
        plain = convert_to_ndarray(array, "each array")
        if plain.dtype.kind not in "biufcO":
            raise InputError(f"each array must hold numbers, got {format_value(array)}")
        return RawArray.from_dense(plain + 0 if plain.dtype == bool else plain)

    value = extract_factors(value) or unwrap_array(value)
    if hasattr(value, "tocoo"):
        return convert_sparse_matrix(value)
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], list | tuple) and value[1]:
        weights, factors = value
        if all(wrap_array(factor).values.ndim == 2 for factor in factors) and np.ndim(weights) < 2:
            return RawFactors(
                list(map(wrap_array, factors)),
                wrap_array([1] * len(factors[0][0]) if weights is None else weights),
            )
    if isinstance(value, dict) or not is_array(value):
        return convert_to_element(value)
    return convert_to_element(value) if (array := wrap_array(value)).values.dtype == object else array
