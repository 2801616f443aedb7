"""The chunks of PNG and WebP files."""

import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

_STORE = partial(zlib.compress, level=0)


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


def png_chunk(content: bytes) -> bytes:
    """A name and a body, between the body's length and their checksum."""
    return (len(content) - 4).to_bytes(4) + content + zlib.crc32(content).to_bytes(4)


def png_file(header: bytes, lines: bytes | memoryview, compress: Callable[..., bytes] = _STORE) -> bytes:
    """A plain PNG, from the body of its IHDR chunk and its filtered lines."""
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(png_chunk, (b"IHDR" + header, b"IDAT" + compress(lines), b"IEND")))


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
