"""What the three methods on the green channel share. A Bayer sensor samples green on one of two quincunx lattices."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.methods.comparison.marking import marked
from grainscope.methods.paper.mixture import otsu
from grainscope.methods.paper.pipeline import missing_blocks
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.result import Result
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel

Plane = NDArray[np.float32]

BAND_ROWS = 128
MARGIN = 16  # Beyond the reach of every filter used, and a whole number of blocks.
LIMITS = (
    "It needs a Bayer sensor's pattern, which resizing and all but the finest JPEG compression erase. It has no "
    "threshold for untouched photos, and marks part of nearly every one. This is a reimplementation from the "
    "published description, not the authors' code."
)
_BILINEAR_ERROR = np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]], np.float32) / 4


def green(photo: Photo, rows: slice) -> Plane:
    """In 8-bit levels."""
    return photo.pixels[rows, :, photo.pixels.shape[2] // 2] * np.float32(255 / photo.white)


def prediction_error(plane: Plane) -> Plane:
    """Each pixel less the mean of its four neighbours."""
    return cv2.filter2D(plane, -1, _BILINEAR_ERROR)


def blocks(plane: Plane, size: int) -> Plane:
    """The whole blocks, as (block row, row, block column, column)."""
    down, across = plane.shape[0] // size, plane.shape[1] // size
    return plane[: down * size, : across * size].reshape(down, size, across, size)


def lattice_means(plane: Plane, size: int) -> tuple[Plane, Plane]:
    """Each block's mean on the lattice of its first pixel, and on the other."""
    squares = blocks(plane, size)
    even, odd = squares[:, ::2].mean(axis=1), squares[:, 1::2].mean(axis=1)
    return (even[..., ::2] + odd[..., 1::2]).mean(axis=2) / 2, (even[..., 1::2] + odd[..., ::2]).mean(axis=2) / 2


def sensed_over_interpolated(
    photo: Photo, size: int, contrast: Callable[[Plane], Plane], progress: Progress
) -> Plane | None:
    """One feature for each block, NaN where it is blank or missing; None if all are.

    `contrast` gives the features of a band of the green channel, and changes sign when the lattices are exchanged.
    The sign is then chosen that makes most of the photo positive.
    """
    if min(photo.shape) < size:
        return None

    def measure(span: tuple[int, int]) -> Plane:
        top = max(span[0] - MARGIN, 0)
        band = green(photo, slice(top, span[1] + MARGIN))
        squares = blocks(band, size)
        blank = squares.max(axis=1).max(axis=2) == squares.min(axis=1).min(axis=2)
        return np.where(blank, np.nan, contrast(band))[(span[0] - top) // size : (span[1] - top) // size]

    features = np.concatenate(in_parallel(measure, bands(photo.shape[0] // size * size, BAND_ROWS), progress))
    features[missing_blocks(photo, size)] = np.nan
    if np.isnan(features).all():
        return None
    return -features if np.nanmedian(features) < 0 else features


def smoothed(features: Plane) -> Plane:
    """The 5x5 median. Blocks that were not measured stay so, and count as typical for their neighbours."""
    unmeasured = np.isnan(features)
    filled = np.where(unmeasured, np.nanmedian(features), features).astype(np.float32)
    return np.where(unmeasured, np.nan, cv2.medianBlur(filled, 5))


def falling(evidence: NDArray[Any]) -> NDArray[Any]:
    """1 / (1 + e^evidence), without overflow."""
    return 0.5 - 0.5 * np.tanh(evidence / 2)


def thresholded(score: Plane, size: int, spec: LayerSpec) -> Result:
    """Otsu's threshold makes the mask, as in the paper's comparison."""
    return marked(score, otsu(score[~np.isnan(score)]), size, (Layer(spec, BlockMap(score, size)),), {})
