"""Which redacted photos a picture is related to, and which parts of it are shown to be something else of theirs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import TURNS, upright
from grainscope.photo import registration
from grainscope.photo.registration import MIRRORED, Floats, Keypoints, Points, Transform
from grainscope.versions.alignment import MIN_SCENE_MATCHES, Overlay, align
from grainscope.versions.picture import Box, Picture
from grainscope.versions.tone import match_tones

SIDES = 320, 1100
"""Of squares with the areas at which keypoints are sought. The first serves a thumbnail, the second a close-up."""
CELL, MOST_IN_A_CELL = 80, 30
"""Keypoints are kept from every cell of this side, or a page's letters would crowd out a small photo on it."""
MOST_KEYPOINTS = 30_000
MOST_ENLARGED = 4
NEIGHBOURS = 8
NEAR, NEARER = 0.03, 0.4
"""Squared distances. Two descriptors match if they are this near, or this share as far as the last neighbour."""
MIN_MATCHES = 8
"""Distinct places that agree on one placement."""
MOST_PLACEMENTS = 6
COMPARED_PIXELS = 1_000_000
MOST_DIFFERENCE, MOST_UNEXPLAINED = 7.0, 0.25
"""Two pictures agree within these 8-bit levels, and this share of the local variance, which compression disturbs."""
WINDOW, REACH = 7, 12
"""Pixels of the coarser picture: over which a difference is measured, and how far around it nothing counts as shown."""


@dataclass(frozen=True)
class Matches:
    """Pairs of places that look alike: in a redacted photo, and in the picture that was looked up."""

    start: Points
    end: Points
    mirrored: NDArray[np.bool_]
    tolerance: float

    def among(self, kept: NDArray[np.bool_]) -> "Matches":
        return Matches(self.start[kept], self.end[kept], self.mirrored[kept], self.tolerance)

    def starting_in(self, box: Box) -> "Matches":
        offsets = self.start - box[:2]
        return self.among(np.asarray(((offsets >= 0) & (offsets < box[2:])).all(axis=1)))

    def placements(self) -> list[Transform]:
        """Each place at which the photo, or a part of it, lies in the picture."""
        return [each for mirrored in (False, True) for each in self._placements(mirrored)]

    def same_scene(self) -> bool:
        """Whether they agree as in two views of one scene."""
        start, end = self.start[~self.mirrored], self.end[~self.mirrored]
        if len(start) < MIN_SCENE_MATCHES:
            return False
        agreeing = cv2.findHomography(start, end, cv2.USAC_FAST, 3 * self.tolerance, maxIters=1000)[1]
        return agreeing is not None and self._distinct(start, end, agreeing.ravel() > 0) >= MIN_SCENE_MATCHES

    def _placements(self, mirrored: bool) -> Iterator[Transform]:
        start, end = self.start[self.mirrored == mirrored], self.end[self.mirrored == mirrored]
        for _ in range(MOST_PLACEMENTS):
            transform, agreeing = registration.consensus(start, end, self.tolerance, mirrored=mirrored)
            if not agreeing.any():
                return
            if self._distinct(start, end, agreeing) >= MIN_MATCHES:
                yield transform
            rest = np.linalg.norm(registration.mapped(transform, start) - end, axis=1) > 3 * self.tolerance
            start, end = start[rest], end[rest]

    def _distinct(self, start: Points, end: Points, kept: NDArray[np.bool_]) -> int:
        """One corner gives several keypoints, and one letter matches all its repeats."""
        return min(len(np.unique((each[kept] / self.tolerance).round(), axis=0)) for each in (start, end))


