"""What is still open in the case: a tab of the Report page, and the question before a final report."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from grainscope.case import Case, OpenItem, SignOff, open_items, readable_time
from grainscope.runtime.text import counted
from grainscope_app.window.controllers.judging import author
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, column, section

HOW_TO_REVIEW = (
    "A second examiner chooses their name in the bar above, agrees or disagrees with each verdict and finding under "
    "Examine, and signs off from the Review menu. They can also work on a copy of the case, which that menu takes in."
)


class OutstandingPanel(QWidget):
    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case, self._worker = case, Worker(self)
        self.items, self.sign_offs = Label(wrap=True, selectable=True), Label(wrap=True, selectable=True)
        review = section("Second review", self.sign_offs, Label(HOW_TO_REVIEW, "muted", wrap=True))
        self.setLayout(column(section("Still open", self.items), review, STRETCH, margin=MARGIN, gap=20))

    def refresh(self) -> None:
        case = self._case
        self._worker.request(lambda _: (open_items(case), case.reviews.sign_offs()), lambda found: self._show(*found))

    def _show(self, items: Sequence[OpenItem], sign_offs: Sequence[SignOff]) -> None:
        self.items.setText(_listed(items) or "Nothing.")
        signed = [
            f"{author(each.who)} signed off on {readable_time(each.time)}."
            + "".join(f"\nChanged since: {entry.summary}." for entry in each.changes[-5:])
            for each in sign_offs
        ]
        self.sign_offs.setText("\n\n".join(signed) or "Nobody has signed off.")


class FinaliseDialog(FormDialog):
    def __init__(self, parent: QWidget, items: Sequence[OpenItem], finalise: Callable[[], object]) -> None:
        explanation = "None of them forbids a final report. That is your decision."
        super().__init__(parent, f"Still open: {counted(len(items), 'point')}", explanation, "Finalise anyway", 540)
        self.items = Label(_listed(items), wrap=True)
        self.form.addRow(self.items)
        self.accepted.connect(finalise)

    def submit(self) -> None:
        """Accepting is all: the question of where to save comes once this dialog has gone."""


def _listed(items: Sequence[OpenItem]) -> str:
    return "\n\n".join(each.words for each in items)
