"""Generators' watermarks, put on any picture by script."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.evaluation.sensor import Picture
from grainscope.traces.generator_sparkle import EXPONENT, REACH
from grainscope.traces.generator_watermark import BLOCK, STEP


def with_open_watermark(picture: Picture, bits: NDArray[np.int8], *, whole_levels: bool = True) -> Picture:
    """Cut to whole blocks, with these bits in them. Programs embed in whole levels or in real numbers."""
    rows, columns = (side // BLOCK for side in picture.shape[:2])
    picture = picture[: rows * BLOCK, : columns * BLOCK]
    yuv = cv2.cvtColor(picture if whole_levels else picture.astype(np.float32), cv2.COLOR_RGB2YUV)
    squares = yuv[..., 1].reshape(rows, 4, 2, columns, 4, 2).mean(axis=(2, 5)).swapaxes(1, 2).reshape(-1, 16)
    largest = np.arange(len(squares)), np.abs(squares[:, 1:]).argmax(axis=1) + 1
    moved = squares.copy()
    levels = (np.abs(squares[largest]) // STEP + 0.25 + np.resize(bits, len(squares)) / 2) * STEP
    moved[largest] = np.copysign(levels, squares[largest])
    change = (moved - squares).reshape(rows, columns, 4, 4).swapaxes(1, 2).reshape(4 * rows, -1)
    yuv[..., 1] = yuv[..., 1] + np.kron(change, np.ones((2, 2)))
    return cv2.cvtColor(yuv, cv2.COLOR_YUV2RGB).clip(0, 255).round().astype(np.uint8)


def with_sparkle(picture: Picture, side: int = 48, margin: int = 32, opacity: float = 0.5) -> Picture:
    """With a white star of this side, this far from the bottom and the right."""
    powers = np.abs(np.linspace(-1, 1, 4 * side)) ** EXPONENT
    star = (np.add.outer(powers, powers) < REACH**EXPONENT).astype(np.float32)
    alpha = opacity * cv2.resize(star, (side, side), interpolation=cv2.INTER_AREA)[..., None]
    marked, box = picture.copy(), np.s_[-margin - side : -margin, -margin - side : -margin]
    marked[box] = (255 * alpha + (1 - alpha) * picture[box]).round()
    return marked
