"""The block correlations, the two components that were fitted to them, and the threshold."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from grainscope_app.window.widgets.parts import Label, column, row, swatch
from grainscope_app.window.widgets.theme import NEUTRAL, themes

if TYPE_CHECKING:
    from grainscope.methods.paper.mixture import Mixture

WEAK, STRONG = "#e08a2e", "#4d8fd6"


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.mixture: Mixture | None = None
        self.plot = pg.PlotWidget(enableMenu=False, background=None)
        self.plot.setAccessibleName("Histogram of the block correlations")
        self.plot.setFixedHeight(130)
        self.plot.setMouseEnabled(False, False)
        self.plot.setAcceptDrops(False)
        self.plot.hideButtons()
        self.plot.hideAxis("left")
        self._weak, self._strong, self._threshold = (Label(role="muted", wrap=True) for _ in range(3))
        keys = [
            row(swatch(colour), label, gap=6)
            for colour, label in ((WEAK, self._weak), (STRONG, self._strong), (NEUTRAL, self._threshold))
        ]
        self.setLayout(column(self.plot, *keys, gap=2))
        themes.changed.connect(self._draw)

    def display(self, mixture: "Mixture | None") -> None:
        self.mixture = mixture
        self.setVisible(mixture is not None)
        self._draw()

    def _draw(self) -> None:
        self.plot.clear()
        if (mixture := self.mixture) is None:
            return
        theme, axis = themes.current, self.plot.getAxis("bottom")
        self.plot.setBackground(theme.panel)
        axis.setPen(theme.disabled)
        axis.setTextPen(theme.muted)
        axis.setStyle(maxTickLevel=0, tickLength=4)
        occupied = np.flatnonzero(mixture.histogram)
        low, high = mixture.edges[occupied[0]], mixture.edges[occupied[-1] + 1]
        self.plot.plot(mixture.edges, mixture.histogram, stepMode="center", fillLevel=0, brush=f"{NEUTRAL}66", pen=None)
        along = np.linspace(low, high, 200)
        for component, colour, label, name in (
            (mixture.weak, WEAK, self._weak, "Weaker"),
            (mixture.strong, STRONG, self._strong, "Stronger"),
        ):
            self.plot.plot(along, component.density(along), pen=pg.mkPen(colour, width=2), antialias=True)
            label.setText(f"{name}: {component.weight:.0%} of blocks, mean {component.mean:z.2f}")
        for boundary in mixture.boundaries:
            self.plot.addLine(x=boundary, pen=pg.mkPen(theme.text, style=Qt.PenStyle.DashLine))
        crossings = " and ".join(dict.fromkeys(f"{boundary:z.2f}" for boundary in mixture.boundaries))
        self._threshold.setText(f"Split at {crossings}, dashed" if crossings else "The groups do not cross")
        # Flat blocks all fall in one bin, which would dwarf the rest.
        self.plot.setRange(xRange=(low, high), yRange=(0, 1.15 * np.sort(mixture.histogram)[-3]), padding=0.02)
