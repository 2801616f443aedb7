"""Each word against the words around it, and each glyph against the rest of its line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.traces.lettering.glyphs import Glyphs
from grainscope.traces.lettering.words import Floats, Lettering, Numbers

PEERS = 8
LEAST_PEERS = 3
FLOORS = {
    "sharpness": 0.015,
    "crispness": 0.02,
    "stroke": 0.02,
    "body": 0.008,
    "contrast": 0.015,
    "red": 0.008,
    "blue": 0.008,
    "grain": 0.06,
    "ground": 0.5,
    "marks": 0.1,
}
"""What is compared, and the least scatter that is assumed of it. Most are logarithms."""


@dataclass(frozen=True, eq=False)
class Styles:
    """One row for each unit: all are lines, all words or all glyphs."""

    starts: Numbers
    stops: Numbers
    """Its glyphs."""
    peers: Numbers
    """(units, PEERS): the units that it was compared with, nearest first; then -1."""
    offsets: dict[str, Floats]
    """Its values less its peers' medians."""
    scores: dict[str, Floats]
    """The same in standard deviations of the whole picture's offsets."""
    alone: Floats
    """The distance, in those standard deviations, to the most similar unit of another line."""
    baseline: Floats
    """Pixels by which it stands below the glyphs on either side."""
    judged: NDArray[np.bool_]
    """Whether it is of a letter's size and has enough peers."""

    def glyphs(self, unit: int) -> Numbers:
        return np.arange(self.starts[unit], self.stops[unit])

    def peer_glyphs(self, unit: int) -> Numbers:
        return np.concatenate([self.glyphs(peer) for peer in self.peers[unit] if peer >= 0])


def glyph_values(measured: Glyphs, marks: Floats) -> Floats:
    """(glyphs, FLOORS). `marks` is each one's evidence against the picture's earlier compression."""
    contrast = np.abs(measured.ink - measured.ground) + 1
    ratios = np.log(
        [measured.sharpness, measured.crispness, measured.mass / measured.edge, measured.body + 0.01, contrast]
    )
    return np.vstack([ratios, measured.red, measured.blue, np.log(measured.grain + 0.4), measured.ground, marks]).T


def compare(found: Lettering, measured: Glyphs, values: Floats, shaped: NDArray[np.bool_], unit: Numbers) -> Styles:
    """`unit` gives each glyph's line, its word, or its own number."""
    starts = np.flatnonzero(np.diff(unit, prepend=-1)).astype(np.int32)
    stops, words = np.r_[starts[1:], len(values)], len(starts) < len(values)
    boxes = np.hstack(
        [np.minimum.reduceat(found.boxes[:, :2], starts), np.maximum.reduceat(found.boxes[:, 2:], starts)]
    )
    edges = np.add.reduceat(measured.edge, starts)
    own = (np.add.reduceat(values * measured.edge[:, None], starts) / edges[:, None]).astype(np.float32)
    heights = np.maximum.reduceat(found.heights, starts)
    usable = np.logical_or.reduceat(shaped, starts) & (heights > 0.5 * found.height)
    contrast = own[:, list(FLOORS).index("contrast")]
    usable &= contrast > min(np.median(contrast) - 0.9, np.log(60))  # Fainter marks are stains.
    if words:
        usable &= boxes[:, 2] - boxes[:, 0] > 0.8 * heights
    else:  # A part of a character, or of a sign like %, stands over or under its neighbour.
        shared = np.minimum(boxes[1:, 2], boxes[:-1, 2]) - boxes[1:, 0]
        shared, widths = shared * (np.diff(found.line) == 0), boxes[:, 2] - boxes[:, 0]
        usable &= np.maximum(np.r_[shared, 0], np.r_[0, shared]) < 0.4 * widths
    peers = _peers(boxes, heights, found.line[starts], usable, 400 if words else 2 * PEERS, words)
    judged = usable & (peers[:, LEAST_PEERS - 1] >= 0)
    offsets = own - _medians(own, peers)
    scores, alone = np.zeros_like(offsets), np.zeros(len(own), np.float32)
    if judged.any():
        steadiness = (edges / np.median(edges[judged])).clip(0.25, 2.5)[:, None] ** 0.35  # A short word scatters more.
        scatter = np.quantile(np.abs(offsets * steadiness)[judged], 0.8, axis=0) / 1.28
        scatter = np.hypot(scatter, list(FLOORS.values())).astype(np.float32)
        scores = offsets * steadiness / scatter
        alone = _alone(
            np.ascontiguousarray((own / scatter)[:, :7]), np.abs(scores).max(axis=1) > 2, found.line[starts], usable
        )
    baseline = _baselines(measured.foot, found.heights, found.line, starts, stops.astype(np.int32))
    named = (dict(zip(FLOORS, each.T, strict=True)) for each in (offsets, scores))
    return Styles(starts, stops, peers, next(named), next(named), alone, baseline, judged)


