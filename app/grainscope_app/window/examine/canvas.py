"""The ways to lay out one photo: single, side by side, swipe, and the grid of all stages."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from grainscope.model.analysis import MASK, SCORE, UNTESTABLE
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.explanation import Explanation
from grainscope_app.window.examine.view import Pick, View, Viewing
from grainscope_app.window.viewer.layers import PHOTO, Group, ViewLayer
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.viewer.pane import Tool
from grainscope_app.window.widgets.parts import column


def _keyed(key: str, examination: Examination) -> ViewLayer | None:
    return examination.stack.get(key)


def _stage(index: int, examination: Examination) -> ViewLayer | None:
    stages = [layer for layer in examination.stack if layer.group is Group.STAGE]
    return stages[index] if stages else None


def _deciding(examination: Examination) -> ViewLayer | None:
    compared = (layer for layer in examination.stack if layer.group is Group.COMPARISON)
    return examination.evidence or next(compared, None)


_GRID: dict[str, Pick] = {
    PHOTO.title: partial(_keyed, PHOTO.key),
    **{name: partial(_stage, index) for index, name in enumerate(("Residual", "Pattern", "Correlation", "Mixture"))},
    "What the tests measured": _deciding,
    **{spec.title: partial(_keyed, spec.key) for spec in (SCORE, UNTESTABLE, MASK)},
}


class Canvas(QWidget):
    drawn = Signal(object, object)
    """As `Pane.drawn`, from any pane."""

    def __init__(self, examination: Examination, viewing: Viewing) -> None:
        super().__init__()
        self.layered = View(examination, viewing, "Photo and layers")
        self.plain = View(examination, viewing, PHOTO.title, _GRID[PHOTO.title])
        self.stages: list[View] = []
        """Made when the grid is first shown."""
        self.views: list[View] = []
        self._viewing, self._tool = viewing, Tool.PAN
        self.arrangement = ""
        self._examination = examination
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        # One legend below both panes, so that they are the same size.
        self._legend: Legend = self.layered.legend
        self.plain.legend.hide()
        self.explanation = Explanation(examination)
        layout = column(self._grid, self._legend, self.explanation, gap=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._adopt([self.plain, self.layered])
        examination.stack.changed.connect(self._turn_if_better)
        self._stacked = False
        self.arrange("single")

    @property
    def leading(self) -> View:
        """A view that is in sight, for commands that need the size of one."""
        return self.stages[0] if self.arrangement == "grid" else self.layered

    def use(self, tool: Tool) -> None:
        self._tool = tool
        for view in self.views:
            view.pane.use(tool)

    def arrange(self, arrangement: str) -> None:
        if arrangement == "grid" and not self.stages:
            self.stages = [View(self._examination, self._viewing, name, pick) for name, pick in _GRID.items()]
            self._adopt(self.stages)
        self.arrangement = arrangement
        shown = {"grid": self.stages, "side-by-side": [self.plain, self.layered]}.get(arrangement, [self.layered])
        across = 3 if arrangement == "grid" else 1 if self._stacked else len(shown)
        for view in self.views:
            self._grid.removeWidget(view)
        for index, view in enumerate(shown):
            self._grid.addWidget(view, *divmod(index, across))
        for index in range(3):
            self._grid.setColumnStretch(index, index < across)
            self._grid.setRowStretch(index, index * across < len(shown))
        for view in self.views:
            view.setVisible(view in shown)
        self._legend.setVisible(arrangement != "grid")
        self.explanation.follow_grid(arrangement == "grid")
        self.layered.pane.swipe = 0.5 if arrangement == "swipe" else None
        self.layered.refresh()

    def _adopt(self, views: list[View]) -> None:
        self.views += views
        for view in views:
            view.setParent(self)
            view.pane.use(self._tool)
            view.pane.drawn.connect(self.drawn)

    def _turn_if_better(self) -> None:
        """Put the two panes one above the other where that shows the photo much larger, as it does a panorama."""
        height, width = self._examination.stack.shape
        if height:
            beside = min(self.width() / 2 / width, self.height() / height)
            above = min(self.width() / width, self.height() / 2 / height)
            if (stacked := above > 1.4 * beside) != self._stacked:
                self._stacked = stacked
                self.arrange(self.arrangement)
