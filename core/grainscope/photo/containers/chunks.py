"""The chunks of PNG and WebP files."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple


class Chunk(NamedTuple):
    """A named stretch of a file."""

    name: str
    start: int
    end: int
    body: memoryview


def png_chunks(data: bytes, start: int = 0) -> Iterator[Chunk]:
    position, view = start + 8, memoryview(data)
    while position + 12 <= len(data):
        length, name = struct.unpack_from(">I4s", data, position)
        end = position + 12 + length
        if end > len(data) or not name.isalpha():
            return
        yield Chunk(name.decode(), position, end, view[position + 8 : end - 4])
        if name == b"IEND":
            return
        position = end


def png_file(header: bytes, lines: bytes) -> bytes:
    """A plain PNG, from the body of its IHDR chunk and its filtered lines."""
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(lines, 0), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def webp_chunks(data: bytes) -> Iterator[Chunk]:
    return riff_chunks(memoryview(data)[: 8 + int.from_bytes(data[4:8], "little")], 12)


def riff_chunks(view: memoryview, position: int) -> Iterator[Chunk]:
    while position + 8 <= len(view):
        name, length = struct.unpack_from("<4sI", view, position)
        end = position + 8 + length
        if end > len(view) or not name.strip().isalnum():
            return
        yield Chunk(name.decode().strip(), position, min(end + length % 2, len(view)), view[position + 8 : end])
        position = end + length % 2


def first_body(chunks: Iterator[Chunk], name: str) -> bytes:
    return next((bytes(chunk.body) for chunk in chunks if chunk.name == name), b"")
