"""The photo's pattern in each channel, a selected region's own beside it, and the mixture's histogram."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from PySide6.QtGui import QPixmap, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from grainscope.model.layer import LayerSpec
from grainscope.render.colours import colourise
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.histogram import Histogram
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.viewer.tiles import StyledLayer, as_image
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, frame, row, scrolling

if TYPE_CHECKING:
    from grainscope.methods.paper.pattern import Pattern

SWATCH = 92
MIXTURE = (
    "The blocks are split in two groups, and the weaker is marked. That happens in every photo, untouched ones too, "
    "so this is not a finding."
)


class PatternRow(QWidget):
    """One pattern: a swatch for each channel."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.pattern: Pattern | None = None
        self._swatches, self._captions = [QLabel() for _ in range(3)], [Label(role="muted") for _ in range(3)]
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(2)
        for index, (swatch, caption) in enumerate(zip(self._swatches, self._captions, strict=True)):
            swatch.setFixedSize(SWATCH, SWATCH)
            swatch.setAccessibleName(f"{name}, channel {index + 1}")
            grid.addWidget(swatch, 0, index)
            grid.addWidget(caption, 1, index)
        self.setLayout(row(grid, STRETCH))

    def display(self, pattern: "Pattern | None", spec: LayerSpec | None) -> None:
        self.pattern = pattern
        self.setVisible(pattern is not None)
        for swatch, caption in zip(self._swatches, self._captions, strict=True):
            swatch.clear()
            caption.clear()
        if pattern and spec:
            for index, (channel, form) in enumerate(zip(pattern.channels, pattern.forms, strict=True)):
                self._swatches[index].setPixmap(self._swatch(pattern.centred[..., index], spec))
                self._captions[index].setText(channel.capitalize() + ", strength" * (form == "absolute"))

    def _swatch(self, values: NDArray[Any], spec: LayerSpec) -> QPixmap:
        side = round(SWATCH * self.devicePixelRatioF())
        swatch = QPixmap.fromImage(as_image(colourise(values, spec)).scaled(side, side))
        swatch.setDevicePixelRatio(self.devicePixelRatioF())
        return swatch


class PatternPanel(QWidget):
    def __init__(self, examination: Examination, actions: Actions) -> None:
        super().__init__()
        self._examination, self._looks = examination, examination.stack.looks
        self._worker = Worker(self)
        self._spec: LayerSpec | None = None
        self._measured: object = None
        self._waiting, self._about = Label(role="muted", wrap=True), Label(role="small", wrap=True)
        self.whole, self.region = PatternRow("Pattern of the photo"), PatternRow("Pattern of the selection")
        self._legend = Legend(titled=False, indent=0)
        self.tile = QCheckBox("Tile it over the photo")
        self.tile.clicked.connect(self._tile)
        self._selection = Label(role="muted", wrap=True)
        self._select = frame(row(button("Select a region", actions["select"].trigger, "square-dashed"), STRETCH))
        self.histogram = Histogram()
        self._body = frame(
            column(
                column(Label("Pattern of the photo", "section"), self._about, self.whole, gap=4),
                column(Label("Pattern of the selection", "section"), self._selection, self._select, self.region, gap=4),
                column(self._legend, self.tile, gap=2),
                column(
                    Label("Block correlations", "section"), self.histogram, Label(MIXTURE, "muted", wrap=True), gap=4
                ),
                gap=12,
            )
        )
        self.setLayout(column(scrolling(frame(column(self._waiting, self._body, STRETCH, margin=MARGIN)))))
        for changed in (examination.stages_changed, examination.activity_changed, examination.marks_changed):
            changed.connect(self._refresh)
        self._looks.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _tile(self, on: bool) -> None:
        assert self._spec is not None
        self._looks.change(self._spec, visible=on)

    def _refresh(self) -> None:
        examination = self._examination
        if self.isVisible():
            examination.derive_stages()
        stages = examination.stages if self.isVisible() else None
        self._body.setVisible(stages is not None)
        self._waiting.setVisible(stages is None)
        self._waiting.setText(examination.problem or examination.activity)
        if stages is None or (overlays := examination.overlays) is None:
            self._worker.cancel()
            self._measured = None
            return
        self._spec = overlays.pattern
        shown = self._looks.shown(self._spec)
        if layer := examination.stack.get(shown.key):
            self._legend.display([StyledLayer(layer, shown, 1)])
        self.tile.setChecked(self._looks.of(self._spec).visible)
        self._about.setText(overlays.words(shown.key))
        self.whole.setToolTip(f"{stages.block_size} × {stages.block_size} pixels; denoiser {stages.denoiser}")
        self.whole.display(stages.pattern, shown)
        self.region.display(self.region.pattern, shown)
        if self._measured != (stages, box := examination.selection):
            self._measured = stages, box
            self.histogram.display(stages.mixture)
            self._worker.cancel()
            self._show_region(None)
            if box:
                self._selection.setText("Measuring…")
                self._worker.request(lambda _: stages.region_pattern(box), self._show_region)

    def _show_region(self, pattern: "Pattern | None") -> None:
        box = self._examination.selection
        self.region.display(pattern, self._spec and self._looks.shown(self._spec))
        self._select.setVisible(box is None)
        if box is None:
            self._selection.setText("Drag a box on the photo to set its own pattern beside the photo's.")
        elif pattern is None:
            self._selection.setText("The selection holds no whole block. Select a larger one.")
        else:
            self._selection.setText("{2} × {3} pixels from x {0}, y {1}.".format(*box))
