"""The chain of custody, and a form that adds to it."""

from datetime import datetime

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from grainscope.case import Case, Custody
from grainscope_app.window.evidence.parts import attempt
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table

TITLES = {"when": "When", "released_by": "Released by", "received_by": "Received by", "purpose": "Purpose"}


class CustodyPanel(QWidget):
    """For one exhibit or, given None, for the whole case."""

    def __init__(self, case: Case, exhibit: int | None, margin: int = 0) -> None:
        super().__init__()
        self._case, self._exhibit = case, exhibit
        self.entries = Table("Custody entries", ("Item", *TITLES.values()), (100, 140, 160, 160))
        self.fields = {name: QLineEdit() for name in TITLES}
        self.fields["when"].setText(f"{datetime.now():%Y-%m-%d %H:%M}")
        form = QGridLayout()
        for place, (name, field) in enumerate(self.fields.items()):
            field.setAccessibleName(TITLES[name])
            field.setEnabled(not case.read_only)
            field.textChanged.connect(self._update_button)
            form.addWidget(Label(TITLES[name], "muted"), 0, place)
            form.addWidget(field, 1, place)
        item = "the whole case" if exhibit is None else case.exhibits.get(exhibit).label
        self.record = button(f"Record hand-over of {item}", self._record, "plus")
        hint = Label(case.read_only or "An entry cannot be removed. Correct a mistake with a new one.", "muted", True)
        footer = row(hint, STRETCH, self.record)
        footer.setStretch(0, 100)
        self.setLayout(column(self.entries, form, footer, margin=margin))
        self._update_button()
        self._list()

    def _update_button(self) -> None:
        self.record.setEnabled(all(field.text().strip() for name, field in self.fields.items() if name != "purpose"))

    def _record(self) -> None:
        when, released_by, received_by, purpose = (field.text() for field in self.fields.values())
        entry = Custody(when, released_by, received_by, purpose)
        if attempt(self, lambda: self._case.exhibits.add_custody(self._exhibit, entry)):
            self.fields["released_by"].setText(entry.received_by)
            self.fields["received_by"].clear()
            self.fields["purpose"].clear()
            self._list()

    def _list(self) -> None:
        exhibits = self._case.exhibits
        self.entries.show_rows(
            [
                (
                    exhibits.get(each.exhibit).label if each.exhibit else "Whole case",
                    *(getattr(each, name) for name in TITLES),
                )
                for each in exhibits.custody(self._exhibit)
            ]
        )
