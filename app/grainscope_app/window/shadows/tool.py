"""The bar below the photo while the tool is in hand. Every change is saved in the case at once."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFrame, QLineEdit, QSizePolicy

from grainscope.case import Change, Role
from grainscope.case.examinations.shadows import Construction, constructions, save_construction, titled
from grainscope.errors import GrainscopeError
from grainscope.runtime.text import capitalised
from grainscope.shadows.geometry import MIN_RADIUS
from grainscope.shadows.wording import Kind
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.shadows.overlay import Overlay
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.widgets.parts import GAP, STRETCH, Label, button, column, icon_button, restyle, row

RADIUS_SHARE = 1 / 300
"""Of the photo's longer side: the uncertainty that a first pair is offered, about three pixels of a fitted view."""
_HINTS = {
    Kind.SHADOWS: "Drag from a point on a shadow to the point that casts it. Mark the shadows of one light only.",
    Kind.REFLECTIONS: "Drag from a point on an object to its reflection. Mark the images in one flat mirror only.",
}


class ShadowTool(QFrame):
    """Hidden until the tool is chosen. While it shows, the left button marks pairs on `pane`."""

    def __init__(self, examination: Examination, pane: Pane) -> None:
        super().__init__()
        self._examination = examination
        self.overlay = Overlay(pane)
        self.current: Construction | None = None
        self._undo: list[Construction] = []
        self._kept: list[Construction] = []
        self._shape = 0, 0
        self.choice = QComboBox(minimumContentsLength=14)
        self.choice.setAccessibleName("Marks")
        self.choice.activated.connect(self._choose)
        self._ends = Label(), Label()
        self.radii = self._radius_box("Uncertainty of the start"), self._radius_box("Uncertainty of the end")
        self.remove_pair = button("Remove pair", self._remove_pair)
        self.locate = icon_button("crosshair", "Show where the wedges meet", self.overlay.show_meeting_place)
        self.undo = icon_button("undo-2", "Undo the last change to the marks", self._take_back)
        self.remove = icon_button("trash-2", "Remove these marks", lambda: self._change(removed=True))
        self.result = Label(wrap=True, selectable=True)
        self.result.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.result.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 6)  # The photo must not move during a drag.
        self.text = QLineEdit(placeholderText="Your comment")
        self.text.setAccessibleName("Comment on the marks")
        self.text.editingFinished.connect(self._keep_typing)
        self.in_report = QCheckBox("In the report")
        self.in_report.clicked.connect(lambda checked: self._change(in_report=checked))
        uncertainties = self._ends[0], self.radii[0], self._ends[1], self.radii[1]
        top = row(self.choice, self.locate, STRETCH, *uncertainties, self.remove_pair, self.undo, self.remove, gap=6)
        self.setLayout(column(top, self.result, row(self.text, self.in_report), margin=GAP, gap=6))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()
        self.overlay.changed.connect(self._show_state)
        self.overlay.finished.connect(lambda: self._change(pairs=self.overlay.pairs))
        examination.changed.connect(self._follow_exhibit)
        examination.session.closing.connect(self._leave)
        examination.session.written.connect(self._follow_case)

    def _radius_box(self, name: str) -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=1, minimum=MIN_RADIUS, maximum=9999, suffix=" px")
        box.setKeyboardTracking(False)
        box.setAccessibleName(name)
        box.setToolTip("How far the true point may lie from the mark. It applies to the chosen pair, and to the next.")
        box.valueChanged.connect(self._resize)
        return box

    def showEvent(self, event: QShowEvent) -> None:
        self.overlay.show()
        self._follow_exhibit()

    def hideEvent(self, event: QHideEvent) -> None:
        self._keep_typing()
        self.overlay.hide()

    def _leave(self) -> None:
        self._keep_typing()
        self.current, self._undo = None, []
        self.overlay.display(())

    def _follow_exhibit(self) -> None:
        exhibit, shape = self._examination.exhibit, self._examination.stack.shape
        if self.current and self.current.exhibit != exhibit:
            self._leave()
        if shape[0] and shape != self._shape:
            self._shape, radius = shape, max(2.0, round(RADIUS_SHARE * max(shape)))
            self.overlay.radii = radius, radius
        if self.current is None and exhibit is not None and self.isVisible():
            kept = constructions(self._examination.session.case, exhibit)
            self._open(kept[-1] if kept else Construction(exhibit))
        self._show_state()

    def _follow_case(self, change: Change) -> None:
        if change.kind in ("acting", "person"):
            self._show_state()

    def _open(self, construction: Construction, chosen: int | None = None) -> None:
        self.current = construction
        titles = titled(constructions(self._examination.session.case, construction.exhibit))
        self._kept = [*titles.values(), *(Construction(construction.exhibit, kind) for kind in Kind)]
        self.choice.clear()
        self.choice.addItems([*titles, *(f"New {kind}" for kind in Kind)])
        same = [(each.key, each.kind) == (construction.key, construction.kind) for each in self._kept]
        self.choice.setCurrentIndex(same.index(True))
        self.text.setText(construction.text)
        self.in_report.setChecked(construction.in_report)
        self.overlay.display(construction.pairs, chosen)
        self._show_state()

    def _choose(self, index: int) -> None:
        chosen = self._kept[index]
        self._keep_typing()
        if not (self.current and chosen.key and chosen.key == self.current.key):
            self._open(chosen)

    def _show_state(self) -> None:
        current, overlay, session = self.current, self.overlay, self._examination.session
        may_write = session.writable and session.case.people.acting().role is Role.EXAMINER
        overlay.editable = editable = bool(current and may_write and self._examination.photo)
        self.choice.setEnabled(current is not None)
        for control in (*self.radii, self.text, self.in_report, self.remove):
            control.setEnabled(editable and bool(control in self.radii or (current and current.key)))
        self.remove_pair.setEnabled(editable and overlay.chosen is not None)
        self.locate.setEnabled(overlay.meeting_place() is not None)
        self.undo.setEnabled(editable and bool(self._undo))
        if overlay.chosen is not None:
            overlay.radii = overlay.pairs[overlay.chosen][2:]
        kind = current.kind if current else Kind.SHADOWS
        for label, box, end, radius in zip(self._ends, self.radii, kind.ends, overlay.radii, strict=True):
            label.setText(f"{capitalised(end)} ±")
            with QSignalBlocker(box):
                box.setValue(radius)
        shown = Construction(0, kind, overlay.pairs)
        if len(shown.pairs) < 2 and editable:
            self._say(f"{_HINTS[kind]} Drag a point to move it, and use the right button to pan.", "muted")
        else:
            self._say(
                shown.statement if shown.pairs else "Nothing is marked.", "strong" * bool(shown.solution.conflict)
            )

    def _say(self, words: str, role: str) -> None:
        self.result.setText(words)
        restyle(self.result, "role", role)

    def _resize(self) -> None:
        overlay = self.overlay
        overlay.radii = self.radii[0].value(), self.radii[1].value()
        if (at := overlay.chosen) is not None:
            pair = overlay.pairs[at]._replace(start_radius=overlay.radii[0], end_radius=overlay.radii[1])
            self._change(pairs=(*overlay.pairs[:at], pair, *overlay.pairs[at + 1 :]))

    def _remove_pair(self) -> None:
        at, self.overlay.chosen = self.overlay.chosen, None
        self._change(pairs=tuple(pair for index, pair in enumerate(self.overlay.pairs) if index != at))

    def _keep_typing(self) -> None:
        if self.current and self.current.text != self.text.text().strip():
            self._change()

    def _change(self, **changes: Any) -> None:
        """With what has been typed meanwhile."""
        if before := self.current:
            after = replace(before, text=self.text.text().strip(), **changes)
            if after == before:
                self._show_state()
            elif saved := self._save(after):
                self._undo.append(before if before.key else replace(saved, removed=True))
                self.undo.setEnabled(True)

    def _take_back(self) -> None:
        self._save(self._undo.pop())

    def _save(self, construction: Construction) -> Construction | None:
        try:
            saved = save_construction(self._examination.session.case, construction)
        except GrainscopeError as error:
            self.overlay.display(self.current.pairs if self.current else ())
            self._say(f"That change was not saved. {error}", "warning")
            return None
        self._open(Construction(saved.exhibit, saved.kind) if saved.removed else saved, self.overlay.chosen)
        return saved
