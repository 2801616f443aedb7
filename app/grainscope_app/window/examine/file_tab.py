"""Gives the File panel the photo in hand, while it is in sight."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from grainscope.photo import Photo
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.file_panel.panel import FilePanel
from grainscope_app.window.widgets import column


class FileTab(QWidget):
    def __init__(self, examination: Examination) -> None:
        super().__init__()
        self._examination = examination
        self._shown: Photo | None = None
        self.panel = FilePanel()
        self.setLayout(column(self.panel))
        examination.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        photo = self._examination.photo
        if photo is not self._shown:
            self._shown = photo if self.isVisible() else None
            self.panel.show_photo(self._shown)
