"""What a report may not show of each photo.

That is the areas that were redacted, their copies, and, in a picture that is related to a redacted one, whatever is
not shown to be some other part of that one, until the examiner releases the picture.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.analysis import Settings, analyze
from grainscope.case import Box, Case, RunStatus, Sources
from grainscope.case.versions import links
from grainscope.photo import UnreadablePhoto
from grainscope.photo.registration import Floats, Keypoints, Transform
from grainscope.report import copies
from grainscope.report.copies import Reduced, within
from grainscope.report.related import Index, explained, keypoints, turned_icons
from grainscope.runtime.text import counted
from grainscope.versions.alignment import SEARCHES, place
from grainscope.versions.picture import Picture

CLONE_TEST = "clone"
MOST_COMPARED = 3
"""A picture that is related to more redacted ones is withheld whole, so that the work for each is bounded."""
MIN_SHOWN = 0.5
"""Of a picture. If less is shown to be safe, the scraps would tell nothing, and it is withheld whole."""
MIN_ICON_LIKENESS = 0.9


@dataclass(frozen=True)
class Hidden:
    """What is kept out of one picture."""

    areas: tuple[Box, ...] = ()
    """Those redacted in it, and those in which a redacted area was recognised."""
    traced_from: tuple[int, ...] = ()
    """The exhibits whose areas were recognised in it."""
    withheld: tuple[Box, ...] = ()
    """What is not shown to be free of them. The examiner can release it."""
    withheld_for: tuple[int, ...] = ()
    whole: bool = False
    """Whether all of it is withheld or redacted."""


@dataclass(frozen=True)
class _Source:
    """A photo that the examiner redacted."""

    areas: tuple[Box, ...]
    """With their copies in it."""
    keypoints: Keypoints
    icons: Floats


class Redactions:
    """It lives for one report. It compares pictures itself, since versions may not have been sought yet."""

    def __init__(self, case: Case, cache: dict[Hashable, Any] | None = None) -> None:
        self._case, self._cache, self._lock = case, {} if cache is None else cache, threading.Lock()
        self._marked = case.reporting.all_redactions()
        self._keys = {each: ("redacted", self._marked[each], len(case.runs.of(each))) for each in self._marked}
        self._state = frozenset(self._keys.values())
        self.used: set[Hashable] = set(self._state)
        """The keys in the cache that were used."""
        self._withheld: set[int] = set()
        self._reduced = lru_cache(2 * MOST_COMPARED)(lambda each: Reduced.of(Picture.of(case.exhibits.photo(each))))

    def hidden(self, exhibit: int) -> Hidden:
        """Raises `UnreadablePhoto` if the exhibit is no picture."""
        if not self._marked:
            return Hidden()
        with self._lock:
            released, family = self._case.reporting.released(exhibit), self._family(exhibit)
            key = "hidden", exhibit, released, family, self._state
            hidden: Hidden = self._cached(key, lambda: self._trace(exhibit, released, family))
            self._withheld |= {exhibit} if hidden.withheld else set()
            return hidden

    def notice(self) -> str:
        """Which of the pictures that were asked for await the examiner's release; empty if none does."""
        labels = ", ".join(self._case.exhibits.get(each).label for each in sorted(self._withheld))
        return labels and f"Withheld, wholly or in part, as related to a redacted picture: {labels}."

    def of(self, exhibit: int) -> tuple[Box, ...]:
        """All that must be blank in its pictures."""
        hidden = self.hidden(exhibit)
        return hidden.areas + hidden.withheld

    def words(self, exhibit: int) -> str:
        own, hidden = self._case.reporting.redactions(exhibit), self.hidden(exhibit)
        traced, related = (
            ", ".join(self._case.exhibits.get(each).label for each in exhibits)
            for exhibits in (hidden.traced_from, hidden.withheld_for)
        )
        if hidden.whole and not related:
            return "All of this picture is redacted."
        if hidden.whole:
            return f"This picture is withheld, since it may show what was redacted in {related}."
        sentences = [f"The examiner has redacted {counted(len(own), 'area')}, shown black in every figure."] * bool(own)
        if traced:
            sentences.append(f"Areas that may show what was redacted in {traced} are black{' too' * bool(own)}.")
        if related:
            sentences.append(f"Whatever does not match {related} is withheld, and black, since it may show the same.")
        return " ".join(sentences)

    def _cached(self, key: Hashable, make: Callable[[], Any]) -> Any:
        self.used.add(key)
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    def _trace(self, exhibit: int, released: int, family: tuple[int, ...]) -> Hidden:
        target, sha256 = self._reduced(exhibit), self._case.exhibits.get(exhibit).sha256
        own = next((each for each, marked in self._marked.items() if marked.sha256 == sha256), None)
        related = self._related(target, own, family)
        awaited = [each for each in related if self._marked[each].number > released]
        areas = dict.fromkeys(self._sources[own].areas, own) if own else {}
        safe = np.full(target.picture.shape, len(awaited) <= MOST_COMPARED)
        for marked in islice(dict.fromkeys([*awaited, *related]), MOST_COMPARED):
            recognised, shown = self._compare(marked, target, related[marked], marked in awaited)
            areas = dict.fromkeys(recognised, marked) | areas
            safe &= shown
        areas = {box: each for box, each in areas.items() if within(box, target.shape)}
        drawn, whole = self._marked[own].boxes if own else (), bool(safe.mean() < MIN_SHOWN)
        withheld = [(0, 0, *safe.shape[::-1])] if whole else copies.boxes_over(~safe)
        return Hidden(
            tuple(areas),
            tuple(sorted({each for box, each in areas.items() if box not in drawn})),
            tuple(map(target.restored, withheld)),
            tuple(sorted(awaited)) if withheld else (),
            whole or any(within(box, target.shape) == (0, 0, *target.shape[::-1]) for box in areas),
        )

    def _related(self, target: Reduced, own: int | None, family: tuple[int, ...]) -> dict[int, list[Transform]]:
        """The redacted exhibits that are related to a picture, each with the places at which it lies in it."""
        related: dict[int, list[Transform]] = {}
        if others := [each for each in self._sources if each != own]:
            exhibits, points = list(self._sources), self._sources[own].keypoints if own else None
            for position, matches in self._index.matches(points or keypoints(target.picture.grey)).items():
                if exhibits[position] != own and ((placements := matches.placements()) or matches.same_scene()):
                    related[exhibits[position]] = placements
            icon = turned_icons(target.picture)[0]  # A plain scene has too few keypoints.
            likeness, likest = max((float((self._sources[each].icons @ icon).max()), each) for each in others)
            if likeness > MIN_ICON_LIKENESS and likest not in related and (guess := self._guess(likest, target)):
                related[likest] = guess
        return related | {each: related.get(each, []) for each in family if each != own}

    def _compare(
        self, marked: int, target: Reduced, guesses: list[Transform], awaited: bool
    ) -> tuple[list[Box], NDArray[np.bool_]]:
        """Where a picture shows a redacted photo's areas, and what of it may be printed for that photo's part."""
        areas, shown = [], np.full(target.picture.shape, not awaited)
        for guess in guesses or self._guess(marked, target) if marked in self._sources else ():
            source = self._reduced(marked)
            transform, same = explained(source.picture, target.picture, guess)
            shown |= same
            areas += [
                copies.placed(source, box, transform, target)
                for box in self._sources[marked].areas
                if (awaited and same.any()) or copies.shows(source, box, transform, target)
            ]
        return areas, shown

    def _guess(self, marked: int, target: Reduced) -> list[Transform]:
        transform = place(self._reduced(marked).picture, target.picture, SEARCHES[:1]).transform
        return [] if transform is None else [transform]

    @cached_property
    def _sources(self) -> dict[int, _Source]:
        found = {each: self._cached(key, partial(self._source, each)) for each, key in self._keys.items()}
        return {each: source for each, source in found.items() if source}

    @cached_property
    def _index(self) -> Index:
        return Index([each.keypoints for each in self._sources.values()])

    def _source(self, marked: int) -> _Source | None:
        if not safe_to_decode(self._case, marked):
            return None
        try:
            whole = Picture.of(self._case.exhibits.photo(marked))
        except UnreadablePhoto:
            return None
        photo, boxes = Reduced.of(whole), [box for box in self._marked[marked].boxes if within(box, whole.shape)]
        points = copies.keypoints_with_areas(whole, photo, boxes)
        found = copies.in_linked_regions(boxes, self._links(marked)) + copies.lookalikes(photo, boxes)
        return _Source(
            (*boxes, *found, *copies.resized_copies(photo, points, boxes)), points, turned_icons(photo.picture)
        )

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

    def _family(self, exhibit: int) -> tuple[int, ...]:
        """The redacted exhibits that the case links to this one: pictures and frames of one file, and versions."""
        family, newest = set[int](), {exhibit}
        while newest:
            family |= newest
            newest = {other for each in newest for other in self._neighbours.get(each, ())} - family
        return tuple(sorted(family & self._marked.keys()))

    @cached_property
    def _neighbours(self) -> dict[int, list[int]]:
        ledger, first, neighbours = self._case.ledger, dict[str, int](), defaultdict(list)
        duplicates = [(each.id, first.setdefault(each.sha256, each.id)) for each in self._case.exhibits.all()]
        for one, other in (*duplicates, *Sources(ledger).parents().items(), *links.sources(ledger).items()):
            neighbours[one].append(other)
            neighbours[other].append(one)
        return neighbours


def safe_to_decode(case: Case, exhibit: int) -> bool:
    """A photo that has taken the program down must not take the report with it."""
    run = case.runs.current(exhibit)
    return not (run and run.status is RunStatus.SET_ASIDE)
