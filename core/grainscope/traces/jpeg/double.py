"""Two compressions on one grid. The first leaves some of the second's bins overfull and others short or empty."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from grainscope.traces.jpeg.blocks import ROUNDING_NOISE, SIDE, Floats

Doubles = NDArray[np.float64]

BINS = 40
"""Quantised sizes that are modelled; larger ones are rare."""
FIRST_STEPS = np.arange(2, 65)
CERTAIN = 12.0
"""Gain in log-likelihood over a smooth histogram from which a frequency's first step counts as found."""
EXPLAINED = 0.7
"""The share of a histogram's roughness that the first step must explain."""
SHAPE_ERROR = 0.04
"""How far a real histogram strays from a smooth curve, however many coefficients it counts."""
PRIOR_COUNT = 40
"""A bin with this many coefficients is believed as much as the model."""
FEWEST_FREQUENCIES = 3
STRAYS = 0.03
"""The share of an untouched block's coefficients that may fall in any bin."""
FITTING_STRAYS = 0.15
"""The same while the first step is sought, when edited blocks are still among them."""
EMPTY = 0.35
"""A bin that is less full than this is one that the first compression cannot fill."""
NOISE_REACH = 2.0
SPILL = 0.01
"""Rounding noise matters in a bin that starts within `NOISE_REACH` of zero, and gets this share of the zeros."""
ACTIVITY_CLASSES = np.array([2, 4, 7, 11, 17, 26, 40])
"""Blocks are compared with others that have about as many coefficients that are not zero."""


@dataclass(frozen=True, eq=False)
class DoubleQuantisation:
    first: NDArray[np.int32]
    """(64,) steps of the earlier compression; 0 where they could not be told."""
    second: NDArray[np.int32]
    weights: Floats
    """(activity class, 64, BINS + 1): log-likelihood ratios for "compressed only once", in nats."""
    intact: Floats
    """Likewise: the mean, in the photo, of the likelihood ratio for "compressed twice", less 1. It is 0 after one."""

    def evidence(self, values: Floats) -> Floats:
        return self.weights.take(_places(values, self.second)).sum(axis=-1)

    def marks(self, values: Floats) -> tuple[float, float]:
        places = _places(values, self.second)
        return float(np.expm1(-self.weights).take(places).sum()), float(self.intact.take(places).sum())


def fit_double(values: Floats, second: NDArray[np.int32]) -> DoubleQuantisation | None:
    """Find an earlier compression in (n, 64) coefficients whose last quantiser steps were `second`."""
    shape = len(ACTIVITY_CLASSES) + 1, SIDE * SIDE, BINS + 1
    places = _places(values, second)
    counts = _counts(places, shape)[..., 1:BINS]
    first = np.zeros(SIDE * SIDE, np.int32)
    weights = np.zeros(shape, np.float32)
    for frequency in range(1, SIDE * SIDE):
        if found := _first_step(counts[:, frequency].sum(axis=0), int(second[frequency])):
            first[frequency], fullness = found
            weights[:, frequency, 1:BINS] = _weights(counts[:, frequency], fullness)
    if np.count_nonzero(first) < FEWEST_FREQUENCIES:
        return None
    weights *= ~_reached_by_noise(places, weights, second)
    # On the whole, each frequency must speak for the two compressions that it is said to show.
    wrong = (weights[..., 1:BINS] * counts).sum(axis=(0, 2)) > 0
    first[wrong] = weights[:, wrong] = 0
    if np.count_nonzero(first) < FEWEST_FREQUENCIES:
        return None
    counted = counts * (weights[..., 1:BINS] != 0)
    intact = (np.expm1(-weights[..., 1:BINS]) * counted).sum(axis=2) / np.maximum(counted.sum(axis=2), 1)
    return DoubleQuantisation(first, second, weights, (intact.clip(0)[..., None] * (weights != 0)).astype(np.float32))


def _counts(places: NDArray[np.int32], shape: tuple[int, ...]) -> NDArray[np.int64]:
    return np.bincount(places.ravel(), minlength=int(np.prod(shape))).reshape(shape)


def _reached_by_noise(places: NDArray[np.int32], weights: Floats, second: NDArray[np.int32]) -> NDArray[np.bool_]:
    """(64, BINS + 1): the first bins, where they should be empty but rounding noise lifts zeros into them.

    Smooth areas are nearly all zeros, and would look edited. It is judged on the blocks most surely compressed twice.
    """
    support = np.minimum(weights, 0).take(places).sum(axis=1)
    counts = _counts(places[support <= np.quantile(support, 0.3)], weights.shape).sum(axis=0)
    near_zero = (np.arange(BINS + 1) - 0.5) * second[:, None] < NOISE_REACH
    return near_zero & (weights.max(axis=0) > 0.5) & (counts > SPILL * counts[:, :1])


def _places(values: Floats, steps: NDArray[np.int32]) -> NDArray[np.int32]:
    sizes = np.minimum(np.abs(values) / steps.astype(np.float32) + 0.5, BINS).astype(np.int32)
    activity = np.searchsorted(ACTIVITY_CLASSES, np.count_nonzero(np.abs(values) > np.maximum(steps / 2, 1.5), axis=-1))
    return sizes + (activity[..., None] * SIDE * SIDE + np.arange(SIDE * SIDE)).astype(np.int32) * (BINS + 1)


