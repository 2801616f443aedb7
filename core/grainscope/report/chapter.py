"""What a report says about one exhibit that it sets out in full."""

import json
from itertools import groupby
from typing import Any

from grainscope.analysis import DEFAULTS, Analysis
from grainscope.case import (
    Case,
    Comparison,
    Description,
    Judgement,
    Note,
    ReportChoices,
    Run,
    TriageRow,
    Verdict,
    describe_settings,
    readable_time,
)
from grainscope.decision import error_rates
from grainscope.model.finding import Finding
from grainscope.model.outline import Outline
from grainscope.report.plates import Plates
from grainscope.report.typesetting import Asset, Content, Prose
from grainscope.report.wording import badge, share, title_of
from grainscope.runtime.text import counted


def chapter(case: Case, row: TriageRow, choices: ReportChoices, plates: Plates | None) -> Content:
    run = case.runs.get(row.run) if row.run else None
    analysis = case.runs.analysis(run, maps=False) if run and run.has_result else None
    description = case.exhibits.description(row.id) or Description()
    redactions = case.reporting.redactions(row.id)
    return {
        "label": row.label,
        "name": row.name,
        "outcome": badge(row.outcome),
        "reason": row.reason,
        "facts": _facts(row, description, analysis, choices),
        "sha256": row.sha256,
        "redacted": counted(len(redactions), "area") if redactions and plates else "",
        "overview": plates.overview if plates else [],
        "tests": [
            {"title": title_of(name), "outcome": badge(result.outcome), "reason": result.reason}
            for name, result in (analysis.detectors.items() if analysis else ())
        ],
        "not_run": [title_of(name) for name in DEFAULTS.detectors if run and name not in run.settings.detectors],
        "rate": error_rates.sentence(analysis.condition) if analysis and analysis.tests_applied[0] else "",
        "regions": _regions(case, run, analysis, plates) if run and analysis else [],
        "stages": plates.stages if plates else [],
        "history": analysis.history if analysis else (),
        "observations": description.observations,
        "credentials": description.credentials and (description.credentials, description.credentials_meaning),
        "comparisons": [comparison_content(each, plates) for each in case.cameras.comparisons(row.id)],
        "runs": _runs(case.runs.of(row.id), run),
        "notes": [
            {
                "kind": note.kind.words,
                "text": Prose(note.text),
                "by": f"{note.who}, {readable_time(note.time)}",
                "figure": plates.figures.get(note.key) if plates else None,
            }
            for note in reported_notes(case, row.id)
        ],
        "opinion": Prose(case.reporting.opinion(row.id)),
        "attachment": _attachment(case, row, run, bool(redactions) or not choices.pictures)
        if run and analysis
        else None,
    }


def reported_notes(case: Case, exhibit: int) -> list[Note]:
    return [note for note in case.notes.of(exhibit) if note.in_report]


def comparison_content(comparison: Comparison, plates: Plates | None = None) -> Content:
    return {
        "title": comparison.title,
        "statement": comparison.statement,
        "tables": [list(rows) for _, rows in groupby(comparison.rows, key=len)],
        "headed": comparison.kind == "control",
        "figure": plates.figures.get(comparison.key) if plates else None,
        "caveat": comparison.caveat,
        "time": readable_time(comparison.time),
    }


def _facts(
    row: TriageRow, description: Description, analysis: Analysis | None, choices: ReportChoices
) -> list[tuple[str, str]]:
    facts = []
    if description.width:
        size = f"{description.width:,} × {description.height:,} pixels"
        facts.append(("File", f"{description.format}, {size}, {description.bit_depth} bits, {row.size:,} bytes"))
    if analysis and analysis.width:
        facts.append(("Condition", analysis.condition.words))
        facts += [("Reading", remark) for remark in analysis.remarks]
    if description.width:
        recorded = {
            "the camera": description.camera,
            "the software": description.software,
            "the time": description.date,
        }
        stated = [f"{what} as {value}" for what, value in recorded.items() if value]
        facts.append(
            ("Metadata", f"Records {'; '.join(stated)}." if stated else "Records no camera, software or time.")
        )
        if choices.gps:
            position = description.position
            facts.append(("Position", f"The metadata records it as {position}." if position else "None is recorded."))
    if row.duplicate_of:
        facts.append(("Duplicate", f"Byte for byte the same as {row.duplicate_of}."))
    return facts


