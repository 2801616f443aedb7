"""PNG, through libpng: Pillow would cut 16-bit colour to 8 bits."""

import logging

from imagecodecs import png_decode

from grainscope.photo.containers.chunks import first_body, png_chunks
from grainscope.photo.decoders.samples import frame_remarks, from_samples
from grainscope.photo.exif import exif_orientation
from grainscope.photo.model import Photo

_PALETTE = 3

logging.getLogger("imagecodecs").setLevel(logging.ERROR)  # libpng warns of every interlaced file and odd profile.


def decode(data: bytes) -> Photo:
    samples = png_decode(data)
    bits, colour_type = data[24:26]
    return from_samples(
        samples,
        bit_depth=8 if colour_type == _PALETTE else bits,
        orientation=exif_orientation(first_body(png_chunks(data), "eXIf")),
        format="PNG",
        remarks=frame_remarks(int.from_bytes(first_body(png_chunks(data), "acTL")[:4])),
    )
