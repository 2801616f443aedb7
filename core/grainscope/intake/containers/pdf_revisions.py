"""The earlier revisions of a PDF. A program that saves one incrementally appends, and leaves the old bytes in place."""

import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from grainscope.intake.containers.member import CHUNK, Opened
from grainscope.intake.left_out import Reason, Refused

MAX_REVISIONS = 100
_END = re.compile(rb"startxref\s{1,9}(\d{1,15})\s{1,9}%%EOF")
_INDEX = re.compile(rb"\s*(xref|\d+\s+\d+\s+obj\s*<<.{0,999}?/XRef)", re.DOTALL)
_LONGEST_END, _LOOKED_AT = 50, 1100


def earlier_revisions(opened: Opened) -> Iterator[tuple[int, io.RawIOBase]]:
    """Each with its number, from 1, as a file of its own. The latest comes first."""
    ends = _ends(opened)
    if not ends or b"obj" not in _read(opened.file, ends[-1], CHUNK):
        ends = ends[:-1]  # That is the present one.
    for number, end in reversed(list(enumerate(ends, 1))[-MAX_REVISIONS:]):
        yield number, _Beginning(opened.file, end)
    if len(ends) > MAX_REVISIONS:
        raise Refused(Reason.OVER_LIMIT, f"Only its last {MAX_REVISIONS} earlier revisions were read.")


def _ends(opened: Opened) -> list[int]:
    """An end counts if it points back to an index of its own. Those of an attached or a linearised PDF do not."""
    header = max(0, _read(opened.file, 0, _LOOKED_AT).find(b"%PDF-"))
    ends: dict[int, int] = {}
    for start in range(0, opened.allowance.size, CHUNK):
        for found in _END.finditer(_read(opened.file, start, CHUNK + _LONGEST_END)):
            opened.pulse()
            index, end = header + int(found[1]), start + found.end()
            if header < index < end and _INDEX.match(_read(opened.file, index, _LOOKED_AT)):
                ends.setdefault(index, end)
    return list(ends.values())


def _read(file: BinaryIO, start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)


class _Beginning(io.RawIOBase):
    """The first bytes of a file."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size, self._position = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = _read(self._file, self._position, max(0, min(len(buffer), self._size - self._position)))
        memoryview(buffer).cast("B")[: len(data)] = data
        self._position += len(data)
        return len(data)
