"""The tree of boxes of an MP4 or QuickTime file (ISO/IEC 14496-12), read by seeking, so that length costs nothing."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

MAX_BOXES, MAX_DEPTH = 4000, 10
MAX_AT_TOP = 64
"""A fragmented file has two for each second, and all are alike."""
MAX_BODY = 1 << 22
_BRANCHES = dict.fromkeys(("moov", "trak", "edts", "mdia", "minf", "stbl", "udta", "ilst", "NCDT", "CNTH"), 0)
_BRANCHES |= {"meta": 4, "smta": 4, "stsd": 8}
"""With the bytes that come before their children."""
_VISUAL_ENTRY = 78


@dataclass(frozen=True, eq=False)
class Box:
    """One that is not there is false, and empty."""

    file: IO[bytes]
    name: str = ""
    start: int = 0
    """Of its body."""
    end: int = 0
    missing: int = 0
    """How many more bytes it claims than there are."""
    children: list["Box"] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.name)

    def __getitem__(self, path: str) -> "Box":
        """Find the first box at a path such as `mdia/minf`."""
        name, _, rest = path.partition("/")
        child = next(self.all(name), Box(self.file))
        return child[rest] if rest else child

    def all(self, name: str) -> Iterator["Box"]:
        return (each for each in self.children if each.name == name)

    def read(self, most: int = MAX_BODY) -> bytes:
        self.file.seek(self.start)
        return self.file.read(min(most, self.end - self.start))

    @property
    def handler(self) -> str:
        """Of a track: `vide`, `soun` and so on."""
        return self["mdia/hdlr"].read(12)[8:].decode("latin-1")

    @property
    def timing(self) -> tuple[int, int, int]:
        """Of a movie's or a medium's header: when it was made, its ticks a second, and its length in ticks."""
        body = self.read(32).ljust(32, b"\0")
        return struct.unpack_from(">4xQ8xIQ" if body[0] else ">4xI4xII", body)


def read_boxes(file: IO[bytes]) -> Box:
    """Return a root that holds the file's boxes. It stops at the first that makes no sense, and never raises."""
    root = Box(file, "file", 0, file.seek(0, io.SEEK_END))
    _fill(root, 0, 0, iter(range(MAX_BOXES)))
    return root


def video_tracks(root: Box) -> list[Box]:
    return [track for track in root["moov"].all("trak") if track.handler == "vide"]


def _fill(parent: Box, position: int, depth: int, allowance: Iterator[int]) -> None:
    while position + 8 <= parent.end and next(allowance, None) is not None:
        parent.file.seek(position)
        length, name, following = struct.unpack(">I4s8s", parent.file.read(16).ljust(16, b"\0"))
        start = position + (16 if length == 1 else 8)
        end = position + int.from_bytes(following) if length == 1 else position + length if length else parent.end
        if end < start or not any(name) or start > parent.end or (not depth and len(parent.children) >= MAX_AT_TOP):
            return
        box = Box(parent.file, name.decode("latin-1"), start, min(end, parent.end), max(0, end - parent.end))
        parent.children.append(box)
        skip = _VISUAL_ENTRY if parent.name == "stsd" else 0 if parent.name == "ilst" else _BRANCHES.get(box.name)
        if skip is not None and depth < MAX_DEPTH:
            bare = box.name == "meta" and following[4:] == b"hdlr"  # QuickTime's has no version.
            _fill(box, start + (0 if bare else skip), depth + 1, allowance)
        position = end
