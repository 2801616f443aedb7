"""The quantiser tables that most software uses: the JPEG standard's example, scaled by a quality."""

import io
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

QUALITIES = range(30, 99)


@cache
def standard_tables() -> NDArray[np.int32]:
    """(tables, 64) luminance steps: each quality, upright and then transposed, as after a turn."""
    tables = []
    for quality in QUALITIES:
        file = io.BytesIO()
        Image.new("L", (8, 8)).save(file, "JPEG", quality=quality)
        tables.append(Image.open(file).quantization[0])  # type: ignore[attr-defined]
    upright = np.array(tables, np.int32).reshape(-1, 8, 8)
    return np.concatenate([upright, upright.swapaxes(1, 2)]).reshape(-1, 64)
