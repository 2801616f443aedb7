"""The recorded positions of the listed exhibits, on a plain ground: no map is fetched. It is linked with the list."""

from math import cos, floor, log10, radians

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QShowEvent
from PySide6.QtWidgets import QWidget

from grainscope.case import Question, TriageRow
from grainscope.photo.metadata.position import EARTH_RADIUS, Position
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.parts import MARGIN
from grainscope_app.window.widgets.theme import themes

HEIGHT, TEXT, REACH = 190, 20, 8
NARROWEST = 0.001
"""Degrees of latitude, about 100 metres: the most that it zooms in."""


class Places(QWidget):
    def __init__(self, session: Session, exhibits: Exhibits) -> None:
        super().__init__()
        self._session, self._exhibits = session, exhibits
        self.rows: list[TriageRow] = []
        self._degrees = np.zeros((0, 2))
        """East and north, for each of `rows`."""
        self._dragged: tuple[QPointF, QPointF] | None = None
        self.setAccessibleName("Recorded positions")
        self.setFixedHeight(HEIGHT)
        self.setCursor(Qt.CursorShape.CrossCursor)
        exhibits.changed.connect(self._refresh)
        exhibits.selection.selectionChanged.connect(self.update)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def points(self) -> NDArray[np.float64]:
        """Where each of `rows` is drawn."""
        middle, scale = self._projection()
        return (self._degrees - middle) * scale + (self.width() / 2, (HEIGHT + TEXT) / 2)

    def _refresh(self) -> None:
        if self.isVisible():
            self.rows = [row for row in self._exhibits.grid.rows if row.position]
            places = [(row.position.longitude, row.position.latitude) for row in self.rows if row.position]
            self._degrees = np.array(places).reshape(-1, 2)
            self.update()

    def _projection(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The degrees in the middle, and pixels to a degree east and north. Distances are true at that latitude."""
        low, high = self._degrees.min(axis=0), self._degrees.max(axis=0)
        middle = (low + high) / 2
        shape = np.array([max(cos(radians(middle[1])), 0.05), 1])
        room = np.array([self.width(), HEIGHT - TEXT]) - 2 * MARGIN
        return middle, shape * (1, -1) * (room / np.maximum((high - low) * shape, NARROWEST)).min()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, font = themes.current, self.font()
        font.setPixelSize(11)
        heading = QRectF(MARGIN, 3, self.width() - 2 * MARGIN, TEXT)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            painter.fillRect(0, HEIGHT - 1, self.width(), 1, QColor(theme.border))
            if not self.rows:
                painter.drawText(heading, "None of the listed exhibits records a position.")
                return
            painter.drawText(
                heading, "Recorded positions, north up; red may be altered. Click one, or drag to list an area."
            )
            middle, scale = self._projection()
            painter.drawText(heading, Qt.AlignmentFlag.AlignRight, f"Centre {Position(middle[1], middle[0])}")
            _paint_scale(painter, -scale[1] / radians(EARTH_RADIUS))
            self._paint_points(painter)
            if self._dragged:
                painter.setPen(QPen(QColor(theme.accent), 1, Qt.PenStyle.DashLine))
                painter.drawRect(QRectF(*self._dragged).normalized())

    def _paint_points(self, painter: QPainter) -> None:
        theme, points, selected = themes.current, self.points().round(), set(self._exhibits.selected())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, size, shown in (
            (theme.accent, 13, [row.id in selected for row in self.rows]),
            (theme.muted, 6, [True] * len(self.rows)),
            (theme.finding, 7, [row.answers[Question.ALTERED].first.matters for row in self.rows]),
        ):
            painter.setPen(QPen(QColor(colour), size, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in np.unique(points[shown], axis=0).tolist()]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.rows and event.button() == Qt.MouseButton.LeftButton:
            self._dragged = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dragged = self._dragged[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged = self._dragged, None
        self.update()
        if not (dragged and self.rows):
            return
        corners, points = np.array([dragged[0].toTuple(), event.position().toTuple()]), self.points()
        if np.ptp(corners, axis=0).max() < REACH:
            distances = np.hypot(*(points - corners[1]).T)
            if distances.min() <= REACH:
                self._session.choose(self.rows[distances.argmin()].id)
        elif (inside := ((points >= corners.min(axis=0)) & (points <= corners.max(axis=0))).all(axis=1)).any():
            degrees = self._degrees[inside]
            self._exhibits.narrow(area=(*degrees.min(axis=0).tolist(), *degrees.max(axis=0).tolist()))


def _paint_scale(painter: QPainter, pixels_a_kilometre: float) -> None:
    kilometres = 10.0 ** floor(log10(200 / pixels_a_kilometre))
    length = kilometres * pixels_a_kilometre
    painter.drawLine(QPointF(MARGIN, HEIGHT - 10), QPointF(MARGIN + length, HEIGHT - 10))
    words = f"{kilometres:,.0f} km" if kilometres >= 1 else f"{1000 * kilometres:.0f} m"
    painter.drawText(QPointF(MARGIN + length + 6, HEIGHT - 6), words)
