"""The entry point: picks the command, and turns every failure into one line and an exit code."""

import gc
import os
import signal
import sys
import time
from contextlib import suppress

from quantics.cli.timeouts import COMMAND_START
from quantics.formatting.terminal import escape_control_characters
from quantics.runtime.errors import InputError, truncate_text
from quantics.runtime.interrupts import record_interrupts
lazy from quantics.cli.dispatch import dispatch_command

GC_THRESHOLD = 100_000


def run_command(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    try:
        with COMMAND_START.set(time.process_time()):
            code = dispatch_command(arguments)
        sys.stdout.flush()
    except InputError as error:
        return _report_error(str(error))
    except MemoryError:
        return _report_error("the input needs more memory than this machine has")
    except BrokenPipeError:
        return 141
    except OSError as error:
        return _report_error(f"{error.filename or 'input or output failed'}: {error.strerror or error}")
    return code


def _report_error(message: str) -> int:
    with suppress(OSError):
        print(
            "quantics:",
            *(escape_control_characters(truncate_text(word)) for word in message.split()),
            file=sys.stderr,
        )
    return 2


def main() -> None:
    """The libraries are imported only from here on, where Ctrl-C is caught."""
    with record_interrupts() as seen:
        try:
            # Imports make many objects and no garbage.
            gc.set_threshold(GC_THRESHOLD)
            _prepare_streams()
            code = run_command(sys.argv[1:])
        except BaseException:
            # Libraries turn an interrupt into other errors, above all while they are being imported.
            if not seen:
                raise
            code = 130
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A check that was cut short has not failed.
    code = 130 if seen and code == 1 else code
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python flushes again at exit, and would print the error there.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    # The collections at exit would walk every object of every library, for up to 0.1 s.
    gc.freeze()
    sys.exit(code)


def _prepare_streams() -> None:
    """A closed stream acts as an empty one, and what a terminal cannot show is written as an escape."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors="backslashreplace")
