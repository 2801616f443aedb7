"""Taking in a copy of the case that a reviewer has worked on elsewhere."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grainscope.case.case import Case
from grainscope.case.errors import Altered, CaseError
from grainscope.case.handover.checking import opened_for_checking
from grainscope.case.handover.verification import verify
from grainscope.case.review.notes import JUDGEMENT
from grainscope.case.review.own_findings import ADOPTION
from grainscope.case.review.people import Role, name_key
from grainscope.case.review.second_review import OPINION, RETURNED, SIGN_OFF, substantive_entries
from grainscope.case.storage.kinds import Bearing, kind_named
from grainscope.case.storage.ledger import as_json, from_json, person_of
from grainscope.case.storage.log import LogEntry
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched


@dataclass(frozen=True)
class Returned:
    taken: tuple[LogEntry, ...]
    """The copy's entries whose records are now in the case."""
    left: tuple[tuple[LogEntry, str], ...]
    """Its other work, and why that was not taken in."""

    @property
    def summary(self) -> str:
        if not (self.taken or self.left):
            return "The copy holds no review that the case lacks."
        names = ", ".join(dict.fromkeys(person_of(entry.who) for entry in self.taken if entry.action != "person"))
        taken = f"Took in {counted(len(self.taken), 'record')}" + (f" by {names}." if names else ".")
        return taken + (f" Not taken in: {counted(len(self.left), 'other record')}." if self.left else "")


def take_in_review(case: Case, path: Path, progress: Progress = unwatched) -> Returned:
    """`path` is a copy of this case, or a bag of one. It is only read, and may be taken in again later.

    Reviewers' opinions, notes and sign-offs keep their maker and time. The case may have moved on meanwhile: what
    changed shows as unreviewed. All of the copy's new entries are kept as a file, those not taken in too.
    """
    case.ledger.require_writable()
    with opened_for_checking(path) as copy:
        if problems := verify(copy, progress, files=False).problems:
            raise Altered(f"Nothing was taken in, because the copy does not verify. {problems[0]}")
        with case.batch():
            return _Merger(case, copy).merge()


class _Merger:
    def __init__(self, case: Case, copy: Case) -> None:
        self._case, self._copy = case, copy
        theirs = copy.log.entries()
        shared = [ours for ours, other in zip(case.log.entries(), theirs, strict=False) if ours.hash == other.hash]
        # Two cases made in one second with the same details share their first entry.
        if not any(entry.record_table == "exhibits" for entry in shared):
            raise CaseError("That is not a copy of this case: their logs have no exhibit in common.")
        self._fork = shared[-1]
        self._shared = {(entry.record_table, entry.record_id) for entry in shared}
        seen = {each for record in case.records.all(RETURNED) for each in record.facts["entries"]}
        self._new = [entry for entry in theirs[len(shared) :] if entry.hash not in seen]
        self._reviewers = {name_key(each.name) for each in copy.people.all() if each.role is Role.REVIEWER}
        self._reviewers -= {name_key(each.name) for each in case.people.all() if each.role is Role.EXAMINER}
        self._work = substantive_entries(copy.ledger, self._fork.id)

    def merge(self) -> Returned:
        taken, left, rows = [], [], [self._row(entry) for entry in self._new]
        work = {entry.id for entry in self._work}
        for entry, row in zip(self._new, rows, strict=True):
            if kind_named(row.get("kind", "")).by_reviewers:
                if why := self._obstacle(entry, row):
                    left.append((entry, why))
                else:
                    self._take(entry, row)
                    taken.append(entry)
            elif entry.id in work:
                left.append((entry, "Only a reviewer's opinions, notes and sign-off are taken in."))
        returned = Returned(tuple(taken), tuple(left))
        if taken or left:
            facts = {
                "parted_after": self._fork.id,
                "log_hash": self._copy.log.head()[1],
                "entries": [entry.hash for entry in self._new],
                "left": [{"entry": entry.id, "summary": entry.summary, "why": why} for entry, why in left],
            }
            kept = [{"entry": vars(entry), "record": row} for entry, row in zip(self._new, rows, strict=True)]
            summary = f"A copy that parted after entry {self._fork.id} came back. {returned.summary}"
            self._case.records.add(RETURNED, facts, summary, files={"entries.json": json.dumps(kept).encode()})
        return returned

    def _row(self, entry: LogEntry) -> dict[str, Any]:
        return dict(self._copy.ledger.query(f"SELECT * FROM {entry.record_table} WHERE id = ?", [entry.record_id])[0])

    def _obstacle(self, entry: LogEntry, row: dict[str, Any]) -> str:
        body, maker = from_json(row["body"]), name_key(person_of(row["who"]))
        if (row["key"] if row["kind"] == "person" else maker) not in self._reviewers:
            return "It is not a reviewer's."
        if not self._rests_on_shared_work(row, body):
            return "It is about something that only the copy has."
        history = self._case.ledger.history(row["kind"], row["key"])
        if history and history[-1]["time"] > row["time"]:
            return "The case has a later version of it."
        if row["kind"] == SIGN_OFF and any(
            each.id < entry.id
            and kind_named(each.action).bearing is Bearing.STATED
            and name_key(person_of(each.who)) not in self._reviewers
            for each in self._work
        ):
            return "It covers judgements or text that an examiner changed in the copy, and that the case does not have."
        return ""

    def _rests_on_shared_work(self, row: dict[str, Any], body: dict[str, Any]) -> bool:
        """The ids of exhibits and runs that were added after the parting mean other things in each."""
        run = body.get("run")
        if row["kind"] == OPINION and body["kind"] in (JUDGEMENT, ADOPTION) and "/" in body["key"]:
            run = int(body["key"].partition("/")[0])
        needed = ("exhibits", row["exhibit"]), ("runs", run)
        return all(number is None or (table, number) in self._shared for table, number in needed)

    def _take(self, entry: LogEntry, row: dict[str, Any]) -> None:
        values = {name: value for name, value in row.items() if name != "id"}
        if row["kind"] == SIGN_OFF:
            reports = sum(("revisions", each["id"]) in self._shared for each in self._case.ledger.in_force("report"))
            covered = {"revision": reports, "log_entries": self._fork.id, "log_hash": self._fork.hash}
            values["body"] = as_json(from_json(row["body"]) | covered)
        summary = f"From entry {entry.id} of a copy, by {person_of(entry.who) or 'the examiner'}: {entry.summary}"
        self._case.ledger.append("revisions", values, row["kind"], summary)
