import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from grainscope.runtime import priority


def niceness_after_giving_way(times):
    def measure():
        for _ in range(times):
            priority.give_way()
        return os.getpriority(os.PRIO_PROCESS, threading.get_native_id())

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(measure).result()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux gives a thread a niceness")
def test_a_thread_gives_way_once_and_only_to_a_window(monkeypatch):
    monkeypatch.setattr(priority, "_favoured", threading.Event())
    usual = os.nice(0)
    assert niceness_after_giving_way(1) == usual
    priority.favour_main_thread()
    assert niceness_after_giving_way(1) == niceness_after_giving_way(3) == min(usual + 7, 19)
    assert os.nice(0) == usual


@pytest.mark.parametrize(("since_the_beat", "waits"), [(0.005, False), (0.05, True), (3, False)])
def test_work_steps_aside_only_while_a_beat_is_late_and_never_for_long(monkeypatch, since_the_beat, waits):
    clock = SimpleNamespace(now=100.0)
    clock.monotonic, clock.sleep = lambda: clock.now, lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(priority, "time", clock)
    monkeypatch.setattr(priority, "_last_beat", 0.0)
    priority.beat()
    clock.now = start = clock.now + since_the_beat
    priority.step_aside()
    assert (clock.now > start) == waits
    assert clock.now - start <= priority.LONGEST_WAIT
