"""An exhibit set against the chosen camera's reference photos."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from grainscope.camera.controls import CAVEAT
from grainscope.runtime.text import visible
from grainscope_app.window.camera import casework
from grainscope_app.window.camera.desk import Desk
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import ROW_HEIGHT, Table

TESTS_IN_SIGHT = 5


class ControlsPage(QWidget):
    def __init__(self, desk: Desk, exhibit: int | None) -> None:
        super().__init__()
        self._desk = desk
        self._exhibits = desk.case.exhibits.all()
        self.exhibit = QComboBox(minimumContentsLength=36)
        self.exhibit.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.exhibit.setAccessibleName("Exhibit")
        self.exhibit.addItems([visible(each.title) for each in self._exhibits])
        self.exhibit.setCurrentIndex(next((at for at, each in enumerate(self._exhibits) if each.id == exhibit), 0))
        self.exhibit.currentIndexChanged.connect(self.refresh)
        self.run = button("Run the controls", self._run, primary=True)
        self.firings = Table("How often each test flags a reference", casework.FIRING_HEADINGS, (270,))
        self.firings.setFixedHeight(ROW_HEIGHT * TESTS_IN_SIGHT + 40)
        self.traits = Table("How the files are made", casework.TRAIT_HEADINGS, (160, 110, 300))
        top = row(Label("Exhibit"), self.exhibit, STRETCH, self.run)
        self.setLayout(column(top, self.firings, self.traits, Label(CAVEAT, "muted", wrap=True), margin=MARGIN))

    def refresh(self) -> None:
        desk = self._desk
        result = casework.recorded(desk.case, casework.CONTROL, camera=desk.camera).get(self._chosen())
        self.firings.show_rows(result.facts["firings"] if result else ())
        self.traits.show_rows(result.facts["agreements"] if result else ())
        has_references = bool(desk.camera and desk.case.exhibits.references(desk.camera))
        self.run.setEnabled(desk.can_write and has_references and bool(self._exhibits))

    def _chosen(self) -> int | None:
        return self._exhibits[self.exhibit.currentIndex()].id if self._exhibits else None

    def _run(self) -> None:
        if (exhibit := self._chosen()) is not None:
            job = partial(casework.control, self._desk.case, self._desk.camera, exhibit)
            self._desk.run("Analysing the references", job)
