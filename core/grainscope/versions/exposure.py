"""Whether two aligned pictures come from one exposure, or from two shots of one scene.

Between two shots the camera moves, so that no single transform fits near and far things alike; and the sensor's noise
is drawn afresh, so that smooth areas have other grain.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo.registration import Floats
from grainscope.versions.alignment import Overlay
from grainscope.versions.result import Ground

MIN_TRACKS = 12
MOVED = 1.12
"""A patch has moved if it fits this many times worse in its own place than where it was found."""
MIN_STILL = 0.95
"""The share of patches that have not moved. Copies give 0.97 or more, and hand-held bursts up to 0.93."""
JITTER = 0.45
"""Pixels by which a tone curve or a crude resize can move an edge. It is allowed where something else speaks for one
exposure."""
MIN_STEADY, MIN_STEADY_FRAMED = 0.92, 0.6
"""The share of patches within that: with shared grain, and where the frames coincide exactly."""
CELL = 16
SHARED_GRAIN, SEPARATE_GRAIN = 0.3, 0.08
"""Correlations. Two shots give about 0.03, but so does a copy whose compression has erased the grain."""
IDENTICAL_GRAIN = 0.9
"""Only this outweighs two recorded times: in a scene with texture everywhere, the texture itself correlates."""
MIN_GRAIN, MAX_GRAIN_RATIO = 0.42, 1.5
"""Both pictures still have grain if it has these levels, and neither has so many times the other's."""


@dataclass(frozen=True)
class Exposure:
    tracks: int
    still: float
    steady: float
    grain: float
    """Its correlation, in the smoothest third of the area."""
    both_grainy: bool

    def objection(self, *, framed: bool, tilted: bool, other_moment: bool) -> Ground | None:
        """Why the two cannot be called one exposure. `other_moment`: one camera, and two recorded times."""
        shared = self.grain >= SHARED_GRAIN
        if framed:
            in_place = self.tracks < MIN_TRACKS or self.steady >= MIN_STEADY_FRAMED
        elif tilted:  # Every second shot is, and few copies.
            in_place = shared and self.still >= MIN_STILL
        else:
            in_place = self.still >= MIN_STILL or (shared and self.steady >= MIN_STEADY)
        if not in_place:
            return Ground.VIEWPOINT
        if self.both_grainy and self.grain < SEPARATE_GRAIN:
            return Ground.GRAIN
        return Ground.MOMENT if other_moment and self.grain < IDENTICAL_GRAIN else None


def stillness(overlay: Overlay, jitter: float = 0) -> float:
    """The share of the tracked patches that have not moved, or by less than `jitter` pixels."""
    tracks = overlay.tracks
    still = (tracks.errors_unmoved + 0.05 < MOVED * (tracks.errors + 0.05)) | (tracks.misses(np.eye(3)) < jitter)
    return float(still.mean()) if len(still) else 0.0


def measure_exposure(overlay: Overlay, unchanged: NDArray[np.bool_]) -> Exposure:
    fine, coarse = [], []
    for grey in overlay.greys:
        smooth = cv2.boxFilter(grey, cv2.CV_32F, (3, 3))
        fine.append(_cells((grey - smooth) ** 2))
        coarse.append(smooth - cv2.blur(smooth, (7, 7)))  # Compression spares this band longest.
    first, second = (_cells(each * each) for each in coarse)
    usable = (_cells(unchanged.astype(np.float32)) > 0.99) & (np.minimum(first, second) > 0.02)
    motion = len(overlay.tracks.places), stillness(overlay), stillness(overlay, JITTER)
    if np.count_nonzero(usable) < 3:
        return Exposure(*motion, 0.0, both_grainy=False)
    energy = np.sqrt(first * second)
    smoothest = usable & (energy <= np.quantile(energy[usable], 1 / 3))
    grain = float(np.median(_cells(coarse[0] * coarse[1])[smoothest] / energy[smoothest]))
    least, most = sorted(float(np.sqrt(np.median(each[smoothest]))) for each in fine)
    return Exposure(*motion, grain, least >= MIN_GRAIN and most <= MAX_GRAIN_RATIO * least)


def _cells(plane: Floats) -> Floats:
    rows, columns = plane.shape[0] // CELL, plane.shape[1] // CELL
    return cv2.resize(plane[: rows * CELL, : columns * CELL], (columns, rows), interpolation=cv2.INTER_AREA)
