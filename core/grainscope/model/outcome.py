"""How a test, or a whole photo, ends."""

from collections.abc import Iterable
from enum import StrEnum


class Outcome(StrEnum):
    """In order of precedence: a photo has the first outcome that any of its detectors has."""

    INCONSISTENT = "inconsistent"
    FAILED = "failed"
    NOTHING_FOUND = "nothing_found"
    NOT_TESTABLE = "not_testable"
    UNCALIBRATED = "uncalibrated"
    PENDING = "pending"

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")


def overall(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=list(Outcome).index)
