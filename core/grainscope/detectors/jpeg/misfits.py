"""Regions whose blocks do not fit a compression that the rest of the photo went through, or the reverse."""

from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.outline import Outline
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, Origin, coefficients, on_grid
from grainscope.traces.jpeg.history import spoilt_blocks
from grainscope.traces.regions import Region, covered, flattened, regions_of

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
LEAST_KEPT = 0.8
"""The share of the marks that must be left just outside a finding."""
STEP_IN_THE_MIDDLE = 0.92
"""A lens correction spares the middle of the photo's own grid. A paste there must gain nearly all marks in one step."""
MOST_KEPT_IF_CLIPPED = 0.07
RAGGED = 0.55
"""A colour that was clipped unseen keeps about 0.15 of the marks. That may be what a region is if the photo has lost
its colours, or if it fills less than this share of its hull."""
REVERSED = -0.5
"""Where faint marks are turned round, a change of contrast has moved them. Strong ones seem so in a smooth fill."""
SMALLEST_REGION = 8
SMALLEST_CORE = 4
"""Blocks that do not lie on a finding's border."""
OUTLINE_LEVEL = 0.66
"""A block that an edit merely touches is spoilt too, so the true border lies inside the outermost blocks."""


@dataclass(frozen=True)
class Demands:
    """What a region must show to be a finding."""

    evidence: float
    """Nats left after paying for its border; more where the trace is faint, or very strong."""
    most_kept: float
    """The share of the marks that may be left just inside it."""
    most_strays: float
    """The share of the other blocks that may be misfits too. More mean that the whole photo was adjusted."""


class Compression(Protocol):
    """A compression that was fitted to a photo, applied to (..., 64) coefficients."""

    def evidence(self, values: Floats) -> Floats:
        """The log-likelihood ratio, in nats, for each block not having been through it."""

    def marks(self, values: Floats) -> tuple[float, float]:
        """How strongly the blocks bear its marks together, and how strongly they would if they were intact."""


@dataclass(frozen=True, eq=False)
class Misfits:
    """The evidence of each block of one grid, in nats; above 0 it speaks for an edit."""

    blocks: NDArray[np.uint8]
    origin: Origin
    compression: Compression
    evidence: Floats
    excused: NDArray[np.bool_]
    is_guests: bool = False
    """Whether the compression is the edit's, so that blocks that bear its marks are the misfits."""

    @property
    def untestable(self) -> NDArray[np.bool_]:
        return self.excused & (self.evidence == 0)

    @property
    def spread(self) -> float:
        told = self.evidence[~self.untestable]
        return float(np.sqrt(np.mean(told**2))) if len(told) else 0.0

    def reversed(self) -> "Misfits":
        return replace(self, evidence=-self.evidence, is_guests=True)

    def as_map(self, values: NDArray[np.generic]) -> BlockMap:
        return BlockMap(values, SIDE, self.origin)

    def kept(self, region: Region) -> tuple[float, float]:
        """The share of the marks that a region has kept, and its standard error."""
        found, intact = self.compression.marks(coefficients(region.within(~self.excused).values(self.blocks)))
        return found / (intact + 1), float(1 / np.sqrt(intact + 1))


@dataclass(frozen=True, eq=False)
class Verdict:
    smoothed: Floats
    regions: list[tuple[Outline, float]]
    """Those that pass, each with its strength."""
    uneven: bool
    """Whether the marks fade in and out across the photo, so that their absence shows nothing."""


