"""Photo-like scenes from a seed: overlapping textured shapes of every size (the "dead leaves" model)."""

import cv2
import numpy as np
from numpy.typing import NDArray

PIXELS_A_SHAPE = 1500


def scene(shape: tuple[int, int], rng: np.random.Generator) -> NDArray[np.uint8]:
    """(rows, columns, 3), with edges, texture and smooth areas, and nothing clipped or repeated."""
    count = shape[0] * shape[1] // PIXELS_A_SHAPE + 12
    labels = np.zeros(shape, np.int32)
    radii = np.minimum(7 * rng.uniform(1e-4, 1, count) ** -0.65, max(shape) / 4)
    for label, radius in enumerate(np.sort(radii)[::-1], 1):
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(4, 12)))
        reach = radius * rng.uniform(0.6, 1.4, (len(angles), 1))
        corners = rng.uniform(0, shape[::-1]) + reach * np.c_[np.cos(angles), np.sin(angles)]
        cv2.fillPoly(labels, [corners.astype(np.int32)], label)
    # As in nature, the three colours mostly rise and fall together.
    colours = (rng.uniform(65, 185, (count + 1, 1)) * rng.uniform(0.8, 1.2, (count + 1, 3))).astype(np.float32)
    roughness = rng.uniform(0.01, 0.07, count + 1).astype(np.float32)
    shading = 1 + roughness[labels] * _clouds(shape, rng, (2, 4, 8, 16)) + 0.07 * _clouds(shape, rng, (48, 160))
    through_lens = cv2.GaussianBlur(colours[labels] * shading[..., None], (0, 0), 0.8)
    return through_lens.clip(16, 238).round().astype(np.uint8)


def _clouds(shape: tuple[int, int], rng: np.random.Generator, scales: tuple[int, ...]) -> NDArray[np.float32]:
    """Smooth noise with detail at each scale. Stretching by odd amounts leaves it without a period."""
    total = np.zeros(shape, np.float32)
    for scale in scales:
        coarse = rng.standard_normal([int(side / scale / rng.uniform(1.1, 1.4)) + 3 for side in shape], np.float32)
        total += cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return total
