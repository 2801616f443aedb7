"""Which files of a folder are photos."""

from collections.abc import Iterable
from pathlib import Path


def find_photos(sources: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files to take, and those skipped. A file that is named outright is always taken."""
    taken: list[Path] = []
    for source in sources:
        taken += sorted(path for path in source.rglob("*") if path.is_file()) if source.is_dir() else [source]
    return taken, []
