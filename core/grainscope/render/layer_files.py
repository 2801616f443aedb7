"""Every layer of an analysis as a picture file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from imagecodecs import PNG, png_encode
from PIL import Image

from grainscope.methods.paper.stages import PATTERN, Stages
from grainscope.model.analysis import Analysis
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.photo import Photo
from grainscope.render.colours import indexed, levels
from grainscope.render.overlays import Overlays
from grainscope.render.panels import Panels

COLUMNS = 4
PATTERN_PIXELS = 384


def write_layers(photo: Photo, analysis: Analysis, stages: Stages, folder: Path) -> None:
    """Write `layer-<key>.png` for each layer, upright and at full size, and `overview.png`, which has the legends.

    The pattern is one block, magnified.
    """
    overlays = Overlays(photo, stages, analysis)
    layers = [*stages.layers(), *analysis.layers()]
    for layer in layers:
        _write(layer, analysis.shape, folder)
    pattern = BlockMap(stages.pattern.centred, PATTERN_PIXELS // stages.block_size)
    _write(Layer(overlays.pattern, pattern), (pattern.cell * stages.block_size,) * 2, folder)

    overview = Panels(-(-(len(layers) + 2) // COLUMNS), COLUMNS, analysis.shape, captions=True)
    overview.add_photo(photo, f"Photo: {analysis.outcome.words}")
    for index, layer in enumerate(layers):
        overview.add_layer(overlays.at(layer, overview.reduction(photo)), photo)
        if not index:
            overview.add_tile(pattern.values, replace(overlays.pattern, caption=overlays.words(PATTERN.key)))
    overview.save(folder / "overview.png")


def _write(layer: Layer, shape: tuple[int, int], folder: Path) -> None:
    """A map or a mask has a palette, which leaves a quarter of the bytes to compress."""
    path, spec = folder / f"layer-{layer.spec.key}.png", layer.spec

    def full(values: np.typing.NDArray[np.uint8]) -> np.typing.NDArray[np.uint8]:
        return values if values.shape[:2] == shape else replace(layer.map, values=values).full(shape)

    if spec.kind == "picture":  # Noise: compressing it takes longer than all the tests, and saves a quarter.
        picture = np.ascontiguousarray(full(levels(layer.map.values, spec.limits)))
        path.write_bytes(png_encode(picture, level=0, filter=PNG.FILTER.NONE))
    else:
        indices, palette = indexed(layer.map.values, spec)
        image = Image.fromarray(full(indices))
        image.putpalette(palette.tobytes(), "RGBA")
        image.save(path, compress_level=2, bits=8)
