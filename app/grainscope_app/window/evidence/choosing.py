"""Which exhibits the report sets out in full, with the opinion on each and its redactions."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from grainscope.case import Case, TriageRow
from grainscope.case.selection import SMALL_CASE, default_exhibits
from grainscope.runtime.text import counted, visible
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.parts import attempt
from grainscope_app.window.evidence.redaction import RedactionDialog
from grainscope_app.window.evidence.writing import TextField
from grainscope_app.window.widgets.icons import outcome_icon
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ExhibitsPanel(QWidget):
    changed = Signal()

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case
        self._worker = Worker(self)
        self._rows: list[TriageRow] = []
        self._exhibit: int | None = None
        self.automatic = QCheckBox("Choose automatically")
        self.automatic.setChecked(case.reporting.choices().exhibits is None)
        self.automatic.setEnabled(not case.read_only)
        self.automatic.clicked.connect(self._save_choice)
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Exhibits to set out in full")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.itemChanged.connect(self._on_tick)
        self.list.currentRowChanged.connect(self._select)
        self._title = Label("Your opinion on the selected exhibit", "section")
        self.opinion = TextField("Opinion on the selected exhibit", "It is printed with the exhibit.")
        self.opinion.setReadOnly(bool(case.read_only))
        self.opinion.should_save.connect(self.save)
        self.redact = button("Redact…", self._redact, "eye-off")
        self.redacted = Label(role="muted")
        hint = (
            f"Ticked exhibits are set out in full; the others are still listed. Automatic: all of up to {SMALL_CASE}, "
            "else those with findings or notes."
        )
        parts = self.automatic, Label(hint, "muted", wrap=True), self.list, self._title, self.opinion
        self.setLayout(column(*parts, row(self.redact, self.redacted, STRETCH), margin=MARGIN))
        self._select(-1)

    def refresh(self) -> None:
        case = self._case

        def read(_: object) -> tuple[list[TriageRow], set[int]]:
            chosen = case.reporting.choices().exhibits
            return case.triage(), set(default_exhibits(case) if chosen is None else chosen)

        self._worker.request(read, lambda answer: self._fill(*answer))

    def save(self) -> None:
        exhibit, text = self._exhibit, self.opinion.toPlainText()
        if exhibit and self.opinion.edited and attempt(self, lambda: self._case.reporting.set_opinion(exhibit, text)):
            self.opinion.mark_saved()
            self.changed.emit()

    def _fill(self, rows: list[TriageRow], chosen: set[int]) -> None:
        """Exhibits are never removed or reordered, so the items that exist stay."""
        before, self._rows = self._rows, rows
        self.list.blockSignals(True)
        for index, each in enumerate(rows):
            if index >= len(before):
                item = QListWidgetItem(visible(f"{each.label}  {each.name}"), self.list)
                if self._case.read_only:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
            item = self.list.item(index)
            if index >= len(before) or before[index].outcome is not each.outcome:
                item.setIcon(outcome_icon(each.outcome))
                item.setToolTip(each.outcome.words.capitalize())
            item.setCheckState(CHECKED if each.id in chosen else UNCHECKED)
        self.list.blockSignals(False)
        if rows and self.list.currentRow() < 0:
            self.list.setCurrentRow(0)

    def _on_tick(self) -> None:
        self.automatic.setChecked(False)
        self._save_choice()

    def _save_choice(self) -> None:
        ticked = tuple(
            each.id for index, each in enumerate(self._rows) if self.list.item(index).checkState() is CHECKED
        )
        reporting = self._case.reporting
        choices = replace(reporting.choices(), exhibits=None if self.automatic.isChecked() else ticked)
        attempt(self, lambda: reporting.set_choices(choices))
        self.refresh()
        self.changed.emit()

    def _select(self, index: int) -> None:
        self.save()
        if self.opinion.edited:  # It could not be saved, so it stays on the screen, under its own exhibit's name.
            return
        chosen = self._rows[index] if index >= 0 else None
        self._exhibit = chosen.id if chosen else None
        self.opinion.setEnabled(chosen is not None)
        self.redact.setEnabled(bool(chosen and chosen.width) and not self._case.read_only)
        if chosen:
            self._title.setText(f"Your opinion on {chosen.label}")
            self.opinion.setPlainText(self._case.reporting.opinion(chosen.id))
            self.opinion.mark_saved()
            self._count_redactions()

    def _count_redactions(self) -> None:
        boxes = self._case.reporting.redactions(self._exhibit) if self._exhibit else ()
        self.redacted.setText(f"{counted(len(boxes), 'area')} redacted" if boxes else "Nothing is redacted")

    def _redact(self) -> None:
        assert self._exhibit is not None
        dialog = RedactionDialog(self, self._case, self._exhibit)
        dialog.accepted.connect(self._count_redactions)
        dialog.accepted.connect(self.changed)
        dialog.open()
