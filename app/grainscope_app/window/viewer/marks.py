"""Outlines on the photo: findings, leads, the regions they repeat, and what the examiner drew."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from grainscope.model.analysis import MASK
from grainscope.model.outline import Outline
from grainscope.render.colours import EXAMINER_COLOUR, LINKED_COLOUR

FINDING = MASK.colours
LEAD = "#cdbcff"
DISMISSED = "#b4b9c1"
LINKED = LINKED_COLOUR
DRAWN = EXAMINER_COLOUR
SELECTION = "#ffffff"
_INK = QColor("#101114")
_HALO = QColor(0, 0, 0, 150)


@dataclass(frozen=True)
class Mark:
    path: QPainterPath
    colour: str
    label: str = ""
    dashed: bool = False
    chosen: bool = False
    tied_to: QPointF | None = None
    """A line is drawn to here from the mark's centre."""
    tentative: bool = False
    """A lead. It is dotted and its tag is hollow, so that it differs from a finding without its colour too."""

    @cached_property
    def peak(self) -> QPointF:
        """Its highest corner, where the label sits."""
        return min(self.path.toFillPolygon().toList(), key=lambda point: (point.y(), point.x()), default=QPointF())

    @classmethod
    def around(cls, outline: Outline, colour: str, label: str, chosen: bool, repeats: Outline | None = None) -> Self:
        """An outline runs through the centres of its border pixels."""
        path = closed_path(ring.tolist() for ring in outline.rings).translated(0.5, 0.5)
        if repeats is None:
            return cls(path, colour, label, chosen=chosen)
        return cls(path, colour, label, dashed=True, chosen=chosen, tied_to=QRectF(*repeats.box).center())


def closed_path(rings: Iterable[Sequence[Sequence[float]]]) -> QPainterPath:
    path = QPainterPath()
    for ring in rings:
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in ring]))
        path.closeSubpath()
    return path


def draw_marks(painter: QPainter, marks: Sequence[Mark], to_screen: QTransform, screen: QRectF) -> None:
    """The painter works in screen pixels, so that lines and letters keep their size at any zoom."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    tags: list[tuple[QRectF, Mark]] = []
    for mark in marks:
        path = to_screen.map(mark.path)
        bounds = path.boundingRect()
        if mark.tied_to is not None and mark.chosen:
            painter.setPen(QPen(QColor(mark.colour), 1, Qt.PenStyle.DotLine))
            painter.drawLine(bounds.center(), to_screen.map(mark.tied_to))
        if not bounds.adjusted(-1, -1, 1, 1).intersects(screen):
            continue
        if mark.tentative:
            painter.strokePath(path, QPen(_HALO, 1))
            painter.strokePath(path, QPen(QColor(mark.colour), 2 if mark.chosen else 1.4, Qt.PenStyle.DotLine))
        elif mark.dashed:
            painter.strokePath(path, QPen(_HALO, 2))
            painter.strokePath(path, QPen(QColor(mark.colour), 2, Qt.PenStyle.DashLine, Qt.PenCapStyle.FlatCap))
        else:  # Qt's one-pixel lines are many times quicker than wider ones, which matters for ragged outlines.
            painter.strokePath(path.translated(1, 1), QPen(_HALO, 1))
            for shift in ((0, 0), (-0.7, 0), (0, -0.7)) if mark.chosen else ((0, 0),):
                painter.strokePath(path.translated(*shift), QPen(QColor(mark.colour), 1))
        if mark.label:
            peak, width = to_screen.map(mark.peak), painter.fontMetrics().horizontalAdvance(mark.label) + 11
            tag = QRectF(
                min(max(peak.x() - width / 2, 4), screen.width() - width - 4), max(peak.y() - 21, 4), width, 18
            )
            while any(tag.intersects(other) for other, _ in tags):
                tag.translate(0, 20)
            tags.append((tag, mark))
    for tag, mark in tags:
        colour = QColor(mark.colour)
        painter.setPen(QPen(colour, 1, Qt.PenStyle.DotLine) if mark.tentative else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(_HALO if mark.tentative else colour)
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(colour if mark.tentative else _INK)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, mark.label)
