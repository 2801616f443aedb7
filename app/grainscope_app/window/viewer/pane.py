"""One view of a photo and its layers."""

import logging
from collections.abc import Sequence
from enum import Enum, auto

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QWheelEvent

from grainscope_app.window.controllers.worker import describe
from grainscope_app.window.viewer import tiles
from grainscope_app.window.viewer.layers import Group
from grainscope_app.window.viewer.marks import DRAWN, SELECTION, Mark, closed_path, draw_marks
from grainscope_app.window.viewer.tiles import StyledLayer
from grainscope_app.window.viewer.viewpoint import Box, Shape, Size, Viewpoint
from grainscope_app.window.widgets.theme import themes

WHEEL_NOTCH = 1.25
GRIP = 10  # Screen pixels within which the swipe's divider is caught; a drag shorter than this is only a click.
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Tool(Enum):
    PAN = auto()
    SELECT = auto()
    BOX = auto()
    OUTLINE = auto()


class Pane(pg.GraphicsView):  # type: ignore[misc]
    """Pixel (x, y) of the upright photo is the square from (x, y) to (x + 1, y + 1) of the pane's view box."""

    pointed = Signal(object)
    """The pixel under the cursor as (x, y), or None."""
    moved = Signal()
    drawn = Signal(object, object)
    """The tool, and the corners of what was drawn with it; none for a mere click."""

    def __init__(self, viewpoint: Viewpoint, name: str) -> None:
        super().__init__(background=themes.current.canvas)
        self.viewpoint = viewpoint
        self.shape: Shape = (0, 0)
        self.layers: Sequence[StyledLayer] = ()
        self.marks: Sequence[Mark] = ()
        self.message = ""
        self.swipe: float | None = None
        """The share of the width, from the left, that shows the photo alone."""
        self.settled = False
        """Whether the last painting had every tile."""
        self._tool = Tool.PAN
        self._grabbed: QPointF | None = None
        self._swiping = False
        self._stroke: list[QPointF] = []
        self._view = pg.ViewBox(invertY=True, enableMouse=False, enableMenu=False, defaultPadding=0)
        self.setCentralItem(self._view)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.setAccessibleName(name)
        self.setMinimumSize(80, 60)
        self.use(Tool.PAN)
        viewpoint.changed.connect(self._follow)
        themes.changed.connect(self._restyle)

    def display(
        self, shape: Shape, layers: Sequence[StyledLayer], marks: Sequence[Mark] = (), message: str = ""
    ) -> None:
        self.shape, self.layers, self.marks, self.message = shape, layers, marks, message
        self._follow()

    def use(self, tool: Tool) -> None:
        self._tool = tool
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if tool is Tool.PAN else Qt.CursorShape.CrossCursor)

    @property
    def extent(self) -> Size:
        return self.width(), self.height()

    @property
    def box(self) -> Box:
        return self.viewpoint.box(self.shape, self.extent)

    @property
    def magnification(self) -> float:
        """Device pixels for each of the photo's: 1 is 100% on any screen."""
        return self.viewpoint.zoom(self.shape, self.extent) * self.devicePixelRatioF()

    def magnify(self, magnification: float, about: QPointF | None = None) -> None:
        if not self.shape[0]:
            return
        x, y = self.viewpoint.centre(self.shape) if about is None else (about.x(), about.y())
        self.viewpoint.zoom_about(x, y, magnification / self.devicePixelRatioF(), self.shape, self.extent)

    def to_photo(self, position: QPointF) -> QPointF:
        return self._view.mapSceneToView(position)

    def to_screen(self, place: QPointF) -> QPointF:
        return self._view.mapViewToScene(place)

    def _follow(self) -> None:
        if self.shape[0]:
            self._view.setRange(QRectF(*self.box), padding=0)
        self.settled = False
        self.viewport().update()
        self.moved.emit()

    def _restyle(self) -> None:
        self.setBackground(themes.current.canvas)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "_view"):  # pyqtgraph calls this while it is being built.
            self._follow()

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        try:
            self._paint(painter)
        except Exception as error:  # One that reaches PySide from here can take the process down.
            logging.getLogger(__name__).exception("A view could not be drawn")
            self.display((0, 0), (), message=f"This view cannot be drawn. {describe(error)}")

    def _paint(self, painter: QPainter) -> None:
        screen = QRectF(self.rect())
        painter.setFont(self.font())
        if not self.shape[0]:
            painter.setPen(QColor(themes.current.text))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(screen.adjusted(24, 0, -24, 0), flags, self.message)
            self.settled = True
            return
        layered = screen.adjusted(round((self.swipe or 0) * self.width()), 0, 0, 0)
        self.settled = True
        for styled in self.layers:
            self.settled &= self._draw(painter, styled, screen if styled.layer.group is Group.PHOTO else layered)
        if not self.settled:
            QTimer.singleShot(tiles.BREATHER, self.viewport(), self.viewport().update)
        painter.save()
        painter.setClipRect(layered)
        draw_marks(painter, [*self.marks, *self._stroke_mark()], self._view.childTransform(), screen)
        painter.restore()
        if self.swipe is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(layered.left() - 1, 0, 2, self.height()), QColor("white"))
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(QColor(themes.current.accent))
            painter.drawEllipse(QPointF(layered.left(), self.height() / 2), 8, 8)

    def _draw(self, painter: QPainter, styled: StyledLayer, within: QRectF) -> bool:
        painter.save()
        try:
            painter.setClipRect(within)
            painter.setTransform(self._view.childTransform(), combine=True)
            return tiles.draw(painter, styled, self.shape, QRectF(*self.box), self.magnification)
        finally:
            painter.restore()

    def _corners(self) -> list[tuple[int, int]]:
        """What is being drawn, on the edges of whole pixels and within the photo."""
        height, width = self.shape
        points = [(min(max(round(p.x()), 0), width), min(max(round(p.y()), 0), height)) for p in self._stroke]
        if self._tool is Tool.OUTLINE:
            return list(dict.fromkeys(points))
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(points[0], points[-1], strict=True))
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def _stroke_mark(self) -> list[Mark]:
        if not self._stroke:
            return []
        return [Mark(closed_path([self._corners()]), SELECTION if self._tool is Tool.SELECT else DRAWN, dashed=True)]

    def _at_divider(self, position: QPointF) -> bool:
        return self.swipe is not None and abs(position.x() - self.swipe * self.width()) < GRIP

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        if not self.shape[0]:
            return
        if self._at_divider(event.position()):
            self._swiping = True
        elif self._tool is Tool.PAN or event.button() != Qt.MouseButton.LeftButton:
            self._grabbed = event.position()
        else:
            self._stroke = [self.to_photo(event.position())]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.shape[0]:
            return
        position = event.position()
        if self._swiping:
            self.swipe = min(max(position.x() / self.width(), 0.01), 0.99)
            self.viewport().update()
        elif self._grabbed is not None:
            self._pan(self._grabbed - position)
            self._grabbed = position
        elif self._stroke:
            self._stroke.append(self.to_photo(position))
            self.viewport().update()
        elif self._at_divider(position):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.use(self._tool)
        place = self.to_photo(position + QPointF(0.01, 0.01))  # Rounding must not tip an edge into the pixel before.
        inside = 0 <= place.x() < self.shape[1] and 0 <= place.y() < self.shape[0]
        self.pointed.emit((int(place.x()), int(place.y())) if inside else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._swiping = None, False
        if self._stroke and self.shape[0]:
            corners = self._corners()
            bounds = self._view.childTransform().mapRect(closed_path([corners]).boundingRect())
            meant = len(corners) > 2 and not bounds.isEmpty() and max(bounds.width(), bounds.height()) >= GRIP
            self.drawn.emit(self._tool, corners if meant else [])
        self._stroke = []
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.shape[0] and self.viewpoint.fitted:
            self.magnify(max(1, 2 * round(self.magnification)), self.to_photo(event.position()))
        else:
            self.viewpoint.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.shape[0]:
            factor = WHEEL_NOTCH ** (event.angleDelta().y() / 120)
            self.magnify(self.magnification * factor, self.to_photo(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.shape[0] and (direction := _ARROWS.get(Qt.Key(event.key()))):
            self._pan(QPointF(*direction) * min(self.extent) / 8)
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def _pan(self, by: QPointF) -> None:
        zoom = self.viewpoint.zoom(self.shape, self.extent)
        x, y = self.viewpoint.centre(self.shape)
        self.viewpoint.look_at(x + by.x() / zoom, y + by.y() / zoom, zoom, self.shape)
