"""Layers side by side, each with its legend, as one picture."""

import threading
import warnings
from functools import lru_cache
from importlib.resources import files
from itertools import product
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from grainscope.model.layer import Layer, LayerSpec
from grainscope.photo import Photo, thumbnail
from grainscope.render.colours import colourise
from grainscope.render.legends import ends
from grainscope.runtime.text import visible

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIDE, MARGIN, BAR = 480, 22, 14
"""Pixels: a panel's width, the room beside it, and the height of its colour bar."""
TITLE, SMALL = 19, 14
"""The sizes of the type."""
MASK_OPACITY = 0.7
_DRAWING = threading.Lock()  # matplotlib's text layout is not safe on several threads.


class Panels:
    """A grid of panels for photos of about this shape."""

    def __init__(self, rows: int, columns: int, shape: tuple[int, int], captions: bool = False) -> None:
        self._box = SIDE, round(SIDE * float(np.clip(shape[0] / shape[1], 0.3, 1.5)))
        self._cell = SIDE + 2 * MARGIN, self._box[1] + (230 if captions else 125)
        self._sheet = Image.new("RGB", (self._cell[0] * columns, self._cell[1] * rows), "white")
        self._places = product(range(rows), range(columns))
        self._captions = captions
        self._small: tuple[Photo, Image.Image] | None = None

    def reduction(self, photo: Photo) -> float:
        """The photo's pixels to one of a panel's."""
        return max(photo.upright_shape[0] / self._box[1], photo.upright_shape[1] / self._box[0])

    def add_photo(self, photo: Photo, title: str) -> None:
        self._add(self._thumbnail(photo), title, None)

    def add_layer(self, layer: Layer, photo: Photo) -> None:
        """A mask is laid over the photo; a map or a picture stands alone, above its scale."""
        small, reduction = self._thumbnail(photo), self.reduction(photo)
        rows, columns = (((np.arange(side) + 0.5) * reduction).astype(np.intp) for side in small.size[::-1])
        colours = colourise(layer.map.sample(rows, columns), layer.spec)
        mask = layer.spec.kind == "mask"
        picture = small.copy() if mask else Image.new("RGB", small.size, "lightgrey")
        opacity = (colours[..., 3] * (MASK_OPACITY if mask else 1)).astype(np.uint8)
        picture.paste(Image.fromarray(colours), mask=Image.fromarray(opacity))
        self._add(picture, layer.spec.title, layer.spec)

    def add_tile(self, values: NDArray[Any], spec: LayerSpec) -> None:
        """A few values, magnified."""
        tile = Image.fromarray(colourise(values, spec)).resize((min(self._box),) * 2, Image.Resampling.NEAREST)
        self._add(tile, spec.title, spec)

    def save(self, path: Path) -> None:
        path.write_bytes(cv2.imencode(".png", cv2.cvtColor(np.asarray(self._sheet), cv2.COLOR_RGB2BGR))[1].tobytes())

    def _thumbnail(self, photo: Photo) -> Image.Image:
        if self._small is None or self._small[0] is not photo:
            width, height = (max(1, round(side / self.reduction(photo))) for side in photo.upright_shape[::-1])
            self._small = photo, Image.fromarray(thumbnail(photo, max(width, height))).resize((width, height))
        return self._small[1]

    def _add(self, picture: Image.Image, title: str, spec: LayerSpec | None) -> None:
        row, column = next(self._places)
        left, top = column * self._cell[0] + MARGIN, row * self._cell[1] + 62
        self._sheet.paste(picture, (left + (SIDE - picture.width) // 2, top + (self._box[1] - picture.height) // 2))
        heading = _lettering(fill(visible(title), 44, max_lines=2, placeholder="…"), TITLE)
        self._write(heading, left, top - heading.height - 6)
        if spec is None:
            return
        top += self._box[1] + 10
        values = np.ones((1, SIDE)) if spec.kind == "mask" else np.linspace(*spec.limits, SIDE)[None]
        self._sheet.paste(Image.fromarray(colourise(values.repeat(BAR, axis=0), spec)), (left, top))
        for words, share in [("marked", 0.5)] if spec.kind == "mask" else zip(ends(spec), (0, 1), strict=True):
            self._write(_lettering(words, SMALL), left, top + BAR + 2, share)
        if self._captions:
            self._write(_lettering(fill(spec.caption, 66, max_lines=6), SMALL), left, top + BAR + 28)

    def _write(self, letters: Image.Image, left: int, top: int, share: float = 0.5) -> None:
        self._sheet.paste("black", (left + round(share * (SIDE - letters.width)), top), letters)


@lru_cache(256)
def _lettering(words: str, size: int) -> Image.Image:
    """Centred lines as a stencil. Most are the same for every photo of a batch."""
    font = ImageFont.truetype(str(files("grainscope_resources") / "window_fonts" / "Inter-Regular.otf"), size)
    box = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), words, font, align="center")
    stencil = Image.new("L", (int(box[2]) + 1, (words.count("\n") + 1) * (size + 5)))
    ImageDraw.Draw(stencil).text((0, 0), words, 255, font, align="center")
    return stencil


def save_figure(figure: "Figure", path: Path | BinaryIO) -> None:
    with _DRAWING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name in another script is drawn as boxes.
        figure.savefig(path, dpi=150, pil_kwargs={"compress_level": 3})
