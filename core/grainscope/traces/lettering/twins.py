"""Each glyph's closest twin. One font draws a letter alike every time, and no printer and scanner do."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel
from grainscope.traces import planes
from grainscope.traces.lettering.glyphs import SKETCH, glyphs
from grainscope.traces.lettering.words import Bytes, Floats, Numbers, lettering

REACH = 300
"""Glyphs that are tried on each side, in order of height."""
LEAST_SHAPE = 0.015
"""The share of a sketch that its rows and columns do not explain. A bar or a dot has none."""
ALIKE = 0.035
"""Two prints of a letter are seldom less `apart` than this, and two drawings of it seldom more."""
DRAWN_SHARE = 0.12
FEW_LETTERS = 200
"""Among so few, one exact twin on a flat ground is all that a screen may show."""
OTHER_SIZE = 0.2
"""As a logarithm: glyphs whose spreads differ by more are not compared."""


@dataclass(frozen=True, eq=False)
class Twins:
    """One value for each glyph."""

    shaped: NDArray[np.bool_]
    """Whether it is more than a bar or a dot, which look alike by nature. The others have no twin."""
    other: Numbers
    """Its twin, or -1."""
    shift: Numbers
    """(glyphs, 2): whole pixels across and down to the twin."""
    difference: Floats
    """Between their pixels, as a share of the ink's contrast; 1 without a twin."""
    apart: Floats
    """From the nearest glyph of another word in shape, size and weight, wherever between pixels the two stand."""
    nearest: Numbers
    """That glyph, or -1."""


def twins(photo: Photo) -> Twins:
    """For a photo that has lettering. Ask through `Photo.shared`."""
    found, measured = photo.shared(lettering), photo.shared(glyphs)
    assert found is not None
    sketch = measured.sketch.reshape(-1, SKETCH, SKETCH)
    rows, columns = sketch.sum(axis=2), sketch.sum(axis=1)
    separable = np.einsum("gij,gi,gj->g", sketch, rows, columns) ** 2
    shaped = separable < (1 - LEAST_SHAPE) * (rows**2).sum(axis=1) * (columns**2).sum(axis=1)
    order = np.flatnonzero(shaped)[np.argsort(measured.high[shaped], kind="stable")]
    sizes = np.log([measured.high, measured.wide, np.sqrt(measured.mass)]).T
    near, apart = np.full((len(shaped), 2), -1, np.int32), np.ones(len(shaped), np.float32)
    _nearest(np.hstack([sizes, measured.sketch])[order], order, found.word[order], near, apart)
    centres = np.column_stack([measured.x, measured.y])
    other, shift, levels = _closest(found.grey, found.boxes, near, centres)
    shares = np.where(other < 0, 1, levels / np.abs(measured.ink - measured.ground).clip(1))
    return Twins(shaped, other, shift, shares.astype(np.float32), apart, near[:, 0])


def is_drawn(photo: Photo) -> bool:
    """Whether a computer drew the lettering: many letters are then alike and the ground flat, even after resizing."""
    found, measured = photo.shared(twins), photo.shared(glyphs)
    letters, flat = max(int(found.shaped.sum()), 1), float(np.median(measured.flat)) > 0.95
    if flat and np.median(measured.ground) < 250:  # A scanner's paper is flat only where it is clipped to white.
        return True
    if letters < FEW_LETTERS and (measured.flat == 1).mean() > 0.25 and found.difference.min() < 0.005:
        return True
    alike, exact = np.count_nonzero(found.apart < ALIKE), np.count_nonzero(found.difference < 0.005)
    even = flat or (photo.shared(planes.contrast) == 0).mean() > 0.25
    return bool(even and max(alike, 2 * exact * flat) > DRAWN_SHARE * letters)


@kernel
def difference(grey: Bytes, box: Numbers, across: int, down: int) -> float:
    """The standard deviation, in levels, of the difference between a box and the one that is shifted so."""
    left, top, right, bottom = box[0], box[1], box[2], box[3]
    if min(left + across, top + down) < 0 or right + across > grey.shape[1] or bottom + down > len(grey):
        return 255.0
    total = squares = 0
    for y in range(top, bottom):
        here, there = grey[y, left:right], grey[y + down, left + across : right + across]
        for x in range(len(here)):
            apart = int(np.int32(here[x]) - np.int32(there[x]))
            total += apart
            squares += apart * apart
    count = (right - left) * (bottom - top)
    return float(np.sqrt(max(squares / count - (total / count) ** 2, 0.0)))


@kernel
def _nearest(forms: Floats, order: NDArray[np.intp], word: Numbers, near: Numbers, apart: Floats) -> None:
    """Fill in the nearest glyph of another word and its distance, and the nearest of the same word."""
    best = np.ones((len(order), 2), np.float32)
    for one in range(len(order)):
        for two in range(one + 1, min(one + REACH, len(order))):
            if forms[two, 0] - forms[one, 0] > OTHER_SIZE:
                break
            if abs(forms[two, 1] - forms[one, 1]) > OTHER_SIZE:
                continue
            squares, same = np.float32(0), int(word[one] == word[two])
            for cell in range(forms.shape[1]):
                squares += (forms[one, cell] - forms[two, cell]) ** 2
            if squares < best[one, same]:
                best[one, same], near[order[one], same] = squares, order[two]
            if squares < best[two, same]:
                best[two, same], near[order[two], same] = squares, order[one]
        apart[order[one]] = np.sqrt(best[one, 0])


@kernel
def _closest(grey: Bytes, boxes: Numbers, near: Numbers, centres: Floats) -> tuple[Numbers, Numbers, Floats]:
    other, shift = np.full(len(boxes), -1, np.int32), np.zeros((len(boxes), 2), np.int32)
    levels = np.full(len(boxes), 255, np.float32)
    for glyph in range(len(boxes)):
        for twin in near[glyph]:
            if twin >= 0:
                across, down = round(centres[twin, 0] - centres[glyph, 0]), round(centres[twin, 1] - centres[glyph, 1])
                apart = difference(grey, boxes[glyph], across, down)
                if abs(across) + abs(down) > 2 and apart < levels[glyph]:
                    other[glyph], shift[glyph, 0], shift[glyph, 1], levels[glyph] = twin, across, down, apart
    return other, shift, levels
