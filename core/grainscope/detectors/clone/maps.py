"""The detector's block-level maps, upright."""

import math
from functools import reduce

import cv2
import numpy as np

from grainscope.detectors.clone.scene import Floats, Scene
from grainscope.detectors.clone.search import Pair
from grainscope.model.blockmap import BlockMap

CELL = 4  # overview pixels
FLAT = 0.25  # 8-bit levels between the lightest and darkest pixel nearby
CLIPPED = 1.0  # 8-bit levels from black or white


def untestable(scene: Scene) -> BlockMap:
    """Flat, clipped and missing areas: there is nothing in them to repeat."""
    stride = 2 * CELL
    high, low = (_around(scene.overview, extreme, stride) for extreme in (np.maximum, np.minimum))
    blank = (high - low < FLAT) | (high < CLIPPED) | (low > 255 - CLIPPED)
    cell = round(stride * scene.step)
    if scene.missing is not None:
        blank |= BlockMap(scene.missing).on_grid(scene.shape, cell)[: len(blank), : blank.shape[1]]
    return BlockMap(blank, cell)


def _around(values: Floats, extreme: np.ufunc, stride: int) -> Floats:
    """The extreme of the square of two strides around the middle of each cell."""
    for _ in range(2):
        middles = range(stride // 2 - 1, len(values), stride)
        spans = np.clip(np.add.outer(middles, np.arange(-stride, stride)), 0, len(values) - 1)
        values = reduce(extreme, (values[rows] for rows in spans.T)).T.copy()
    return values


def agreement(scene: Scene, pairs: list[Pair]) -> BlockMap:
    cell = round(CELL * scene.step)
    values = np.zeros([math.ceil(side / cell) for side in scene.shape], np.float32)
    for pair in sorted(pairs, key=lambda pair: pair.likeness):
        for outline in (pair.first, pair.second):
            cv2.fillPoly(values, [ring // cell for ring in outline.rings], pair.likeness)
    return BlockMap(values, cell)
