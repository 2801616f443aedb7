"""An exhibit's facts in the few words that filters and badges share."""

from grainscope.case import TriageRow

CORRECTED = "Method since corrected"


def second_review(row: TriageRow) -> str:
    return row.second_review.words.capitalize() if row.second_review else ""


def condition(row: TriageRow) -> str:
    words = row.condition.words if row.condition else ""
    return words[:1].upper() + words[1:]
