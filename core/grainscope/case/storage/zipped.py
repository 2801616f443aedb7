"""A zipped bag, read where it is. Checking one thus leaves no copy of the evidence anywhere, however it ends."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from grainscope.case.errors import Altered, CaseError
from grainscope.case.storage.files import Store, hash_of
from grainscope.runtime.outputs import BAG_MARKER, BAG_PAYLOAD, DATABASE
from grainscope.runtime.paths import is_misread

LARGEST_READ = 2**31 - 1024
"""Bytes of a file that is read whole, such as the database."""


class ZippedBag:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            raise Altered(f"{path} is damaged, or is not a zipped bag ({error}).") from error
        try:
            self.members = _members(path, self._archive)
            """By their place in the bag."""
        except CaseError:
            self.close()
            raise

    @contextmanager
    def open(self, name: str) -> Iterator[Any]:
        if name not in self.members:
            raise Altered(f"The bag's file {name} is missing.")
        try:
            with self._archive.open(self.members[name]) as file:
                yield file
        # RuntimeError: a password, or a rare coder.
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
            raise Altered(f"The bag's file {name} is damaged ({error}).") from error

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            if self.members[name].file_size > LARGEST_READ:
                raise CaseError(f"The bag's file {name} is larger than 2 GiB, which is more than Grainscope reads.")
            return bytes(file.read())

    def close(self) -> None:
        self._archive.close()


class ZippedStore(Store):
    """Its files can be read and checked, but no `path` leads to them."""

    def __init__(self, bag: ZippedBag) -> None:
        super().__init__(bag.path)
        self.bag = bag

    @contextmanager
    def opened(self, name: str, what: str) -> Iterator[Any]:
        hash_of(name)
        if f"{BAG_PAYLOAD}/{name}" not in self.bag.members:
            raise Altered(f"{what} is missing ({name}).")
        try:
            with self.bag.open(f"{BAG_PAYLOAD}/{name}") as file:
                yield file
        except Altered as error:
            raise Altered(f"{what} cannot be read. {error}") from error


def is_safe(name: str) -> bool:
    """Whether this relative name stays inside its folder on every system."""
    parts = name.split("/")
    return not (re.search(r"[\\:\x00]", name) or any(not each.strip(". ") or is_misread(each) for each in parts))


def _members(bag: Path, archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """An archive with any unsafe name is refused whole."""
    entries = [member for member in archive.infolist() if not member.is_dir()]
    for member in entries:
        # SQLite would act on a journal beside the database, and a journal can name files elsewhere.
        if not is_safe(member.orig_filename) or f"{DATABASE}-" in member.filename.lower():
            raise Altered(f"{bag} was not opened: no bag may hold a file named {member.orig_filename}")
    names = [PurePosixPath(member.filename) for member in entries]
    tops = [name.parent for name in names if name.name == BAG_MARKER and len(name.parts) <= 2]
    if len(tops) != 1:
        raise CaseError(f"{bag} is not a hand-over bag: it needs one {BAG_MARKER}.")
    if len({str(name).casefold() for name in names}) != len(names):
        raise Altered(f"{bag} was not opened: it holds two files with the same name.")
    return {
        str(name.relative_to(tops[0])): member
        for name, member in zip(names, entries, strict=True)
        if tops[0] in name.parents
    }
