"""A video's metadata, and its frames by number."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import IO, Any, Self

import av
import numpy as np
from av.video.reformatter import Interpolation
from numpy.typing import NDArray

from grainscope.intake.recognition import HEAD_BYTES, video_format
from grainscope.photo import UnreadablePhoto
from grainscope.photo.formats import MAX_PIXELS
from grainscope.runtime.work import Progress, unwatched
from grainscope.video.formats import FORMATS

# The demuxer is named, never guessed: some of FFmpeg's, such as those of playlists, open other files and addresses.
_DEMUXERS = {name: each.demuxer for name, each in FORMATS.items()}
_OPTIONS = {"protocol_whitelist": "none", "max_pixels": str(MAX_PIXELS)}
_EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.BITEXACT | Interpolation.FULL_CHR_H_INT
"""The same RGB values on every processor."""
_PLACE = re.compile(r"location|gps|xyz|latitude|longitude", re.IGNORECASE)
_ISO_6709 = re.compile(r"([+-]\d{1,2}\.\d+)([+-]\d{1,3}\.\d+)")
_CODECS = {"h264": "H.264", "hevc": "HEVC", "mpeg4": "MPEG-4", "mjpeg": "Motion JPEG", "h263": "H.263"}


class UnreadableVideo(UnreadablePhoto):
    """The video, or one frame of it, cannot be decoded."""


@dataclass(frozen=True, eq=False)
class Frame:
    number: int
    """From 1, in the order in which the frames are shown."""
    seconds: float
    """Since the first frame."""
    pixels: NDArray[Any]
    """Upright RGB; 16 bits if the video has more than 8."""
    damaged: bool = False
    """The decoder has filled in parts of it."""

    @property
    def clock(self) -> str:
        return clock(self.seconds)


@dataclass(frozen=True)
class VideoFacts:
    """As the file records them; text is empty where it records nothing."""

    format: str
    codec: str
    width: int
    height: int
    bit_depth: int
    rotation: int
    """Degrees clockwise by which a player turns it. `width` and `height` are those after the turn."""
    seconds: float | None
    frame_rate: float | None
    has_sound: bool
    camera: str
    software: str
    date: str
    position: tuple[float, float] | None
    """Latitude and longitude. In no other field, so that a report can leave it out."""
    tags: tuple[tuple[str, str], ...]

    def rows(self) -> list[tuple[str, str]]:
        turned = f", after a turn of {self.rotation}° clockwise" if self.rotation else ""
        rows = [
            ("Format", f"{self.format}, {self.codec}, {self.bit_depth} bits"),
            ("Size", f"{self.width:,} × {self.height:,} pixels{turned}"),
            ("Length", clock(self.seconds) if self.seconds else ""),
            ("Frame rate", f"{self.frame_rate:.4g} a second on average" if self.frame_rate else ""),
            ("Sound", "yes" if self.has_sound else "none"),
            ("Camera", self.camera),
            ("Software", self.software),
            ("Recorded date", self.date),
        ]
        return [(name, value) for name, value in rows if value]


class Video:
    """For one thread at a time. Every method raises `UnreadableVideo` if the file does not allow it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.seek(0)
        self._format = video_format(file.read(HEAD_BYTES))
        self._stamps: list[int] = []
        self._key_stamps: list[int] = []
        self._tick = Fraction(0)
        self._counted = False
        """Whether frames must be counted from the start, because their time stamps do not tell them apart."""
        self._decoded: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._last = 0
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoded = iter(())
        self._container.close()

    @property
    def has_pictures(self) -> bool:
        """Voice messages come in the same kinds of file."""
        return bool(self._streams())

    def describe(self, side: int) -> tuple[VideoFacts, NDArray[np.uint8]]:
        """With the first frame, at most `side` pixels each way. It reads only the start of the file."""
        with _decoding():
            self._rewind()
            if (first := next(self._frames(), None)) is None:
                raise UnreadableVideo(f"No frame of the {self._format} video can be decoded.")
            return self._facts(first), _upright(first, side)

    def count(self, progress: Progress = unwatched) -> int:
        """How many frames there are. The first call reads the whole file, and decodes nothing."""
        if not self._stamps:
            with _decoding():
                self._index(progress)
        return len(self._stamps)

    def seconds(self, number: int) -> float:
        if not 1 <= number <= self.count():
            raise UnreadableVideo(f"The video has frames 1 to {self.count():,}, and no frame {number:,}.")
        return float((self._stamps[number - 1] - self._stamps[0]) * self._tick)

    def shown_at(self, seconds: float) -> int:
        """The number of the frame on the screen at that time, to the thousandth of a second as times are printed."""
        count, length = self.count(), self.seconds(self.count())
        if seconds > length + length / max(1, count - 1) + 0.0005:
            raise UnreadableVideo(f"The video's last frame is at {length:.3f} s.")
        return max(1, bisect_right(range(1, count + 1), seconds + 0.0005, key=self.seconds))

    def frame(self, number: int, side: int = 0, progress: Progress = unwatched) -> Frame:
        """At its own size, unless `side` asks for a smaller picture."""
        self.count(progress)
        seconds = self.seconds(number)
        with _decoding():
            for _ in self._approaches(number):
                for reached, frame in self._decoded:
                    self._last = reached
                    progress(1)
                    if self._last == number:
                        return Frame(number, seconds, _upright(frame, side), frame.is_corrupt)
                    if self._last > number:
                        break
        self._last = 0
        raise UnreadableVideo(f"Frame {number:,} of the video is damaged, and cannot be decoded.")

    def strip(self, count: int, side: int, progress: Progress = unwatched) -> list[Frame]:
        """Small frames from the first to the last. A key frame, which is quick to reach, stands for those near it."""
        total = self.count(progress)
        frames = []
        for wanted in sorted({1 + round(step * (total - 1) / max(1, count - 1)) for step in range(count)}):
            key = 0 if self._counted else bisect_right(self._key_stamps, self._stamps[wanted - 1])
            nearest = bisect_right(self._stamps, self._key_stamps[key - 1]) if key else wanted
            try:
                frames.append(self.frame(nearest if wanted - nearest < total / count / 2 else wanted, side, progress))
            except UnreadableVideo:
                continue
        return frames

    def _open(self) -> None:
        if not self._format:
            raise UnreadableVideo("The file is not a video in a format that Grainscope reads.")
        self._file.seek(0)
        with _decoding():
            self._container = av.open(self._file, "r", _DEMUXERS[self._format], _OPTIONS, metadata_errors="replace")

    def _rewind(self) -> None:
        self._decoded, self._last = iter(()), 0
        self._container.close()
        self._open()

    def _streams(self) -> list[av.VideoStream]:
        cover = av.stream.Disposition.attached_pic
        return [each for each in self._container.streams.video if not each.disposition & cover]

    @property
    def _stream(self) -> av.VideoStream:
        if not (streams := self._streams()):
            raise UnreadableVideo("The file holds no pictures.")
        return streams[0]

    def _index(self, progress: Progress) -> None:
        self._rewind()
        stamps: list[int] = []
        keys, unstamped = [], False
        for packet in self._packets():
            progress(min(1, (packet.pos or 0) / (self._container.size or 1)))
            stamp = packet.dts if packet.pts is None else packet.pts
            unstamped |= packet.pts is None
            if packet.is_keyframe and stamp is not None:
                keys.append(stamp)
            if packet.size and not packet.is_discard:  # A trimmed video keeps frames that it does not show.
                stamps.append((stamps[-1] if stamps else 0) if stamp is None else stamp)
        if not stamps:
            raise UnreadableVideo("The video holds no frames.")
        reordered = self._format in ("AVI", "ASF") and self._stream.codec_context.has_b_frames
        self._counted = unstamped or reordered or len(set(stamps)) < len(stamps)
        self._tick = Fraction(self._stream.time_base or 0)
        self._stamps, self._key_stamps = sorted(stamps), sorted(keys)

    def _approaches(self, number: int) -> Iterator[None]:
        """Set the decoder before the frame: where it is, if that is near; then at key frames; last, at the start."""
        key = 0 if self._counted else bisect_right(self._key_stamps, self._stamps[number - 1])
        if 0 < self._last < number and (not key or self._key_stamps[key - 1] <= self._stamps[self._last]):
            yield
        for stamp in reversed(self._key_stamps[max(1, key - 2) : key]):
            self._container.seek(stamp, stream=self._stream)
            self._decoded = self._numbered()
            yield
        self._rewind()
        self._decoded = self._numbered()
        yield

    def _numbered(self) -> Iterator[tuple[int, av.VideoFrame]]:
        if self._counted:
            yield from enumerate(self._frames(), 1)
            return
        for frame in self._frames():
            if frame.pts is not None and self._stamps[(at := bisect_right(self._stamps, frame.pts)) - 1] == frame.pts:
                yield at, frame

    def _frames(self) -> Iterator[av.VideoFrame]:
        """From the next key frame on. What comes before one would be decoded from pictures that are not there."""
        decoder, begun = self._stream.codec_context, False
        if decoder is None:
            raise UnreadableVideo("The video's compression is not one that Grainscope reads.")
        for packet in self._packets():
            if begun := begun or packet.is_keyframe:
                try:
                    yield from decoder.decode(packet)
                except av.InvalidDataError:
                    if self._counted:  # The later frames would get wrong numbers.
                        return
        yield from decoder.decode(None)

    def _packets(self) -> Iterator[Any]:
        try:
            yield from (packet for packet in self._container.demux(self._stream) if packet.size)
        except (av.InvalidDataError, av.EOFError):  # It is cut off, and what came before still counts.
            return

    def _facts(self, first: av.VideoFrame) -> VideoFacts:
        stream, rotation = self._stream, -round(first.rotation / 90) % 4 * 90
        tags = {**stream.metadata, **self._container.metadata}

        def tag(*endings: str) -> str:
            named = (value for ending in endings for key, value in tags.items() if key.lower().endswith(ending))
            return next(named, "").strip()

        make, model = tag("make", "manufacturer"), tag("model")
        place = _ISO_6709.match(tag("location.iso6709", "location"))
        position = (float(place[1]), float(place[2])) if place else None
        date = re.sub(r"\.\d+", "", tag("creationdate", "creation_time")).replace("T", " ", 1).replace("Z", "+00:00")
        width, height = (first.height, first.width) if rotation % 180 else (first.width, first.height)
        return VideoFacts(
            self._format,
            _CODECS.get(name := stream.codec_context.codec.canonical_name, name.upper()),
            width,
            height,
            _bits(first),
            rotation,
            self._container.duration / av.time_base if self._container.duration else None,
            float(stream.average_rate) if stream.average_rate else None,
            bool(self._container.streams.audio),
            model if make.casefold() in model.casefold() else f"{make} {model}".strip(),
            tag("software", "encoder"),
            re.sub(r"([+-]\d\d)(\d\d)$", r"\1:\2", date),
            position if position != (0, 0) else None,
            tuple((key, value) for key, value in tags.items() if not _PLACE.search(key)),
        )


def clock(seconds: float) -> str:
    """`1:02.040`, or `1:01:02.040` from an hour on."""
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{thousandths / 1000:06.3f}"


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise UnreadableVideo("There is not enough free memory to decode the video.") from error
    except (av.FFmpegError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", "") or error
        raise UnreadableVideo(f"The video is damaged, cut off or of a kind not supported ({cause}).") from error


def _bits(frame: av.VideoFrame) -> int:
    return max(component.bits for component in frame.format.components)


def _upright(frame: av.VideoFrame, side: int) -> NDArray[Any]:
    """Turned and mirrored as its display matrix says, which moves pixels and changes none."""
    scale = min(1, side / max(frame.width, frame.height)) if side else 1
    pixels = frame.to_ndarray(
        width=max(1, round(frame.width * scale)),
        height=max(1, round(frame.height * scale)),
        format="rgb48le" if _bits(frame) > 8 and not side else "rgb24",
        interpolation=_EXACT if scale == 1 else Interpolation.AREA,
        threads=1,
    )
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32, 5).astype(float)
        if abs(b) > abs(a):
            pixels, a, d = pixels.transpose(1, 0, 2), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
