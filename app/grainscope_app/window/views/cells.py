"""One widget for each kind of panel in a sheet. Each is used again for the next sheet."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QWidget

from grainscope.views.sheet import CURVE_COLOURS, Listing, Picture, Plot
from grainscope_app.window.viewer.layers import Group, ViewLayer
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.viewer.sources import Source
from grainscope_app.window.viewer.tiles import StyledLayer
from grainscope_app.window.viewer.viewpoint import Shape, Viewpoint
from grainscope_app.window.widgets.parts import GAP, STRETCH, ElidedLabel, column, icon_button, row
from grainscope_app.window.widgets.theme import themes


class Cell(QWidget):
    def __init__(self, body: QWidget, *below: QWidget) -> None:
        super().__init__()
        self.title = ElidedLabel(role="section")
        self.title.setContentsMargins(GAP, 3, 0, 3)
        self.alone = icon_button("maximize", "Show this alone, or all again", lambda: None)
        self.alone.setCheckable(True)
        self.alone.setProperty("role", "quiet")
        self.alone.setIconSize(QSize(12, 12))
        self.setLayout(layout := column(row(self.title, STRETCH, self.alone, gap=0), body, *below, gap=0))
        layout.setStretch(1, 1)

    def release(self) -> None:
        """Let go of what is shown."""
        self.hide()
        self.alone.setChecked(False)


class PictureCell(Cell):
    def __init__(self, viewpoint: Viewpoint) -> None:
        self.pane, self.legend = Pane(viewpoint, "View"), Legend(titled=False, indent=GAP)
        super().__init__(self.pane, self.legend)
        self.pane.pointed.connect(self._show_value)

    def display(self, picture: Picture, source: Source, shape: Shape, own_legend: bool) -> None:
        layers = [StyledLayer(ViewLayer(picture.spec, Group.AID, source), picture.spec, 1)]
        self.pane.display(shape, layers)
        self.pane.setAccessibleName(picture.spec.title)
        self.legend.display(layers)
        self.legend.setVisible(own_legend)
        self._show_value(None)

    def release(self) -> None:
        super().release()
        self.pane.display((0, 0), ())
        self.legend.display(())

    def _show_value(self, pixel: tuple[int, int] | None) -> None:
        for styled in self.pane.layers:
            self.title.setText(styled.shown.title + (f": {styled.layer.reading(*pixel)}" if pixel else ""))


class PlotCell(Cell):
    def __init__(self) -> None:
        self.plot = pg.PlotWidget(enableMenu=False)
        super().__init__(self.plot)
        self.plot.setMouseEnabled(False, False)
        self.plot.setAcceptDrops(False)
        self.plot.hideButtons()
        self._key = self.plot.addLegend(offset=(-1, 1), verSpacing=-8, labelTextSize="8pt")
        self.plot.getPlotItem().setContentsMargins(0, 4, 8, 0)
        self._small = QFont(self.font())
        self._small.setPixelSize(11)

    def display(self, plot: Plot) -> None:
        theme = themes.current
        self.title.setText(plot.title)
        self.plot.setAccessibleName(plot.title)
        self.plot.clear()
        self.plot.setBackground(theme.base)
        self._key.setLabelTextColor(theme.muted)
        for side, axis in (("bottom", plot.x), ("left", plot.y)):
            drawn = self.plot.getAxis(side)
            drawn.setPen(theme.disabled)
            drawn.setTextPen(theme.muted)
            drawn.setTicks([list(axis.ticks)])
            drawn.setStyle(tickLength=3, tickFont=self._small, hideOverlappingLabels=False)
            drawn.setLabel(axis.label, **{"font-size": "11px", "color": theme.muted})
        for (name, curve), colour in zip(plot.curves.items(), CURVE_COLOURS, strict=False):
            if plot.bars:
                edges = np.append(plot.places, plot.places[-1] + 1) - 0.5
                self.plot.plot(edges, curve, stepMode="center", fillLevel=plot.y.limits[0], brush=colour, pen=None)
            else:
                self.plot.plot(plot.places, curve, pen=pg.mkPen(colour, width=2), antialias=True, name=name)
        self.plot.setRange(xRange=plot.x.limits, yRange=plot.y.limits, padding=0.05)


class ListingCell(Cell):
    followed = Signal(int)
    """The offset of a line that was chosen."""

    def __init__(self) -> None:
        self.list = QListWidget()
        super().__init__(self.list)
        self._listing = Listing("", ())
        self.list.setProperty("role", "mono")
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.currentRowChanged.connect(self._follow)

    def display(self, listing: Listing) -> None:
        """The same lines keep their place, so that choosing one does not lose it."""
        self.title.setText(listing.title + ": none" * (not listing.lines))
        self.list.setAccessibleName(listing.title)
        if listing.lines != self._listing.lines:
            self._listing = Listing("", ())
            self.list.clear()
            self.list.addItems(listing.lines)
        self._listing = listing

    def _follow(self, line: int) -> None:
        if 0 <= line < len(self._listing.offsets):
            self.followed.emit(self._listing.offsets[line])
