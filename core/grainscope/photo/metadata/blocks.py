"""Where each format keeps its EXIF, XMP, IPTC, ICC profile and comments."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from grainscope.photo.containers import jpeg
from grainscope.photo.containers.chunks import first_body, png_chunks, webp_chunks
from grainscope.photo.containers.heif import Heif
from grainscope.photo.formats import format_of

MAX_TEXT_BYTES = 1 << 22  # A compressed PNG text can expand a thousandfold.
MAX_TEXTS = 50
_TIFF_XMP, _TIFF_IPTC, _TIFF_ICC = 700, 33723, 34675
_PHOTOSHOP_IPTC = 0x0404


@dataclass
class Blocks:
    """Each is empty if the file has none."""

    exif: bytes = b""
    """Laid out as a TIFF file."""
    xmp: bytes = b""
    iptc: bytes = b""
    icc: bytes = b""
    texts: list[tuple[str, str]] = field(default_factory=list)
    """JPEG comments and PNG texts, each with its keyword."""


def read_blocks(data: bytes) -> Blocks:
    match format_of(data):
        case "JPEG":
            return _of_jpeg(jpeg.read_header(data))
        case "PNG":
            return _of_png(data)
        case "WebP":
            exif, xmp, icc = (first_body(webp_chunks(data), name) for name in ("EXIF", "XMP", "ICCP"))
            return Blocks(exif.removeprefix(b"Exif\0\0"), xmp, icc=icc)
        case "HEIC" | "AVIF":
            layout = Heif(data)
            return Blocks(layout.exif(), layout.xmp(), icc=layout.icc())
        case "TIFF" | "RAW" if data[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
            return _of_tiff(data)
        case "RAW":
            return _of_raw_preview(data)
    return Blocks()


def _of_jpeg(header: jpeg.Header) -> Blocks:
    return Blocks(
        header.exif(),
        next(iter(header.payloads(jpeg.APP1, b"http://ns.adobe.com/xap/1.0/\0")), b""),
        dict(_photoshop_resources(b"".join(header.payloads(jpeg.APP13, b"Photoshop 3.0\0")))).get(_PHOTOSHOP_IPTC, b""),
        b"".join(part[2:] for part in sorted(header.payloads(jpeg.APP2, b"ICC_PROFILE\0"))),
        [("Comment", body.decode(errors="replace")) for body in header.payloads(jpeg.COM, b"")[:MAX_TEXTS]],
    )


def _photoshop_resources(block: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while block[position : position + 4] == b"8BIM" and position + 12 <= len(block):
        number, name_length = struct.unpack_from(">HB", block, position + 4)
        start = position + 10 + (name_length + 2) // 2 * 2
        length = int.from_bytes(block[start - 4 : start])
        yield number, block[start : start + length]
        position = start + length + length % 2


def _of_png(data: bytes) -> Blocks:
    blocks = Blocks(first_body(png_chunks(data), "eXIf").removeprefix(b"Exif\0\0"))
    for chunk in islice(
        (each for each in png_chunks(data) if each.name in ("tEXt", "zTXt", "iTXt", "iCCP")), MAX_TEXTS
    ):
        keyword, _, body = bytes(chunk.body).partition(b"\0")
        if chunk.name == "iTXt":
            compressed, body = body[:1] == b"\1", body[2:].split(b"\0", 2)[-1]
        else:
            compressed = chunk.name != "tEXt"
            body = body[1:] if compressed else body
        with suppress(zlib.error):
            body = zlib.decompressobj().decompress(body, MAX_TEXT_BYTES) if compressed else body
            if chunk.name == "iCCP":
                blocks.icc = body
            elif keyword == b"XML:com.adobe.xmp":
                blocks.xmp = body
            else:
                text = body.decode("utf-8" if chunk.name == "iTXt" else "latin-1", errors="replace")
                blocks.texts.append((keyword.decode("latin-1"), text))
    return blocks


def _of_tiff(data: bytes) -> Blocks:
    from tifffile import TiffFile

    blocks = Blocks(data)
    with suppress(Exception), TiffFile(io.BytesIO(data)) as file:  # The EXIF reader reports a broken directory.
        tags = [file.pages.first.tags.get(number) for number in (_TIFF_XMP, _TIFF_IPTC, _TIFF_ICC)]
        blocks.xmp, blocks.iptc, blocks.icc = (
            data[tag.valueoffset : tag.valueoffset + tag.valuebytecount] if tag else b"" for tag in tags
        )
    return blocks


def _of_raw_preview(data: bytes) -> Blocks:
    """A RAW file of a maker's own layout has a JPEG preview, which carries the EXIF, or to which LibRaw adds it."""
    import rawpy

    with suppress(rawpy.LibRawError), rawpy.RawPy() as raw:
        raw.open_buffer(io.BytesIO(data))
        preview = raw.extract_thumb()
        if preview.format == rawpy.ThumbFormat.JPEG:
            return _of_jpeg(jpeg.read_header(preview.data))
    return Blocks()
