"""The open case and the exhibit in hand. Every panel follows these, and none talks to another."""

import time
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from grainscope.case import Case, Change
from grainscope_app.window.controllers.worker import stop_all_work

RELAY_BUDGET = 0.01  # Seconds of telling changes before the window answers the examiner again.


class Session(QObject):
    closing = Signal()
    """The case is still open: save what is unsaved, and stop work."""
    case_changed = Signal()
    exhibit_changed = Signal()
    written = Signal(object)
    """A `Change` to the case, told on the GUI thread whichever thread made it."""
    problem = Signal(str)
    _written_anywhere = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.opened: Case | None = None
        self.exhibit: int | None = None
        self._worked_on = False
        self._unsubscribe: Callable[[], None] = lambda: None
        self._untold: deque[Change] = deque()
        self._woken = False
        self._written_anywhere.connect(self._relay, Qt.ConnectionType.QueuedConnection)

    @property
    def case(self) -> Case:
        assert self.opened is not None
        return self.opened

    @property
    def writable(self) -> bool:
        return self.opened is not None and not self.opened.read_only

    @property
    def has_unsaved_work(self) -> bool:
        return self.opened is not None and self.opened.is_temporary and self._worked_on

    def switch(self, case: Case | None) -> None:
        """Close the open case, if any, and carry on with this one."""
        if self.opened is not None:
            self.closing.emit()
            self.choose(None)
            stop_all_work()
            self._unsubscribe()
            self._untold.clear()
            self.opened.close()
        self.opened, self._worked_on = case, False
        if case is not None:
            self._unsubscribe = case.subscribe(self._hear)
        self.case_changed.emit()

    def choose(self, exhibit: int | None) -> None:
        if exhibit != self.exhibit:
            self.exhibit = exhibit
            self.exhibit_changed.emit()

    def _hear(self, change: Change) -> None:
        if not change.automatic:
            self._worked_on = True
        self._untold.append(change)
        if not self._woken:
            self._woken = True
            self._written_anywhere.emit()

    def _relay(self) -> None:
        """An intake commits hundreds of changes at once."""
        self._woken = False
        deadline = time.perf_counter() + RELAY_BUDGET
        while self._untold and time.perf_counter() < deadline:
            self.written.emit(self._untold.popleft())
        if self._untold:
            self._woken = True
            QTimer.singleShot(4, self, self._relay)
