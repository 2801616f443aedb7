"""What a match found, as facts, and the words for them. It needs none of the arithmetic."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, Self

from grainscope.model.layer import Layer
from grainscope.model.orientation import upright_shape

THRESHOLD = 60.0
"""The customary PCE for a match. Chance alone gives about 1 at one place, and about 30 as the best of every crop."""
RESIZED_THRESHOLD = 28.0
"""For a whole frame that was shrunk. Its size gives the scale, so nothing is searched and chance stays lower."""
SMALLEST_RESIZED = 800
"""The long side of the smallest copies on which that threshold was measured."""
MIN_SIDE = 64
MODEL_ONLY = "The fingerprint looks like a pattern that a whole model shares, so this shows the model, not the device."

TURN_WORDS = {
    1: "",
    6: "turned a quarter anticlockwise",
    8: "turned a quarter clockwise",
    3: "turned upside down",
    2: "mirrored",
    4: "mirrored",
    5: "mirrored and turned",
    7: "mirrored and turned",
}
"""What happened to a photo that this EXIF orientation brings back into line with the fingerprint; likeliest first."""

Shape = tuple[int, int]


class Cause(StrEnum):
    """How a comparison ended. Cases store these values."""

    FOUND = "found"
    NOT_FOUND = "not_found"
    SHARED_ONLY = "shared_only"
    NO_FIT = "no_fit"
    NO_CROP = "no_crop"
    LITTLE_USABLE = "little_usable"
    TOO_SMALL = "too_small"
    BLANK = "blank"
    UNREADABLE = "unreadable"
    UNLIKE_OTHERS = "unlike_others"
    ONLY_OF_ITS_SIZE = "only_of_its_size"

    @property
    def words(self) -> str:
        """Of a cause that lies in the photo, whatever the fingerprint."""
        return _WORDS[self]


_WORDS = {
    Cause.TOO_SMALL: f"The photo is too small: a fingerprint needs at least {MIN_SIDE} pixels each way.",
    Cause.BLANK: "Nearly all of the photo is black, clipped, blank or missing, so it holds no sensor noise.",
    Cause.UNREADABLE: "The file cannot be read as a photo.",
    Cause.UNLIKE_OTHERS: "Its noise is not close enough to any other photo's to tell.",
    Cause.ONLY_OF_ITS_SIZE: "No other photo has its size.",
}


@dataclass(frozen=True, eq=False)
class Match:
    cause: Cause
    photo: tuple[int, int] = (0, 0)
    """Rows and columns, as stored."""
    sensor: tuple[int, int] = (0, 0)
    """Those of the fingerprint."""
    best_pce: float | None = None
    """None if nothing was correlated."""
    turn: int = 1
    """The EXIF orientation that brings the photo, as stored, into line with the fingerprint."""
    corner: tuple[int, int] = (0, 0)
    """Row and column of the fingerprint where the photo then begins; negative if the photo is the larger."""
    is_reference: bool = False
    layer: Layer | None = None
    """Where the fingerprint is missing, upright. None unless asked for, matched, and strong enough to map."""
    scale: float = 1.0
    """The photo's size over the fingerprint's, if it was compared as a shrunk copy of the whole frame."""
    model_only: bool = False
    """Whether the fingerprint repeats itself, as a pattern does that a whole model shares."""

    @property
    def threshold(self) -> float:
        return RESIZED_THRESHOLD if self.scale < 1 and max(self.photo) >= SMALLEST_RESIZED else THRESHOLD

    @property
    def matched(self) -> bool | None:
        """None: not testable."""
        return {Cause.FOUND: True, Cause.NOT_FOUND: False, Cause.SHARED_ONLY: False}.get(self.cause)

    @property
    def pce(self) -> float | None:
        return None if self.matched is None else self.best_pce

    @property
    def words(self) -> str:
        return match_words(self.matched)

    @property
    def reason(self) -> str:
        sizes = f"The photo has {size_words(self.photo)} pixels and the fingerprint {size_words(self.sensor)}"
        measured = f"PCE {round(self.best_pce or 0):,}; a match needs more than {self.threshold:.0f}"
        match self.cause:
            case Cause.FOUND:
                return f"The photo carries the fingerprint ({measured}).{self._history()}"
            case Cause.NOT_FOUND:
                faint = " It was compared as a resized copy, in which a fingerprint is often too faint to find."
                return f"The fingerprint was not found in the photo ({measured}).{faint * (self.scale < 1)}"
            case Cause.SHARED_ONLY:
                shared = "It does carry a pattern that the camera shares with its model and related ones."
                return f"The sensor's own fingerprint was not found in the photo ({measured}). {shared}"
            case Cause.NO_FIT:
                return f"{sizes}. Neither fits inside the other, so they cannot be compared."
            case Cause.NO_CROP:
                doubt = "It may have been resized, which hides a fingerprint, so it cannot be compared."
                return f"{sizes}, and no crop lines up (at best {measured}). {doubt}"
            case Cause.LITTLE_USABLE:
                return f"Too little of the photo is usable to tell ({measured})."
        return self.cause.words

    def to_json(self) -> dict[str, Any]:
        """All but the layer."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "layer"}

    @classmethod
    def from_json(cls, facts: Mapping[str, Any]) -> Self:
        pairs = {name: tuple(facts[name]) for name in ("photo", "sensor", "corner")}
        return cls(**{**facts, **pairs, "cause": Cause(facts["cause"])})

    def _history(self) -> str:
        words = f" Its stored pixels are {TURN_WORDS[self.turn]}, compared with the references." * (self.turn != 1)
        own, whole = (rows * columns for rows, columns in (self.photo, self.sensor))
        if self.scale < 1:
            words += f" It is the whole frame, resized to {self.scale:.0%}."
        elif own < whole:
            words += f" It is a crop that begins at x {self.corner[1]}, y {self.corner[0]} of the references' frame."
        elif own > whole:
            words += " The references cover only part of it."
        if self.model_only:
            words += f" {MODEL_ONLY}"
        if self.is_reference:
            words += " It is itself one of the references, so this match shows nothing."
        return words


def fitting_turns(photo: Shape, sensor: Shape) -> list[int]:
    """Those in which a photo of this shape lies inside the sensor, or the sensor inside it."""
    shapes = {turn: upright_shape(photo, turn) for turn in TURN_WORDS}
    return [turn for turn, (rows, columns) in shapes.items() if (rows - sensor[0]) * (columns - sensor[1]) >= 0]


def whole_frame_turns(photo: Shape, sensor: Shape) -> list[int]:
    """Those in which a photo has the sensor's size, or its proportions to within a pixel of rounding."""
    scale = max(photo) / max(sensor)
    if scale > 1 or abs(min(photo) - scale * min(sensor)) >= 1:
        return []
    shapes = {turn: upright_shape(photo, turn) for turn in TURN_WORDS}
    return [turn for turn, (rows, columns) in shapes.items() if (rows - columns) * (sensor[0] - sensor[1]) >= 0]


def comparable(photo: Shape, sensor: Shape) -> bool:
    """Whether a photo of this shape could be a whole frame of this sensor, large enough to tell."""
    return bool(whole_frame_turns(photo, sensor)) and max(photo) >= min(SMALLEST_RESIZED, max(sensor))


def match_words(matched: bool | None) -> str:
    return {True: "match", False: "no match", None: "not testable"}[matched]


def size_words(shape: tuple[int, ...]) -> str:
    return f"{shape[1]} x {shape[0]}"


def grouped_words(number: int) -> str:
    return f"It shares its sensor noise with the other photos of group {number}."
