"""The detector's block-level maps, upright."""

import math

import cv2
import numpy as np

from grainscope.detectors.clone.scene import Scene
from grainscope.detectors.clone.search import Pair
from grainscope.model.blockmap import BlockMap
from grainscope.model.outline import Outline

CELL = 4  # overview pixels
FLAT = 0.25  # 8-bit levels between the lightest and darkest pixel nearby
CLIPPED = 1.0  # 8-bit levels from black or white
SOURCE_SCORE = 0.4  # a source is worth a look, but is not what was altered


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


def strengths(scene: Scene, pairs: list[Pair]) -> BlockMap:
    return _painted(scene, [(region, pair.strength) for pair in pairs for region in (pair.first, pair.second)])


def scores(scene: Scene, pairs: list[Pair]) -> BlockMap:
    regions = []
    for pair in pairs:
        score = pair.strength**2 / (1 + pair.strength**2)
        regions += [(pair.first, score), (pair.second, SOURCE_SCORE if pair.direction else score)]
    return _painted(scene, regions)


def _painted(scene: Scene, regions: list[tuple[Outline, float]]) -> BlockMap:
    cell = round(CELL * scene.step)
    values = np.zeros([math.ceil(side / cell) for side in scene.shape], np.float32)
    for outline, value in sorted(regions, key=lambda region: region[1]):
        cv2.fillPoly(values, [ring // cell for ring in outline.rings], value)
    return BlockMap(values, cell)
