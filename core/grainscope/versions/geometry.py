"""A comparison's transform in an editor's terms: size, turn, and what was cropped away."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from grainscope.model.outline import Outline
from grainscope.photo.registration import Transform, mapped, zoom
from grainscope.versions.alignment import box_corners
from grainscope.versions.result import Side

EDGES = ("left", "top", "right", "bottom")
MIN_CROP = 0.01
"""Of a side. Less is lost to rounding when a picture is resized."""


@dataclass(frozen=True)
class Geometry:
    """What was done to the reference to get the questioned picture: mirrored first, and then turned."""

    scale: float
    stretch: float
    """Its width's scale over its height's."""
    mirrored: bool
    degrees: float
    """Clockwise, from -180 to 180."""
    cropped: dict[str, float]
    """For each edge of the reference that the questioned picture lacks, the share of the side that is gone."""
    extended: dict[str, float]
    """The same for the questioned picture's edges that the reference lacks."""

    @classmethod
    def of(cls, transform: Transform, reference: Side, questioned: Side) -> Self:
        linear = transform[:2, :2]
        mirrored = bool(np.linalg.det(linear) < 0)
        across = linear[:, 0] * (-1 if mirrored else 1)
        return cls(
            zoom(transform),
            float(np.linalg.norm(linear[:, 0]) / np.linalg.norm(linear[:, 1])),
            mirrored,
            float(np.degrees(np.arctan2(across[1], across[0]))),
            _lacking(np.linalg.inv(transform), questioned, reference),
            _lacking(transform, reference, questioned),
        )


def _lacking(transform: Transform, part: Side, whole: Side) -> dict[str, float]:
    shares = (mapped(transform, box_corners(part.content)) + 0.5 - whole.content[:2]) / whole.content[2:]
    gone = *shares.min(axis=0), *(1 - shares.max(axis=0))
    least = max(MIN_CROP, 2 * max(1, zoom(transform)) / min(whole.content[2:]))
    return {edge: round(float(share), 3) for edge, share in zip(EDGES, gone, strict=True) if share >= least}


def moved(outline: Outline, transform: Transform, shape: tuple[int, int], margin: int = 0) -> Outline | None:
    """An outline in the other picture, of `shape`, widened by a margin; None if it falls outside."""
    rings = Outline(tuple(mapped(transform, ring).round().astype(np.int32) for ring in outline.rings))
    left, top, width, height = rings.box
    right, bottom = min(shape[1], left + width + margin), min(shape[0], top + height + margin)
    left, top = max(0, left - margin), max(0, top - margin)
    if right <= left or bottom <= top:
        return None
    mask = rings.mask_in((left, top, right - left, bottom - top)).view(np.uint8)
    mask = cv2.dilate(mask, np.ones((2 * margin + 1,) * 2, np.uint8))
    return Outline.of(mask, top, left) if mask.any() else None
