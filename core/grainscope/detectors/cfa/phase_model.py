"""A model, fitted to one photo, of what the pixels around each place of the colour-filter mosaic look like.

A position is described by the fine detail of its 4x4 neighbourhood, scaled to unit energy. Each of four places of
the mosaic (phases) gets a zero-mean Student distribution. Where the camera's interpolation is intact, the model
tells the phase from the pixels alone; elsewhere it guesses, and is right one time in four.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel

Floats = NDArray[np.float32]

PHASES = 4
CHANCE = 1 / PHASES
MIN_SUCCESS = 0.07
"""How far above chance a model must be on parts of the photo that it was not fitted to."""
SIDE = 4
REACH = SIDE + 2
"""Pixels read for one description, along each axis."""
FITTED_QUADS = 9000
"""Enough for a covariance of 48 numbers; more only costs time."""
FREEDOM = 8.0
"""Degrees of freedom: tails heavy enough that edges and a foreign region do not sway the fit."""
ENERGY_FLOOR = 0.1
"""In squared 8-bit levels, about what rounding leaves: flat places are not blown up to unit energy."""
RIDGE = 1e-4
"""Keeps a covariance invertible when channels are equal, or when few samples are at hand."""


def describe(pixels: NDArray[Any], corners: NDArray[np.int32]) -> tuple[Floats, Floats]:
    """Descriptions (..., 16 x channels) and their energies (...) for (..., 2) top-left corners."""
    flat = corners.reshape(-1, 2)
    vectors = np.empty((len(flat), SIDE * SIDE * pixels.shape[2]), np.float32)
    energies = np.empty(len(flat), np.float32)
    rows = pixels.reshape(pixels.shape[0], -1)
    _describe(rows, pixels.shape[2], np.float32(255 / np.iinfo(pixels.dtype).max), flat, vectors, energies)
    return vectors.reshape(*corners.shape[:-1], -1), energies.reshape(corners.shape[:-1])


@dataclass(frozen=True, eq=False)
class PhaseModel:
    whiteners: Floats
    """(length, 4 x length): the four inverse Cholesky factors side by side."""
    log_weights: Floats

    @classmethod
    def fit(cls, quads: Floats, rounds: int = 2) -> Self:
        """Fit to (n, 4, length) descriptions, whose middle axis is the phase."""
        length = quads.shape[2]
        whiteners, log_weights = [], []
        for vectors in quads.swapaxes(0, 1):
            weighted = vectors = np.ascontiguousarray(vectors)
            for remaining in range(rounds, -1, -1):
                scatter = (weighted.T @ weighted).astype(np.float64) / len(vectors) + RIDGE * np.eye(length)
                whitener = np.linalg.inv(np.linalg.cholesky(scatter)).T.astype(np.float32)
                if remaining:
                    white = vectors @ whitener
                    weights = (FREEDOM + length) / (FREEDOM + np.einsum("ij,ij->i", white, white))
                    weighted = vectors * np.sqrt(weights / weights.mean())[:, None]
            whiteners.append(whitener)
            log_weights.append(np.log(np.diag(whitener)).sum())
        return cls(np.hstack(whiteners), np.array(log_weights, np.float32))

    def log_likelihoods(self, quads: Floats) -> Floats:
        """(..., 4 true phases, 4 supposed phases), up to a constant."""
        length = quads.shape[-1]
        white = (quads.reshape(-1, length) @ self.whiteners).reshape(-1, length)
        distances = np.einsum("ij,ij->i", white, white).reshape(*quads.shape[:-1], PHASES)
        return self.log_weights - np.float32((FREEDOM + length) / 2) * np.log(distances + np.float32(FREEDOM))

    def success(self, quads: Floats) -> Floats:
        """(..., 4): the probability that the model gives to each position's true phase."""
        logs = self.log_likelihoods(quads)
        odds = np.exp(np.minimum(logs - np.einsum("...ii->...i", logs)[..., None], 30))
        return 1 / (odds @ np.ones(PHASES, np.float32))


@kernel
def _describe(
    rows: NDArray[Any], channels: int, scale: np.float32, corners: NDArray[np.int32], vectors: Floats, energies: Floats
) -> None:
    width = SIDE * channels
    patch = np.empty((REACH, REACH * channels), np.float32)
    sums = np.empty((REACH, width), np.float32)
    for index in range(len(corners)):
        vector = vectors[index]
        for y in range(REACH):
            line = rows[corners[index, 0] + y, corners[index, 1] * channels :]
            for x in range(REACH * channels):
                patch[y, x] = line[x]
            for x in range(width):
                sums[y, x] = patch[y, x] + patch[y, x + channels] + patch[y, x + 2 * channels]
        energy = np.float32(0)
        for y in range(SIDE):
            for x in range(width):
                mean = (sums[y, x] + sums[y + 1, x] + sums[y + 2, x]) * np.float32(1 / 9)
                detail = (patch[y + 1, x + channels] - mean) * scale
                vector[y * width + x] = detail
                energy += detail * detail
        energies[index] = energy / len(vector)
        gain = np.float32(1 / np.sqrt(energies[index] + ENERGY_FLOOR))
        for x in range(len(vector)):
            vector[x] *= gain
