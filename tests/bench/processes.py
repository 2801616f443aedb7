"""Timing and weighing whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

GRAINSCOPE = str(Path(sys.executable).with_name("grainscope"))


class Cost(NamedTuple):
    seconds: float
    gibibytes: float
    status: int
    processor_seconds: float


def measure(*command, **options):
    """Wall time and peak resident memory of one process (Linux)."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Cost(
        time.perf_counter() - start, usage.ru_maxrss / 2**20, process.returncode, usage.ru_utime + usage.ru_stime
    )


def best(times, *command):
    """The quickest of several successful runs, so that a cold cache or another program does not count."""
    costs = [measure(*command) for _ in range(times)]
    assert not any(cost.status for cost in costs), command
    return min(costs)
