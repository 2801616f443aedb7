"""Compare two pictures: are they one exposure, and where does their content differ?"""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.analysis import Analysis
from grainscope.model.outline import Outline
from grainscope.photo import Photo, UnreadablePhoto, read_photo, registration
from grainscope.photo.appearance import in_srgb
from grainscope.photo.registration import Transform, mapped, zoom
from grainscope.runtime.work import Progress, part, unwatched
from grainscope.versions import exposure
from grainscope.versions.alignment import SEARCHES, Overlay, align, box_corners, is_framed, place
from grainscope.versions.difference import Difference, find_difference
from grainscope.versions.picture import Picture
from grainscope.versions.precedence import file_signs, picture_signs, trace_signs
from grainscope.versions.result import Comparison, Ground, Region, Side
from grainscope.versions.tone import look, match_tones

WORKING_PIXELS = 2_000_000
"""Larger pictures are compared at this size. A difference must then span about four of its pixels each way."""
MIN_KEYPOINTS = 12
MOSTLY_CHANGED = 0.4
"""Of the overlap. Beyond it, what the two share may be no more than a logo, a screen's layout or a pasted part."""
MIN_KEPT = 0.06
"""Of the overlap that must then have the same texture."""
MAX_FLAT = 0.5
"""Of what is unchanged. More than this is perfectly flat in graphics only."""
SAME_FRAME = 0.8
"""The overlap over the union of the two frames."""
MIN_CUT_OUT_TRACKS, MIN_CUT_OUT_STILL, MIN_CUT_OUT_GRAIN = 20, 0.85, 0.6
MAX_CUT_OUT_ERROR = 0.13
"""Of its best patches. Two photos of one flat object give 0.16 or more."""


@dataclass(frozen=True, eq=False)
class Examined:
    """A comparison, with the pictures that it was read from, if the two could be aligned."""

    comparison: Comparison
    overlay: Overlay | None = None
    difference: Difference | None = None

    def with_traces(self, reference: Analysis, questioned: Analysis) -> "Examined":
        """Take the blind tests' findings into account, in telling which is nearer the source."""
        found = self.comparison
        return replace(self, comparison=found.with_signs(*trace_signs(found, reference, questioned)))


def compare_files(reference: Path | str, questioned: Path | str, progress: Progress = unwatched) -> Comparison:
    """A file that cannot be read gives the outcome `failed`."""
    try:
        first, second = read_pair(reference, questioned)
    except UnreadablePhoto as error:
        return failed(str(error))
    return compare(first, second, progress).comparison


def read_pair(reference: Path | str, questioned: Path | str) -> tuple[Photo, Photo]:
    """Raises `UnreadablePhoto`, with the file's name."""
    return _read(reference), _read(questioned)


def failed(problem: str) -> Comparison:
    return Comparison(Ground.UNREADABLE, Side(), Side(), problem=problem)


def compare(reference: Photo, questioned: Photo, progress: Progress = unwatched) -> Examined:
    first, second = reference.shared(Picture.of), questioned.shared(Picture.of)
    examined = compare_pictures(first, second, progress)
    found = replace(
        examined.comparison,
        reference=replace(examined.comparison.reference, sha256=reference.sha256),
        questioned=replace(examined.comparison.questioned, sha256=questioned.sha256),
    )
    if found.ground.is_version:
        found = found.with_signs(*picture_signs(found, first, second))
        found = found.with_signs(*file_signs(found, reference, questioned))
    return replace(examined, comparison=found)


def compare_pictures(
    reference: Picture,
    questioned: Picture,
    progress: Progress = unwatched,
    most_pixels: int = WORKING_PIXELS,
    searches: tuple[tuple[int, int], ...] = SEARCHES,
) -> Examined:
    """A transparent picture may have been copied onto any backdrop, so it is also tried without those parts."""
    pairs = [(reference, questioned)]
    if reference.unflattened or questioned.unflattened:
        pairs.append((reference.unflattened or reference, questioned.unflattened or questioned))
    tried = []
    for step, pair in enumerate(pairs):
        tried.append(_examine(*pair, part(progress, step / len(pairs), (step + 1) / len(pairs)), most_pixels, searches))
        if tried[-1].comparison.ground is Ground.COPY:
            break
    return min(tried, key=_unexplained)


