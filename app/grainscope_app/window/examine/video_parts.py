"""The two pictures of the video panel: one frame or a pair, and a strip of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from grainscope.runtime.text import visible
from grainscope_app.window.widgets.theme import themes

if TYPE_CHECKING:
    from grainscope.video.reader import Frame

STRIP_HEIGHT, CAPTION_HEIGHT = 62, 18


class Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Frame of the video")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.frames: list[tuple[str, QImage]] = []
        self.message = ""

    def show_frames(self, frames: Sequence["Frame"]) -> None:
        """Show one frame, or two side by side with their numbers."""
        self.frames, self.message = (
            [(f"Frame {each.number:,}, at {each.clock}", _image(each.pixels)) for each in frames],
            "",
        )
        self.update()

    def say(self, message: str) -> None:
        self.frames, self.message = [], visible(message)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(themes.current.canvas))
            painter.setPen(QColor(themes.current.text))
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(40, 0, -40, 0), centred, self.message)
            if len(self.frames) == 1:
                _draw_fitted(painter, self.frames[0][1], self.rect())
                return
            for side, (caption, image) in enumerate(self.frames):
                half = QRect(side * self.width() // 2, 0, self.width() // 2, self.height())
                drawn = _draw_fitted(painter, image, half.adjusted(4, 4, -4, -CAPTION_HEIGHT - 4))
                painter.drawText(
                    QRectF(half.left(), drawn.bottom(), half.width(), CAPTION_HEIGHT + 4), centred, caption
                )


class FrameStrip(QWidget):
    picked = Signal(int)
    """A frame's number."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Frames from start to end")
        self.setFixedHeight(STRIP_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.frames: list[tuple[int, str, QImage]] = []
        self._number = 1

    def show_frames(self, frames: Sequence["Frame"]) -> None:
        self.frames = [(each.number, each.clock[:-2], _image(each.pixels)) for each in frames]
        self.update()

    def mark(self, number: int) -> None:
        self._number = number
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, (number, _, _) in enumerate(self.frames):
            if self._cell(index).contains(event.position().toPoint()):
                self.picked.emit(number)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = themes.current
        nearest = min((number for number, _, _ in self.frames), key=lambda each: abs(each - self._number), default=0)
        with QPainter(self) as painter:
            for index, (number, time, image) in enumerate(self.frames):
                cell = self._cell(index)
                drawn = _draw_fitted(painter, image, cell.adjusted(3, 2, -3, -CAPTION_HEIGHT))
                painter.setPen(QColor(theme.text if number == nearest else theme.muted))
                painter.drawText(cell, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, time)
                if number == nearest:
                    painter.setPen(QPen(QColor(theme.accent), 2))
                    painter.drawRect(drawn)

    def _cell(self, index: int) -> QRect:
        width = self.width() // len(self.frames)
        return QRect(index * width, 0, width, self.height())


def _image(pixels: NDArray[np.uint8]) -> QImage:
    rows, columns = pixels.shape[:2]
    return QImage(pixels.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()


def _draw_fitted(painter: QPainter, image: QImage, area: QRect) -> QRectF:
    target = QRectF(area.topLeft(), image.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(QRectF(area).center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, target.width() < image.width())
    painter.drawImage(target, image)
    return target
