"""Where the frames of one video lie in another: the spans that it covers, and those that are missing or added."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.work import Progress, bands, unwatched
from grainscope.video.timeline import Timeline

ASKED, MOST_OFFSETS = 240, 400
"""How many frames are sought in the whole source, and how many of the offsets that they suggest are then followed."""
SLIP, JUMP = 1.0, 7.0
"""What it costs to change the offset by a frame, as another frame rate does, and by more. A frame's cost is the
logarithm of its error."""
UNLIKE = 0.3
"""The mean squared error, between pictures of variance 1, beyond which two frames are of different scenes."""
CERTAIN, CLEAR, FAINT = 0.97, 0.9, 0.6
"""Correlations of what changes in both: two recordings by one fixed camera share all else. The first is enough even
if the pace differs, and the last if all that differs is within `CODING_NOISE` levels."""
CODING_NOISE = 1.2
FEWEST = 6
"""Frames of a span."""
LEAST_MISSING = 0.12
"""Seconds, beyond a frame of the version. A change of rate drops less."""
_BAND = 4096


class Span(NamedTuple):
    """Frames by their numbers, both ends included."""

    first: int
    last: int
    source_first: int
    source_last: int


@dataclass(frozen=True)
class Placement:
    spans: tuple[Span, ...]
    """In the version's order."""
    frames: int
    source_frames: int

    @classmethod
    def whole(cls, frames: int) -> Self:
        return cls((Span(1, frames, 1, frames),), frames, frames)

    @property
    def covered(self) -> tuple[int, int]:
        return min(each.source_first for each in self.spans), max(each.source_last for each in self.spans)

    @property
    def missing(self) -> list[tuple[int, int]]:
        """The source's frames that lie between those that the version has."""
        gaps, reached = [], self.covered[0]
        for each in sorted(self.spans, key=lambda span: span.source_first):
            gaps += [(reached + 1, each.source_first - 1)] * (each.source_first - reached > 2)
            reached = max(reached, each.source_last)
        return gaps

    @property
    def added(self) -> list[tuple[int, int]]:
        """The version's frames between its spans, which are not in the source."""
        return [(a.last + 1, b.first - 1) for a, b in pairwise(self.spans) if b.first - a.last > 1]

    @property
    def reordered(self) -> bool:
        return any(b.source_first < a.source_last for a, b in pairwise(self.spans))


def features(likeness: NDArray[Any]) -> NDArray[np.float32]:
    """Make each picture a row of mean 0 and variance near 1, so that brightness and contrast do not count."""
    rows = likeness.reshape(len(likeness), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)[:, None] / rows.shape[1] + 4)
    return rows


