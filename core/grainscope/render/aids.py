"""Viewing aids: other ways to look at the pixels. They test nothing, and are never findings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.layer import LayerSpec
from grainscope.model.orientation import TURNS
from grainscope.photo import Photo
from grainscope.render.colours import eight_bit_rgb
from grainscope.runtime.work import Progress, bands, unwatched

ERROR_LEVEL_QUALITY = 90  # The customary choice: fine enough that a first compression stands out against it.
# Both are multiples of 16, so that a piece lies on the photo's own JPEG grid; the margin hides the piece's edges.
_PIECE = 1024
_MARGIN = 16
_NO_FINDING = "A viewing aid, not a test."


@dataclass(frozen=True)
class Aid:
    spec: LayerSpec
    compute: Callable[[Photo, Progress], NDArray[Any]]
    """One value a pixel, as stored. The unit is an 8-bit level; uint16 counts 257 for each."""


def channel(index: int, photo: Photo, progress: Progress = unwatched) -> NDArray[Any]:
    """One colour channel. All three of a grey photo are the same."""
    return np.ascontiguousarray(photo.pixels[..., min(index, photo.pixels.shape[2] - 1)])


def luminance_gradient(photo: Photo, progress: Progress = unwatched) -> NDArray[np.uint8]:
    """(rows, columns, 3): which way the brightness rises, as the photo is seen. 128 is level.

    Red is the slope to the right and green the slope downwards, each compressed by a square root so that gentle
    shading shows beside edges. Blue is constant.
    """

    def slopes(piece: NDArray[Any]) -> NDArray[np.uint8]:
        grey = piece.astype(np.float32) * (255 / photo.white)
        grey = cv2.cvtColor(grey, cv2.COLOR_RGB2GRAY) if piece.shape[2] == 3 else grey[..., 0]
        right, down = cv2.Sobel(grey, cv2.CV_32F, 1, 0, scale=1 / 8), cv2.Sobel(grey, cv2.CV_32F, 0, 1, scale=1 / 8)
        turn = TURNS[photo.orientation]
        right, down = (down, right) if turn.transposed else (right, down)
        slope = np.dstack([-right if turn.flip_columns else right, -down if turn.flip_rows else down, 0 * down])
        return np.rint(128 + np.sign(slope) * np.sqrt(np.abs(slope)) * 24).clip(0, 255).astype(np.uint8)

    return _in_pieces(photo, slopes, (3,), progress)


def error_level(photo: Photo, progress: Progress = unwatched) -> NDArray[np.uint8]:
    """(rows, columns): the largest change in any channel when the photo is compressed once more."""

    def change(piece: NDArray[Any]) -> NDArray[np.uint8]:
        before = cv2.cvtColor(eight_bit_rgb(piece), cv2.COLOR_RGB2BGR)
        _, coded = cv2.imencode(".jpg", before, [cv2.IMWRITE_JPEG_QUALITY, ERROR_LEVEL_QUALITY])
        blue, green, red = cv2.split(cv2.absdiff(before, cv2.imdecode(coded, cv2.IMREAD_COLOR)))
        return np.maximum(np.maximum(blue, green), red)

    return _in_pieces(photo, change, (), progress)


def _in_pieces(
    photo: Photo, measure: Callable[[NDArray[Any]], NDArray[np.uint8]], channels: tuple[int, ...], progress: Progress
) -> NDArray[np.uint8]:
    whole = np.empty((*photo.shape, *channels), np.uint8)
    for top, bottom in bands(photo.shape[0], _PIECE):
        for left, right in bands(photo.shape[1], _PIECE):
            progress(top / photo.shape[0])
            above, before = min(top, _MARGIN), min(left, _MARGIN)
            piece = measure(photo.pixels[top - above : bottom + _MARGIN, left - before : right + _MARGIN])
            whole[top:bottom, left:right] = piece[above : above + bottom - top, before : before + right - left]
    return whole


def _spec(key: str, title: str, caption: str, **look: Any) -> LayerSpec:
    return replace(LayerSpec(f"aid-{key}", title, f"{caption} {_NO_FINDING}", "levels", (0, 255)), **look)


AIDS = (
    Aid(
        _spec(
            "levels",
            "Levels",
            "The photo with its shadows opened. Set the limits to stretch any range of brightness.",
            limits=(0, 96),
            kind="picture",
        ),
        lambda photo, _: photo.pixels,
    ),
    *(
        Aid(
            _spec(name, f"{name.title()} channel", f"The {name} channel alone.", colours="gray"),
            partial(channel, index),
        )
        for index, name in enumerate(("red", "green", "blue"))
    ),
    Aid(
        _spec(
            "gradient",
            "Luminance gradient",
            "Which way the brightness rises: red to the right, green downwards. "
            "Surfaces that are lit alike take the same tint.",
            kind="picture",
        ),
        luminance_gradient,
    ),
    Aid(
        _spec(
            "error-level",
            "Error level",
            f"How much each pixel changes when saved again as a JPEG of quality "
            f"{ERROR_LEVEL_QUALITY}. Edges and texture are bright in any photo.",
            limits=(0, 12),
            colours="gray",
        ),
        error_level,
    ),
)
