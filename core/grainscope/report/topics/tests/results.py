"""The results that stand for one exhibit, which may come from several runs."""

from dataclasses import dataclass, replace

from grainscope.analysis import Analysis
from grainscope.case import Run
from grainscope.model.finding import Finding
from grainscope.report.case_facts import CaseFacts


@dataclass(frozen=True)
class Region:
    """A finding of the tests."""

    run: Run
    label: str
    """In its run."""
    finding: Finding
    """With the sides that the examiner named, and labelled as the report calls it."""


class Results:
    def __init__(self, known: CaseFacts, exhibit: int) -> None:
        case = known.case
        self.row, self.standing = known.rows[exhibit], known.standings.get(exhibit)
        self.runs = {run.id: run for run in case.runs.of(exhibit)}
        self.shown = self.runs[self.standing.run] if self.standing else None
        relied_on = {self.standing.run, *self.standing.tests.values()} if self.standing else set()
        self.analyses: dict[int, Analysis] = {
            run: case.own_findings.with_sides(run, case.runs.analysis(self.runs[run], maps=False))
            for run in sorted(relied_on)
            if self.runs[run].has_result
        }
        """Of the runs on which the outcome rests, without their maps."""
        self.analysis = self.analyses.get(self.shown.id) if self.shown else None
        self.regions = [
            Region(self.runs[run], label, replace(finding, label=known.region_name(exhibit, run, label)))
            for run, label in known.findings(exhibit)
            for finding in self.analyses[run].findings
            if finding.label == label
        ]
