"""The units and headers of H.264 and HEVC streams (ITU-T H.264 7.3 and annex B; ISO/IEC 14496-15)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

CODECS = ("h264", "hevc")
_START_CODE = re.compile(b"\0\0\x01")
_HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
_SEQUENCE_PARAMETERS = 7


class Bits:
    """A unit's fields, one after another. Past the end they are 0."""

    def __init__(self, unit: bytes) -> None:
        data = unit.replace(b"\0\0\x03", b"\0\0")
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def take(self, count: int = 1) -> int:
        self._left -= count
        return self._value >> self._left & (1 << count) - 1 if self._left >= 0 else 0

    def golomb(self) -> int:
        zeros = next((count for count in range(32) if self.take()), 0)
        return (1 << zeros) - 1 + self.take(zeros)

    def signed(self) -> int:
        code = self.golomb()
        return (code + 1) // 2 if code % 2 else -code // 2


class Sequence(NamedTuple):
    """What an H.264 encoder chose for a whole stream."""

    profile: int
    constraints: int
    frame_number_bits: int
    order_type: int
    order_bits: int
    references: int
    has_fields: bool


class Stream:
    """How one stream's packets are cut into units: by lengths in MP4 and Matroska, elsewhere by start codes."""

    def __init__(self, codec: str, extradata: bytes | None) -> None:
        self.codec, extradata = codec, extradata or b""
        at = 4 if codec == "h264" else 21
        self._length_bytes = (extradata[at] & 3) + 1 if extradata[:1] == b"\1" and len(extradata) > at else 0
        self.sequence: Sequence | None = None
        if codec == "h264":
            sets = [extradata[8 : 8 + int.from_bytes(extradata[6:8])]] if self._length_bytes else self.units(extradata)
            first = next((each for each in sets if each and each[0] & 31 == _SEQUENCE_PARAMETERS), None)
            self.sequence = _sequence(Bits(first[1:512])) if first else None

    def units(self, data: bytes) -> Iterator[bytes]:
        """Cut a packet into its units, without the zeros that may pad them. Other codecs' packets are one unit."""
        if self.codec not in CODECS:
            yield data
        elif self._length_bytes:
            end = 0
            while (start := end + self._length_bytes) < len(data) and (length := int.from_bytes(data[end:start])):
                yield data[start : (end := start + length)].rstrip(b"\0")
        else:
            yield from (each.rstrip(b"\0") for each in _START_CODE.split(data)[1:])

    def slices(self, data: bytes) -> list[bytes]:
        """List the units that hold the picture itself. A change of container leaves these as they are."""
        if self.codec == "h264":
            return [each for each in self.units(data) if each and 1 <= each[0] & 31 <= 5]
        return [each for each in self.units(data) if each and (self.codec != "hevc" or each[0] >> 1 < 32)]

    def lengthened(self, data: bytes) -> bytes:
        """Put more bytes behind each slice of a packet. Only a slice that is damaged reads on into them."""
        slices = self.slices(data)
        units = (each + b"\xa5" * 64 * (each in slices) for each in self.units(data))
        size = self._length_bytes
        return b"".join((len(each).to_bytes(size) if size else b"\0\0\1") + each for each in units)

    def is_blanked(self, data: bytes) -> bool:
        """Tell whether a slice holds a run of zeros, which no encoder may write and a lost sector leaves."""
        return self.codec in CODECS and bytes(8) in data and any(bytes(8) in each for each in self.slices(data))

    def field(self, data: bytes) -> tuple[int, int] | None:
        """Give the frame number and parity of a packet that starts with one field of an interlaced frame."""
        if not (self.sequence and self.sequence.has_fields and (slices := self.slices(data[:16384]))):
            return None
        bits = Bits(slices[0][1:24])
        for _ in range(3):
            bits.golomb()
        number = bits.take(self.sequence.frame_number_bits)
        return (number, bits.take()) if bits.take() else None


def _sequence(bits: Bits) -> Sequence:
    profile, constraints, _, _ = bits.take(8), bits.take(8), bits.take(8), bits.golomb()
    if profile in _HIGH_PROFILES:
        full_chroma = bits.golomb() == 3
        bits.take(full_chroma), bits.golomb(), bits.golomb(), bits.take()
        for table in range((12 if full_chroma else 8) * bits.take()):
            scale = 8 * bits.take()
            for _ in range(16 if table < 6 else 64):
                scale = scale and (scale + bits.signed()) % 256
    number_bits, order_type = min(bits.golomb(), 12) + 4, bits.golomb()
    order_bits = bits.golomb() + 4 if order_type == 0 else 0
    if order_type == 1:
        bits.take(), bits.golomb(), bits.golomb()
        for _ in range(min(bits.golomb(), 255)):
            bits.golomb()
    references = bits.golomb()
    bits.take(), bits.golomb(), bits.golomb()
    return Sequence(profile, constraints, number_bits, order_type, order_bits, references, not bits.take())
