"""Describing new exhibits on all cores, while the intake reads on."""

import io
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import NamedTuple

from grainscope.case.case import Case
from grainscope.case.exhibits.descriptions import Described, describe
from grainscope.case.exhibits.register import Exhibit
from grainscope.photo import claimed_pixels
from grainscope.photo.formats import format_of
from grainscope.photo.header import claimed_shape
from grainscope.runtime.memory import DECODING_BYTES_A_PIXEL, MemoryScheduler
from grainscope.runtime.pools import started_pool
from grainscope.runtime.priority import step_aside

MOST_DECODING_BYTES = 3 << 28
"""For all the photos that are being decoded at one time, however many cores there are."""
MOST_WAITING_BYTES = 1 << 26
WRITE_SECONDS = 0.4


class _Job(NamedTuple):
    exhibit: Exhibit
    is_new: bool
    held: int
    result: Future[Described | None]


class Describer:
    """Its methods are for one thread. Descriptions are written, and `added` is told, in the order of intake."""

    def __init__(self, case: Case, added: Callable[[Exhibit], None] | None) -> None:
        self._case, self._added = case, added
        self._scheduler = MemoryScheduler(most_bytes=MOST_DECODING_BYTES)
        self._room = threading.Condition()
        self._pool = started_pool(self._scheduler.jobs)
        self._jobs: deque[_Job] = deque()
        self._held = 0
        self.undecodable: list[tuple[Exhibit, str]] = []

    def add(self, exhibit: Exhibit, data: bytes = b"", is_new: bool = True) -> None:
        """Without `data`, the file is read from the case."""
        source = data or self._case.ledger.store.path(exhibit.original_file)
        self._jobs.append(_Job(exhibit, is_new, len(data), self._pool.submit(self._describe, exhibit, source)))
        self._held += len(data)

    def catch_up(self, pulse: Callable[[], None], leaving: int = 0) -> None:
        """Write what is ready, and go on until at most so many exhibits are waiting."""
        self._write()
        written = time.monotonic()
        while len(self._jobs) > leaving or self._held > MOST_WAITING_BYTES:
            pulse()
            last = self._jobs[-1 - (leaving if len(self._jobs) > leaving else len(self._jobs) // 2)]
            if wait([last.result], 0.1).done or time.monotonic() - written > WRITE_SECONDS:
                wait([self._jobs[0].result], 0.1)
                self._write()
                written = time.monotonic()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _write(self) -> None:
        ready = []
        while self._jobs and self._jobs[0].result.done():
            ready.append(self._jobs.popleft())
            self._held -= ready[-1].held
        if descriptions := [(job.exhibit, described) for job in ready if (described := job.result.result())]:
            self._case.exhibits.keep_descriptions(descriptions)
        for job in ready:
            if job.is_new and (described := job.result.result()) and described.description.problem:
                self.undecodable.append((job.exhibit, described.description.problem))
            if job.is_new and self._added:
                self._added(job.exhibit)

    def _describe(self, exhibit: Exhibit, source: bytes | Path) -> Described | None:
        step_aside()
        need = _pixels(source) * DECODING_BYTES_A_PIXEL + exhibit.size * bool(isinstance(source, Path))
        with self._room:
            self._room.wait_for(lambda: self._scheduler.admit(exhibit.id, need))
        try:
            return describe(exhibit.name, exhibit.modified, source, self._case.exhibits.is_inverted(exhibit.id))
        finally:
            with self._room:
                self._scheduler.release(exhibit.id)
                self._room.notify_all()


def _pixels(source: bytes | Path) -> int:
    if isinstance(source, Path):
        return claimed_pixels(source)
    found = format_of(source)
    rows, columns = claimed_shape(io.BytesIO(source), found) if found else (0, 0)
    return rows * columns
