"""The size that a file claims, read without decoding it."""

import struct
from contextlib import suppress
from typing import IO

from grainscope.photo.containers.heif import Heif
from grainscope.photo.containers.jpeg import read_header
from grainscope.photo.containers.jxl import read_jxl_header

_HEADER_BYTES = (1 << 17, 1 << 25)
"""Most headers fit in the first; depth maps and Content Credentials can push the size far back."""
_JPEG2000_START = b"\xff\x4f\xff\x51"


def claimed_shape(stream: IO[bytes], format_name: str) -> tuple[int, int]:
    """Rows and columns as stored, or (0, 0) if the header does not tell."""
    try:
        if format_name == "TIFF":
            from grainscope.photo.decoders import tiff

            stream.seek(0)
            return tiff.claimed_shape(stream)
        for size in _HEADER_BYTES if format_name != "RAW" else ():
            stream.seek(0)
            rows, columns = _shape(stream.read(size), format_name)
            if rows and columns:
                return rows, columns
    except Exception:  # The decoder will say what is wrong with the file.
        pass
    return 0, 0


def _shape(head: bytes, format_name: str) -> tuple[int, int]:
    match format_name:
        case "JPEG":
            header = read_header(head)
            return header.rows, header.columns
        case "HEIC" | "AVIF":
            return Heif(head).shape
        case "JPEG XL":
            with suppress(ValueError):  # The codestream starts further on.
                return read_jxl_header(head)[:2]
            return 0, 0
        case "JPEG 2000":
            return jpeg2000_size(head)[:2] if _JPEG2000_START in head else (0, 0)
        case "PNG":
            columns, rows = struct.unpack_from(">II", head, head.index(b"IHDR", 12, 64) + 4)  # Apple puts CgBI first.
        case "GIF":
            columns, rows = struct.unpack_from("<HH", head, 6)
        case "BMP":
            columns, rows = struct.unpack_from("<HH" if head[14] == 12 else "<ii", head, 18)
        case _:
            columns, rows = _webp_size(head)
    return abs(rows), abs(columns)


def jpeg2000_size(head: bytes) -> tuple[int, int, int, int]:
    """Rows, columns, channels and bits, from the SIZ segment. Signed samples give over 128 bits."""
    right, bottom, left, top, channels, depth = struct.unpack_from(">8x4I16xHB", head, head.index(_JPEG2000_START))
    return bottom - top, right - left, channels, depth + 1


def _webp_size(head: bytes) -> tuple[int, int]:
    if head[12:16] == b"VP8X":
        return int.from_bytes(head[24:27], "little") + 1, int.from_bytes(head[27:30], "little") + 1
    if head[12:16] == b"VP8L":
        packed = int.from_bytes(head[21:25], "little")
        return (packed & 0x3FFF) + 1, (packed >> 14 & 0x3FFF) + 1
    columns, rows = struct.unpack_from("<HH", head, 26)
    return columns & 0x3FFF, rows & 0x3FFF
