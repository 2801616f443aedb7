"""Where a matching fingerprint is missing (after Chen, Fridrich, Goljan and Lukáš 2008).

Dark and detailed areas carry less of a fingerprint, so a place is mapped only if places like it, elsewhere in the same
photo, show the fingerprint well.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.noise import Noise, Plane
from grainscope.detectors.blockmap import BlockMap
from grainscope.detectors.contract import Layer, LayerSpec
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
MIN_MAPPED_SHARE = 0.05
FITS = 4


def missing_layer(photo: Photo, noise: Noise, evidence: Plane, pattern: Plane, pce: float) -> Layer | None:
    """`pattern` is the fingerprint laid under the photo as stored. None if the match is too weak to map."""
    products = evidence * pattern
    sums, squares = _cells(products), _cells(np.square(products))
    side = int(np.clip(WANTED_SIGNAL * np.sqrt(sums.size / pce), SMALLEST_WINDOW, LARGEST_WINDOW)) | 1

    def window(cells: NDArray[Any]) -> NDArray[Any]:
        return cv2.boxFilter(cells, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)

    # Neighbouring pixels are not independent; the whole photo's PCE tells by how much.
    spread = np.sqrt(window(squares).clip(0) * sums.sum() ** 2 / (squares.sum() * pce))
    expected = window(_expected(sums, squares, noise, window))
    usable = (_cells((noise.intensity > 0) & (pattern != 0)) > 0.5) & (expected > NEEDED_SIGNAL * spread)
    if usable.mean() < MIN_MAPPED_SHARE:
        return None
    missing = np.full(sums.shape, np.nan, np.float16)
    missing[usable] = (1 - window(sums)[usable] / (PRESENT_SIGNAL * spread[usable])).clip(0, 1)
    spec = replace(MISSING, caption=f"{MISSING.caption} Each value rests on a square of {side * CELL} pixels.")
    return Layer(spec, BlockMap(missing, CELL).upright(photo.shape, photo.orientation))


def _cells(plane: NDArray[Any]) -> NDArray[np.float64]:
    rows, columns = plane.shape[0] // CELL, plane.shape[1] // CELL
    return plane[: rows * CELL, : columns * CELL].reshape(rows, CELL, columns, CELL).mean(axis=(1, 3), dtype=np.float64)


def _expected(
    sums: NDArray[Any], squares: NDArray[Any], noise: Noise, window: Callable[..., NDArray[Any]]
) -> NDArray[Any]:
    """Each cell's sum if the fingerprint is there, from its brightness and detail, fitted without the emptiest areas."""
    brightness = _cells(noise.intensity) / 255
    detail = np.log(_cells(np.square(noise.residual)) + 0.01)
    terms = np.stack([brightness**first * detail**second for first in range(3) for second in range(4)], axis=-1)
    scale = np.sqrt(squares)
    correlations = sums / np.maximum(scale, np.finfo(np.float32).tiny)
    kept = scale > 0
    for _ in range(FITS):
        expected = (terms @ np.linalg.lstsq(terms[kept], correlations[kept])[0]).clip(0) * scale
        kept = (scale > 0) & (window(sums) >= 0.25 * window(expected))
    return expected
