import os
import sys
import weakref

import numpy as np
import pytest

import quantics as qu
from quantics.runtime.budget import Deadline, WorkerRequired, announce_work
from quantics.runtime.workers import call_with_deadline


def test_the_random_stream_differs_from_numpys_for_the_same_seed():
    array = np.einsum("ir,jr,kr", *np.random.default_rng(0).standard_normal((3, 5, 7)))
    assert len(qu.fit(array, 7, method="als", starts=1, rng=0).history) > 5


def test_timer_that_fires_in_a_finalizer_prints_nothing_and_fires_again(monkeypatch):
    events = []
    monkeypatch.setattr(sys, "unraisablehook", events.append)

    def loop_forever(*_):
        while True:
            pass

    def search(_):
        for callback in (loop_forever, lambda _: 1 / 0):
            target = set()
            reference = weakref.ref(target, callback)
            del target
        yield loop_forever(reference)

    with pytest.raises(WorkerRequired):
        list(Deadline(60).iterate_in_process(search, multiplier=0.1))
    assert [event.exc_type for event in events] == [ZeroDivisionError]
    assert sys.unraisablehook == events.append


def test_long_library_call_moves_to_a_worker():
    def get_process_id(work, deadline):
        announce_work(work)
        return os.getpid()

    assert call_with_deadline(get_process_id, 1e6, deadline=Deadline(None)) == os.getpid()
    assert call_with_deadline(get_process_id, 1e10, deadline=Deadline(None)) != os.getpid()
    assert get_process_id(1e10, None) == os.getpid()
