"""Regions that have lost their fine detail along a sharp line that the scene itself does not draw.

Plenty of things are smooth: sky, skin, whatever is out of focus. But their smoothness ends at an edge or fades away.
"""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.traces.border import Border
from grainscope.traces.detail import Detail
from grainscope.traces.jpeg.blocks import SIDE
from grainscope.traces.regions import MOST_REGIONS, Floats, Region, tv_denoised

CONTENT_SHARES = (0.0, 0.35, 0.55)
"""Regions are sought in the fine detail less each multiple of the coarse: a fill lacks both, a blur only the first."""
SMALLEST_REGION = 80
LARGEST_SHARE = 0.5
MIN_SOLIDITY = 0.62
"""A more ragged outline has been free to follow every chance dip in the detail."""
LEVEL_STEP = 0.09
"""Twice this in a small photo, whose cells overlap."""
BORDER_COST = 0.5
MOST = 6
"""Of the regions with the clearest seams, this many are proposed."""


def smooth_regions(detail: Detail) -> list[tuple[Region, float]]:
    """Each with how much its border looks like a seam."""
    lack = -detail.fine
    maps = (np.float32(share) * detail.coarse + lack for share in CONTENT_SHARES)
    rated = [(ring, _seam(ring, solid, lack, detail)) for each in maps for ring, solid in _level_sets(each, detail)]
    kept: list[tuple[Region, float]] = []
    covering = np.zeros(lack.shape, np.uint8)
    for ring, seam in sorted(rated, key=lambda each: -each[1]):
        if len(kept) == MOST or seam <= 0:
            break
        region = Region.inside([ring[:, 0]], lack.shape)
        if region.values(covering).mean() < 1.5:  # two outlines of a place are enough
            covering[region.window] += region.cells
            kept.append((region, seam))
    return kept


def _level_sets(values: Floats, detail: Detail) -> Iterator[tuple[NDArray[Any], float]]:
    """The contour and solidity of a map's high places, at every height. A place comes again once it has grown."""
    smoothed = tv_denoised(values, BORDER_COST, rounds=60)
    # Opening the heights opens the set above each of them.
    heights = cv2.morphologyEx(smoothed, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
    seen = np.zeros(smoothed.shape, np.uint8)
    step = LEVEL_STEP * max(SIDE // detail.cell, 1)
    for level in np.arange(smoothed.max() - step / 2, np.quantile(smoothed, 0.2), -step):
        high = (heights > level).view(np.uint8)
        rings, _ = cv2.findContours(high, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        # Outer contours run anticlockwise. By Pick's theorem, these are the cells on and within each.
        areas = ((-cv2.contourArea(ring, True), ring) for ring in rings if len(ring) > 20)
        outer = [(area + len(ring) / 2 + 1, ring) for area, ring in areas if area > 0]
        for size, ring in sorted(outer, key=lambda each: -each[0])[:MOST_REGIONS]:
            if not SMALLEST_REGION <= size <= LARGEST_SHARE * high.size:
                continue
            left, top, width, height = cv2.boundingRect(ring)
            window = np.s_[top : top + height, left : left + width]
            cells = cv2.fillPoly(np.zeros((height, width), np.uint8), [ring], 1, offset=(-left, -top))
            if cv2.mean(seen[window], cells)[0] > 0.92:
                continue
            seen[window] |= cells
            hull = cv2.convexHull(ring)
            solidity = min(size / (cv2.contourArea(hull) + 0.45 * cv2.arcLength(hull, True) + 1), 1)
            if solidity > MIN_SOLIDITY and cv2.mean(detail.testable[window].view(np.uint8), cells)[0] > 0.7:
                yield ring, solidity


def _seam(ring: NDArray[Any], solidity: float, trace: Floats, detail: Detail) -> float:
    """An even step along a long, plain border, over the change of colour there. It picks the regions to measure."""
    border = Border.along([ring], trace.shape)
    if border is None or (step := border.step(trace))["evenness"] < 1.2:
        return 0.0
    scene = border.scene(detail)
    extent = min(border.length / 120, 1) ** 0.5 * border.closed * solidity**2
    plain = np.exp(-1.5 * min(max(scene["scene_edge"], -0.15), 1)) / (
        0.25 + max(scene["colour_jump"], 0.25) + 2 * scene["colour_shift"]
    )
    return float(extent * min(step["evenness"], 4) / (1 + 2 * max(step["slope"], 0) ** 2) * plain)
