"""Edit lists: the frames that an MP4 or QuickTime file stores and tells players not to show."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.video.boxes import Box, video_tracks

MAX_FRAMES = 1 << 22
"""Nineteen hours at 60 frames a second."""
MAX_EDITS = 1000


class Hidden(NamedTuple):
    """How many frames are hidden before the first that is shown, between others, and after the last."""

    before: int = 0
    between: int = 0
    after: int = 0
    seconds: float = 0

    @property
    def frames(self) -> int:
        return self.before + self.between + self.after


def hidden_frames(root: Box, track: int = 1) -> tuple[Hidden, NDArray[np.bool_]]:
    """Count a video track's hidden frames, and mark them in the order in which all its frames are stored."""
    nothing = Hidden(), np.zeros(0, np.bool_)
    if track > len(tracks := video_tracks(root)):
        return nothing
    box, movie_scale = tracks[track - 1], root["moov/mvhd"].timing[1]
    scale, edits = box["mdia/mdhd"].timing[1], _edits(box["edts/elst"].read())
    if not (edits and scale and movie_scale):
        return nothing
    lengths, delays = (_per_frame(box[f"mdia/minf/stbl/{name}"]) for name in ("stts", "ctts"))
    times = np.cumsum(lengths) - lengths
    times[: len(delays)] += delays[: len(times)]
    hidden = np.ones(len(times), np.bool_)
    for length, start in edits:
        end = start + round(length * scale / movie_scale) if length else np.inf
        hidden &= (times < start) | (times >= end)
    if hidden.all():
        return nothing
    before, after = int((times < times[~hidden].min()).sum()), int((times > times[~hidden].max()).sum())
    return Hidden(before, int(hidden.sum()) - before - after, after, float(lengths[hidden].sum() / scale)), hidden


def _edits(body: bytes) -> list[tuple[int, int]]:
    """List each edit's length and start. One that only waits is left out."""
    entry = struct.Struct(">Qq4x" if body[:1] == b"\1" else ">Ii4x")
    count = min(int.from_bytes(body[4:8]), max(0, len(body) - 8) // entry.size, MAX_EDITS)
    return [each for each in entry.iter_unpack(body[8 : 8 + count * entry.size]) if each[1] >= 0]


def _per_frame(table: Box) -> NDArray[np.int64]:
    """Expand a table of runs. One that claims too many frames is taken as empty."""
    body = table.read(8 + 8 * MAX_FRAMES)[8:]
    counts, values = np.frombuffer(body, ">i4", len(body) // 8 * 2).astype(np.int64).reshape(-1, 2).T
    return np.repeat(values, counts) if (counts >= 0).all() and counts.sum() <= MAX_FRAMES else values[:0]
