"""Which candidates of an edited photo lie on the edit."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.decision.direction import signs
from grainscope.evaluation.studies.calibration.measurements import Measured
from grainscope.model.outline import Outline

SIDE = 512
"""Masks are compared at about this size."""
MIN_OVERLAP = 0.4
"""Dice's coefficient, from which a candidate stands for an edit."""
REAL_WEIGHT = 6.0
"""Of an edit by a person or a model, beside a scripted one."""


@dataclass(frozen=True)
class Example:
    kind: str
    statistics: dict[str, float]
    positive: bool
    weight: float
    fold: int


COPY, DIRECTION = "clone-match", "direction"


def examples(photo: Measured) -> Iterator[Example]:
    """Every candidate of an untouched photo; of an edited one, each kind's best outline of each edited part."""
    trial = photo.trial
    if trial.mask is None:
        yield from (Example(each.kind, dict(each.statistics), False, 1, trial.fold) for each in photo.candidates)
        return
    step = max(1, max(photo.shape) // SIDE)
    truth = photo.truth()[::step, ::step]
    count, parts = cv2.connectedComponents(cv2.dilate(truth.astype(np.uint8), np.ones((3, 3), np.uint8)))
    sizes = np.bincount(parts.ravel())
    best: dict[tuple[str, int], Example] = {}
    for candidate in photo.candidates:
        sides = [parts[_mask(each, truth.shape, step)] for each in candidate.finding.marked]
        for side in sides:
            overlaps = 2 * np.bincount(side, minlength=count)[1:] / (sizes[1:] + len(side))
            key, overlap = (candidate.kind, int(overlaps.argmax())), float(overlaps.max())
            if overlap > (best[key].weight if key in best else MIN_OVERLAP):
                best[key] = Example(candidate.kind, dict(candidate.statistics), True, overlap, trial.fold)
        inside = [float(np.mean(side > 0)) if len(side) else 0.0 for side in sides]
        if candidate.kind == COPY and len(sides) == 2 and abs(inside[0] - inside[1]) > 0.6:
            yield Example(
                DIRECTION,
                signs(candidate, photo.results) | dict(candidate.statistics),
                inside[0] > inside[1],
                1,
                trial.fold,
            )
    for (kind, _), example in best.items():
        shared = sum(other == kind for other, _ in best) ** 0.5
        weight = example.weight / shared * (1 if trial.make else REAL_WEIGHT)
        yield Example(kind, example.statistics, True, weight, trial.fold)


def _mask(outline: Outline, shape: tuple[int, ...], step: int) -> NDArray[np.bool_]:
    return cv2.fillPoly(np.zeros(shape, np.uint8), [ring // step for ring in outline.rings], 1) > 0
