"""Photos that are decoded only when their turn comes, so that many fit in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grainscope.photo import Photo, read_photo


class Source(NamedTuple):
    name: str
    load: Callable[[], Photo]
    """May raise `GrainscopeError`."""

    @classmethod
    def of_file(cls, path: Path) -> "Source":
        return cls(path.name, partial(read_photo, path))
