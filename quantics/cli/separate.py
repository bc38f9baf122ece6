"""`quantics separate`: from mixed signals in files to the mixing matrix and the sources."""

from pathlib import Path
from typing import Annotated, Any

from quantics.cli.options import AsJson, Seconds, Seed, build_output_option, print_json
from quantics.cli.output_paths import reject_overwriting
from quantics.cli.parameters import Argument, Option
from quantics.cli.plotting import Plot
from quantics.cli.timeouts import get_remaining_seconds
from quantics.runtime.errors import InputError
lazy from quantics import plots
lazy from quantics.api.signals.results import Separation
lazy from quantics.api.signals.separation import separate
lazy from quantics.io.signals import (
    SignalFile,
    concatenate_channels,
    read_signals,
    require_writable,
    write_signals,
)
lazy from quantics.objects.array_encoding import encode_array


def command(
    files: Annotated[
        list[Path], Argument(help="CSV, .npy, .npz or .wav. Several files are put side by side.")
    ],
    sources: Annotated[int | None, Option(help="How many sources. Default: one for each channel.")] = None,
    method: Annotated[
        str, Option(help="auto, jade, comon, stotd, same-sign, power, biome or quartics.")
    ] = "auto",
    channels: Annotated[
        str | None,
        Option(help="Use only these: names from the header, or else numbers from 1, as in 1,2,4."),
    ] = None,
    output: Annotated[
        Path | None,
        build_output_option("Write the sources to this .csv, .npy or .wav; with {} in it, one file each."),
    ] = None,
    decimal: Annotated[str | None, Option(help='The decimal mark of a CSV file, "." or ",".')] = None,
    plot: Plot = None,
    seconds: Seconds = 60,
    rng: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Find the mixing matrix of mixed signals, and the sources if there are enough sensors."""
    signals = concatenate_channels([read_signals(path, decimal) for path in files], files)
    if channels is not None:
        signals = signals.select_channels([name.strip() for name in channels.split(",")])
    sensors = len(signals.names)
    if sensors < 2:
        raise InputError("; ".join(["separation needs at least 2 channels, got 1", *signals.notes]))
    targets = []
    if output is not None:
        require_writable(output, signals.samples.dtype.kind == "c", signals.rate)
        targets = _list_output_files(output, sensors if sources is None else sources, sensors, files)
    seconds = get_remaining_seconds(seconds)
    result = separate(signals.samples, sources, method=method, time_axis=0, seconds=seconds, rng=rng)
    for path, columns in targets:
        assert result.sources is not None
        write_signals(path, result.sources[:, columns], [f"source{k + 1}" for k in columns], signals.rate)
    written = [str(path) for path, _ in targets]
    if plot:
        plots.save(plots.sources(result), plot)
    if as_json:
        print_json(_to_json(result, signals, written))
    else:
        print(result.format_summary(), *signals.notes, result.format_mixing_table(), sep="\n")
        if written:
            print("sources written to", ", ".join(written))


def _list_output_files(
    output: Path, count: int, sensors: int, inputs: list[Path]
) -> list[tuple[Path, list[int]]]:
    """Each file to write, with the sources that go into it."""
    if count > sensors:
        raise InputError(f"--output needs at most as many sources as the {sensors} sensors, got {count}")
    targets = [(output, list(range(count)))]
    if "{}" in output.name:
        targets = [(output.with_name(output.name.replace("{}", str(k + 1))), [k]) for k in range(count)]
    reject_overwriting(
        [("--output", path) for path, _ in targets], [("an argument", str(path)) for path in inputs]
    )
    return targets


def _to_json(result: Separation, signals: SignalFile, written: list[str]) -> dict[str, Any]:
    return {
        "status": result.status,
        "method": result.method,
        "error": result.error,
        "samples": result.samples,
        "channels": signals.names,
        "mixing": encode_array(result.mixing),
        "unmixing": None if result.unmixing is None else encode_array(result.unmixing),
        "mean": encode_array(result.mean),
        "written": written,
        "notes": [*result.notes, *signals.notes],
    }
