"""Keeps the paper's stages legible at every zoom."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from grainscope.model.layer import Layer
from grainscope_app.window.viewer.layers import Group, ViewLayer
from grainscope_app.window.viewer.sources import MapSource, Tiled
from grainscope_app.window.viewer.tiles import StyledLayer

if TYPE_CHECKING:
    from grainscope.render.overlays import Overlays

CLOSEST = -2
"""The level from which one of the photo's pixels is about four of the screen's, and a pattern can be made out."""


def zoom_level(magnification: float) -> int:
    """About 2 ** level pixels of the photo make one of the screen."""
    return max(CLOSEST, round(-math.log2(magnification)))


def at_zoom(styled: StyledLayer, overlays: "Overlays", level: int) -> StyledLayer:
    """A stage as it is best shown at this level; any other layer as it is."""
    layer, stages = styled.layer, overlays.stages
    if layer.group is not Group.STAGE or layer.source is None:
        return styled
    serial = hash((layer.serial, level))
    if layer.spec.key == overlays.pattern.key:
        times = 1 if level == CLOSEST else 2 ** (level - CLOSEST + 1)
        title = f"Pattern{f' ×{times}' * (times > 1)}: {overlays.trace}"
        tiled = replace(layer, source=Tiled(stages.pattern_layer().map, times), serial=serial)
        return replace(styled, layer=tiled, shown=replace(styled.shown, title=title))
    blocks = next(each.map for each in stages.layers() if each.spec.key == layer.spec.key)
    usual = overlays.at(Layer(layer.spec, blocks), 2.0**level)
    shown = usual.spec if styled.shown == layer.spec else overlays.at(Layer(styled.shown, blocks), 2.0**level).spec
    return replace(styled, layer=ViewLayer(usual.spec, layer.group, MapSource(usual.map), serial), shown=shown)
