"""Which files of a folder are photos."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grainscope.photo.formats import EXTENSIONS, SIGNATURE_BYTES, UnreadablePhoto, format_of
from grainscope.photo.reading import opened

# The last four are images that cannot be read: better a failed exhibit than one that is passed over.
_IMAGE_SUFFIXES = {suffix for each in EXTENSIONS.values() for suffix in each} | {".jxl", ".jp2", ".psd", ".ppm"}


def find_photos(sources: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files to take, and those skipped. A file that is named outright is always taken.

    Folders are walked recursively in order of name, each once however many links lead to it. One that cannot be
    listed is itself among the skipped.
    """
    taken: list[Path] = []
    skipped: list[Path] = []
    walked: set[Path] = set()
    for source in sources:
        if not _is_folder(source):
            taken.append(source)
            continue
        for path in sorted(_walk(source, walked)):
            (taken if _is_image(path) else skipped).append(path)
    return taken, skipped


def _walk(top: Path, walked: set[Path]) -> Iterator[Path]:
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if (real := folder.resolve()) in walked:
            continue
        walked.add(real)
        try:
            entries = sorted(folder.iterdir(), reverse=True)
        except OSError:
            yield folder
            continue
        for entry in entries:
            if _is_folder(entry):
                # Links go last, so that a file is listed under its real folder if that is in the walk too.
                waiting.insert(0 if entry.is_symlink() else len(waiting), entry)
            else:
                yield entry


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False


def _is_image(path: Path) -> bool:
    if path.suffix.lower() in _IMAGE_SUFFIXES:
        return True
    try:
        with opened(path) as stream:
            return format_of(stream.read(SIGNATURE_BYTES)) is not None
    except UnreadablePhoto:
        return False
