"""Regions whose blocks do not fit a compression that the rest of the photo went through, or the reverse."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors import planes
from grainscope.detectors.blockmap import BlockMap
from grainscope.detectors.jpeg.blocks import SIDE, Floats, Origin, coefficients, on_grid
from grainscope.detectors.jpeg.history import spoilt_blocks
from grainscope.detectors.outline import Outline
from grainscope.detectors.regions import Region, flattened, regions_of
from grainscope.photo import Photo
from grainscope.work import Progress, bands, in_parallel

BLOCKS_A_BAND = 4096
MOST_A_BLOCK = 10.0
"""Nats. No block alone may say more, since its coefficients are not quite independent."""
DOUBT = 0.04
"""Taken from every block, in units of the evidence's spread, so that areas that say nothing are not drawn in."""
FAINT = 1.2
"""A spread, in nats, under which single blocks say too little, and the evidence is first blurred."""
BORDER_COST = 0.45
"""For each block of border, in units of the spread, up to `DEAREST_BORDER` nats."""
DEAREST_BORDER = 1.5
ENOUGH = 30.0
"""Nats that a region must have left after paying for its border."""
SMALLEST_REGION = 8
OUTLINE_LEVEL = 0.66
"""A block that an edit merely touches is spoilt too, so the true border lies inside the outermost blocks."""


@dataclass(frozen=True, eq=False)
class Misfits:
    """The evidence of each block of one grid, in nats; above 0 it speaks for an edit."""

    evidence: Floats
    untestable: NDArray[np.bool_]
    origin: Origin

    @property
    def spread(self) -> float:
        return float(np.sqrt(np.mean(self.evidence[~self.untestable] ** 2))) if not self.untestable.all() else 0.0

    def reversed(self) -> "Misfits":
        return Misfits(-self.evidence, self.untestable, self.origin)

    def as_map(self, values: NDArray[np.generic]) -> BlockMap:
        return BlockMap(values, SIDE, self.origin)


@dataclass(frozen=True, eq=False)
class Verdict:
    smoothed: Floats
    regions: list[tuple[Outline, float]]
    """Those that pass, each with its strength."""


def weigh(photo: Photo, origin: Origin, weigher: Callable[[Floats], Floats], progress: Progress) -> Misfits:
    blocks = on_grid(photo.shared(planes.luma), origin)
    spans = bands(len(blocks), max(1, BLOCKS_A_BAND // blocks.shape[1]))
    evidence = np.concatenate(in_parallel(lambda span: weigher(coefficients(blocks[slice(*span)])), spans, progress))
    evidence = evidence.clip(-MOST_A_BLOCK / 2, MOST_A_BLOCK)
    drawn = BlockMap(photo.shared(planes.drawn), planes.CELL)
    # A clipped or drawn block that still fits is evidence; one that does not has an innocent reason.
    excused = spoilt_blocks(photo, origin) | drawn.sample(*BlockMap(evidence, SIDE, origin).centres())
    return Misfits(np.where(excused, np.minimum(evidence, 0), evidence), excused & (evidence >= 0), origin)


def decide(misfits: Misfits, shape: tuple[int, int], caution: float = 1.0) -> Verdict:
    """`caution` multiplies the evidence that a region needs."""
    spread = misfits.spread
    cost = min(BORDER_COST * spread, DEAREST_BORDER)
    evidence = misfits.evidence - np.float32(DOUBT * min(spread, 2))
    smoothed = flattened(cv2.GaussianBlur(evidence, (0, 0), 1.5) if spread < FAINT else evidence, cost, rounds=120)
    passing = []
    for region in regions_of(smoothed > 0, SMALLEST_REGION):
        strength = float(region.values(evidence).sum() - cost * _border(region)) / (caution * (ENOUGH + 5 * spread))
        if strength >= 1:
            passing.append((region, strength))
    grid = misfits.as_map(smoothed)
    completed = _completed(passing, evidence, smoothed, cost) if passing else []
    return Verdict(smoothed, [(region.outline(grid, shape, OUTLINE_LEVEL), strength) for region, strength in completed])


def _completed(
    passing: list[tuple[Region, float]], evidence: Floats, smoothed: Floats, cost: float
) -> list[tuple[Region, float]]:
    """Join regions, and widen them, across blocks that say nothing either way and that misfits enclose."""
    found = np.logical_or.reduce([region.on(evidence.shape) for region, _ in passing])
    allowance = -0.25 * float(np.median(smoothed[~found])) if not found.all() else 0.0
    unrefuted = flattened(evidence + np.float32(max(allowance, 0)), cost) > 0
    enclosed = found.copy()
    for wide in regions_of(unrefuted | found, SMALLEST_REGION):
        if wide.values(found).any():
            enclosed[wide.window] |= wide.cells & wide.within(smoothed > 0).hull().cells
    wholes = [whole.filled(evidence > -1) for whole in regions_of(enclosed, SMALLEST_REGION)]
    strengths = np.zeros(evidence.shape)
    for region, strength in passing:
        strengths[region.window][region.cells] = strength
    return [(whole, float(whole.values(strengths).max())) for whole in wholes if whole.values(found).any()]


def _border(region: Region) -> float:
    rings, _ = cv2.findContours(region.cells.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return sum(cv2.arcLength(ring, True) + np.pi for ring in rings)
