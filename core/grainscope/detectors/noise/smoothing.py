"""Regions that have lost their fine detail along a sharp line that the scene itself does not draw.

Plenty of things are smooth: sky, skin, whatever is out of focus. But their smoothness ends at an edge or fades away.
"""

from collections.abc import Iterator

import numpy as np

from grainscope.traces.border import Border
from grainscope.traces.detail import Detail
from grainscope.traces.regions import Floats, Region, opened, regions_of, tv_denoised

CONTENT_SHARES = (0.0, 0.35, 0.55)
"""Regions are sought in the fine detail less each multiple of the coarse: a fill lacks both, a blur only the first."""
SMALLEST_REGION = 80
LARGEST_SHARE = 0.5
MIN_SOLIDITY = 0.62
"""A more ragged outline has been free to follow every chance dip in the detail."""
LEVEL_STEP = 0.09
BORDER_COST = 0.5
MOST = 6
"""Of the regions with the clearest seams, this many are proposed."""


def smooth_regions(detail: Detail) -> list[tuple[Region, float]]:
    """Each with how much its border looks like a seam."""
    lack = -detail.fine
    maps = (np.float32(share) * detail.coarse + lack for share in CONTENT_SHARES)
    rated = [(region, _seam(region, lack, detail)) for each in maps for region in _level_sets(each, detail)]
    kept: list[tuple[Region, float]] = []
    covering = np.zeros(lack.shape, np.uint8)
    for region, seam in sorted(rated, key=lambda each: -each[1]):
        if len(kept) < MOST and seam > 0 and region.values(covering).mean() < 1.5:  # two outlines of a place are enough
            covering[region.window] += region.cells
            kept.append((region, seam))
    return kept


def _level_sets(values: Floats, detail: Detail) -> Iterator[Region]:
    """The high places of a map at every height, each once."""
    smoothed = tv_denoised(values, BORDER_COST, rounds=60)
    everywhere = np.ones(smoothed.shape, np.bool_)
    seen = np.zeros(smoothed.shape, np.bool_)
    for level in np.arange(smoothed.max() - LEVEL_STEP / 2, np.quantile(smoothed, 0.2), -LEVEL_STEP):
        for region in regions_of(opened(smoothed > level, 2), SMALLEST_REGION):
            if region.size > LARGEST_SHARE * smoothed.size or region.values(seen).mean() > 0.92:
                continue
            seen[region.window] |= region.cells
            if region.values(detail.testable).mean() > 0.7 and region.size > MIN_SOLIDITY * region.hull().size:
                yield region.filled(everywhere)


def _seam(region: Region, trace: Floats, detail: Detail) -> float:
    """An even step along a long, plain border, over the change of colour there. It picks the regions to measure."""
    border = Border.of(region, trace.shape)
    if border is None or (step := border.step(trace))["evenness"] < 1.2:
        return 0.0
    scene = border.scene(detail)
    extent = min(border.length / 120, 1) ** 0.5 * border.closed * (region.size / region.hull().size) ** 2
    plain = np.exp(-1.5 * np.clip(scene["scene_edge"], -0.15, 1)) / (
        0.25 + max(scene["colour_jump"], 0.25) + 2 * scene["colour_shift"]
    )
    return float(extent * min(step["evenness"], 4) / (1 + 2 * max(step["slope"], 0) ** 2) * plain)
