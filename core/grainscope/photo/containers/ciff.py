"""The records of Canon's CRW files, which came before RAW files carried EXIF."""

import struct
from collections.abc import Iterator
from datetime import datetime, timedelta

from grainscope.photo.containers.tiff import Text

MAX_HEAPS = 64  # A real file has about ten; a broken one can contain itself.
_MAKE_AND_MODEL, _FIRMWARE, _CAPTURED_TIME, _IMAGE_INFO = 0x080A, 0x080B, 0x180E, 0x1810
_ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}
_HEAP_KINDS = (0x2800, 0x3000)


def is_ciff(data: bytes) -> bool:
    return data[6:14] == b"HEAPCCDR"


def ciff_fields(data: bytes) -> dict[str, bytes | int]:
    """Under their EXIF names."""
    fields: dict[str, bytes | int] = {}
    for tag, value in _records(memoryview(data)[int.from_bytes(data[2:6], "little") :]):
        if tag == _MAKE_AND_MODEL:
            fields.update(zip(("Make", "Model"), map(Text, bytes(value[:256]).split(b"\0")), strict=False))
        elif tag == _FIRMWARE:
            fields["Software"] = Text(value[:256])
        elif tag == _CAPTURED_TIME:
            clock = datetime(1970, 1, 1) + timedelta(seconds=int.from_bytes(value[:4], "little"))
            fields["DateTimeOriginal"] = Text(f"{clock:%Y:%m:%d %H:%M:%S}".encode())
        elif tag == _IMAGE_INFO:
            fields["Orientation"] = _ORIENTATIONS.get(int.from_bytes(value[12:16], "little", signed=True) % 360, 1)
    return fields


def _records(top: memoryview) -> Iterator[tuple[int, memoryview]]:
    heaps = [top]
    for heap in heaps:
        table = heap[int.from_bytes(heap[-4:], "little") :]
        count = min(int.from_bytes(table[:2], "little"), max(0, len(table) - 2) // 10)
        for tag, length, start in struct.iter_unpack("<HII", table[2 : 2 + 10 * count]):
            if tag & 0xF800 not in _HEAP_KINDS:
                yield tag, heap[start : start + length]
            elif len(heaps) < MAX_HEAPS:
                heaps.append(heap[start : start + length])
