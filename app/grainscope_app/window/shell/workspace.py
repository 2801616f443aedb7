"""The pages of an open case, and the bar that switches between them."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from grainscope.case import Case
from grainscope.model.outcome import Outcome
from grainscope_app.window.camera.page import CamerasPage
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.evidence import ReportView
from grainscope_app.window.evidence.people import WorkingAs
from grainscope_app.window.examine.compare import ComparePage
from grainscope_app.window.examine.page import ExaminePage
from grainscope_app.window.shell.commands import COMMANDS, Actions, Need
from grainscope_app.window.shell.settling import settle
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.triage.page import TriagePage
from grainscope_app.window.widgets.parts import STRETCH, ElidedLabel, action_button, button, column, frame, row

PAGES = ("triage", "examine", "compare", "report", "camera")
ZOOM_STEPS = [2.0**power for power in range(-9, 9)]
_TOOLS = {"add-photos": "Add files", "add-folder": "Add folder", "new-run": "New run"}


class Workspace(QWidget):
    changed = Signal()
    """Which commands make sense may have changed."""

    def __init__(self, session: Session, batch: Batch, notebook: Notebook, actions: Actions) -> None:
        super().__init__()
        self._session, self._actions = session, actions
        self.exhibits = Exhibits(session)
        self.triage = TriagePage(session, self.exhibits, actions)
        self.examine = ExaminePage(session, self.exhibits, batch, notebook, actions)
        self.compare = ComparePage(session, self.exhibits, notebook, actions)
        self.report = ReportView()
        self.report.followed.connect(partial(settle, self, session, actions))
        self.cameras = CamerasPage(session, self.exhibits)
        self.cameras.layer_ready.connect(self.examine.show_layer)
        self.cameras.examine_wanted.connect(partial(self.show_page, "examine"))
        self._reported: Case | None = None
        self.pages, self._tabs = QStackedWidget(), QTabBar(expanding=False)
        self._tabs.setObjectName("pages")
        self._tabs.setAccessibleName("Pages")
        for key, page in zip(PAGES, (self.triage, self.examine, self.compare, self.report, self.cameras), strict=True):
            self.pages.addWidget(page)
            self._tabs.setTabToolTip(self._tabs.addTab(COMMANDS[key].text), actions[key].toolTip())
        self._tabs.currentChanged.connect(self._turn_to)
        self.title, self.notice = ElidedLabel(role="muted"), ElidedLabel(role="warning")
        self._save = button("Save as case…", actions["save"].trigger)
        self._analyse = button("Analyse all", actions["analyse"].trigger, "play", primary=True)
        tools = [action_button(actions[key], text) for key, text in _TOOLS.items()]
        bar = row(self._tabs, self.title, self.notice, STRETCH, row(*tools, gap=2), self._save, self._analyse, gap=12)
        self.working_as = WorkingAs(session, notebook, actions["add-person"])
        bar.addWidget(self.working_as)
        bar.setContentsMargins(4, 0, 10, 0)
        self.setLayout(column(frame(bar, "bar"), self.pages, gap=0))
        session.closing.connect(lambda: self.report.set_case(None))
        notebook.savers.append(lambda: self.report.editor is None or self.report.editor.save())
        session.case_changed.connect(lambda: self.show_page("triage"))
        for examination in (self.examine.examination, *(side.examination for side in self.compare.pair)):
            examination.changed.connect(self.changed)
        self.compare.pairing.changed.connect(self.changed)
        self.exhibits.changed.connect(self.changed)
        self.exhibits.selection.selectionChanged.connect(self.changed)
        actions.bind({key: partial(self.show_page, key) for key in PAGES})
        actions.bind(
            {
                "next": partial(self.exhibits.step, 1),
                "previous": partial(self.exhibits.step, -1),
                "filter": self._focus_filter,
                "fit": lambda: self.viewer.pane.viewpoint.fit(),
                "actual": lambda: self.viewer.pane.magnify(1),
                "zoom-in": partial(self._zoom, closer=True),
                "zoom-out": partial(self._zoom, closer=False),
                "next-finding": lambda: self.viewer.step(1),
                "previous-finding": lambda: self.viewer.step(-1),
                "note": lambda: self.viewer.add_note(),
                "bookmark": lambda: self.viewer.bookmark(),
                "export-report": self._export_report,
            }
        )
        for key in ("flicker", "outlines", "panels"):
            actions[key].toggled.connect(self._follow_toggles)

    @property
    def page(self) -> str:
        return PAGES[self.pages.currentIndex()]

    @property
    def viewer(self) -> ExaminePage | ComparePage:
        return self.compare if self.page == "compare" else self.examine

    def selected(self) -> list[int]:
        """What a command applies to: the rows selected in triage; elsewhere the photo in hand, and any with it."""
        selected, in_hand = self.exhibits.selected(), self._session.exhibit
        if self.page == "triage":
            return selected
        return [] if in_hand is None else selected if in_hand in selected else [in_hand]

    def show_page(self, key: str) -> None:
        self._tabs.setCurrentIndex(PAGES.index(key))

    def holding(self) -> Need:
        """What holds of the pages, for offering commands."""
        counts, viewing = self.exhibits.counts, self.page in ("examine", "compare")
        in_hand = self.exhibits.rows.get(self._session.exhibit or 0)
        aligned = self.compare.pairing.aligned
        facts = {
            Need.EXHIBIT: self.exhibits.selection.hasSelection()
            if self.page == "triage"
            else self._session.exhibit is not None,
            Need.LIST: self.page in ("triage", "examine"),
            Need.TRIAGE: self.page == "triage",
            Need.FILTERED: self.exhibits.filtered,
            Need.VERSIONS: bool(in_hand and in_hand.version_group),
            Need.EXAMINING: self.page == "examine" and not self.examine.shows_video,
            Need.COMPARING: self.page == "compare",
            Need.ALIGNED: aligned is not None,
            Need.VIEWER: viewing and not (self.page == "examine" and self.examine.shows_video),
            Need.PHOTO: viewing and self.viewer.leading.examination.photo is not None,
            Need.FINDINGS: bool(
                aligned.comparison.regions if aligned else self.page == "examine" and self.examine.examination.regions
            ),
            Need.PENDING: counts[Outcome.PENDING] > 0,
            Need.FAILED: counts[Outcome.FAILED] > 0,
        }
        return Need.of(facts)

    def describe_case(self, busy: bool) -> None:
        case = self._session.case
        self.notice.setText(f"Read-only. {case.read_only}" if case.read_only else "Not saved" * case.is_temporary)
        self._save.setVisible(case.is_temporary)
        self._analyse.setVisible(self._actions["analyse"].isEnabled() and not busy)

    def _turn_to(self, index: int) -> None:
        selected, key = self.selected(), PAGES[index]
        if key != "compare":
            self.compare.end()
        if key == "report" and self._reported is not self._session.opened:
            self._reported = self._session.opened
            self.report.set_case(self._reported)
        self.pages.setCurrentIndex(index)
        self._actions[key].setChecked(True)
        if key == "compare":
            self.compare.begin(selected)
        elif key in ("triage", "examine"):
            (self.triage if key == "triage" else self.examine.strip.list).setFocus()
        self.changed.emit()

    def _export_report(self) -> None:
        self.show_page("report")
        self.report.export()

    def _focus_filter(self) -> None:
        box = (self.triage if self.page == "triage" else self.examine.strip).filter
        box.setFocus()
        box.selectAll()

    def _zoom(self, closer: bool) -> None:
        pane = self.viewer.pane
        now = pane.magnification if pane.shape[0] else 1
        steps = [step for step in ZOOM_STEPS if (step > now * 1.05 if closer else step < now / 1.05)]
        if steps:
            pane.magnify(steps[0] if closer else steps[-1])

    def _follow_toggles(self) -> None:
        for page in (self.examine, self.compare):
            page.viewing.hide(self._actions["flicker"].isChecked(), self._actions["outlines"].isChecked())
        for side in (*self.triage.sides, *self.examine.sides, *self.compare.sides):
            side.setVisible(not self._actions["panels"].isChecked())
