"""The directories of a TIFF file or an EXIF block (TIFF 6.0, BigTIFF, EXIF 3.0).

Pillow and tifffile drop the UTF-8 fields of EXIF 3, and refuse the headers of Olympus and Panasonic RAW files.
"""

import math
import struct
from typing import Any, NamedTuple

MAX_ENTRIES = 1000
MAX_NUMBERS = 4096
_TEXT_TYPES = (2, 129)
_CODES = {1: "s", 2: "s", 3: "H", 4: "I", 5: "II", 6: "b", 7: "s", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d", 13: "I"}
_CODES |= {16: "Q", 17: "q", 18: "Q", 129: "s"}


class Text(bytes):
    """A field of a text type. EXIF says ASCII or UTF-8, and writers use what they like."""


class Directory(NamedTuple):
    values: dict[int, Any]
    """By tag, in the file's order: `Text`, bytes, a number or a tuple of numbers. A fraction over 0 is NaN."""
    starts: dict[int, int]
    """Where each value is in the block."""
    following: int
    whole: bool


def is_tiff(block: bytes) -> bool:
    return len(block) >= 8 and block[:2] in (b"II", b"MM")


class Tiff:
    def __init__(self, block: bytes) -> None:
        self.block = block
        self.order = "<" if block.startswith(b"II") else ">"
        big = block[2:4] in (b"+\0", b"\0+")
        self._count_bytes, self._offset_bytes = (8, 8) if big else (2, 4)
        self.first = self._number(self._offset_bytes, self._offset_bytes)
        self._allowance = 2 * len(block)  # Entries can all point at the same long stretch.

    def directory(self, start: int) -> Directory:
        """An entry of an unknown type, or whose value lies outside the block, is left out."""
        size, first = 4 + 2 * self._offset_bytes, start + self._count_bytes
        count = self._number(start, self._count_bytes)
        end = first + size * count
        values, starts = {}, {}
        for entry in range(first, min(end, len(self.block) - size + 1), size)[:MAX_ENTRIES]:
            tag = self._number(entry, 2)
            if found := self._value(entry):
                starts[tag], values[tag] = found
        whole = start >= 8 and end <= len(self.block) and count <= MAX_ENTRIES
        return Directory(values if start >= 8 else {}, starts, self._number(end, self._offset_bytes), whole)

    def _number(self, start: int, size: int) -> int:
        return int.from_bytes(self.block[start : start + size], "little" if self.order == "<" else "big")

    def _value(self, entry: int) -> tuple[int, Any] | None:
        kind, count = self._number(entry + 2, 2), self._number(entry + 4, self._offset_bytes)
        if not (code := _CODES.get(kind)) or not count:
            return None
        size, start = count * struct.calcsize(self.order + code), entry + 4 + self._offset_bytes
        if size > self._offset_bytes:
            start = self._number(start, self._offset_bytes)
        if start + size > len(self.block) or size > self._allowance:
            return None
        self._allowance -= size
        if code == "s":
            return start, (Text if kind in _TEXT_TYPES else bytes)(self.block[start : start + size])
        numbers = struct.unpack_from(f"{self.order}{min(count, MAX_NUMBERS) * len(code)}{code[0]}", self.block, start)
        if len(code) == 2:
            numbers = tuple(a / b if b else math.nan for a, b in zip(numbers[::2], numbers[1::2], strict=True))
        return start, numbers[0] if count == 1 else numbers
