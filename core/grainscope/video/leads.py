"""Places in a timeline where to look first: jumps in the picture, freezes, and gaps in time."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.work import Progress, bands, unwatched
from grainscope.video.formats import clock
from grainscope.video.timeline import LIKENESS, Timeline

AROUND = 8
"""Frames on either side with which a change is compared. They take in a flash's end, and a dropped frame's fellows."""
NOISE = 2.0
"""Levels. A change below this may be the encoder's."""
PARTS = 6
"""Of the 144 parts of a frame, how many must jump: about what a person's arm covers."""
SPILL = 0.3
"""The share of a part's change that is expected next door, since things move on."""
JUMP = 2.7
"""How many times the change around it a jump is. Jolts and dropped frames seldom reach this."""
SETTLING = 3
"""Frames at the start, in which a camera finds its exposure."""
STILL, MOVING = 0.1, 0.5
"""Levels of motion: what an encoder's refining of a repeated frame stays under, and what a live picture reaches."""
LONG = 0.5
"""Seconds. Phones skip and repeat frames for less than this."""
FITFUL = 0.03
"""If more than this share of the steps are gaps, the recorder takes frames only when something changes."""
_BAND, _TRIALS = 2048, 200


class Sign(StrEnum):
    CUT = "cut"
    FREEZE = "freeze"
    GAP = "gap"
    CLOCK = "clock"


@dataclass(frozen=True)
class Lead:
    sign: Sign
    before: int
    after: int
    """The numbers of the frames on either side of it."""
    seconds: float
    """When `before` is shown."""
    size: float
    """For a cut, how many times the change around it; else seconds."""

    @property
    def words(self) -> str:
        what = {
            Sign.CUT: f"the picture jumps, {self.size:.0f} times as much as it changes nearby",
            Sign.FREEZE: f"the picture stands still for {self.size:.1f} s",
            Sign.GAP: f"no frame is recorded for {self.size:.1f} s",
            Sign.CLOCK: f"the stream's clock jumps {'back' if self.size < 0 else 'on'} by {abs(self.size):,.1f} s",
        }[self.sign]
        return f"At {clock(self.seconds)}, between frames {self.before:,} and {self.after:,}, {what}."


def find_leads(timeline: Timeline, progress: Progress = unwatched) -> list[Lead]:
    """List them in order of time. A jump that ends a gap or a freeze is part of that lead."""
    leads = [*_of_time(timeline), *_freezes(timeline)]
    explained = {each.after for each in leads}
    jumps = jumpiness(timeline, progress)
    for at in map(int, np.flatnonzero(jumps >= JUMP)):
        if at >= SETTLING and at + 1 not in explained and not timeline.damaged[at - 1 : at + 1].any():
            leads.append(Lead(Sign.CUT, at, at + 1, float(timeline.seconds[at - 1]), round(float(jumps[at]), 1)))
    return sorted(leads, key=lambda each: each.before)


def jumpiness(timeline: Timeline, progress: Progress = unwatched) -> NDArray[np.float32]:
    """For each frame, how many times more its most changed parts change than they do in any frame around it."""
    from scipy.ndimage import maximum_filter

    others = np.arange(-AROUND, AROUND + 1)[:, None] != 0
    ratios = np.ones(len(timeline), np.float32)
    for start, stop in bands(len(timeline), _BAND):
        progress(start / len(timeline))
        frames = np.arange(max(0, start - AROUND), min(len(timeline), stop + AROUND))
        changes = _changes(timeline, np.maximum(frames - 1, 0), frames)
        around = maximum_filter(changes, footprint=others, mode="constant")
        ratios[start:stop] = _ratio(changes, around)[start - frames[0] : stop - frames[0]]
    return ratios


def sensitivity(timeline: Timeline) -> float:
    """Try cuts of one second all along the video, and give the share that would be leads. A still scene hides them."""
    ends = np.searchsorted(timeline.seconds, timeline.seconds + 1) + 1
    starts = np.flatnonzero(ends < len(timeline))[SETTLING:]
    if not len(starts):
        return 0
    starts = starts[np.linspace(0, len(starts) - 1, min(_TRIALS, len(starts))).astype(int)]
    near = np.hstack([starts[:, None] - np.arange(AROUND), ends[starts, None] + 1 + np.arange(AROUND)])
    near = near.clip(1, len(timeline) - 1).ravel()
    around = _changes(timeline, near - 1, near).reshape(len(starts), 2 * AROUND, -1).max(axis=1)
    return float(np.mean(_ratio(_changes(timeline, starts, ends[starts]), around) >= JUMP))


def repeated(timeline: Timeline) -> NDArray[np.bool_]:
    """Mark the frames in which nothing has changed, not even the noise."""
    return (timeline.grain < STILL) & (timeline.motion < STILL) & ~timeline.damaged & (np.arange(len(timeline)) > 0)


def _changes(timeline: Timeline, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.float32]:
    """Measure each part's change between pairs of frames, apart from one of exposure."""
    before, after = (timeline.likeness[each].astype(np.float32) for each in (first, second))
    for each in (before, after):
        each -= each.mean(axis=(1, 2), keepdims=True)
    gain = np.sqrt((after.std(axis=(1, 2), keepdims=True) + 1) / (before.std(axis=(1, 2), keepdims=True) + 1))
    change = np.abs(before * gain - after / gain)
    rows = change[:, ::2] + change[:, 1::2]
    parts: NDArray[np.float32] = (rows[..., ::2] + rows[..., 1::2]).reshape(-1, LIKENESS**2 // 4) / 4
    parts[timeline.damaged[first] | timeline.damaged[second]] = 0
    return parts


def _ratio(changes: NDArray[np.float32], around: NDArray[np.float32]) -> NDArray[np.float32]:
    from scipy.ndimage import maximum_filter

    nearby = maximum_filter(around.reshape(-1, LIKENESS // 2, LIKENESS // 2), (1, 3, 3)).reshape(around.shape)
    expected = np.maximum(around, SPILL * nearby)
    largest = np.partition((changes + NOISE) / (expected + NOISE), -PARTS, axis=1)[:, -PARTS:]
    ratio: NDArray[np.float32] = np.exp(np.log(largest).mean(axis=1))
    return ratio


def _of_time(timeline: Timeline) -> Iterator[Lead]:
    steps = timeline.steps
    gaps = np.flatnonzero(steps >= max(LONG, 4 * timeline.period))
    for at in map(int, gaps if len(gaps) <= max(2, FITFUL * len(timeline)) else ()):
        yield Lead(Sign.GAP, at, at + 1, float(timeline.seconds[at - 1]), round(float(steps[at]), 3))
    for at in map(int, np.flatnonzero(timeline.jumps[1:]) + 1):
        yield Lead(Sign.CLOCK, at, at + 1, float(timeline.seconds[at - 1]), round(float(timeline.jumps[at]), 3))


def _freezes(timeline: Timeline) -> Iterator[Lead]:
    """A freeze begins and ends at once, where a scene that comes to rest slows down."""
    motion, seconds = timeline.motion, timeline.seconds
    still = (motion < np.where(timeline.types == ord("I"), MOVING, STILL)) & ~timeline.damaged
    edges = np.flatnonzero(np.diff(still, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        if start <= SETTLING or stop == len(timeline) or (length := seconds[stop] - seconds[start]) < LONG:
            continue
        was_moving = (motion[start - 4 : start] >= MOVING).sum() >= 2
        if was_moving and motion[stop] >= MOVING and np.median(timeline.grain[start:stop]) < STILL:
            yield Lead(Sign.FREEZE, start, stop + 1, float(seconds[start - 1]), round(float(length), 3))
