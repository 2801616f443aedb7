"""The hand-over: a case as a zipped BagIt bag (RFC 8493), which can be checked without Grainscope."""

import hashlib
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from grainscope.case.case import Case, make_empty
from grainscope.case.errors import Altered, CaseError, writing_to
from grainscope.case.handover.exporting import check_destination, exported, log_output
from grainscope.case.handover.output_kinds import BAG
from grainscope.case.handover.replay import MASK_TOLERANCE
from grainscope.case.handover.verification import is_left_by_the_system, require_unchanged, use_words
from grainscope.case.storage.files import CHUNK, hash_of
from grainscope.case.storage.uses import Use, stored_files
from grainscope.case.storage.zipped import ZippedBag, is_safe
from grainscope.runtime.outputs import BAG_MARKER, BAG_PAYLOAD, DATABASE
from grainscope.runtime.paths import LONGEST_NAME, reachable
from grainscope.runtime.tables import csv_table
from grainscope.runtime.text import visible
from grainscope.runtime.version import __version__
from grainscope.runtime.work import Progress, part, unwatched

MANIFEST, TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
GUIDE = "HOW-TO-CHECK.txt"
_MANIFEST_LINE = re.compile(r"([0-9a-fA-F]{64})\s+(.+)")


def pack(case: Case, out: Path, progress: Progress = unwatched) -> str:
    """Write the bag, and return its SHA-256. A case that does not verify is not packed."""
    check_destination(case, out, BAG)
    unexplained = require_unchanged(case, part(progress, 0, 0.3)).unexplained
    with case.ledger.lock:
        database = case.ledger.database.snapshot()
        stored = stored_files(case.ledger.database)
        head, index = case.log.head(), _index(case, stored)
    top = re.sub(r"[^\w-]+", "-", out.stem).strip("-") or "bag"
    with exported(case, out, BAG) as file:
        with zipfile.ZipFile(file, "w") as archive:

            def add(name: str, chunks: Iterable[bytes]) -> str:
                return _add(archive, f"{top}/{name}", chunks)

            payload = {f"{BAG_PAYLOAD}/{DATABASE}": add(f"{BAG_PAYLOAD}/{DATABASE}", [database])}
            for done, name in enumerate(stored):
                progress(0.3 + 0.6 * done / len(stored))
                inside = f"{BAG_PAYLOAD}/{name}"
                payload[inside] = add(inside, _chunks(case.ledger.store.path(name)))
                if payload[inside] != hash_of(name):
                    raise Altered(f"Nothing was exported, because {name} changed while the case was being packed.")
            size = sum(member.file_size for member in archive.infolist())
            tags = {
                BAG_MARKER: "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
                "bag-info.txt": _bag_info(case, head, f"{size}.{len(payload)}", unexplained),
                MANIFEST: _manifest(payload),
                GUIDE: _guide(head),
                "files.csv": index,
            }
            add(TAG_MANIFEST, [_manifest({name: add(name, [text.encode()]) for name, text in tags.items()}).encode()])
        return log_output(case, file, BAG, f"Case packed for hand-over as {out.name}", action="pack")


def unpack(bag: Path, folder: Path, progress: Progress = unwatched) -> Path:
    """Unpack a zipped bag so that the new, empty `folder` is the bag. Nothing is written anywhere else."""
    with closing(ZippedBag(bag)) as zipped:
        folder = make_empty(folder)
        if sum(member.file_size for member in zipped.members.values()) > shutil.disk_usage(folder).free:
            raise CaseError(f"The disk that holds {folder} has too little room for the contents of {bag}.")
        # The marker first and the database last: a bag that is only half there must not open as a case.
        names = sorted(zipped.members, key=lambda name: (name != BAG_MARKER, name == f"{BAG_PAYLOAD}/{DATABASE}"))
        for done, name in enumerate(names):
            progress(done / len(names))
            with writing_to(folder), zipped.open(name) as reading:
                (target := reachable(folder / name)).parent.mkdir(parents=True, exist_ok=True)
                with target.open("xb") as writing:
                    shutil.copyfileobj(reading, writing, CHUNK)
    return folder


