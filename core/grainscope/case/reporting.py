"""What a case keeps for its reports: the examiner's parts, choices and redactions, and every report issued."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from grainscope.case.exhibits.register import Exhibits
from grainscope.case.review.people import People, Role
from grainscope.case.storage.database import Row
from grainscope.case.storage.files import hash_of
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json
from grainscope.runtime.text import counted

WRITE_UP = declare("write_up", RecordKind("the examiner's text", Bearing.STATED))
OPINION = declare("opinion", RecordKind("the opinion", Bearing.STATED))
REPORT_CHOICES = declare("report_choices", RecordKind("the report options", Bearing.HOUSEKEEPING))
REDACTION = declare("redaction", RecordKind("a redaction", Bearing.HOUSEKEEPING))
REPORT = declare("report", RecordKind("an issued report", Bearing.HOUSEKEEPING))
Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels of the upright photo."""
RELEASE = "release:"
"""Before a photo's hash, the key of its release among the records of redaction."""


@dataclass(frozen=True)
class Redaction:
    boxes: tuple[Box, ...]
    sha256: str
    number: int
    """Of its record. A release with a higher number was given in the knowledge of it."""


@dataclass(frozen=True)
class WriteUp:
    """The parts of a report that only the examiner writes. None is ever filled in by the software."""

    conclusions: str = ""
    qualifications: str = ""
    request: str = ""
    propositions: str = ""
    opinion: str = ""
    limitations: str = ""
    review: str = ""
    declaration: str = ""


@dataclass(frozen=True)
class ReportChoices:
    exhibits: tuple[int, ...] | None = None
    """The ids of those to set out in full; None leaves the choice to the report. The others are still listed."""
    paper: str = "a4"
    """`a4` or `letter`."""
    pictures: bool = True
    gps: bool = False
    accounts: bool = False
    """Whether to print the computer accounts under which the work was done."""
    stages: bool = False
    """Whether to print the paper's stages for every exhibit, and not only for those with a pattern."""
    annex: bool = True
    """Without it, the report is the statement alone."""


@dataclass(frozen=True)
class IssuedReport:
    revision: int
    name: str
    """Of the file that it was exported to."""
    final: bool
    signed_by: str
    log_entries: int
    log_hash: str
    """The last hash of the log, as the report prints it."""
    file: str
    time: str
    who: str
    annex: bool = True

    @property
    def sha256(self) -> str:
        return hash_of(self.file)


