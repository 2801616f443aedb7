"""The thumbnail inside a file, set against the photo. An editor that keeps the old one leaves the earlier picture."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.model import Photo
from grainscope.photo.orientation import TURNS, as_stored, upright
from grainscope.photo.previews import reduced
from grainscope.photo.reading import decode_photo

SIDE = 160
"""The usual size of an EXIF thumbnail; larger ones are compared at this size too."""
MIN_SIDE = 24
BLANK = 3.0
"""A bar, or a whole thumbnail, whose levels deviate by less than this shows nothing."""
DIFFERENT_LEVELS = 24.0
DIFFERENT_SHARE = 0.002
"""One patch of this share of the picture must differ by that many levels. Sharpening and colour bleed make less."""
MAX_SHIFT = 0.04
"""Cameras make the thumbnail from a slightly different part of the sensor. More than this share is a crop."""
MAX_GAIN, MAX_OFFSET = 1.3, 24.0
"""How far a camera's two renderings may differ in contrast and in level."""

Picture = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class ThumbnailComparison:
    """Upright 8-bit pictures."""

    thumbnail: NDArray[np.uint8]
    """As embedded, with any bars."""
    photo: NDArray[np.uint8]
    difference: NDArray[np.uint8]
    """(rows, columns), in levels, after the two were lined up and their tones matched."""
    differs: bool


class _Framing(NamedTuple):
    """One guess at how the thumbnail was made: the parts of it and of the photo that should agree."""

    turn: int
    thumbnail: Picture
    photo: Picture


def compare_thumbnail(photo: Photo, metadata: Metadata) -> ThumbnailComparison | None:
    """None if the file has no thumbnail that shows anything."""
    small = _embedded(photo, metadata)
    if small is None or min(*small.shape[:2], *photo.shape) < MIN_SIDE or small.std(axis=(0, 1)).max() < BLANK:
        return None
    large = reduced(photo, 2 * SIDE)[0]
    framings = _framings(small.astype(np.float32), large.astype(np.float32))
    best = min(framings, key=lambda each: float(np.abs(each.thumbnail - _toned(each.photo, each.thumbnail)).mean()))
    difference = _difference(best.thumbnail, _lined_up(best.photo, best.thumbnail))
    if photo.missing is not None:
        difference[cv2.resize(photo.missing.view(np.uint8), difference.shape[::-1], interpolation=0) > 0] = 0
    patches = cv2.connectedComponentsWithStats((difference > DIFFERENT_LEVELS).astype(np.uint8))[2][1:]
    seen = upright(small, best.turn), large, difference.clip(0, 255).astype(np.uint8)
    thumbnail, shown, gap = (np.ascontiguousarray(upright(each, photo.orientation)) for each in seen)
    differs = patches[:, cv2.CC_STAT_AREA].max(initial=0) > DIFFERENT_SHARE * difference.size
    return ThumbnailComparison(thumbnail, shown, gap, bool(differs))


def _embedded(photo: Photo, metadata: Metadata) -> NDArray[np.uint8] | None:
    """As stored. A RAW file's preview is the camera's own development, which ours cannot be held to."""
    tags = metadata.exif.directories.get("Thumbnail", {})
    start, length = tags.get(Base.JpegIFOffset), tags.get(Base.JpegIFByteCount)
    if photo.format != "RAW" and isinstance(start, int) and isinstance(length, int):
        try:
            embedded = decode_photo(metadata.blocks.exif[start : start + length])
        except UnreadablePhoto:
            return None
        return reduced(embedded, SIDE)[0] if embedded.missing is None else None
    if photo.format == "HEIC":
        import pillow_heif

        pictures = pillow_heif.open_heif(io.BytesIO(photo.data))
        if pictures.info["thumbnails"]:
            seen = np.asarray(pictures[pictures.primary_index].get_thumbnail(0).to_pillow().convert("RGB"))
            return reduced(Photo(as_stored(seen, photo.orientation)), SIDE)[0]
    return None


