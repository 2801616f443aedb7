"""What the File panel's pages are made of."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from grainscope_app.window.widgets.parts import Label

NAME_WIDTH = 78


def facts(pairs: Iterable[tuple[str, str]]) -> QGridLayout:
    """Names beside their values. A pair with no value is left out."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(8)
    grid.setVerticalSpacing(4)
    grid.setColumnMinimumWidth(0, NAME_WIDTH)
    grid.setColumnStretch(1, 1)
    for line, (name, value) in enumerate(pair for pair in pairs if pair[1]):
        grid.addWidget(Label(name, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(Label(value, "small", wrap=True, selectable=True), line, 1)
    return grid
