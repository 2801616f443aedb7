"""The open invisible watermark that the reference programs of Stable Diffusion and Flux write into their pictures.

Each 8x8 block, in reading order, carries the next bit of a fixed message that repeats. Of the sums of its 2x2 squares
in the U channel, the largest but the first is moved to a quarter of a step for 0, and to three quarters for 1.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo

BLOCK = 8
STEP = 18
"""In levels of U."""
SMALLEST_SIDE = 256
MOST_BLOCKS = 4096
COARSEST_STEP = 4
"""Of a JPEG's colours, as at quality 90, which already erases nearly every such watermark."""
LEAST_CORRELATION, LEAST_T = 0.7, 8.0
"""Of the bits read with a message, and Student's t of that correlation: by chance, under one in a hundred million."""


def _bits(message: int, length: int) -> NDArray[np.int8]:
    return np.array([int(bit) for bit in f"{message:0{length}b}"], np.int8)


MESSAGES = (
    ("stable_diffusion_1", _bits(int.from_bytes(b"StableDiffusionV1"), 136)),
    ("stable_diffusion_2", _bits(int.from_bytes(b"SDV2"), 32)),
    ("stable_diffusion_xl", _bits(0xB3EC907BB19E, 48)),
    ("flux", _bits(0x2AFE879CF52E, 46)),  # Its reference program drops the two leading zeros.
    ("flux", _bits(0x2AFE879CF52E, 48)),
)
U = np.array([-0.299, -0.587, 0.886], np.float32) * np.float32(0.492)
NEUTRALS = np.array([128, 0.5], np.float32)
"""The U of grey, where a program embeds in whole levels and where it embeds in real numbers."""


def open_watermark(photo: Photo) -> str | None:
    """The key of the program whose message the pixels carry, as stored. A resized or cropped picture has lost it."""
    rows, columns = (side // BLOCK for side in photo.shape)
    if photo.pixels.shape[2] != 3 or min(photo.shape) < SMALLEST_SIDE or photo.shape[1] % BLOCK:
        return None
    if photo.jpeg and photo.jpeg.tables[-1][0, 1] > COARSEST_STEP:
        return None
    chosen = np.linspace(0, rows - 1, min(rows, MOST_BLOCKS // columns + 1)).astype(np.intp)
    lines = photo.pixels[(chosen[:, None] * BLOCK + np.arange(BLOCK)).ravel()]
    halved = cv2.resize(lines.astype(np.float32), None, fx=0.5, fy=0.5) * np.float32(255 / photo.white)
    numbers = (chosen[:, None] * columns + np.arange(columns)).ravel()
    ends = []
    for weights in (U, U[::-1]):  # Some programs exchange red and blue.
        squares = (halved @ weights).reshape(len(chosen), 4, columns, 4).transpose(1, 3, 0, 2).reshape(16, -1)[1:]
        ends.append([squares.min(axis=0), squares.max(axis=0)])
    largest = np.abs(np.array(ends) + NEUTRALS[:, None, None, None]).max(axis=2).reshape(-1, len(numbers))
    votes = -np.sin(largest * np.float32(2 * np.pi / STEP))
    votes -= votes.mean(axis=1, keepdims=True)
    return next((key for key, bits in MESSAGES if _spells(votes, numbers % len(bits), bits)), None)


def _spells(votes: NDArray[np.floating], places: NDArray[np.intp], bits: NDArray[np.int8]) -> bool:
    """Whether, in any row of votes, the mean for each bit follows the message. 1 votes for a one, and -1 for a zero."""
    count = len(bits)
    means = np.array([np.bincount(places, row, count) for row in votes]) / np.bincount(places, None, count).clip(1)
    correlations = means @ (bits - bits.mean()) / (count * means.std(axis=1) * bits.std() + 1e-6)
    return bool(correlations.max() > max(LEAST_CORRELATION, LEAST_T / (LEAST_T**2 + count - 2) ** 0.5))
