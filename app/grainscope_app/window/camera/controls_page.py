"""An exhibit set against the chosen camera's reference photos."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QWidget

from grainscope.camera.controls import CAVEAT
from grainscope.case.cameras import controls
from grainscope.runtime.text import visible
from grainscope_app.window.camera.controller import CameraController
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import ROW_HEIGHT, Table

TESTS_IN_SIGHT = 5


class ControlsPage(QWidget):
    def __init__(self, controller: CameraController, exhibit: int | None) -> None:
        super().__init__()
        self._controller = controller
        self._exhibits = list(controller.exhibits)
        self.exhibit = QComboBox(minimumContentsLength=36)
        self.exhibit.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.exhibit.setAccessibleName("Exhibit")
        self._first = self._exhibits.index(exhibit) if exhibit in controller.exhibits else 0
        self.exhibit.currentIndexChanged.connect(self.refresh)
        self.run = button("Run the controls", self._run, primary=True)
        self.firings = Table("How often each test flags a reference", controls.FIRING_HEADINGS, (270,))
        self.firings.setFixedHeight(ROW_HEIGHT * TESTS_IN_SIGHT + 40)
        self.traits = Table("How the files are made", controls.TRAIT_HEADINGS, (160, 110, 300))
        top = row(Label("Exhibit"), self.exhibit, STRETCH, self.run)
        self.setLayout(column(top, self.firings, self.traits, Label(CAVEAT, "muted", wrap=True), margin=MARGIN))

    def refresh(self) -> None:
        controller = self._controller
        self._exhibits = list(controller.exhibits)
        if len(self._exhibits) != self.exhibit.count():  # Filled only when shown: a case may have thousands.
            with QSignalBlocker(self.exhibit):
                self._first = self.exhibit.currentIndex() if self.exhibit.count() else self._first
                self.exhibit.clear()
                self.exhibit.addItems([visible(title) for title in controller.exhibits.values()])
                self.exhibit.setCurrentIndex(self._first)
        chosen = self._chosen()
        kept = controls.controls_of(controller.case, chosen) if chosen else []
        result = next((each for each in kept if each.camera == controller.camera), None)
        self.firings.show_rows(result.firings if result else ())
        self.traits.show_rows(result.agreements if result else ())
        has_references = bool(controller.camera and controller.case.exhibits.references(controller.camera))
        self.run.setEnabled(controller.can_write and has_references and bool(self._exhibits))

    def _chosen(self) -> int | None:
        return self._exhibits[self.exhibit.currentIndex()] if self._exhibits else None

    def _run(self) -> None:
        if (exhibit := self._chosen()) is not None:
            job = partial(controls.control, self._controller.case, self._controller.camera, exhibit)
            self._controller.run("Analysing the references", job)
