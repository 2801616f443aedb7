"""The 8x8 cosine transform that JPEG quantises, on any grid."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Origin = tuple[int, int]
"""Row and column, 0 to 7, of the first whole block."""

SIDE = 8
_ANGLES = np.pi * np.outer(np.arange(SIDE), np.arange(SIDE) + 0.5) / SIDE
BASIS = (np.cos(_ANGLES) * np.where(np.arange(SIDE) == 0, np.sqrt(0.125), 0.5)[:, None]).astype(np.float32)
_TRANSFORM = (np.round(np.kron(BASIS, BASIS).T * 2**14) / 2**14).astype(np.float32, order="C")
"""Sums stay within 2**10, so with 14 more bits single precision holds them exactly: every processor gets the same."""

ROUNDING_NOISE = 0.3
"""Standard deviation that rounding the pixels to whole levels leaves on each coefficient."""
RESOLUTION = 8
"""Bins for each unit of a coefficient, in histograms and look-up tables."""
LARGEST = 512
"""Coefficients from here on share the last bin, which counts for nothing."""
VALUES = np.arange(LARGEST * RESOLUTION + 1) / RESOLUTION
_FIRST_BINS = np.arange(SIDE * SIDE, dtype=np.int32) * len(VALUES)


def on_grid(plane: NDArray[np.uint8], origin: Origin) -> NDArray[np.uint8]:
    """A (rows, columns, 8, 8) view of the whole blocks."""
    return sliding_window_view(plane, (SIDE, SIDE))[origin[0] :: SIDE, origin[1] :: SIDE]


def coefficients(blocks: NDArray[np.uint8]) -> Floats:
    """(..., 8, 8) pixels as (..., 64) coefficients in natural order."""
    if blocks.strides[-1] == 1:  # Gathering whole rows is much quicker than gathering pixels.
        blocks = np.ascontiguousarray(blocks.view(np.uint64)).view(np.uint8)
    levels = np.subtract(blocks, 128, dtype=np.float32, order="C")
    return (levels.reshape(-1, SIDE * SIDE) @ _TRANSFORM).reshape(*blocks.shape[:-2], SIDE * SIDE)


def bins(values: Floats) -> NDArray[np.int32]:
    """Where the size of each of (..., 64) coefficients falls in a flattened (64, VALUES) table."""
    return (np.minimum(np.abs(values), LARGEST) * RESOLUTION + 0.5).astype(np.int32) + _FIRST_BINS


def histograms(values: Floats) -> Floats:
    """(64, VALUES) counts of the sizes of (n, 64) coefficients."""
    counts = np.bincount(bins(values).ravel(), minlength=SIDE * SIDE * len(VALUES)).reshape(SIDE * SIDE, -1)
    counts[:, -1] = 0
    return counts.astype(np.float32)


def is_plain(values: Floats) -> NDArray[np.bool_]:
    """Whether a block is flat or varies along one axis only, so that its rounding errors add up, not average out."""
    inner = values.reshape(*values.shape[:-1], SIDE, SIDE)[..., 1:, 1:]
    return np.einsum("...ij,...ij->...", inner, inner) < 0.5 * (SIDE - 1) ** 2 * ROUNDING_NOISE**2
