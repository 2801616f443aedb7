"""The comb of an earlier encoding: its key frames renewed the noise, which costs the present encoder at even steps.

After Vázquez-Padín and others (2012), with the frames' sizes and noise in place of macroblock types.
"""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from grainscope.video.timeline import Timeline

SHORTEST, LONGEST = 10, 300
"""Frames between key frames. Shorter rhythms come from the order of predicted frames and from changes of rate."""
TEETH = 3
"""The fewest that make a comb."""
CHANCE = 0.01
"""How likely so high a comb may be by chance, over all the steps and phases that are tried."""
SHIFT_COST = 6.5
STRETCH, MOST_STRETCHES = 1500, 8
"""Frames that are searched together. A cut moves the comb, so one phase does not hold for long."""


@dataclass(frozen=True)
class Comb:
    step: int
    runs: tuple[tuple[int, int], ...]
    """The first and last tooth of each stretch in which the phase holds. Frames went or came between two."""

    @property
    def teeth(self) -> list[int]:
        """The numbers of the frames that were key frames before."""
        return [number for first, last in self.runs for number in range(first, last + 1, self.step)]

    @property
    def words(self) -> str:
        shifts = [f"near frame {(a[1] + b[0]) // 2:,}" for a, b in pairwise(self.runs)]
        more = f", and in {len(shifts) - 3:,} more places" * (len(shifts) > 3)
        return f"signs of a key frame every {self.step} frames" + f"; they shift {', '.join(shifts[:3])}{more}" * bool(
            shifts
        )


def find_comb(timeline: Timeline) -> Comb | None:
    """Look for one. It is faint after a strong or a resizing encoding, so its absence shows nothing."""
    heights = prominence(timeline)
    keys = np.diff(np.flatnonzero(timeline.types == ord("I")))
    present = int(np.median(keys)) if len(keys) else len(timeline)
    # The present encoder treats each place in its own groups alike, which makes combs too.
    steps = [step for step in range(2, min(LONGEST, len(timeline) // TEETH) + 1) if step % present]
    if not steps or np.isnan(heights).all():
        return None
    stretches = np.array_split(heights, -(-len(heights) // STRETCH))
    stretches = stretches[:: -(-len(stretches) // MOST_STRETCHES)]
    stretches += np.array_split(stretches[0], 2)
    for stretch in stretches:
        for _ in range(3):
            chance, step = _likeliest(stretch, steps)
            if chance * len(steps) * len(stretches) > CHANCE:
                break
            if step >= SHORTEST:
                teeth = _teeth(_ranks(heights), step)
                runs = (list(run) for _, run in groupby(teeth, key=lambda number: number % step))
                return Comb(step, tuple((run[0], run[-1]) for run in runs))
            phases = np.arange(len(stretch)) % step
            stretch = stretch - (np.bincount(phases, np.nan_to_num(stretch)) / np.bincount(phases))[phases]
    return None


def prominence(timeline: Timeline) -> NDArray[np.float64]:
    """For each frame, how far its size and noise stand above its neighbours'. It is NaN at the present key frames."""
    from scipy.ndimage import median_filter

    noise, sizes = np.log(timeline.grain + 0.1), np.zeros(len(timeline))
    for kind in b"PB":
        own = np.log(timeline.sizes[timeline.types == kind] + 1)
        sizes[timeline.types == kind] = own - median_filter(own, 7, mode="mirror")
    # What is new in a frame that is predicted both ways is paid for by the next one that is not.
    anchors = np.append(np.flatnonzero(timeline.types != ord("B")), len(timeline) - 1)
    paid = sizes[anchors[np.searchsorted(anchors, np.arange(len(timeline)))]]
    measures = (paid, 1), (noise - median_filter(noise, 7, mode="mirror"), 1), (sizes, 0.5)
    heights = sum(weight * each / (each.std() + 1e-9) for each, weight in measures)
    return np.where(np.isin(timeline.types, list(b"PB")) & ~timeline.damaged, heights, np.nan)


def _ranks(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give the share of frames that are at least as high; NaN where the height is."""
    known = np.sort(heights[~np.isnan(heights)])
    return np.where(np.isnan(heights), np.nan, (len(known) - np.searchsorted(known, heights)) / max(1, len(known)))


def _likeliest(heights: NDArray[np.float64], steps: list[int]) -> tuple[float, int]:
    """Find the step whose best phase is least likely by chance, by Fisher's sum of the teeth's ranks."""
    from scipy.special import gammaincc

    places = np.flatnonzero(~np.isnan(heights))
    surprise, chances = -np.log(_ranks(heights)[places]), []
    for step in steps:
        counts, sums = np.bincount(places % step, minlength=step), np.bincount(places % step, surprise, step)
        chances.append((float(gammaincc(counts, sums)[counts >= TEETH].min(initial=1)) * step, step))
    return min(chances)


def _teeth(ranks: NDArray[np.float64], step: int) -> tuple[int, ...]:
    """Find the likeliest chain of frames a step apart. Changing its phase costs as much as three clear teeth give."""
    gains = np.nan_to_num(np.log(0.2 + 8 * (1 - ranks) ** 9)).tolist()
    scores: list[float] = []
    earlier: list[int] = []
    for at, gain in enumerate(gains):
        score, before = (scores[at - step], at - step) if at >= step else (0.0, -1)
        if at >= step and gain > 0:
            other = max(range(at - step + 1, at), key=scores.__getitem__)
            score, before = max((score, before), (scores[other] - SHIFT_COST, other))
        scores.append(score + gain)
        earlier.append(before)
    chain = [max(range(len(gains) - step, len(gains)), key=scores.__getitem__)]
    while earlier[chain[-1]] >= 0:
        chain.append(earlier[chain[-1]])
    return tuple(at + 1 for at in reversed(chain))
