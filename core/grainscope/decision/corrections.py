"""Stored results of a kind that proved wrong. A case keeps them, and marks them."""

from grainscope.model.analysis import Analysis
from grainscope.model.condition import Condition
from grainscope.model.outcome import Outcome

CORRECTED = "method since corrected; run again"


def corrections(analysis: Analysis) -> tuple[str, ...]:
    """Why this result should not be relied on, as sentences; empty if nothing is known against it. No map is needed."""
    if analysis.calibration or not analysis.width:
        return ()
    results = analysis.detectors
    findings = [finding for result in results.values() for finding in result.findings]
    kinds = {
        "Its findings were decided by thresholds that proved to flag untouched photos too often.": bool(findings),
        "It named one of two matching regions as the copy, by a method that could name the wrong one.": any(
            finding.detector == "clone" and not finding.undecided for finding in findings
        ),
        "A file of more than 8 bits could be read too dark for the tests.": analysis.bit_depth > 8,
        "It took a pattern of period 4 for a camera's, which a generator leaves too.": (
            "cfa" in results and results["cfa"].measurements.get("period") == 4
        ),
        "It counted the JPEG test as applied to a photo compressed once, where that test finds next to nothing.": (
            analysis.condition is Condition.ONE_JPEG
            and "jpeg" in results
            and results["jpeg"].outcome is Outcome.NOTHING_FOUND
        ),
    }
    return tuple(reason for reason, holds in kinds.items() if holds)
