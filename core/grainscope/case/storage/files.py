"""The files of a case. Each is named after its SHA-256, written once, and read-only from then on."""

import hashlib
import os
import re
import shutil
import stat
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from grainscope.case.errors import Altered, writing_to
from grainscope.intake.content import Content
from grainscope.runtime.disk import flush_folder, rename
from grainscope.runtime.outputs import DATABASE, LOCK
from grainscope.runtime.paths import reachable, real_path
from grainscope.runtime.pools import started_pool

FOLDERS = ("originals", "thumbnails", "results", "camera", "reports")
INCOMING = ".incoming"
"""Holds files while they are written. Whatever a crash leaves there was never acknowledged."""
_ANNOUNCEMENT = ".announced"
"""The suffix of a list in `INCOMING`, of files that are being stored and that no log entry names yet."""
CHUNK = 1 << 20
# A case may come from the other side, so a name from its database is never trusted to stay inside the folder.
_NAME = re.compile(rf"(?:{'|'.join(FOLDERS)})/([0-9a-f]{{64}})(?:\.[a-z0-9]{{1,8}})?")
_OWN_NAME = re.compile(r"[0-9a-f]{32}|[0-9a-f]{64}(?:\.[a-z0-9]{1,8})?")
NAME_ROOM = 74
"""Characters of the longest such name, with its separator."""
WRITERS = 8
"""They only wait for the disk, which confirms many files at once about as quickly as one."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()
        """Held while a file is written, so that the case is not moved from under it."""
        self._pending: dict[str, set[str]] = {}
        """For each announcement by this program, those of its files that still wait for their entry."""
        self._pending_lock = threading.Lock()

    def put(self, kind: str, suffix: str, chunks: Iterable[bytes]) -> str:
        """Keep these bytes, safely on the disk, and return the name by which the database knows them."""
        with writing_to(self.folder):
            return self.put_all(kind, [(suffix, Content.gather(chunks, self.scratch))])[0]

    def put_all(self, kind: str, files: Sequence[tuple[str, Content]]) -> list[str]:
        """The same for many suffixes and contents, at far less cost for each. It removes their scratch files."""
        names = [_name(kind, content.sha256, suffix) for suffix, content in files]
        pool = _writers()
        try:
            with self.lock, writing_to(self.folder):
                folder, incoming = self._subfolder(kind), self._subfolder(INCOMING)
                contents = list(dict(zip(names, (content for _, content in files), strict=True)).items())
                shares = [contents[start::WRITERS] for start in range(min(WRITERS, len(contents)))]
                with self._announcing(names, incoming):
                    writes = [pool.submit(self._keep, share, folder, incoming) for share in shares[1:]]
                    try:
                        self._keep(contents[::WRITERS], folder, incoming)
                    finally:
                        wait(writes)
                    for write in writes:
                        write.result()
                    flush_folder(folder)
        finally:
            for _, content in files:
                content.discard()
        return names

    def scratch(self) -> BinaryIO:
        return (self._subfolder(INCOMING) / uuid.uuid4().hex).open("x+b")

    def listed(self, kind: str) -> list[Path]:
        return list(reachable(self.folder / kind, NAME_ROOM).glob("*"))

    def holds(self, path: Path) -> bool:
        """Whether a file is one that the case made, and not one that someone put into its folder."""
        if not (path.name.startswith((DATABASE, LOCK)) or _OWN_NAME.fullmatch(path.name)):
            return False
        folder = real_path(path.parent)
        own = folder.parent if folder.name in (*FOLDERS, INCOMING) else folder
        return own == real_path(self.folder) and (own != folder or not _OWN_NAME.fullmatch(path.name))

    def path(self, name: str) -> Path:
        hash_of(name)
        return reachable(self.folder / name)

    def read(self, name: str, what: str) -> bytes:
        """The file's bytes, if they still have their hash. `what` names the file in the error."""
        with self.opened(name, what) as file:
            data = file.read()
        _compare(name, what, hashlib.sha256(data).hexdigest())
        return data

    def check(self, name: str, what: str) -> str:
        """Like `read`, in constant memory. Returns the hash that was measured."""
        with self.opened(name, what) as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        _compare(name, what, found)
        return found

    def pending_in(self, values: Iterable[object]) -> set[str]:
        """The stored files that a new row names, if any file waits for its entry."""
        texts = (each for each in values if isinstance(each, str)) if self._pending else ()
        return {match[0] for text in texts for match in _NAME.finditer(text)}

    def settle(self, names: set[str]) -> None:
        """Note that entries which name these files are on the disk."""
        with self._pending_lock:
            for announcement, waiting in list(self._pending.items()):
                waiting -= names
                if not waiting:
                    self._withdraw(announcement)

    def abandon(self, names: set[str]) -> None:
        """Remove files whose entries could not be written, unless other work has stored them too."""
        with self.lock, self._pending_lock:
            for name in names:
                holders = [waiting for waiting in self._pending.values() if name in waiting]
                if holders:
                    holders[0].remove(name)
                if len(holders) == 1:
                    self._remove(name)
        self.settle(set())

    def announced(self) -> set[str]:
        """The files that this program or another was storing, and that may have no entry yet."""
        names: set[str] = set()
        for path in self.listed(INCOMING):
            with suppress(OSError):
                names.update(path.read_text("ascii", "replace").split() if path.suffix == _ANNOUNCEMENT else ())
        return set(filter(_NAME.fullmatch, names))

    def sweep(self, unlogged: Iterable[str]) -> None:
        """Remove these files, and all that was on its way in. No other work may be going on."""
        for name in unlogged:
            self._remove(name)
        shutil.rmtree(reachable(self.folder / INCOMING, NAME_ROOM), ignore_errors=True)

    @contextmanager
    def _announcing(self, names: Sequence[str], incoming: Path) -> Iterator[None]:
        """List the new files before they are stored, so that what a kill or a full disk leaves is known for that."""
        announcement = uuid.uuid4().hex + _ANNOUNCEMENT
        with self._pending_lock:
            waiting = set[str]().union(*self._pending.values())
            new = {name for name in names if name in waiting or not os.access(self.path(name), os.F_OK)}
            if new:
                self._pending[announcement] = set(new)
        try:
            if new:
                _write(str(incoming / announcement), "\n".join(new).encode(), os.O_EXCL)
            yield
        except BaseException:
            with self._pending_lock:
                for name in self._pending.get(announcement, set()) - waiting:
                    self._remove(name)
                self._withdraw(announcement)
            raise

    def _withdraw(self, announcement: str) -> None:
        self._pending.pop(announcement, None)
        with suppress(OSError):
            reachable(self.folder / INCOMING / announcement).unlink()

    def _remove(self, name: str) -> None:
        with suppress(OSError):
            if not (path := self.path(name)).parent.is_symlink() and not path.is_symlink():
                path.chmod(stat.S_IRUSR | stat.S_IWUSR)  # Windows deletes no read-only file.
                path.unlink()

    def _keep(self, files: Sequence[tuple[str, Content]], folder: Path, incoming: Path) -> None:
        """With bare system calls: for the small files of a phone, `Path` and buffered files would double the cost."""
        for name, content in files:
            target, temporary = (f"{place}{os.sep}{name.partition('/')[2]}" for place in (folder, incoming))
            if os.access(target, os.F_OK):
                self.check(name, "A file that the case already holds")
                continue
            try:
                if content.file:  # A copy only if the case was saved to another disk meanwhile.
                    content.file.close()
                    shutil.move(content.file.name, temporary)
                _write(temporary, content.data, 0 if content.file else os.O_EXCL)
                rename(temporary, target)
            except BaseException:
                Path(temporary).unlink(missing_ok=True)
                raise
            os.chmod(target, stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH)  # noqa: PTH101

    @contextmanager
    def opened(self, name: str, what: str) -> Iterator[BufferedReader]:
        path = self.path(name)
        if not path.is_file():
            raise Altered(f"{what} is missing ({name}).")
        try:
            with path.open("rb") as file:
                yield file
        except OSError as error:
            raise Altered(f"{what} cannot be read ({name}: {error.strerror}).") from error

    def _subfolder(self, name: str) -> Path:
        path = reachable(self.folder / name, NAME_ROOM)
        if path.is_symlink():
            raise Altered(f"The case's folder {name} has been replaced by a link.")
        if not path.is_dir():
            path.mkdir(exist_ok=True)
            flush_folder(self.folder)
        return path


@cache
def _writers() -> ThreadPoolExecutor:
    return started_pool(WRITERS - 1, "store")


def _name(kind: str, sha256: str, suffix: str) -> str:
    name = f"{kind}/{sha256}"
    return name + suffix if _NAME.fullmatch(name + suffix) else name


def hash_of(name: str) -> str:
    """The SHA-256 that a stored file's name promises."""
    match = _NAME.fullmatch(str(name))
    if match is None:
        raise Altered(f"The case's database names a file that cannot be one of its own: {name}")
    return match[1]


def _write(path: str, data: bytes, flags: int) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0) | flags, 0o666)
    try:
        left = memoryview(data)
        while left:
            left = left[os.write(descriptor, left) :]
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _compare(name: str, what: str, found: str) -> None:
    if found != hash_of(name):
        raise Altered(f"{what} has changed since it was stored: {name} now has the SHA-256 {found}.")
