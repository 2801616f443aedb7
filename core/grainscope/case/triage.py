"""One row for each exhibit, and the same as CSV and JSON."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from grainscope.case.database import Row
from grainscope.case.exhibits import Review
from grainscope.case.ledger import Ledger, from_json
from grainscope.case.runs import CURRENT_RUN
from grainscope.case.schema import LATEST_DESCRIPTION
from grainscope.case.store import Store
from grainscope.model.condition import Condition
from grainscope.model.outcome import Outcome
from grainscope.runtime.tables import csv_cell

_QUERY = f"""
SELECT exhibits.id, exhibits.label, exhibits.name, exhibits.sha256, exhibits.size,
    run.id AS run, outcome, reason, tests_applied, tests_tried, findings, strength, strongest, condition,
    descriptions.body AS description, thumbnail_file, first.label AS duplicate_of,
    (SELECT body FROM revisions WHERE kind = 'review' AND exhibit = exhibits.id ORDER BY id DESC LIMIT 1) AS review,
    (SELECT count(*) FROM revisions AS note
        WHERE kind = 'note' AND exhibit = exhibits.id AND NOT (json_valid(body) AND json_extract(body, '$.removed'))
        AND id = (SELECT max(id) FROM revisions WHERE kind = 'note' AND key = note.key)) AS notes
FROM exhibits
    LEFT JOIN runs AS run ON run.id = ({CURRENT_RUN})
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


_EXPORTED = [each.name for each in fields(TriageRow) if each.name not in ("id", "run", "thumbnail")]


def triage_rows(ledger: Ledger, exhibit: int | None = None) -> list[TriageRow]:
    """Every exhibit in the order of intake; or only one, which may also be a reference photo."""
    where, parameters = ("exhibits.reference = ''", []) if exhibit is None else ("exhibits.id = ?", [exhibit])
    rows = ledger.query(f"{_QUERY} WHERE {where} ORDER BY exhibits.id", parameters)
    return [_triage_row(row, ledger.store) for row in rows]


def triage_json(rows: Sequence[TriageRow]) -> str:
    return json.dumps([{name: getattr(row, name) for name in _EXPORTED} for row in rows], indent=1)


def triage_csv(rows: Sequence[TriageRow]) -> str:
    return csv_table(_EXPORTED, ([getattr(row, name) for name in _EXPORTED] for row in rows))


def csv_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """CSV in which no text can act as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(headings)
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    return csv_cell("; ".join(value) if isinstance(value, tuple) else value)


def _triage_row(row: Row, store: Store) -> TriageRow:
    description = from_json(row["description"]) if row["description"] else {}
    review = from_json(row["review"]) if row["review"] else {}
    problem = description.get("problem", "")
    return TriageRow(
        id=row["id"],
        label=row["label"],
        name=row["name"],
        sha256=row["sha256"],
        size=row["size"],
        outcome=Outcome(row["outcome"] or (Outcome.FAILED if problem else Outcome.PENDING)),
        reason=row["reason"] or problem or "Not analysed yet.",
        run=row["run"],
        tests_applied=row["tests_applied"] or 0,
        tests_tried=row["tests_tried"] or 0,
        findings=row["findings"] or 0,
        strength=row["strength"],
        strongest=row["strongest"] or "",
        condition=Condition(row["condition"]) if row["condition"] else None,
        camera=description.get("camera", ""),
        software=description.get("software", ""),
        date=description.get("date", ""),
        format=description.get("format", ""),
        width=description.get("width", 0),
        height=description.get("height", 0),
        duplicate_of=row["duplicate_of"] or "",
        review=Review(review.get("status", Review.UNREVIEWED)),
        tags=tuple(review.get("tags", ())),
        observations=tuple(title for title, _ in description.get("observations", ())),
        credentials=description.get("credentials", ""),
        notes=row["notes"],
        thumbnail=store.path(row["thumbnail_file"]) if row["thumbnail_file"] else None,
    )
