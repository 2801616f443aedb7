"""The editor for the examiner's parts of the report."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QListWidget, QMenu, QPlainTextEdit, QPushButton, QStackedWidget, QWidget

from grainscope.case import Case, Role, WriteUp, stationery
from grainscope_app.window.controllers.judging import acts_as
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.evidence.parts import attempt
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, column, frame, menu_text, row

AUTOSAVE_INTERVAL = 20_000
"""Milliseconds. Every save is a log entry, so text is saved when a field is left, and otherwise only this often."""

LIST_WIDTH = 176

PARTS = {
    "conclusions": ("Conclusions", "In words that a juror can read. They open the report."),
    "qualifications": ("Your qualifications", "Training and experience that bear on this examination."),
    "request": ("Who asked for what", "Who instructed you, and the questions they put."),
    "propositions": (
        "The rival propositions",
        "Such as: the photo is as the camera recorded it; or, part was changed.",
    ),
    "opinion": ("Opinion and reasons", "Which proposition the observations support, how strongly, and why."),
    "limitations": ("Further limitations", "Those of this case. The report states the software's own."),
    "review": (
        "On the review",
        "Your answer to the reviewer, or your account of a review that was made outside Grainscope.",
    ),
    "declaration": ("Declaration", "In the wording that your jurisdiction requires."),
}


class TextField(QPlainTextEdit):
    should_save = Signal()

    def __init__(self, name: str, hint: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)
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
    """One part at a time, with all the room that there is."""

    changed = Signal()

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case
        self.fields: dict[str, TextField] = {}
        self.parts, self._pages = QListWidget(), QStackedWidget()
        self.parts.setAccessibleName("Parts of the report")
        self.parts.setProperty("role", "panel")
        self.parts.setFixedWidth(LIST_WIDTH)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for name, text in asdict(case.reporting.write_up()).items():
            title, hint = PARTS[name]
            field = self.fields[name] = TextField(title, "")
            field.setPlainText(text)
            field.mark_saved()
            field.should_save.connect(self.save)
            field.textChanged.connect(self._mark_written)
            self.parts.addItem(title)
            self._pages.addWidget(frame(column(Label(title, "heading"), Label(hint, "muted", wrap=True), field, gap=6)))
        self.parts.currentRowChanged.connect(self._pages.setCurrentIndex)
        self.parts.setCurrentRow(0)
        self.passages = QMenu(self)
        self.passages.aboutToShow.connect(lambda: attempt(self, self._list_passages))
        self.wording = QPushButton("Laboratory's wording")
        self.wording.setMenu(self.passages)
        self.setLayout(row(self.parts, column(self._pages, row(self.wording, STRETCH)), margin=MARGIN))
        self._mark_written()
        self.follow_role()

    @property
    def part(self) -> str:
        return list(self.fields)[self.parts.currentRow()]

    def follow_role(self) -> None:
        examining = acts_as(self._case, Role.EXAMINER)
        self.wording.setEnabled(examining)
        for field in self.fields.values():
            field.setReadOnly(not examining)

    def save(self) -> None:
        if not any(field.edited for field in self.fields.values()):
            return
        write_up = WriteUp(**{name: field.toPlainText() for name, field in self.fields.items()})
        if attempt(self, lambda: self._case.reporting.set_write_up(write_up)):
            for field in self.fields.values():
                field.mark_saved()
            self.changed.emit()

    def _mark_written(self) -> None:
        for index, (name, field) in enumerate(self.fields.items()):
            self.parts.item(index).setText(f"{'○' if field.document().isEmpty() else '●'}  {PARTS[name][0]}")

    def _list_passages(self) -> None:
        self.passages.clear()
        part, passages = self.part, stationery.wording().get(self.part, {})
        for name, text in passages.items():
            self.passages.addAction(menu_text(f"Insert “{name}”"), partial(self._insert, text))
        self.passages.addSeparator()
        keep = self.passages.addAction("Keep this text for other cases…", self._keep)
        keep.setEnabled(bool(self.fields[part].toPlainText().strip()))
        forget = self.passages.addMenu("Forget")
        forget.setEnabled(bool(passages))
        for name in passages:
            forget.addAction(menu_text(name), partial(attempt, self, partial(stationery.keep_wording, part, name, "")))

    def _insert(self, text: str) -> None:
        field = self.fields[self.part]
        field.appendPlainText(text if field.document().isEmpty() else f"\n{text}")
        field.document().setModified(True)
        self.save()

    def _keep(self) -> None:
        part, text = self.part, self.fields[self.part].toPlainText()
        explanation = (
            "It is kept outside the case, so it should hold nothing about this one. A name in use is replaced."
        )
        TextDialog(
            self,
            "Keep this wording",
            explanation,
            "Keep",
            "Name",
            lambda name: stationery.keep_wording(part, name, text),
        ).open()
