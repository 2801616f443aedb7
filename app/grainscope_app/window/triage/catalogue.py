"""An index of the exhibits, which filters, counts and sorts tens of thousands of them between two key presses.

The exhibits that have a value are kept as the bits of one integer, so that combining filters is a few ANDs and ORs.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grainscope.case import TriageRow
from grainscope.intake.kinds import Kind
from grainscope.runtime.text import visible
from grainscope_app.window.triage.columns import COLUMNS, SortKey
from grainscope_app.window.triage.facets import FACETS, FOLDER, HASH_LIST, KIND, KINDS, KNOWN, NOTABLE, Choice, Facet

Period = tuple[np.datetime64, np.datetime64]
"""From the first moment up to, but without, the second."""
_WORDS, _PERIOD, _AREA, _ICONS, _KNOWN = "words", "period", "area", "icons", "known"
_UNDATED = int(np.datetime64("NaT", "s").view(np.int64))


@dataclass(frozen=True, slots=True)
class Entry:
    """A row with all that the catalogue needs of it. It is made off the GUI thread."""

    row: TriageRow
    choices: tuple[tuple[int, str], ...]
    """Each facet by its place in `FACETS`: the garbage collector skips tuples of plain values, and there are many."""
    searched: str
    keys: tuple[SortKey, ...]
    seconds: int
    """The recorded date as the clock showed it, in seconds since 1970."""

    @classmethod
    def of(cls, row: TriageRow) -> Self:
        choices = tuple((number, value) for number, facet in enumerate(FACETS) for value in facet.values(row))
        texts = (value for number, value in choices if FACETS[number].listed)
        facts = (
            row.label,
            row.path,
            row.name,
            row.sha256,
            row.md5,
            row.sha1,
            row.format,
            row.software,
            row.dated,
            row.strongest,
        )
        return cls(
            row,
            choices,
            visible(" ".join((*facts, *texts))).casefold(),
            tuple(column.order(row) for column in COLUMNS),
            _seconds(row.dated),
        )


@dataclass(frozen=True)
class Filter:
    """An exhibit passes if it has every word, lies in the period, and has one of the chosen values of each facet."""

    words: str = ""
    choices: tuple[Choice, ...] = ()
    period: Period | None = None
    hide_icons: bool = False
    hide_known: bool = False
    area: tuple[float, float, float, float] | None = None
    """West, south, east and north, in degrees."""


class Catalogue:
    def __init__(self) -> None:
        self.dated = False
        """Whether any exhibit records a date."""
        self.entries: list[Entry] = []
        self.subfolders: dict[str, set[str]] = defaultdict(set)
        self._places: dict[int, int] = {}
        self._members: dict[Facet, dict[str, int]] = {facet: {} for facet in FACETS}
        self._seconds: list[int] = []
        self._conditions: dict[Facet | str, int] = {}

    def put(self, entry: Entry) -> None:
        """Add an exhibit, or bring it up to date. It is counted and listed after the next `apply`."""
        place = self._places.setdefault(entry.row.id, len(self.entries))
        if place == len(self.entries):
            self.entries.append(entry)
            self._seconds.append(entry.seconds)
            changed = set(entry.choices)
        else:
            changed = set(self.entries[place].choices) ^ set(entry.choices)
            self.entries[place], self._seconds[place] = entry, entry.seconds
        self.dated |= entry.seconds != _UNDATED
        bit = 1 << place
        for number, value in changed:
            members = self._members[facet := FACETS[number]]
            if facet is FOLDER and value not in members:
                self.subfolders[value.rpartition("/")[0]].add(value)
            members[value] = members.get(value, 0) ^ bit

    def apply(self, wanted: Filter) -> None:
        conditions: dict[Facet | str, int] = {}
        for facet, value in wanted.choices:
            conditions[facet] = conditions.get(facet, 0) | self._with((facet, value))
        if terms := visible(wanted.words).casefold().split():
            conditions[_WORDS] = self._containing(terms)
        if wanted.period:
            moments = self._moments()
            conditions[_PERIOD] = _bits((moments >= wanted.period[0]) & (moments < wanted.period[1]))
        if wanted.area:
            west, south, east, north = wanted.area
            places = (each.row.position for each in self.entries)
            inside = [
                at is not None and west <= at.longitude <= east and south <= at.latitude <= north for at in places
            ]
            conditions[_AREA] = _bits(np.array(inside, bool))
        if wanted.hide_icons:
            conditions[_ICONS] = ~self._hideable((KIND, KINDS[Kind.ICON]))
        if wanted.hide_known:
            conditions[_KNOWN] = ~self._hideable((HASH_LIST, KNOWN))
        self._conditions = conditions

    def listed(self, column: int, descending: bool = False, stacked: bool = False) -> list[TriageRow]:
        """Those that pass, in order, with empty cells last. `stacked` keeps only the first version of a picture."""
        entries = [self.entries[place] for place in np.flatnonzero(self._flags(self._passing())).tolist()]
        filled = [entry for entry in entries if entry.keys[column] is not None]
        filled.sort(key=lambda entry: entry.keys[column], reverse=descending)  # type: ignore[arg-type,return-value]
        rows = [entry.row for entry in filled] + [entry.row for entry in entries if entry.keys[column] is None]
        if not stacked:
            return rows
        tops: dict[int, TriageRow] = {}
        return [row for row in rows if not row.version_group or tops.setdefault(row.version_group, row) is row]

    def values(self, facet: Facet) -> list[str]:
        """Those that some exhibit of the case has."""
        return [value for value, members in self._members[facet].items() if members]

    def counts(self, facet: Facet, values: Iterable[str]) -> Mapping[str, int]:
        """How many exhibits each value would list, with the other filters as they are."""
        passing = self._passing(but=facet)
        return {value: (self._with((facet, value)) & passing).bit_count() for value in values}

    def having(self, *choices: Choice) -> int:
        """How many exhibits of the whole case have all of these values."""
        return reduce(operator.and_, map(self._with, choices)).bit_count()

    @property
    def passing(self) -> int:
        return self._passing().bit_count()

    @property
    def icons(self) -> int:
        """How many exhibits `Filter.hide_icons` hides."""
        return self._hideable((KIND, KINDS[Kind.ICON])).bit_count()

    @property
    def known(self) -> int:
        """How many exhibits `Filter.hide_known` hides."""
        return self._hideable((HASH_LIST, KNOWN)).bit_count()

    def dates(self, *choices: Choice) -> NDArray[np.datetime64]:
        """The recorded dates of those that have these values, and pass every filter but the period."""
        members = reduce(operator.and_, map(self._with, choices), self._passing(but=_PERIOD))
        moments = self._moments()[self._flags(members)]
        return moments[~np.isnat(moments)]

    def _with(self, choice: Choice) -> int:
        """The folder that has no name holds everything."""
        return -1 if choice == (FOLDER, "") else self._members[choice[0]].get(choice[1], 0)

    def _hideable(self, choice: Choice) -> int:
        """An icon or a known file is still shown if a test or the examiner has singled it out."""
        return self._with(choice) & ~reduce(operator.or_, self._members[NOTABLE].values(), 0)

    def _passing(self, but: Facet | str | None = None) -> int:
        conditions = (members for name, members in self._conditions.items() if name is not but)
        return reduce(operator.and_, conditions, (1 << len(self.entries)) - 1)

    def _containing(self, terms: list[str]) -> int:
        entries, places = self.entries, list(range(len(self.entries)))
        for term in terms:
            places = [place for place in places if term in entries[place].searched]
        flags = np.zeros(len(entries), bool)
        flags[places] = True
        return _bits(flags)

    def _moments(self) -> NDArray[np.datetime64]:
        return np.array(self._seconds, np.int64).view("datetime64[s]")

    def _flags(self, members: int) -> NDArray[np.bool_]:
        count = len(self.entries)
        packed = np.frombuffer(members.to_bytes(count // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=count, bitorder="little").view(np.bool_)


def _bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _seconds(date: str) -> int:
    """A file may record anything as its date. Its time zone, if it has one, is left aside, as most have none."""
    try:
        return int(datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp())
    except ValueError:
        return _UNDATED
