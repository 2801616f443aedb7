"""Two compressions on one grid. The first leaves some of the second's bins overfull and others short or empty."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.traces.jpeg.blocks import ROUNDING_NOISE, SIDE, Floats
from grainscope.traces.jpeg.tables import standard_tables

Doubles = NDArray[np.float64]

BINS = 40
"""Quantised sizes that are modelled; larger ones are rare."""
FIRST_STEPS = np.arange(2, 65)
MIN_GAIN = 12.0
"""Gain in log-likelihood over a smooth histogram from which a frequency's first step counts as found."""
MIN_TABLE_GAIN = 30.0
"""The same for all frequencies together, from which a standard table counts as the first one."""
EXPLAINED = 0.7
"""The share of a histogram's roughness that the first step must explain."""
SHAPE_ERROR = 0.04
"""How far a real histogram departs from a smooth curve, however many coefficients it counts."""
PRIOR_COUNT = 40
"""A bin with this many coefficients is believed as much as the model."""
FEWEST_FREQUENCIES = 3
OUTLIERS = 0.03
"""The share of an untouched block's coefficients that may fall in any bin."""
FITTING_OUTLIERS = 0.15
"""The same while the first step is sought, when edited blocks are still among them."""
EMPTY = 0.35
"""A bin that is less full than this is one that the first compression cannot fill."""
RARE = 0.02
"""A bin that should be empty may hold this share of the blocks, since an edit fills it."""
NOISE_REACH = 6.7
SPILL = 0.01
"""Noise matters in a bin that starts within `NOISE_REACH` deviations of zero, and gets this share of the zeros."""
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
    counts: NDArray[np.int64]
    """Likewise: the histograms that it was fitted to."""

    def blurred(self, noise: float) -> "DoubleQuantisation":
        """For blocks whose coefficients were stirred by this much between the two compressions."""
        weights = np.zeros_like(self.weights)
        for frequency in np.flatnonzero(self.first):
            fullness = _fullness(int(self.second[frequency]), noise)[0][self.first[frequency] - FIRST_STEPS[0]]
            weights[:, frequency, 1:BINS] = _weights(
                self.counts[:, frequency, 1:BINS], OUTLIERS + (1 - OUTLIERS) * fullness
            )
        near_zero = (np.arange(BINS + 1) - 0.5) * self.second[:, None] < 3 * noise
        return replace(self, weights=weights * ~near_zero)

    def evidence(self, values: Floats) -> Floats:
        return self.weights.take(_places(values, self.second)).sum(axis=-1)

    def marks(self, values: Floats) -> tuple[float, float]:
        places = _places(values, self.second)
        return float(np.expm1(-self.weights).take(places).sum()), float(self.intact.take(places).sum())


def fit_double(values: Floats, second: NDArray[np.int32], noise: float = ROUNDING_NOISE) -> DoubleQuantisation | None:
    """Find an earlier compression in (n, 64) coefficients whose last quantiser steps were `second`."""
    shape = len(ACTIVITY_CLASSES) + 1, SIDE * SIDE, BINS + 1
    places = _places(values, second)
    histograms = _counts(places, shape)
    counts = histograms[..., 1:BINS]
    totals = counts.sum(axis=0)
    fits = {
        frequency: fit
        for frequency in range(1, SIDE * SIDE)
        if (fit := _Histogram.of(totals[frequency], int(second[frequency]), noise))
    }
    first = np.zeros(SIDE * SIDE, np.int32)
    for frequency, fit in fits.items():
        first[frequency] = fit.first_step()
    table = _standard_table(fits, first)
    first = np.where((first == 0) & (table != second), table, first).astype(np.int32)
    if np.count_nonzero(first) < FEWEST_FREQUENCIES:
        return None
    weights = np.zeros(shape, np.float32)
    for frequency in fits.keys() & np.flatnonzero(first).tolist():
        weights[:, frequency, 1:BINS] = _weights(counts[:, frequency], fits[frequency].fullness(first[frequency]))
    weights *= ~_reached_by_noise(places, weights, second, noise)
    # On the whole, each frequency must speak for the two compressions that it is said to show.
    weights[:, (weights[..., 1:BINS] * counts).sum(axis=(0, 2)) > 0] = 0
    if np.count_nonzero(weights.any(axis=(0, 2))) < FEWEST_FREQUENCIES:
        return None
    counted = counts * (weights[..., 1:BINS] != 0)
    intact = (np.expm1(-weights[..., 1:BINS]) * counted).sum(axis=2) / np.maximum(counted.sum(axis=2), 1)
    intact = (intact.clip(0)[..., None] * (weights != 0)).astype(np.float32)
    # A frequency that is nearly always zero has no histogram to fit, but the table says which of its bins stay empty.
    for frequency in set(np.flatnonzero(first).tolist()) - fits.keys():
        empty = _fullness(int(second[frequency]), noise)[0][first[frequency] - FIRST_STEPS[0]] < OUTLIERS
        empty &= (np.arange(1, BINS) - 0.5) * second[frequency] > NOISE_REACH * noise
        if counts[:, frequency, empty].sum() < RARE * len(values):
            weights[:, frequency, 1:BINS] = -np.log(FITTING_OUTLIERS) * empty
    return DoubleQuantisation(first * weights.any(axis=(0, 2)), second, weights, intact, histograms)


