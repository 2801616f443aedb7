"""Where an exhibit stands: each test's latest result, combined over all of its runs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any
from weakref import WeakKeyDictionary

from grainscope.case.errors import Altered
from grainscope.case.runs.presets import preset_of
from grainscope.case.runs.rates import Rates, kept_rates
from grainscope.case.storage.database import Row
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json, only
from grainscope.decision.corrections import corrections
from grainscope.decision.error_rates import Tally
from grainscope.model.analysis import Analysis, explain, tests_applied
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome, overall
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.results.storage import from_stored
from grainscope.runtime.version import __version__

RESULT = declare("result", RecordKind("the digest of a result", Bearing.HOUSEKEEPING, automatic=True))
Digest = dict[str, Any]
"""What a list needs of a run's result, as JSON values."""
SAME_REGION = 0.4
"""Regions from two runs count as one if their boxes share this much of the smaller."""

_RUNS = """
SELECT runs.*, settings,
    (SELECT body FROM revisions WHERE kind = 'result' AND key = CAST(runs.id AS TEXT)) AS digest
FROM runs JOIN starts ON starts.id = runs.start WHERE outcome IS NOT NULL AND {} ORDER BY runs.exhibit, runs.id
"""
_from_files: WeakKeyDictionary[Ledger, dict[str, Digest]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Standing:
    run: int
    """The run to show: the latest with a finding that stands, or else the latest that decided anything."""
    outcome: Outcome
    reason: str
    condition: Condition | None
    tests: Mapping[str, int]
    """For each test, the run whose result stands."""
    tests_applied: int = 0
    tests_tried: int = 0
    findings: tuple[tuple[int, str], ...] = ()
    """The run and label of each that stands, strongest first."""
    leads: tuple[tuple[int, str], ...] = ()
    strength: float | None = None
    strongest: str = ""
    """The trace that the strongest finding rests on."""
    rarity: Rarity | None = None
    generator_pattern: bool | None = None
    watermark: tuple[int, str] | None = None
    """The run that saw a generator's watermark, and its key."""
    corrections: tuple[str, ...] = ()
    """Why a result that stands should be computed again; empty if nothing is known against any."""
    rates: Rates | None = None
    """As measured when the run was made. None unless all the usual tests stand, from one calibration."""
    edits_found: Tally | None = None
    """In those trials, on photos like it, by the tests that could be used on it."""
    flagged_by: tuple[str, ...] = ()
    """The name of a test for each finding that it supports."""


def standings(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, Standing]:
    """By exhibit, for those that have an outcome. Only results from other releases are read from their files."""
    rows = ledger.query(_RUNS.format(only("runs.exhibit", exhibits)))
    rates = kept_rates(ledger) if rows else {}
    return {
        exhibit: _standing([(run, _digest(ledger, run)) for run in runs], rates)
        for exhibit, runs in groupby(rows, lambda run: int(run["exhibit"]))
    }


def digest_of(analysis: Analysis) -> Digest:
    return {
        "release": analysis.versions.get("grainscope"),
        "calibration": analysis.calibration,
        "tests": {
            name: result.outcome.value
            for name, result in analysis.detectors.items()
            if Outcome.UNCALIBRATED not in (result.outcome, analysis.outcome)
        },
        "findings": [_region(finding) for finding in analysis.findings],
        "leads": [_region(lead) for lead in analysis.leads],
        "rarity": _counts(analysis.rarity),
        "generator_pattern": analysis.whole_picture.generator_pattern,
        "watermark": analysis.whole_picture.watermark,
    }


def corrections_to(analysis: Analysis) -> tuple[str, ...]:
    """Why a stored result should be computed again. No release knows better than its own results."""
    return () if analysis.versions.get("grainscope") == __version__ else corrections(analysis)


def _region(finding: Finding) -> dict[str, Any]:
    return {
        "label": finding.label,
        "tests": list(finding.supported_by or (finding.detector,)),
        "trace": finding.trace,
        "strength": float(finding.strength),
        "rarity": _counts(finding.rarity),
        "box": list(finding.outline.box),
    }


def _counts(rarity: Rarity | None) -> list[int] | None:
    return [int(rarity.as_strong), int(rarity.photos)] if rarity else None


def _digest(ledger: Ledger, run: Row) -> Digest | None:
    if run["digest"] and (stored := from_json(run["digest"]))["release"] == __version__:
        return stored
    if not (name := run["result_file"]):
        return None
    known = _from_files.setdefault(ledger, {})
    if name not in known:
        try:
            analysis = from_stored(json.loads(ledger.store.read(name, "A result")))
        except Altered:  # The list must still open. Verification names the file.
            return None
        known[name] = digest_of(analysis) | {"corrections": corrections_to(analysis)}
    return known[name]


def _standing(runs: list[tuple[Row, Digest | None]], rates: Mapping[tuple[str, str], Rates]) -> Standing:
    digests = {run["id"]: digest for run, digest in runs if digest}
    rows = {run["id"]: run for run, _ in runs}
    tests = _latest_of_each_test(rows, digests)
    if not tests:
        run = max(rows.values(), key=lambda run: (run["status"] == "finished" and run["tests_tried"] > 0, run["id"]))
        counts = run["tests_applied"], run["tests_tried"]
        return Standing(run["id"], Outcome(run["outcome"]), run["reason"], _condition(run), {}, *counts)

    sources = sorted(set(tests.values()), reverse=True)
    whole = [run for run in sources if all(tests.get(name) == run for name in digests[run]["tests"])]
    findings = _standing_regions("findings", tests, digests)
    leads = _standing_regions("leads", tests, digests)
    results = {name: Result(Outcome(digests[run]["tests"][name]), _broke(name)) for name, run in tests.items()}
    outcome = overall(result.outcome for result in results.values())
    shown = rows[max((run for run, _ in findings), default=sources[0])]
    reason = shown["reason"]
    if sources != whole or len(sources) > 1:
        numbers = ", ".join(str(rows[run]["number"]) for run in reversed(sources))
        reason = f"{explain(outcome, results, len(findings))} This combines each test's latest result (runs {numbers})."
    rarities = [region["rarity"] for _, region in findings + leads] + [digests[run]["rarity"] for run in whole]
    patterns = [digests[run]["generator_pattern"] for run in sources]
    condition, made_with = (
        _condition(shown),
        {(digests[run]["release"], digests[run]["calibration"]) for run in sources},
    )
    measured = (
        rates.get(made_with.pop()) if len(made_with) == 1 and _left_out(shown["settings"]) <= tests.keys() else None
    )
    applied = [name for name, each in results.items() if each.outcome in (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND)]
    return Standing(
        shown["id"],
        outcome,
        reason,
        condition,
        tests,
        *tests_applied(results),
        findings=tuple((run, region["label"]) for run, region in findings),
        leads=tuple((run, region["label"]) for run, region in leads),
        strength=findings[0][1]["strength"] if findings else None,
        strongest=findings[0][1]["trace"] if findings else "",
        rarity=min((Rarity(*each) for each in rarities if each), key=lambda rarity: rarity.share, default=None),
        generator_pattern=next((each for each in patterns if each is not None), None),
        watermark=next(((run, key) for run in sources if (key := digests[run].get("watermark"))), None),
        corrections=tuple(dict.fromkeys(why for run in sources for why in digests[run].get("corrections", ()))),
        rates=measured,
        flagged_by=tuple(test for _, region in findings for test in region["tests"]),
        edits_found=measured.edits_found(condition, applied) if measured and condition else None,
    )


@lru_cache(maxsize=64)
def _usual_tests(settings: str) -> frozenset[str]:
    """The default tests of the release that stored these settings."""
    return frozenset(preset_of(from_json(settings)).detectors)


@lru_cache(maxsize=64)
def _left_out(settings: str) -> frozenset[str]:
    return _usual_tests(settings).difference(from_json(settings)["detectors"])


def _latest_of_each_test(rows: Mapping[int, Row], digests: Mapping[int, Digest]) -> dict[str, int]:
    """A test that broke does not displace its earlier result."""
    tests: dict[str, int] = {}
    for run, digest in digests.items():
        # A run of all its release's tests retires those that the release no longer has.
        if tests and _usual_tests(rows[run]["settings"]) <= digest["tests"].keys():
            tests = {name: source for name, source in tests.items() if name in digest["tests"]}
        for name, outcome in digest["tests"].items():
            if outcome != Outcome.FAILED or name not in tests or digests[tests[name]]["tests"][name] == outcome:
                tests[name] = run
    return tests


def _standing_regions(kind: str, tests: Mapping[str, int], digests: Mapping[int, Digest]) -> list[tuple[int, Any]]:
    kept: list[tuple[int, Any]] = []
    for run in sorted(set(tests.values()), reverse=True):
        kept += [
            (run, region)
            for region in digests[run][kind]
            if any(tests.get(name) == run for name in region["tests"])
            and not any(same_region(region["box"], later["box"]) for _, later in kept)
        ]
    return sorted(kept, key=lambda each: -each[1]["strength"])


def same_region(one: Sequence[int], other: Sequence[int]) -> bool:
    """Of two boxes: left, top, width and height."""
    across, down = (min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]) for i in (0, 1))
    return max(across, 0) * max(down, 0) > SAME_REGION * min(one[2] * one[3], other[2] * other[3])


def _condition(run: Row) -> Condition | None:
    return Condition(run["condition"]) if run["condition"] else None


def _broke(test: str) -> str:
    """A test's reason is quoted only if it failed."""
    return f"The {test} test broke."
