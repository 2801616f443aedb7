"""The eight EXIF orientations: from pixels as stored to pixels as seen."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Turn(NamedTuple):
    """Swap the axes if `transposed`, and then reverse the rows, the columns or both."""

    transposed: bool
    flip_rows: bool
    flip_columns: bool


TURNS = {
    1: Turn(False, False, False),
    2: Turn(False, False, True),
    3: Turn(False, True, True),
    4: Turn(False, True, False),
    5: Turn(True, False, False),
    6: Turn(True, False, True),
    7: Turn(True, True, True),
    8: Turn(True, True, False),
}
_INVERSE = {6: 8, 8: 6}


def upright(stored: NDArray[Any], orientation: int) -> NDArray[Any]:
    """A view of an array of rows and columns, turned as the photo is seen."""
    turn = TURNS[orientation]
    turned = stored.swapaxes(0, 1) if turn.transposed else stored
    return turned[:: -1 if turn.flip_rows else 1, :: -1 if turn.flip_columns else 1]


def inverse(orientation: int) -> int:
    """The orientation that turns an upright picture back to its pixels as stored."""
    return _INVERSE.get(orientation, orientation)


def as_stored(seen: NDArray[Any], orientation: int) -> NDArray[Any]:
    """The inverse of `upright`."""
    return upright(seen, inverse(orientation))


def upright_shape(shape: tuple[int, int], orientation: int) -> tuple[int, int]:
    return (shape[1], shape[0]) if TURNS[orientation].transposed else shape


def upright_points(points: NDArray[np.int32], shape: tuple[int, int], orientation: int) -> NDArray[np.int32]:
    """Turn (n, 2) pixel positions, x then y, of a photo whose stored size is `shape`."""
    turn = TURNS[orientation]
    height, width = upright_shape(shape, orientation)
    x, y = points.T[::-1] if turn.transposed else points.T
    return np.stack([width - 1 - x if turn.flip_columns else x, height - 1 - y if turn.flip_rows else y], axis=1)
