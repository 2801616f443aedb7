"""What each search of the `text` test returns."""

from dataclasses import dataclass

import numpy as np

from grainscope.traces.lettering.words import Lettering, Numbers

MOST_SHOWN = 3
"""Words that a finding is shown beside."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """Boxes are upright: left, top, right and bottom."""

    box: Numbers
    statistics: dict[str, float]
    statement: str
    compared: tuple[Numbers, ...] = ()
    twin: Numbers | None = None


def with_margin(box: Numbers) -> Numbers:
    """A word's box with the little ground that goes with it when it is replaced."""
    return box + np.array([-1, -1, 1, 1]) * max(2, round(0.12 * (box[3] - box[1])))


def amid_print(found: Lettering, box: Numbers) -> float:
    """The share of the glyphs that lie beyond a box on its emptiest side, counting those of its own rows."""
    boxes = found.boxes
    outside = (boxes[:, 2] <= box[0]) | (boxes[:, 0] >= box[2]) | (boxes[:, 3] <= box[1]) | (boxes[:, 1] >= box[3])
    return float(min((outside & (boxes[:, 1] < box[3])).mean(), (outside & (boxes[:, 3] > box[1])).mean()))


def words_near(found: Lettering, box: Numbers) -> tuple[Numbers, ...]:
    """The nearest whole words outside a box, those on its line first."""
    boxes = found.word_boxes
    gaps = np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:])
    cost = np.where(gaps.max(axis=1) < 0, np.inf, gaps.clip(0) @ (1, 4) + 8 * found.height / np.bincount(found.word))
    return tuple(
        with_margin(boxes[word]) for word in np.argsort(cost, kind="stable")[:MOST_SHOWN] if cost[word] < np.inf
    )
