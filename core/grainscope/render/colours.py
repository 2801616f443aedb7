"""Layers and photos as 8-bit pictures. The window, the report and exported files all draw with these."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.layer import LayerSpec

LINKED_COLOUR = "#00c2d1"
EXAMINER_COLOUR = "#ffc400"
"""The examiner's own marks never look like the software's."""
_HALF_FLOATS = np.arange(2**16, dtype=np.uint16).view(np.float16)


@cache
def colour_table(name: str) -> NDArray[np.uint8]:
    """(256, 4) RGBA."""
    from matplotlib import colormaps

    return colormaps[name](np.linspace(0, 1, 256), bytes=True)


def colourise(values: NDArray[Any], spec: LayerSpec) -> NDArray[np.uint8]:
    """A layer's values as (rows, columns, 4) RGBA: transparent outside a mask, and where nothing was measured."""
    if spec.kind == "mask":
        table = np.array([(0, 0, 0, 0), (*bytes.fromhex(spec.colours[1:]), 255)], np.uint8)
        return table.take((values > 0).view(np.uint8), axis=0)
    found = levels(values, spec.limits)
    if spec.kind == "picture":
        picture = np.full((*values.shape[:2], 4), 255, np.uint8)
        picture[..., :3] = np.atleast_3d(found)
        return picture
    picture = colour_table(spec.colours).take(found, axis=0)
    picture[np.isnan(values), 3] = 0
    return picture


def levels(values: NDArray[Any], limits: tuple[float, float], top: int = 255) -> NDArray[np.uint8]:
    """Values as 0 at the lower limit to `top` at the upper one. NaN becomes 0."""
    if values.dtype == np.float16 and values.size > len(_HALF_FLOATS):  # Looking up is ten times quicker.
        return cv2.LUT(values.view(np.uint16), levels(_HALF_FLOATS, limits, top)).reshape(values.shape)
    low, high = limits
    scaled = (np.nan_to_num(values.astype(np.float32), nan=low).clip(low, high) - low) * (top / (high - low))
    return (scaled + 0.5).astype(np.uint8)


def indexed(values: NDArray[Any], spec: LayerSpec) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """A map or a mask as one index a place, and the (n, 4) RGBA palette, whose first entry is transparent."""
    if spec.kind == "mask":
        return (values > 0).view(np.uint8), colourise(np.array([[0, 1]]), spec)[0]
    palette = colourise(np.array([[np.nan, *np.linspace(*spec.limits, 255)]]), spec)[0]
    return (levels(values, spec.limits, 254) + 1) * ~np.isnan(values), palette


def eight_bit_rgb(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """A photo's (rows, columns, 1 or 3) pixels as contiguous 8-bit RGB, for showing."""
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
