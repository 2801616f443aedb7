"""The second review: a reviewer's agreement or disagreement with each judgement, and their sign-off."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from grainscope.case.errors import CaseError
from grainscope.case.examinations.answers import Question
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.review.notes import JUDGEMENT
from grainscope.case.review.own_findings import ADOPTION, Adopted
from grainscope.case.review.people import People, Role, name_key
from grainscope.case.review.verdicts import VERDICT, verdict_key
from grainscope.case.runs.register import Runs
from grainscope.case.storage.kinds import KINDS, Bearing, RecordKind, declare, kind_named
from grainscope.case.storage.ledger import Ledger, from_json, person_of, row_hash
from grainscope.case.storage.log import LogEntry
from grainscope.case.versions import links

OPINION = declare("second_opinion", RecordKind("a second opinion", Bearing.HOUSEKEEPING, by_reviewers=True))
SIGN_OFF = declare("sign_off", RecordKind("a sign-off", Bearing.HOUSEKEEPING, by_reviewers=True))
RETURNED = declare("returned_copy", RecordKind("a returned copy", Bearing.HOUSEKEEPING))


@dataclass(frozen=True, slots=True)
class Subject:
    """What a reviewer can agree or disagree with: the record of a judgement, by its kind and key."""

    exhibit: int
    kind: str
    key: str

    @classmethod
    def verdict(cls, exhibit: int, question: Question = Question.ALTERED) -> Self:
        return cls(exhibit, VERDICT, verdict_key(exhibit, question))

    @classmethod
    def finding(cls, exhibit: int, run: int, label: str) -> Self:
        """The examiner's judgement of it or, while there is none, the finding itself."""
        return cls(exhibit, JUDGEMENT, f"{run}/{label}")

    @classmethod
    def adopted(cls, adopted: Adopted) -> Self:
        return cls(adopted.exhibit, ADOPTION, adopted.key)

    @classmethod
    def difference(cls, pair: links.Pair) -> Self:
        """The examiner's judgement of a difference from a version."""
        return cls(pair.questioned, links.JUDGEMENT, pair.key)


@dataclass(frozen=True, slots=True)
class SecondOpinion:
    subject: Subject
    agrees: bool
    reason: str
    outdated: bool
    """What it is about has been changed since, so that it now counts as unreviewed."""
    time: str
    who: str


class ReviewState(StrEnum):
    """In order of precedence, where there are several opinions."""

    DISAGREED = "disagreed"
    AGREED = "agreed"
    CHANGED = "changed"
    UNREVIEWED = "unreviewed"

    @property
    def words(self) -> str:
        return {
            "disagreed": "reviewer disagrees",
            "agreed": "reviewer agrees",
            "changed": "changed since review",
            "unreviewed": "not reviewed",
        }[self]


@dataclass(frozen=True)
class SignOff:
    statement: str
    revision: int
    """Of the last report issued before it; 0 if there was none."""
    log_entries: int
    """It covers the case up to this entry of the log."""
    log_hash: str
    changes: tuple[LogEntry, ...]
    """What others have changed since. That is unreviewed."""
    time: str
    who: str


