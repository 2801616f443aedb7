"""Chooses among an exhibit's runs."""

from PySide6.QtWidgets import QComboBox

from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.widgets.parts import tooltip


class RunChooser(QComboBox):
    def __init__(self, examination: Examination) -> None:
        super().__init__(placeholderText="No run yet")
        self._examination = examination
        self.setAccessibleName("Run")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda: examination.open(examination.exhibit, self.currentData()))
        examination.changed.connect(self._refresh)

    def _refresh(self) -> None:
        exhibit, shown = self._examination.exhibit, self._examination.run
        self.clear()
        for run in [] if exhibit is None else self._examination.session.case.runs.of(exhibit):
            ending = run.outcome.words if run.outcome else run.status.words
            self.addItem(f"Run {run.number}: {ending}, {run.settings_words}", run.id)
        self.setCurrentIndex(self.findData(shown.id) if shown else -1)
        self.setToolTip(tooltip(f"{self.currentText()}\nBegun {shown.time} by {shown.who}" if shown else ""))
