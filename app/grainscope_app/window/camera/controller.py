"""What the parts of the Cameras page share: the case, the chosen camera, and one job at a time."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from grainscope.case import Case, StoredFingerprint
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.shell.libraries import load_libraries

Answer = TypeVar("Answer")


class CameraController(QObject):
    changed = Signal()
    """The camera, the job in hand, or what the case holds."""

    def __init__(self, case: Case, parent: QObject) -> None:
        super().__init__(parent)
        self.case = case
        self.camera = next(iter(case.cameras.names()), "")
        self.exhibits = case.cameras.candidates()
        """Their titles by id, as they were when last read."""
        self.activity = ""
        self.problem = ""
        self.worker = Worker(self)
        self.worker.busy_changed.connect(self.changed)
        self.worker.failed.connect(self.complain)

    @property
    def fingerprint(self) -> StoredFingerprint | None:
        return self.case.cameras.newest_fingerprint(self.camera)

    @property
    def can_write(self) -> bool:
        return not self.worker.busy and not self.case.read_only

    def choose(self, camera: str) -> None:
        self.camera, self.problem = camera, ""
        self.changed.emit()

    def complain(self, message: str) -> None:
        self.problem = message
        self.changed.emit()

    def run(
        self, activity: str, job: Callable[[Progress], Answer], done: Callable[[Answer], object] | None = None
    ) -> None:
        def after_loading(progress: Progress) -> Answer:
            load_libraries(progress)
            return job(progress)

        self.activity, self.problem = activity, ""
        self.worker.request(after_loading, done)
