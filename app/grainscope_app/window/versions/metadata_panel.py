"""The two files' metadata, side by side."""

from PySide6.QtWidgets import QCheckBox, QHeaderView, QWidget

from grainscope_app.window.versions.pairing import Pairing
from grainscope_app.window.widgets.parts import GAP, column, row
from grainscope_app.window.widgets.table import ROW_HEIGHT, Table


class MetadataPanel(QWidget):
    def __init__(self, pairing: Pairing) -> None:
        super().__init__()
        self._pairing = pairing
        self.every = QCheckBox("Every field")
        self.every.setToolTip("This includes any GPS position.")
        self.unequal = QCheckBox("Only what differs")
        self.table = Table("Metadata of both files", ("", "Left", "Right"), ())
        self.table.setWordWrap(True)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().sectionResized.connect(self.table.resizeRowsToContents)
        self.table.verticalHeader().setMinimumSectionSize(ROW_HEIGHT + 2 * GAP)
        self.setLayout(column(row(self.every, self.unequal, margin=GAP), self.table, gap=0))
        for changed in self.every.toggled, self.unequal.toggled, pairing.changed:
            changed.connect(self._refresh)

    def _refresh(self) -> None:
        compared = self._pairing.compared
        rows = compared.main_facts + compared.fields * self.every.isChecked() if compared else []
        self.table.show_rows(
            [
                (f"{'≠ ' * each.differs}{each.name}", each.reference or "none", each.questioned or "none")
                for each in rows
                if each.differs or not self.unequal.isChecked()
            ]
        )
        self.table.resizeRowsToContents()
