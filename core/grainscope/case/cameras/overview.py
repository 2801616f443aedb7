"""Each camera of a case with its photos, the copies that match it, and the files that do not fit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from grainscope.case.cameras.register import StoredFingerprint, StoredMatch, standing_matches
from grainscope.case.case import Case
from grainscope.case.examinations.answers import Question, State
from grainscope.case.triage import TriageRow
from grainscope.runtime.text import counted

MISFIT_TOPICS = ("build", "order", "gap", "journey")
"""The points of the answer on a file's history that set it against its device's other files."""


class Misfit(NamedTuple):
    row: TriageRow
    brief: str
    words: str


@dataclass
class CameraOverview:
    name: str
    fingerprint: StoredFingerprint | None
    photos: list[TriageRow] = field(default_factory=list)
    """Those that match it at full size and name a camera, oldest first."""
    copies: list[tuple[TriageRow, StoredMatch]] = field(default_factory=list)
    """Those that match it although they were resized, or name no camera."""
    misfits: list[Misfit] = field(default_factory=list)

    @property
    def model(self) -> str:
        """As its files name it."""
        return (self.fingerprint and self.fingerprint.sorted_from) or next((each.camera for each in self.photos), "")

    @property
    def span(self) -> str:
        """From the first to the last day that its photos record."""
        days = sorted(each.date[:10] for each in self.photos if each.date)
        return " to ".join(dict.fromkeys(days[:1] + days[-1:]))

    @property
    def counts(self) -> str:
        copies = [f"{len(self.copies):,} {'copy' if len(self.copies) == 1 else 'copies'}"] * bool(self.copies)
        odd = len({each.row.id for each in self.misfits})
        misfits = [f"{odd:,} that {'does' if odd == 1 else 'do'} not fit"] * bool(odd)
        return ", ".join([counted(len(self.photos), "photo"), *copies, *misfits])


def camera_overviews(case: Case, rows: Iterable[TriageRow]) -> list[CameraOverview]:
    """For every camera of the case. `rows` are those of its exhibits."""
    newest = {each.camera: each for each in case.cameras.fingerprints()}
    cameras = {name: CameraOverview(name, newest.get(name)) for name in case.cameras.names()}
    compared = standing_matches(case.ledger)
    for row in sorted(rows, key=lambda row: (not row.dated, row.dated, row.id)):
        matches = {name: each for name, each in compared.get(row.id, {}).items() if each.matched and not each.corrected}
        for name, match in matches.items():
            if row.camera and match.scale == 1:
                cameras[name].photos.append(row)
            else:
                cameras[name].copies.append((row, match))
        named = [each for each in cameras.values() if row.camera and each.model == row.camera] if not matches else []
        for camera in [cameras[name] for name in matches] or named[:1]:
            camera.misfits += _misfits(row, camera if matches else None)
    return list(cameras.values())


def _misfits(row: TriageRow, matched: CameraOverview | None) -> list[Misfit]:
    found = [
        Misfit(row, each.brief, each.words)
        for each in row.answers[Question.HISTORY].points
        if each.topic in MISFIT_TOPICS
    ]
    altered = row.answers[Question.ALTERED]
    if matched and altered.state is State.FOUND:
        found.insert(0, Misfit(row, altered.brief, altered.statement))
    if matched and row.camera and matched.model and row.camera != matched.model:
        words = f"It carries this camera's fingerprint, and its metadata names {row.camera}."
        found.append(Misfit(row, "Names another camera", words))
    return found
