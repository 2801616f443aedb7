"""The boxes of HEIC and AVIF files (ISO/IEC 14496-12 and 23008-12).

The decoders tell neither how they turned a picture nor its EXIF block as it was written, so both are read here.
"""

import struct
from collections.abc import Iterator

import numpy as np

from grainscope.model.orientation import TURNS, upright
from grainscope.photo.containers.chunks import Chunk

MAX_EXTENTS = 16  # Metadata is written in one piece; the limit bounds the work on a nonsensical table.


def boxes(view: memoryview, position: int = 0) -> Iterator[Chunk]:
    while position + 8 <= len(view):
        length, name = struct.unpack_from(">I4s", view, position)
        body = position + 8
        if length == 1:
            length, body = int.from_bytes(view[body : body + 8]), body + 8
        end = position + length if length else len(view)
        if not body <= end <= len(view) or not name.strip().isalnum():
            return
        yield Chunk(name.decode(), position, end, view[body:end])
        position = end


class _Fields:
    """Big-endian numbers, one after another. Past the end they are 0."""

    def __init__(self, view: memoryview) -> None:
        self.view, self.position = view, 0

    def take(self, size: int) -> int:
        self.position += size
        return int.from_bytes(self.view[self.position - size : self.position])

    def records(self, count_size: int) -> Iterator[int]:
        """Read a count, and go round that often while there is something left to read."""
        for index in range(self.take(count_size)):
            if self.position >= len(self.view):
                return
            yield index


def _child(view: memoryview, name: str, position: int = 0) -> memoryview:
    return next((box.body for box in boxes(view, position) if box.name == name), view[:0])


class Heif:
    """The primary picture's properties, and the file's metadata items."""

    def __init__(self, data: bytes) -> None:
        self._file = memoryview(data)
        self._meta = _child(self._file, "meta")[4:]
        self._properties = list(self._primary_properties())

    @property
    def shape(self) -> tuple[int, int]:
        size = self._property("ispe")
        return int.from_bytes(size[8:12]), int.from_bytes(size[4:8])

    @property
    def orientation(self) -> int:
        """The EXIF orientation that does what the rotation and mirror boxes do. They overrule the EXIF tag."""
        seen = stored = np.arange(6).reshape(2, 3)
        for box in self._properties:
            if box.name == "irot" and box.body:
                seen = np.rot90(seen, box.body[0] & 3)
            elif box.name == "imir" and box.body:
                seen = np.flip(seen, box.body[0] & 1)
        return next(each for each in TURNS if np.array_equal(upright(stored, each), seen))

    @property
    def av1_bit_depth(self) -> int:
        """0 if the file does not say. A picture made of tiles keeps its coding with them."""
        flags = self._property("av1C")[2:3]
        if flags:
            return 12 if flags[0] & 0x20 else 10 if flags[0] & 0x40 else 8
        return int.from_bytes(self._property("pixi")[5:6])

    @property
    def codes_rgb(self) -> bool:
        """Whether the colours are coded unconverted, which encoders do in their lossless mode alone."""
        return self._property("colr", b"nclx")[4:6] == b"\0\0"

    def icc(self) -> bytes:
        return self._property("colr", b"prof") or self._property("colr", b"rICC")

    def exif(self) -> bytes:
        item = self._item(b"Exif")
        return item[4 + int.from_bytes(item[:4]) :]

    def xmp(self) -> bytes:
        return self._item(b"mime", b"application/rdf+xml")

    def _property(self, name: str, label: bytes = b"") -> bytes:
        bodies = (bytes(box.body) for box in self._properties if box.name == name)
        return next((body[len(label) :] for body in bodies if body.startswith(label)), b"")

    def _primary_properties(self) -> Iterator[Chunk]:
        primary = int.from_bytes(_child(self._meta, "pitm")[4:8])
        group = _child(self._meta, "iprp")
        listed = list(boxes(_child(group, "ipco")))
        fields = _Fields(_child(group, "ipma"))
        version, wide = fields.take(1), fields.take(3) & 1
        for _ in fields.records(4):
            item = fields.take(4 if version else 2)
            for _ in fields.records(1):
                index = fields.take(2) & 0x7FFF if wide else fields.take(1) & 0x7F
                if item == primary and 0 < index <= len(listed):
                    yield listed[index - 1]

    def _item(self, kind: bytes, content_type: bytes = b"") -> bytes:
        listing = _child(self._meta, "iinf")
        for entry in boxes(listing, 8 if any(listing[:1]) else 6):
            body = bytes(entry.body)
            after_number = 8 if body[:1] == b"\3" else 6
            if body[after_number + 2 :].startswith(kind) and content_type in body:
                return self._content(int.from_bytes(body[4:after_number]))
        return b""

    def _content(self, wanted: int) -> bytes:
        fields = _Fields(_child(self._meta, "iloc"))
        version = fields.take(4) >> 24
        offset_size, length_size = divmod(fields.take(1), 16)
        base_size, index_size = divmod(fields.take(1), 16)
        for _ in fields.records(4 if version == 2 else 2):
            item = fields.take(4 if version == 2 else 2)
            inline = version > 0 and fields.take(2) & 15 == 1
            fields.take(2)
            base = fields.take(base_size)
            extents = []
            for _ in range(min(fields.take(2), MAX_EXTENTS)):
                fields.take(index_size if version else 0)
                extents.append((base + fields.take(offset_size), fields.take(length_size)))
            if item == wanted:
                source = _child(self._meta, "idat") if inline else self._file
                return b"".join(source[start : start + length] for start, length in extents)
        return b""
