"""Timing and weighing whole processes."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

GRAINSCOPE = str(Path(sys.executable).with_name("grainscope"))


class Cost(NamedTuple):
    seconds: float
    gibibytes: float
    status: int
    processor_seconds: float


def measure(*command, **options):
    """Wall time and peak resident memory of one process, with that of its helpers added (Linux)."""
    start, ended, helpers = time.perf_counter(), threading.Event(), {}
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)

    def watch():
        while not ended.wait(0.5):
            with suppress(psutil.Error):
                for each in psutil.Process(process.pid).children():
                    helpers[each.pid] = max(each.memory_info().rss, helpers.get(each.pid, 0))

    threading.Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    ended.set()
    gibibytes = usage.ru_maxrss / 2**20 + sum(helpers.values()) / 2**30
    return Cost(seconds, gibibytes, process.returncode, usage.ru_utime + usage.ru_stime)


def best(times, *command):
    """The quickest of several successful runs, so that a cold cache or another program does not count."""
    costs = [measure(*command) for _ in range(times)]
    assert not any(cost.status for cost in costs), command
    return min(costs)
