"""What a search may spend: time, counted work and random numbers."""

import math
import numbers
import operator
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, Literal

lazy import numpy as np

from quantics.runtime.errors import InputError, format_value, validate_integer

type StopReason = Literal["decided", "timeout", "exhausted", "interrupted"]

# The only conversion between seconds and work. One unit of work is a multiplication modulo a word-size prime
# inside a FLINT matrix; an arithmetic operation in Python is about 50 units.
WORK_PER_SECOND = 1e9
# A step of at most this much work is affordable under any limit, `seconds=0` included.
MIN_WORK_LIMIT = 1e8
# CPU time, imports aside, after which work that began in the calling process moves to a worker.
IN_PROCESS_SECONDS = 0.3
# CPU time that such work may take although its deadline has expired, as with `seconds=0`.
_EXPIRED_CPU_SECONDS = 0.2
_TIMER_SECONDS = 0.05


class SearchTimeout(Exception):
    """Unwinds a search whose deadline has expired. `Deadline.catch_stop` catches it."""


class WorkerRequired(BaseException):
    """Unwinds a search that is too long for the calling process, where nothing can kill it."""


class Deadline:
    """The time limit of a search, and the record of whether that limit affected its result.

    `seconds=None` sets no limit. Algorithms do not read the clock: they call `check` in their loops and
    `affords` before a long step. If neither ever stops them, `has_timed_out` stays false, and the result is
    the one that `seconds=None` gives on any machine.

    >>> deadline = Deadline(2)
    >>> deadline.affords(1e6), deadline.get_stop_reason(is_decided=False)
    (True, 'exhausted')
    >>> deadline.affords(1e9, fraction=0.1), deadline.get_stop_reason(is_decided=False)
    (False, 'timeout')
    """

    def __init__(self, seconds: float | None) -> None:
        limit: Any = math.inf if seconds is None else seconds
        if isinstance(limit, bool) or not (isinstance(limit, numbers.Real) and operator.ge(limit, 0)):
            raise InputError(f"seconds must be a number that is not negative, got {format_value(seconds)}")
        duration = math.inf if operator.gt(limit, 1e30) else float(limit)
        self._end = time.monotonic() + duration
        self.work_limit = duration * WORK_PER_SECOND
        # A work limit under which the search would have gone further. None until it is cut short.
        self.required_work: float | None = None
        self.is_interrupted = False
        self._ancestors: tuple[Deadline, ...] = ()
        self._cpu_allowance: _CpuAllowance | None = None

    @property
    def remaining_seconds(self) -> float:
        return 0.0 if self._root.is_interrupted else max(0.0, self._end - time.monotonic())

    @property
    def is_expired(self) -> bool:
        if self.remaining_seconds:
            if self._cpu_allowance:
                self._cpu_allowance.check()
            return False
        self.record_timeout(2 * self.work_limit)
        return True

    @property
    def has_timed_out(self) -> bool:
        return self.required_work is not None

    @property
    def _root(self) -> Deadline:
        return self._ancestors[0] if self._ancestors else self

    def check(self) -> None:
        """Raise SearchTimeout if the deadline has expired."""
        if self.is_expired:
            raise SearchTimeout

    def affords(self, work: float, fraction: float = 1) -> bool:
        """Whether `work` is within `fraction` of the work limit, which depends on `seconds` and no clock."""
        if work > max(self.work_limit * fraction, MIN_WORK_LIMIT):
            self.record_timeout(work / fraction)
            return False
        if work > IN_PROCESS_SECONDS * WORK_PER_SECOND:
            self.require_worker()
        return True

    def require_worker(self) -> None:
        """Announce a long step that calls no `check`, such as a compilation: it must run in a worker."""
        if self._cpu_allowance:
            raise WorkerRequired

    def record_timeout(self, required_work: float = 0) -> None:
        """Record, here and in each enclosing deadline, that a limit has cut a search short."""
        for deadline in (*self._ancestors, self):
            known = deadline.required_work
            deadline.required_work = required_work if known is None else min(known, required_work)

    def share(self, fraction: float) -> Deadline:
        """A deadline with this `fraction` of the remaining time and of the work limit."""
        child = Deadline(self.remaining_seconds * fraction)
        child.work_limit = self.work_limit * fraction
        child._ancestors, child._cpu_allowance = (*self._ancestors, self), self._cpu_allowance
        return child

    def divide(self, count: int) -> Iterator[Deadline]:
        """Deadlines for `count` searches in sequence. Each also gets what the earlier ones leave unused."""
        return (self.share(1 / (count - index)) for index in range(count))

    def iterate_in_process[T](
        self, function: Callable[[Deadline], Iterable[T]], multiplier: float = 1
    ) -> Iterator[T]:
        """Yield the items of `function(deadline)`, or raise WorkerRequired if that is too long to run here.

        It is raised before a step that `affords` finds long, after `multiplier * IN_PROCESS_SECONDS` of CPU
        time, and at the deadline: in the main thread by a timer, and in other threads at the next `check`.
        """
        child = self.share(1)
        child._cpu_allowance = allowance = _CpuAllowance(self, multiplier * IN_PROCESS_SECONDS)
        with allowance.install_timer(), _CURRENT_ALLOWANCE.set(allowance):
            allowance.is_running = True
            for item in function(child):
                allowance.is_running = False
                yield item
                allowance.is_running = True
            allowance.is_running = False

    @contextmanager
    def catch_stop(self) -> Iterator[None]:
        """End the block at a SearchTimeout or at Ctrl-C. After Ctrl-C, every related deadline is expired."""
        try:
            yield
        except SearchTimeout:
            self.record_timeout(2 * self.work_limit)
        except KeyboardInterrupt:
            self.is_interrupted = self._root.is_interrupted = True

    def get_stop_reason(self, is_decided: bool) -> StopReason:
        """Why a search under this deadline ended. "exhausted" says that more time will not help."""
        if is_decided:
            return "decided"
        return (
            "interrupted" if self._root.is_interrupted else "timeout" if self.has_timed_out else "exhausted"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Another machine has another clock.
        return Deadline, (self.remaining_seconds,), {"work_limit": self.work_limit}


class _CpuAllowance:
    """A limit on this thread's CPU time, so that load on the machine starts no worker."""

    def __init__(self, deadline: Deadline, cpu_seconds: float) -> None:
        self._has_timer = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
        self._deadline, self._process_id = deadline, os.getpid()
        self._cpu_seconds = cpu_seconds if self._has_timer else min(cpu_seconds, IN_PROCESS_SECONDS)
        self._start_time, self._module_count = time.thread_time(), len(sys.modules)
        # False while the consumer of the items runs, which the timer must not interrupt.
        self.is_running = False

    def check(self) -> None:
        # An import is paid once for each process, and so restarts the count.
        if len(sys.modules) != self._module_count:
            self._start_time, self._module_count = time.thread_time(), len(sys.modules)
        limit = self._cpu_seconds if self._deadline.remaining_seconds else _EXPIRED_CPU_SECONDS
        if time.thread_time() - self._start_time > limit:
            raise WorkerRequired

    def is_too_long(self, seconds: float) -> bool:
        limit = max(IN_PROCESS_SECONDS, min(self._cpu_seconds, self._deadline.remaining_seconds))
        # A forked worker inherits this object.
        return self.is_running and seconds > limit and os.getpid() == self._process_id

    @contextmanager
    def install_timer(self) -> Iterator[None]:
        if not self._has_timer:
            yield
            return
        previous_hook = sys.unraisablehook

        def handle_unraisable(event: Any) -> None:
            # The timer fired in a finalizer, which discards the exception. The next tick raises it again.
            if event.exc_type is not WorkerRequired:
                previous_hook(event)

        sys.unraisablehook = handle_unraisable
        previous_handler = signal.signal(signal.SIGVTALRM, self._handle_timer)
        previous_timer = signal.setitimer(signal.ITIMER_VIRTUAL, _TIMER_SECONDS, _TIMER_SECONDS)
        try:
            yield
        finally:
            self.is_running = False
            signal.setitimer(signal.ITIMER_VIRTUAL, *previous_timer)
            signal.signal(signal.SIGVTALRM, previous_handler)
            sys.unraisablehook = previous_hook

    def _handle_timer(self, signal_number: int, frame: FrameType | None) -> None:
        # An import that is cut short leaves a broken module behind.
        while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
            frame = frame.f_back
        if self.is_running and not frame:
            self.check()


_CURRENT_ALLOWANCE = ContextVar[_CpuAllowance]("allowance")


def announce_work(work: float) -> None:
    """Raise WorkerRequired if the next library call, which no timer interrupts, is too long to run here."""
    if (allowance := _CURRENT_ALLOWANCE.get(None)) and allowance.is_too_long(work / WORK_PER_SECOND):
        raise WorkerRequired


def parse_seed(rng: Any) -> int:
    """The argument `rng` (None, a seed or a NumPy generator) as a seed. None is seed 0."""
    if rng is None:
        return 0
    if hasattr(rng, "bit_generator") and not isinstance(rng, type):
        return int(rng.integers(2**63))
    return validate_integer("rng", rng)


def create_generator(rng: Any) -> np.random.Generator:
    """The argument `rng` as a NumPy generator."""
    # A separate stream: with the user's, a random start could equal the factors of their test tensor.
    return np.random.default_rng([parse_seed(rng), int.from_bytes(b"quantics")])
