"""A camera's reference photos, and the fingerprint made from them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from grainscope.camera.fingerprint import SUFFIX
from grainscope.case import Exhibit, Intake, StoredFingerprint, add_files, readable_time
from grainscope.runtime.text import counted
from grainscope_app.window.camera import casework
from grainscope_app.window.camera.desk import Desk
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table

FINGERPRINT_FILES = f"Fingerprints (*{SUFFIX});;All files (*)"


class ReferencesPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.table = Table("Reference photos", ("Reference", "Size", "Recorded camera", "Fingerprint"), (270, 110, 190))
        self.state = Label(wrap=True)
        self.add_photos = button("Add photos…", self._ask_for_photos, "image-plus")
        self.add_folder = button("Add folder…", self._ask_for_folder, "folder-plus")
        self.export = button("Export fingerprint…", self._export, "download")
        self.enrol = button("Make fingerprint", self._enrol, primary=True)
        advice = Label(
            "References are photos that this camera is known to have taken, as it wrote them. They are kept in the "
            "case, apart from its exhibits. Select several to make the fingerprint from those alone.",
            "muted",
            wrap=True,
        )
        buttons = row(self.add_photos, self.add_folder, STRETCH, self.export, self.enrol)
        self.setLayout(column(advice, self.table, self.state, buttons, margin=MARGIN))

    def refresh(self) -> None:
        desk, fingerprint = self._desk, self._desk.fingerprint
        references = desk.case.exhibits.references(desk.camera) if desk.camera else []
        self.table.show_rows([self._row(each, fingerprint) for each in references])
        self.state.setText(_state(desk.camera, fingerprint))
        for adding in (self.add_photos, self.add_folder):
            adding.setEnabled(desk.can_write and bool(desk.camera))
        self.enrol.setEnabled(desk.can_write and bool(references))
        self.export.setEnabled(fingerprint is not None and not desk.worker.busy)

    def _row(self, reference: Exhibit, fingerprint: StoredFingerprint | None) -> tuple[str, ...]:
        description = self._desk.case.exhibits.description(reference.id)
        use = ""
        if fingerprint:
            reason = fingerprint.facts.get("left_out", {}).get(reference.label)
            use = "Used" if reference.id in fingerprint.references else f"Left out. {reason}" if reason else "Not used"
        if description is None or description.problem:
            return reference.title, "", "", description.problem if description else use
        return reference.title, f"{description.width} × {description.height}", description.camera, use

    def _ask_for_photos(self) -> None:
        self._add(QFileDialog.getOpenFileNames(self, "Add reference photos")[0])

    def _ask_for_folder(self) -> None:
        self._add([QFileDialog.getExistingDirectory(self, "Add a folder of reference photos")])

    def _add(self, names: list[str]) -> None:
        case, camera = self._desk.case, self._desk.camera
        if paths := [Path(name) for name in names if name]:
            self._desk.run(
                "Adding reference photos",
                lambda progress: add_files(case, paths, reference=camera, progress=progress),
                self._added,
            )

    def _added(self, intake: Intake) -> None:
        if intake.failed:
            path, reason = intake.failed[0]
            self._desk.complain(f"{counted(len(intake.failed), 'file')} could not be added. {path.name}: {reason}")
        elif not intake.added and not intake.known:
            self._desk.complain("No image was found there.")

    def _enrol(self) -> None:
        desk, chosen = self._desk, self.table.chosen()
        references = desk.case.exhibits.references(desk.camera)
        if len(chosen) > 1:
            references = [references[at] for at in chosen]
        desk.run("Making the fingerprint", partial(casework.enrol, desk.case, desk.camera, references))

    def _export(self) -> None:
        case, fingerprint = self._desk.case, self._desk.fingerprint
        name = QFileDialog.getSaveFileName(self, "Export the fingerprint", f"camera{SUFFIX}", FINGERPRINT_FILES)[0]
        if name and fingerprint:
            self._desk.run("Exporting", lambda _: casework.export_fingerprint(case, fingerprint, Path(name)))


def _state(camera: str, fingerprint: StoredFingerprint | None) -> str:
    if not camera:
        return "Start with New camera, or import a fingerprint. Grouping needs neither."
    if fingerprint is None:
        return "This camera has no fingerprint yet. Bright, smooth photos, such as of a cloudy sky, make the best one."
    facts = fingerprint.facts
    origin = f"imported from {facts['imported_from']}" if "imported_from" in facts else "made"
    return (
        f"Fingerprint of {facts['size']} pixels from {counted(facts['photos'], 'photo')}, {origin} on "
        f"{readable_time(fingerprint.time)}. {facts.get('advice', '')}"
    )
