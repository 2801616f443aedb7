"""The photo as the search reads it: upright, in grey, and at a size that bounds the work."""

import math
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model import orientation as turns
from grainscope.photo import Photo
from grainscope.traces.planes import luma

Floats = NDArray[np.floating[Any]]
Points = NDArray[np.floating[Any]]
"""(..., 2): x, then y. Also the matrices that move them."""

SEARCH_PIXELS = 1_600_000  # enough for the most keypoints that are kept
ENLARGED_PIXELS = 300_000  # a copy in a smaller overview would hold too few keypoints
UNKNOWN_CODING_ERROR = 0.8  # for WebP, HEIC and AVIF: that of a JPEG of quality 83


@dataclass(frozen=True, eq=False)
class Scene:
    """Upright, so that the way a file stores its pixels cannot change the result."""

    photo: Photo
    grey: NDArray[np.uint8]
    """Full size."""
    overview: Floats
    """What the search runs on, in 8-bit levels."""
    step: float
    """Photo pixels for each pixel of the overview."""

    @classmethod
    def of(cls, photo: Photo) -> Self:
        grey = photo.shared(luma)
        turn = turns.TURNS[photo.orientation]
        if turn.transposed:
            grey = cv2.transpose(grey)
        if turn.flip_rows or turn.flip_columns:
            grey = cv2.flip(grey, -1 if turn.flip_rows and turn.flip_columns else int(turn.flip_columns))
        step = math.ceil(math.sqrt(grey.size / SEARCH_PIXELS))
        overview = reduced(grey, step)
        if (fine := max(round(8 * math.sqrt(grey.size / ENLARGED_PIXELS)), 4) / 8) < 1:
            return cls(photo, grey, cv2.resize(overview, None, None, 1 / fine, 1 / fine, cv2.INTER_CUBIC), fine)
        return cls(photo, grey, overview, step)

    @property
    def shape(self) -> tuple[int, int]:
        return self.photo.upright_shape

    @property
    def missing(self) -> NDArray[np.bool_] | None:
        return None if self.photo.missing is None else turns.upright(self.photo.missing, self.photo.orientation)

    @property
    def coding_error(self) -> float:
        """By how many 8-bit levels two slightly smoothed copies differ after the file's own compression."""
        if self.photo.jpeg is None:
            return UNKNOWN_CODING_ERROR if self.photo.lossy else 0.0
        # Fitted to copies in JPEGs of quality 70 to 98. The steps of the coarsest frequencies are what counts.
        return 0.25 * float(self.photo.jpeg.tables[0][:4, :4].mean()) ** 0.7

    def colours(self, box: tuple[int, int, int, int], step: int) -> Floats:
        """A box (left, top, width, height) of the photo, reduced: (rows, columns, channels) in 8-bit levels."""
        left, top, width, height = box
        return np.atleast_3d(reduced(self.photo.upright()[top : top + height, left : left + width], step))

    def shown(self, box: tuple[int, int, int, int], step: int) -> NDArray[np.uint8]:
        """For each pixel of `colours(box, step)`: 1 unless the file lacks it."""
        left, top, width, height = box
        shape = height // step, width // step
        if self.missing is None:
            return np.ones(shape, np.uint8)
        missing = self.missing[top::step, left::step]
        return np.ascontiguousarray(~missing[: shape[0], : shape[1]]).view(np.uint8)


def reduced(pixels: NDArray[Any], step: int) -> Floats:
    """The means of whole `step` by `step` squares, in 8-bit levels but not rounded to them."""
    rows, columns = pixels.shape[0] // step, pixels.shape[1] // step
    if step == 1 and pixels.dtype == np.uint8:
        return pixels.astype(np.float32, order="C")
    means = np.empty((rows, columns, *pixels.shape[2:]), np.float32)
    band = max(1, 500_000 // (columns * step * step))
    for top in range(0, rows, band):
        strip = pixels[top * step : min(top + band, rows) * step, : columns * step].astype(np.float32)
        size = columns, len(strip) // step
        means[top : top + band] = cv2.resize(strip, size, interpolation=cv2.INTER_AREA).reshape(-1, *means.shape[1:])
    means *= 255 / np.iinfo(pixels.dtype).max
    return means


def blurred(values: NDArray[Any], sigma: float, out: Floats | None = None) -> Floats:
    side = 2 * math.ceil(2.5 * sigma) + 1
    return cv2.GaussianBlur(values.astype(np.float32, copy=False), (side, side), sigma, out).reshape(values.shape)


def stable_order(keys: NDArray[Any]) -> NDArray[np.intp]:
    """A stable `argsort`, from two unstable sorts: numpy vectorises only those."""
    ranks = keys if keys.dtype.kind == "i" else np.unique(keys, return_inverse=True)[1]
    return np.sort(ranks * len(keys) + np.arange(len(keys))) % max(len(keys), 1)


def sampling(step: float, left: float = 0, top: float = 0) -> Points:
    """The 3x3 map from a reduced picture's coordinates to the photo's."""
    return np.array([[step, 0, left + (step - 1) / 2], [0, step, top + (step - 1) / 2], [0, 0, 1]])


def mapped(transform: Points, points: NDArray[Any]) -> Points:
    """Where a 3x3 projective map takes the points."""
    return cv2.perspectiveTransform(points.reshape(-1, 1, 2).astype(np.float64), transform).reshape(points.shape)
