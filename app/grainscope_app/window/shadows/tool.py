"""The bar below the photo while the tool is in hand. Every change is saved in the case at once."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFrame, QLineEdit, QSizePolicy

from grainscope.case import Change, Role, Subject
from grainscope.case.examinations.shadows import GEOMETRY, Construction, constructions, save_construction, titled
from grainscope.errors import GrainscopeError
from grainscope.runtime.text import capitalised
from grainscope.shadows.drawing import LINE_COLOURS
from grainscope.shadows.geometry import LONGEST, MIN_RADIUS
from grainscope.shadows.perspective import Line
from grainscope.shadows.wording import Kind
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.shadows.overlay import Overlay
from grainscope_app.window.shadows.sun_dialog import SunDialog
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.widgets.parts import (
    GAP,
    STRETCH,
    Label,
    button,
    column,
    icon_button,
    restyle,
    row,
    swatch,
    tooltip,
)

RADIUS_SHARE = 1 / 300
"""Of the photo's longer side: the uncertainty that a first pair is offered, about three pixels of a fitted view."""
_HINTS = {
    Kind.SHADOWS: "Drag from a point on a shadow to the point that casts it. Mark the shadows of one light only.",
    Kind.REFLECTIONS: "Drag from a point on an object to its reflection. Mark the images in one flat mirror only.",
    Kind.RULER: "Drag a length to measure it. For heights, drag along two or more level edges that run one way, two "
    "that run another way, and each upright from its foot to its top.",
}


