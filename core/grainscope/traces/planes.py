"""Views of a photo that several detectors need. Ask through `Photo.shared`, so that each is made once."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo

CELL = 8
VIVID = 0.75
"""A `saturation` above which cameras treat the colour channels so differently that traces change."""
LEAST_COLOUR = 0.6
"""Levels by which a channel varies at one brightness. Rounding alone gives up to about 0.5."""
COLOUR_SAMPLES = 40_000
DRAWN_CONTRAST = 6
DRAWN_GAP = 5
"""Cells. A line of text or an icon is narrower than this."""


def luma(photo: Photo) -> NDArray[np.uint8]:
    """Brightness as JPEG defines it, in 8-bit levels."""
    pixels = photo.pixels
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.shape[2] == 3 else pixels[..., 0]
    return grey if grey.dtype == np.uint8 else cv2.convertScaleAbs(grey, alpha=255 / photo.white)


def clipped(photo: Photo) -> NDArray[np.uint8]:
    """255 for each pixel that is missing, or has a channel at black or at white; else 0."""
    level = np.full(photo.pixels.shape[2], photo.white // 255)
    return outside(photo, level, photo.white - level)


def outside(photo: Photo, low: NDArray[Any], high: NDArray[Any]) -> NDArray[np.uint8]:
    """255 for each pixel that is missing, or has a channel below its `low` or above its `high`; else 0."""
    beyond = cv2.inRange(photo.pixels, tuple(low.tolist()), tuple(high.tolist()))
    cv2.bitwise_not(beyond, beyond)
    if photo.missing is not None:
        beyond[photo.missing] = 255
    return beyond


def clipped_share(photo: Photo) -> NDArray[np.float32]:
    """The share of clipped pixels in each whole 8x8 cell."""
    return cell_means(photo.shared(clipped)).astype(np.float32) / np.float32(255)


def contrast(photo: Photo) -> NDArray[np.uint8]:
    """The brightest less the darkest level of each 8x8 cell."""
    grey = photo.shared(luma)
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    lines = grey[: rows * CELL, : columns * CELL].reshape(rows, CELL, -1)
    low, high = lines.min(axis=1), lines.max(axis=1)
    darkest = np.minimum.reduce([low[:, column::CELL] for column in range(CELL)])
    return np.maximum.reduce([high[:, column::CELL] for column in range(CELL)]) - darkest


def blank(photo: Photo) -> NDArray[np.bool_]:
    """The 8x8 cells that can hold no trace: flat, or mostly clipped."""
    return (photo.shared(contrast) == 0) | (photo.shared(clipped_share) > 0.5)


def drawn(photo: Photo) -> NDArray[np.bool_]:
    """The 8x8 cells of lettering and graphics: flat ones, and sharp ones narrowly set between them."""
    levels = photo.shared(contrast)
    between = cv2.morphologyEx((levels == 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((DRAWN_GAP,) * 2, np.uint8))
    return (levels == 0) | ((between > 0) & (levels > DRAWN_CONTRAST))


def around(cells: NDArray[Any], side: int) -> BlockMap:
    """A map of the 8x8 cells, averaged over about `side` pixels each way."""
    width = side // CELL | 1
    return BlockMap(cv2.blur(cells.astype(np.float32), (width, width)).reshape(cells.shape), CELL)


def colours(photo: Photo) -> NDArray[np.float32]:
    """The mean colour of each whole 8x8 cell, (rows, columns, channels), in 8-bit levels."""
    return np.atleast_3d(cell_means(photo.pixels)).astype(np.float32) * np.float32(255 / photo.white)


def saturation(colours: NDArray[np.float32]) -> NDArray[np.float32]:
    """The logarithm of the strongest channel over the weakest, for (..., channels) colours."""
    return np.ptp(np.log(colours + 8), axis=-1)


def colourless(photo: Photo) -> bool:
    """Whether brightness alone decides each pixel's colour, as in a grey or sepia photo.

    The scene's colours shaped the camera's traces. Once they are gone, nothing shows which areas were vivid or clipped.
    """
    every = int(np.sqrt(photo.shape[0] * photo.shape[1] / COLOUR_SAMPLES)) | 1
    levels = photo.shared(luma)[::every, ::every].ravel()
    counts = np.maximum(np.bincount(levels), 1)
    channels = photo.pixels[::every, ::every].reshape(len(levels), -1).T * (255 / photo.white)
    return all((each - (np.bincount(levels, each) / counts)[levels]).std() < LEAST_COLOUR for each in channels)


def cell_means(plane: NDArray[Any], cell: int = CELL) -> NDArray[Any]:
    """The mean of each whole cell, rounded to the plane's type."""
    rows, columns = plane.shape[0] // cell, plane.shape[1] // cell
    return cv2.resize(plane[: rows * cell, : columns * cell], (columns, rows), interpolation=cv2.INTER_AREA)
