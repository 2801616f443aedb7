"""Park, Moon and Eom 2021: fine detail, found by singular values, is stronger on sensed pixels."""

import cv2
import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.methods.comparison import lattices
from grainscope.methods.comparison.lattices import Plane
from grainscope.methods.comparison.marking import TOO_SMALL_OR_BLANK
from grainscope.model.layer import LayerSpec
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel
from grainscope.runtime.work import Progress

BLOCK = 16
LEAST_VARIANCE = 1e-4  # Keeps the ratio finite.
POWER_STEPS = 3  # Brightness makes the first singular value dwarf the second, so few are needed.

SCORE = LayerSpec(
    "park-score",
    "Park et al.: score",
    "High where sensed green pixels have no more fine detail than interpolated ones; equal detail scores 0.27. "
    "A comparison method, not a finding.",
    "score",
    (0.0, 0.5),
    "inferno",
)


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    features = lattices.sensed_over_interpolated(photo, BLOCK, _log_ratio, progress)
    if features is None:
        return TOO_SMALL_OR_BLANK
    return lattices.thresholded(lattices.falling(np.exp(lattices.smoothed(features))), BLOCK, SCORE)


def residue(plane: Plane) -> Plane:
    """The centre of each pixel's 3x3 patch, once the patch's largest singular component is removed."""
    return _residue(np.pad(plane, 1, mode="reflect"))


def _log_ratio(green: Plane) -> Plane:
    """Of the two lattices' sums of the residue's local variance, which is taken in each 2x2 sub-image."""
    variance = np.empty_like(green)
    for site in (np.s_[::2, ::2], np.s_[::2, 1::2], np.s_[1::2, ::2], np.s_[1::2, 1::2]):
        detail = residue(np.ascontiguousarray(green[site]))
        variance[site] = cv2.blur(detail * detail, (5, 5)) - cv2.blur(detail, (5, 5)) ** 2
    first, second = lattices.lattice_means(np.maximum(variance, LEAST_VARIANCE), BLOCK)
    return np.log(first / second)


@kernel
def _residue(padded: Plane) -> Plane:
    found = np.empty((padded.shape[0] - 2, padded.shape[1] - 2), np.float32)
    for row in range(len(found)):
        above, here, below = padded[row], padded[row + 1], padded[row + 2]
        for x in range(found.shape[1]):
            left = middle = right = 1.0  # The first right singular vector, by power iteration.
            for _ in range(POWER_STEPS):
                first = above[x] * left + above[x + 1] * middle + above[x + 2] * right
                second = here[x] * left + here[x + 1] * middle + here[x + 2] * right
                third = below[x] * left + below[x + 1] * middle + below[x + 2] * right
                left = above[x] * first + here[x] * second + below[x] * third
                middle = above[x + 1] * first + here[x + 1] * second + below[x + 1] * third
                right = above[x + 2] * first + here[x + 2] * second + below[x + 2] * third
            along = here[x] * left + here[x + 1] * middle + here[x + 2] * right
            found[row, x] = here[x + 1] - along * middle / (left * left + middle * middle + right * right + 1e-300)
    return found


DETECTOR = Detector(
    "park",
    "Park, Moon and Eom 2021",
    "Separates the finest detail from the green pixels that the camera measured and from those that it calculated. "
    "The measured ones normally have more. This method marks the squares in which they do not.",
    lattices.LIMITS,
    ("Park, Moon and Eom, 2021: demosaicing patterns and a prediction residue from singular values.",),
    run,
    calibrated=False,
)
