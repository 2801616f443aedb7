"""A video in place of the photo: its frames one at a time, its timeline, and what is known of it."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QProgressBar, QSlider, QSpinBox, QWidget

from grainscope.case import Case, Change, Exhibit
from grainscope.case.exhibits.carried_pictures import add_frame, frames_taken, opened_video
from grainscope.case.videos.judgements import JUDGEMENT, Place, places
from grainscope.case.videos.links import LINK
from grainscope.case.videos.timelines import TIMELINE, Examined, examine, examined
from grainscope.runtime.work import Progress
from grainscope.video.timeline import Timeline
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine.video_parts import FrameStrip, Screen
from grainscope_app.window.examine.video_side import Rows, VideoSide
from grainscope_app.window.examine.video_timeline import LEFT, TimelineChart
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.parts import GAP, ElidedLabel, Label, button, column, frame, icon_button, row

if TYPE_CHECKING:
    from grainscope.video.reader import Frame, Video

Answer = TypeVar("Answer")

SHOWN_SIDE, STRIP_SIDE, STRIP_FRAMES = 1920, 160, 10
SIDE_WIDTH = 340


class _Reel(NamedTuple):
    """The frames that are stepped through."""

    track: int = 1
    hidden: bool = False


class _Opened(NamedTuple):
    rows: Rows
    tags: Rows
    frames: int
    reels: dict[str, _Reel]


class _Reader:
    """One exhibit's video, kept open between a worker's jobs so that a step forward decodes one frame."""

    def __init__(self, case: Case, exhibit: int, reel: _Reel) -> None:
        self._opening = partial(opened_video, case, exhibit, *reel)
        self._lock, self._open = threading.Lock(), ExitStack()
        self._video: Video | None = None

    def job(self, work: Callable[["Video", Progress], Answer]) -> Callable[[Progress], Answer]:
        def run(progress: Progress) -> Answer:
            with self._lock:
                progress(0)
                self._video = self._video or self._open.enter_context(self._opening())
                return work(self._video, progress)

        return run

    def close(self) -> None:
        """Cancel the worker first: this waits for the frame that is being decoded."""
        with self._lock:
            self._open.close()


class VideoPanel(QWidget):
    """While it is visible, it follows the exhibit in hand."""

    def __init__(self, session: Session, exhibits: Exhibits, batch: Batch, notebook: Notebook) -> None:
        super().__init__()
        self._session, self._batch = session, batch
        self._exhibit: int | None = None
        self._reel, self._opened = _Reel(), _Opened((), (), 0, {})
        self._readers: list[_Reader] = []
        self._stepper, self._stripper, self._taker = Worker(self), Worker(self), Worker(self)
        self._measurer = Worker(self, patient=True)
        self._taken: dict[int, int] = {}
        self._place: Place | None = None
        """The one whose two sides are shown."""
        self.shown: Frame | None = None
        self.picture, self.strip, self.chart = Screen(), FrameStrip(), TimelineChart()
        self.side = VideoSide(session, exhibits, notebook)
        self.slider, self.number, self.reels = QSlider(Qt.Orientation.Horizontal), QSpinBox(), QComboBox()
        self.slider.setAccessibleName("Position in the video")
        self.number.setAccessibleName("Frame number")
        self.number.setKeyboardTracking(False)
        self.number.setMinimumWidth(80)
        self.reels.setAccessibleName("Track")
        self.reels.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.time, self.remark = Label(role="muted"), ElidedLabel(role="warning")
        self.take = button("Make exhibit", self._take, "image-plus", primary=True)
        self.take.setToolTip("Keep this frame in the case without loss, with its number and time, and test it")
        self.progress, self.waiting = QProgressBar(textVisible=False, maximum=1000), ElidedLabel(role="muted")
        self.progress.setAccessibleName("Measuring the timeline")
        self.measure, self.cancel = button("Measure", self._measure), button("Cancel", self._measurer.cancel)
        self._measuring = frame(row(self.waiting, self.progress, self.measure, self.cancel))
        back = icon_button("chevron-left", "Previous frame (,)", lambda: self.number.stepBy(-1))
        forward = icon_button("chevron-right", "Next frame (.)", lambda: self.number.stepBy(1))
        stepping = Label("Frame"), back, self.number, forward, self.time, self.remark
        self._controls = frame(row(*stepping, None, self.reels, self.take, gap=6))
        (strip := row(self.strip)).setContentsMargins(LEFT, 0, 0, 0)
        below = column(strip, self.slider, self._measuring, self.chart, self._controls, margin=GAP, gap=4)
        self.side.setFixedWidth(SIDE_WIDTH)
        self.setLayout(row(column(self.picture, below, gap=0), self.side, gap=0))
        for picked in (self.slider.valueChanged, self.strip.picked, self.chart.picked):
            picked.connect(self.number.setValue)
        self.number.valueChanged.connect(self._step)
        self.chart.place_picked.connect(self.go_to_place)
        self.side.picked.connect(self.go_to_place)
        self.reels.textActivated.connect(lambda name: self._open(self._exhibit, self._opened.reels[name]))
        for key, step in ((",", back), (".", forward)):
            QShortcut(key, self).activated.connect(step.click)
        self._taker.failed.connect(session.problem)
        self._taker.busy_changed.connect(self._offer)
        self._measurer.failed.connect(session.problem)
        self._measurer.progressed.connect(lambda share: self.progress.setValue(round(1000 * share)))
        self._measurer.busy_changed.connect(self._show_waiting)
        session.exhibit_changed.connect(self._follow)
        session.written.connect(self._hear)
        session.closing.connect(lambda: self._open(None))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._open(None)

    def go_to_place(self, place: Place) -> None:
        """Show the frames on both sides of it."""
        self._open(self._exhibit, _Reel(place.track))
        self._place = place
        self.side.offer(place)
        if self._opened.frames:
            with QSignalBlocker(self.number):
                self.number.setValue(place.after)
            self._go()

    def _follow(self) -> None:
        if (exhibit := self._session.exhibit if self.isVisible() else None) != self._exhibit:
            self._open(exhibit)

    def _open(self, exhibit: int | None, reel: _Reel = _Reel()) -> None:  # noqa: B008  A tuple cannot change.
        if (exhibit, reel) == (self._exhibit, self._reel):
            return
        for worker in (self._stepper, self._stripper, self._measurer):
            worker.cancel()
        for reader in self._readers:
            reader.close()
        self._exhibit, self._reel, self._readers, self.shown, self._place = exhibit, reel, [], None, None
        self._opened, self.chart.timeline = _Opened((), (), 0, self._opened.reels), None
        self.side.follow(exhibit)
        self._set_length(0)
        self.strip.show_frames([])
        self.time.clear()
        self.remark.clear()
        self.picture.say("Reading the video…")
        if exhibit is not None:
            case = self._session.case
            self._readers = [_Reader(case, exhibit, reel), _Reader(case, exhibit, reel)]
            self._taken = frames_taken(case, exhibit, *reel)
            self._stepper.request(self._readers[0].job(_read), self._begin, self.picture.say)
            self._show_records()
        self._show_waiting()
        self._offer()

    def _begin(self, opened: _Opened) -> None:
        self._opened = opened
        self.reels.clear()
        self.reels.addItems(list(opened.reels))
        self.reels.setCurrentIndex(list(opened.reels.values()).index(self._reel))
        self._set_length(opened.frames)
        self._show_records()
        self._go()
        strip = self._readers[1].job(lambda video, progress: video.strip(STRIP_FRAMES, STRIP_SIDE, progress))
        self._stripper.request(strip, self.strip.show_frames)
        self._measure()

    def _set_length(self, count: int) -> None:
        for control in (self.slider, self.number):
            with QSignalBlocker(control):
                control.setRange(1, max(1, count))
                control.setValue(self._place.after if self._place else 1)
        self.slider.setPageStep(max(1, count // 20))
        self.slider.setEnabled(count > 0)
        self._controls.setEnabled(count > 0)
        self.reels.setVisible(len(self._opened.reels) > 1 and count > 0)

    def _examined(self) -> Examined | None:
        if self._exhibit is None or self._reel.hidden:
            return None
        return examined(self._session.case, self._exhibit, self._reel.track)

    def _measure(self) -> None:
        """Load the timeline, after measuring it if the case has none."""
        case, exhibit, track = self._session.case, self._exhibit, self._reel.track

        def job(progress: Progress) -> tuple[Examined, Timeline | None]:
            found = examine(case, exhibit or 0, track, progress)
            return found, found.timeline(case) if found.findings else None

        def done(answer: tuple[Examined, Timeline | None]) -> None:
            if answer[0].findings and answer[1]:
                self.chart.show_timeline(answer[1], answer[0].findings)
            self._show_waiting()

        if self._examined() or (self._session.writable and not self._reel.hidden):
            self.progress.reset()
            self._measurer.request(job, done)
        self._show_waiting()

    def _show_waiting(self) -> None:
        charted, busy, found = self.chart.timeline is not None, self._measurer.busy, self._examined()
        self.chart.setVisible(charted)
        self.slider.setVisible(not charted)
        self._measuring.setVisible(not charted and not self._reel.hidden and self._opened.frames > 0)
        self.waiting.setText("Measuring the timeline…" if busy else found.problem if found else "No timeline yet.")
        self.progress.setVisible(busy)
        self.cancel.setVisible(busy)
        self.measure.setVisible(not busy and not found and self._exhibit is not None and self._session.writable)

    def _hear(self, change: Change) -> None:
        if self._exhibit is not None and change.exhibit == self._exhibit and change.kind in (TIMELINE, LINK, JUDGEMENT):
            self._show_records()
            if change.kind == TIMELINE and self.chart.timeline is None and self._examined():
                self._measure()

    def _show_records(self) -> None:
        assert self._exhibit is not None
        case, found = self._session.case, self._examined()
        own = places(case, self._exhibit)
        self.side.show_places(own)
        self.chart.show_places([each for each in own if each.track == self._reel.track])
        description = case.exhibits.description(self._exhibit)
        self.side.show_facts(description, self._opened.rows, found.rows() if found else (), self._opened.tags)

    def _step(self) -> None:
        self._place = None
        self._go()

    def _go(self) -> None:
        """While the slider is dragged, each frame that is begun is also shown."""
        wanted = self._wanted()
        with QSignalBlocker(self.slider):
            self.slider.setValue(wanted[-1])
        self.strip.mark(wanted[-1])
        self.chart.mark(wanted[-1])
        if self._readers and not self._stepper.busy:
            job = self._readers[0].job(
                lambda video, progress: [video.frame(each, SHOWN_SIDE, progress) for each in wanted]
            )
            self._stepper.request(job, partial(self._arrive, wanted), partial(self._arrive, wanted))
        self._offer()

    def _wanted(self) -> tuple[int, ...]:
        return (self._place.before, self._place.after) if self._place else (self.number.value(),)

    def _arrive(self, wanted: tuple[int, ...], answer: "list[Frame] | str") -> None:
        self.shown = None if isinstance(answer, str) else answer[-1]
        if isinstance(answer, str):
            self.picture.say(answer)
        else:
            self.picture.show_frames(answer)
        timed = f", at {self.shown.clock}" if self.shown and not self._reel.hidden else ""
        self.time.setText(f"of {self.number.maximum():,}{timed}")
        self.remark.setText("Damaged: parts may be filled in" if self.shown and self.shown.damaged else "")
        if wanted != self._wanted():
            self._go()
        self._offer()

    def _offer(self) -> None:
        made = self._taken.get(self.number.value()) if self._exhibit is not None else None
        text = f"Open {self._session.case.exhibits.get(made).label}" if made else "Make exhibit"
        self.take.setText(f" {text}")
        self.take.setAccessibleName(text)
        on_screen = self.shown is not None and self.shown.number == self.number.value()
        self.take.setEnabled(bool(made) or (on_screen and self._session.writable and not self._taker.busy))

    def _take(self) -> None:
        case, video, reel, number = self._session.case, self._exhibit, self._reel, self.number.value()
        assert video is not None

        def done(exhibit: Exhibit) -> None:
            self._batch.analyse([exhibit.id])
            if (video, reel) == (self._exhibit, self._reel):
                self._taken[number] = exhibit.id
                self._offer()

        if number in self._taken:
            self._session.choose(self._taken[number])
        else:
            self._taker.enqueue(partial(add_frame, case, video, number, track=reel.track, hidden=reel.hidden), done)


def _read(video: "Video", progress: Progress) -> _Opened:
    from grainscope.video.container import read_container
    from grainscope.video.edits import hidden_frames
    from grainscope.video.metadata import VideoMetadata

    rows, tracks, place = video.rows(progress), video.describe(1)[0].tracks, video.file.tell()
    container, reels = read_container(video.file), {}
    for track in range(1, len(tracks) + 1):
        reels[f"Track {track}" if tracks[1:] else "Frames shown"] = _Reel(track)
        if hidden := hidden_frames(container.boxes, track)[0].frames:
            reels[f"{hidden:,} hidden" + f" in track {track}" * (len(tracks) > 1)] = _Reel(track, True)
    tags = VideoMetadata(container).blocks.texts
    video.file.seek(place)
    return _Opened(rows, tags, video.count(), reels)
