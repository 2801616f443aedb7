"""Examine: the exhibits on the left, the photo in the middle, and what is known about it on the right."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from grainscope.case import Note, NoteKind
from grainscope.intake.kinds import Kind
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.examine.at_a_glance import AtAGlance
from grainscope_app.window.examine.canvas import Canvas
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.file_tab import FileTab
from grainscope_app.window.examine.findings_panel import FindingsPanel
from grainscope_app.window.examine.layers_panel import LayersPanel
from grainscope_app.window.examine.notes_panel import NotesPanel
from grainscope_app.window.examine.pattern_panel import PatternPanel
from grainscope_app.window.examine.video import VideoPanel
from grainscope_app.window.examine.view import View, Viewing
from grainscope_app.window.examine.zoom_bar import zoom_bar
from grainscope_app.window.shadows.tool import ShadowTool
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.strip import Strip
from grainscope_app.window.viewer.layers import PHOTO, Group, Looks
from grainscope_app.window.viewer.marks import closed_path
from grainscope_app.window.viewer.navigator import Navigator
from grainscope_app.window.viewer.pane import Pane, Tool
from grainscope_app.window.viewer.viewpoint import Box
from grainscope_app.window.views.panel import ViewsPanel
from grainscope_app.window.widgets.parts import STRETCH, action_button, column, divider, frame, row

ARRANGEMENTS = ("single", "side-by-side", "swipe", "grid")
MARKING = ("shadows", "ruler")
TOOLS = {"pan": Tool.PAN, "select": Tool.SELECT, "box": Tool.BOX, "outline": Tool.OUTLINE}
TOOLS |= dict.fromkeys(MARKING, Tool.PAN)
ROOM = 1.6  # A region is shown with enough around it to judge it against.


class ExaminePage(QSplitter):
    def __init__(
        self, session: Session, exhibits: Exhibits, batch: Batch, notebook: Notebook, actions: Actions
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._session, self._notebook, self._actions = session, notebook, actions
        self.viewing = Viewing(self, Looks())
        self.examination = Examination(session, self.viewing.looks)
        self.canvas = Canvas(self.examination, self.viewing)
        self.shadows = ShadowTool(self.examination, self.canvas.layered.pane, notebook)
        self.video = VideoPanel(session, exhibits, batch, notebook)
        self._exhibits = exhibits
        self.strip = Strip(exhibits, actions)
        self.navigator = Navigator(self.examination.stack, lambda: self.leading.pane)
        self.viewing.moved.connect(self.navigator.update)
        self.findings = FindingsPanel(self.examination, exhibits, batch, notebook)
        self.layers = LayersPanel(self.viewing, [self.examination])
        self.file, self.glance = FileTab(self.examination), AtAGlance(session, exhibits)
        self.pattern = PatternPanel(self.examination, actions)
        self.views = ViewsPanel(self.examination, notebook)
        self.notes = NotesPanel(self.examination, notebook, actions)
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.tabs.setAccessibleName("About this photo")
        self.tabs.tabBar().setExpanding(True)
        self.tabs.tabBar().setObjectName("many")
        panels = self.findings, self.layers, self.pattern, self.views, self.file, self.notes
        for title, panel in zip(("Answers", "Layers", "Pattern", "Views", "File", "Notes"), panels, strict=True):
            self.tabs.addTab(panel, title)
        self._left = frame(column(self.navigator, self.strip, gap=0))
        self._left.setMinimumWidth(180)
        self._middle = QStackedWidget()
        self._shown = QStackedWidget()
        self._shown.addWidget(frame(column(self.canvas, self.shadows, gap=0)))
        self._shown.addWidget(self.views.sheet)
        self._middle.addWidget(viewer := frame(column(self._tool_bar(), self.glance, self._shown, gap=0)))
        self._middle.addWidget(self.video)
        self._middle.setMinimumWidth(viewer.minimumSizeHint().width())
        self.tabs.setMinimumWidth(320)
        for part in (self._left, self._middle, self.tabs):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([236, 790, 340])
        self._revealed: object = None
        self._visited: Finding | None = None
        self._pending_view: Note | None = None
        session.exhibit_changed.connect(self._follow_exhibit)
        exhibits.changed.connect(self._follow_kind)
        self.examination.marks_changed.connect(self._reveal_chosen)
        self.file.made.connect(lambda made: batch.analyse([made]))
        self.file.made.connect(session.choose)
        findings, file = (partial(self.tabs.setCurrentWidget, panel) for panel in (self.findings, self.file))
        self.glance.lead_to(findings, actions["compare"].trigger, findings, file, actions["camera"].trigger)
        self.findings.picked.connect(self.go_to_finding)
        self.notes.picked.connect(self.go_to_note)
        self.canvas.drawn.connect(self._take_drawing)
        notebook.added.connect(lambda: self.tabs.setCurrentWidget(self.notes))
        actions.bind({key: partial(self.canvas.arrange, key) for key in ARRANGEMENTS})
        actions.bind({key: partial(self.canvas.use, tool) for key, tool in TOOLS.items()})
        actions.bind(dict.fromkeys((*ARRANGEMENTS, "box", "outline", *MARKING), self._leave_views))
        actions.bind({"views": partial(self.tabs.setCurrentWidget, self.views)})
        for key in MARKING:
            actions[key].toggled.connect(self._follow_marking)
        self.file.panel.bytes_wanted.connect(self._show_bytes)
        self.views.drawn.connect(self._take_drawing)
        self.views.sheet.moved.connect(self.viewing.moved)
        self.tabs.currentChanged.connect(self._follow_tab)

    @property
    def leading(self) -> View:
        return self.canvas.leading

    @property
    def shows_views(self) -> bool:
        return self.tabs.currentWidget() is self.views

    @property
    def pane(self) -> Pane:
        """The one that the zoom commands act on."""
        return self.views.sheet.pane if self.shows_views else self.leading.pane

    @property
    def in_sight(self) -> QWidget:
        return self.views.sheet if self.shows_views else self.canvas

    @property
    def shows_video(self) -> bool:
        return self._middle.currentWidget() is self.video

    @property
    def sides(self) -> tuple[QWidget, ...]:
        return (self._left,) if self.shows_video else (self._left, self.tabs)

    def showEvent(self, event: QShowEvent) -> None:
        self._open()

    def go_to_finding(self, finding: Finding) -> None:
        self.examination.choose(finding)
        self.viewing.looks.reveal(finding.layer, instead_of=self._covering())
        boxes = [outline.box for outline in (finding.outline, finding.linked) if outline]
        left, top = (min(box[axis] for box in boxes) for axis in (0, 1))
        right, bottom = (max(box[axis] + box[axis + 2] for box in boxes) for axis in (0, 1))
        self._frame((left, top, right - left, bottom - top), ROOM)

    def go_to_note(self, note: Note) -> None:
        if note.kind is NoteKind.REGION:
            self._frame(closed_path([note.points]).boundingRect().getRect(), ROOM)  # type: ignore[arg-type]
        elif note.box:
            self._pending_view = note
            self.examination.open(note.exhibit, note.run)
            self._reveal_chosen()

    def show_layer(self, sha256: str, layer: Layer) -> None:
        """Go to the photo with this hash, and show a layer on it that no run holds."""
        self.examination.attach(sha256, layer)
        holders = [each.id for each in self._session.case.exhibits.with_hash(sha256) if not each.reference]
        if holders and self._session.exhibit not in holders:
            self._session.choose(holders[0])
        self._actions["examine"].trigger()
        self.viewing.looks.reveal(None, instead_of=self._covering())
        self.viewing.looks.change(layer.spec, visible=True)

    def _covering(self) -> list[LayerSpec]:
        """The layers that would hide another."""
        return [
            each.spec for each in self.examination.stack if each.group is not Group.PHOTO and each.spec.kind != "mask"
        ]

    def _tool_bar(self) -> QWidget:
        def buttons(*keys: str) -> QWidget:
            return frame(row(*(action_button(self._actions[key]) for key in keys), gap=2))

        parts = buttons(*ARRANGEMENTS, "flicker"), divider(), buttons(*TOOLS, "bookmark")
        zoom = zoom_bar(self._actions, self.viewing, lambda: self.pane)
        return frame(row(*parts, STRETCH, zoom, margin=4), "bar")

    def _follow_exhibit(self) -> None:
        self._pending_view = None
        self._open()
        self.viewing.viewpoint.fit()

    def _follow_kind(self) -> None:
        """An exhibit is known for a video only once it has been described."""
        if self._is_video() != self.shows_video:
            self._open()

    def _is_video(self) -> bool:
        in_hand = self._exhibits.rows.get(self._session.exhibit or 0)
        return in_hand is not None and in_hand.kind is Kind.VIDEO

    def _open(self) -> None:
        """A video's panel takes the place of the viewer and its tabs."""
        self._middle.setCurrentIndex(video := self._is_video())
        self.navigator.setVisible(not video)
        self.tabs.setVisible(not video and not self._actions["panels"].isChecked())
        self.examination.open(self._session.exhibit if self.isVisible() and not video else None)

    def _reveal_chosen(self) -> None:
        """A finding is shown with the layer that decided it, and any other photo with the best evidence it has."""
        chosen, evidence = self.examination.chosen, self.examination.evidence
        if self.examination.differences and not chosen:  # No test's map is as good as that outline.
            evidence = None
        if (wanted := (chosen, key := evidence.spec.key if evidence else None)) != self._revealed:
            self._revealed = wanted
            self.viewing.looks.reveal(key, masks=chosen is None)
        if self.examination.ready and (note := self._pending_view) and note.box:
            self._pending_view = None
            if "looks" in note.view:
                self.viewing.looks.restore([PHOTO.key, *(key for key, _ in note.layers)], note.view["looks"])
            self._frame(note.box)

    def _frame(self, box: Box, room: float = 1.0) -> None:
        if (shape := self.examination.stack.shape)[0]:
            self.viewing.viewpoint.frame(box, shape, self.leading.pane.extent, room)

    def step(self, by: int) -> None:
        findings, chosen = self.examination.regions, self.examination.chosen
        by = by if chosen is self._visited else 0  # The first press goes to the finding that is already chosen.
        self._visited = findings[(findings.index(chosen) + by) % len(findings) if chosen else 0]
        self.tabs.setCurrentWidget(self.findings)
        self.go_to_finding(self._visited)

    def _take_drawing(self, tool: Tool, corners: list[tuple[int, int]]) -> None:
        if tool is Tool.SELECT and corners:
            (left, top), (right, bottom) = corners[0], corners[2]
            self.examination.select((left, top, right - left, bottom - top))
            self.tabs.setCurrentWidget(self.views if self.shows_views else self.pattern)
        elif tool is Tool.SELECT:
            self.examination.select(None)
        elif corners and self.examination.exhibit is not None:
            self._notebook.add(Note(self.examination.exhibit, NoteKind.REGION, points=tuple(corners)))
            self._actions["pan"].trigger()

    def show_marks(self, key: str) -> None:
        """Go to the shadows, reflections or ruler with this key."""
        self._actions["shadows"].setChecked(True)
        self.shadows.show_marks(key)

    def _follow_marking(self) -> None:
        if marking := any(self._actions[key].isChecked() for key in MARKING):
            self._actions["single"].trigger()
            self.shadows.begin(ruler=self._actions["ruler"].isChecked())
        self.canvas.explanation.setVisible(not marking)
        self.shadows.setVisible(marking)

    def _follow_tab(self) -> None:
        self._shown.setCurrentIndex(self.shows_views)
        self.viewing.moved.emit()

    def _show_bytes(self) -> None:
        self.views.choice.setCurrentIndex(self.views.choice.findData("bytes"))
        self.tabs.setCurrentWidget(self.views)

    def _leave_views(self) -> None:
        if self.shows_views:
            self.tabs.setCurrentWidget(self.layers)

    def add_note(self) -> None:
        assert self.examination.exhibit is not None
        self._notebook.add(Note(self.examination.exhibit))

    def bookmark(self) -> None:
        if self.shows_views:
            self.views.bookmark()
            return
        examination, looks = self.examination, self.viewing.looks
        assert examination.exhibit is not None
        height, width = examination.stack.shape
        seen = QRectF(*self.viewing.viewpoint.box((height, width), self.leading.pane.extent)) & QRectF(
            0, 0, width, height
        )
        shown = [layer.spec for layer in examination.stack.visible()]
        self._notebook.add(
            Note(
                examination.exhibit,
                NoteKind.VIEW,
                box=(seen.left(), seen.top(), seen.width(), seen.height()),
                layers=tuple((spec.key, looks.of(spec).opacity) for spec in shown if spec is not PHOTO),
                run=examination.run.id if examination.run else None,
                view={"looks": looks.to_json(shown)},
            )
        )
