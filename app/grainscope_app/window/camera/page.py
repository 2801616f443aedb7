"""The Cameras page: each camera with its photos, and the tools for references, matches, controls and groups."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QListWidget, QProgressBar, QTabWidget, QWidget

from grainscope.camera.results import MODEL_ONLY
from grainscope.case import Case
from grainscope.case.cameras import fingerprints
from grainscope.case.cameras.overview import CameraOverview, camera_overviews
from grainscope.runtime.text import visible
from grainscope_app.window.camera.controller import CameraController
from grainscope_app.window.camera.controls_page import ControlsPage
from grainscope_app.window.camera.groups_page import GroupsPage
from grainscope_app.window.camera.match_page import MatchPage
from grainscope_app.window.camera.photos_page import PhotosPage
from grainscope_app.window.camera.references_page import FINGERPRINT_FILES, ReferencesPage
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, frame, row

LIST_WIDTH = 290
REREAD_INTERVAL = 700  # Milliseconds between readings while results keep coming in.
_NO_CAMERA = (
    "Analysing the case sorts its originals into cameras, once it holds three or more from one. "
    "You can also name a camera and give it reference photos, or import a fingerprint."
)


class CamerasPage(QWidget):
    """It is built for the open case when it is first shown."""

    layer_ready = Signal(object, object)
    """A photo's hash, and the upright `Layer` that shows where its fingerprint is missing."""
    examine_wanted = Signal()

    def __init__(self, session: Session, exhibits: Exhibits) -> None:
        super().__init__()
        self._session, self._exhibits = session, exhibits
        self.view: CamerasView | None = None
        self._layout = column()
        self.setLayout(self._layout)
        session.closing.connect(self._drop)

    def showEvent(self, event: QShowEvent) -> None:
        if self.view is None and self._session.opened is not None:
            self.view = CamerasView(self._session.case, self._exhibits, self._session.exhibit)
            self.view.matches.layer_ready.connect(self.layer_ready)
            self.view.photos.opened.connect(self._examine)
            self._layout.addWidget(self.view)
            self.view.show()

    def _examine(self, exhibit: int) -> None:
        self._session.choose(exhibit)
        self.examine_wanted.emit()

    def _drop(self) -> None:
        if view := self.view:
            self.view = None
            view.stop()
            view.deleteLater()


