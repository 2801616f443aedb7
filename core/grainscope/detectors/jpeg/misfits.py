"""How badly each block fits a compression that the photo went through."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, Origin, coefficients, on_grid
from grainscope.traces.jpeg.history import CLIPPING_NOISE, clipped_shares
from grainscope.traces.regions import Region

BLOCKS_A_BAND = 4096
MAX_LOG_LIKELIHOOD_RATIO = 10.0
"""No block alone may say more, since its coefficients are not quite independent."""
CLIPPING_CLASSES = (0.12, 0.5, 1.0)
"""Clipped blocks are judged beside those with about as many clipped pixels: up to these shares."""
SPOILT_BEFOREHAND = 10
"""Each class starts with this many blocks that clipping wiped clean, so that a few that fit prove little."""
MEASURED_BLOCKS = 500


class Compression(Protocol):
    """A compression that was fitted to a photo, applied to (..., 64) coefficients."""

    def evidence(self, values: Floats) -> Floats:
        """The log-likelihood ratio for each block not having been through it."""

    def marks(self, values: Floats) -> tuple[float, float]:
        """How strongly the blocks bear its quantisation artefacts together, and how strongly they would if intact."""

    def blurred(self, noise: float) -> Self:
        """The same for blocks whose coefficients were stirred by this much."""


@dataclass(frozen=True, eq=False)
class Misfits:
    """The log-likelihood ratio of each block of one grid; above 0 it speaks for an edit."""

    blocks: NDArray[Any]
    origin: Origin
    compression: Compression
    evidence: Floats
    clipped_or_drawn: NDArray[np.bool_]
    """Clipped or drawn blocks, which may misfit for that reason."""
    is_donors: bool = False
    """Whether the compression is a pasted part's, so that blocks that bear its artefacts are the misfits."""

    @property
    def untestable(self) -> NDArray[np.bool_]:
        return self.clipped_or_drawn & (np.abs(self.evidence) < 0.3)

    @property
    def spread(self) -> float:
        """What a typical block can tell."""
        told = self.evidence[~self.untestable]
        return float(np.sqrt(np.mean(told**2))) if len(told) else 0.0

    def reversed(self) -> "Misfits":
        return replace(self, evidence=-self.evidence, is_donors=True)

    def as_map(self, values: NDArray[np.generic]) -> BlockMap:
        return BlockMap(values, SIDE, self.origin)

    def kept(self, region: Region) -> tuple[float, float]:
        """The share of the artefacts that a region has kept, and its standard error."""
        clean = region.within(~self.clipped_or_drawn)
        rows, columns = np.nonzero((clean if clean.size > region.size / 4 else region).cells)
        every = len(rows) // MEASURED_BLOCKS + 1
        found, intact = self.compression.marks(self.values(self.blocks[region.window][rows[::every], columns[::every]]))
        return found / (intact + 1), float(1 / np.sqrt(intact + 1))

    def values(self, blocks: NDArray[Any]) -> Floats:
        """The (n, 64) coefficients of some of `blocks`."""
        return coefficients(blocks)


def weigh(photo: Photo, origin: Origin, compression: Compression, progress: Progress) -> Misfits:
    blocks, clipped = on_grid(photo.shared(planes.luma), origin), clipped_shares(photo, origin)
    stirred = compression.blurred(CLIPPING_NOISE)

    def measure(span: tuple[int, int]) -> Floats:
        values, spoilt = coefficients(blocks[slice(*span)]), clipped[slice(*span)] > 0
        ratios = np.zeros((*spoilt.shape, 2), np.float32)
        ratios[..., 0], ratios[spoilt, 1] = compression.evidence(values), stirred.evidence(values[spoilt])
        return ratios

    spans = bands(len(blocks), max(1, BLOCKS_A_BAND // blocks.shape[1]))
    ratios = np.concatenate(in_parallel(measure, spans, progress)).clip(
        -MAX_LOG_LIKELIHOOD_RATIO, MAX_LOG_LIKELIHOOD_RATIO
    )
    centres = BlockMap(clipped, SIDE, origin).centres()
    flat, drawn = (
        BlockMap(each, planes.CELL).sample(*centres)
        for each in (photo.shared(planes.contrast) == 0, photo.shared(planes.drawn))
    )
    # Lettering may be a page's, which went through the compression, or a screen's, which did not: it is a class too.
    classes = np.where(drawn & (clipped == 0), -1, np.searchsorted((0, *CLIPPING_CLASSES), clipped))
    evidence = ratios[..., 0].copy()
    for each in np.unique(classes[classes != 0]):
        evidence[classes == each] = despite_damage(ratios[classes == each])
    evidence = np.where(flat, np.minimum(evidence, 0), evidence).clip(-MAX_LOG_LIKELIHOOD_RATIO / 2)
    return Misfits(blocks, origin, compression, evidence, classes != 0)


def despite_damage(ratios: Floats) -> Floats:
    """From (n, 2) ratios against an intact and a stirred compression, those against what this photo's blocks show.

    Clipping leaves a block intact, stirs it or wipes it clean. Expectation-maximisation finds the three shares.
    """
    likelihoods = np.column_stack([np.exp(-ratios), np.ones(len(ratios), np.float32)])
    telling = likelihoods[np.abs(ratios).max(axis=1, initial=0) > 0.5]
    telling = telling[:: len(telling) // 4000 + 1]
    shares = np.full(3, 1 / 3)
    for _ in range(12):
        counts = shares * (telling / (telling @ shares)[:, None]).sum(axis=0) + (0.5, 0.5, SPOILT_BEFOREHAND)
        shares = counts / counts.sum()
    return -np.log(likelihoods @ shares).astype(np.float32)
