"""What happens across a region's border. An object ends in an edge of the scene; an edit ends where a trace does."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.traces.detail import Detail
from grainscope.traces.regions import Floats, Region

_DISTANCES = np.arange(-4, 5, dtype=np.float32)[:, None, None]
"""Cells from the border, outwards, at which profiles are read. The middle one lies on it."""
FEWEST_POINTS = 4
MOST_POINTS = 4000
ALONG = (1, 7)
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
        rings, _ = cv2.findContours(region.cells.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        longest = max(map(len, rings))
        places = np.concatenate(
            [_across(ring[:, 0].astype(np.float32)) for ring in rings if 4 * len(ring) > longest], axis=1
        )
        places += np.array([region.window[1].start, region.window[0].start], np.float32)
        within = ((places[2:-2] >= 0) & (places[2:-2] <= np.array(shape[1::-1]) - 1)).all(axis=(0, 2))
        if within.sum() < FEWEST_POINTS:
            return None
        return cls(np.ascontiguousarray(places[:, within][:, :MOST_POINTS]), float(within.mean()))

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
        levels = profiles.sum(axis=1) / (weights.sum(axis=1) + 1e-3)
        inner, outer = (
            _along(profiles[rows].sum(axis=0)) / (_along(weights[rows].sum(axis=0)) + 1e-3) for rows in ([2, 3], [5, 6])
        )
        seen = _along(weights[[2, 3]].sum(axis=0) * weights[[5, 6]].sum(axis=0)) > 0.5
        drops = (inner - outer)[seen] if seen.any() else np.zeros(1, np.float32)
        drop = float(drops.mean())
        return {
            "step": drop,
            "evenness": drop / float(drops.std() + 0.03) * float(seen.mean()),
            "slope": float(max(levels[0] - levels[3], levels[5] - levels[8])) / (abs(drop) + 0.03),
        }

    def scene(self, detail: Detail) -> dict[str, float]:
        """How much the scene itself changes there."""
        rough, hue = self._read(detail.coarse), np.atleast_3d(self._read(detail.colour))
        jumps = _along(hue[6] - hue[2])
        along = np.sqrt(_along(hue[6] + hue[2]).var(axis=0).mean()) / 2
        return {
            "scene_edge": float(np.median(_along(rough[3:7].max(axis=0) - rough[[0, 1, 2, 7, 8]].max(axis=0)))),
            "colour_jump": float(
                min(np.sqrt((jumps**2).mean()) / (along + 0.08), 6 * np.median(np.abs(jumps).max(axis=1)))
            ),
            "colour_shift": float(np.abs(np.median(hue[6] - hue[2], axis=0)).max()),
        }

    def _read(self, plane: NDArray[np.floating]) -> Floats:
        return cv2.remap(
            plane.astype(np.float32, copy=False), self.places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def _along(values: Floats) -> Floats:
    return cv2.blur(np.ascontiguousarray(values.reshape(len(values), -1)), ALONG)


def _across(ring: Floats) -> Floats:
    padded = ring.take(np.arange(-4, len(ring) + 4), axis=0, mode="wrap")
    tangents = sum(padded[4 + step :][: len(ring)] - padded[4 - step :][: len(ring)] for step in (2, 3, 4))
    normals = np.asarray(tangents)[:, ::-1] * np.array([-1, 1], np.float32)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-6
    return ring + (_DISTANCES + 0.5) * normals
