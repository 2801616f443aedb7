"""Files that leave the window: the list of exhibits, a view, and a layer at full size."""

from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from grainscope.case import Case, export_triage
from grainscope.case.handover.exporting import check_destination, exported
from grainscope.case.handover.output_kinds import LIST, PICTURE, SOFTWARE
from grainscope.case.handover.places import export_places
from grainscope.errors import GrainscopeError
from grainscope.model.layer import LayerSpec
from grainscope.runtime.work import Progress, bands, part
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.dialogs.waiting import TaskRunner
from grainscope_app.window.examine import loading
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.shell.preferences import recall, remember
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.viewer.layers import Group, ViewLayer
from grainscope_app.window.viewer.tiles import unhurried
from grainscope_app.window.viewer.viewpoint import Shape

PNG = {"PNG picture (*.png)": ".png"}
MAPS = {"KML (*.kml)": ".kml", "GeoJSON (*.geojson)": ".geojson", "Spreadsheet (*.csv)": ".csv"}
LISTS = {"Spreadsheet (*.csv)": ".csv", "JSON (*.json)": ".json"}


class Exporter(QObject):
    exported = Signal(object)
    """The path."""

    def __init__(self, window: QWidget, session: Session, tasks: TaskRunner) -> None:
        super().__init__(window)
        self._window, self._session, self._tasks = window, session, tasks

    def export_list(self, exhibits: Exhibits) -> None:
        """The exhibits that triage lists, in its order."""
        case, rows = self._session.case, exhibits.listed()
        if path := self._ask(f"Export the list ({exhibits.tally})", "exhibits", LISTS):
            self._tasks.run("Exporting…", lambda _: export_triage(case, rows, path), lambda _: self.exported.emit(path))

    def export_places(self, exhibits: Exhibits) -> None:
        """Of the exhibits that triage lists."""
        case, rows = self._session.case, exhibits.listed()
        if path := self._ask(f"Export the positions ({exhibits.tally})", "places", MAPS):
            self._tasks.run("Exporting…", lambda _: export_places(case, rows, path), lambda _: self.exported.emit(path))

    def export_view(self, canvas: QWidget, exhibit: int | None) -> None:
        """The panes as they are on the screen, with their captions and legends."""
        case = self._session.case
        label = "Comparison" if exhibit is None else case.exhibits.get(exhibit).label
        with unhurried():
            picture = Image.fromqpixmap(canvas.grab())
        if path := self._ask("Export the view", f"{label}-view", PNG):
            summary = f"View of {label} exported as {path.name}"
            self._tasks.run("Exporting…", lambda _: _write(case, picture, path, summary, exhibit), self.exported.emit)

    def choose_layer(self, examination: Examination) -> None:
        LayerChooser(self._window, examination, self).open()

    def export_layer(self, examination: Examination, key: str) -> None:
        case, exhibit, photo, analysis = (
            self._session.case,
            examination.exhibit,
            examination.photo,
            examination.analysis,
        )
        if exhibit is None or photo is None or (layer := examination.stack.get(key)) is None:
            return
        label, shown = case.exhibits.get(exhibit).label, examination.stack.looks.shown(layer.spec)
        if not (path := self._ask(f"Export the layer “{layer.spec.title}”", f"{label}-{key}", PNG)):
            return

        def job(progress: Progress) -> Path:
            derived = layer
            if layer.source is None and layer.group is Group.AID:
                derived = loading.derive_aid(photo, key, part(progress, 0, 0.3))
            elif layer.source is None:
                _, stages = loading.derive_stages(photo, analysis, part(progress, 0, 0.3))
                derived = next(each for each in stages if each.spec.key == key)
            picture = _whole(derived, shown, photo.upright_shape, part(progress, 0.3, 0.7))
            return _write(
                case, picture, path, f"Layer {key} of {label} exported as {path.name}", exhibit, _legend(shown)
            )

        self._tasks.run(f"Exporting {layer.spec.title.lower()}…", job, self.exported.emit)

    def _ask(self, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
        suggested = Path(recall("export folder", str(Path.home()))) / f"{stem}{next(iter(kinds.values()))}"
        name, kind = QFileDialog.getSaveFileName(self._window, title, str(suggested), ";;".join(kinds))
        if not name:
            return None
        path = Path(name)
        if path.suffix.lower() not in kinds.values():
            path = path.with_name(path.name + kinds.get(kind, suggested.suffix))
            if path.exists():  # The dialog asked about another name, if any.
                raise GrainscopeError(f"{path} exists. To replace it, give its whole name.")
        check_destination(self._session.case, path, LIST if kinds is LISTS else PICTURE)
        remember("export folder", str(path.parent))
        return path


class LayerChooser(FormDialog):
    def __init__(self, parent: QWidget, examination: Examination, exporter: Exporter) -> None:
        explanation = (
            "The PNG has one pixel for each of the upright photo's, in the layer's present colours and limits."
        )
        super().__init__(parent, "Export a layer", explanation, "Export…", width=400)
        self._export = lambda key: exporter.export_layer(examination, key)
        self.layer = QComboBox(maxVisibleItems=24)
        self.layer.setAccessibleName("Layer")
        for layer in reversed(list(examination.stack)):
            self.layer.addItem(layer.spec.title, layer.spec.key)
        self.form.addRow("Layer", self.layer)

    def submit(self) -> None:
        self._export(self.layer.currentData())


def _whole(layer: ViewLayer, shown: LayerSpec, shape: Shape, progress: Progress) -> Image.Image:
    picture = np.empty((*shape, layer.picture(range(1), range(1), shown).shape[2]), np.uint8)
    for top, bottom in bands(shape[0], 128):
        progress(top / shape[0])
        picture[top:bottom] = layer.picture(range(top, bottom), range(shape[1]), shown)
    return Image.fromarray(picture)


def _legend(shown: LayerSpec) -> str:
    words = f"{shown.title}. {shown.caption}"
    if shown.kind == "mask":
        return words
    colours, (low, high) = shown.colours if shown.kind == "map" else "dark to light", shown.limits
    return f"{words} Colours: {colours}, from {low:g} to {high:g} {shown.unit}".rstrip()


def _write(case: Case, picture: Image.Image, path: Path, summary: str, exhibit: int | None, legend: str = "") -> Path:
    words = PngImagePlugin.PngInfo()
    words.add_text("Software", SOFTWARE)
    if legend:
        words.add_itxt("Description", legend)
    with exported(case, path, PICTURE, summary, exhibit) as file:
        picture.save(file, "PNG", pnginfo=words, compress_level=3)
    return path
