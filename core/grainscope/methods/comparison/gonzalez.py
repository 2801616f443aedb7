"""González Fernández et al. 2018: the chance that a pixel was interpolated alternates like a chessboard."""

from functools import partial

import numpy as np
from scipy.special import erfc

from grainscope.detectors.contract import Detector
from grainscope.methods.comparison import lattices
from grainscope.methods.comparison.lattices import Plane
from grainscope.methods.comparison.marking import TOO_SMALL_OR_BLANK
from grainscope.model.layer import LayerSpec
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress

BLOCK = 8
SAMPLED_STRIPS = 32
LEAST_DEVIATION = 0.3  # What rounding to 8 bits leaves.
STEEPNESS = 10  # From the feature, 1 for a perfect chessboard, to a score. It changes no ranking.

SCORE = LayerSpec(
    "gonzalez-score",
    "González Fernández et al.: score",
    "High where easily predicted green pixels do not alternate with the others. A comparison method, not a finding.",
    "score",
    colours="inferno",
)


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    features = lattices.sensed_over_interpolated(photo, BLOCK, partial(_alternation, _deviation(photo)), progress)
    if features is None:
        return TOO_SMALL_OR_BLANK
    return lattices.thresholded(lattices.falling(STEEPNESS * lattices.smoothed(features)), BLOCK, SCORE)


def _deviation(photo: Photo) -> float:
    """Of the prediction error, from its median magnitude, which edges do not inflate."""
    tops = range(0, photo.shape[0], max(photo.shape[0] // SAMPLED_STRIPS, 1))
    strips = (lattices.prediction_error(lattices.green(photo, slice(top, top + 3))) for top in tops)
    return max(1.4826 * float(np.median(np.abs([strip[len(strip) // 2] for strip in strips]))), LEAST_DEVIATION)


def _alternation(deviation: float, green: Plane) -> Plane:
    """The highest-frequency DCT coefficient of each block of the probability of being interpolated."""
    probability = erfc(np.abs(lattices.prediction_error(green)) / np.float32(deviation * np.sqrt(2)))
    wave = np.cos(np.pi / BLOCK * (BLOCK - 1) * (np.arange(BLOCK) + 0.5)).astype(np.float32)
    return np.einsum("aybx,y->abx", lattices.blocks(probability, BLOCK), wave) @ wave * (2 / np.abs(wave).sum() ** 2)


DETECTOR = Detector(
    "gonzalez",
    "González Fernández et al. 2018",
    "Rates each green pixel by how likely it is to have been calculated from its neighbours. In a camera's photo, "
    "likely and unlikely pixels alternate like a chessboard. This method marks the squares in which they do not.",
    lattices.LIMITS,
    ("González Fernández et al., 2018: the spectrum of each pixel's probability of being interpolated.",),
    run,
    calibrated=False,
)