def check_bag(bag: Path | ZippedBag, progress: Progress = unwatched) -> list[str]:
    """Compare a bag, unpacked or zipped, with its manifests. One sentence for each difference."""
    if isinstance(bag, Path):
        bag = reachable(bag, LONGEST_NAME)
        present = {path.relative_to(bag).as_posix() for path in bag.rglob("*") if path.is_file()}
    else:
        present = set(bag.members)
    problems, listed = [], {}
    for manifest in (TAG_MANIFEST, MANIFEST):
        if manifest not in present:
            problems.append(f"The bag's {manifest} is missing.")
            continue
        text = (bag / manifest).read_bytes() if isinstance(bag, Path) else bag.read(manifest)
        for line in filter(None, text.decode("utf-8", "replace").splitlines()):
            if (match := _MANIFEST_LINE.fullmatch(line)) and is_safe(match[2]):
                listed[match[2]] = match[1].lower()
            else:
                problems.append(f"The bag's {manifest} has a line that names none of its files: {line}")
    for done, (name, sha256) in enumerate(listed.items()):
        progress(done / len(listed))
        problems += _check_member(bag, name, sha256) if name in present else [f"The bag's file {name} is missing."]
    extra = (name for name in sorted(present - listed.keys()) if name.startswith(f"{BAG_PAYLOAD}/"))
    return problems + [
        f"The bag's file {name} is not in its manifest." for name in extra if not is_left_by_the_system(name)
    ]


def _check_member(bag: Path | ZippedBag, name: str, sha256: str) -> Iterator[str]:
    opened: AbstractContextManager[Any] = (bag / name).open("rb") if isinstance(bag, Path) else bag.open(name)
    try:
        with opened as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                yield f"The bag's file {name} does not have the hash in its manifest."
    except Altered as error:
        yield str(error)


def _add(archive: zipfile.ZipFile, name: str, chunks: Iterable[bytes]) -> str:
    member = zipfile.ZipInfo(name, datetime.now().timetuple()[:6])
    member.external_attr = 0o100644 << 16
    if name.endswith((".sqlite", ".json", ".txt", ".csv")):  # Photos, maps and reports are compressed already.
        member.compress_type = zipfile.ZIP_DEFLATED
    digest = hashlib.sha256()
    with archive.open(member, "w", force_zip64=True) as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk


def _manifest(hashes: dict[str, str]) -> str:
    return "".join(f"{sha256}  {name}\n" for name, sha256 in hashes.items())


def _bag_info(case: Case, head: tuple[int, str], oxum: str, unexplained: Iterable[str]) -> str:
    details = case.details()
    fields = {
        "Source-Organization": details.organisation,
        "Contact-Name": details.examiner,
        "External-Identifier": details.number,
        "External-Description": "A Grainscope case, complete and not redacted.",
        "Bagging-Date": datetime.now(UTC).date().isoformat(),
        "Bag-Software-Agent": f"Grainscope {__version__}",
        "Payload-Oxum": oxum,
        "Grainscope-Log-Entries": str(head[0]),
        "Grainscope-Log-Hash": head[1],
        "Grainscope-Unexplained-Files-Not-Packed": " ".join(unexplained),
    }
    return "".join(f"{name}: {visible(value)}\n" for name, value in fields.items() if value.strip())


def _guide(head: tuple[int, str]) -> str:
    template = files("grainscope_resources").joinpath("hand_over.txt").read_text("utf-8")
    return template.format(version=__version__, entries=head[0], log_hash=head[1], tolerance=MASK_TOLERANCE)


def _index(case: Case, stored: dict[str, list[Use]]) -> str:
    """What each file is, since files are named after their hashes."""
    exhibits = {exhibit.id: exhibit for exhibit in case.exhibits.all() + case.exhibits.references()}
    rows = [(each.original_file, "original", each.label, each.name) for each in exhibits.values()]
    for run in case.runs.all():
        exhibit = exhibits[run.exhibit]
        for name, content in ((run.result_file, "result"), (run.maps_file, "layers")):
            if name:
                rows.append((name, f"{content} of run {run.number}", exhibit.label, exhibit.name))
    rows += [(each.file, f"report revision {each.revision}", "", each.name) for each in case.reporting.issued()]
    rows += [(each.file, "camera fingerprint", "", each.camera) for each in case.cameras.fingerprints()]
    listed = {name for name, *_ in rows}
    others = ((name, use_words(case.ledger, uses[0])) for name, uses in stored.items() if name not in listed)
    rows += [(name, words.removeprefix("The "), "", "") for name, words in others]
    return csv_table(("file", "content", "exhibit", "name"), ((f"{BAG_PAYLOAD}/{name}", *rest) for name, *rest in rows))
