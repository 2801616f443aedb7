"""Regions where the phase model can only guess, although it succeeds on like content elsewhere in the photo."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors import planes
from grainscope.detectors.cfa.phase_model import CHANCE, Floats, PhaseModel
from grainscope.detectors.cfa.sampling import Sites
from grainscope.detectors.likeness import alike_elsewhere
from grainscope.detectors.regions import Region, flattened, opened, regions_of
from grainscope.work import Progress

DIVIDE = 0.45
"""Regions are outlined where the pattern's strength falls under this share of the photo's usual."""
BORDER_COST = 0.25
SMALLEST_REGION = 30
SHORTFALL_IF_SMOOTH = 0.5
SHORTFALL_IF_BUSY = 0.68
"""How far a finding falls short of like content, in units of the usual strength. Busy content weakens the pattern."""
SMOOTHER_BY = 0.3
MOST_LEFT = 0.36
"""A finding keeps less than this share of the strength that like content has."""


@dataclass(frozen=True, eq=False)
class PhaseMap:
    sites: Sites
    success: Floats
    """The model's mean probability for the true phase, in each cell."""
    energy: Floats
    """The logarithm of the fine detail's energy."""
    testable: NDArray[np.bool_]


def map_phase(sites: Sites, model: PhaseModel, testable: NDArray[np.bool_], progress: Progress) -> PhaseMap:
    def measure(quads: Floats, energies: Floats) -> Floats:
        return np.stack([model.success(quads).mean(axis=(1, 2)), np.log(energies + 0.05).mean(axis=(1, 2))], axis=1)

    measured = sites.measure(measure, progress)
    return PhaseMap(sites, measured[..., 0], measured[..., 1], testable)


def find_absences(phases: PhaseMap, among: NDArray[np.bool_]) -> tuple[Floats, list[tuple[Region, float]]]:
    """The pattern's strength beside the photo's usual, and the regions that lack it, with their strengths."""
    usual = max(float(np.median(phases.success[among])) - CHANCE, 0.05)
    relative = (phases.success - CHANCE) / usual
    evidence = np.where(phases.testable, DIVIDE - relative, -0.05)
    smoothed = flattened(evidence, BORDER_COST * max(1, 0.4 / usual))
    lacking = opened((smoothed > 0) & (among | ~phases.testable), 1)
    colours = phases.sites.average(phases.sites.photo.shared(planes.colours))
    content = np.dstack([np.log(colours + 8) / 0.2, cv2.blur(phases.energy, (3, 3)) / 1.5])
    found = []
    for region in regions_of(lacking, SMALLEST_REGION):
        core, ring = (each.within(among) for each in (region.grown(-1), region.ring(1, 3)))
        if core.size < SMALLEST_REGION or not ring.size:
            continue
        others = among & ~region.grown(2).on(lacking.shape)
        expected, matched = alike_elsewhere(content, relative, core.on(lacking.shape), others)
        if matched < 0.5 and np.median(planes.saturation(core.values(colours))) > planes.VIVID:
            continue
        # Neighbouring cells share pixels, so four standard errors are taken for two.
        left = float(core.values(relative).mean() + 4 * core.values(relative).std() / np.sqrt(core.size))
        smooth = core.values(phases.energy).mean() < ring.values(phases.energy).mean() - SMOOTHER_BY
        strength = (min(expected, 1.1) - left) / (SHORTFALL_IF_SMOOTH if smooth else SHORTFALL_IF_BUSY)
        LOG.append((round(strength, 2), core.size, round(left, 2), round(expected, 2), bool(smooth)))
        if strength >= 1 and left < MOST_LEFT * expected:
            found.append((region.filled(~among | (relative < 0.7)), strength))
    return DIVIDE - smoothed, found
LOG = []
