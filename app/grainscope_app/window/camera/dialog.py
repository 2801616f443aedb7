"""The camera dialog: references, matching, controls and groups."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QProgressBar, QTabWidget, QWidget

from grainscope.case import Case
from grainscope.case.cameras import fingerprints
from grainscope.runtime.text import visible
from grainscope_app.window.camera.controller import CameraController
from grainscope_app.window.camera.controls_page import ControlsPage
from grainscope_app.window.camera.groups_page import GroupsPage
from grainscope_app.window.camera.match_page import MatchPage
from grainscope_app.window.camera.references_page import FINGERPRINT_FILES, ReferencesPage
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row


class CameraDialog(QDialog):
    layer_ready = Signal(object, object)
    """A photo's hash, and the upright `Layer` that shows where its fingerprint is missing."""

    def __init__(self, case: Case, exhibit: int | None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cameras and fingerprints")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 660)
        self.controller = controller = CameraController(case, self)
        self._names: list[str] = []
        self.camera = QComboBox(minimumContentsLength=28, placeholderText="None yet")
        self.camera.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.camera.setAccessibleName("Camera")
        self.camera.activated.connect(lambda index: controller.choose(self._names[index]))
        self.new_camera = button("New camera…", self._ask_for_name, "plus")
        self.import_fingerprint = button("Import fingerprint…", self._ask_for_fingerprint, "folder-open")

        self.references, self.matches = ReferencesPage(controller), MatchPage(controller, exhibit)
        self.controls, self.groups = ControlsPage(controller, exhibit), GroupsPage(controller)
        self._pages = self.references, self.matches, self.controls, self.groups
        self.tabs = QTabWidget()
        for page, title in zip(self._pages, ("References", "Match", "Controls", "Groups"), strict=True):
            self.tabs.addTab(page, title)
        self.tabs.setCurrentWidget(self.matches if controller.fingerprint else self.references)
        self.tabs.currentChanged.connect(self._refresh)
        self.matches.layer_ready.connect(self._hand_over)

        self.problem = Label(role="warning", wrap=True, selectable=True)
        self._activity, self._bar = Label(role="muted"), QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(220)
        self.cancel = button("Cancel", controller.worker.cancel)
        top = row(Label("Camera"), self.camera, self.new_camera, self.import_fingerprint, STRETCH, margin=MARGIN)
        status = row(self._activity, self._bar, self.cancel, STRETCH, button("Close", self.close))
        bottom = column(self.problem, status)
        bottom.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        self.setLayout(column(top, self.tabs, bottom, gap=0))

        controller.changed.connect(self._refresh)
        controller.worker.progressed.connect(self._advance)
        self.finished.connect(controller.worker.cancel)
        self._refresh()

    def _refresh(self) -> None:
        controller, busy = self.controller, self.controller.worker.busy
        self._names = list(dict.fromkeys(filter(None, [*controller.case.cameras.names(), controller.camera])))
        self.camera.clear()
        self.camera.addItems([visible(name) for name in self._names])
        self.camera.setCurrentIndex(self._names.index(controller.camera) if controller.camera else -1)
        self.camera.setEnabled(bool(self._names))
        self.new_camera.setEnabled(controller.can_write)
        self.import_fingerprint.setEnabled(controller.can_write)
        self._pages[self.tabs.currentIndex()].refresh()
        self.problem.setText(controller.problem)
        self.problem.setVisible(bool(controller.problem))
        idle = controller.case.read_only or "Every result is kept in the case, and printed in its report."
        self._activity.setText(f"{controller.activity}…" if busy else idle)
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if not busy:
            self._bar.reset()

    def _advance(self, share: float) -> None:
        self._bar.setValue(round(1000 * share))

    def _ask_for_name(self) -> None:
        explanation = "Name the one device, not its model: for example by its item or serial number."
        TextDialog(self, "New camera", explanation, "Create", "Name", self._begin).open()

    def _begin(self, camera: str) -> None:
        self.tabs.setCurrentWidget(self.references)
        self.controller.choose(camera)

    def _ask_for_fingerprint(self) -> None:
        controller = self.controller
        if name := QFileDialog.getOpenFileName(self, "Import a fingerprint", "", FINGERPRINT_FILES)[0]:
            controller.run(
                "Importing",
                lambda _: fingerprints.import_fingerprint(controller.case, Path(name)),
                lambda stored: controller.choose(stored.camera),
            )

    def _hand_over(self, sha256: str, layer: object) -> None:
        """The dialog would hide the layer, and all that it shows is kept in the case."""
        self.layer_ready.emit(sha256, layer)
        self.close()
