"""Analysing exhibits in the order that the caller wants, with pause and cancel."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass

from grainscope.analysis import DEFAULTS, Analysis, check
from grainscope.batch import BatchProgress
from grainscope.case.cameras.own_cameras import OwnCameras, attribute
from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.exhibits.descriptions import is_passing
from grainscope.case.exhibits.register import IS_A_VIDEO
from grainscope.case.runs.register import Run, RunStatus
from grainscope.errors import Cancelled
from grainscope.helpers import Helpers
from grainscope.model.outcome import Outcome
from grainscope.model.settings import SENSOR, Settings
from grainscope.photo import UnreadablePhoto, claimed_pixels
from grainscope.runtime.memory import ANALYSIS_BYTES_A_PIXEL, MemoryScheduler
from grainscope.runtime.pools import started_pool
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, part


@dataclass(eq=False)
class _Job:
    exhibit: int
    settings: Settings
    alone: bool = False
    cancelled: bool = False
    sha256: str = ""


class RunQueue:
    """Every method but `work` returns at once, and may be called from any thread."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self.paused = False

    @property
    def waiting(self) -> list[int]:
        with self._changed:
            return [job.exhibit for job in self._waiting]

    @property
    def running(self) -> list[int]:
        with self._changed:
            return [job.exhibit for job in self._running]

    @property
    def size(self) -> int:
        """How many are waiting or running."""
        return len(self._waiting) + len(self._running)

    def add(self, exhibits: Iterable[int], settings: Settings = DEFAULTS) -> None:
        """Queue exhibits, unless they are already queued with these settings."""
        self._case.ledger.require_writable()
        with self._changed:
            queued = {(job.exhibit, job.settings) for job in self._waiting + self._running if not job.cancelled}
            self._waiting += [
                _Job(each, settings) for each in dict.fromkeys(exhibits) if (each, settings) not in queued
            ]
            self._changed.notify_all()

    def add_pending(self, retry: bool = False, settings: Settings = DEFAULTS) -> None:
        with self._changed:  # Or a run could end between the two calls, and be queued again.
            self.add(self._case.runs.pending(retry), settings)

    def first(self, exhibit: int) -> None:
        with self._changed:
            self._waiting.sort(key=lambda job: job.exhibit != exhibit)
            self._changed.notify_all()

    def pause(self) -> None:
        """Start nothing new, and hold the running analyses where they are."""
        self.paused = True

    def resume(self) -> None:
        with self._changed:
            self.paused = False
            self._changed.notify_all()

    def cancel(self) -> None:
        """The running analyses are kept as cancelled; the waiting exhibits stay as they were."""
        with self._changed:
            self._waiting.clear()
            for job in self._running:
                job.cancelled = True
            self.resume()

    def work(
        self,
        progress: BatchProgress | None = None,
        finished: Callable[[Run], None] | None = None,
        jobs: int | None = None,
    ) -> list[Run]:
        """Run until the queue is empty. `progress` is told an exhibit's id and share; both are called on workers."""
        scheduler = MemoryScheduler(jobs)
        cameras = OwnCameras(self._case)
        futures: list[Future[Run]] = []

        def do(job: _Job) -> Run:
            try:
                run = self._run(job, cameras, helpers, self._watcher(job, progress))
                if finished:
                    finished(run)
                return run
            except BaseException:  # The case cannot be written to, so the rest would fail in the same way.
                self.cancel()
                raise
            finally:
                with self._changed:
                    self._running.remove(job)
                    scheduler.release(job)
                    self._changed.notify_all()

        with Helpers(self.size, jobs) as helpers, started_pool(scheduler.jobs) as pool:
            try:
                while job := self._next(scheduler):
                    futures.append(pool.submit(do, job))
            except BaseException:
                self.cancel()
                raise
        return [future.result() for future in futures]

    def _next(self, scheduler: MemoryScheduler) -> _Job | None:
        """Wait until the first job may start, and count it as running. None when all is done."""
        with self._changed:
            while self._waiting or self._running:
                if self._waiting and not self.paused and len(self._running) < scheduler.jobs:
                    job = self._waiting[0]
                    job.sha256 = self._case.exhibits.get(job.exhibit).sha256
                    # After a crash a photo runs alone: only then can the next crash be laid at its door.
                    job.alone = scheduler.jobs == 1 or bool(self._case.runs.interruptions(job.exhibit))
                    # One with the same bytes as a running one waits for that result.
                    waits = any(each.sha256 == job.sha256 for each in self._running)
                    if not waits and scheduler.admit(
                        job, self._pixels(job.exhibit) * ANALYSIS_BYTES_A_PIXEL, job.alone
                    ):
                        self._running.append(self._waiting.pop(0))
                        return job
                self._changed.wait()
            return None

    def _pixels(self, exhibit: int) -> int:
        if (description := self._case.exhibits.description(exhibit)) and not description.problem:
            return description.width * description.height
        return claimed_pixels(self._case.exhibits.path(exhibit))

    def _watcher(self, job: _Job, progress: BatchProgress | None) -> Progress:
        def watch(share: float) -> None:
            with self._changed:
                self._changed.wait_for(lambda: not self.paused or job.cancelled)
            if job.cancelled:
                raise Cancelled
            if progress:
                try:
                    progress(job.exhibit, share)
                except Cancelled:
                    self.cancel()
                    raise

        return watch

    def _run(self, job: _Job, cameras: OwnCameras, helpers: Helpers, progress: Progress) -> Run:
        check(job.settings)
        exhibits, runs = self._case.exhibits, self._case.runs
        start = runs.begin(job.exhibit, job.settings, versions(), job.alone)
        try:
            progress(0)
            if exhibits.is_video(job.exhibit):
                return self._pass_video(job.exhibit, start)
            photo, analysis = None, self._of_same_bytes(job)
            if analysis is None:
                photo = exhibits.photo(job.exhibit)
                if SENSOR in job.settings.detectors:
                    cameras.sort(photo.shape, part(progress, 0, 0.5))
                analysis = helpers.analyze(photo, job.settings, progress, cameras)
        except Cancelled:
            return runs.end(start, RunStatus.CANCELLED, "The analysis was cancelled.")
        except UnreadablePhoto as error:
            if is_passing(error):
                return runs.end(start, RunStatus.STOPPED, str(error))
            exhibits.describe(job.exhibit, error)
            sha256 = exhibits.get(job.exhibit).sha256
            return runs.finish(start, Analysis(Outcome.FAILED, str(error), job.settings, versions(), sha256))
        except Altered as error:
            return runs.end(start, RunStatus.STOPPED, f"{error} It was not analysed.")
        except Exception as error:  # One photo, out of memory for instance, must not end a night's batch.
            return runs.end(start, RunStatus.STOPPED, f"The analysis broke ({type(error).__name__}: {error}).")
        exhibits.describe(job.exhibit, photo)
        if SENSOR in analysis.detectors:
            attribute(self._case, job.exhibit, analysis.detectors[SENSOR].measurements)
        return runs.finish(start, analysis)

    def _of_same_bytes(self, job: _Job) -> Analysis | None:
        """The result that this software gave for an identical exhibit. One that is run again is always computed."""
        exhibits, runs = self._case.exhibits, self._case.runs
        if (first := exhibits.get(job.exhibit).duplicate_of) is None or any(
            each.has_result for each in runs.of(job.exhibit)
        ):
            return None
        for run in runs.of(first)[::-1] if exhibits.is_inverted(first) == exhibits.is_inverted(job.exhibit) else ():
            if (
                run.has_result
                and run.outcome is not Outcome.FAILED
                and (run.settings, run.versions) == (job.settings, versions())
            ):
                exhibits.check(job.exhibit)
                return runs.analysis(run)
        return None

    def _pass_video(self, exhibit: int, start: int) -> Run:
        self._case.exhibits.describe(exhibit)
        description = self._case.exhibits.description(exhibit)
        problem = description.problem if description else ""
        outcome = Outcome.FAILED if problem else Outcome.NOT_TESTABLE
        return self._case.runs.end(start, RunStatus.FINISHED, problem or IS_A_VIDEO, outcome=outcome.value)
