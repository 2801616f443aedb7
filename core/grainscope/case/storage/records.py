"""Records of any kind: facts as JSON, with attached files. Each is logged, verified and packed like all the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from grainscope.case.storage.database import Row
from grainscope.case.storage.kinds import kind_named
from grainscope.case.storage.ledger import Ledger, from_json, person_of, storable
from grainscope.case.storage.schema import ATTACHED


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    """Rises with every record of any kind."""
    kind: str
    key: str
    """Of the records with one kind and key, the latest is in force, and the others are its history."""
    exhibit: int | None
    """None if it is about the case as a whole."""
    facts: dict[str, Any]
    files: dict[str, str]
    """For each attachment's name, such as `mask.png`, the stored file."""
    time: str
    who: str

    @property
    def person(self) -> str:
        """Who made it, without the computer account."""
        return person_of(self.who)


class Records:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def add(
        self,
        kind: str,
        facts: Mapping[str, Any],
        summary: str,
        *,
        exhibit: int | None = None,
        key: str | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> Record:
        """Without a `key` the record stands alone; with one, it supersedes the last of its kind with that key.

        `summary` is its line in the log. Reports print that, so it quotes neither notes nor metadata.
        """
        if ATTACHED in facts:
            raise ValueError(f"No fact may be called {ATTACHED}.")
        stored = {
            name: self._ledger.put("results", f".{name.rpartition('.')[2]}", [data])
            for name, data in (files or {}).items()
        }
        body = {**facts, ATTACHED: stored} if stored else facts
        return record_of(self._ledger.revise(kind, uuid4().hex if key is None else key, body, summary, exhibit))

    def get(self, kind: str, key: str = "") -> Record | None:
        """The one in force."""
        sql = "SELECT * FROM revisions WHERE kind = ? AND key = ? ORDER BY id DESC LIMIT 1"
        rows = self._ledger.query(sql, [kind, storable(key)])
        return record_of(rows[0]) if rows else None

    def all(self, kind: str, exhibit: int | Sequence[int] | None = None) -> list[Record]:
        """Those in force, of these exhibits or of the whole case, in the order in which their keys first appeared."""
        return [record_of(row) for row in self._ledger.in_force(kind, exhibit)]

    def history(self, kind: str, key: str) -> list[Record]:
        """Oldest first."""
        return [record_of(row) for row in self._ledger.history(kind, key)]

    def read(self, record: Record, name: str) -> bytes:
        """An attachment. Raises `Altered` unless it still has its hash."""
        return self._ledger.store.read(record.files[name], f"The file {name} of {kind_named(record.kind).words}")


def record_of(row: Row) -> Record:
    facts = from_json(row["body"])
    files = facts.pop(ATTACHED, {})
    return Record(row["id"], row["kind"], row["key"], row["exhibit"], facts, files, row["time"], row["who"])
