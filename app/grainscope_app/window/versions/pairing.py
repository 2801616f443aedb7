"""The comparison of the two pictures in Compare, made or fetched in the background."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from grainscope.case import Case, Change, Verdict
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import Pair
from grainscope.photo import Photo, thumbnail
from grainscope.runtime.work import Progress, part
from grainscope.versions import display
from grainscope.versions.comparison import compare
from grainscope.versions.embedded import embedded_photo
from grainscope.versions.metadata_table import Row, all_rows, main_rows
from grainscope.versions.picture import Picture
from grainscope.versions.result import Comparison, Region, Relation
from grainscope.versions.wording import Names
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.viewer.layers import PHOTO, Group, ViewLayer
from grainscope_app.window.viewer.sources import MapSource, Pyramid

CROP_SIDE = 560


@dataclass(frozen=True, eq=False)
class Compared:
    pair: Pair
    comparison: Comparison
    names: Names
    main_facts: list[Row]
    fields: list[Row]
    on_record: Pair | None
    """The pair under which the case holds it, which may be the other way round."""
    reference: ViewLayer | None = None
    """In the questioned picture's frame, if the two lie on each other."""
    difference: ViewLayer | None = None
    cropped: NDArray[np.uint8] | None = None
    """The reference, small, and tinted where it was cropped."""


class Pairing(QObject):
    changed = Signal()
    marks_changed = Signal()
    """The chosen region, a judgement, or who may make one."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.pair: Pair | None = None
        self.compared: Compared | None = None
        self.problem = ""
        self.chosen: Region | None = None
        self.verdict: Verdict | None = None
        self._worker = Worker(self)
        session.written.connect(self._follow)

    @property
    def aligned(self) -> Compared | None:
        return self.compared if self.compared and self.compared.reference else None

    def close(self) -> None:
        self._worker.cancel()
        self.pair = None
        self._take(None)

    def open(self, pair: Pair, reference: Photo, questioned: Photo) -> None:
        """For an embedded reference, both photos are the file that carries it."""
        if pair != self.pair:
            self.pair = pair
            self._take(None)
            job = partial(_compared, self.session.case, pair, reference, questioned)
            self._worker.request(job, self._take, partial(self._take, None))

    def choose(self, region: Region) -> None:
        self.chosen = region
        self.marks_changed.emit()

    def _take(self, compared: Compared | None, problem: str = "") -> None:
        self.compared, self.problem, self.chosen = compared, problem, None
        self._read_verdict()
        self.changed.emit()

    def _follow(self, change: Change) -> None:
        if self.compared and change.is_judgement:
            self._read_verdict()
            self.marks_changed.emit()

    def _read_verdict(self) -> None:
        pair = self.compared.on_record if self.compared else None
        self.verdict = comparisons.judgement(self.session.case, pair) if pair else None


def _compared(case: Case, pair: Pair, reference: Photo, questioned: Photo, progress: Progress) -> Compared:
    """What the case has recorded is shown as it stands. A new comparison is recorded if it relates the two."""
    # Fresh copies, so that what the comparison derives is not kept for as long as the photos are.
    reference = embedded_photo(reference, pair.embedded) if pair.embedded else replace(reference)
    questioned = replace(questioned)
    pictures = reference.shared(Picture.of), questioned.shared(Picture.of)
    facts = main_rows(reference, questioned)
    recorded = comparisons.recorded(case, pair)
    if recorded:
        examined = display.remeasured(recorded.comparison, *pictures)
    else:
        examined = compare(reference, questioned, part(progress, 0, 0.8))
    found = examined.comparison
    related = found.outcome in (Relation.SAME, Relation.DIFFERS)
    recorded = recorded or comparisons.recorded(case, pair.reversed)
    progress(0.8)
    if related and not recorded and not case.read_only:
        recorded = comparisons.record(case, pair, found, facts)
    names, fields = comparisons.names_of(case, pair), all_rows(reference, questioned)
    compared = Compared(
        pair, comparisons.with_traces(case, pair, found), names, facts, fields, recorded.pair if recorded else None
    )
    if not related or found.transform is None:
        return compared
    moved = display.aligned(pictures[0].pixels, found.transform, found.questioned.shape)
    layer = display.difference_layer(examined if examined.overlay else display.remeasured(found, *pictures))
    return replace(
        compared,
        reference=ViewLayer(PHOTO, Group.PHOTO, Pyramid(moved)),
        difference=ViewLayer(layer.spec, Group.RESULT, MapSource(layer.map)) if layer else None,
        cropped=display.with_crop_tinted(thumbnail(reference, CROP_SIDE), found) if display.is_cropped(found) else None,
    )
