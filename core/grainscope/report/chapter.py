"""What a report says about one exhibit that it sets out in full."""

import json
from typing import Any

from grainscope.case import Description, Note, NoteKind, Question, Run, readable_time
from grainscope.case.runs.presets import describe_settings
from grainscope.case.runs.rates import false_alarms_words
from grainscope.decision.corrections import CORRECTED
from grainscope.model.outcome import Outcome
from grainscope.report.blocks import (
    Block,
    attachment,
    caution,
    facts,
    figure,
    heading,
    opinion,
    paragraph,
    table,
    together,
)
from grainscope.report.case_facts import CaseFacts
from grainscope.report.examined import Examined
from grainscope.report.figures import Figures
from grainscope.report.region_figures import RegionFigures
from grainscope.report.regions import regions
from grainscope.report.summary import tests_in_brief
from grainscope.report.typesetting import Content
from grainscope.report.verdicts import verdict_on
from grainscope.report.wording import answer_badge, badge, title_of
from grainscope.runtime.text import capitalised, counted, listed
from grainscope.runtime.work import Progress

PATTERN_TEST = "cfa"


def chapter(known: CaseFacts, exhibit: int, figures: Figures, progress: Progress) -> Content:
    examined = Examined(known, exhibit)
    drawn, row = RegionFigures(known, examined, figures, progress), examined.row
    overview = drawn.overview()
    redacted = figures.redaction_words(exhibit) if overview else ""
    corrections = examined.standing.corrections if examined.standing else ()
    stages = drawn.stages() if known.choices.stages or _has_pattern(examined) else []
    return {
        "label": row.label,
        "name": row.name,
        "thumbnail": next(iter(drawn.thumbnail()), None),
        "verdict": verdict_on(known, exhibit),
        "outcome": answer_badge(row.answers[Question.ALTERED]),
        "reason": tests_in_brief(known, row),
        "has_stages": bool(stages),
        "blocks": [
            *([caution(f"{capitalised(CORRECTED)}. {' '.join(corrections)}")] if corrections else []),
            figure(overview, _overview_caption(examined, redacted)),
            facts([(question.words, each.statement) for question, each in row.answers.items()][1:]),
            facts(_facts(known, examined)),
            *_tests(known, examined),
            *regions(known, examined, drawn),
            *(block for topic in known.topics for block in topic.exhibit(exhibit, figures)),
            *_notes(known, exhibit, drawn),
            *_stages(row.label, stages, bool(redacted)),
            *_runs(known, examined),
            *(
                _result(known, examined, examined.runs[run], bool(redacted) or not overview)
                for run in examined.analyses
            ),
        ],
    }


def _overview_caption(examined: Examined, redacted: str) -> str:
    undecided = any(each.finding.undecided for each in examined.regions)
    doubt = " Where a region's own outline is dashed, any alteration may lie elsewhere instead." if undecided else ""
    return f"Exhibit {examined.row.label}, upright, and compressed for this page.{doubt} {redacted}"


def _facts(known: CaseFacts, examined: Examined) -> list[tuple[str, str]]:
    row, analysis, pairs = examined.row, examined.analysis, []
    description = known.case.exhibits.description(row.id) or Description()
    if description.width:
        size = f"{description.width:,} × {description.height:,} pixels"
        pairs.append(("File", f"{description.format}, {size}, {description.bit_depth} bits, {row.size:,} bytes"))
    if analysis and analysis.width:
        pairs.append(("Condition", " ".join([f"{capitalised(analysis.condition.words)}.", *analysis.history])))
        pairs += [("Reading", remark) for remark in analysis.remarks]
    if description.width:
        recorded = {"camera": description.camera, "software": description.software, "time": description.date}
        stated = "; ".join(f"the {what} as {value}" for what, value in recorded.items() if value)
        pairs.append(("Metadata", f"Records {stated}." if stated else "Records no camera, software or time."))
        if known.choices.gps:
            position = description.position
            pairs.append(("Position", f"The metadata records it as {position}." if position else "None is recorded."))
    if row.duplicate_of:
        pairs.append(("Duplicate", f"Byte for byte the same as {row.duplicate_of}."))
    return [*pairs, ("SHA-256", row.sha256)]


