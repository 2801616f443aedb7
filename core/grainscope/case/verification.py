"""Integrity: is everything in a case exactly as it was recorded? It only reads."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from grainscope.case.case import Case
from grainscope.case.database import empty_database
from grainscope.case.errors import Altered
from grainscope.case.ledger import Ledger, row_hash
from grainscope.case.records import kind_words
from grainscope.case.schema import ATTACHED, FILE_COLUMNS, FIRST_HASH, RECORD_TABLES
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched

Record = dict[str, Any]

_LAYOUT = "SELECT type, name, sql FROM sqlite_master ORDER BY name"


@dataclass(frozen=True)
class Verification:
    problems: tuple[str, ...]
    """One sentence for each thing that is not as it was recorded."""
    files: int = 0
    log_entries: int = 0
    log_hash: str = ""

    @property
    def summary(self) -> str:
        if self.problems:
            return f"Verification failed: {counted(len(self.problems), 'problem')}."
        return (
            f"Unchanged: {counted(self.files, 'stored file')}, and {self.log_entries:,} log entries with their "
            f"records. The log ends in {self.log_hash}."
        )


def verify(case: Case, progress: Progress = unwatched, log_hash: str = "", files: bool = True) -> Verification:
    """Check the case as it is on the disk now: the log, every record and, with `files`, every stored file.

    `log_hash`, taken from a report, must be in the chain: that shows that nothing before it has been rewritten.
    """
    try:
        with case.ledger.lock:
            ledger = Ledger(case.folder, "Verification only reads.")
        if changed := _other_layout(ledger):
            return Verification(changed)
        log = [dict(row) for row in ledger.query("SELECT * FROM log ORDER BY id")]
        records = _records(ledger)
        head = ledger.head()
        problems = [*_check_chain(log, head), *_check_records(log, records)]
        faults = [row[0] for row in ledger.query("PRAGMA integrity_check(3)")]
        problems += [f"The database is damaged: {fault}." for fault in faults if fault != "ok"]
    except Altered as error:
        return Verification((str(error),))
    if log_hash and log_hash.strip().lower() not in {entry["hash"] for entry in log}:
        problems.append(f"No log entry has the hash {log_hash}: the log has been rewritten, or is another case's.")
    stored = _stored_files(records)
    for index, (name, uses) in enumerate(sorted(stored.items(), key=str) if files else ()):
        progress(index / len(stored))
        try:
            ledger.store.check(name, uses[0])
        except Altered as error:
            problems += [use + str(error).removeprefix(uses[0]) for use in uses]
    return Verification(tuple(problems), len(stored), *head)


def require_unchanged(case: Case, progress: Progress = unwatched, files: bool = True) -> None:
    """Stop an export from a case that does not verify."""
    if problems := verify(case, progress, files=files).problems:
        more = f" Verify the case to see {counted(len(problems) - 1, 'more problem')}." if problems[1:] else ""
        raise Altered(f"Nothing was exported, because the case does not verify. {problems[0]}{more}")


def stored_files(ledger: Ledger) -> dict[str, list[str]]:
    """Each file that belongs to the case, with what it is called for each record that names it."""
    return _stored_files(_records(ledger))


def _records(ledger: Ledger) -> dict[tuple[str, int], Record]:
    return {(table, row["id"]): dict(row) for table in RECORD_TABLES for row in ledger.query(f"SELECT * FROM {table}")}


def _stored_files(records: dict[tuple[str, int], Record]) -> dict[str, list[str]]:
    stored: dict[str, list[str]] = {}
    for (table, column), what in FILE_COLUMNS.items():
        for (own_table, number), record in records.items():
            if own_table == table and record[column] is not None:
                if table in ("exhibits", "descriptions"):
                    owner = _title(record.get("exhibit", number), records)
                else:
                    owner = _name(table, record, records)
                stored.setdefault(record[column], []).append(f"{what} of {owner}")
    for (table, _), record in records.items():
        if table == "revisions":
            for name, file in _attachments(record).items():
                stored.setdefault(str(file), []).append(f"The file {name} of {_name(table, record, records)}")
    return stored


def _attachments(revision: Record) -> dict[str, Any]:
    try:
        return dict(json.loads(revision["body"]).get(ATTACHED, {})) if ATTACHED in revision["body"] else {}
    except (ValueError, TypeError, AttributeError):  # A damaged record, which its hash gives away.
        return {}


def _other_layout(ledger: Ledger) -> tuple[str, ...]:
    with closing(empty_database(ledger.database.format)) as fresh:
        expected = {name: (kind, sql) for kind, name, sql in fresh.execute(_LAYOUT)}
    found = {name: (kind, sql) for kind, name, sql in ledger.query(_LAYOUT)}
    return tuple(
        f"The database's {(expected.get(name) or found[name])[0]} {name} has been changed, added or removed."
        for name in sorted(expected.keys() | found.keys(), key=str)
        if expected.get(name) != found.get(name)
    )


def _check_chain(log: list[Record], head: tuple[int, str]) -> Iterator[str]:
    number = 0
    previous: str | None = FIRST_HASH  # None after an entry that was changed.
    for entry in log:
        if entry["id"] != number + 1:
            yield _missing(number + 1, entry["id"] - 1)
        if not _intact(entry):
            yield f"Log entry {entry['id']} has been changed."
        elif entry["id"] == number + 1 and previous is not None and entry["previous"] != previous:
            yield f"Log entry {number} has been rewritten: entry {entry['id']} no longer follows from it."
        number, previous = entry["id"], entry["hash"] if _intact(entry) else None
    if number < head[0]:
        yield _missing(number + 1, head[0])
    elif number > head[0] or previous not in (head[1], None):
        yield f"The log no longer ends where it was recorded to end: log entry {number} is rewritten or added."


def _check_records(log: list[Record], records: dict[tuple[str, int], Record]) -> Iterator[str]:
    for entry in filter(_intact, log):
        place = entry["record_table"], entry["record_id"]
        if place not in records:
            yield f"The record behind log entry {entry['id']} ({entry['summary']}) has been removed."
        elif row_hash(records[place]) != entry["record_hash"]:
            name = _name(place[0], records[place], records)
            yield f"The record of {name} has been changed since log entry {entry['id']} ({_row(*place)})."
    logged = {(entry["record_table"], entry["record_id"]) for entry in log}
    for place, record in records.items():
        if place not in logged:
            yield f"The record of {_name(place[0], record, records)} has no log entry ({_row(*place)})."


def _intact(entry: Record) -> bool:
    return row_hash({column: value for column, value in entry.items() if column != "hash"}) == entry["hash"]


def _missing(first: int, last: int) -> str:
    return f"Log entry {first} is missing." if first >= last else f"Log entries {first} to {last} are missing."


def _row(table: str, number: int) -> str:
    return f"table {table}, row {number}"


def _title(exhibit: int, records: dict[tuple[str, int], Record]) -> str:
    found = records.get(("exhibits", exhibit))
    return f"{found['label']} ({found['name']})" if found else "an unknown exhibit"


def _name(table: str, record: Record, records: dict[tuple[str, int], Record]) -> str:
    if table == "exhibits":
        return f"the intake of {_title(record['id'], records)}"
    exhibit = _title(record["exhibit"], records)
    if table == "revisions":
        kind = kind_words(record["kind"])
        return kind if record["exhibit"] is None else f"{kind} on {exhibit}"
    if table == "runs":
        return f"run {record['number']} of {exhibit}"
    return f"the {'description' if table == 'descriptions' else 'start of a run'} of {exhibit}"
