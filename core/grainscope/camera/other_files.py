"""Set each file against the other files of its device: their structure, numbering, dates and positions.

A device is known only by the camera that its files name, so two of one model pass for one. Numbers and positions are
therefore compared within a folder alone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from grainscope.photo.metadata.position import Position

Key = TypeVar("Key", bound=Hashable)

FEWEST_ORIGINALS = 8
"""Of one format. Fewer may all come from one mode of the camera."""
CLOCK_SLACK = timedelta(minutes=5)
"""A phone numbers a night or burst photo when it has finished it, and sets its clock by the network."""
ZONE_SLACK = timedelta(hours=26)
"""Between any two time zones."""
SAME_OUTING = timedelta(hours=1)
"""Neighbours this close in time leave no room for a journey through other time zones and back."""
FARTHEST_NEIGHBOUR = 200
"""In numbers. Further off, a file may belong to another round of the counter."""
FEWEST_IN_SERIES, MOST_MISSING = 8, 0.25
"""Where a larger share of the numbers is missing, the files are a selection, and a gap tells nothing."""
FASTEST, LEAST_DISTANCE = 1300, 50
"""Km/h, of an airliner with the wind behind it; and km, the error of a position from a mobile network."""
_NUMBERED = re.compile(r"(IMG_|_MG_|MVI_|DSC[_FN0]|_DSC|DJI_|GOPR|P\d{3})(\d{4})\.\w+", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    number: int
    """Any that tells it from the others."""
    path: str
    camera: str
    is_original: bool
    """Whether it is built as cameras build files."""
    build: Mapping[str, str]
    taken: str
    position: Position | None = None

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def counter(self) -> tuple[str, int] | None:
        """The letters and the number, if its name is as a camera gives it."""
        found = _NUMBERED.fullmatch(self.path.rpartition("/")[2])
        return (found[1].upper(), int(found[2])) if found else None

    @property
    def moment(self) -> datetime | None:
        with suppress(ValueError):
            return datetime.fromisoformat(self.taken) if len(self.taken) > len("2000-01-01") else None
        return None


class Misfit(NamedTuple):
    file: int
    key: str
    """`build`, `order`, `gap` or `journey`."""
    others: list[int]
    """The files that it does not fit, where there are few."""
    facts: dict[str, Any]


def misfits(files: Sequence[File]) -> list[Misfit]:
    """Every way in which a file does not fit the others of its device, ordered by file."""
    named = [each for each in files if each.camera]
    used = {each.counter for each in files}
    found = [
        one for own in _grouped(named, lambda each: (each.camera, each.build.get("format"))) for one in _builds(own)
    ]
    for folder in _grouped(named, lambda each: (each.camera, each.folder)):
        found += _journeys(folder)
        for series in _grouped(
            (each for each in folder if each.counter), lambda each: each.counter and each.counter[0]
        ):
            numbered = dict(sorted({each.counter[1]: each for each in series if each.counter}.items()))
            found += [*_disorder(numbered), *_gaps(numbered, used)]
    return sorted(found, key=lambda each: each[:2])


def _grouped(files: Iterable[File], key: Callable[[File], Key]) -> Iterable[list[File]]:
    groups = defaultdict(list)
    for each in files:
        groups[key(each)].append(each)
    return groups.values()


def _builds(files: Sequence[File]) -> Iterator[Misfit]:
    """A trait that no other original has. One that a second has too may be a mode of the camera."""
    originals = [each for each in files if each.is_original and each.build]
    counts = Counter(trait for each in originals for trait in each.build.items())
    for each in files:
        unlike = [trait[0] for trait in each.build.items() if counts[trait] == each.is_original]
        if unlike and (others := len(originals) - each.is_original) >= FEWEST_ORIGINALS:
            yield Misfit(each.number, "build", [], {"traits": unlike, "originals": others})


def _disorder(series: Mapping[int, File]) -> Iterator[Misfit]:
    """A date that lies outside those of its neighbours by number, which are in order among themselves."""
    dated = [(number, each, moment) for number, each in series.items() if (moment := each.moment)]
    for place in range(1, len(dated) - 1):
        (low, before, start), (_, own, moment), (high, after, end) = dated[place - 1 : place + 2]
        around = [each[2] for each in (*dated[max(place - 2, 0) : place], *dated[place + 1 : place + 3])]
        if high - low > FARTHEST_NEIGHBOUR or any(_between(*pair) < -CLOCK_SLACK for pair in pairwise(around)):
            continue
        zoned = all(each.tzinfo for each in (start, moment, end))
        slack = CLOCK_SLACK if zoned or _between(start, end) < SAME_OUTING else ZONE_SLACK
        if max(_between(moment, start), _between(end, moment)) > slack:
            yield Misfit(own.number, "order", [before.number, after.number], {})


def _gaps(series: Mapping[int, File], used: set[tuple[str, int] | None]) -> Iterator[Misfit]:
    """Said of the file after each. A screenshot or a video may hold a number, and may lie in another folder."""
    numbers = list(series)
    letters = (series[numbers[0]].counter or ("", 0))[0]
    span = range(numbers[0], numbers[-1] + 1)
    absent = {number for number in span if (letters, number) not in used} if len(series) >= FEWEST_IN_SERIES else set()
    for low, high in pairwise(numbers) if len(absent) <= MOST_MISSING * len(span) else ():
        if missing := [number for number in range(low + 1, high) if number in absent]:
            facts = {"first": missing[0], "last": missing[-1], "missing": len(missing)}
            yield Misfit(series[high].number, "gap", [series[low].number], facts)


def _journeys(files: Sequence[File]) -> Iterator[Misfit]:
    """Of three in a row, the middle one alone is named if the outer two fit each other."""
    placed = [(moment, each) for each in files if each.position and (moment := each.moment)]
    zoned = all(moment.tzinfo for moment, _ in placed)
    ordered = [each for _, each in sorted(placed, key=lambda one: one[0] if zoned else one[0].replace(tzinfo=None))]
    legs = [_too_fast(*pair) for pair in pairwise(ordered)]
    out_of_line = {
        place
        for place in range(1, len(legs))
        if legs[place - 1] and legs[place] and not _too_fast(ordered[place - 1], ordered[place + 1])
    }
    named = {}
    for place, facts in enumerate(legs):
        for own, other in ((place, place + 1), (place + 1, place)) if facts else ():
            if other not in out_of_line:
                named[own] = Misfit(ordered[own].number, "journey", [ordered[other].number], facts)
    yield from named.values()


def _too_fast(one: File, other: File) -> dict[str, Any]:
    assert one.position and other.position and one.moment and other.moment  # noqa: PT018
    kilometres, time = one.position.kilometres_to(other.position), abs(_between(one.moment, other.moment))
    if kilometres - LEAST_DISTANCE <= FASTEST * (time / timedelta(hours=1)):
        return {}
    return {"kilometres": round(kilometres), "minutes": round(time / timedelta(minutes=1))}


def _between(first: datetime, last: datetime) -> timedelta:
    """By the clock's face, unless both record their zone."""
    return last - first if first.tzinfo and last.tzinfo else last.replace(tzinfo=None) - first.replace(tzinfo=None)
