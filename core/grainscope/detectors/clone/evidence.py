"""What tells a copy from a look-alike.

Two things that merely look alike agree in their edges and print. A copy also agrees in its irregular texture, and
either repeats the very grain, or differs by no more than compression explains and stops agreeing abruptly at its rim.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from grainscope.detectors.clone.alignment import Patches, inner, smoothed, spread
from grainscope.detectors.clone.extent import Repeat
from grainscope.detectors.clone.overlay import ROUNDING, Mask, Overlay, detail, narrowed, widened
from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred
from grainscope.detectors.clone.tone import explained

LEAST_TEXTURE = 22  # side of a square of that area; the digits of a date stamp and the fittings of a facade stay under
MORE_TEXTURE = 14  # for each level of coding error, since compression hides what tells look-alikes apart
LEAST_TEXTURE_SHARE = 0.3  # of what agrees; pages of text reach 0.1, and printed labels 0.2
MOST_EXCESS = 1.6  # difference over what compression and interpolation explain; copies lie near 0.8
LEAST_DROP = 14.0  # difference just outside over that inside, at an excess of 1
ENDED = 0.5  # correlation just outside a region whose grain repeats; agreement that never ends is a drawn pattern
LEAST_GRAIN = 0.85  # correlation of the finest band
MOST_GRAIN_EXCESS = 1.0
NOISY = 0.3  # energy; rounding to 8 bits alone gives 0.08
OTHER_NOISE = 0.25  # correlation; an interpolated copy keeps over 0.5
FAINT = 2.5  # 8-bit levels of detail; look-alikes do not share anything this faint over a whole area
MOST_HEALED_CODING_ERROR = 0.75  # JPEG quality 85; coarser coding leaves too little of it
LEAST_RIM = 0.25  # share of the rim beyond which both sides can be seen; a pattern only ends at the frame


@dataclass(frozen=True, eq=False)
class Evidence:
    texture: Mask
    """The agreeing pixels that are neither print nor a straight edge."""
    amount: float
    """Whether there is enough texture. Like the next two, this is over its threshold: 1 is just enough."""
    fit: float
    """Whether the difference, or for a healed copy that of the faint detail, is slight and rises at the rim."""
    grain: float
    """Whether the pixel-to-pixel noise is the same."""

    @property
    def strength(self) -> float:
        return min(self.amount, max(self.fit, self.grain))


def promising(scene: Scene, transform: Points, points: Points) -> bool:
    """A quick look at a few patches, which spares most look-alikes the full comparison."""
    patches = Patches(scene.grey, points.round())
    own, other = (smoothed(patches.under(each), 1.0) for each in (np.eye(3), transform))
    middle = np.s_[:, 6:-6, 6:-6]  # a whole patch would reach beyond a narrow copy
    fine, far_fine = ((side - smoothed(side, 1.2))[middle] for side in (own, other))
    own, other = (side[middle] - _mean(side[middle]) for side in (own, other))
    error = (own - other * np.sqrt((_mean(own**2) + 1) / (_mean(other**2) + 1))) ** 2
    excess = np.median(error / explained(scene.coding_error, _mean(fine**2)), axis=(1, 2))
    correlation = _mean(fine * far_fine) / np.sqrt((_mean(fine**2) + ROUNDING) * (_mean(far_fine**2) + ROUNDING))
    return bool(np.mean((excess < 1) & (correlation.ravel() > 0.7)) > 0.12 or np.median(correlation) > 0.96)


def weigh(scene: Scene, repeat: Repeat) -> Evidence:
    overlay = repeat.overlay
    inside = narrowed(repeat.region, 3)
    agreeing = inside & narrowed(overlay.correlation > 0.7, 1.5)
    energy, coding_error = np.sqrt(overlay.energies[0] * overlay.energies[1]), scene.coding_error / overlay.step
    texture = agreeing & ~_printed(overlay.greys[0]) & ~_straight(overlay.greys[0])
    texture &= energy > (0.25 * coding_error) ** 2  # anything fainter is the compression's own pattern
    if not scene.photo.lossy and overlay.step == 1:
        texture |= agreeing & _same_noise(*overlay.greys)
    area = np.count_nonzero(texture)
    if not area:
        return Evidence(texture, 0, 0, 0)
    least = LEAST_TEXTURE + MORE_TEXTURE * scene.coding_error
    amount = min(np.sqrt(area) / least, area / np.count_nonzero(agreeing) / LEAST_TEXTURE_SHARE)
    rim = widened(repeat.region, 9) & ~widened(repeat.region, 3)
    outside = rim & overlay.valid
    if np.count_nonzero(outside) <= LEAST_RIM * 6 * np.sqrt(4 * np.pi * np.count_nonzero(repeat.region)):
        return Evidence(texture, 0, 0, 0)
    busy = texture | (inside & (energy > 0.06))
    excess = np.sqrt(np.median(repeat.difference[busy] / explained(coding_error, energy[busy])))
    drop = np.sqrt(np.median(repeat.difference[outside]) / (np.median(repeat.difference[inside]) + 0.03))
    fit = min(MOST_EXCESS / max(excess, 0.1), drop / LEAST_DROP / max(excess, 0.8) ** 2)
    if repeat.reshaded and scene.coding_error < MOST_HEALED_CODING_ERROR:
        fit = max(fit, _healed(overlay, inside, texture, outside, least, coding_error))
    grain = _grain(scene, overlay.transform, spread(overlay.points_in(texture), 48))
    if not scene.photo.lossy and _noise_differs(scene, overlay.transform, spread(overlay.points_in(inside), 48)):
        fit = min(fit, 0.5)
    ends = (1 - np.median(overlay.correlation[outside])) / (1 - ENDED)
    return Evidence(texture, float(amount), float(fit), min(grain, float(ends)))


def _mean(patches: Floats) -> Floats:
    return patches.mean(axis=(1, 2), keepdims=True)


def _healed(overlay: Overlay, inside: Mask, texture: Mask, outside: Mask, least: float, coding_error: float) -> float:
    """For a copy that was shaded into its new place: is its faint detail the same throughout, and nowhere beyond?"""
    own, other, both = (energy[texture] for energy in overlay.energies)
    energy = np.sqrt(own * other)
    faint = np.count_nonzero(energy < FAINT**2)
    return float(
        min(
            np.sqrt(faint) / (2 * least),
            faint / np.count_nonzero(inside) / 0.25,
            0.8 / np.sqrt(np.median(2 * (energy - both) / explained(coding_error, energy)) + 0.01),
            0.15 / max(float(np.mean(overlay.correlation[inside] < 0.5)), 0.01),
            0.25 / max(float(np.median(overlay.correlation[outside])), 0.01),
        )
    )


def _grain(scene: Scene, transform: Points, points: Points) -> float:
    """At full size and whatever the lighting: is the finest band the same, but for rounding and interpolation?"""
    patches = Patches(scene.grey, points.round())
    own, other = (side - smoothed(side, 0.8) for side in (patches.under(np.eye(3)), patches.under(transform)))
    ours, theirs, both = (inner(smoothed(product, 2.0)) for product in (own * own, other * other, own * other))
    energy = np.sqrt((ours + 0.02) * (theirs + 0.02))
    correlation = both / energy
    excess = np.sqrt(np.median(energy * (1 - correlation**2) / (0.15 + 0.03 * np.minimum(energy, 10))))
    return float(min((1 - LEAST_GRAIN) / max(1 - np.median(correlation), 0.01), MOST_GRAIN_EXCESS / max(excess, 0.1)))


def _noise_differs(scene: Scene, transform: Points, points: Points) -> bool:
    """Whether both sides have noise at frequencies too fine for a lens, and it is not the same."""
    patches = Patches(scene.grey, points.round())
    sides = (patches.under(each) for each in (np.eye(3), transform))
    own, other = (inner(np.diff(np.diff(side, 2, axis=1), 2, axis=2)) / 6 for side in sides)
    energy = np.sqrt(_mean(own**2) * _mean(other**2)) + 0.01
    return bool(np.median(energy) > NOISY and np.median(_mean(own * other) / energy) < OTHER_NOISE)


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
    across, down = (cv2.Sobel(detail(grey), cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    xx, yy, xy = blurred(across * across, 3), blurred(down * down, 3), blurred(across * down, 3)
    return (xx - yy) ** 2 + 4 * xy**2 >= (0.85 * (xx + yy)) ** 2
