"""Take out a change of brightness, contrast or colour that was applied to a whole copy."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.overlay import Mask, Overlay, luma
from grainscope.detectors.clone.scene import Floats, blurred

SAMPLES = 6000
TRUSTED = 0.85  # the share of samples kept in each round of a fit; the others may lie outside the copy
SOFTER = 0.06  # share of detail by which one side must be the softer for that to be taken out
CURVE_GAIN = 0.7  # a curve must cut the error to this share, or it would only flatter a look-alike


def tone_difference(overlay: Overlay, seeds: Mask) -> Floats:
    """The squared difference in colour, once the counterpart has been given the tone that the seeds have."""
    own, other = blurred(overlay.own, 1.0), blurred(overlay.other, 1.0)
    places = np.flatnonzero(seeds)
    other = _as_sharp(other, own, places)
    some = places[:: len(places) // SAMPLES + 1]
    ours, theirs = (side.reshape(seeds.size, -1).take(some, axis=0) for side in (own, other))
    for _ in range(3):
        gain = np.sqrt((ours.var(axis=0) + 25) / (theirs.var(axis=0) + 25))
        offset = np.median(ours - gain * theirs, axis=0)
        error = np.abs(ours - gain * theirs - offset).sum(axis=1)
        good = error <= np.quantile(error, TRUSTED)
        ours, theirs = ours.compress(good, axis=0), theirs.compress(good, axis=0)
    change = own - np.atleast_3d(cv2.transform(other, np.column_stack([np.diag(gain), offset])))
    terms, left = _terms(theirs).astype(np.float64), ours - gain * theirs - offset
    curve = np.linalg.solve(terms.T @ terms + 1e-5 * len(terms) * np.eye(terms.shape[1]), terms.T @ left)
    if np.abs(left - terms @ curve).mean() < CURVE_GAIN * np.abs(left).mean() - 0.05:
        change -= _terms(other) @ curve.astype(np.float32)
    # Colour is coded more coarsely than brightness, so it counts for less. Neither side's contrast sets the scale.
    return (luma(change) ** 2 + 0.25 * luma(change * change)) / float(gain.mean())


def _as_sharp(other: Floats, own: Floats, seeds: NDArray[np.intp]) -> Floats:
    """Soften or sharpen the counterpart until it has as much detail as the region, for the contrast that it has."""
    greys = luma(own), luma(other)
    detail = [np.abs(grey.take(seeds) - blurred(grey, 1.2).take(seeds)).mean() + 0.01 for grey in greys]
    contrast = [grey.take(seeds).std() + 5 for grey in greys]
    lack = float(np.clip(detail[0] / detail[1] * contrast[1] / contrast[0] - 1, -0.5, 0.5))
    return other + lack * (other - blurred(other, 1.2)) if abs(lack) > SOFTER else other


def _terms(colours: Floats) -> Floats:
    unit = colours / 128 - 1
    return np.concatenate([np.ones_like(unit[..., :1]), unit, unit * unit, unit * unit * unit], axis=-1)


def explained(coding_error: float, energy: Floats) -> Floats:
    """The squared difference between true copies: from rounding, compression, and interpolation of their detail."""
    return 0.3**2 + coding_error**2 + 0.08**2 * energy
