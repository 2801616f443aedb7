"""Regions that lack the pattern."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.cfa.own_pattern import UNREMARKABLE
from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.likeness import alike_elsewhere, expected_inside
from grainscope.traces.regions import Cells, Floats, Region, local_mean, opened, regions_of, tv_denoised

DIVIDE = 0.45
"""Regions are outlined where the pattern's strength falls under this share of the photo's usual."""
LEAST_BORDER_COST = 0.25
LEAST_WEIGHT = 0.3
SMALLEST_CORE = 12
MOST = 6
EXPLAINED_UNDER = 0.6
"""Where like content elsewhere has less of the pattern than this, the scene is reason enough for a weak one."""


@dataclass(frozen=True, eq=False)
class PatternMap:
    photo: Photo
    strength: BlockMap
    """1 is usual for this photo, 0 is absent."""
    weight: Floats
    """How much each cell can tell: about 1, and 0 where it is not testable."""
    energy: Floats
    """The logarithm of the fine detail's energy."""
    scatter: float
    """The standard deviation of one cell's strength."""
    own_pattern: Callable[[Cells, Cells], dict[str, float]] = lambda inside, others: UNREMARKABLE

    @property
    def testable(self) -> NDArray[np.bool_]:
        return self.weight > LEAST_WEIGHT


def find_absences(pattern: PatternMap) -> tuple[Floats, list[tuple[Region, dict[str, float]]]]:
    """The pattern's strength with its scatter smoothed away, and the regions that lack it, with their statistics."""
    relative, testable = pattern.strength.values, pattern.testable
    evidence = (DIVIDE - relative) * pattern.weight - np.float32(0.05) * ~testable
    if pattern.scatter > 1:
        evidence = cv2.GaussianBlur(evidence, (0, 0), 1.2)
    smoothed = tv_denoised(evidence, max(LEAST_BORDER_COST, 0.6 * pattern.scatter))
    grid = pattern.strength
    colours = planes.around(pattern.photo.shared(planes.colours), grid.cell).sample(*grid.centres())
    content = np.dstack([np.log(colours + 8) / 0.2, cv2.blur(pattern.energy, (3, 3)) / 1.5])
    steady = local_mean(relative, pattern.weight, 3)
    found = []
    for region in list(regions_of(opened(smoothed > 0, 1), SMALLEST_CORE, evidence))[:MOST]:
        core, ring = (each.within(testable) for each in (region.grown(-1), region.ring(1, 3)))
        others = testable & ~region.grown(2).on(testable.shape)
        if core.size < SMALLEST_CORE or not ring.size or not others.any():
            continue
        alike, matched = alike_elsewhere(content, steady, core.on(testable.shape), others)
        # Neighbouring cells share pixels, so four standard errors are taken for two.
        left = float(core.values(relative).mean() + 4 * core.values(relative).std() / np.sqrt(core.size))
        statistics = {
            "pattern_left": left,
            "shortfall": min(float(alike.mean()), 1.1) - left,
            "pattern_around": float(ring.values(relative).mean()),
            "patchy": float((smoothed[others] > 0).mean()),
            "matched": matched,
            "scatter": pattern.scatter,
            "busier": float(core.values(pattern.energy).mean() - ring.values(pattern.energy).mean()),
        }
        statistics |= pattern.own_pattern(core.on(testable.shape), others)
        explained = expected_inside(content, steady, region.on(testable.shape), others) < EXPLAINED_UNDER
        found.append((_trimmed(region, explained).filled(~testable | (steady < 0.7)), statistics))
    return DIVIDE - smoothed, found


def _trimmed(region: Region, explained: NDArray[np.bool_]) -> Region:
    """Without an adjoining part of the scene whose content is reason enough for a weak pattern."""
    inside = region.on(explained.shape)
    kept = opened(tv_denoised(np.where(inside, np.where(explained, -1.0, 1.0), -0.5), 1.0) > 0, 2) & inside
    largest = next(regions_of(kept, region.size // 3), region)
    return largest.grown(1).within(inside) if largest.size < 0.9 * region.size else region
