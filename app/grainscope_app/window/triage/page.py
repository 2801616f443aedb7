"""Triage: every exhibit in one table."""

from functools import partial

from PySide6.QtCore import QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStackedWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolButton,
    QWidget,
)

from grainscope.case import Review
from grainscope.decision import error_rates
from grainscope.model.outcome import Outcome
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.shell.drop_target import drop_target
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.triage.columns import COLUMNS, EXHIBIT, NAME, OUTCOME, REVIEW
from grainscope_app.window.triage.following import FilterBox, Following
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.thumbnails import THUMBNAIL
from grainscope_app.window.widgets.icons import outcome_icon
from grainscope_app.window.widgets.parts import (
    GAP,
    STRETCH,
    ElidedLabel,
    action_button,
    button,
    column,
    divider,
    frame,
    row,
)


class _SmallIcons(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:  # type: ignore[override]
        option.decorationSize = QSize(16, 16)
        super().initStyleOption(option, index)


class _Names(QStyledItemDelegate):
    """Names in a series differ at their ends, so a long one loses its middle."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:  # type: ignore[override]
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideMiddle


class TriagePage(QWidget):
    def __init__(self, session: Session, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__()
        self._exhibits = exhibits
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.following = Following(self.table, session, exhibits, actions)
        self._set_up_table()
        self.table.activated.connect(actions["examine"].trigger)
        self.filter = FilterBox(exhibits, "Filter by name, camera, tag, hash…")
        self.filter.setFixedWidth(270)
        self.chips = {outcome: self._chip(outcome) for outcome in (None, *Outcome)}
        self.review = QComboBox()
        self.review.setAccessibleName("Filter by review")
        self.review.addItems(["Any review", *(each.words.capitalize() for each in Review)])
        self.review.activated.connect(lambda at: exhibits.narrow(exhibits.words, exhibits.outcome, (None, *Review)[at]))
        self.tally, self.expectation = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self._estimator, self._estimate_soon = Worker(self), QTimer(self, singleShot=True, interval=400)
        self._estimate_soon.timeout.connect(self._estimate)
        tools = [action_button(actions[key]) for key in ("flagged", "reviewed", "tag", "export-list")]
        bar = row(self.filter, self.review, row(*self.chips.values(), gap=2), STRETCH, row(*tools, gap=2), margin=GAP)
        footer = row(self.tally, divider(), self.expectation, STRETCH, margin=GAP // 2, gap=12)
        footer.setContentsMargins(12, 5, 12, 5)
        empty = drop_target(
            "Drop photos or folders here",
            "They are copied into the case, hashed, and analysed in the background.",
            button("Add photos…", actions["add-photos"].trigger, "image-plus", primary=True),
            button("Add folder…", actions["add-folder"].trigger, "folder-plus"),
        )
        self._faces = QStackedWidget()
        self._faces.addWidget(frame(column(empty, margin=48)))
        self._faces.addWidget(frame(column(frame(bar, "bar"), self.table, footer, gap=0)))
        self.setLayout(column(self._faces))
        exhibits.changed.connect(self._refresh)

    def _set_up_table(self) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setAccessibleName("Exhibits")
        table.setProperty("role", "flush")
        table.setHorizontalScrollMode(table.ScrollMode.ScrollPerPixel)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(THUMBNAIL.height() + 6)
        for index in (OUTCOME, REVIEW):
            table.setItemDelegateForColumn(index, _SmallIcons(table))
        table.setItemDelegateForColumn(NAME, _Names(table))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionsMovable(True)
        header.setStretchLastSection(True)
        for index, each in enumerate(COLUMNS):
            header.resizeSection(index, each.width)
        header.setSortIndicator(EXHIBIT, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)

    def _chip(self, outcome: Outcome | None) -> QToolButton:
        chip = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        chip.setCheckable(True)
        chip.setIconSize(QSize(16, 16))
        chip.setIcon(outcome_icon(outcome) if outcome else QIcon())
        chip.setAccessibleName(f"Show {outcome.words if outcome else 'all'}")
        chip.clicked.connect(partial(self._show_only, outcome))
        return chip

    def _show_only(self, outcome: Outcome | None) -> None:
        """A second click on an outcome shows all again."""
        self._exhibits.narrow(
            self._exhibits.words, None if outcome is self._exhibits.outcome else outcome, self._exhibits.review
        )

    def _refresh(self) -> None:
        exhibits = self._exhibits
        self._faces.setCurrentIndex(bool(exhibits.rows))
        for outcome, chip in self.chips.items():
            count = exhibits.counts[outcome] if outcome else len(exhibits.rows)
            chip.setText(f" {outcome.words.capitalize()}  {count:,}" if outcome else f"All  {count:,}")
            chip.setChecked(outcome is exhibits.outcome)
            chip.setVisible(bool(count) or chip.isChecked())
        self.review.setCurrentIndex((None, *Review).index(exhibits.review))
        self.tally.setText(exhibits.tally)
        if not exhibits.rows:
            self.expectation.setText("")
        elif not self._estimate_soon.isActive():
            self._estimate_soon.start()

    def _estimate(self) -> None:
        conditions = [each.condition for each in self._exhibits.rows.values() if each.condition and each.tests_applied]

        def job(progress: Progress) -> str:
            load_libraries(progress)
            return error_rates.expected_false_alarms(conditions)

        self._estimator.request(job, self.expectation.setText)