def weigh(photo: Photo, origin: Origin, compression: Compression, progress: Progress) -> Misfits:
    blocks = on_grid(photo.shared(planes.luma), origin)
    spans = bands(len(blocks), max(1, BLOCKS_A_BAND // blocks.shape[1]))
    parts = in_parallel(lambda span: compression.evidence(coefficients(blocks[slice(*span)])), spans, progress)
    evidence = np.concatenate(parts).clip(-MOST_A_BLOCK / 2, MOST_A_BLOCK)
    drawn = BlockMap(photo.shared(planes.drawn), planes.CELL)
    # A clipped or drawn block that still fits is evidence; one that does not has an innocent reason.
    excused = spoilt_blocks(photo, origin) | drawn.sample(*BlockMap(evidence, SIDE, origin).centres())
    return Misfits(blocks, origin, compression, np.where(excused, np.minimum(evidence, 0), evidence), excused)


def decide(misfits: Misfits, photo: Photo, demands: Demands) -> Verdict:
    spread = misfits.spread
    cost = min(BORDER_COST * spread, DEAREST_BORDER)
    evidence = misfits.evidence - np.float32(DOUBT * min(spread, 2))
    smoothed = flattened(cv2.GaussianBlur(evidence, (0, 0), 1.5) if spread < FAINT else evidence, cost, rounds=120)
    needed = demands.evidence * (2 if spread < FAINT else 1 + spread / 6)
    passing, fading = [], 0.0
    for region in regions_of(smoothed > 0, SMALLEST_REGION):
        strength = float(region.values(evidence).sum() - cost * _border(region)) / needed
        if strength > 0.3 and (not _is_abrupt(region, misfits, demands) or _may_be_clipped(region, misfits, photo)):
            fading += strength
        elif strength >= 1 and region.grown(-1).size >= SMALLEST_CORE:
            passing.append((region, strength))
    uneven = fading > max(1, sum(strength for _, strength in passing) / 2)
    if passing and not uneven and spread >= FAINT:
        rest = ~misfits.excused & ~covered((region.grown(2) for region, _ in passing), evidence.shape)
        uneven = np.count_nonzero(evidence[rest] > 1.2 * min(spread, 3)) > demands.most_strays * rest.sum()
    grid = misfits.as_map(smoothed)
    completed = _completed(passing, evidence, smoothed, cost) if passing and not uneven else []
    if completed and _is_most_of_the_photo([region for region, _ in completed], misfits):
        return Verdict(smoothed, [], uneven=True)
    outlines = [(region.outline(grid, photo.shape, OUTLINE_LEVEL), strength) for region, strength in completed]
    return Verdict(smoothed, outlines, bool(uneven))


def _is_abrupt(region: Region, misfits: Misfits, demands: Demands) -> bool:
    """An edit wipes the marks out on one side of a line, and leaves them whole on the other.

    A tone curve, sharpening, a vignette or a lens correction wears them down by degrees.
    """
    inside = region.ring(-4, -1) if region.grown(-1).size >= SMALLEST_REGION else region
    sides = misfits.kept(inside), misfits.kept(region.ring(1, 4))
    (wiped, wiped_error), (whole, whole_error) = sides[::-1] if misfits.is_guests else sides
    rows, columns = misfits.evidence.shape
    if misfits.is_guests and misfits.origin == (0, 0) and region.on((rows, columns))[rows // 2, columns // 2]:
        return whole - wiped > STEP_IN_THE_MIDDLE
    if wiped + wiped_error < REVERSED and misfits.spread < FAINT:
        return False
    return wiped - wiped_error < demands.most_kept and whole + whole_error > LEAST_KEPT


def _may_be_clipped(region: Region, misfits: Misfits, photo: Photo) -> bool:
    if misfits.is_guests or not (photo.shared(planes.colourless) or region.size < RAGGED * region.hull().size):
        return False
    return misfits.kept(region)[0] > MOST_KEPT_IF_CLIPPED


def _is_most_of_the_photo(regions: list[Region], misfits: Misfits) -> bool:
    found = covered(regions, misfits.evidence.shape)
    return bool(found[~misfits.untestable].mean() > 0.5)


def _completed(
    passing: list[tuple[Region, float]], evidence: Floats, smoothed: Floats, cost: float
) -> list[tuple[Region, float]]:
    """Join regions, and widen them, across blocks that say nothing either way and that misfits enclose."""
    found = covered((region for region, _ in passing), evidence.shape)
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
