"""What a file says about itself, noted once so that triage and reports need not decode it again."""

import hashlib
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np

from grainscope.case.storage import format_1
from grainscope.intake.content import Content
from grainscope.intake.kinds import Kind, kind_of
from grainscope.model.orientation import upright
from grainscope.photo import Photo, UnreadablePhoto, decode_photo
from grainscope.photo.appearance import flattened
from grainscope.photo.observations import Observation
from grainscope.photo.origin.matching import Origin
from grainscope.photo.reading import opened, read_file
from grainscope.photo.summary import FileSummary, summarise
from grainscope.photo.video_frame import for_the_screen
from grainscope.video.formats import HEAD_BYTES, VIDEO, video_format

THUMBNAIL_SIDE = 256
READER = 3
"""Raised whenever files are read differently, so that older descriptions can be made anew."""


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
    observed: tuple[Observation, ...] = ()
    """They are about the file, and are never findings."""
    origins: tuple[Origin, ...] = ()
    """Likeliest first."""
    name_suggests: str = ""
    times: tuple[tuple[str, str], ...] = ()
    """Where each is recorded, and the time as recorded."""
    carried: tuple[str, ...] = ()
    """The other pictures and videos in the file, in words."""
    credentials: str = ""
    """The state of its Content Credentials, in words."""
    credentials_state: str = ""
    credentials_meaning: str = ""
    credential_facts: tuple[tuple[str, str], ...] = ()
    """The reason for that state, the signer and what is declared."""
    problem: str = ""
    """Why the file could not be read; then the rest is empty."""
    reader: int = READER
    build: tuple[tuple[str, str], ...] = ()
    """What its device keeps alike in all its files."""
    md5: str = field(default="", compare=False)
    sha1: str = field(default="", compare=False)
    """For other tools' lists. A case relies on the SHA-256 alone."""

    @classmethod
    def of(cls, photo: Photo, name: str = "", modified: str = "") -> Self:
        """`modified` is the file system's time at intake, in ISO form."""
        height, width = photo.upright_shape
        return cls.of_summary(
            summarise(photo, name=name, modified=modified), photo.format, width, height, photo.bit_depth
        )

    @classmethod
    def of_summary(cls, summary: FileSummary, format: str, width: int, height: int, bit_depth: int) -> Self:
        return cls(
            format,
            width,
            height,
            bit_depth,
            summary.camera,
            summary.software,
            summary.date,
            str(summary.position or ""),
            summary.observations,
            summary.origins,
            summary.name_suggests,
            tuple((time.source, time.text) for time in summary.times),
            summary.carried,
            summary.credentials.words,
            summary.credentials.state.value,
            summary.credentials.meaning,
            summary.credentials.facts,
            build=summary.build,
        )

    @classmethod
    def from_json(cls, body: dict[str, Any]) -> Self:
        if "reader" not in body:
            body = format_1.description_body(body)
        typed: dict[str, Any] = {
            "observed": tuple(Observation(**each) for each in body["observed"]),
            "origins": tuple(Origin(**each) for each in body.get("origins", ())),
            "carried": tuple(body.get("carried", ())),
            **{name: tuple(map(tuple, body.get(name, ()))) for name in ("times", "credential_facts", "build")},
        }
        return cls(**body | typed)

    @property
    def kind(self) -> Kind:
        return kind_of(self.format, self.width, self.height, self.camera)

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(each.key for each in self.observed)

    @property
    def as_a_camera_writes(self) -> bool:
        """Whether a camera is its likeliest origin."""
        return bool(self.origins) and self.origins[0].key == "camera"

    @property
    def day(self) -> str:
        """`2024-05-06`, or nothing."""
        return self.date[:10] if re.match(r"\d{4}-\d\d-\d\d", self.date) else ""

    @property
    def outdated(self) -> bool:
        return self.reader < READER


def thumbnail_file(photo: Photo) -> bytes:
    """A small upright JPEG."""
    import cv2

    rows, columns = photo.shape
    scale = min(1, THUMBNAIL_SIDE / max(rows, columns))
    size = max(1, round(columns * scale)), max(1, round(rows * scale))
    small = flattened(photo).pixels
    if scale < 0.5:  # Each small pixel is then the mean of sixteen, which is enough against aliasing.
        small = cv2.resize(small, (2 * size[0], 2 * size[1]))
    small = upright(for_the_screen(photo.data)(cv2.resize(small, size)), photo.orientation)
    levels = (small >> 8).astype(np.uint8) if small.dtype == np.uint16 else small
    picture = levels if levels.ndim == 2 else cv2.cvtColor(levels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, 82))[1].tobytes()


class Described(NamedTuple):
    description: Description
    thumbnail: Content | None


def describe(
    name: str, modified: str, source: Photo | UnreadablePhoto | Path | bytes, inverted: bool = False
) -> Described | None:
    """An exhibit's description and thumbnail. It writes nothing, and may run on any thread.

    None if the machine was at fault and not the file: it is then described when it is next read.
    """
    described = _described(name, modified, source, inverted)
    if described is None or isinstance(source, UnreadablePhoto):
        return described
    with (
        suppress(UnreadablePhoto),
        opened(source)
        if isinstance(source, Path)
        else io.BytesIO(source.data if isinstance(source, Photo) else source) as file,
    ):
        md5, sha1 = other_hashes(file)
        described = described._replace(description=replace(described.description, md5=md5, sha1=sha1))
    return described


def other_hashes(file: IO[bytes]) -> tuple[str, str]:
    """Its MD5 and SHA-1."""
    md5, sha1 = hashlib.md5(usedforsecurity=False), hashlib.sha1(usedforsecurity=False)
    while block := file.read(1 << 20):
        md5.update(block)
        sha1.update(block)
    return md5.hexdigest(), sha1.hexdigest()


def _described(
    name: str, modified: str, source: Photo | UnreadablePhoto | Path | bytes, inverted: bool
) -> Described | None:
    try:
        if isinstance(source, UnreadablePhoto):
            raise source
        if isinstance(source, Path):
            with opened(source) as file:
                if video_format(file.read(HEAD_BYTES)):
                    return _of_video(file, name, modified)
            source = read_file(source)
        elif isinstance(source, bytes) and video_format(source[:HEAD_BYTES]):
            return _of_video(io.BytesIO(source), name, modified)
        photo = source if isinstance(source, Photo) else decode_photo(source, inverted)
        return Described(Description.of(photo, name, modified), Content.of(thumbnail_file(photo)))
    except UnreadablePhoto as error:
        return None if is_passing(error) else Described(Description(problem=str(error)), None)
    except MemoryError:
        return None


def is_passing(error: UnreadablePhoto) -> bool:
    """Whether memory was short or the disk did not answer, which says nothing about the file."""
    cause = error.__cause__
    return isinstance(cause, MemoryError) or (isinstance(cause, OSError) and bool(cause.errno))


def _of_video(file: IO[bytes], name: str, modified: str) -> Described:
    from grainscope.video.reader import Video
    from grainscope.video.summary import summarise_video

    with Video(file) as video:
        facts, first = video.describe(THUMBNAIL_SIDE)
    summary = replace(summarise_video(file, name=name, modified=modified), carried=facts.further_tracks)
    description = Description.of_summary(summary, facts.format + VIDEO, facts.width, facts.height, facts.bit_depth)
    return Described(description, Content.of(thumbnail_file(Photo(first))))
