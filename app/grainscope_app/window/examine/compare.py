"""Compare: two exhibits, or two runs of one, with the same layers and in step."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QLabel, QListView, QSplitter, QWidget

from grainscope.model.outcome import Outcome
from grainscope.runtime.text import visible
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.layers_panel import LayersPanel
from grainscope_app.window.examine.runs import RunChooser
from grainscope_app.window.examine.view import View, Viewing
from grainscope_app.window.examine.zoom_bar import zoom_bar
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.viewer.layers import Looks
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.widgets.icons import outcome_icon
from grainscope_app.window.widgets.parts import GAP, STRETCH, ElidedLabel, action_button, column, frame, row

Choice = tuple[int | None, int | None]
"""An exhibit, and a run of it."""


class Side(QWidget):
    def __init__(self, session: Session, viewing: Viewing, name: str) -> None:
        super().__init__()
        self.examination = Examination(session, viewing.looks)
        self.view = View(self.examination, viewing, name)
        self.exhibits = QComboBox(maxVisibleItems=20)
        self.exhibits.setAccessibleName(f"{name} exhibit")
        self.exhibits.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.exhibits.setView(QListView(uniformItemSizes=True))
        self.exhibits.activated.connect(lambda index: self.examination.open(self.ids[index]))
        self.ids: list[int] = []
        self.runs = RunChooser(self.examination)
        self._emblem, self.outcome, self._tests = QLabel(), ElidedLabel(), ElidedLabel(role="muted")
        self.lacking = ElidedLabel(role="warning")
        self.view.header.hide()
        self.view.legend.hide()
        heading = column(
            row(self.exhibits, self.runs, gap=6),
            row(self._emblem, self.outcome, STRETCH),
            row(self._tests, STRETCH, self.lacking),
            margin=GAP,
            gap=5,
        )
        layout = column(heading, self.view, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.examination.changed.connect(self._refresh)

    def _refresh(self) -> None:
        examination, run = self.examination, self.examination.run
        if examination.exhibit in self.ids:
            self.exhibits.setCurrentIndex(self.ids.index(examination.exhibit))
        outcome = Outcome.FAILED if examination.problem else run.outcome if run and run.outcome else Outcome.PENDING
        self._emblem.setPixmap(outcome_icon(outcome).pixmap(16))
        self.outcome.setText(examination.problem or (run.reason if run else "Not analysed yet."))
        results = examination.analysis.detectors if examination.analysis else {}
        self._tests.setText("  ·  ".join(f"{name}: {result.outcome.words}" for name, result in results.items()))


class ComparePage(QSplitter):
    def __init__(self, session: Session, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._session, self._exhibits = session, exhibits
        self._begun_with: Sequence[int] = ()
        self._choices: list[Choice] = []
        self.viewing = Viewing(self, Looks())
        self.pair = [Side(session, self.viewing, "Left"), Side(session, self.viewing, "Right")]
        self.layers = LayersPanel(self.viewing, [side.examination for side in self.pair])
        self.sides = (self.layers,)
        self.layers.setMinimumWidth(280)
        self._both = row(gap=2)
        self._legend = Legend()
        for side in self.pair:
            self._both.addWidget(side, 1)
            side.view.refreshed.connect(self._refresh_legend)
            side.examination.changed.connect(self._reveal)
        tools = action_button(actions["swap"], "Swap sides"), action_button(actions["flicker"], "Hide layers")
        bar = frame(row(*tools, STRETCH, zoom_bar(actions, self.viewing, lambda: self.leading), margin=4), "bar")
        self.canvas = frame(column(self._both, self._legend, gap=0))
        self.addWidget(frame(column(bar, self.canvas, gap=0)))
        self.addWidget(self.layers)
        self.setStretchFactor(0, 1)
        self.setSizes([1060, 300])
        actions.bind({"swap": self._swap})
        session.closing.connect(self._forget)
        exhibits.changed.connect(self._list_exhibits)

    @property
    def leading(self) -> View:
        return next((side.view for side in self.pair if side.examination.photo), self.pair[0].view)

    def begin(self, selected: Sequence[int]) -> None:
        """Two selected exhibits; else the last two runs of one; else it and its neighbour. Or go on as before."""
        self._list_exhibits()
        if selected and selected != self._begun_with:
            self._begun_with = selected
            first, ids = selected[0], list(self._exhibits.rows)
            runs = [run.id for run in self._session.case.runs.of(first) if run.has_result]
            if len(selected) == 1 and len(runs) > 1:
                self._choices = [(first, runs[-2]), (first, runs[-1])]
            else:
                second = selected[1] if len(selected) > 1 else ids[(ids.index(first) + 1) % len(ids)]
                self._choices = [(first, None), (second, None)]
            self.viewing.viewpoint.fit()
        for side, choice in zip(self.pair, self._choices, strict=False):
            side.examination.open(*choice)

    def end(self) -> None:
        """Let go of the photos, and remember which they were."""
        examinations = [side.examination for side in self.pair]
        if examinations[0].exhibit is not None:
            self._choices = [(each.exhibit, each.run.id if each.run else None) for each in examinations]
        for each in examinations:
            each.close()

    def _forget(self) -> None:
        self._begun_with, self._choices = (), []
        for side in self.pair:
            side.ids = []
            side.exhibits.clear()

    def _list_exhibits(self) -> None:
        if self.isVisible():
            for side in self.pair:
                new = list(self._exhibits.rows.values())[len(side.ids) :]
                side.ids += [each.id for each in new]
                side.exhibits.addItems([f"{each.label}  {visible(each.name)}" for each in new])

    def _swap(self) -> None:
        self.pair.reverse()
        self._both.removeWidget(self.pair[1])
        self._both.addWidget(self.pair[1], 1)

    def _reveal(self) -> None:
        """Both sides show the same layers: here, the one that decided the first finding."""
        deciding = (side.examination.chosen.layer for side in self.pair if side.examination.chosen)
        self.viewing.looks.reveal(next(deciding, None))

    def _refresh_legend(self) -> None:
        layers = {styled.shown: styled for side in self.pair for styled in side.view.legend.layers}
        self._legend.display(list(layers.values()))
        for side in self.pair:
            stack = side.examination.stack
            lacking = [spec.title for spec in layers if side.examination.ready and stack.get(spec.key) is None]
            side.lacking.setText(f"No such layer here: {', '.join(lacking)}" if lacking else "")
