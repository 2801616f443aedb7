"""A photo's layers, and how each is shown. The looks live apart from the data, and so last from photo to photo."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.model.analysis import MASK, UNTESTABLE
from grainscope.model.layer import LayerSpec
from grainscope.render.colours import colourise, eight_bit_rgb
from grainscope_app.window.viewer.events import Event
from grainscope_app.window.viewer.sources import Source

PHOTO = LayerSpec("photo", "Photo", "The pixels as stored in the file, turned upright.", "", (0, 255), kind="picture")
COLOUR_MAPS = ("viridis", "inferno", "cividis", "gray", "coolwarm")
_OPACITY = {"picture": 1.0, "map": 0.6, "mask": 0.35}
_MASKS = (MASK.key, UNTESTABLE.key)
_serials = itertools.count()


def titled_empty(spec: LayerSpec) -> str:
    """The title of a layer that shows nothing in this photo."""
    return f"{spec.title}: {'no area' if spec.kind == 'mask' else 'nothing'}"


class Group(Enum):
    PHOTO = "Photo"
    AID = "Viewing aids (never findings)"
    STAGE = "Noise pattern, step by step (never findings)"
    COMPARISON = "Comparison methods (never findings)"
    TEST = "What the tests measured"
    RESULT = "Result"


@dataclass(frozen=True)
class Look:
    visible: bool
    opacity: float
    colours: str
    limits: tuple[float, float]

    def __post_init__(self) -> None:
        if not 0 <= self.opacity <= 1:
            raise ValueError("Opacity runs from 0 to 1.")
        if not (all(map(math.isfinite, self.limits)) and self.limits[0] < self.limits[1]):
            raise ValueError("The lower limit must be below the upper one.")


class Looks:
    """What the examiner has changed about each layer's look, by the layer's key."""

    def __init__(self) -> None:
        self.changed = Event()
        self._choices: dict[str, dict[str, Any]] = {}
        self._revealed: str | None = None
        self._masks_shown = True
        self._raised: dict[str, int] = {}
        self._clock = itertools.count(1)

    def of(self, spec: LayerSpec) -> Look:
        seen = spec.key == PHOTO.key or (spec.key in _MASKS and self._masks_shown)
        usual = Look(seen, 1.0 if spec.colours == "gray" else _OPACITY[spec.kind], spec.colours, spec.limits)
        look = replace(usual, **self._choices.get(spec.key, {}))
        return replace(look, visible=True) if spec.key == self._revealed else look

    def height(self, spec: LayerSpec) -> tuple[bool, bool, int]:
        """Its place in the pile: the photo, then the others as they were switched on, and the masks on top."""
        return spec.key != PHOTO.key, spec.kind == "mask", self._raised.get(spec.key, 0)

    def shown(self, spec: LayerSpec) -> LayerSpec:
        """The spec with the chosen colours and limits."""
        look = self.of(spec)
        return replace(spec, colours=look.colours, limits=look.limits)

    def change(self, spec: LayerSpec, **choices: Any) -> None:
        """Change this layer's look, and no other's."""
        replace(self.of(spec), **choices)  # Validates.
        self._choices.setdefault(spec.key, {}).update(choices)
        if choices.get("visible"):
            self._raised[spec.key] = next(self._clock)
        if spec.key == self._revealed and "visible" in choices:
            self._revealed = None
        self.changed.emit()

    def reset(self, spec: LayerSpec) -> None:
        """Go back to the layer's fixed limits and colours."""
        for choice in ("opacity", "colours", "limits"):
            self._choices.get(spec.key, {}).pop(choice, None)
        self.changed.emit()

    def reveal(self, key: str | None, instead_of: Iterable[LayerSpec] = (), masks: bool = False) -> None:
        """Show the layer that decided a finding, or another that is worth seeing, until the next is revealed."""
        for spec in instead_of:
            self._choices.setdefault(spec.key, {})["visible"] = False
        self._revealed = key
        # Over a finding's layer the masks would falsify its colours; the outlines stand in for them.
        self._masks_shown = masks or key is None
        if key is not None:
            self._raised[key] = next(self._clock)
        self.changed.emit()

    def to_json(self, specs: Iterable[LayerSpec]) -> dict[str, Any]:
        """The looks of those layers that are visible."""
        return {
            spec.key: {"opacity": look.opacity, "colours": look.colours, "limits": list(look.limits)}
            for spec in specs
            if (look := self.of(spec)).visible
        }

    def restore(self, keys: Iterable[str], record: dict[str, Any]) -> None:
        """Show exactly these layers, lowest first, with their looks from `to_json`."""
        self._revealed = None
        for key in (*self._choices, PHOTO.key, *_MASKS):
            self._choices.setdefault(key, {})["visible"] = False
        for key in filter(record.__contains__, keys):
            self._choices[key] = record[key] | {"visible": True, "limits": tuple(record[key]["limits"])}
            self._raised[key] = next(self._clock)
        self.changed.emit()


