"""A case's SQLite file, with a copy in memory. Reading uses the copy, so that it never waits for the disk."""

import sqlite3
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from grainscope.case.errors import Altered, CaseError, writing_to
from grainscope.case.schema import APPLICATION_ID, DATABASE, FORMAT, SCHEMA
from grainscope.case.store import INCOMING, flush_folder

Row = sqlite3.Row
Statement = tuple[str, Sequence[Any]]
# SQLite's file header is 100 bytes, and holds these two numbers at fixed places.
_HEADER, _USER_VERSION, _APPLICATION_ID = 100, slice(60, 64), slice(68, 72)


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reading = threading.Lock()
        self._memory = _connect(":memory:")
        try:
            # Opened for writing where that is allowed: only so can SQLite undo a commit that a crash cut short.
            with closing(_connect_to(folder)) as disk:
                disk.execute("SELECT count(*) FROM sqlite_master").fetchone()
                disk.backup(self._memory)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise Altered(f"The database of the case {folder} cannot be read ({error}).") from error

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Row]:
        with self._reading:
            try:
                return self._memory.execute(sql, parameters).fetchall()
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                raise Altered(f"The database of the case {self.folder} is damaged ({error}).") from error

    def snapshot(self) -> bytes:
        """The database as a file would hold it."""
        with self._reading:
            return self._memory.serialize()

    def commit(self, statements: Sequence[Statement]) -> None:
        """All of the statements or none. When it returns, they are on the disk. One thread at a time may call it."""
        with writing_to(self.folder), closing(_connect_to(self.folder)) as disk:
            # No write-ahead log: people copy case folders, and a copy without that file would lack rows.
            disk.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
            _execute(disk, statements)
        with self._reading:
            _execute(self._memory, statements)


def create_database(folder: Path) -> None:
    with writing_to(folder):
        unfinished = folder / INCOMING / DATABASE
        unfinished.parent.mkdir()
        with closing(sqlite3.connect(unfinished)) as database:
            database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        unfinished.replace(folder / DATABASE)
        flush_folder(folder)


def check_format(folder: Path) -> None:
    """Refuse what is not a case, or is a newer one, without letting SQLite touch it."""
    path = folder / DATABASE
    if not path.is_file():
        raise CaseError(f"{folder} is not a Grainscope case: it has no {DATABASE}.")
    if path.is_symlink():
        raise Altered(f"{path} has been replaced by a link.")
    with path.open("rb") as file:
        header = file.read(_HEADER)
    if int.from_bytes(header[_APPLICATION_ID]) != APPLICATION_ID:
        raise Altered(f"{path} is damaged, or is not the database of a Grainscope case.")
    if (found := int.from_bytes(header[_USER_VERSION])) != FORMAT:
        raise CaseError(
            f"The case {folder} has format {found}, and this Grainscope reads format {FORMAT}. "
            "Open it with a newer version. It has not been changed."
        )


def _connect_to(folder: Path) -> sqlite3.Connection:
    return _connect(f"{(folder / DATABASE).as_uri()}?mode=rw")


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(address, uri=True, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    # A damaged row must still be readable, so that verification can name it.
    connection.text_factory = lambda text: text.decode("utf-8", "replace")
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _execute(connection: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    with connection:
        for sql, parameters in statements:
            connection.execute(sql, parameters)
