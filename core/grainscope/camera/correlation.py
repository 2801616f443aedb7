"""Peak-to-correlation energy (Goljan, Fridrich and Filler 2009), with the energy that chance has at the peak's place.

The customary PCE divides by one mean over all shifts. But noise is strong in some parts of a photo and absent from
others, so chance correlations are far larger at some shifts, and a search over millions of shifts finds just those.
"""

from math import log
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.results import THRESHOLD
from grainscope.runtime.kernel import kernel
from grainscope.runtime.work import CORES

PEAK_RADIUS = 5
CELL = 16
"""A JPEG's largest block. Noise is taken to be independent from one such square to the next, but not within one."""
MIN_VARIANCE_SHARE = 1e-3
"""Of the largest variance of any shift. Below that the planes meet only where one is blank, and rounding decides."""
MIN_PEAK_OVER_SCATTER = 30.0
"""A match's squared peak is also this many times its scatter, plus the logarithm of the number of places searched.

Chance gives 30 twice in 10^8 tries, and the 46 of the widest search once in 10^11. Asking for all of `THRESHOLD` would
lose true matches that the customary PCE finds, since two JPEG grids scatter up to twice as much when they are in line.
"""
OFF_PEAK = 13
"""Columns. A shift at which neither a fingerprint nor a block grid lines up."""

Plane = NDArray[np.float32]


