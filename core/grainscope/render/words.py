"""A questioned word, enlarged beside the words that it was compared with."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from grainscope.model.finding import Finding
from grainscope.model.outline import Outline
from grainscope.render.colours import eight_bit_rgb

WIDTH = 720
TALLEST_ROW = 150
LARGEST_ZOOM = 10
GAP, FRAME = 12, 3
QUESTIONED, COMPARED = (255, 61, 113), (120, 128, 140)
CAPTION = "The region (red frame) and the words that it was compared with (grey frames), equally enlarged."


def word_strip(upright: NDArray[Any], finding: Finding) -> NDArray[np.uint8]:
    """An RGB picture at most `WIDTH` wide: the finding's word, then its twin and `finding.compared`, in rows.

    Pixels are only repeated, never smoothed, so that edges and grain look as they are in the file.
    """
    outlines = (finding.outline, *([finding.linked] if finding.linked else []), *finding.compared)
    crops = [eight_bit_rgb(_crop(upright, each)) for each in outlines]
    room = WIDTH - 2 * FRAME
    zoom = min(TALLEST_ROW / max(len(each) for each in crops), room / crops[0].shape[1], LARGEST_ZOOM)
    zoom = int(zoom) or zoom
    places, x, y, tallest = [], 0, 0, 0
    for index, crop in enumerate(crops):
        size = max(round(crop.shape[1] * zoom), 1), max(round(len(crop) * zoom), 1)
        large = cv2.resize(crop, size, interpolation=cv2.INTER_NEAREST if zoom >= 1 else cv2.INTER_AREA)[:, :room]
        colour = QUESTIONED if index == 0 or (index == 1 and finding.linked and finding.undecided) else COMPARED
        tile = cv2.copyMakeBorder(large, FRAME, FRAME, FRAME, FRAME, cv2.BORDER_CONSTANT, value=colour)
        if x + tile.shape[1] > WIDTH:
            x, y, tallest = 0, y + tallest + GAP, 0
        places.append((x, y, tile))
        x, tallest = x + tile.shape[1] + GAP, max(tallest, len(tile))
    strip = np.full((y + tallest, max(x + tile.shape[1] for x, _, tile in places), 3), 255, np.uint8)
    for x, y, tile in places:
        strip[y : y + len(tile), x : x + tile.shape[1]] = tile
    return strip


def write_word_strips(upright: NDArray[Any], findings: Iterable[Finding], folder: Path) -> None:
    """Write `words-<label>.png` for each finding or lead that is a word."""
    for finding in findings:
        if finding.compared:
            Image.fromarray(word_strip(upright, finding)).save(folder / f"words-{finding.label}.png")


def _crop(upright: NDArray[Any], outline: Outline) -> NDArray[Any]:
    """With some ground around it, against which a patch shows."""
    left, top, width, height = outline.box
    margin = max(height // 5, 2)
    return upright[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