def _framings(small: Picture, large: Picture) -> Iterator[_Framing]:
    """Turned or not; stretched to fit, between bars, or cut from the middle of the photo."""
    for turn in TURNS:
        turned = np.ascontiguousarray(upright(small, turn))
        pairs = [(turned, large), (turned, _middle(large, turned))]
        pairs += [(inside, large) for inside in (_middle(turned, large), _within_bars(turned)) if inside is not None]
        for index, (thumbnail, photo) in enumerate(pairs):
            if min(thumbnail.shape[:2]) >= 8 and (index != 2 or _bars_are_blank(turned, thumbnail)):
                yield _Framing(turn, thumbnail, cv2.resize(photo, thumbnail.shape[1::-1], interpolation=cv2.INTER_AREA))


def _middle(picture: Picture, like: Picture) -> Picture:
    """The largest central part that has the proportions of `like`."""
    scale = min(picture.shape[0] / like.shape[0], picture.shape[1] / like.shape[1])
    rows, columns = (max(1, round(side * scale)) for side in like.shape[:2])
    top, left = (picture.shape[0] - rows) // 2, (picture.shape[1] - columns) // 2
    return picture[top : top + rows, left : left + columns]


def _bars_are_blank(thumbnail: Picture, inside: Picture) -> bool:
    """If they are not, the thumbnail shows more of the scene than the photo does."""
    top, left = ((whole - part) // 2 for whole, part in zip(thumbnail.shape[:2], inside.shape[:2], strict=True))
    bar = thumbnail[: max(0, top - 2)] if top else thumbnail[:, : max(0, left - 2)]
    return not bar.size or float(bar.mean(axis=2).std()) < 2 * BLANK


def _within_bars(thumbnail: Picture) -> Picture | None:
    """Without its black borders, which need not be even."""
    lit = thumbnail.mean(axis=2) > 8 * BLANK
    rows, columns = np.flatnonzero(lit.mean(axis=1) > 0.1), np.flatnonzero(lit.mean(axis=0) > 0.1)
    return thumbnail[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if rows.size and columns.size else None


def _toned(photo: Picture, thumbnail: Picture) -> Picture:
    (mean, deviation), (wanted_mean, wanted_deviation) = (
        np.array(cv2.meanStdDev(each), np.float32)[..., 0] for each in (photo, thumbnail)
    )
    gain = ((wanted_deviation + 1) / (deviation + 1)).clip(1 / MAX_GAIN, MAX_GAIN)
    return (photo - mean) * gain + mean + (wanted_mean - mean).clip(-MAX_OFFSET, MAX_OFFSET)


def _lined_up(photo: Picture, thumbnail: Picture) -> Picture:
    rows, columns = photo.shape[:2]
    still = np.eye(2, 3, dtype=np.float32)
    try:
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-4
        warp = cv2.findTransformECC(thumbnail.mean(axis=2), photo.mean(axis=2), still.copy(), cv2.MOTION_AFFINE, stop)[
            1
        ]
    except cv2.error:  # It did not converge: the two have little in common, or nothing to hold on to.
        return photo
    corners = np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]])
    if np.abs((warp - still) @ corners).max() > MAX_SHIFT * max(rows, columns):
        return photo
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(photo, warp, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    covered = cv2.warpAffine(np.ones_like(photo), warp, (columns, rows), flags=flags) > 0.5
    return np.where(covered, moved, thumbnail)


def _difference(thumbnail: Picture, photo: Picture) -> Picture:
    """How far each of the thumbnail's pixels lies outside the range of the photo's pixels around it."""
    thumbnail, photo = (cv2.GaussianBlur(each, (0, 0), 1.0) for each in (thumbnail, photo))
    photo = _toned(photo, thumbnail)
    around = np.ones((3, 3), np.uint8)
    outside = np.maximum(cv2.erode(photo, around) - thumbnail, thumbnail - cv2.dilate(photo, around)).max(axis=2)
    inner = np.zeros_like(outside)
    inner[2:-2, 2:-2] = outside[2:-2, 2:-2].clip(0)  # Bars bleed into the outermost pixels.
    return inner
