"""The shades with which a screen softens the edges of its letters."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.traces.lettering.glyphs import Glyphs
from grainscope.traces.lettering.twins import Twins
from grainscope.traces.lettering.words import Bytes, Floats, Lettering, Numbers

NEAR_INK = 16
"""Levels. A colour that was matched by eye is this near, and one that a designer chose to differ is not."""


def new_shades(found: Lettering, measured: Glyphs, twins: Twins) -> Floats:
    """For each glyph, the log-likelihood ratio of any shades against those that other words of its colour use.

    A phone passes the cover of a letter's edge through a table, which leaves some levels out.
    """
    shades = _shades(found.grey, found.owner, found.boxes)
    novelty = np.zeros(len(shades), np.float32)
    distinct = ~((twins.difference < 0.002) & (twins.other < np.arange(len(shades))))
    pairs, counts = np.unique(np.column_stack([measured.ink, measured.ground])[distinct], axis=0, return_counts=True)
    left = np.ones(len(shades), np.bool_)
    for index in np.argsort(-counts, kind="stable")[:8]:
        (ink, ground), on_ground = pairs[index], measured.ground == pairs[index, 1]
        known = distinct & on_ground & (measured.ink == ink)
        judged = np.flatnonzero(left & on_ground & (np.abs(measured.ink - ink) < NEAR_INK))
        levels = np.s_[int(min(ink, ground)) + 3 : int(max(ink, ground)) - 2]
        if counts[index] < 8 or abs(ink - ground) < 40 or not len(judged):
            continue
        words, inverse = np.unique(found.word[judged], return_inverse=True)
        own = np.add.reduceat(
            shades[judged, levels] * known[judged, None], np.searchsorted(inverse, np.arange(len(words)))
        )
        used = (shades[known, levels].sum(axis=0) - own)[inverse]
        usual = cv2.blur(used, (15, 1), borderType=cv2.BORDER_REFLECT)
        # A level's count is a mixture: it is left out of the table, or is as common as its neighbours.
        absent = np.mean(shades[known, levels].sum(axis=0) == 0) - np.exp(-0.6 * usual).mean(axis=1, keepdims=True)
        absent = absent.clip(0, 0.3)
        left_out = (used == 0) * absent / (absent + (1 - absent) * np.exp(-0.6 * usual) + 1e-9)
        novelty[judged] = (shades[judged, levels] * np.log((1 - absent) / (1 - 0.95 * left_out))).sum(axis=1)
        left[judged] = False
    return novelty


@kernel
def _shades(grey: Bytes, owner: NDArray[np.uint16], boxes: Numbers) -> Floats:
    """(glyphs, 256): 1 for each level that a glyph has."""
    shades = np.zeros((len(boxes), 256), np.float32)
    for glyph in range(len(boxes)):
        for y in range(boxes[glyph, 1] - 1, boxes[glyph, 3] + 1):
            for x in range(boxes[glyph, 0] - 1, boxes[glyph, 2] + 1):
                if owner[y, x] == glyph + 1:
                    shades[glyph, grey[y, x]] = 1
    return shades
