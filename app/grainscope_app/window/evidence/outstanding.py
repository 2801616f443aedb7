"""What is still open in the case: a tab of the Report page, and the question before a final report."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton, QWidget

from grainscope.case import Case, OpenItem, SignOff, open_items, readable_time
from grainscope.case.review.open_items import NAMED
from grainscope.runtime.text import counted
from grainscope_app.window.controllers.judging import author
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, column, frame, link, row, section

HOW_TO_REVIEW = (
    "A second examiner chooses their name in the bar above, agrees or disagrees with each verdict and finding under "
    "Examine, and signs off from the Review menu. They can also work on a copy of the case, which that menu takes in."
)
_WAYS = {"examiner": "Name the examiner…", "parts": "Write them"}
_TO_SIGN_OFF = "Sign off, as a reviewer…"


class OutstandingPanel(QWidget):
    followed = Signal(str, object)
    """The key of what is open, and the exhibit to go to or None."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case, self._worker = case, Worker(self)
        self.items: Sequence[OpenItem] = ()
        self.links: dict[tuple[str, int | None], QToolButton] = {}
        self.sign_offs, self._lines = Label(wrap=True, selectable=True), frame(column())
        self._open = section("Still open", self._lines)
        review = section("Second review", self.sign_offs, Label(HOW_TO_REVIEW, "muted", wrap=True))
        self.setLayout(column(self._open, review, STRETCH, margin=MARGIN, gap=20))

    def refresh(self) -> None:
        case = self._case
        self._worker.request(lambda _: (open_items(case), case.reviews.sign_offs()), lambda found: self._show(*found))

    def _line(self, item: OpenItem) -> QWidget:
        ways: dict[int | None, str] = {each: self._case.exhibits.get(each).label for each in item.exhibits[:NAMED]}
        if item.key in _WAYS or item.key.endswith("sign_off"):
            ways = {None: _WAYS.get(item.key, _TO_SIGN_OFF)}
        own = {(item.key, at): link(words, partial(self.followed.emit, item.key, at)) for at, words in ways.items()}
        self.links |= own
        leading = [] if None in ways or not ways else [Label("Go to", "muted")]
        words = Label(item.words, wrap=True, selectable=True)
        return frame(column(words, row(*leading, *own.values(), STRETCH, gap=2), margin=8, gap=2), "card")

    def _show(self, items: Sequence[OpenItem], sign_offs: Sequence[SignOff]) -> None:
        self.items, self.links = items, {}
        self._lines.hide()
        self._lines.deleteLater()
        self._lines = frame(column(*map(self._line, items), gap=6) if items else column(Label("Nothing.")))
        self._open.addWidget(self._lines)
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
        self.items = Label("\n\n".join(each.words for each in items), wrap=True)
        self.form.addRow(self.items)
        self.accepted.connect(finalise)

    def submit(self) -> None:
        """Accepting is all: the question of where to save comes once this dialog has gone."""
