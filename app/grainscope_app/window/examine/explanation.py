"""The lines below the photo that say what the uppermost layer shows, and which layers it hides."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.viewer.layers import Group
from grainscope_app.window.widgets.parts import MARGIN, ElidedLabel, Label, column

LINES = 3
UNMARKED = "The tests flagged no region."


class Explanation(QWidget):
    def __init__(self, examination: Examination) -> None:
        super().__init__()
        self._examination, self._grid = examination, False
        self.covered, self.words = ElidedLabel(role="warning"), Label(role="muted", wrap=True)
        self.words.setAccessibleName("What the layer shows")
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.covered, self.words, gap=0))
        self.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.setFixedHeight(LINES * self.fontMetrics().lineSpacing())  # The photo must not move when a layer is ticked.
        examination.marks_changed.connect(self._refresh)
        examination.stack.changed.connect(self._refresh)
        examination.stack.looks.changed.connect(self._refresh)

    def follow_grid(self, grid: bool) -> None:
        self._grid = grid
        self._refresh()

    def _refresh(self) -> None:
        stack = self._examination.stack
        covered = {} if self._grid else stack.covered()
        hidden = ", ".join(layer.spec.title for layer in stack if layer.spec.key in covered)
        self.covered.setText("".join(f"Hidden under “{title}”: {hidden}." for title in set(covered.values())))
        self.covered.setVisible(bool(covered))
        self.words.setText(self._words())

    def _words(self) -> str:
        examination, overlays = self._examination, self._examination.overlays
        if self._grid:
            return overlays.words(overlays.pattern.key) if overlays else ""
        seen = [layer for layer in examination.stack.visible() if layer.group is not Group.PHOTO]
        top = next((layer for layer in reversed(seen) if layer.spec.kind != "mask"), None)
        if top and top.group is Group.STAGE:
            return overlays.words(top.spec.key) if overlays else ""
        unmarked = bool(examination.analysis and examination.analysis.tests_applied[0] and not examination.findings)
        if top:
            return f"{UNMARKED} " * (unmarked and top.group is Group.TEST) + top.spec.caption
        if examination.differences and not examination.findings:
            return "The outline shows where this picture differs from another version of it. Compare shows both."
        marking = [layer.spec for layer in seen if layer.spec.key not in examination.empty]
        return " ".join([UNMARKED] * unmarked + [f"{spec.title}: {spec.caption}" for spec in marking])
