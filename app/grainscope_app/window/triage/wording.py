"""An exhibit's facts in the few words that filters and badges share."""

from grainscope.case import TriageRow
from grainscope.photo.observations import TOPICS
from grainscope.photo.origin.names import label

CORRECTED = "Method since corrected"
# Where the usual words are too long for a badge.
_ORIGINS = {"screenshot": "a screenshot", "generator": "a generator", "apple": "Apple apps", "skia": "Android apps"}
_TOPICS = {"structure": "Unlike its camera's files", "certificate": "Certificate refused"}


def origin(key: str) -> str:
    """A file's structure shows which programs write such files, and not that one of them wrote it."""
    return f"Like {_ORIGINS.get(key) or label(key)}"


def observation(key: str) -> str:
    return _TOPICS.get(key) or TOPICS.get(key, key)


def second_review(row: TriageRow) -> str:
    return row.second_review.words.capitalize() if row.second_review else ""


def condition(row: TriageRow) -> str:
    words = row.condition.words if row.condition else ""
    return words[:1].upper() + words[1:]
