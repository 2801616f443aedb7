"""What the examiner writes and draws. Nothing is overwritten: an edit, a removal or an undo is a new revision."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any
from uuid import uuid4

from grainscope.case.errors import CaseError
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.review.people import People, Role
from grainscope.case.runs.register import Runs
from grainscope.case.storage.database import Row
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json, person_of

NOTE = declare("note", RecordKind("a note", Bearing.STATED, by_reviewers=True))
JUDGEMENT = declare("verdict", RecordKind("a judgement of a finding", Bearing.STATED, rests_on=("sides",)))
"""Format 1 named it so, before there were verdicts on exhibits."""


class NoteKind(StrEnum):
    TEXT = "text"
    REGION = "region"
    VIEW = "view"

    @property
    def words(self) -> str:
        return {"text": "Note", "region": "Drawn region", "view": "Bookmarked view"}[self]


@dataclass(frozen=True)
class Note:
    """Coordinates are pixels of the upright photo."""

    exhibit: int
    kind: NoteKind = NoteKind.TEXT
    text: str = ""
    points: tuple[tuple[float, float], ...] = ()
    """The corners of a region, x then y."""
    box: tuple[float, float, float, float] | None = None
    """What a view shows: left, top, width, height."""
    layers: tuple[tuple[str, float], ...] = ()
    """The key and opacity of each layer that a view shows, lowest first."""
    run: int | None = None
    """The run whose layers those are."""
    view: Mapping[str, Any] = field(default_factory=dict)
    """Anything else that the window needs to restore a view, as JSON values."""
    in_report: bool = False
    removed: bool = False
    key: str = ""
    """The same for all revisions of a note; set by the case, like `time` and `who`."""
    time: str = ""
    who: str = ""


class Judgement(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Verdict:
    """The examiner's judgement of a finding. The finding itself always stays."""

    status: Judgement
    reason: str
    time: str
    who: str


class Notes:
    def __init__(self, ledger: Ledger, exhibits: Exhibits, runs: Runs, people: People) -> None:
        self._ledger = ledger
        self._exhibits = exhibits
        self._runs = runs
        self._people = people

    def of(self, exhibit: int) -> list[Note]:
        """Its notes as they now stand, oldest first."""
        return [note for note in map(_note, self._ledger.in_force(NOTE, exhibit)) if not note.removed]

    def get(self, key: str) -> Note:
        if history := self.history(key):
            return history[-1]
        raise CaseError("The case has no such note.")

    def history(self, key: str) -> list[Note]:
        return [_note(row) for row in self._ledger.history(NOTE, key)]

    def save(self, note: Note) -> Note:
        body = {name: value for name, value in asdict(note).items() if name not in ("exhibit", "key", "time", "who")}
        history = self.history(note.key)
        if history and not self.may_change(history[-1]):
            raise CaseError(f"That note is by {person_of(history[-1].who) or 'the examiner'}. Add one of your own.")
        change = "removed" if note.removed else "revised" if history else "added"
        summary = f"{NoteKind(note.kind).words} on {self._exhibits.get(note.exhibit).label} {change}"
        return _note(self._ledger.revise(NOTE, note.key or uuid4().hex, body, summary, note.exhibit))

    def verdicts(self, run: int) -> dict[str, Verdict]:
        """By the label of the finding."""
        found = self.all_verdicts(self._runs.get(run).exhibit)
        return {label: verdict for (own_run, label), verdict in found.items() if own_run == run}

    def all_verdicts(self, exhibit: int | Sequence[int] | None = None) -> dict[tuple[int, str], Verdict]:
        """By the run and the label of the finding, in these exhibits or, given None, in all."""
        bodies = ((row, from_json(row["body"])) for row in self._ledger.in_force(JUDGEMENT, exhibit))
        return {
            (body["run"], body["label"]): Verdict(Judgement(body["status"]), body["reason"], row["time"], row["who"])
            for row, body in bodies
        }

    def judge(self, run: int, label: str, status: Judgement, reason: str = "") -> None:
        self._people.require(Role.EXAMINER)
        status, found = Judgement(status), self._runs.get(run)
        if status is not Judgement.OPEN and not reason.strip():
            raise CaseError(f"Give the reason why the finding is {status}.")
        if label not in {finding.label for finding in self._runs.analysis(found, maps=False).findings}:
            raise CaseError(f"There is no region {label} in {self._runs.title(found)}.")
        body = {"run": run, "label": label, "status": status, "reason": reason.strip()}
        change = "reopened" if status is Judgement.OPEN else status
        summary = f"Region {label} in run {found.number} of {self._exhibits.get(found.exhibit).label} {change}"
        self._ledger.revise(JUDGEMENT, f"{run}/{label}", body, summary, found.exhibit)

    def may_change(self, note: Note) -> bool:
        """Examiners share their notes. A reviewer's are their own, and they change nobody else's."""
        acting, author = self._people.acting(), self._people.named(person_of(note.who))
        return acting == author or Role.REVIEWER not in (acting.role, author and author.role)


def _note(row: Row) -> Note:
    body = from_json(row["body"])
    typed: dict[str, Any] = {
        "kind": NoteKind(body["kind"]),
        "points": tuple(map(tuple, body["points"])),
        "box": tuple(body["box"]) if body["box"] else None,
        "layers": tuple(map(tuple, body["layers"])),
    }
    return Note(row["exhibit"], **body | typed, key=row["key"], time=row["time"], who=row["who"])
