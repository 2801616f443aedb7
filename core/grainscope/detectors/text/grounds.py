"""The ground without its print: a flat patch in grainy paper, or a second shade or a ripple in a flat interface."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.text.proposal import Proposal, words_near
from grainscope.runtime.kernel import kernel
from grainscope.traces.lettering.words import Bytes, Floats, Lettering

MOST = 3
WINDOW = 31
"""Cells along a side of the surroundings that a patch is set against."""
GRAIN_SCALE = 40
"""Steps for each unit of the grain's logarithm, which is filtered as bytes."""
LOST_GRAIN = 0.55
"""As a logarithm."""
FAINT = 10
"""Levels. A ground that differs by more was meant to be seen."""


def patches(found: Lettering, *, drawn: bool) -> Iterator[Proposal]:
    """The most compact patches of a word's size: of another shade if the lettering is `drawn`, else without grain."""
    level, grain, seen = _cells(found.grey, found.owner, found.step)
    if drawn:
        shade = np.where(seen, level + 0.5, found.ground[: len(level), : level.shape[1]]).astype(np.uint8)
        apart = cv2.absdiff(shade, cv2.medianBlur(shade, WINDOW))
        odd = seen & (apart > 0) & (apart <= FAINT) & (grain < 0.3)
    else:
        coded = (GRAIN_SCALE * np.log(grain / 0.4 + 1)).clip(0, 255).astype(np.uint8)
        coded[~seen] = np.median(coded[seen][::7]) if seen.any() else 0
        odd = seen & (cv2.subtract(cv2.medianBlur(coded, WINDOW), coded) > GRAIN_SCALE * LOST_GRAIN)
    joined = cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) & (odd | ~seen)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(joined, connectivity=4)
    height, (wide, high, area) = found.height / found.step, boxes[:, 2:].T
    fitting = (
        (high >= max(0.6 * height, 2))
        & (high < 4 * height)
        & (wide >= max(0.5 * height, 2))
        & (area > 0.4 * wide * high)
    )
    fitting[0] = False
    for label in np.flatnonzero(fitting)[np.argsort(-(area**2 / (wide * high))[fitting], kind="stable")][:MOST]:
        left, top, right, bottom = np.r_[boxes[label, :2], boxes[label, :2] + boxes[label, 2:4]]
        window = np.s_[max(top - 3, 0) : bottom + 3, max(left - 3, 0) : right + 3]
        inside = labels[window] == label
        ring = (cv2.dilate(inside.view(np.uint8), np.ones((3, 3), np.uint8)) == 0) & seen[window]
        inside &= seen[window]
        if ring.sum() < 8 or inside.sum() < 4:
            continue
        box = np.array([left, top, right, bottom]) * found.step
        shade_inside, shade_around = float(np.median(level[window][inside])), float(np.median(level[window][ring]))
        within = float(np.median(grain[window][inside]))
        words = found.word_boxes
        on_line = np.minimum(words[:, 3], box[3]) - np.maximum(words[:, 1], box[1]) > 0.6 * (words[:, 3] - words[:, 1])
        statistics = {
            "grain_lost": float(np.log((np.quantile(grain[window][ring], 0.25) + 0.3) / (within + 0.3))),
            "grain_left": within,
            "shade_step": abs(shade_inside - shade_around),
            "even_inside": float(np.mean(np.abs(level[window][inside] - shade_inside) < 0.5)),
            "even_around": float(np.mean(np.abs(level[window][ring] - shade_around) < 0.5)),
            "filled": float(area[label] / (wide[label] * high[label])),
            "patch_size": float(np.sqrt(inside.sum()) * found.step),
            "patch_height": float(high[label] / height),
            "patch_length": float(wide[label] / height),
            "patches_elsewhere": float((odd.sum() - inside.sum()) / inside.sum()),
            "white_patch": float(min(shade_inside, 255 - shade_inside) < 1.5),
            "on_line": float(on_line.any()),
        }
        statement = (
            "The ground in this region is a slightly other shade than that around it, as if it was painted over."
            if drawn
            else "The paper in this region lacks the grain around it, as if it was painted over."
        )
        yield Proposal(box, statistics, statement, words_near(found, box))


@kernel
def _cells(grey: Bytes, owner: NDArray[np.uint16], step: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """For each whole cell: the mean level of its ground, the mean step between pixels, and whether it shows any."""
    rows, columns = (len(grey) - 1) // step, (grey.shape[1] - 1) // step
    level, grain = np.zeros((rows, columns), np.float32), np.zeros((rows, columns), np.float32)
    seen, sums = np.zeros((rows, columns), np.bool_), np.zeros((3, columns * step), np.uint16)
    every = max(step // 4, 1)
    for row in range(rows):
        sums[:] = 0
        counts, levels, steps = sums[0], sums[1], sums[2]
        for y in range(row * step, row * step + step, every):
            line, right, below, inked, inked_right, inked_below = (
                grey[y],
                grey[y, 1:],
                grey[y + 1],
                owner[y],
                owner[y, 1:],
                owner[y + 1],
            )
            for x in range(len(counts)):
                free, here = np.int16((inked[x] | inked_right[x] | inked_below[x]) == 0), np.int16(line[x])
                counts[x] += free
                levels[x] += free * here
                steps[x] += free * (abs(here - np.int16(right[x])) + abs(here - np.int16(below[x])))
        for column in range(columns):
            count = total = rough = 0
            for x in range(column * step, column * step + step):
                count, total, rough = count + counts[x], total + levels[x], rough + steps[x]
            if 3 * count * every > step * step:
                level[row, column], grain[row, column], seen[row, column] = total / count, rough / (2 * count), True
    return level, grain, seen
