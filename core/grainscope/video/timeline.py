"""One pass through a video, which measures every frame and keeps none."""

import io
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.work import CORES, Progress, part, unwatched
from grainscope.video.formats import UnreadableVideo

if TYPE_CHECKING:
    import av

    from grainscope.video.reader import Video

SAMPLED, LIKENESS = 192, 24
"""Sides of the square pictures to which each frame is reduced, whatever its shape."""
BLACK = 24
"""Levels. Video's black is 16, and compression adds a little."""
MOST_THREADS = 8
"""Each holds frames of its own, and more gain little."""
_TYPES = b"?IPBPIPB"
"""By FFmpeg's number for a picture's type."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each array has one row for each frame. A change is the one from the frame before, in levels of 255."""

    seconds: NDArray[np.float64]
    types: NDArray[np.uint8]
    """The letter I, P or B; `?` if the frame could not be decoded."""
    sizes: NDArray[np.int64]
    """In bytes."""
    damaged: NDArray[np.bool_]
    grain: NDArray[np.float32]
    """The mean change of single pixels, which noise makes too."""
    motion: NDArray[np.float32]
    """The mean change of the likeness, in which noise has averaged out."""
    likeness: NDArray[np.uint8]
    """The upright frame's brightness without its bars, `LIKENESS` pixels a side."""
    jumps: NDArray[np.float32]
    """By how many seconds the stream's clock jumps."""

    def __len__(self) -> int:
        return len(self.seconds)

    @property
    def steps(self) -> NDArray[np.float64]:
        """Seconds since the frame before."""
        return np.diff(self.seconds, prepend=0)

    @property
    def period(self) -> float:
        """The usual time from one frame to the next."""
        return max(1e-3, float(np.median(self.steps[1:]))) if len(self) > 1 else 1.0

    def to_bytes(self) -> bytes:
        np.savez(file := io.BytesIO(), **{each.name: getattr(self, each.name) for each in fields(self)})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            return cls(*(stored[each.name] for each in fields(cls)))


def measure(video: "Video", progress: Progress = unwatched, threads: int = CORES) -> Timeline:
    """Decode every frame once. It needs about 700 bytes for each, besides the decoder's own memory."""
    import cv2

    from grainscope.video.pixels import bit_depth, turn_of, upright

    index = video.index(part(progress, 0, 0.03))
    count = len(index.seconds)
    types, sizes, damaged = np.full(count, _TYPES[0], np.uint8), np.zeros(count, np.int64), np.ones(count, np.bool_)
    grain, motion = np.zeros(count, np.float32), np.zeros(count, np.float32)
    likeness, jumps = np.zeros((count, LIKENESS, LIKENESS), np.uint8), np.zeros(count, np.float32)
    second_fields = np.roll(index.packets["size"] * index.packets["second"], -1)
    packet_sizes = index.packets["size"] + second_fields
    before = turn = area = None
    for number, frame, packet, is_damaged in video.frames(min(threads, MOST_THREADS)):
        at, turn = number - 1, turn or turn_of(frame)
        types[at], sizes[at], damaged[at] = _TYPES[frame.pict_type % 8], packet_sizes[packet], is_damaged
        brightness = _brightness(frame)
        area = area or between_bars(brightness >> max(0, bit_depth(frame) - 8) * (brightness.itemsize > 1))
        sampled = cv2.resize(brightness[area], (SAMPLED, SAMPLED))  # That keeps the noise, which averaging would not.
        if sampled.itemsize > 1:
            sampled = (sampled >> bit_depth(frame) - 8).astype(np.uint8)
        likeness[at] = upright(cv2.resize(sampled, (LIKENESS, LIKENESS), interpolation=cv2.INTER_AREA), turn)
        if before is not None:
            grain[at] = cv2.norm(sampled, before[0], cv2.NORM_L1) / SAMPLED**2
            motion[at] = cv2.norm(likeness[at], before[1], cv2.NORM_L1) / LIKENESS**2
        before = sampled, likeness[at]
        progress(0.03 + 0.97 * number / count)
    if before is None:
        raise UnreadableVideo(f"No frame of the {video.format} video can be decoded.")
    jumps[[number - 1 for number in index.jumps]] = list(index.jumps.values())
    return Timeline(index.seconds, types, sizes, damaged, grain, motion, likeness, jumps)


def between_bars(grey: NDArray[Any]) -> tuple[slice, slice]:
    """Find the picture between a player's or an editor's black bars: two of one width, each with a straight edge."""
    for axis, lines in enumerate((grey > BLACK, grey.T > BLACK)):
        lit = np.flatnonzero(lines.any(axis=1))
        margin = int(lit[0]) if len(lit) else 0
        if 4 < margin < 0.4 * len(lines) and abs(len(lines) - 1 - lit[-1] - margin) <= 4:
            edges = lines[margin : margin + 5].mean(axis=1), lines[-margin - 5 : -margin].mean(axis=1)
            if min(each.max() for each in edges) > 0.5:
                return (slice(None), slice(margin, -margin)) if axis else (slice(margin, -margin), slice(None))
    return slice(None), slice(None)


def _brightness(frame: "av.VideoFrame") -> NDArray[Any]:
    from grainscope.video.decoder import samples

    format = frame.format
    is_planar = format.name.startswith(("yuv", "gray")) and format.components[0].bits >= 8 and not format.is_big_endian
    return samples(frame if is_planar else frame.reformat(format="gray", threads=1), 0)
