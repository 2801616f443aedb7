"""The File panel's page of the other pictures that a file carries. They are decoded only once the page is seen."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from grainscope.photo.carried import Carried, Kind
from grainscope.runtime.text import capitalised
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.file_panel.loading import small_picture
from grainscope_app.window.file_panel.parts import PICTURE_WIDTH, show_picture
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, frame, row


class Inside(QWidget):
    taken_out = Signal(str)
    """The key of a picture that is to become an exhibit."""

    def __init__(self, carried: Sequence[Carried], orientation: int, can_take_out: bool) -> None:
        super().__init__()
        self._orientation = orientation
        self._worker = Worker(self)
        self._undecoded: list[tuple[Carried, QLabel, Label]] = []
        cards = [self._card(each, can_take_out) for each in carried]
        remark = "Viewers show none of these." if cards else "The file carries no other picture."
        self.setLayout(column(Label(remark, "muted", wrap=True), *cards, STRETCH, margin=MARGIN))

    def showEvent(self, event: QShowEvent) -> None:
        for inside, picture, size in self._undecoded:
            job = partial(_decode, inside, self._orientation)
            self._worker.enqueue(job, partial(_show, inside, picture, size), size.setText)
        self._undecoded.clear()

    def _card(self, inside: Carried, can_take_out: bool) -> QWidget:
        picture, size = QLabel(), Label("", "muted", wrap=True)
        picture.setFixedWidth(PICTURE_WIDTH)
        picture.setAlignment(Qt.AlignmentFlag.AlignTop)
        if inside.kind is not Kind.CLIP:
            size.setText("Reading…")
            self._undecoded.append((inside, picture, size))
        take = button("Make exhibit", lambda: self.taken_out.emit(inside.key))
        take.setAccessibleName(f"Make an exhibit of the {inside.words}")
        take.setEnabled(can_take_out)
        title, place = Label(capitalised(inside.kind.words), "strong", wrap=True), capitalised(inside.place)
        words = column(title, Label(place, "muted", wrap=True), size, STRETCH, row(take, STRETCH), gap=3)
        return frame(row(words, margin=8) if inside.kind is Kind.CLIP else row(picture, words, margin=8), "card")


def _decode(inside: Carried, orientation: int, _: Progress) -> tuple[NDArray[np.uint8], str]:
    return small_picture(inside, orientation)


def _show(inside: Carried, picture: QLabel, size: Label, decoded: tuple[NDArray[np.uint8], str]) -> None:
    show_picture(picture, inside.kind.words, decoded[0])
    size.setText(decoded[1])
