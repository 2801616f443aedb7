"""Draws a construction over a pane, and lets the examiner drag out its pairs and adjust them."""

from collections.abc import Sequence
from math import dist
from typing import Any, Literal

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from grainscope.shadows.drawing import drawing
from grainscope.shadows.geometry import MAX_PAIRS, MIN_RADIUS, Pair, Point, nearest_place
from grainscope.shadows.wording import Kind
from grainscope_app.window.viewer.pane import GRIP, Pane

FURTHEST, ROOM = 4.0, 1.25
_HALO, _INK = QColor(0, 0, 0, 170), QColor("#101114")
Handle = Literal["start", "end", "start_radius", "end_radius"]


class Overlay(QWidget):
    changed = Signal()
    """The pairs or the chosen one, also during a drag."""
    finished = Signal()
    """A drag has ended."""

    def __init__(self, pane: Pane) -> None:
        super().__init__(pane)
        self.pairs: tuple[Pair, ...] = ()
        self.chosen: int | None = None
        self.kind = Kind.SHADOWS
        self.radii = 4.0, 4.0
        """Of the next pair, like `role`."""
        self.role = ""
        self.editable = False
        self._pane = pane
        self._handle: Handle | None = None
        self._pressed = QPointF()
        self._moved = self._new = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self.changed.connect(self.update)
        self.finished.connect(self.update)
        pane.viewport().installEventFilter(self)
        pane.moved.connect(self._follow)

    def display(self, pairs: Sequence[Pair], chosen: int | None = None) -> None:
        self.pairs, self._handle = tuple(pairs), None
        self.chosen = chosen if chosen is not None and chosen < len(pairs) else None
        self._follow()

    def meeting_place(self) -> Point | None:
        """None if the wedges do not meet, or only so far away that the photo would be a speck."""
        directed = [pair for pair in self.pairs if pair.has_direction and self.kind is not Kind.RULER]
        return nearest_place(directed, self._pane.shape, FURTHEST) if len(directed) > 1 else None

    def show_meeting_place(self) -> None:
        """With the whole photo."""
        if place := self.meeting_place():
            height, width = shape = self._pane.shape
            centre = min(max(place[0] / 2 + width / 4, 0), width), min(max(place[1] / 2 + height / 4, 0), height)
            needed = (
                max(abs(far - at), at, side - at) for far, at, side in zip(place, centre, (width, height), strict=True)
            )
            zoom = min(extent / (2 * ROOM * half) for extent, half in zip(self._pane.extent, needed, strict=True))
            self._pane.viewpoint.look_at(*centre, zoom, shape)

    def _follow(self) -> None:
        self.setGeometry(self._pane.rect())
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The left button marks; the others, and the wheel, still move the view."""
        if not (isinstance(event, QMouseEvent) and self.editable and self.isVisible() and self._pane.shape[0]):
            return False
        if event.type() is QEvent.Type.MouseMove:
            self._pane.mouseMoveEvent(event)
            self._pane.viewport().setCursor(Qt.CursorShape.CrossCursor)
            self._drag(event.position())
        elif event.button() is not Qt.MouseButton.LeftButton:
            return False
        elif event.type() is QEvent.Type.MouseButtonRelease:
            self._release(event.position())
        else:
            self._press(event.position())
        return True

    def _press(self, position: QPointF) -> None:
        self._pane.setFocus()
        self._pressed, self._moved, self._new = position, False, False
        self.chosen, self._handle = self._handle_at(position)
        if self._handle is None and len(self.pairs) < MAX_PAIRS:
            place = self._in_photo(position)
            self.chosen, self._handle, self._new = len(self.pairs), "end", True
            self.pairs = (*self.pairs, Pair(place, place, *self.radii, self.role))
        self.changed.emit()

    def _drag(self, position: QPointF) -> None:
        if self._handle is None or self.chosen is None:
            return
        # A click that only chooses a pair must not move its point.
        self._moved |= (position - self._pressed).manhattanLength() > 2
        if self._moved:
            pair, place = self.pairs[self.chosen], self._in_photo(position)
            centre = {"start_radius": pair.start, "end_radius": pair.end}.get(self._handle)
            value = place if centre is None else max(MIN_RADIUS, round(dist(centre, place), 1))
            change: dict[str, Any] = {self._handle: value}
            pair = pair._replace(**change)
            self.pairs = (*self.pairs[: self.chosen], pair, *self.pairs[self.chosen + 1 :])
            self.changed.emit()

    def _release(self, position: QPointF) -> None:
        if self._handle is None:
            return
        self._drag(position)
        if self._new and (position - self._pressed).manhattanLength() < GRIP:
            self.pairs, self.chosen = self.pairs[:-1], None
        self._handle = None
        self.finished.emit()

    def _handle_at(self, position: QPointF) -> tuple[int | None, Handle | None]:
        """The nearest point within reach; or the rim of a circle, if that is far enough from its point."""
        place, zoom = self._in_photo(position), self._zoom()
        near: list[tuple[float, int, Handle]] = []
        for index, pair in enumerate(self.pairs):
            near += [(dist(place, pair.start), index, "start"), (dist(place, pair.end), index, "end")]
            rims: list[tuple[Point, float, Handle]] = [(*pair.discs[0], "start_radius"), (*pair.discs[1], "end_radius")]
            near += [(abs(dist(place, at) - radius), index, rim) for at, radius, rim in rims if radius * zoom > GRIP]
        distance, index, handle = min(near, default=(GRIP / zoom, 0, "start"))
        return (index, handle) if distance < GRIP / zoom else (None, None)

    def _in_photo(self, position: QPointF) -> Point:
        place, (height, width) = self._pane.to_photo(position), self._pane.shape
        return round(min(max(place.x(), 0), width), 1), round(min(max(place.y(), 0), height), 1)

    def _zoom(self) -> float:
        return self._pane.magnification / self.devicePixelRatioF()

    def _on_screen(self, point: Point) -> QPointF:
        return self._pane.to_screen(QPointF(*point))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.pairs and self._pane.shape[0]):
            return
        box = QRectF(*self._pane.box).adjusted(-2, -2, 2, 2)
        drawn = drawing(self.kind, self.pairs, (box.left(), box.top(), box.width(), box.height()))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for corners, colour, opacity, index in drawn.shades:
                chosen = index is not None and index == self.chosen
                self._shade(painter, corners, colour, round(255 * opacity) + 32 * chosen)
            for index, pair in enumerate(self.pairs):
                self._draw_pair(painter, pair, index, QColor(drawn.colours[index]))

    def _shade(self, painter: QPainter, corners: Sequence[Point], name: str, alpha: int) -> None:
        colour = QColor(name)
        colour.setAlpha(min(255, alpha + 110))
        painter.setPen(QPen(colour, 1))
        colour.setAlpha(alpha)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([self._on_screen(corner) for corner in corners]))

    def _draw_pair(self, painter: QPainter, pair: Pair, index: int, colour: QColor) -> None:
        start, end = self._on_screen(pair.start), self._on_screen(pair.end)
        width = 2.4 if index == self.chosen else 1.2
        painter.setBrush(Qt.BrushStyle.NoBrush)
        style = Qt.PenStyle.SolidLine if pair.has_direction else Qt.PenStyle.DotLine
        for pen in (QPen(_HALO, width + 2), QPen(colour, width, style)):
            painter.setPen(pen)
            painter.drawLine(start, end)
            for centre, radius in ((start, pair.start_radius), (end, pair.end_radius)):
                painter.drawEllipse(centre, radius * self._zoom(), radius * self._zoom())
        tag = QRectF(start.x() - 11, start.y() + pair.start_radius * self._zoom() + 6, 22, 18)
        if self.rect().contains(start.toPoint()):
            tag.moveBottom(min(tag.bottom(), self.height() - 2))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(_INK)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, str(index + 1))
