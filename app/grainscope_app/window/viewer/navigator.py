"""The whole photo, small, with the part that is in view. Click or drag to go there."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from grainscope_app.window.viewer import tiles
from grainscope_app.window.viewer.layers import PHOTO, LayerStack
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.viewer.viewpoint import Viewpoint
from grainscope_app.window.widgets.theme import themes


class Navigator(QWidget):
    def __init__(self, stack: LayerStack, pane: Callable[[], Pane]) -> None:
        super().__init__()
        self._stack = stack
        self._pane = pane
        self.setFixedHeight(144)
        self.setAccessibleName("Navigator")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        stack.changed.connect(self.update)

    def _to_screen(self) -> QTransform:
        left, top, width, _ = Viewpoint().box(self._stack.shape, (self.width(), self.height()))
        return QTransform.fromScale(self.width() / width, self.width() / width).translate(-left, -top)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(themes.current.canvas))
            if (photo := self._stack.get(PHOTO.key)) is None:
                return
            shape, to_screen = self._stack.shape, self._to_screen()
            whole = QRectF(0, 0, shape[1], shape[0])
            painter.setTransform(to_screen)
            zoom = to_screen.m11() * self.devicePixelRatioF()
            tiles.draw(painter, tiles.StyledLayer(photo, PHOTO, 1), shape, whole, zoom, hurried=False)
            painter.resetTransform()
            if (pane := self._pane()).shape[0] and not pane.viewpoint.fitted:
                seen = to_screen.mapRect(QRectF(*pane.box).intersected(whole))
                unseen = QPainterPath()
                unseen.addRect(to_screen.mapRect(whole))
                unseen.addRect(seen)
                painter.fillPath(unseen, QColor(0, 0, 0, 110))
                painter.setPen(QPen(QColor("white"), 1))
                painter.drawRect(seen.adjusted(-1, -1, 0, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pane = self._pane()
        if pane.shape[0]:
            place = self._to_screen().inverted()[0].map(event.position())
            zoom = pane.viewpoint.zoom(pane.shape, pane.extent)
            if pane.viewpoint.fitted:
                zoom = max(1 / pane.devicePixelRatioF(), 2 * zoom)
            pane.viewpoint.look_at(place.x(), place.y(), zoom, pane.shape)
