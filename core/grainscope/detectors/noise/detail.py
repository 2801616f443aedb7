"""How much noise and detail each cell of a photo holds, at two scales."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, coefficients, on_grid

_RADII = np.hypot(*np.indices((SIDE, SIDE))).ravel()
_ALONG_AN_AXIS = np.indices((SIDE, SIDE)).max(axis=0).ravel()
_BANDS = np.stack([(_RADII > 0) & (_RADII < 2.3), (_RADII >= 2.3) & (_ALONG_AN_AXIS < 5), _ALONG_AN_AXIS >= 5], axis=1)
_AVERAGES = (_BANDS / _BANDS.sum(axis=0) @ np.array([[1, 0], [0, 0.6], [0, 0.4]])).astype(np.float32)
"""Coarse detail is the lowest band; fine detail mixes the middle and the highest, which compression often empties."""
FLOOR = 0.5
"""Added to each squared coefficient before the logarithm, so that rounding alone counts as no detail."""
MOST_CELLS = 60_000
LARGEST_CELL = 4 * SIDE
"""A larger photo gets larger cells, each measured on one 8x8 block."""
BLOCKS_A_BAND = 4096


@dataclass(frozen=True, eq=False)
class Detail:
    """Mean logarithms of squared cosine coefficients: unlike a variance, one strong edge hardly raises them."""

    cell: int
    coarse: Floats
    fine: Floats
    colour: Floats
    """(rows, columns, channels), as logarithms."""
    testable: NDArray[np.bool_]


def measure_detail(photo: Photo, progress: Progress) -> Detail:
    blocks = on_grid(photo.shared(planes.luma), (0, 0))
    every = min(int(np.ceil(np.sqrt(blocks.shape[0] * blocks.shape[1] / MOST_CELLS))), LARGEST_CELL // SIDE)
    every = min(every, *blocks.shape[:2])
    colour = np.atleast_3d(planes.cell_means(photo.shared(planes.colours), every))
    clipped = planes.cell_means(photo.shared(planes.clipped_share), every)
    blocks = blocks[every // 2 :: every, every // 2 :: every][: colour.shape[0], : colour.shape[1]]

    def measure(span: tuple[int, int]) -> Floats:
        return np.log(np.square(coefficients(blocks[slice(*span)])) + np.float32(FLOOR)) @ _AVERAGES

    spans = bands(len(blocks), max(1, BLOCKS_A_BAND // blocks.shape[1]))
    coarse, fine = np.concatenate(in_parallel(measure, spans, progress)).transpose(2, 0, 1).copy()
    return Detail(every * SIDE, coarse, fine, np.log(colour + 12), clipped < 0.25)