def _regions(case: Case, run: Run, analysis: Analysis, plates: Plates | None) -> list[Content]:
    verdicts = case.notes.verdicts(run.id)
    captions = {
        layer["key"]: f"{layer['title']}: {layer['caption']}"
        for result in json.loads(case.runs.result_json(run)).get("detectors", {}).values()
        for layer in result["layers"]
    }
    regions = []
    for finding in analysis.findings:
        others = [
            other
            for result in analysis.detectors.values()
            for other in result.findings
            if other.label == finding.label and other.detector != finding.detector
        ]
        causes = dict.fromkeys(cause for each in (finding, *others) for cause in each.innocent_causes)
        regions.append(
            {
                "label": finding.label,
                "trace": finding.trace,
                "statement": finding.statement,
                "undecided": _undecided(finding),
                "facts": _region_facts(finding, others, analysis),
                "panels": plates.regions[finding.label] if plates else [],
                "caption": captions.get(finding.layer, ""),
                "causes": list(causes),
                "verdict": _verdict(verdicts.get(finding.label)),
            }
        )
    return regions


def _verdict(verdict: Verdict | None) -> Content | None:
    if verdict is None or verdict.status is Judgement.OPEN:
        return None
    return {
        "status": verdict.status.value,
        "reason": Prose(verdict.reason),
        "by": f"{verdict.who}, {readable_time(verdict.time)}",
    }


def _undecided(finding: Finding) -> str:
    if not finding.undecided:
        return ""
    other = f"the linked region {finding.label}′" if finding.linked else "the rest of the photo"
    return f"The tests cannot tell whether any alteration lies in region {finding.label} or in {other}."


def _region_facts(finding: Finding, others: list[Finding], analysis: Analysis) -> list[tuple[str, str]]:
    def place(outline: Outline) -> str:
        left, top, width, height = outline.box
        area = f"{counted(outline.area, 'pixel')}, {share(outline.area, analysis.width * analysis.height)} of the photo"
        return f"x {left:,} to {left + width - 1:,}, y {top:,} to {top + height - 1:,}; {area}"

    facts = [(f"Region {finding.label}", place(finding.outline))]
    if finding.linked:
        facts.append((f"Linked region {finding.label}′", place(finding.linked)))
    facts.append(("Decided by", f"{title_of(finding.detector)}, at {finding.strength:.1f} times its threshold"))
    facts += [("Also flagged by", f"{title_of(other.detector)}: {other.statement}") for other in others]
    facts.append(("Error rate", error_rates.sentence(analysis.condition, finding.detector)))
    return facts


def _runs(runs: list[Run], shown: Run | None) -> Content:
    changed = any(run.settings != DEFAULTS for run in runs)
    if not runs:
        sentence = "This exhibit has not been analysed."
    else:
        sentence = f"There {'was' if len(runs) == 1 else 'were'} {counted(len(runs), 'run')}. "
        sentence += "Settings were changed, as listed." if changed else "No setting was changed from its default."
        if shown and len(runs) > 1:
            sentence += f" This report shows run {shown.number}."
    return {
        "sentence": sentence,
        "settings": f"The result shown was made with: {describe_settings(shown.settings, in_full=True)}."
        if shown
        else "",
        "rows": [
            (
                str(run.number),
                readable_time(run.time),
                describe_settings(run.settings),
                (run.outcome or run.status).words,
            )
            for run in runs
        ],
    }


def _attachment(case: Case, row: TriageRow, run: Run, withhold_shapes: bool) -> Content:
    """An outline can be a silhouette of what a redaction hides."""
    data, name = case.runs.result_json(run), f"{row.label}-result.json"
    description = f"The result of run {run.number} of {row.label}"
    if withhold_shapes:
        data = json.dumps(json.loads(data, object_hook=_without_shapes)).encode()
        description += ", without the outlines of its regions"
    return {"name": name, "description": description, "file": Asset(data, ".txt")}


def _without_shapes(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in ("outline", "linked")}
