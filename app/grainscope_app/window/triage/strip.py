"""The exhibits beside the viewer, in the order and with the filter of triage."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyleOptionViewItem, QWidget

from grainscope.case import TriageRow
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage import answers
from grainscope_app.window.triage.badges import paint_line, paint_lines
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.views import SMALL_THUMBNAIL, ExhibitDelegate, ExhibitList, FilterBox, paint_selection
from grainscope_app.window.widgets.parts import GAP, ElidedLabel, column
from grainscope_app.window.widgets.table import Index


class _Entries(ExhibitDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return SMALL_THUMBNAIL + QSize(0, 10)

    def paint_exhibit(self, painter: QPainter, area: QRect, row: TriageRow, column: int, selected: bool) -> None:
        area = area.adjusted(4, 1, -4, -1)
        if selected:
            paint_selection(painter, area)
        picture = QRect(area.translated(4, 4).topLeft(), SMALL_THUMBNAIL)
        self.paint_thumbnail(painter, picture, row)
        paint_line(painter, picture.adjusted(1, 0, 0, -22), answers.marks(row)[:1], on_picture=True)
        title = answers.name(row)._replace(text=f"{row.label}  {row.name}")
        paint_lines(painter, area.adjusted(picture.width() + 4 + GAP, 0, -2, 0), [[title], answers.headlines(row)])


class Strip(QWidget):
    def __init__(self, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__()
        self.list = ExhibitList("Exhibits")
        self.list.setProperty("role", "panel")
        _Entries(self.list, exhibits, actions)
        self.filter = FilterBox(exhibits, "Filter")
        tally = ElidedLabel(role="muted")
        exhibits.changed.connect(lambda: tally.setText(exhibits.tally))
        self.setLayout(column(column(self.filter, tally, margin=GAP, gap=6), self.list, gap=0))