class CamerasView(QWidget):
    def __init__(self, case: Case, exhibits: Exhibits, in_hand: int | None) -> None:
        super().__init__()
        self._exhibits = exhibits
        self.controller = controller = CameraController(case, self)
        self.overviews: dict[str, CameraOverview] = {}
        self._reader, self._soon = Worker(self), QTimer(self, singleShot=True, interval=REREAD_INTERVAL)
        self._soon.timeout.connect(self._read)

        self.cameras = QListWidget()
        self.cameras.setAccessibleName("Cameras")
        self.cameras.setProperty("role", "flush")
        self.cameras.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cameras.currentRowChanged.connect(lambda index: controller.choose(list(self.overviews)[index]))
        self.new_camera = button("New camera…", self._ask_for_name, "plus")
        self.import_fingerprint = button("Import…", self._ask_for_fingerprint, "folder-open")
        self.import_fingerprint.setToolTip("Import a fingerprint file as a camera of its own")
        side = frame(column(self.cameras, row(self.new_camera, self.import_fingerprint, margin=MARGIN), gap=0))
        side.setFixedWidth(LIST_WIDTH)

        self.title, self.about = Label(role="heading"), Label(role="muted", wrap=True)
        self.shared = Label(MODEL_ONLY.replace("this shows", "a match shows"), "warning", wrap=True)
        self.photos = PhotosPage(exhibits.thumbnails)
        self.references, self.matches = ReferencesPage(controller), MatchPage(controller, in_hand)
        self.controls, self.groups = ControlsPage(controller, in_hand), GroupsPage(controller)
        self._tools = self.references, self.matches, self.controls, self.groups
        self.tabs = QTabWidget()
        titles = "Photos", "References", "Match", "Controls", "Groups"
        for page, title in zip((self.photos, *self._tools), titles, strict=True):
            self.tabs.addTab(page, title)
        self.tabs.currentChanged.connect(self._refresh)

        self.problem = Label(role="warning", wrap=True, selectable=True)
        self._activity, self._bar = Label(role="muted"), QProgressBar(textVisible=False, maximum=1000)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(220)
        self.cancel = button("Cancel", controller.worker.cancel)
        bottom = column(self.problem, row(self._activity, self._bar, self.cancel, STRETCH))
        bottom.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        heading = column(self.title, self.about, self.shared, margin=MARGIN, gap=4)
        self.setLayout(row(side, column(heading, self.tabs, bottom, gap=0), gap=0))

        controller.changed.connect(self._refresh)
        controller.worker.progressed.connect(self._advance)
        controller.worker.busy_changed.connect(self._read)
        self._reader.failed.connect(controller.complain)
        exhibits.changed.connect(self._read_soon)
        self._refresh()

    @property
    def reading(self) -> bool:
        return self._reader.busy or self._soon.isActive()

    def stop(self) -> None:
        """Before the case is closed."""
        self.hide()
        self._soon.stop()
        for worker in (self._reader, self.controller.worker):
            worker.cancel()
        self.controller.changed.disconnect()

    def showEvent(self, event: QShowEvent) -> None:
        self._read()

    def _read_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def _read(self) -> None:
        case, rows = self.controller.case, list(self._exhibits.rows.values())
        if self.isVisible():
            self._reader.request(lambda _: (camera_overviews(case, rows), case.cameras.candidates()), self._take)

    def _take(self, read: tuple[list[CameraOverview], dict[int, str]]) -> None:
        self.overviews, self.controller.exhibits = {each.name: each for each in read[0]}, read[1]
        self.controller.camera = self.controller.camera or next(iter(self.overviews), "")
        self._refresh()

    def _refresh(self) -> None:
        controller, busy = self.controller, self.controller.worker.busy
        if name := controller.camera:
            self.overviews.setdefault(name, CameraOverview(name, None))
        self._list()
        camera = self.overviews.get(name)
        self.title.setText(_title(camera) if camera else "No camera yet")
        self.about.setText(_about(camera) if camera else _NO_CAMERA)
        self.shared.setVisible(bool(camera and camera.fingerprint and camera.fingerprint.facts.get("model_only")))
        self.new_camera.setEnabled(controller.can_write)
        self.import_fingerprint.setEnabled(controller.can_write)
        if index := self.tabs.currentIndex():
            self._tools[index - 1].refresh()
        else:
            self.photos.show_camera(camera)
        self.problem.setText(controller.problem)
        self.problem.setVisible(bool(controller.problem))
        idle = controller.case.read_only or "Every result is kept in the case, and printed in its report."
        self._activity.setText(f"{controller.activity}…" if busy else idle)
        self._bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if not busy:
            self._bar.reset()

    def _list(self) -> None:
        lines = [
            "\n".join(map(visible, filter(None, (_title(each), each.counts, each.span))))
            for each in self.overviews.values()
        ]
        with QSignalBlocker(self.cameras):
            if lines != [self.cameras.item(at).text() for at in range(self.cameras.count())]:
                self.cameras.clear()
                self.cameras.addItems(lines)
            if self.controller.camera:
                self.cameras.setCurrentRow(list(self.overviews).index(self.controller.camera))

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


def _title(camera: CameraOverview) -> str:
    return f"{camera.name}  ·  {camera.model}" if camera.model else camera.name


def _about(camera: CameraOverview) -> str:
    dated = f"Its photos are dated {camera.span}. " * bool(camera.span)
    return dated + (
        f"Fingerprint: {camera.fingerprint.origin}." if camera.fingerprint else "It has no fingerprint yet."
    )
