"""From every test's candidates to findings, leads and the photo's rarity."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from grainscope.decision.calibration import Calibration, sensor_calibration
from grainscope.decision.direction import directed
from grainscope.decision.fusion import combine_findings, combine_leads, distinct
from grainscope.model.analysis import tests_applied
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.model.settings import SENSOR
from grainscope.runtime.text import counted

FIND_WORDS = ("text", "jpeg")


@dataclass(frozen=True)
class Decision:
    results: dict[str, Result]
    """Each test's, with its findings in place of its candidates."""
    findings: tuple[Finding, ...]
    leads: tuple[Finding, ...]
    rarity: Rarity | None


def decide(
    results: Mapping[str, Result], shape: tuple[int, int], condition: Condition, calibration: Calibration
) -> Decision:
    usual = calibration.reference(condition)
    counted_before = condition is not Condition.VIDEO_FRAME  # It borrows thresholds, but no frame was ever measured.
    decided, rarities = {}, [usual.rarity(-math.inf)]
    leads: list[Finding] = []
    for name, result in _without_false_comfort(results, condition).items():
        findings: list[Finding] = []
        for candidate in result.candidates:
            model, reference = sensor_calibration() if name == SENSOR else (calibration.models[candidate.kind], usual)
            score = model.score(candidate.statistics)
            rarities.append(reference.rarity(score))
            if score > reference.lead_threshold:
                region = directed(candidate, results, calibration) if candidate.finding.linked else candidate.finding
                region = replace(
                    region,
                    strength=reference.strength(score),
                    rarity=reference.rarity(score) if counted_before else None,
                    detector=name,
                )
                (findings if score > reference.finding_threshold else leads).append(region)
        decided[name] = _with_findings(replace(result, candidates=()), distinct(findings))
    labelled, regions = combine_findings(decided, shape)
    rated = (tests_applied(labelled)[0] or leads) and counted_before
    rarest = min(rarities, key=lambda each: (each.share, -each.photos))
    return Decision(labelled, regions, combine_leads(leads, regions), rarest if rated else None)


def _without_false_comfort(results: Mapping[str, Result], condition: Condition) -> Mapping[str, Result]:
    """On a page or a screenshot, "nothing found" needs a test that could have found a changed word."""
    of_words = [results[name].outcome for name in FIND_WORDS if name in results]
    if condition not in (Condition.PAGE, Condition.SCREENSHOT) or set(of_words) != {Outcome.NOT_TESTABLE}:
        return results
    reason = "This test found nothing, but it cannot find a changed word, and the picture is mostly print."
    return {
        name: replace(result, outcome=Outcome.NOT_TESTABLE, reason=reason, untestable=None)
        if result.outcome is Outcome.NOTHING_FOUND
        else result
        for name, result in results.items()
    }


def _with_findings(result: Result, findings: tuple[Finding, ...]) -> Result:
    if not findings:
        return result
    traces = ", ".join(dict.fromkeys(finding.trace for finding in findings))
    reason = f"The test flagged {counted(len(findings), 'region')} ({traces})."
    return replace(result, outcome=Outcome.INCONSISTENT, reason=reason, findings=findings)