def _standard_table(fits: dict[int, "_Histogram"], found: NDArray[np.int32]) -> NDArray[np.int32]:
    """The standard table that explains the histograms together, where single ones say too little; else zeros."""
    tables = standard_tables().clip(FIRST_STEPS[0] - 1, FIRST_STEPS[-1])
    if sum(max(fit.roughness - len(fit.counts) / 2, 0) for fit in fits.values()) > MIN_TABLE_GAIN:
        by_step = np.pad([fit.gains for fit in fits.values()], ((0, 0), (FIRST_STEPS[0], 0)))
        gains = np.take_along_axis(by_step, tables.T[list(fits)], axis=1)
        totals = gains.clip(-MIN_GAIN, MIN_GAIN).sum(axis=0)
        table = tables[totals.argmax()]
        if totals.max() > MIN_TABLE_GAIN and np.count_nonzero(found * (found != table)) <= np.count_nonzero(found) / 2:
            return table * (table >= FIRST_STEPS[0]) * (table < FIRST_STEPS[-1]) * (np.arange(len(table)) > 0)
    return np.zeros_like(found)


def _counts(places: NDArray[np.int32], shape: tuple[int, ...]) -> NDArray[np.int64]:
    return np.bincount(places.ravel(), minlength=int(np.prod(shape))).reshape(shape)


def _reached_by_noise(
    places: NDArray[np.int32], weights: Floats, second: NDArray[np.int32], noise: float
) -> NDArray[np.bool_]:
    """(64, BINS + 1): the first bins, where they should be empty but rounding noise lifts zeros into them.

    Smooth areas are nearly all zeros, and would look edited. It is judged on the blocks most surely compressed twice.
    """
    support = np.minimum(weights, 0).take(places).sum(axis=1)
    counts = _counts(places[support <= np.quantile(support, 0.3)], weights.shape).sum(axis=0)
    near_zero = (np.arange(BINS + 1) - 0.5) * second[:, None] < NOISE_REACH * noise
    return near_zero & (weights.max(axis=0) > 0.5) & (counts > SPILL * counts[:, :1])


def _places(values: Floats, steps: NDArray[np.int32]) -> NDArray[np.int32]:
    """Where each of (..., 64) coefficients falls in a flattened (activity class, 64, BINS + 1) table."""
    return _placed(np.ascontiguousarray(values).reshape(-1, SIDE * SIDE), steps.astype(np.float64)).reshape(
        values.shape
    )


@kernel
def _placed(values: Floats, steps: Doubles) -> NDArray[np.int32]:
    places = np.empty(values.shape, np.int32)
    for block in range(len(values)):
        own, busy, activity = values[block], 0, 0
        for at in range(len(steps)):
            busy += abs(own[at]) > max(steps[at] / 2, 1.5)
        for limit in ACTIVITY_CLASSES:
            activity += busy > limit
        for at in range(len(steps)):
            size = np.int32(min(abs(own[at]) / steps[at] + (0.5 + 1e-9), BINS))
            places[block, at] = size + (activity * SIDE * SIDE + at) * (BINS + 1)
    return places


