"""Integrity: is everything in a case exactly as it was recorded? It only reads."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.storage.database import empty_database
from grainscope.case.storage.files import FOLDERS
from grainscope.case.storage.kinds import kind_named
from grainscope.case.storage.ledger import Ledger, readable_time, row_hash
from grainscope.case.storage.log import Log
from grainscope.case.storage.schema import FIRST_HASH, RECORD_TABLES
from grainscope.case.storage.uses import Place, Use, stored_files
from grainscope.case.storage.zipped import ZippedStore
from grainscope.photo.folders import is_litter
from grainscope.runtime.outputs import BAG_PAYLOAD
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched

_LAYOUT = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
_THUMBNAIL_CACHES = {"thumbs.db", "ehthumbs.db", ".directory"}


@dataclass(frozen=True)
class Verification:
    problems: tuple[str, ...]
    """One sentence for each thing that is not as it was recorded."""
    files: int = 0
    log_entries: int = 0
    log_hash: str = ""
    unexplained: tuple[str, ...] = ()
    """Files in the case's own folders that no entry names."""
    clock: tuple[str, ...] = ()
    """A sentence for each time that the clock ran backwards."""
    vouched: tuple[int, str] | None = None
    """The number and time of the entry that has the hash which was supplied."""

    @property
    def remarks(self) -> tuple[str, ...]:
        """What is no proof of a change, but should be looked into."""
        return *(f"No log entry explains the stored file {name}." for name in self.unexplained), *self.clock

    @property
    def summary(self) -> str:
        if self.problems:
            return f"Verification failed: {counted(len(self.problems), 'problem')}."
        partly = self.vouched is not None and self.vouched[0] < self.log_entries
        sentences = [
            f"{'As the log records them' if self.unexplained or partly else 'Unchanged'}: "
            f"{counted(self.files, 'stored file')}, and {self.log_entries:,} log entries with their records. "
            f"The log ends in {self.log_hash}."
        ]
        if self.unexplained:
            sentences.append(
                f"But no entry explains {counted(len(self.unexplained), 'other stored file')}: another program has "
                "written meanwhile, or entries have been removed from the end of the log."
            )
        if self.vouched:
            number, time = self.vouched
            doubt = "that the later ones are as they were written, or that none was" if partly else "that none was"
            sentences.append(
                f"The hash that you gave vouches for entries 1 to {number:,} (until {readable_time(time)}) and no "
                f"further. It does not show {doubt} removed from the end."
            )
        return " ".join(sentences)


def verify(case: Case, progress: Progress = unwatched, log_hash: str = "", files: bool = True) -> Verification:
    """Check the case as it is on the disk now: the log, every record and, with `files`, every stored file.

    `log_hash`, taken from a report, must be in the chain: that shows that nothing before it has been rewritten.
    """
    try:
        ledger = case.ledger.reread()
        if changed := _other_layout(ledger):
            return Verification(changed)
        head = ledger.head()
        problems = list(_check_log(ledger, head))
        faults = [row[0] for row in ledger.query("PRAGMA integrity_check(3)")]
        problems += [f"The database is damaged: {fault}." for fault in faults if fault != "ok"]
        vouched = None
        if log_hash:
            rows = ledger.query("SELECT id, time FROM log WHERE hash = ?", [log_hash.strip().lower()])
            vouched = (rows[0]["id"], rows[0]["time"]) if rows else None
        if log_hash and not vouched:
            problems.append(f"No log entry has the hash {log_hash}: the log has been rewritten, or is another case's.")
        stored = stored_files(ledger.database)
        problems += _check_files(ledger, stored, progress) if files else ()
        # Against the case as it is by now, in which work may have gone on.
        unexplained = unexplained_files(ledger, stored) if files else []
        if unexplained and case.log.head() != head:
            unexplained = sorted(set(unexplained) - stored_files(case.ledger.database).keys())
        clock = () if problems else tuple(Log(ledger).clock_faults().values())
    except Altered as error:
        return Verification((str(error),))
    return Verification(tuple(problems), len(stored), *head, tuple(unexplained), clock, vouched)


def require_unchanged(case: Case, progress: Progress = unwatched, files: bool = True) -> Verification:
    """Stop an export from a case that does not verify."""
    verification = verify(case, progress, files=files)
    if problems := verification.problems:
        more = f" Verify the case to see {counted(len(problems) - 1, 'more problem')}." if problems[1:] else ""
        raise Altered(f"Nothing was exported, because the case does not verify. {problems[0]}{more}")
    return verification


def use_words(ledger: Ledger, use: Use) -> str:
    """Such as `The original of E2 (two.png)`."""
    what, place = use
    if place[0] not in ("exhibits", "descriptions"):
        return f"{what} of {_name(ledger, place)}"
    return f"{what} of {_title(ledger, _record(ledger, place).get('exhibit', place[1]))}"


