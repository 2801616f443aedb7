"""The laboratory's letterhead."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFileDialog, QLabel, QWidget

from grainscope.case import stationery
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.evidence.parts import attempt, text_box
from grainscope_app.window.widgets.parts import STRETCH, button, row

LOGO_SIZE = 180, 56


class LetterheadDialog(FormDialog):
    def __init__(self, parent: QWidget, letterhead: stationery.Letterhead) -> None:
        explanation = "It heads the cover of every report that you write, below the case's organisation."
        super().__init__(parent, "The laboratory's letterhead", explanation, "Save")
        self.text = text_box("Address", "Such as the unit and its address", 5, letterhead.text)
        self._picture = QLabel()
        self._picture.setFixedHeight(LOGO_SIZE[1])
        self.choose, self.remove = button("Choose…", self._choose), button("Remove", lambda: self._set_logo(b""))
        self.form.addRow("Address", self.text)
        self.form.addRow("Logo", row(self._picture, STRETCH, self.choose, self.remove))
        self._set_logo(letterhead.logo)

    def submit(self) -> None:
        stationery.set_letterhead(stationery.Letterhead(self.text.toPlainText(), self._logo))

    def _choose(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Choose the logo", "", "Pictures (*.png *.jpg *.jpeg)")[0]:
            attempt(self, lambda: self._set_logo(stationery.read_logo(Path(chosen))))

    def _set_logo(self, logo: bytes) -> None:
        self._logo, picture = logo, QPixmap()
        if picture.loadFromData(logo):
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaled(*LOGO_SIZE, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        self._picture.setPixmap(picture)
        self.remove.setEnabled(bool(logo))
