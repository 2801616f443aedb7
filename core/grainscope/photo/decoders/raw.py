"""Camera RAW, developed by LibRaw in one fixed way."""

import io

import numpy as np
import rawpy

from grainscope.photo.formats import UnreadablePhoto, refuse_oversized
from grainscope.photo.model import Photo

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
DEVELOPED = (
    "This is a RAW file, which Grainscope developed itself (camera white balance, no brightening). "
    "Any colour-filter pattern comes from that development, and says nothing about the file's past."
)
STRETCHED = "The sensor's pixels are not square, so the development stretched the picture."


def sensor_shape(data: bytes) -> tuple[int, int] | None:
    """None if LibRaw finds no sensor data."""
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            return raw.sizes.raw_height, raw.sizes.raw_width
    except rawpy.LibRawError:
        return None


def decode(data: bytes) -> Photo:
    try:
        return _develop(data)
    except rawpy.LibRawError as error:
        raise UnreadablePhoto("The RAW file is damaged, cut off or from a camera that LibRaw does not know.") from error


def _develop(data: bytes) -> Photo:
    with rawpy.RawPy() as raw:
        raw.open_buffer(io.BytesIO(data))
        sizes = raw.sizes
        refuse_oversized(sizes.raw_height, sizes.raw_width)
        raw.unpack()
        bits = min(16, int(raw.white_level).bit_length())
        pixels = raw.postprocess(output_bps=16, no_auto_bright=True, use_camera_wb=True, user_flip=0)
    return Photo(
        np.ascontiguousarray(np.atleast_3d(pixels)),
        bit_depth=bits,
        orientation=_ORIENTATION_OF_FLIP[sizes.flip & 7],
        format="RAW",
        remarks=(DEVELOPED,) if sizes.pixel_aspect == 1 else (DEVELOPED, STRETCHED),
    )
