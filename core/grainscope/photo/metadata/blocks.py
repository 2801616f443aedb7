"""Where each format keeps its EXIF, XMP, IPTC, ICC profile and comments."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from grainscope.photo.containers import jpeg
from grainscope.photo.containers.chunks import first_body, png_chunks, webp_chunks
from grainscope.photo.containers.heif import Heif, boxes
from grainscope.photo.containers.jxl import jxl_box
from grainscope.photo.containers.tiff import Tiff, is_tiff
from grainscope.photo.containers.trailers import files_within
from grainscope.photo.exif import EXIF_LABEL
from grainscope.photo.formats import format_of
from grainscope.photo.metadata.tags import unlabelled_text

MAX_TEXT_BYTES = 1 << 24  # In all. A compressed PNG text can expand a thousandfold.
MAX_TEXTS = 200
_TIFF_XMP, _TIFF_IPTC, _TIFF_ICC = 700, 33723, 34675
_PHOTOSHOP_IPTC = 0x0404
_PHOTOSHOP_LABEL = b"Photoshop 3.0\0"
_XMP_LABEL = b"http://ns.adobe.com/xap/1.0/\0"
_XMP_START = re.compile(rb"http://ns.adobe.com/xap/1.0/.|XMP\0[^<]{0,40}")  # Some programs garble the label.
_CR3_METADATA = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CR3_DIRECTORIES = {"CMT2": "Photo", "CMT4": "GPS"}


@dataclass
class Blocks:
    """Each is empty if the file has none."""

    exif: bytes = b""
    """Laid out as a TIFF file."""
    xmp: list[bytes] = field(default_factory=list)
    """The packet, then its extension."""
    iptc: bytes = b""
    icc: bytes = b""
    texts: list[tuple[str, str]] = field(default_factory=list)
    """JPEG comments and PNG texts, each with its keyword."""
    exif_apart: dict[str, bytes] = field(default_factory=dict)
    """Directories of EXIF that are each laid out as a TIFF file of their own."""


def read_blocks(data: bytes) -> Blocks:
    match format_of(data):
        case "JPEG":
            return _of_jpeg(jpeg.read_header(data))
        case "PNG":
            return _of_png(data)
        case "WebP":
            exif, xmp, icc = (first_body(webp_chunks(data), name) for name in ("EXIF", "XMP", "ICCP"))
            return Blocks(exif.removeprefix(EXIF_LABEL), [xmp], icc=icc)
        case "HEIC" | "AVIF":
            layout = Heif(data)
            return Blocks(layout.exif().removeprefix(EXIF_LABEL), [layout.xmp()], icc=layout.icc())
        case "JPEG XL":
            exif = jxl_box(data, "Exif")
            return Blocks(exif[4 + int.from_bytes(exif[:4]) :].removeprefix(EXIF_LABEL), [jxl_box(data, "xml ")])
        case "JPEG 2000":
            labelled = {bytes(box.body[:16]): box.body[16:] for box in boxes(memoryview(data)) if box.name == "uuid"}
            exif, xmp = (bytes(labelled.get(label, b"")) for label in (b"JpgTiffExif->JP2", _XMP_UUID))
            return Blocks(exif.removeprefix(EXIF_LABEL), [xmp])
        case "TIFF" | "RAW":
            return _of_tiff_or_raw(data)
    return Blocks()


def _of_jpeg(header: jpeg.Header) -> Blocks:
    packets = [body[found.end() :] for body in header.payloads(jpeg.APP1, b"") if (found := _XMP_START.match(body))]
    return Blocks(
        header.exif(),
        [*packets, *_extended_xmp(header, b"".join(packets))],
        _iptc_in_resources(b"".join(header.payloads(jpeg.APP13, _PHOTOSHOP_LABEL))),
        b"".join(part[2:] for part in sorted(header.payloads(jpeg.APP2, b"ICC_PROFILE\0"))),
        [("Comment", unlabelled_text(body)) for body in header.payloads(jpeg.COM, b"")[:MAX_TEXTS]],
    )


def _extended_xmp(header: jpeg.Header, standard: bytes) -> Iterator[bytes]:
    """Each part starts with its packet's digest, that packet's length and its own offset (XMP part 3, 1.1.3.1)."""
    parts = sorted(set(header.payloads(jpeg.APP1, b"http://ns.adobe.com/xmp/extension/\0")))
    digests = dict.fromkeys(part[:32] for part in parts)
    for digest in [each for each in digests if each in standard]:
        yield b"".join(part[40:] for part in parts if part.startswith(digest))


def _iptc_in_resources(block: bytes) -> bytes:
    return dict(jpeg.photoshop_resources(block.removeprefix(_PHOTOSHOP_LABEL))).get(_PHOTOSHOP_IPTC, b"")


def _of_png(data: bytes) -> Blocks:
    blocks = Blocks(first_body(png_chunks(data), "eXIf").removeprefix(EXIF_LABEL))
    for keyword, body in islice(_png_texts(data), MAX_TEXTS):
        if keyword == "iCCP":
            blocks.icc = body
        elif keyword == "XML:com.adobe.xmp":
            blocks.xmp.append(body)
        elif keyword.startswith("Raw profile type "):
            _take_raw_profile(blocks, keyword.rpartition(" ")[2].lower(), body)
        else:
            blocks.texts.append((keyword, unlabelled_text(body)))
    return blocks


def _png_texts(data: bytes) -> Iterator[tuple[str, bytes]]:
    allowance = MAX_TEXT_BYTES
    for chunk in png_chunks(data):
        if chunk.name in ("tEXt", "zTXt", "iTXt", "iCCP") and allowance > 0:
            keyword, _, body = bytes(chunk.body).partition(b"\0")
            if chunk.name == "iTXt":
                compressed, body = body[:1] == b"\1", body[2:].split(b"\0", 2)[-1]
            else:
                compressed = chunk.name != "tEXt"
                body = body[1:] if compressed else body
            with suppress(zlib.error):
                body = zlib.decompressobj().decompress(body, allowance) if compressed else body
                allowance -= len(body)
                yield "iCCP" if chunk.name == "iCCP" else keyword.decode("latin-1"), body


def _take_raw_profile(blocks: Blocks, kind: str, text: bytes) -> None:
    """ImageMagick, GIMP and Exiv2 write a name, a length, and then a JPEG's block in hexadecimal."""
    head = re.match(rb"\s*\D.*?\s+\d+\s+", text[:200])
    digits = re.sub(rb"[^0-9a-fA-F]", b"", text[head.end() :]).decode() if head else ""
    block = bytes.fromhex(digits[: len(digits) // 2 * 2])
    if kind == "xmp" or block.startswith(_XMP_LABEL):
        blocks.xmp.append(block.removeprefix(_XMP_LABEL))
    elif kind in ("exif", "app1"):
        blocks.exif = blocks.exif or block.removeprefix(EXIF_LABEL)
    elif kind in ("iptc", "8bim"):
        blocks.iptc = blocks.iptc or (block if block.startswith(b"\x1c") else _iptc_in_resources(block))
    elif kind in ("icc", "icm"):
        blocks.icc = blocks.icc or block


def _of_tiff_or_raw(data: bytes) -> Blocks:
    if data[6:14] == b"HEAPCCDR":
        return Blocks()
    if is_tiff(data):
        return _of_tiff(data)
    if data[4:8] == b"ftyp":
        return _of_cr3(data)
    if data.startswith(b"\0MRM"):
        start = data.find(b"\0TTW", 8, 8 + int.from_bytes(data[4:8])) + 8
        return Blocks(data[start : start + int.from_bytes(data[start - 4 : start])] if start > 8 else b"")
    # Fujifilm and Sigma keep the camera's EXIF in the JPEG preview.
    previews = (_of_jpeg(jpeg.read_header(data[start:end])) for start, end, _ in files_within(data, 8, len(data)))
    return next((blocks for blocks in previews if blocks.exif), Blocks())


def _of_tiff(data: bytes) -> Blocks:
    tiff = Tiff(data)
    main = tiff.directory(tiff.first)
    xmp, iptc, icc = (main.values.get(tag, b"") for tag in (_TIFF_XMP, _TIFF_IPTC, _TIFF_ICC))
    if isinstance(iptc, tuple):  # Photoshop declares its bytes as 32-bit numbers.
        iptc = data[main.starts[_TIFF_IPTC] : main.starts[_TIFF_IPTC] + 4 * len(iptc)]
    xmp, iptc, icc = (bytes(each) if isinstance(each, bytes) else b"" for each in (xmp, iptc, icc))
    return Blocks(data, [xmp], iptc, icc)


def _of_cr3(data: bytes) -> Blocks:
    blocks = Blocks()
    for top in boxes(memoryview(data)):
        if top.name == "uuid" and top.body[:16] == _XMP_UUID:
            blocks.xmp.append(bytes(top.body[16:]))
        for group in boxes(top.body) if top.name == "moov" else ():
            for box in boxes(group.body, 16) if group.body[:16] == _CR3_METADATA else ():
                if box.name == "CMT1":
                    blocks.exif = bytes(box.body)
                elif box.name in _CR3_DIRECTORIES:
                    blocks.exif_apart[_CR3_DIRECTORIES[box.name]] = bytes(box.body)
    return blocks
