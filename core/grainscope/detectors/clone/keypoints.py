"""Blobs of every size, each with a description that survives turning, scaling and mirroring.

There is no contrast threshold worth the name: in a smooth area the blobs are those of the noise, which a copy repeats.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.scene import Floats, blurred, stable_order
from grainscope.runtime.kernel import kernel

FIRST_SIGMA = 1.4
LEVELS = 3  # in an octave
OCTAVES = 4
FAINTEST = 0.01  # 8-bit levels; anything fainter is rounding
ELONGATION = 12.0  # a blob whose curvatures differ by more is an edge, and could slide along it
MOST = 14_000
RADII = np.array([1.7, 3.3, 4.9, 6.5], np.float32)  # of the rings that describe a blob, in its sigmas
SPOKES = 20
HARMONICS = 4
EVEN = len(RADII) * (HARMONICS + 1)
"""So many numbers of a description are the same in a mirror; the rest change sign."""
LENGTH = EVEN + len(RADII) * HARMONICS
_WAVES = np.kron(np.diag(np.sqrt(RADII)), np.fft.rfft(np.eye(SPOKES))[:, : HARMONICS + 1]).astype(np.complex64)


@dataclass(frozen=True, eq=False)
class Keypoints:
    places: NDArray[np.complex128]
    """x + iy in the overview."""
    frames: NDArray[np.complex128]
    """Each one's size and direction."""
    bright: NDArray[np.bool_]
    """Whether it is brighter than its surroundings."""
    descriptions: Floats
    """(keypoints, LENGTH), of unit length."""


