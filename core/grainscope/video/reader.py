"""A video's frames by number."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, islice
from typing import IO, Any, Self

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from grainscope.photo.hdr import HDR
from grainscope.runtime.work import Progress, unwatched
from grainscope.video import pixels
from grainscope.video.boxes import read_boxes
from grainscope.video.decoder import Decoded, decode, lengthened
from grainscope.video.demuxing import decoding, open_container, packets, picture_streams, require_video
from grainscope.video.edits import hidden_frames
from grainscope.video.facts import VideoFacts, read_facts
from grainscope.video.formats import FORMATS, UnreadableVideo, clock
from grainscope.video.index import Index, place_of, read_index

MOST_PASSED = 600
"""Packets. If a seek has not led to the wanted one by then, it is counted to from the start."""


@dataclass(frozen=True, eq=False)
class Frame:
    number: int
    """From 1, in the order in which the frames are shown."""
    seconds: float
    """Since the first frame."""
    pixels: NDArray[Any]
    """Upright RGB."""
    damaged: bool = False
    """The decoder has filled in parts of it, or of a frame that it may be predicted from."""
    colour: tuple[int, int] | None = None
    """If the pixels are HDR values: their primaries and transfer function, as ITU-T H.273 numbers them."""

    @property
    def clock(self) -> str:
        return clock(self.seconds)


class Video:
    """One track of a video, for one thread at a time. Every method may raise `UnreadableVideo`.

    With `hidden`, its frames are those that the file's edit list keeps players from showing.
    """

    def __init__(self, file: IO[bytes], track: int = 1, hidden: bool = False) -> None:
        self.file, self.track, self.format = file, track, require_video(file)
        self._only = hidden_frames(read_boxes(file), track)[1] if hidden else None
        if self._only is not None and not self._only.any():
            raise UnreadableVideo("The video hides no frames.")
        self._options = {"ignore_editlist": "1"} if hidden else {}
        self._container = open_container(file, **self._options)
        self._index: Index | None = None
        self._decoded: Iterator[Decoded] = iter(())
        self._last = 0
        self._fresh = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoded = iter(())
        self._container.close()

    @property
    def has_pictures(self) -> bool:
        """Voice messages come in the same kinds of file."""
        return bool(picture_streams(self._container))

    def describe(self, side: int) -> tuple[VideoFacts, NDArray[np.uint8]]:
        """Give its facts and its first frame, at most `side` pixels each way. It reads only the start of the file."""
        with decoding():
            self._rewind()
            first = self._first_frame(self._container, self._stream)
            facts = read_facts(self.format, self._container, self._stream, first)
            return facts, pixels.shown(first, side, facts.pixel_shape)

    def index(self, progress: Progress = unwatched) -> Index:
        """List its packets and frames. The first call reads the whole file."""
        if self._index is None:
            with decoding():
                self._rewind()
                self._index = read_index(
                    self._container, self._stream, self.format, self._only, self._first_time, progress
                )
        return self._index

    def count(self, progress: Progress = unwatched) -> int:
        return len(self.index(progress).seconds)

    def rows(self, progress: Progress = unwatched) -> list[tuple[str, str]]:
        """Put its facts in words, with the length and the rate as its frames give them."""
        times = self.index(progress).seconds
        rate = (len(times) - 1) / times[-1] if times[-1] else None
        facts = replace(self.describe(1)[0], seconds=rate and len(times) / rate, frame_rate=rate)
        return [*facts.rows(), ("Frames", f"{len(times):,}")]

    def seconds(self, number: int) -> float:
        if not 1 <= number <= self.count():
            raise UnreadableVideo(f"The video has frames 1 to {self.count():,}, and no frame {number:,}.")
        return float(self.index().seconds[number - 1])

    def shown_at(self, seconds: float) -> int:
        """Find the frame on the screen at that time, to the thousandth of a second as times are printed."""
        times = self.index().seconds
        if seconds > times[-1] + times[-1] / max(1, len(times) - 1) + 0.0005:
            raise UnreadableVideo(f"The video's last frame is at {times[-1]:.3f} s.")
        return max(1, int(np.searchsorted(times, seconds + 0.0005, "right")))

    def frame(self, number: int, side: int = 0, progress: Progress = unwatched) -> Frame:
        """Decode a frame with its own values; or, given `side`, as a player shows it and at most that large.

        Its own values always come from a new decoder, so that damage is filled in the same way every time.
        """
        index = self.index(progress)
        seconds, start = self.seconds(number), index.start_for(number)
        with decoding():
            if not (side and 0 < self._last < number and (index.counted or start <= index.holders[self._last - 1])):
                self._start_at(start, anew=not side)
            self._last = 0
            for reached, frame, _, damaged in self._decoded:
                progress(1)
                if reached > number:
                    break
                if reached == number:
                    self._last = number
                    if side:
                        shape = float(self._stream.sample_aspect_ratio or 1)
                        return Frame(number, seconds, pixels.shown(frame, side, shape), damaged)
                    colour = (frame.color_primaries, frame.color_trc) if frame.color_trc in HDR else None
                    values = pixels.exact(frame)
                    return Frame(number, seconds, values, damaged or self._overruns(number, values, progress), colour)
        raise UnreadableVideo(f"Frame {number:,} of the video is damaged, and cannot be decoded.")

    def frames(self, threads: int) -> Iterator[Decoded]:
        """Decode every frame, as fast as that many threads allow."""
        with decoding():
            self._start_at(int(self.index().keys[0]), anew=True, threads=threads)
            yield from self._decoded

    def strip(self, count: int, side: int, progress: Progress = unwatched) -> list[Frame]:
        """Give small frames from first to last. A key frame, which is quick to reach, stands for those near it."""
        index, frames = self.index(progress), []
        total = len(index.seconds)
        for wanted in sorted({1 + round(step * (total - 1) / max(1, count - 1)) for step in range(count)}):
            key = int(index.numbers[index.start_for(wanted)])
            with suppress(UnreadableVideo):
                frames.append(self.frame(key if key and wanted - key < total / count / 2 else wanted, side, progress))
        return frames

    @property
    def _stream(self) -> av.VideoStream:
        if not (streams := picture_streams(self._container)):
            raise UnreadableVideo("The file holds no pictures.")
        if not 1 <= self.track <= len(streams):
            raise UnreadableVideo(f"The video has no track {self.track}: its last is track {len(streams)}.")
        if streams[self.track - 1].codec_context is None:
            raise UnreadableVideo("The video's compression is not one that Grainscope reads.")
        return streams[self.track - 1]

    def _packets(self) -> Iterator[Any]:
        return packets(self._container, self._stream)

    def _first_frame(self, container: InputContainer, stream: av.VideoStream) -> av.VideoFrame:
        from_key = dropwhile(lambda each: not each.is_keyframe, packets(container, stream))
        for packet in chain(from_key, [None]):
            with suppress(av.InvalidDataError):
                for first in stream.codec_context.decode(packet):
                    return first
        raise UnreadableVideo(f"No frame of the {self.format} video can be decoded.")

    def _first_time(self) -> int:
        with open_container(self.file, **self._options) as container:
            return self._first_frame(container, picture_streams(container)[self.track - 1]).pts or 0

    def _overruns(self, number: int, values: NDArray[Any], progress: Progress) -> bool:
        """Tell whether a frame changes when more bytes follow its slices. HEVC's decoder does not say so itself."""
        if self._stream.codec_context.name != "hevc":
            return False
        self._start_at(self.index().start_for(number), anew=True, longer=True)
        frames, self._decoded, self._last = self._decoded, iter(()), 0
        for reached, frame, _, _ in frames:
            progress(1)
            if reached >= number:
                return reached == number and not np.array_equal(pixels.exact(frame), values)
        return False

    def _rewind(self) -> None:
        """Stand at the start, with a decoder that has not been used."""
        self._decoded, self._last = iter(()), 0
        if not self._fresh:
            self._container.close()
            self._container = open_container(self.file, **self._options)
        self._fresh = False

    def _start_at(self, key: int, anew: bool, threads: int = 1, longer: bool = False) -> None:
        if anew and key:
            self._rewind()
        if (found := self._seek(key) if key else None) is None:
            self._rewind()
            found = islice(self._packets(), key, None)
        decoder = self._stream.codec_context
        if not decoder.is_open:  # Threads that share a frame turn the concealing of damage off.
            decoder.thread_count, decoder.thread_type = threads, "FRAME"
        self._decoded = decode(decoder, lengthened(decoder, found) if longer else found, key, self.index())

    def _seek(self, key: int) -> Iterator[Any] | None:
        """Give the packets from this one on, if a seek finds it."""
        place, size, pts, dts = self.index().packets[key].tolist()[:4]
        indexed = FORMATS[self.format].indexed
        with suppress(av.FFmpegError):
            if indexed:
                self._container.seek(max(pts, dts), stream=self._stream)
            else:
                self._container.seek(max(0, place), unsupported_byte_offset=True)
            for packet in islice(following := self._packets(), MOST_PASSED):
                if place >= 0 and place_of(packet)[: 2 + indexed] == (place, size, pts)[: 2 + indexed]:
                    return chain([packet], following)
        return None
