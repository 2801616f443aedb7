"""Files that leave a case."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.reporting import IssuedReport
from grainscope.case.schema import DATABASE
from grainscope.case.store import FOLDERS, INCOMING, whole_or_nothing
from grainscope.case.triage import TriageRow, triage_csv, triage_json
from grainscope.runtime.text import counted


def export_triage(case: Case, rows: Sequence[TriageRow], path: Path) -> None:
    """JSON if the name ends in `.json`; else CSV, with the mark by which spreadsheets know UTF-8."""
    check_destination(case, path)
    data = triage_json(rows).encode() if path.suffix.lower() == ".json" else triage_csv(rows).encode("utf-8-sig")
    with whole_or_nothing(path) as file:
        file.write(data)
    case.log.event("export", f"List of {counted(len(rows), 'exhibit')} exported as {path.name}")


def copy_report(case: Case, report: IssuedReport, path: Path) -> None:
    """Write a report again, exactly as it was issued."""
    check_destination(case, path)
    pdf = case.reporting.pdf(report)
    with whole_or_nothing(path) as file:
        file.write(pdf)
    case.log.event("export", f"Report revision {report.revision} saved again as {path.name}")


def check_destination(case: Case, path: Path) -> None:
    """Refuse, before any long work, a place where the file cannot go or would replace evidence."""
    target, folder = path.resolve(), case.folder.resolve()
    if any(target.is_relative_to(folder / name) for name in (*FOLDERS, INCOMING, DATABASE)):
        raise CaseError(f"{path} is among the case's own files. Choose another place.")
    if target.is_dir():
        raise CaseError(f"{path} is a folder. Give the name of a file.")
    if target.exists():
        exhibits, size = case.exhibits.all() + case.exhibits.references(), target.stat().st_size
        # By content too, since a source may have been moved or renamed. An empty file holds nothing to lose.
        sha256 = _hash(target) if size and any(exhibit.size == size for exhibit in exhibits) else ""
        for exhibit in exhibits:
            source = Path(exhibit.source)
            if exhibit.sha256 == sha256 or (source.name == target.name and source.resolve() == target):
                raise CaseError(f"{path} is the source of {exhibit.label}. Choose another place.")
    if not target.parent.is_dir():
        raise CaseError(f"The folder {path.parent} does not exist.")


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
