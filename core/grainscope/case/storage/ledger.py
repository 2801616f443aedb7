"""The one way to change a case: add a row, and with it the log entry that holds its hash."""

import getpass
import hashlib
import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from grainscope.case.errors import Altered, CaseError, ReadOnlyCase
from grainscope.case.storage.database import Database, Row, Statement
from grainscope.case.storage.files import Store
from grainscope.case.storage.kinds import KINDS, Bearing, RecordKind, declare, kind_named
from grainscope.case.storage.schema import FORMAT, migration
from grainscope.case.storage.uses import stored_files
from grainscope.runtime.version import __version__

DETAILS = declare("details", RecordKind("the case details", Bearing.STATED))
EVENT = declare("event", RecordKind("an event", Bearing.HOUSEKEEPING, automatic=True))
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=repr)


@dataclass(frozen=True)
class Change:
    kind: str
    exhibit: int | None

    @property
    def automatic(self) -> bool:
        """Whether it came about unasked, as the rows of the tables other than `revisions` do."""
        return self.kind not in KINDS or KINDS[self.kind].automatic

    @property
    def is_judgement(self) -> bool:
        """Whether a judgement, or who may make one, can look different after it."""
        kind = kind_named(self.kind)
        return self.kind == "acting" or kind.bearing is Bearing.STATED or kind.by_reviewers


@dataclass
class _Batch:
    """What a batch keeps, so that it need not be looked up for each row."""

    changes: list[Change] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    """The stored files that its rows name."""
    last_ids: dict[str, int] = field(default_factory=dict)
    head: tuple[int, str] | None = None
    stamp: tuple[dict[str, str], str] = ({}, "")
    stamp_for: tuple[int, str] | None = None
    """The second and the person that `stamp` holds for."""


