"""Taking files in, analysing them and finding their versions, in the background."""

import ctypes
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from grainscope.analysis import DEFAULTS, Settings
from grainscope.case import Case, Exhibit, Intake, RunQueue, add_files
from grainscope.case.examinations.registry import following_up
from grainscope.errors import Cancelled
from grainscope.intake.walk import DEFAULT_CODE_PAGE
from grainscope.runtime.priority import BEAT, beat
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.shell.libraries import load_libraries

PAUSE_INTERVAL = 0.1


class Batch(QObject):
    changed = Signal()
    """Its state or its progress."""
    taken_in = Signal(object)
    """An `Intake` has ended."""
    _queued = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._queue: RunQueue | None = None
        self._intake, self._runner = Worker(self, patient=True), Worker(self, patient=True)
        self._finder = Worker(self, patient=True)
        self._follow_up_due = False
        self._doing = ""
        self._share = 0.0
        """Of the intake, or of the search for versions."""
        self._taken = 0
        self._untested: set[int] = set()
        """Taken in, and not queued until the intake ends or the examiner opens it."""
        self._shares: dict[int, float] = {}
        self._finished: list[int] = []
        self._cancelling = False
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self.changed)
        self._pulse = QTimer(self, interval=round(1000 * BEAT), timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(beat)
        self._queued.connect(self._start, Qt.ConnectionType.QueuedConnection)
        self._intake.progressed.connect(self._note_share)
        self._finder.progressed.connect(self._note_share)
        for worker in (self._intake, self._runner, self._finder):
            worker.failed.connect(session.problem)
            worker.busy_changed.connect(self._start)
        session.closing.connect(self.cancel)
        session.case_changed.connect(self._follow_case)
        session.exhibit_changed.connect(self._start)

    @property
    def busy(self) -> bool:
        return self._intake.busy or self._runner.busy or self._finder.busy

    @property
    def paused(self) -> bool:
        return self._queue is not None and self._queue.paused

    def has(self, exhibit: int) -> bool:
        return self._queue is not None and exhibit in (*self._queue.running, *self._queue.waiting)

    def state(self) -> tuple[str, float]:
        """What is going on, in words and as a share."""
        if not self.busy or self._queue is None:
            return "", 0
        if self._cancelling:
            return "Stopping…", 0
        running, done = self._queue.running, len(self._finished)
        total = done + self._queue.size
        if self._intake.busy:
            return f"Adding photos: {self._taken:,} in{' (paused)' * self.paused}", self._share
        if not self._runner.busy:
            return f"{self._doing}{' (paused)' * self.paused}", self._share
        share = min((done + sum(self._shares.get(each, 0) for each in running)) / max(total, 1), 1)
        return f"{'Paused at' if self.paused else 'Analysing'} {min(done + 1, total):,} of {total:,}", share

    def take_in(self, sources: Sequence[Path], received_from: str = "", code_page: str = "") -> None:
        """Add files, folders and containers. The tests follow once all have their thumbnails and metadata."""
        case, queue = self._session.case, self._queue
        assert queue is not None

        def job(progress: Progress) -> Intake:
            def added(exhibit: Exhibit) -> None:
                self._taken += 1
                self._untested.add(exhibit.id)
                if exhibit.id == self._session.exhibit:
                    self._queued.emit()

            intake = add_files(
                case, sources, received_from, "", _pausing(queue, progress), added, code_page=code_page or _code_page()
            )
            pending = set(case.runs.pending())
            progress(1)  # Nothing may be queued after Cancel.
            queue.add(sorted(each.id for each in intake.added + intake.known if each.id in pending))
            return intake

        self._cancelling, self._follow_up_due = False, True
        self._finder.cancel()
        self._intake.enqueue(job, self.taken_in.emit)

    def analyse(self, exhibits: Iterable[int], settings: Settings = DEFAULTS) -> None:
        assert self._queue is not None
        self._queue.add(exhibits, settings)
        self._cancelling = False
        self._start()

    def analyse_pending(self, retry: bool = False) -> None:
        self._follow_up_due = True
        self.analyse(self._session.case.runs.pending(retry))

    def pause(self, paused: bool) -> None:
        if self._queue is not None:
            (self._queue.pause if paused else self._queue.resume)()
            self.changed.emit()

    def cancel(self) -> None:
        if self._queue is not None:
            self._intake.cancel()
            self._runner.cancel()
            self._finder.cancel()
            self._queue.cancel()
            self._cancelling, self._follow_up_due = True, False
            self.changed.emit()

    def _follow_case(self) -> None:
        self._queue = None if self._session.opened is None else RunQueue(self._session.opened)
        self._finished = []
        self.changed.emit()

    def _note_share(self, share: float) -> None:
        self._share = share

    def _start(self) -> None:
        """Put the open photo first, and see that a thread is at work while anything waits."""
        queue = self._queue
        if queue is not None and self._intake.busy and self._session.exhibit in self._untested and not self._cancelling:
            self._untested.remove(self._session.exhibit)
            queue.add([self._session.exhibit])
        if queue is not None and queue.waiting and not self._cancelling:
            if self._session.exhibit is not None:
                queue.first(self._session.exhibit)
            if not self._runner.busy:
                self._runner.enqueue(lambda progress: self._work(queue, progress))
        if queue is not None and self._follow_up_due and not self.busy:
            case, self._follow_up_due, self._share = self._session.case, False, 0
            self._finder.enqueue(lambda progress: self._follow_up(case, _pausing(queue, progress)))
        if self.busy and not self._ticker.isActive():
            self._ticker.start()
            self._pulse.start()
            self.changed.emit()
        elif not self.busy:
            if queue is not None:
                queue.cancel()  # A photo may have come in at the very moment of Cancel.
            self._ticker.stop()
            self._pulse.stop()
            self._shares, self._finished, self._share = {}, [], 0
            self._taken, self._untested = 0, set()
            self.changed.emit()

    def _follow_up(self, case: Case, progress: Progress) -> None:
        self._doing = following_up()[0].doing
        load_libraries(progress)
        for examination in following_up():
            self._doing = examination.doing
            examination.follow_up(case, progress, None)

    def _work(self, queue: RunQueue, progress: Progress) -> None:
        def advance(exhibit: int, share: float) -> None:
            self._shares[exhibit] = share
            progress(share)

        try:
            load_libraries(progress)
            queue.work(advance, lambda run: self._finished.append(run.id))
        except Cancelled:
            raise
        except Exception:  # Or what still waits would be tried again without end.
            queue.cancel()
            raise


def _pausing(queue: RunQueue, progress: Progress) -> Progress:
    def advance(share: float) -> None:
        progress(share)
        while queue.paused:
            time.sleep(PAUSE_INTERVAL)
            progress(share)

    return advance


def _code_page() -> str:
    """The one in which this computer's Explorer reads old names in ZIP files."""
    if sys.platform == "win32":
        return f"cp{ctypes.windll.kernel32.GetOEMCP()}"
    return DEFAULT_CODE_PAGE
