"""The detector's block-level maps, upright."""

import math

import cv2
import numpy as np

from grainscope.detectors.clone.scene import Scene
from grainscope.detectors.clone.search import Pair
from grainscope.model.blockmap import BlockMap

CELL = 4  # overview pixels
FLAT = 0.25  # 8-bit levels between the lightest and darkest pixel nearby
CLIPPED = 1.0  # 8-bit levels from black or white


def untestable(scene: Scene) -> BlockMap:
    """Flat, clipped and missing areas: there is nothing in them to repeat."""
    stride = 2 * CELL
    square = np.ones((2 * stride, 2 * stride), np.uint8)
    centres = np.s_[CELL - 1 :: stride, CELL - 1 :: stride]
    high, low = cv2.dilate(scene.overview, square)[centres], cv2.erode(scene.overview, square)[centres]
    blank = (high - low < FLAT) | (high < CLIPPED) | (low > 255 - CLIPPED)
    cell = round(stride * scene.step)
    if scene.missing is not None:
        blank |= BlockMap(scene.missing).on_grid(scene.shape, cell)[: len(blank), : blank.shape[1]]
    return BlockMap(blank, cell)


def agreement(scene: Scene, pairs: list[Pair]) -> BlockMap:
    cell = round(CELL * scene.step)
    values = np.zeros([math.ceil(side / cell) for side in scene.shape], np.float32)
    for pair in sorted(pairs, key=lambda pair: pair.likeness):
        for outline in (pair.first, pair.second):
            cv2.fillPoly(values, [ring // cell for ring in outline.rings], pair.likeness)
    return BlockMap(values, cell)