def unexplained_files(ledger: Ledger, stored: dict[str, list[Use]]) -> list[str]:
    if isinstance(store := ledger.store, ZippedStore):
        inside = (name.removeprefix(f"{BAG_PAYLOAD}/") for name in store.bag.members if name.startswith(BAG_PAYLOAD))
        present = {name for name in inside if name.partition("/")[0] in FOLDERS}
    else:
        present = {f"{kind}/{path.name}" for kind in FOLDERS for path in store.listed(kind)} - store.announced()
    return sorted(name for name in present - stored.keys() if not is_left_by_the_system(name))


def is_left_by_the_system(name: str) -> bool:
    """Whether merely looking at a folder can have put this file there."""
    name = name.rpartition("/")[2]
    return is_litter(name, b"") or name.lower() in _THUMBNAIL_CACHES


def _check_files(ledger: Ledger, stored: dict[str, list[Use]], progress: Progress) -> Iterator[str]:
    for index, (name, uses) in enumerate(sorted(stored.items())):
        progress(index / len(stored))
        try:
            ledger.store.check(name, "It")
        except Altered as error:
            rest = str(error).removeprefix("It") if str(error).startswith("It ") else f": {error}"
            yield from (use_words(ledger, use) + rest for use in uses)


def _other_layout(ledger: Ledger) -> tuple[str, ...]:
    with closing(empty_database(ledger.database.format)) as fresh:
        expected = {name: (kind, sql) for kind, name, sql in fresh.execute(_LAYOUT)}
    found = {name: (kind, sql) for kind, name, sql in ledger.query(_LAYOUT)}
    return tuple(
        f"The database's {(expected.get(name) or found[name])[0]} {name} has been changed, added or removed."
        for name in sorted(expected.keys() | found.keys(), key=str)
        if expected.get(name) != found.get(name)
    )


def _check_log(ledger: Ledger, head: tuple[int, str]) -> Iterator[str]:
    """The chain, and each record against its entry."""
    hashes: dict[Place, str] = {
        (table, row["id"]): row_hash(dict(row))
        for table in RECORD_TABLES
        for row in ledger.database.stream(f"SELECT * FROM {table}")
    }
    unlogged = dict.fromkeys(hashes)
    number = 0
    previous: str | None = FIRST_HASH  # None after an entry that was changed.
    for entry in map(dict, ledger.database.stream("SELECT * FROM log ORDER BY id")):
        claimed, place = entry.pop("hash"), (entry["record_table"], entry["record_id"])
        intact = row_hash(entry) == claimed
        unlogged.pop(place, None)
        if entry["id"] != number + 1:
            yield _missing(number + 1, entry["id"] - 1)
        if not intact:
            yield f"Log entry {entry['id']} has been changed."
        elif entry["id"] == number + 1 and previous is not None and entry["previous"] != previous:
            yield f"Log entry {number} has been rewritten: entry {entry['id']} no longer follows from it."
        if intact and place not in hashes:
            yield f"The record behind log entry {entry['id']} ({entry['summary']}) has been removed."
        elif intact and hashes[place] != entry["record_hash"]:
            name = _name(ledger, place)
            yield f"The record of {name} has been changed since log entry {entry['id']} ({_row(place)})."
        number, previous = entry["id"], claimed if intact else None
    if number < head[0]:
        yield _missing(number + 1, head[0])
    elif number > head[0] or previous not in (head[1], None):
        yield f"The log no longer ends where it was recorded to end: log entry {number} is rewritten or added."
    for place in unlogged:
        yield f"The record of {_name(ledger, place)} has no log entry ({_row(place)})."


def _missing(first: int, last: int) -> str:
    return f"Log entry {first} is missing." if first >= last else f"Log entries {first} to {last} are missing."


def _row(place: Place) -> str:
    return f"table {place[0]}, row {place[1]}"


def _record(ledger: Ledger, place: Place) -> dict[str, Any]:
    """Empty if there is none."""
    return next(map(dict, ledger.query(f"SELECT * FROM {place[0]} WHERE id = ?", [place[1]])), {})


def _title(ledger: Ledger, exhibit: Any) -> str:
    found = _record(ledger, ("exhibits", exhibit))
    return f"{found['label']} ({found['name']})" if found else "an unknown exhibit"


def _name(ledger: Ledger, place: Place) -> str:
    table, record = place[0], _record(ledger, place)
    if table == "exhibits":
        return f"the intake of {_title(ledger, place[1])}"
    exhibit = _title(ledger, record.get("exhibit"))
    if table == "revisions":
        kind = kind_named(record.get("kind", "record")).words
        return kind if record.get("exhibit") is None else f"{kind} on {exhibit}"
    if table == "runs":
        return f"run {record.get('number')} of {exhibit}"
    return f"the {'description' if table == 'descriptions' else 'start of a run'} of {exhibit}"
