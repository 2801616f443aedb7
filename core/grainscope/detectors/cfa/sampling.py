"""Where a photo is read for the phase model: sparsely all over for a map, or densely in patches for a survey."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.cfa.phase_model import PHASES, REACH, Floats, describe
from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel
from grainscope.traces import planes

_PHASE_OFFSETS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], np.int32)
PIXELS_AT_FINEST = 4_000_000
"""A larger photo gets larger cells, with the same number of samples in each."""
COARSEST = 3
CELLS_A_BAND = 512
PATCH_QUADS = 12
"""Along each side of a patch, if the period is 2; a longer period takes half as many."""
MOST_PATCHES = 600


@dataclass(frozen=True, eq=False)
class Sites:
    """Squares on a regular grid, each read at the same offsets: groups of four positions, one in each phase."""

    photo: Photo
    spacing: int
    side: int
    offsets: NDArray[np.int32]
    """(quads, 4, 2)."""

    @classmethod
    def cells(cls, photo: Photo, period: int) -> Self:
        """Cells that tile the photo, with four quads each."""
        scale = min(int(np.ceil(np.sqrt(photo.shape[0] * photo.shape[1] / PIXELS_AT_FINEST))), COARSEST)
        tile = (4 if period == 2 else period) * scale
        # Within a quad, a step of whole periods keeps the phase and spreads the positions out.
        offsets = _lattice(2, tile)[:, None] + _PHASE_OFFSETS * (1 + tile // (2 * period) * period)
        return cls(photo, 2 * tile, 2 * tile, offsets)

    @classmethod
    def patches(cls, photo: Photo, period: int, most: int = MOST_PATCHES) -> Self:
        """Patches read at neighbouring positions, so that all four phases see the same content."""
        quads = PATCH_QUADS if period <= 3 else PATCH_QUADS * 2 // 3
        spacing = max(quads, int(np.sqrt(photo.shape[0] * photo.shape[1] / most)) // period) * period
        return cls(photo, spacing, quads * period, _lattice(quads, period)[:, None] + _PHASE_OFFSETS)

    @property
    def shape(self) -> tuple[int, int]:
        reach = int(self.offsets.max()) + REACH
        rows, columns = (max((side - reach) // self.spacing + 1, 0) for side in self.photo.shape)
        return rows, columns

    def as_map(self, values: NDArray[np.generic]) -> BlockMap:
        start = (int(self.offsets.max()) + REACH - self.spacing) // 2
        return BlockMap(values, self.spacing, (start, start))

    def centres(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self.as_map(np.empty(self.shape, np.bool_)).centres()

    def average(self, cells: NDArray[np.generic]) -> Floats:
        """A map of 8x8 cells, averaged over each site."""
        return planes.around(cells, self.side).sample(*self.centres())

    def testable(self) -> NDArray[np.bool_]:
        """The sites that are neither flat, nor drawn, nor much clipped."""
        shared = self.photo.shared
        return self.average(shared(planes.drawn) | (shared(planes.clipped_share) > 0.2)) < 0.25

    def quads(self, which: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """Descriptions (sites, quads, 4, length) and energies of the sites with these flat indices."""
        corners = np.stack(np.divmod(which, self.shape[1]), axis=-1).astype(np.int32) * self.spacing
        return describe(self.photo.pixels, corners[:, None, None] + self.offsets)

    def sample(self, among: NDArray[np.bool_], quads: int) -> Floats:
        """About this many (n, 4, length) quads, from sites spread evenly over those given."""
        which = np.flatnonzero(among)
        wanted = min(len(which), quads // len(self.offsets) + 1)
        described = self.quads(np.sort(np.random.default_rng(0).choice(which, wanted, replace=False)))[0]
        return described.reshape(-1, PHASES, described.shape[-1])

    def measure(self, function: Callable[[Floats, Floats], Floats], progress: Progress) -> Floats:
        """(rows, columns, ...): `function` of each site's quads and energies."""
        spans = bands(self.shape[0] * self.shape[1], max(1, 4 * CELLS_A_BAND // len(self.offsets)))
        parts = in_parallel(lambda span: function(*self.quads(np.arange(*span))), spans, progress)
        return np.concatenate(parts).reshape(*self.shape, *parts[0].shape[1:])


def _lattice(count: int, step: int) -> NDArray[np.int32]:
    return (np.indices((count, count), np.int32) * step).reshape(2, -1).T
