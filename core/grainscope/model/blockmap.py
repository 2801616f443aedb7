"""One value for each square of a photo."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.model import orientation as turns


@dataclass(frozen=True, eq=False)
class BlockMap:
    """`values[i, j]` belongs to the square of side `cell` whose first pixel is `origin + cell * (i, j)`.

    Pixels outside every square take the nearest one's value. NaN means that nothing was measured there.
    """

    values: NDArray[Any]
    """(rows, columns), or (rows, columns, channels)."""
    cell: int = 1
    origin: tuple[int, int] = (0, 0)
    """Row and column; either may be negative."""

    def sample(self, rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[Any]:
        """The values at every crossing of these pixel rows and columns."""
        down = np.clip((rows - self.origin[0]) // self.cell, 0, self.values.shape[0] - 1)
        across = np.clip((columns - self.origin[1]) // self.cell, 0, self.values.shape[1] - 1)
        return self.values.take(across, axis=1).take(down, axis=0)

    def centres(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The pixel rows and columns through the middle of the squares."""
        rows, columns = (np.arange(count) * self.cell + self.cell // 2 for count in self.values.shape[:2])
        return rows + self.origin[0], columns + self.origin[1]

    def at(self, row: int, column: int) -> Any:
        return self.sample(np.array([row]), np.array([column]))[0, 0]

    def full(self, shape: tuple[int, int]) -> NDArray[Any]:
        """One value for each pixel of a photo of this shape."""
        return self.sample(np.arange(shape[0]), np.arange(shape[1]))

    def on_grid(self, shape: tuple[int, int], cell: int) -> NDArray[Any]:
        """The values at the centres of the squares of side `cell` that cover a photo of this shape."""
        return self.sample(np.arange(0, shape[0], cell) + cell // 2, np.arange(0, shape[1], cell) + cell // 2)

    def upright(self, shape: tuple[int, int], orientation: int) -> "BlockMap":
        """The same map for the photo as it is seen, given its stored shape."""
        turn = turns.TURNS[orientation]
        values = turns.upright(self.values, orientation)
        height, width = turns.upright_shape(shape, orientation)
        top, left = self.origin[::-1] if turn.transposed else self.origin
        if turn.flip_rows:
            top = height - top - values.shape[0] * self.cell
        if turn.flip_columns:
            left = width - left - values.shape[1] * self.cell
        return BlockMap(np.ascontiguousarray(values), self.cell, (top, left))
