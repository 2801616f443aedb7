"""Photos that are decoded only when their turn comes, so that many fit in memory."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from grainscope.photo import Photo, read_photo
from grainscope.runtime.pools import started_pool
from grainscope.runtime.work import CORES, Progress

MOST_AT_ONCE = 4
"""Photos that are decoded at one time, however many cores there are: it bounds the memory."""

Done = TypeVar("Done")


class Source(NamedTuple):
    name: str
    load: Callable[[], Photo]
    """May raise `GrainscopeError`."""

    @classmethod
    def of_file(cls, path: Path) -> "Source":
        return cls(path.name, partial(read_photo, path))


def in_order(work: Callable[[int], Done], items: Sequence[int], progress: Progress) -> Iterator[tuple[int, Done]]:
    """Yield each item with `work(item)`, in their order, while the next few are worked on."""
    threads = min(CORES, MOST_AT_ONCE)
    with started_pool(threads) as pool:
        ahead = deque(pool.submit(work, item) for item in items[:threads])
        for number, item in enumerate(items):
            done = ahead.popleft().result()
            ahead.extend(pool.submit(work, each) for each in items[number + threads : number + threads + 1])
            progress(number / len(items))
            yield item, done
    progress(1)
