"""What a view shows. The window, the report and replay all read these, and nothing else of a view."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from zlib import crc32

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import LayerSpec

DIGEST_SIDE = 4
TOLERANCE = 0.01
"""Of a legend's range: processors round differently, but by far less than this."""


@dataclass(frozen=True, eq=False)
class Picture:
    spec: LayerSpec
    blocks: BlockMap
    """Upright, from the corner of the sheet's `shape`. Several pictures may share one."""
    convert: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray
    """From any piece of `blocks` to what is shown, so that only the pixels in sight are ever worked out."""
    smooth: bool = True
    """Whether `blocks` may be averaged for a distant view. Bits may not."""

    def reduced(self, shape: tuple[int, int], side: int) -> NDArray[Any]:
        """What is shown, at most `side` values each way."""
        scale = min(1.0, side / max(shape))
        size = [max(1, round(length * scale)) for length in shape]
        fine = 3 if self.smooth and scale < 1 / self.blocks.cell else 1
        rows, columns = (self._places(axis, shape[axis], fine * size[axis]) for axis in (0, 1))
        values = self.convert(self.blocks.values[rows[:, None], columns]).astype(np.float32)
        return cv2.resize(values, size[::-1], interpolation=cv2.INTER_AREA)

    def _places(self, axis: int, length: int, count: int) -> NDArray[np.intp]:
        pixels = ((np.arange(count) + 0.5) * length / count).astype(np.intp)
        return ((pixels - self.blocks.origin[axis]) // self.blocks.cell).clip(0, self.blocks.values.shape[axis] - 1)

    def digest(self, shape: tuple[int, int]) -> list[float]:
        low, high = self.spec.limits
        shares = ((self.reduced(shape, 256) - low) / (high - low)).clip(0, 1)
        return cv2.resize(shares, (DIGEST_SIDE, DIGEST_SIDE), interpolation=cv2.INTER_AREA).ravel().tolist()


class Axis(NamedTuple):
    label: str
    limits: tuple[float, float]
    ticks: tuple[tuple[float, str], ...]


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x: Axis
    y: Axis
    places: NDArray[Any]
    curves: dict[str, NDArray[Any]]
    """By their names in the legend. The first is the selection's."""
    bars: bool = False

    def digest(self, shape: tuple[int, int]) -> list[float]:
        low, high = self.y.limits
        stretches = (each for curve in self.curves.values() for each in np.array_split(curve, DIGEST_SIDE**2))
        return [float((each.mean() - low) / (high - low)) for each in stretches]


@dataclass(frozen=True, eq=False)
class Listing:
    """Lines for a typeface of fixed width."""

    title: str
    lines: tuple[str, ...]
    offsets: tuple[int, ...] = ()
    """Where in the file each line leads, if anywhere."""

    def digest(self, shape: tuple[int, int]) -> list[float]:
        return [crc32("\n".join(self.lines).encode())]


Panel = Picture | Plot | Listing
CURVE_COLOURS = "#e08a2e", "#4d8fd6"
"""They can be told apart on paper, and in either theme."""


@dataclass(frozen=True, eq=False)
class Sheet:
    panels: tuple[Panel, ...]
    """Empty if the view cannot be made; `words` then says why."""
    words: str
    """What was measured, and how to read the axes."""
    shape: tuple[int, int] = (1, 1)
    """The rows and columns that each picture covers."""

    def digest(self) -> list[list[float]]:
        """A few numbers for each panel, by which a replay knows it again."""
        return [[round(number, 4) for number in panel.digest(self.shape)] for panel in self.panels]

    def matches(self, digest: list[list[float]]) -> bool:
        own = self.digest()
        return list(map(len, own)) == list(map(len, digest)) and all(
            np.allclose(now, then, rtol=0, atol=TOLERANCE) for now, then in zip(own, digest, strict=True)
        )


def too_small(side: int) -> Sheet:
    return Sheet((), f"This view needs at least {side} × {side} pixels.")
