"""Decoding a track's packets into numbered frames, and noticing the damage that the decoder conceals."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from grainscope.video.bitstream import Stream
from grainscope.video.index import Index

MOST_REORDERED = 8
"""Frames. After so many more, the decoder has seldom any use for a frame."""


class Decoded(NamedTuple):
    number: int
    frame: av.VideoFrame
    """Take what is needed from it before asking for the next: its memory is used again."""
    packet: int
    damaged: bool
    """Parts are filled in, of this frame or of one that it may be predicted from."""


def decode(decoder: Any, packets: Iterable[Any], first: int, index: Index) -> Iterator[Decoded]:
    """Yield the frames in the order in which they are shown. `packets` start with the key packet `first`."""
    faults = _Faults(index, decoder.name == "hevc")
    waiting: deque[tuple[int, av.VideoFrame]] = deque()
    count = 0

    def release() -> Iterator[Decoded]:
        nonlocal count
        packet, frame = waiting.popleft()
        count += 1
        if 0 < (number := count if index.counted else int(index.numbers[packet])) <= len(index.holders):
            yield Decoded(number, frame, packet, faults.reach(packet))
        faults.retire(frame)

    for frame in _frames(decoder, packets, first, index, faults):
        waiting.append((faults.inspect(frame), frame))
        # A frame may be predicted from one that is shown later, so it waits until that one has been inspected.
        while waiting and (len(waiting) > MOST_REORDERED or min(faults.pending, default=np.inf) > waiting[0][0]):
            yield from release()
    while waiting:
        yield from release()


def lengthened(decoder: Any, packets: Iterable[Any]) -> Iterator[Any]:
    """Give packets that decode to the same frames, unless a slice is damaged and runs past its end."""
    coded = Stream(decoder.name, decoder.extradata)
    for packet in packets:
        longer = av.Packet(coded.lengthened(bytes(packet)))
        for each in packet.iter_sidedata():
            longer.set_sidedata(each)
        yield longer


def samples(frame: av.VideoFrame, plane: int) -> NDArray[Any]:
    """View one plane of a planar frame, without copying it."""
    stored: Any = frame.planes[plane]
    kind = np.dtype(np.uint16 if frame.format.components[0].bits > 8 else np.uint8)
    return np.ndarray((stored.height, stored.width), kind, stored, strides=(stored.line_size, kind.itemsize))


class _Faults:
    """The packets that did not decode whole.

    FFmpeg's HEVC decoder says nothing when a slice ends early, and leaves the rest as its memory was. So the last row
    of colour is zeroed in frames that it has done with, and a frame that still ends in zeros was not finished.
    """

    def __init__(self, index: Index, is_hevc: bool) -> None:
        self._index, self._is_hevc = index, is_hevc
        self._retired: deque[av.VideoFrame] = deque()
        self._first_in_group: dict[int, int] = {}
        self.pending: set[int] = set()
        """Packets that went in, and whose frames have not come out."""

    def add(self, packet: int) -> None:
        key = self._index.key_of(packet)
        self._first_in_group[key] = min(packet, self._first_in_group.get(key, packet))

    def reach(self, packet: int) -> bool:
        return bool(self._first_in_group) and self._first_in_group.get(self._index.key_of(packet), np.inf) <= packet

    def inspect(self, frame: av.VideoFrame) -> int:
        """Note what a frame shows of damage, and return its packet."""
        packet, numbers = min(frame.pts or 0, len(self._index.numbers) - 1), self._index.numbers
        self.pending.discard(packet)
        self.pending -= {each for each in self.pending if numbers[each] < numbers[packet] - MOST_REORDERED}
        if frame.is_corrupt or (self._has_colour(frame) and not samples(frame, 2)[-1, -4:].any()):
            self.add(packet)
        return packet

    def retire(self, frame: av.VideoFrame) -> None:
        if self._has_colour(frame):
            self._retired.append(frame)
            if len(self._retired) > MOST_REORDERED:
                (oldest := self._retired.popleft()).make_writable()  # A copy, if the decoder does still use it.
                samples(oldest, 2)[-1] = 0

    def _has_colour(self, frame: av.VideoFrame) -> bool:
        return self._is_hevc and frame.format.name.startswith("yuv")


def _frames(decoder: Any, packets: Iterable[Any], first: int, index: Index, faults: _Faults) -> Iterator[Any]:
    """Each packet's place in the track goes through the decoder as its time, and comes out on its frame."""
    coded = Stream(decoder.name, decoder.extradata)
    for place, packet in zip(range(first, len(index.numbers)), packets, strict=False):
        packet.pts = packet.dts = place
        if index.numbers[place]:
            faults.pending.add(place)
        if packet.is_corrupt or coded.is_blanked(bytes(packet)):
            faults.add(place)
        try:
            yield from decoder.decode(packet)
        except (av.InvalidDataError, av.error.PatchWelcomeError, av.error.PermissionError):  # The last is FFmpeg's -1.
            faults.add(place)
            if index.counted:  # The later frames would get wrong numbers.
                break
    try:
        yield from decoder.decode(None)
    except av.InvalidDataError:
        return
