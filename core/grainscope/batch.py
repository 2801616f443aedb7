"""Many photos at once, on as many threads as the cores and the free memory allow."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from grainscope.analysis import DEFAULTS, Analysis, check, unreadable
from grainscope.errors import Cancelled
from grainscope.helpers import Helpers
from grainscope.model.settings import Settings
from grainscope.photo import UnreadablePhoto, claimed_pixels, read_photo
from grainscope.runtime.memory import ANALYSIS_BYTES_A_PIXEL, MemoryScheduler
from grainscope.runtime.work import Progress

Done = TypeVar("Done")
BatchProgress = Callable[[int, float], None]
"""Told a photo's index and its finished share. It raises `Cancelled` to stop the batch."""


def analyze_many(
    paths: Sequence[Path], settings: Settings = DEFAULTS, jobs: int | None = None, progress: BatchProgress | None = None
) -> Iterator[tuple[int, Analysis]]:
    """Yield each photo's index and analysis, in the order in which they end."""
    check(settings)

    def analyses() -> Iterator[tuple[int, Analysis]]:
        def work(index: int, watch: Progress) -> Analysis:
            try:
                return helpers.analyze(read_photo(paths[index]), settings, watch)
            except UnreadablePhoto as error:
                return unreadable(error, settings)

        with Helpers(len(paths), jobs) as helpers:
            yield from for_each_photo(paths, work, jobs, progress)

    return analyses()


def identical(paths: Sequence[Path]) -> list[list[int]]:
    """The places of the files, with those of the same bytes together. Only files of one size are read to tell."""
    by_size, by_bytes = defaultdict(list), defaultdict[object, list[int]](list)
    for index, path in enumerate(paths):
        by_size[path.stat().st_size if path.is_file() else -index].append(index)
    for same in by_size.values():
        for index in same:
            key: object = index
            if same[1:]:
                with suppress(OSError), paths[index].open("rb") as file:
                    key = hashlib.file_digest(file, "sha256").digest()
            by_bytes[key].append(index)
    return sorted(by_bytes.values())


def for_each_photo(
    paths: Sequence[Path | int],
    work: Callable[[int, Progress], Done],
    jobs: int | None = None,
    progress: BatchProgress | None = None,
) -> Iterator[tuple[int, Done]]:
    """Run `work(index, progress)` for each path, or number of pixels.

    A photo too large to share the memory is worked on alone.
    """
    scheduler = MemoryScheduler(jobs)
    stopped = threading.Event()
    running: dict[Future[Done], int] = {}

    def watcher(index: int) -> Progress:
        def watch(share: float) -> None:
            if stopped.is_set():
                raise Cancelled
            if progress:
                progress(index, share)

        return watch

    def finished() -> Iterator[tuple[int, Done]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            scheduler.release(index := running.pop(future))
            yield index, future.result()

    with ThreadPoolExecutor(scheduler.jobs) as pool:
        try:
            for index, path in enumerate(paths):
                need = (path if isinstance(path, int) else claimed_pixels(path)) * ANALYSIS_BYTES_A_PIXEL
                while not scheduler.admit(index, need):
                    yield from finished()
                running[pool.submit(work, index, watcher(index))] = index
            while running:
                yield from finished()
        finally:
            stopped.set()
