"""The segments of a JPEG file (ITU-T T.81, annex B)."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.photo.model import JpegCoding

SOI, EOI, SOS, DQT, DHT, DNL, DRI, COM = 0xD8, 0xD9, 0xDA, 0xDB, 0xC4, 0xDC, 0xDD, 0xFE
APP0, APP1, APP2, APP11, APP13, APP14 = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xEE
FRAMES = frozenset(range(0xC0, 0xD0)) - {DHT, 0xC8, 0xCC}
END = b"\xff\xd9"
MAX_SEGMENTS = 20_000  # A gigabyte of metadata needs fewer; the limit bounds the work on a file of empty segments.
OPEN_HEIGHTS = (0, 0xFFFF)  # What a scanner writes before it knows the length of the page.

_SMALL_FILE = 1 << 17
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_NAMES = {SOI: "SOI", EOI: "EOI", SOS: "SOS", DQT: "DQT", DHT: "DHT", DRI: "DRI", COM: "COM", 0xCC: "DAC", DNL: "DNL"}
_ZIGZAG = sorted(range(64), key=lambda at: (at // 8 + at % 8, at // 8 if (at // 8 + at % 8) % 2 else at % 8))
_NATURAL_PLACES = np.array(_ZIGZAG)


class Segment(NamedTuple):
    marker: int
    start: int
    """Where its marker is in the file."""
    body: bytes
    """What follows the length field. The coded picture after an SOS segment is not part of it."""

    @property
    def end(self) -> int:
        return self.start + (2 if self.marker in (SOI, EOI) else 4 + len(self.body))

    @property
    def name(self) -> str:
        if self.marker in FRAMES:
            return f"SOF{self.marker - 0xC0}"
        if APP0 <= self.marker < APP0 + 16:
            return f"APP{self.marker - APP0}"
        return _NAMES.get(self.marker, f"FF{self.marker:02X}")


def next_marker(data: bytes, position: int) -> int:
    """Where the next marker other than a restart is, or the file's length."""
    found = _MARKER.search(data, position)
    return found.start() if found else len(data)


def segments(data: bytes, start: int = 0) -> Iterator[Segment]:
    """Each whole segment of the picture that begins at `start`, up to its end marker."""
    position = start
    for _ in range(MAX_SEGMENTS):
        position = next_marker(data, position)
        if position == len(data):
            return
        marker = data[position + 1]
        length = 0 if marker in (SOI, EOI) else max(2, int.from_bytes(data[position + 2 : position + 4]))
        if position + 2 + length > len(data) or marker < 0xC0 or (marker == SOI and position > start):
            return
        yield Segment(marker, position, data[position + 4 : position + 2 + length])
        if marker == EOI:
            return
        position += 2 + length


class Component(NamedTuple):
    identifier: int
    across: int
    down: int
    table: int


@dataclass
class Header:
    """What a JPEG declares before its first scan. With no frame, the size is 0 x 0."""

    segments: list[Segment] = field(default_factory=list)
    frame: int = 0
    precision: int = 0
    rows: int = 0
    columns: int = 0
    components: tuple[Component, ...] = ()
    tables: dict[int, NDArray[np.int32]] = field(default_factory=dict)

    @property
    def progressive(self) -> bool:
        return self.frame & 3 == 2

    @property
    def lossless(self) -> bool:
        return self.frame & 3 == 3

    @property
    def unit(self) -> tuple[int, int]:
        """Rows and columns of a minimum coded unit."""
        if len(self.components) == 1:
            return 8, 8
        return 8 * max(each.down for each in self.components), 8 * max(each.across for each in self.components)

    @property
    def colour_model(self) -> str:
        """By libjpeg's rules, since the standard itself does not say."""
        if len(self.components) != 3:
            return "grey" if len(self.components) == 1 else "CMYK"
        if self.payloads(APP0, b"JFIF\0"):
            return "YCbCr"
        if adobe := self.payloads(APP14, b"Adobe"):
            return "RGB" if adobe[-1][6:7] == b"\0" else "YCbCr"
        return "RGB" if bytes(each.identifier for each in self.components) == b"RGB" else "YCbCr"

    def payloads(self, marker: int, label: bytes) -> list[bytes]:
        """What follows `label` in each segment of this kind that starts with it."""
        return [
            each.body[len(label) :] for each in self.segments if each.marker == marker and each.body.startswith(label)
        ]

    def exif(self) -> bytes:
        """Some cameras continue a long block in further segments."""
        first, *rest = [payload[1:] for payload in self.payloads(APP1, b"Exif\0")] or [b""]
        return b"".join([first, *takewhile(lambda part: not part.startswith((b"II*\0", b"MM\0*")), rest)])

    def coding(self) -> JpegCoding | None:
        if not self.components or any(each.table not in self.tables for each in self.components):
            return None
        luma, chroma = self.components[0], self.components[min(1, len(self.components) - 1)]
        return JpegCoding(
            tuple(self.tables[each.table] for each in self.components),
            (max(1, luma.down // chroma.down), max(1, luma.across // chroma.across)),
            self.progressive,
            self.colour_model,
        )


def read_header(data: bytes) -> Header:
    """Do not change what it returns. Describing a file asks for it six times, the main cost for a small one."""
    return _small_header(data) if isinstance(data, bytes) and len(data) <= _SMALL_FILE else _read_header(data)


@lru_cache(maxsize=32)
def _small_header(data: bytes) -> Header:
    return _read_header(data)


def _read_header(data: bytes) -> Header:
    header = Header()
    for segment in segments(data):
        header.segments.append(segment)
        if segment.marker == DQT:
            header.tables.update(_quantisation_tables(segment.body))
        elif segment.marker in FRAMES and not header.frame and len(segment.body) >= 9:
            header.frame = segment.marker
            header.precision, header.rows, header.columns, count = struct.unpack_from(">BHHB", segment.body)
            fields = islice(zip(*[iter(segment.body[6:])] * 3, strict=False), count)
            header.components = tuple(
                Component(identifier, sampling >> 4 or 1, sampling & 15 or 1, table)
                for identifier, sampling, table in fields
            )
        elif segment.marker == SOS:
            if header.rows in OPEN_HEIGHTS:
                header.rows = late_height(data, segment)[0]
            break
    return header


def late_height(data: bytes, scan: Segment) -> tuple[int, int]:
    """The height in a DNL segment after the first scan, or 0; and where that scan ends."""
    end = next_marker(data, scan.end)
    return int.from_bytes(data[end + 4 : end + 6]) if data[end + 1 : end + 4] == bytes([DNL, 0, 4]) else 0, end


def photoshop_resources(block: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while block[position : position + 4] == b"8BIM" and position + 12 <= len(block):
        number, name_length = struct.unpack_from(">HB", block, position + 4)
        start = position + 10 + (name_length + 2) // 2 * 2
        length = int.from_bytes(block[start - 4 : start])
        yield number, block[start : start + length]
        position = start + length + length % 2


def _quantisation_tables(body: bytes) -> Iterator[tuple[int, NDArray[np.int32]]]:
    while body:
        width = 2 if body[0] >> 4 else 1
        if len(body) <= 64 * width:
            return
        table = np.empty(64, np.int32)
        table[_NATURAL_PLACES] = np.frombuffer(body, f">u{width}", 64, 1)
        yield body[0] & 15, table.reshape(8, 8)
        body = body[1 + 64 * width :]
