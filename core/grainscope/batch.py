"""Many photos at once, on as many threads as the cores and the free memory allow."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

import psutil

from grainscope.analysis import DEFAULTS, Analysis, analyze_file, check
from grainscope.errors import Cancelled
from grainscope.model.settings import Settings
from grainscope.photo import claimed_pixels
from grainscope.runtime.work import CORES, Progress

Done = TypeVar("Done")
BatchProgress = Callable[[int, float], None]
"""Told a photo's index and its finished share. It raises `Cancelled` to stop the batch."""

BYTES_A_PIXEL = 48
"""The most that any analysis was seen to need, with a margin."""
MEMORY_SHARE = 0.7
"""Of what is free at the start: the rest is left to the window and to other programs."""


def analyze_many(
    paths: Sequence[Path], settings: Settings = DEFAULTS, jobs: int | None = None, progress: BatchProgress | None = None
) -> Iterator[tuple[int, Analysis]]:
    """Yield each photo's index and analysis, in the order in which they end."""
    check(settings)
    return for_each_photo(paths, lambda index, watch: analyze_file(paths[index], settings, watch), jobs, progress)


def for_each_photo(
    paths: Sequence[Path],
    work: Callable[[int, Progress], Done],
    jobs: int | None = None,
    progress: BatchProgress | None = None,
) -> Iterator[tuple[int, Done]]:
    """Run `work(index, progress)` for each path. A photo too large to share the memory is worked on alone."""
    jobs = jobs or CORES
    budget = psutil.virtual_memory().available * MEMORY_SHARE
    stopped = threading.Event()
    running: dict[Future[Done], tuple[int, int]] = {}

    def watcher(index: int) -> Progress:
        def watch(share: float) -> None:
            if stopped.is_set():
                raise Cancelled
            if progress:
                progress(index, share)

        return watch

    def finished() -> Iterator[tuple[int, Done]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future)[0], future.result()

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for index, path in enumerate(paths):
                need = claimed_pixels(path) * BYTES_A_PIXEL
                while running and (len(running) >= jobs or need + sum(used for _, used in running.values()) > budget):
                    yield from finished()
                running[pool.submit(work, index, watcher(index))] = index, need
            while running:
                yield from finished()
        finally:
            stopped.set()
