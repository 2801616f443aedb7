"""Find the glyphs, words and lines of a picture without reading them. All coordinates here are upright."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model import orientation as turns
from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel
from grainscope.traces import planes

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.integer]
Floats = NDArray[np.float32]

SMALLEST_SIDE = 96
GLANCE = 160
"""Samples along a side, for the first look that turns most photos away."""
LEAST_PLAIN = 0.6
LEAST_TWO_TONED = 0.5
"""Samples far from the ground for each that is a little off it. Print has two tones, and a scene all between."""
FAINTEST_INK = 22
GROUND_SAMPLES = 280
GROUND_WINDOW = 11
"""Samples along a side of the picture, and of the window whose median is the ground."""
HEIGHTS = 6, 200
WORD_GAPS, LINE_GAP = (0.33, 0.7), 1.6
"""In heights of a tall glyph."""
LEAST_GLYPHS = 16
LEAST_LEVEL = 0.24
"""The share of glyphs that stand level with the next. Less will do in a picture of two clear tones."""
LEAST_STRAIGHT = 0.55
"""Or the share that lie in long, straight lines, as the parts of Chinese characters do."""
SECOND_LOOK = 1_000_000
"""Pixels. A much larger picture is first searched at about this size, since most are photos."""


@dataclass(frozen=True, eq=False)
class Lettering:
    """A glyph is one connected mark: a letter, several that touch, or a part of a character."""

    grey: Bytes
    ground: Bytes
    """The level behind the print, one value for each square of side `step`."""
    step: int
    owner: NDArray[np.uint16]
    """For each pixel on or next to ink, its glyph's number plus 1; `OTHER_INK` if that is no glyph; else 0."""
    boxes: Numbers
    """(glyphs, 4): left, top, right and bottom, the last two just outside. In order of word, and then from the left."""
    word: Numbers
    line: Numbers
    """Each glyph's. A line ends at a wide gap, as between columns."""

    @cached_property
    def starts(self) -> Numbers:
        """The first glyph of each word."""
        return np.flatnonzero(np.diff(self.word, prepend=-1)).astype(np.int32)

    @cached_property
    def word_boxes(self) -> Numbers:
        corners = (
            np.minimum.reduceat(self.boxes[:, :2], self.starts),
            np.maximum.reduceat(self.boxes[:, 2:], self.starts),
        )
        return np.hstack(corners)

    @cached_property
    def heights(self) -> Numbers:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @cached_property
    def height(self) -> float:
        """Of a typical word."""
        return float(np.median((self.word_boxes[:, 3] - self.word_boxes[:, 1])[self.word]))

    def box_of(self, glyphs: NDArray[np.integer]) -> Numbers:
        return np.r_[self.boxes[glyphs, :2].min(axis=0), self.boxes[glyphs, 2:].max(axis=0)]


OTHER_INK = 65535


def lettering(photo: Photo) -> Lettering | None:
    """The print of a page or a screen, or None for any other picture. Ask through `Photo.shared`."""
    return find_lettering(turns.upright(photo.shared(planes.luma), photo.orientation))


def find_lettering(grey: Bytes) -> Lettering | None:
    if min(grey.shape) < SMALLEST_SIDE or (two_toned := _two_toned(grey)) < LEAST_TWO_TONED:
        return None
    every = int(np.sqrt(grey.size / SECOND_LOOK))
    if every > 1 and two_toned < 2 and not _search(grey[::every, ::every], 2 * two_toned):
        return None
    return _search(grey, two_toned)


def _search(grey: Bytes, two_toned: float) -> Lettering | None:
    grey, step = np.ascontiguousarray(grey), max(4, round(np.sqrt(grey.size) / GROUND_SAMPLES))
    ground = cv2.medianBlur(np.ascontiguousarray(grey[::step, ::step]), GROUND_WINDOW)
    ink = _ink(grey, ground, step)
    runs, boxes = _marks(ink)
    sizes = boxes[:, 2:4] - boxes[:, :2]
    filled = boxes[:, 4] / sizes.prod(axis=1)
    kept = np.flatnonzero(
        (sizes[:, 1] >= HEIGHTS[0])
        & (sizes[:, 1] <= HEIGHTS[1])
        & (sizes[:, 0] < 8 * sizes[:, 1])
        & (sizes[:, 1] < 16 * sizes[:, 0])
        & (filled > 0.1)
        & (boxes[:, :2] > 1).all(axis=1)
        & (boxes[:, 2:4] < np.subtract(grey.shape[::-1], 1)).all(axis=1)
    )
    if not LEAST_GLYPHS <= len(kept) < OTHER_INK:
        return None
    kept = kept[np.argsort(boxes[kept, 0], kind="stable")]
    line = _lines(boxes[kept])
    kept, line = (
        kept[np.argsort(line, kind="stable")],
        np.unique(np.sort(line), return_inverse=True)[1].astype(np.int32),
    )
    if not _is_orderly(boxes[kept, :4], line, two_toned):
        return None
    numbers = np.full(len(boxes), OTHER_INK, np.uint16)
    numbers[kept] = np.arange(1, len(kept) + 1)
    return Lettering(
        grey, ground, step, _owners(runs, numbers, *grey.shape), boxes[kept, :4], _words(boxes[kept], line), line
    )