class ShadowTool(QFrame):
    """Hidden until the tool is chosen. While it shows, the left button marks pairs on `pane`."""

    def __init__(self, examination: Examination, pane: Pane, notebook: Notebook) -> None:
        super().__init__()
        self._examination = examination
        self.overlay = Overlay(pane)
        self.current: Construction | None = None
        self._undo: list[Construction] = []
        self._kept: list[Construction] = []
        self._shape = 0, 0
        self._ruler = False
        self.choice = QComboBox(minimumContentsLength=14)
        self.choice.setAccessibleName("Marks")
        self.choice.activated.connect(self._choose)
        self._ends = Label(), Label()
        self.radii = self._radius_box("Uncertainty of the start"), self._radius_box("Uncertainty of the end")
        self.remove_pair = button("Remove pair", self._remove_pair)
        self.role = QComboBox()
        self.role.setAccessibleName("What the next line is")
        for each in Line:
            self.role.addItem(swatch(LINE_COLOURS[each]).pixmap(), f"Next: {each.words}")
        self.role.setCurrentIndex(list(Line).index(Line.LENGTH))
        self.role.activated.connect(self._show_state)
        self.metres = QDoubleSpinBox(maximum=LONGEST, prefix="Known: ", suffix=" m", singleStep=0.1)
        self.metres.setSpecialValueText("Length unknown")
        self.metres.setKeyboardTracking(False)
        self.metres.setAccessibleName("Known length of the chosen line")
        self.metres.valueChanged.connect(lambda metres: self._change_chosen(metres=metres))
        self.sun = button("Sun…", self._ask_about_sun, "sun")
        self.locate = icon_button("crosshair", "Show where the wedges meet", self.overlay.show_meeting_place)
        self.undo = icon_button("undo-2", "Undo the last change to the marks", self._take_back)
        self.remove = icon_button("trash-2", "Remove these marks", lambda: self._change(removed=True))
        self.result = Label(wrap=True, selectable=True)
        self.result.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.result.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 6)  # The photo must not move during a drag.
        self.text = QLineEdit(placeholderText="Your comment")
        self.text.setAccessibleName("Comment on the marks")
        self.text.editingFinished.connect(self._keep_typing)
        self.in_report = QCheckBox("In the report")
        self.in_report.clicked.connect(lambda checked: self._change(in_report=checked))
        uncertainties = self._ends[0], self.radii[0], self._ends[1], self.radii[1]
        top = row(self.choice, self.locate, STRETCH, *uncertainties, self.remove_pair, self.undo, self.remove, gap=6)
        self.second_opinions = SecondOpinions(examination.session, notebook)
        bottom = row(self.role, self.metres, self.sun, self.text, self.in_report)
        self.setLayout(column(top, self.result, bottom, self.second_opinions, margin=GAP, gap=6))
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
            kept = [each for each in kept if (each.kind is Kind.RULER) == self._ruler]
            self._open(kept[-1] if kept else Construction(exhibit, Kind.RULER if self._ruler else Kind.SHADOWS))
        self._show_state()

    def _follow_case(self, change: Change) -> None:
        if change.is_judgement or change.kind == "person":
            self._show_state()
            self._show_opinions()

    def _show_opinions(self) -> None:
        current = self.current
        subject = Subject(current.exhibit, GEOMETRY, current.key) if current and current.key else None
        self.second_opinions.display(subject, "the marks")

    def show_marks(self, key: str) -> None:
        if kept := [each for each in self._kept if each.key == key]:
            self._open(kept[0])

    def begin(self, ruler: bool) -> None:
        """Go to the latest ruler, or to the latest shadows or reflections, unless such marks are in hand."""
        self._ruler = ruler
        if self.current and (self.current.kind is Kind.RULER) != ruler:
            self._leave()
        self._follow_exhibit()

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
        self.overlay.kind = construction.kind
        self.overlay.display(construction.pairs, chosen)
        self._show_opinions()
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
            overlay.radii = overlay.pairs[overlay.chosen].radii
        kind = current.kind if current else Kind.SHADOWS
        for label, box, end, radius in zip(self._ends, self.radii, kind.ends, overlay.radii, strict=True):
            label.setText(f"{capitalised(end)} ±")
            with QSignalBlocker(box):
                box.setValue(radius)
        self._show_ruler(kind is Kind.RULER, editable)
        self.sun.setVisible(kind is Kind.SHADOWS)
        self.sun.setEnabled(editable)
        shown = Construction(0, kind, overlay.pairs, sighting=current.sighting if current else None)
        if len(shown.pairs) < (1 if kind is Kind.RULER else 2) and editable and not shown.sighting:
            self._say(f"{_HINTS[kind]} Drag a point to move it, and use the right button to pan.", "muted")
        else:
            words = f"{shown.statement} {shown.sun_words(self._shape)}" if shown.pairs or shown.sighting else ""
            words += "A ruler decides nothing." * bool(words and kind is Kind.RULER)
            self._say(words or "Nothing is marked.", "strong" if shown.solution.conflict else "small")

    def _show_ruler(self, ruler: bool, editable: bool) -> None:
        overlay = self.overlay
        overlay.role = list(Line)[self.role.currentIndex()] if ruler else ""
        chosen = None if overlay.chosen is None else overlay.pairs[overlay.chosen]
        self.locate.setVisible(not ruler)
        self.role.setVisible(ruler)
        self.role.setEnabled(editable)
        self.metres.setVisible(ruler)
        self.metres.setEnabled(editable and chosen is not None and chosen.role in (Line.UPRIGHT, Line.LENGTH))
        with QSignalBlocker(self.metres):
            self.metres.setValue(chosen.metres if chosen else 0)

    def _ask_about_sun(self) -> None:
        if (current := self.current) and (photo := self._examination.photo):
            ruler = next((each.pairs for each in reversed(self._kept) if each.kind is Kind.RULER and each.key), ())
            SunDialog(self.window(), photo, ruler, current.sighting, lambda given: self._change(sighting=given)).open()

    def _say(self, words: str, role: str) -> None:
        self.result.setText(words)
        self.result.setToolTip(tooltip(words))
        restyle(self.result, "role", role)

    def _resize(self) -> None:
        overlay = self.overlay
        overlay.radii = self.radii[0].value(), self.radii[1].value()
        self._change_chosen(start_radius=overlay.radii[0], end_radius=overlay.radii[1])

    def _change_chosen(self, **changes: Any) -> None:
        if (at := self.overlay.chosen) is not None:
            pairs = self.overlay.pairs
            self._change(pairs=(*pairs[:at], pairs[at]._replace(**changes), *pairs[at + 1 :]))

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
