"""From a scene to its repeated regions."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from grainscope.detectors.clone import innocent
from grainscope.detectors.clone.alignment import Patches, aligned, spread
from grainscope.detectors.clone.candidates import Candidate, find_candidates
from grainscope.detectors.clone.direction import direction_signs
from grainscope.detectors.clone.evidence import first_look, weigh
from grainscope.detectors.clone.extent import MOST_OVERLAP, Repeat, trace
from grainscope.detectors.clone.keypoints import find_keypoints
from grainscope.detectors.clone.matching import match
from grainscope.detectors.clone.moves import find_moves
from grainscope.detectors.clone.overlay import Mask, box_around
from grainscope.detectors.clone.scene import Points, Scene, mapped
from grainscope.model.outline import Outline
from grainscope.runtime.work import Progress, part

PATCHES = 32
MOST_WASTED = 3  # full comparisons that may come to nothing, which bounds the work on text, tiles and brickwork
ORDINARY = {"likenesses": 5.5, "overlap": MOST_OVERLAP, "touching": 0.3, "on_ground": 0.35, "pattern_matches": 0.35}
"""Beyond any of these a repeat is usually innocent. They steer the search and dim the layer; the score decides."""
MOST_LIKENESSES, ONE_REGION = 8, 0.25
"""With more likenesses, or more overlap, there are no two regions to outline, but only a pattern."""
FAINTER, SAME_AREA = 0.75, 1.1
LOOSER = 3
"""A pattern whose misfit is so many times a pair's does not explain that pair."""


class Laid(NamedTuple):
    """A candidate whose movement was refined on some of its points, and holds there."""

    candidate: Candidate
    transform: Points
    points: Points
    misfit: float


@dataclass(frozen=True, eq=False)
class Pair:
    """Two regions of the upright photo that show the same."""

    first: Outline
    second: Outline
    movement: Points
    """2x2: what a small step in the second region becomes in the first."""
    statistics: dict[str, float]

    @property
    def agreement(self) -> float:
        """0 to 1: a rough measure, which orders the work."""
        return self._agreement(self.statistics["difference"])

    @property
    def likeness(self) -> float:
        """The same for the layer, in which a copy that was shaded anew must show too."""
        return self._agreement(min(self.statistics["difference"], self.statistics["detail_difference"]))

    def _agreement(self, difference: float) -> float:
        ordinary = any(self.statistics.get(name, 0) > limit for name, limit in ORDINARY.items())
        return float(min(self.statistics["texture"], 1) / (1 + (difference / 1.6) ** 4) / (4 if ordinary else 1))


def find_pairs(scene: Scene, progress: Progress) -> list[Pair]:
    keypoints = find_keypoints(scene.overview)
    progress(0.25)
    candidates = find_candidates(match(keypoints, part(progress, 0.25, 0.45)), scene.step)
    candidates += find_moves(scene.grey, part(progress, 0.45, 0.6))
    slides = [each for each in candidates if each.slides]
    candidates = sorted((each for each in candidates if each not in slides), key=lambda each: -each.weight)
    found: list[tuple[Pair, Laid]] = []
    regular: list[Laid] = []
    wasted = 0.0
    for index, candidate in enumerate(candidates):
        step = part(progress, 0.6 + 0.4 * index / len(candidates), 0.6 + 0.4 * (index + 1) / len(candidates))
        step(0)
        if wasted >= MOST_WASTED:
            break
        if any(_joins(pair, candidate) > 0.5 for pair, own in found if _moves_alike(own.candidate, candidate)):
            continue
        if not (laid := _laid(scene, candidate)):
            continue
        likenesses = innocent.likenesses(scene, laid.transform, laid.points, MOST_LIKENESSES + 1)
        pair, known = None, {"matches": candidate.weight, "likenesses": likenesses}
        if likenesses <= MOST_LIKENESSES and (
            repeat := trace(scene, laid.transform, laid.candidate.points, part(step, 0, 0.8))
        ):
            known |= {"overlap": repeat.overlap, "touching": innocent.touching(repeat)}
            if repeat.overlap < ONE_REGION and (pair := _measured(scene, repeat, known, part(step, 0.8, 1))):
                found.append((pair, laid))
        if any(known.get(name, 0) > limit for name, limit in ORDINARY.items()):
            regular.append(laid)
        wasted += 0.5 if likenesses > MOST_LIKENESSES else pair is None or pair.agreement < 0.5
    beside = (each for each in slides if any(_joins(pair, each) for pair, _ in found))
    patterns = [laid for each in beside if (laid := _laid(scene, each))]
    return [
        _beside_patterns(pair, own, regular + [each for each in patterns if each.misfit < LOOSER * own.misfit + 0.01])
        for pair, own in found
    ]


