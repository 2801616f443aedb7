"""Gives the File panel the photo in hand, while it is in sight."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from grainscope.case import CaseError, Comparison
from grainscope.photo import Photo
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.file_panel.panel import FilePanel
from grainscope_app.window.widgets.parts import column


class FileTab(QWidget):
    def __init__(self, examination: Examination) -> None:
        super().__init__()
        self._examination = examination
        self._shown: Photo | None = None
        self.panel = FilePanel()
        self.setLayout(column(self.panel))
        examination.changed.connect(self._refresh)
        self.panel.trust_checked.connect(self._record)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        photo = self._examination.photo
        wanted = photo if self.isVisible() or photo is self._shown else None
        if wanted is not self._shown:
            self._shown = wanted
            self.panel.show_photo(wanted)

    def _record(self, check: Comparison) -> None:
        session = self._examination.session
        try:
            session.case.cameras.record(replace(check, exhibit=self._examination.exhibit))
        except CaseError as error:
            session.problem.emit(str(error))
