"""How a file is laid out: its parts in order, where its image ends, and a JPEG's quality setting."""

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
from grainscope.photo.containers.jxl import jxl_boxes
from grainscope.photo.containers.trailers import unclosed_end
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


class Part(NamedTuple):
    name: str
    start: int
    size: int
    role: str


@dataclass(frozen=True)
class Structure:
    parts: tuple[Part, ...] = ()
    """Empty for a format that has no fixed order, such as TIFF."""
    end: int = 0
    """Of the image. Whatever follows is the trailer."""

    @property
    def order(self) -> str:
        """The parts' names, which differ between the programs and cameras that write a format."""
        return " ".join(part.name for part in self.parts)


def read_structure(data: bytes) -> Structure:
    match format_of(data):
        case "JPEG":
            parts = tuple(_jpeg_parts(data))
            closed = bool(parts) and parts[-1].name == "EOI"
            scanned = any(part.name == "SOS" for part in parts)
            whole = closed and parts[-1].start + 2 == len(data)
            if scanned and not whole and (end := unclosed_end(data, jpeg.read_header(data))):
                parts, closed = tuple(_jpeg_parts(data[:end])), True
        case "PNG":
            parts = tuple(_merged(png_chunks(data)))
            closed = bool(parts) and parts[-1].name == "IEND"
        case "WebP":
            parts, closed = tuple(_merged(webp_chunks(data))), True
        case "HEIC" | "AVIF":
            parts, closed = tuple(_merged(boxes(memoryview(data)))), True
        case "JPEG XL":
            parts, closed = tuple(_merged(jxl_boxes(data))), True
        case _:
            parts, closed = (), False
    return Structure(parts, parts[-1].start + parts[-1].size if parts and closed else len(data))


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
