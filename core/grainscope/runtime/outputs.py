"""Files that a command writes for its user: where they may go, and writing them so that a kill leaves nothing."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from grainscope.errors import GrainscopeError
from grainscope.runtime.disk import flush, rename
from grainscope.runtime.paths import real_path

DATABASE, LOCK, BAG_MARKER, BAG_PAYLOAD = "case.sqlite", "case.lock", "bagit.txt", "data"
_OWN_NAMES = {
    *(DATABASE, f"{DATABASE}-journal", f"{DATABASE}-wal", f"{DATABASE}-shm", LOCK, BAG_MARKER),
    *("originals", "thumbnails", "results", "camera", "reports", ".incoming"),
}
"""In a case's folder, whether or not they exist yet."""
UNFINISHED = ".grainscope-unfinished"


@dataclass(frozen=True)
class Output:
    """A kind of file that Grainscope writes."""

    words: str
    """Such as `a Grainscope report`."""
    recognises: Callable[[Path], bool]
    """Whether an existing file is one. It may raise `OSError`, `ValueError` or `GrainscopeError` for no."""


def check_file(path: Path, kind: Output) -> None:
    """Refuse to replace anything but an earlier output of this kind, or anything at all in a case."""
    target = real_path(path)
    _check_place(path, target)
    if target.is_dir():
        raise GrainscopeError(f"{path} is a folder. Give the name of a file.")
    if target.exists() and (case := _enclosing_case(target)):
        raise GrainscopeError(f"{path} is in the case {case}, where nothing is ever replaced. Choose another place.")
    if target.exists() and not _replaceable(target, kind):
        raise GrainscopeError(f"{path} exists and is not {kind.words}, so it was left as it is. Choose another name.")


def check_folder(folder: Path, names: Iterable[str] = (), marker: tuple[str, Output] | None = None) -> None:
    """For a command that writes files with these `names` (or glob patterns) into a folder.

    They may be replaced only where the `marker`, a file's name and kind, shows an earlier output of the same command.
    """
    target = real_path(folder)
    _check_place(folder, target / "a file")
    if target.exists() and not target.is_dir():
        raise GrainscopeError(f"{folder} is a file. Give the name of a folder.")
    if taken := next((path for name in names for path in target.glob(name)), None):
        if case := _enclosing_case(taken):
            raise GrainscopeError(f"{folder} is in the case {case}, where nothing is ever replaced.")
        if not (marker and _recognised(target / marker[0], marker[1])):
            raise GrainscopeError(
                f"{folder} holds {taken.name}, which this command did not write. Choose another folder."
            )


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears under its name only once it is complete. The system deletes it after a kill.

    A file system that cannot do that (FAT, most network shares, macOS) shows it meanwhile under a name that says it
    is unfinished. The next attempt removes what a kill left of that.
    """
    unfinished = path.with_name(path.name[:50] + UNFINISHED)
    unfinished.unlink(missing_ok=True)
    vanishing = _vanishing_file(path.parent)
    try:
        with vanishing[0] if vanishing else unfinished.open("x+b") as file:
            yield file
            file.flush()
            flush(file.fileno())
            if vanishing:
                vanishing[1](unfinished)
        rename(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def tidy_endings() -> Iterator[None]:
    """Let a closed terminal, or a request to end, unwind the program as Ctrl+C does, so that it clears up."""
    names = ("SIGHUP", "SIGTERM", "SIGBREAK") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # Not under `nohup`.
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _vanishing_file(folder: Path) -> tuple[BinaryIO, Callable[[Path], None]] | None:
    """A file that ends with the program unless it is given a name, and what gives it one."""
    with suppress(OSError):
        if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
            nameless = os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
            # Given a folder's descriptor, Python calls `linkat`, which alone follows the link in /proc.
            return os.fdopen(nameless, "w+b"), lambda name: os.link(
                f"/proc/self/fd/{nameless}", name, src_dir_fd=nameless
            )
        if sys.platform == "win32":
            first, trial = (folder / f"{uuid4().hex[:8]}{UNFINISHED}" for _ in range(2))
            file = os.fdopen(os.open(first, os.O_CREAT | os.O_EXCL | os.O_RDWR | os.O_BINARY | os.O_TEMPORARY), "w+b")
            try:
                os.link(first, trial)
                trial.unlink()
            except OSError:
                file.close()
                raise
            return file, lambda name: os.link(first, name)
    return None


def _check_place(given: Path, target: Path) -> None:
    for folder in target.parents:
        if (folder / BAG_MARKER).is_file() and (folder / BAG_PAYLOAD / DATABASE).is_file():
            raise GrainscopeError(f"{given} is in a hand-over bag, which must stay as it is. Choose another place.")
        if (folder / DATABASE).is_file() and target.relative_to(folder).parts[0].lower() in _OWN_NAMES:
            raise GrainscopeError(f"{given} is among a case's own files. Choose another place.")


def _enclosing_case(target: Path) -> Path | None:
    return next((folder for folder in target.parents if (folder / DATABASE).is_file()), None)


def _replaceable(path: Path, kind: Output) -> bool:
    """An empty file holds nothing to lose."""
    return path.is_file() and (not path.stat().st_size or _recognised(path, kind))


def _recognised(path: Path, kind: Output) -> bool:
    try:
        return path.is_file() and kind.recognises(path)
    except (OSError, ValueError, GrainscopeError):
        return False
