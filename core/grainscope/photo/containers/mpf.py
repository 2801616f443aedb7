"""A JPEG's index of the further pictures that follow it (Multi-Picture Format, CIPA DC-007)."""

import struct
from typing import NamedTuple

from grainscope.photo.containers.jpeg import APP2, Header
from grainscope.photo.containers.tiff import Tiff

_LABEL = b"MPF\0"
_ENTRIES = 0xB002


class Entry(NamedTuple):
    type: int
    start: int
    size: int


def further_pictures(header: Header) -> list[Entry]:
    """All but the first. An editor may have dropped the pictures and kept the index."""
    for segment in header.segments:
        if segment.marker == APP2 and segment.body.startswith(_LABEL):
            index = Tiff(segment.body[len(_LABEL) :])
            table = index.directory(index.first).values.get(_ENTRIES)
            if isinstance(table, bytes):
                rows = struct.iter_unpack(f"{index.order}III4x", table[16 : len(table) // 16 * 16])
                return [Entry(kind & 0xFFFFFF, segment.start + 8 + offset, size) for kind, size, offset in rows]
    return []
