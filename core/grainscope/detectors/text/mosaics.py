"""Pixelation: even squares of many shades, on a grid of their own."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.text.proposal import Proposal, words_near
from grainscope.runtime.kernel import kernel
from grainscope.traces.lettering.words import Bytes, Floats, Lettering

MOST = 4
TRIED = 5
CELL = 8
SIDES = 4, 40
STEPS = 4, 200
"""Levels between neighbouring squares. Ink against its ground has more."""


def mosaics(found: Lettering) -> Iterator[Proposal]:
    """The pixelated areas, sought around the places where most corners of squares lie together."""
    corners = _corners(found.grey)
    reach = round(found.height / 2)
    near = cv2.dilate((corners > 0).view(np.uint8), np.ones((reach // CELL | 1, 2 * (reach // CELL) + 3), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(near)
    counts = np.bincount(labels[corners > 0], corners[corners > 0], len(boxes))
    proposals = []
    for label in np.argsort(-counts, kind="stable")[:TRIED]:
        if counts[label] >= 3:
            left, top, wide, high = boxes[label, :4] * CELL
            if proposal := _grid(
                found, max(left - reach, 0), max(top - reach, 0), left + wide + reach, top + high + reach
            ):
                proposals.append(proposal)
    yield from sorted(proposals, key=lambda each: -each.statistics["squares"])[:MOST]


def _grid(found: Lettering, left: int, top: int, right: int, bottom: int) -> Proposal | None:
    """The grid that the steps in a window keep to, and the box of its even squares that differ from the ground."""
    window = found.grey[top:bottom, left:right].astype(np.float32)
    if min(window.shape) < 12 or window.size > 400_000:
        return None
    side, x, y = _comb(_straight_steps(window), _straight_steps(window.T))
    rows, columns = (len(window) - y) // side, (window.shape[1] - x) // side
    if min(rows, columns) < 2:
        return None
    squares = window[y : y + rows * side, x : x + columns * side].reshape(rows, side, columns, side)
    shades, spread = squares.mean(axis=(1, 3)), squares.std(axis=(1, 3))
    off = np.abs(shades - np.median(np.r_[window[0], window[-1]]))
    even = (off > STEPS[0]) & (spread < 1 + 0.07 * off)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(even.view(np.uint8), np.ones((1, 3), np.uint8))
    )
    if count < 2:
        return None
    down, across = np.nonzero(even & (labels == 1 + boxes[1:, 4].argmax()))
    own = np.s_[down.min() : down.max() + 1, across.min() : across.max() + 1]
    jumps = np.r_[np.abs(np.diff(shades[own], axis=0)).ravel(), np.abs(np.diff(shades[own], axis=1)).ravel()]
    if len(down) < 5 or np.median(jumps) < 2:
        return None
    box = np.array([across.min(), down.min(), across.max() + 1, down.max() + 1]) * side + (left + x, top + y) * 2
    box += np.array([-1, -1, 1, 1]) * (side // 3)
    beside = np.abs(np.diff(shades[own]))[even[own][:, 1:]]
    statistics = {
        "squares": float(np.count_nonzero(jumps > STEPS[0])),
        "square_contrast": float((np.median(jumps) + 0.1) / (np.quantile(spread[own], 0.6) + 0.5)),
        "even_squares": float(even[own].mean()),
        "square_shades": float(len(np.unique(shades[down, across] // 6))),
        "square_tone": float(np.median(off[own])),
        "unequal_squares": float((beside > 2).sum() / max(len(beside), 1)),
        "square_rows": float(len(shades[own])),
        "jpeg_squares": float(side % 4 == 0 and (left + x) % 4 == 0 and (top + y) % 4 == 0 and side <= 16),
        "patch_height": float(box[3] - box[1]) / found.height,
    }
    statement = "This region is pixelated: it consists of even squares, while the print around it is sharp."
    return Proposal(box, statistics, statement, words_near(found, box))


def _straight_steps(window: Floats) -> Floats:
    """For each column, how much the level steps into it where it is even on both sides."""
    steps = np.abs(np.diff(window, axis=1, prepend=window[:, :1]))
    beside = cv2.dilate(steps, np.array([[1, 0, 1]], np.uint8))
    return (steps - 2 * beside).clip(0, 20).sum(axis=0)


@kernel
def _comb(across: Floats, down: Floats) -> tuple[int, int, int]:
    """The side and first column and row of the grid whose lines have the most steps beyond their share."""
    best, most = (SIDES[0], 0, 0), -1.0
    for side in range(SIDES[0], SIDES[1] + 1):
        x = y = 0
        in_columns = in_rows = 0.0
        for start in range(side):
            if across[start::side].sum() > in_columns:
                x, in_columns = start, across[start::side].sum()
            if down[start::side].sum() > in_rows:
                y, in_rows = start, down[start::side].sum()
        beyond = in_columns + in_rows - (across.sum() + down.sum()) / side
        if beyond > most:
            best, most = (side, x, y), beyond
    return best


@kernel
def _corners(grey: Bytes) -> NDArray[np.uint8]:
    """For each cell, the number of places where four even areas of at least three shades meet."""
    corners = np.zeros((len(grey) // CELL + 1, grey.shape[1] // CELL + 1), np.uint8)
    steps = np.zeros(grey.shape[1] - 4, np.uint8)
    for y in range(2, len(grey) - 2):
        north_west, north_east, south_west, south_east = grey[y - 1, 1:], grey[y - 1, 2:], grey[y, 1:], grey[y, 2:]
        far_north, far_south, most = grey[y - 2], grey[y + 1, 3:], np.uint8(0)
        for x in range(len(steps)):
            a, b, c, d = north_west[x], north_east[x], south_west[x], south_east[x]
            step = min(max(_apart(a, b), _apart(c, d)), max(_apart(a, c), _apart(b, d)))
            steps[x] = step if step >> 1 > max(_apart(a, far_north[x]), _apart(d, far_south[x]), 2) else 0
            most = max(most, steps[x])
        for x in range(len(steps) if most else 0):
            if steps[x]:
                a, b, c, d = north_west[x], north_east[x], south_west[x], south_east[x]
                uneven = 0
                for row in range(4):
                    for column in range(4):
                        uneven += _apart(grey[y - 2 + row, x + column], grey[y - 1 + row // 2, x + 1 + column // 2])
                same = (_apart(a, b) < 3) + (_apart(c, d) < 3) + (_apart(a, c) < 3) + (_apart(b, d) < 3)
                if uneven < 2 * min(steps[x], 24) and same < 2 and max(a, b, c, d) - min(a, b, c, d) < STEPS[1]:
                    corners[y // CELL, (x + 2) // CELL] += 1
    return corners


@kernel
def _apart(one: int, other: int) -> int:
    return np.uint8(max(one, other) - min(one, other))  # type: ignore[return-value]  # Bytes keep the loop in vectors.
