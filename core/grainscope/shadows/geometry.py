"""Can one light cast these shadows, or one mirror show these images?

After Kee, O'Brien and Farid (2013), and O'Brien and Farid (2012).

The line from a point of a shadow through the point that casts it passes through the light's image. With a disc of
uncertainty at each end, the line becomes a wedge: two linear inequalities in that image's homogeneous coordinates
(x, y, w). A light in front of the camera has w > 0. One behind it has w < 0, which reverses every wedge, and one level
with it has w = 0, so a single linear programme covers all three. The lines from points to their images in a flat
mirror meet likewise, at the vanishing point of the mirror's normal.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from math import asin, atan2, cos, dist, isfinite, sin
from operator import and_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.errors import SettingsError

MAX_PAIRS = 40
MIN_RADIUS = 0.5
"""No point can be placed more exactly than its pixel."""
LONGEST = 9999
"""Metres."""
LARGEST_CONFLICT = 4
"""Convex cones in three dimensions that have no ray in common include four that have none (Helly's theorem)."""
SCALE = 1000.0
"""Pixels to a unit, so that the three coordinates are of one size."""
TOLERANCE = 1e-9

Point = tuple[float, float]
Box = tuple[float, float, float, float]
Floats = NDArray[np.float64]


class Pair(NamedTuple):
    """In pixels of the upright photo: from a shadow to what casts it, or from an object to its reflection."""

    start: Point
    end: Point
    start_radius: float
    end_radius: float
    role: str = ""
    """On a ruler, what the line is: a `perspective.Line`."""
    metres: float = 0.0
    """On a ruler, its true length if that is known."""

    @property
    def radii(self) -> tuple[float, float]:
        return self.start_radius, self.end_radius

    @property
    def discs(self) -> tuple[tuple[Point, float], tuple[Point, float]]:
        return (self.start, self.start_radius), (self.end, self.end_radius)

    @property
    def has_direction(self) -> bool:
        """If the discs touch, any line passes through both, and the pair shows nothing."""
        return dist(self.start, self.end) > self.start_radius + self.end_radius

    @property
    def apex(self) -> Point:
        """Where the two tangents that pass between the discs cross."""
        share = self.start_radius / (self.start_radius + self.end_radius)
        return self.start[0] + share * (self.end[0] - self.start[0]), self.start[1] + share * (
            self.end[1] - self.start[1]
        )

    def inequalities(self) -> Floats:
        """(2, 3): the wedge is where both rows have a positive product with (x, y, w)."""
        heading = atan2(self.end[1] - self.start[1], self.end[0] - self.start[0])
        spread = asin((self.start_radius + self.end_radius) / dist(self.start, self.end))
        left, right = heading - spread, heading + spread
        normals = np.array([(-sin(left), cos(left)), (sin(right), -cos(right))])
        return np.column_stack([normals, -normals @ self.apex / SCALE])


class Solution(NamedTuple):
    in_front: bool
    """Whether a light in front of the camera fits every pair."""
    behind: bool
    conflict: tuple[int, ...] = ()
    """If neither does: a smallest set of pairs that no light fits, by their places in the list."""
    removable: tuple[int, ...] = ()
    """Each pair without which all the others agree."""


def check(pairs: Sequence[Pair], shape: tuple[int, int]) -> None:
    if len(pairs) > MAX_PAIRS:
        raise SettingsError(f"At most {MAX_PAIRS} pairs can be marked for one light or mirror.")
    for number, pair in enumerate(pairs, 1):
        if not all(0 <= x <= shape[1] and 0 <= y <= shape[0] for x, y in pair[:2]):
            raise SettingsError(
                f"Pair {number} has a point outside the photo, which is {shape[1]} × {shape[0]} pixels."
            )
        if not all(isfinite(radius) and radius >= MIN_RADIUS for radius in pair.radii):
            raise SettingsError(f"The uncertainty of pair {number} must be at least {MIN_RADIUS} pixels.")
        if not 0 <= pair.metres <= LONGEST:
            raise SettingsError(f"The known length of line {number} must be from 0 to {LONGEST:,} metres.")


def solve(pairs: Sequence[Pair]) -> Solution:
    """With three unknowns, the programme is solved by trying every vertex. That decides each subset too."""
    used = [index for index, pair in enumerate(pairs) if pair.has_direction]
    if not used:
        return Solution(True, True)
    rows = np.concatenate([pairs[index].inequalities() for index in used])
    vertices = _vertices(rows)
    sides = rows @ vertices.T > -TOLERANCE
    fits = sides[::2] & sides[1::2]
    if len(depths := vertices[fits.all(axis=0), 2]):
        return Solution(bool(depths.max() > -TOLERANCE), bool(depths.min() < TOLERANCE))
    # One bit for each vertex, so that thousands of subsets are quickly tried.
    bits = {index: int.from_bytes(np.packbits(own).tobytes()) for index, own in zip(used, fits, strict=True)}

    def agree(subset: Sequence[int]) -> bool:
        return bool(reduce(and_, map(bits.__getitem__, subset)))

    subsets = (subset for size in range(2, LARGEST_CONFLICT + 1) for subset in combinations(used, size))
    conflict = next((subset for subset in subsets if not agree(subset)), tuple(used))
    removable = tuple(index for index in conflict if agree([each for each in used if each != index]))
    return Solution(False, False, conflict, removable)


def edges(pairs: Sequence[Pair]) -> Floats:
    """(n, 3): the edges of the cone of all (x, y, w) that fit, of which there are none if the pairs conflict."""
    rows = np.concatenate([pair.inequalities() for pair in pairs if pair.has_direction])
    vertices = _vertices(rows)
    return vertices[(rows @ vertices.T > -TOLERANCE).all(axis=0)]


def crossing(line: Floats, box: Box) -> list[Point]:
    """The two ends of the part of a line (a, b, c), in units of `SCALE`, that lies in a box; or none."""
    corners = _corners(box)
    sides = corners @ line[:2] / SCALE + line[2]
    kept = _clipped(corners, sides)
    return [(x, y) for x, y in kept.tolist() if not (corners == (x, y)).all(axis=1).any()]


def region(pairs: Sequence[Pair], box: Box, behind: bool = False) -> list[Point]:
    """The corners of the part of a box (left, top, width, height) where the light's image can be."""
    corners = _corners(box)
    for row in (row for pair in pairs if pair.has_direction for row in pair.inequalities()):
        corners = _clipped(corners, (corners @ row[:2] / SCALE + row[2]) * (-1 if behind else 1))
    return [(x, y) for x, y in corners.tolist()]


def nearest_place(pairs: Sequence[Pair], shape: tuple[int, int], reach: float) -> Point | None:
    """A place near the photo's centre where the light's image can be, at most `reach` longer sides beyond the frame."""
    beyond, centre = reach * max(shape), (shape[1] / 2, shape[0] / 2)
    box = -beyond, -beyond, shape[1] + 2 * beyond, shape[0] + 2 * beyond
    corners = [corner for behind in (False, True) for corner in region(pairs, box, behind)]
    return min(corners, key=lambda corner: dist(corner, centre), default=None)


def wedges(pairs: Sequence[Pair], solution: Solution, box: Box) -> Iterator[tuple[int, list[Point]]]:
    """The wedges worth drawing, within a box: those on the light's side, or both ways for the pairs that conflict."""
    sides = [behind for behind, fits in zip((False, True), solution[:2], strict=True) if fits or solution.conflict]
    for index in solution.conflict or range(len(pairs)):
        if pairs[index].has_direction:
            yield from ((index, region([pairs[index]], box, behind)) for behind in sides)


def _corners(box: Box) -> Floats:
    left, top, width, height = box
    return np.array([(left, top), (left + width, top), (left + width, top + height), (left, top + height)], float)


def _vertices(rows: Floats) -> Floats:
    """Both unit vectors along each line where two of the planes meet."""
    first, second = np.triu_indices(len(rows), 1)
    lines = np.cross(rows[first], rows[second])
    lengths = np.linalg.norm(lines, axis=1)
    lines = lines[lengths > TOLERANCE] / lengths[lengths > TOLERANCE, None]
    return np.concatenate([lines, -lines])


def _clipped(corners: Floats, sides: Floats) -> Floats:
    """The part of a convex polygon where a linear function, which is `sides` at its corners, is not negative."""
    kept = []
    for here, side, following, next_side in zip(
        corners, sides, np.roll(corners, -1, 0), np.roll(sides, -1), strict=True
    ):
        if side >= 0:
            kept.append(here)
        if side * next_side < 0:
            kept.append(here + (following - here) * side / (side - next_side))
    return np.reshape(kept, (-1, 2))
