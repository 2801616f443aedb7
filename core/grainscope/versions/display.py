"""What an examiner looks at: the reference in the questioned picture's frame, and the difference as a layer."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.photo import registration
from grainscope.photo.registration import Shape, Transform, inside
from grainscope.versions.alignment import box_corners, overlaid
from grainscope.versions.comparison import WORKING_PIXELS, Examined
from grainscope.versions.difference import find_difference
from grainscope.versions.geometry import Geometry
from grainscope.versions.picture import Picture
from grainscope.versions.result import Comparison
from grainscope.versions.tone import match_tones

DIFFERENCE = LayerSpec(
    "difference",
    "Difference",
    "How far the two pictures are apart, once aligned and matched in tone and sharpness. Copying alone leaves a few "
    "levels, most along edges.",
    "levels",
    (0.0, 40.0),
    "inferno",
)
ABSENT = 128
"""The grey where the reference shows nothing."""
CROPPED_TINT, CROPPED_COLOUR = 0.45, (0, 194, 209)


def aligned(reference: NDArray[np.uint8], transform: Transform, shape: Shape) -> NDArray[np.uint8]:
    """The reference with its own tones, moved into a frame of this shape."""
    moved = registration.warped(reference, transform, shape)
    moved[~inside(registration.mapped(transform, registration.corners(reference.shape)), shape)] = ABSENT
    return moved


def remeasured(found: Comparison, reference: Picture, questioned: Picture) -> Examined:
    """A stored comparison with its overlay and difference, made anew under its own transform."""
    overlay = None if found.transform is None else overlaid(reference, questioned, found.transform, WORKING_PIXELS)
    if overlay is None:
        return Examined(found)
    return Examined(found, overlay, find_difference(overlay, match_tones(overlay, overlay.agreeing)))


def difference_layer(examined: Examined) -> Layer | None:
    """Over the questioned picture. It has no value where only one of the two shows anything."""
    overlay, difference = examined.overlay, examined.difference
    if overlay is None or difference is None:
        return None
    cell = max(1, math.floor(1.01 / registration.zoom(overlay.frame)))
    rows, columns = (math.ceil(side / cell) for side in examined.comparison.questioned.shape)
    onto = overlay.frame @ registration.scaling((rows, columns), (rows * cell, columns * cell))
    levels = np.where(overlay.shared, difference.levels, np.float32(np.nan))
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return Layer(
        DIFFERENCE, BlockMap(cv2.warpAffine(levels, onto[:2], (columns, rows), flags=flags, borderValue=np.nan), cell)
    )


def is_cropped(found: Comparison) -> bool:
    """Whether the questioned picture is a version that lacks a part of the reference."""
    if found.transform is None or not found.ground.is_version:
        return False
    return bool(Geometry.of(found.transform, found.reference, found.questioned).cropped)


def with_crop_tinted(small: NDArray[np.uint8], found: Comparison) -> NDArray[np.uint8]:
    """A reduced copy of the reference, tinted where the questioned picture shows nothing of it."""
    assert found.transform is not None
    back = registration.scaling(found.reference.shape, small.shape) @ np.linalg.inv(found.transform)
    kept = inside(registration.mapped(back, box_corners(found.questioned.content)), small.shape[:2])
    tinted = (small * (1 - CROPPED_TINT) + np.multiply(CROPPED_COLOUR, CROPPED_TINT)).astype(np.uint8)
    return np.where(kept[..., None], small, tinted)
