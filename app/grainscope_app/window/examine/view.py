"""A pane with its caption and legend, which follows an `Examination`."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QHideEvent, QPainterPath, QShowEvent
from PySide6.QtWidgets import QWidget

from grainscope.case import NoteKind
from grainscope.model.analysis import MASK
from grainscope.runtime.text import visible
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.stage_zoom import at_zoom, zoom_level
from grainscope_app.window.viewer import marks
from grainscope_app.window.viewer.layers import PHOTO, Group, Looks, ViewLayer, titled_empty
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.viewer.marks import Mark, closed_path
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.viewer.tiles import StyledLayer
from grainscope_app.window.viewer.viewpoint import Viewpoint
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, ElidedLabel, column, frame, row, tooltip

Pick = Callable[[Examination], ViewLayer | None]


class Viewing(QObject):
    """What the views of one page share."""

    changed = Signal()
    moved = Signal()
    """A pane's zoom or place."""
    pointed = Signal(object, object)
    """A view, and the pixel under the cursor in it or None."""

    def __init__(self, parent: QObject, looks: Looks) -> None:
        super().__init__(parent)
        self.looks = looks
        self.viewpoint = Viewpoint()
        self.layers_hidden = False
        self.outlines_hidden = False

    def hide(self, layers: bool, outlines: bool) -> None:
        self.layers_hidden, self.outlines_hidden = layers, outlines
        self.changed.emit()


