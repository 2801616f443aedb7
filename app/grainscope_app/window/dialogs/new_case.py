"""Asks where a case is to be kept, and whose it is."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from grainscope.case import CaseError, Details
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.shell.preferences import recall, remember
from grainscope_app.window.widgets.parts import button, row

EXPLANATION = (
    "A case is one folder. Photos are copied into it and hashed; the files you add are never changed. "
    "The details can be edited later."
)


class NewCaseDialog(FormDialog):
    def __init__(
        self, parent: QWidget, title: str, verb: str, details: Details, chosen: Callable[[Path, Details], object]
    ) -> None:
        super().__init__(parent, title, EXPLANATION, verb, width=520)
        self._chosen = chosen
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self._place = Path(recall("cases folder", documents))
        self.number = self.field("Case number", details.number)
        self.title = self.field("Title", details.title)
        self.examiner = self.field("Examiner", details.examiner or recall("examiner", ""))
        self.organisation = self.field("Organisation", details.organisation or recall("organisation", ""))
        self.folder = QLineEdit()
        self.folder.setAccessibleName("Folder")
        self.form.addRow("Folder", row(self.folder, button("Browse…", self._browse)))
        self.number.textChanged.connect(self._suggest)
        self._suggest()

    def submit(self) -> None:
        folder = Path(self.folder.text().strip()).expanduser()
        if not folder.is_absolute():
            raise CaseError("Give the whole path of the folder, or choose a place with Browse.")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise CaseError("That folder is already in use. A case needs a new or empty one.")
        texts = (each.text().strip() for each in (self.number, self.title, self.organisation, self.examiner))
        details = Details(*texts)
        remember("cases folder", str(folder.parent))
        remember("examiner", details.examiner)
        remember("organisation", details.organisation)
        self._chosen(folder, details)

    def _suggest(self) -> None:
        if not self.folder.isModified():
            name = re.sub(r"[^\w -]+", "-", self.number.text()).strip(" -")
            self.folder.setText(str(self._place / f"Case {name}".strip()))

    def _browse(self) -> None:
        if place := QFileDialog.getExistingDirectory(self, "Where to make the case's folder", str(self._place)):
            self._place = Path(place)
            self.folder.setModified(False)
            self._suggest()