def _laid(scene: Scene, candidate: Candidate) -> Laid | None:
    points = spread(candidate.points, PATCHES)
    transform = aligned(scene, candidate.transform, points, close=candidate.full_size)
    if transform is None or (misfit := first_look(scene, transform, points)) is None:
        return None
    # Of two regions of one size, the fainter comes first: laid over the other, its rounding would be magnified.
    own, other = (Patches(scene.grey, points).under(each).std() for each in (np.eye(3), transform))
    if other < FAINTER * own and abs(np.linalg.det(candidate.transform[:2, :2])) < SAME_AREA:
        back = np.linalg.inv(transform)
        candidate = replace(candidate, transform=back, points=mapped(transform, candidate.points))
        transform, points = back, mapped(transform, points)
    return Laid(candidate, transform, points, misfit)


def _beside_patterns(pair: Pair, own: Laid, regular: list[Laid]) -> Pair:
    """The ends of a pattern match each other like a copy and its source. The pattern's other matches give them away."""
    others = sum(other.candidate.weight * _joins(pair, other.candidate) for other in regular if other is not own)
    return replace(pair, statistics=pair.statistics | {"pattern_matches": others / own.candidate.weight})


def _moves_alike(one: Candidate, other: Candidate) -> bool:
    """Whether two candidates are parts of one movement, or of it and its reverse."""
    here = other.points.mean(axis=0)
    there = mapped(other.transform, here)
    astray = min(math.dist(mapped(one.transform, start), end) for start, end in ((here, there), (there, here)))
    return astray < 0.1 * math.dist(here, there)


def _joins(pair: Pair, candidate: Candidate) -> float:
    """The share of a candidate's matched keypoints that lie in either region of the pair."""
    ends = np.vstack([candidate.points, mapped(candidate.transform, candidate.points)])
    rings = pair.first.rings + pair.second.rings
    some = ends[:: len(ends) // 32 + 1].tolist()
    return float(np.mean([any(cv2.pointPolygonTest(ring, point, False) >= 0 for ring in rings) for point in some]))


def _measured(scene: Scene, repeat: Repeat, known: dict[str, float], progress: Progress) -> Pair | None:
    evidence = weigh(scene, repeat)
    progress(0.5)
    if not evidence:
        return None
    overlay, region = repeat.overlay, repeat.outlined()
    first, second = (_outline(scene, region, each @ overlay.to_photo) for each in (np.eye(3), overlay.transform))
    progress(1)
    if not first.rings or not second.rings:
        return None
    here = overlay.points_in(region).mean(axis=0)
    movement = (mapped(overlay.transform, here + np.eye(2)) - mapped(overlay.transform, here)).T
    # A camera sees two like objects from slightly different angles; a copy is moved, turned or scaled as a whole.
    small, large = np.linalg.svd(movement, compute_uv=False)[::-1]
    own = {
        "perspective": float(large / small - 1),
        "on_ground": innocent.on_ground(scene, repeat, evidence.texture if evidence.texture.any() else repeat.region),
        "caption": innocent.as_a_caption(first, overlay.transform, scene.shape),
    }
    signs = direction_signs(scene, overlay, region, reshaded=repeat.reshaded)
    return Pair(first, second, np.linalg.inv(movement), known | evidence.statistics | own | signs)


def _outline(scene: Scene, region: Mask, to_photo: Points) -> Outline:
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) + np.array([left, top]) - 0.5
    left, top, width, height = box_around(mapped(to_photo, corners), 2, scene.shape)
    to_box = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_photo
    return Outline.of(cv2.warpPerspective(region * np.uint8(255), to_box, (width, height)) > 127, top, left)
