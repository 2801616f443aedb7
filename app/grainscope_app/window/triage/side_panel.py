"""Triage's side panel: the folders, and the facets. Each line says how many exhibits it would list."""

from collections.abc import Iterator
from weakref import ref

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from grainscope.runtime.text import visible
from grainscope_app.window.triage.catalogue import Catalogue
from grainscope_app.window.triage.columns import natural
from grainscope_app.window.triage.facets import CAMERA, CONDITION, FACETS, FOLDER, Facet
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.icons import icon
from grainscope_app.window.widgets.parts import tooltip
from grainscope_app.window.widgets.theme import NEUTRAL

MOST_LINES = 200  # Under one heading or folder. The others are reached by typing a part of their name.
_FOLDED = (CAMERA, CONDITION)


class _Line(QTreeWidgetItem):
    def __init__(self, value: str, text: str) -> None:
        super().__init__([visible(text)])
        self.value = value
        self.lines: dict[str, _Line] = {}
        self.rest: QTreeWidgetItem | None = None
        self.offered = 0
        """How many values it was last given for its `lines`."""
        self._count: int | None = None
        self.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setForeground(1, QColor(NEUTRAL))

    def show_count(self, count: int) -> None:
        if count != self._count:
            self._count = count
            self.setText(1, f"{count:,}")
            self.setData(0, Qt.ItemDataRole.ForegroundRole, None if count else QColor(NEUTRAL))


class _CountingTree(QTreeWidget):
    def __init__(self, exhibits: Exhibits, name: str) -> None:
        super().__init__(columnCount=2)
        self._exhibits = exhibits
        self.setAccessibleName(name)
        self.setProperty("role", "panel")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(12)
        self.setIconSize(QSize(14, 14))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(16)
        self._refreshing = False
        exhibits.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and not self._refreshing:
            self._refreshing = True
            self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(f"{len(self._exhibits.rows):,}") + 16)
            self._fill(self._exhibits.catalogue)
            self._refreshing = False

    def _fill(self, catalogue: Catalogue) -> None:
        raise NotImplementedError

    def _make(self, value: str) -> _Line:
        raise NotImplementedError

    def _list(self, parent: _Line, values: list[str]) -> None:
        """Give a line these lines below it. Those that it has stay, with what is unfolded in them."""
        shown, parent.offered = values[:MOST_LINES], len(values)
        for gone in parent.lines.keys() - shown:
            parent.removeChild(parent.lines.pop(gone))
        for place, value in enumerate(shown):
            if value not in parent.lines:
                parent.lines[value] = self._make(value)
                parent.insertChild(place, parent.lines[value])
        if len(values) > len(shown) and parent.rest is None:
            parent.rest = QTreeWidgetItem(parent)
            parent.rest.setFlags(Qt.ItemFlag.NoItemFlags)
            parent.rest.setToolTip(0, "To list one of them, type a part of its name in the filter.")
        if parent.rest is not None:
            parent.rest.setText(0, f"and {len(values) - len(shown):,} more")
            parent.rest.setHidden(len(values) == len(shown))


class FacetTree(_CountingTree):
    """Ticks under one heading widen the list, and ticks under several narrow it."""

    def __init__(self, exhibits: Exhibits) -> None:
        super().__init__(exhibits, "Filters")
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setIndentation(0)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.headings = {facet: _Line("", facet.title) for facet in FACETS if facet.listed}
        font = self.font()
        font.setPixelSize(12)
        font.setWeight(font.Weight.DemiBold)
        for facet, heading in self.headings.items():
            self.addTopLevelItem(heading)
            heading.setFont(0, font)
            heading.setExpanded(facet not in _FOLDED)
        self.setExpandsOnDoubleClick(False)
        self.itemExpanded.connect(self.refresh)
        self.itemCollapsed.connect(self.refresh)
        self.itemClicked.connect(self._toggle)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (line := self.currentItem()):
            self._toggle(line)
        else:
            super().keyPressEvent(event)

    def _toggle(self, line: QTreeWidgetItem) -> None:
        for facet, heading in self.headings.items():
            if line is heading:
                heading.setExpanded(not heading.isExpanded())
            elif isinstance(line, _Line) and heading.lines.get(line.value) is line:
                self._exhibits.toggle((facet, line.value))

    def _make(self, value: str) -> _Line:
        line = _Line(value, value)
        line.setFlags(Qt.ItemFlag.ItemIsEnabled)  # A click anywhere on the line ticks it, through `_toggle`.
        line.setToolTip(0, tooltip(value))
        return line

    def _fill(self, catalogue: Catalogue) -> None:
        for facet, heading in self.headings.items():
            chosen = [value for each, value in self._exhibits.filter.choices if each is facet]
            values = set(catalogue.values(facet)).union(chosen)
            heading.setHidden(not chosen and not self._divides(catalogue, facet, values))
            heading.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            heading.setIcon(0, icon("chevron-down" if heading.isExpanded() else "chevron-right", NEUTRAL))
            if heading.isExpanded():
                first = [value for value in facet.order if value in values]
                self._list(heading, first + sorted(values.difference(first), key=str.casefold))
                for value, count in catalogue.counts(facet, heading.lines).items():
                    heading.lines[value].show_count(count)
                    state = Qt.CheckState.Checked if value in chosen else Qt.CheckState.Unchecked
                    heading.lines[value].setCheckState(0, state)

    def _divides(self, catalogue: Catalogue, facet: Facet, values: set[str]) -> bool:
        return any(catalogue.having((facet, value)) < len(catalogue.entries) for value in values)


class FolderTree(_CountingTree):
    """Containers are folders too. A folder's lines are made when it is unfolded."""

    def __init__(self, exhibits: Exhibits) -> None:
        super().__init__(exhibits, "Folders")
        self._begin(exhibits.catalogue)
        self.setRootIsDecorated(False)
        self.itemExpanded.connect(self.refresh)
        self.itemSelectionChanged.connect(self._choose)

    def _begin(self, catalogue: Catalogue) -> None:
        self.clear()
        self._of, self.root = ref(catalogue), _Line("", "All folders")
        self.addTopLevelItem(self.root)
        self.root.setExpanded(True)

    def _choose(self) -> None:
        if not self._refreshing and (lines := [each for each in self.selectedItems() if isinstance(each, _Line)]):
            self._exhibits.only(FOLDER, *filter(None, [lines[0].value]))

    def _make(self, value: str) -> _Line:
        line = _Line(value, value.rpartition("/")[2])
        line.setIcon(0, icon("folder", NEUTRAL))
        line.setToolTip(0, tooltip(value[1:]))
        return line

    def _fill(self, catalogue: Catalogue) -> None:
        if self._of() is not catalogue:
            self._begin(catalogue)
        chosen = next((value for facet, value in self._exhibits.filter.choices if facet is FOLDER), "")
        lines = {line.value: line for line in self._unfolded(catalogue, self.root)}
        for value, count in catalogue.counts(FOLDER, lines).items():
            lines[value].show_count(count)
        if chosen in lines and not lines[chosen].isSelected():
            self.setCurrentItem(lines[chosen])

    def _unfolded(self, catalogue: Catalogue, line: _Line) -> Iterator[_Line]:
        yield line
        below = catalogue.subfolders.get(line.value, ())
        if below:
            line.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        if line.isExpanded():
            new = not line.lines
            if line.offered != len(below):  # Folders are only ever added.
                self._list(line, sorted(below, key=natural))
            for each in line.lines.values():
                if new and len(below) == 1:  # A folder that is alone is no choice.
                    each.setExpanded(True)
                yield from self._unfolded(catalogue, each)
