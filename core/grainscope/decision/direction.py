"""Which of two matching regions is the copy. It is said only where that is wrong less than once in fifty."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from grainscope.decision.calibration import Calibration
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.outline import Outline
from grainscope.model.result import Result
from grainscope.traces.regions import Region

SIGNS = {
    "derived": "its pixels can be computed from the other's better than the reverse",
    "steeper_rim": "its rim breaks the picture more than the other's does",
    "steeper_edge": "its outline is harder than the other's",
    "harder_cut": "the colour changes more abruptly at its rim",
    "jpeg": "it has lost more of the photo's compression marks",
    "cfa": "it has lost more of the camera's colour-filter pattern",
}
"""Each is above 0 if it holds for the first region, and below 0 if for the second."""
OTHER_TESTS = ("jpeg", "cfa")


def signs(pair: Candidate, results: Mapping[str, Result]) -> dict[str, float]:
    first, second = pair.finding.outline, pair.finding.linked
    found = {name: pair.statistics.get(name, 0.0) for name in SIGNS}
    for name in OTHER_TESTS:
        if name in results and (score := results[name].score) and second:
            found[name] = _mean(score, first) - _mean(score, second)
    return found


def directed(pair: Candidate, results: Mapping[str, Result], calibration: Calibration) -> Finding:
    """The pair's finding, with the copy first if it can be told."""
    found, finding = signs(pair, results), pair.finding
    score = calibration.direction.score(found)
    if abs(score) < calibration.direction_threshold or finding.linked is None:
        return replace(finding, statement=f"{finding.statement} The tests cannot tell which of the two is the copy.")
    if score < 0:
        finding = replace(finding, outline=finding.linked, linked=finding.outline, statement=pair.reverse_statement)
    shares = {name: term(found[name]) / score for name, term in calibration.direction.terms.items()}
    reasons = ", and ".join(SIGNS[name] for name, share in shares.items() if share >= min(0.25, max(shares.values())))
    return replace(finding, undecided=False, statement=f"{finding.statement} It appears to be the copy: {reasons}.")


def _mean(score: BlockMap, outline: Outline) -> float:
    return float(np.nan_to_num(Region.of(outline, score).values(score.values).astype(np.float32)).mean())
