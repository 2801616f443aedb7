"""The files that were offered and are no exhibits, and the intakes that have not finished."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from grainscope.case import Case, LeftOut, Sources
from grainscope.case.exhibits.left_out import export_left_out
from grainscope.case.exhibits.sources import Request
from grainscope.intake.left_out import Reason
from grainscope.runtime.text import capitalised, counted
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.parts import Dialog, ask_where
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, frame, row, show_message
from grainscope_app.window.widgets.table import Table

Resume = Callable[[Sequence[Path], str, str], object]
"""Given the sources, who supplied them and the code page."""
Row = tuple[str, str, str, str]


class LeftOutDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case, resume: Resume | None) -> None:
        super().__init__(parent, "Files left out", 1060, 620)
        self._case, self._resume = case, resume
        self.worker, self._exporter = Worker(self), Worker(self)
        self._files: list[LeftOut] = []
        self._listed: list[LeftOut] = []
        self._unfinished: list[Request] = []
        self.heading, self.warning = Label("Reading…", "heading"), Label(role="warning", wrap=True)
        self.resume = button("Resume", self._carry_on, "play", primary=True)
        self._notice = frame(row(self.warning, self.resume))
        self._notice.layout().setStretch(0, 1)  # type: ignore[union-attr]
        self._notice.hide()
        self.reason = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.reason.setAccessibleName("Reason")
        self.filter = QLineEdit(placeholderText="Filter by path or SHA-256", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the files")
        self.table = Table("Files left out", ("Reason", "Path", "Bytes", "SHA-256"), (170, 600, 110))
        self.detail = Label(wrap=True, selectable=True)
        self.detail.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.export = button("Export as CSV…", self._export, "download")
        footer = row(self.export, STRETCH, button("Close", self.accept))
        parts = self.heading, self._notice, row(self.reason, self.filter), self.table, self.detail, footer
        self.setLayout(column(*parts, margin=MARGIN))
        self.reason.activated.connect(self._list)
        self.filter.textChanged.connect(self._list)
        self.table.chosen_changed.connect(self._explain)
        self._exporter.failed.connect(lambda why: show_message(self, "Not exported", why, error=True))
        self.worker.request(lambda _: _read(case), self._show, self.heading.setText)

    def _show(self, answer: tuple[list[LeftOut], Counter[Reason], list[Request]]) -> None:
        self._files, reasons, self._unfinished = answer
        hidden = sum(count for reason, count in reasons.items() if reason.may_hide_pictures)
        among = f", of which {hidden:,} could not be looked into" if hidden else ""
        self.heading.setText(f"{counted(len(self._files), 'file')} left out{among}")
        self.reason.addItem("Any reason", "")
        for reason in sorted(reasons, key=lambda each: not each.may_hide_pictures):
            self.reason.addItem(f"{capitalised(reason.words)} ({reasons[reason]:,})", reason.value)
        self.warning.setText("\n".join(each.warning for each in self._unfinished))
        self._notice.setVisible(bool(self._unfinished))
        self.resume.setVisible(self._resume is not None and not self._case.read_only)
        self._list()

    def _list(self) -> None:
        files, reason, wanted = self._files, self.reason.currentData(), self.filter.text().strip().casefold()

        def select(_: object) -> tuple[list[LeftOut], list[Row]]:
            chosen = [
                each
                for each in files
                if reason in ("", each.reason) and (wanted in each.path.casefold() or each.sha256.startswith(wanted))
            ]
            return chosen, [
                (capitalised(each.reason.words), each.path, each.bytes_words, each.sha256) for each in chosen
            ]

        def show(answer: tuple[list[LeftOut], list[Row]]) -> None:
            self._listed = answer[0]
            self.table.show_rows(answer[1])
            self.table.selectRow(0)
            self._explain()

        if files:
            self.worker.request(select, show)

    def _explain(self) -> None:
        lines = []
        for each in (self._listed[index] for index in self.table.chosen()[:1] if index < len(self._listed)):
            lines = [each.source, capitalised(each.statement), f"SHA-256 {each.sha256}" if each.sha256 else ""]
        self.detail.setText("\n".join(lines))

    def _carry_on(self) -> None:
        assert self._resume is not None
        for each in self._unfinished:
            self._resume(each.sources, each.received_from, each.code_page)
        self.accept()

    def _export(self) -> None:
        if path := ask_where(self, "Export the files left out", self._case, "left-out.csv", "CSV table"):
            case = self._case
            self._exporter.request(
                lambda _: export_left_out(case, path), lambda _: self.detail.setText(f"Exported {path}")
            )


def _read(case: Case) -> tuple[list[LeftOut], Counter[Reason], list[Request]]:
    """Those that may hide pictures come first."""
    sources = Sources(case.ledger)
    files = sorted(sources.left_out(), key=lambda each: not each.reason.may_hide_pictures)
    return files, Counter(each.reason for each in files), sources.unfinished()


def show_left_out(parent: QWidget, case: Case, resume: Resume | None = None) -> LeftOutDialog:
    """Give no `resume` while an intake is running."""
    dialog = LeftOutDialog(parent, case, resume)
    dialog.open()
    return dialog
