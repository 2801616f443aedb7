"""The encoder's bias: many cameras round their coefficients to one side, which leaves a faint pattern in every block.

It outlives a later compression on the same grid as long as that is not much coarser (Agarwal and Farid 2017).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.programs import editors
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, coefficients, on_grid

FEWEST_PIXELS = 1_000_000
"""A smaller photo has too few blocks to outline anything with so faint a trace."""
SAMPLED_BLOCKS = 12_000
ACTIVITY_CLASSES = np.array([0.3, 0.6, 1, 1.5, 2.2, 3.2, 5], np.float32)
"""Of a block's mean fine coefficient. Rounding biases only what is not zero, so smooth blocks bear less."""
LARGEST = 12
"""Larger coefficients are the scene's edges, and count as this."""
MIN_STANDARD_SCORE = 4.0
FEWEST_FREQUENCIES = 10
_FINE = (np.indices((SIDE, SIDE)).sum(axis=0).ravel() >= 3).astype(np.float32)
"""The means of lower frequencies follow the scene's shading."""


@dataclass(frozen=True, eq=False)
class Bias:
    weights: Floats
    """(activity classes, 64): each frequency's mean over its variance."""
    expected: Floats
    """(activity classes,): the weighted sum of a block that bears the bias."""

    def evidence(self, values: Floats) -> Floats:
        found, expected = self._sums(values)
        return expected * np.float32(0.5) - found

    def marks(self, values: Floats) -> tuple[float, float]:
        found, expected = self._sums(values)
        return float(found.sum()), float(expected.sum())

    def blurred(self, noise: float) -> Self:
        return self

    def _sums(self, values: Floats) -> tuple[Floats, Floats]:
        limited, classes = _limited(values)
        return np.einsum("...i,...i->...", limited, self.weights[classes]), self.expected[classes]


def earlier_bias(photo: Photo) -> Bias | None:
    """The bias in a JPEG that a program saved. In a camera's own file it is the last compression's."""
    if not photo.jpeg or photo.shape[0] * photo.shape[1] < FEWEST_PIXELS or min(photo.shape) < SIDE:
        return None
    metadata = Metadata(photo.data)
    if metadata.make and not editors(metadata):
        return None
    blocks = on_grid(photo.shared(planes.luma), (0, 0))
    count = blocks.shape[0] * blocks.shape[1]
    chosen = np.linspace(0, count - 1, min(count, SAMPLED_BLOCKS)).astype(np.intp)
    return _fitted(coefficients(blocks[np.divmod(chosen, blocks.shape[1])]))


def _fitted(values: Floats) -> Bias | None:
    """The bias of these (n, 64) coefficients, if enough frequencies show one."""
    limited, classes = _limited(values)
    scores = limited.sum(axis=0) / np.sqrt(np.square(limited).sum(axis=0) + 1) * _FINE
    if np.count_nonzero(np.abs(scores) > MIN_STANDARD_SCORE) < FEWEST_FREQUENCIES:
        return None
    members = np.equal.outer(np.arange(len(ACTIVITY_CLASSES) + 1), classes).astype(np.float32)
    counts = members.sum(axis=1, keepdims=True) + 1
    means, variances = members @ limited / counts, members @ np.square(limited) / counts + np.float32(0.1)
    means *= (1 - 3 * variances / counts / (means**2 + 1e-9)).clip(0) * _FINE  # Shrunk, by how far it may be chance.
    return Bias(means / variances, (means**2 / variances).sum(axis=1))


def _limited(values: Floats) -> tuple[Floats, NDArray[np.intp]]:
    limited = values.clip(-LARGEST, LARGEST)
    return limited, np.searchsorted(ACTIVITY_CLASSES, np.abs(limited) @ (_FINE / _FINE.sum()))
