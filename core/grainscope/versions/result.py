"""What a comparison of two pictures found. It holds facts only; `wording` makes the prose."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from grainscope.model.outline import Outline

Role = Literal["reference", "questioned"]


class Relation(StrEnum):
    SAME = "same"
    """One picture, and no local difference."""
    DIFFERS = "differs"
    SIMILAR = "similar"
    """Another exposure of the scene, or not shown to be the same one. It is never reported as an edit."""
    UNRELATED = "unrelated"
    NOT_TESTABLE = "not_testable"
    FAILED = "failed"

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")


class Ground(StrEnum):
    """Why a comparison has its outcome."""

    COPY = "copy"
    EDIT = "edit"
    CUT_OUT = "cut_out"
    VIEWPOINT = "viewpoint"
    GRAIN = "grain"
    MOMENT = "moment"
    FRAMES = "frames"
    GRAPHICS = "graphics"
    NO_MATCH = "no_match"
    PLAIN = "plain"
    UNREADABLE = "unreadable"

    @property
    def outcome(self) -> Relation:
        return {
            Ground.COPY: Relation.SAME,
            Ground.EDIT: Relation.DIFFERS,
            Ground.CUT_OUT: Relation.DIFFERS,
            Ground.NO_MATCH: Relation.UNRELATED,
            Ground.PLAIN: Relation.NOT_TESTABLE,
            Ground.UNREADABLE: Relation.FAILED,
        }.get(self, Relation.SIMILAR)

    @property
    def is_version(self) -> bool:
        """Whether the two are versions of one picture. One that only borrows a part of the other is not."""
        return self in (Ground.COPY, Ground.EDIT)


@dataclass(frozen=True)
class Side:
    """One of the two pictures, upright. The size is 0 if it could not be read."""

    sha256: str = ""
    width: int = 0
    height: int = 0
    content: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Left, top, width and height of what lies within any bars."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width


@dataclass(frozen=True, eq=False)
class Region:
    label: str
    outline: Outline
    """In the questioned picture."""
    levels: float
    """The mean difference in it, of 255."""


@dataclass(frozen=True)
class Look:
    """One picture's tones, over the unchanged part that both show."""

    brightness: float
    contrast: float
    saturation: float
    warmth: float
    """Red less blue."""
    sharpness: float
    """Fine detail over coarser detail."""


@dataclass(frozen=True)
class Sign:
    """Something that suggests that one side is nearer the source."""

    key: str
    nearer: Role


@dataclass(frozen=True, eq=False)
class Comparison:
    ground: Ground
    reference: Side
    questioned: Side
    transform: NDArray[np.floating] | None = None
    """3x3, from the reference's x, y, 1 to the questioned picture's. Only rough for similar pictures."""
    regions: tuple[Region, ...] = ()
    """What differs, the largest first; for a cut-out, the part that both pictures have."""
    looks: tuple[Look, Look] | None = None
    signs: tuple[Sign, ...] = ()
    grain: float = 0.0
    """The correlation of the two pictures' grain where the scene is smoothest. Two exposures give about 0."""
    noise: float = 0.0
    """The typical difference, in levels, outside the regions."""
    resolution: float = 1.0
    """At what share of the questioned picture's size the two were compared."""
    other_moment: bool = False
    """Whether the files name one camera and two times."""
    problem: str = ""
    """Why a file could not be read."""

    @property
    def outcome(self) -> Relation:
        return self.ground.outcome

    @property
    def nearer(self) -> Role | None:
        """The side that every sign points to."""
        sides = {sign.nearer for sign in self.signs}
        return sides.pop() if len(sides) == 1 else None

    def with_signs(self, *signs: Sign) -> Self:
        return replace(self, signs=(*self.signs, *signs))

    def from_carried(self) -> Self:
        """Where the reference lay inside the questioned file: being the smaller, it is not therefore the later."""
        carried = [Sign("carried", "reference")] * (self.ground is Ground.EDIT)
        return replace(self, signs=(*carried, *(sign for sign in self.signs if sign.nearer == "reference")))

    def mask(self) -> NDArray[np.uint8]:
        """The size of the questioned picture: 255 on the regions."""
        mask = np.zeros(self.questioned.shape, np.uint8)
        for region in self.regions:
            region.outline.paint(mask)
        return mask

    def to_json(self) -> dict[str, Any]:
        regions = [
            {"label": each.label, "box": each.outline.box, "levels": each.levels, "outline": each.outline.to_json()}
            for each in self.regions
        ]
        transform = None if self.transform is None else self.transform.tolist()
        return {
            "outcome": self.outcome,
            **asdict(replace(self, regions=())),
            "transform": transform,
            "regions": regions,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        reference, questioned = (
            Side(**{**stored[role], "content": tuple(stored[role]["content"])}) for role in ("reference", "questioned")
        )
        return cls(
            Ground(stored["ground"]),
            reference,
            questioned,
            None if stored["transform"] is None else np.array(stored["transform"]),
            tuple(
                Region(each["label"], Outline.from_json(each["outline"]), each["levels"]) for each in stored["regions"]
            ),
            stored["looks"] and (Look(**stored["looks"][0]), Look(**stored["looks"][1])),
            tuple(Sign(**each) for each in stored["signs"]),
            *(stored[name] for name in ("grain", "noise", "resolution", "other_moment", "problem")),
        )
