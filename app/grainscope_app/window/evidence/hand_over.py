"""Packing a hand-over bag, and opening one."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from grainscope.case import Case
from grainscope.case.handover.bag import pack, unpack
from grainscope.results.files import new_folder
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.parts import Dialog, ask_where, progress_bar
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row, show_message


class PackDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        super().__init__(parent, "Pack for hand-over", 580, 200)
        self._case = case
        self.worker = Worker(self)
        self.status = Label(wrap=True, selectable=True)
        self.sha256 = Label(role="mono", selectable=True)
        self.start = button("Pack…", self._pack, primary=True)
        self.worker.busy_changed.connect(self.start.setDisabled)
        what = Label(
            "The bag is one zip file with the originals, every result, the log and all reports. The other side can "
            "check it without Grainscope, or use Grainscope to compute every result again.",
            wrap=True,
        )
        warning = Label(
            "It is never redacted. It holds every original with its GPS position, and every note with its history.",
            "warning",
            wrap=True,
        )
        parts = what, warning, progress_bar(self.worker), self.status, self.sha256, STRETCH
        self.setLayout(column(*parts, row(STRETCH, button("Close", self.accept), self.start), margin=MARGIN))

    def _pack(self) -> None:
        case = self._case
        if out := ask_where(self, "Save the hand-over bag", case, "hand-over.zip", "Zipped bag"):
            self.status.setText("Verifying and packing…")
            self.sha256.clear()
            self.worker.request(
                lambda progress: pack(case, out, progress), lambda sha256: self._done(out, sha256), self.status.setText
            )

    def _done(self, out: Path, sha256: str) -> None:
        self.status.setText(f"Saved as {out}. Send its SHA-256 separately:")
        self.sha256.setText(sha256)


def pack_case(parent: QWidget, case: Case) -> PackDialog:
    dialog = PackDialog(parent, case)
    dialog.open()
    return dialog


def open_bag(parent: QWidget, bag: Path) -> Path | None:
    """Ask where, and unpack into a new folder there. Returns that folder, which opens as a read-only case."""
    place = QFileDialog.getExistingDirectory(parent, "Choose where to unpack the bag", str(bag.parent))
    if not place:
        return None
    dialog = Dialog(parent, "Unpacking", 420)
    worker = Worker(dialog)
    buttons = row(STRETCH, button("Cancel", dialog.reject))
    dialog.setLayout(column(Label(f"Unpacking {bag.name}", wrap=True), progress_bar(worker), buttons, margin=MARGIN))
    unpacked: list[Path] = []

    def done(folder: Path) -> None:
        unpacked.append(folder)
        dialog.accept()

    def failed(message: str) -> None:
        dialog.reject()
        show_message(parent, "The bag was not opened", message, error=True)

    worker.request(lambda progress: unpack(bag, new_folder(Path(place), bag.stem), progress), done, failed)
    dialog.exec()
    return unpacked[0] if unpacked else None
