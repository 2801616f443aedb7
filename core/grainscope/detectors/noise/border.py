"""What happens across a region's border. An object ends in an edge; an edit only takes the detail away."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.noise.detail import Detail
from grainscope.traces.regions import Floats, Region

_DISTANCES = np.arange(-4, 5, dtype=np.float32)[:, None, None]
"""Cells from the border, outwards, at which profiles are read. The middle one lies on it."""
FEWEST_POINTS = 25
ALONG = (1, 7)
"""Profiles are averaged over this many neighbours along the border."""


@dataclass(frozen=True)
class Border:
    length: int
    """In cells, without the part that is the photo's own edge."""
    closed: float
    """That length's share of the whole."""
    drop: float
    """How much less detail lies just inside than just outside."""
    evenness: float
    """The drop over its variation along the border."""
    slope: float
    """How much the detail still changes away from the border, beside the drop: 0 for a clean step."""
    edge: float
    """How far coarse detail peaks on the border, as it does on an object's contour."""
    colour_jump: float
    """The change of colour across the border, beside the change along it."""
    colour_shift: float
    """The part of that change that has one direction all the way round."""


def examine_border(region: Region, detail: Detail) -> Border | None:
    """None if too little of the border lies within the photo."""
    places = _profile_places(region)
    limits = np.array(detail.fine.shape[::-1]) - 1
    within = ((places[2:-2] >= 0) & (places[2:-2] <= limits)).all(axis=(0, 2))
    if within.sum() < FEWEST_POINTS:
        return None
    fine, rough, hue = (
        cv2.remap(plane, places[:, within], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for plane in (detail.fine, detail.coarse, detail.colour)
    )
    drops = (fine[5] + fine[6] - fine[2] - fine[3]) / 2
    drop = float(drops.mean())
    jumps = (hue[6] - hue[2]).reshape(len(drops), -1)
    along = np.sqrt(_along(hue[6] + hue[2]).var(axis=0).mean()) / 2
    typical_jump = 6 * np.median(np.abs(_along(jumps)).max(axis=1))
    return Border(
        length=len(drops),
        closed=float(within.mean()),
        drop=drop,
        evenness=drop / float(_along(drops).std() + 0.03),
        slope=float(max((fine[3] - fine[0]).mean(), (fine[8] - fine[5]).mean())) / (abs(drop) + 0.03),
        edge=float(np.median(_along(rough[3:7].max(axis=0) - rough[[0, 1, 2, 7, 8]].max(axis=0)))),
        colour_jump=float(min(np.sqrt((_along(jumps) ** 2).mean()) / (along + 0.08), typical_jump)),
        colour_shift=float(np.abs(np.median(jumps, axis=0)).max()),
    )


def _along(values: Floats) -> Floats:
    return cv2.blur(np.ascontiguousarray(values.reshape(len(values), -1)), ALONG)


def _profile_places(region: Region) -> NDArray[np.float32]:
    """(distances, points, 2): x and y of lines across the border."""
    rings, _ = cv2.findContours(region.cells.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    ring = max(rings, key=len)[:, 0].astype(np.float32)
    tangents = sum(np.roll(ring, -step, axis=0) - np.roll(ring, step, axis=0) for step in (2, 3, 4))
    normals = np.asarray(tangents)[:, ::-1] * np.array([-1, 1], np.float32)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-6
    corner = np.array([region.window[1].start, region.window[0].start], np.float32)
    return ring + corner + (_DISTANCES + 0.5) * normals