def _is_orderly(boxes: Numbers, line: Numbers, two_toned: float) -> bool:
    """Whether the marks stand as print does. Foliage and gravel have many of a letter's size, but in no order."""
    heights, starts = boxes[:, 3] - boxes[:, 1], np.flatnonzero(np.diff(line, prepend=-1))
    level = np.abs(np.diff(boxes[:, 3])) <= np.maximum(0.08 * heights[1:], 1)
    level &= (np.abs(np.diff(heights)) < heights[1:] / 2) & (np.diff(line) == 0)
    long, high = (np.maximum.reduceat(boxes[:, 2:], starts) - np.minimum.reduceat(boxes[:, :2], starts)).T
    straight = (long > 3 * high) & (high < 1.3 * np.maximum.reduceat(heights, starts) + 0.04 * long)
    straight &= np.bincount(line) >= 5
    return bool(level.mean() + 0.1 * np.log2(min(two_toned, 3)) > LEAST_LEVEL or straight[line].mean() > LEAST_STRAIGHT)


def _two_toned(grey: Bytes) -> float:
    every = max(2, round(np.sqrt(grey.size) / GLANCE))
    sample = np.ascontiguousarray(grey[::every, ::every])
    counts = np.bincount(cv2.absdiff(sample, cv2.medianBlur(sample, 5)).ravel(), minlength=256) / sample.size
    # An interface has several grounds, whose borders lie between the two tones. But no camera's ground is as flat.
    between = counts[14:30].sum() * (0.3 if counts[0] > 0.75 else 1)
    return float(counts[40:].sum() / (between + 1e-4)) if counts[:12].sum() > LEAST_PLAIN else 0.0


def _ink(grey: Bytes, ground: Bytes, step: int) -> Bytes:
    """1 where a pixel is about half as far from the ground as the farthest near it, or more."""

    def enlarged(cells: Bytes) -> Bytes:
        return np.repeat(cells, step, axis=1)[:, : grey.shape[1]].copy()

    level = enlarged(ground)
    farthest = cv2.dilate(_farthest(grey, level, step), np.ones((3, 3), np.uint8))
    return _beyond(grey, level, enlarged(np.maximum(0.42 * farthest, FAINTEST_INK).astype(np.uint8)), step)


