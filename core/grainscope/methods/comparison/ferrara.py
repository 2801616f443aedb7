"""Ferrara et al. 2012: the prediction error varies more on sensed pixels than on interpolated ones."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.contract import Detector
from grainscope.methods.comparison import lattices
from grainscope.methods.comparison.lattices import Plane
from grainscope.methods.comparison.marking import TOO_SMALL_OR_BLANK
from grainscope.methods.paper.mixture import VARIANCE_FLOOR, Component
from grainscope.model.layer import LayerSpec
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress

BLOCK = 8
LEAST_VARIANCE = 1e-3  # Far below that of rounding to 8 bits; it keeps the logarithm finite.
MOST_FITTED = 100_000

SCORE = LayerSpec(
    "ferrara-score",
    "Ferrara et al.: score",
    "High where sensed and interpolated green pixels are equally predictable. A comparison method, not a finding.",
    "score",
    colours="inferno",
)


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    features = lattices.sensed_over_interpolated(photo, BLOCK, _log_ratio, progress)
    if features is None:
        return TOO_SMALL_OR_BLANK
    measured = features[~np.isnan(features)]
    intact, erased = _fit(measured[:: len(measured) // MOST_FITTED + 1].astype(np.float64))
    evidence = intact.log_density(features) - erased.log_density(features)
    return lattices.thresholded(lattices.falling(lattices.smoothed(evidence)), BLOCK, SCORE)


def _log_ratio(green: Plane) -> Plane:
    """Of the geometric means of the error's local variance on the two lattices."""
    down, across = np.mgrid[-3:4, -3:4]
    window = np.exp(-(down**2 + across**2) / 2) * ((down + across) % 2 == 0)  # Only the centre's own lattice.
    window = (window / window.sum()).astype(np.float32)
    error = lattices.prediction_error(green)
    variance = cv2.filter2D(error * error, -1, window) - cv2.filter2D(error, -1, window) ** 2
    first, second = lattices.lattice_means(np.log(np.maximum(variance, LEAST_VARIANCE)), BLOCK)
    return first - second


def _fit(features: NDArray[np.float64]) -> tuple[Component, Component]:
    """Two Gaussians by expectation-maximisation, the second fixed at mean zero. Both are returned with weight 1."""
    deviation = float(np.sqrt(features.var() + VARIANCE_FLOOR))
    intact, erased = Component(0.5, float(features.mean()), deviation), Component(0.5, 0.0, deviation / 3)
    for _ in range(100):
        share = lattices.falling(erased.log_density(features) - intact.log_density(features)).clip(1e-9, 1 - 1e-9)
        mean, before = float(np.average(features, weights=share)), intact
        intact, erased = (
            Component(
                float(weights.mean()),
                centre,
                float(np.sqrt(np.average((features - centre) ** 2, weights=weights) + VARIANCE_FLOOR)),
            )
            for weights, centre in ((share, mean), (1 - share, 0.0))
        )
        if abs(intact.weight - before.weight) + abs(intact.mean - before.mean) < 1e-3:
            break
    return Component(1, intact.mean, intact.deviation), Component(1, 0.0, erased.deviation)


DETECTOR = Detector(
    "ferrara",
    "Ferrara et al. 2012",
    "A camera measures green at every second pixel and calculates the rest, so the calculated pixels are easier to "
    "predict from their neighbours. This method marks the squares in which both kinds are equally easy to predict.",
    lattices.LIMITS,
    (
        "P. Ferrara, T. Bianchi, A. De Rosa and A. Piva, Image forgery localization via fine-grained analysis of CFA "
        "artifacts, IEEE Transactions on Information Forensics and Security, 2012.",
    ),
    run,
    calibrated=False,
)
