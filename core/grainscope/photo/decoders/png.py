"""PNG, through libpng: Pillow would cut 16-bit colour to 8 bits."""

import logging
import zlib
from dataclasses import replace

import numpy as np
from imagecodecs import png_decode
from numpy.typing import NDArray

from grainscope.photo.containers.chunks import first_body, png_chunks, png_file
from grainscope.photo.decoders.samples import frame_remarks, from_samples
from grainscope.photo.decoders.scaling import from_sixteen_bits
from grainscope.photo.exif import exif_orientation
from grainscope.photo.model import Photo

_PALETTE = 3

logging.getLogger("imagecodecs").setLevel(logging.ERROR)  # libpng warns of every interlaced file and odd profile.


def decode(data: bytes) -> Photo:
    header = first_body(png_chunks(data), "IHDR")
    samples = _decode_cgbi(data, header) if data[12:16] == b"CgBI" else png_decode(data)
    bits, colour_type = header[8:10]
    photo = from_samples(
        samples,
        bit_depth=8 if colour_type == _PALETTE else bits,
        orientation=exif_orientation(first_body(png_chunks(data), "eXIf")),
        format="PNG",
        remarks=frame_remarks(int.from_bytes(first_body(png_chunks(data), "acTL")[:4])),
    )
    if bits < 16:
        return photo
    pixels, remarks = from_sixteen_bits(photo.pixels)
    return replace(photo, pixels=pixels, remarks=(*remarks, *photo.remarks))


def _decode_cgbi(data: bytes, header: bytes) -> NDArray[np.uint8]:
    """Apple's variant has no zlib wrapper, puts blue first, and multiplies the colours by their opacity."""
    columns, rows = int.from_bytes(header[:4]), int.from_bytes(header[4:8])
    coded = b"".join(chunk.body for chunk in png_chunks(data) if chunk.name == "IDAT")
    lines = zlib.decompressobj(-zlib.MAX_WBITS).decompress(coded, (8 * columns + 8) * (rows + 8))
    samples = png_decode(png_file(header, lines))
    colours, opacity = samples[..., 2::-1], samples[..., 3:].astype(np.uint32)
    if opacity.size:
        colours = np.minimum(255, (colours * np.uint32(255) + opacity // 2) // np.maximum(opacity, 1))
    return np.dstack([colours, opacity]).astype(np.uint8)
