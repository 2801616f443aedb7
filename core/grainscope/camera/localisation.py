"""Where a matching fingerprint is missing (after Chen, Fridrich, Goljan and Lukáš 2008).

Dark and detailed areas carry less of a fingerprint, so a place is mapped only if places like it, elsewhere in the same
photo, show the fingerprint well.
"""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.noise import Noise, Plane
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.photo import Photo

MISSING = LayerSpec(
    "camera-missing",
    "Fingerprint missing",
    "0 where the fingerprint is clearly there, 1 where the noise fits it no better than chance. Clear where the photo "
    "is too dark, bright or detailed to tell. It is no finding: compression and noise reduction also remove it.",
    "score",
    colours="inferno",
)
CELL = 16
PRESENT_SIGNAL = 3.0
"""A window that stands this many deviations above chance carries the fingerprint, whatever was expected of it."""
WANTED_SIGNAL = 8.0
"""The window is made so large that a typical intact one stands this many deviations above chance."""
NEEDED_SIGNAL = 5.5
"""Where less is expected, an intact window would too often look empty."""
SMALLEST_WINDOW, LARGEST_WINDOW = 3, 33  # In cells. Half a thousand pixels is too coarse to be called a place.
SMOOTHEST_SHARE = 0.25
"""The smoothest cells are not learnt from, or a retouched patch would teach that smooth places never carry it."""
MIN_MAPPED_SHARE = 0.05

Cells = NDArray[np.float64]


def missing_layer(photo: Photo, noise: Noise, evidence: Plane, pattern: Plane, pce: float) -> Layer | None:
    """`pattern` is the fingerprint laid under the photo as stored. None if the match is too weak to map."""
    products = evidence * pattern
    sums, squares = _cells(products), _cells(np.square(products))
    side = int(np.clip(WANTED_SIGNAL * np.sqrt(sums.size / pce), SMALLEST_WINDOW, LARGEST_WINDOW)) | 1

    def window(cells: Cells) -> Cells:
        return cv2.boxFilter(cells, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)

    # Neighbouring pixels are not independent; the whole photo's PCE tells by how much.
    spread = np.sqrt(window(squares).clip(0) * sums.sum() ** 2 / (squares.sum() * pce))
    observed = window(sums)
    lit = _cells((noise.intensity > 0) & (pattern != 0)) > 0.5
    if not lit.any():
        return None
    first_guess = window(_expected(sums, squares, noise, lit))
    plainly_empty = first_guess - observed > PRESENT_SIGNAL * spread
    usable = lit & (window(_expected(sums, squares, noise, lit & ~plainly_empty)) > NEEDED_SIGNAL * spread)
    if usable.mean() < MIN_MAPPED_SHARE:
        return None
    missing = np.full(sums.shape, np.nan, np.float16)
    missing[usable] = (1 - observed[usable] / (PRESENT_SIGNAL * spread[usable])).clip(0, 1)
    spec = replace(MISSING, caption=f"{MISSING.caption} Each value rests on a square of {side * CELL} pixels.")
    return Layer(spec, BlockMap(missing, CELL).upright(photo.shape, photo.orientation))


def _cells(plane: NDArray[Any]) -> Cells:
    rows, columns = plane.shape[0] // CELL, plane.shape[1] // CELL
    return plane[: rows * CELL, : columns * CELL].reshape(rows, CELL, columns, CELL).mean(axis=(1, 3), dtype=np.float64)


def _expected(sums: Cells, squares: Cells, noise: Noise, among: NDArray[np.bool_]) -> Cells:
    """Each cell's sum if the fingerprint is there, fitted to the brightness and detail of some cells."""
    brightness, detail = _cells(noise.intensity) / 255, np.log(_cells(np.square(noise.residual)) + 0.01)
    smooth = np.quantile(detail[among], SMOOTHEST_SHARE)
    taught = among & (detail >= smooth)
    detail = np.maximum(detail, smooth)
    terms = np.stack([brightness**first * detail**second for first in range(3) for second in range(3)], axis=-1)
    scale = np.sqrt(squares)
    return (terms @ np.linalg.lstsq(terms[taught], sums[taught] / scale[taught])[0]).clip(0) * scale
