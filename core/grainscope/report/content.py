"""Everything that a report says, gathered from the case. The template holds the fixed text and the layout."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from grainscope.batch import for_each_photo
from grainscope.case import Case, Custody, Exhibit, ReportChoices, RunStatus, TriageRow, readable_time
from grainscope.case.replay import MASK_TOLERANCE
from grainscope.case.selection import default_exhibits
from grainscope.model.outcome import Outcome
from grainscope.report import appendices
from grainscope.report.chapter import chapter, comparison_content, reported_notes
from grainscope.report.easel import Easel
from grainscope.report.plates import STAGES, PlateCache, Plates, plates_of
from grainscope.report.redaction import Redactions
from grainscope.report.signing import SigningKey
from grainscope.report.topics import topics_of
from grainscope.report.typesetting import Content, Prose
from grainscope.report.wording import badge, in_one_line
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part

PREVIEW_ROWS = 200
"""A preview lists only this many of the exhibits that it does not set out: 5,000 take half a minute to typeset."""


@dataclass(frozen=True)
class Edition:
    revision: int
    date: datetime
    final: bool = False
    key: SigningKey | None = None
    recorded: bool = True
    preview: bool = False


def gather(case: Case, choices: ReportChoices, edition: Edition, cache: PlateCache, progress: Progress) -> Content:
    rows = case.triage()
    chosen = set(default_exhibits(case) if choices.exhibits is None else choices.exhibits)
    detailed = [row for row in rows if row.id in chosen]
    listed = [row for index, row in enumerate(rows) if not edition.preview or index < PREVIEW_ROWS or row.id in chosen]
    exhibits = [case.exhibits.get(row.id) for row in listed] + case.exhibits.references()
    hashes = {}
    for index, exhibit in enumerate([] if edition.preview else exhibits):
        progress(0.15 * index / len(exhibits))
        hashes[exhibit.id] = case.exhibits.check(exhibit.id)
    drawn = [row for row in detailed if choices.pictures and _safe_to_decode(case, row)]
    plates = _draw(case, drawn, cache, part(progress, 0.15, 1))
    comparisons = case.cameras.comparisons()
    register = [_register_entry(case, each, hashes.get(each.id), plates.get(each.id)) for each in exhibits]
    topics = topics_of(case, choices)
    redactions = Redactions(case)

    def added(exhibit: int) -> list[Content]:
        easel = Easel(case, redactions, {}, choices.pictures)
        return [block for topic in topics for block in topic.exhibit(exhibit, easel)]

    summary = _summary(case, rows, listed, chosen)
    for topic in topics:
        observed = topic.summary()
        for row, line in zip(listed, summary["lines"], strict=True):
            line["line"] += "".join(f" {each.sentence}" for each in observed.get(row.id, ()))
    offset = edition.date.strftime("%z")
    return {
        "case": asdict(case.details()),
        "edition": {
            "revision": edition.revision,
            "date": f"{edition.date:%Y-%m-%d %H:%M} (UTC{offset[:3]}:{offset[3:5]})",
            "final": edition.final,
            "recorded": edition.recorded,
            "signature": edition.key and {"subject": edition.key.subject, "fingerprint": edition.key.fingerprint},
            "paper": "us-letter" if choices.paper == "letter" else "a4",
            "pictures": choices.pictures,
            "gps": choices.gps,
        },
        "write_up": {name: Prose(text) for name, text in asdict(case.reporting.write_up()).items()},
        "summary": summary,
        "exhibits": register[: len(listed)],
        "references": register[len(listed) :],
        "custody": [_custody(case, each) for each in case.exhibits.custody()],
        "chapters": [chapter(case, row, choices, plates.get(row.id)) | {"blocks": added(row.id)} for row in detailed],
        "blocks": [
            block
            for topic in topics
            for block in (
                *topic.received(),
                *topic.whole_case(chosen),
                *topic.reliability(),
                *topic.methods(),
                *topic.appendix(),
            )
        ],
        "comparisons": [comparison_content(each) for each in comparisons if each.exhibit is None],
        "other_comparisons": [
            (case.exhibits.get(each.exhibit).label, each.title, each.statement)
            for each in comparisons
            if each.exhibit is not None and each.exhibit not in chosen
        ],
        "caveats": list(
            dict.fromkeys(each.caveat for each in comparisons if each.exhibit and each.exhibit not in chosen)
        ),
        "reliability": appendices.reliability(rows),
        "methods": appendices.methods(case.runs.all()),
        "stages": [(spec.title, spec.caption) for spec in STAGES] if plates else [],
        "software": appendices.software(case),
        "tolerance": f"{MASK_TOLERANCE:.0%}",
        "earlier": [
            (str(each.revision), readable_time(each.time), "final" if each.final else "draft", each.sha256)
            for each in case.reporting.issued()
        ],
        "log": appendices.log(case, chosen),
    }


def _safe_to_decode(case: Case, row: TriageRow) -> bool:
    """A photo that has taken the program down must not take the report with it."""
    return row.width > 0 and not (row.run and case.runs.get(row.run).status is RunStatus.SET_ASIDE)


def _draw(case: Case, rows: Sequence[TriageRow], cache: PlateCache, progress: Progress) -> dict[int, Plates]:
    """The cache is left holding only what this report used."""
    shares = [0.0] * len(rows)

    def watch(index: int, share: float) -> None:
        shares[index] = share
        progress(sum(shares) / len(shares))

    def draw(index: int, each: Progress) -> tuple[Hashable, Plates]:
        row = rows[index]
        each(0)
        run = case.runs.get(row.run) if row.run else None
        key, plates = plates_of(case, row.id, run, reported_notes(case, row.id), cache, each)
        cache[key] = plates
        each(1)
        return key, plates

    paths = [case.exhibits.path(row.id) for row in rows]
    drawn = {rows[index].id: done for index, done in for_each_photo(paths, draw, progress=watch)}
    for key in cache.keys() - {key for key, _ in drawn.values()}:
        del cache[key]
    return {exhibit: plates for exhibit, (_, plates) in drawn.items()}


def _summary(case: Case, rows: Sequence[TriageRow], listed: Sequence[TriageRow], chosen: set[int]) -> Content:
    counts = Counter(row.outcome for row in rows)
    flagged = case.runs.ever_inconsistent()
    lines = []
    for row in listed:
        line = in_one_line(row)
        if row.id in flagged and row.outcome is not Outcome.INCONSISTENT:
            line += " Another run of this exhibit did find an inconsistency."
        judged = Counter(each.status.value for each in case.notes.verdicts(row.run).values()) if row.run else Counter()
        examiner = ", ".join(f"{judged[status]} {status}" for status in ("confirmed", "dismissed") if judged[status])
        lines.append(
            {
                "label": row.label,
                "name": row.name,
                "outcome": badge(row.outcome),
                "line": line,
                "examiner": examiner,
                "detailed": row.id in chosen,
            }
        )
    return {
        "total": counted(len(rows), "exhibit"),
        "counts": [{"outcome": badge(outcome), "count": counts[outcome]} for outcome in Outcome if counts[outcome]],
        "lines": lines,
        "unlisted": len(rows) - len(listed),
    }


def _register_entry(case: Case, exhibit: Exhibit, measured: str | None, plates: Plates | None) -> Content:
    description = case.exhibits.description(exhibit.id)
    facts = [f"{exhibit.size:,} bytes"]
    if description and description.width:
        facts.insert(0, f"{description.format}, {description.width:,} × {description.height:,} pixels")
    elif description:
        facts.insert(0, "Not readable as a photo")
    if exhibit.reference:
        facts.append(f"reference for {exhibit.reference}")
    if exhibit.duplicate_of:
        facts.append(f"duplicate of {case.exhibits.get(exhibit.duplicate_of).label}")
    received = f", from {exhibit.received_from}" if exhibit.received_from else ""
    return {
        "label": exhibit.label,
        "name": exhibit.name,
        "facts": "; ".join(facts),
        "source": exhibit.source,
        "modified": readable_time(exhibit.modified),
        "intake": f"{readable_time(exhibit.time)} by {exhibit.who}{received}",
        "since": exhibit.time[:10],
        "sha256": exhibit.sha256,
        "measured": measured,
        "thumbnail": plates and plates.thumbnail,
    }


def _custody(case: Case, custody: Custody) -> tuple[str, ...]:
    item = "Whole case" if custody.exhibit is None else case.exhibits.get(custody.exhibit).label
    return item, custody.when, custody.released_by, custody.received_by, custody.purpose
