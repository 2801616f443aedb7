"""Pictures and videos that lie inside other data, found by their signatures and followed to their ends."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from grainscope.photo.containers import jpeg
from grainscope.photo.containers.chunks import png_chunks
from grainscope.photo.containers.heif import boxes
from grainscope.photo.containers.samsung import samsung_records

MAX_SIGNATURES = 300  # Bounds the work on data that is made of signatures.
_JPEG = re.compile(rb"\xff\xd8\xff[\xc0\xc2\xc4\xdb\xdd\xe0-\xef\xfe]")
_PNG = re.compile(rb"\x89PNG\r\n\x1a\n")
_VIDEO = re.compile(rb"ftyp(?:mp4|iso|qt  |3gp|avc1|M4V)")


class Span(NamedTuple):
    start: int
    end: int
    suffix: str


def files_within(data: bytes, start: int, end: int) -> Iterator[Span]:
    """In order, leaving out those inside another."""
    hits = sorted(
        (found.start() - lead, suffix)
        for signature, lead, suffix in ((_JPEG, 0, ".jpg"), (_PNG, 0, ".png"), (_VIDEO, 4, ".mp4"))
        for found in islice(signature.finditer(data, start, end), MAX_SIGNATURES)
    )
    for place, suffix in hits:
        if place >= start and place < (stop := _ENDS[suffix](data, place, end)) <= end:
            yield Span(place, stop, suffix)
            start = stop


def unclosed_end(data: bytes, header: jpeg.Header) -> int:
    """Where a trailer begins that follows a JPEG's coded data with no end marker between; else 0."""
    scan = header.segments[-1].end
    coded_end = jpeg.next_marker(data, scan)
    for segment in jpeg.segments(data) if header.progressive else ():
        if segment.marker == jpeg.SOS:
            coded_end = jpeg.next_marker(data, segment.end)
        elif segment.start >= coded_end and segment.marker not in (jpeg.DHT, jpeg.DRI):
            break
    starts = [record.start for record in samsung_records(data)[:1]]
    if video := _VIDEO.search(data, scan, coded_end + 16):
        starts.append(video.start() - 4)
    return min((start for start in starts if scan < start <= coded_end), default=0)


def _jpeg_end(data: bytes, start: int, _: int) -> int:
    """0 unless it is a whole picture with tables of its own: the sensor data of a RAW file has none."""
    markers = set()
    for segment in jpeg.segments(data, start):
        markers.add(segment.marker)
        if segment.marker == jpeg.EOI and {jpeg.DQT, jpeg.SOS} <= markers and markers & jpeg.FRAMES:
            return segment.end
    return 0


def _png_end(data: bytes, start: int, _: int) -> int:
    return next((chunk.end for chunk in png_chunks(data, start) if chunk.name == "IEND"), 0)


def _video_end(data: bytes, start: int, limit: int) -> int:
    """After its last box; or, if it is damaged, as far as it may go."""
    limit = next((each.end for each in samsung_records(data) if each.start <= start < each.end <= limit), limit)
    found = list(islice(boxes(memoryview(data)[:limit], start), MAX_SIGNATURES))
    return found[-1].end if {"moov", "mdat"} <= {box.name for box in found} else limit if found else 0


_ENDS = {".jpg": _jpeg_end, ".png": _png_end, ".mp4": _video_end}
