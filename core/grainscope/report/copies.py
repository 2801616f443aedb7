"""Where else an area of a photo can be seen: in a copy within the photo, or in another picture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from grainscope.case import Box
from grainscope.photo import Photo, registration
from grainscope.photo.registration import Shape, Transform
from grainscope.versions.alignment import SEARCHES, place
from grainscope.versions.picture import Picture

SEARCH_SIDE = 1600
MIN_LIKENESS = 0.85
"""The correlation of fine detail at which two areas show the same thing. A feathered, re-saved copy reaches it."""
MIN_DETAIL, MOST_DETAIL = 0.8, 3.0
"""8-bit levels. An area with less would match any wall; and one strong edge, unless clipped, any skyline."""
MAX_LOOKALIKES = 8
MARGIN = 3
"""Pixels of the coarser of two pictures, over which resizing and compression spread an edge."""
SCENE_MARGIN = 0.25
"""Of an area's size, in another exposure: what it hides may have moved."""


@dataclass(frozen=True)
class Reduced:
    """Enough of a photo to find places in it."""

    picture: Picture
    shape: Shape
    """Of the upright photo."""

    @classmethod
    def of(cls, photo: Photo) -> Self:
        whole = Picture.of(photo)
        return cls(Picture(registration.shrunk(whole.pixels, SEARCH_SIDE / max(whole.shape))), whole.shape)

    @property
    def reduction(self) -> Transform:
        return registration.scaling(self.shape, self.picture.shape)


def in_linked_regions(boxes: Sequence[Box], pairs: Iterable[tuple[Box, Box]]) -> list[Box]:
    """The other region of each pair that the boxes touch, then those that it touches, and so on.

    The whole region goes, since the copy may be turned or mirrored; and its surroundings as far as the box stands out
    from its own region, since a copy is often larger than its outline.
    """
    hidden, pending = list(boxes), list(pairs)
    for box in hidden:
        for pair in list(pending):
            touched = [(side, other) for side, other in (pair, pair[::-1]) if intersection(box, side)]
            for side, other in touched:
                beyond = np.concatenate([np.subtract(side[:2], box[:2]), _far(box) - _far(side)]).max()
                margin = np.clip(beyond, 0, max(side[2:])) * max(other[2:]) / max(side[2:])
                hidden.append(_grown(other, margin + MARGIN))
            if touched:
                pending.remove(pair)
    return hidden[len(boxes) :]


def lookalikes(photo: Reduced, boxes: Sequence[Box]) -> list[Box]:
    """Plain and mirrored copies of the areas, which may be too small for any test to have reported."""
    grey = photo.picture.grey.astype(np.float32)
    detail = (cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 2)).clip(-MOST_DETAIL, MOST_DETAIL)
    found = []
    for box in boxes:
        left, top, width, height = within(_moved(box, photo.reduction), photo.picture.shape) or (0, 0, 0, 0)
        rim = min(width, height) // 8  # An area is drawn with some room, which a copy of its content lacks.
        area = detail[top + rim : top + height - rim, left + rim : left + width - rim]
        if min(area.shape) < 5 or area.std() < MIN_DETAIL:
            continue
        likeness = np.maximum(
            *(cv2.matchTemplate(detail, each, cv2.TM_CCOEFF_NORMED) for each in (area, area[:, ::-1]))
        )
        x, y = left + rim, top + rim
        for _ in range(MAX_LOOKALIKES):
            likeness[max(0, y - height // 2) : y + height // 2, max(0, x - width // 2) : x + width // 2] = 0
            _, best, _, (x, y) = cv2.minMaxLoc(likeness)
            if best < MIN_LIKENESS:
                break
            found.append(_moved(_grown((x - rim, y - rim, width, height), MARGIN), np.linalg.inv(photo.reduction)))
    return found


def in_other_picture(source: Reduced, boxes: Sequence[Box], target: Reduced) -> list[Box] | None:
    """The same areas in a version of the picture, or in another exposure of the scene; None for any other picture."""
    placement = place(source.picture, target.picture)
    transform, room = placement.transform, 0.0
    if transform is None and placement.same_scene:
        transform, room = _perspective(source.picture, target.picture), SCENE_MARGIN
    if transform is None:
        return None
    reduced = (_grown(_moved(_grown(box, room * max(box[2:])), source.reduction), MARGIN) for box in boxes)
    return [_moved(_grown(_moved(box, transform), MARGIN), np.linalg.inv(target.reduction)) for box in reduced]


def within(box: Box, shape: Shape) -> Box | None:
    return intersection(box, (0, 0, shape[1], shape[0]))


def intersection(one: Box, other: Box) -> Box | None:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = np.minimum(_far(one), _far(other)).tolist()
    return (left, top, right - left, bottom - top) if right > left and bottom > top else None


def _far(box: Box) -> registration.Points:
    return np.add(box[:2], box[2:])


def _grown(box: Box, margin: float) -> Box:
    by = int(np.ceil(margin))
    return box[0] - by, box[1] - by, box[2] + 2 * by, box[3] + 2 * by


def _moved(box: Box, transform: Transform) -> Box:
    corners = cv2.perspectiveTransform((registration.corners((box[3], box[2])) + box[:2])[None], transform)[0] + 0.5
    left, top = np.floor(corners.min(axis=0)).astype(int).tolist()
    right, bottom = np.ceil(corners.max(axis=0)).astype(int).tolist()
    return left, top, right - left, bottom - top


def _perspective(source: Picture, target: Picture) -> Transform | None:
    start, end = registration.matches(source.keypoints(*SEARCHES[0]), target.keypoints(*SEARCHES[0]), mirrored=False)
    return cv2.findHomography(start, end, cv2.USAC_FAST, max(target.shape) / 200)[0] if len(start) >= 4 else None
