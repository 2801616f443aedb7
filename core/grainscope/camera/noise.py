"""The noise in which a sensor's fingerprint lies (Lukáš, Fridrich and Goljan 2006; Chen et al. 2008)."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from grainscope.camera.results import MIN_SIDE, Cause
from grainscope.photo import Photo
from grainscope.runtime.work import CORES, Progress, bands, in_parallel, unwatched

NOISE_VARIANCE = 9.0
"""What the filter takes for noise, in squared 8-bit levels: the customary deviation of 3."""
BLOCK = 8
GRIDS = tuple((shift, (3 * shift + 1) % BLOCK) for shift in range(BLOCK))
"""Origins of the block grids that are averaged: one in each row and column, and none on a JPEG's own grid."""
TILE, MARGIN = 384, BLOCK
DARK, SATURATED = 8.0, 250.0
"""Outside these levels a pixel does not respond to light in proportion, so it carries no fingerprint."""
QUIET_VARIANCE = 4.0
"""Rounding and compression leave this much doubt even where the residual is smooth."""
PEAK_FACTOR = 3.0
"""A frequency with this many times the power of its surroundings is a periodic artefact."""
WHITENING, WHITENING_FLOOR = 0.25, 0.1
"""Weak frequencies are lifted by this power of their weakness. Lifting them fully would magnify what JPEG emptied."""
MIN_USABLE_SHARE = 0.05

Plane = NDArray[np.float32]

_DCT = fft.dct(np.eye(BLOCK, dtype=np.float32), axis=0, norm="ortho")
_NEIGHBOURS = (np.abs(np.subtract.outer(range(BLOCK), range(BLOCK))) <= 1).astype(np.float32)
_NEIGHBOURS /= _NEIGHBOURS.sum(axis=1, keepdims=True)


class Noise(NamedTuple):
    """W and I of Eq. 2, for the photo's luminance in 8-bit levels. Both are 0 where a pixel is of no use."""

    residual: Plane
    intensity: Plane

    def obstacle(self) -> Cause | None:
        """Why no fingerprint can be in this noise; None if one can."""
        if min(self.residual.shape) < MIN_SIDE:
            return Cause.TOO_SMALL
        if np.count_nonzero(np.abs(self.residual[::3, ::3]) > 0.01) < MIN_USABLE_SHARE * self.residual.size / 9:
            return Cause.BLANK
        return None

    def evidence(self) -> Plane:
        """What to correlate with a fingerprint: W I, weighted down where the scene's own detail leaks into W."""
        weight = cv2.blur(np.square(self.residual), (9, 9))
        weight += QUIET_VARIANCE
        np.divide(self.intensity, weight, out=weight)
        weight *= self.residual
        return without_shared_patterns(weight)


def extract_noise(photo: Photo, window: tuple[slice, slice] = np.s_[:, :], progress: Progress = unwatched) -> Noise:
    """Of the pixels as stored, or of a window of them."""
    pixels = photo.pixels[window]
    noise = Noise(np.zeros(pixels.shape[:2], np.float32), np.zeros(pixels.shape[:2], np.float32))
    if min(pixels.shape[:2]) < MIN_SIDE:
        return noise

    def fill(tile: tuple[tuple[int, int], tuple[int, int]]) -> None:
        (top, bottom), (left, right) = tile
        above, before = min(top, MARGIN), min(left, MARGIN)
        luma = _luminance(pixels[top - above : bottom + MARGIN, left - before : right + MARGIN], photo.white)
        inner = np.s_[above : above + bottom - top, before : before + right - left]
        usable = (luma[inner] > DARK) & (luma[inner] < SATURATED)
        if photo.missing is not None:
            usable &= ~photo.missing[window][top:bottom, left:right]
        noise.residual[top:bottom, left:right] = _residual(luma)[inner] * usable
        noise.intensity[top:bottom, left:right] = luma[inner] * usable

    tiles = [(rows, columns) for rows in bands(pixels.shape[0], TILE) for columns in bands(pixels.shape[1], TILE)]
    in_parallel(fill, tiles, progress)
    return noise


def _luminance(pixels: NDArray[Any], white: int) -> Plane:
    levels = pixels.astype(np.float32) * np.float32(255 / white)
    return levels[..., 0] if levels.shape[2] == 1 else cv2.cvtColor(levels, cv2.COLOR_RGB2GRAY)


def _residual(luma: Plane) -> Plane:
    """What a Wiener filter on overlapping DCT blocks removes, each coefficient's variance taken from its neighbours.

    On heavily compressed scenes this keeps more of the fingerprint than the customary wavelet filter does.
    """
    rows, columns = ((length // BLOCK + 2) * BLOCK for length in luma.shape)
    padded = np.pad(luma, (BLOCK, 2 * BLOCK), mode="reflect")
    total = np.zeros_like(padded)
    for top, left in GRIDS:
        window = np.s_[top : top + rows, left : left + columns]
        coefficients = _blockwise(_DCT, padded[window])
        coefficients[::BLOCK, ::BLOCK] = 0
        coefficients /= _blockwise(_NEIGHBOURS, np.square(coefficients)) + NOISE_VARIANCE
        total[window] += _blockwise(_DCT.T, coefficients)
    return total[BLOCK : -2 * BLOCK, BLOCK : -2 * BLOCK] * np.float32(NOISE_VARIANCE / len(GRIDS))


def _blockwise(matrix: Plane, plane: Plane) -> Plane:
    """M B M' for each block B."""
    return ((matrix @ plane.reshape(-1, BLOCK, plane.shape[1])).reshape(-1, BLOCK) @ matrix.T).reshape(plane.shape)


def without_shared_patterns(plane: Plane) -> Plane:
    """Remove what every camera of a model has: row and column means, and the peaks of the mosaic and of JPEG.

    `plane` is overwritten.
    """
    for row, column in np.ndindex(2, 2):
        lattice = plane[row::2, column::2]
        lattice -= lattice.mean(axis=0, keepdims=True)
        lattice -= lattice.mean(axis=1, keepdims=True)
    shape = fast_shape(plane.shape)
    spectrum = fft.rfft2(plane, shape, workers=CORES)
    power = np.square(np.abs(spectrum))
    coarse = cv2.medianBlur(cv2.resize(power, (32, 64), interpolation=cv2.INTER_AREA), 5) + np.float32(1e-20)
    ceiling = cv2.resize(PEAK_FACTOR * coarse, power.shape[::-1])
    gain = np.divide(ceiling, np.maximum(cv2.blur(power, (3, 3)), ceiling), out=ceiling)
    gain *= cv2.resize((coarse / coarse.mean() + WHITENING_FLOOR) ** -WHITENING, power.shape[::-1])
    spectrum *= gain
    cleaned = fft.irfft2(spectrum, shape, workers=CORES, overwrite_x=True)
    return np.ascontiguousarray(cleaned[: plane.shape[0], : plane.shape[1]])


def fast_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    return fft.next_fast_len(shape[0], real=True), fft.next_fast_len(shape[1], real=True)