def _unexplained(examined: Examined) -> tuple[bool, float]:
    ground, difference = examined.comparison.ground, examined.difference
    share = 0 if ground is Ground.COPY else difference.changed.mean() if ground is Ground.EDIT and difference else 1
    return not ground.is_version, share


def _examine(
    reference: Picture, questioned: Picture, progress: Progress, most_pixels: int, searches: tuple[tuple[int, int], ...]
) -> Examined:
    first, second = (Side("", each.shape[1], each.shape[0], each.content) for each in (reference, questioned))
    if reference.missing is None and questioned.missing is None and np.array_equal(reference.pixels, questioned.pixels):
        return Examined(Comparison(Ground.COPY, first, second, np.eye(3), grain=1.0))
    progress(0.1)
    placement = place(reference, questioned, searches)
    progress(0.4)
    guess = placement.transform
    overlay = None if guess is None else align(reference, questioned, guess, most_pixels)
    progress(0.6)
    if overlay is not None and _is_worth_a_look(overlay):
        overlay, difference = _least_difference(overlay, reference.profile, questioned.profile)
        progress(0.9)
        if found := _judged(
            Comparison(Ground.COPY, first, second, overlay.transform), reference, questioned, overlay, difference
        ):
            return Examined(found, overlay, difference)
    if placement.same_scene:
        return Examined(Comparison(Ground.VIEWPOINT, first, second, guess))
    plain = any(len(each.keypoints(*searches[0]).places) < MIN_KEYPOINTS for each in (reference, questioned))
    return Examined(Comparison(Ground.PLAIN if plain else Ground.NO_MATCH, first, second))


def _least_difference(overlay: Overlay, reference: bytes, questioned: bytes) -> tuple[Overlay, Difference]:
    """Given the two colour profiles. A copy may have been converted to another, or have merely lost its own.

    Converting clips the strongest colours, which no smooth change of tones explains.
    """
    tried = [(overlay, find_difference(overlay, match_tones(overlay, overlay.agreeing)))]
    if reference != questioned and tried[0][1].changed.any():
        shown = in_srgb(overlay.reference, reference), in_srgb(overlay.questioned, questioned)
        converted = replace(overlay, reference=shown[0], questioned=shown[1])
        tried.append((converted, find_difference(converted, match_tones(converted, converted.agreeing))))
    return min(tried, key=lambda each: np.count_nonzero(each[1].changed))


def _read(path: Path | str) -> Photo:
    try:
        return read_photo(path)
    except UnreadablePhoto as error:
        raise UnreadablePhoto(f"{Path(path).name}: {error}") from error


def _is_worth_a_look(overlay: Overlay) -> bool:
    if len(overlay.tracks.places) < exposure.MIN_TRACKS:
        return bool(overlay.agreeing.sum() > MIN_KEPT * overlay.shared.sum())
    return exposure.stillness(overlay, exposure.JITTER) >= exposure.MIN_STEADY_FRAMED


def _judged(
    found: Comparison, reference: Picture, questioned: Picture, overlay: Overlay, difference: Difference
) -> Comparison | None:
    """None if the two share too little to be related by it."""
    unchanged = overlay.shared & ~difference.changed
    area, changed = np.count_nonzero(overlay.shared), np.count_nonzero(difference.changed)
    kept = np.count_nonzero(overlay.agreeing & unchanged)
    framed = is_framed(overlay.transform, reference, questioned)
    other_moment = reference.shot.is_other_than(questioned.shot)
    found = replace(
        found, other_moment=other_moment, noise=round(difference.noise, 2), resolution=round(zoom(overlay.frame), 4)
    )
    if reference.shot.is_frame and questioned.shot.is_frame:
        return replace(found, ground=Ground.FRAMES) if kept > MIN_KEPT * area else None
    if changed > MOSTLY_CHANGED * area and _frame_overlap(found) < SAME_FRAME:
        return None if other_moment else _cut_out(found, overlay, difference)
    if len(overlay.tracks.places) < exposure.MIN_TRACKS and changed:
        return None
    if changed > kept and kept < MIN_KEPT * area:
        return None
    measured = exposure.measure_exposure(overlay, unchanged)
    found = replace(found, grain=round(measured.grain, 3))
    tilted = bool(overlay.transform[:2, :2].all())
    if ground := measured.objection(framed=framed, tilted=tilted, other_moment=other_moment):
        return replace(found, ground=ground)
    if changed > kept / 2 and _flat_share(overlay, unchanged) > MAX_FLAT:
        return replace(found, ground=Ground.GRAPHICS)
    regions = _regions(difference.changed, overlay, difference, found.questioned.shape)
    looks = look(overlay.reference, unchanged), look(overlay.questioned, unchanged)
    return replace(found, ground=Ground.EDIT if regions else Ground.COPY, regions=regions, looks=looks)