class Reporting:
    def __init__(self, ledger: Ledger, exhibits: Exhibits, people: People) -> None:
        self._ledger = ledger
        self._exhibits = exhibits
        self._people = people

    def write_up(self) -> WriteUp:
        return WriteUp(**self._ledger.latest(WRITE_UP))

    def set_write_up(self, write_up: WriteUp) -> None:
        before = asdict(self.write_up())
        if changed := [name for name, text in asdict(write_up).items() if text != before[name]]:
            self._people.require(Role.EXAMINER)
            change = _change(*("".join(parts[name] for name in changed) for parts in (before, asdict(write_up))))
            self._ledger.revise(WRITE_UP, "", asdict(write_up), f"Examiner's text {change}: {', '.join(changed)}")

    def authors(self) -> dict[str, str]:
        """For each part that has been written, the `who` of its last change."""
        authors: dict[str, str] = {}
        before = asdict(WriteUp())
        for row in self._ledger.history(WRITE_UP, ""):
            parts = from_json(row["body"])
            authors |= {name: row["who"] for name, text in parts.items() if text != before.get(name)}
            before = parts
        return authors

    def opinion(self, exhibit: int) -> str:
        """The examiner's opinion on one exhibit."""
        return self._ledger.latest(OPINION, str(exhibit)).get("text", "")

    def set_opinion(self, exhibit: int, text: str) -> None:
        if text != (before := self.opinion(exhibit)):
            self._people.require(Role.EXAMINER)
            summary = f"Opinion on {self._exhibits.get(exhibit).label} {_change(before, text)}"
            self._ledger.revise(OPINION, str(exhibit), {"text": text}, summary, exhibit)

    def choices(self) -> ReportChoices:
        choices = ReportChoices(**self._ledger.latest(REPORT_CHOICES))
        return choices if choices.exhibits is None else replace(choices, exhibits=tuple(choices.exhibits))

    def set_choices(self, choices: ReportChoices) -> None:
        if choices != self.choices():
            self._ledger.revise(REPORT_CHOICES, "", asdict(choices), "Report options changed")

    def redactions(self, exhibit: int) -> tuple[Box, ...]:
        """What no report may show of this photo. They go by its hash, so they hold for its duplicates too."""
        return tuple(map(tuple, self._ledger.latest(REDACTION, self._exhibits.get(exhibit).sha256).get("boxes", ())))

    def set_redactions(self, exhibit: int, boxes: Iterable[Box]) -> None:
        found, boxes = self._exhibits.get(exhibit), tuple(boxes)
        if boxes != self.redactions(exhibit):
            self._people.require(Role.EXAMINER)
            summary = f"{counted(len(boxes), 'area')} of {found.label} redacted in reports"
            self._ledger.revise(REDACTION, found.sha256, {"boxes": boxes}, summary, exhibit)

    def all_redactions(self) -> dict[int, Redaction]:
        """By the exhibit in which they were last drawn."""
        rows = (row for row in self._ledger.in_force(REDACTION) if not row["key"].startswith(RELEASE))
        found = ((row, tuple(map(tuple, from_json(row["body"])["boxes"]))) for row in rows)
        return {row["exhibit"]: Redaction(boxes, row["key"], row["id"]) for row, boxes in found if boxes}

    def released(self, exhibit: int) -> int:
        """The number of the record by which the examiner released this picture; 0 if none is in force."""
        rows = self._ledger.history(REDACTION, RELEASE + self._exhibits.get(exhibit).sha256)
        return int(rows[-1]["id"]) if rows and from_json(rows[-1]["body"])["released"] else 0

    def release(self, exhibit: int, released: bool = True) -> None:
        """Let reports print a picture that is related to a redacted one. It does not cover later redactions."""
        if released or self.released(exhibit):
            self._people.require(Role.EXAMINER)
            found = self._exhibits.get(exhibit)
            summary = f"Picture of {found.label} {'released' if released else 'no longer released'} for reports"
            self._ledger.revise(REDACTION, RELEASE + found.sha256, {"released": released}, summary, exhibit)

    def issued(self) -> list[IssuedReport]:
        return [_issued(row) for row in self._ledger.in_force(REPORT)]

    def issue(
        self,
        pdf: bytes,
        revision: int,
        name: str,
        final: bool,
        signed_by: str,
        head: tuple[int, str],
        annex: bool = True,
    ) -> None:
        file = self._ledger.put("reports", ".pdf", [pdf])
        body = {
            "revision": revision,
            "name": name,
            "final": final,
            "signed_by": signed_by,
            "log_entries": head[0],
            "log_hash": head[1],
            "annex": annex,
        }
        state = ("final" if final else "draft") + (", signed" if signed_by else "") + ", statement only" * (not annex)
        summary = f"Report revision {revision} issued ({state}), SHA-256 {hash_of(file)}"
        self._ledger.revise(REPORT, hash_of(file), body, summary, attached_file=file)

    def pdf(self, report: IssuedReport) -> bytes:
        return self._ledger.store.read(report.file, f"Report revision {report.revision}")


def _issued(row: Row) -> IssuedReport:
    return IssuedReport(**from_json(row["body"]), file=row["attached_file"], time=row["time"], who=row["who"])


def _change(before: str, after: str) -> str:
    """What the log calls it."""
    return "revised" if before and after else "written" if after else "removed"
