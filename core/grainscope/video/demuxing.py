"""Opening a video with FFmpeg, and reading its packets."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import av
from av.container import InputContainer

from grainscope.photo.formats import MAX_PIXELS
from grainscope.video.formats import FORMATS, HEAD_BYTES, UnreadableVideo, video_format

_OPTIONS = {"protocol_whitelist": "none", "max_pixels": str(MAX_PIXELS)}


@contextmanager
def decoding() -> Iterator[None]:
    """Turn whatever FFmpeg raises into `UnreadableVideo`."""
    try:
        yield
    except MemoryError as error:
        raise UnreadableVideo("There is not enough free memory to decode the video.") from error
    except (av.FFmpegError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", "") or error
        raise UnreadableVideo(f"The video is damaged, cut off or of a kind not supported ({cause}).") from error


def require_video(file: IO[bytes]) -> str:
    """Name the file's format, or raise `UnreadableVideo`."""
    file.seek(0)
    if not (name := video_format(file.read(HEAD_BYTES))):
        raise UnreadableVideo("The file is not a video in a format that Grainscope reads.")
    return name


def open_container(file: IO[bytes], **options: str) -> InputContainer:
    demuxer = FORMATS[require_video(file)].demuxer
    file.seek(0)
    with decoding():
        return av.open(file, "r", demuxer, _OPTIONS | options, metadata_errors="replace")


def picture_streams(container: InputContainer) -> list[av.VideoStream]:
    """List the video tracks. A cover picture is none."""
    return [each for each in container.streams.video if not each.disposition & av.stream.Disposition.attached_pic]


def packets(container: InputContainer, *streams: Any) -> Iterator[Any]:
    """Read on from where the container stands. If it is cut off, what came before still counts."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except (av.InvalidDataError, av.EOFError, IndexError):  # The last, if a transport stream gained a track midway.
        return