class View(QWidget):
    """It shows every visible layer; or, given `pick`, that one layer, whether or not it is switched on."""

    refreshed = Signal()

    def __init__(self, examination: Examination, viewing: Viewing, name: str, pick: Pick | None = None) -> None:
        super().__init__()
        self.examination = examination
        self._viewing, self._name, self._pick = viewing, name, pick
        self.pane = Pane(viewing.viewpoint, name)
        self.caption, self._activity = ElidedLabel(name, "section"), ElidedLabel(role="muted")
        self.legend = Legend(titled=pick is None)
        header = row(self.caption, STRETCH, self._activity)
        header.setContentsMargins(MARGIN, 5, MARGIN, 5)
        self.header = frame(header)
        layout = column(self.header, self.pane, self.legend, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.pane.moved.connect(viewing.moved)
        self._level = 0
        self.pane.moved.connect(self._follow_zoom)
        self._pixel: tuple[int, int] | None = None
        self.pane.pointed.connect(self._point)
        examination.stack.changed.connect(self.refresh)
        viewing.looks.changed.connect(self.refresh)
        for changed in (examination.marks_changed, examination.activity_changed, viewing.changed):
            changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._point(None)

    def _point(self, pixel: tuple[int, int] | None) -> None:
        if pixel or self._pixel:
            self._pixel = pixel
            self._viewing.pointed.emit(self, pixel)

    def _zoom_level(self) -> int:
        shape = self.examination.stack.shape
        zoom = self._viewing.viewpoint.zoom(shape, self.pane.extent) if shape[0] else 1
        return zoom_level(zoom * self.devicePixelRatioF())

    def _follow_zoom(self) -> None:
        if self._level != self._zoom_level() and any(each.layer.group is Group.STAGE for each in self.pane.layers):
            self.refresh()

    def refresh(self) -> None:
        self._show_layers()
        self._point(self._pixel if self.pane.shape[0] else None)  # No value may stay that is another photo's.

    def _show_layers(self) -> None:
        examination = self.examination
        if not self.isVisible():
            self.pane.display((0, 0), ())  # A view out of sight must not keep a photo in memory.
            self.legend.display(())
            return
        wanted = self._wanted()
        for styled in wanted:
            examination.derive(styled.layer)
        self._level = self._zoom_level()
        if overlays := examination.overlays:
            wanted = [at_zoom(styled, overlays, self._level) for styled in wanted]
        covered = {} if self._pick else examination.stack.covered()  # Their legends would mislead.
        layers = [styled for styled in wanted if styled.layer.source is not None and styled.shown.key not in covered]
        waiting = any(styled.layer.source is None for styled in wanted)
        self.legend.display(
            [each for each in layers if each.shown.kind != "mask" or each.shown.key not in examination.empty]
        )
        self.refreshed.emit()
        self._activity.setText(examination.activity if waiting and not self._pick else "")
        self.caption.setText(self._title(wanted))
        if self._pick and wanted:
            self.caption.setToolTip(tooltip(wanted[-1].shown.caption))
        if (photo := examination.stack.get(PHOTO.key)) is None:
            self.pane.display((0, 0), (), message=self._why_empty())
        elif self._viewing.layers_hidden:
            self.pane.display(examination.stack.shape, [StyledLayer(photo, PHOTO, 1)])
        elif self._pick and (waiting or not wanted):
            message = examination.activity if waiting else "Nothing to show" if examination.ready else "Opening…"
            self.pane.display((0, 0), (), message=message)
        else:
            self.pane.display(examination.stack.shape, layers, self._marks(wanted))

    def _marks(self, wanted: list[StyledLayer]) -> list[Mark]:
        """The photo alone has none, and a stage is not drawn over with the findings that it is to be judged against."""
        if self._viewing.outlines_hidden or (self._pick and wanted[-1].layer.group is Group.PHOTO):
            return []
        labelled = self._pick is None
        found = _finding_marks(self.examination, labelled) if labelled or wanted[-1].shown.key == MASK.key else []
        differing = self.examination.differences if labelled and not found else ()
        found += [Mark.around(each.outline, marks.FINDING, f"{each.label}, differs", False) for each in differing]
        return (_lead_marks(self.examination) if labelled else []) + found + examiners_marks(self.examination, labelled)

    def _wanted(self) -> list[StyledLayer]:
        stack, looks = self.examination.stack, self._viewing.looks
        if self._pick is None:
            return [StyledLayer(each, looks.shown(each.spec), looks.of(each.spec).opacity) for each in stack.visible()]
        layer, photo = self._pick(self.examination), stack.get(PHOTO.key)
        if layer is None or photo is None:
            return []
        if layer.spec.kind == "mask":
            return [StyledLayer(photo, PHOTO, 1), StyledLayer(layer, layer.spec, 0.6)]
        return [StyledLayer(layer, PHOTO if layer is photo else looks.shown(layer.spec), 1)]

    def _title(self, wanted: list[StyledLayer]) -> str:
        if self._viewing.layers_hidden:
            return "Photo alone"
        if self._pick and wanted:
            shown = wanted[-1].shown
            return titled_empty(shown) if shown.key in self.examination.empty else shown.title
        aided = any(styled.layer.group is Group.AID for styled in wanted)
        return f"{self._name}, with a viewing aid: not a finding" if aided else self._name

    def _why_empty(self) -> str:
        if self.examination.exhibit is None:
            return "No exhibit is chosen."
        return visible(self.examination.problem) or "Opening…"


def _finding_marks(examination: Examination, labelled: bool) -> list[Mark]:
    made = []
    for finding in examination.findings:
        dismissed, chosen = examination.dismissed(finding), labelled and finding is examination.chosen
        colour = marks.DISMISSED if dismissed else marks.FINDING
        label = f"{finding.label}{', dismissed' * dismissed}" * labelled
        made.append(Mark.around(finding.outline, colour, label, chosen))
        if finding.linked:
            colour = colour if dismissed or finding.linked in finding.marked else marks.LINKED
            made.append(Mark.around(finding.linked, colour, f"{finding.label}′" * labelled, chosen, finding.outline))
    return made


def _lead_marks(examination: Examination) -> list[Mark]:
    """One that the examiner has adopted is theirs, and drawn so."""
    made = []
    for lead in examination.leads:
        dismissed, chosen = examination.dismissed(lead), lead is examination.chosen
        colour, name = marks.DISMISSED if dismissed else marks.LEAD, f"Lead {lead.label}"
        remark = ", dismissed" * dismissed
        if own := examination.run and examination.adopted.get(f"{examination.run.id}/{lead.label}"):
            colour, name, remark = marks.DRAWN, own, f", from lead {lead.label}"
        both = [Mark.around(lead.outline, colour, name + remark, chosen)]
        both += [Mark.around(lead.linked, colour, f"{name}′", chosen, lead.outline)] if lead.linked else []
        made += [replace(mark, tentative=not own) for mark in both]
    return made


def examiners_marks(examination: Examination, labelled: bool) -> list[Mark]:
    made = []
    for number, note in enumerate(examination.notes, 1):
        if note.kind is NoteKind.REGION:
            own = examination.adopted.get(note.key)
            name = f"{own}, from note {number}" if own else f"Note {number}"
            made.append(Mark(closed_path([note.points]), marks.DRAWN, name * labelled))
    if examination.selection:
        path = QPainterPath()
        path.addRect(QRectF(*examination.selection))
        made.append(Mark(path, marks.SELECTION, dashed=True))
    return made
