"""The figure of a construction on shadows, reflections or a ruler: the photo, with room for the wedges to meet."""

from collections.abc import Sequence

import cv2
import numpy as np

from grainscope.case.examinations.shadows import Construction
from grainscope.report.canvas import Canvas, View, compressed
from grainscope.report.panels import panel, swatch
from grainscope.report.typesetting import Content
from grainscope.shadows.drawing import drawing
from grainscope.shadows.geometry import Point, nearest_place
from grainscope.shadows.wording import Kind

SIDE = 1400
FURTHEST, MARGIN = 0.7, 0.06
"""Of the photo's longer side: how far the figure may grow to reach the light, and the room that it leaves beyond."""
PAPER = 90
"""The grey around the photo, on which all three colours show."""
_FINE = 4  # Bits of a pixel to which OpenCV places lines.


def draw_construction(construction: Construction, canvas: Canvas) -> list[Content]:
    pairs = construction.pairs
    view = View(_frame(construction, canvas), SIDE)
    origin, scale = np.array(view.box[:2]), 1 / view.reduction
    inner = View(canvas.whole, max(1, round(max(canvas.width, canvas.height) * scale)))
    picture = np.full((*view.size[::-1], 3), PAPER, np.uint8)
    left, top = (-origin * scale).astype(int)
    photo = picture[top : top + inner.size[1], left : left + inner.size[0]]
    photo[:] = canvas.photo(inner)[: photo.shape[0], : photo.shape[1]]
    thick = max(1, round(max(view.size) / 600))

    def placed(points: Sequence[Point]) -> np.typing.NDArray[np.int32]:
        return np.rint(((np.array(points) - origin) * scale - 0.5) * 2**_FINE).astype(np.int32)

    def shade(corners: Sequence[Point], colour: str, opacity: float) -> None:
        if corners:
            filled = cv2.fillPoly(picture.copy(), [placed(corners)], _rgb(colour), cv2.LINE_AA, _FINE)
            cv2.addWeighted(filled, opacity, picture, 1 - opacity, 0, picture)
            cv2.polylines(
                picture, [placed(corners)], True, _rgb(colour), 1 if corners[2:] else thick, cv2.LINE_AA, _FINE
            )

    colours, shades, meanings = drawing(construction.kind, pairs, view.box)
    for each in shades:
        shade(*each[:3])
    for pair, colour in zip(pairs, colours, strict=True):
        ends = placed(pair[:2]).tolist()
        for ink, width in (((0, 0, 0), thick + 2), (_rgb(colour), thick)):
            cv2.line(picture, *ends, ink, width, cv2.LINE_AA, _FINE)
            for centre, radius in zip(ends, pair.radii, strict=True):
                cv2.circle(picture, centre, round(min(radius * scale, SIDE) * 2**_FINE), ink, width, cv2.LINE_AA, _FINE)
    photo[:] = canvas.blank(photo, inner)

    legends = [swatch(colour, words) for colour, words in meanings.items()]
    labels = [
        {
            "text": str(number),
            "colour": colour,
            "x": (pair.start[0] - origin[0]) / view.box[2],
            "y": (pair.start[1] - origin[1]) / view.box[3],
        }
        for number, (pair, colour) in enumerate(zip(pairs, colours, strict=True), 1)
    ]
    return [panel(canvas, view, compressed(picture), "The examiner's marks", legends=legends) | {"labels": labels}]


def _frame(construction: Construction, canvas: Canvas) -> tuple[int, int, int, int]:
    """The photo, and the nearest place where the light can be if that is not too far."""
    side = max(canvas.width, canvas.height)
    pairs, shape = construction.pairs, (canvas.height, canvas.width)
    place = None if construction.kind is Kind.RULER else nearest_place(pairs, shape, FURTHEST)
    x, y = place or (canvas.width / 2, canvas.height / 2)
    left, top = (int(min(0, each - MARGIN * side)) for each in (x, y))
    return left, top, int(max(canvas.width, x + MARGIN * side)) - left, int(max(canvas.height, y + MARGIN * side)) - top


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
