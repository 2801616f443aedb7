"""Logistic regression on ramps whose slopes keep one sign, which gives monotone additive models."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from grainscope.decision.direction import OTHER_TESTS
from grainscope.decision.scoring import AdditiveModel, Term
from grainscope.decision.terms import Span
from grainscope.evaluation.studies.calibration.labels import Example

Doubles = NDArray[np.float64]

UNTOUCHED_WEIGHT = 10.0
"""A candidate in an untouched photo counts this many times, which moves the fit to where the thresholds lie."""
RIDGE = 2.0
"""Against the square of each ramp's departure from the prior: few examples must not make a steep one."""
PRIOR_HEIGHT = 2.8
"""Of a whole term. Ramps are shrunk towards this and not towards 0, since each statistic has a known effect."""
RAMPS = 4
BY_CHANCE = 0.15
"""Some candidates lie on an edit by chance, as when a pasted object is also a smooth one. None can cost more than one
of this probability does, so they cannot teach a model that objects are edits."""
DIRECTION_RIDGE = 0.1
OTHER_TESTS_HEIGHT = 2.0
"""The prior of each ramp for a trace that one side of a copy has lost: it is seldom seen, and has not been wrong."""


def fit_scores(examples: Sequence[Example], spans: Mapping[str, Span]) -> AdditiveModel:
    positive = np.array([each.positive for each in examples])
    weights = np.array([each.weight for each in examples]) * np.where(positive, 1, UNTOUCHED_WEIGHT)
    knots = {name: knots_of(span) for name, span in spans.items()}
    ramps = [_ramps(np.array([each.statistics[name] for each in examples]), knots[name]) for name in spans]
    prior = np.repeat([span.weight * PRIOR_HEIGHT / RAMPS for span in spans.values()], RAMPS)
    heights = _logistic(
        np.hstack([np.ones((len(examples), 1)), *ramps]), positive, weights, np.r_[0, prior], scores=True
    )
    terms = {}
    for name, own in zip(spans, heights[1:].reshape(-1, RAMPS), strict=True):
        rising = np.argsort(knots[name])
        terms[name] = Term(tuple(knots[name][rising].tolist()), tuple(np.r_[0, own.cumsum()].round(2)[rising].tolist()))
    return AdditiveModel(_rounded(heights[0] + np.log(UNTOUCHED_WEIGHT)), terms)


def knots_of(span: Span) -> Doubles:
    """Evenly spaced; by ratio if one end is many times the other."""
    low, high = sorted((span.start, span.end))
    spaced = np.geomspace if 0 < 5 * low <= high else np.linspace
    return np.array([_rounded(each) for each in spaced(span.start, span.end, RAMPS + 1)])


def fit_direction(examples: Sequence[Example], names: Sequence[str]) -> AdditiveModel:
    """Every term is odd, so that swapping the two regions only turns the score's sign."""
    knots, ramps = {}, []
    for name in names:
        values = np.array([each.statistics[name] for each in examples])
        sizes = np.abs(values[values != 0]) if values.any() else np.ones(1)
        knots[name] = np.unique([0, *map(_rounded, np.quantile(sizes, (0.3, 0.6, 0.9)))])
        ramps.append(np.sign(values)[:, None] * _ramps(np.abs(values), knots[name]))
    prior = np.repeat([OTHER_TESTS_HEIGHT * (name in OTHER_TESTS) for name in names], [each.shape[1] for each in ramps])
    positive = np.array([each.positive for each in examples])
    heights = _logistic(np.hstack(ramps), positive, np.ones(len(examples)), prior, scores=False)
    terms = {}
    for name, own in zip(names, np.split(heights, np.cumsum([ramp.shape[1] for ramp in ramps])), strict=False):
        if own.sum() > 0.01:
            values = np.r_[0, own.cumsum()].round(2)
            terms[name] = Term(*(tuple(np.r_[-each[:0:-1], each].tolist()) for each in (knots[name], values)))
    return AdditiveModel(0.0, terms)


def _ramps(values: Doubles, knots: Doubles) -> Doubles:
    return ((values[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)


def _logistic(
    features: Doubles, positive: NDArray[np.bool_], weights: Doubles, prior: Doubles, *, scores: bool
) -> Doubles:
    """For `scores`, the first coefficient is a free intercept, and positives may be so by chance."""
    bounded = np.arange(features.shape[1]) >= scores
    ridge = RIDGE if scores else DIRECTION_RIDGE

    def loss(heights: Doubles, chance: float) -> tuple[float, Doubles]:
        logits = features @ heights
        likely = expit(np.where(positive, logits, -logits))
        floor = chance * positive + 1e-300
        slopes = np.where(positive, -1, 1) * likely * (1 - likely) / (likely + floor)
        value = ridge * bounded @ (heights - prior) ** 2 - weights @ np.log(likely + floor)
        return float(value), (weights * slopes) @ features + 2 * ridge * bounded * (heights - prior)

    heights, bounds = np.zeros(features.shape[1]), [(0 if each else None, None) for each in bounded]
    for chance in (0, BY_CHANCE) if scores else (0,):  # The first problem is convex, and starts the second off.
        heights = minimize(loss, heights, (chance,), jac=True, bounds=bounds, options={"maxiter": 2000}).x
    return heights


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
