"""One row for each exhibit, and the same as CSV and JSON."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from grainscope.case.cameras.register import matched_cameras
from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.examinations.answers import Question
from grainscope.case.examinations.contract import Scope
from grainscope.case.examinations.hash_lists import Listing
from grainscope.case.examinations.registry import Answers, answers
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.exhibits.register import Review
from grainscope.case.exhibits.sources import Sources
from grainscope.case.handover.exporting import exported
from grainscope.case.handover.output_kinds import LIST
from grainscope.case.review.second_review import ReviewState, verdict_reviews
from grainscope.case.review.verdicts import ExhibitVerdict
from grainscope.case.runs.current_results import Standing
from grainscope.case.storage.database import Row
from grainscope.case.storage.files import Store
from grainscope.case.storage.ledger import from_json, only
from grainscope.case.storage.schema import LATEST_DESCRIPTION
from grainscope.case.versions.links import VersionStanding, version_standings
from grainscope.case.videos.judgements import dismissed
from grainscope.case.videos.links import video_standings
from grainscope.decision.error_rates import Tally
from grainscope.intake.kinds import Kind
from grainscope.model.condition import Condition
from grainscope.model.outcome import Outcome
from grainscope.model.rarity import Rarity
from grainscope.photo.metadata.position import Position
from grainscope.runtime.tables import csv_table
from grainscope.runtime.text import counted

_QUERY = f"""
SELECT exhibits.id, exhibits.label, exhibits.name, exhibits.sha256, exhibits.size,
    thumbnail_file, first.label AS duplicate_of,
    (SELECT body FROM revisions WHERE kind = 'review' AND exhibit = exhibits.id ORDER BY id DESC LIMIT 1) AS review,
    (SELECT count(*) FROM revisions AS note
        WHERE kind = 'note' AND exhibit = exhibits.id AND NOT (json_valid(body) AND json_extract(body, '$.removed'))
        AND id = (SELECT max(id) FROM revisions WHERE kind = 'note' AND key = note.key)) AS notes
FROM exhibits
    LEFT JOIN descriptions ON descriptions.id = ({LATEST_DESCRIPTION})
    LEFT JOIN exhibits AS first ON first.id = exhibits.duplicate_of
