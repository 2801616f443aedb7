"""What the triage table shows of each exhibit, and how each column sorts."""

from collections.abc import Callable
from dataclasses import dataclass

from grainscope.case import Review, TriageRow
from grainscope.model.outcome import Outcome

_PRECEDENCE = list(Outcome)
_URGENCY = [Review.FLAGGED, Review.UNREVIEWED, Review.REVIEWED]


@dataclass(frozen=True)
class Column:
    title: str
    width: int
    text: Callable[[TriageRow], str]
    order: Callable[[TriageRow], float] | None = None
    """None sorts by the text. A first click puts the lowest first, so what matters most is lowest."""


def outcome_words(row: TriageRow) -> str:
    """`nothing found` is never shown without how many tests applied."""
    words = row.outcome.words.capitalize()
    return f"{words} ({row.tests_applied} of {row.tests_tried})" if row.outcome is Outcome.NOTHING_FOUND else words


def _strongest(row: TriageRow) -> str:
    if row.strength is None:
        return row.reason if row.outcome is Outcome.FAILED else ""
    more = f", and {row.findings - 1} more" if row.findings > 1 else ""
    return f"{row.strength:.1f}× {row.strongest}{more}"


def _bytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB" if size >= 1e3 else f"{size} B"


COLUMNS = (
    Column("Exhibit", 118, lambda row: row.label, lambda row: row.id),
    Column("Name", 210, lambda row: row.name),
    Column(
        "Outcome",
        136,
        lambda row: row.outcome.words.capitalize(),
        lambda row: _PRECEDENCE.index(row.outcome) + 1 / (2 + (row.strength or 0)),
    ),
    Column(
        "Tests applied",
        96,
        lambda row: f"{row.tests_applied} of {row.tests_tried}" if row.tests_tried else "",
        lambda row: -row.tests_applied,
    ),
    Column("Strongest finding", 190, _strongest, lambda row: -(row.strength or 0)),
    Column("Condition", 180, lambda row: row.condition.words if row.condition else ""),
    Column("About the file", 150, lambda row: "; ".join(row.observations)),
    Column(
        "Review",
        100,
        lambda row: "" if row.review is Review.UNREVIEWED else row.review.words.capitalize(),
        lambda row: _URGENCY.index(row.review),
    ),
    Column("Tags", 84, lambda row: ", ".join(row.tags)),
    Column("Camera", 160, lambda row: row.camera),
    Column("Software", 140, lambda row: row.software),
    Column("Recorded date", 150, lambda row: row.date),
    Column(
        "Pixels",
        104,
        lambda row: f"{row.width} × {row.height}" if row.width else "",
        lambda row: row.width * row.height,
    ),
    Column("File size", 80, lambda row: _bytes(row.size), lambda row: row.size),
    Column("Duplicate of", 96, lambda row: row.duplicate_of),
    Column("Notes", 64, lambda row: str(row.notes or ""), lambda row: -row.notes),
)
EXHIBIT, NAME, OUTCOME = range(3)
REVIEW = next(index for index, column in enumerate(COLUMNS) if column.title == "Review")
