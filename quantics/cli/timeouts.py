"""The part of `--seconds` that is left once a command has started and read its input."""

import time
from contextvars import ContextVar

# The CPU time of this process when the command began.
COMMAND_START = ContextVar[float]("COMMAND_START")


def get_remaining_seconds(seconds: float) -> float:
    """Deduct the CPU time so far from `seconds`, but at most half of it. Waiting for input costs nothing."""
    return max(seconds / 2, seconds - (time.process_time() - COMMAND_START.get()))
