"""The period of a photo's colour-filter pattern, from the peaks in the spectrum of its fine detail's strength."""

from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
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
    means = spectra.mean(axis=0)
    power = np.abs(means) ** 2
    power *= (power * TILES > MIN_PEAK_POWER * spectra.var(axis=0) + 1e-9) & (_NEEDED > 1)
    block_coded = is_block_coded(photo)
    if block_coded:  # halves along one axis, quarters and eighths are the compression's
        power *= (8 % _NEEDED > 0) | ((_NEEDED == 2) & _OFF_AXES)
    mosaic = power[1:].sum(axis=0) + power[0] * _OFF_AXES
    mosaic *= mosaic > FAINT * mosaic.max()
    for period in PERIODS if mosaic.any() else ():
        if mosaic[period % _NEEDED == 0].sum() >= COVERED * mosaic.sum():
            if period == 2:
                in_brightness = (np.abs(spectra[:, 0]) ** 2).mean(axis=0)
                if block_coded or in_brightness[_HALF, _HALF] > MIN_PEAK_IN_BRIGHTNESS * np.median(in_brightness):
                    return Periodicity(period, _phase(means, power))
                return Periodicity(None)
            if mosaic.max() > STRONGEST_ALIAS:
                return Periodicity(period)
            break
    if power[:, _NEEDED > 2].max() > MIN_RIPPLE_POWER:
        return Periodicity(None, resampled=True)
    # Two sources whose patterns are out of step cancel in the mean, but each tile still has the peak.
    each_tile = (np.abs(spectra) ** 2).mean(axis=0).sum(axis=0)
    in_each_tile = each_tile[_HALF, _HALF] > MIN_PEAK_POWER * np.median(each_tile) + MIN_RIPPLE_POWER
    return Periodicity(2 if in_each_tile and not block_coded else None)


def _phase(means: NDArray[np.complex64], power: NDArray[np.float32]) -> str | None:
    """Sensed pixels keep more fine detail than interpolated ones."""
    if len(means) == 1 or not power[2, _HALF, _HALF]:
        return None
    return f"green on the {'main' if means[2, _HALF, _HALF].real > 0 else 'other'} diagonal"


def _spectra(photo: Photo) -> NDArray[np.complex64]:
    """(tiles, features, frequencies, frequencies): of the detail's strength, then of each colour's share of it."""
    corners = np.random.default_rng(0).integers(1, np.array(photo.shape) - TILE, (TILES, 2))
    tiles = np.concatenate([photo.pixels[y - 1 : y + TILE + 1, x - 1 : x + TILE + 1] for y, x in corners])
    tiles = tiles.astype(np.float32) * np.float32(255 / photo.white)
    detail = np.atleast_3d(tiles - np.atleast_3d(cv2.blur(tiles, (3, 3))))
    bright = (cv2.cvtColor(detail, cv2.COLOR_RGB2GRAY) if detail.shape[2] == 3 else detail[..., 0]) ** 2
    planes = [bright / (cv2.blur(bright, (7, 7)) + 0.1)]
    if detail.shape[2] == 3:
        strengths = cv2.split(detail**2)
        usual = (strengths[0] + strengths[1] + strengths[2]) / 3 + 0.1
        planes += [each / usual for each in strengths]
    # Every tile is transformed alike, without its rim and its mean, and then turned by the phase at which it starts.
    waves = np.pad(_waves(np.arange(TILE)) / np.float32(TILE), ((1, 1), (0, 0)))
    across = np.stack([(each @ waves.view(np.float32)).reshape(TILES, TILE + 2, -1) for each in planes], axis=1)
    spectra = waves.T @ across.view(np.complex64)
    spectra -= spectra[..., :1, :1] * np.outer(*[waves.sum(axis=0)] * 2)
    starts = _waves(corners)[:, None]
    return spectra * (starts[:, :, 0, :, None] * starts[:, :, 1, None, :])


def _waves(places: NDArray[np.integer]) -> NDArray[np.complex64]:
    """(..., frequencies)."""
    return np.exp(-2j * np.pi * places[..., None] * np.array(_FREQUENCIES, float)).astype(np.complex64)
