"""Each file's place among the other files of its device."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from grainscope.camera.other_files import File, Misfit, misfits
from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Scope
from grainscope.case.exhibits.sources import Sources
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.photo.metadata.position import Position
from grainscope.runtime.shipped import shipped_table
from grainscope.runtime.text import counted, listed
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress

TOPICS = {
    "build": ("Unlike its camera's files", "Another app or mode of the camera does this, as does saving it again."),
    "order": ("Date out of order", "A clock that was reset does this, as does a file that was renamed or received."),
    "gap": ("Gap in the numbering", "Files that were deleted, moved or not supplied all leave such a gap."),
    "journey": ("Places too far apart", "A stale position, a change of time zone or a second device does this too."),
}
"""For each kind of misfit, its badge and its innocent causes."""


class OtherFiles(Examination):
    key = "other_files"
    studies = ("other_files",)
    doing = "Comparing each device's files"

    def follow_up(self, case: Case, progress: Progress, jobs: int | None) -> None:
        last, kept = case.exhibits.last_description(), case.records.get(MISFITS)
        found = _misfits(case, last)
        if found != (kept.facts["misfits"] if kept else []):
            facts = {"described_up_to": last, "misfits": found, "versions": versions()}
            summary = f"Files set against the others of their device: {counted(len(found), 'observation')}"
            case.records.add(MISFITS, facts, summary, key="")

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        kept = scope.case.records.get(MISFITS)
        for each in (Misfit(*one) for one in kept.facts["misfits"]) if kept else ():
            if each.file in scope.descriptions:
                (brief, caveat), sentence = TOPICS[each.key], _sentence(each, scope)
                weight = Weight.SIGN if each.key in ("order", "journey") else Weight.NOTICE
                said = brief, sentence, caveat, weight, each.key
                rates = partial(rate_words, each.key)
                yield each.file, Point(Question.HISTORY, State.FOUND, *said, records=((MISFITS, ""),), rates=rates)


def rate_words(key: str) -> str:
    table = shipped_table("other_files_rates")
    count, photos = table[key]
    return (
        f"This was observed of {count} of {photos:,} untouched originals from {table['devices']} devices, of which "
        "only some files each were at hand."
    )


def _sentence(misfit: Misfit, scope: Scope) -> str:
    """It names no position, since a report prints it."""
    facts, others = misfit.facts, listed(map(scope.label, misfit.others))
    match misfit.key:
        case "build":
            originals = f"all {facts['originals']:,} other originals of the same camera"
            return f"The file is built unlike {originals}, in its {listed(facts['traits'])}."
        case "order":
            return f"The number in its name lies between those of {others}, and its recorded time does not."
        case "gap":
            numbers = f"{facts['first']:04}" + f" to {facts['last']:04}" * (facts["missing"] > 1)
            return (
                f"The camera's numbering skips {counted(facts['missing'], 'file')} ({numbers}) between {others} and it."
            )
    apart = (
        f"{facts['kilometres']:,} km from that of {others}, and their times {counted(facts['minutes'], 'minute')} apart"
    )
    return f"Its recorded position is {apart}."


def _misfits(case: Case, last_description: int) -> list[list[Any]]:
    """A copy, and a picture that was taken out of another, is no file that the device wrote."""
    sources = Sources(case.ledger)
    paths, labels = sources.paths(), case.exhibits.labels()
    passed_over = {exhibit for exhibit, first, _ in case.exhibits.duplicates() if first} | sources.parents().keys()
    files = []
    for exhibit, each in case.exhibits.descriptions(up_to=last_description).items():
        if exhibit in labels:
            camera, is_original = (
                each.camera * (exhibit not in passed_over),
                "camera" in (one.key for one in each.origins),
            )
            facts = dict(each.build), each.date, Position.parse(each.position)
            files.append(File(exhibit, paths[exhibit], camera, is_original, *facts))
    return [list(each) for each in misfits(files)]


def _replay(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    if _misfits(case, record.facts["described_up_to"]) != record.facts["misfits"]:
        yield "The descriptions give other observations."


MISFITS = declare(
    "device_misfits",
    RecordKind("the comparison of each device's files", replay=_replay, automatic=True, about_all=True),
)