@cache
def _fullness(second: int) -> tuple[Floats, Floats]:
    """(FIRST_STEPS, BINS - 1) each: how full each bin from 1 up is beside one compression, and its mean size."""
    sizes = np.arange(1, BINS)
    steps = FIRST_STEPS[:, None, None]
    reach = np.arange(-(second // 4) - 2, second // 4 + 3)
    multiples = (np.round(sizes[:, None] * second / steps) + reach) * steps
    distance = multiples - sizes[:, None] * second + 1 / 16  # encoders work in eighths, and round halves up

    def below(edge: float) -> NDArray[np.float64]:
        return 0.5 + 0.5 * np.tanh(0.85 * (edge - distance) / ROUNDING_NOISE)  # close to the normal distribution

    share = below(second / 2) - below(-second / 2)
    if second == 1:  # rounding noise also moves a coefficient into the next bin as it is read
        share = 0.9 * share + 0.05 * (below(1.5) - below(-1.5) - share)
    total = share.sum(axis=2)
    centres = sizes + (share * distance).sum(axis=2) / (total + 0.05) / second
    return (total * steps[..., 0] / second).astype(np.float32), centres.astype(np.float32)


def _first_step(all_counts: NDArray[np.int64], second: int) -> tuple[int, Floats] | None:
    """The earlier step that best explains one frequency's histogram, and how full it really left each bin."""
    filled = np.flatnonzero(all_counts >= 3)
    if len(filled) < 2 or filled[-1] < 3 or all_counts.sum() < 60:
        return None
    used = min(filled[-1] + 2, len(all_counts))
    counts = all_counts[:used].astype(np.float64)
    smooth = _fit_decay(counts, np.ones((1, used)), np.arange(1.0, used + 1)[None])[0][0]
    if smooth < CERTAIN:
        return None
    fullness, centres = (table[second * (filled[-1] + 1) >= FIRST_STEPS] for table in _fullness(second))
    modelled = np.concatenate([strays + (1 - strays) * fullness for strays in (STRAYS, FITTING_STRAYS)])
    misfits, decays = _fit_decay(counts, modelled[:, :used], np.tile(centres[:, :used], (2, 1)))
    best = int(misfits.argmin())
    if smooth - misfits[best] < max(CERTAIN, EXPLAINED * (smooth - used / 2)):
        return None
    # Trust the counts where there are many: then a wrong step cannot make untouched blocks look edited.
    measured = modelled[best].copy()
    measured[:used] = (counts + PRIOR_COUNT * measured[:used]) / (decays[best] + PRIOR_COUNT)
    return int(FIRST_STEPS[best % len(fullness)]), np.maximum(measured, STRAYS)


def _fit_decay(
    counts: Doubles, fullness: NDArray[np.floating], centres: NDArray[np.floating]
) -> tuple[Doubles, Doubles]:
    """For each row of `fullness`, the smooth decay that best matches the counts when multiplied by it.

    Returns half the Poisson deviance of each, and the decays.
    """
    logs = np.log(centres.astype(np.float64))
    terms = np.stack([np.ones_like(logs), logs, logs**2], axis=-1)
    trust = 1 / (1 + counts * SHAPE_ERROR**2)
    expected = np.broadcast_to(counts + 0.5, logs.shape)
    for _ in range(6):
        weighted = (terms * (expected * trust)[..., None]).swapaxes(1, 2)
        target = np.log(expected / fullness) + (counts - expected) / expected
        fit = np.linalg.solve(weighted @ terms + 1e-6 * np.eye(3), weighted @ target[..., None])
        decays = np.exp((terms @ fit)[..., 0].clip(-10, 20))
        expected = fullness * decays
    return (expected - counts + counts * np.log(np.maximum(counts, 1) / expected)) @ trust, decays


def _weights(counts: NDArray[np.int64], fullness: Floats) -> Floats:
    """Compare each class's histogram with what it would be after one compression.

    Scaling the two to one total keeps smooth areas, whose few coefficients fill only the first bin, neutral.
    """
    sizes = np.arange(len(fullness))
    seen = fullness >= min(EMPTY, fullness.max())
    if not seen[:3].all():
        once = np.exp([np.interp(sizes, sizes[seen], np.log((row + 0.01) / fullness)[seen]) for row in counts])
        scale = (once * fullness).sum(axis=1, keepdims=True) / once.sum(axis=1, keepdims=True)
        return np.log(scale / fullness).astype(np.float32)
    # A faint ripple is outweighed by how steeply the histogram falls, which follows the scene: leave that part out.
    shares = (counts + 0.05) / (counts + 0.05).sum(axis=1, keepdims=True)
    ripple, slope = (each - (shares * each).sum(axis=1, keepdims=True) for each in (-np.log(fullness), np.log1p(sizes)))
    ripple -= slope * ((shares * ripple * slope).sum(axis=1) / (shares * slope**2).sum(axis=1))[:, None]
    return (ripple - (shares * ripple**2).sum(axis=1, keepdims=True) / 2).clip(-3, 3).astype(np.float32)
