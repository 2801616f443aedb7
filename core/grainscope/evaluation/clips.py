"""Scripted edits of real video clips: a span cut out or frozen, and the whole encoded again."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from grainscope.video.reader import Video

MOST_SECONDS, MOST_FRAMES = 7.0, 240
MARGIN = 0.4
"""Seconds that are left on either side of an edit."""


class Encoding(NamedTuple):
    side: int
    options: dict[str, str]
    rate: int = 0
    """If it is not 0, frames are dropped or repeated to give so many a second."""


ENCODINGS = (
    Encoding(640, {"crf": "23"}),
    Encoding(480, {"crf": "28", "g": "50", "bf": "0", "sc_threshold": "0"}),
    Encoding(640, {"crf": "26"}, 25),
)


class Footage(NamedTuple):
    """The start of a clip, reduced for one encoding."""

    frames: list[av.VideoFrame]
    played: NDArray[np.int64]
    """Which frame, from 0, an uncut copy shows at each step."""
    rate: Fraction
    rotation: int
    encoding: Encoding

    def cut(self, rng: np.random.Generator) -> tuple[NDArray[np.int64], int]:
        """Take out one to two seconds. Returns what is left, and the number of the first frame after the cut."""
        start, length = self._span(rng, 1, 2)
        return np.delete(self.played, np.s_[start : start + length]), start + 1

    def frozen(self, rng: np.random.Generator) -> tuple[NDArray[np.int64], int]:
        """Cover about a second with one frame. Returns the result, and the number of the first repeat."""
        start, length = self._span(rng, 1, 1.2)
        played = self.played.copy()
        played[start : start + length] = played[start - 1]
        return played, start + 1

    def encode(self, played: Sequence[int] | NDArray[np.int64], target: Path) -> None:
        with av.open(str(target), "w", "mp4") as file:
            options = {"preset": "veryfast", "threads": "1", **self.encoding.options}
            stream = file.add_stream("libx264", self.rate, options=options)
            stream.width, stream.height = self.frames[0].width, self.frames[0].height
            stream.set_display_rotation(self.rotation)
            for step, each in enumerate(played):
                frame = self.frames[each]
                frame.pts, frame.time_base, frame.pict_type = step, 1 / self.rate, av.video.frame.PictureType.NONE
                file.mux(stream.encode(frame))
            file.mux(stream.encode())

    def _span(self, rng: np.random.Generator, least: float, most: float) -> tuple[int, int]:
        margin, count = round(MARGIN * self.rate), len(self.played)
        length = min(int(np.ceil(rng.uniform(least, most) * self.rate)), count - 2 * margin)
        return int(rng.integers(margin, count - margin - length + 1)), length


def read_footage(path: Path, encoding: Encoding) -> Footage | None:
    """Return None if the clip is too short for a cut of a second."""
    with path.open("rb") as file, Video(file) as video:
        seconds = video.index().seconds[:MOST_FRAMES]
        seconds = seconds[seconds <= MOST_SECONDS]
        if seconds[-1] < 1.2 + 2 * MARGIN:
            return None
        frames, rotation = [], 0
        for _, (_, frame, _, _) in zip(seconds, video.frames(1), strict=False):
            scale = min(1, encoding.side / max(frame.width, frame.height))
            width, height = (2 * round(side * scale / 2) for side in (frame.width, frame.height))
            planes = frame.to_ndarray(width=width, height=height, format="yuv420p", interpolation="AREA", threads=1)
            frames.append(av.VideoFrame.from_ndarray(planes, "yuv420p"))
            rotation = frame.rotation
    rate = Fraction(encoding.rate or round((len(seconds) - 1) / seconds[-1]))
    steps = np.arange(int(seconds[-1] * rate) + 1) / float(rate)
    played = np.searchsorted(seconds, steps + 0.5 / float(rate)) - 1 if encoding.rate else np.arange(len(frames))
    return Footage(frames, np.minimum(played, len(frames) - 1), rate, rotation, encoding)
