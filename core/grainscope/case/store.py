"""The files of a case. Each is named after its SHA-256, written once, and read-only from then on."""

import hashlib
import os
import re
import shutil
import stat
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from grainscope.case.errors import Altered, writing_to

FOLDERS = ("originals", "thumbnails", "results", "camera", "reports")
INCOMING = ".incoming"
"""Holds files while they are written. Whatever a crash leaves there was never acknowledged."""
CHUNK = 1 << 20
# A case may come from the other side, so a name from its database is never trusted to stay inside the folder.
_NAME = re.compile(rf"(?:{'|'.join(FOLDERS)})/([0-9a-f]{{64}})(?:\.[a-z0-9]{{1,8}})?")


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()
        """Held while a file is written, so that the case is not moved from under it."""

    def put(self, kind: str, suffix: str, chunks: Iterable[bytes]) -> str:
        """Keep these bytes, safely on the disk, and return the name by which the database knows them."""
        with self.lock, writing_to(self.folder):
            temporary = self._subfolder(INCOMING) / uuid.uuid4().hex
            try:
                digest = hashlib.sha256()
                with temporary.open("xb") as file:
                    for chunk in chunks:
                        digest.update(chunk)
                        file.write(chunk)
                    _flush(file)
                name = f"{kind}/{digest.hexdigest()}"
                name += suffix if _NAME.fullmatch(name + suffix) else ""
                target = self._subfolder(kind) / Path(name).name
                if target.exists():
                    self.check(name, "A file that the case already holds")
                else:
                    temporary.replace(target)
                    target.chmod(stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH)
                    flush_folder(target.parent)
                return name
            finally:
                temporary.unlink(missing_ok=True)

    def path(self, name: str) -> Path:
        hash_of(name)
        return self.folder / name

    def read(self, name: str, what: str) -> bytes:
        """The file's bytes, if they still have their hash. `what` names the file in the error."""
        with self._opened(name, what) as file:
            data = file.read()
        _compare(name, what, hashlib.sha256(data).hexdigest())
        return data

    def check(self, name: str, what: str) -> str:
        """Like `read`, in constant memory. Returns the hash that was measured."""
        with self._opened(name, what) as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        _compare(name, what, found)
        return found

    def sweep(self) -> None:
        shutil.rmtree(self.folder / INCOMING, ignore_errors=True)

    @contextmanager
    def _opened(self, name: str, what: str) -> Iterator[BufferedReader]:
        path = self.path(name)
        if not path.is_file():
            raise Altered(f"{what} is missing ({name}).")
        try:
            with path.open("rb") as file:
                yield file
        except OSError as error:
            raise Altered(f"{what} cannot be read ({name}: {error.strerror}).") from error

    def _subfolder(self, name: str) -> Path:
        path = self.folder / name
        if path.is_symlink():
            raise Altered(f"The case's folder {name} has been replaced by a link.")
        if not path.is_dir():
            path.mkdir()
            flush_folder(self.folder)
        return path


def hash_of(name: str) -> str:
    """The SHA-256 that a stored file's name promises."""
    match = _NAME.fullmatch(str(name))
    if match is None:
        raise Altered(f"The case's database names a file that cannot be one of its own: {name}")
    return match[1]


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears under its name only once it is complete."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing_to(path):
        try:
            with temporary.open("xb") as file:
                yield file
                _flush(file)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def flush_folder(folder: Path) -> None:
    """Make a new name in a folder survive a power cut. Windows cannot open a folder, and journals names itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _flush(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _compare(name: str, what: str, found: str) -> None:
    if found != hash_of(name):
        raise Altered(f"{what} has changed since it was stored: {name} now has the SHA-256 {found}.")
