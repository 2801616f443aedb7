"""The exhibits of the open case: which are listed, in what order, and which of them are selected."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QStandardItemModel

from grainscope.case import TriageRow
from grainscope.model.outcome import Outcome
from grainscope.runtime.text import counted
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.triage.catalogue import Catalogue, Entry, Filter
from grainscope_app.window.triage.columns import COLUMNS, RARITY
from grainscope_app.window.triage.facets import GROUP, Choice, Facet
from grainscope_app.window.triage.feed import Feed
from grainscope_app.window.triage.thumbnails import Thumbnails
from grainscope_app.window.widgets.table import Index

RELIST_INTERVAL = 400  # Milliseconds between listings while rows keep coming in.
SHORT_LIST = 500
_Flag = QItemSelectionModel.SelectionFlag


class _Grid(QStandardItemModel):
    """As many empty cells as are listed, for the views to lay out. Their delegates paint from the rows themselves.

    A model written in Python would be called thousands of times for each layout, and one filled with items would take
    seconds to sort.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(0, len(COLUMNS), parent)
        self.setHorizontalHeaderLabels([column.title for column in COLUMNS])
        for number, column in enumerate(COLUMNS):
            self.horizontalHeaderItem(number).setToolTip(column.meaning)
        self.rows: list[TriageRow] = []

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """The table asks for this at a click on a heading. `Exhibits` does the sorting."""

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        spoken = role == Qt.ItemDataRole.AccessibleTextRole and 0 <= index.row() < len(self.rows)
        return COLUMNS[index.column()].text(self.rows[index.row()]) if spoken else None


