"""Small upright pictures of photos."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import upright
from grainscope.photo.containers.jpeg import read_header
from grainscope.photo.exif import exif_orientation
from grainscope.photo.formats import format_of, refuse_oversized
from grainscope.photo.model import Photo
from grainscope.photo.reading import decode_photo, read_file


def thumbnail(source: Photo | Path | str | bytes, side: int = 256) -> NDArray[np.uint8]:
    """Upright 8-bit RGB, at most `side` pixels each way, made from the photo itself and never from an embedded one.

    A JPEG file is decoded at a fraction of its size. Raises `UnreadablePhoto`.
    """
    pixels, orientation = reduced(source, side)
    return np.ascontiguousarray(upright(pixels, orientation))


def reduced(source: Photo | Path | str | bytes, side: int) -> tuple[NDArray[np.uint8], int]:
    """The same as stored, with its orientation."""
    if not isinstance(source, Photo):
        data = source if isinstance(source, bytes) else read_file(source)
        source = _scaled_jpeg(data, side) or decode_photo(data)
    return _shrink(source.pixels, side), source.orientation


def _scaled_jpeg(data: bytes, side: int) -> Photo | None:
    if format_of(data) != "JPEG":
        return None
    import simplejpeg

    header = read_header(data)
    refuse_oversized(header.rows, header.columns)
    if header.colour_model == "CMYK":
        return None
    rows, columns = (side, 1) if header.rows > header.columns else (1, side)
    try:
        pixels = simplejpeg.decode_jpeg(data, min_height=rows, min_width=columns)
    except ValueError:
        return None
    return Photo(pixels, orientation=exif_orientation(header.exif()))


def _shrink(pixels: NDArray[Any], side: int) -> NDArray[np.uint8]:
    import cv2
    from PIL import Image

    scale = min(1.0, side / max(pixels.shape[:2]))
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    while 4 * scale <= 1 and pixels.flags.c_contiguous and not (pixels.shape[0] % 2 or pixels.shape[1] % 2):
        half = pixels.shape[0] // 2, pixels.shape[1] // 2
        pixels, scale = cv2.resize(pixels, half[::-1], interpolation=cv2.INTER_AREA).reshape(*half, -1), 2 * scale
    step = max(1, int(1 / (4 * scale)))  # Sixteen samples for each small pixel are enough against aliasing.
    sampled = pixels[step // 2 :: step, step // 2 :: step] if min(pixels.shape[:2]) > step else pixels
    levels = (sampled >> 8).astype(np.uint8) if sampled.dtype == np.uint16 else sampled
    image = Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)
    return np.asarray(image.resize(size, Image.Resampling.HAMMING).convert("RGB"))
