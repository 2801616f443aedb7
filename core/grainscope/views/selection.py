"""The part of a photo that a view is of."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from grainscope.errors import SettingsError
from grainscope.model.blockmap import BlockMap
from grainscope.model.orientation import TURNS
from grainscope.photo import Photo

Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels of the upright photo."""


@dataclass(frozen=True, eq=False)
class Selection:
    """The examiner selects on the upright photo, while a JPEG's grid lies on the pixels as stored."""

    photo: Photo
    box: Box
    rows: slice
    """As stored, like `columns`."""
    columns: slice

    @classmethod
    def of(cls, photo: Photo, box: Box | None = None) -> Self:
        height, width = photo.upright_shape
        left, top, across, down = box = box or (0, 0, width, height)
        if min(left, top) < 0 or min(across, down) < 1 or left + across > width or top + down > height:
            raise SettingsError(f"The selection must lie within the photo, which is {width:,} × {height:,} pixels.")
        turn = TURNS[photo.orientation]
        top, left = height - top - down if turn.flip_rows else top, width - left - across if turn.flip_columns else left
        spans = slice(top, top + down), slice(left, left + across)
        return cls(photo, box, *(spans[::-1] if turn.transposed else spans))

    @property
    def is_whole(self) -> bool:
        return self.pixels.shape[:2] == self.photo.shape

    @property
    def pixels(self) -> NDArray[Any]:
        """(rows, columns, channels), as stored."""
        return self.photo.pixels[self.rows, self.columns]

    @property
    def luma(self) -> NDArray[np.uint8]:
        from grainscope.traces import planes  # It brings numba, which the window starts without.

        return self.photo.shared(planes.luma)[self.rows, self.columns]

    def on_grid(self, down: int, across: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        """The brightness of the whole blocks of the file's grid, moved by this much; and where they begin."""
        top, left = (down - self.rows.start) % 8, (across - self.columns.start) % 8
        luma = self.luma[top:, left:]
        return luma[: luma.shape[0] // 8 * 8, : luma.shape[1] // 8 * 8], (top, left)

    def upright(self, blocks: BlockMap) -> BlockMap:
        """A map of `pixels`, for the selection as it is seen."""
        return blocks.upright((self.pixels.shape[0], self.pixels.shape[1]), self.photo.orientation)
