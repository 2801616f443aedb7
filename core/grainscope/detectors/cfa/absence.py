"""Regions that lack the pattern, although like content elsewhere in the photo has it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.cfa.own_pattern import OwnPattern
from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.likeness import alike_elsewhere, expected_inside
from grainscope.traces.regions import Cells, Floats, Region, flattened, local_mean, opened, regions_of

DIVIDE = 0.45
"""Regions are outlined where the pattern's strength falls under this share of the photo's usual."""
LEAST_BORDER_COST = 0.25
LEAST_WEIGHT = 0.3
SMALLEST_REGION = 30
SHORTFALL_IF_FOREIGN = 0.4
SHORTFALL_IF_SMOOTH = 0.5
SHORTFALL_IF_BUSY = 0.75
"""How far a finding falls short of like content, in units of the usual strength. Busy content weakens the pattern.

A region is foreign if it has no pattern even on its own terms, or one that is out of step.
"""
PATCHY = 0.15
"""If more than this share of the rest lacks the pattern too, as after noise removal, no region counts as foreign."""
SMOOTHER_BY = 0.3
LEAST_AROUND = 0.6
ABRUPT = 0.65
"""The pattern's strength right outside a finding, and the share of the shortfall that must come at its border.

An edit ends sharply; an effect of the scene or of a lens correction fades.
"""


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
    most_left: float
    """A finding keeps less than this share of the strength that like content has."""
    narrowest: int = 1
    """Regions that no disc of this radius, in cells, fits into are ignored."""
    own_pattern: Callable[[Cells, Cells], OwnPattern] = lambda inside, others: OwnPattern.UNREMARKABLE
    colourless: bool = False
    """Content cannot then be compared by colour, so only a region with no pattern of any kind counts."""

    @property
    def testable(self) -> NDArray[np.bool_]:
        return self.weight > LEAST_WEIGHT


def find_absences(pattern: PatternMap) -> tuple[Floats, list[tuple[Region, float]]]:
    """The pattern's strength with its scatter smoothed away, and the regions that lack it, with their strengths."""
    relative, testable = pattern.strength.values, pattern.testable
    evidence = (DIVIDE - relative) * pattern.weight - np.float32(0.05) * ~testable
    if pattern.scatter > 1:
        evidence = cv2.GaussianBlur(evidence, (0, 0), 1.2)
    smoothed = flattened(evidence, max(LEAST_BORDER_COST, 0.6 * pattern.scatter))
    grid = pattern.strength
    colours = planes.around(pattern.photo.shared(planes.colours), grid.cell).sample(*grid.centres())
    content = np.dstack([np.log(colours + 8) / 0.2, cv2.blur(pattern.energy, (3, 3)) / 1.5])
    steady = local_mean(relative, pattern.weight, 3)
    found = []
    for region in regions_of(opened(smoothed > 0, 1), SMALLEST_REGION):
        core, ring = (each.within(testable) for each in (region.grown(-1), region.ring(1, 3)))
        if core.size < SMALLEST_REGION or not ring.size or not region.grown(-pattern.narrowest).size:
            continue
        others = testable & ~region.grown(2).on(testable.shape)
        alike, matched = alike_elsewhere(content, steady, core.on(testable.shape), others)
        expected = float(alike.mean())
        # Neighbouring cells share pixels, so four standard errors are taken for two.
        left = float(core.values(relative).mean() + 4 * core.values(relative).std() / np.sqrt(core.size))
        shortfall = min(expected, 1.1) - left
        around = ring.values(relative).mean()
        step = around - region.ring(-3, -1).values(relative).mean()
        abrupt = around > LEAST_AROUND and step > ABRUPT * shortfall
        if not abrupt or left >= pattern.most_left * expected or shortfall < SHORTFALL_IF_FOREIGN:
            continue
        needed = _shortfall_needed(
            pattern,
            pattern.own_pattern(core.on(testable.shape), others),
            patchy=(smoothed[others] > 0).mean() > PATCHY,
            unlike=matched < 0.5 and float(np.median(planes.saturation(core.values(colours)))) > planes.VIVID,
            smooth=core.values(pattern.energy).mean() < ring.values(pattern.energy).mean() - SMOOTHER_BY,
        )
        if (strength := shortfall / needed) >= 1:
            explained = expected_inside(content, steady, region.on(testable.shape), others) < LEAST_AROUND
            found.append((_trimmed(region, explained).filled(~testable | (steady < 0.7)), strength))
    return DIVIDE - smoothed, found


def _shortfall_needed(pattern: PatternMap, own: OwnPattern, *, patchy: bool, unlike: bool, smooth: bool) -> float:
    """`unlike` is a vivid region with nothing like it in the photo."""
    if pattern.colourless and own is not OwnPattern.NONE:
        return math.inf
    if own is not OwnPattern.UNREMARKABLE and not (patchy or pattern.colourless):
        return SHORTFALL_IF_FOREIGN
    return math.inf if unlike else SHORTFALL_IF_SMOOTH if smooth else SHORTFALL_IF_BUSY


def _trimmed(region: Region, explained: NDArray[np.bool_]) -> Region:
    """Without an adjoining part of the scene whose content is reason enough for a weak pattern."""
    inside = region.on(explained.shape)
    kept = opened(flattened(np.where(inside, np.where(explained, -1.0, 1.0), -0.5), 1.0) > 0, 2) & inside
    largest = next(regions_of(kept, region.size // 3), region)
    return largest.grown(1).within(inside) if largest.size < 0.9 * region.size else region
