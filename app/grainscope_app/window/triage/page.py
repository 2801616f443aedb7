"""Triage: the folders and filters on the left; the timeline, the table and the gallery on the right."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QSlider, QSplitter, QStackedWidget, QWidget

from grainscope.decision import error_rates
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.shell.drop_target import drop_target
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.triage import gallery
from grainscope_app.window.triage.chosen_filters import ChosenFilters
from grainscope_app.window.triage.columns import COLUMNS
from grainscope_app.window.triage.facets import GROUP, HAS_VERSIONS, VERSIONS
from grainscope_app.window.triage.left_out_link import LeftOutLink
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.places import Places
from grainscope_app.window.triage.side_panel import FacetTree, FolderTree
from grainscope_app.window.triage.table import ExhibitTable
from grainscope_app.window.triage.timeline import Timeline
from grainscope_app.window.triage.views import FilterBox
from grainscope_app.window.widgets.parts import (
    GAP,
    STRETCH,
    ElidedLabel,
    Label,
    action_button,
    button,
    column,
    divider,
    frame,
    row,
)

ARRANGEMENTS = ("table", "gallery", "table-and-gallery")
SIDE_WIDTH = 218


class TriagePage(QWidget):
    def __init__(self, session: Session, exhibits: Exhibits, actions: Actions) -> None:
        super().__init__()
        self._session, self._exhibits, self._actions = session, exhibits, actions
        self.table, self.gallery = ExhibitTable(exhibits, actions), gallery.Gallery(exhibits, actions)
        self.timeline, self.chosen = Timeline(exhibits), ChosenFilters(exhibits)
        self.places = Places(session, exhibits)
        self.folders, self.facets = FolderTree(exhibits), FacetTree(exhibits)
        self.filter = FilterBox(exhibits, "Name, path, tag, hash…")
        self.side = _split(Qt.Orientation.Vertical, {self.folders: 190, self.facets: 420})
        self.side.setMinimumWidth(170)
        self.sides = (self.side,)
        self.views = _split(Qt.Orientation.Horizontal, {self.table: 640, self.gallery: 500})
        self._none = Label("No exhibit passes these filters.", "muted")
        self._none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._none.setMinimumHeight(64)
        listing = column(self.timeline, self.places, self._none, self.views, gap=0)
        listing.setStretch(3, 1)
        self.body = _split(Qt.Orientation.Horizontal, {self.side: SIDE_WIDTH, frame(listing): 1366 - SIDE_WIDTH})
        self.body.setStretchFactor(0, 0)
        self.body.setStretchFactor(1, 1)
        empty = drop_target(
            "Drop photos, folders or an extraction here",
            "Pictures are taken out of archives, documents and mail, copied into the case, hashed, and analysed.",
            button("Add files…", actions["add-photos"].trigger, "image-plus", primary=True),
            button("Add folder…", actions["add-folder"].trigger, "folder-plus"),
        )
        self._faces = QStackedWidget()
        self._faces.addWidget(frame(column(empty, margin=48)))
        self._faces.addWidget(frame(column(self._tool_bar(), self.body, gap=0)))
        self.setLayout(column(self._faces, self._footer(), gap=0))
        self._estimator, self._estimate_soon = Worker(self), QTimer(self, singleShot=True, interval=600)
        self._estimate_soon.timeout.connect(self._estimate)
        for view in (self.table, self.gallery):
            view.activated.connect(actions["examine"].trigger)
        actions.bind({key: partial(self.arrange, key) for key in ARRANGEMENTS})
        actions.bind({"versions": self._list_versions, "clear-filters": exhibits.clear})
        actions["stack"].triggered.connect(exhibits.stack)
        actions["hide-icons"].triggered.connect(lambda hidden: exhibits.narrow(hide_icons=hidden))
        actions["hide-known"].triggered.connect(lambda hidden: exhibits.narrow(hide_known=hidden))
        actions["places"].toggled.connect(self._refresh)
        actions["timeline"].toggled.connect(self._refresh)
        exhibits.changed.connect(self._refresh)
        self.arrange(ARRANGEMENTS[0])

    def arrange(self, arrangement: str) -> None:
        self.arrangement = arrangement
        self._actions[arrangement].setChecked(True)
        self.table.setVisible(arrangement != "gallery")
        for part in (self.gallery, self.size_slider):
            part.setVisible(arrangement != "table")
        self.setFocusProxy(self.gallery if arrangement == "gallery" else self.table)
        if self.isVisible():
            self.setFocus()

    def _tool_bar(self) -> QWidget:
        actions = self._actions
        self.filter.setFixedWidth(SIDE_WIDTH - 2 * GAP)
        self._clear = action_button(actions["clear-filters"], "Clear")
        self._icons, self._stack = (
            action_button(actions["hide-icons"], "Hide icons"),
            action_button(actions["stack"], "Stack"),
        )
        self._known = action_button(actions["hide-known"], "Hide known")
        self.order = QComboBox(maxVisibleItems=len(COLUMNS))
        self.order.setAccessibleName("Sort by")
        self.order.addItems([f"By {(each.sorted_by or each.title).lower()}" for each in COLUMNS])
        self.order.setFixedWidth(150)
        self.order.view().setMinimumWidth(190)
        self.order.activated.connect(self._exhibits.sort)
        views = row(*(action_button(actions[key]) for key in (*ARRANGEMENTS, "places")), gap=2)
        tools = row(
            *(action_button(actions[key]) for key in ("flagged", "reviewed", "tag", "verdict", "export-list")), gap=2
        )
        toggles = row(self._clear, self._icons, self._known, self._stack, gap=2)
        bar = row(self.filter, self.chosen, toggles, self.order, divider(), views, divider(), tools)
        bar.setContentsMargins(GAP, 6, GAP, 6)
        bar.setStretch(1, 1)
        return frame(bar, "bar")

    def _footer(self) -> QWidget:
        self.tally, self.expectation = Label(role="small"), ElidedLabel(role="muted")
        self.left_out = LeftOutLink(self._session, self._actions)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setRange(gallery.SMALLEST // 16, gallery.LARGEST // 16)
        self.size_slider.setValue(gallery.USUAL // 16)
        self.size_slider.setPageStep(2)
        self.size_slider.setFixedWidth(90)
        self.size_slider.setAccessibleName("Size of the thumbnails")
        self.size_slider.setToolTip("Size of the thumbnails")
        self.size_slider.valueChanged.connect(lambda step: self.gallery.show_at(16 * step))
        footer = row(self.tally, self.left_out, self.expectation, STRETCH, self.size_slider, gap=14)
        footer.setContentsMargins(12, 0, 12, 0)
        made = frame(footer)
        made.setProperty("role", "footer")
        made.setFixedHeight(28)
        return made

    def _list_versions(self) -> None:
        group = self._exhibits.rows[self._session.exhibit or 0].version_group
        self._exhibits.narrow(words="", period=None, area=None, choices=((GROUP, str(group)),))

    def _refresh(self) -> None:
        exhibits, catalogue = self._exhibits, self._exhibits.catalogue
        self._faces.setCurrentIndex(bool(exhibits.rows))
        self.folders.setVisible(bool(catalogue.subfolders))
        self._none.setVisible(not exhibits.grid.rows)
        self.timeline.setVisible(catalogue.dated and not self._actions["timeline"].isChecked())
        self._clear.setVisible(exhibits.filtered)
        self._actions["hide-icons"].setChecked(exhibits.filter.hide_icons)
        self._actions["hide-icons"].setIconText(f" Hide {counted(catalogue.icons, 'icon')}")
        self._icons.setVisible(catalogue.icons > 0 or exhibits.filter.hide_icons)
        self._actions["hide-known"].setChecked(exhibits.filter.hide_known)
        self._actions["hide-known"].setIconText(f" Hide {catalogue.known:,} known")
        self._known.setVisible(catalogue.known > 0 or exhibits.filter.hide_known)
        self.places.setVisible(self._actions["places"].isChecked())
        self._stack.setVisible(catalogue.having((VERSIONS, HAS_VERSIONS)) > 0)
        self.order.setCurrentIndex(exhibits.sort_column)
        self.tally.setText(exhibits.tally)
        if not exhibits.rows:
            self.expectation.setText("")
        elif not self._estimate_soon.isActive():
            self._estimate_soon.start()

    def _estimate(self) -> None:
        rows = list(self._exhibits.rows.values())

        def job(progress: Progress) -> str:
            # A result from before the tests were calibrated has no rarity, and today's rates say nothing of it.
            conditions = [each.condition for each in rows if each.condition and each.tests_applied and each.rarity]
            if len(conditions) < 2:
                return ""
            load_libraries(progress)
            return error_rates.expected_false_alarms(conditions)

        self._estimator.request(job, self.expectation.setText)


def _split(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for part in sizes:
        splitter.addWidget(part)
    splitter.setSizes(list(sizes.values()))
    return splitter
