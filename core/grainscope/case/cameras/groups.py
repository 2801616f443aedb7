"""A case's exhibits sorted by likely sensor."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grainscope.camera.results import Cause, grouped_words
from grainscope.case.cameras.fingerprints import provenance, sources
from grainscope.case.case import Case
from grainscope.case.storage.format_1 import worded_results
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched

TITLE = "Exhibits grouped by likely sensor"
ALONE, NOT_TESTABLE = "In no group", "Not testable"


class Member(NamedTuple):
    exhibit: int
    group: str
    """`Group 1` and so on, `ALONE` or `NOT_TESTABLE`."""
    reason: str


class StoredGrouping(NamedTuple):
    members: list[Member]

    @property
    def groups(self) -> dict[str, list[int]]:
        """Those of two exhibits or more."""
        found: dict[str, list[int]] = {}
        for member in self.members:
            if member.group not in (ALONE, NOT_TESTABLE):
                found.setdefault(member.group, []).append(member.exhibit)
        return found

    @property
    def statement(self) -> str:
        groups = self.groups.values()
        return (
            f"Their sensor noise gave {counted(len(groups), 'group')}, with {sum(map(len, groups)):,} of the "
            f"{len(self.members):,} exhibits. Photos of different sizes, and dark or detailed ones, can stay apart "
            "although one camera took them."
        )


def group(case: Case, progress: Progress = unwatched) -> StoredGrouping:
    case.ledger.require_writable()
    facts = _grouped(case, [each.id for each in case.exhibits.all()], progress)
    return _stored(case.records.add(GROUPING, facts | provenance(), TITLE, key=""))


def latest_grouping(case: Case) -> StoredGrouping | None:
    if record := case.records.get(GROUPING):
        return _stored(record)
    older = [each.facts["members"] for each in worded_results(case.ledger) if "members" in each.facts]
    return StoredGrouping([Member(*each) for each in older[-1]]) if older else None


def replay_grouping(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    then = _stored(record).members
    now = _members(_grouped(case, sorted(member.exhibit for member in then), progress))
    for before, after in zip(sorted(then), sorted(now), strict=True):
        if before != after:
            yield f"{case.exhibits.get(before.exhibit).label} was “{before.group}”, and is now “{after.group}”."


def _grouped(case: Case, exhibits: Sequence[int], progress: Progress) -> dict[str, Any]:
    from grainscope.camera.grouping import group_photos

    grouping = group_photos(sources(case, exhibits), progress)
    others = [*grouping.alone, *sorted([*grouping.not_testable, *grouping.failed])]
    return {
        "groups": [[exhibits[at] for at in members] for members in grouping.groups],
        "others": [[exhibits[at], grouping.cause(at)] for at in others],
    }


def _stored(record: Record) -> StoredGrouping:
    return StoredGrouping(_members(record.facts))


def _members(facts: dict[str, Any]) -> list[Member]:
    grouped = [
        Member(exhibit, f"Group {number}", grouped_words(number))
        for number, members in enumerate(facts["groups"], 1)
        for exhibit in members
    ]
    return grouped + [
        Member(exhibit, ALONE if cause == Cause.UNLIKE_OTHERS else NOT_TESTABLE, Cause(cause).words)
        for exhibit, cause in facts["others"]
    ]


GROUPING = declare("camera_grouping", RecordKind("a camera grouping", replay=replay_grouping))
