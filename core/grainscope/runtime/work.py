"""Progress, cancellation and threads, without Qt."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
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


def of_many(progress: Progress, count: int) -> Callable[[int, float], None]:
    """To be told the share of each of `count` jobs, by its number and from any thread."""
    shares: dict[int, float] = {}
    total, lock = 0.0, threading.Lock()

    def advance(number: int, share: float) -> None:
        nonlocal total
        with lock:
            total += share - shares.get(number, 0)
            shares[number] = share
        progress(min(max(total / count, 0), 1))

    return advance


def in_parallel(function: Callable[[Item], Done], items: Iterable[Item], progress: Progress = unwatched) -> list[Done]:
    """Apply `function` on all cores, and return the results in order.

    Cut the work into items by the photo's size alone, never by `CORES`, so that sums do not vary by machine.
    """
    waiting = deque(enumerate(items))
    count, results = len(waiting), {}

    def work(told: Progress) -> None:
        try:
            while True:
                try:
                    index, item = waiting.popleft()
                except IndexError:
                    return
                results[index] = function(item)
                told(len(results) / count)
        except BaseException:
            waiting.clear()
            raise

    # The caller works too, so the job ends even if every thread of the pool is busy, or is itself the caller.
    helpers = [_pool().submit(work, unwatched) for _ in range(min(CORES, count) - 1)]
    try:
        work(progress)
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    progress(1.0)
    return [results[index] for index in range(count)]


@cache
def _pool() -> ThreadPoolExecutor:
    """One for the life of the program: on Windows, starting a thread while another loads a library can hang both."""
    return ThreadPoolExecutor(CORES, "grainscope")


def bands(length: int, step: int) -> list[tuple[int, int]]:
    """Cut 0..length into consecutive (start, stop) pairs of at most `step`."""
    return [(start, min(start + step, length)) for start in range(0, length, step)]
