"""The quantiser tables that most software uses: the JPEG standard's example, scaled by a quality."""

import io
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

QUALITIES = range(30, 99)


def standard_table(quality: int, channel: int = 0) -> NDArray[np.int32]:
    """(64,) steps of luminance, or of colour if `channel` is 1."""
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file).quantization[channel], np.int32)  # type: ignore[attr-defined]


@cache
def standard_tables() -> NDArray[np.int32]:
    """(tables, 64) luminance steps: each quality, upright and then transposed, as after a turn."""
    upright = np.array([standard_table(quality) for quality in QUALITIES]).reshape(-1, 8, 8)
    return np.concatenate([upright, upright.swapaxes(1, 2)]).reshape(-1, 64)
