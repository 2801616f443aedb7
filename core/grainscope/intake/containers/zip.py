"""ZIP files, and what is one inside: UFDR extractions, and Office and OpenDocument files."""

import bz2
import zipfile
from collections.abc import Iterator

from grainscope.intake.containers.member import CHUNK, Member, Opened, chunks_of
from grainscope.intake.containers.zip_directory import Entry, find_directory, listed, local_entry, recovered
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_RATIO

_DOCUMENT_MARKERS = {b"[Content_Types].xml", b"META-INF/manifest.xml"}
_LZMA_READ = 4096
"""`zipfile` unpacks all that it reads of an LZMA member at once, which can be 7,000 times as much."""


def members(opened: Opened) -> Iterator[Member]:
    file, allowance = opened.file, opened.allowance
    directory = find_directory(file)
    announced, is_document = 0, False
    if directory:
        allowance.expect(members=directory.count)
        try:
            for count, entry in enumerate(listed(file, directory), 1):
                opened.pulse()
                allowance.expect(members=count)
                announced += entry.size
                if entry.raw_name in _DOCUMENT_MARKERS:
                    is_document = True
                    _refuse_encrypted_document(opened, entry)
        except Refused as refusal:
            if refusal.reason is not Reason.DAMAGED:
                raise
            directory = None
    count = 0
    for entry in listed(file, directory) if directory else recovered(file, opened.pulse):
        if entry.size or not entry.raw_name.endswith((b"/", b"\\")):
            count += 1
            yield _member(opened, entry, is_document, announced > allowance.most_bytes)
    if not directory:
        found = f"Members found from its start: {count:,}. Any others are lost." if count else "No member was found."
        raise Refused(Reason.DAMAGED, f"It is cut off, or its directory is damaged. {found}")


def _member(opened: Opened, entry: Entry, is_document: bool, too_large: bool) -> Member:
    facts = {} if entry.modified is not None or is_document else {"local_time": entry.local_time}
    if (name := entry.unicode_name) is None:
        name = entry.raw_name.decode(opened.code_page, "backslashreplace")
        facts |= {"code_page": opened.code_page, "name_bytes": entry.raw_name.hex()}
    refused = None
    if entry.encrypted:
        refused = Refused(Reason.ENCRYPTED, "It needs a password.")
    elif entry.is_link and entry.size < CHUNK // 256:  # A link holds only a path.
        refused = Refused(Reason.NOT_A_FILE, "It is a link.")
    elif too_large and entry.size > max(CHUNK // 16, MAX_RATIO * entry.packed):
        refused = Refused(Reason.OVER_LIMIT, f"It expands over {MAX_RATIO}-fold, and so does the archive as a whole.")
    structural = is_document and name.endswith((".xml", ".rels", ".rdf", "mimetype"))
    chunks = _unpacked(opened, entry)
    return Member(name.replace("\\", "/"), chunks, entry.size, entry.modified, facts, refused, structural)


def _unpacked(opened: Opened, entry: Entry) -> Iterator[bytes]:
    file = opened.file
    if entry.method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        raise Refused(Reason.UNSUPPORTED, f"It is packed with ZIP method {entry.method}, which is not read.")
    if local_entry(file, entry.offset) is None:
        raise Refused(Reason.DAMAGED, "It is not where the archive's directory says.")
    if file.tell() + entry.packed > opened.allowance.size:
        raise Refused(Reason.DAMAGED, "It is cut off.")
    info = zipfile.ZipInfo()
    info.compress_size = entry.packed
    try:
        if entry.method == zipfile.ZIP_BZIP2:  # `zipfile` would unpack it without any bound. It has its own checksum.
            info.file_size = entry.packed
            yield from chunks_of(bz2.BZ2File(zipfile.ZipExtFile(file, "r", info)))
        else:
            info.compress_type, info.file_size, info.CRC = entry.method, entry.size, entry.crc
            stream = zipfile.ZipExtFile(file, "r", info)
            while chunk := stream.read1(_LZMA_READ if entry.method == zipfile.ZIP_LZMA else CHUNK):
                yield chunk
    except zipfile.BadZipFile as error:
        raise Refused(Reason.DAMAGED, "Its content does not match its checksum.") from error


def _refuse_encrypted_document(opened: Opened, entry: Entry) -> None:
    """OpenDocument encrypts each part itself, and says so only in its manifest."""
    if entry.raw_name.startswith(b"META-INF") and not entry.encrypted:
        try:
            manifest = next(_unpacked(opened, entry), b"")
        except Exception:  # The manifest is named as damaged when its turn comes.
            return
        if b":encryption-data" in manifest:
            raise Refused(Reason.ENCRYPTED, "The document needs a password.")
