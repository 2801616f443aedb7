"""WebP, GIF and BMP: 8-bit formats that Pillow reads as they are stored."""

import io

import numpy as np
from PIL import Image

from grainscope.photo.containers.chunks import riff_chunks, webp_chunks
from grainscope.photo.decoders.samples import frame_remarks, from_samples
from grainscope.photo.exif import exif_orientation
from grainscope.photo.formats import MAX_PIXELS, require_format
from grainscope.photo.model import Photo

_FRAME_HEADER_BYTES = 16

Image.MAX_IMAGE_PIXELS = MAX_PIXELS


def decode(data: bytes) -> Photo:
    name = require_format(data)
    with Image.open(io.BytesIO(data), formats=[name]) as image:
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
        return from_samples(
            np.asarray(image if image.mode == mode else image.convert(mode)),
            bit_depth=1 if image.mode == "1" else 8,
            orientation=exif_orientation(image.info.get("exif", b"")),
            format=name,
            lossy=name == "GIF" or (name == "WebP" and _webp_is_lossy(data)),  # A GIF keeps 256 colours at most.
            remarks=frame_remarks(getattr(image, "n_frames", 1)),
        )


def _webp_is_lossy(data: bytes) -> bool:
    for chunk in webp_chunks(data):
        for part in riff_chunks(chunk.body, _FRAME_HEADER_BYTES) if chunk.name == "ANMF" else [chunk]:
            if part.name in ("VP8", "VP8L"):
                return part.name == "VP8"
    return True
