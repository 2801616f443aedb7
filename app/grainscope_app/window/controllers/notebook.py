"""The examiner's own entries. Each is saved at once, and can be undone; the case keeps every revision."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from grainscope.case import Judgement, Note, Review, Run
from grainscope.errors import GrainscopeError
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.waiting import TaskRunner

FEW = 4  # Exhibits whose review is written without a worker: each write waits for the disk.

Reviews = dict[int, tuple[Review, tuple[str, ...]]]


def split_tags(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


class _Step(QUndoCommand):
    """Something that has just been done."""

    def __init__(self, text: str, back: Callable[[], object], again: Callable[[], object]) -> None:
        super().__init__(text)
        self._back, self._again = back, again
        self._undone = False

    def undo(self) -> None:
        self._undone = True
        self._back()

    def redo(self) -> None:
        if self._undone:
            self._again()


class Notebook(QObject):
    added = Signal(object)
    """A new `Note`."""
    flushing = Signal()
    """Whoever holds text that is not yet saved must save it now."""

    def __init__(self, session: Session, tasks: TaskRunner) -> None:
        super().__init__(session)
        self._session = session
        self._tasks = tasks
        self.history = QUndoStack(self)
        self.refused: dict[str, Note] = {}
        """Notes that could not be written, as on a full disk, by key."""
        self.savers: list[Callable[[], bool]] = []
        """Each saves other text of the examiner's, and says whether it could."""
        session.closing.connect(self.flushing)
        session.case_changed.connect(self._forget)

    def flush(self) -> bool:
        """Save all that is typed, and all that the case refused earlier. Returns whether nothing is left."""
        refused = list(self.refused.values())
        self.flushing.emit()
        for note in refused:
            if self.refused.get(note.key) is note:
                self.revise(note)
        saved = [save() for save in self.savers]
        return all(saved) and not self.refused

    def undo(self) -> None:
        self.flush()
        self.history.undo()

    def work_as(self, name: str) -> None:
        """What was typed is saved under the name of who typed it, and nobody can undo another's work."""
        if self.flush() and self.attempt(lambda: self._session.case.people.work_as(name)):
            self.history.clear()

    def do(self, exhibit: int, text: str, write: Callable[[], object], back: Callable[[], object]) -> None:
        """Make a change that can be undone. A refusal is raised."""
        write()
        self.history.push(_Step(text, self._on(exhibit, back), self._on(exhibit, write)))

    def add(self, note: Note) -> None:
        try:
            saved = self._session.case.notes.save(note)
        except GrainscopeError as error:
            self._session.problem.emit(str(error))
            return
        self._remember(f"add {note.kind.words.lower()}", replace(saved, removed=True), saved)
        self.added.emit(saved)

    def revise(self, note: Note) -> None:
        before = self._session.case.notes.get(note.key)
        self.refused.pop(note.key, None)
        if self.attempt(lambda: self._session.case.notes.save(note)):
            self._remember(f"{'remove' if note.removed else 'edit'} {note.kind.words.lower()}", before, note)
        elif not note.removed:
            self.refused[note.key] = note

    def judge(self, run: Run, label: str, status: Judgement, reason: str = "") -> None:
        notes = self._session.case.notes
        before = notes.verdicts(run.id).get(label)
        earlier = (before.status, before.reason) if before else (Judgement.OPEN, "")
        write, back = partial(notes.judge, run.id, label, status, reason), partial(notes.judge, run.id, label, *earlier)
        self.attempt(lambda: self.do(run.exhibit, f"judge region {label}", write, back))

    def review(
        self,
        exhibits: Sequence[int],
        status: Review | None = None,
        retag: Callable[[tuple[str, ...]], tuple[str, ...]] = lambda tags: tags,
    ) -> None:
        before = {exhibit: self._session.case.exhibits.review(exhibit) for exhibit in exhibits}
        after = {exhibit: (status or was, retag(tags)) for exhibit, (was, tags) in before.items()}
        if after != before:
            self._write_reviews(after)
            text = f"mark as {status.words}" if status else "change tags"
            self.history.push(_Step(text, lambda: self._write_reviews(before), lambda: self._write_reviews(after)))

    def _forget(self) -> None:
        self.refused.clear()
        self.history.clear()

    def _write_reviews(self, reviews: Reviews) -> None:
        exhibits = self._session.case.exhibits

        def write(progress: Progress) -> None:
            for index, (exhibit, review) in enumerate(reviews.items()):
                progress(index / len(reviews))
                exhibits.set_review(exhibit, *review)

        if len(reviews) > FEW:
            self._tasks.run("Saving the review…", write)
        else:
            self.attempt(lambda: write(lambda _: None))

    def _remember(self, text: str, before: Note, after: Note) -> None:
        save = self._session.case.notes.save
        back, again = self._on(after.exhibit, lambda: save(before)), self._on(after.exhibit, lambda: save(after))
        self.history.push(_Step(text, back, again))

    def _on(self, exhibit: int, write: Callable[[], object]) -> Callable[[], None]:
        """An undo must not change what is out of sight, so it goes to its exhibit."""

        def step() -> None:
            self.attempt(write)
            self._session.choose(exhibit)

        return step

    def attempt(self, write: Callable[[], object]) -> bool:
        """Write to the case, and say why if that is refused."""
        try:
            write()
        except GrainscopeError as error:
            self._session.problem.emit(str(error))
            return False
        return True
