"""What a walk through the evidence finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from grainscope.intake.content import Content
from grainscope.intake.left_out import LeftOut, Reason


@dataclass(frozen=True, slots=True)
class Place:
    source: str
    """The whole path, through any containers. Below the first container it is only text."""
    path: str
    """The same from the file or folder that was added, with `/` between the parts."""
    container: "Container | None" = None
    member: str = ""
    """Its path inside that container."""
    facts: Mapping[str, str] = field(default_factory=dict)
    modified: float | None = None
    accessed: float | None = None
    created: float | None = None

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    def left_out(self, reason: Reason, detail: str = "", size: int | None = None, sha256: str = "") -> LeftOut:
        return LeftOut(self.source, self.path, reason, detail, size, sha256)


@dataclass(eq=False)
class Container:
    """A walk yields it when it has been read, unless it is left out for holding no picture."""

    place: Place
    format: str
    size: int
    sha256: Callable[[bool], str]
    """A large one is hashed while it is read. Told not to wait, this is empty until then."""
    matters: bool = False
    """Whether it has given a picture, or something that may hide one."""


@dataclass(frozen=True, eq=False)
class Found:
    """A picture or a video."""

    place: Place
    content: Content
    is_video: bool = False
    parent: "Found | None" = None
    """The motion photo, if this is its clip."""
