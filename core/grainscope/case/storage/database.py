"""A case's SQLite file, with a copy in memory. Reading uses the copy, so that it never waits for the disk."""

import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grainscope.case.errors import Altered, CaseError, writing_to
from grainscope.case.storage.files import INCOMING
from grainscope.case.storage.schema import APPLICATION_ID, FORMAT, migration
from grainscope.runtime.disk import flush, flush_folder, rename
from grainscope.runtime.outputs import DATABASE
from grainscope.runtime.paths import reachable, real_path

Row = sqlite3.Row
Statement = tuple[str, Sequence[Any]]
# SQLite's file header is 100 bytes, and holds these two numbers at fixed places.
_HEADER, _USER_VERSION, _APPLICATION_ID = 100, slice(60, 64), slice(68, 72)
_LONGEST_PATH = 240 if os.name == "nt" else 490
"""In bytes. SQLite cannot open a file whose journal's name would pass 260 on Windows, or 512 elsewhere."""
_JOURNAL = f"{DATABASE}-journal"
# No write-ahead log: people copy case folders, and a copy without that file would lack rows.
_DURABLE = "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON"


class Database:
    """Any thread may read. One at a time may `stage` statements, and must then `commit` or `roll_back`."""

    def __init__(self, folder: Path, data: bytes | None = None) -> None:
        """Given `data`, that is the database, and nothing can be written."""
        self.folder = folder
        self.on_disk = data is None
        self._reading = threading.Lock()
        self._memory = _connect(":memory:")
        self._staged: list[Statement] = []
        try:
            self._load(data)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise Altered(f"The database of the case {folder} cannot be read ({error}).") from error

    @property
    def format(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Row]:
        with self._reading, self._sound():
            return self._memory.execute(sql, parameters).fetchall()

    def stream(self, sql: str) -> Iterator[Row]:
        """Like `query`, in little memory. Nothing may be written meanwhile."""
        with self._reading, self._sound():
            cursor = self._memory.execute(sql)
        while True:
            with self._reading, self._sound():
                rows = cursor.fetchmany(1000)
            if not rows:
                return
            yield from rows

    def snapshot(self) -> bytes:
        """The database as a file would hold it."""
        with self._reading:
            return self._memory.serialize()

    def stage(self, statements: Sequence[Statement]) -> None:
        """Apply all of the statements or none to the copy in memory, so that queries see them."""
        with self._reading, writing_to(self.folder):
            if not self._memory.in_transaction:
                self._memory.execute("BEGIN")
            self._memory.execute("SAVEPOINT staging")
            try:
                for sql, parameters in statements:
                    self._memory.execute(sql, parameters)
            except BaseException:
                self._memory.execute("ROLLBACK TO staging")
                raise
            finally:
                self._memory.execute("RELEASE staging")
            self._staged += statements

    def commit(self) -> None:
        """Write all that is staged, or none of it. When it returns, that is on the disk."""
        if self._staged:
            with writing_to(self.folder):
                if _within_reach(self.folder):
                    with closing(_connect_to(self.folder)) as disk:
                        disk.executescript(_DURABLE)
                        _execute(disk, self._staged)
                elif (self.folder / _JOURNAL).exists():
                    raise CaseError(
                        f"The case {self.folder} was copied during a write, which cannot be undone under so long a "
                        "path. Open it once in a folder with a shorter path."
                    )
                else:
                    _write_whole(self.folder, self.snapshot())
        with self._reading:
            self._memory.commit()
            self._staged = []

    def roll_back(self) -> None:
        with self._reading:
            self._memory.rollback()
            self._staged = []

    @contextmanager
    def _sound(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise Altered(f"The database of the case {self.folder} is damaged ({error}).") from error

    def _load(self, data: bytes | None) -> None:
        if data is not None:
            _check_header(self.folder, data[:_HEADER])
            self._load_whole(data)
        elif _within_reach(self.folder):
            try:
                self._load_from(self.folder)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY or not (self.folder / _JOURNAL).exists():
                    raise
                self._load_undone()
        elif (self.folder / _JOURNAL).exists():
            self._load_undone()
        else:
            self._load_whole((self.folder / DATABASE).read_bytes())

    def _load_from(self, folder: Path) -> None:
        # Opened for writing where that is allowed: only so can SQLite undo a commit that a crash cut short.
        with closing(_connect_to(folder)) as disk:
            disk.execute("SELECT count(*) FROM sqlite_master").fetchone()
            disk.backup(self._memory)

    def _load_undone(self) -> None:
        """Undo a commit that was cut short, in a copy, where SQLite cannot do it in the case's own folder."""
        with tempfile.TemporaryDirectory(prefix="grainscope-") as scratch:
            with writing_to(Path(scratch)):
                for name in (_JOURNAL, DATABASE):
                    shutil.copyfile(reachable(self.folder / name), Path(scratch, name))
            self._load_from(Path(scratch))

    def _load_whole(self, data: bytes) -> None:
        with closing(_connect(":memory:")) as loaded:
            loaded.deserialize(data)
            loaded.backup(self._memory)


def empty_database(version: int = FORMAT) -> sqlite3.Connection:
    """In memory, with the layout of that format."""
    database = _connect(":memory:")
    _execute(database, [(sql, ()) for sql in migration(0, version)])
    return database


def create_database(folder: Path) -> None:
    with writing_to(folder), closing(empty_database()) as database:
        _write_whole(folder, database.serialize())


def check_format(folder: Path) -> None:
    """Refuse what is not a case, or is a newer one, without letting SQLite touch it."""
    path = folder / DATABASE
    if not folder.exists():
        raise CaseError(f"{folder} is not a Grainscope case: it does not exist.")
    if not path.is_file():
        raise CaseError(f"{folder} is not a Grainscope case: it has no {DATABASE}.")
    if path.is_symlink():
        raise Altered(f"{path} has been replaced by a link.")
    with path.open("rb") as file:
        _check_header(folder, file.read(_HEADER))


def _check_header(folder: Path, header: bytes) -> None:
    found = int.from_bytes(header[_USER_VERSION])
    if int.from_bytes(header[_APPLICATION_ID]) != APPLICATION_ID or not found:
        raise Altered(f"{folder / DATABASE} is damaged, or is not the database of a Grainscope case.")
    if found > FORMAT:
        raise CaseError(
            f"The case {folder} has format {found}, and this Grainscope reads formats up to {FORMAT}. "
            "Open it with a newer version. It has not been changed."
        )


def is_writable(folder: Path) -> bool:
    """Whether a case may be changed. The mode counts too, since an administrator's account may write to anything."""
    return all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in (folder, folder / DATABASE))


def address(path: str, writable: bool = True) -> str:
    """SQLite's URI for a file that must exist. Separators are quoted, or a network path's server would be a host."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode={'rw' if writable else 'ro'}"


def _within_reach(folder: Path) -> bool:
    """Whether SQLite can open the file itself. If not, it is read and replaced whole."""
    return len(os.fsencode(real_path(folder / DATABASE))) <= _LONGEST_PATH


def _write_whole(folder: Path, data: bytes) -> None:
    unfinished = folder / INCOMING / DATABASE
    unfinished.parent.mkdir(exist_ok=True)
    with unfinished.open("wb") as file:
        file.write(data)
        file.flush()
        flush(file.fileno())
    rename(unfinished, folder / DATABASE)
    flush_folder(folder)


def _connect_to(folder: Path) -> sqlite3.Connection:
    return _connect(address(str(folder / DATABASE), is_writable(folder)))


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, check_same_thread=False, isolation_level=None)
    connection.row_factory = sqlite3.Row
    # A damaged row must still be readable, so that verification can name it.
    connection.text_factory = lambda text: text.decode("utf-8", "replace")
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _execute(connection: sqlite3.Connection, statements: Sequence[Statement]) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for sql, parameters in statements:
            connection.execute(sql, parameters)
