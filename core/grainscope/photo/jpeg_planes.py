"""A JPEG's own planes, before any colour conversion."""

import numpy as np
from numpy.typing import NDArray

from grainscope.photo.containers.jpeg import read_header
from grainscope.photo.model import Photo


def stored_luma(photo: Photo) -> NDArray[np.uint8] | None:
    """The decoded Y plane of an 8-bit YCbCr or grey JPEG, (rows, columns) as stored; None for any other photo.

    Unlike luminance computed from RGB, it is free of the rounding and clipping of the colour conversion.
    """
    if photo.jpeg is None or photo.bit_depth != 8:
        return None
    if photo.jpeg.colour_model == "grey":
        return photo.pixels[..., 0]
    if photo.jpeg.colour_model != "YCbCr" or not photo.data:
        return None
    from grainscope.photo.decoders.jpeg import decode_samples

    return decode_samples(photo.data, read_header(photo.data), "GRAY")[0][..., 0]