@dataclass(frozen=True, eq=False)
class ViewLayer:
    spec: LayerSpec
    group: Group
    source: Source | None = None
    """None until a layer that is derived on demand has been."""
    serial: int = field(default_factory=lambda: next(_serials))
    """Names this layer's tiles in the cache."""
    for_screen: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray
    """Applied to what is drawn of a photo, and not to the values that are read out."""

    def picture(self, rows: range, columns: range, shown: LayerSpec) -> NDArray[np.uint8]:
        """These pixels in contiguous RGB or RGBA."""
        assert self.source is not None
        values = self.source.read(rows, columns)
        if self.group is Group.PHOTO and shown.limits == PHOTO.limits:
            return eight_bit_rgb(self.for_screen(values))
        if self.group is Group.PHOTO and values.dtype == np.uint16:
            values = values / np.float32(257)
        return np.ascontiguousarray(colourise(values, shown))

    def reading(self, x: int, y: int) -> str:
        """The value at a pixel, in words."""
        if self.source is None:
            return ""
        values = np.ravel(self.source.read(range(y, y + 1), range(x, x + 1)))
        if self.spec.kind == "mask":
            return "yes" if values[0] else "no"
        if values.dtype.kind != "f":
            return " ".join(map(str, values))
        return "not measured" if np.isnan(values).all() else " ".join(f"{float(value):.3g}" for value in values)


class LayerStack:
    """The layers of one photo."""

    def __init__(self, looks: Looks) -> None:
        self.looks = looks
        self.changed = Event()
        self.shape = (0, 0)
        self._layers: dict[str, ViewLayer] = {}

    def __iter__(self) -> Iterator[ViewLayer]:
        return iter(list(self._layers.values()))

    def get(self, key: str) -> ViewLayer | None:
        return self._layers.get(key)

    def visible(self) -> list[ViewLayer]:
        """From the bottom to the top."""
        seen = (layer for layer in self if self.looks.of(layer.spec).visible)
        return sorted(seen, key=lambda layer: self.looks.height(layer.spec))

    def covered(self) -> dict[str, str]:
        """For each layer that is switched on but lies under an opaque one, that one's title. The photo is left out."""
        pile = [layer.spec for layer in self.visible() if layer.group is not Group.PHOTO]
        opaque = [at for at, spec in enumerate(pile) if spec.kind != "mask" and self.looks.of(spec).opacity == 1]
        return {spec.key: pile[opaque[-1]].title for spec in pile[: opaque[-1]]} if opaque else {}

    def start(self, shape: tuple[int, int] = (0, 0), layers: Iterable[ViewLayer] = ()) -> None:
        """Begin again, with another photo or with none."""
        self.shape = shape
        self._layers = {}
        self.put(layers)

    def put(self, layers: Iterable[ViewLayer], without: Iterable[str] = ()) -> None:
        """Add layers, each in place of any that has its key."""
        for key in without:
            self._layers.pop(key, None)
        self._layers |= {layer.spec.key: layer for layer in layers}
        self.changed.emit()
