"""What happens across a region's border. An object ends in an edge of the scene; an edit ends where a trace does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.traces.detail import Detail
from grainscope.traces.regions import Floats, Region

REACH = 4
"""Cells to either side of the border at which profiles are read. The middle one of the nine lies on it."""
FEWEST_POINTS = 4
MOST_POINTS = 4000
ALONG = 7
"""Profiles are averaged over this many neighbours along the border."""


@dataclass(frozen=True, eq=False)
class Border:
    places: NDArray[np.float32]
    """(distances, points, 2): x and y of lines across it, without the part that is the photo's own edge."""
    closed: float
    """That part's share of the whole."""

    @classmethod
    def of(cls, region: Region, shape: tuple[int, ...]) -> "Border | None":
        """None if too little of it lies within a map of this shape."""
        corner = region.window[1].start, region.window[0].start
        rings, _ = cv2.findContours(region.cells.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=corner)
        longest = max(map(len, rings))
        return cls.along([ring for ring in rings if 4 * len(ring) > longest], shape)

    @classmethod
    def along(cls, rings: Sequence[NDArray[Any]], shape: tuple[int, ...]) -> "Border | None":
        """The same from OpenCV's contours, with every cell."""
        places = np.concatenate([_across(ring[:, 0], shape[0], shape[1]) for ring in rings], axis=1)
        if places.shape[1] < FEWEST_POINTS:
            return None
        return cls(np.ascontiguousarray(places[:, :MOST_POINTS]), places.shape[1] / sum(map(len, rings)))

    @property
    def length(self) -> int:
        return self.places.shape[1]

    def step(self, trace: Floats) -> dict[str, float]:
        """How a trace that is higher inside falls across the border. It may be NaN in places."""
        known = np.isfinite(trace)
        if known.all():
            profiles, weights = self._read(trace), np.ones(self.places.shape[:2], np.float32)
        else:
            profiles, weights = self._read(np.where(known, trace, 0)), self._read(known.astype(np.float32))
        return dict(zip(("step", "evenness", "slope"), _step(profiles, weights), strict=True))

    def scene(self, detail: Detail) -> dict[str, float]:
        """How much the scene itself changes there."""
        found = _scene(self._read(detail.coarse), np.atleast_3d(self._read(detail.colour)))
        return dict(zip(("scene_edge", "colour_jump", "colour_shift"), found, strict=True))

    def _read(self, plane: NDArray[np.floating]) -> Floats:
        return cv2.remap(
            plane.astype(np.float32, copy=False), self.places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


@kernel
def _across(ring: NDArray[np.int32], rows: int, columns: int) -> Floats:
    """The lines across a ring, without those whose middle five places leave the map."""
    count, kept = len(ring), 0
    places = np.empty((2 * REACH + 1, count, 2), np.float32)
    for at in range(count):
        across = down = 0.0
        for step in (2, 3, 4):
            ahead, behind = (at + step) % count, (at - step) % count
            across, down = across - ring[ahead, 1] + ring[behind, 1], down + ring[ahead, 0] - ring[behind, 0]
        length, within = np.hypot(across, down) + 1e-6, True
        for line in range(2 * REACH + 1):
            distance = (line - REACH + 0.5) / length
            x, y = np.float32(ring[at, 0] + distance * across), np.float32(ring[at, 1] + distance * down)
            places[line, kept, 0], places[line, kept, 1] = x, y
            within &= abs(line - REACH) > 2 or bool(0 <= x <= columns - 1 and 0 <= y <= rows - 1)
        kept += within
    return places[:, :kept]


@kernel
def _step(profiles: Floats, weights: Floats) -> tuple[float, float, float]:
    inner = _along(profiles[2] + profiles[3]) / (_along(weights[2] + weights[3]) + 1e-3)
    outer = _along(profiles[5] + profiles[6]) / (_along(weights[5] + weights[6]) + 1e-3)
    seen = _along((weights[2] + weights[3]) * (weights[5] + weights[6])) > 0.5
    drops = (inner - outer)[seen]
    drop, scatter = (drops.mean(), drops.std()) if len(drops) else (0.0, 0.0)
    levels = [profiles[line].sum() / (weights[line].sum() + 1e-3) for line in (0, 3, 5, 8)]
    slope = max(levels[0] - levels[1], levels[2] - levels[3]) / (abs(drop) + 0.03)
    return drop, drop / (scatter + 0.03) * len(drops) / len(seen), slope


@kernel
def _scene(rough: Floats, hue: Floats) -> tuple[float, float, float]:
    count, channels = hue.shape[1:]
    ridge, largest = np.empty(count, np.float32), np.zeros(count, np.float32)
    for at in range(count):
        on = max(rough[3, at], rough[4, at], rough[5, at], rough[6, at])
        ridge[at] = on - max(rough[0, at], rough[1, at], rough[2, at], rough[7, at], rough[8, at])
    energy = variance = shift = 0.0
    for channel in range(channels):
        outer, inner = hue[6, :, channel], hue[2, :, channel]
        jumps = _along(outer - inner)
        largest = np.maximum(largest, np.abs(jumps))
        energy += (jumps * jumps).mean() / channels
        variance += _along(outer + inner).var() / channels
        shift = max(shift, abs(float(np.median(outer - inner))))
    return (
        float(np.median(_along(ridge))),
        min(np.sqrt(energy) / (np.sqrt(variance) / 2 + 0.08), 6 * float(np.median(largest))),
        shift,
    )


@kernel
def _along(values: Floats) -> Floats:
    """The mean of `ALONG` neighbours, mirrored at the ends."""
    last, means = len(values) - 1, np.zeros(len(values), np.float32)
    for at in range(len(values)):
        for other in range(at - ALONG // 2, at + ALONG // 2 + 1):
            means[at] += values[last - abs(last - abs(other))] / np.float32(ALONG)
    return means
