"""A decoded frame as RGB: with its own values, for an exhibit; or as a player shows it, for the eye."""

from typing import Any

import av
import numpy as np
from av.video.reformatter import Interpolation
from numpy.typing import NDArray

from grainscope.photo.hdr import HDR, tone_mapped

_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.BITEXACT | Interpolation.FULL_CHR_H_INT
"""The same RGB values on every processor."""


def bit_depth(frame: av.VideoFrame) -> int:
    return max(component.bits for component in frame.format.components)


def exact(frame: av.VideoFrame) -> NDArray[Any]:
    """Convert every stored pixel to upright RGB, of 16 bits if the video has more than 8."""
    # FFmpeg's packed 16-bit RGB comes out magenta from 4:2:0, and its planar one does not.
    format = "gbrp16le" if bit_depth(frame) > 8 else "rgb24"
    return upright(frame.to_ndarray(format=format, interpolation=_EXACT, threads=1), turn_of(frame))


def shown(frame: av.VideoFrame, side: int, pixel_shape: float) -> NDArray[np.uint8]:
    """Make an upright picture of at most `side` pixels each way, with square pixels and HDR tone-mapped."""
    scale = min(1, side / max(frame.width * pixel_shape, frame.height))
    width, height = max(1, round(frame.width * pixel_shape * scale)), max(1, round(frame.height * scale))
    is_hdr = frame.color_trc in HDR
    pixels = frame.to_ndarray(
        width=width,
        height=height,
        format="gbrp16le" if is_hdr else "rgb24",
        interpolation=_EXACT if scale == 1 else Interpolation.AREA,
        threads=1,
    )
    return upright(tone_mapped(pixels, frame.color_primaries, frame.color_trc) if is_hdr else pixels, turn_of(frame))


def turn_of(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Read from the display matrix whether rows and columns change places, and then the direction of each."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False, 1, 1
    # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32, 5).tolist()
    across, down = (c, b) if abs(b) > abs(a) else (a, d)
    return abs(b) > abs(a), -1 if down < 0 else 1, -1 if across < 0 else 1


def upright(pixels: NDArray[Any], turn: tuple[bool, int, int]) -> NDArray[Any]:
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if turn[0] else pixels)[:: turn[1], :: turn[2]])
