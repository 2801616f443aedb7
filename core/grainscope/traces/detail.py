"""How much noise and detail each cell of a photo holds, at two scales."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.work import bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, coefficients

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
FEWEST_CELLS = 6000
"""A smaller photo gets cells of half a block, measured on blocks that overlap."""
BLOCKS_A_BAND = 4096


@dataclass(frozen=True, eq=False)
class Detail:
    """Mean logarithms of squared cosine coefficients: unlike a variance, one strong edge hardly raises them."""

    cell: int
    origin: int
    coarse: Floats
    fine: Floats
    colour: Floats
    """(rows, columns, channels), as logarithms."""
    testable: NDArray[np.bool_]

    def as_map(self, values: NDArray[np.generic]) -> BlockMap:
        return BlockMap(values, self.cell, (self.origin, self.origin))


def detail(photo: Photo) -> Detail:
    """Ask through `Photo.shared`. The photo must hold one whole block."""
    count = photo.shape[0] * photo.shape[1] / SIDE**2
    cell = min(SIDE * int(np.ceil(np.sqrt(count / MOST_CELLS))), LARGEST_CELL, min(photo.shape) // SIDE * SIDE)
    cell = SIDE // 2 if count < FEWEST_CELLS else cell
    if cell < SIDE:
        origin, first = (SIDE - cell) // 2, 0
        colour = np.atleast_3d(planes.cell_means(photo.pixels[origin:-origin, origin:-origin], cell)) * (
            255 / photo.white
        )
        clipped = planes.cell_means(photo.shared(planes.clipped)[origin:-origin, origin:-origin], cell) / 255
    else:
        origin, first = 0, cell // SIDE // 2 * SIDE
        colour = np.atleast_3d(planes.cell_means(photo.shared(planes.colours), cell // SIDE))
        clipped = planes.cell_means(photo.shared(planes.clipped_share), cell // SIDE)
    blocks = sliding_window_view(photo.shared(planes.luma), (SIDE, SIDE))[first::cell, first::cell]
    blocks = blocks[: colour.shape[0], : colour.shape[1]]

    def measure(span: tuple[int, int]) -> Floats:
        return np.log(np.square(coefficients(blocks[slice(*span)])) + np.float32(FLOOR)) @ _AVERAGES

    spans = bands(len(blocks), max(1, BLOCKS_A_BAND // blocks.shape[1]))
    coarse, fine = np.concatenate(in_parallel(measure, spans)).transpose(2, 0, 1).copy()
    return Detail(cell, origin, coarse, fine, np.log(colour + 12).astype(np.float32), clipped < 0.25)
