"""The case's number, title, organisation and examiner."""

from dataclasses import asdict

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from grainscope.case import Case, Details, Role
from grainscope_app.window.evidence.parts import Dialog, attempt
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row

TITLES = {"number": "Case number", "title": "Title", "organisation": "Organisation", "examiner": "Examiner"}


class DetailsDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        super().__init__(parent, "Case details", 480)
        self._case = case
        self.fields = {name: QLineEdit(text) for name, text in asdict(case.details()).items()}
        reviewing = case.people.acting().role is Role.REVIEWER
        locked = case.read_only or ("Only an examiner can change them." if reviewing else "")
        form = QFormLayout()
        for name, field in self.fields.items():
            field.setAccessibleName(TITLES[name])
            field.setReadOnly(bool(locked))
            form.addRow(TITLES[name], field)
        self.save = button("Save", self._save, primary=True)
        self.save.setDefault(True)
        self.save.setEnabled(not locked)
        hint = "They appear on the report's cover. The log names this examiner, unless you work under another name."
        buttons = row(STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(column(form, Label(locked or hint, "muted", wrap=True), buttons, margin=MARGIN))

    def _save(self) -> None:
        details = Details(**{name: field.text().strip() for name, field in self.fields.items()})
        if attempt(self, lambda: self._case.set_details(details)):
            self.accept()


def edit_details(parent: QWidget, case: Case) -> DetailsDialog:
    dialog = DetailsDialog(parent, case)
    dialog.open()
    return dialog
