"""One exhibit under one run, as the viewer and its panels see it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from grainscope.analysis import Analysis
from grainscope.case import Change, Judgement, Note, Run, Verdict
from grainscope.case.versions.comparisons import recorded
from grainscope.case.versions.links import COMPARISON, JUDGEMENT, differences
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer
from grainscope.photo import Photo
from grainscope.render.opening import opening_layer
from grainscope.versions.result import Region
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine import loading
from grainscope_app.window.viewer.layers import Group, LayerStack, Looks, ViewLayer
from grainscope_app.window.viewer.sources import MapSource

if TYPE_CHECKING:
    from grainscope.methods.paper.stages import Stages
    from grainscope.render.overlays import Overlays


class Examination(QObject):
    """Opening an exhibit forgets the last one at once, and cancels its workers, so no result can meet another photo."""

    changed = Signal()
    """The exhibit, its photo or its result."""
    stages_changed = Signal()
    marks_changed = Signal()
    """The chosen finding, the selection, a verdict or a note."""
    activity_changed = Signal()

    def __init__(self, session: Session, looks: Looks) -> None:
        super().__init__(session)
        self.session = session
        self.stack = LayerStack(looks)
        self.titles: dict[str, str] = {}
        self.activity = ""
        """What is being derived, and how far that is; or why it could not be."""
        self._photo_worker, self._run_worker = Worker(self), Worker(self)
        self._stage_worker, self._aid_worker = Worker(self), Worker(self)
        for worker in (self._stage_worker, self._aid_worker):
            worker.progressed.connect(self._tell_progress)
            worker.failed.connect(self._tell)
        self._attached: dict[str, ViewLayer] = {}
        self._forget()
        session.closing.connect(self.close)
        session.written.connect(self._follow)

    def _forget(self) -> None:
        self.exhibit: int | None = None
        self.photo: Photo | None = None
        self.problem = ""
        """Why the photo or its result cannot be shown."""
        self.notes: list[Note] = []
        self.adopted: dict[str, str] = {}
        """The label of each of the examiner's own findings, by its key."""
        self.differences: list[Region] = []
        """Where it differs from the version that it was first compared with, unless that was dismissed."""
        self.selection: tuple[int, int, int, int] | None = None
        self._forget_run()

    def _forget_run(self) -> None:
        self.run: Run | None = None
        self.analysis: Analysis | None = None
        """With the sides of each copy as the examiner has named them."""
        self._as_stored: Analysis | None = None
        self.overlays: Overlays | None = None
        self.empty: frozenset[str] = frozenset()
        """The keys of the layers that show nothing."""
        self.chosen: Finding | None = None
        self.verdicts: dict[str, Verdict] = {}
        self.ready = False
        """Whether the photo and the result, if any, are both here."""
        self._pinned = False
        self._asked: set[str | Group] = set()

    @property
    def stages(self) -> "Stages | None":
        return self.overlays.stages if self.overlays else None

    @property
    def evidence(self) -> ViewLayer | None:
        """The layer to open on: that of the chosen finding, or else the best that the tests have for this photo."""
        key = self.chosen.layer if self.chosen else self.analysis and opening_layer(self.analysis)
        return self.stack.get(key) if key else None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.analysis.findings if self.analysis else ()

    @property
    def leads(self) -> tuple[Finding, ...]:
        return self.analysis.leads if self.analysis else ()

    @property
    def regions(self) -> tuple[Finding, ...]:
        """The findings, and then the leads."""
        return self.findings + self.leads

    def dismissed(self, finding: Finding) -> bool:
        return finding.label in self.verdicts and self.verdicts[finding.label].status is Judgement.DISMISSED

    def close(self) -> None:
        self.open(None)

    def open(self, exhibit: int | None, run: int | None = None) -> None:
        """Show a run of an exhibit; or, given none, the one that stands, and each new one as it ends."""
        if exhibit == self.exhibit and (run is None or (self.run and self.run.id == run)):
            return
        if exhibit != self.exhibit:
            self._photo_worker.cancel()
            self._forget()
            self.exhibit = exhibit
            self.stack.start()
        if exhibit is None:
            self._show_run(None)
            return
        case = self.session.case
        self._read_notes(exhibit)
        self._read_differences(exhibit)
        if self.photo is None:
            self._photo_worker.request(
                lambda progress: loading.load_photo(case, exhibit, progress), self._take_photo, self._take_problem
            )
        self._show_run(case.runs.current(exhibit) if run is None else case.runs.get(run))
        self._pinned = run is not None

    def choose(self, finding: Finding | None) -> None:
        self.chosen = finding
        self.marks_changed.emit()

    def select(self, box: tuple[int, int, int, int] | None) -> None:
        self.selection = box
        self.marks_changed.emit()

    def derive(self, layer: ViewLayer) -> None:
        """See to it that a layer has its values. The stack announces them."""
        if layer.source is None and layer.group is Group.STAGE:
            self.derive_stages()
        elif layer.source is None and (photo := self.photo) and (key := layer.spec.key) not in self._asked:
            self._asked.add(key)
            self._aid_worker.enqueue(lambda progress: loading.derive_aid(photo, key, progress), self._take_aid)

    def derive_stages(self) -> None:
        if (photo := self.photo) and self.ready and Group.STAGE not in self._asked:
            self._asked.add(Group.STAGE)
            self._tell_progress(0)
            analysis = self.analysis
            self._stage_worker.request(
                lambda progress: loading.derive_stages(photo, analysis, progress), self._take_stages
            )

    def attach(self, sha256: str, layer: Layer) -> None:
        """Show a layer from elsewhere, such as a fingerprint's, on the photo with this hash."""
        self._attached[sha256] = ViewLayer(layer.spec, Group.TEST, MapSource(layer.map))
        if self.ready and self.photo and self.photo.sha256 == sha256:
            self.stack.put([self._attached[sha256]])

    def _read_notes(self, exhibit: int) -> None:
        case = self.session.case
        self.notes = case.notes.of(exhibit)
        self.adopted = {each.key: each.label for each in case.own_findings.adopted(exhibit)}

    def _read_differences(self, exhibit: int) -> None:
        case = self.session.case
        standing = (each for each in differences(case.ledger, [exhibit]) if each.stands)
        pairs = (pair for each in standing for pair in each.pairs if pair.questioned == exhibit)
        found = recorded(case, pair) if (pair := next(pairs, None)) else None
        self.differences = list(found.comparison.regions) if found else []

    def _show_run(self, run: Run | None) -> None:
        for worker in (self._run_worker, self._stage_worker, self._aid_worker):
            worker.cancel()
        self._forget_run()
        self.run = run
        self._tell("")
        self.stack.put((), without=[layer.spec.key for layer in self.stack if layer.group is not Group.PHOTO])
        self._load_run()
        self._announce()

    def _load_run(self) -> None:
        if self.photo is not None:
            case, run = self.session.case, self.run
            self._run_worker.request(
                lambda progress: loading.load_run(case, run, progress), self._take_run, self._take_problem
            )

    def _take_photo(self, loaded: tuple[Photo, ViewLayer]) -> None:
        self.photo, self.problem = loaded[0], ""
        self.stack.start(self.photo.upright_shape, [loaded[1]])
        self._load_run()
        self._announce()

    def _take_run(self, loaded: loading.LoadedRun) -> None:
        assert self.photo is not None
        self.titles, self.ready, self.problem = loaded.titles, True, ""
        self._as_stored, self.empty = loaded.analysis, loaded.empty
        self._apply_sides()
        self.verdicts = self.session.case.notes.verdicts(self.run.id) if self.run else {}
        self.chosen = next((each for each in self.findings if not self.dismissed(each)), None)
        attached = self._attached.get(self.photo.sha256)
        self.stack.put([*loaded.layers, attached] if attached else loaded.layers)
        self._announce()

    def _apply_sides(self) -> None:
        place = self.regions.index(self.chosen) if self.chosen else None
        if self.run and self._as_stored:
            self.analysis = self.session.case.own_findings.with_sides(self.run.id, self._as_stored)
        self.chosen = None if place is None else self.regions[place]

    def _take_stages(self, derived: tuple["Overlays", list[ViewLayer]]) -> None:
        self.overlays = derived[0]
        self._tell("")
        self.stack.put(derived[1])
        self.stages_changed.emit()

    def _take_aid(self, layer: ViewLayer) -> None:
        self._tell("")
        self.stack.put([layer])

    def _take_problem(self, message: str) -> None:
        self.problem = message
        self._announce()

    def _announce(self) -> None:
        self.changed.emit()
        self.stages_changed.emit()
        self.marks_changed.emit()

    def _tell_progress(self, share: float) -> None:
        self._tell(f"Working it out… {share:.0%}")

    def _tell(self, activity: str) -> None:
        self.activity = activity
        self.activity_changed.emit()

    def _follow(self, change: Change) -> None:
        if self.exhibit is None or change.exhibit != self.exhibit:
            return
        case = self.session.case
        if change.kind == "run":
            newest = case.runs.of(self.exhibit)[-1]
            if newest.outcome and newest != self.run and not self._pinned:
                self._show_run(newest)
            else:
                self.changed.emit()
        elif change.kind in (COMPARISON, JUDGEMENT):
            self._read_differences(self.exhibit)
            self.marks_changed.emit()
        elif change.kind == "sides":
            self._apply_sides()
            self._announce()
        elif change.kind in ("note", "verdict", "adoption"):
            self._read_notes(self.exhibit)
            self.verdicts = case.notes.verdicts(self.run.id) if self.run else {}
            self.marks_changed.emit()
