"""The period of a photo's colour-filter pattern, from the peaks in the spectrum of its fine detail's strength."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel
from grainscope.traces.jpeg.blocks import Floats
from grainscope.traces.jpeg.history import history

PERIODS = range(2, 9)
TILE = 48
TILES = 96
MIN_PEAK_POWER = 16.0
"""A peak's power over its variance among tiles; about 1 where there is no peak, and 480 places are tried."""
MIN_PEAK_IN_BRIGHTNESS = 4.0
"""Over the median frequency's power. Cameras give 6 to 270. Colour that a codec or a generator drew at half size and
enlarged repeats every 2 pixels too, but leaves the brightness under about 3."""
FAINT = 0.04
"""Peaks with less than this share of the strongest one's power are ignored."""
COVERED = 0.9
"""The share of all peaks' power that a period must account for."""
STRONGEST_ALIAS = 0.015
"""Resizing by a simple ratio folds a 2x2 pattern into a longer one, with peaks of a power up to 0.011."""
MIN_RIPPLE_POWER = 1e-4
_FREQUENCIES = sorted({Fraction(k, period) for period in PERIODS for k in range(period)})
_DENOMINATORS = np.array([frequency.denominator for frequency in _FREQUENCIES])
_WAVES = np.exp(-2j * np.pi * np.outer(range(math.lcm(*PERIODS)), np.array(_FREQUENCIES, float))).astype(np.complex64)
_HALF = _FREQUENCIES.index(Fraction(1, 2))
_NEEDED = np.lcm.outer(_DENOMINATORS, _DENOMINATORS)
_OFF_AXES = np.outer(_DENOMINATORS > 1, _DENOMINATORS > 1)


@dataclass(frozen=True)
class Periodicity:
    period: int | None
    phase: str | None = None
    """For a period of 2 in a colour photo: where the sensed green pixels lie, as stored."""
    resampled: bool = False
    """Whether the detail ripples faintly with a longer period, as it does after resizing."""


def is_block_coded(photo: Photo) -> bool:
    return photo.lossy or photo.shared(history).compressed


def periodicity(photo: Photo) -> Periodicity:
    """Ask through `Photo.shared`."""
    if min(photo.shape) < TILE + 2:
        return Periodicity(None)
    spectra = _spectra(photo)
    means, in_tiles = spectra.mean(axis=0), _whole((np.abs(spectra) ** 2).mean(axis=0))
    power = _whole(np.abs(means) ** 2)
    power *= (power * TILES > MIN_PEAK_POWER * (in_tiles - power) + 1e-9) & (_NEEDED > 1)
    block_coded = is_block_coded(photo)
    if block_coded:  # halves along one axis, quarters and eighths are the compression's
        power *= (8 % _NEEDED > 0) | ((_NEEDED == 2) & _OFF_AXES)
    mosaic = power[1:].sum(axis=0) + power[0] * _OFF_AXES
    mosaic *= mosaic > FAINT * mosaic.max()
    for period in PERIODS if mosaic.any() else ():
        if mosaic[period % _NEEDED == 0].sum() >= COVERED * mosaic.sum():
            if period == 2:
                if block_coded or in_tiles[0, _HALF, _HALF] > MIN_PEAK_IN_BRIGHTNESS * np.median(in_tiles[0]):
                    return Periodicity(period, _phase(means, power))
                return Periodicity(None)
            if mosaic.max() > STRONGEST_ALIAS:
                return Periodicity(period)
            break
    if power[:, _NEEDED > 2].max() > MIN_RIPPLE_POWER:
        return Periodicity(None, resampled=True)
    # Two sources whose patterns are out of step cancel in the mean, but each tile still has the peak.
    each_tile = in_tiles.sum(axis=0)
    in_each_tile = each_tile[_HALF, _HALF] > MIN_PEAK_POWER * np.median(each_tile) + MIN_RIPPLE_POWER
    return Periodicity(2 if in_each_tile and not block_coded else None)


def _phase(means: NDArray[np.complex64], power: Floats) -> str | None:
    """Sensed pixels keep more fine detail than interpolated ones."""
    if len(means) == 1 or not power[2, _HALF, _HALF]:
        return None
    return f"green on the {'main' if means[2, _HALF, _HALF].real > 0 else 'other'} diagonal"


def _whole(power: Floats) -> Floats:
    """With the frequencies across that are over a half, which mirror the others."""
    return np.concatenate([power, power[:, -np.arange(len(_FREQUENCIES)), _HALF - 1 : 0 : -1]], axis=2)


def _spectra(photo: Photo) -> NDArray[np.complex64]:
    """(tiles, features, frequencies, those up to a half): of the detail's strength, then of each colour's share."""
    corners = np.random.default_rng(0).integers(1, np.array(photo.shape) - TILE, (TILES, 2))
    tiles = np.concatenate([photo.pixels[y - 1 : y + TILE + 1, x - 1 : x + TILE + 1] for y, x in corners])
    bright = np.empty(tiles.shape[:2], np.float32)
    planes = np.empty((len(tiles), 4 if tiles.shape[2] == 3 else 1, TILE + 2), np.float32)
    means = cv2.boxFilter(tiles, cv2.CV_32F, (3, 3)).reshape(len(tiles), -1)
    _strengths(tiles.reshape(means.shape), means, np.float32(255 / photo.white), bright, planes)
    np.divide(bright, cv2.blur(bright, (7, 7)) + 0.1, out=planes[:, 0])
    # Every tile is transformed alike, without its rim and its mean, and then turned by the phase at which it starts.
    waves = np.pad(_waves(np.arange(TILE)) / np.float32(TILE), ((1, 1), (0, 0)))
    lower = waves[:, : _HALF + 1].copy()
    across = (planes.reshape(-1, TILE + 2) @ lower.view(np.float32)).view(np.complex64)
    spectra = (waves.T @ across.reshape(TILES, TILE + 2, -1)).reshape(TILES, len(_FREQUENCIES), -1, _HALF + 1)
    spectra = np.ascontiguousarray(spectra.swapaxes(1, 2))
    spectra -= spectra[..., :1, :1] * np.outer(waves.sum(axis=0), lower.sum(axis=0))
    starts = _waves(corners)[:, None]
    spectra *= starts[:, :, 0, :, None] * starts[:, :, 1, None, : _HALF + 1]
    return spectra


@kernel
def _strengths(samples: NDArray[Any], means: Floats, scale: np.float32, bright: Floats, planes: Floats) -> None:
    """The square of the brightness's fine detail; and in `planes` from 1 on, each colour's share of that of all."""
    for y in range(len(bright)):
        own, mean = samples[y], means[y]
        if planes.shape[1] == 1:
            bright[y] = ((own - mean) * scale) ** 2
            continue
        for x in range(TILE + 2):
            red, green = (own[3 * x] - mean[3 * x]) * scale, (own[3 * x + 1] - mean[3 * x + 1]) * scale
            blue = (own[3 * x + 2] - mean[3 * x + 2]) * scale
            bright[y, x] = (np.float32(0.299) * red + np.float32(0.587) * green + np.float32(0.114) * blue) ** 2
            share = np.float32(3) / (red * red + green * green + blue * blue + np.float32(0.3))
            planes[y, 1, x], planes[y, 2, x], planes[y, 3, x] = red**2 * share, green**2 * share, blue**2 * share


def _waves(places: NDArray[np.integer]) -> NDArray[np.complex64]:
    """(..., frequencies)."""
    return _WAVES[places % len(_WAVES)]
