"""What the table and the strip have in common."""

from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QToolTip

from grainscope_app.window.controllers.session import Session
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage.columns import EXHIBIT, OUTCOME
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.thumbnails import THUMBNAIL
from grainscope_app.window.widgets.icons import icon
from grainscope_app.window.widgets.parts import tooltip
from grainscope_app.window.widgets.theme import NEUTRAL

_CONTEXT_MENU = ("flagged", "reviewed", "unreviewed", "tag", "new-run", "compare", "intake")
_Flag = QItemSelectionModel.SelectionFlag


class Following(QObject):
    """Keeps a view's current row and the session's exhibit in step, and fetches the thumbnails in sight."""

    def __init__(self, view: QAbstractItemView, session: Session, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__(view)
        self._view, self._session, self._exhibits = view, session, exhibits
        view.setModel(exhibits.shown)
        view.setIconSize(THUMBNAIL)
        view.setEditTriggers(view.EditTrigger.NoEditTriggers)
        view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
        view.setSelectionMode(view.SelectionMode.ExtendedSelection)
        view.setVerticalScrollMode(view.ScrollMode.ScrollPerPixel)
        view.setTabKeyNavigation(False)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.addActions([actions[key] for key in _CONTEXT_MENU])
        view.viewport().installEventFilter(self)
        self._fetcher = QTimer(self, singleShot=True, interval=40)
        self._fetcher.timeout.connect(self._fetch_thumbnails)
        for changed in (view.verticalScrollBar().valueChanged, exhibits.changed, exhibits.shown.layoutChanged):
            changed.connect(self._fetch_soon)
        view.selectionModel().selectionChanged.connect(self._tell_session)
        session.exhibit_changed.connect(self._follow_session)
        exhibits.filter_changed.connect(self._follow_session)
        exhibits.changed.connect(self._deselect_if_gone)

    def selected(self) -> list[int]:
        selection = self._view.selectionModel().selection()
        spans = map(selection.at, range(selection.size()))
        rows = dict.fromkeys(row for span in spans for row in range(span.top(), span.bottom() + 1))
        return [self._exhibits.at(self._exhibits.shown.index(row, EXHIBIT)).id for row in rows]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Resize):
            self._fetch_soon()
        elif isinstance(event, QHelpEvent) and (index := self._view.indexAt(event.pos())).isValid():
            row = self._exhibits.at(index)
            whole = f"{row.label}  {row.name}\n{row.reason}"
            QToolTip.showText(event.globalPos(), tooltip(whole if index.column() <= OUTCOME else index.data()))
            return True
        return False

    def _tell_session(self) -> None:
        # A row that a new result filters out passes the selection on. The photo in hand must stay, all the same.
        if self._view.selectionModel().isSelected(current := self._view.currentIndex()) and not self._exhibits.updating:
            self._session.choose(self._exhibits.at(current).id)

    def _follow_session(self) -> None:
        index, selection = self._exhibits.index_of(self._session.exhibit), self._view.selectionModel()
        if index.row() != selection.currentIndex().row() or not selection.isSelected(selection.currentIndex()):
            selection.setCurrentIndex(index, _Flag.ClearAndSelect | _Flag.Rows)

    def _deselect_if_gone(self) -> None:
        if not self._exhibits.index_of(self._session.exhibit).isValid():
            self._view.selectionModel().clear()

    def _fetch_soon(self) -> None:
        if not self._fetcher.isActive():
            self._fetcher.start()

    def _fetch_thumbnails(self) -> None:
        if self._view.isVisible():
            shown = self._exhibits.shown
            first = max(self._view.indexAt(QPoint(8, 8)).row(), 0)
            screenful = self._view.height() // THUMBNAIL.height() + 1
            near = range(max(first - screenful, 0), min(first + 2 * screenful, shown.rowCount()))
            self._exhibits.thumbnails.fetch(self._exhibits.at(shown.index(row, EXHIBIT)) for row in near)


class FilterBox(QLineEdit):
    def __init__(self, exhibits: Exhibits, hint: str) -> None:
        super().__init__(placeholderText=hint, clearButtonEnabled=True)
        self._exhibits = exhibits
        self.setAccessibleName("Filter exhibits")
        self.addAction(icon("search", NEUTRAL), QLineEdit.ActionPosition.LeadingPosition)
        self.textChanged.connect(self._narrow)
        exhibits.filter_changed.connect(self._follow)

    def _narrow(self, words: str) -> None:
        if words != self._exhibits.words:
            self._exhibits.narrow(words, self._exhibits.outcome, self._exhibits.review)

    def _follow(self) -> None:
        if self.text() != self._exhibits.words:
            self.setText(self._exhibits.words)