@cache
def _fullness(second: int, noise: float) -> tuple[Floats, Floats]:
    """(FIRST_STEPS, BINS - 1) each: how full each bin from 1 up is beside one compression, and its mean size."""
    sizes = np.arange(1, BINS)
    steps = FIRST_STEPS[:, None, None]
    reach = np.arange(-(second // 4) - 2 - int(noise), second // 4 + 3 + int(noise))
    multiples = (np.round(sizes[:, None] * second / steps) + reach) * steps
    distance = multiples - sizes[:, None] * second + 1 / 16  # encoders work in eighths, and round halves up

    def below(edge: float) -> NDArray[np.float64]:
        return 0.5 + 0.5 * np.tanh(0.85 * (edge - distance) / noise)  # close to the normal distribution

    share = below(second / 2) - below(-second / 2)
    if second == 1:  # rounding noise also moves a coefficient into the next bin as it is read
        share = 0.9 * share + 0.05 * (below(1.5) - below(-1.5) - share)
    total = share.sum(axis=2)
    centres = sizes + (share * distance).sum(axis=2) / (total + 0.05) / second
    return (total * steps[..., 0] / second).astype(np.float32), centres.astype(np.float32)


@cache
def _with_outliers(second: int, noise: float) -> tuple[Floats, Floats]:
    """`_fullness` twice over: with few outliers, and with many."""
    fullness, centres = _fullness(second, noise)
    return np.stack([each + (1 - each) * fullness for each in (OUTLIERS, FITTING_OUTLIERS)]), np.stack([centres] * 2)


@dataclass(frozen=True, eq=False)
class _Histogram:
    """Of one frequency's quantised sizes, from 1 up."""

    counts: Doubles
    second: int
    noise: float
    roughness: float
    """Half the deviance from a smooth decay, which one compression would give."""

    @classmethod
    def of(cls, counts: NDArray[np.int64], second: int, noise: float) -> "_Histogram | None":
        """None if too few bins are filled."""
        filled = np.flatnonzero(counts >= 3)
        if len(filled) < 2 or filled[-1] < 3 or counts.sum() < 60:
            return None
        used = counts[: filled[-1] + 2].astype(np.float64)
        sizes = np.arange(1, len(used) + 1, dtype=np.float32)[None]
        return cls(used, second, noise, _fit_decay(used, np.ones_like(sizes), sizes)[0][0])

    @cached_property
    def _models(self) -> tuple[Doubles, Floats, Doubles]:
        """For each first step that the sizes reach, with few outliers and then with many: misfit, fullness, decay."""
        used = len(self.counts)
        modelled, centres = (each[:, : self.second * used - 1] for each in _with_outliers(self.second, self.noise))
        misfits, decays = _fit_decay(
            self.counts, *(each[..., :used].copy().reshape(-1, used) for each in (modelled, centres))
        )
        return misfits.reshape(2, -1), modelled, decays.reshape(2, -1, used)

    @cached_property
    def gains(self) -> Doubles:
        """For each of `FIRST_STEPS`: how much better it explains the histogram than one compression does."""
        gains, misfits = np.full(len(FIRST_STEPS), -MIN_GAIN), self._models[0]
        gains[: misfits.shape[1]] = self.roughness - np.minimum(*misfits)
        return gains

    def first_step(self) -> int:
        """The earlier step that this histogram alone proves, or 0."""
        needed = max(MIN_GAIN, EXPLAINED * (self.roughness - len(self.counts) / 2))
        return int(FIRST_STEPS[self.gains.argmax()]) if self.roughness >= needed and self.gains.max() >= needed else 0

    def fullness(self, first: int) -> Floats:
        """How full that step really left each bin. Where counts are many, a wrong step so does no harm."""
        misfits, modelled, decays = self._models
        if (index := first - FIRST_STEPS[0]) >= misfits.shape[1]:
            return np.ones(BINS - 1, np.float32)
        best, used = (misfits[:, index].argmin(), index), len(self.counts)
        measured = modelled[best].copy()
        measured[:used] = (self.counts + PRIOR_COUNT * measured[:used]) / (decays[best] + PRIOR_COUNT)
        return np.maximum(measured, OUTLIERS)


@kernel
def _fit_decay(counts: Doubles, fullness: Floats, centres: Floats) -> tuple[Doubles, Doubles]:
    """For each row of `fullness`, the smooth decay that best matches the counts when multiplied by it.

    The decay's logarithm is quadratic in that of the size. Returns half the Poisson deviance of each, and the decays.
    """
    misfits, decays = np.zeros(len(fullness)), np.empty((len(fullness), len(counts)))
    trust = 1 / (1 + counts * SHAPE_ERROR**2)
    for row in range(len(fullness)):
        logs, decay, full = np.log(centres[row].astype(np.float64)), decays[row], fullness[row]
        decay[:] = (counts + 0.5) / full
        log_decay = np.log(decay)
        for _ in range(5):
            a = b = c = d = e = u = v = w = 0.0
            for size in range(len(counts)):
                x, expected = logs[size], decay[size] * full[size]
                weight = expected * trust[size]
                target = weight * (log_decay[size] + counts[size] / expected - 1)
                a, b, c, d, e = a + weight, b + weight * x, c + weight * x**2, d + weight * x**3, e + weight * x**4
                u, v, w = u + target, v + target * x, w + target * x**2
            # The normal equations, by elimination.
            a += 1e-6
            middle, cross, last = c + 1e-6 - b * b / a, d - b * c / a, e + 1e-6 - c * c / a
            square = (w - c * u / a - cross * (v - b * u / a) / middle) / (last - cross * cross / middle + 1e-9)
            slope = (v - b * u / a - cross * square) / middle
            for size in range(len(counts)):
                fitted = (u - b * slope - c * square) / a + logs[size] * (slope + square * logs[size])
                log_decay[size] = min(max(fitted, -10.0), 20.0)
                decay[size] = np.exp(log_decay[size])
        for size in range(len(counts)):
            expected = decay[size] * full[size]
            misfits[row] += trust[size] * (
                expected - counts[size] + counts[size] * np.log(max(counts[size], 1) / expected)
            )
    return misfits, decays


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
