"""A map, and how to show it."""

from dataclasses import dataclass
from typing import Literal

from grainscope.model.blockmap import BlockMap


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
