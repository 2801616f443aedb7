"""Peak-to-correlation energy (Goljan, Fridrich and Filler 2009)."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from grainscope.camera.noise import Plane, fast_shape
from grainscope.runtime.work import CORES

THRESHOLD = 60.0
"""The customary PCE for a match. Chance alone gives about 1 at one place, and about 35 as the best of every crop."""
PEAK_RADIUS = 5


class Peak(NamedTuple):
    pce: float
    """Negative for a negative correlation."""
    row: int
    column: int


class Correlator:
    """Finds where smaller planes, or planes of the same size, best fit into one plane."""

    def __init__(self, plane: Plane) -> None:
        self._shape = plane.shape
        self._padded = fast_shape(plane.shape)
        self._spectrum = fft.rfft2(plane, self._padded, workers=CORES)

    def peak(self, part: Plane) -> Peak:
        """The best of the places where `part` lies wholly inside, against the energy at all other shifts."""
        spectrum = fft.rfft2(part, self._padded, workers=CORES)
        np.conjugate(spectrum, out=spectrum)
        spectrum *= self._spectrum
        surface = fft.irfft2(spectrum, self._padded, workers=CORES, overwrite_x=True)
        inside = surface[: self._shape[0] - part.shape[0] + 1, : self._shape[1] - part.shape[1] + 1]
        row, column = divmod(int(inside.argmax()), inside.shape[1])
        height = float(inside[row, column])
        around = np.arange(-PEAK_RADIUS, PEAK_RADIUS + 1)
        surface[np.ix_((row + around) % surface.shape[0], (column + around) % surface.shape[1])] = 0
        # Shifts into the padding meet less of the plane, which must not pass for a quieter background.
        energy = float(np.square(surface, out=surface).sum(dtype=np.float64)) / (self._shape[0] * self._shape[1])
        return Peak(height * abs(height) / energy if energy else 0.0, row, column)
