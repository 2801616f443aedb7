"""Whole JPEG and PNG files that lie among other data, as in a phone's or a computer's thumbnail cache."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator

import simplejpeg

from grainscope.intake.containers.member import CHUNK, Member, Opened, chunks_of
from grainscope.photo.formats import MAX_PIXELS

MAX_CARVED_BYTES = 32 * CHUNK
_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_IMAGE, _END_OF_IMAGE, _START_OF_SCAN, _FIRST_SEGMENT = 0xD8, 0xD9, 0xDA, 0xC0
_MAX_SEGMENTS = 1000


def members(opened: Opened) -> Iterator[Member]:
    return carve(chunks_of(opened.file), opened.pulse)


def carve(chunks: Iterable[bytes], pulse: Callable[[], None], folder: str = "") -> Iterator[Member]:
    """Each is named after its offset. A picture inside a whole one, such as its thumbnail, stays where it is."""
    held, passed, more = bytearray(), 0, iter(chunks)
    ended = False
    while not ended:
        while len(held) < 2 * MAX_CARVED_BYTES and not ended:
            pulse()
            chunk = next(more, None)
            held += chunk or b""
            ended = chunk is None
        limit = len(held) if ended else len(held) - MAX_CARVED_BYTES
        position = 0
        starts = {signature: held.find(signature) for signature in (_JPEG, _PNG)}
        while found := [(start, signature) for signature, start in starts.items() if 0 <= start < limit]:
            pulse()
            start, signature = min(found)
            end = _jpeg_end(held, start) if signature == _JPEG else _png_end(held, start)
            if end and end - start <= MAX_CARVED_BYTES:
                name = f"{folder}offset {passed + start}{'.jpg' if signature == _JPEG else '.png'}"
                yield Member(name, [bytes(held[start:end])], facts={"carved_at": str(passed + start)})
                position = end
            else:
                position = start + 1
            starts = {each: held.find(each, position) if 0 <= at < position else at for each, at in starts.items()}
        done = max(position, limit)
        del held[:done]
        passed += done


def _jpeg_end(data: bytearray, start: int) -> int:
    """0 unless its segments follow each other up to an end marker, and it decodes without a fault.

    A cache reuses its slots, and half of one picture joined to half of another must never reach the tests.
    """
    position = start + 2
    for _ in range(_MAX_SEGMENTS):
        header = data[position : position + 4]
        if len(header) < 2 or header[0] != 0xFF or header[1] < _FIRST_SEGMENT or header[1] == _START_OF_IMAGE:
            return 0
        if header[1] == _END_OF_IMAGE:
            return position + 2 if _decodes(bytes(data[start : position + 2])) else 0
        position += 1 if header[1] == 0xFF else 2 + int.from_bytes(header[2:])
        if header[1] == _START_OF_SCAN:
            if not (marker := _MARKER.search(data, position, start + MAX_CARVED_BYTES)):
                return 0
            position = marker.start()
    return 0


def _decodes(jpeg: bytes) -> bool:
    try:
        rows, columns, colours, _ = simplejpeg.decode_jpeg_header(jpeg)
        if rows * columns > MAX_PIXELS:
            return False
        simplejpeg.decode_jpeg(jpeg, "CMYK" if colours in ("CMYK", "YCCK") else "GRAY", min_height=1, strict=True)
    except ValueError:
        return False
    return True


def _png_end(data: bytearray, start: int) -> int:
    """0 unless every chunk up to the last has its checksum."""
    position = start + len(_PNG)
    while (end := position + 12 + int.from_bytes(data[position : position + 4])) <= len(data):
        if zlib.crc32(data[position + 4 : end - 4]) != int.from_bytes(data[end - 4 : end]):
            break
        if data[position + 4 : position + 8] == b"IEND":
            return end
        if not data[position + 4 : position + 8].isalpha():
            break
        position = end
    return 0
