"""The few kilobytes by which a picture is looked up among many."""

import io
import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import TURNS, upright
from grainscope.photo import Photo, decode_photo, thumbnail
from grainscope.photo.appearance import flattened
from grainscope.photo.formats import format_of, require_format
from grainscope.photo.header import claimed_shape
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.registration import Floats, Keypoints
from grainscope.versions.picture import Picture, Shot

READING_SIDE = 640
SEARCH = 224, 200
"""The side at which keypoints are sought, and how many."""
ICON = 16
FEWEST_PLACES, SAME_PLACES = 40, 0.1
"""Of keypoints; and the share of them that stay in place in an edited copy."""
TURNED_LIKENESS = 0.8


@dataclass(frozen=True, eq=False)
class Signature:
    keypoints: Keypoints
    icon: NDArray[np.uint8]
    """The content in grey, `ICON` pixels each way. A plain scene has this, if it has no keypoints."""
    shot: Shot
    merit: tuple[int, ...]
    """The highest in a group is taken as its source."""
    inverted: bool = False
    """As `decode_photo` takes it. It is not stored."""

    @classmethod
    def of(cls, data: bytes, inverted: bool = False) -> Self:
        """From a file. Raises `UnreadablePhoto`."""
        source = data if format_of(data) == "JPEG" and not inverted else flattened(decode_photo(data, inverted))
        picture, metadata = Picture(thumbnail(source, READING_SIDE)), Metadata(data)
        left, top, width, height = picture.content
        content = picture.grey[top : top + height, left : left + width]
        size = sorted(_claimed(data))
        pixels = round(size[0] * size[1] * content.size / picture.grey.size) or content.size
        from_camera = bool(metadata.make or metadata.model)
        as_recorded = from_camera and sorted(metadata.recorded_size or size) == size
        unsaved = from_camera and metadata.modified[:19] in ("", metadata.taken[:19])
        merit = int(as_recorded and unsaved), pixels, int(from_camera), int(unsaved), len(data)
        icon = cv2.resize(content, (ICON, ICON), interpolation=cv2.INTER_AREA)
        return cls(picture.keypoints(*SEARCH), icon, Shot.of(data, metadata), merit, inverted)

    def likeness(self, other: "Signature") -> float:
        """The correlation of the two icons, in the best of the eight turns."""
        return max(self._correlations(other))

    def is_another_shot(self, other: "Signature") -> bool:
        """Whether both are frames of one size from one camera, of two moments, and do not lie on each other.

        A copy whose date was changed still has its keypoints in the same places, or is turned.
        """
        if not (self.merit[1] == other.merit[1] and self.shot.is_other_than(other.shot)):
            return False
        own, others, (unturned, *turned) = self.keypoints.places, other.keypoints.places, self._correlations(other)
        if min(len(own), len(others)) < FEWEST_PLACES or max(turned) > max(unturned, TURNED_LIKENESS):
            return False
        distances = cv2.batchDistance(own, others, cv2.CV_32F, normType=cv2.NORM_L2, K=1)[0]
        return bool(np.mean(distances < self.keypoints.step / 4) < SAME_PLACES)

    def _correlations(self, other: "Signature") -> list[float]:
        own, others = (_standardised(each.icon) for each in (self, other))
        return [float((upright(own, turn) * others).sum()) for turn in sorted(TURNS)]


def reduced_picture(data: bytes, side: int, signature: Signature) -> Picture:
    """Halved until it is less than twice `side`. JPEG's other quick reductions space their pixels unevenly."""
    longest = max(_claimed(data)) or side
    while longest >= 2 * side:
        longest = -(-longest // 2)
    if format_of(data) == "JPEG" and not signature.inverted:
        return Picture(thumbnail(data, longest), shot=signature.shot)
    photo, unflattened = decode_photo(data, signature.inverted), None
    if photo.opacity is not None:
        stored, opacity = (
            thumbnail(Photo(each, orientation=photo.orientation), longest)
            for each in (photo.pixels, photo.opacity[..., None])
        )
        unflattened = Picture(stored, opacity[..., 0] == 0, signature.shot)
    return Picture(thumbnail(flattened(photo), longest), shot=signature.shot, unflattened=unflattened)


def _claimed(data: bytes) -> tuple[int, int]:
    return claimed_shape(io.BytesIO(data), require_format(data))


def _standardised(icon: NDArray[np.uint8]) -> Floats:
    centred = icon.astype(np.float32) - icon.mean(dtype=np.float32)
    return centred / (np.linalg.norm(centred) + 1e-3)


def to_bytes(signatures: Mapping[int, Signature]) -> bytes:
    """A NumPy archive, without pickles. It is not compressed, since every search reads all of them."""
    every = signatures.values()
    facts = [
        (number, len(each.keypoints.places), each.keypoints.step, astuple(each.shot), each.merit)
        for number, each in signatures.items()
    ]
    stream = io.BytesIO()
    np.savez(
        stream,
        facts=np.frombuffer(json.dumps(facts).encode(), np.uint8),
        places=np.concatenate([each.keypoints.places for each in every]),
        descriptors=np.concatenate([each.keypoints.descriptors for each in every]),
        icons=np.array([each.icon for each in every]),
    )
    return stream.getvalue()


def from_bytes(data: bytes) -> dict[int, Signature]:
    with np.load(io.BytesIO(data)) as archive:
        facts = json.loads(archive["facts"].tobytes())
        ends = np.cumsum([count for _, count, *_ in facts])[:-1]
        arrays = np.split(archive["places"], ends), np.split(archive["descriptors"], ends), archive["icons"]
    return {
        number: Signature(Keypoints(places, descriptors, step), icon, Shot(*shot), tuple(merit))
        for (number, _, step, shot, merit), places, descriptors, icon in zip(facts, *arrays, strict=True)
    }
