"""How far a repeat reaches, pixel by pixel."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from grainscope.detectors.clone.alignment import Patches, descend, spread
from grainscope.detectors.clone.overlay import Box, Mask, Overlay, box_around, depth, narrowed, widened, window_on
from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred, mapped
from grainscope.detectors.clone.tone import explained, tone_difference
from grainscope.runtime.work import Progress

SURELY_ALIKE = 0.93  # correlation of detail that puts a pixel inside whatever its tone
MISFIT = 7.0  # squared difference, over that usual inside, which puts a pixel outside
RESHADED = 2.5  # times the explained difference: a healing brush reshades a copy, and only its detail can outline it
FEATHER = 4  # pixels by which a blended edge may reach beyond the part that is purely copy
MOST_OVERLAP = 0.15  # a copy hides what it lands on, so it cannot also agree with it
HOPELESS = 0.7  # correlation; with tones that differ too, refining such a match would be wasted time
BLANK, BLANK_REACH = 1e-4, 6  # energy of detail, and pixels; blank areas agree whatever their past
ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Repeat:
    """A region of an overlay in which both sides show the same."""

    overlay: Overlay
    region: Mask
    difference: Floats
    """Squared, in 8-bit levels, with any change of tone taken out."""
    reshaded: bool
    """Whether the shading differs in a way that no change of tone explains."""

    def counterpart(self) -> Mask:
        """As much of the other region as lies within the overlay."""
        across = np.linalg.inv(self.overlay.to_photo) @ self.overlay.transform @ self.overlay.to_photo
        return cv2.warpPerspective(self.region.view(np.uint8), across, self.region.shape[::-1]) > 0

    @cached_property
    def overlap(self) -> float:
        """The share of the region that its counterpart covers."""
        return float(self.counterpart()[self.region].mean())

    def outlined(self) -> Mask:
        """The region with its share of a blended edge. Agreement ends where the blend begins: go on to its middle."""
        if self.reshaded:
            return (blurred(self.region, 2.0) > 0.5) & self.overlay.valid
        near, outlined = window_on(self.region, 5 * FEATHER), np.zeros_like(self.region)
        region, size, valid = self.region[near], np.sqrt(self.difference[near]), self.overlay.valid[near]
        away = depth(~region)
        outside = (away > FEATHER) & (away <= 2 * FEATHER) & valid
        half = 0.5 * blurred(size * outside, FEATHER) / (blurred(outside, FEATHER) + 1e-6)
        outlined[near] = (blurred(region | ((away <= FEATHER) & (size < half)), 2.0) > 0.5) & valid
        return outlined


def trace(scene: Scene, transform: Points, points: Points, progress: Progress) -> Repeat | None:
    """Grow the region from matched points, aligning it anew and widening the view while it reaches further."""
    seeds, reach, step = points, points, max(scene.step, 1)
    # Blank areas agree with each other without end, so the view does not follow them far from the matches.
    leash = 60 * step + np.ptp(points, axis=0).max()
    for attempt in range(ROUNDS):
        margin = 24 * step + 0.15 * (attempt + 1) * np.ptp(reach, axis=0).max()
        view = box_around(reach, margin, scene.shape)
        overlay = Overlay.of(scene, transform, view)
        progress((attempt + 0.5) / ROUNDS)
        repeat = _repeat(overlay, seeds, scene.coding_error / overlay.step)
        progress((attempt + 1) / ROUNDS)
        if repeat is None or repeat.overlap > MOST_OVERLAP:
            break
        core = narrowed(repeat.region, 6) & (overlay.correlation > 0.5)
        if not core.any() or (attempt and repeat.reshaded and overlay.correlation[repeat.region].mean() < HOPELESS):
            break
        inside = overlay.points_in(core)
        further = spread(inside, 64)
        transform, seeds = descend(Patches(scene.grey, further.round()), transform)[0], np.vstack([points, further])
        moved = np.abs(mapped(transform, inside) - mapped(overlay.transform, inside)).max() / overlay.step
        reach = np.clip(overlay.points_in(repeat.region), points.min(axis=0) - leash, points.max(axis=0) + leash)
        if moved < (0.3 if attempt else 0.1) and _holds(view, box_around(reach, 16 * overlay.step, scene.shape)):
            break
    return repeat


def _holds(outer: Box, inner: Box) -> bool:
    return all(outer[axis] <= inner[axis] <= outer[axis] + outer[axis + 2] - inner[axis + 2] for axis in (0, 1))


def _repeat(overlay: Overlay, points: Points, coding_error: float) -> Repeat | None:
    seeds = overlay.near(points, 5 * overlay.step) & (overlay.correlation > 0.5)
    if np.count_nonzero(seeds) < 100:
        return None
    difference = tone_difference(overlay, seeds & (overlay.correlation >= np.median(overlay.correlation[seeds])))
    excess = difference[seeds] / explained(coding_error, overlay.energies[0][seeds])
    reshaded = bool(np.median(excess) > RESHADED**2)
    if reshaded:
        agrees = blurred(overlay.correlation, 3) > 0.55
    else:
        agrees = blurred(difference < MISFIT * _usual(overlay, difference, seeds), 1.5) > 0.6
        agrees |= narrowed(overlay.correlation > SURELY_ALIKE, 3)
    agrees &= overlay.valid & _own_side(overlay, points) & widened(overlay.energies[0] > BLANK, BLANK_REACH)
    region = _seeded(widened(narrowed(agrees, 3), 3), seeds)
    if not region.any():
        return None
    size = np.sqrt(np.count_nonzero(region))
    region = _filled(narrowed(widened(region, 2 + size / 40), 2 + size / 40))
    region = _seeded(widened(narrowed(region, size / 30), size / 30 + 1) & region, seeds)
    region &= overlay.valid
    return Repeat(overlay, region, difference, reshaded) if region.any() else None


def _usual(overlay: Overlay, difference: Floats, seeds: Mask) -> Floats:
    """The difference to expect inside: a floor, and a share of the local contrast."""
    contrast = np.sqrt(np.minimum(*overlay.energies[:2]))
    seen, against = difference[seeds], contrast[seeds]
    low, high = np.quantile(against, [0.25, 0.75])
    calm, busy = np.median(seen[against <= low]), np.median(seen[against >= high])
    slope = max(busy - calm, 0) / (np.median(against[against >= high]) - np.median(against[against <= low]) + 0.1)
    floor = max(calm - slope * low, calm / 2, 0.03)
    return min(floor, 1.5) + min(slope, 1.5) * contrast + 0.02 * contrast**2


def _own_side(overlay: Overlay, points: Points) -> Mask:
    """Under a mirror or a half turn both regions agree with their counterparts: keep to the first one's side."""
    centre = np.median(points, axis=0)
    there = mapped(overlay.transform, centre)
    rows, columns = overlay.valid.shape
    if not overlay.is_own_inverse:
        return np.ones((rows, columns), np.bool_)
    middle = mapped(np.linalg.inv(overlay.to_photo), (centre + there) / 2)
    across, down = centre - there
    return (np.arange(columns) - middle[0]) * across > ((middle[1] - np.arange(rows)) * down)[:, None]


def _seeded(mask: Mask, seeds: Mask) -> Mask:
    """The parts of a mask that hold a fair share of the seeds."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    held = np.bincount(labels[seeds & mask], minlength=count)
    return (held > 0.1 * held.max()).take(labels)


def _filled(mask: Mask) -> Mask:
    rings, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), rings, -1, 1, cv2.FILLED) > 0
