"""Reads the rows of the open case, and reads each again when it changes, a page at a time off the GUI thread."""

from functools import partial
from itertools import islice

from PySide6.QtCore import QObject, QTimer, Signal

from grainscope.case import Case, Change
from grainscope.case.storage.kinds import kind_named
from grainscope.case.triage import listed_exhibits, triage_rows
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.triage.catalogue import Entry

FIRST_PAGE = 100  # Rows that are read at once on opening, so that the window never shows a case as empty.
PAGE = 500  # Rows that the GUI thread takes in within some 10 ms.
GATHERING = 30  # Milliseconds in which changes that come together are collected.


class Feed(QObject):
    read = Signal(object)
    """A list of `Entry`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._stale: dict[int, None] = {}
        self._changed: set[int] = set()
        """Those of the stale ones whose change may alter the answers of others."""
        self._worker = Worker(self)
        self._complained = False
        self._worker.failed.connect(self._complain)
        self._worker.busy_changed.connect(self._read_page)
        self._soon = QTimer(self, singleShot=True, interval=GATHERING)
        self._soon.timeout.connect(self._read_page)
        session.written.connect(self._note)
        session.closing.connect(self._stale.clear)

    @property
    def busy(self) -> bool:
        return bool(self._stale) or self._worker.busy

    def begin(self) -> list[Entry]:
        """The first rows of a case that has just been opened. The rest follow through `read`."""
        self._worker.cancel()
        self._stale.clear()
        self._complained = False
        if self._session.opened is None:
            return []
        exhibits = listed_exhibits(self._session.case)
        self._want(exhibits[FIRST_PAGE:])
        return _entries(self._session.case, exhibits[:FIRST_PAGE])

    def read_all(self) -> None:
        if (case := self._session.opened) is not None:
            self._worker.enqueue(lambda _: listed_exhibits(case), self._want)

    def _complain(self, message: str) -> None:
        if not self._complained:
            self._complained = True
            self._session.problem.emit(f"Some exhibits cannot be listed. {message}")

    def _note(self, change: Change) -> None:
        if change.exhibit is not None:
            self._changed.add(change.exhibit)
            self._want([change.exhibit])
        elif kind_named(change.kind).about_all:
            self.read_all()

    def _want(self, exhibits: list[int]) -> None:
        self._stale.update(dict.fromkeys(exhibits))
        if not self._soon.isActive():
            self._soon.start()

    def _read_page(self) -> None:
        if self._stale and not self._worker.busy:
            case, page = self._session.case, list(islice(self._stale, PAGE))
            for exhibit in page:
                del self._stale[exhibit]
            changed = self._changed.intersection(page)
            self._changed -= changed
            self._worker.enqueue(lambda _: _entries(case, page), partial(self._hand_on, changed))

    def _hand_on(self, changed: set[int], entries: list[Entry]) -> None:
        self.read.emit(entries)
        answers = (own for entry in entries if entry.row.id in changed for own in entry.row.answers.values())
        if others := {other for own in answers for point in own.points for other in point.others}:
            self._want(sorted(others - {entry.row.id for entry in entries}))


def _entries(case: Case, exhibits: list[int]) -> list[Entry]:
    return [Entry.of(row) for row in triage_rows(case, exhibits)]
