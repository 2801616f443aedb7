"""Getting a file onto the disk and under its name, which each system does in its own way."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

_WAITS = (0.01, 0.03, 0.1, 0.3, 0.6)
"""Seconds. A virus scanner or an indexer opens each new file for a moment, and Windows cannot rename it meanwhile."""


def flush(descriptor: int) -> None:
    """Make what was written survive a power cut. On macOS, `fsync` leaves it in the drive's own cache."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network shares and some external disks have no such command.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def flush_folder(folder: Path) -> None:
    """The same for a folder's new names, and for files in it that had only `fsync`.

    Windows cannot open a folder, and journals names itself.
    """
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def rename(source: Path | str, target: Path | str) -> None:
    """Put `source` in the place of `target`, in one step."""
    waits = iter(_WAITS)
    while True:
        try:
            return os.replace(source, target)  # noqa: PTH105
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if (wait := next(waits, None)) is None:
                cause = "it is open in another program, or is read-only"
                raise PermissionError(error.errno, cause, os.fspath(target)) from error
            time.sleep(wait)
