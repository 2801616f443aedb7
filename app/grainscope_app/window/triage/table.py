"""The exhibits as a table, with a column for each of the examiner's questions."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from grainscope.case import TriageRow
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage.badges import paint_lines
from grainscope_app.window.triage.columns import COLUMNS, EXHIBIT, VERSIONS
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.views import SMALL_THUMBNAIL, ExhibitDelegate
from grainscope_app.window.widgets.theme import themes

ROW_HEIGHT = SMALL_THUMBNAIL.height() + 6
_PADDING = 8


class _Cells(ExhibitDelegate):
    def paint_exhibit(self, painter: QPainter, area: QRect, row: TriageRow, column: int, selected: bool) -> None:
        theme, lines = themes.current, COLUMNS[column].lines(row)
        if selected:
            painter.fillRect(area, QColor(theme.selection))
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, QColor(theme.panel))
        area = area.adjusted(_PADDING, 0, 0, 0)
        if column == EXHIBIT:
            self.paint_thumbnail(painter, QRect(area.translated(0, 3).topLeft(), SMALL_THUMBNAIL), row)
            area.setLeft(area.left() + SMALL_THUMBNAIL.width() + _PADDING)
        paint_lines(painter, area, [lines[0], self.stack(row) or lines[1]] if column == VERSIONS else lines)


class ExhibitTable(QTableView):
    """Its columns share the width until the examiner drags one. The header's menu offers more."""

    def __init__(self, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__(showGrid=False)
        self._exhibits = exhibits
        self._fitting = False
        self.widths: list[int] = []
        """As the examiner set them; empty until then."""
        _Cells(self, exhibits, actions)
        self.setAccessibleName("Exhibits")
        self.setProperty("role", "flush")
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setSortingEnabled(True)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.offered = {number: QAction(each.title, header, checkable=True) for number, each in enumerate(COLUMNS)}
        del self.offered[EXHIBIT]
        for number, action in self.offered.items():
            action.setChecked(True)
            action.toggled.connect(partial(self._show_column, number))
            action.setChecked(not COLUMNS[number].optional)
        even = QAction("Fit the columns to the window", header)
        even.triggered.connect(lambda: self.set_widths([]))
        header.addActions([*self.offered.values(), even])
        header.sectionResized.connect(self._keep_widths)
        header.sortIndicatorChanged.connect(self._sort)
        exhibits.changed.connect(self._show_order)

    def set_widths(self, widths: list[int]) -> None:
        self.widths = widths
        self._fit()

    def keyboardSearch(self, _: str) -> None:
        """Letters are commands here, and the filter finds names."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _show_column(self, number: int, shown: bool) -> None:
        self._fitting = True
        self.setColumnHidden(number, not shown)
        self._fit()

    def _fit(self) -> None:
        shown = [number for number in range(len(COLUMNS)) if not self.isColumnHidden(number)]
        stretch = max(self.viewport().width() / sum(COLUMNS[number].width for number in shown), 1)
        self._fitting = True
        for number in shown:
            self.setColumnWidth(number, self.widths[number] if self.widths else int(COLUMNS[number].width * stretch))
        self._fitting = False

    def _keep_widths(self) -> None:
        if not self._fitting:
            self.widths = [self.columnWidth(number) or each.width for number, each in enumerate(COLUMNS)]

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        wanted = column, order == Qt.SortOrder.DescendingOrder
        if wanted != (self._exhibits.sort_column, self._exhibits.descending):
            self._exhibits.sort(*wanted)

    def _show_order(self) -> None:
        order = Qt.SortOrder.DescendingOrder if self._exhibits.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(self._exhibits.sort_column, order)
