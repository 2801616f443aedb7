"""Work that the examiner waits for, such as opening a case."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, row, show_message

Answer = TypeVar("Answer")

PATIENCE = 250  # Milliseconds. A dialog for quicker work would only flash.


class TaskRunner(QObject):
    """Runs jobs in order, behind a progress dialog that appears if they take long."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._worker = Worker(self)
        self._title, self._bar = Label(wrap=True), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._cancel = button("Cancel", self._worker.cancel)
        self._dialog = _Waiting(window, self._cancel.click)
        self._dialog.setLayout(column(self._title, self._bar, row(STRETCH, self._cancel), margin=20, gap=14))
        self._delay = QTimer(self, singleShot=True, interval=PATIENCE)
        self._delay.timeout.connect(self._dialog.show)
        self._worker.progressed.connect(self._advance)
        self._worker.busy_changed.connect(self._follow)
        self._worker.failed.connect(lambda message: show_message(window, "Grainscope", message, error=True))

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def run(
        self,
        title: str,
        job: Callable[[Progress], Answer],
        done: Callable[[Answer], object] | None = None,
        cancellable: bool = True,
    ) -> None:
        self._title.setText(title)
        self._bar.setRange(0, 0)
        self._cancel.setEnabled(cancellable)
        self._worker.enqueue(job, done)

    def _advance(self, share: float) -> None:
        if share:
            self._bar.setRange(0, 1000)
            self._bar.setValue(round(1000 * share))

    def _follow(self, busy: bool) -> None:
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self._dialog.hide()


class _Waiting(QDialog):
    """It stays until the work has really stopped."""

    def __init__(self, window: QWidget, cancel: Callable[[], None]) -> None:
        super().__init__(window)
        self._cancel = cancel
        self.setWindowTitle("Grainscope")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setFixedWidth(400)

    def reject(self) -> None:
        self._cancel()