@kernel
def _peers(
    boxes: Numbers, heights: Numbers, line: Numbers, usable: NDArray[np.bool_], reach: int, far: bool
) -> Numbers:
    """The nearest units of about the same height: on its line first, and on others if `far`."""
    peers, costs = np.full((len(boxes), PEERS), -1, np.int32), np.empty(PEERS)
    for one in range(len(boxes)):
        costs[:] = 1e9
        for two in range(max(one - reach, 0), min(one + reach, len(boxes)) if usable[one] else 0):
            taller = max(heights[one], heights[two]) / min(heights[one], heights[two])
            if two == one or not usable[two] or taller > 1.8 or not (far or line[one] == line[two]):
                continue
            across = max(boxes[two, 0] - boxes[one, 2], boxes[one, 0] - boxes[two, 2], 0)
            down = abs(boxes[two, 3] - boxes[one, 3])
            cost = (0.3 * across + down) / heights[one] + (1 if line[one] == line[two] else 12) * (taller - 1)
            cost += 2 * (line[one] != line[two])
            place = PEERS - 1
            if cost < costs[place]:
                while place and cost < costs[place - 1]:
                    costs[place], peers[one, place] = costs[place - 1], peers[one, place - 1]
                    place -= 1
                costs[place], peers[one, place] = cost, two
    return peers


def _medians(values: Floats, peers: Numbers) -> Floats:
    counts, units = (peers >= 0).sum(axis=1), np.arange(len(peers))
    rising = np.sort(np.where(peers[..., None] >= 0, values[peers], np.float32(1e6)), axis=1)
    return np.where(counts[:, None] > 0, (rising[units, (counts - 1) // 2] + rising[units, counts // 2]) / 2, values)


@kernel
def _alone(styles: Floats, wanted: NDArray[np.bool_], line: Numbers, usable: NDArray[np.bool_]) -> Floats:
    alone = np.zeros(len(styles), np.float32)
    for one in range(len(styles)):
        if wanted[one] and usable[one]:
            least = np.float32(400)
            for two in range(len(styles)):
                if usable[two] and line[two] != line[one]:
                    squares = np.float32(0)
                    for value in range(styles.shape[1]):
                        squares += (styles[one, value] - styles[two, value]) ** 2
                    least = min(least, squares)
            alone[one] = np.sqrt(least)
    return alone


@kernel
def _baselines(foot: Floats, heights: Numbers, line: Numbers, starts: Numbers, stops: Numbers) -> Floats:
    """A unit's usual foot against those of the glyphs beside it. Three quarters of the pairs are so far apart."""
    below = np.zeros(len(starts), np.float32)
    apart = np.empty(256, np.float32)
    for unit in range(len(starts)):
        count = 0
        for own in range(starts[unit], min(stops[unit], starts[unit] + 8)):
            for other in range(max(starts[unit] - 6, 0), min(stops[unit] + 6, len(foot))):
                beside = line[other] == line[own] and not starts[unit] <= other < stops[unit]
                if beside and abs(foot[own] - foot[other]) < 0.15 * max(heights[own], heights[other]):
                    place = count
                    while place and apart[place - 1] > foot[own] - foot[other]:
                        apart[place] = apart[place - 1]
                        place -= 1
                    apart[place] = foot[own] - foot[other]
                    count += 1
        if count >= 3:
            below[unit] = max(apart[count // 4], 0) + min(apart[count - 1 - count // 4], 0)
    return below
