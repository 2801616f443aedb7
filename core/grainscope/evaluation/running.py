"""A batch whose results are wanted all together."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from grainscope.batch import for_each_photo
from grainscope.runtime.work import Progress

Done = TypeVar("Done")


def in_order(
    paths: Sequence[Path | int], work: Callable[[int, Progress], list[Done]], jobs: int | None, progress: Progress
) -> list[Done]:
    """What `work(index, progress)` gives for each path or number of pixels, joined in their order."""
    done = {}
    for index, results in for_each_photo(paths, work, jobs):
        done[index] = results
        progress(len(done) / len(paths))
    return [result for index in range(len(paths)) for result in done[index]]