class Reviews:
    def __init__(self, ledger: Ledger, exhibits: Exhibits, runs: Runs, people: People) -> None:
        self._ledger, self._exhibits, self._runs, self._people = ledger, exhibits, runs, people

    def opinions(self, exhibit: int | None = None) -> dict[Subject, list[SecondOpinion]]:
        """Each reviewer's latest on each subject, in one exhibit or, given None, in all."""
        return opinions_by_subject(self._ledger, None if exhibit is None else [exhibit])

    def give(self, subject: Subject, agrees: bool | None, reason: str = "") -> None:
        """Record the acting reviewer's opinion; or, with None, withdraw it."""
        reviewer = self._people.require(Role.REVIEWER)
        if agrees is False and not reason.strip():
            raise CaseError("Give the reason why you disagree.")
        with self._ledger.batch():
            what = self._name(subject)
            history = self._ledger.history(subject.kind, subject.key)
            if history and name_key(person_of(history[-1]["who"])) == name_key(reviewer.name):
                raise CaseError(f"{reviewer.name} made that judgement, and cannot also review it.")
            body = {"kind": subject.kind, "key": subject.key, "agrees": agrees, "reason": reason.strip()}
            body["about"] = _state_hash(self._ledger, subject)
            stance = {True: "agrees with", False: "disagrees with", None: "withdraws the opinion on"}[agrees]
            key = f"{subject.kind}/{subject.key}/{name_key(reviewer.name)}"
            self._ledger.revise(OPINION, key, body, f"Reviewer {stance} {what}", subject.exhibit)

    def sign_off(self, statement: str = "") -> SignOff:
        """The acting reviewer signs off the case as it stands. Disagreements stay, and are printed."""
        reviewer = self._people.require(Role.REVIEWER)
        with self._ledger.batch():
            (entries, last_hash), revision = self._ledger.head(), len(self._ledger.in_force("report"))
            body = {"statement": statement.strip(), "revision": revision, "log_entries": entries, "log_hash": last_hash}
            self._ledger.revise(SIGN_OFF, name_key(reviewer.name), body, f"Review signed off, up to entry {entries}")
        return next(each for each in self.sign_offs() if name_key(person_of(each.who)) == name_key(reviewer.name))

    def sign_offs(self) -> list[SignOff]:
        """Each reviewer's latest."""
        found = []
        for row in self._ledger.in_force(SIGN_OFF):
            body = from_json(row["body"])
            later = substantive_entries(self._ledger, body["log_entries"])
            changes = tuple(entry for entry in later if name_key(person_of(entry.who)) != row["key"])
            covered = body["revision"], body["log_entries"], body["log_hash"]
            found.append(SignOff(body["statement"], *covered, changes, row["time"], row["who"]))
        return found

    def _name(self, subject: Subject) -> str:
        """Raises `CaseError` if there is no such thing."""
        exhibit = self._exhibits.get(subject.exhibit)
        if subject.kind == JUDGEMENT:
            number, _, label = subject.key.partition("/")
            run = self._runs.get(int(number))
            labels = {finding.label for finding in self._runs.analysis(run, maps=False).findings}
            if run.exhibit != exhibit.id or label not in labels:
                raise CaseError(f"There is no region {label} in {self._runs.title(run)}.")
            return f"region {label} in run {run.number} of {exhibit.label}"
        if subject.kind == VERDICT and not self._ledger.latest(VERDICT, subject.key).get("level"):
            raise CaseError(f"{exhibit.title} has no verdict to review.")
        if not self._ledger.latest(subject.kind, subject.key):
            raise CaseError(f"{exhibit.title} has no such judgement to review.")
        return f"{kind_named(subject.kind).words} on {exhibit.label}"


def opinions_by_subject(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[Subject, list[SecondOpinion]]:
    found: dict[Subject, list[SecondOpinion]] = {}
    for row in ledger.in_force(OPINION, exhibits):
        if (body := from_json(row["body"]))["agrees"] is not None:
            subject = Subject(row["exhibit"], body["kind"], body["key"])
            outdated = body["about"] != _state_hash(ledger, subject)
            opinion = SecondOpinion(subject, body["agrees"], body["reason"], outdated, row["time"], row["who"])
            found.setdefault(subject, []).append(opinion)
    return found


def review_state(opinions: Sequence[SecondOpinion]) -> ReviewState:
    if current := [opinion.agrees for opinion in opinions if not opinion.outdated]:
        return ReviewState.AGREED if all(current) else ReviewState.DISAGREED
    return ReviewState.CHANGED if opinions else ReviewState.UNREVIEWED


def verdict_reviews(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, ReviewState]:
    """For each exhibit on whose verdicts a reviewer has given an opinion. One that is disputed stands for all."""
    states: dict[int, set[ReviewState]] = {}
    for subject, each in opinions_by_subject(ledger, exhibits).items():
        if subject.kind == VERDICT:
            states.setdefault(subject.exhibit, set()).add(review_state(each))
    gravest = ReviewState.DISAGREED, ReviewState.CHANGED, ReviewState.AGREED
    return {exhibit: min(own, key=gravest.index) for exhibit, own in states.items()}


def substantive_entries(ledger: Ledger, after: int) -> list[LogEntry]:
    """The entries after this one that bear on what was observed or concluded, each with its record's maker."""
    housekeeping = [name for name, kind in KINDS.items() if kind.bearing is Bearing.HOUSEKEEPING]
    rows = ledger.query(
        f"""SELECT log.*, coalesce(revisions.who, log.who)
        FROM log LEFT JOIN revisions ON record_table = 'revisions' AND revisions.id = record_id
        WHERE log.id > ? AND record_table != 'starts'
        AND coalesce(kind, '') NOT IN ({", ".join("?" * len(housekeeping))})
        AND NOT (record_table = 'runs' AND (SELECT outcome FROM runs WHERE runs.id = record_id) IS NULL)
        ORDER BY log.id""",
        [after, *housekeeping],
    )
    return [replace(LogEntry(*row[:-1]), who=row[-1]) for row in rows]


def _state_hash(ledger: Ledger, subject: Subject) -> str:
    """Of contents and not of ids, so that it holds in a copy of the case, and again after a change is undone."""
    kinds = subject.kind, *kind_named(subject.kind).rests_on
    return row_hash({kind: ledger.latest(kind, subject.key) for kind in kinds})
