"""What tells a copy from a look-alike.

Two things that merely look alike agree in their edges and print. A copy also agrees in its irregular texture, and
either repeats the very grain, or differs by no more than compression explains and stops agreeing abruptly at its rim.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from grainscope.detectors.clone.alignment import Patches, inner, parallax, smoothed, spread
from grainscope.detectors.clone.extent import Repeat
from grainscope.detectors.clone.overlay import ROUNDING, Mask, detail, narrowed, widened, window_on
from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred
from grainscope.detectors.clone.tone import explained

USUAL_TEXTURE = 22  # side of a square of that area; the digits of a date stamp and the fittings of a facade stay under
MORE_TEXTURE = 14  # for each level of coding error, since compression hides what tells look-alikes apart
REACH = 22  # pixels; no filter that tells texture from print looks further
NOISY = 0.3  # energy; rounding to 8 bits alone gives 0.08
FAINT = 2.5  # 8-bit levels of detail; look-alikes do not share anything this faint over a whole area


@dataclass(frozen=True, eq=False)
class Evidence:
    texture: Mask
    """The agreeing pixels that are neither print nor a straight edge."""
    statistics: dict[str, float]


def first_look(scene: Scene, transform: Points, points: Points) -> float | None:
    """1 less the correlation of a few patches' fine detail. None spares most look-alikes the full comparison."""
    patches = Patches(scene.grey, points.round())
    own, other = (smoothed(patches.under(each), 1.0) for each in (np.eye(3), transform))
    middle = np.s_[:, 6:-6, 6:-6]  # a whole patch would reach beyond a narrow copy
    fine, far_fine = ((side - smoothed(side, 1.2))[middle] for side in (own, other))
    own, other = (side[middle] - _mean(side[middle]) for side in (own, other))
    error = (own - other * np.sqrt((_mean(own**2) + 1) / (_mean(other**2) + 1))) ** 2
    excess = np.median(error / explained(scene.coding_error, _mean(fine**2)), axis=(1, 2))
    correlation = _mean(fine * far_fine) / np.sqrt((_mean(fine**2) + ROUNDING) * (_mean(far_fine**2) + ROUNDING))
    misfit = 1 - float(np.median(correlation))
    return misfit if np.mean((excess < 1) & (correlation.ravel() > 0.7)) > 0.12 or misfit < 0.04 else None


def weigh(scene: Scene, repeat: Repeat) -> Evidence | None:
    """None if nothing agrees, or if the agreement ends only at the photo's frame, as a pattern's does."""
    overlay = repeat.overlay
    inside = narrowed(repeat.region, 3)
    agreeing = inside & narrowed(overlay.correlation > 0.7, 1.5)
    outside = widened(repeat.region, 9) & ~widened(repeat.region, 3) & overlay.valid
    rim = np.count_nonzero(outside) / (6 * np.sqrt(4 * np.pi * np.count_nonzero(repeat.region)))
    if not agreeing.any() or rim < 0.2:
        return None
    energy, coding_error = np.sqrt(overlay.energies[0] * overlay.energies[1]), scene.coding_error / overlay.step
    box = window_on(agreeing, REACH)
    own, other = (grey[box] for grey in overlay.greys)
    texture = agreeing & (energy > (0.25 * coding_error) ** 2)  # anything fainter is the compression's own pattern
    texture[box] &= ~_printed(own) & ~_straight(own)
    if not scene.photo.lossy and overlay.step == 1:
        texture[box] |= agreeing[box] & _same_noise(own, other)
    area, usual = np.count_nonzero(texture), USUAL_TEXTURE + MORE_TEXTURE * scene.coding_error
    busy = agreeing | (inside & (energy > 0.06))
    excess = np.sqrt(np.median(repeat.difference[busy] / explained(coding_error, energy[busy])))
    drop = np.sqrt(np.median(repeat.difference[outside]) / (np.median(repeat.difference[inside]) + 0.03))
    telling = texture if area > 50 else agreeing
    patches = Patches(scene.grey, spread(overlay.points_in(telling), 48).round())
    sides = patches.under(np.eye(3)), patches.under(overlay.transform)
    detail_difference = 2 * (energy - overlay.energies[2])[telling] / explained(coding_error, energy[telling])
    statistics = {
        "texture": np.sqrt(area) / usual,
        "texture_share": area / np.count_nonzero(agreeing),
        "faint_texture": np.sqrt(np.count_nonzero(energy[texture] < FAINT**2)) / usual,
        "difference": excess,
        "detail_difference": np.sqrt(max(np.median(detail_difference), 0)),
        "rise_at_rim": drop,
        "agreement_outside": np.median(overlay.correlation[outside]),
        "disagreement_inside": np.mean(overlay.correlation[inside] < 0.5),
        "other_noise": 0 if scene.photo.lossy else _other_noise(sides),
        "coding_error": scene.coding_error,
        "parallax": parallax(*sides),
        **_grain(sides),
    }
    return Evidence(texture, {name: float(value) for name, value in statistics.items()})


