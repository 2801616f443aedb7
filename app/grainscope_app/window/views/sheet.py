"""A view's sheet, in the place of the photo. Its pictures zoom and pan in step."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from grainscope.views import DECIDES_NOTHING
from grainscope.views.sheet import Picture, Plot, Sheet
from grainscope_app.window.viewer.layers import Group, ViewLayer
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.viewer.sources import Converted, MapSource, Pyramid, Source
from grainscope_app.window.viewer.tiles import StyledLayer
from grainscope_app.window.viewer.viewpoint import Viewpoint
from grainscope_app.window.views.cells import Cell, ListingCell, PictureCell, PlotCell
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, ElidedLabel, Label, column, frame, row
from grainscope_app.window.widgets.theme import themes

MOST_ACROSS = 4
Kept = TypeVar("Kept", bound=Cell)


@dataclass(frozen=True)
class Prepared:
    sheet: Sheet
    sources: dict[Picture, Source]


def prepare(sheet: Sheet) -> Prepared:
    """Make each picture ready to be drawn at any zoom. It is slow: do so in a worker."""
    pictures = [panel for panel in sheet.panels if isinstance(panel, Picture)]
    smooth = {each.blocks: each.smooth and each.blocks.cell == 1 for each in pictures}
    shared = {blocks: Pyramid(blocks.values) if halved else MapSource(blocks) for blocks, halved in smooth.items()}
    return Prepared(sheet, {each: Converted(shared[each.blocks], each.convert) for each in pictures})


class SheetView(QWidget):
    followed = Signal(int)
    """An offset in the file that the examiner wants to see."""
    moved = Signal()
    """The zoom, or the picture in sight."""

    def __init__(self) -> None:
        super().__init__()
        self.viewpoint = Viewpoint()
        self._no_pane = Pane(self.viewpoint, "")
        self._no_pane.setParent(self)
        self._no_pane.hide()
        self.shown: Prepared | None = None
        self.cells: list[Cell] = []
        self._spare: defaultdict[type, list[Cell]] = defaultdict(list)
        self.title, self.words = ElidedLabel(role="strong"), Label(role="small", wrap=True, selectable=True)
        self._legend = Legend(titled=False)
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        header = row(self.title, STRETCH, Label(DECIDES_NOTHING, "muted"))
        header.setContentsMargins(MARGIN, 10, MARGIN, 10)
        self.words.setContentsMargins(MARGIN, 6, MARGIN, 6)
        self.setLayout(layout := column(frame(header, "bar"), self.words, self._grid, self._legend, gap=0))
        layout.setStretch(2, 1)
        themes.changed.connect(self._redraw)

    @property
    def pane(self) -> Pane:
        """That of the first picture in sight; an empty one if there is none."""
        seen = (cell for cell in self.cells if isinstance(cell, PictureCell) and not cell.isHidden())
        return next((cell.pane for cell in seen), self._no_pane)

    def tell(self, title: str, words: str) -> None:
        """Show words in the place of a sheet."""
        self.display(title, Prepared(Sheet((), words), {}))
        self.shown = None

    def display(self, title: str, prepared: Prepared) -> None:
        sheet, before, self.shown = prepared.sheet, self.shown, prepared
        if before is None or before.sheet.shape != sheet.shape:
            self.viewpoint.fit()
        self.title.setText(title)
        self.words.setText(sheet.words)
        earlier, self.cells = self.cells, []
        for cell in reversed(earlier):
            self._grid.removeWidget(cell)
            self._spare[type(cell)].append(cell)
        one_legend = len({(each.spec.limits, each.spec.colours) for each in prepared.sources}) == 1
        for panel in sheet.panels:
            if isinstance(panel, Picture):
                self._cell(PictureCell).display(panel, prepared.sources[panel], sheet.shape, not one_legend)
            elif isinstance(panel, Plot):
                self._cell(PlotCell).display(panel)
            else:
                self._cell(ListingCell).display(panel)
        for cell in earlier:
            if cell not in self.cells:
                cell.release()
        self._legend.display(
            [StyledLayer(ViewLayer(each.spec, Group.AID), each.spec, 1) for each in prepared.sources][:1]
        )
        self._legend.setVisible(one_legend)
        self._arrange()

    def _redraw(self) -> None:
        if self.shown:
            self.display(self.title.text(), self.shown)

    def _cell(self, kind: type[Kept]) -> Kept:
        cell = self._spare[kind].pop() if self._spare[kind] else self._made(kind)
        assert isinstance(cell, kind)
        self.cells.append(cell)
        return cell

    def _made(self, kind: type[Cell]) -> Cell:
        cell = PictureCell(self.viewpoint) if kind is PictureCell else PlotCell() if kind is PlotCell else ListingCell()
        cell.alone.clicked.connect(self._arrange)
        if isinstance(cell, PictureCell):
            cell.pane.moved.connect(self.moved)
        elif isinstance(cell, ListingCell):
            cell.followed.connect(self.followed)
        return cell

    def _arrange(self) -> None:
        shown = [cell for cell in self.cells if cell.alone.isChecked()] or self.cells
        if len(shown) > 1 and isinstance(shown[0], ListingCell):  # The structure beside the bytes, the strings below.
            places, widths, heights = [(0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 1, 2)], [1, 2], [3, 2]
        else:
            across = max(range(1, MOST_ACROSS + 1), key=lambda across: self._size_of_each(len(shown), across))
            places = [(*divmod(index, across), 1, 1) for index in range(len(shown))]
            widths, heights = [1] * across, [1] * max(1, -(-len(shown) // across))
        for cell in self.cells:
            self._grid.removeWidget(cell)
        for cell, place in zip(shown, places, strict=True):
            self._grid.addWidget(cell, *place)
        for cell in self.cells:
            cell.setVisible(cell in shown)
        for index in range(max(self._grid.rowCount(), self._grid.columnCount())):
            self._grid.setColumnStretch(index, widths[index] if index < len(widths) else 0)
            self._grid.setRowStretch(index, heights[index] if index < len(heights) else 0)
        self.moved.emit()

    def _size_of_each(self, count: int, across: int) -> float:
        (rows, columns), down = self.shown.sheet.shape if self.shown else (1, 1), max(1, -(-count // across))
        return min(self.width() / across / columns, (self.height() / down - 60) / rows)
