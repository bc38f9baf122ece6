import signal
import threading

import numpy as np
import pytest

from quantics.numeric.interruptible import MIN_THREAD_SIDE, make_interruptible

LARGE_MATRIX = np.broadcast_to(1.0, (MIN_THREAD_SIDE, MIN_THREAD_SIDE))


def test_result_and_exception_reach_the_caller_and_no_thread_remains():
    thread_count, get_item = threading.active_count(), make_interruptible(lambda matrix, row: matrix[row, 0])
    assert get_item(LARGE_MATRIX, row=1) == 1
    with pytest.raises(IndexError):
        get_item(LARGE_MATRIX, MIN_THREAD_SIDE)
    assert threading.active_count() <= thread_count


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_returns_before_the_function_does():
    release, threads = threading.Event(), []

    def interrupt_and_wait(matrix):
        threads.append(threading.current_thread())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        release.wait(60)

    with pytest.raises(KeyboardInterrupt):
        make_interruptible(interrupt_and_wait)(LARGE_MATRIX)
    is_running = threads[0] is not threading.main_thread() and threads[0] in threading.enumerate()
    release.set()
    threads[0].join()
    assert is_running
