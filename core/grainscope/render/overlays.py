"""The paper's stages made legible from afar, and what they show in one photo."""

from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from math import gcd

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.methods.paper.stages import CORRELATION, MIXTURE_SCORE, PATTERN, RESIDUAL, Stages
from grainscope.model.analysis import Analysis
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.photo import Photo
from grainscope.runtime.work import bands
from grainscope.traces.period import is_block_coded, periodicity

STRENGTH_CELL = 4
STRENGTH_SHARE = 0.6
"""Of the residual's upper limit. A root mean square stays well below the peaks."""
SMALLEST_BLOCK = 2.0
"""Shown pixels. Smaller blocks are averaged, since a sample of them is only speckle."""
PATTERN_LIMITS = (0.025, 0.05, 0.1, PATTERN.limits[1])
"""Levels. A pattern is shown within the narrowest of these that holds it; what is only chance gets the widest."""
ABOVE_CHANCE = 2.5
"""A pattern counts if it varies this many times as much as the mean of as many blocks of noise would."""


class Trace(StrEnum):
    """What a photo's pattern is."""

    MOSAIC = "the camera's mosaic"
    MOSAIC_UNDER_GRID = "a grid, and some mosaic"
    JPEG_GRID = "only the JPEG's grid"
    BLOCKS = "only compression blocks"
    OTHER = "not a camera's mosaic"
    NOTHING = "no pattern"


_UNUSABLE = "So the correlation cannot show an alteration here; see what the other tests measured."
_PATTERN_WORDS = {
    Trace.MOSAIC: "The pattern is the camera's mosaic. A pasted or retouched area may lack it.",
    Trace.MOSAIC_UNDER_GRID: "The pattern is mostly the compression's grid, with some of the camera's mosaic left. "
    "The colour-filter test reads the mosaic apart from the grid, so go by its map.",
    Trace.JPEG_GRID: f"The pattern is only the JPEG's grid, which saving lays over edited and untouched areas alike. "
    f"{_UNUSABLE}",
    Trace.BLOCKS: f"The pattern is only the compression's blocks, which cover edited and untouched areas alike. "
    f"{_UNUSABLE}",
    Trace.OTHER: f"The pattern is not a camera's mosaic: resizing, drawing or a generator can leave one. {_UNUSABLE}",
    Trace.NOTHING: f"There is no pattern, as in a resized, smoothed or drawn picture. {_UNUSABLE}",
}


class Overlays:
    """Making one reads the whole residual: do so in a worker. `at` is then quick."""

    def __init__(self, photo: Photo, stages: Stages, analysis: Analysis | None = None) -> None:
        self.stages = stages
        self._energy = BlockMap(_cell_energy(stages.residual.values), STRENGTH_CELL)
        self._averaged = lru_cache(16)(_averaged)
        chance = np.sqrt(self._energy.values.mean() / stages.correlation.values.size)
        self.trace = _trace(photo, stages, analysis, float(chance))
        peak = np.inf if self.trace is Trace.NOTHING else np.abs(stages.pattern.centred).max()
        limit = next((each for each in PATTERN_LIMITS if each >= peak), PATTERN_LIMITS[-1])
        self.pattern = replace(PATTERN, limits=(-limit, limit))
        """How to show this photo's pattern."""

    def at(self, layer: Layer, reduction: float) -> Layer:
        """A stage as it is best shown at `reduction` pixels of the photo to one; any other layer as it is.

        From afar the residual, which would average to grey, gives way to its local strength.
        """
        spec, blocks = layer.spec, layer.map
        if spec.key == RESIDUAL.key and reduction > 1:
            energy = self._averaged(self._energy, reduction)
            return Layer(_strength(spec), replace(energy, values=np.sqrt(energy.values)))
        if spec.key in (CORRELATION.key, MIXTURE_SCORE.key):
            averaged = self._averaged(blocks, SMALLEST_BLOCK * reduction)
            return layer if averaged is blocks else Layer(replace(spec, title=f"{spec.title}, averaged"), averaged)
        return layer

    def words(self, key: str) -> str:
        """What the stage with this key shows in this photo, and what follows from that."""
        if key == RESIDUAL.key:
            content = "The residual is the photo's finest detail. Texture, light and noise removal all change it."
            return f"{content} {_PATTERN_WORDS[self.trace]}"
        if key in (CORRELATION.key, MIXTURE_SCORE.key) and self.trace is Trace.MOSAIC:
            return (
                "Each block is compared with the camera's mosaic. Look for a compact area that differs from others of "
                "like content; flat, clipped and busy areas differ by themselves."
            )
        return _PATTERN_WORDS[self.trace]


def _strength(residual: LayerSpec) -> LayerSpec:
    high = STRENGTH_SHARE * max(map(abs, residual.limits))
    caption = "The residual's root mean square around each place. Zoom in to 100% for its single pixels."
    return LayerSpec(residual.key, "Residual's local strength", caption, residual.unit, (0.0, high), "magma")


def _averaged(blocks: BlockMap, least: float) -> BlockMap:
    """With squares of at least `least` pixels, each the mean of what was measured in it."""
    times = int(np.ceil(least / blocks.cell))
    if times <= 1:
        return blocks
    rows, columns = (-(-side // times) for side in blocks.values.shape)
    beyond = (0, rows * times - blocks.values.shape[0]), (0, columns * times - blocks.values.shape[1])
    values = np.pad(blocks.values.astype(np.float32), beyond, constant_values=np.nan)
    measured = ~np.isnan(values)
    total, share = (
        cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA)
        for each in (np.where(measured, values, 0), measured.astype(np.float32))
    )
    means = np.divide(total, share, out=np.full_like(total, np.nan), where=share > 0)
    return BlockMap(means, blocks.cell * times, blocks.origin)


def _trace(photo: Photo, stages: Stages, analysis: Analysis | None, chance: float) -> Trace:
    tested = analysis.detectors.get("cfa") if analysis else None
    usable = tested is not None and tested.outcome in (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND)
    coded, pattern = is_block_coded(photo), stages.pattern.centred
    if usable or (tested is None and not coded and photo.shared(periodicity).period):
        return Trace.MOSAIC_UNDER_GRID if coded else Trace.MOSAIC
    if pattern.std() <= ABOVE_CHANCE * chance:
        return Trace.NOTHING
    period = gcd(stages.block_size, 8)
    on_grid = pattern.reshape(-1, period, stages.block_size // period, period, pattern.shape[2]).mean(axis=(0, 2))
    if coded and on_grid.var() > pattern.var() / 2:
        return Trace.BLOCKS if photo.lossy and not photo.jpeg else Trace.JPEG_GRID
    return Trace.OTHER


def _cell_energy(residual: NDArray[np.float16]) -> NDArray[np.float32]:
    """The mean square of each cell, over all channels. One that the edge cuts repeats its last pixels."""
    strips = []
    for span in bands(len(residual), 8 * STRENGTH_CELL):
        strip = residual[slice(*span)]
        beyond = -strip.shape[0] % STRENGTH_CELL, -strip.shape[1] % STRENGTH_CELL
        squares = cv2.multiply(strip, strip, dtype=cv2.CV_32F)
        squares = cv2.transform(squares, np.full((1, strip.shape[2]), 1 / strip.shape[2]))
        squares = cv2.copyMakeBorder(squares, 0, beyond[0], 0, beyond[1], cv2.BORDER_REPLICATE)
        strips.append(
            cv2.resize(squares, None, fx=1 / STRENGTH_CELL, fy=1 / STRENGTH_CELL, interpolation=cv2.INTER_AREA)
        )
    return np.concatenate(strips)
