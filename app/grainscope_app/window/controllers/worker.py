"""Work off the GUI thread. Requests are numbered, and the answer to one that was replaced is dropped."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, QThread, Signal, Slot

from grainscope.errors import Cancelled, GrainscopeError
from grainscope.runtime.priority import give_way, step_aside
from grainscope.runtime.work import Progress

Answer = TypeVar("Answer")

PROGRESS_INTERVAL = 0.05  # Seconds: smooth to the eye, without flooding the event queue.
STACK_BYTES = 16 * 2**20  # macOS gives a thread 512 KB, which OpenBLAS and numba's compiler overrun.

# Qt aborts the process when a running QThread is destroyed, so they are held here, and may outlive their Worker.
_threads: set["_Thread"] = set()
_workers: WeakSet["Worker"] = WeakSet()


@dataclass(frozen=True)
class _Request:
    number: int
    job: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[str], object] | None


class _Thread(QThread):
    progressed = Signal(float)

    def __init__(self, request: _Request, patient: bool) -> None:
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self._patient = patient
        self.job: Callable[[Progress], Any] | None = request.job
        self.stopped = False
        self.answer: Any = None
        self.error: Exception | None = None
        self._told = 0.0

    def stop(self) -> None:
        self.stopped = True

    def run(self) -> None:
        assert self.job is not None
        give_way(self._patient)
        try:
            self.answer = self.job(self._progress)
        except Exception as error:
            if not isinstance(error, Cancelled | GrainscopeError | OSError):
                logging.getLogger(__name__).exception("Background work broke")
            self.error = error.with_traceback(None)

    def _progress(self, share: float) -> None:
        if self._patient:
            step_aside()
        if self.stopped:
            raise Cancelled
        if (now := time.monotonic()) - self._told > PROGRESS_INTERVAL:
            self._told = now
            self.progressed.emit(share)


class Worker(QObject):
    """Runs one job at a time in a QThread. A job takes a `Progress`, and must touch no widget.

    `done` and `failed` are called on the GUI thread, and never after `cancel` or once the worker is destroyed.
    """

    progressed = Signal(float)
    busy_changed = Signal(bool)
    failed = Signal(str)
    """The message of a job that raised, and has no `failed` of its own."""

    def __init__(self, parent: QObject | None = None, patient: bool = False) -> None:
        """The jobs of a `patient` worker give way to what the examiner is waiting for."""
        super().__init__(parent)
        self._patient = patient
        self._waiting: deque[_Request] = deque()
        self._running: tuple[_Request, _Thread] | None = None
        self._issued = 0
        self._stale_up_to = 0
        _workers.add(self)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def request(
        self,
        job: Callable[[Progress], Answer],
        done: Callable[[Answer], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run `job` in place of whatever was asked before."""
        self.cancel()
        self.enqueue(job, done, failed)

    def enqueue(
        self,
        job: Callable[[Progress], Answer],
        done: Callable[[Answer], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run `job` after whatever was asked before."""
        self._issued += 1
        self._waiting.append(_Request(self._issued, job, done, failed))
        if not self.busy:
            self._start_next()
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Drop every request. The running job is stopped when it next reports progress."""
        self._stale_up_to = self._issued
        self._waiting.clear()
        if self._running:
            self._running[1].stop()

    def _start_next(self) -> None:
        request = self._waiting.popleft()
        thread = _Thread(request, self._patient)
        self._running = request, thread
        _threads.add(thread)
        thread.progressed.connect(self._on_progress, Qt.ConnectionType.QueuedConnection)
        thread.finished.connect(self._on_finished, Qt.ConnectionType.QueuedConnection)
        self.destroyed.connect(thread.stop)
        thread.start()

    @Slot(float)
    def _on_progress(self, share: float) -> None:
        if self._running and self._running[0].number > self._stale_up_to:
            self.progressed.emit(share)

    @Slot()
    def _on_finished(self) -> None:
        assert self._running is not None
        request, thread = self._running
        thread.wait()
        self.destroyed.disconnect(thread.stop)
        _threads.discard(thread)
        answer, error = thread.answer, thread.error
        thread.job = thread.answer = None
        self._running = None
        if self._waiting:
            self._start_next()
        else:
            self.busy_changed.emit(False)
        if request.number <= self._stale_up_to or isinstance(error, Cancelled):
            return
        if error is not None:
            (request.failed or self.failed.emit)(describe(error))
        elif request.done:
            request.done(answer)


def describe(error: Exception) -> str:
    """An error as a sentence for the examiner."""
    if isinstance(error, GrainscopeError | OSError):
        return str(error)
    return f"Something unexpected went wrong ({type(error).__name__}: {error})."


def stop_all_work() -> None:
    """Stop every job and wait for its thread, before a case is closed or the program ends."""
    for worker in list(_workers):
        worker.cancel()
    for thread in list(_threads):
        thread.stop()
        thread.wait()
