"""One finding in plain words, with what to rule out and how often its test is wrong."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from grainscope.case import Judgement
from grainscope.decision import error_rates
from grainscope.model.finding import Finding
from grainscope.runtime.text import capitalised
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, restyle, row, tooltip

STRENGTH = "The deciding statistic over its threshold: 1 is just enough. It is not a probability."
UNDECIDED = "The test cannot tell which part is the original: an alteration, if there was one, may lie in the other."
_VERBS = {Judgement.CONFIRMED: "Confirm", Judgement.DISMISSED: "Dismiss"}


class FindingCard(QFrame):
    picked = Signal(object)

    def __init__(self, examination: Examination, notebook: Notebook, finding: Finding) -> None:
        super().__init__()
        self._examination, self._notebook, self.finding = examination, notebook, finding
        self.setProperty("role", "card")
        self.setAccessibleName(f"Region {finding.label}: {finding.trace}")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        strength = Label(f"{finding.strength:.1f}× threshold", "muted")
        strength.setToolTip(tooltip(STRENGTH))
        self.verdict = Label(role="warning", wrap=True)
        self.confirm = button("Confirm…", partial(self._ask, Judgement.CONFIRMED))
        self.dismiss = button("Dismiss…", partial(self._ask, Judgement.DISMISSED))
        self.reopen = button("Reopen", partial(self._judge, Judgement.OPEN))
        self._buttons = frame(row(self.confirm, self.dismiss, self.reopen, STRETCH, gap=6))
        self._details: QWidget | None = None
        heading = row(Label(f"Region {finding.label}", "strong"), STRETCH, strength)
        statement = column(Label(finding.statement, wrap=True), gap=6)
        if finding.undecided:
            statement.addWidget(Label(UNDECIDED, "strong", wrap=True))
        self._column = column(heading, statement, self.verdict, self._buttons, margin=10, gap=6)
        self.setLayout(self._column)
        self.refresh()

    def refresh(self) -> None:
        chosen = self._examination.chosen is self.finding
        if chosen and self._details is None:
            self._details = frame(self._explanation())
            self._column.insertWidget(2, self._details)
        if self._details is not None:
            self._details.setVisible(chosen)
        verdict = self._examination.verdicts.get(self.finding.label)
        judged = verdict is not None and verdict.status is not Judgement.OPEN
        self.verdict.setText(f"{verdict.status.capitalize()} by {verdict.who}: {verdict.reason}" if verdict else "")
        self.verdict.setVisible(judged)
        self._buttons.setVisible(chosen and self._examination.session.writable)
        self.confirm.setVisible(not judged)
        self.dismiss.setVisible(not judged)
        self.reopen.setVisible(judged)
        restyle(self, "chosen", chosen)

    def _explanation(self) -> QLayout:
        finding, analysis, titles = self.finding, self._examination.analysis, self._examination.titles
        assert analysis is not None
        left, top, width, height = finding.outline.box
        share = finding.outline.area / (analysis.width * analysis.height)
        where = (
            f"{width} × {height} pixels from x {left}, y {top}; {share:.{1 if share >= 0.001 else 3}%} of the photo."
        )
        if finding.linked:
            where += f" Linked to {finding.label}′ (dashed), from x {finding.linked.box[0]}, y {finding.linked.box[1]}."
        layer = self._examination.stack.get(finding.layer)
        traces = "; ".join(titles.get(name, name) for name in finding.supported_by)
        decided = f" Decided on the layer “{layer.spec.title}”." if layer else ""
        causes = [row(_bullet(), _small(capitalised(cause)), gap=5) for cause in finding.innocent_causes]
        entries: dict[str, Sequence[QWidget | QLayout]] = {
            "Where": [_small(where)],
            "Flagged by": [_small(f"{traces}.{decided}")],
            "Innocent causes to rule out": causes,
            "How often this test is wrong": [_small(error_rates.sentence(analysis.condition, finding.detector))],
        }
        explanation = column(*(column(Label(title, "section"), *parts, gap=2) for title, parts in entries.items()))
        explanation.setContentsMargins(0, 2, 0, 4)
        return explanation

    def _ask(self, status: Judgement) -> None:
        title = f"{_VERBS[status]} region {self.finding.label}"
        explanation = "This is your judgement, and the report shows it as such. The finding itself is never deleted."
        run = self._examination.run  # Now: a new run may replace this card while the dialog is open.
        assert run is not None
        judge = partial(self._notebook.judge, run, self.finding.label, status)
        TextDialog(self.window(), title, explanation, _VERBS[status], "Reason", judge).open()

    def _judge(self, status: Judgement) -> None:
        assert self._examination.run is not None
        self._notebook.judge(self._examination.run, self.finding.label, status)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(self.finding)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.picked.emit(self.finding)
        else:
            event.ignore()


def _small(text: str) -> Label:
    return Label(text, "small", wrap=True)


def _bullet() -> Label:
    bullet = Label("•", "muted")
    bullet.setAlignment(Qt.AlignmentFlag.AlignTop)
    bullet.setFixedWidth(8)
    return bullet
