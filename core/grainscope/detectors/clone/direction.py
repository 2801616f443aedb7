"""Signs of which of two regions is the copy. A positive one points to the first."""

import cv2
import numpy as np

from grainscope.detectors.clone.alignment import Patches, inner, smoothed, spread
from grainscope.detectors.clone.overlay import Mask, Overlay, depth
from grainscope.detectors.clone.scene import Floats, Points, Scene, mapped

STRETCH = 8  # pixels of rim that are measured together
REACH = 10  # pixels to either side of it


def direction_signs(scene: Scene, overlay: Overlay, region: Mask, *, reshaded: bool) -> dict[str, float]:
    # A healing brush leaves no seam, and may make the copy's rim the calmer one.
    step, cut, calmer_rim = (0.0, 0.0, 0.0) if reshaded else _seam(overlay, region)
    # A rim that stands out on both sides is an object's own edge, which a soft-edged copy has less of.
    natural = float(np.clip(calmer_rim - 0.6, 0, 1))
    return {
        "derived": _derived(scene, overlay, region),
        "steeper_rim": step * (1 - natural),
        "steeper_edge": step * natural,
        "harder_cut": cut * (not scene.photo.lossy),
    }


def _derived(scene: Scene, overlay: Overlay, region: Mask) -> float:
    """Interpolation and compression lose detail, so the source predicts the copy better than the copy predicts it."""
    deep = depth(region)
    points = spread(overlay.points_in(deep >= min(14, 0.5 * deep.max())), 48)
    forward, contrast = _unpredicted(Patches(scene.grey, points.round()), overlay.transform)
    backward, _ = _unpredicted(
        Patches(scene.grey, mapped(overlay.transform, points).round()), np.linalg.inv(overlay.transform)
    )
    # A darkened copy has smaller errors for that reason alone.
    ratios = np.log2(backward / forward * contrast)
    agreed = max(np.mean(ratios > 0), np.mean(ratios < 0))
    return float(np.median(ratios)) if agreed > 0.8 else 0.0


def _unpredicted(patches: Patches, transform: Points) -> tuple[Floats, float]:
    """Each patch's error when the best 3x3 filter predicts it from its counterpart, and their ratio of variances."""
    sides = patches.under(np.eye(3)), patches.under(transform)
    coarse = [smoothed(side, 1.0) for side in sides]
    own, other = (side - smooth for side, smooth in zip(sides, coarse, strict=True))
    target = inner(own).reshape(len(own), -1).astype(np.float64)
    shifts = [inner(np.roll(other, (down, across), (1, 2))) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    terms = np.stack(shifts, axis=-1, dtype=np.float64).reshape(*target.shape, 9)
    weights = 1 / ((target**2).mean(axis=1) + 1)
    weighted = (terms * weights[:, None, None]).reshape(-1, 9).T
    taps = np.linalg.solve(weighted @ terms.reshape(-1, 9) + 1e-3 * np.eye(9), weighted @ target.ravel())
    variances = [inner(smooth).var(axis=(1, 2)) + 1 for smooth in coarse]
    return ((target - terms @ taps) ** 2).mean(axis=1) + 0.02, float(np.median(variances[0] / variances[1]))


def _seam(overlay: Overlay, region: Mask) -> tuple[float, float, float]:
    """Standard errors by which the first rim is steeper, and more abrupt in hue; how the calmer rim stands out."""
    rings, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    rim = max(rings, key=len)[:, 0].astype(np.float32)
    along = np.roll(rim, -5, axis=0) - np.roll(rim, 5, axis=0)
    normals = along[:, ::-1] * (-1, 1) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-6)
    places = (rim[:, None] + normals[:, None] * np.arange(-REACH, REACH + 2)[:, None]).astype(np.float32)[:30_000]
    places = places[cv2.remap(overlay.valid.view(np.uint8), places, None, cv2.INTER_NEAREST).all(axis=1)]
    if len(places) < 8 * STRETCH:
        return 0.0, 0.0, 0.0
    profiles = [np.atleast_3d(cv2.remap(side, places, None, cv2.INTER_LINEAR)) for side in (overlay.own, overlay.other)]
    steps = [_ridge(each[:, 2:] - each[:, :-2]) for each in profiles]
    return (
        _standard_errors(*steps),
        _standard_errors(*map(_abruptness, profiles)),
        float(min(step.mean() for step in steps)),
    )


def _ridge(change: Floats) -> Floats:
    """For each stretch: log2 of the energy on the rim, over that to either side of it."""
    energy = (change**2).mean(axis=2)[: len(change) // STRETCH * STRETCH]
    energy = energy.reshape(-1, STRETCH, 2 * REACH).mean(axis=1) + 0.5
    within, on, beyond = (energy[:, span].mean(axis=1) for span in (np.s_[:6], np.s_[7:13], np.s_[14:]))
    return np.log2(on / np.sqrt(within * beyond))


def _abruptness(profiles: Floats) -> Floats:
    """For each stretch: how suddenly the hue changes. A camera records it more softly than a cut-out's edge has it."""
    hue = (profiles - profiles.mean(axis=2, keepdims=True))[: len(profiles) // STRETCH * STRETCH, 7:16]
    slope, bend = (np.linalg.norm(np.diff(hue, order, axis=1), axis=2).sum(axis=1) + 1 for order in (1, 2))
    return np.log2(bend / slope).reshape(-1, STRETCH).mean(axis=1)


def _standard_errors(first: Floats, second: Floats) -> float:
    excess = first - second
    return float(excess.mean() / (excess.std() + 0.01) * np.sqrt(len(excess)))
