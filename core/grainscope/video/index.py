"""Which packet of a track holds which frame, and when it is shown."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from grainscope.runtime.work import Progress
from grainscope.video.bitstream import Stream
from grainscope.video.demuxing import packets
from grainscope.video.formats import BARE, FORMATS, UnreadableVideo

MOST_FORWARD = 10.0
"""Seconds. A stream's clock that leaps further, or goes back, has been reset. FFmpeg draws the same line."""
_NONE = -(1 << 62)
_PACKET = np.dtype([(name, np.int64) for name in ("place", "size", "pts", "dts", "length", "key", "shown", "second")])


@dataclass(frozen=True, eq=False)
class Index:
    packets: NDArray[Any]
    """In stored order, with the fields of `_PACKET`. `second` marks the second field of a frame."""
    numbers: NDArray[np.int64]
    """For each packet, the number of the frame that it starts, or 0."""
    holders: NDArray[np.int64]
    """For each frame, its packet."""
    seconds: NDArray[np.float64]
    """For each frame, since the first."""
    keys: NDArray[np.int64]
    """The packets at which decoding can start."""
    counted: bool
    """Whether only decoding from the start tells the frames' order, because they are reordered and have no times."""
    jumps: dict[int, float]
    """By how many seconds the stream's clock jumps at these frames. `seconds` runs on without the jumps."""

    def key_of(self, packet: int) -> int:
        """Find the last key packet up to this one."""
        return int(self.keys[max(0, int(np.searchsorted(self.keys, packet, "right")) - 1)])

    def start_for(self, number: int) -> int:
        """Find the packet from which a frame is decoded. One shown before its own key frame needs the group before."""
        key = int(self.keys[0]) if self.counted else self.key_of(int(self.holders[number - 1]))
        return self.key_of(key - 1) if self.numbers[key] > number else key


def read_index(
    container: InputContainer,
    stream: Any,
    format: str,
    only: NDArray[np.bool_] | None,
    first_time: Callable[[], int],
    progress: Progress,
) -> Index:
    """Read every packet. `only` marks those to number, if not all that a player shows.

    `first_time` decodes the first frame for its time stamp. It is asked only if frames precede the first key frame.
    """
    table = _packets(container, stream, progress)
    if not len(table):
        raise UnreadableVideo("The video holds no frames.")
    keys = np.flatnonzero(table["key"] & ~table["second"]) if table["key"].any() else np.zeros(1, np.int64)
    tick = float(stream.time_base or 0)
    unstamped = bool((table["pts"][table["second"] == 0] == _NONE).any()) or format in ("AVI", "ASF", *BARE)
    stamps, jumps = _stamps(table, unstamped, 0 if FORMATS[format].indexed else tick)
    shown = (table["shown"] & ~table["second"]).astype(np.bool_)
    shown[: keys[0]] = False  # They are predicted from frames that are not there.
    if not unstamped and (leading := shown & (stamps < stamps[keys[0]])).any():  # So may these be.
        shown &= ~leading | (table["pts"] >= first_time())
    if only is not None:
        shown &= np.pad(only, (0, len(shown)))[: len(shown)]
    if not shown.any():
        raise UnreadableVideo("The video holds no frames.")
    holders = np.flatnonzero(shown)[np.argsort(stamps[shown], kind="stable")]
    numbers = np.zeros(len(table), np.int64)
    numbers[holders] = np.arange(1, len(holders) + 1)
    ambiguous = unstamped or len(np.unique(stamps[shown])) < len(holders)
    counted = ambiguous and only is None and bool(stream.codec_context.has_b_frames)
    at_frames = {int(numbers[at:][shown[at:]].min()): by for at, by in jumps.items() if at > keys[0] and shown[at]}
    return Index(table, numbers, holders, (stamps[holders] - stamps[holders[0]]) * tick, keys, counted, at_frames)


def place_of(packet: Any) -> tuple[int, int, int]:
    """Give what tells a packet from the others: its position, size and time."""
    return -1 if packet.pos is None else packet.pos, packet.size, _NONE if packet.pts is None else packet.pts


def _packets(container: InputContainer, stream: Any, progress: Progress) -> NDArray[Any]:
    coded = Stream(stream.codec_context.name, stream.codec_context.extradata)
    interlaced = bool(coded.sequence and coded.sequence.has_fields)
    values, first_field, size = array("q"), None, container.size or 1
    for count, packet in enumerate(packets(container, stream)):
        if count % 32 == 0:
            progress(min(1, (packet.pos or 0) / size))
        field = coded.field(bytes(packet)) if interlaced else None
        second = bool(field and first_field == (field[0], 1 - field[1]))
        first_field = None if second else field
        values.extend((*place_of(packet), _NONE if packet.dts is None else packet.dts, packet.duration or 0))
        values.extend((packet.is_keyframe, not packet.is_discard, second))
    return np.frombuffer(values, _PACKET)


def _stamps(table: NDArray[Any], unstamped: bool, tick: float) -> tuple[NDArray[np.int64], dict[int, float]]:
    """Give each packet's time, and the jumps that were taken out. `tick` is 0 if the clock cannot jump."""
    decoded = np.where(table["dts"] == _NONE, table["pts"], table["dts"])
    known = decoded != _NONE
    if not known.all():  # Each without a time follows the last that has one by the lengths between.
        elapsed = np.cumsum(table["length"]) - table["length"]
        last = np.maximum.accumulate(np.where(known, np.arange(len(table)), known.argmax()))
        decoded = np.where(known.any(), decoded[last], 0) + elapsed - elapsed[last]
    stamps = decoded if unstamped else np.where(table["pts"] == _NONE, decoded, table["pts"])
    steps = np.diff(decoded)
    jumping = (steps * tick < -0.001) | (steps * tick > MOST_FORWARD)
    if not jumping.any() or jumping.all():
        return stamps, {}
    usual, stamps, jumps = int(np.median(steps[~jumping])), stamps.copy(), {}
    starts = np.flatnonzero(jumping) + 1
    end, shift = int(stamps[: starts[0]].max()), 0
    for start, stop in zip(starts, [*starts[1:], len(stamps)], strict=True):
        before, shift = shift, end + usual - int(stamps[start:stop].min())
        stamps[start:stop] += shift
        end, jumps[int(start)] = int(stamps[start:stop].max()), (before - shift) * tick
    return stamps, jumps
