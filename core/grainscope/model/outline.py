"""The shape of a region, as polygons through the centres of its border pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import upright_points


@dataclass(frozen=True, eq=False)
class Outline:
    rings: tuple[NDArray[np.int32], ...]
    """Each is (n, 2), x then y. A ring inside another is a hole."""

    @classmethod
    def of(cls, mask: NDArray[Any], top: int = 0, left: int = 0) -> Self:
        """Trace a mask that is not empty and whose first pixel lies at (`top`, `left`) in the photo."""
        rings, _ = cv2.findContours(
            (mask > 0).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(int(left), int(top))
        )
        return cls(tuple(ring.reshape(-1, 2) for ring in rings))

    @classmethod
    def union(cls, outlines: Sequence[Self]) -> Self:
        box = cls(tuple(ring for outline in outlines for ring in outline.rings)).box
        return cls.of(np.logical_or.reduce([outline.mask_in(box) for outline in outlines]), box[1], box[0])

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width, height."""
        left, top, width, height = cv2.boundingRect(np.concatenate(self.rings))
        return left, top, width, height

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask_in(self.box)))

    def mask_in(self, box: tuple[int, int, int, int]) -> NDArray[np.bool_]:
        """The region's pixels within a box (left, top, width, height) of the photo."""
        canvas = np.zeros((box[3], box[2]), np.uint8)
        cv2.fillPoly(canvas, list(self.rings), 1, offset=(-box[0], -box[1]))
        return canvas.view(np.bool_)

    def cells(self, cell: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns of the squares of this side, counted from the photo's corner, whose centres lie inside."""
        left, top, _, _ = self.box
        down, across = (cell // 2 - top) % cell, (cell // 2 - left) % cell
        rows, columns = np.nonzero(self.mask_in(self.box)[down::cell, across::cell])
        return rows + (top + down) // cell, columns + (left + across) // cell

    def paint(self, canvas: NDArray[np.uint8], value: int = 255) -> None:
        """Fill the region in a picture of the photo's size."""
        cv2.fillPoly(canvas, list(self.rings), value)

    def overlap(self, other: "Outline") -> int:
        """How many pixels both regions have."""
        left, top = (max(self.box[axis], other.box[axis]) for axis in (0, 1))
        right, bottom = (min(each.box[axis] + each.box[axis + 2] for each in (self, other)) for axis in (0, 1))
        shared = left, top, right - left, bottom - top
        return int(np.count_nonzero(self.mask_in(shared) & other.mask_in(shared))) if min(shared[2:]) > 0 else 0

    def upright(self, shape: tuple[int, int], orientation: int) -> "Outline":
        return Outline(tuple(upright_points(ring, shape, orientation) for ring in self.rings))

    def to_json(self) -> list[Any]:
        return [ring.tolist() for ring in self.rings]

    @classmethod
    def from_json(cls, rings: list[Any]) -> Self:
        return cls(tuple(np.array(ring, np.int32) for ring in rings))