class Index:
    """Search trees over the keypoints of many photos. A look-up costs about the same however many there are."""

    def __init__(self, photos: Sequence[Keypoints]) -> None:
        self._places = np.concatenate([each.places for each in photos])
        self._owners = np.repeat(np.arange(len(photos)), [len(each.places) for each in photos])
        self._vectors = np.concatenate([each.unit_descriptors() for each in photos])
        cv2.setRNGSeed(0)
        enough = len(self._vectors) > NEIGHBOURS
        self._trees = cv2.flann_Index(self._vectors, {"algorithm": 1, "trees": 2}) if enough else None

    def matches(self, picture: Keypoints) -> dict[int, Matches]:
        """By the photo's position in the list; the one with the most comes first."""
        if self._trees is None or not len(picture.places):
            return {}
        wanted = picture.unit_descriptors()
        both = np.vstack([wanted, wanted[:, MIRRORED]])
        nearest, distances = self._trees.knnSearch(both, NEIGHBOURS, params={"checks": 64})
        rows, columns = np.nonzero(distances < np.maximum(NEAR, NEARER * distances[:, -1:]))
        found, tolerance = nearest[rows, columns], registration.MATCH_TOLERANCE * picture.step
        every = Matches(self._places[found], picture.places[rows % len(wanted)], rows >= len(wanted), tolerance)
        owners, counts = np.unique(self._owners[found], return_counts=True)
        likely = [int(owners[at]) for at in np.argsort(-counts, kind="stable") if counts[at] >= MIN_MATCHES]
        return {owner: every.among(self._owners[found] == owner) for owner in likely}


def keypoints(grey: NDArray[np.uint8], sides: Sequence[int] = SIDES) -> Keypoints:
    """Of all of a picture, bars too. A small one is enlarged for the first search."""
    found = []
    for number, side in enumerate(sides):
        factor = min(side / np.sqrt(grey.size), 1 if number else MOST_ENLARGED)
        resized = registration.shrunk(grey, factor) if factor <= 1 else cv2.resize(grey, None, fx=factor, fy=factor)
        every = registration.find_keypoints(resized, (grey.shape[0], grey.shape[1]), MOST_KEYPOINTS)
        cells = every.places // (CELL * every.step) @ (1, 1 << 16)
        order = np.argsort(cells, kind="stable")
        kept = order[np.arange(len(order)) - np.searchsorted(cells[order], cells[order]) < MOST_IN_A_CELL]
        found.append(Keypoints(every.places[kept], every.descriptors[kept], every.step))
    return joined(found)


def joined(parts: Sequence[Keypoints]) -> Keypoints:
    places, descriptors = [each.places for each in parts], [each.descriptors for each in parts]
    return Keypoints(np.concatenate(places), np.concatenate(descriptors), max(1.0, min(each.step for each in parts)))


def turned_icons(picture: Picture) -> Floats:
    """A row of length 1 for each of the eight turns. The product of two rows is their pictures' correlation."""
    left, top, width, height = picture.content
    icon = cv2.resize(picture.grey[top : top + height, left : left + width], (16, 16), interpolation=cv2.INTER_AREA)
    rows = np.array([upright(icon, turn).ravel() for turn in TURNS], np.float32) - icon.mean(dtype=np.float32)
    return rows / (np.linalg.norm(rows[0]) + 1e-3)


def explained(photo: Picture, picture: Picture, guess: Transform) -> tuple[Transform, NDArray[np.bool_]]:
    """The guess made exact, and where the picture shows what the photo does under it."""
    if (overlay := align(photo, picture, guess, COMPARED_PIXELS)) is None:
        return guess, np.zeros(picture.shape, np.bool_)
    same = _agreeing(overlay).view(np.uint8)
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return overlay.transform, cv2.warpAffine(same, overlay.frame[:2], picture.shape[::-1], flags=flags) > 0


def _agreeing(overlay: Overlay) -> NDArray[np.bool_]:
    """Tones that were fitted the other way would lose what only the picture has, such as colour."""
    if not overlay.agreeing.any() or (matched := match_tones(overlay, overlay.agreeing)).reversed:
        return np.zeros_like(overlay.shared)
    one, other = (cv2.GaussianBlur(each, (0, 0), 1) for each in (matched.reference, matched.questioned))
    window = WINDOW, WINDOW
    variance = cv2.blur(one * one, window) - cv2.blur(one, window) ** 2
    allowed = MOST_DIFFERENCE**2 + MOST_UNEXPLAINED * variance.mean(axis=2)
    apart = (cv2.blur((one - other) ** 2, window).mean(axis=2) > allowed) & overlay.shared
    # What lies between two differences may be the plain part of a thing that has moved.
    around = cv2.dilate(apart.view(np.uint8), np.ones((2 * REACH + 1, 2 * REACH + 1), np.uint8))
    same = (overlay.shared & (around == 0)).view(np.uint8)
    return cv2.morphologyEx(same, cv2.MORPH_OPEN, np.ones((4 * REACH + 1, 4 * REACH + 1), np.uint8)).view(np.bool_)
