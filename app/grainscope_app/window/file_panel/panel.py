"""The File panel."""

import json
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QScrollArea, QTabWidget, QWidget

from grainscope.photo import Photo
from grainscope.photo.credentials import CredentialState
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.file_panel.inside import Inside
from grainscope_app.window.file_panel.listing import Listing
from grainscope_app.window.file_panel.loading import Shown, load
from grainscope_app.window.file_panel.overview import overview
from grainscope_app.window.file_panel.structure import structure_page
from grainscope_app.window.shell.preferences import recall, remember
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, frame, scrolling

TRUST_LIST = "trust_list"


class FilePanel(QWidget):
    trust_checked = Signal(object)
    """The path of a trust list, against which the examiner wants a check kept in the case."""
    bytes_wanted = Signal()
    taken_out = Signal(str)
    """The key of a carried picture that is to become an exhibit."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._photo: Photo | None = None
        self._known_as = "", ""
        self.can_take_out = True
        self.shown: Shown | None = None
        self._worker = Worker(self)
        self._worker.failed.connect(self._tell)
        self.overview, self.listing, self.structure, self.inside = scrolling(), Listing(), scrolling(), scrolling()
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("About the file")
        self.tabs.addTab(self.overview, "Overview")
        self.tabs.addTab(self.listing, "Metadata")
        self.tabs.addTab(self.structure, "Structure")
        self.tabs.addTab(self.inside, "Inside")
        self.tabs.setUsesScrollButtons(False)
        self.setLayout(column(self.tabs))
        self.show_photo(None)

    def show_photo(self, photo: Photo | None, name: str = "", modified: str = "") -> None:
        """The last photo's details go at once, so they are never seen beside another."""
        self._photo, self._known_as = photo, (name, modified)
        self._worker.cancel()
        self._tell("No photo is open." if photo is None else "Reading…")
        if photo is not None:
            trust_list = _trust_list()
            self._worker.request(lambda _: load(photo, trust_list, name, modified), self._take)

    def _tell(self, message: str) -> None:
        self.shown = None
        self.listing.show_fields([])
        for page in (self.overview, self.structure, self.inside):
            _replace(page, frame(column(Label(message, "muted", wrap=True), STRETCH, margin=MARGIN)))

    def _take(self, shown: Shown) -> None:
        self.shown = shown
        buttons = []
        if shown.details.credentials.state not in (
            CredentialState.NONE,
            CredentialState.REMOTE,
            CredentialState.INVALID,
        ):
            buttons.append(button("Trust list…", self._choose_trust_list))
            if shown.trust_list or shown.trust_problem:
                buttons.append(button("Forget", lambda: self._use_trust_list("")))
            if shown.trust_list:
                keep = button("Add to case", lambda: self.trust_checked.emit(_trust_list()))
                keep.clicked.connect(lambda: keep.setEnabled(False))
                buttons.append(keep)
        _replace(self.overview, overview(shown, buttons))
        _replace(self.structure, structure_page(shown, self.bytes_wanted.emit))
        inside = Inside(shown.details.evidence.carried, shown.orientation, self.can_take_out)
        inside.taken_out.connect(self.taken_out)
        _replace(self.inside, inside)
        self.listing.show_fields(shown.fields)

    def _choose_trust_list(self) -> None:
        kinds = "Certificates (*.pem *.crt *.cer);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Choose a C2PA trust list", "", kinds)[0]:
            self._use_trust_list(name)

    def _use_trust_list(self, name: str) -> None:
        remember(TRUST_LIST, json.dumps(name))
        self.show_photo(self._photo, *self._known_as)


def _replace(page: QScrollArea, content: QWidget) -> None:
    """The old content may hold the button whose click led here, so it is deleted later."""
    if old := page.takeWidget():
        old.setParent(page)
        old.hide()
        old.deleteLater()
    page.setWidget(content)


def _trust_list() -> Path | None:
    stored = json.loads(recall(TRUST_LIST, '""'))
    return Path(stored) if stored else None
