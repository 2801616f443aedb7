"""The log, as it is read."""

from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

from grainscope.case.storage.ledger import EVENT, Ledger
from grainscope.runtime.text import counted

CLOCK_JITTER = 2
"""Seconds by which a clock may be set back unremarked, as time services do."""


@dataclass(frozen=True)
class LogEntry:
    id: int
    time: str
    """UTC."""
    who: str
    utc_offset: str
    """Of the clock on the machine that wrote the entry."""
    exhibit: int | None
    action: str
    summary: str
    record_table: str
    record_id: int
    record_hash: str
    previous: str
    hash: str


class Log:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def entries(self, after: int = 0) -> list[LogEntry]:
        return [LogEntry(*row) for row in self._ledger.query("SELECT * FROM log WHERE id > ? ORDER BY id", [after])]

    def head(self) -> tuple[int, str]:
        """How many entries there are, and the hash of the last, which depends on everything before it."""
        return self._ledger.head()

    def clock_faults(self) -> dict[int, str]:
        """A sentence for each entry that is dated before the one that it follows."""
        rows = self._ledger.query(
            "SELECT log.id, earlier.time, log.time FROM log JOIN log AS earlier ON earlier.id = log.id - 1 "
            "WHERE log.time < earlier.time ORDER BY log.id"
        )
        steps = {number: _seconds_between(time, before) for number, before, time in rows}
        return {
            number: f"Log entry {number} is dated {_duration(seconds)} before entry {number - 1}: "
            "the clock was set back, or was another computer's."
            for number, seconds in steps.items()
            if seconds > CLOCK_JITTER
        }

    def event(self, action: str, summary: str, exhibit: int | None = None) -> None:
        """Record something that changes nothing in the case, such as an export. A read-only case records nothing."""
        if not self._ledger.read_only:
            self._ledger.revise(EVENT, uuid4().hex, {"action": action}, summary, exhibit, action=action)


def _seconds_between(first: str, last: str) -> float:
    try:
        return (datetime.fromisoformat(last) - datetime.fromisoformat(first)).total_seconds()
    except (TypeError, ValueError):  # A damaged entry, which verification names.
        return 0


def _duration(seconds: float) -> str:
    units = ("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)
    return next(counted(round(seconds / length), unit) for unit, length in units if seconds >= length)
