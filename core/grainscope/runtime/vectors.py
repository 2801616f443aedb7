"""Arrays for the innermost loops of kernels."""

import math

import numpy as np
from numpy.typing import NDArray

LANES = 16
"""Single-precision numbers in a cache line, and in the widest vector."""


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """They start on a cache line. A vector that straddles two takes twice as long to load."""
    spare = np.zeros(math.prod(shape) + LANES, np.float32)
    return spare[-spare.ctypes.data // spare.itemsize % LANES :][: math.prod(shape)].reshape(shape)