"""


@dataclass(frozen=True, slots=True)
class TriageRow:
    id: int
    label: str
    name: str
    sha256: str
    size: int
    outcome: Outcome
    reason: str
    run: int | None
    tests_applied: int
    tests_tried: int
    findings: int
    strength: float | None
    strongest: str
    """The trace that the strongest finding rests on."""
    condition: Condition | None
    camera: str
    software: str
    date: str
    format: str
    width: int
    height: int
    duplicate_of: str
    review: Review
    tags: tuple[str, ...]
    observations: tuple[str, ...]
    credentials: str
    notes: int
    thumbnail: Path | None
    path: str
    """From the file or folder that was added, through any containers."""
    named_date: str
    kind: Kind
    rarity: Rarity | None
    leads: int
    corrected: bool
    """Whether a result that stands was made by a method that has since been corrected."""
    generator_pattern: bool | None
    origins: tuple[str, ...]
    observation_keys: tuple[str, ...]
    version_group: int | None
    version: str
    """`source`, or how its comparison with the source ended; empty until there is one."""
    compared_with: str
    differs: bool
    camera_compared: bool
    camera_matches: tuple[str, ...]
    verdict: str
    """On alteration."""
    second_review: ReviewState | None
    edits_found: Tally | None = None
    """What “nothing found” is worth: the edits that the tests found in trials on photos like it."""
    md5: str = ""
    sha1: str = ""
    """Both are empty for an exhibit that an earlier release described; `with_hashes` fills them in."""
    position: Position | None = None
    """No list exports it."""
    answers: Answers = field(default_factory=dict)
    verdicts: Mapping[Question, ExhibitVerdict] = field(default_factory=dict)

    @property
    def dated(self) -> str:
        """The recorded date; or else that in its name, which is all that a messenger leaves."""
        return self.date or self.named_date

    @property
    def hash_list(self) -> str:
        """`notable` or `known` if it is on such a list, and else empty."""
        topics = [each.topic for each in self.answers[Question.HISTORY].points]
        return next((each for each in Listing if each in topics), "")


class _Records(NamedTuple):
    """What the rest of the case holds on the exhibits, each by exhibit."""

    paths: dict[int, str]
    tests: dict[int, Standing]
    versions: dict[int, VersionStanding]
    cameras: dict[int, tuple[str, ...]]
    verdicts: dict[int, dict[Question, ExhibitVerdict]]
    reviews: dict[int, ReviewState]
    descriptions: dict[int, Description]
    answers: dict[int, Answers]


# A script may read the CSV by position, so new fields go after those of a released version.
_LATER = "md5", "sha1", "hash_list"
_UNEXPORTED = "id", "run", "thumbnail", "position", "answers", "verdicts"
_FIELDS = [each.name for each in fields(TriageRow) if each.name not in (*_UNEXPORTED, *_LATER)]


def listed_exhibits(case: Case) -> list[int]:
    """Every exhibit but the reference photos, in the order of intake."""
    return list(case.exhibits.labels())


def triage_rows(case: Case, exhibits: int | Sequence[int] | None = None) -> list[TriageRow]:
    """Of all exhibits, or of those among `exhibits`. One that is asked for alone may be a reference."""
    ledger, alone = case.ledger, isinstance(exhibits, int)
    ids = [exhibits] if isinstance(exhibits, int) else exhibits
    where = only("exhibits.id", ids) + ("" if alone else " AND exhibits.reference = ''")
    rows = ledger.query(f"{_QUERY} WHERE {where} ORDER BY exhibits.id")
    scope = Scope(case, ids)
    records = _Records(
        Sources(ledger).paths(ids),
        scope.standings,
        version_standings(ledger, scope.differences, ids) | video_standings(case, dismissed(case)),
        matched_cameras(ledger, ids),
        case.verdicts.all(ids),
        verdict_reviews(ledger, ids),
        scope.descriptions,
        answers(scope, (row["id"] for row in rows)),
    )
    return [_triage_row(row, ledger.store, records) for row in rows]


def with_hashes(case: Case, rows: Sequence[TriageRow]) -> list[TriageRow]:
    """The rows, each with its MD5 and SHA-1 unless its original has changed."""
    filled = list(rows)
    for place, row in enumerate(rows):
        with suppress(Altered):
            if not row.md5:
                md5, sha1, _ = case.exhibits.measure_hashes(row.id)
                filled[place] = replace(row, md5=md5, sha1=sha1)
    return filled


def triage_json(rows: Sequence[TriageRow]) -> str:
    return json.dumps([_exported(row) | {"answers": _answers_json(row)} for row in rows], indent=1)


def triage_csv(rows: Sequence[TriageRow]) -> str:
    headings = [
        *_FIELDS,
        "rarity_photos",
        *_LATER,
        *(f"{each}_{part}" for each in Question for part in ("state", "statement")),
    ]
    said = ([text for each in row.answers.values() for text in (each.state, each.statement)] for row in rows)
    return csv_table(headings, ([*_exported(row).values(), *own] for row, own in zip(rows, said, strict=True)))


def export_triage(case: Case, rows: Sequence[TriageRow], path: Path) -> None:
    """JSON if the name ends in `.json`; else CSV, with the mark by which spreadsheets know UTF-8."""
    rows = with_hashes(case, rows)
    data = triage_json(rows).encode() if path.suffix.lower() == ".json" else triage_csv(rows).encode("utf-8-sig")
    with exported(case, path, LIST, f"List of {counted(len(rows), 'exhibit')} exported as {path.name}") as file:
        file.write(data)


def _exported(row: TriageRow) -> dict[str, Any]:
    rarity = {"rarity": row.rarity and row.rarity.share, "rarity_photos": row.rarity and row.rarity.photos}
    found = {"edits_found": row.edits_found and row.edits_found.count / row.edits_found.of}
    return (
        {name: getattr(row, name) for name in _FIELDS} | found | rarity | {name: getattr(row, name) for name in _LATER}
    )


def _answers_json(row: TriageRow) -> dict[str, Any]:
    levels = {question: verdict.level for question, verdict in row.verdicts.items()}
    return {question: each.to_json() | {"verdict": levels.get(question, "")} for question, each in row.answers.items()}


def _triage_row(row: Row, store: Store, records: _Records) -> TriageRow:
    exhibit = row["id"]
    description = records.descriptions.get(exhibit) or Description()
    marks = from_json(row["review"]) if row["review"] else {}
    problem = description.problem
    untested = Outcome.FAILED if problem else Outcome.PENDING
    tests = records.tests.get(exhibit) or Standing(0, untested, problem or "Not analysed yet.", None, {})
    version, verdicts = records.versions.get(exhibit) or VersionStanding(), records.verdicts.get(exhibit, {})
    history = records.answers[exhibit][Question.HISTORY]
    return TriageRow(
        id=exhibit,
        label=row["label"],
        name=row["name"],
        sha256=row["sha256"],
        size=row["size"],
        outcome=tests.outcome,
        reason=tests.reason,
        run=tests.run or None,
        tests_applied=tests.tests_applied,
        tests_tried=tests.tests_tried,
        findings=len(tests.findings),
        strength=tests.strength,
        strongest=tests.strongest,
        condition=tests.condition,
        camera=description.camera,
        software=description.software,
        date=description.date,
        format=description.format,
        width=description.width,
        height=description.height,
        duplicate_of=row["duplicate_of"] or "",
        review=Review(marks.get("status", Review.UNREVIEWED)),
        tags=tuple(marks.get("tags", ())),
        observations=tuple(each.title for each in description.observed),
        credentials=description.credentials,
        notes=row["notes"],
        thumbnail=store.path(row["thumbnail_file"]) if row["thumbnail_file"] else None,
        path=records.paths[exhibit],
        named_date=dict(description.times).get("File name", ""),
        kind=description.kind,
        rarity=tests.rarity,
        leads=len(tests.leads),
        corrected=bool(tests.corrections) or any(each.topic == "corrected" for each in history.points),
        generator_pattern=tests.generator_pattern,
        origins=tuple(each.key for each in description.origins),
        observation_keys=tuple(each.key for each in description.observed),
        version_group=version.group,
        version=version.role,
        compared_with=version.compared_with,
        differs=version.differs,
        camera_compared=exhibit in records.cameras,
        camera_matches=records.cameras.get(exhibit, ()),
        verdict=verdicts[Question.ALTERED].level if Question.ALTERED in verdicts else "",
        second_review=records.reviews.get(exhibit),
        edits_found=tests.edits_found if tests.outcome is Outcome.NOTHING_FOUND else None,
        md5=description.md5,
        sha1=description.sha1,
        position=Position.parse(description.position),
        answers=records.answers[exhibit],
        verdicts=verdicts,
    )
