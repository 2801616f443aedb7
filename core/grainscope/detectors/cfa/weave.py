"""Fine regular texture, such as cloth or distant brickwork. It beats with the mosaic, and mimics another pattern."""

import cv2
import numpy as np
from numpy import fft

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.regions import Region

SIDE = 32
PATCHES = 40
_DOWN, _ACROSS = np.abs(np.meshgrid(fft.fftfreq(SIDE), fft.fftfreq(SIDE), indexing="ij"))
_RINGS = np.round(np.hypot(_DOWN, _ACROSS) * SIDE / 2).astype(np.intp)
_FINE = (_RINGS >= 2) & (_RINGS <= 8) & (np.maximum(_DOWN, _ACROSS) < 0.46)
"""Without the mosaic's own frequencies."""
_WINDOW = np.outer(np.hanning(SIDE), np.hanning(SIDE))


def weave(photo: Photo, region: Region, grid: BlockMap) -> float:
    """How far the highest fine peak of the region's mean spectrum stands above its neighbours, as a logarithm."""
    core = region.grown(-2) if region.grown(-2).size else region
    cells = np.argwhere(core.cells) + [span.start for span in core.window]
    corners = cells[:: len(cells) // PATCHES + 1] * grid.cell + grid.origin + (grid.cell - SIDE) // 2
    luma = photo.shared(planes.luma)
    patches = np.array(
        [luma[top : top + SIDE, left : left + SIDE] for top, left in corners.clip(0, np.subtract(photo.shape, SIDE))],
        np.float32,
    )
    power = np.abs(fft.fft2((patches - patches.mean(axis=(1, 2), keepdims=True)) * _WINDOW)) ** 2
    spectrum = np.pad(np.log(power + 30).mean(axis=0).astype(np.float32), 2, mode="wrap")
    # A line through the origin is a straight edge; a peak stands above its neighbours in every direction.
    ridges = np.maximum.reduce(
        [cv2.morphologyEx(spectrum, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) for shape in ((1, 5), (5, 1))]
    )
    return float((spectrum - ridges)[2:-2, 2:-2][_FINE].max())
