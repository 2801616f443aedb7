"""One part of the photo with its counterpart laid over it."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred, mapped, sampling

Mask = NDArray[np.bool_]
Box = tuple[int, int, int, int]
"""Left, top, width, height."""

MOST_PIXELS = 1_500_000  # a larger part is reduced, which bounds time and memory
LONGEST_SIDE = 30_000  # OpenCV warps nothing over 32,767 pixels a side
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
ROUNDING = 0.002  # the energy that rounding to 8 bits leaves in `detail`
SMALL_DISC = 10  # radius up to which dilating is quicker than measuring distances
WINDOW = 2.0  # sigma of the window in which detail is compared


@dataclass(frozen=True, eq=False)
class Overlay:
    own: Floats
    """(rows, columns, channels), in 8-bit levels."""
    other: Floats
    valid: Mask
    """Where the photo shows both."""
    to_photo: Points
    transform: Points

    @classmethod
    def of(cls, scene: Scene, transform: Points, box: Box) -> Self:
        left, top, width, height = box
        corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) + np.array([left, top])
        far = box_around(mapped(transform, corners), 24, scene.shape)
        pixels, side = max(width * height, far[2] * far[3] / 3), max(width, height, *far[2:])
        step = math.ceil(max(math.sqrt(pixels / MOST_PIXELS), side / LONGEST_SIDE))
        own, to_photo = scene.colours(box, step), sampling(step, left, top)
        across = np.linalg.inv(sampling(step, *far[:2])) @ transform @ to_photo
        size, flags = own.shape[1::-1], cv2.WARP_INVERSE_MAP
        source = scene.colours(far, step)
        other = cv2.warpPerspective(source, across, size, None, flags | cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        valid = cv2.warpPerspective(scene.shown(far, step), across, size, None, flags) & scene.shown(box, step)
        return cls(own, np.atleast_3d(other), valid > 0, to_photo, transform)

    @property
    def step(self) -> int:
        return int(self.to_photo[0, 0])

    @cached_property
    def greys(self) -> tuple[Floats, Floats]:
        return luma(self.own), luma(self.other)

    @cached_property
    def energies(self) -> tuple[Floats, Floats, Floats]:
        """The local mean square of each side's fine detail, and their mean product."""
        own, other = (detail(grey) for grey in self.greys)
        return blurred(own * own, WINDOW), blurred(other * other, WINDOW), blurred(own * other, WINDOW)

    @cached_property
    def correlation(self) -> Floats:
        own, other, both = self.energies
        return both / np.sqrt((own + ROUNDING) * (other + ROUNDING)) * self.valid

    @property
    def is_own_inverse(self) -> bool:
        """A mirror or a half turn also takes the counterpart back to where it came from."""
        here = mapped(self.to_photo, np.array(self.valid.shape[::-1]) / 2)
        there = mapped(self.transform, here)
        corners = here + np.array([[0, 0], [100, 0], [0, 100]])
        astray = np.linalg.norm(mapped(self.transform @ self.transform, corners) - corners, axis=1).max()
        return bool(astray < 20 + 0.2 * np.linalg.norm(there - here))

    def points_in(self, mask: Mask) -> Points:
        """The photo's coordinates of at most a few thousand pixels of a mask that is not empty."""
        places = np.flatnonzero(mask)
        rows, columns = np.divmod(places[:: len(places) // 3000 + 1], mask.shape[1])
        return mapped(self.to_photo, np.column_stack([columns, rows]))

    def near(self, points: Points, radius: float) -> Mask:
        """The surroundings of some points of the photo."""
        marks = np.zeros(self.valid.shape, np.uint8)
        for x, y in mapped(np.linalg.inv(self.to_photo), points).round().astype(int).tolist():
            cv2.circle(marks, (x, y), math.ceil(radius / self.step), 1, cv2.FILLED)
        return marks > 0


def luma(colours: Floats) -> Floats:
    return cv2.transform(colours, LUMA[None]) if colours.shape[2] == 3 else colours[..., 0]


def detail(grey: Floats) -> Floats:
    """The finest band that survives interpolation and a messenger's JPEG."""
    return blurred(grey, 0.8) - blurred(grey, 1.5)


def box_around(points: Points, margin: float, shape: tuple[int, int]) -> Box:
    """The points' box with a margin, kept within the photo, and never smaller than the margin."""
    size = np.array(shape[::-1])
    start = np.clip(points.min(axis=0) - margin, 0, np.maximum(size - margin, 0)).astype(int)
    stop = np.clip(points.max(axis=0) + margin + 1, np.minimum(margin, size), size).astype(int)
    return int(start[0]), int(start[1]), int(stop[0] - start[0]), int(stop[1] - start[1])


def depth(mask: Mask) -> Floats:
    """Each pixel's distance from the nearest one outside the mask."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def window_on(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The rows and columns of a mask's box, with a margin."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]


def widened(mask: Mask, radius: float) -> Mask:
    wide, window = np.zeros(mask.shape, np.bool_), window_on(mask, int(radius) + 1)
    wide[window] = _within(mask[window], radius)
    return wide


def narrowed(mask: Mask, radius: float) -> Mask:
    narrow, window = np.zeros(mask.shape, np.bool_), window_on(mask, 1)
    narrow[window] = ~_within(~mask[window], radius)
    return narrow


def _within(mask: Mask, radius: float) -> Mask:
    if radius > SMALL_DISC:
        return depth(~mask) <= radius
    return cv2.dilate(mask.view(np.uint8), (_distances(int(radius)) <= radius).view(np.uint8)).view(np.bool_)


@cache
def _distances(reach: int) -> Floats:
    """From the middle of a square, as `depth` measures them."""
    return depth(np.pad([[False]], reach, constant_values=True))
