"""From an exhibit's file to its description and thumbnail. It writes nothing, and may run on any thread."""

import io
from pathlib import Path
from typing import IO, NamedTuple

from grainscope.case.description import THUMBNAIL_SIDE, Description, thumbnail_file
from grainscope.intake.content import Content
from grainscope.intake.kinds import VIDEO
from grainscope.intake.recognition import HEAD_BYTES, video_format
from grainscope.photo import Photo, UnreadablePhoto, decode_photo
from grainscope.photo.reading import opened, read_file


class Described(NamedTuple):
    description: Description
    thumbnail: Content | None


def describe(name: str, modified: str, source: Photo | UnreadablePhoto | Path | bytes) -> Described | None:
    """None if the machine was at fault and not the file: it is then described when it is next read."""
    try:
        if isinstance(source, UnreadablePhoto):
            raise source
        if isinstance(source, Path):
            with opened(source) as file:
                if video_format(file.read(HEAD_BYTES)):
                    return _of_video(file)
            source = read_file(source)
        elif isinstance(source, bytes) and video_format(source[:HEAD_BYTES]):
            return _of_video(io.BytesIO(source))
        photo = source if isinstance(source, Photo) else decode_photo(source)
        return Described(Description.of(photo, name, modified), Content.of(thumbnail_file(photo)))
    except UnreadablePhoto as error:
        return None if is_passing(error) else Described(Description(problem=str(error)), None)
    except MemoryError:
        return None


def is_passing(error: UnreadablePhoto) -> bool:
    """Whether memory was short or the disk did not answer, which says nothing about the file."""
    cause = error.__cause__
    return isinstance(cause, MemoryError) or (isinstance(cause, OSError) and bool(cause.errno))


def _of_video(file: IO[bytes]) -> Described:
    from grainscope.intake.video import Video
    from grainscope.photo.metadata.position import Position

    with Video(file) as video:
        facts, first = video.describe(THUMBNAIL_SIDE)
    description = Description(
        format=facts.format + VIDEO,
        width=facts.width,
        height=facts.height,
        bit_depth=facts.bit_depth,
        camera=facts.camera,
        software=facts.software,
        date=facts.date,
        position=str(Position(*facts.position)) if facts.position else "",
    )
    return Described(description, Content.of(thumbnail_file(Photo(first))))
