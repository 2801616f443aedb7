"""Pictures of one photo. Every pixel and outline in a report comes through here, and redaction happens here."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.case import Box
from grainscope.model.layer import Layer
from grainscope.model.outline import Outline
from grainscope.photo import Photo
from grainscope.photo.video_frame import for_the_screen
from grainscope.render.colours import colourise, eight_bit_rgb
from grainscope.report.typesetting import Asset

Picture = NDArray[np.uint8]

REDACTION_REACH = 24
"""Pixels, besides a layer's own cell: filters and JPEG blocks carry a little of each pixel to its neighbours."""
MOST_BLANK = 0.75
JPEG_QUALITY = 88
NOTHING_MEASURED = 200
"""The grey where a layer has no value."""
OUTLINE_SIDE = 900
"""Outlines are traced on a grid of this many points along a view's longer side."""


@dataclass(frozen=True)
class View:
    """A box of the photo, and the most pixels that its picture may have on a side."""

    box: Box
    side: int

    @property
    def reduction(self) -> float:
        return max(1.0, max(self.box[2:]) / self.side)

    @property
    def size(self) -> tuple[int, int]:
        return max(1, round(self.box[2] / self.reduction)), max(1, round(self.box[3] / self.reduction))

    def positions(self, size: tuple[int, int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The photo's rows and columns under the pixels of a picture of this size."""
        left, top, width, height = self.box
        rows = top + ((np.arange(size[1]) + 0.5) * height / size[1]).astype(np.intp)
        return rows, left + ((np.arange(size[0]) + 0.5) * width / size[0]).astype(np.intp)


class Canvas:
    def __init__(self, photo: Photo, redactions: Sequence[Box]) -> None:
        self.height, self.width = photo.upright_shape
        self.whole: Box = 0, 0, self.width, self.height
        self.redactions = redactions
        # Blanked before anything is scaled or compressed, so that no trace of an area reaches its neighbours.
        self.source = _blanked(photo, redactions) if redactions else photo
        """The photo without its redacted areas. Whatever a figure derives from pixels, it derives from these."""
        self.pixels = np.asarray(eight_bit_rgb(for_the_screen(photo.data)(self.source.upright())))
        """The same, upright, as 8-bit RGB."""

    def photo(self, view: View) -> Picture:
        left, top, width, height = view.box
        return cv2.resize(self.pixels[top : top + height, left : left + width], view.size, interpolation=cv2.INTER_AREA)

    def layer(self, layer: Layer, view: View, under: Picture | None = None, opacity: float = 1) -> Picture:
        rows, columns = view.positions(view.size)
        colours = colourise(layer.map.sample(rows, columns), layer.spec)
        alpha = colours[..., 3:] * np.float32(opacity / 255)
        picture = (colours[..., :3] * alpha + (NOTHING_MEASURED if under is None else under) * (1 - alpha)).round()
        return self.blank(picture.astype(np.uint8), view, layer.map.cell)

    def blank(self, picture: Picture, view: View, cell: int = 1) -> Picture:
        """Redact any other picture of this view. `cell` is the side, in the photo's pixels, of its coarsest detail."""
        hidden = self._redacted(*view.positions((picture.shape[1], picture.shape[0])), cell + REDACTION_REACH)
        return np.where(hidden[..., None], np.uint8(0), picture)

    def is_mostly_blank(self, view: View) -> bool:
        """Whether redaction leaves too little of the view to be worth printing."""
        return bool(self._redacted(*view.positions((32, 32)), REDACTION_REACH).mean() > MOST_BLANK)

    def trace(self, outline: Outline, view: View) -> str:
        """The outline within the view, outside the redacted areas, as an SVG path on the view's `grid`."""
        left, top, width, height = view.box
        size = grid(view)
        scale = np.array([size[0] / width, size[1] / height])
        filled = np.zeros((size[1] + 20, size[0] + 20), np.uint8)  # The margin keeps the view's edge from being traced.
        rings = [((ring + 0.5 - (left, top)) * scale + 10).astype(np.int32) for ring in outline.rings]
        cv2.fillPoly(filled, rings, 1)
        filled[10:-10, 10:-10][self._redacted(*view.positions(size), 1)] = 0
        contours, _ = cv2.findContours(filled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(-10, -10))
        return "".join("M" + "L".join(f"{x} {y}" for x, y in ring.reshape(-1, 2).tolist()) + "Z" for ring in contours)

    def around(self, box: Box, margin: float = 0.25, least: int = 96) -> Box:
        """A box with its surroundings, as near to square as the photo allows."""
        left, top, width, height = box
        side = max(least, round(max(width, height) * (1 + 2 * margin)))
        return self.centred_on(left + width // 2, top + height // 2, side)

    def centred_on(self, x: int, y: int, side: int) -> Box:
        width, height = min(side, self.width), min(side, self.height)
        left, top = min(max(0, x - width // 2), self.width - width), min(max(0, y - height // 2), self.height - height)
        return int(left), int(top), width, height

    def clipped(self, box: Sequence[float]) -> Box:
        """The part of a box that lies in the photo; the whole photo if none does."""
        left, top = max(0, int(box[0])), max(0, int(box[1]))
        right, bottom = min(self.width, round(box[0] + box[2])), min(self.height, round(box[1] + box[3]))
        return (left, top, right - left, bottom - top) if right > left and bottom > top else self.whole

    def unredacted(self, points: NDArray[np.int32], reach: int) -> NDArray[np.int32]:
        """Those of the (x, y) points that have no redacted area within reach."""
        for left, top, width, height in self.redactions:
            near = (points >= (left - reach, top - reach)) & (points < (left + width + reach, top + height + reach))
            points = points[~near.all(axis=1)]
        return points

    def _redacted(self, rows: NDArray[np.intp], columns: NDArray[np.intp], reach: int) -> NDArray[np.bool_]:
        hidden = np.zeros((len(rows), len(columns)), np.bool_)
        for left, top, width, height in self.redactions:
            down = slice(*np.searchsorted(rows, (top - reach, top + height + reach)))
            hidden[down, slice(*np.searchsorted(columns, (left - reach, left + width + reach)))] = True
        return hidden


def _blanked(photo: Photo, redactions: Sequence[Box]) -> Photo:
    blanked = replace(photo, pixels=photo.pixels.copy(), data=b"")
    for left, top, width, height in redactions:
        blanked.upright()[max(0, top) : max(0, top + height), max(0, left) : max(0, left + width)] = 0
    return blanked


def grid(view: View) -> tuple[int, int]:
    scale = OUTLINE_SIDE / max(view.box[2:])
    return max(1, round(view.box[2] * scale)), max(1, round(view.box[3] * scale))


def lossless(picture: NDArray[Any]) -> Asset:
    return _encoded(picture, "png", (cv2.IMWRITE_PNG_COMPRESSION, 1))


def compressed(picture: Picture) -> Asset:
    return _encoded(picture, "jpeg", (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))


def _encoded(picture: NDArray[Any], kind: str, options: tuple[int, int]) -> Asset:
    """Typst takes only text from memory, so the file travels inside an SVG, from which the PDF gets it unchanged."""
    data = b64encode(cv2.imencode(f".{kind}", picture[..., ::-1], options)[1].tobytes()).decode()
    size = f'width="{picture.shape[1]}" height="{picture.shape[0]}"'
    image = f'<image {size} image-rendering="optimizeSpeed" href="data:image/{kind};base64,{data}"/>'
    return Asset(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>')
