"""Gemini's visible mark: a white four-pointed star, half transparent, near the bottom right corner.

Such a star shrinks every pixel's distance from white by one ratio, whatever lies under it. That ratio is read across
the star's outline, at every size that the picture may have been scaled to.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo

EXPONENT, REACH = 0.58, 1.25
"""The outline is |x|^e + |y|^e = reach^e, in half sides of the star's square, which cuts its points off."""
MARGINS = (2 / 3, 2)
"""From the picture's edges, in sides of the star: the first, and that of later versions."""
SIDES = np.unique(np.r_[np.geomspace(18, 128, 100).round(1), 48, 96])
"""Gemini draws it 48 or 96 pixels wide."""
LARGEST_SHARE = 1 / 5
"""Of the picture's shorter side."""
POINTS_AN_ARM = 16
RATIOS = (1.3, 3.0)
"""Of the distance from white, outside over inside. Half transparency gives 2, and an opaque icon far more."""
LEAST_DARKNESS = 2.5
"""Levels from white. On a lighter ground the star cannot be seen."""
LEAST_AGREEMENT = 0.65


def sparkle_box(photo: Photo) -> list[int] | None:
    """Left, top, width and height of the star in the upright picture, if it is there."""
    agreement, side, margin = best_sparkle(photo)
    height, width = photo.upright_shape
    inset = round(side * (1 + margin))
    return [width - inset, height - inset, round(side), round(side)] if agreement > LEAST_AGREEMENT else None


def best_sparkle(photo: Photo) -> tuple[float, float, float]:
    """The share of its outline along which the likeliest star shows, with its side and its margin."""
    sides, margins, places = _stars()
    fitting = sides <= LARGEST_SHARE * min(photo.shape)
    if not fitting.any():
        return 0.0, 0.0, 0.0
    reach = int(places[:, fitting].max()) + 2
    corner = np.ascontiguousarray(photo.upright()[::-1, ::-1][:reach, :reach])
    grey = cv2.cvtColor(corner, cv2.COLOR_RGB2GRAY) if corner.shape[2] == 3 else corner[..., 0]
    darkness = 255 - grey.astype(np.float32) * np.float32(255 / photo.white)
    inside, outside, beyond = (cv2.remap(darkness, each, None, cv2.INTER_LINEAR) for each in places[:, fitting])
    shown = (outside > LEAST_DARKNESS) & (outside > RATIOS[0] * inside) & (outside < RATIOS[1] * inside)
    shown &= outside**2 > inside * beyond * RATIOS[0] ** 0.5  # A glow goes on fading beyond any outline.
    best = int(shown.sum(axis=1).argmax())
    return float(shown[best].mean()), float(sides[fitting][best]), float(margins[fitting][best])


@cache
def _stars() -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float32]]:
    """Each star's side and margin, and (3, stars, points, 2) places from the corner: inside, outside and beyond."""
    along = np.linspace(0.2, 0.8, POINTS_AN_ARM)
    shares = np.column_stack([along, 1 - along])
    points, normals = REACH * shares ** (1 / EXPONENT), shares ** (1 - 1 / EXPONENT)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    arms = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])[:, None]
    points, normals = (arms * points).reshape(-1, 2), (arms * normals).reshape(-1, 2)
    sides, margins = (each.ravel() for each in np.meshgrid(SIDES, MARGINS))
    places = [
        [side * (margin + 0.5 + points / 2) - 0.5 + way * (0.8 + side / 80) * normals for way in (-1, 1, 3)]
        for side, margin in zip(sides, margins, strict=True)
    ]
    return sides, margins, np.array(places, np.float32).swapaxes(0, 1)
