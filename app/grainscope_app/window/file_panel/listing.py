"""The File panel's searchable list of every metadata field."""

from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QLineEdit, QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from grainscope.photo.metadata.fields import Field
from grainscope.runtime.text import counted, visible
from grainscope_app.window.widgets.parts import GAP, Label, column

FIELDS_LISTED = 600
"""Some XMP packets hold a hundred thousand. The search reaches all of them."""
CHARACTERS_LISTED = 80


class Listing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._fields: list[Field] = []
        self.search = QLineEdit(placeholderText="Search EXIF, XMP, IPTC and ICC", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the metadata")
        self.search.textChanged.connect(self._fill)
        self.count = Label(role="muted", wrap=True)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(8)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Metadata")
        self.tree.setRootIsDecorated(False)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.tree.currentItemChanged.connect(self._show_in_full)
        self.in_full = QPlainTextEdit(readOnly=True, placeholderText="Choose a field to read it in full.")
        self.in_full.setAccessibleName("The chosen field")
        self.in_full.setFixedHeight(84)
        self.setLayout(column(self.search, self.count, self.tree, self.in_full, margin=GAP, gap=6))

    def show_fields(self, fields: list[Field]) -> None:
        self._fields = fields
        self._fill()

    def _fill(self) -> None:
        words = self.search.text().casefold().split()
        found = [field for field in self._fields if all(word in " ".join(field).casefold() for word in words)]
        self.tree.clear()
        for group, fields in groupby(found[:FIELDS_LISTED], key=lambda field: field.group):
            heading = QTreeWidgetItem(self.tree, [group])
            font = heading.font(0)
            font.setWeight(QFont.Weight.DemiBold)
            heading.setFont(0, font)
            heading.setFirstColumnSpanned(True)
            for field in fields:
                item = QTreeWidgetItem(heading, [visible(text[:CHARACTERS_LISTED]) for text in field[1:]])
                item.setData(0, Qt.ItemDataRole.UserRole, f"{field.name}\n{field.value}")
        self.tree.expandAll()
        total = counted(len(self._fields), "field")
        cut = f"; the first {FIELDS_LISTED} are listed" if len(found) > FIELDS_LISTED else ""
        self.count.setText((f"{len(found):,} of {total}" if words else total) + cut)

    def _show_in_full(self, item: QTreeWidgetItem | None) -> None:
        self.in_full.setPlainText(visible((item and item.data(0, Qt.ItemDataRole.UserRole)) or "", keep="\n"))
