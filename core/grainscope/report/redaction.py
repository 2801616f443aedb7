"""What a report may not show of each photo: the areas that were redacted, and wherever else they can be seen."""

import threading
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from grainscope.analysis import Settings, analyze
from grainscope.case import Box, Case, RunStatus, Sources
from grainscope.photo import UnreadablePhoto
from grainscope.report.copies import Reduced, in_linked_regions, in_other_picture, lookalikes, within
from grainscope.runtime.text import counted

CLONE_TEST = "clone"


class Redactions:
    """It lives for one report. It compares pictures itself, since versions may not have been sought yet."""

    def __init__(self, case: Case, cache: dict[Hashable, Any] | None = None) -> None:
        self.used: set[Hashable] = set()
        """The keys in the cache that were used."""
        self._case, self._cache = case, {} if cache is None else cache
        self._marked = {
            record.exhibit: boxes
            for record in case.records.all("redaction")
            if record.exhibit and (boxes := case.reporting.redactions(record.exhibit))
        }
        self._parents = Sources(case.ledger).parents() if self._marked else {}
        self._sources: dict[int, tuple[Reduced, list[Box]] | None] = {}
        self._lock = threading.Lock()

    def of(self, exhibit: int) -> tuple[Box, ...]:
        """Raises `UnreadablePhoto` if the exhibit is no picture."""
        return tuple(self._traced(exhibit))

    def words(self, exhibit: int) -> str:
        own, traced = self._case.reporting.redactions(exhibit), self._traced(exhibit)
        sentences = [f"The examiner has redacted {counted(len(own), 'area')}, shown black in every figure."] * bool(own)
        if sources := sorted({source for box, source in traced.items() if box not in own}):
            labels = ", ".join(self._case.exhibits.get(each).label for each in sources)
            sentences.append(f"Areas that may show what was redacted in {labels} are black{' too' * bool(own)}.")
        return " ".join(sentences)

    def _traced(self, exhibit: int) -> dict[Box, int]:
        """Each box, with the exhibit in which the examiner redacted what it hides."""
        if not self._marked:
            return {}
        runs = tuple(len(self._case.runs.of(each)) for each in (exhibit, *self._marked))
        self.used.add(key := ("redactions", exhibit, tuple(self._marked.items()), runs))
        with self._lock:
            if key not in self._cache:
                self._cache[key] = self._trace(exhibit)
            return self._cache[key]

    def _trace(self, exhibit: int) -> dict[Box, int]:
        target = Reduced.of(self._case.exhibits.photo(exhibit))
        sha256 = self._case.exhibits.get(exhibit).sha256
        traced: dict[Box, int] = {}
        for marked in self._marked:
            if (source := self._source(marked)) is None:
                continue
            if self._case.exhibits.get(marked).sha256 == sha256:
                boxes = source[1]
            elif (there := in_other_picture(*source, target)) is not None:
                boxes = self._with_copies(exhibit, target, there)
            else:  # A depth map or a matte shows the same outlines, and has no texture by which to place them.
                boxes = [(0, 0, target.shape[1], target.shape[0])] * self._of_one_file(marked, exhibit)
            traced |= {box: marked for box in boxes if within(box, target.shape)}
        return traced

    def _source(self, marked: int) -> tuple[Reduced, list[Box]] | None:
        """A photo that the examiner redacted, and all that is hidden of it for that."""
        if marked not in self._sources:
            self._sources[marked] = None
            with suppress(UnreadablePhoto):
                if safe_to_decode(self._case, marked):
                    photo = Reduced.of(self._case.exhibits.photo(marked))
                    self._sources[marked] = photo, self._with_copies(marked, photo, list(self._marked[marked]))
        return self._sources[marked]

    def _with_copies(self, exhibit: int, photo: Reduced, boxes: list[Box]) -> list[Box]:
        boxes = [box for box in boxes if within(box, photo.shape)]
        return boxes and [*boxes, *in_linked_regions(boxes, self._links(exhibit)), *lookalikes(photo, boxes)]

    def _links(self, exhibit: int) -> set[tuple[Box, Box]]:
        """From every run of these bytes, leads and dismissed findings too; or from a search now, if none looked."""
        case = self._case
        same = case.exhibits.with_hash(case.exhibits.get(exhibit).sha256)
        analyses = [
            case.runs.analysis(run, maps=False) for each in same for run in case.runs.of(each.id) if run.has_result
        ]
        if not any(CLONE_TEST in each.detectors for each in analyses):
            analyses.append(analyze(case.exhibits.photo(exhibit), Settings((CLONE_TEST,))))
        regions = [region for each in analyses for region in (*each.findings, *each.leads)]
        regions += [region for each in analyses for result in each.detectors.values() for region in result.findings]
        return {(region.outline.box, region.linked.box) for region in regions if region.linked}

    def _of_one_file(self, one: int, other: int) -> bool:
        """Whether both are pictures in one photo's file. The frames of a video need not show one scene."""
        file = self._parents.get(one, one)
        return file == self._parents.get(other, other) and not self._case.exhibits.is_video(file)


def safe_to_decode(case: Case, exhibit: int) -> bool:
    """A photo that has taken the program down must not take the report with it."""
    run = case.runs.current(exhibit)
    return not (run and run.status is RunStatus.SET_ASIDE)
