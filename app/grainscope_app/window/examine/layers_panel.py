"""Every layer, with its visibility, opacity, colours and limits, and its value under the cursor."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QSizePolicy, QSlider, QWidget

from grainscope.model.layer import LayerSpec
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.view import View, Viewing
from grainscope_app.window.viewer.layers import COLOUR_MAPS, Group, Looks, ViewLayer, titled_empty
from grainscope_app.window.widgets.icons import set_icon
from grainscope_app.window.widgets.parts import (
    MARGIN,
    STRETCH,
    Label,
    button,
    column,
    frame,
    icon_button,
    menu_text,
    row,
    scrolling,
    tooltip,
)

SLIDER_WIDTH = 60


class LayersPanel(QWidget):
    export_wanted = Signal(str)
    """The key of a layer."""

    def __init__(self, viewing: Viewing, examinations: Sequence[Examination]) -> None:
        super().__init__()
        self._looks, self._examinations = viewing.looks, examinations
        self.rows: dict[str, LayerRow] = {}
        self._groups = {group: column(Label(group.value, "section"), gap=3) for group in reversed(Group)}
        self._frames = {group: frame(layout) for group, layout in self._groups.items()}
        self.setLayout(column(scrolling(frame(column(*self._frames.values(), STRETCH, margin=MARGIN, gap=14)))))
        viewing.pointed.connect(self._show_values)
        viewing.looks.changed.connect(self._refresh)
        for examination in examinations:
            examination.stack.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        """Rows are kept from photo to photo, so that what is unfolded stays so."""
        if not self.isVisible():
            return
        layers = {layer.spec.key: layer for each in reversed(self._examinations) for layer in each.stack}
        covered = self._examinations[0].stack.covered()
        empty = frozenset.intersection(*(each.empty for each in self._examinations))
        for key, layer in layers.items():
            if key not in self.rows:
                self.rows[key] = LayerRow(self._looks, layer.spec, exportable=len(self._examinations) == 1)
                self.rows[key].export_wanted.connect(self.export_wanted)
                self._groups[layer.group].addWidget(self.rows[key])
            self.rows[key].refresh(layer, covered.get(key, ""), key in empty)
        for key, each in self.rows.items():
            each.setVisible(key in layers)
        for group, part in self._frames.items():
            part.setVisible(any(layer.group is group for layer in layers.values()))

    def _show_values(self, view: View, pixel: tuple[int, int] | None) -> None:
        if self.isVisible():
            for key, each in self.rows.items():
                layer = view.examination.stack.get(key)
                each.show_value(layer.reading(*pixel) if layer and pixel else "")


class LayerRow(QWidget):
    """One line, ticked or not, so that no row moves from under the cursor.

    The value takes the slider's place while the cursor is on the photo, where it cannot reach the slider anyway.
    """

    export_wanted = Signal(str)

    def __init__(self, looks: Looks, spec: LayerSpec, exportable: bool) -> None:
        super().__init__()
        self._looks, self._spec, self._exportable = looks, spec, exportable
        self.tick = QCheckBox()
        self.tick.setMinimumWidth(60)
        self.tick.clicked.connect(lambda on: looks.change(self._spec, visible=on))
        self.covered = Label("hidden", "warning")
        self.value = Label(role="muted")
        self.value.setAccessibleName(f"{spec.title} under the cursor")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setAccessibleName(f"Opacity of {spec.title}")
        self.opacity.setToolTip("Opacity")
        self.opacity.valueChanged.connect(lambda percent: looks.change(self._spec, opacity=percent / 100))
        self.unfold = icon_button("chevron-right", f"More about {spec.title}", self._toggle)
        self.unfold.setProperty("role", "quiet")
        self.editor: LookEditor | None = None
        self.opacity.setFixedWidth(SLIDER_WIDTH)
        self._adjustable = False
        self._column = column(
            row(self.tick, self.covered, STRETCH, self.value, self.opacity, self.unfold, gap=4), gap=0
        )
        self.setLayout(self._column)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def refresh(self, layer: ViewLayer, covered_by: str, empty: bool) -> None:
        self.covered.setVisible(bool(covered_by))
        self.covered.setToolTip(tooltip(f"It lies under “{covered_by}”. Make that less opaque, or switch it off."))
        self._spec = layer.spec
        look = self._looks.of(layer.spec)
        self.tick.setText(menu_text(titled_empty(layer.spec) if empty else layer.spec.title))
        self.tick.setToolTip(tooltip(layer.spec.caption))
        self.tick.setChecked(look.visible)
        with QSignalBlocker(self.opacity):
            self.opacity.setValue(round(100 * look.opacity))
        self._adjustable = look.visible and layer.group is not Group.PHOTO
        self.show_value(self.value.text())
        if self.editor:
            self.editor.refresh(layer.spec)

    def show_value(self, value: str) -> None:
        self.value.setText(value)
        self.opacity.setVisible(self._adjustable and not value)

    def _toggle(self) -> None:
        if self.editor:
            self.editor.hide()
            self.editor.deleteLater()
            self.editor = None
        else:
            self.editor = LookEditor(self._looks, self._spec)
            self.editor.export.clicked.connect(lambda: self.export_wanted.emit(self._spec.key))
            self._column.addWidget(self.editor)
            self.editor.export.setVisible(self._exportable)
        set_icon(self.unfold, "chevron-down" if self.editor else "chevron-right")


class LookEditor(QWidget):
    def __init__(self, looks: Looks, spec: LayerSpec) -> None:
        super().__init__()
        self._looks, self._spec = looks, spec
        self._caption = Label(role="muted", wrap=True)
        self.colours = QComboBox()
        self.colours.setAccessibleName(f"Colour map of {spec.title}")
        self.colours.addItems(list(dict.fromkeys((spec.colours, *COLOUR_MAPS))))
        self.colours.textActivated.connect(lambda name: looks.change(self._spec, colours=name))
        self.low, self.high = self._limit("Lower"), self._limit("Upper")
        self.reset = button("Reset", lambda: looks.reset(self._spec))
        self.export = button("Export PNG…", lambda: None, "download")
        form = QFormLayout(verticalSpacing=6)
        form.addRow("Colours", self.colours)
        form.addRow("Limits", limits := row(self.low, self.high, gap=4))
        card = frame(column(self._caption, form, row(self.export, self.reset, STRETCH, gap=6), margin=10), "card")
        self.setLayout(column(card))
        self.setContentsMargins(0, 4, 0, 6)
        form.setRowVisible(self.colours, spec.kind == "map")
        form.setRowVisible(limits, spec.kind != "mask")
        self.refresh(spec)

    def refresh(self, spec: LayerSpec) -> None:
        self._spec = spec
        look = self._looks.of(spec)
        self._caption.setText(spec.caption)
        self.colours.setCurrentText(look.colours)
        for box, limit in zip((self.low, self.high), look.limits, strict=True):
            with QSignalBlocker(box):
                box.setValue(limit)

    def _limit(self, name: str) -> QDoubleSpinBox:
        span = self._spec.limits[1] - self._spec.limits[0]
        box = QDoubleSpinBox(decimals=1 if span > 50 else 3)
        box.setKeyboardTracking(False)
        box.setRange(self._spec.limits[0] - 100 * span, self._spec.limits[1] + 100 * span)
        box.setSingleStep(5 if span > 50 else span / 20)
        box.setMinimumWidth(70)
        box.setAccessibleName(f"{name} limit of {self._spec.title}")
        box.valueChanged.connect(self._set_limits)
        return box

    def _set_limits(self) -> None:
        if self.low.value() < self.high.value():
            self._looks.change(self._spec, limits=(self.low.value(), self.high.value()))
        else:
            self.refresh(self._spec)
