"""One of the two sides of Compare: the choice of exhibit, and its photo as stored."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLabel, QListView, QWidget

from grainscope.model.outcome import Outcome
from grainscope.runtime.text import visible
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.runs import RunChooser
from grainscope_app.window.examine.view import View, Viewing
from grainscope_app.window.widgets.icons import outcome_icon
from grainscope_app.window.widgets.parts import GAP, STRETCH, ElidedLabel, column, frame, row

Offer = tuple[int, str]
"""An exhibit, and the key of a picture inside it or nothing."""


class Side(QWidget):
    picked = Signal(int, str)
    """An `Offer`."""

    def __init__(self, session: Session, viewing: Viewing, name: str) -> None:
        super().__init__()
        self.examination = Examination(session, viewing.looks)
        self.view = View(self.examination, viewing, name)
        self.exhibits = QComboBox(maxVisibleItems=20)
        self.exhibits.setAccessibleName(f"{name} exhibit")
        self.exhibits.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.exhibits.setView(QListView(uniformItemSizes=True))
        self.exhibits.activated.connect(lambda index: self.picked.emit(*self.offers[index]))
        self.offers: list[Offer] = []
        self.runs = RunChooser(self.examination)
        self._emblem, self.outcome, self._tests = QLabel(), ElidedLabel(), ElidedLabel(role="muted")
        self.lacking = ElidedLabel(role="warning")
        self.view.header.hide()
        self.view.legend.hide()
        self._runs = frame(row(self.runs))
        self._results = frame(
            column(row(self._emblem, self.outcome, STRETCH), row(self._tests, STRETCH, self.lacking), gap=5)
        )
        choosers = row(self.exhibits, self._runs, gap=6)
        choosers.setStretch(0, 1)
        layout = column(column(choosers, self._results, margin=GAP, gap=5), self.view, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.examination.changed.connect(self._refresh)

    def offer(self, offers: Sequence[tuple[Offer, str]], chosen: Offer) -> None:
        """Each with its words."""
        if (listed := [offer for offer, _ in offers]) != self.offers:
            self.offers = listed
            self.exhibits.clear()
            self.exhibits.addItems([visible(words) for _, words in offers])
        self.exhibits.setCurrentIndex(listed.index(chosen) if chosen in listed else -1)

    def show_photo(self, shown: bool) -> None:
        """Without it, only the choice of exhibit is left."""
        for each in self._runs, self._results, self.view:
            each.setVisible(shown)

    def _refresh(self) -> None:
        examination, run = self.examination, self.examination.run
        outcome = Outcome.FAILED if examination.problem else run.outcome if run and run.outcome else Outcome.PENDING
        self._emblem.setPixmap(outcome_icon(outcome).pixmap(16))
        self.outcome.setText(examination.problem or (f"By the tests: {run.reason}" if run else "Not analysed yet."))
        results = examination.analysis.detectors if examination.analysis else {}
        self._tests.setText("  ·  ".join(f"{name}: {result.outcome.words}" for name, result in results.items()))
