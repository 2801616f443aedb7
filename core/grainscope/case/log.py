"""The log, as it is read."""

from dataclasses import dataclass
from uuid import uuid4

from grainscope.case.ledger import Ledger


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

    def event(self, action: str, summary: str, exhibit: int | None = None) -> None:
        """Record something that changes nothing in the case, such as an export. A read-only case records nothing."""
        if not self._ledger.read_only:
            self._ledger.revise("event", uuid4().hex, {"action": action}, summary, exhibit, action=action)
