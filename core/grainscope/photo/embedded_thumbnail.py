"""The thumbnail inside a file, set against the photo. An editor that keeps the old one leaves the earlier picture."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import TURNS, as_stored, upright
from grainscope.photo.carried import Kind, carried
from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.model import Photo
from grainscope.photo.previews import reduced
from grainscope.photo.reading import decode_photo
from grainscope.photo.thumbnail_framing import Difference, Framing, Picture, difference, framings

SIDE = 160
"""The usual size of an EXIF thumbnail; larger ones are compared at this size too."""
MIN_SIDE = 24
BLANK = 3.0
"""A thumbnail whose levels deviate by less than this shows nothing."""
DIFFERENT_LEVELS = 28.0
DIFFERENT_SHARE = 0.003
"""One patch of this share of the picture must differ by that many levels. Sharpening and colour bleed make less."""
FRAMINGS_TRIED = 3


@dataclass(frozen=True, eq=False)
class ThumbnailComparison:
    """Upright 8-bit pictures."""

    thumbnail: NDArray[np.uint8]
    """As embedded, with any bars."""
    photo: NDArray[np.uint8]
    difference: NDArray[np.uint8]
    """(rows, columns), in levels, after the two were lined up and their tones matched."""
    differs: bool | None
    """None if part of the photo is missing. The thumbnail may then be all that shows that part."""


def compare_thumbnail(photo: Photo, metadata: Metadata) -> ThumbnailComparison | None:
    """None if the file has no thumbnail that shows anything."""
    small = _embedded(photo, metadata)
    if small is None or min(*small.shape[:2], *photo.shape) < MIN_SIDE or small.std(axis=(0, 1)).max() < BLANK:
        return None
    large = reduced(photo, 2 * SIDE)[0]
    attempts = []
    for framing in _likely_framings(small.astype(np.float32), large.astype(np.float32)):
        found = difference(framing)
        differs = _shows_something_else(found)
        attempts.append((differs, float(found.levels.mean()), framing.turn, found.levels))
        if not differs:
            break
    differs, _, turn, gap = min(attempts, key=lambda attempt: attempt[:2])
    thumbnail, shown, levels = (
        np.ascontiguousarray(upright(each, photo.orientation))
        for each in (upright(small, turn), large, gap.clip(0, 255).astype(np.uint8))
    )
    return ThumbnailComparison(thumbnail, shown, levels, differs if photo.missing is None else None)


def _shows_something_else(found: Difference) -> bool:
    """Light alone is no mismatch: in HDR mode, a phone may keep the thumbnail of a single exposure."""
    _, patches, sizes, _ = cv2.connectedComponentsWithStats((found.levels > DIFFERENT_LEVELS).astype(np.uint8))
    areas = sizes[patches[found.of_content & (patches > 0)], cv2.CC_STAT_AREA]
    return bool(areas.max(initial=0) > max(DIFFERENT_SHARE * patches.size, MIN_SIDE))


def _likely_framings(small: Picture, large: Picture) -> Iterator[Framing]:
    """Unturned first. Programs that turn a photo often leave its thumbnail as it was, which is no mismatch."""
    for turns in ([1], list(TURNS)[1:]):
        guesses = (framing for turn in turns for framing in framings(small, large, turn))
        yield from sorted(guesses, key=lambda framing: framing.misfit)[:FRAMINGS_TRIED]


def _embedded(photo: Photo, metadata: Metadata) -> NDArray[np.uint8] | None:
    """As stored. A RAW file's preview is the camera's own development, which ours cannot be held to."""
    for each in carried(photo.data, metadata) if photo.format != "RAW" else ():
        if each.kind is Kind.THUMBNAIL:
            with suppress(UnreadablePhoto):
                embedded = decode_photo(each.read())
                small = reduced(embedded, SIDE)[0]
                if embedded.missing is None:
                    return small if each.exact else as_stored(small, photo.orientation)
    return None
