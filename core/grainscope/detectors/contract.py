"""What a detector is, and what it returns. A detector works on the pixels as stored; `analysis` turns its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from grainscope.detectors.blockmap import BlockMap
from grainscope.detectors.outline import Outline
from grainscope.outcome import Outcome
from grainscope.photo import Photo
from grainscope.settings import Settings
from grainscope.work import Progress


@dataclass(frozen=True)
class LayerSpec:
    """How to show a layer. The limits are fixed, since a stretched map gives every photo a hot spot."""

    key: str
    """Unique in the product and fit for a file name, such as `cfa-phase`."""
    title: str
    caption: str
    """What it shows and how to read it, in a sentence or two."""
    unit: str = ""
    limits: tuple[float, float] = (0.0, 1.0)
    colours: str = "viridis"
    """The name of a matplotlib colour map; for a mask, its colour as `#rrggbb`."""
    kind: Literal["map", "mask", "picture"] = "map"
    """A map has one number a place, a mask is yes or no, and a picture has one number for each colour channel."""


@dataclass(frozen=True, eq=False)
class Layer:
    spec: LayerSpec
    map: BlockMap


@dataclass(frozen=True, eq=False)
class Finding:
    """A region that passed a detector's threshold."""

    outline: Outline
    trace: str
    """The trace that it rests on, in a few words."""
    statement: str
    """What was observed, as a sentence about "this region"."""
    strength: float
    """The deciding statistic over its threshold: 1 is just enough. It is no probability."""
    layer: str
    """Key of the layer that decided."""
    innocent_causes: tuple[str, ...]
    linked: Outline | None = None
    """The region that this one repeats, or differs from."""
    undecided: bool = False
    """True where the guest cannot be told from the host: the alteration, if any, may be `linked` or the rest."""
    detector: str = ""
    """Set by `analysis`, like `label` and `supported_by`."""
    label: str = ""
    """A, B, C...: findings of different detectors on one region share it."""
    supported_by: tuple[str, ...] = ()
    """Every detector that flagged this region."""

    @property
    def marked(self) -> tuple[Outline, ...]:
        """What goes into the mask: both of two linked regions, if it is not known which is the copy."""
        return (self.outline, self.linked) if self.linked and self.undecided else (self.outline,)


@dataclass(frozen=True, eq=False)
class Result:
    outcome: Outcome
    reason: str
    """One or two plain sentences."""
    findings: tuple[Finding, ...] = ()
    layers: tuple[Layer, ...] = ()
    """Block-level maps: a case stores them."""
    score: BlockMap | None = None
    """0 to 1, higher is more suspect; a calibrated detector's threshold lies near 0.5."""
    untestable: BlockMap | None = None
    """True where a detector that did apply could not test."""
    mask: BlockMap | None = None
    """What a comparison method marks. It is never a finding."""
    measurements: Mapping[str, Any] = field(default_factory=dict)
    """Facts about the whole photo, such as the pattern's period, as JSON values."""


@dataclass(frozen=True)
class Detector:
    name: str
    title: str
    method: str
    """How it works, in plain words for a juror. The help and the report print it."""
    limits: str
    """When it does not apply, and what it misses."""
    references: tuple[str, ...]
    run: Callable[[Photo, Settings, Progress], Result]
    calibrated: bool = True
    """False for a comparison method, whose outcome is `uncalibrated`."""
