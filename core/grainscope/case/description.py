"""What a file says about itself, noted once so that triage and reports need not decode it again."""

from dataclasses import dataclass, replace
from typing import Any, Self

import cv2

from grainscope.photo import Photo, thumbnail
from grainscope.photo.summary import summarise

THUMBNAIL_SIDE = 256


@dataclass(frozen=True)
class Description:
    format: str = ""
    width: int = 0
    height: int = 0
    bit_depth: int = 0
    camera: str = ""
    software: str = ""
    date: str = ""
    """As the metadata records it."""
    position: str = ""
    """The GPS position. It is shown only when asked for, so nothing else here may hold it."""
    observations: tuple[tuple[str, str], ...] = ()
    """A few words and a sentence for each. They are about the file, and are never findings."""
    credentials: str = ""
    """The state of its Content Credentials, in words."""
    credentials_meaning: str = ""
    problem: str = ""
    """Why the file could not be read; then the rest is empty."""

    @classmethod
    def of(cls, photo: Photo) -> Self:
        height, width = photo.upright_shape
        summary = summarise(photo)
        state = summary.credentials
        return cls(
            photo.format,
            width,
            height,
            photo.bit_depth,
            summary.camera,
            summary.software,
            summary.date,
            str(summary.position or ""),
            tuple((each.title, each.statement) for each in summary.observations),
            state.words,
            " ".join([state.meaning, *([f"Declared: {'; '.join(summary.actions)}."] if summary.actions else [])]),
        )

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> Self:
        return replace(cls(**body), observations=tuple(map(tuple, body["observations"])))


def thumbnail_file(photo: Photo) -> bytes:
    """A small upright JPEG."""
    picture = cv2.cvtColor(thumbnail(photo, THUMBNAIL_SIDE), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 82))[1].tobytes()
