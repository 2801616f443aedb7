"""The tests for local edits: their regions, stages, runs, error rates and methods."""

import json
from functools import cache, partial
from typing import Any

from grainscope.case import Run, readable_time
from grainscope.case.runs.presets import describe_settings
from grainscope.case.runs.rates import edits_found_words, false_alarms_words
from grainscope.decision.corrections import CORRECTED
from grainscope.model.outcome import Outcome
from grainscope.registry import NAMES, detector
from grainscope.report.blocks import Block, attachment, caution, facts, figure, heading, paragraph, table, together
from grainscope.report.case_facts import CaseFacts
from grainscope.report.figures import Figures
from grainscope.report.topics import Topic
from grainscope.report.topics.tests import rates
from grainscope.report.topics.tests.figures import STAGES, RegionFigures
from grainscope.report.topics.tests.regions import deciding_figure, regions
from grainscope.report.topics.tests.results import Results
from grainscope.report.wording import badge, title_of
from grainscope.runtime.text import capitalised, counted, listed

PATTERN_TEST = "cfa"


class TestsTopic(Topic):
    def __init__(self, known: CaseFacts) -> None:
        super().__init__(known)
        self._results = cache(partial(Results, known))
        self._stages_shown = False

    def cautions(self) -> list[str]:
        count = sum(row.corrected for row in self.known.rows.values())
        words = f"The outcome of {counted(count, 'exhibit')} rests on a method that has since been corrected."
        return [words] * bool(count)

    def by_chance(self) -> list[str]:
        return rates.expected_false_alarms(self.known)

    def deciding(self, exhibit: int, figures: Figures) -> list[Block]:
        results = self._results(exhibit)
        return deciding_figure(self.known, results, RegionFigures(self.known, results, figures))

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        known, results = self.known, self._results(exhibit)
        drawn, redacted = RegionFigures(known, results, figures), bool(figures.redaction_words(exhibit))
        overview, corrections = drawn.overview(), results.standing.corrections if results.standing else ()
        stages = drawn.stages() if self.choices.stages or _has_pattern(results) else []
        self._stages_shown |= bool(stages)
        return [
            *([caution(f"{capitalised(CORRECTED)}. {' '.join(corrections)}")] if corrections else []),
            figure(overview, _overview_caption(results, len(overview))),
            *_tests(known, results),
            *regions(known, results, drawn),
            *stages,
            *_runs(known, results),
            *(_result(known, results, results.runs[run], redacted or not overview) for run in results.analyses),
        ]

    def reliability(self) -> list[Block]:
        return rates.reliability(self.known)

    def methods(self) -> list[Block]:
        """Every test that was run on any exhibit. Call it after the exhibits."""
        used, blocks = self.case.runs.tests_used(), []
        for each in (detector(name) for name in NAMES if name in used):
            uncalibrated = " This is a comparison method without a calibrated threshold. It never gives a finding."
            blocks += [
                heading(each.title),
                paragraph(each.method),
                paragraph(each.limits + ("" if each.calibrated else uncalibrated), "Limits."),
                *(paragraph(reference, "Reference.", small=True) for reference in each.references),
            ]
        if self._stages_shown:
            words = (
                "The first four follow the paper “Zero-Shot Color Image Manipulation Localization via Noise Residual "
                "Artifact Pattern Analysis”. They are derived from the original for this report, and decide nothing. "
                "Each has a fixed scale, and is light grey where nothing was measured or marked."
            )
            meanings = [(spec.title, spec.caption.partition(" A stage of")[0]) for spec in STAGES]
            blocks += [heading("The stages that are shown"), paragraph(words), facts(meanings)]
        return blocks or [paragraph("No test for local edits has been run in this case.")]


def _overview_caption(results: Results, panels: int) -> str:
    label = results.row.label
    if panels < 2:
        return f"Look at the scene: this is {label}, upright and compressed for this page, with nothing marked."
    undecided = any(each.finding.undecided for each in results.regions)
    doubt = " Where a region's own outline is dashed, any alteration may lie elsewhere instead." * undecided
    return f"Look at the areas marked on the right. Both show {label}, upright and compressed for this page.{doubt}"


def _tests(known: CaseFacts, results: Results) -> list[Block]:
    standing, shown, analysis = results.standing, results.shown, results.analysis
    if not (standing and shown and analysis and analysis.width):
        return []
    condition = " ".join([f"{capitalised(analysis.condition.words)}.", *analysis.history])
    blocks = [
        heading("Tests for local edits"),
        facts([("Condition", condition), *(("Reading", each) for each in analysis.remarks)]),
    ]
    sources = dict.fromkeys(analysis.detectors, shown.id) | dict(standing.tests)
    rows = []
    for name, run in sources.items():
        result = results.analyses[run].detectors[name]
        source = f" (run {results.runs[run].number})" if len(results.analyses) > 1 else ""
        rows.append((title_of(name) + source, badge(result.outcome), result.reason))
    blocks += [table(("Test", "Outcome", "Reason"), rows, (38, 29, 101))] if rows else []
    if left_out := [title_of(name) for name in shown.left_out if name not in sources]:
        blocks.append(paragraph(f"{listed(left_out)}.", "Usual tests that were left out:"))
    if standing.tests_applied:
        found = f" {edits_found_words(results.row.edits_found)}" * (standing.outcome is Outcome.NOTHING_FOUND)
        alarms = false_alarms_words(known.rates[shown.id], analysis.condition)
        blocks.append(paragraph(alarms + found, "Error rates.", small=True))
    return blocks


def _has_pattern(results: Results) -> bool:
    tested = [each.detectors[PATTERN_TEST] for each in results.analyses.values() if PATTERN_TEST in each.detectors]
    return any(result.outcome in (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND) for result in tested)


def _runs(known: CaseFacts, results: Results) -> list[Block]:
    runs = list(results.runs.values())
    if not runs:
        return []
    in_full = [
        paragraph(f"{describe_settings(run.settings, in_full=True)}.", f"Run {run.number} in full:", small=True)
        for run in map(results.runs.__getitem__, results.analyses)
    ]
    rows = [_run_row(known, run) for run in runs]
    changed = any(run.settings_changed for run in runs)
    sentences = [f"There {'was' if len(runs) == 1 else 'were'} {counted(len(runs), 'run')}."]
    sentences.append("Settings were changed, as listed." if changed else "No setting was changed from its default.")
    if results.analyses and len(runs) > 1:
        numbers = [str(results.runs[run].number) for run in results.analyses]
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


def _result(known: CaseFacts, results: Results, run: Run, withhold_shapes: bool) -> Block:
    """An outline can be a silhouette of what a redaction hides."""
    text, label = known.case.runs.result_json(run).decode(), results.row.label
    description = f"The result of run {run.number} of {label}"
    if withhold_shapes:
        text = json.dumps(json.loads(text, object_hook=_without_shapes))
        description += ", without the outlines of its regions"
    name = f"{label}-result.json" if run == results.shown else f"{label}-run-{run.number}-result.json"
    return attachment(name, description, text)


def _without_shapes(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in ("outline", "linked")}
