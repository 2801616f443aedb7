"""The lattice of a compression: on its grid, coefficients lie near whole multiples of its quantiser steps."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.traces.jpeg.blocks import ROUNDING_NOISE, SIDE, VALUES, Floats, bins, histograms, is_plain

Steps = NDArray[np.int32]

STEPS = np.arange(1, 129)
MIN_STANDARD_SCORE = 5.0
"""Standard scores from which a frequency's step counts as found; 128 steps are tried at each of 64 frequencies."""
FEWEST_FREQUENCIES = 5
"""With fewer steps found, it may be a repeating pattern in the scene and not a compression."""
FEWEST_PERIODIC = 3
WIDEST_NOISE = 1.2
"""A wider peak is a cluster of like blocks in the scene. It leaves room for a decoder that rounds differently."""
PLAIN_NOISE = 1.0
"""Rounding noise on the first row and column of frequencies in a block that varies along one axis only."""
OUTLIERS = 0.03
"""The least share of an untouched block's coefficients that is expected to lie anywhere."""


@dataclass(frozen=True, eq=False)
class Lattice:
    steps: Steps
    """(64,); 0 where the step could not be told."""
    noise: Floats
    """(64,): how far coefficients lie from the multiples."""
    outliers: Floats
    """(64,): the share that lies anywhere, in the blocks that keep to the lattice best."""

    @property
    def is_exact(self) -> bool:
        """Whether nothing but rounding has happened to the pixels since."""
        noise = self.noise[self.steps > 1]  # a step of 1 is too fine to tell
        return not len(noise) or bool(np.median(noise) < 1.4 * ROUNDING_NOISE)

    def blurred(self, noise: float) -> "Lattice":
        """For blocks whose coefficients were stirred by this much afterwards."""
        return replace(self, noise=np.hypot(self.noise, np.float32(noise)))

    def evidence(self, values: Floats) -> Floats:
        places = bins(values)
        evidence = self._usual_weights.take(places).sum(axis=-1)
        plain = is_plain(values)
        evidence[plain] = self._plain_weights.take(places[plain]).sum(axis=-1)
        return evidence

    def marks(self, values: Floats) -> tuple[float, float]:
        known = self.steps > 0
        steps = self.steps[known].astype(np.float32)
        sizes = np.abs(values[~is_plain(values)][:, known])
        coherence = np.exp(-2 * (np.pi * self.noise[known] / steps) ** 2) * (sizes >= _first_counted(steps))
        return float((coherence * np.cos(2 * np.pi * sizes / steps)).sum()), float((coherence**2).sum())

    @cached_property
    def _usual_weights(self) -> Floats:
        return self._weights(self.noise)

    @cached_property
    def _plain_weights(self) -> Floats:
        edge = (np.arange(SIDE * SIDE) < SIDE) | (np.arange(SIDE * SIDE) % SIDE == 0)
        noise = np.where(edge, np.hypot(self.noise, PLAIN_NOISE), self.noise)
        noise[0] = np.hypot(self.noise[0], 3 * PLAIN_NOISE)
        return self._weights(noise)

    def _weights(self, noise: Floats) -> Floats:
        """(64, VALUES): the evidence of a coefficient, by its frequency and size."""
        known = self.steps > 0
        step, spread, outliers = (each[known, None].astype(np.float32) for each in (self.steps, noise, self.outliers))
        values = VALUES.astype(np.float32)
        offset = np.abs(values - step * np.round(values / step))
        peaks = sum(np.exp(-0.5 * np.minimum(((offset - turn * step) / spread) ** 2, 100)) for turn in (-1, 0, 1))
        share = np.maximum(outliers, OUTLIERS)
        weights = -np.log(share + (1 - share) * peaks * step / (spread * np.float32(np.sqrt(2 * np.pi))))
        # Smooth areas have coefficients near zero whatever their past, so those never count. Small ones that are
        # not zero count against the lattice, but only where its zeros stay put.
        small = np.maximum(weights, 0) * (values > 4 * spread) * (outliers < OUTLIERS)
        weights = np.where(values < step - np.minimum(step / 2, 2 * spread) * (step > 1), small, weights)
        weights[:, -1] = 0
        table = np.zeros((len(known), len(VALUES)), np.float32)
        table[known] = weights
        return table


