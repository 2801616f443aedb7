"""Every layer of an analysis as a picture file."""

from pathlib import Path

import numpy as np
from imagecodecs import png_encode

from grainscope.methods.paper.stages import PATTERN, Stages
from grainscope.model.analysis import Analysis
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.photo import Photo
from grainscope.render.colours import colourise
from grainscope.render.panels import Panels
from grainscope.runtime.work import bands

COLUMNS = 4
PATTERN_PIXELS = 384


def write_layers(photo: Photo, analysis: Analysis, stages: Stages, folder: Path) -> None:
    """Write `layer-<key>.png` for each layer, upright and at full size, and `overview.png`, which has the legends.

    The pattern is one block, magnified.
    """
    layers = [*stages.layers(), *analysis.layers()]
    for layer in layers:
        _write(layer, analysis.shape, folder)
    pattern = BlockMap(stages.pattern.centred, PATTERN_PIXELS // stages.block_size)
    _write(Layer(PATTERN, pattern), (pattern.cell * stages.block_size,) * 2, folder)

    overview = Panels(-(-(len(layers) + 2) // COLUMNS), COLUMNS, analysis.shape, captions=True)
    overview.add_photo(photo, f"Photo: {analysis.outcome.words}")
    overview.add_layer(layers[0], photo)
    overview.add_tile(pattern.values, PATTERN)
    for layer in layers[1:]:
        overview.add_layer(layer, photo)
    overview.save(folder / "overview.png")


def _write(layer: Layer, shape: tuple[int, int], folder: Path) -> None:
    values = layer.map.values
    colours = np.concatenate([colourise(values[slice(*span)], layer.spec) for span in bands(len(values), 256)])
    picture = BlockMap(colours, layer.map.cell, layer.map.origin).full(shape)
    (folder / f"layer-{layer.spec.key}.png").write_bytes(png_encode(picture, level=1))
