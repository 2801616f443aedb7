"""From noisy evidence, one number a cell, to compact regions and their outlines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.outline import Outline
from grainscope.runtime.kernel import kernel

Floats = NDArray[np.float32]
Cells = NDArray[np.bool_]

MOST_REGIONS = 12
"""Only the largest are examined: more than these are one scattered effect, not that many edits."""
FINEST_OUTLINE = 4
"""An outline is traced on at most this many points along a cell's side."""
MARGIN = 8
"""Cells kept around a region, for comparing it with its surroundings."""


def tv_denoised(evidence: NDArray[Any], border_cost: float, rounds: int = 80) -> Floats:
    """Evidence averaged within regions whose borders stay sharp (total-variation denoising).

    The cells above 0 are the set with the most evidence, less `border_cost` for each cell's length of border.
    """
    return _denoise(np.ascontiguousarray(evidence, np.float32), np.float32(border_cost), rounds)


@dataclass(frozen=True, eq=False)
class Region:
    """Connected cells of a map, held within a window of it."""

    window: tuple[slice, slice]
    cells: Cells

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.cells))

    def values(self, of: NDArray[Any]) -> NDArray[Any]:
        return of[self.window][self.cells]

    def grown(self, by: int) -> "Region":
        """Wider on every side by up to `MARGIN` cells, or narrower if `by` is negative."""
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(by) + 1,) * 2)
        change = cv2.dilate if by > 0 else cv2.erode
        return Region(self.window, change(self.cells.view(np.uint8), disc).view(np.bool_))

    def ring(self, start: int, stop: int) -> "Region":
        """The cells between two distances from the border, outwards; negative ones lie inside."""
        return Region(self.window, self.grown(stop).cells & ~self.grown(start).cells)

    def within(self, cells: Cells) -> "Region":
        return Region(self.window, self.cells & cells[self.window])

    def hull(self) -> "Region":
        rings, _ = cv2.findContours(self.cells.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if not rings:
            return self
        corners = cv2.convexHull(np.concatenate(rings))
        return Region(self.window, cv2.fillConvexPoly(np.zeros(self.cells.shape, np.uint8), corners, 1).view(np.bool_))

    def filled(self, holes: Cells) -> "Region":
        """With those of its holes closed that consist mostly of `holes`."""
        count, labels = cv2.connectedComponents(np.pad(~self.cells, 1, constant_values=True).view(np.uint8), None, 4)
        outside, labels = labels[0, 0], labels[1:-1, 1:-1]
        if count <= 2:
            return self
        closing = np.bincount(labels.ravel(), holes[self.window].ravel() - 0.5, count) > 0
        closing[outside] = False
        return Region(self.window, self.cells | closing[labels])

    def on(self, shape: tuple[int, ...]) -> Cells:
        whole = np.zeros(shape[:2], np.bool_)
        whole[self.window] = self.cells
        return whole

    def outline(self, grid: BlockMap, shape: tuple[int, int], level: float = 0.5) -> Outline:
        """A smooth outline in a photo of this shape. A `level` over 0.5 draws it inside the outermost cells."""
        # One more cell on each side reaches the leftover rows and columns at the photo's edge.
        cells = np.pad(self.cells, 1, mode="edge").astype(np.uint8) * 255
        points = min(grid.cell, FINEST_OUTLINE)
        soft = cv2.resize(cv2.GaussianBlur(cells, (0, 0), min(0.9, np.sqrt(self.size) / 5)), None, fx=points, fy=points)
        corner = [grid.origin[axis] + (self.window[axis].start - 1) * grid.cell for axis in (1, 0)]
        rings = Outline.of(soft >= level * soft.max()).rings
        scaled = (((ring + 0.5) * grid.cell / points + corner).astype(np.int32) for ring in rings)
        return Outline(tuple(ring.clip(0, (shape[1] - 1, shape[0] - 1)).astype(np.int32) for ring in scaled))

    @property
    def perimeter(self) -> float:
        rings, _ = cv2.findContours(self.cells.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        return float(sum(cv2.arcLength(ring, True) + np.pi for ring in rings))

    @classmethod
    def of(cls, outline: Outline, grid: BlockMap) -> "Region":
        """The cells of a map that an outline touches: one at least."""
        limits = np.array(grid.values.shape[1::-1]) - 1
        rings = [((ring - grid.origin[::-1]) // grid.cell).clip(0, limits).astype(np.int32) for ring in outline.rings]
        return cls.inside(rings, grid.values.shape)

    @classmethod
    def inside(cls, rings: Sequence[NDArray[Any]], shape: tuple[int, ...]) -> "Region":
        """The cells on and within rings of (x, y), in a map of this shape."""
        window = _window(*cv2.boundingRect(np.concatenate(rings)))
        cells = np.zeros([len(range(side)[span]) for side, span in zip(shape, window, strict=False)], np.uint8)
        cv2.fillPoly(cells, rings, 1, offset=(-window[1].start, -window[0].start))
        return cls(window, cells.view(np.bool_))


def regions_of(cells: Cells, smallest: int, weights: Floats | None = None) -> Iterator[Region]:
    """The connected parts with at least `smallest` cells: the largest first, or those with the most weight."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cells.astype(np.uint8), connectivity=4)
    sizes = stats[:, cv2.CC_STAT_AREA] if weights is None else np.bincount(labels[cells], weights[cells], len(stats))
    for label in 1 + np.argsort(-sizes[1:], kind="stable")[:MOST_REGIONS]:
        left, top, width, height, area = map(int, stats[label])
        if area >= smallest:
            window = _window(left, top, width, height)
            yield Region(window, labels[window] == label)


def _window(left: int, top: int, width: int, height: int) -> tuple[slice, slice]:
    return slice(max(top - MARGIN, 0), top + height + MARGIN), slice(max(left - MARGIN, 0), left + width + MARGIN)


def covered(regions: Iterable[Region], shape: tuple[int, ...]) -> Cells:
    """The cells of a map that lie in any of the regions."""
    whole = np.zeros(shape[:2], np.bool_)
    for region in regions:
        whole[region.window] |= region.cells
    return whole


def opened(cells: Cells, radius: int) -> Cells:
    """Without the parts that are narrower than a disc of this radius."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    return cv2.morphologyEx(cells.astype(np.uint8), cv2.MORPH_OPEN, disc).view(np.bool_)


def local_mean(values: NDArray[Any], weights: NDArray[Any], side: int) -> Floats:
    """The weighted mean of the side x side cells around each one; 0 where they have no weight."""
    weights = weights.astype(np.float32)
    total = cv2.blur(values.astype(np.float32) * weights, (side, side))
    return total / np.maximum(cv2.blur(weights, (side, side)), 1e-3)


@kernel
def _denoise(evidence: Floats, cost: np.float32, rounds: int) -> Floats:
    """Chambolle and Pock's accelerated primal-dual method."""
    rows, columns = evidence.shape
    flat, ahead = evidence.copy(), evidence.copy()
    down, across = np.zeros((rows + 1, columns), np.float32), np.zeros((rows, columns + 1), np.float32)
    step = np.float32(4.0)
    for _ in range(rounds):
        dual_step = np.float32(0.125) / step
        for y in range(rows):
            here, below, dual_y, dual_x = ahead[y], ahead[min(y + 1, rows - 1)], down[y + 1], across[y]
            for x in range(columns - 1):
                dual_x[x + 1] += dual_step * (here[x + 1] - here[x])
            for x in range(columns):
                p, q = dual_y[x] + dual_step * (below[x] - here[x]), dual_x[x + 1]
                shrink = cost / max(cost, np.sqrt(p * p + q * q))
                dual_y[x], dual_x[x + 1] = p * shrink, q * shrink
        momentum = np.float32(1 / np.sqrt(1 + 0.7 * step))
        keep = np.float32(1 / (1 + step))
        for y in range(rows):
            now, following, given = flat[y], ahead[y], evidence[y]
            above, dual_y, dual_x = down[y], down[y + 1], across[y]
            for x in range(columns):
                new = (now[x] + step * (given[x] + dual_y[x] - above[x] + dual_x[x + 1] - dual_x[x])) * keep
                following[x] = new + momentum * (new - now[x])
                now[x] = new
        step *= momentum
    return flat
