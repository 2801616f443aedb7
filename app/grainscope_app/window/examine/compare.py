"""Compare: two versions of a picture laid on each other; or any two exhibits or runs, with their layers, in step."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from grainscope.case import Note, NoteKind
from grainscope.case.versions.links import Pair
from grainscope.versions.embedded import embedded_versions
from grainscope.versions.result import Region
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.examine.layers_panel import LayersPanel
from grainscope_app.window.examine.notes_panel import NotesPanel
from grainscope_app.window.examine.page import ROOM, TOOLS
from grainscope_app.window.examine.view import View, Viewing
from grainscope_app.window.examine.zoom_bar import zoom_bar
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.versions.aligned import AlignedCanvas, Mode
from grainscope_app.window.versions.differences_panel import DifferencesPanel
from grainscope_app.window.versions.metadata_panel import MetadataPanel
from grainscope_app.window.versions.opening import Opening, offered, opening
from grainscope_app.window.versions.pairing import Pairing
from grainscope_app.window.versions.side import Side
from grainscope_app.window.viewer.layers import PHOTO, Looks
from grainscope_app.window.viewer.legend import Legend
from grainscope_app.window.viewer.marks import closed_path
from grainscope_app.window.viewer.pane import Pane, Tool
from grainscope_app.window.viewer.viewpoint import Box
from grainscope_app.window.widgets.parts import STRETCH, action_button, column, divider, frame, row

_MODES = dict(zip(Mode, ("Aligned", "Swipe", "Flicker", "Difference", "As stored"), strict=True))
_TOOLS = "swap", "flicker", "pan", "box", "outline", "bookmark"


class ComparePage(QSplitter):
    """The reference is on the left. Notes, regions and bookmarks belong to the exhibit on the right."""

    def __init__(self, session: Session, exhibits: Exhibits, notebook: Notebook, actions: Actions) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._session, self._exhibits, self._notebook, self._actions = session, exhibits, notebook, actions
        self._begun_with: Sequence[int] = ()
        self._opening: Opening | None = None
        self._mode = Mode.BESIDE
        self.viewing = Viewing(self, Looks())
        self.pair = [Side(session, self.viewing, "Left"), Side(session, self.viewing, "Right")]
        self.examination = self.pair[1].examination
        self.pairing = Pairing(session, self)
        self.aligned = AlignedCanvas(self.pairing, self.examination, self.viewing)
        self.differences, self.metadata = DifferencesPanel(self.pairing, notebook), MetadataPanel(self.pairing)
        self.layers = LayersPanel(self.viewing, [side.examination for side in self.pair])
        self.notes = NotesPanel(self.examination, notebook, actions)
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.tabs.setAccessibleName("About these two photos")
        self.tabs.tabBar().setExpanding(True)
        panels = self.differences, self.metadata, self.layers, self.notes
        for title, panel in zip(("Differences", "Metadata", "Layers", "Notes"), panels, strict=True):
            self.tabs.addTab(panel, title)
        self.tabs.setMinimumWidth(320)
        self.sides = (self.tabs,)
        self._legend = Legend()
        both = row(gap=2)
        for index, side in enumerate(self.pair):
            both.addWidget(side, 1)
            side.picked.connect(partial(self._pick, index))
            side.view.refreshed.connect(self._refresh_legend)
            side.examination.changed.connect(self._follow_sides)
        self._column = column(both, self.aligned, self._legend, gap=0)
        self.canvas = frame(self._column)
        modes = row(*(action_button(actions[mode], text) for mode, text in _MODES.items()), gap=2)
        tools = row(*(action_button(actions[key]) for key in _TOOLS), gap=2)
        zoom = zoom_bar(actions, self.viewing, lambda: self.pane)
        self.addWidget(
            frame(column(frame(row(modes, divider(), tools, STRETCH, zoom, margin=4), "bar"), self.canvas, gap=0))
        )
        self.addWidget(self.tabs)
        self.setStretchFactor(0, 1)
        self.setSizes([1010, 350])
        actions.bind({"swap": self._swap, **{mode: partial(self._set_mode, mode) for mode in Mode}})
        actions.bind({key: partial(self._use, tool) for key, tool in TOOLS.items()})
        for drawn in self.aligned.drawn, self.pair[1].view.pane.drawn:
            drawn.connect(self._take_drawing)
        self.pairing.changed.connect(self._arrange)
        self.differences.picked.connect(self._go_to_region)
        self.notes.picked.connect(self.go_to_note)
        self.tabs.currentChanged.connect(self._follow_tab)
        notebook.added.connect(self._show_notes)
        session.closing.connect(self._forget)
        self._arrange()

    @property
    def leading(self) -> View:
        if not self.aligned.isHidden():
            return self.aligned.main
        return next((side.view for side in self.pair[::-1] if side.examination.photo), self.pair[0].view)

    @property
    def pane(self) -> Pane:
        return self.leading.pane

    @property
    def in_sight(self) -> QWidget:
        return self.canvas

    def begin(self, selected: Sequence[int]) -> None:
        """With a new selection, open on that. Or go on as before."""
        if selected and selected != self._begun_with:
            self._begun_with = selected
            self._opening = opening(self._session.case, selected, self._exhibits)
            self.viewing.viewpoint.fit()
        if self._opening:
            self._open(self._opening)

    def end(self) -> None:
        """Let go of the photos, and remember which they were."""
        if self._opening and self.examination.exhibit is not None:
            self._opening = Opening(self._opening.pair, self._runs())
        self.pairing.close()
        for side in self.pair:
            side.examination.close()

    def _use(self, tool: Tool) -> None:
        for view in self.aligned.left, self.aligned.main, self.pair[1].view:
            view.pane.use(Tool.PAN if tool is Tool.SELECT else tool)

    def step(self, by: int) -> None:
        """Go to the next or the previous region that differs."""
        assert self.pairing.compared is not None
        regions, chosen = self.pairing.compared.comparison.regions, self.pairing.chosen
        self.differences.regions.selectRow((regions.index(chosen) + by) % len(regions) if chosen else 0)

    def add_note(self) -> None:
        if self.examination.exhibit is not None:
            self._notebook.add(Note(self.examination.exhibit))

    def bookmark(self) -> None:
        height, width = shape = self.examination.stack.shape
        if self._opening and height:
            pair = self._opening.pair
            seen = QRectF(*self.viewing.viewpoint.box(shape, self.leading.pane.extent)) & QRectF(0, 0, width, height)
            view = {"compared": {"reference": pair.reference, "embedded": pair.embedded, "mode": self._mode}}
            box = seen.left(), seen.top(), seen.width(), seen.height()
            self._notebook.add(Note(pair.questioned, NoteKind.VIEW, box=box, view=view))

    def go_to_note(self, note: Note) -> None:
        if note.kind is NoteKind.REGION:
            self._frame(closed_path([note.points]).boundingRect().getRect(), ROOM)  # type: ignore[arg-type]
        elif note.box:
            if compared := note.view.get("compared"):
                self._open(Opening(Pair(compared["reference"], note.exhibit, compared["embedded"])))
                self._set_mode(Mode(compared["mode"]))
            self._frame(note.box)

    def _runs(self) -> tuple[int | None, int | None]:
        left, right = (side.examination.run for side in self.pair)
        return left.id if left else None, right.id if right else None

    def _open(self, chosen: Opening) -> None:
        if chosen.pair != self.pairing.pair:
            self.pairing.close()
        self._opening = chosen
        for side, exhibit, run in zip(
            self.pair, (chosen.pair.reference, chosen.pair.questioned), chosen.runs, strict=True
        ):
            side.examination.open(exhibit, run)
        self._follow_sides()

    def _pick(self, side: int, exhibit: int, embedded: str) -> None:
        assert self._opening is not None
        pair = self._opening.pair
        self._open(Opening(Pair(pair.reference, exhibit) if side else Pair(exhibit, pair.questioned, embedded)))

    def _swap(self) -> None:
        if self._opening:
            left, right = self._runs()
            self._open(Opening(self._opening.pair.reversed, (right, left)))

    def _forget(self) -> None:
        self._begun_with, self._opening = (), None
        self.pairing.close()

    def _follow_sides(self) -> None:
        left, right = (side.examination for side in self.pair)
        # Two runs open with the layer that decided a finding. Two exhibits open undarkened.
        deciding = (each.chosen.layer for each in (left, right) if each.chosen and left.exhibit == right.exhibit)
        self.viewing.looks.reveal(next(deciding, PHOTO.key))
        pair = self._opening.pair if self._opening else None
        if pair is None or (left.exhibit, right.exhibit) != (pair.reference, pair.questioned):
            return
        offers = [((exhibit, ""), words) for exhibit, words in offered(self._session.case, pair, self._exhibits)]
        inside = embedded_versions(right.photo.data) if right.photo else []
        carried = [((pair.questioned, each.key), f"Inside the file on the right: {each.words}") for each in inside]
        self.pair[0].offer(carried + offers, (pair.reference, pair.embedded))
        self.pair[1].offer(offers, (pair.questioned, ""))
        if left.photo and right.photo and (pair.embedded or pair.reference != pair.questioned):
            self.pairing.open(pair, left.photo, right.photo)

    def _set_mode(self, mode: Mode) -> None:
        self._mode = mode
        if mode is not Mode.STORED and self.tabs.currentWidget() is self.layers:
            self.tabs.setCurrentWidget(self.differences)
        self._arrange()

    def _follow_tab(self) -> None:
        """Layers lie on the photos as they are stored."""
        if self.tabs.currentWidget() is self.layers:
            self._set_mode(Mode.STORED)

    def _arrange(self) -> None:
        mode = self._mode if self.pairing.aligned else Mode.STORED
        stored = mode is Mode.STORED
        self._actions[mode].setChecked(True)
        self.aligned.setVisible(not stored)
        self.aligned.arrange(mode)
        self._legend.setVisible(stored)
        for side in self.pair:
            side.show_photo(stored)
        self._column.setStretch(0, stored)
        self._column.setStretch(1, not stored)

    def _go_to_region(self, region: Region) -> None:
        self.pairing.choose(region)
        self._frame(region.outline.box, 2 * ROOM)

    def _frame(self, box: Box, room: float = 1.0) -> None:
        if (shape := self.examination.stack.shape)[0]:
            self.viewing.viewpoint.frame(box, shape, self.leading.pane.extent, room)

    def _take_drawing(self, _: Tool, corners: list[tuple[int, int]]) -> None:
        if corners and self.examination.exhibit is not None:
            self._notebook.add(Note(self.examination.exhibit, NoteKind.REGION, points=tuple(corners)))
            self._actions["pan"].trigger()

    def _show_notes(self) -> None:
        if self.isVisible():
            self.tabs.setCurrentWidget(self.notes)

    def _refresh_legend(self) -> None:
        layers = {styled.shown: styled for side in self.pair for styled in side.view.legend.layers}
        self._legend.display(list(layers.values()))
        for side in self.pair:
            stack = side.examination.stack
            lacking = [spec.title for spec in layers if side.examination.ready and stack.get(spec.key) is None]
            side.lacking.setText(f"No such layer here: {', '.join(lacking)}" if lacking else "")
