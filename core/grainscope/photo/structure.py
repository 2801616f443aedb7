"""How a file is laid out: its parts in order, what follows its end, and a JPEG's quality setting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.photo.containers import jpeg
from grainscope.photo.containers.chunks import Chunk, png_chunks, webp_chunks
from grainscope.photo.containers.heif import boxes
from grainscope.photo.formats import format_of
from grainscope.photo.model import JpegCoding

_ROLES = {
    jpeg.SOI: "start of image",
    jpeg.EOI: "end of image",
    jpeg.SOS: "coded picture",
    jpeg.DQT: "quantisation tables",
    jpeg.DHT: "Huffman tables",
    jpeg.DRI: "restart interval",
    jpeg.COM: "comment",
    jpeg.APP11: "JUMBF (Content Credentials)",
}
_LABEL = re.compile(rb"[ -~]{3,40}")
_TRAILERS = {
    "a ZIP archive": rb"PK\x03\x04",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c",
    "a PDF document": rb"%PDF-\d",
    "a video, as in a motion photo": rb"ftyp(mp4|iso|qt  )",
    "another JPEG picture": rb"\xff\xd8\xff[\xc0\xc4\xdb\xe0-\xef]",
    "a PNG picture": rb"\x89PNG\r\n",
    "a Samsung camera's own records": rb"SEFH",
}
TRAILER_BYTES_SEARCHED = 1 << 20


class Part(NamedTuple):
    name: str
    start: int
    size: int
    role: str


@dataclass(frozen=True)
class Trailer:
    """Bytes after the end of the image, which no viewer shows."""

    start: int
    size: int
    content: str
    expected: bool
    """True for padding, and for further pictures that the file's own index lists."""


@dataclass(frozen=True)
class Structure:
    parts: tuple[Part, ...] = ()
    """Empty for a format that has no fixed order, such as TIFF."""
    trailer: Trailer | None = None

    @property
    def order(self) -> str:
        """The parts' names, which differ between the programs and cameras that write a format."""
        return " ".join(part.name for part in self.parts)


def read_structure(data: bytes) -> Structure:
    match format_of(data):
        case "JPEG":
            parts = tuple(_jpeg_parts(data))
            closed = bool(parts) and parts[-1].name == "EOI"
        case "PNG":
            parts = tuple(_merged(png_chunks(data)))
            closed = bool(parts) and parts[-1].name == "IEND"
        case "WebP":
            parts, closed = tuple(_merged(webp_chunks(data))), True
        case "HEIC" | "AVIF":
            parts, closed = tuple(_merged(boxes(memoryview(data)))), True
        case _:
            return Structure()
    return Structure(parts, _trailer(data, parts) if parts and closed else None)


def _jpeg_parts(data: bytes) -> Iterator[Part]:
    for segment in jpeg.segments(data):
        end = jpeg.next_marker(data, segment.end) if segment.marker == jpeg.SOS else segment.end
        label = _LABEL.match(segment.body) if segment.name.startswith("APP") else None
        role = "frame header" if segment.marker in jpeg.FRAMES else label[0].decode() if label else ""
        yield Part(segment.name, segment.start, end - segment.start, _ROLES.get(segment.marker, role))


def _merged(chunks: Iterator[Chunk]) -> Iterator[Part]:
    for name, run in groupby(chunks, key=lambda chunk: chunk.name):
        spans = [(chunk.start, chunk.end) for chunk in run]
        yield Part(name, spans[0][0], spans[-1][1] - spans[0][0], f"{len(spans):,} in a row" if spans[1:] else "")


def _trailer(data: bytes, parts: tuple[Part, ...]) -> Trailer | None:
    start = parts[-1].start + parts[-1].size
    tail = data[start:]
    if not tail:
        return None
    if not tail.strip(b"\0\xff\r\n "):
        return Trailer(start, len(tail), "padding", True)
    hits = {name: re.search(signature, tail[:TRAILER_BYTES_SEARCHED]) for name, signature in _TRAILERS.items()}
    found = [name for _, name in sorted((hit.start(), name) for name, hit in hits.items() if hit)]
    indexed = any(part.role == "MPF" for part in parts)
    if indexed and found[:1] == ["another JPEG picture"] and tail.rstrip(b"\0\xff").endswith(jpeg.END):
        return Trailer(start, len(tail), "further pictures that the file's index lists", True)
    return Trailer(start, len(tail), found[0] if found else "data of an unknown kind", False)


class Quality(NamedTuple):
    value: int
    """The setting of libjpeg, 1 to 100, whose luminance table is nearest."""
    standard: bool
    """Whether the tables are exactly libjpeg's, as in most software and some cameras."""

    def __str__(self) -> str:
        return f"{self.value} (libjpeg's tables)" if self.standard else f"about {self.value} (the writer's own tables)"


def estimate_quality(coding: JpegCoding) -> Quality:
    standard = _standard_tables()
    distances = np.abs(np.log(standard[:, 0] / np.maximum(coding.tables[0], 1))).sum(axis=(1, 2))
    nearest = int(distances.argmin())
    exact = all(
        np.array_equal(np.minimum(table, 255), standard[nearest, int(index > 0 and coding.colour_model == "YCbCr")])
        for index, table in enumerate(coding.tables)
    )
    return Quality(nearest + 1, exact)


@cache
def _standard_tables() -> NDArray[np.int32]:
    """(100, 2, 8, 8): luminance and chrominance at each quality, asked of libjpeg itself."""
    import simplejpeg

    black = np.zeros((8, 8, 3), np.uint8)
    headers = (jpeg.read_header(simplejpeg.encode_jpeg(black, quality)) for quality in range(1, 101))
    return np.array([(header.tables[0], header.tables[1]) for header in headers])
