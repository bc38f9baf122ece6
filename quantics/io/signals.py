"""Signals in CSV, NumPy and WAV files."""

import codecs
import io
import struct
import warnings
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
lazy from scipy.io import wavfile

from quantics.io.channels import read_channels
from quantics.runtime.atomic_write import open_atomically
from quantics.runtime.errors import InputError, format_value

WRITTEN_SUFFIXES = (".csv", ".npy", ".wav")
MAX_TEXT_BYTES = 250_000_000

# A column that is monotonic over this many steps is a time stamp or a counter, not a signal.
MIN_MONOTONIC_STEPS = 11


@dataclass(frozen=True)
class SignalFile:
    """A row for each instant and a column for each channel. `notes` say what was left out."""

    samples: np.ndarray
    names: list[str]
    rate: int | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_array(cls, array: np.ndarray, name: str, rate: int | None = None) -> SignalFile:
        """The channels of an array in which time runs along the longer axis."""
        if array.ndim not in (1, 2) or array.size == 0:
            raise InputError(f"{name} must hold a table of samples and channels, got the shape {array.shape}")
        table = array.reshape(len(array), -1)
        table = table.T if len(table) < table.shape[1] else table
        return cls(table, [str(k + 1) for k in range(table.shape[1])], rate)

    def select_channels(self, selected_names: list[str]) -> SignalFile:
        """Select channels by name. Without a header, a channel is named by its position from 1."""
        names = [name.casefold() for name in self.names]
        for name in selected_names:
            if names.count(name.casefold()) != 1:
                raise InputError(
                    f"each channel must name one of {', '.join(self.names)}, got {format_value(name)}"
                )
        columns = [names.index(name.casefold()) for name in selected_names]
        return replace(self, samples=self.samples[:, columns], names=[self.names[k] for k in columns])


def read_wav(path: Path) -> SignalFile:
    """Read PCM or floating-point audio, normalised so that full scale is 1."""
    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
            rate, data = wavfile.read(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError, struct.error, ZeroDivisionError, UnboundLocalError) as error:
        raise InputError(f"{path} must be a PCM or floating-point WAV file: {error}") from error
    if data.dtype.kind in "iu":
        full_scale = 2.0 ** (8 * data.itemsize - 1)
        data = data / full_scale - (data.dtype.kind == "u")
    return SignalFile.from_array(data, str(path), rate)


def read_numpy(path: Path) -> SignalFile:
    """Memory-map a .npy file, or read a .npz file of one array."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(array, np.lib.npyio.NpzFile):
            with array as archive:
                if len(archive.files) != 1:
                    raise InputError(f"{path} must hold one array, got {format_value(archive.files)}")
                array = np.asarray(archive[archive.files[0]])
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} must be an undamaged NumPy file of numbers") from error
    if array.dtype.kind not in "biufc":
        raise InputError(f"{path} must hold numbers, got the type {array.dtype}")
    return SignalFile.from_array(array, str(path))


def read_signals(path: Path, decimal: str | None = None) -> SignalFile:
    """Read signals in the format of the suffix of `path`. An unknown suffix means text."""
    if path.suffix.lower() in (".npy", ".npz"):
        return read_numpy(path)
    return read_wav(path) if path.suffix.lower() == ".wav" else read_csv(path, decimal)


def read_csv(path: Path, decimal: str | None = None) -> SignalFile:
    """Read a table of samples. Columns of labels, dates, times or row numbers are skipped with a note."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path} must be at most {MAX_TEXT_BYTES // 10**6} MB as text; save it as .npy")
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if 0 in data:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV (UTF-8), .npy or .wav")
    columns = read_channels(data, str(path), decimal)
    kept, notes = [], list(columns.notes)
    for name, values in zip(columns.names, columns.values, strict=True):
        if values is None or _is_monotonic(values):
            reason = "holds no numbers" if values is None else "runs one way, like time"
            notes.append(f"left out {columns.kind} {format_value(name)}, which {reason}")
        else:
            kept.append((name, values))
    if not kept:
        raise InputError(f"{path} has no signals: {'; '.join(notes)}")
    return SignalFile(
        np.column_stack([values for _, values in kept]), [name for name, _ in kept], None, tuple(notes)
    )


def concatenate_channels(files: list[SignalFile], paths: list[Path]) -> SignalFile:
    """Concatenate the channels of `files`, which must share their length and sampling rate."""
    if len(files) == 1:
        return files[0]
    shared: dict[str, list[int | None]] = {
        "length": [len(file.samples) for file in files],
        "sampling rate": [file.rate for file in files],
    }
    for property_name, values in shared.items():
        if len(set(values) - {None}) > 1:
            found = ", ".join(
                f"{value} in {path}" for value, path in zip(values, paths, strict=True) if value
            )
            raise InputError(f"the files must have one {property_name}, got {found}")
    samples = np.hstack([file.samples for file in files])
    rate = next((file.rate for file in files if file.rate), None)
    notes = tuple(f"{path}: {note}" for file, path in zip(files, paths, strict=True) for note in file.notes)
    return SignalFile(samples, [str(k + 1) for k in range(samples.shape[1])], rate, notes)


def require_writable(path: Path, is_complex: bool, rate: int | None) -> None:
    """Raise InputError if the format of `path` cannot hold the result."""
    suffix = path.suffix.lower()
    if suffix not in WRITTEN_SUFFIXES:
        raise InputError(f"the output must end in {', '.join(WRITTEN_SUFFIXES)}, got {path}")
    if suffix == ".wav" and (is_complex or rate is None):
        raise InputError(
            f"cannot write {path}: WAV needs real signals that were read from WAV; use .csv or .npy"
        )


def write_signals(path: Path, table: np.ndarray, names: list[str], rate: int | None) -> None:
    """Write a column for each of `names`. Audio is 16-bit, with each channel peak-normalised."""
    with open_atomically(path) as stream:
        if path.suffix.lower() == ".npy":
            np.save(stream, table)
        elif path.suffix.lower() == ".wav":
            sound = io.BytesIO()
            wavfile.write(sound, rate, np.rint(table * (32000 / abs(table).max(axis=0))).astype(np.int16))
            stream.write(sound.getbuffer())
        else:
            cell = "%.17g%+.17gj" if np.iscomplexobj(table) else "%.17g"
            np.savetxt(stream, table, ",".join([cell] * len(names)), header=",".join(names), comments="")


def _is_monotonic(values: np.ndarray) -> bool:
    if np.iscomplexobj(values):
        return False
    steps = np.diff(values)
    min_step_count, max_step_count = sorted([np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)])
    return bool(min_step_count == 0 and max_step_count >= MIN_MONOTONIC_STEPS)
