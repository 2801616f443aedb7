"""Taking files into a case. The sources are only ever read."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.exhibits import Exhibit
from grainscope.case.ledger import storable, utc
from grainscope.case.store import CHUNK, hash_of
from grainscope.errors import GrainscopeError
from grainscope.photo import UnreadablePhoto, find_photos, read_photo
from grainscope.runtime.work import Progress, part, unwatched


@dataclass(frozen=True)
class Intake:
    added: list[Exhibit] = field(default_factory=list)
    known: list[Exhibit] = field(default_factory=list)
    """Taken in before, from the same path and with the same bytes. So an intake that was cut short can be repeated."""
    skipped: list[Path] = field(default_factory=list)
    """Files in a folder that are not images."""
    failed: list[tuple[Path, str]] = field(default_factory=list)
    """Files that could not be copied, and why."""


class _SourceFailed(GrainscopeError):
    """The fault is the source's, not the case's, so the other files are still taken."""


def add_files(
    case: Case,
    sources: Iterable[Path],
    received_from: str = "",
    reference: str = "",
    progress: Progress = unwatched,
    added: Callable[[Exhibit], None] | None = None,
) -> Intake:
    """Copy in files, and the photos in folders. `added` is told of each once it is safely in the case.

    With `reference`, the name of a camera, they become its reference photos and not exhibits.
    """
    case.ledger.require_writable()
    paths, skipped = find_photos([Path(source) for source in sources])
    own = case.folder.resolve()
    paths = [path for path in paths if not path.resolve().is_relative_to(own) or path.resolve().parent == own]
    intake = Intake(skipped=[path for path in skipped if not path.resolve().is_relative_to(own)])
    for index, path in enumerate(paths):
        try:
            exhibit, new = _take(
                case, path, received_from, reference, part(progress, index / len(paths), (index + 1) / len(paths))
            )
        except _SourceFailed as error:
            intake.failed.append((path, str(error)))
            continue
        (intake.added if new else intake.known).append(exhibit)
        if new:
            _describe(case, exhibit)
            if added:
                added(exhibit)
    progress(1)
    return intake


def _take(case: Case, path: Path, received_from: str, reference: str, progress: Progress) -> tuple[Exhibit, bool]:
    progress(0)
    try:
        facts = path.stat()
    except OSError as error:
        raise _SourceFailed(f"The file cannot be opened ({error.strerror}).") from error
    if not stat.S_ISREG(facts.st_mode):
        raise _SourceFailed("It is not an ordinary file.")
    stored = case.ledger.put("originals", path.suffix.lower(), _chunks(path, facts, progress))
    sha256, source, reference = hash_of(stored), storable(str(path.absolute())), storable(reference)
    with case.ledger.lock:
        same = case.exhibits.with_hash(sha256)
        for exhibit in same:
            if (exhibit.source, exhibit.reference) == (source, reference):
                return exhibit, False
        peers = case.ledger.query("SELECT count(*) FROM exhibits WHERE (reference != '') = ?", [bool(reference)])
        label = f"{'R' if reference else 'E'}{peers[0][0] + 1}"
        values = {
            "label": label,
            "reference": reference,
            "name": path.name,
            "sha256": sha256,
            "size": case.ledger.store.path(stored).stat().st_size,
            "original_file": stored,
            "source": source,
            "modified": _file_time(facts.st_mtime),
            "accessed": _file_time(facts.st_atime),
            "created": _file_time(facts.st_ctime if os.name == "nt" else getattr(facts, "st_birthtime", None)),
            "received_from": received_from,
            "duplicate_of": same[0].id if same else None,
        }
        summary = f"{label} taken in: {path.name}" + (f", a duplicate of {same[0].label}" if same else "")
        return case.exhibits.get(case.ledger.append("exhibits", values, "exhibit", summary, "intake")), True


def _chunks(path: Path, before: os.stat_result, progress: Progress) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK):
                yield chunk
                progress(min(1, file.tell() / max(1, before.st_size)))
            after = os.fstat(file.fileno())
    except OSError as error:
        raise _SourceFailed(f"The file cannot be read ({error.strerror}).") from error
    if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
        raise _SourceFailed("The file changed while it was being copied.")


def _describe(case: Case, exhibit: Exhibit) -> None:
    """Decoding comes after the commit: a file that brings a decoder down is then still on record."""
    try:
        case.exhibits.describe(exhibit.id, read_photo(case.exhibits.path(exhibit.id)))
    except UnreadablePhoto as error:
        case.exhibits.describe(exhibit.id, error)


def _file_time(seconds: float | None) -> str:
    """Empty if the file system keeps none, or holds nonsense, as those of recovered files can."""
    try:
        return "" if seconds is None else utc(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds))
    except OverflowError:
        return ""
