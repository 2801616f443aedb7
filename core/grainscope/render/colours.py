"""Layers and photos as 8-bit pictures. The window, the report and exported files all draw with these."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.model.layer import LayerSpec

LINKED_COLOUR = "#00c2d1"
EXAMINER_COLOUR = "#ffc400"
"""The examiner's own marks never look like the software's."""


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
    low, high = spec.limits
    scaled = (values.astype(np.float32) - low) * (255 / (high - low))
    levels = (np.nan_to_num(scaled).clip(0, 255) + 0.5).astype(np.uint8)
    if spec.kind == "picture":
        picture = np.full((*values.shape[:2], 4), 255, np.uint8)
        picture[..., :3] = np.atleast_3d(levels)
        return picture
    picture = colour_table(spec.colours).take(levels, axis=0)
    picture[np.isnan(scaled), 3] = 0
    return picture


def eight_bit_rgb(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """A photo's (rows, columns, 1 or 3) pixels as contiguous 8-bit RGB, for showing."""
    if pixels.dtype == np.uint16:
        pixels = (pixels >> 8).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
