"""Vanishing points, the horizon, and heights from one known height (Criminisi, Reid and Zisserman 2000).

Points and lines are homogeneous, in units of `SCALE`. Two level directions give the horizon l, and the uprights the
vertical vanishing point v. An upright from foot b to top t has t ~ b / (l . b) + a Z v, where Z is its height and the
factor a is the same for all. Each range comes from placing every point anew within its circle.
"""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grainscope.shadows.geometry import SCALE, Floats, Pair, solve

PLACEMENTS = 1000
COVERED = (2.5, 97.5)


class Line(StrEnum):
    """What a line on a ruler is."""

    ALONG = "along"
    ACROSS = "across"
    UPRIGHT = "upright"
    LENGTH = "length"

    @property
    def words(self) -> str:
        return {Line.ALONG: "level, one way", Line.ACROSS: "level, another way"}.get(self, self.value)


DIRECTIONS = Line.ALONG, Line.ACROSS, Line.UPRIGHT
"""The lines of each are parallel in the scene."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Measures(NamedTuple):
    horizon: Floats | None
    astray: tuple[Line, ...]
    """The directions whose lines have no point in common. Then no height is given."""
    heights: dict[int, Estimate]
    """In metres, by the place of the upright among the pairs."""
    camera: Estimate | None
    lengths: dict[int, Estimate]
    """Of plain lines, in proportion to those whose length is known."""


@lru_cache(8)
def measure(pairs: tuple[Pair, ...]) -> Measures:
    """Uprights run from foot to top, and stand on one level ground."""
    ends = _placements(pairs)
    used = {role: [at for at, pair in enumerate(pairs) if pair.role == role and pair.has_direction] for role in Line}
    points = {role: _vanishing_point(ends[:, used[role]]) for role in DIRECTIONS if len(used[role]) > 1}
    astray = tuple(role for role, point in points.items() if not _meet([pairs[at] for at in used[role]], point[0]))
    known = np.array([pair.metres for pair in pairs])
    spans = np.linalg.norm(ends[:, :, 1] - ends[:, :, 0], axis=-1)
    lengths = _scaled(spans[:, used[Line.LENGTH]], used[Line.LENGTH], known)
    if not points.keys() >= {Line.ALONG, Line.ACROSS}:
        return Measures(None, astray, {}, None, lengths)
    horizon, heights = np.cross(points[Line.ALONG], points[Line.ACROSS]), {}
    if Line.UPRIGHT in points and not astray:
        unscaled = _heights(ends[:, used[Line.UPRIGHT]], horizon, points[Line.UPRIGHT])
        heights = _scaled(unscaled, [*used[Line.UPRIGHT], len(pairs)], np.append(known, 0))
    camera = heights.pop(len(pairs), None)
    return Measures(horizon[0], astray, heights, camera, lengths)


def _placements(pairs: Sequence[Pair]) -> Floats:
    """(placements, pairs, 2 ends, 3). The first is as marked."""
    random, shape = np.random.default_rng(0), (PLACEMENTS, len(pairs), 2)
    angles, reach = random.uniform(0, 2 * np.pi, shape), np.sqrt(random.random(shape))
    reach *= np.reshape([pair.radii for pair in pairs], (-1, 2))
    reach[0] = 0
    moves = reach[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    points = (np.reshape([pair[:2] for pair in pairs], (-1, 2, 2)) + moves) / SCALE
    return np.concatenate([points, np.ones((*shape, 1))], axis=-1)


def _vanishing_point(ends: Floats) -> Floats:
    """(placements, 3): by least squares, in which a longer line counts for more."""
    lines = np.cross(ends[:, :, 0], ends[:, :, 1])
    return np.linalg.eigh(lines.swapaxes(1, 2) @ lines)[1][..., 0]


def _meet(pairs: Sequence[Pair], point: Floats) -> bool:
    """Whether lines through all the circles can share a point, whichever way each was drawn."""

    def towards(pair: Pair) -> Pair:
        start, end = np.array(pair[:2]) / SCALE
        onwards = (end - start) @ (point[:2] - point[2] * (start + end) / 2) > 0
        return pair if onwards else Pair(pair.end, pair.start, pair.end_radius, pair.start_radius)

    return not solve([towards(pair) for pair in pairs]).conflict


def _heights(uprights: Floats, horizon: Floats, vertical: Floats) -> Floats:
    """(placements, uprights + 1), in an unknown unit. The last is the camera's, which is level with the horizon."""
    feet, tops, vertical, horizon = uprights[:, :, 0], uprights[:, :, 1], vertical[:, None], horizon[:, None]
    rising = np.cross(tops, vertical)
    with np.errstate(all="ignore"):
        own = np.vecdot(np.cross(tops, feet), rising) / np.vecdot(rising, rising) / np.vecdot(horizon, feet)
        return np.hstack([own, 1 / np.vecdot(horizon, vertical)])


def _scaled(unscaled: Floats, places: list[int], known: Floats) -> dict[int, Estimate]:
    """Those of unknown length, in the unit of the others."""
    given = known[places] > 0
    if not given.any():
        return {}
    with np.errstate(all="ignore"):
        metres = unscaled * known[places].sum() / unscaled[:, given].sum(axis=1, keepdims=True)
    if not np.isfinite(metres).all():
        return {}
    found = zip(places, given, metres[0].tolist(), *np.percentile(metres, COVERED, axis=0).tolist(), strict=True)
    return {place: Estimate(*numbers) for place, is_given, *numbers in found if not is_given}
