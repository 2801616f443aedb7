"""Draws layers in tiles, at the detail that the screen can show. Only the tiles in sight are ever made."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QImage, QPainter, QPixmap, QPixmapCache

from grainscope.model.layer import LayerSpec
from grainscope_app.window.viewer.layers import ViewLayer
from grainscope_app.window.viewer.viewpoint import Shape

TILE = 256
CACHE_KILOBYTES = 256 * 1024  # Four layers on a 4K screen, at the worst zoom.
FRAME_BUDGET = 0.012  # Seconds of making tiles, over all panes, before the window answers the examiner again.
BREATHER = 4  # Milliseconds until it goes on. Qt would run a timer of 0 before keys, clicks and other timers.


@dataclass(frozen=True)
class StyledLayer:
    """A layer as it is to be drawn."""

    layer: ViewLayer
    shown: LayerSpec
    opacity: float


class _Budget:
    def __init__(self) -> None:
        self.seconds = FRAME_BUDGET
        self._begun: float | None = None

    def left(self) -> bool:
        if self._begun is None:
            self._begun = time.perf_counter()
            QTimer.singleShot(BREATHER, self._renew)
        return time.perf_counter() - self._begun < self.seconds

    def _renew(self) -> None:
        self._begun = None


_budget = _Budget()


@contextmanager
def unhurried() -> Iterator[None]:
    """Draw every tile, however long they take: for a picture that is kept."""
    _budget.seconds = math.inf
    try:
        yield
    finally:
        _budget.seconds = FRAME_BUDGET


def draw(painter: QPainter, styled: StyledLayer, shape: Shape, area: QRectF, zoom: float, hurried: bool = True) -> bool:
    """Draw an area of a layer, in the photo's coordinates, at `zoom` device pixels for each of the photo's.

    When hurried, tiles for which there is no time are drawn coarsely, and the answer is False: draw again soon.
    """
    area = area.intersected(QRectF(0, 0, shape[1], shape[0]))
    coarsest = 2 ** max(0, math.ceil(math.log2(max(shape) / TILE)))
    step = min(2 ** max(0, math.floor(math.log2(1 / zoom))), coarsest)
    side = TILE * step
    complete = True
    painter.setOpacity(styled.opacity)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, zoom < 0.999)
    for top in range(int(area.top()) // side * side, math.ceil(area.bottom()), side):
        for left in range(int(area.left()) // side * side, math.ceil(area.right()), side):
            target = QRectF(left, top, min(side, shape[1] - left), min(side, shape[0] - top))
            if (tile := _tile(styled, shape, top, left, step, hurried and step < coarsest)) is not None:
                source = QRectF(0, 0, target.width() / step, target.height() / step)
            else:
                complete = False
                tile = _tile(styled, shape, 0, 0, coarsest, hurried=False)
                source = QRectF(target.topLeft() / coarsest, target.size() / coarsest)
            assert tile is not None
            painter.drawPixmap(target, tile, source)
    painter.setOpacity(1)
    return complete


def as_image(picture: NDArray[np.uint8]) -> QImage:
    """Contiguous RGB or RGBA as an image that owns its pixels."""
    height, width, channels = picture.shape
    stored, drawn = (
        (QImage.Format.Format_RGBA8888, QImage.Format.Format_ARGB32_Premultiplied)
        if channels == 4
        else (QImage.Format.Format_RGB888, QImage.Format.Format_RGB32)
    )
    return QImage(picture.data, width, height, width * channels, stored).convertToFormat(drawn)


def _tile(styled: StyledLayer, shape: Shape, top: int, left: int, step: int, hurried: bool) -> QPixmap | None:
    key = f"{styled.layer.serial} {styled.shown.colours} {styled.shown.limits} {step} {top} {left}"
    tile = QPixmap()
    if QPixmapCache.find(key, tile):
        return tile
    if hurried and not _budget.left():
        return None
    rows, columns = (
        range(start + step // 2, min(start + TILE * step, length) + step // 2, step)
        for start, length in zip((top, left), shape, strict=True)
    )
    tile = QPixmap.fromImage(as_image(styled.layer.picture(rows, columns, styled.shown)))
    QPixmapCache.setCacheLimit(CACHE_KILOBYTES)
    QPixmapCache.insert(key, tile)
    return tile
