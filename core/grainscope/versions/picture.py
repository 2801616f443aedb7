"""A photo as it is compared: upright, in 8-bit colour, and without any bars around it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

from grainscope.model.orientation import TURNS, upright
from grainscope.photo import Photo
from grainscope.photo.appearance import colour_profile, flattened
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.registration import Keypoints, Shape, find_keypoints, shrunk
from grainscope.photo.video_frame import is_video_frame

Box = tuple[int, int, int, int]
"""Left, top, width, height."""

OVERVIEW_SIDE = 1024
BAR_TOLERANCE = 6
"""Levels by which compression moves a bar's colour."""
MIN_BAR_SHARE = 0.6
"""Of a bar's line that has the bar's colour. The rest may be lettering."""
MIN_BAR_STEP = 0.45
"""The share of that colour falls by this much at once where a bar ends. Beside a white sky it falls gradually."""
MIN_CONTENT = 0.2
"""Of the height or width."""


@dataclass(frozen=True)
class Shot:
    """The camera and the moment that a file records. Zones are left out, since programs add and drop them."""

    camera: str = ""
    moment: str = ""
    is_frame: bool = False
    """Of a video. Its coding repeats the still parts of one frame in the next, grain and all."""

    @classmethod
    def of(cls, data: bytes, metadata: Metadata) -> Self:
        fraction = metadata.exif.text(Base.SubsecTimeOriginal).strip().rstrip("0")
        return cls(metadata.model, metadata.taken and f"{metadata.taken[:19]}.{fraction}", is_video_frame(data))

    def is_other_than(self, other: "Shot") -> bool:
        """One camera at two moments. A program that drops the fraction of a second does not make another moment."""
        shorter, longer = sorted((self.moment, other.moment), key=len)
        return bool(self.camera) and self.camera == other.camera and not longer.startswith(shorter)


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: NDArray[np.uint8]
    """(rows, columns, 3)."""
    missing: NDArray[np.bool_] | None = None
    shot: Shot = field(default_factory=Shot)
    is_damaged: bool = False
    """The flat grey that stands for what is `missing` is then no bar."""
    profile: bytes = b""
    """Its colour profile, which `pixels` have not been through."""
    unflattened: "Picture | None" = None
    """If it has transparency: the same with that left out, and not laid on a backdrop."""
    _keypoints: dict[tuple[int, int], Keypoints] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, photo: Photo) -> Self:
        metadata = photo.shared(metadata_of)
        shot, profile = Shot.of(photo.data, metadata), colour_profile(photo.data, metadata)
        stored = cls.from_pixels(photo, shot, profile)
        if photo.opacity is None:
            return stored
        return replace(cls.from_pixels(flattened(photo), shot, profile), unflattened=stored)

    @classmethod
    def from_pixels(cls, photo: Photo, shot: Shot, profile: bytes = b"") -> Self:
        pixels = photo.pixels if photo.white == 255 else cv2.convertScaleAbs(photo.pixels, alpha=255 / photo.white)
        if pixels.ndim == 2 or pixels.shape[2] == 1:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
        turn = TURNS[photo.orientation]  # OpenCV turns a picture ten times as quickly as a copy of a view does.
        pixels = cv2.transpose(pixels) if turn.transposed else pixels
        if turn.flip_rows or turn.flip_columns:
            pixels = cv2.flip(pixels, -1 if turn.flip_rows and turn.flip_columns else int(turn.flip_columns))
        missing = None if photo.missing is None else upright(photo.missing, photo.orientation)
        return cls(pixels, missing, shot, photo.jpeg is not None and missing is not None, profile)

    @property
    def shape(self) -> Shape:
        return self.pixels.shape[0], self.pixels.shape[1]

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    @cached_property
    def overview(self) -> NDArray[np.uint8]:
        """Grey, and small."""
        return shrunk(self.grey, OVERVIEW_SIDE / max(self.shape))

    @cached_property
    def content(self) -> Box:
        """What lies within the bars of a screen, a frame or a caption; the whole picture if there are none."""
        rows, columns = self.shape
        if self.is_damaged:
            return 0, 0, columns, rows
        top, bottom = _between_bars(self.grey[:, :: max(1, columns // 256)])
        left, right = _between_bars(self.grey[top : bottom : max(1, (bottom - top) // 256)].T)
        if right - left < columns:
            top, bottom = _between_bars(self.grey[:, left : right : max(1, (right - left) // 256)])
        return left, top, right - left, bottom - top

    def keypoints(self, side: int, most: int) -> Keypoints:
        """Those of the content, reduced to the area of a square of this side."""
        if (side, most) not in self._keypoints:
            left, top, width, height = self.content
            small = shrunk(self.grey[top : top + height, left : left + width], side / np.sqrt(width * height))
            found = find_keypoints(small, (height, width), most)
            places = found.places + np.array([left, top], np.float32)
            self._keypoints[side, most] = Keypoints(places, found.descriptors, found.step)
        return self._keypoints[side, most]


def metadata_of(photo: Photo) -> Metadata:
    return Metadata(photo.data)


def _between_bars(lines: NDArray[np.uint8]) -> tuple[int, int]:
    start, stop = _bar(lines), len(lines) - _bar(lines[::-1])
    return (start, stop) if stop - start >= MIN_CONTENT * len(lines) else (0, len(lines))


def _bar(lines: NDArray[np.uint8]) -> int:
    """How many of the first lines are of one flat colour, with lettering at most, up to a straight edge."""
    colour = int(np.median(lines[0]))
    if (np.abs(lines[0].astype(np.int16) - colour) <= 1).mean() < 0.9:
        return 0
    share = (np.abs(lines.astype(np.int16) - colour) <= BAR_TOLERANCE).mean(axis=1)
    run = max(4, len(lines) // 16)  # A line of lettering is lower than this.
    busy = np.convolve(share < MIN_BAR_SHARE, np.ones(run), "valid") >= run
    end = int(busy.argmax())
    return end if end and share[max(0, end - 3)] - share[min(end + 1, len(share) - 1)] >= MIN_BAR_STEP else 0