class Ledger:
    def __init__(self, database: Database, store: Store, read_only: str) -> None:
        self.database = database
        self.store = store
        self.query = self.database.query
        self.read_only = read_only
        self.listeners: list[Callable[[Change], None]] = []
        self.lock = threading.RLock()
        """Held for a write. Hold it also around a read that decides what is written."""
        self.person = ""
        """Under whose name entries are made. If empty, the case's examiner's."""
        self._batch: _Batch | None = None

    def reread(self) -> "Ledger":
        """The case as the disk has it now, for reading."""
        with self.lock:
            database = Database(self.database.folder) if self.database.on_disk else self.database
        return Ledger(database, self.store, "This copy is only for reading.")

    def require_writable(self) -> None:
        if self.read_only:
            raise ReadOnlyCase(self.read_only)

    def put(self, kind: str, suffix: str, chunks: Iterable[bytes]) -> str:
        self.require_writable()
        return self.store.put(kind, suffix, chunks)

    def sweep(self) -> None:
        """Remove what was being stored and got no entry. Only for whoever has the case to itself."""
        self.store.sweep(self.unlogged(self.store.announced()))

    def unlogged(self, files: set[str]) -> set[str]:
        """Those that no record on the disk names. A commit that raised may have gone through all the same."""
        return files - stored_files(Database(self.database.folder)).keys() if files else files

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Everything appended inside is written in one commit at the end; or, after an exception, not at all.

        Other writers wait meanwhile, so do slow work first. Nothing is safe on the disk until the outermost ends.
        """
        self.require_writable()
        with self.lock:
            self.require_writable()
            if self._batch:
                yield
                return
            batch = self._batch = _Batch()
            try:
                yield
                if batch.head:
                    self.database.stage([("UPDATE head SET entries = ?, hash = ?", batch.head)])
                self.database.commit()
            except BaseException:
                self.database.roll_back()
                with suppress(CaseError, OSError):  # They then stay announced, until the case is swept.
                    self.store.abandon(self.unlogged(batch.files))
                raise
            finally:
                self._batch = None
            self.store.settle(batch.files)
        for change in dict.fromkeys(batch.changes):
            self.announce(change.kind, change.exhibit)

    def announce(self, kind: str, exhibit: int | None = None) -> None:
        for listener in tuple(self.listeners):
            listener(Change(kind, exhibit))

    def append(self, table: str, values: Mapping[str, Any], kind: str, summary: str, action: str = "") -> int:
        """Add a row with every column but `id`, `time` and `who`, and return its id.

        Reports print the log, so `summary` quotes neither notes nor metadata.
        """
        with self.batch():
            batch = self._batch
            assert batch is not None
            stamp, offset = self._stamp(batch)
            number = 1 + (batch.last_ids.get(table) or self.query(f"SELECT max(id) FROM {table}")[0][0] or 0)
            row = _storable({"id": number, **stamp, **values})
            exhibit = number if table == "exhibits" else row["exhibit"]
            entries, last_hash = self.head()
            entry = _storable(
                {
                    "id": entries + 1,
                    **stamp,
                    "utc_offset": offset,
                    "exhibit": exhibit,
                    "action": action or kind,
                    "summary": summary,
                    "record_table": table,
                    "record_id": number,
                    "record_hash": row_hash(row),
                    "previous": last_hash,
                }
            )
            entry["hash"] = row_hash(entry)
            batch.files |= self.store.pending_in(row.values())
            self.database.stage([_insert(table, row), _insert("log", entry)])
            batch.last_ids[table], batch.head = number, (entry["id"], entry["hash"])
            batch.changes.append(Change(kind, exhibit))
            if kind == DETAILS:
                batch.stamp_for = None
        return number

    def revise(
        self,
        kind: str,
        key: str,
        body: Mapping[str, Any],
        summary: str,
        exhibit: int | None = None,
        attached_file: str | None = None,
        action: str = "",
    ) -> Row:
        """Add a revision. The latest with a kind and key is the one in force; the others are its history."""
        values = {"exhibit": exhibit, "kind": kind, "key": key, "body": as_json(body), "attached_file": attached_file}
        number = self.append("revisions", values, kind, summary, action)
        return self.query("SELECT * FROM revisions WHERE id = ?", [number])[0]

    def history(self, kind: str, key: str) -> list[Row]:
        return self.query("SELECT * FROM revisions WHERE kind = ? AND key = ? ORDER BY id", [kind, storable(key)])

    def latest(self, kind: str, key: str = "") -> dict[str, Any]:
        """The body of the revision in force; empty if there is none."""
        rows = self.query("SELECT * FROM revisions WHERE kind = ? AND key = ? ORDER BY id DESC LIMIT 1", [kind, key])
        return from_json(rows[0]["body"]) if rows else {}

    def in_force(self, kind: str, exhibit: int | Sequence[int] | None = None) -> list[Row]:
        """The latest revision for each key of a kind, in the order in which the keys first appeared."""
        where = only("exhibit", [exhibit] if isinstance(exhibit, int) else exhibit)
        rows = self.query(f"SELECT * FROM revisions WHERE kind = ? AND {where} ORDER BY id", [kind])
        return list({row["key"]: row for row in rows}.values())

    def head(self) -> tuple[int, str]:
        """How many entries the log has, and the hash of the last."""
        if (batch := self._batch) and batch.head:
            return batch.head
        rows = self.query("SELECT entries, hash FROM head")
        if len(rows) != 1 or not isinstance(rows[0]["entries"], int):
            raise Altered("The record of where the log ends is missing or damaged.")
        return rows[0]["entries"], rows[0]["hash"]

    def acting(self) -> str:
        """The name under which entries are made now; empty if nobody is named."""
        return self.person or str(self.latest(DETAILS).get("examiner", ""))

    def _stamp(self, batch: _Batch) -> tuple[dict[str, str], str]:
        """A new row's time and author, and the UTC offset."""
        if (moment := (int(time.time()), self.person)) != batch.stamp_for:
            self._migrate()
            now = datetime.now().astimezone()
            offset = now.strftime("%z")
            batch.stamp = {"time": utc(now), "who": self._who()}, f"{offset[:3]}:{offset[3:5]}"
            batch.stamp_for = moment
        return batch.stamp

    def _who(self) -> str:
        try:
            account = getpass.getuser()
        except (OSError, KeyError, ImportError):  # An account without a name, as containers have.
            account = "unnamed"
        person = self.acting()
        return f"{person} (account {account})" if person else f"account {account}"

    def _migrate(self) -> None:
        """With its first new entry, and no sooner: a case that was only looked at still opens in its own release."""
        if (found := self.database.format) < FORMAT:
            self.database.stage([(sql, ()) for sql in migration(found)])
            summary = f"Case taken from format {found} to format {FORMAT} by Grainscope {__version__}"
            self.revise(EVENT, uuid4().hex, {"action": "upgrade"}, summary, action="upgrade")


def only(column: str, ids: Sequence[int] | None) -> str:
    """An SQL condition: the column is one of these ids; or anything, given None."""
    return "1" if ids is None else f"{column} IN ({', '.join(str(int(each)) for each in ids)})"


def person_of(who: str) -> str:
    """The person in a row's `who`, without the computer account; empty if nobody was named."""
    match = re.fullmatch(r"(.*) \(account .*\)", who, re.DOTALL)
    return match[1] if match else ""


def row_hash(row: Mapping[str, Any]) -> str:
    """SHA-256 of a row as JSON in ASCII, with sorted keys and no spaces."""
    return hashlib.sha256(_CANONICAL.encode(row).encode()).hexdigest()


def utc(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def readable_time(time: str) -> str:
    """A time of the case, such as `2026-03-01T09:30:00Z`, as it is shown."""
    return time.replace("T", " ").replace("Z", " UTC") if time else "not recorded"


def as_json(body: Mapping[str, Any]) -> str:
    return json.dumps(body, ensure_ascii=False)


def from_json(text: str) -> dict[str, Any]:
    try:
        return json.loads(text)
    except ValueError as error:
        raise Altered("A record in the case's database is damaged. Verify the case to see which.") from error


def storable(text: str) -> str:
    """SQLite takes only UTF-8, so a byte of a file name that is not UTF-8 is spelt out."""
    return text.encode("utf-8", "backslashreplace").decode()


def _storable(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        column: storable(value) if isinstance(value, str) and not value.isascii() else value
        for column, value in row.items()
    }


def _insert(table: str, row: Mapping[str, Any]) -> Statement:
    return f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values())