def find_keypoints(overview: Floats) -> Keypoints:
    """The extrema of the differences of Gaussians (Lowe 2004), described by the harmonics of rings around them."""
    sigmas = FIRST_SIGMA * 2 ** ((np.arange(LEVELS + 3) - 1) / LEVELS)
    angles = np.arange(SPOKES) * 2 * np.pi / SPOKES
    offsets = (RADII[:, None] * np.exp(1j * angles)).ravel().astype(np.complex64)
    blobs, stacks = [], []
    smooth = blurred(overview, np.sqrt(sigmas[0] ** 2 - 0.25))
    for _ in range(OCTAVES):
        stack = np.empty((LEVELS + 3, *smooth.shape), np.float32)
        stack[0] = smooth
        for level in range(LEVELS + 2):
            stack[level] -= blurred(
                stack[level], np.sqrt(sigmas[level + 1] ** 2 - sigmas[level] ** 2), stack[level + 1]
            )
            if level + 1 == LEVELS:
                smooth = stack[LEVELS, ::2, ::2].copy()
        found = np.empty((stack[0].size // 25 + 1, 5), np.float32)
        stacks.append(stack)
        blobs.append(found[: _extrema(stack, found)])
    found, octaves = np.concatenate(blobs), np.repeat(np.arange(OCTAVES), [len(each) for each in blobs])
    (x, y, sigma), response = found[:, :3].T * 2.0**octaves, found[:, 3]
    keep = _strongest_nearby(x, y, np.abs(response) * sigma)
    kept, rings = found.take(keep, axis=0), np.empty((len(keep), len(offsets)), np.float32)
    for octave, stack in enumerate(stacks):
        own = np.flatnonzero(octaves[keep] == octave)
        _sample_rings(stack, kept, own[np.argsort(keep[own])], offsets, rings)
    directions, descriptions = _describe(rings)
    return Keypoints((x + 1j * y)[keep], sigma[keep] * directions, response[keep] > 0, descriptions)


def _strongest_nearby(
    x: NDArray[np.float64], y: NDArray[np.float64], strength: NDArray[np.float64]
) -> NDArray[np.intp]:
    """Thin to `MOST` square by square, so that a smooth area keeps its share."""
    square = np.floor(y / 64) * (x.max(initial=0) // 64 + 1) + np.floor(x / 64)
    order = stable_order(square + 0.5 / (1 + strength))
    starts = np.diff(square[order], prepend=-np.inf) > 0
    rank = np.arange(len(order)) - np.flatnonzero(starts)[starts.cumsum() - 1]
    return order[np.argsort(rank.astype(np.uint16), kind="stable")[:MOST]]


def _describe(rings: Floats) -> tuple[NDArray[np.complex64], Floats]:
    spectra = (rings @ _WAVES.view(np.float32)).view(np.complex64).reshape(-1, len(RADII), HARMONICS + 1)
    directions, descriptions = np.empty(len(rings), np.complex64), np.empty((len(rings), LENGTH), np.float32)
    _turn_upright(spectra, directions, descriptions)
    return directions, descriptions


@kernel
def _turn_upright(spectra: NDArray[np.complex64], directions: NDArray[np.complex64], descriptions: Floats) -> None:
    """Turn each blob until the first harmonic of its inner rings points across, and scale it to unit length."""
    for index in range(len(spectra)):
        spectrum, own = spectra[index], descriptions[index]
        first = spectrum[0, 1] + spectrum[1, 1]
        directions[index] = first.conjugate() / abs(first) if abs(first) > 1e-12 else 1
        for ring in range(len(spectrum)):
            own[ring * (HARMONICS + 1)] = 0.5 * spectrum[ring, 0].real  # all blobs have much the same profile
            turn = directions[index]
            for harmonic in range(1, HARMONICS + 1):
                turned, turn = spectrum[ring, harmonic] * turn, turn * directions[index]
                own[ring * (HARMONICS + 1) + harmonic] = turned.real
                own[EVEN + ring * HARMONICS + harmonic - 1] = turned.imag
        energy = np.float32(1e-18)
        for at in range(LENGTH):
            energy += own[at] ** 2
        for at in range(LENGTH):
            own[at] /= np.sqrt(energy)


@kernel
def _extrema(stack: Floats, found: Floats) -> int:
    """Fill `found` with rows of x, y, sigma, response and level, and return their number."""
    count = 0
    width = stack.shape[2]
    peaks = np.empty(width, np.bool_)
    for level in range(1, LEVELS + 1):
        for y in range(4, stack.shape[1] - 4):
            above, row, below = stack[level, y - 1], stack[level, y], stack[level, y + 1]
            finer, coarser = stack[level - 1, y], stack[level + 1, y]
            for x in range(width - 2):
                high = max(above[x], above[x + 1], above[x + 2], row[x], row[x + 2], below[x], below[x + 1])
                low = min(above[x], above[x + 1], above[x + 2], row[x], row[x + 2], below[x], below[x + 1])
                high = max(high, below[x + 2], finer[x + 1], coarser[x + 1], np.float32(FAINTEST))
                low = min(low, below[x + 2], finer[x + 1], coarser[x + 1], np.float32(-FAINTEST))
                peaks[x + 1] = (row[x + 1] > high) | (row[x + 1] < low)
            for x in range(4, width - 4):
                if not peaks[x] or count == len(found):
                    continue
                xx, yy = row[x - 1] + row[x + 1] - 2 * row[x], above[x] + below[x] - 2 * row[x]
                xy = (below[x + 1] - below[x - 1] - above[x + 1] + above[x - 1]) / 4
                determinant = xx * yy - xy * xy
                if determinant * (ELONGATION + 1) ** 2 <= ELONGATION * (xx + yy) ** 2:
                    continue
                across, down = (row[x + 1] - row[x - 1]) / 2, (below[x] - above[x]) / 2
                between = (finer[x] - coarser[x]) / (2 * (finer[x] + coarser[x] - 2 * row[x]))
                found[count, 0] = x + (xy * down - yy * across) / determinant
                found[count, 1] = y + (xy * across - xx * down) / determinant
                found[count, 2] = FIRST_SIGMA * 2 ** ((level - 1 + between) / LEVELS)
                found[count, 3], found[count, 4] = row[x], level
                count += 1
    return count


@kernel
def _sample_rings(
    stack: Floats, blobs: Floats, chosen: NDArray[np.intp], offsets: NDArray[np.complex64], rings: Floats
) -> None:
    height, width = stack.shape[1:]
    values, right, down = stack.ravel(), np.uint64(1), np.uint64(width)
    xs, ys = offsets.real.copy(), offsets.imag.copy()
    corners, (across, below) = np.empty(len(xs), np.uint32), np.empty((2, len(xs)), np.float32)
    for index in chosen:
        centre_x, centre_y, sigma, _, level = blobs[index]
        for at in range(len(xs)):  # Apart from the reading, so that several are worked out at once.
            x = min(max(centre_x + sigma * xs[at], np.float32(0)), np.float32(width - 1.01))
            y = min(max(centre_y + sigma * ys[at], np.float32(0)), np.float32(height - 1.01))
            corners[at] = (np.int32(level) * height + np.int32(y)) * width + np.int32(x)
            across[at], below[at] = x - np.floor(x), y - np.floor(y)
        for at in range(len(xs)):
            corner = np.uint64(corners[at])
            upper = values[corner] + across[at] * (values[corner + right] - values[corner])
            lower = values[corner + down] + across[at] * (values[corner + down + right] - values[corner + down])
            rings[index, at] = upper + below[at] * (lower - upper)
        for at in range(len(xs)):  # The root keeps one strong edge from drowning the texture beside it.
            rings[index, at] = np.copysign(np.sqrt(abs(rings[index, at])), rings[index, at])
