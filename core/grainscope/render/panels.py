"""Layers side by side, each with its legend, as one picture."""

import threading
import warnings
from itertools import product
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from grainscope.model.layer import Layer, LayerSpec
from grainscope.photo import Photo, thumbnail
from grainscope.render.colours import colourise
from grainscope.runtime.text import visible

PANEL_INCHES = 3.2
PANEL_PIXELS = 480
_DRAWING = threading.Lock()  # matplotlib's text layout is not safe on several threads.


class Panels:
    """A grid of panels for photos of about this shape."""

    def __init__(self, rows: int, columns: int, shape: tuple[int, int], captions: bool = False) -> None:
        self._box = PANEL_INCHES, PANEL_INCHES * float(np.clip(shape[0] / shape[1], 0.3, 1.5))
        self._cell = self._box[0] + 0.3, self._box[1] + (1.5 if captions else 1.0)
        self._figure = Figure((self._cell[0] * columns, self._cell[1] * rows))
        self._places = product(reversed(range(rows)), range(columns))
        self._captions = captions

    def add_photo(self, photo: Photo, title: str) -> None:
        self._next(title, None).imshow(thumbnail(photo, PANEL_PIXELS))

    def add_layer(self, layer: Layer, photo: Photo) -> None:
        """A mask is laid over the photo; a map or a picture stands alone, above its scale."""
        (height, width), spec = photo.upright_shape, layer.spec
        axes, extent = self._next(spec.title, spec), (0, width, height, 0)
        if spec.kind == "mask":
            axes.imshow(thumbnail(photo, PANEL_PIXELS), extent=extent, alpha=0.6)
        step = max(height, width) // PANEL_PIXELS | 1  # Odd, so that it does not fall in step with a Bayer pattern.
        values = layer.map.sample(np.arange(0, height, step), np.arange(0, width, step))
        opacity = 0.7 if spec.kind == "mask" else 1
        axes.imshow(colourise(values, spec), extent=extent, interpolation="nearest", alpha=opacity)

    def add_tile(self, values: NDArray[Any], spec: LayerSpec) -> None:
        """A few values, magnified."""
        self._next(spec.title, spec).imshow(colourise(values, spec), interpolation="nearest")

    def save(self, path: Path) -> None:
        save_figure(self._figure, path)

    def _next(self, title: str, spec: LayerSpec | None) -> Axes:
        row, column = next(self._places)
        left, bottom = column * self._cell[0] + 0.15, (row + 1) * self._cell[1] - 0.45 - self._box[1]
        axes = self._axes(left, bottom, self._box[1])
        axes.set_title(fill(visible(title), 40, max_lines=2, placeholder="…"), fontsize=10, parse_math=False)
        axes.set(xticks=[], yticks=[])
        if spec:
            self._explain(self._axes(left, bottom - 0.2, 0.11), spec)
        return axes

    def _axes(self, left: float, bottom: float, height: float) -> Axes:
        across, down = self._figure.get_size_inches()
        return self._figure.add_axes((left / across, bottom / down, self._box[0] / across, height / down))

    def _explain(self, below: Axes, spec: LayerSpec) -> None:
        caption = fill(spec.caption, 60) if self._captions else ""
        if spec.kind == "mask":
            below.set(xticks=[], yticks=[], frame_on=False)
            key = Patch(color=spec.colours, alpha=0.7, label="marked")
            below.legend(handles=[key], loc="center", frameon=False, fontsize=8)
        else:
            scale = ScalarMappable(Normalize(*spec.limits), "gray" if spec.kind == "picture" else spec.colours)
            self._figure.colorbar(scale, below, orientation="horizontal", ticks=MaxNLocator(5)).ax.tick_params(
                labelsize=7
            )
            caption = f"{spec.unit}\n{caption}".strip()
        below.set_xlabel(caption, fontsize=7, parse_math=False)


def save_figure(figure: Figure, path: Path) -> None:
    with _DRAWING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name in another script is drawn as boxes.
        figure.savefig(path, dpi=150, pil_kwargs={"compress_level": 3})