def _mean(patches: Floats) -> Floats:
    return patches.mean(axis=(1, 2), keepdims=True)


def _grain(sides: tuple[Floats, Floats]) -> dict[str, float]:
    """At full size and whatever the lighting: is the finest band the same, but for rounding and interpolation?"""
    own, other = (side - smoothed(side, 0.8) for side in sides)
    ours, theirs, both = (inner(smoothed(product, 2.0)) for product in (own * own, other * other, own * other))
    energy = np.sqrt((ours + 0.02) * (theirs + 0.02))
    correlation = both / energy
    excess = np.sqrt(np.median(energy * (1 - correlation**2) / (0.15 + 0.03 * np.minimum(energy, 10))))
    return {"grain": float(np.median(correlation)), "grain_difference": float(excess)}


def _other_noise(sides: tuple[Floats, Floats]) -> float:
    """Up to 1, where both sides have noise at frequencies too fine for a lens, and it is not the same."""
    own, other = (inner(np.diff(np.diff(side, 2, axis=1), 2, axis=2)) / 6 for side in sides)
    energy = np.sqrt(_mean(own**2) * _mean(other**2)) + 0.01
    return float(min(np.median(energy) / NOISY, 1) ** 2 * (1 - np.median(_mean(own * other) / energy)))


def _same_noise(own: Floats, other: Floats) -> Mask:
    """Plain ground, even between letters and lines, that has noise and repeats it. Compression would mimic this."""
    calm = cv2.morphologyEx(own, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < 12
    # The mixed second difference is blind to shading, and to rows and columns of equal pixels.
    mixed = np.array([1, -2, 1], np.float32) / np.float32(np.sqrt(6))
    ours, theirs = (cv2.sepFilter2D(grey, -1, mixed, mixed) * calm for grey in (own, other))
    ours, theirs, both = (blurred(product, 2.5) for product in (ours * ours, theirs * theirs, ours * theirs))
    floor = 0.03
    return (both > 0.65 * np.sqrt((ours + floor) * (theirs + floor))) & (blurred(calm, 2.5) > 0.3)


def _printed(grey: Floats) -> Mask:
    """Marks on a plain ground, and steps: much of the neighbourhood is as light or as dark as any of it."""
    wide, narrow = np.ones((15, 15), np.uint8), np.ones((5, 5), np.uint8)
    high, low = cv2.dilate(grey, wide), cv2.erode(grey, wide)
    band = 0.1 * (high - low)
    light, dark = blurred(grey >= high - band, 4), blurred(grey <= low + band, 4)
    # Small print leaves little bare ground, but some within two pixels of everywhere. So do the shadows of leaves or
    # of a weave, which is why a dark ground must show more of itself.
    on_light = blurred(cv2.dilate(grey, narrow) >= high - band, 6) > 0.62
    on_dark = (blurred(cv2.erode(grey, narrow) <= low + band, 6) > 0.62) & (dark > 0.2)
    return ((light > 0.3) | (dark > 0.3) | on_light | on_dark) & (band > 1.2)


def _straight(grey: Floats) -> Mask:
    """Lines and stripes, which agree with any other stretch of themselves."""
    fine = detail(grey)
    across, down = (cv2.Sobel(fine, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    xx, yy, xy = blurred(across * across, 3), blurred(down * down, 3), blurred(across * down, 3)
    return (xx - yy) ** 2 + 4 * xy**2 >= (0.85 * (xx + yy)) ** 2
