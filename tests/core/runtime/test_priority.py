import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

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
