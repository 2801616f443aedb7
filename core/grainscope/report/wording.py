"""Phrases that several parts of a report share."""

from grainscope.case import TriageRow
from grainscope.model.outcome import Outcome
from grainscope.photo.observations import CUT_OFF
from grainscope.registry import NAMES, detector
from grainscope.report.typesetting import Content
from grainscope.runtime.text import counted


def badge(outcome: Outcome) -> Content:
    return {"key": outcome.value, "words": "not analysed" if outcome is Outcome.PENDING else outcome.words}


def title_of(name: str) -> str:
    """A stored result may name a test that this version no longer has."""
    return detector(name).title if name in NAMES else name


def in_one_line(row: TriageRow) -> str:
    applied = f"{row.tests_applied} of {counted(row.tests_tried, 'test')} applied."
    if CUT_OFF in row.observations:
        applied += " Part of the picture is missing, and was not tested."
    match row.outcome:
        case Outcome.INCONSISTENT:
            return f"The tests flagged {counted(row.findings, 'region')}. {applied}"
        case Outcome.NOTHING_FOUND:
            return f"No sign of alteration was found. {applied}"
        case Outcome.NOT_TESTABLE:
            return "No test could be applied."
    return row.reason


def share(part: int, whole: int) -> str:
    return "under 0.1%" if part * 1000 < whole else f"{part / whole:.1%}"
