import pytest

from quantics.cli import timeouts


@pytest.mark.parametrize(("seconds", "expected"), [(10, 8), (3, 1.5), (0, 0), (float("inf"), float("inf"))])
def test_start_up_takes_at_most_half_of_the_timeout(seconds, expected, monkeypatch):
    monkeypatch.setattr(timeouts.time, "process_time", lambda: 7.0)
    with timeouts.COMMAND_START.set(5.0):
        assert timeouts.get_remaining_seconds(seconds) == expected
