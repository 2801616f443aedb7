"""Files that leave a case."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedRandom
from pathlib import Path
from typing import BinaryIO, cast
from uuid import uuid4

from grainscope.case.case import Case
from grainscope.case.errors import CaseError, writing_to
from grainscope.case.exhibits.sources import Sources
from grainscope.case.handover.output_kinds import REPORT, file_hash, is_own_output
from grainscope.case.reporting import IssuedReport
from grainscope.case.storage.ledger import EVENT
from grainscope.errors import GrainscopeError
from grainscope.runtime.disk import flush
from grainscope.runtime.outputs import Output, check_file, whole_or_nothing
from grainscope.runtime.paths import real_path


def copy_report(case: Case, report: IssuedReport, path: Path) -> None:
    """Write a report again, exactly as it was issued."""
    with exported(case, path, REPORT, f"Report revision {report.revision} saved again as {path.name}") as file:
        file.write(case.reporting.pdf(report))


@contextmanager
def exported(case: Case, path: Path, kind: str, summary: str = "", exhibit: int | None = None) -> Iterator[BinaryIO]:
    """Write a file that leaves the case: whole or not at all, and in the place of nothing but the case's own like it.

    `summary` goes into the log before the file gets its name, so that none exists that the log does not know. Without
    it, the caller records the file, inside the block.
    """
    check_destination(case, path, kind)
    with writing_to(path), whole_or_nothing(path) as file:
        yield file
        if summary:
            log_output(case, file, kind, summary, exhibit)


def log_output(
    case: Case, file: BinaryIO, kind: str, summary: str, exhibit: int | None = None, action: str = "export"
) -> str:
    """Log a file that has been written to its end, with its SHA-256, and return that. A read-only case logs nothing."""
    file.flush()
    flush(file.fileno())
    file.seek(0)
    sha256 = hashlib.file_digest(cast(BufferedRandom, file), "sha256").hexdigest()
    if not case.read_only:
        body = {"action": action, "output": [kind, sha256]}
        case.ledger.revise(EVENT, uuid4().hex, body, f"{summary}, SHA-256 {sha256}", exhibit, action=action)
    return sha256


def check_destination(case: Case, path: Path, kind: str) -> None:
    """Refuse, before any long work, a place where the file cannot go or would replace something else."""
    target = real_path(path)
    if target.is_file() and not target.is_relative_to(real_path(case.folder)):
        _refuse_source(case, path, target)
    try:
        check_file(path, Output(f"a {kind} that this case wrote", lambda found: is_own_output(case, found, kind)))
    except GrainscopeError as error:
        raise CaseError(str(error)) from None
    if not target.parent.is_dir():
        raise CaseError(f"The folder {path.parent} does not exist.")


def _refuse_source(case: Case, path: Path, target: Path) -> None:
    """Even a report or a bag is evidence once it has been taken in."""
    sources = [
        (each.label, each.source, each.size, each.sha256) for each in case.exhibits.all() + case.exhibits.references()
    ]
    sources += [("exhibits", each.source, each.size, each.sha256) for each in Sources(case.ledger).containers()]
    size = target.stat().st_size
    # By content too, since a source may have been moved or renamed. An empty file holds nothing to lose.
    found = file_hash(target) if size and any(own_size == size for _, _, own_size, _ in sources) else None
    for label, source, _, sha256 in sources:
        if sha256 == found or (Path(source).name == target.name and real_path(source) == target):
            raise CaseError(f"{path} is the source of {label}. Choose another place.")
