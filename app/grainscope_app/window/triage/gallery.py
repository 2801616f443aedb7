"""The exhibits as thumbnails, each with its name and what stands out about it."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyleOptionViewItem

from grainscope.case import TriageRow
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage import answers
from grainscope_app.window.triage.badges import LINE, paint_line
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.views import ExhibitDelegate, ExhibitList, paint_selection
from grainscope_app.window.widgets.table import Index

SMALLEST, USUAL, LARGEST = 96, 144, 256
"""A thumbnail's width. The case stores none larger."""
_PADDING = 7


class _Tiles(ExhibitDelegate):
    view: "Gallery"

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.view.gridSize()

    def paint_exhibit(self, painter: QPainter, area: QRect, row: TriageRow, column: int, selected: bool) -> None:
        if selected:
            paint_selection(painter, area.adjusted(2, 2, -2, -2))
        picture = QRect(area.topLeft(), self.view.picture)
        picture.translate((area.width() - picture.width()) // 2, _PADDING)
        painter.fillRect(picture, QColor(128, 128, 128, 22))
        self.paint_thumbnail(painter, picture, row)
        caption = QRect(picture.left(), picture.bottom() + 3, picture.width(), LINE)
        paint_line(painter, caption, [answers.name(row)])
        paint_line(painter, caption.translated(0, LINE - 1), answers.headlines(row))
        corner = [*answers.marks(row), *self.stack(row)]
        paint_line(painter, QRect(picture.left() + 3, picture.top() + 2, picture.width() - 6, LINE), corner, True)


class Gallery(ExhibitList):
    def __init__(self, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__("Gallery")
        self.picture = QSize()
        _Tiles(self, exhibits, actions)
        self.setProperty("role", "flush")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.show_at(USUAL)

    def show_at(self, width: int) -> None:
        self.picture = QSize(width, width * 3 // 4)
        self._spread()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(40)  # Qt's own is a whole tile, three of them to a notch of the wheel.

    def _spread(self) -> None:
        """The tiles of a line share what is left of its width."""
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        least = self.picture.width() + 2 * _PADDING
        size = QSize(max(room // max(room // least, 1), least), self.picture.height() + 2 * (_PADDING + LINE))
        if size != self.gridSize():
            self.setGridSize(size)
