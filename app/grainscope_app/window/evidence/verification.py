"""Verify the case, and compute its results again."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from grainscope.case import Case
from grainscope.case.handover.checking import Check, check_case
from grainscope.case.handover.replay import replay_summary
from grainscope.runtime.text import visible
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.parts import Dialog, progress_bar
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row


class VerificationDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        super().__init__(parent, "Verify case", 780, 480)
        self._case = case
        self.worker = Worker(self)
        self.verdict = Label(role="heading")
        self.lines = QPlainTextEdit(readOnly=True)
        self.lines.setAccessibleName("Result of the verification")
        self.log_hash = QLineEdit(placeholderText="Optional: the last hash of the log, from the cover of a report")
        self.log_hash.setAccessibleName("Log hash from a report")
        self.again = button("Verify again", lambda: self._start(False))
        self.replay = button("Verify and replay", lambda: self._start(True), "play")
        self.container = button("Check against a container…", self._choose_container)
        for each in (self.again, self.replay, self.container):
            self.worker.busy_changed.connect(each.setDisabled)
        hint = Label(
            "Verifying checks the originals, results, notes, reports and the log against their hashes. Replaying also "
            "computes every result again, and takes as long as the analyses did. Neither changes the case.",
            "muted",
            wrap=True,
        )
        buttons = row(self.again, self.replay, self.container, STRETCH, button("Close", self.accept))
        bar = progress_bar(self.worker)
        self.setLayout(column(self.verdict, hint, bar, self.lines, self.log_hash, buttons, margin=MARGIN))
        self._start(False)

    def _choose_container(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Choose the archive, document or mail that exhibits came out of")
        if name:
            self._start(False, Path(name))

    def _start(self, with_replay: bool, *containers: Path) -> None:
        case, log_hash = self._case, self.log_hash.text().strip()
        self._show("Replaying…" if with_replay else "Verifying…", [])
        self.worker.request(
            lambda progress: check_case(case, with_replay, progress, log_hash=log_hash, containers=containers),
            self._done,
            lambda message: self._show("The check could not be completed", [message]),
        )

    def _done(self, check: Check) -> None:
        integrity = check.integrity
        lines = [integrity.summary, *integrity.problems, *integrity.remarks]
        lines += [line for each in check.containers for line in (each.statement, *each.problems)]
        if check.replayed is not None:
            differing_first = sorted(check.replayed, key=lambda each: (not each.contradicted, not each.differences))
            lines += [replay_summary(check.replayed), *(each.statement for each in differing_first)]
        if integrity.problems:
            verdict = "The case is not as it was recorded"
        elif any(each.problems for each in check.containers):
            verdict = "The container does not match the case"
        elif not check.holds:
            verdict = "Some results were not reproduced"
        elif integrity.unexplained:
            verdict = "The case holds files that its log does not explain"
        elif check.replayed is None:
            verdict = "The case is as it was recorded"
        elif any(each.differences for each in check.replayed):
            verdict = "The case is as it was recorded; some results need another release"
        else:
            verdict = "Every result was reproduced"
        self._show(verdict, lines)

    def _show(self, verdict: str, lines: list[str]) -> None:
        self.verdict.setText(verdict)
        self.lines.setPlainText("\n\n".join(map(visible, lines)))


def verify_case(parent: QWidget, case: Case) -> VerificationDialog:
    dialog = VerificationDialog(parent, case)
    dialog.open()
    return dialog
