"""The noise in which a sensor's fingerprint lies (Lukáš, Fridrich and Goljan 2006; Chen et al. 2008).

It is weighted so that the plain sum of several photos' noise is their fingerprint, and a photo can be taken out again.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.results import MIN_SIDE, Cause
from grainscope.camera.wiener import BLOCK, TILE_WIDTH, filter_tile
from grainscope.model.orientation import TURNS
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, in_parallel, part, unwatched
from grainscope.traces import planes

TILE_HEIGHT = 128
SMALL_PHOTO = 1_000_000
SMALL_FILTER, LARGE_FILTER = (8, 9.0), (4, 20.0)
"""How many grids are averaged, and the variance that is taken for noise, in squared 8-bit levels.

A small photo has little fingerprint to spare and costs little time. In a large one, more grids add next to nothing.
"""
SPECTRUM = 256
"""The side of the squares whose spectra are cleaned: a multiple of every block grid, and small enough for the cache."""
PEAK_FACTOR = 3.0
"""A frequency with this many times the power of its surroundings is a periodic artefact."""
REPEAT_FACTOR = 2.5
"""The same for the whole frame, whose power is averaged over nine frequencies."""
WHITENING, WHITENING_FLOOR = 0.12, 0.1
"""Weak frequencies are lifted by this power of their weakness. Lifting them fully would magnify what JPEG emptied."""
MIN_USABLE_SHARE = 0.05

Noise = NDArray[np.int8]
"""The residual of a photo's luminance, weighted up where it is bright and down where the scene's detail leaks in."""


def extract_noise(photo: Photo, window: tuple[slice, slice] = np.s_[:, :], progress: Progress = unwatched) -> Noise:
    """The noise of the pixels as stored, or of a window of them, without what every camera of a model has."""
    luma = photo.shared(planes.luma)[window]
    rows, columns = luma.shape
    if min(rows, columns) < MIN_SIDE:
        return np.zeros(luma.shape, np.int8)
    below, beyond = -rows % TILE_HEIGHT + BLOCK, -columns % TILE_WIDTH + BLOCK
    padded = np.asarray(cv2.copyMakeBorder(luma, BLOCK, below, BLOCK, beyond, cv2.BORDER_REFLECT_101), np.uint8)
    noise = np.empty(luma.shape, np.int8)
    grids, variance = SMALL_FILTER if luma.size <= SMALL_PHOTO else LARGE_FILTER

    def fill(top: int) -> None:
        tile = np.empty((TILE_HEIGHT, TILE_WIDTH), np.int8)
        for left in range(0, columns, TILE_WIDTH):
            filter_tile(
                padded[top : top + TILE_HEIGHT + 2 * BLOCK, left : left + TILE_WIDTH + 2 * BLOCK].copy(),
                grids,
                variance,
                tile,
            )
            noise[top : top + TILE_HEIGHT, left : left + TILE_WIDTH] = tile[: rows - top, : columns - left]

    in_parallel(fill, range(0, rows, TILE_HEIGHT), part(progress, 0, 0.5))
    if photo.missing is not None:
        noise[photo.missing[window]] = 0
    remove_shared_patterns(noise, WHITENING, part(progress, 0.5, 1))
    return noise


def obstacle(noise: Noise) -> Cause | None:
    """Why no fingerprint can be in this noise; None if one can."""
    if min(noise.shape) < MIN_SIDE:
        return Cause.TOO_SMALL
    sample = noise[::7, ::7]
    return Cause.BLANK if np.count_nonzero(sample) < MIN_USABLE_SHARE * sample.size else None


def remove_shared_patterns(plane: NDArray[Any], whitening: float, progress: Progress = unwatched) -> None:
    """Take row and column means, and the peaks of the mosaic and of JPEG, out of a plane of whole numbers."""
    tops, lefts = (range(0, length, SPECTRUM) for length in plane.shape)
    depth = cv2.CV_8S if plane.dtype == np.int8 else cv2.CV_16S

    def spectrum(top: int, left: int) -> NDArray[Any]:
        tile = plane[top : top + SPECTRUM, left : left + SPECTRUM].astype(np.float32)
        if tile.size < SPECTRUM**2:
            tile = np.pad(tile, [(0, SPECTRUM - length) for length in tile.shape])
        return cv2.dft(tile)

    def power(top: int) -> NDArray[np.float32]:
        total = np.zeros((SPECTRUM, SPECTRUM), np.float32)
        for left in lefts:
            cv2.accumulateSquare(spectrum(top, left), total)
        return total

    def clean(top: int) -> None:
        for left in lefts:
            tile = plane[top : top + SPECTRUM, left : left + SPECTRUM]
            cleaned = cv2.idft(spectrum(top, left) * gains, flags=cv2.DFT_REAL_OUTPUT)
            tile[:] = cv2.addWeighted(cleaned, 1, cleaned, 0, 0, dtype=depth)[: tile.shape[0], : tile.shape[1]]

    gains = _gains(np.sum(in_parallel(power, tops, part(progress, 0, 0.3)), axis=0), whitening)
    in_parallel(clean, tops, part(progress, 0.3, 1))


def turned(plane: NDArray[Any], orientation: int) -> NDArray[Any]:
    """A plane turned as an EXIF orientation says, and contiguous. numpy's own copy takes several times as long."""
    turn = TURNS[orientation]
    plane = cv2.transpose(plane) if turn.transposed else plane
    if turn.flip_rows or turn.flip_columns:
        return cv2.flip(plane, -1 if turn.flip_rows and turn.flip_columns else int(turn.flip_columns))
    return plane


def _gains(packed_power: NDArray[np.float32], whitening: float) -> NDArray[np.float32]:
    """For OpenCV's packed spectrum: real and imaginary parts in turn, between two columns that hold rows' means."""
    power = packed_power[:, 1:-1:2] + packed_power[:, 2:-1:2] + np.float32(1e-9)
    around = cv2.medianBlur(cv2.medianBlur(power, 5), 5)
    gains = np.minimum(1, PEAK_FACTOR * around / power) ** 2 * (around / around.mean() + WHITENING_FLOOR) ** -whitening
    step = SPECTRUM // BLOCK
    gains[:: SPECTRUM // 2] = gains[::step, step - 1 :: step] = 0
    return np.pad(gains.repeat(2, axis=1), ((0, 0), (1, 1))).astype(np.float32) / np.float32(SPECTRUM**2)


def without_repeats(plane: NDArray[Any]) -> NDArray[np.float32]:
    """Take out what repeats at a long distance: its spectral lines lie too close for `remove_shared_patterns`.

    A faint pattern with very many lines is only weakened.
    """
    rows, columns = plane.shape
    padded = np.zeros([2 * cv2.getOptimalDFTSize(-(-length // 2)) for length in plane.shape], np.float32)
    padded[:rows, :columns] = plane
    spectrum = cv2.dft(padded)
    parts = spectrum[:, 1:-1:2], spectrum[:, 2:-1:2]
    power = cv2.blur(np.square(parts[0]) + np.square(parts[1]), (3, 3)) + np.float32(1e-9)
    around = np.exp(cv2.resize(cv2.resize(np.log(power), (64, 128), interpolation=cv2.INTER_AREA), power.shape[::-1]))
    gains = np.square(np.minimum(REPEAT_FACTOR * around / power, 1))
    for each in parts:
        each *= gains
    return np.ascontiguousarray(cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)[:rows, :columns])
