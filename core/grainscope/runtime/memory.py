"""How many photos may be worked on at once: as many as the cores and the free memory allow."""

from collections.abc import Hashable

import psutil

from grainscope.runtime.work import CORES

ANALYSIS_BYTES_A_PIXEL = 48
"""The most that any analysis was seen to need, with a margin."""
DECODING_BYTES_A_PIXEL = 12
"""Three 16-bit samples, and one copy of them."""
MEMORY_SHARE = 0.7
"""Of what is free at the start: the rest is left to the window and to other programs."""


class MemoryScheduler:
    """Counts the work that is running. It never waits and has no lock: that is left to its caller."""

    def __init__(self, jobs: int | None = None, most_bytes: float = float("inf")) -> None:
        self.jobs = jobs or CORES
        self._budget = min(psutil.virtual_memory().available * MEMORY_SHARE, most_bytes)
        self._running: dict[Hashable, float] = {}

    def admit(self, work: Hashable, need: int, alone: bool = False) -> bool:
        """Count `work` as running if its `need` in bytes fits beside the others. What can never fit runs alone."""
        taken = float("inf") if alone else need
        if self._running and (len(self._running) >= self.jobs or taken + sum(self._running.values()) > self._budget):
            return False
        self._running[work] = taken
        return True

    def release(self, work: Hashable) -> None:
        del self._running[work]