def errors(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give the mean squared error between each row of one and each row of the other."""
    squares = np.einsum("ij,ij->i", first, first)[:, None] + np.einsum("ij,ij->i", second, second)
    mean: NDArray[np.float32] = np.maximum(squares - 2 * first @ second.T, 0) / first.shape[1]
    return mean


def place(source: Timeline, version: Timeline, progress: Progress = unwatched) -> Placement | None:
    """Follow the version through the source. None if it is no version of it, or too still to tell."""
    asked = np.unique(np.linspace(0, len(version) - 1, ASKED).astype(int))
    sought, bias = features(version.likeness[asked]), np.zeros(version.likeness[0].size, np.float32)
    for _ in range(2):  # What differs in every frame alike, such as a logo or the scaler's habits, is taken out.
        nearest, least = _nearest(source, sought - bias, progress)
        if not (alike := least < UNLIKE).any():
            return None
        bias = np.median((sought - features(source.likeness[nearest]))[alike], axis=0)
    nearest, least = _nearest(source, sought - bias, progress)
    alike &= least <= np.quantile(least[alike], 0.9)
    noise = max(1e-5, float(np.quantile(least[alike], 0.3)))
    steps, votes = np.unique(
        np.round((source.seconds[nearest] - version.seconds[asked])[alike] / source.period), return_counts=True
    )
    likeliest = steps[np.argsort(-votes, kind="stable")[: MOST_OFFSETS // 5]]
    offsets = np.unique(likeliest[:, None] + np.arange(-2, 3))
    matches = _follow(source, version, bias, offsets, noise, progress)
    spans = _spans(source, version, matches)
    is_version = spans and _moves_alike(source, version, matches, spans)
    return Placement(spans, len(version), len(source)) if is_version else None


def _nearest(source: Timeline, sought: NDArray[np.float32], progress: Progress) -> tuple[NDArray[Any], NDArray[Any]]:
    nearest, least = np.zeros(len(sought), np.int64), np.full(len(sought), np.inf)
    for start, stop in bands(len(source), _BAND):
        progress(0)
        found = errors(sought, features(source.likeness[start:stop]))
        nearest = np.where(found.min(axis=1) < least, start + found.argmin(axis=1), nearest)
        least = np.minimum(least, found.min(axis=1))
    return nearest, least


def _shown_at(source: Timeline, seconds: NDArray[Any]) -> NDArray[np.int64]:
    """Find the frame that is on the screen at each time; -1 outside the video."""
    frames = np.searchsorted(source.seconds, seconds + source.period / 2) - 1
    return np.where(seconds > source.seconds[-1] + source.period, -1, frames)


def _follow(
    source: Timeline, version: Timeline, bias: NDArray[Any], offsets: NDArray[Any], noise: float, progress: Progress
) -> NDArray[np.int64]:
    """Find each frame's match, or -1, on the cheapest path through the offsets and a state of no match (Viterbi)."""
    count, unmatched = len(offsets), np.log(min(UNLIKE, max(0.03, 30 * noise)) + noise)
    adjacent = np.append(np.diff(offsets) == 1, False)
    from_below, from_above = (
        np.where(each, SLIP, np.inf) for each in (np.append(False, adjacent), np.append(adjacent, False))
    )
    totals, states = np.zeros(count + 1), np.arange(count + 1)
    came_from, ways = np.zeros((len(version), count + 1), np.int16), np.zeros((4, count + 1))
    origins = np.stack([states, states - 1, states + 1, states])
    for start, stop in bands(len(version), 128):
        progress(start / len(version))
        frames = _shown_at(source, version.seconds[start:stop, None] + offsets * source.period)
        used, columns = np.unique(frames, return_inverse=True)
        found = errors(features(version.likeness[start:stop]) - bias, features(source.likeness[used]))
        costs = np.log(np.take_along_axis(found, columns.reshape(frames.shape), axis=1) + noise)
        costs = np.where(frames < 0, unmatched + 1, np.minimum(costs, unmatched + 1))
        costs = np.hstack([costs, np.full((len(costs), 1), unmatched)])
        costs[version.damaged[start:stop]] = 0
        for at, row in enumerate(costs, start):
            origins[3] = totals.argmin()
            ways[0], ways[3] = totals, totals.min() + JUMP
            ways[1], ways[2] = totals[origins[1]] + from_below, totals[origins[2] % (count + 1)] + from_above
            best = ways.argmin(axis=0)
            totals, came_from[at] = ways[best, states] + row, origins[best, states]
    path = np.zeros(len(version), np.int64)
    state = int(totals.argmin())
    for at in range(len(version) - 1, -1, -1):
        path[at], state = state, came_from[at, state]
    return np.where(path < count, _shown_at(source, version.seconds + offsets[path % count] * source.period), -1)


def _spans(source: Timeline, version: Timeline, matches: NDArray[np.int64]) -> tuple[Span, ...]:
    """Cut the matches where the source leaps on or back. A few frames that match nothing, or elsewhere, are noise."""
    slack = LEAST_MISSING + max(version.period, source.period)

    def joins(first: int, second: int) -> bool:
        went_on = source.seconds[matches[second]] - source.seconds[matches[first]]
        skipped = went_on - min(version.seconds[second] - version.seconds[first], (second - first) * version.period)
        return (
            second - first <= FEWEST and went_on > -slack and (skipped < slack or matches[second] - matches[first] <= 2)
        )

    runs: list[list[int]] = []
    for at in np.flatnonzero(matches >= 0).tolist():
        if runs and runs[-1][1] == at - 1 and joins(at - 1, at):
            runs[-1][1] = at
        else:
            runs.append([at, at])
    joined: list[list[int]] = []
    for first, last in (each for each in runs if each[1] - each[0] + 1 >= min(FEWEST, round(0.3 / version.period))):
        if joined and joins(joined[-1][1], first):
            joined[-1][1] = last
        else:
            joined.append([first, last])
    return tuple(Span(first + 1, last + 1, int(matches[first]) + 1, int(matches[last]) + 1) for first, last in joined)


def _moves_alike(source: Timeline, version: Timeline, matches: NDArray[np.int64], spans: tuple[Span, ...]) -> bool:
    """Tell whether the same things change in both, over each quarter of a second, and at the same pace."""
    lag = max(1, round(0.25 / version.period))
    starts = np.concatenate([np.arange(each.first - 1, each.last - lag) for each in spans])
    starts = starts[(matches[starts] >= 0) & (matches[starts + lag] >= 0)]
    if len(starts) < FEWEST:
        return False
    starts = starts[:: -(-len(starts) // _BAND)]
    ours = features(version.likeness[starts + lag]) - features(version.likeness[starts])
    theirs = features(source.likeness[matches[starts + lag]]) - features(source.likeness[matches[starts]])
    shared = (ours * theirs).sum() / np.sqrt((ours**2).sum() * (theirs**2).sum() + 1e-9)
    levels = (ours - theirs).std() * version.likeness[starts].std(axis=(1, 2)).mean()
    lengths = np.array([[each.last - each.first, each.source_last - each.source_first] for each in spans])
    ours_long, theirs_long = (lengths * (version.period, source.period)).T
    same_pace = np.abs(ours_long - theirs_long).sum() <= 0.1 * ours_long.sum() + len(spans) * version.period
    return bool(shared >= CERTAIN or (same_pace and shared >= CLEAR) or (levels <= CODING_NOISE and shared >= FAINT))
