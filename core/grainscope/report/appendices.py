"""The reference parts of a report: error rates, methods, versions and the log."""

import json
from collections.abc import Collection, Sequence

from grainscope.analysis import DEFAULTS
from grainscope.case import Case, Run, TriageRow, readable_time
from grainscope.decision import error_rates
from grainscope.model.condition import Condition
from grainscope.registry import NAMES, detector
from grainscope.report.typesetting import Asset, Content
from grainscope.report.wording import title_of
from grainscope.runtime.text import counted
from grainscope.runtime.version import __version__

LISTED_LABELS = 12
"""More exhibits than this are counted, not named."""


def reliability(rows: Sequence[TriageRow]) -> Content:
    conditions = []
    sources: dict[tuple[str, str], None] = {}
    for condition in Condition:
        if not (labels := [row.label for row in rows if row.condition is condition]):
            continue
        table = []
        for name in (None, *DEFAULTS.detectors):
            if rate := error_rates.lookup(condition, name):
                title = title_of(name) if name else "All tests together"
                table.append((title, *_tally(rate.false_alarms), *_tally(rate.detections)))
                sources[rate.corpus, rate.version] = None
        exhibits = ", ".join(labels) if len(labels) <= LISTED_LABELS else counted(len(labels), "exhibit")
        conditions.append({"words": condition.words, "exhibits": exhibits, "rows": table})
    tested = [row.condition for row in rows if row.condition and row.tests_applied]
    return {
        "conditions": conditions,
        "sources": [{"corpus": corpus, "version": version} for corpus, version in sources],
        "expected": error_rates.expected_false_alarms(tested) if len(tested) > 1 else "",
    }


def methods(runs: Sequence[Run]) -> list[Content]:
    """Every test that was run on any exhibit."""
    used = {name for run in runs for name in run.settings.detectors}
    return [
        {
            "title": each.title,
            "method": each.method,
            "limits": each.limits,
            "references": each.references,
            "calibrated": each.calibrated,
        }
        for each in (detector(name) for name in NAMES if name in used)
    ]


def software(case: Case) -> Content:
    return {
        "report": __version__,
        "analyses": [
            {"runs": counted(runs, "run"), "versions": list(versions.items())}
            for versions, runs in case.runs.versions()
        ],
    }


def log(case: Case, detailed: Collection[int]) -> Content:
    """Call it last, so that the hash it prints covers everything else that the report says."""
    entries = case.log.entries()
    printed = [entry for entry in entries if entry.exhibit is None or entry.exhibit in detailed]
    return {
        "count": len(entries),
        "hash": entries[-1].hash if entries else "",
        "complete": len(printed) == len(entries),
        "entries": [
            (str(entry.id), readable_time(entry.time).removesuffix(" UTC"), entry.utc_offset, entry.who, entry.summary)
            for entry in printed
        ],
        "file": Asset(json.dumps([vars(entry) for entry in entries]).encode(), ".txt"),
    }


def _tally(tally: error_rates.Tally) -> tuple[str, str]:
    return (
        (f"{tally.count} of {tally.of}", f"{tally.low:.0%} to {tally.high:.0%}") if tally.of else ("not measured", "")
    )
