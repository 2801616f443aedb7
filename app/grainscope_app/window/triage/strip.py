"""The exhibits beside the viewer, in the order and with the filter of triage."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from grainscope.runtime.text import visible
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage.columns import outcome_words
from grainscope_app.window.triage.following import FilterBox, Following
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.thumbnails import THUMBNAIL
from grainscope_app.window.widgets.icons import outcome_icon, review_icon
from grainscope_app.window.widgets.parts import GAP, ElidedLabel, column
from grainscope_app.window.widgets.theme import themes

Index = QModelIndex | QPersistentModelIndex


class _Entry(QStyledItemDelegate):
    def __init__(self, parent: QWidget, exhibits: Exhibits) -> None:
        super().__init__(parent)
        self._exhibits = exhibits

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(THUMBNAIL.width(), THUMBNAIL.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, theme, area = self._exhibits.at(index), themes.current, option.rect.adjusted(4, 1, -4, -1)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.selection))
            painter.drawRoundedRect(QRectF(area), 5, 5)
        picture = QRect(area.left() + 4, area.top() + 4, THUMBNAIL.width(), THUMBNAIL.height())
        index.data(Qt.ItemDataRole.DecorationRole).paint(painter, picture)
        name = QRect(picture.right() + GAP, area.top() + 6, area.right() - picture.right() - GAP - 4, 18)
        words = name.adjusted(18, 20, 0, 20)
        if (review := review_icon(row.review)) is not None:
            review.paint(painter, QRect(name.right() - 13, name.top() + 2, 14, 14))
            name.adjust(0, 0, -18, 0)
        outcome_icon(row.outcome).paint(painter, QRect(name.left(), words.top() + 2, 14, 14))
        font = option.font
        for place, text, ink, size in (
            (name, f"{row.label}  {visible(row.name)}", theme.text, font.pixelSize()),
            (words, outcome_words(row), theme.muted, font.pixelSize() - 1),
        ):
            font.setPixelSize(size)
            painter.setFont(font)
            painter.setPen(QColor(ink))
            elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, elided)
        painter.restore()


class Strip(QWidget):
    def __init__(self, session: Session, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__()
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Exhibits")
        self.list.setProperty("role", "panel")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_Entry(self.list, exhibits))
        self.following = Following(self.list, session, exhibits, actions)
        self.filter = FilterBox(exhibits, "Filter")
        tally = ElidedLabel(role="muted")
        exhibits.changed.connect(lambda: tally.setText(exhibits.tally))
        self.setLayout(column(column(self.filter, tally, margin=GAP, gap=6), self.list, gap=0))
