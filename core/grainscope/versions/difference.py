"""Where two matched pictures differ by more than copying explains."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo.registration import Floats
from grainscope.versions.alignment import Overlay
from grainscope.versions.tone import Matched

OPPONENT = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)
"""Brightness and two colour differences, as JPEG has them."""
RIM = 2
"""Pixels along the edge of what is shared, into which resizing mixes what lies beyond."""
MIN_NOISE = 0.35
"""Levels: what rounding alone leaves."""
CORE_NOISES, CORE_LEVELS, CORE_CONTRAST = 6.0, 7.0, 0.15
"""A region needs a core that differs by so many times the noise, plus these levels and this share of the contrast."""
MIN_CORE = 12
"""Pixels."""
EXTENT_NOISES = 3.2
"""From its core, a region reaches as far as the difference is so many times the noise."""
EXTENT_FLOOR = 0.6
"""Levels. Saving again leaves most JPEG blocks as they were, but adds this much noise to those that touch an edit."""
SPILL = 0.3
"""Smoothing spreads a difference. Below this share of the strongest one nearby, a pixel has only that."""
CLOSING = 0.012
"""Gaps narrower than twice this share of the picture's side are closed."""
MAX_HOLE_AGREEMENT = 0.35


@dataclass(frozen=True, eq=False)
class Difference:
    levels: Floats
    """How far the two pictures are apart at each pixel of the overlay."""
    strength: Floats
    """The same over what a core needs."""
    changed: NDArray[np.bool_]
    noise: float
    """The typical difference, in levels, where nothing was changed."""


def find_difference(overlay: Overlay, matched: Matched) -> Difference:
    inner = cv2.erode(overlay.shared.view(np.uint8), _square(RIM), borderValue=0).view(np.bool_)
    reference, questioned = (
        cv2.split(cv2.transform(each, OPPONENT)) for each in (matched.reference, matched.questioned)
    )
    gaps = [first - second for first, second in zip(reference, questioned, strict=True)]
    brightness, colour = np.abs(gaps[0]), cv2.magnitude(gaps[1], gaps[2])
    contrast = cv2.blur(np.minimum(_range(reference[0]), _range(questioned[0])), (5, 5))
    colourful = cv2.blur(_range(reference[1], 3) + _range(reference[2], 3), (5, 5)) + contrast / 8
    known = overlay.agreeing & inner
    calm = inner & ~_near(brightness + colour > 8 * _typical(brightness + colour, known if known.any() else inner), 4)
    excess = strength = np.zeros(inner.shape, np.float32)
    for gap, busy in (brightness, contrast), (colour, colourful):
        noise = _noise(gap, busy, calm | known)
        excess = np.maximum(excess, gap / np.maximum(noise, EXTENT_FLOOR))
        strength = np.maximum(strength, gap / (CORE_NOISES * noise + CORE_LEVELS + CORE_CONTRAST * busy))
    levels = cv2.magnitude(brightness, colour)
    strength = cv2.blur(strength * inner, (3, 3))
    changed = _regions(overlay, strength, excess * inner, levels)
    return Difference(levels * inner, strength, changed, _typical(levels, inner & ~changed))


def _square(radius: int) -> NDArray[np.uint8]:
    return np.ones((2 * radius + 1,) * 2, np.uint8)


def _disc(radius: int) -> NDArray[np.uint8]:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _near(mask: NDArray[np.bool_], radius: int) -> NDArray[np.bool_]:
    return cv2.dilate(mask.view(np.uint8), _square(radius)).view(np.bool_)


def _range(plane: Floats, radius: int = 1) -> Floats:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _square(radius))


def _spaced(shape: tuple[int, ...]) -> tuple[slice, slice]:
    step = int(np.sqrt(shape[0] * shape[1] / 40_000)) | 1  # An odd step meets every place in a JPEG block.
    return slice(None, None, step), slice(None, None, step)


def _typical(values: Floats, within: NDArray[np.bool_]) -> float:
    some = values[_spaced(values.shape)][within[_spaced(values.shape)]]
    return max(MIN_NOISE, float(np.median(some))) if some.size else MIN_NOISE


def _noise(gap: Floats, contrast: Floats, unchanged: NDArray[np.bool_]) -> Floats:
    """The deviation of the gap at each pixel, learnt from the unchanged pixels of like contrast."""
    spaced = _spaced(gap.shape)
    gaps, contrasts = gap[spaced][unchanged[spaced]], contrast[spaced][unchanged[spaced]]
    edges = np.array([0, 1, 2, 4, 8, 16, 32, 64, 256])
    classes = np.digitize(contrasts, edges[1:-1])
    known = [gaps[classes == each] for each in range(len(edges) - 1)]
    seen = [
        (np.sqrt(edges[at] * edges[at + 1]), np.quantile(each, 0.68)) for at, each in enumerate(known) if len(each) > 30
    ]
    at, deviations = np.array(seen or [(0, MIN_NOISE)]).T
    table = np.interp(np.arange(256), at, np.maximum.accumulate(deviations))
    return cv2.LUT(cv2.convertScaleAbs(contrast), np.hypot(table, MIN_NOISE).astype(np.float32))


def _regions(overlay: Overlay, strength: Floats, excess: Floats, levels: Floats) -> NDArray[np.bool_]:
    _, cores, facts, _ = cv2.connectedComponentsWithStats((strength > 1).view(np.uint8))
    large = facts[:, cv2.CC_STAT_AREA] >= MIN_CORE
    large[0] = False
    if not large.any():
        return np.zeros(strength.shape, np.bool_)
    core = large[cores]
    radius = max(2, round(CLOSING * np.sqrt(strength.size)))
    raised = cv2.GaussianBlur(np.minimum(excess, 2 * EXTENT_NOISES), (0, 0), max(1.0, radius / 5)) > EXTENT_NOISES
    raised &= levels > SPILL * cv2.dilate(levels, _square(1))
    raised = (raised | core & (levels > SPILL * cv2.dilate(levels, _square(1)))).view(np.uint8)
    count, parts = cv2.connectedComponents(cv2.dilate(raised, _square(max(1, radius // 3))))
    kept = np.bincount(parts[core], minlength=count) > 0
    kept[0] = False
    padded = cv2.copyMakeBorder(
        (kept[parts] & (raised > 0))[RIM:-RIM, RIM:-RIM].view(np.uint8), *[RIM] * 4, cv2.BORDER_REPLICATE
    )
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, _disc(radius))
    return _without_holes(closed.view(np.bool_), overlay.agreeing) & overlay.shared


def _without_holes(changed: NDArray[np.bool_], agreeing: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """An enclosed patch that agrees in colour alone, and not in texture, agrees by chance."""
    count, holes = cv2.connectedComponents((~changed).view(np.uint8), connectivity=4)
    sizes = np.bincount(holes.ravel(), minlength=count)
    chance = np.bincount(holes[agreeing], minlength=count) < MAX_HOLE_AGREEMENT * sizes
    return changed | (chance & (sizes < 0.25 * sizes[0]))[holes]
