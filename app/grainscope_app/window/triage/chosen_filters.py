"""The filters in force, each as a button that takes it away. Nothing is ever filtered out unseen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from grainscope_app.window.triage.catalogue import Filter
from grainscope_app.window.triage.facets import FOLDER, GROUP, Choice
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.timeline import period_words
from grainscope_app.window.widgets.icons import set_icon
from grainscope_app.window.widgets.parts import STRETCH, menu_text, row, tooltip

LONGEST = 230  # Pixels of text.


class ChosenFilters(QFrame):
    def __init__(self, exhibits: Exhibits) -> None:
        super().__init__()
        self._exhibits, self._shown = exhibits, Filter()
        self.chips: list[QToolButton] = []
        self._row = row(gap=4)
        self.setLayout(row(self._row, STRETCH))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        exhibits.changed.connect(self._refresh)

    def _refresh(self) -> None:
        exhibits, wanted = self._exhibits, self._exhibits.filter
        if wanted == self._shown:
            return
        self._shown = wanted
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self.chips = [self._chip(*_names(choice), partial(exhibits.toggle, choice)) for choice in wanted.choices]
        if wanted.period:
            words = period_words(wanted.period)
            self.chips.append(self._chip(words, f"Recorded date: {words}", partial(exhibits.narrow, period=None)))
        if wanted.area:
            self.chips.append(self._chip("In an area", "Recorded position", partial(exhibits.narrow, area=None)))

    def _chip(self, text: str, meaning: str, remove: Callable[[], None]) -> QToolButton:
        chip = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        chip.setText(menu_text(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, LONGEST)))
        chip.setProperty("role", "chip")
        chip.setIconSize(QSize(12, 12))
        chip.setMinimumWidth(24)
        set_icon(chip, "x")
        chip.setToolTip(tooltip(f"{meaning}\nClick to take this filter away."))
        chip.setAccessibleName(f"Remove the filter {meaning}")
        chip.clicked.connect(lambda: remove())
        self._row.addWidget(chip)
        return chip


def _names(choice: Choice) -> tuple[str, str]:
    """A short one, and one in full."""
    facet, value = choice
    if facet is FOLDER:
        return f"In {value.rpartition('/')[2]}", f"Folder: {value[1:]}"
    return "Versions of one picture" if facet is GROUP else value, f"{facet.title}: {value}"
