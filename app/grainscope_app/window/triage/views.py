"""What the table, the gallery and the strip have in common."""

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from grainscope.case import TriageRow
from grainscope.model.outcome import Outcome
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage import facets
from grainscope_app.window.triage.badges import Badge, Line, Tone
from grainscope_app.window.triage.columns import COLUMNS
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.icons import icon
from grainscope_app.window.widgets.parts import tooltip
from grainscope_app.window.widgets.table import Index
from grainscope_app.window.widgets.theme import NEUTRAL, themes

SMALL_THUMBNAIL = QSize(56, 42)
_CONTEXT_MENU = ("flagged", "reviewed", "unreviewed", "tag", "verdict", "new-run", "versions", "compare", "intake")


class ExhibitDelegate(QStyledItemDelegate):
    """Makes a view show the listed exhibits, with the selection that all views share. A subclass paints them."""

    def __init__(self, view: QAbstractItemView, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__(view)
        self.view, self.exhibits = view, exhibits
        view.setModel(exhibits.grid)
        view.setSelectionModel(exhibits.selection)
        view.setItemDelegate(self)
        view.setEditTriggers(view.EditTrigger.NoEditTriggers)
        view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
        view.setSelectionMode(view.SelectionMode.ExtendedSelection)
        view.setVerticalScrollMode(view.ScrollMode.ScrollPerPixel)
        view.setAutoScroll(False)  # A row that moves with its result must not drag the view along.
        view.setTabKeyNavigation(False)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.addActions([actions[key] for key in _CONTEXT_MENU])
        view.viewport().installEventFilter(self)
        exhibits.changed.connect(view.viewport().update)
        exhibits.thumbnails.loaded.connect(view.viewport().update)
        exhibits.current_moved.connect(self._show_current)
        exhibits.refiltered.connect(view.scrollToTop)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        self.paint_exhibit(painter, option.rect, self.exhibits.at(index), index.column(), selected)
        painter.restore()

    def paint_exhibit(self, painter: QPainter, area: QRect, row: TriageRow, column: int, selected: bool) -> None:
        raise NotImplementedError

    def paint_thumbnail(self, painter: QPainter, area: QRect, row: TriageRow) -> None:
        density = self.view.devicePixelRatioF()
        pixmap = self.exhibits.thumbnails.get(row.thumbnail, area.size() * density) if row.thumbnail else None
        if pixmap is None or pixmap.isNull():
            painter.fillRect(area, QColor(128, 128, 128, 36))
            if row.outcome is Outcome.FAILED:
                icon("file-x", NEUTRAL).paint(painter, QRect(area.center().x() - 9, area.center().y() - 9, 20, 20))
        else:
            place = QRect(area.topLeft(), pixmap.size() / density)
            place.moveCenter(area.center())
            painter.drawPixmap(place, pixmap)

    def stack(self, row: TriageRow) -> Line:
        """How many versions its picture has. A stack also owns up to what it covers."""
        if not row.version_group:
            return []
        catalogue, group = self.exhibits.catalogue, (facets.GROUP, str(row.version_group))
        size, differs = catalogue.having(group), facets.DIFFERS in facets.VERSIONS.values(row)
        if self.exhibits.stacks and catalogue.having(group, (facets.VERSIONS, facets.DIFFERS)) > differs:
            return [Badge(f"{size}, differ", Tone.NOTICE, "layers")]
        return [Badge(str(size), Tone.FACT, "layers")]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._show_current()
        elif isinstance(event, QHelpEvent) and (index := self.view.indexAt(event.pos())).isValid():
            column = COLUMNS[index.column()]
            QToolTip.showText(event.globalPos(), tooltip((column.about or column.text)(self.exhibits.at(index))))
            return True
        return False

    def _show_current(self) -> None:
        if self.view.isVisible() and (current := self.exhibits.selection.currentIndex()).isValid():
            across = self.view.horizontalScrollBar().value()
            self.view.scrollTo(current.siblingAtColumn(0))
            self.view.horizontalScrollBar().setValue(across)


class ExhibitList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def keyboardSearch(self, _: str) -> None:
        """Letters are commands here, and the filter finds names."""


def paint_selection(painter: QPainter, area: QRect) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(themes.current.selection))
    painter.drawRoundedRect(QRectF(area), 5, 5)


class FilterBox(QLineEdit):
    def __init__(self, exhibits: Exhibits, hint: str) -> None:
        super().__init__(placeholderText=hint, clearButtonEnabled=True)
        self._exhibits = exhibits
        self.setAccessibleName("Filter exhibits")
        self.addAction(icon("search", NEUTRAL), QLineEdit.ActionPosition.LeadingPosition)
        self.textChanged.connect(self._narrow)
        exhibits.changed.connect(self._follow)

    def _narrow(self, words: str) -> None:
        if words != self._exhibits.filter.words:
            self._exhibits.narrow(words=words)

    def _follow(self) -> None:
        if self.text() != self._exhibits.filter.words:
            self.setText(self._exhibits.filter.words)
