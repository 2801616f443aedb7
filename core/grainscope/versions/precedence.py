"""Signs of which of two versions is nearer the source. Copying loses things, and seldom adds them."""

from collections.abc import Iterator
from math import prod

import cv2
import numpy as np

from grainscope.model.analysis import Analysis
from grainscope.photo import Photo
from grainscope.photo.registration import shrunk
from grainscope.versions.geometry import Geometry, moved
from grainscope.versions.picture import Picture, metadata_of
from grainscope.versions.result import Comparison, Sign

MIN_ZOOM = 1.08
MIN_DETAIL = 0.4
"""The detail that only the larger picture can hold, over that of the next octave. An enlargement has less."""
MIN_CONTENT = 0.9
"""Of the picture. Narrower bars may be a camera's own caption."""
GREY = 0.8
"""A saturation that compression leaves in a grey picture."""
MIN_STEPS, MIN_STEP_SHARE = 4, 0.75
"""Of the quantisation steps that could be told, those that must be the other file's."""
MIN_OVERLAP = 0.25
"""Of a finding that must lie on a difference."""


def picture_signs(found: Comparison, reference: Picture, questioned: Picture) -> Iterator[Sign]:
    assert found.transform is not None
    geometry = Geometry.of(found.transform, found.reference, found.questioned)
    yield from _sign(
        "detail",
        geometry.scale < 1 / MIN_ZOOM and _has_detail(reference, geometry.scale),
        geometry.scale > MIN_ZOOM and _has_detail(questioned, 1 / geometry.scale),
    )
    yield from _sign("extent", bool(geometry.cropped), bool(geometry.extended))
    yield from _sign(
        "bars", *(prod(each.content[2:]) > MIN_CONTENT * prod(each.shape) for each in (reference, questioned))
    )
    if found.looks:
        least, most = sorted(each.saturation for each in found.looks)
        if least < GREY < most / 3:
            yield from _sign("colour", *(each.saturation == most for each in found.looks))


def file_signs(found: Comparison, reference: Photo, questioned: Photo) -> Iterator[Sign]:
    records = [each.shared(metadata_of) for each in (reference, questioned)]
    cameras = list(_sign("camera", *(bool(each.make or each.model) for each in records)))
    yield from cameras
    if all(each.taken and each.modified for each in records):
        yield from _sign("saved", *(each.taken[:19] == each.modified[:19] for each in records))
    # The history is slow to read, and resizing erases it: it is asked only where nothing else tells.
    if not cameras and not found.signs and reference.jpeg and questioned.jpeg and reference.data != questioned.data:
        yield from _sign("compression", _went_through(questioned, reference), _went_through(reference, questioned))


def trace_signs(found: Comparison, reference: Analysis, questioned: Analysis) -> Iterator[Sign]:
    """The side whose own traces break where the two differ is the one that was altered there."""
    if (
        found.transform is None
        or not found.ground.is_version
        or not all(each.width for each in (reference, questioned))
    ):
        return
    broken = []
    for analysis, transform in (reference, found.transform), (questioned, np.eye(3)):
        flagged = (outline for each in analysis.findings for outline in (each.outline, each.linked) if outline)
        outlines = (moved(each, transform, found.questioned.shape) for each in flagged)
        broken.append(
            any(
                each and each.overlap(region.outline) > MIN_OVERLAP * each.area
                for each in outlines
                for region in found.regions
            )
        )
    yield from _sign("traces", *(not each for each in broken))


def _sign(key: str, *has: bool) -> Iterator[Sign]:
    """A sign for the side that has something, if the other has not."""
    if has[0] != has[1]:
        yield Sign(key, "reference" if has[0] else "questioned")


def _went_through(later: Photo, earlier: Photo) -> bool:
    """Whether one bears the steps of the other's compression. That it bears just any says nothing: a source may too."""
    from grainscope.traces.jpeg.history import history

    assert earlier.jpeg is not None
    past, table = later.shared(history), earlier.jpeg.tables[0]
    steps = past.double.first if past.double else past.lattice.steps if past.lattice else np.zeros(64)
    told = steps > 1
    alike = max(np.count_nonzero(told & (steps == each.ravel())) for each in (table, table.T))
    return bool(alike >= max(MIN_STEPS, MIN_STEP_SHARE * told.sum()))


def _has_detail(picture: Picture, factor: float) -> bool:
    left, top, width, height = picture.content
    x, y = left + max(0, width // 2 - 384), top + max(0, height // 2 - 384)
    middle = picture.grey[y : y + min(height, 768), x : x + min(width, 768)].astype(np.float32)
    same, coarser = (
        cv2.resize(shrunk(middle, each), middle.shape[::-1], interpolation=cv2.INTER_LANCZOS4)
        for each in (factor, factor / 2)
    )
    return bool(cv2.norm(middle, same) > MIN_DETAIL * cv2.norm(same, coarser))
