"""The editor for the examiner's parts of the report."""

from dataclasses import asdict

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from grainscope.case import Case, WriteUp
from grainscope_app.window.evidence.parts import attempt
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row

AUTOSAVE_INTERVAL = 20_000
"""Milliseconds. Every save is a log entry, so text is saved when a field is left, and otherwise only this often."""

PARTS = {
    "conclusions": ("Conclusions", "In words that a juror can read. They follow the summary."),
    "qualifications": ("Your qualifications", "Training and experience that bear on this examination."),
    "request": ("Who asked for what", "Who instructed you, and the questions they put."),
    "propositions": (
        "The rival propositions",
        "Such as: the photo is as the camera recorded it; or, part was changed.",
    ),
    "opinion": ("Opinion and reasons", "Which proposition the observations support, how strongly, and why."),
    "limitations": ("Further limitations", "Those of this case. The report states the software's own."),
    "review": (
        "Review by a second examiner",
        "Who, when, and with what result. Left empty, the report says there was none.",
    ),
    "declaration": ("Declaration", "In the wording that your jurisdiction requires."),
}
SUGGESTED_DECLARATION = (
    "I understand that my duty is to the court, and that it overrides any duty to the party who instructed me. "
    "The opinions in this report are my own, and lie within my expertise. I have stated the facts that I rely on, "
    "and have left out nothing that I know to count against my opinions."
)


class TextField(QPlainTextEdit):
    should_save = Signal()

    def __init__(self, name: str, hint: str, height: int = 96) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)
        self.setFixedHeight(height)
        self._autosave = QTimer(self, singleShot=True, interval=AUTOSAVE_INTERVAL)
        self._autosave.timeout.connect(self.should_save)
        self.textChanged.connect(self._on_edit)

    @property
    def edited(self) -> bool:
        return self.document().isModified()

    def mark_saved(self) -> None:
        self.document().setModified(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._autosave.isActive():  # Else the message about a failed save would take the focus, and loop.
            self._autosave.stop()
            self.should_save.emit()

    def _on_edit(self) -> None:
        if not self._autosave.isActive():
            self._autosave.start()


class WritingPanel(QWidget):
    changed = Signal()

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case
        self.fields: dict[str, TextField] = {}
        layout = column(margin=MARGIN, gap=4)
        for name, text in asdict(case.reporting.write_up()).items():
            title, hint = PARTS[name]
            field = self.fields[name] = TextField(title, hint)
            field.setPlainText(text)
            field.mark_saved()
            field.setReadOnly(bool(case.read_only))
            field.should_save.connect(self.save)
            layout.addWidget(Label(title, "section"))
            layout.addWidget(field)
            layout.addSpacing(6)
        self.suggest = button("Insert suggested wording", self._suggest)
        self.suggest.setEnabled(not case.read_only)
        layout.addLayout(row(self.suggest, STRETCH))
        self.setLayout(layout)

    def save(self) -> None:
        if not any(field.edited for field in self.fields.values()):
            return
        write_up = WriteUp(**{name: field.toPlainText() for name, field in self.fields.items()})
        if attempt(self, lambda: self._case.reporting.set_write_up(write_up)):
            for field in self.fields.values():
                field.mark_saved()
            self.changed.emit()

    def _suggest(self) -> None:
        self.fields["declaration"].appendPlainText(SUGGESTED_DECLARATION)
        self.fields["declaration"].document().setModified(True)
        self.save()
