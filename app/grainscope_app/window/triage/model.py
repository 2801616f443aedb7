"""The exhibits of the open case, filtered and sorted.

The cells live in Qt's own item model. One written in Python would be called a thousand times for each repaint, and
each call would wait its turn behind the threads that analyse.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import (
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRegularExpression,
    QSignalBlocker,
    QSortFilterProxyModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QIcon, QStandardItem, QStandardItemModel

from grainscope.case import Change, Review, TriageRow
from grainscope.model.outcome import Outcome
from grainscope.runtime.text import counted, visible
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.triage.columns import COLUMNS, EXHIBIT, OUTCOME, REVIEW
from grainscope_app.window.triage.thumbnails import Thumbnails, blank_thumbnail
from grainscope_app.window.widgets.icons import outcome_icon, review_icon

_ORDER, _SEARCHED = Qt.ItemDataRole.UserRole + 1, Qt.ItemDataRole.UserRole + 2
_SHOWN_CHANGES = {"exhibit", "description", "run", "review", "note"}
_MARK = "\x1f"  # Sets the outcome and review apart in the searched text. `visible` lets none through from a name.
_LAST = "\uffff"  # Empty cells sort after all text.
UPDATE_BUDGET = 0.015  # Seconds of bringing rows up to date before the window answers the examiner again.


class Exhibits(QObject):
    changed = Signal()
    """Rows were added, brought up to date or filtered."""
    filter_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.rows: dict[int, TriageRow] = {}
        self.counts: Counter[Outcome] = Counter()
        self.words = ""
        self.outcome: Outcome | None = None
        self.review: Review | None = None
        self.updating = False
        self._vacated = 0  # Where the exhibit in hand was listed, before a change filtered it out.
        self._ids: list[int] = []
        self._places: dict[int, int] = {}
        self._stale: dict[int, None] = {}
        self.all = QStandardItemModel(0, len(COLUMNS), self)
        self.all.setHorizontalHeaderLabels([column.title for column in COLUMNS])
        self.shown = QSortFilterProxyModel(self, sortRole=_ORDER, filterRole=_SEARCHED)
        self.shown.setSourceModel(self.all)
        self.thumbnails = Thumbnails(self)
        self.thumbnails.loaded.connect(self._show_thumbnail)
        self._updater = QTimer(self, singleShot=True, interval=30)
        self._updater.timeout.connect(self._update)
        session.case_changed.connect(self._load)
        session.written.connect(self._note_change)

    @property
    def tally(self) -> str:
        listed, whole = self.shown.rowCount(), counted(len(self.rows), "exhibit")
        kinds = " and ".join(each.words for each in (self.outcome, self.review) if each)
        return whole if listed == len(self.rows) else f"{listed:,} of {whole}{f': {kinds}' if kinds else ''}"

    def at(self, index: QModelIndex | QPersistentModelIndex) -> TriageRow:
        """The exhibit in a row of `shown`."""
        return self.rows[self._ids[self.shown.mapToSource(index).row()]]

    def index_of(self, exhibit: int | None) -> QModelIndex:
        """Where an exhibit is in `shown`; not valid if it is filtered out."""
        return self.shown.mapFromSource(self.all.index(self._places.get(exhibit or 0, -1), EXHIBIT))

    def listed(self) -> list[TriageRow]:
        return [self.at(self.shown.index(place, EXHIBIT)) for place in range(self.shown.rowCount())]

    def narrow(self, words: str, outcome: Outcome | None, review: Review | None) -> None:
        """Show the exhibits that have all of these words in any column, and this outcome and review."""
        self.words, self.outcome, self.review, self._vacated = words, outcome, review, 0
        terms = [*visible(words).split(), *(f"{_MARK}{each.name}{_MARK}" for each in (outcome, review) if each)]
        pattern = "^" + "".join(f"(?=.*{QRegularExpression.escape(term)})" for term in terms)
        options = QRegularExpression.PatternOption
        with self._in_one_step():
            self.shown.setFilterRegularExpression(QRegularExpression(pattern, options.CaseInsensitiveOption))
        self.filter_changed.emit()
        self.changed.emit()

    def step(self, by: int) -> None:
        """Choose the exhibit that is listed after or before the one in hand."""
        here = self.index_of(self._session.exhibit)
        place = here.row() + by if here.isValid() else self._vacated - (by < 0)
        if (there := self.shown.index(place, EXHIBIT)).isValid():
            self._session.choose(self.at(there).id)

    @contextmanager
    def _in_one_step(self) -> Iterator[None]:
        """Told row by row, a view takes seconds over thousands of them."""
        self.shown.beginResetModel()
        with QSignalBlocker(self.shown):
            yield
        self.shown.endResetModel()

    def _load(self) -> None:
        self.thumbnails.forget()
        with self._in_one_step(), QSignalBlocker(self.all):
            self.all.setRowCount(0)
            self.rows, self.counts, self._ids, self._places, self._stale = {}, Counter(), [], {}, {}
            for row in self._session.opened.triage() if self._session.opened else ():
                self._put(row)
        self.narrow("", None, None)
        self.step(0)

    def _note_change(self, change: Change) -> None:
        if change.exhibit is not None and change.kind in _SHOWN_CHANGES:
            self._stale[change.exhibit] = None
            if not self._updater.isActive():
                self._updater.start()

    def _update(self) -> None:
        deadline = time.perf_counter() + UPDATE_BUDGET
        if (here := self.index_of(self._session.exhibit)).isValid():
            self._vacated = here.row()
        self.updating = True
        while self._stale and time.perf_counter() < deadline:
            exhibit = next(iter(self._stale))
            del self._stale[exhibit]
            if exhibit in self.rows or not self._session.case.exhibits.get(exhibit).reference:
                self._put(*self._session.case.triage(exhibit))
        self.updating = False
        if self._stale:
            self._updater.start()
        if self._session.exhibit is None:
            self.step(0)
        self.changed.emit()

    def _put(self, row: TriageRow) -> None:
        before = self.rows.get(row.id)
        self.rows[row.id] = row
        self.counts[row.outcome] += 1
        if before is None:
            self._places[row.id] = len(self._ids)
            self._ids.append(row.id)
            items = [QStandardItem() for _ in COLUMNS]
            items[EXHIBIT].setIcon(blank_thumbnail())
            _fill(items, row)
            self.all.appendRow(items)
        else:
            self.counts[before.outcome] -= 1
            _fill([self.all.item(self._places[row.id], column) for column in range(len(COLUMNS))], row)

    def _show_thumbnail(self, exhibit: int, thumbnail: QIcon) -> None:
        self.all.item(self._places[exhibit], EXHIBIT).setIcon(thumbnail)


def _fill(items: list[QStandardItem], row: TriageRow) -> None:
    texts = [visible(column.text(row)) for column in COLUMNS]
    for item, column, text in zip(items, COLUMNS, texts, strict=True):
        item.setText(text)
        item.setData(float(column.order(row)) if column.order else _natural(text), _ORDER)
    items[OUTCOME].setIcon(outcome_icon(row.outcome))
    items[REVIEW].setData(review_icon(row.review), Qt.ItemDataRole.DecorationRole)
    marks = f"{_MARK}{row.outcome.name}{_MARK}{row.review.name}{_MARK}"
    items[EXHIBIT].setData(" ".join([*texts, row.format, row.sha256, marks]), _SEARCHED)


def _natural(text: str) -> str:
    """A key by which IMG_9 comes before IMG_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text.casefold()) if text else _LAST