class Products(NamedTuple):
    """Two planes laid on each other, as sums over each whole cell."""

    aligned: Plane
    shifted: Plane
    """The products at `OFF_PEAK`: what chance gives."""
    first_energy: Plane
    second_energy: Plane

    @classmethod
    def of(cls, first: NDArray[Any], second: NDArray[Any]) -> "Products":
        sums = np.empty((4, first.shape[0] // CELL, first.shape[1] // CELL), np.float32)
        _multiply(np.ascontiguousarray(first), np.ascontiguousarray(second), sums)
        return cls(*sums)

    @property
    def white_variance(self) -> Plane:
        """Of each cell's sum, if the planes were unrelated white noise."""
        return self.first_energy * self.second_energy / np.float32(CELL**2)

    def pce(self, threshold: float = THRESHOLD) -> float:
        """Negative for a negative correlation. It passes `threshold` only if the peak also stands above its scatter."""
        height, white = (float(each.sum(dtype=np.float64)) for each in (self.aligned, self.white_variance))
        chance = max(_energy(self.shifted), white, _scatter(self.aligned) * min(1, MIN_PEAK_OVER_SCATTER / threshold))
        return height * abs(height) / chance if chance else 0.0


class Peak(NamedTuple):
    pce: float
    """Negative for a negative correlation."""
    row: int
    column: int


class Correlator:
    """Finds where smaller planes, or planes of the same size, best fit into one plane."""

    def __init__(self, plane: NDArray[Any]) -> None:
        from scipy import fft  # Slow to import, and only the search for a crop needs it.

        self._plane = plane = np.asarray(plane, np.float32)
        self._padded = [fft.next_fast_len(length, real=True) for length in plane.shape]
        self._spectrum = fft.rfft2(plane, self._padded, workers=CORES)
        self._energies = _cell_sums(np.square(plane))

    def peak(self, part: NDArray[Any]) -> Peak:
        """The best of the places where `part` lies wholly inside, each against what chance gives there."""
        part = np.ascontiguousarray(part, np.float32)
        rows, columns = (whole - own + 1 for whole, own in zip(self._plane.shape, part.shape, strict=True))
        surface, total = self._surface(part, rows)
        energies = _cell_sums(np.square(part))
        row, column, variance = self._best_place(surface[PEAK_RADIUS:-PEAK_RADIUS, :columns], energies)
        around = np.arange(column - PEAK_RADIUS, column + PEAK_RADIUS + 1) % surface.shape[1]
        background = total - _energy(surface[row : row + 2 * PEAK_RADIUS + 1, around])
        # Over all shifts, white noise would give the product of the two energies. Coloured noise gives more.
        colour = background / max(float(self._energies.sum()) * float(energies.sum()), 1e-30)
        products = self._plane[row : row + part.shape[0], column : column + part.shape[1]] * part
        sums = _cell_sums(products)
        needed = MIN_PEAK_OVER_SCATTER + log(rows * columns)
        height, chance = float(sums.sum(dtype=np.float64)), max(colour * variance, _scatter(sums) * needed / THRESHOLD)
        return Peak(height * abs(height) / chance if chance else 0.0, row, column)

    def _surface(self, part: Plane, rows: int) -> tuple[Plane, float]:
        """The first `rows` of the correlation, with `PEAK_RADIUS` more on either side; and the energy of all of it."""
        from scipy import fft

        height, width = self._padded
        spectrum = fft.fft(fft.rfft(part, width, workers=CORES), height, axis=0, overwrite_x=True, workers=CORES)
        np.conjugate(spectrum, out=spectrum)
        spectrum *= self._spectrum
        lines = fft.ifft(spectrum, axis=0, overwrite_x=True, workers=CORES)
        total = 2 * _energy(lines.view(np.float32)) / width  # Parseval: the half spectrum stands for both halves
        wanted = lines[np.arange(-PEAK_RADIUS, rows + PEAK_RADIUS) % height]
        return fft.irfft(wanted, width, overwrite_x=True, workers=CORES), total

    def _best_place(self, inside: Plane, energies: Plane) -> tuple[int, int, float]:
        """With its variance for white noise: the correlation of the two squared planes, which varies slowly."""
        heights = _by_cell(np.maximum, inside)
        variances = cv2.matchTemplate(np.pad(self._energies, (0, 1)), energies, cv2.TM_CCORR)
        variances = variances[: heights.shape[0], : heights.shape[1]] / CELL**2
        variances = variances.clip(MIN_VARIANCE_SHARE * variances.max() + 1e-30)
        best = np.unravel_index((heights / np.sqrt(variances)).argmax(), heights.shape)
        top, left = (CELL * int(index) for index in best)
        cell = inside[top : top + CELL, left : left + CELL]
        row, column = divmod(int(cell.argmax()), cell.shape[1])
        return top + row, left + column, float(variances[best])


@kernel
def dot(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The sum of two planes' products."""
    total = 0.0
    for y in range(len(first)):
        one, other, line = first[y], second[y], np.float32(0)
        for x in range(len(one)):
            line += np.float32(one[x]) * np.float32(other[x])
        total += float(line)
    return total


@kernel
def _multiply(first: NDArray[Any], second: NDArray[Any], sums: Plane) -> None:
    width = sums.shape[2] * CELL
    aligned, shifted = np.zeros(width, np.float32), np.zeros(width, np.float32)
    first_energy, second_energy = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for row in range(sums.shape[1]):
        for y in range(row * CELL, (row + 1) * CELL):
            one, other, beside = first[y], second[y], second[y, OFF_PEAK:]
            for x in range(width):
                a, b = np.float32(one[x]), np.float32(other[x])
                aligned[x] += a * b
                first_energy[x] += a * a
                second_energy[x] += b * b
            for x in range(width - OFF_PEAK):
                shifted[x] += np.float32(one[x]) * np.float32(beside[x])
        for index, columns in enumerate((aligned, shifted, first_energy, second_energy)):
            for column in range(sums.shape[2]):
                total = np.float32(0)
                for x in range(CELL):
                    total += columns[column * CELL + x]
                sums[index, row, column] = total
            columns[:] = 0


def _scatter(sums: Plane) -> float:
    """The variance of the cells' total, from the differences between neighbours.

    This sees what two planes share by chance in one alignment alone: a JPEG grid, an edge, a hot pixel. A fingerprint
    adds about as much to a cell as to its neighbour, so it does not count against itself.
    """
    even = sums.shape[1] // 2 * 2
    return _energy(sums[:, 0:even:2] - sums[:, 1:even:2]) + _energy(sums[:, even:] - sums[:, even - 1 : -1]) / 2


def _cell_sums(plane: Plane) -> Plane:
    return _by_cell(np.add, plane)


def _by_cell(operation: np.ufunc, plane: Plane) -> Plane:
    """The last cells each way may be smaller."""
    lines = np.array([operation.reduce(plane[top : top + CELL]) for top in range(0, plane.shape[0], CELL)])
    return operation.reduceat(lines, np.arange(0, plane.shape[1], CELL), axis=1)


def _energy(plane: NDArray[np.float32]) -> float:
    return float(np.einsum("ij,ij->i", plane, plane).sum(dtype=np.float64))