class Exhibits(QObject):
    changed = Signal()
    """Rows were added, brought up to date, filtered or sorted."""
    refiltered = Signal()
    """The examiner chose other filters or another order."""
    current_moved = Signal()
    """The current row is to be brought into sight."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.rows: dict[int, TriageRow] = {}
        self.counts: Counter[Outcome] = Counter()
        self.catalogue, self.filter = Catalogue(), Filter()
        self.sort_column, self.descending, self.stacked = RARITY, False, False
        self.grid = _Grid(self)
        self.selection = QItemSelectionModel(self.grid, self)
        self.thumbnails = Thumbnails(self)
        self._places: dict[int, int] = {}
        self._vacated = 0  # Where the exhibit in hand was listed, before a change filtered it out.
        self._relisting = False
        self._feed = Feed(session)
        self._feed.read.connect(self._take)
        self._relister = QTimer(self, singleShot=True)
        self._relister.timeout.connect(self._relist)
        self.selection.selectionChanged.connect(self._tell_session)
        session.case_changed.connect(self._load)
        session.exhibit_changed.connect(self._follow_session)

    @property
    def busy(self) -> bool:
        """Whether the list is still behind the case."""
        return self._feed.busy or self._relister.isActive()

    @property
    def filtered(self) -> bool:
        """Whether `clear` would change anything."""
        return bool(self.filter.words or self.filter.choices or self.filter.period or self.filter.area)

    @property
    def stacks(self) -> bool:
        """Whether versions are stacked. Those of one picture, once asked for, are not."""
        return self.stacked and all(facet is not GROUP for facet, _ in self.filter.choices)

    @property
    def tally(self) -> str:
        passing, whole = self.catalogue.passing, counted(len(self.rows), "exhibit")
        stacks = f", stacked in {len(self.grid.rows):,} rows" if len(self.grid.rows) < passing else ""
        return (whole if passing == len(self.rows) else f"{passing:,} of {whole}") + stacks

    def at(self, index: Index) -> TriageRow:
        return self.grid.rows[index.row()]

    def listed(self) -> list[TriageRow]:
        return list(self.grid.rows)

    def selected(self) -> list[int]:
        selection, rows = self.selection.selection(), self.grid.rows
        spans = map(selection.at, range(selection.size()))
        return list(dict.fromkeys(row.id for span in spans for row in rows[span.top() : span.bottom() + 1]))

    def select(self, exhibits: Iterable[int]) -> None:
        """Select those of them that are listed."""
        spans: list[list[int]] = []
        for place in sorted(self._places[exhibit] for exhibit in exhibits if exhibit in self._places):
            if spans and spans[-1][1] == place - 1:
                spans[-1][1] = place
            else:
                spans.append([place, place])
        selection = QItemSelection()
        for top, bottom in spans:
            selection.select(self.grid.index(top, 0), self.grid.index(bottom, len(COLUMNS) - 1))
        self.selection.select(selection, _Flag.ClearAndSelect)

    def narrow(self, **changes: Any) -> None:
        """Change some of the `Filter`'s fields."""
        self.filter = replace(self.filter, **changes)
        self._show()

    def toggle(self, choice: Choice) -> None:
        others = tuple(each for each in self.filter.choices if each != choice)
        self.narrow(choices=others if choice in self.filter.choices else (*others, choice))

    def only(self, facet: Facet, *values: str) -> None:
        """Choose these values of a facet, in place of any others of it."""
        others = (choice for choice in self.filter.choices if choice[0] is not facet)
        self.narrow(choices=(*others, *((facet, value) for value in values)))

    def clear(self) -> None:
        self.narrow(words="", choices=(), period=None, area=None)

    def sort(self, column: int, descending: bool = False) -> None:
        self.sort_column, self.descending = column, descending
        self._show()

    def stack(self, stacked: bool) -> None:
        self.stacked = stacked
        self._show()

    def reread(self) -> None:
        """A case that was saved has moved, and its thumbnails with it."""
        self._feed.read_all()

    def step(self, by: int) -> None:
        """Choose the exhibit that is listed after or before the one in hand."""
        here = self._places.get(self._session.exhibit or 0)
        place = self._vacated - (by < 0) if here is None else here + by
        if 0 <= place < len(self.grid.rows):
            self._session.choose(self.grid.rows[place].id)

    def _load(self) -> None:
        self.thumbnails.forget()
        self.selection.clear()
        self.rows, self.counts, self.catalogue, self.filter = {}, Counter(), Catalogue(), Filter()
        self._put(self._feed.begin())
        self._show()

    def _take(self, entries: list[Entry]) -> None:
        """A long list is made anew only now and then, but the examiner's own change shows at once."""
        urgent = len(self.rows) < SHORT_LIST or any(entry.row.id == self._session.exhibit for entry in entries)
        self._put(entries)
        if urgent or not self._relister.isActive():
            self._relister.start(0 if urgent else RELIST_INTERVAL)

    def _put(self, entries: list[Entry]) -> None:
        for entry in entries:
            row = entry.row
            if (before := self.rows.get(row.id)) is not None:
                self.counts[before.outcome] -= 1
            self.counts[row.outcome] += 1
            self.rows[row.id] = row
            self.catalogue.put(entry)

    def _show(self) -> None:
        """List anew, at the examiner's wish."""
        self._relist()
        self._vacated = 0
        self.refiltered.emit()

    def _relist(self) -> None:
        self._relister.stop()
        self.catalogue.apply(self.filter)
        rows = self.catalogue.listed(self.sort_column, self.descending, self.stacks)
        if [row.id for row in rows] == list(self._places):
            self.grid.rows = rows
        else:
            self._rearrange(rows)
        if self._session.exhibit is None and rows:
            self._session.choose(rows[0].id)
        self.changed.emit()

    def _rearrange(self, rows: list[TriageRow]) -> None:
        """The selection follows its exhibits. The photo in hand stays, even if its row goes."""
        selected, in_hand = self.selected(), self._session.exhibit or 0
        self._vacated = self._places.get(in_hand, self._vacated)
        self._relisting = True
        self.selection.clear()
        self.grid.setRowCount(min(len(rows), self.grid.rowCount()))
        self.grid.rows, self._places = rows, {row.id: place for place, row in enumerate(rows)}
        self.grid.setRowCount(len(rows))
        self.selection.setCurrentIndex(self._index_of(in_hand), _Flag.NoUpdate)
        self.select(selected or [in_hand])
        self._relisting = False

    def _index_of(self, exhibit: int | None) -> QModelIndex:
        return self.grid.index(self._places.get(exhibit or 0, -1), 0)

    def _tell_session(self) -> None:
        if not self._relisting and self.selection.isSelected(current := self.selection.currentIndex()):
            self._session.choose(self.at(current).id)
            self.current_moved.emit()

    def _follow_session(self) -> None:
        index, current = self._index_of(self._session.exhibit), self.selection.currentIndex()
        if index.row() != current.row() or not self.selection.isSelected(current):
            self.selection.setCurrentIndex(index, _Flag.ClearAndSelect | _Flag.Rows)