@kernel
def _farthest(grey: Bytes, level: Bytes, step: int) -> Bytes:
    farthest = np.zeros((len(level), (grey.shape[1] + step - 1) // step), np.uint8)
    columns = np.zeros(farthest.shape[1] * step, np.uint8)
    for row in range(len(level)):
        columns[:] = 0
        under = level[row]
        for y in range(row * step, min(row * step + step, len(grey))):
            line = grey[y]
            for x in range(len(line)):
                columns[x] = max(columns[x], np.uint8(max(line[x], under[x]) - min(line[x], under[x])))
        for column in range(farthest.shape[1]):
            for x in range(column * step, column * step + step):
                farthest[row, column] = max(farthest[row, column], columns[x])
    return farthest


@kernel
def _beyond(grey: Bytes, level: Bytes, limit: Bytes, step: int) -> Bytes:
    """Each row is padded with zeros to whole words of 8 bytes, which `_marks` skips at once."""
    ink = np.zeros((len(grey), grey.shape[1] // 8 * 8 + 8), np.uint8)
    for y in range(len(grey)):
        line, under, most, marked = grey[y], level[y // step], limit[y // step], ink[y]
        for x in range(len(line)):
            marked[x] = np.uint8(max(line[x], under[x]) - min(line[x], under[x])) > most[x]
    return ink


@kernel
def _root(parent: Numbers, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def _marks(ink: Bytes) -> tuple[Numbers, Numbers]:
    """Runs of ink (row, start, stop, mark), and each connected mark's box and area.

    Labelling runs takes a fifth of the time of OpenCV's labelling of pixels, since print is sparse.
    """
    count = 0
    for y in range(len(ink)):
        line = ink[y]
        for x in range(len(line) - 1):
            count += line[x] > line[x + 1]
    runs, parent = np.empty((count, 4), np.int32), np.arange(count).astype(np.int32)
    count = above = 0
    for y in range(len(ink)):
        line, eights, first, x = ink[y], ink[y].view(np.uint64), count, 0
        while x < len(line):
            if not line[x]:
                x = x + 1 if eights[x >> 3] else (x | 7) + 1
                continue
            start = x
            while line[x]:
                x += 1
            runs[count, 0], runs[count, 1], runs[count, 2] = y, start, x
            while above < first and runs[above, 2] < start:
                above += 1
            for other in range(above, first):
                if runs[other, 1] > x:
                    break
                one, two = _root(parent, other), _root(parent, count)
                parent[max(one, two)] = min(one, two)
            count += 1
        above = first
    boxes, marks = np.empty((count, 5), np.int32), 0
    for run in range(count):
        y, start, stop, root = runs[run, 0], runs[run, 1], runs[run, 2], _root(parent, run)
        if root == run:
            runs[run, 3] = marks
            boxes[marks, 0], boxes[marks, 1], boxes[marks, 2], boxes[marks, 4] = start, y, stop, 0
            marks += 1
        mark = runs[run, 3] = runs[root, 3]
        boxes[mark, 0], boxes[mark, 2], boxes[mark, 3] = min(boxes[mark, 0], start), max(boxes[mark, 2], stop), y + 1
        boxes[mark, 4] += stop - start
    return runs, boxes[:marks]


@kernel
def _owners(runs: Numbers, numbers: NDArray[np.uint16], rows: int, columns: int) -> NDArray[np.uint16]:
    owner = np.zeros((rows, columns), np.uint16)
    for reach in (1, 0):
        for y, start, stop, mark in runs:
            for row in range(max(y - reach, 0), min(y + reach + 1, rows)):
                for x in range(max(start - reach, 0), min(stop + reach, columns)):
                    owner[row, x] = numbers[mark]
    return owner


@kernel
def _lines(boxes: Numbers) -> Numbers:
    """For boxes in order from the left, the first of each one's line."""
    line = np.arange(len(boxes)).astype(np.int32)
    for one in range(len(boxes)):
        top, right, bottom = boxes[one, 1], boxes[one, 2], boxes[one, 3]
        for other in range(one + 1, len(boxes)):
            gap = boxes[other, 0] - right
            if gap > 2 * LINE_GAP * (bottom - top):
                break
            shared = min(bottom, boxes[other, 3]) - max(top, boxes[other, 1])
            if shared <= 0:
                continue
            height = boxes[other, 3] - boxes[other, 1]
            short, tall = min(height, bottom - top), max(height, bottom - top)
            if shared > 0.6 * short and tall < (4 if gap < 0.15 * tall else 2) * short and gap < LINE_GAP * tall:
                first, second = _root(line, one), _root(line, other)
                line[max(first, second)] = min(first, second)
    for one in range(len(boxes)):
        line[one] = _root(line, one)
    return line


def _words(boxes: Numbers, line: Numbers) -> Numbers:
    """Each glyph's word. A gap ends one if it is wide beside the line's height and beside its usual gap."""
    first = np.diff(line, prepend=-1) != 0
    starts, counts, shifted = np.flatnonzero(first), np.bincount(line), line.astype(np.int64) << 20
    reached = np.maximum.accumulate(boxes[:, 2] + shifted) - shifted
    gaps = np.where(first, 0, boxes[:, 0] - np.roll(reached, 1))
    usual = gaps[np.lexsort((gaps, line))][starts + counts // 2]
    heights = boxes[:, 3] - boxes[:, 1]
    tall = heights[np.lexsort((heights, line))][starts + 3 * counts // 4]
    wide = np.clip(1.7 * usual, WORD_GAPS[0] * tall, WORD_GAPS[1] * tall)
    return (first | (gaps > wide[line])).cumsum(dtype=np.int32) - 1
