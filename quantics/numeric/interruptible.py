"""Ctrl-C during a long LAPACK call, which Python cannot interrupt in the thread that makes it."""

from collections.abc import Callable
from functools import wraps
from threading import Thread
from typing import Concatenate
lazy from concurrent.futures import Future

import numpy as np

# From this many rows and columns on, a factorization takes over 0.2 s.
MIN_THREAD_SIDE = 1000


def make_interruptible[**P, T](
    function: Callable[Concatenate[np.ndarray, P], T],
) -> Callable[Concatenate[np.ndarray, P], T]:
    """Run a pure `function` of a large matrix in a thread, which is abandoned at Ctrl-C.

    A worker process could be killed, but has only one BLAS thread.
    """

    @wraps(function)
    def run(matrix: np.ndarray, /, *arguments: P.args, **options: P.kwargs) -> T:
        if min(matrix.shape) < MIN_THREAD_SIDE:
            return function(matrix, *arguments, **options)
        future = Future[T]()

        def resolve_future() -> None:
            try:
                future.set_result(function(matrix, *arguments, **options))
            except Exception as error:
                future.set_exception(error)

        # Not a daemon, since BLAS frees its buffers at exit.
        thread = Thread(target=resolve_future)
        thread.start()
        thread.join()
        return future.result()

    return run
