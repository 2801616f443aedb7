"""What an examination gives, and what it may read. docs/architecture.md shows how to add one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.review.second_review import Subject
from grainscope.case.runs.current_results import Standing, standings
from grainscope.case.storage.kinds import KINDS, Bearing
from grainscope.case.storage.records import Record
from grainscope.case.versions import links
from grainscope.runtime.work import Progress


class Scope:
    """The exhibits that are asked about, with what several examinations need of them, read once and in bulk."""

    def __init__(self, case: Case, exhibits: Sequence[int] | None = None) -> None:
        self.case, self.ledger = case, case.ledger
        self.exhibits = exhibits
        """Their ids; None for all."""
        self._labels: dict[int, str] = {}

    @cached_property
    def descriptions(self) -> dict[int, Description]:
        """Of those that have been read."""
        return self.case.exhibits.descriptions(self.exhibits)

    @cached_property
    def standings(self) -> dict[int, Standing]:
        """Of those on which the tests have run."""
        return standings(self.ledger, self.exhibits)

    @cached_property
    def differences(self) -> list[links.Difference]:
        """Those that have one of the exhibits on either side."""
        return links.differences(self.ledger, self.exhibits)

    def records(self, kind: str) -> dict[int, list[Record]]:
        """Those in force and not removed, by exhibit."""
        found = defaultdict(list)
        for each in self.case.records.all(kind, self.exhibits):
            if each.exhibit and not each.facts.get("removed"):
                found[each.exhibit].append(each)
        return dict(found)

    def label(self, exhibit: int) -> str:
        """Of any exhibit of the case."""
        if exhibit not in self._labels:
            self._labels[exhibit] = self.case.exhibits.get(exhibit).label
        return self._labels[exhibit]


class Reviewable(NamedTuple):
    """Something that a reviewer can agree or disagree with."""

    subject: Subject
    label: str
    """By which the command line names it among those of its exhibit, such as `A` or `geometry-1`."""
    words: str
    """Such as `the confirmation of region A`."""
    expected: bool = True
    """Whether it counts as open until it has been reviewed."""


class Open(NamedTuple):
    """Something that is still to be done about some exhibits."""

    key: str
    words: str
    exhibits: Iterable[int]


class Examination:
    """Override what applies. An examination declares its kinds of record in its own module, with `declare`."""

    key: str
    """Its figures in the report and its panel in the window go by this."""
    studies: tuple[str, ...] = ()
    """The names of those that measure the rates which it quotes."""
    doing = ""
    """What `follow_up` does, as a progress bar says it; empty if it does nothing."""

    def points(self, scope: Scope) -> Iterable[tuple[int, Point]]:
        """What it has to say of each exhibit. A list of tens of thousands asks this, so it reads no original."""
        return ()

    def reviewable(self, scope: Scope) -> Iterable[Reviewable]:
        """What can be disputed, besides the records of `disputable` kinds."""
        return ()

    def still_open(self, scope: Scope) -> Iterable[Open]:
        return ()

    def follow_up(self, case: Case, progress: Progress, jobs: int | None) -> None:
        """The work that it does unasked after the tests. It carries on where it last stopped."""


def disputable_records(scope: Scope) -> Iterator[Reviewable]:
    """Numbered within their exhibit and kind. One that an examiner states is expected to be reviewed."""
    for name, kind in KINDS.items():
        for exhibit, records in scope.records(name).items() if kind.disputable else ():
            for number, each in enumerate(records, 1):
                words = f"{kind.words} ({number})" if records[1:] else kind.words
                label = f"{name.replace('_', '-')}-{number}"
                yield Reviewable(Subject(exhibit, name, each.key), label, words, kind.bearing is Bearing.STATED)
