"""The timeline beneath a video: a row of bars for each measure, and a mark for each place that calls for a look."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QWidget

from grainscope.case import Judgement
from grainscope.case.videos.judgements import Place
from grainscope.video.chart import COLOURS, LEGEND, Row, bars, chart_rows
from grainscope.video.findings import Findings
from grainscope.video.formats import clock
from grainscope.video.timeline import Timeline
from grainscope_app.window.widgets.parts import tooltip
from grainscope_app.window.widgets.theme import themes

LEFT, TOP, UNIT, GAP, FOOT = 84, 12, 11, 3, 18
REACH = 7
"""Pixels within which a click is on a mark."""
FEWEST_SHOWN = 30


class TimelineChart(QWidget):
    picked = Signal(int)
    """A frame's number."""
    place_picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline of the video")
        self.setFixedHeight(TOP + 9 * UNIT + 5 * GAP + FOOT)
        self.setMouseTracking(True)
        self.timeline: Timeline | None = None
        self._rows: list[Row] = []
        self._places: Sequence[Place] = ()
        self._number = 1
        self.span = 0, 1
        """The frames in sight, from 0 and without the last."""
        self._drawn: tuple[object, QPixmap] = None, QPixmap()

    def show_timeline(self, timeline: Timeline, findings: Findings) -> None:
        self.timeline, self._rows, self.span = timeline, chart_rows(timeline, findings), (0, len(timeline))
        self._drawn = None, QPixmap()
        self.update()

    def show_places(self, places: Sequence[Place]) -> None:
        self._places = places
        self.update()

    def mark(self, number: int) -> None:
        """Show where the video stands, and bring that into sight."""
        self._number, (start, stop) = number, self.span
        if not start < number <= stop:
            self._show_span(number - (stop - start) // 2, stop - start)
        self.update()

    def x_of(self, frames: float) -> float:
        """Give the position that has so many frames to its left."""
        return LEFT + (frames - self.span[0]) * (self.width() - LEFT) / (self.span[1] - self.span[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if place := self._place_at(event.position().x()):
            self.place_picked.emit(place)
        else:
            self.picked.emit(self._number_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, number = self._place_at(event.position().x()), self._number_at(event.position().x())
        self.setCursor(Qt.CursorShape.PointingHandCursor if place else Qt.CursorShape.ArrowCursor)
        if event.buttons() and not place:
            self.picked.emit(number)
        elif own := self.timeline:
            at = number - 1
            words = f"Frame {number:,}, at {clock(own.seconds[at])}: {chr(own.types[at])}, {own.sizes[at]:,} bytes"
            self.setToolTip(tooltip(place.words if place else f"{words}\nThe wheel zooms."))

    def wheelEvent(self, event: QWheelEvent) -> None:
        (start, stop), number = self.span, self._number_at(event.position().x())
        count = max(FEWEST_SHOWN, round((stop - start) * 0.7 ** (event.angleDelta().y() / 120)))
        self._show_span(round(number - (number - start) * count / (stop - start)), count)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, bottom = themes.current, self.height() - FOOT
        if (key := (self.size(), self.span, theme.name)) != self._drawn[0]:
            self._drawn = key, self._bars()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in reversed(self._places):
                if (x := self.x_of(place.after - 1)) >= LEFT:
                    is_finding = place.link or place.status is Judgement.CONFIRMED
                    colour = (
                        theme.muted
                        if place.status is Judgement.DISMISSED
                        else theme.finding
                        if is_finding
                        else theme.lead
                    )
                    painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine))
                    painter.drawLine(QPointF(x, TOP), QPointF(x, bottom))
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colour))
                    painter.drawPolygon(QPolygonF([QPointF(x - 6, 0), QPointF(x + 6, 0), QPointF(x, TOP - 1)]))
            if (x := self.x_of(self._number - 0.5)) >= LEFT:
                painter.setPen(QPen(QColor(theme.text), 1.5))
                painter.drawLine(QPointF(x, TOP), QPointF(x, bottom))

    def _bars(self) -> QPixmap:
        """Draw all that stays the same while the video is stepped through."""
        theme, (start, stop), width = themes.current, self.span, self.width() - LEFT
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            (font := self.font()).setPixelSize(11)
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            bottom, middle = TOP - GAP, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
            for row in self._rows:
                bottom += GAP + (height := row.height * UNIT)
                painter.drawText(QRectF(0, bottom - height, LEFT, height), middle, row.name)
                painter.fillRect(QRectF(LEFT, bottom - height, width, height), QColor(theme.base))
                for colour, values in row.series:
                    shown = bars(values[start:stop], width) * height
                    step = width / len(shown)
                    for at in np.flatnonzero(shown).tolist():
                        bar = QRectF(LEFT + at * step, bottom - shown[at], step - (step > 3), shown[at])
                        painter.fillRect(bar, QColor(colour))
            foot = QRectF(LEFT, bottom + GAP, width, FOOT)
            for at, side in ((start, Qt.AlignmentFlag.AlignLeft), (stop - 1, Qt.AlignmentFlag.AlignRight)):
                painter.drawText(foot, middle | side, clock(self.timeline.seconds[at])[:-2] if self.timeline else "")
            widths = [painter.fontMetrics().horizontalAdvance(words) + 26 for words in LEGEND]
            x = foot.center().x() - sum(widths) / 2
            for (words, key), room in zip(LEGEND.items(), widths, strict=True) if sum(widths) < width - 90 else ():
                painter.fillRect(QRectF(x, foot.center().y() - 4, 8, 8), QColor(COLOURS[key]))
                painter.drawText(QRectF(x + 12, foot.top(), room, FOOT), middle, words)
                x += room
        return picture

    def _show_span(self, start: int, count: int) -> None:
        total = len(self.timeline) if self.timeline else 1
        start = max(0, min(start, total - (count := min(count, total))))
        self.span = start, start + count

    def _number_at(self, x: float) -> int:
        start, stop = self.span
        return min(stop, max(start, start + int((x - LEFT) * (stop - start) / (self.width() - LEFT))) + 1)

    def _place_at(self, x: float) -> Place | None:
        nearest = min(self._places, key=lambda each: abs(self.x_of(each.after - 1) - x), default=None)
        return nearest if nearest and abs(self.x_of(nearest.after - 1) - x) <= REACH else None
