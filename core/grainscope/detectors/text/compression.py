"""The marks of an earlier JPEG compression, among print only: blank paper keeps none, and hides a word's loss."""

import cv2
import numpy as np

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, coefficients, on_grid
from grainscope.traces.jpeg.history import CLIPPING_NOISE, history
from grainscope.traces.lettering.words import Floats, Lettering

PRINT_CONTRAST = 20
STRONGEST = 6.0
"""No block's log-likelihood ratio counts for more."""


def lost_marks(photo: Photo, found: Lettering) -> Floats:
    """For each glyph, its blocks' mean evidence against the compression, in units of that evidence's spread."""
    past = photo.shared(history)
    compression = past.double or (None if past.is_donors else past.lattice)
    if compression is None:
        return np.zeros(len(found.boxes), np.float32)
    blocks = BlockMap(on_grid(photo.shared(planes.luma), past.origin), SIDE, past.origin)
    inked = BlockMap(photo.shared(planes.contrast), planes.CELL).sample(*blocks.centres()) > PRINT_CONTRAST
    values = coefficients(blocks.values[inked])
    told = np.minimum(compression.evidence(values) + 1, compression.blurred(CLIPPING_NOISE).evidence(values))
    evidence = np.zeros((*inked.shape, 2), np.float32)
    told = told.clip(-STRONGEST, STRONGEST)
    evidence[inked] = np.column_stack([told / (np.sqrt(np.mean(told**2)) + 0.3), np.ones(len(told))])
    upright = BlockMap(evidence, SIDE, past.origin).upright(photo.shape, photo.orientation)
    sums = cv2.integral(upright.values)
    edges = np.rint((found.boxes - np.tile(upright.origin[::-1], 2)) / SIDE + (-0.25, -0.25, 0.25, 0.25)).astype(int)
    left, top, right, bottom = edges.clip(0, np.tile(upright.values.shape[1::-1], 2)).T
    total, count = (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]).T
    return ((total + 0.5 * sums[-1, -1, 0] / max(len(told), 1)) / (count + 0.5)).astype(np.float32)


def coding_error(photo: Photo) -> float:
    """The levels by which the file's own compression makes two copies of a letter differ."""
    steps = photo.jpeg.tables[0] if photo.jpeg else np.full(1, 8.0 * photo.lossy)
    return float(np.sqrt(np.mean(np.minimum(steps, 40) ** 2.0) / 6 + 1))