def fit_lattice(values: Floats, later: Steps | None) -> Lattice | None:
    """The lattice on which many of these (n, 64) coefficients lie, if any.

    `later` holds the steps of a compression on another grid that came after it, and blurred it.
    """
    finest, widest = (1, WIDEST_NOISE) if later is None else (2, WIDEST_NOISE + 0.3 * float(later.mean()))
    values = values[~is_plain(values)]
    counts = histograms(values)
    counts = counts[:, : int(np.flatnonzero(counts.any(axis=0)).max(initial=0)) + 1]
    sums, totals = _summed(counts, *_waves())
    coherences = sums / np.maximum(totals, 1)
    scores = np.where(finest <= STEPS, coherences * np.sqrt(2 * totals), 0)
    best = np.arange(SIDE * SIDE), scores.argmax(axis=1)
    if np.count_nonzero(scores[best] > MIN_STANDARD_SCORE) < FEWEST_FREQUENCIES:
        return None
    steps = STEPS[best[1]].astype(np.int32)
    noise = _noise(counts, steps, coherences[best].clip(1e-3, 1))
    found = (scores[best] > MIN_STANDARD_SCORE) & (noise < widest)
    if found.sum() < FEWEST_FREQUENCIES or _is_periodic(counts[found], steps[found]).sum() < FEWEST_PERIODIC:
        return None
    found &= noise < 2.5 * np.median(noise[found])
    return _measured(values, steps * found, noise)


def _is_periodic(counts: Floats, steps: Steps) -> NDArray[np.bool_]:
    """Whether each histogram peaks beyond its first multiple too. One shape that repeats gives a single peak."""
    turns = (VALUES[: counts.shape[1]] / steps[:, None]).astype(np.float32)
    beyond = counts * (turns >= 1.5)
    return (beyond * np.cos(2 * np.pi * turns)).sum(axis=1) > 3 * np.sqrt(beyond.sum(axis=1) / 2 + 1)


def _noise(counts: Floats, steps: Steps, coherence: Floats) -> Floats:
    """From the first two harmonics of the lattice, whose ratio does not depend on the share of edited blocks."""
    phases = (2 * np.pi * VALUES[: counts.shape[1]] / steps[:, None]).astype(np.float32)
    counts = counts * (phases > np.pi)
    second = (counts * np.cos(2 * phases)).sum(axis=1) / np.maximum(counts.sum(axis=1), 1)
    fading = np.where(second > 0.15, (second.clip(1e-3) / coherence) ** (1 / 3), coherence).clip(1e-3, 0.999)
    noise = steps * np.sqrt(-np.log(fading) / 2) / np.pi
    return np.maximum(noise, ROUNDING_NOISE).astype(np.float32)


def _measured(values: Floats, steps: Steps, noise: Floats) -> Lattice:
    """Measure the scatter again on the half of the blocks that fits best, where an edit cannot raise it."""
    coarse = steps > 1
    step = steps[coarse].astype(np.float32)
    offsets = np.abs(values[:, coarse] - step * np.round(values[:, coarse] / step))
    misfit = (offsets / step).sum(axis=1)
    offsets = offsets[misfit <= np.median(misfit)]
    noise, outliers = noise.copy(), np.zeros_like(noise)
    noise[coarse] = np.maximum(noise[coarse], np.sqrt((np.minimum(offsets, 4 * noise[coarse]) ** 2).mean(axis=0)))
    outliers[coarse] = 2 * (offsets > 3.5 * noise[coarse]).mean(axis=0)
    return Lattice(steps, noise, outliers.clip(0, 0.9))


def _first_counted(steps: NDArray[Any]) -> NDArray[np.floating]:
    """A trough beyond the noise around zero: counted from there, a histogram that merely falls scores below 0."""
    return np.where(steps == 1, 1.5, steps / 2)


@cache
def _waves() -> tuple[Floats, NDArray[np.intp]]:
    """(VALUES, STEPS): a wave that peaks on each step's multiples; and the first value that each step counts."""
    counted = VALUES[:, None] >= _first_counted(STEPS)
    return (np.cos(2 * np.pi * VALUES[:, None] / STEPS) * counted).astype(np.float32), counted.argmax(axis=0)


@kernel
def _summed(counts: Floats, waves: Floats, firsts: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """(64, STEPS) each: the waves summed over each histogram, most of whose bins are empty, and their counts."""
    sums, totals = np.zeros((2, len(counts), len(firsts)), np.float32)
    beyond = np.zeros(len(waves) + 1, np.float32)
    for frequency in range(len(counts)):
        own, total = sums[frequency], np.float32(0)
        for value in range(counts.shape[1] - 1, -1, -1):
            count = counts[frequency, value]
            if count:
                total += count
                for step in range(len(own)):
                    own[step] += count * waves[value, step]
            beyond[value] = total
        totals[frequency] = beyond[firsts]
    return sums, totals
