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
MODELS, MODELS_AT_ONCE = 128, 32
"""Each first step gives two models of a histogram. They are fitted side by side, in whole vectors."""
_ONE_COMPRESSION = np.array([np.ones(BINS - 1), np.zeros(BINS - 1), np.log(np.arange(1, BINS))])[..., None]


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
def _models(second: int, noise: float) -> Doubles:
    """As `_fit_decay` takes them: each first step's `_fullness` with few outliers, and then with many."""
    fullness, centres = (each.T.repeat(2, axis=1) for each in _fullness(second, noise))
    outliers = np.tile((OUTLIERS, FITTING_OUTLIERS), len(FIRST_STEPS))
    fullness = outliers + (1 - outliers) * fullness
    spare = (0, 0), (0, 0), (0, MODELS - len(outliers))
    return np.ascontiguousarray(np.pad([fullness, np.log(fullness), np.log(centres)], spare, "edge"))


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
        return cls(used, second, noise, _fit_decay(used, _ONE_COMPRESSION, 1)[0][0])

    @cached_property
    def _fits(self) -> tuple[Doubles, Doubles]:
        """The misfit and the decay of each model whose first step the sizes reach."""
        reached = 2 * min(self.second * len(self.counts) - 1, len(FIRST_STEPS))
        misfits, decays = _fit_decay(self.counts, _models(self.second, self.noise), reached + -reached % MODELS_AT_ONCE)
        return misfits[:reached], decays

    @cached_property
    def gains(self) -> Doubles:
        """For each of `FIRST_STEPS`: how much better it explains the histogram than one compression does."""
        gains, misfits = np.full(len(FIRST_STEPS), -MIN_GAIN), self._fits[0]
        gains[: len(misfits) // 2] = self.roughness - np.minimum(misfits[0::2], misfits[1::2])
        return gains

    def first_step(self) -> int:
        """The earlier step that this histogram alone proves, or 0."""
        needed = max(MIN_GAIN, EXPLAINED * (self.roughness - len(self.counts) / 2))
        return int(FIRST_STEPS[self.gains.argmax()]) if self.roughness >= needed and self.gains.max() >= needed else 0

    def fullness(self, first: int) -> Floats:
        """How full that step really left each bin. Where counts are many, a wrong step so does no harm."""
        misfits, decays = self._fits
        if (index := 2 * (first - FIRST_STEPS[0])) >= len(misfits):
            return np.ones(BINS - 1, np.float32)
        best, used = index + misfits[index : index + 2].argmin(), len(self.counts)
        measured = _models(self.second, self.noise)[0, :, best].astype(np.float32)
        measured[:used] = (self.counts + PRIOR_COUNT * measured[:used]) / (decays[:, best] + PRIOR_COUNT)
        return np.maximum(measured, OUTLIERS)


@kernel
def _fit_decay(counts: Doubles, tables: Doubles, models: int) -> tuple[Doubles, Doubles]:
    """For each of the first `models`, the smooth decay that best matches the counts when multiplied by its fullness.

    `tables` are (3, sizes, models): the fullness, its logarithm, and that of the mean size, in which the decay's is
    quadratic. Returns half the Poisson deviance of each, and the (sizes, models) decays.
    """
    fullness, log_fullness, logs = tables[0], tables[1], tables[2]
    trust = 1 / (1 + counts * SHAPE_ERROR**2)
    decays, log_decays = np.empty((len(counts), models)), np.empty((len(counts), models))
    for size, count in enumerate(counts + 0.5):
        own = np.log(count)
        for at in range(models):
            decays[size, at], log_decays[size, at] = count / fullness[size, at], own - log_fullness[size, at]
    curves = np.empty(3 * MODELS)
    for _ in range(5):
        sums = np.zeros(8 * MODELS)
        for size, count in enumerate(counts):
            trusted = trust[size]
            for at in range(models):
                x, weight = logs[size, at], decays[size, at] * fullness[size, at] * trusted
                target = weight * (log_decays[size, at] - 1) + count * trusted
                for power in range(5):
                    sums[power * MODELS + at] += weight
                    weight *= x
                for power in range(5, 8):
                    sums[power * MODELS + at] += target
                    target *= x
        for at in range(models):  # The normal equations, by elimination.
            a, b, c, d = sums[at] + 1e-6, sums[MODELS + at], sums[2 * MODELS + at], sums[3 * MODELS + at]
            e, u, v, w = sums[4 * MODELS + at], sums[5 * MODELS + at], sums[6 * MODELS + at], sums[7 * MODELS + at]
            middle, cross, last = c + 1e-6 - b * b / a, d - b * c / a, e + 1e-6 - c * c / a
            square = (w - c * u / a - cross * (v - b * u / a) / middle) / (last - cross * cross / middle + 1e-9)
            slope = (v - b * u / a - cross * square) / middle
            curves[at], curves[MODELS + at], curves[2 * MODELS + at] = (u - b * slope - c * square) / a, slope, square
        for size in range(len(counts)):
            for at in range(models):
                fitted = curves[at] + logs[size, at] * (curves[MODELS + at] + curves[2 * MODELS + at] * logs[size, at])
                log_decays[size, at] = fitted = min(max(fitted, -10.0), 20.0)
                decays[size, at] = _exp(fitted)
    misfits = np.zeros(models)
    for size, count in enumerate(counts):
        trusted, own = trust[size], np.log(max(count, 1))
        for at in range(models):
            surprise = count * (own - log_decays[size, at] - log_fullness[size, at])
            misfits[at] += trusted * (decays[size, at] * fullness[size, at] - count + surprise)
    return misfits, decays


@kernel
def _exp(x: float) -> float:
    """To nine digits for x up to 20. A loop that calls the library's cannot work on several numbers at once."""
    y = x / 256
    return (1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y / 720)))))) ** 256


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
