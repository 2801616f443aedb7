"""The boxes and the image header of a JPEG XL file (ISO/IEC 18181). The decoder tells none of this."""

from collections.abc import Iterator
from typing import NamedTuple

from grainscope.photo.containers.chunks import Chunk
from grainscope.photo.containers.heif import boxes

CODESTREAM = b"\xff\x0a"
MAX_BOX_BYTES = 1 << 24
_HEADER_BYTES = 4096
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_SIDE = ((1, 9), (1, 13), (1, 18), (1, 30))
_ALPHA, _SPOT_COLOUR, _COLOUR_FILTER = 0, 2, 5


class JxlHeader(NamedTuple):
    rows: int
    columns: int
    orientation: int = 1
    bits: int = 8
    animated: bool = False
    extra_channels: tuple[int, ...] = ()
    """The type of each."""
    xyb: bool = True
    """Whether the colours are coded in the perceptual space, which is lossy."""

    @property
    def has_alpha(self) -> bool:
        return self.extra_channels[:1] == (_ALPHA,)


def jxl_boxes(data: bytes) -> Iterator[Chunk]:
    return iter(()) if data.startswith(CODESTREAM) else boxes(memoryview(data))


def jxl_box(data: bytes, name: str) -> bytes:
    """The first box of this name, which may be stored compressed."""
    for box in jxl_boxes(data):
        if box.name == name:
            return bytes(box.body)
        if box.name == "brob" and box.body[:4] == name.encode():
            from imagecodecs import brotli_decode

            try:
                return bytes(brotli_decode(box.body[4:], out=MAX_BOX_BYTES))
            except RuntimeError:
                break
    return b""


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        value, self._rest = self._rest & ((1 << count) - 1), self._rest >> count
        return value

    def choice(self, *options: tuple[int, int]) -> int:
        """The standard's U32: two bits choose an offset, and how many bits to add to it."""
        offset, count = options[self.take(2)]
        return offset + self.take(count)

    def size(self) -> tuple[int, int]:
        small = self.take(1)
        rows = 8 * (self.take(5) + 1) if small else self.choice(*_SIDE)
        if ratio := self.take(3):
            return rows, rows * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1]
        return rows, 8 * (self.take(5) + 1) if small else self.choice(*_SIDE)

    def depth(self) -> int:
        if not self.take(1):
            return self.choice((8, 0), (10, 0), (12, 0), (1, 6))
        bits = self.choice((32, 0), (16, 0), (24, 0), (1, 6))
        self.take(4)
        return bits


def read_jxl_header(data: bytes) -> JxlHeader:
    """`data` may be just the start of the file."""
    fields = _Bits(_start_of_codestream(data)[2:])
    rows, columns = fields.size()
    if fields.take(1):
        return JxlHeader(rows, columns)
    orientation, animated = _extra_fields(fields) if fields.take(1) else (1, False)
    bits = fields.depth()
    fields.take(1)
    channels = tuple(_extra_channel(fields) for _ in range(fields.choice((0, 0), (1, 0), (2, 4), (1, 12))))
    return JxlHeader(rows, columns, orientation, bits, animated, channels, bool(fields.take(1)))


def _start_of_codestream(data: bytes) -> bytes:
    if data.startswith(CODESTREAM):
        return data[:_HEADER_BYTES]
    stream, position = b"", 0
    while position + 8 <= len(data) and len(stream) < _HEADER_BYTES:
        length, name, body = int.from_bytes(data[position : position + 4]), data[position + 4 : position + 8], 8
        if length == 1:
            length, body = int.from_bytes(data[position + 8 : position + 16]), 16
        end = position + max(length, body) if length else len(data)
        if name in (b"jxlc", b"jxlp"):
            start = position + body + (4 if name == b"jxlp" else 0)
            stream += data[start : min(end, start + _HEADER_BYTES)]
        position = end
    if not stream.startswith(CODESTREAM):
        raise ValueError("no codestream")
    return stream


def _extra_fields(fields: _Bits) -> tuple[int, bool]:
    orientation = fields.take(3) + 1
    if fields.take(1):
        fields.size()
    if fields.take(1):  # The size of a preview.
        side = ((16, 0), (32, 0), (1, 5), (33, 9)) if fields.take(1) else ((1, 6), (65, 8), (321, 10), (1345, 12))
        fields.choice(*side)
        if not fields.take(3):
            fields.choice(*side)
    if animated := fields.take(1):
        fields.choice((100, 0), (1000, 0), (1, 10), (1, 30))
        fields.choice((1, 0), (1001, 0), (1, 8), (1, 10))
        fields.choice((0, 0), (0, 3), (0, 16), (0, 32))
        fields.take(1)
    return orientation, bool(animated)


def _extra_channel(fields: _Bits) -> int:
    if fields.take(1):
        return _ALPHA
    kind = fields.choice((0, 0), (1, 0), (2, 4), (18, 6))
    fields.depth()
    fields.choice((0, 0), (3, 0), (4, 0), (1, 3))
    fields.take(8 * fields.choice((0, 0), (0, 4), (16, 5), (48, 10)))
    fields.take({_ALPHA: 1, _SPOT_COLOUR: 64}.get(kind, 0))
    if kind == _COLOUR_FILTER:
        fields.choice((1, 0), (0, 2), (3, 4), (19, 8))
    return kind
