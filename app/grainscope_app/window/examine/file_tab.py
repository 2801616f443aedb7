"""Gives the File panel the photo in hand, while it is in sight."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from grainscope.case.examinations.history import check_against
from grainscope.case.exhibits.describing_anew import add_carried
from grainscope.photo import Photo
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.file_panel.panel import FilePanel
from grainscope_app.window.widgets.parts import column


class FileTab(QWidget):
    made = Signal(int)
    """The id of an exhibit that was made of a carried picture."""

    def __init__(self, examination: Examination) -> None:
        super().__init__()
        self._examination = examination
        self._shown: Photo | None = None
        self.panel = FilePanel()
        self.setLayout(column(self.panel))
        examination.changed.connect(self._refresh)
        self.panel.trust_checked.connect(self._record)
        self.panel.taken_out.connect(self._take_out)
        self._worker = Worker(self)
        self._worker.failed.connect(examination.session.problem)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        photo = self._examination.photo
        wanted = photo if self.isVisible() or photo is self._shown else None
        if wanted is not self._shown:
            self._shown = wanted
            self._show(wanted)

    def _show(self, photo: Photo | None) -> None:
        session, number = self._examination.session, self._examination.exhibit
        if photo is None or number is None:
            self.panel.show_photo(None)
            return
        exhibit = session.case.exhibits.get(number)
        self.panel.can_take_out = session.writable
        self.panel.show_photo(photo, exhibit.name, exhibit.modified)

    def _take_out(self, key: str) -> None:
        case, parent = self._examination.session.case, self._examination.exhibit
        if parent is not None:
            self._worker.enqueue(lambda _: add_carried(case, parent, key), lambda made: self.made.emit(made.id))

    def _record(self, trust_list: Path) -> None:
        case, exhibit = self._examination.session.case, self._examination.exhibit
        if exhibit is not None:
            self._worker.enqueue(lambda _: check_against(case, exhibit, trust_list))