def _frame_overlap(found: Comparison) -> float:
    assert found.transform is not None
    first = mapped(found.transform, box_corners(found.reference.content)).astype(np.float32)
    second = box_corners(found.questioned.content).astype(np.float32)
    both = cv2.intersectConvexConvex(first, second)[0]
    return both / (cv2.contourArea(first) + cv2.contourArea(second) - both)


def _flat_share(overlay: Overlay, within: NDArray[np.bool_]) -> float:
    ranges = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) for grey in overlay.greys)
    return cv2.mean((np.maximum(*ranges) == 0).view(np.uint8), within.view(np.uint8))[0]


def _cut_out(found: Comparison, overlay: Overlay, difference: Difference) -> Comparison | None:
    """One picture has a part of the other in new surroundings. It must match far better than a second shot can."""
    size = max(9, round(0.08 * np.sqrt(overlay.shared.size))) | 1
    textured = cv2.morphologyEx(overlay.agreeing.view(np.uint8), cv2.MORPH_CLOSE, np.ones((size, size), np.uint8))
    near = cv2.dilate(textured, np.ones((size // 2 | 1,) * 2, np.uint8)).view(np.bool_)
    count, parts = cv2.connectedComponents((near & overlay.shared & ~difference.changed).view(np.uint8))
    support = np.bincount(parts[overlay.agreeing], minlength=count)
    support[0] = 0
    piece = (support > support.max() / 10)[parts]
    measured = exposure.measure_exposure(overlay, piece)
    if (
        measured.tracks < MIN_CUT_OUT_TRACKS
        or measured.still < MIN_CUT_OUT_STILL
        or measured.grain < MIN_CUT_OUT_GRAIN
        or np.quantile(overlay.tracks.errors, 0.1) > MAX_CUT_OUT_ERROR
        or _flat_share(overlay, piece) > MAX_FLAT / 2
    ):
        return None
    regions = _regions(piece, overlay, difference, found.questioned.shape)
    return replace(found, ground=Ground.CUT_OUT, regions=regions, grain=round(measured.grain, 3))


def _regions(
    mask: NDArray[np.bool_], overlay: Overlay, difference: Difference, shape: tuple[int, int]
) -> tuple[Region, ...]:
    """The mask's parts as outlines in the questioned picture, numbered by size."""
    count, parts, facts, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    back = np.linalg.inv(overlay.frame)
    regions: list[Region] = []
    for label in sorted(range(1, count), key=lambda label: -facts[label, cv2.CC_STAT_AREA]):
        left, top, width, height, area = facts[label]
        inside = parts[top : top + height, left : left + width] == label
        if area >= 9 and (outline := _enlarged(inside, back @ registration.shift(left, top), shape)):
            levels = float(difference.levels[top : top + height, left : left + width][inside].mean())
            regions.append(Region(f"D{len(regions) + 1}", outline, round(levels, 1)))
    return tuple(regions)


def _enlarged(mask: NDArray[np.bool_], transform: Transform, shape: tuple[int, int]) -> Outline | None:
    first, _, last, _ = mapped(transform, registration.corners(mask.shape)) + 0.5
    (left, top), (right, bottom) = first.round().clip(0).astype(int), np.minimum(last.round(), shape[::-1]).astype(int)
    large = cv2.resize(mask.view(np.uint8) * np.uint8(255), (right - left, bottom - top)) > 127
    return Outline.of(large, top, left) if large.any() else None
