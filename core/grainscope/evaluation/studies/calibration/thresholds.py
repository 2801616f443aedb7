"""Models and thresholds: one calibration to ship, and one for each fold that has seen nothing of that fold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grainscope.decision.calibration import FINDING_RATE, LEAD_RATE, POOLS, Calibration, Reference
from grainscope.decision.direction import SIGNS
from grainscope.decision.scoring import AdditiveModel
from grainscope.decision.terms import TERMS
from grainscope.evaluation.studies.calibration.fitting import fit_direction, fit_scores
from grainscope.evaluation.studies.calibration.labels import COPY, DIRECTION, Example
from grainscope.evaluation.studies.calibration.measurements import Measured
from grainscope.evaluation.studies.collection import FOLDS
from grainscope.model.analysis import tests_applied
from grainscope.model.condition import Condition

TAIL = 20
"""The highest scores, to which an exponential tail is fitted, since one photo alone would make a threshold jump about.
A small pool gives as few as half, which keeps the fit out of its bulk."""
MOST_FINDINGS = 2 * FINDING_RATE
"""The limit. No threshold lets more of the counted photos pass, whatever the tail says."""
LOWEST_FINDING = 3.3
"""Odds of 27 to 1. Scenes of look-alike objects are too rare among the photos to hold a threshold up."""
STRESSED = (Condition.RESAVED, Condition.PAGE, Condition.SCREENSHOT)
"""Most of their untouched files are scripted hard cases, several of each source. Their tails aim at the limit."""
LEAD_MARGIN = 0.5
"""Of `LEAD_RATE`: phones have more leads than other photos, and must keep to that rate too."""
WRONG_DIRECTIONS = 1 / 70
"""Less than the 1 in 50 that is promised, since few are counted."""


@dataclass(frozen=True)
class Calibrations:
    shipped: Calibration
    held_out: list[Calibration]
    """By fold."""


def calibrate(photos: Sequence[Measured], examples: Sequence[Example]) -> Calibrations:
    folds = [*range(FOLDS), None]
    models = {
        fold: {
            kind: fit_scores([each for each in examples if each.kind == kind and each.fold != fold], spans)
            for kind, spans in TERMS.items()
        }
        for fold in folds
    }
    highest = [
        (
            photo,
            max(
                (models[photo.trial.fold][each.kind].score(each.statistics) for each in photo.candidates),
                default=-math.inf,
            ),
        )
        for photo in photos
        if photo.trial.fitted and photo.trial.mask is None and tests_applied(photo.results)[0]
    ]
    pairs = [
        each for each in examples if each.kind == DIRECTION and models[each.fold][COPY].score(each.statistics) > -2
    ]
    directions = {fold: fit_direction([each for each in pairs if each.fold != fold], list(SIGNS)) for fold in folds}
    calibrations = [
        Calibration(
            models[fold],
            directions[fold],
            _direction_threshold([(each, directions[each.fold]) for each in pairs if each.fold != fold]),
            tuple(_reference(pool, [each for each in highest if each[0].trial.fold != fold]) for pool in POOLS),
        )
        for fold in folds
    ]
    return Calibrations(calibrations[-1], calibrations[:-1])


def _reference(pool: tuple[Condition, ...], highest: list[tuple[Measured, float]]) -> Reference:
    """A photo counts once, with the highest score of any file made from it."""
    by_source: dict[str, float] = {}
    for photo, score in highest:
        if photo.condition in pool:
            by_source[photo.trial.source] = max(score, by_source.get(photo.trial.source, -math.inf))
    return reference_of(pool, list(by_source.values()))


def reference_of(pool: tuple[Condition, ...], scores: ArrayLike) -> Reference:
    """From each untouched photo's highest out-of-fold score, which is minus infinity if it had no candidate."""
    falling = np.ceil(100 * np.sort(scores)[::-1]) / 100
    count, tail = len(falling), min(TAIL, max(len(falling) // 40, TAIL // 2), np.isfinite(falling).sum() // 3)
    rate = MOST_FINDINGS if set(pool) & set(STRESSED) else FINDING_RATE
    fitted = falling[tail] + np.mean(falling[:tail] - falling[tail]) * math.log(tail / (count * rate))
    finding = max(fitted, falling[int(count * MOST_FINDINGS)], LOWEST_FINDING)
    lead = falling[int(count * LEAD_RATE * LEAD_MARGIN)]
    return Reference(
        pool, count, round(float(finding), 2), float(lead), tuple(falling[np.isfinite(falling)][::-1].tolist())
    )


def _direction_threshold(pairs: list[tuple[Example, AdditiveModel]]) -> float:
    """The lowest at which few enough of the pairs that pass it are wrong."""
    scores = np.array([model.score(pair.statistics) * (1 if pair.positive else -1) for pair, model in pairs])
    scores = scores[np.argsort(-np.abs(scores))]
    good = np.flatnonzero(np.cumsum(scores < 0) + 1 <= WRONG_DIRECTIONS * np.arange(1, len(scores) + 1) + 0.5)
    return round(float(abs(scores[good[-1]])), 2) if len(good) else 99.0
