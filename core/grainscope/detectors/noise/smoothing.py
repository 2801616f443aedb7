"""Regions that have lost their fine detail along a sharp line that the scene itself does not draw.

Plenty of things are smooth: sky, skin, whatever is out of focus. But their smoothness ends at an edge or fades
away, and the photo has other places that are as smooth. Each of those signs lowers a region's strength.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from grainscope.detectors.noise.border import Border, examine_border
from grainscope.detectors.noise.detail import Detail
from grainscope.runtime.work import Progress
from grainscope.traces.likeness import alike_elsewhere
from grainscope.traces.regions import Floats, Region, flattened, opened, regions_of

SMALLEST_REGION = 150
LARGEST_SHARE = 0.35
CONTENT_SHARES = (0.0, 0.35, 0.55)
"""Regions are sought in the fine detail less each multiple of the coarse: a fill lacks both, a blur only the first."""
LEVEL_STEP = 0.075
BORDER_COST = 0.5
DARKEST, BRIGHTEST = float(np.log(20 + 12)), float(np.log(235 + 12))
"""Cameras crush the noise in shadows darker than 20 levels, and in highlights above 235."""
THRESHOLD = 1.7
"""Untouched photos stayed under about 1.1 while the test was being set."""
LONG_BORDER = 120
"""Cells. A shorter border can follow chance variations, and counts for less."""


def find_smoothed(detail: Detail, progress: Progress) -> list[tuple[Region, float]]:
    """The strongest regions that do not overlap, with their strengths, whether or not those reach 1."""
    rated = []
    for done, share in enumerate(CONTENT_SHARES):
        for region in _candidates(detail.fine - np.float32(share) * detail.coarse, detail):
            border = examine_border(region, detail)
            seam = _seam(border, region) if border else 0.0
            if seam > THRESHOLD / 3:
                rated.append((region, seam * _lack(region, detail) / THRESHOLD))
            progress(done / len(CONTENT_SHARES))
    taken = np.zeros(detail.testable.shape, np.bool_)
    strongest = []
    for region, strength in sorted(rated, key=lambda each: -each[1]):
        if not region.values(taken).any():
            taken[region.window] |= region.cells
            strongest.append((region, strength))
    return strongest


def _candidates(detail_map: Floats, detail: Detail) -> Iterator[Region]:
    """The hollows of a map at every depth, each once."""
    smoothed = flattened(detail_map, BORDER_COST, rounds=80)
    everywhere = np.ones(smoothed.shape, np.bool_)
    seen = np.zeros(smoothed.shape, np.bool_)
    for level in np.arange(smoothed.min() + LEVEL_STEP / 2, np.quantile(smoothed, 0.8), LEVEL_STEP):
        for region in regions_of(opened(smoothed < level, 2), SMALLEST_REGION):
            if region.size > LARGEST_SHARE * smoothed.size or region.values(seen).mean() > 0.96:
                continue
            seen[region.window] |= region.cells
            noisy = DARKEST < region.values(detail.colour).mean(axis=0).max() < BRIGHTEST
            if noisy and region.values(detail.testable).mean() > 0.7:
                yield region.filled(everywhere)


def _seam(border: Border, region: Region) -> float:
    """How much the border looks like a line drawn across the scene."""
    # A ragged outline has been free to follow every chance dip in the detail, so its drop proves less.
    compact = _ramp(region.size / region.hull().size, 0.65, 0.93)
    # Across a narrow strip, such as the side of a building, the profiles run into its other border.
    wide = _ramp(2 * region.size * border.closed / border.length, 4, 10)
    extent = min(border.length / LONG_BORDER, 1) ** 0.75 * border.closed * compact * wide
    step = min(max(border.evenness, 0), 4) * _ramp(border.slope, 0.8, 0.2) * (0.5 + 0.5 * _ramp(border.drop, 0.1, 0.6))
    no_edge = np.exp(-1.5 * np.clip(border.edge, -0.15, 1))
    return float(extent * step * no_edge / (0.25 + max(border.colour_jump, 0.25) + 2 * border.colour_shift))


def _lack(region: Region, detail: Detail) -> float:
    """Up to 1, for a region with less detail than like content, and than anything as bright elsewhere."""
    shape = detail.testable.shape
    level, brightness = cv2.blur(detail.fine, (3, 3)), detail.colour.mean(axis=2)
    core, others = region.grown(-1).on(shape), detail.testable & ~region.grown(2).on(shape)
    content = np.dstack([brightness / 0.25, cv2.blur(detail.coarse, (3, 3)) / 0.4])
    shortfall = alike_elsewhere(content, level, core, others)[0].mean() - level[core].mean()
    as_bright = others & (np.abs(brightness - np.median(brightness[core])) < 0.25)
    smoother = (level[as_bright] < np.median(level[core])).mean() if as_bright.sum() > 50 else 1.0
    return (0.4 + 0.6 * _ramp(shortfall, 0, 0.3)) * (0.5 + 0.5 * _ramp(smoother, 0.1, 0))


def _ramp(value: float, none: float, full: float) -> float:
    return float(min(max((value - none) / (full - none), 0), 1))
