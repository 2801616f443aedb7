"""The examiner's constructions: shadows, reflections and rulers. Like a note's, every change is a new revision."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.examinations.answers import Point, Question, State, Weight, examiners_own
from grainscope.case.examinations.contract import Examination, Scope
from grainscope.case.review.people import Role
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.runtime.text import capitalised
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress
from grainscope.shadows import sun
from grainscope.shadows.geometry import Pair, Solution, check, solve
from grainscope.shadows.perspective import Line, measure
from grainscope.shadows.sun import Shape, Sighting
from grainscope.shadows.wording import Kind, statement


@dataclass(frozen=True)
class Construction:
    """The pairs that the examiner takes to share one light or one mirror, or the lines of a ruler."""

    exhibit: int
    kind: Kind = Kind.SHADOWS
    pairs: tuple[Pair, ...] = ()
    text: str = ""
    in_report: bool = True
    removed: bool = False
    key: str = ""
    """The same for all its revisions; set by the case, like `time` and `who`."""
    time: str = ""
    who: str = ""
    sighting: Sighting | None = None
    """For shadows: the time and place whose sun they are set against."""

    @cached_property
    def solution(self) -> Solution:
        return solve(() if self.kind is Kind.RULER else self.pairs)

    @property
    def statement(self) -> str:
        return statement(self.kind, self.pairs, self.solution)

    def sun_words(self, shape: Shape) -> str:
        return sun.statement(self.sighting, sun.compare(self.sighting, self.pairs, shape)) if self.sighting else ""

    def figures(self, shape: Shape) -> list[float]:
        """The metres that a ruler gives, or the degrees of the sun and the shadows."""
        if self.sighting:
            found = sun.compare(self.sighting, self.pairs, shape)
            return [found.height, found.bearing, *(found.heights or ()), *(found.bearings or ())]
        if self.kind is not Kind.RULER:
            return []
        measures = measure(self.pairs)
        return [
            each.value for each in (*measures.heights.values(), measures.camera, *measures.lengths.values()) if each
        ]


class Shadows(Examination):
    key = "shadows"

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        """Marks that agree are no test of the whole photo, and those kept out of the report are drafts."""
        for exhibit, records in scope.records(GEOMETRY).items():
            for each in map(_construction, records):
                if each.in_report and each.solution.conflict:
                    sentence = f"The {each.kind} that the examiner marked do not fit a single {each.kind.cause}."
                    said = f"{capitalised(each.kind)} conflict", sentence, "That can have innocent causes."
                    basis = ((GEOMETRY, each.key),)
                    yield (
                        exhibit,
                        Point(
                            Question.ALTERED,
                            State.FOUND,
                            *said,
                            Weight.FINDING,
                            "shadows",
                            records=basis,
                            rates=examiners_own,
                        ),
                    )


def constructions(case: Case, exhibit: int | None = None) -> list[Construction]:
    """As they now stand, oldest first."""
    return [each for each in map(_construction, case.records.all(GEOMETRY, exhibit)) if not each.removed]


def titled(found: list[Construction]) -> dict[str, Construction]:
    """One exhibit's, as `Shadows 1`, `Reflections 2` and so on."""
    return {f"{capitalised(each.kind)} {number}": each for number, each in enumerate(found, 1)}


def save_construction(case: Case, construction: Construction) -> Construction:
    case.people.require(Role.EXAMINER)
    exhibit, description = case.exhibits.get(construction.exhibit), case.exhibits.description(construction.exhibit)
    if description is None or description.problem or case.exhibits.is_video(exhibit.id):
        raise CaseError(f"{exhibit.title} cannot be read as a photo, so nothing can be marked on it.")
    check(construction.pairs, shape := (description.height, description.width))
    if construction.kind is Kind.RULER and not all(pair.role in tuple(Line) for pair in construction.pairs):
        raise CaseError(f"Each line of a ruler is one of {', '.join(Line)}.")
    if construction.sighting:
        sun.check(construction.sighting)
    facts = {name: getattr(construction, name) for name in ("kind", "pairs", "text", "in_report", "removed")}
    facts |= {
        "solution": construction.solution._asdict(),
        "figures": construction.figures(shape),
        "versions": versions(),
    }
    facts |= {"sighting": construction.sighting and construction.sighting._asdict()}
    change = "removed" if construction.removed else "revised" if construction.key else "added"
    summary = f"Marks of {construction.kind} on {exhibit.label} {change}"
    return _construction(case.records.add(GEOMETRY, facts, summary, exhibit=exhibit.id, key=construction.key or None))


def replay_construction(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    now, facts = _construction(record), record.facts["solution"]
    then = Solution(facts["in_front"], facts["behind"], tuple(facts["conflict"]), tuple(facts["removable"]))
    if then != now.solution:
        yield f"It was: {statement(now.kind, now.pairs, then)} It is now: {now.statement}"
    if (before := record.facts.get("figures")) and (described := case.exhibits.description(now.exhibit)):
        figures = now.figures(shape := (described.height, described.width))
        if len(figures) != len(before) or not np.allclose(figures, before, rtol=0.001, atol=0.001):
            were = ", ".join(f"{each:.2f}" for each in before)
            yield f"Its figures were {were}. It is now: {now.sun_words(shape) or now.statement}"


def _construction(record: Record) -> Construction:
    facts = record.facts
    pairs = tuple(Pair(tuple(start), tuple(end), *rest) for start, end, *rest in facts["pairs"])
    marks = Kind(facts["kind"]), pairs, facts["text"], facts["in_report"], facts["removed"]
    sighting = Sighting(**facts["sighting"]) if facts.get("sighting") else None
    return Construction(record.exhibit or 0, *marks, record.key, record.time, record.who, sighting)


GEOMETRY = declare(
    "geometry",
    RecordKind("the marks of shadows, reflections or a ruler", Bearing.STATED, replay_construction, disputable=True),
)
