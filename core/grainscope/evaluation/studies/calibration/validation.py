"""What the product's own decision makes of each trial, under the calibration that has not seen its fold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from grainscope.decision.calibration import Calibration
from grainscope.decision.deciding import Decision, decide
from grainscope.decision.error_rates import ALL
from grainscope.evaluation.measuring import Observation
from grainscope.evaluation.metrics import FOUND_MCC, mcc
from grainscope.evaluation.studies.calibration.measurements import Measured
from grainscope.model.finding import Finding, painted
from grainscope.model.outcome import Outcome
from grainscope.runtime.tables import aligned


@dataclass(frozen=True, eq=False)
class Validated:
    photo: Measured
    decision: Decision
    observation: Observation
    mcc: float = 0.0
    pointed: bool = False
    directions: tuple[bool | None, ...] = ()
    """For each copy that was found: whether the right side was named, or None if neither was."""


def validate(photo: Measured, calibration: Calibration) -> Validated:
    decision, trial = decide(photo.results, photo.shape, photo.condition, calibration), photo.trial
    findings = {ALL: decision.findings} | {name: result.findings for name, result in decision.results.items()}

    def observed(fired: dict[str, bool]) -> Observation:
        return Observation(str(trial.path), trial.source, trial.mask is not None, photo.condition, fired, photo.shape)

    if trial.mask is None:
        tested = {name for name, result in decision.results.items() if result.outcome is not Outcome.NOT_TESTABLE}
        return Validated(
            photo, decision, observed({name: bool(findings[name]) for name in (tested | {ALL} if tested else ())})
        )
    truth = photo.truth()

    def agreement(regions: Iterable[Finding]) -> float:
        return mcc(painted(regions, photo.shape) > 0, truth)

    agreements = {name: agreement(own) if own else 0.0 for name, own in findings.items()}
    pointed = agreements[ALL] > FOUND_MCC or agreement(decision.findings + decision.leads) > FOUND_MCC
    directions = []
    for copy in findings["clone"]:
        named, other = (
            truth[each.box[1] :, each.box[0] :][: each.box[3], : each.box[2]][each.mask_in(each.box)].mean()
            for each in (copy.outline, copy.linked or copy.outline)
        )
        if abs(named - other) > 0.5:
            directions.append(None if copy.undecided else bool(named > other))
    fired = {name: value > FOUND_MCC for name, value in agreements.items()}
    return Validated(photo, decision, observed(fired), agreements[ALL], pointed, tuple(directions))


def summary(validated: Sequence[Validated]) -> list[str]:
    """Tables of the untouched sets and the edited ones, in files."""
    sets: dict[tuple[bool, str], list[Validated]] = {}
    for each in validated:
        sets.setdefault((each.observation.edited, each.photo.trial.set), []).append(each)
    untouched = [("untouched", "files", "tested", "with a finding", "with a finding or lead")]
    edited = [("edited", "files", "found", "pointed", "MCC")]
    for (is_edited, name), own in sets.items():
        if is_edited:
            found, pointed = sum(each.mcc > FOUND_MCC for each in own), sum(each.pointed for each in own)
            edited.append((name, str(len(own)), str(found), str(pointed), f"{np.mean([each.mcc for each in own]):.3f}"))
        else:
            tested, flagged = (
                sum(ALL in each.observation.fired for each in own),
                sum(bool(each.decision.findings) for each in own),
            )
            led = sum(bool(each.decision.findings or each.decision.leads) for each in own)
            untouched.append((name, *map(str, (len(own), tested, flagged, led))))  # type: ignore[arg-type]
    directions = [told for each in validated for told in each.directions]
    told = (
        f"Of {len(directions)} copies, {directions.count(True)} were named rightly, {directions.count(False)} wrongly."
    )
    return [*aligned(untouched, 1), "", *aligned(edited, 1), "", told]
