"""Where the examiner goes beyond the tests: regions adopted as findings, and which side of a copy is the copy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from grainscope.case.errors import CaseError
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.review.notes import NOTE, NoteKind, Notes
from grainscope.case.review.people import People, Role
from grainscope.case.runs.register import Runs
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json
from grainscope.model.analysis import Analysis
from grainscope.model.finding import Finding
from grainscope.model.outline import Outline

SIDES = declare("sides", RecordKind("the sides of a copy", Bearing.STATED))
ADOPTION = declare("adoption", RecordKind("an examiner's finding", Bearing.STATED, rests_on=(NOTE, SIDES)))


@dataclass(frozen=True)
class Adopted:
    """A finding of the examiner's. It never changes the outcome of the tests."""

    key: str
    """The key of the drawn region's note, or the run's id and the lead's label, as `7/L1`."""
    exhibit: int
    label: str
    """X1, X2... within its exhibit. A label is never given to another region."""
    reason: str
    run: int | None
    lead: str
    """The lead's label in that run; empty for a drawn region."""
    time: str
    who: str


class Side(StrEnum):
    OUTLINED = "outlined"
    """The finding's own outline."""
    LINKED = "linked"


@dataclass(frozen=True)
class Sides:
    copy: Side
    """Which region of the stored finding the examiner takes for the copy."""
    reason: str
    time: str
    who: str


class OwnFindings:
    def __init__(self, ledger: Ledger, exhibits: Exhibits, runs: Runs, notes: Notes, people: People) -> None:
        self._ledger, self._exhibits, self._runs, self._notes, self._people = ledger, exhibits, runs, notes, people

    def adopted(self, exhibit: int | Sequence[int] | None = None) -> list[Adopted]:
        """Those of these exhibits or, given None, all. A drawn region that was removed is no finding any more."""
        found, counts = [], Counter[int]()
        for row in self._ledger.in_force(ADOPTION, exhibit):
            counts[row["exhibit"]] += 1
            body, label = from_json(row["body"]), f"X{counts[row['exhibit']]}"
            if not body["withdrawn"] and (body["lead"] or not self._notes.get(row["key"]).removed):
                facts = body["reason"], body["run"], body["lead"], row["time"], row["who"]
                found.append(Adopted(row["key"], row["exhibit"], label, *facts))
        return found

    def adopt_region(self, note: str, reason: str) -> Adopted:
        """`note` is the key of a drawn region. The finding follows the region if that is moved."""
        drawn = self._notes.get(note)
        if drawn.kind is not NoteKind.REGION or drawn.removed:
            raise CaseError("Only a drawn region or a lead can be adopted as a finding.")
        return self._adopt(note, drawn.exhibit, {"run": None, "lead": ""}, reason, "Drawn region")

    def adopt_lead(self, run: int, label: str, reason: str) -> Adopted:
        found = self._runs.get(run)
        if label not in {lead.label for lead in self._runs.analysis(found, maps=False).leads}:
            raise CaseError(f"There is no lead {label} in {self._runs.title(found)}.")
        what = f"Lead {label} of run {found.number}"
        return self._adopt(f"{run}/{label}", found.exhibit, {"run": run, "lead": label}, reason, what)

    def withdraw(self, adopted: Adopted) -> None:
        self._people.require(Role.EXAMINER)
        body = self._ledger.latest(ADOPTION, adopted.key) | {"withdrawn": True}
        summary = f"Examiner's finding {adopted.label} on {self._exhibits.get(adopted.exhibit).label} withdrawn"
        self._ledger.revise(ADOPTION, adopted.key, body, summary, adopted.exhibit)

    def lead(self, adopted: Adopted) -> Finding | None:
        """What the tests observed there; None for a drawn region."""
        if adopted.run is None:
            return None
        leads = self._runs.analysis(self._runs.get(adopted.run), maps=False).leads
        return next(lead for lead in leads if lead.label == adopted.lead)

    def outline(self, adopted: Adopted) -> Outline:
        if lead := self.lead(adopted):
            return lead.outline
        return Outline((np.rint(self._notes.get(adopted.key).points).astype(np.int32),))

    def sides(self, run: int) -> dict[str, Sides]:
        """By the label of the finding or lead."""
        return {
            body["label"]: Sides(Side(body["copy"]), body["reason"], row["time"], row["who"])
            for row in self._ledger.in_force(SIDES, self._runs.get(run).exhibit)
            if (body := from_json(row["body"]))["run"] == run and body["copy"]
        }

    def name_copy(self, run: int, label: str, copy: Side | None, reason: str = "") -> None:
        """Say which of two linked regions is the copy; or, with None, go back to what the test said."""
        self._people.require(Role.EXAMINER)
        found = self._runs.get(run)
        analysis = self._runs.analysis(found, maps=False)
        if not any(each.label == label and each.linked for each in (*analysis.findings, *analysis.leads)):
            raise CaseError(f"There is no region {label} with two sides in {self._runs.title(found)}.")
        if copy and not reason.strip():
            raise CaseError("Give the reason why that side is the copy.")
        change = {None: "left as the test gave them", Side.LINKED: "swapped", Side.OUTLINED: "settled"}[copy]
        summary = f"Sides of region {label} in run {found.number} of {self._exhibits.get(found.exhibit).label} {change}"
        body = {"run": run, "label": label, "copy": copy, "reason": reason.strip()}
        self._ledger.revise(SIDES, f"{run}/{label}", body, summary, found.exhibit)

    def swap_sides(self, run: int, label: str, reason: str) -> None:
        """Take the other side for the copy than the one that is shown as such now."""
        now = self.sides(run).get(label)
        self.name_copy(run, label, Side.OUTLINED if now and now.copy is Side.LINKED else Side.LINKED, reason)

    def with_sides(self, run: int, analysis: Analysis) -> Analysis:
        """The run's analysis for showing: each copy's outline is the side that the examiner named."""
        if not (sides := self.sides(run)):
            return analysis

        def turned(findings: Sequence[Finding]) -> tuple[Finding, ...]:
            return tuple(_turned(each, sides.get(each.label)) for each in findings)

        return replace(analysis, findings=turned(analysis.findings), leads=turned(analysis.leads))

    def _adopt(self, key: str, exhibit: int, source: dict[str, Any], reason: str, what: str) -> Adopted:
        self._people.require(Role.EXAMINER)
        if not reason.strip():
            raise CaseError("Give the reason why this is a finding.")
        summary = f"{what} on {self._exhibits.get(exhibit).label} adopted as the examiner's finding"
        self._ledger.revise(ADOPTION, key, source | {"reason": reason.strip(), "withdrawn": False}, summary, exhibit)
        return next(each for each in self.adopted(exhibit) if each.key == key)


def _turned(finding: Finding, sides: Sides | None) -> Finding:
    if sides is None or finding.linked is None or (sides.copy is Side.OUTLINED and not finding.undecided):
        return finding
    said = "could not tell which is the copy" if finding.undecided else "took the other for the copy"
    statement = f"This region matches the one linked to it. The test {said}; the examiner takes this one for it."
    copy, source = (finding.outline, finding.linked)[:: 1 if sides.copy is Side.OUTLINED else -1]
    return replace(finding, outline=copy, linked=source, undecided=False, statement=statement)
