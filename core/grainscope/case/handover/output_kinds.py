"""The kinds of file that leave a case, and how a case knows one of its own again."""

import hashlib
import mmap
import re
import zipfile
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.storage.ledger import EVENT

REPORT, BAG, LIST, PICTURE, FINGERPRINT = "report", "hand-over bag", "list of exhibits", "picture", "fingerprint"
"""A kind is the words for it. The log keeps them with each output's hash, so they must not change."""
SOFTWARE = "Grainscope"
"""An exported PNG names it under the key `Software`."""
# In the XMP packet, which PDF/A leaves uncompressed.
_UNRECORDED_DRAFT = re.compile(rb"<pdf:Keywords>Unrecorded draft at log hash ([0-9a-f]{64})<")
_BAG_LOG_HASH = re.compile(rb"^Grainscope-Log-Hash: ([0-9a-f]{64})$", re.MULTILINE)


def is_own_output(case: Case, path: Path, kind: str) -> bool:
    """Whether this case wrote the file, as this kind. A read-only case logs nothing, so its own name its log's hash."""
    log_hash = _of_bag(path) if kind == BAG else _of_draft(path) if kind == REPORT else ""
    if log_hash:
        return bool(case.ledger.query("SELECT 1 FROM log WHERE hash = ?", [log_hash]))
    sha256 = file_hash(path)
    if kind == REPORT:
        return any(each.sha256 == sha256 for each in case.reporting.issued())
    if kind == FINGERPRINT:
        return any(sha256 in each.file for each in case.cameras.fingerprints())
    return any(each.facts.get("output") == [kind, sha256] for each in case.records.all(EVENT))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _of_draft(path: Path) -> str:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        found = data[:5] == b"%PDF-" and _UNRECORDED_DRAFT.search(data)
        return found[1].decode() if found else ""


def _of_bag(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            top = names[0].partition("/")[0] if names else ""
            with archive.open(f"{top}/bag-info.txt") as info:
                found = _BAG_LOG_HASH.search(info.read(1 << 16))
            return found[1].decode() if found and all(name.startswith(f"{top}/") for name in names) else ""
    except (zipfile.BadZipFile, KeyError, RuntimeError):
        return ""
