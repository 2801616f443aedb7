"""Where else an area of a photo can be seen: in a copy within the photo, or where the photo lies in another picture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.case import Box
from grainscope.photo import registration
from grainscope.photo.registration import Keypoints, Shape, Transform
from grainscope.report.related import Index, joined, keypoints
from grainscope.versions.alignment import MIN_CORRELATION, correlation
from grainscope.versions.picture import Picture

SEARCH_SIDE = 1600
MIN_LIKENESS = 0.85
"""The correlation of fine detail at which two areas show the same thing. A feathered, re-saved copy reaches it."""
MIN_DETAIL, MOST_DETAIL = 0.8, 3.0
"""8-bit levels. An area with less would match any wall; and one strong edge, unless clipped, any skyline."""
MAX_LOOKALIKES = 8
MARGIN = 3
"""Pixels of the coarser of two pictures, over which resizing and compression spread an edge."""
AREA_SIDE = 256
"""The side to which an area is brought to find its own keypoints."""
SURROUNDINGS = 0.5, 2, 8
"""Times an area's size: how much around it is matched. A small copy is known only by its surroundings."""
MIN_RECOGNISED, MIN_SIDE = 0.3, 20
"""The share of an area's detail that a copy has, since it may be cut off; and the fewest pixels to judge that by."""
CELLS = 96
"""Along a picture's longer side, when a mask is turned into boxes."""


@dataclass(frozen=True)
class Reduced:
    """Enough of a photo to find places in it."""

    picture: Picture
    shape: Shape
    """Of the upright photo."""

    @classmethod
    def of(cls, whole: Picture) -> Self:
        return cls(Picture(registration.shrunk(whole.pixels, SEARCH_SIDE / max(whole.shape))), whole.shape)

    @property
    def reduction(self) -> Transform:
        return registration.scaling(self.shape, self.picture.shape)

    def restored(self, box: Box) -> Box:
        """A box of the reduced picture, in the photo."""
        return _moved(box, np.linalg.inv(self.reduction))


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
            found.append(photo.restored(_grown((x - rim, y - rim, width, height), MARGIN)))
    return found


def keypoints_with_areas(whole: Picture, photo: Reduced, boxes: Sequence[Box]) -> Keypoints:
    """Those of the reduced photo, and more within each area, by which a close-up of it is known."""
    found = [keypoints(photo.picture.grey)]
    for box in boxes:
        left, top, width, height = within(_grown(box, max(box[2:]) / 4), whole.shape) or box
        area = keypoints(whole.grey[top : top + height, left : left + width], [AREA_SIDE])
        places = registration.mapped(photo.reduction @ registration.shift(left, top), area.places)
        found.append(Keypoints(places.astype(np.float32), area.descriptors, found[0].step))
    return joined(found)


def resized_copies(photo: Reduced, points: Keypoints, boxes: Sequence[Box]) -> list[Box]:
    """Copies of the areas at any size and angle, as in a collage or a chat that shows one photo twice."""
    if not (matches := Index([points]).matches(points).get(0)):
        return []
    matches = matches.among(np.linalg.norm(matches.start - matches.end, axis=1) > 4 * matches.tolerance)
    found = []
    for box, room in product(boxes, SURROUNDINGS):
        near = _moved(_grown(box, room * max(box[2:])), photo.reduction)
        placements = matches.starting_in(near).placements()
        found += [placed(photo, box, each, photo) for each in placements if shows(photo, box, each, photo)]
    return found


def placed(source: Reduced, box: Box, transform: Transform, target: Reduced) -> Box:
    """An area in a picture in which its photo lies. The transform is between the reduced pictures."""
    return target.restored(_grown(_moved(_grown(_moved(box, source.reduction), MARGIN), transform), MARGIN))


def shows(source: Reduced, box: Box, transform: Transform, target: Reduced) -> bool:
    """Whether the area can be recognised where the transform puts it."""
    factor, box = min(1.0, registration.zoom(transform)), _moved(box, source.reduction)
    if not (area := within(_grown(box, max(0, MIN_SIDE / factor - min(box[2:])) / 2), source.picture.shape)):
        return False
    left, top, width, height = area
    own = registration.shrunk(source.picture.grey[top : top + height, left : left + width], factor)
    onto = registration.scaling((height, width), own.shape) @ registration.shift(-left, -top) @ np.linalg.inv(transform)
    other = registration.warped(target.picture.grey, onto, (own.shape[0], own.shape[1]))
    alike = correlation(registration.texture(own), registration.texture(other)) > MIN_CORRELATION
    detail = np.abs(own - cv2.blur(own.astype(np.float32), (7, 7)))
    return bool(detail[alike].sum() > MIN_RECOGNISED * detail.sum())


def boxes_over(mask: NDArray[np.bool_]) -> list[Box]:
    """Boxes that cover a mask, along the rows of a coarse grid."""
    cell = -(-max(mask.shape) // CELLS)
    for axis in 0, 1:
        mask = np.logical_or.reduceat(mask, np.arange(0, mask.shape[axis], cell), axis)
    edges = np.argwhere(np.diff(mask, axis=1, prepend=False, append=False)).reshape(-1, 4).tolist()
    return [(start * cell, row * cell, (stop - start) * cell, cell) for row, start, _, stop in edges]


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
