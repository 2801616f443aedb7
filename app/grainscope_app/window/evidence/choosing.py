"""Which exhibits the report sets out in full, with the verdict on each and its redactions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableView, QWidget

from grainscope.case import Case, Question, Role, TriageRow
from grainscope.runtime.text import counted, visible
from grainscope_app.window.controllers.judging import Wording, acts_as
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.parts import attempt
from grainscope_app.window.evidence.redaction import RedactionDialog
from grainscope_app.window.evidence.verdict import VerdictDialog
from grainscope_app.window.evidence.writing import TextField
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, ElidedLabel, Label, button, column, row
from grainscope_app.window.widgets.table import ROW_HEIGHT, Index

HINT = (
    "Ticked exhibits are pictured, and set out in full in the annex; the others are still listed. Automatic: all in a "
    "small case, else those with a verdict or a note, or in which something was found."
)


class _Choices(QAbstractListModel):
    ticked = Signal()

    def __init__(self, parent: QObject, writable: bool) -> None:
        super().__init__(parent)
        self._writable = writable
        self.rows: list[TriageRow] = []
        self.chosen: set[int] = set()

    def show(self, rows: list[TriageRow], chosen: set[int]) -> None:
        """Exhibits are never removed or reordered, so the selection stays."""
        if added := len(rows) > len(self.rows):
            self.beginInsertRows(QModelIndex(), len(self.rows), len(rows) - 1)
        self.rows, self.chosen = rows, chosen
        if added:
            self.endInsertRows()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.ItemIsUserCheckable if self._writable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        each = self.rows[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                found = dict.fromkeys(answer.brief for answer in each.answers.values() if answer.first.matters)
                said = [verdict.level for verdict in each.verdicts.values()] or found
                return visible("  ·  ".join([f"{each.label}  {each.name}", *said]))
            case Qt.ItemDataRole.CheckStateRole:
                return Qt.CheckState.Checked if each.id in self.chosen else Qt.CheckState.Unchecked
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self.chosen ^= {self.rows[index.row()].id}
        self.dataChanged.emit(index, index)
        self.ticked.emit()
        return True


class ExhibitsPanel(QWidget):
    changed = Signal()

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case
        self._worker = Worker(self)
        self._exhibit: TriageRow | None = None
        self.automatic = QCheckBox("Choose automatically")
        self.automatic.setChecked(case.reporting.choices().exhibits is None)
        self.automatic.setEnabled(not case.read_only)
        self.automatic.clicked.connect(self._save_choice)
        self.choices = _Choices(self, not case.read_only)
        self.choices.ticked.connect(self._on_tick)
        self.list = _list_of(self.choices)
        self.list.selectionModel().currentRowChanged.connect(lambda index: self._select(index.row()))
        self._title = ElidedLabel(role="section")
        self.verdict = button("Verdict…", self._ask_for_verdict, "scale")
        self.opinion = TextField("Reasons for the verdict", "Your reasons. They are printed with the exhibit.")
        self.opinion.should_save.connect(self.save)
        self.redact = button("Redact…", self._redact, "eye-off")
        self.redacted = Label(role="muted")
        buttons = row(self.verdict, self.redact, self.redacted, STRETCH)
        parts = self.automatic, Label(HINT, "muted", wrap=True), self.list, self._title, self.opinion
        self.setLayout(column(*parts, buttons, margin=MARGIN))
        self.follow()

    def refresh(self) -> None:
        case = self._case

        def read(_: object) -> tuple[list[TriageRow], set[int]]:
            from grainscope.report.case_facts import CaseFacts

            known = CaseFacts(case, case.reporting.choices())
            return list(known.rows.values()), set(known.in_full)

        self._worker.request(read, lambda answer: self._fill(*answer))

    def follow(self) -> None:
        """Show the selected exhibit as the case now has it, unless something typed is not yet saved."""
        case, exhibit = self._case, self._exhibit
        examining = exhibit is not None and acts_as(case, Role.EXAMINER)
        self.opinion.setReadOnly(not examining)
        self.verdict.setEnabled(examining)
        self.redact.setEnabled(bool(exhibit and exhibit.width) and examining)
        if exhibit is None:
            return
        wording, boxes = Wording.of(case, exhibit.id), case.reporting.redactions(exhibit.id)
        self._title.setText(f"{exhibit.label}: {wording.level or 'no verdict yet'}")
        self.redacted.setText(f"{counted(len(boxes), 'area')} redacted" if boxes else "Nothing is redacted")
        if not self.opinion.edited and self.opinion.toPlainText() != wording.reasons:
            self.opinion.setPlainText(wording.reasons)
            self.opinion.mark_saved()

    def save(self) -> None:
        exhibit, text = self._exhibit, self.opinion.toPlainText()
        if (
            exhibit
            and self.opinion.edited
            and attempt(self, lambda: self._case.reporting.set_opinion(exhibit.id, text))
        ):
            self.opinion.mark_saved()
            self.changed.emit()

    def _fill(self, rows: list[TriageRow], chosen: set[int]) -> None:
        self.choices.show(rows, chosen)
        self.list.viewport().update()
        if rows and self._exhibit is None:
            self.list.selectRow(0)

    def _on_tick(self) -> None:
        self.automatic.setChecked(False)
        self._save_choice()

    def _save_choice(self) -> None:
        reporting, ticked = self._case.reporting, tuple(sorted(self.choices.chosen))
        choices = replace(reporting.choices(), exhibits=None if self.automatic.isChecked() else ticked)
        attempt(self, lambda: reporting.set_choices(choices))
        self.refresh()
        self.changed.emit()

    def _select(self, index: int) -> None:
        self.save()
        if not self.opinion.edited:  # Else it could not be saved, and stays on the screen under its own exhibit's name.
            self._exhibit = self.choices.rows[index] if index >= 0 else None
            self.follow()

    def _ask_for_verdict(self) -> None:
        assert self._exhibit is not None
        case = self._case

        def give(exhibits: Sequence[int], wording: Callable[[Wording], Wording], question: Question) -> None:
            wording(Wording.of(case, exhibits[0], question)).write(case, exhibits[0])

        self.save()
        VerdictDialog(self, case, [self._exhibit.id], give).open()

    def _redact(self) -> None:
        assert self._exhibit is not None
        dialog = RedactionDialog(self, self._case, self._exhibit.id)
        dialog.accepted.connect(self.follow)
        dialog.accepted.connect(self.changed)
        dialog.open()


def _list_of(choices: _Choices) -> QTableView:
    """A list view would ask Python about every row whenever it is laid out."""
    view = QTableView(showGrid=False, wordWrap=False)
    view.setTabKeyNavigation(False)
    view.setModel(choices)
    view.setAccessibleName("Exhibits to set out in full")
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    for header in (view.horizontalHeader(), view.verticalHeader()):
        header.hide()
    return view
