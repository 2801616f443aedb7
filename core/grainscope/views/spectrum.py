"""The Fourier spectrum, in which whatever repeats is a peak."""

from itertools import product
from math import hypot
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import LayerSpec
from grainscope.model.orientation import upright
from grainscope.runtime.work import Progress, unwatched
from grainscope.views.contract import View
from grainscope.views.planes import CHANNEL, plane_of
from grainscope.views.selection import Selection
from grainscope.views.sheet import Picture, Sheet, too_small

SIDES = (256, 128, 64, 32)
MOST_ALONG = 14
"""Windows along each side of the selection."""
FLOOR = 1e-4
"""Squared levels, far below the 1/12 that rounding leaves."""
SURROUNDINGS = 9
LONGEST_PERIOD = 32
"""Pixels. What repeats more slowly is the scene."""
POWER = LayerSpec("view-spectrum", "Power", "", "dB", (-20.0, 50.0), "magma")
PEAKS = LayerSpec("view-peaks", "Peaks above their surroundings", "", "dB", (0.0, 10.0), "inferno")


def power_spectrum(plane: NDArray[Any], side: int, progress: Progress = unwatched) -> NDArray[np.float32]:
    """(side + 1, side + 1) decibels, from -0.5 to 0.5 cycles a pixel; white noise of variance 1 gives 0.

    Welch's mean over Hann windows that are spread over the plane.
    """
    from scipy.fft import fft2

    window = np.outer(*[np.hanning(side + 1)[:-1]] * 2).astype(np.float32)
    starts = [np.linspace(0, each - side, min(2 * each // side - 1, MOST_ALONG)).astype(int) for each in plane.shape]
    corners, total = list(product(*starts)), np.zeros((side, side))
    for done, (top, left) in enumerate(corners):
        progress(done / len(corners))
        piece = plane[top : top + side, left : left + side].astype(np.float32)
        total += np.abs(fft2((piece - piece.mean()) * window)) ** 2
    power = np.fft.fftshift(total / (len(corners) * (window**2).sum()))
    return np.pad(10 * np.log10(power + FLOOR), (0, 1), "wrap").astype(np.float32)


def spectrum(selection: Selection, progress: Progress, channel: str) -> Sheet:
    from scipy.ndimage import median_filter

    plane = plane_of(selection, channel)
    if (side := next((each for each in SIDES if each <= min(plane.shape)), None)) is None:
        return too_small(SIDES[-1])
    power = np.ascontiguousarray(upright(power_spectrum(plane, side, progress), selection.photo.orientation))
    power -= np.float32(20 * np.log10(np.iinfo(plane.dtype).max / 255))
    peaks = power - median_filter(power, SURROUNDINGS, mode="mirror")
    frequencies = np.linspace(-0.5, 0.5, side + 1)
    peaks[np.hypot(*np.meshgrid(frequencies, frequencies)) < 1 / LONGEST_PERIOD] = 0
    row, column = divmod(int(peaks.argmax()), side + 1)
    words = (
        "The centre is the slowest change; the edges repeat every 2 pixels, and halfway to them every 4. "
        + _highest(abs(frequencies[column]), abs(frequencies[row]), float(peaks.max()))
    )
    spread = cv2.dilate(peaks, np.ones((3, 3), np.uint8)) if side == SIDES[0] else peaks  # One pixel is hard to see.
    return Sheet((Picture(POWER, BlockMap(power)), Picture(PEAKS, BlockMap(spread))), words, (side + 1, side + 1))


def _highest(across: float, down: float, height: float) -> str:
    if not hypot(across, down) or height < 1:
        return "No peak stands out."
    periods = [
        f"{1 / frequency:.1f} pixels {way}" for frequency, way in ((across, "across"), (down, "down")) if frequency
    ]
    return f"The highest peak, of {height:.0f} dB, repeats every {' and '.join(periods)}."


SPECTRUM = View(
    "spectrum",
    "Fourier spectrum",
    "Look for bright points away from the centre: each is a pattern that repeats, as a camera's mosaic, a JPEG's grid, "
    "resizing, a generator or a photographed screen leaves.",
    "Fabric, fences and print repeat too, and straight edges give lines through the centre. A small selection has "
    "peaks by chance.",
    spectrum,
    (CHANNEL,),
)
