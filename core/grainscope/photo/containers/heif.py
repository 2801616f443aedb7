"""The boxes of HEIC and AVIF files (ISO/IEC 14496-12 and 23008-12).

The decoders tell neither how they turned a picture nor its EXIF block as it was written, so both are read here.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from grainscope.model.orientation import TURNS, upright
from grainscope.photo.containers.chunks import Chunk

MAX_EXTENTS = 16  # Metadata is written in one piece; the limit bounds the work on a nonsensical table.
MAX_IDENTITIES = 8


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


def _located(view: memoryview, view_at: int, name: str, skip: int = 0) -> tuple[memoryview, int]:
    """A child's body after `skip` bytes, and where that is in the file."""
    for box in boxes(view):
        if box.name == name:
            return box.body[skip:], view_at + box.end - len(box.body) + skip
    return view[:0], view_at


class Item(NamedTuple):
    number: int
    kind: str
    details: bytes
    """Its name and content type."""
    flags_at: int
    """Where the byte that can mark it as hidden is in the file."""


class Reference(NamedTuple):
    kind: str
    source: int
    targets: tuple[int, ...]
    kind_at: int


class Heif:
    """One picture's properties, by default the primary one's, and the file's items."""

    def __init__(self, data: bytes, picture: int | None = None) -> None:
        self._file = memoryview(data)
        self._meta, self._meta_at = _located(self._file, 0, "meta", 4)
        self.primary = int.from_bytes(_child(self._meta, "pitm")[4:8])
        self._chain = self._identities(self.primary if picture is None else picture)
        self.base = self._chain[0]
        """The item that holds the pixels. An identity item only crops or turns another (ISO/IEC 23008-12, 6.6.2.1)."""
        self._properties = [box for item in self._chain for box in self._properties_of(item)]

    def _identities(self, picture: int) -> list[int]:
        """The picture, after those that it is derived from by identity."""
        chain = [picture]
        if identities := {item.number for item in self.items() if item.kind == "iden"}:
            inputs = {
                each.source: each.targets[0] for each in self.references() if each.kind == "dimg" and each.targets
            }
            while chain[0] in identities and chain[0] in inputs and len(chain) < MAX_IDENTITIES:
                chain.insert(0, inputs[chain[0]])
        return chain

    @property
    def shape(self) -> tuple[int, int]:
        size = self._property("ispe")
        return int.from_bytes(size[8:12]), int.from_bytes(size[4:8])

    @property
    def shown_shape(self) -> tuple[int, int]:
        """Rows and columns, as stored, of the clean aperture to which viewers crop the picture."""
        shape, turns = self.shape, 0
        for box in self._properties:
            if box.name == "irot" and box.body:
                turns += box.body[0]
            elif box.name == "clap" and len(box.body) >= 16:
                width, per_width, height, per_height = struct.unpack_from(">4I", box.body)
                if per_width and per_height:
                    rows, columns = round(height / per_height), round(width / per_width)
                    shape = (columns, rows) if turns % 2 else (rows, columns)
        return shape

    @property
    def auxiliary_type(self) -> bytes:
        return self._property("auxC")[4:].partition(b"\0")[0]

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

    @property
    def primaries(self) -> int:
        """Their number in ITU-T H.273; 0 if the file does not say."""
        return int.from_bytes(self._property("colr", b"nclx")[:2])

    def icc(self) -> bytes:
        return self._property("colr", b"prof") or self._property("colr", b"rICC")

    def exif(self) -> bytes:
        item = self._item("Exif")
        return item[4 + int.from_bytes(item[:4]) :]

    def xmp(self) -> bytes:
        return self._item("mime", b"application/rdf+xml")

    def _property(self, name: str, label: bytes = b"") -> bytes:
        bodies = (bytes(box.body) for box in self._properties if box.name == name)
        return next((body[len(label) :] for body in bodies if body.startswith(label)), b"")

    def items(self) -> Iterator[Item]:
        listing, start = _located(self._meta, self._meta_at, "iinf")
        for entry in boxes(listing, 8 if any(listing[:1]) else 6):
            body = bytes(entry.body)
            kind = 10 if body[:1] == b"\3" else 8
            number, name = int.from_bytes(body[4 : kind - 2]), body[kind : kind + 4].decode("latin-1")
            yield Item(number, name, body[kind + 4 :], start + entry.end - len(body) + 3)

    def references(self) -> Iterator[Reference]:
        listing, start = _located(self._meta, self._meta_at, "iref")
        size = 4 if any(listing[:1]) else 2
        for box in boxes(listing, 4):
            fields = _Fields(box.body)
            source = fields.take(size)
            yield Reference(
                box.name, source, tuple(fields.take(size) for _ in fields.records(2)), start + box.start + 4
            )

    def showing(self, item: Item) -> bytes:
        """A copy of the file in which this item is the main picture, and uncropped if it is the base of that.

        The decoders offer little else, and this needs no box to change its size.
        """
        copy = bytearray(self._file)
        main, start = _located(self._meta, self._meta_at, "pitm", 4)
        copy[start : start + len(main)] = item.number.to_bytes(len(main))
        copy[item.flags_at] &= 0xFE
        for reference in self.references():
            if reference.source == item.number and reference.kind in ("thmb", "auxl"):
                copy[reference.kind_at : reference.kind_at + 4] = b"none"
        apertures = [bytes(box.body) for box in self._properties_of(self.base) if box.name == "clap"]
        for aperture in apertures[:1] if item.number == self.base else ():
            start = copy.index(b"clap" + aperture, self._meta_at) + 4
            copy[start : start + 32] = struct.pack(">8I", self.shape[1], 1, self.shape[0], 1, 0, 1, 0, 1)
        return bytes(copy)

    def _properties_of(self, wanted: int) -> Iterator[Chunk]:
        group = _child(self._meta, "iprp")
        listed = list(boxes(_child(group, "ipco")))
        fields = _Fields(_child(group, "ipma"))
        version, wide = fields.take(1), fields.take(3) & 1
        for _ in fields.records(4):
            item = fields.take(4 if version else 2)
            for _ in fields.records(1):
                index = fields.take(2) & 0x7FFF if wide else fields.take(1) & 0x7F
                if item == wanted and 0 < index <= len(listed):
                    yield listed[index - 1]

    def _item(self, kind: str, content_type: bytes = b"") -> bytes:
        """A gain map or a depth map has metadata of its own, which is passed over."""
        own = {self.primary, *self._chain}
        others = {each.source for each in self.references() if each.kind == "cdsc" and own.isdisjoint(each.targets)}
        matching = (item for item in self.items() if item.kind == kind and content_type in item.details)
        return next((self.content(item.number) for item in matching if item.number not in others), b"")

    def content(self, wanted: int) -> bytes:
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
