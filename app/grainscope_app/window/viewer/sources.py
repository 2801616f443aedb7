"""Where a layer's values come from. Reading a piece costs the same whatever the size of the photo."""

from collections.abc import Callable
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.orientation import upright

SMALLEST_LEVEL = 256  # Pixels on the longer side: no view is smaller.


class Source(Protocol):
    def read(self, rows: range, columns: range) -> NDArray[Any]:
        """The values at these upright pixels. With a step, each stands for the square of that side around it."""


class MapSource:
    """A map of blocks, read without averaging: every value shown is one that was measured."""

    def __init__(self, blocks: BlockMap) -> None:
        self._blocks = blocks

    def read(self, rows: range, columns: range) -> NDArray[Any]:
        values, cell = self._blocks.values, self._blocks.cell
        down, across = (
            np.clip((np.arange(pixels.start, pixels.stop, pixels.step) - start) // cell, 0, length - 1)
            for pixels, start, length in zip((rows, columns), self._blocks.origin, values.shape, strict=False)
        )
        down_slice, down_rest = _split(down)
        across_slice, across_rest = _split(across)
        piece = values[down_slice, across_slice]
        if across_rest is not None:
            piece = piece.take(across_rest, axis=1)
        return piece if down_rest is None else piece.take(down_rest, axis=0)


def _split(indices: NDArray[np.intp]) -> tuple[slice, NDArray[np.intp] | None]:
    """Rising indices as a slice, which is free, and what is still to be picked from it."""
    offsets = indices - indices[0]
    stride = int(np.gcd.reduce(offsets)) or 1
    regular = np.array_equal(offsets, np.arange(len(offsets)) * stride)
    return slice(indices[0], indices[-1] + 1, stride), None if regular else offsets // stride


class Pyramid:
    """A picture and its halvings, so that a distant view is smooth. It is slow to make: do so in a worker."""

    def __init__(self, stored: NDArray[Any], orientation: int = 1) -> None:
        shape = stored.shape[0], stored.shape[1]
        self._levels = [MapSource(BlockMap(upright(stored, orientation)))]
        level = stored
        while max(level.shape[:2]) > SMALLEST_LEVEL and min(level.shape[:2]) > 1:
            height, width = level.shape[0] // 2, level.shape[1] // 2
            halved = cv2.resize(level[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            level = halved.reshape(height, width, *stored.shape[2:])
            self._levels.append(MapSource(BlockMap(level, 2 ** len(self._levels)).upright(shape, orientation)))

    def read(self, rows: range, columns: range) -> NDArray[Any]:
        return self._levels[min(rows.step.bit_length(), len(self._levels)) - 1].read(rows, columns)


class InLevels:
    """A picture of any bit depth, counted in 8-bit levels without losing the finer steps."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def read(self, rows: range, columns: range) -> NDArray[Any]:
        values = self._source.read(rows, columns)
        return values / np.float32(257) if values.dtype == np.uint16 else values


class Converted:
    """Another source's values, put through a function as they are read."""

    def __init__(self, source: Source, convert: Callable[[NDArray[Any]], NDArray[Any]]) -> None:
        self._source, self._convert = source, convert

    def read(self, rows: range, columns: range) -> NDArray[Any]:
        return self._convert(self._source.read(rows, columns))


class Tiled:
    """A map that is one tile, repeated, with each value `times` pixels wide."""

    def __init__(self, tiling: BlockMap, times: int = 1) -> None:
        self._tiling, self._times = tiling, times

    def read(self, rows: range, columns: range) -> NDArray[Any]:
        return self._tiling.sample(np.array(rows) // self._times, np.array(columns) // self._times)
