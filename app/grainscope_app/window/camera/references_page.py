"""A camera's reference photos, and the fingerprint made from them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from grainscope.camera.fingerprint import SUFFIX, advice
from grainscope.case import Exhibit, Intake, StoredFingerprint, add_files
from grainscope.case.cameras import fingerprints
from grainscope.runtime.text import counted
from grainscope_app.window.camera.controller import CameraController
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.table import Table

FINGERPRINT_FILES = f"Fingerprints (*{SUFFIX});;All files (*)"


class ReferencesPage(QWidget):
    def __init__(self, controller: CameraController) -> None:
        super().__init__()
        self._controller = controller
        self.table = Table("Reference photos", ("Reference", "Size", "Recorded camera", "Fingerprint"), (270, 110, 190))
        self.state = Label(wrap=True)
        self.add_photos = button("Add photos…", self._ask_for_photos, "image-plus")
        self.add_folder = button("Add folder…", self._ask_for_folder, "folder-plus")
        self.export = button("Export fingerprint…", self._export, "download")
        self.enrol = button("Make fingerprint", self._enrol, primary=True)
        explanation = Label(
            "References are photos that this camera is known to have taken, as it wrote them. They are kept in the "
            "case, apart from its exhibits. Select several to make the fingerprint from those alone.",
            "muted",
            wrap=True,
        )
        buttons = row(self.add_photos, self.add_folder, STRETCH, self.export, self.enrol)
        self.setLayout(column(explanation, self.table, self.state, buttons, margin=MARGIN))

    def refresh(self) -> None:
        controller, fingerprint = self._controller, self._controller.fingerprint
        references = controller.case.exhibits.references(controller.camera) if controller.camera else []
        if fingerprint and fingerprint.sorted_from:
            references = controller.case.exhibits.with_ids(fingerprint.references)
        left_out = fingerprints.left_out(controller.case, fingerprint) if fingerprint else {}
        self.table.show_rows([self._row(each, fingerprint, left_out.get(each.label, "")) for each in references])
        self.state.setText(_state(controller.camera, fingerprint))
        by_hand = controller.can_write and not (fingerprint and fingerprint.sorted_from)
        for adding in (self.add_photos, self.add_folder):
            adding.setEnabled(by_hand and bool(controller.camera))
        self.enrol.setEnabled(by_hand and bool(references))
        self.export.setEnabled(fingerprint is not None and not controller.worker.busy)

    def _row(self, reference: Exhibit, fingerprint: StoredFingerprint | None, reason: str) -> tuple[str, ...]:
        description = self._controller.case.exhibits.description(reference.id)
        use = ""
        if fingerprint:
            use = "Used" if reference.id in fingerprint.references else f"Left out. {reason}" if reason else "Not used"
        if description is None or description.problem:
            return reference.title, "", "", description.problem if description else use
        return reference.title, f"{description.width} × {description.height}", description.camera, use

    def _ask_for_photos(self) -> None:
        self._add(QFileDialog.getOpenFileNames(self, "Add reference photos")[0])

    def _ask_for_folder(self) -> None:
        self._add([QFileDialog.getExistingDirectory(self, "Add a folder of reference photos")])

    def _add(self, names: list[str]) -> None:
        case, camera = self._controller.case, self._controller.camera
        if paths := [Path(name) for name in names if name]:
            self._controller.run(
                "Adding reference photos",
                lambda progress: add_files(case, paths, reference=camera, progress=progress),
                self._added,
            )

    def _added(self, intake: Intake) -> None:
        if problems := intake.problems:
            first = f"{problems[0].name}: {problems[0].statement}"
            self._controller.complain(f"{counted(len(problems), 'file')} could not be added. {first}")
        elif not intake.added and not intake.known:
            self._controller.complain("No image was found there.")

    def _enrol(self) -> None:
        controller, chosen = self._controller, self.table.chosen()
        references = [each.id for each in controller.case.exhibits.references(controller.camera)]
        if len(chosen) > 1:
            references = [references[at] for at in chosen]
        controller.run(
            "Making the fingerprint", partial(fingerprints.enrol, controller.case, controller.camera, references)
        )

    def _export(self) -> None:
        case, fingerprint = self._controller.case, self._controller.fingerprint
        name = QFileDialog.getSaveFileName(self, "Export the fingerprint", f"camera{SUFFIX}", FINGERPRINT_FILES)[0]
        if name and fingerprint:
            self._controller.run("Exporting", lambda _: fingerprints.export_fingerprint(case, fingerprint, Path(name)))


def _state(camera: str, fingerprint: StoredFingerprint | None) -> str:
    if not camera:
        return "Start with New camera, or import a fingerprint. Grouping needs neither."
    if fingerprint is None:
        return "This camera has no fingerprint yet. Bright, smooth photos, such as of a cloudy sky, make the best one."
    return f"Fingerprint: {fingerprint.origin}. {advice(fingerprint.facts['photos']) * (not fingerprint.sorted_from)}"
