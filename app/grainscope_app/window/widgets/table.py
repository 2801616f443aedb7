"""A read-only table of text."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTableView

from grainscope.runtime.text import visible
from grainscope_app.window.widgets.parts import tooltip

ROW_HEIGHT = 26
Index = QModelIndex | QPersistentModelIndex


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView, headings: Sequence[str]) -> None:
        super().__init__(parent)
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return visible(text)
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if wanted else None


class Table(QTableView):
    chosen_changed = Signal()

    def __init__(self, name: str, headings: Sequence[str], widths: Sequence[int]) -> None:
        """The last column needs no width: it takes what is left."""
        super().__init__()
        self._model = _Rows(self, headings)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for number, width in enumerate(widths):
            self.setColumnWidth(number, width)
        self.selectionModel().selectionChanged.connect(self.chosen_changed)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """The selection stays while the number of rows does."""
        if len(rows) == len(self.rows):
            self._model.rows = rows
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.rows = rows
            self._model.endResetModel()

    def chosen(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())
