"""The report's form, whether it is final and signed, and the reports already issued."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QWidget

from grainscope.case import Case, ReportChoices, readable_time, stationery
from grainscope.case.handover.exporting import copy_report
from grainscope_app.window.evidence.letterhead import LetterheadDialog
from grainscope_app.window.evidence.parts import ask_where, attempt
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, ElidedLabel, Label, button, column, frame, row
from grainscope_app.window.widgets.table import Table

PAPERS = {"a4": "A4", "letter": "US Letter"}


class IssuePanel(QWidget):
    changed = Signal()
    letterhead_changed = Signal()

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case
        self.key_file: Path | None = None
        choices = case.reporting.choices()
        self.paper = QComboBox()
        self.paper.setAccessibleName("Paper size")
        for key, title in PAPERS.items():
            self.paper.addItem(title, key)
        self.paper.setCurrentIndex(self.paper.findData(choices.paper))
        self.statement = QCheckBox("Only the statement, without the annex")
        self.statement.setChecked(not choices.annex)
        self.no_pictures = QCheckBox("Leave out all pictures")
        self.no_pictures.setChecked(not choices.pictures)
        self.gps = QCheckBox("Print GPS positions")
        self.gps.setChecked(choices.gps)
        self.accounts = QCheckBox("Print the computer accounts that were used")
        self.accounts.setChecked(choices.accounts)
        self.stages = QCheckBox("Print the stages for photos without a pattern too")
        self.stages.setChecked(choices.stages)
        self.paper.currentIndexChanged.connect(self._save)
        for box in (self.statement, self.no_pictures, self.stages, self.gps, self.accounts):
            box.toggled.connect(self._save)
        self.letterhead = button("Letterhead…", lambda: attempt(self, self._edit_letterhead))
        self.final = QCheckBox("Finalise the next export")
        self.signed = QCheckBox("Sign it digitally")
        self.signed.clicked.connect(self._on_signed)
        self.final.setEnabled(not case.read_only)
        self.signed.setEnabled(not case.read_only)
        self._key_name = ElidedLabel(role="muted")
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Its password (never stored)")
        self.password.setAccessibleName("Password of the key file")
        self._key = frame(column(self._key_name, self.password))
        self._key.hide()
        self.issued = Table("Issued reports", ("Rev.", "Issued", "Status"), (48, 190))
        self.issued.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.copy = button("Save a copy…", self._copy, "download")
        self.issued.chosen_changed.connect(self._update_copy)
        self.setLayout(
            column(
                Label("Form", "section"),
                row(Label("Paper"), self.paper, STRETCH, self.letterhead),
                self.statement,
                self.no_pictures,
                self.stages,
                self.gps,
                self.accounts,
                Label("Status", "section"),
                self.final,
                Label("Until you do, every page is marked as a draft.", "muted", wrap=True),
                self.signed,
                self._key,
                Label("Issued reports", "section"),
                self.issued,
                row(self.copy, STRETCH),
                margin=MARGIN,
            )
        )
        self.refresh()

    def choices(self) -> ReportChoices:
        return replace(
            self._case.reporting.choices(),
            paper=self.paper.currentData(),
            pictures=not self.no_pictures.isChecked(),
            gps=self.gps.isChecked(),
            accounts=self.accounts.isChecked(),
            stages=self.stages.isChecked(),
            annex=not self.statement.isChecked(),
        )

    def refresh(self) -> None:
        self.issued.show_rows(
            [
                (
                    str(each.revision),
                    readable_time(each.time),
                    ("Final" if each.final else "Draft")
                    + (", signed" if each.signed_by else "")
                    + ", statement" * (not each.annex),
                )
                for each in self._case.reporting.issued()
            ]
        )
        self._update_copy()

    def _save(self) -> None:
        if not self._case.read_only:
            attempt(self, lambda: self._case.reporting.set_choices(self.choices()))
        self.changed.emit()

    def _edit_letterhead(self) -> None:
        dialog = LetterheadDialog(self, stationery.letterhead())
        dialog.accepted.connect(self.letterhead_changed)
        dialog.open()

    def _on_signed(self, wanted: bool) -> None:
        chosen = QFileDialog.getOpenFileName(self, "Choose your key", "", "PKCS#12 (*.p12 *.pfx)")[0] if wanted else ""
        self.key_file = Path(chosen) if chosen else None
        self.signed.setChecked(bool(chosen))
        self._key.setVisible(bool(chosen))
        self._key_name.setText(f"Key: {Path(chosen).name}")
        self.password.clear()
        self.password.setFocus()

    def _update_copy(self) -> None:
        self.copy.setEnabled(bool(self.issued.chosen()))

    def _copy(self) -> None:
        report = self._case.reporting.issued()[self.issued.chosen()[0]]
        if out := ask_where(self, "Save a copy", self._case, f"report-{report.revision}.pdf", "PDF"):
            attempt(self, lambda: copy_report(self._case, report, out))