def _tests(known: CaseFacts, examined: Examined) -> list[Block]:
    standing, shown, analysis = examined.standing, examined.shown, examined.analysis
    if not (standing and shown and analysis and analysis.detectors):
        return []
    sources = dict.fromkeys(analysis.detectors, shown.id) | dict(standing.tests)
    rows = []
    for name, run in sources.items():
        result = examined.analyses[run].detectors[name]
        source = f" (run {examined.runs[run].number})" if len(examined.analyses) > 1 else ""
        rows.append((title_of(name) + source, badge(result.outcome), result.reason))
    blocks = [heading("Tests"), table(("Test", "Outcome", "Reason"), rows, (38, 29, 101))]
    if left_out := [title_of(name) for name in shown.left_out if name not in sources]:
        blocks.append(paragraph(f"{listed(left_out)}.", "Usual tests that were left out:"))
    if standing.tests_applied:
        blocks.append(paragraph(false_alarms_words(known.rates[shown.id], analysis.condition), small=True))
    return blocks


def _has_pattern(examined: Examined) -> bool:
    results = [each.detectors[PATTERN_TEST] for each in examined.analyses.values() if PATTERN_TEST in each.detectors]
    applied = any(result.outcome in (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND) for result in results)
    return applied or bool(examined.row.generator_pattern)


def _stages(label: str, panels: list[Content], redacted: bool) -> list[Block]:
    caption = (
        f"The stages for exhibit {label}, each on a fixed scale and explained under Methods. Only the mask shows "
        "findings: the mixture score splits every photo in two, untouched ones too. Light grey: nothing measured or "
        f"marked.{' The first four are computed with the redacted areas blanked.' if redacted else ''}"
    )
    return [together(heading("Stages of the analysis"), figure(panels, caption, 3))] if panels else []


def _notes(known: CaseFacts, exhibit: int, drawn: RegionFigures) -> list[Block]:
    adopted = {each.key for each in known.adopted.get(exhibit, ())}
    notes = [note for note in known.case.notes.of(exhibit) if note.in_report and note.key not in adopted]

    def block(note: Note) -> Block:
        reviewer = known.names.is_reviewer(note.who)
        title = f"{'Reviewer' if reviewer else 'Examiner'}'s {note.kind.words.lower()}"
        beside = [] if note.kind is NoteKind.TEXT else drawn.note(note)
        return opinion(title, note.text, known.names.signed(note.who, note.time), beside, reviewer)

    return [heading("Notes"), *map(block, notes)] if notes else []


def _runs(known: CaseFacts, examined: Examined) -> list[Block]:
    runs = list(examined.runs.values())
    if not runs:
        return []
    in_full = [
        paragraph(f"Run {run.number} in full: {describe_settings(run.settings, in_full=True)}.", small=True)
        for run in map(examined.runs.__getitem__, examined.analyses)
    ]
    rows = [_run_row(known, run) for run in runs]
    changed = any(run.settings_changed for run in runs)
    sentences = [f"There {'was' if len(runs) == 1 else 'were'} {counted(len(runs), 'run')}."]
    sentences.append("Settings were changed, as listed." if changed else "No setting was changed from its default.")
    if examined.analyses and len(runs) > 1:
        numbers = [str(examined.runs[run].number) for run in examined.analyses]
        several = f"combines each test's latest result, from runs {listed(numbers)}"
        sentences.append(f"This report {several if numbers[1:] else f'shows run {numbers[0]}'}.")
    listing = table(("Run", "Begun", "Settings", "Ended as"), rows, (1, 6.5, 6, 3.2))
    blocks = [heading("Runs and settings"), paragraph(" ".join(sentences)), listing, *in_full]
    return [together(*blocks)] if len(rows) <= 8 else blocks


def _run_row(known: CaseFacts, run: Run) -> tuple[str, ...]:
    ending = capitalised((run.outcome or run.status).words)
    return (
        str(run.number),
        f"{readable_time(run.time)} by {known.names.name(run.who)}",
        f"{capitalised(run.settings_words)}; Grainscope {run.versions.get('grainscope', 'of unknown version')}",
        f"{ending} ({CORRECTED})" if known.case.runs.corrections(run) else ending,
    )


def _result(known: CaseFacts, examined: Examined, run: Run, withhold_shapes: bool) -> Block:
    """An outline can be a silhouette of what a redaction hides."""
    text, label = known.case.runs.result_json(run).decode(), examined.row.label
    description = f"The result of run {run.number} of {label}"
    if withhold_shapes:
        text = json.dumps(json.loads(text, object_hook=_without_shapes))
        description += ", without the outlines of its regions"
    name = f"{label}-result.json" if run == examined.shown else f"{label}-run-{run.number}-result.json"
    return attachment(name, description, text)


def _without_shapes(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in ("outline", "linked")}
