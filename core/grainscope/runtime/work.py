"""Progress, cancellation and threads, without Qt."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")

Progress = Callable[[float], None]
"""Told the finished share (0 to 1) at least twice a second, from any thread. It raises `Cancelled` to stop."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def unwatched(share: float) -> None:
    """The `Progress` of work that nobody watches."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that makes up `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))


def in_parallel(function: Callable[[Item], Done], items: Iterable[Item], progress: Progress = unwatched) -> list[Done]:
    """Apply `function` on all cores, and return the results in order.

    Cut the work into items by the photo's size alone, never by `CORES`, so that sums do not vary by machine.
    """
    pool = ThreadPoolExecutor(CORES)
    try:
        futures = [pool.submit(function, item) for item in items]
        results = []
        for future in futures:
            results.append(future.result())
            progress(len(results) / len(futures))
        return results
    finally:
        pool.shutdown(cancel_futures=True)


def bands(length: int, step: int) -> list[tuple[int, int]]:
    """Cut 0..length into consecutive (start, stop) pairs of at most `step`."""
    return [(start, min(start + step, length)) for start in range(0, length, step)]
