"""How badly each 16x16 block fits the lattice that an earlier compression left on the colours."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.jpeg.misfits import CLIPPING_CLASSES, MAX_LOG_LIKELIHOOD_RATIO, Misfits, despite_damage
from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats
from grainscope.traces.jpeg.chroma import BLOCK, ChromaLattice, coefficients, colour_planes, halved
from grainscope.traces.jpeg.history import CLIPPING_NOISE, clipped_shares

ROWS_A_BAND = 16


class ChromaMisfits(Misfits):
    """Its `blocks` are the (rows, columns, 2, 64) coefficients of both colours."""

    def as_map(self, values: NDArray[np.generic]) -> BlockMap:
        return BlockMap(values, BLOCK, self.origin)

    def values(self, blocks: NDArray[Any]) -> Floats:
        return blocks.reshape(-1, SIDE * SIDE)


def weigh_chroma(photo: Photo, found: ChromaLattice, progress: Progress) -> ChromaMisfits:
    (top, left), lattice = found.origin, found.lattice
    rows, columns = np.subtract(photo.shape, found.origin) // BLOCK

    def halve(span: tuple[int, int]) -> Floats:
        return halved(
            colour_planes(photo.pixels[top + BLOCK * span[0] : top + BLOCK * span[1]], photo.white), (0, left)
        )

    half = np.concatenate(in_parallel(halve, bands(rows, ROWS_A_BAND), progress))
    values = coefficients(half, interpolated=found.interpolated)
    quarters = clipped_shares(photo, (top % SIDE, left % SIDE))[top // SIDE :, left // SIDE :]
    clipped = cv2.resize(quarters[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    evidence = _limited(lattice.evidence(values))
    classes = np.searchsorted((0, *CLIPPING_CLASSES), clipped)
    stirred = lattice.blurred(CLIPPING_NOISE)
    for each in np.unique(classes[classes != 0]):
        own = classes == each
        evidence[own] = despite_damage(np.column_stack([evidence[own], _limited(stirred.evidence(values[own]))]))
    drawn = BlockMap(photo.shared(planes.drawn), planes.CELL).sample(*BlockMap(clipped, BLOCK, found.origin).centres())
    return ChromaMisfits(
        values, found.origin, lattice, evidence.clip(-MAX_LOG_LIKELIHOOD_RATIO / 2), (classes != 0) | drawn
    )


def _limited(evidence: Floats) -> Floats:
    """Of both colours together."""
    return evidence.sum(axis=-1).clip(-MAX_LOG_LIKELIHOOD_RATIO, MAX_LOG_LIKELIHOOD_RATIO)
