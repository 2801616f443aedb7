"""A video in place of the photo: its frames one at a time, a strip of them, and its metadata."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QFormLayout, QSlider, QSpinBox, QWidget

from grainscope.case import Case, Exhibit
from grainscope.case.exhibits.carried_pictures import add_frame, frames_taken, opened_video
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine.video_parts import FrameStrip, Screen
from grainscope_app.window.widgets.parts import (
    GAP,
    MARGIN,
    ElidedLabel,
    Label,
    button,
    column,
    frame,
    icon_button,
    row,
    scrolling,
)

if TYPE_CHECKING:
    from grainscope.video.reader import Frame, Video

Answer = TypeVar("Answer")

SHOWN_SIDE, STRIP_SIDE, STRIP_FRAMES = 2560, 200, 10
SIDE_WIDTH, MOST_TAGS = 320, 100


class _Reader:
    """One exhibit's video, kept open between a worker's jobs so that a step forward decodes one frame."""

    def __init__(self, case: Case, exhibit: int) -> None:
        self._case, self._exhibit = case, exhibit
        self._lock, self._open = threading.Lock(), ExitStack()
        self._video: Video | None = None

    def job(self, work: Callable[["Video", Progress], Answer]) -> Callable[[Progress], Answer]:
        def run(progress: Progress) -> Answer:
            with self._lock:
                progress(0)
                self._video = self._video or self._open.enter_context(opened_video(self._case, self._exhibit))
                return work(self._video, progress)

        return run

    def close(self) -> None:
        """Cancel the worker first: this waits for the frame that is being decoded."""
        with self._lock:
            self._open.close()


class VideoPanel(QWidget):
    """While it is visible, it follows the exhibit in hand."""

    def __init__(self, session: Session, batch: Batch) -> None:
        super().__init__()
        self._session, self._batch = session, batch
        self._exhibit: int | None = None
        self._readers: list[_Reader] = []
        self._stepper, self._stripper, self._taker = Worker(self), Worker(self), Worker(self)
        self._taken: dict[int, int] = {}
        self.shown: Frame | None = None
        self.picture, self.strip = Screen(), FrameStrip()
        self.slider, self.number = QSlider(Qt.Orientation.Horizontal), QSpinBox()
        self.slider.setAccessibleName("Position in the video")
        self.number.setAccessibleName("Frame number")
        self.number.setKeyboardTracking(False)
        self.number.setMinimumWidth(80)
        self.time, self.remark = Label(role="muted"), ElidedLabel(role="warning")
        self.take = button("Make exhibit", self._take, "image-plus", primary=True)
        self.take.setToolTip("Keep this frame in the case without loss, with its number and time, and test it")
        self.facts = QFormLayout(horizontalSpacing=MARGIN)
        back = icon_button("chevron-left", "Previous frame (,)", lambda: self.number.stepBy(-1))
        forward = icon_button("chevron-right", "Next frame (.)", lambda: self.number.stepBy(1))
        self._controls = frame(
            row(Label("Frame"), back, self.number, forward, self.time, self.remark, None, self.take, gap=6)
        )
        below = column(self.strip, self.slider, self._controls, margin=GAP, gap=6)
        caution = "No test reads a video as a whole, and no error rate is claimed for its frames."
        side = scrolling(
            frame(
                column(Label("Video", "heading"), Label(caution, "muted", wrap=True), self.facts, None, margin=MARGIN)
            )
        )
        side.setFixedWidth(SIDE_WIDTH)
        self.setLayout(row(column(self.picture, below, gap=0), side, gap=0))
        self.slider.valueChanged.connect(self.number.setValue)
        self.strip.picked.connect(self.number.setValue)
        self.number.valueChanged.connect(self._go)
        for key, step in ((",", back), (".", forward)):
            QShortcut(key, self).activated.connect(step.click)
        self._taker.failed.connect(session.problem)
        self._taker.busy_changed.connect(self._offer)
        session.exhibit_changed.connect(self._follow)
        session.closing.connect(lambda: self._open(None))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._open(None)

    def _follow(self) -> None:
        self._open(self._session.exhibit if self.isVisible() else None)

    def _open(self, exhibit: int | None) -> None:
        if exhibit == self._exhibit:
            return
        self._stepper.cancel()
        self._stripper.cancel()
        for reader in self._readers:
            reader.close()
        self._exhibit, self._readers, self.shown = exhibit, [], None
        self._list([], ())
        self._set_length(0)
        self.strip.show_frames([])
        self.time.clear()
        self.remark.clear()
        self.picture.say("Reading the video…")
        if exhibit is not None:
            case = self._session.case
            self._readers = [_Reader(case, exhibit), _Reader(case, exhibit)]
            self._taken = frames_taken(case, exhibit)
            opening = self._readers[0].job(lambda video, progress: (video.rows(progress), video.count()))
            self._stepper.request(opening, self._begin, self.picture.say)
        self._offer()

    def _begin(self, answer: tuple[list[tuple[str, str]], int]) -> None:
        rows, count = answer
        self._list(rows, ())
        self._set_length(count)
        self._go()
        strip = self._readers[1].job(lambda video, progress: video.strip(STRIP_FRAMES, STRIP_SIDE, progress))
        self._stripper.request(strip, self.strip.show_frames)

    def _set_length(self, count: int) -> None:
        for control in (self.slider, self.number):
            control.blockSignals(True)
            control.setRange(1, max(1, count))
            control.setValue(1)
            control.blockSignals(False)
        self.slider.setPageStep(max(1, count // 20))
        self.slider.setEnabled(count > 0)
        self._controls.setEnabled(count > 0)

    def _list(self, rows: Sequence[tuple[str, str]], tags: Sequence[tuple[str, str]]) -> None:
        while self.facts.rowCount():
            self.facts.removeRow(0)
        for name, value in rows:
            self.facts.addRow(Label(name, "muted"), Label(value, wrap=True, selectable=True))
        if tags:
            self.facts.addRow(Label("\nMetadata, as recorded", "section"))
        for name, value in tags[:MOST_TAGS]:
            self.facts.addRow(frame(column(ElidedLabel(name, "small"), ElidedLabel(value[:1000]), gap=0)))

    def _go(self) -> None:
        """While the slider is dragged, each frame that is begun is also shown."""
        number = self.number.value()
        self.slider.setValue(number)
        self.strip.mark(number)
        if self._readers and not self._stepper.busy:
            job = self._readers[0].job(lambda video, progress: video.frame(number, SHOWN_SIDE, progress))
            self._stepper.request(job, lambda frame: self._arrive(number, frame), lambda why: self._arrive(number, why))
        self._offer()

    def _arrive(self, number: int, answer: "Frame | str") -> None:
        self.shown = None if isinstance(answer, str) else answer
        if isinstance(answer, str):
            self.picture.say(answer)
        else:
            self.picture.show_pixels(answer.pixels)
        self.time.setText(f"of {self.number.maximum():,}" + (f", at {self.shown.clock}" if self.shown else ""))
        self.remark.setText("Damaged: parts are filled in" if self.shown and self.shown.damaged else "")
        if number != self.number.value():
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
        case, video, number = self._session.case, self._exhibit, self.number.value()
        assert video is not None

        def done(exhibit: Exhibit) -> None:
            self._batch.analyse([exhibit.id])
            if video == self._exhibit:
                self._taken[number] = exhibit.id
                self._offer()

        if number in self._taken:
            self._session.choose(self._taken[number])
        else:
            self._taker.enqueue(lambda progress: add_frame(case, video, number, progress), done)
