"""Two aligned pictures in the questioned one's frame: side by side, under a swipe, flickering, or subtracted."""

from dataclasses import replace
from enum import StrEnum

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from grainscope.case import Judgement
from grainscope.runtime.text import capitalised
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.view import View, Viewing, examiners_marks
from grainscope_app.window.versions.pairing import Pairing
from grainscope_app.window.viewer import marks
from grainscope_app.window.viewer.layers import PHOTO, Group, ViewLayer
from grainscope_app.window.viewer.marks import Mark
from grainscope_app.window.viewer.tiles import StyledLayer
from grainscope_app.window.widgets.parts import row

FLICKER_INTERVAL = 500
"""Milliseconds. Two changes a second stay below the rate that can trouble a photosensitive viewer."""


class Mode(StrEnum):
    """Each is also the key of its command."""

    BESIDE = "aligned"
    SWIPE = "aligned-swipe"
    FLICKER = "aligned-flicker"
    DIFFERENCE = "aligned-difference"
    STORED = "as-stored"


class AlignedView(View):
    """It is told what to show. Its examination is the questioned exhibit's, whose notes it draws."""

    def __init__(self, examination: Examination, viewing: Viewing, name: str) -> None:
        self._shown: tuple[str, list[ViewLayer], list[Mark]] = "", [], []
        super().__init__(examination, viewing, name)

    def display(self, caption: str, layers: list[ViewLayer], regions: list[Mark]) -> None:
        self._shown = caption, layers, regions
        self.refresh()

    def refresh(self) -> None:
        caption, layers, regions = self._shown
        styled = [StyledLayer(each, each.spec, 1) for each in layers if self.isVisible()]
        bare = self._viewing.outlines_hidden or self._viewing.layers_hidden
        self.caption.setText(caption)
        self.legend.display([each for each in styled if each.shown is not PHOTO])
        drawn = [] if bare else regions + examiners_marks(self.examination, labelled=True)
        self.pane.display(self.examination.stack.shape if styled else (0, 0), styled, drawn)


class AlignedCanvas(QWidget):
    drawn = Signal(object, object)

    def __init__(self, pairing: Pairing, questioned: Examination, viewing: Viewing) -> None:
        super().__init__()
        self._pairing, self._examination = pairing, questioned
        self.mode = Mode.BESIDE
        self.left = AlignedView(questioned, viewing, "Reference, aligned")
        self.main = AlignedView(questioned, viewing, "Questioned picture")
        self.setLayout(row(self.left, self.main, gap=2))
        self.showing_reference = False
        self._flicker = QTimer(self, interval=FLICKER_INTERVAL)
        self._flicker.timeout.connect(self._alternate)
        for view in self.left, self.main:
            view.pane.drawn.connect(self.drawn)
        pairing.changed.connect(self._refresh)
        pairing.marks_changed.connect(self._refresh)

    def arrange(self, mode: Mode) -> None:
        self.mode = mode
        self.left.setVisible(mode is Mode.BESIDE)
        self.main.pane.swipe = 0.5 if mode is Mode.SWIPE else None
        self._refresh()

    def _alternate(self) -> None:
        self.showing_reference = not self.showing_reference
        self._refresh()

    def _refresh(self) -> None:
        compared, own = self._pairing.aligned, self._examination.stack.get(PHOTO.key)
        if not (compared and self.mode is Mode.FLICKER):
            self._flicker.stop()
        elif not self._flicker.isActive():
            self._flicker.start()
        if compared is None or compared.reference is None or own is None:
            self.left.display("", [], [])
            self.main.display("", [], [])
            return
        first, second = capitalised(compared.names.reference), compared.names.questioned
        verdict = self._pairing.verdict
        colour = marks.DISMISSED if verdict and verdict.status is Judgement.DISMISSED else marks.FINDING
        regions = [
            Mark.around(each.outline, colour, each.label, each is self._pairing.chosen)
            for each in compared.comparison.regions
        ]
        self.left.display(f"{first}, laid on {second}", [compared.reference], regions)
        if self.mode is Mode.SWIPE:  # A pane draws all but the photo's group on one side of its divider only.
            layers = [compared.reference, replace(own, group=Group.RESULT)]
            self.main.display(f"{first} on the left, {second} on the right", layers, regions)
        elif self.mode is Mode.FLICKER and self.showing_reference:
            self.main.display(first, [compared.reference], regions)
        elif self.mode is Mode.DIFFERENCE and compared.difference:
            self.main.display("Difference, after tones and sharpness were matched", [compared.difference], regions)
        else:
            self.main.display(second, [own], regions)
