"""Views of a photo that several detectors need. Ask through `Photo.shared`, so that each is made once."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel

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
    beyond = np.empty(photo.shape, np.uint8)
    low, high = (np.tile(np.rint(each).astype(photo.pixels.dtype), photo.shape[1]) for each in (low, high))
    _outside(np.ascontiguousarray(photo.pixels).reshape(len(beyond), -1), low, high, beyond)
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
    if plane.dtype != np.uint8 or cell != CELL:
        return cv2.resize(plane[: rows * cell, : columns * cell], (columns, rows), interpolation=cv2.INTER_AREA)
    return block_means(plane, (0, 0))


def block_means(plane: NDArray[np.uint8], origin: tuple[int, int]) -> NDArray[np.uint8]:
    """The rounded mean of each whole 8x8 block, from this row and column on."""
    plane, (rows, columns) = np.atleast_3d(plane), np.subtract(plane.shape[:2], origin) // CELL
    means = np.empty((rows, columns, plane.shape[2]), np.uint8)
    _block_means(np.ascontiguousarray(plane).reshape(len(plane), -1), *origin, means)
    return means[..., 0] if plane.shape[2] == 1 else means


@kernel
def _block_means(lines: NDArray[np.uint8], top: int, left: int, means: NDArray[np.uint8]) -> None:
    rows, columns, channels = means.shape
    sums = np.empty(columns * CELL * channels, np.uint16)
    for row in range(rows):
        sums[:] = 0
        for y in range(CELL):
            line = lines[top + row * CELL + y, left * channels :]
            for x in range(len(sums)):
                sums[x] += line[x]
        for channel in range(channels):
            for column in range(columns):
                total = 0
                for x in range(CELL):
                    total += sums[np.uint64((column * CELL + x) * channels + channel)]
                means[row, column, channel] = (total + 31 + (total >> 6 & 1)) >> 6  # a half goes to the even level


@kernel
def _outside(lines: NDArray[Any], low: NDArray[Any], high: NDArray[Any], beyond: NDArray[np.uint8]) -> None:
    samples = np.empty(lines.shape[1], np.uint8)
    for y in range(len(lines)):
        line, pixels = lines[y], beyond[y]
        for x in range(len(line)):
            samples[x] = 255 * ((line[x] < low[x]) | (line[x] > high[x]))
        if len(samples) == len(pixels):
            for x in range(len(pixels)):
                pixels[x] = samples[x]
        else:
            for x in range(len(pixels)):
                pixels[x] = samples[np.uint64(3 * x)] | samples[np.uint64(3 * x + 1)] | samples[np.uint64(3 * x + 2)]
