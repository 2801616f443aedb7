"""The bitmaps among the drawing commands of a Windows metafile (MS-EMF, MS-EMFPLUS and MS-WMF)."""

import io
import struct
from collections.abc import Iterator

from PIL import Image
from PIL.BmpImagePlugin import DibImageFile

from grainscope.intake.containers.carving import carve_part
from grainscope.intake.containers.member import Member, Opened, as_png, expect_pixels, whole
from grainscope.intake.left_out import Reason, Refused

_EMF_BITMAP_FIELDS = {76: 84, 77: 84, 78: 84, 79: 96, 80: 48, 81: 48, 114: 84, 116: 84}
"""For each record that draws a bitmap, where it gives the place and size of the bitmap's header and of its bits."""
_EMF_COMMENT, _EMF_END = 70, 14
_WMF_BITMAPS = {0x0940: 22, 0x0B41: 26, 0x0D33: 24, 0x0F43: 28}
"""For each record that draws a bitmap, where that starts."""
_WMF_DEVICE_BITMAPS, _WMF_ESCAPE = (0x0922, 0x0B23), 0x0626
_PLACEABLE, _PLACEABLE_BYTES, _WMF_HEADER_BYTES = b"\xd7\xcd\xc6\x9a", 22, 18
_WHOLE_FILES = {4: ".jpg", 5: ".png"}
"""By a bitmap's compression."""
_PLUS_OBJECT, _PLUS_IMAGE, _PLUS_CONTINUES, _PLUS_METAFILE = 0x4008, 5, 0x8000, 2
_PLUS_LAYOUTS = {0x21808: "BGR", 0x22009: "BGRX", 0x26200A: "BGRX", 0xE200B: "BGRX"}
_REBUILT = {"rebuilt": "a bitmap stored in a metafile"}
_CUT_OFF = "It is cut off. The pictures before the cut are taken."


def members(opened: Opened) -> Iterator[Member]:
    return (_emf if opened.format == "EMF" else _wmf)(opened, whole(opened))


def _emf(opened: Opened, data: bytes) -> Iterator[Member]:
    at, kind, plus, comments = 0, 0, [], []
    while kind != _EMF_END and at + 8 <= len(data):
        opened.pulse()
        kind, size = struct.unpack_from("<II", data, at)
        if not 8 <= size <= len(data) - at:
            kind = 0
            break
        record = data[at : at + size]
        if kind in _EMF_BITMAP_FIELDS:
            header, header_size, bits, bits_size = struct.unpack_from("<4I", record, _EMF_BITMAP_FIELDS[kind])
            if bits_size:
                yield _bitmap(opened, at, record[header : header + header_size] + record[bits : bits + bits_size])
        elif kind == _EMF_COMMENT and record[12:16] == b"EMF+":
            plus.append(record[16 : 12 + int.from_bytes(record[8:12], "little")])
        elif kind == _EMF_COMMENT:
            comments.append(record[12:])
        at += size
    for number, image in enumerate(_plus_images(b"".join(plus)), 1):
        yield _plus_image(opened, f"image {number}", image)
    yield from carve_part(opened, "comments", comments)
    if kind != _EMF_END:
        raise Refused(Reason.DAMAGED, _CUT_OFF)


def _plus_images(records: bytes) -> Iterator[bytes]:
    """A large object is spread over records, each of which gives its whole size first."""
    at, image = 0, bytearray()
    while at + 12 <= len(records):
        kind, flags, size, length = struct.unpack_from("<HHII", records, at)
        body, at = records[at + 12 : at + 12 + length], at + max(12, size)
        if kind == _PLUS_OBJECT and flags >> 8 & 0x7F == _PLUS_IMAGE:
            total = int.from_bytes(body[:4], "little") if flags & _PLUS_CONTINUES else 0
            image += body[4:] if total else body
            if len(image) >= total:
                yield bytes(image[: total or None])
                image.clear()


def _plus_image(opened: Opened, name: str, image: bytes) -> Member:
    kind, width, height, stride, layout, is_file = struct.unpack_from("<4x6I", image)
    if kind == _PLUS_METAFILE:
        return Member(name, [image[16:]], structural=True)
    if is_file:
        data = image[28:]
        for ending, suffix in ((b"\xff\xd9", ".jpg"), (b"IEND\xaeB`\x82", ".png")):
            if (end := data.rfind(ending, -len(ending) - 3)) >= 0:  # The object is padded to a multiple of 4 bytes.
                return Member(name + suffix, [data[: end + len(ending)]])
        return Member(name, [data])

    def rebuilt() -> Iterator[bytes]:
        if layout not in _PLUS_LAYOUTS:
            raise Refused(Reason.UNSUPPORTED, "The picture's colours are not read here.")
        expect_pixels(opened, width * height)
        yield as_png(Image.frombytes("RGB", (width, height), image[28:], "raw", _PLUS_LAYOUTS[layout], stride))

    return Member(f"{name}.png", rebuilt(), facts=_REBUILT)


def _wmf(opened: Opened, data: bytes) -> Iterator[Member]:
    at = _WMF_HEADER_BYTES + _PLACEABLE_BYTES * data.startswith(_PLACEABLE)
    enhanced, comments = [], []
    while at + 6 <= len(data):
        opened.pulse()
        words, kind = struct.unpack_from("<IH", data, at)
        if not kind or not 3 <= words <= (len(data) - at) // 2:
            break
        record = data[at : at + 2 * words]
        has_bitmap = words != (kind >> 8) + 3
        if kind in _WMF_BITMAPS and has_bitmap:
            yield _bitmap(opened, at, record[_WMF_BITMAPS[kind] :])
        elif kind in _WMF_DEVICE_BITMAPS and has_bitmap:
            yield Member(f"offset {at}", refused=Refused(Reason.UNSUPPORTED, "It is a bitmap in a device's format."))
        elif kind == _WMF_ESCAPE and record[10:14] == b"WMFC":
            enhanced.append(record[44 : 44 + int.from_bytes(record[32:36], "little")])
        elif kind == _WMF_ESCAPE:
            comments.append(record[10:])
        at += len(record)
    if enhanced:
        yield Member("enhanced.emf", enhanced, structural=True)
    yield from carve_part(opened, "comments", comments)
    if data[at + 4 : at + 6] != b"\0\0":
        raise Refused(Reason.DAMAGED, _CUT_OFF)


def _bitmap(opened: Opened, offset: int, bitmap: bytes) -> Member:
    """From a device-independent bitmap: its header, any palette, and its bits."""
    header_size, compression, size = struct.unpack_from("<I12xII", bitmap.ljust(24))
    if header_size >= 40 and compression in _WHOLE_FILES:
        return Member(f"offset {offset}{_WHOLE_FILES[compression]}", [bitmap[header_size:][: size or None]])

    def rebuilt() -> Iterator[bytes]:
        with DibImageFile(io.BytesIO(bitmap)) as picture:
            expect_pixels(opened, picture.width * picture.height)
            yield as_png(picture)

    return Member(f"offset {offset}.png", rebuilt(), facts=_REBUILT)
