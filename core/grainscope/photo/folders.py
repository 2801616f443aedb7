"""The files of a folder, and which of them are photos."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from grainscope.photo.formats import EXTENSIONS, SIGNATURE_BYTES, format_of
from grainscope.runtime.paths import LONGEST_NAME, reachable, real_path

# The last four are images that cannot be read: better a failed exhibit than one that is passed over.
_IMAGE_SUFFIXES = (*(suffix for each in EXTENSIONS.values() for suffix in each), ".jxl", ".jp2", ".psd", ".ppm")
_APPLE_DOUBLE = b"\x00\x05\x16\x07"
"""How the `._IMG.JPG` starts that macOS writes beside `IMG.JPG` on other file systems."""
_LITTER_NAMES = {".ds_store", "desktop.ini", ".nomedia", ".localized", "indexervolumeguid", "wpsettings.dat"}
_RECYCLE_BIN_INDEX = (b"\1" + bytes(7), b"\2" + bytes(7))
"""How the `$I...JPG` starts that notes where a deleted `$R...JPG` was."""


def find_photos(sources: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files to take, and those skipped. A file that is named outright is always taken.

    So is a file or folder that cannot be read, since it may be or hold a photo: reading it then fails, and says why.
    """
    taken: list[Path] = []
    skipped: list[Path] = []
    walked: set[str] = set()
    for source in sources:
        if not is_folder(source):
            taken.append(source)
            continue
        for path in files_under(source, walked):
            (taken if _may_be_image(reachable(path)) else skipped).append(path)
    return taken, skipped


def files_under(top: Path, walked: set[str]) -> list[Path]:
    """Everything below a folder, in order of name. A folder that cannot be listed is itself in the list.

    Each folder is walked once however many links lead to it: `walked` gathers their real paths.
    """
    return sorted(_walk(top, walked))


def is_folder(path: Path | os.DirEntry[str]) -> bool:
    try:
        return (reachable(path) if isinstance(path, Path) else path).is_dir()
    except OSError:
        return False


def is_image_name(name: str) -> bool:
    return name.lower().endswith(_IMAGE_SUFFIXES)


def is_litter(name: str, head: bytes) -> bool:
    """Whether a file that is no picture is one of those that operating systems leave in folders."""
    return (
        head.startswith(_APPLE_DOUBLE)
        or name.startswith("._")
        or name.lower() in _LITTER_NAMES
        or name.endswith(":Zone.Identifier")
        or (name.startswith("$I") and head.startswith(_RECYCLE_BIN_INDEX))
    )


def _walk(top: Path, walked: set[str]) -> Iterator[Path]:
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if (real := str(real_path(folder))) in walked:
            continue
        walked.add(real)
        try:
            with os.scandir(reachable(folder, LONGEST_NAME)) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError:
            yield folder
            continue
        for entry in entries:
            if is_folder(entry):
                # Links go last, so that a file is listed under its real folder if that is in the walk too.
                waiting.insert(0 if entry.is_symlink() else len(waiting), folder / entry.name)
            else:
                yield folder / entry.name


def _may_be_image(path: Path) -> bool:
    try:
        if not path.is_file():  # Opening a pipe could wait for ever.
            return path.is_dir() or is_image_name(path.name)
        with path.open("rb") as file:
            head = file.read(SIGNATURE_BYTES)
    except OSError:
        return True
    return format_of(head) is not None or (is_image_name(path.name) and not is_litter(path.name, head))
