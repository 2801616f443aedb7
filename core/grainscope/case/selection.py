"""Which exhibits a report sets out in full, unless it is told."""

from grainscope.case.case import Case

SMALL_CASE = 20


def default_exhibits(case: Case) -> list[int]:
    """All in a small case; else those that the examiner wrote on, or in which any of the runs found something."""
    rows, flagged = case.triage(), case.runs.ever_inconsistent()
    return [
        row.id
        for row in rows
        if len(rows) <= SMALL_CASE or row.id in flagged or row.notes or case.reporting.opinion(row.id).strip()
    ]
