"""ZIP files, and what is one inside: UFDR extractions, and Office and OpenDocument files."""

import bz2
import zipfile
import zlib
from collections.abc import Iterator

from grainscope.intake.containers.carving import carve_part
from grainscope.intake.containers.member import CHUNK, Member, Opened, chunks_of
from grainscope.intake.containers.zip_directory import Entry, Times, find_directory, listed, local_entry, recovered
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_RATIO

_DOCUMENT_MARKERS = {b"[Content_Types].xml", b"META-INF/manifest.xml"}
_LZMA_READ = 4096
"""`zipfile` unpacks all that it reads of an LZMA member at once, which can be 7,000 times as much."""
_DEFLATE64, _DEFLATE64_READ = 9, 2048
"""Its library does the same, and that can be 30,000 times as much."""
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _DEFLATE64, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def members(opened: Opened) -> Iterator[Member]:
    file, allowance = opened.file, opened.allowance
    directory = find_directory(file)
    announced, is_document, first = 0, False, directory.start if directory else 0
    if directory:
        allowance.expect(members=directory.count)
        try:
            for count, entry in enumerate(listed(file, directory), 1):
                opened.pulse()
                allowance.expect(members=count)
                announced, first = announced + entry.size, min(first, entry.offset)
                if entry.raw_name in _DOCUMENT_MARKERS:
                    is_document = True
                    _refuse_encrypted_document(opened, entry)
        except Refused as refusal:
            if refusal.reason is not Reason.DAMAGED:
                raise
            directory = None
    if directory and first:
        prefix = (file.read(min(CHUNK, first - file.seek(at))) for at in range(0, first, CHUNK))
        yield from carve_part(opened, "before the archive", prefix, may_look_random=True)
    count = 0
    for entry in listed(file, directory) if directory else recovered(file, opened.pulse):
        if entry.size or not entry.raw_name.endswith((b"/", b"\\")):
            count += 1
            yield _member(opened, entry, is_document, announced > allowance.most_bytes)
    if not directory:
        found = f"Members found from its start: {count:,}. Any others are lost." if count else "No member was found."
        raise Refused(Reason.DAMAGED, f"It is cut off, or its directory is damaged. {found}")


def _member(opened: Opened, entry: Entry, is_document: bool, too_large: bool) -> Member:
    times = _times(opened, entry)
    facts = {"local_time": entry.local_time} if times.modified is None and entry.local_time and not is_document else {}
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
    return Member(name.replace("\\", "/"), chunks, entry.size, times.modified, facts, refused, structural, *times[1:])


def _times(opened: Opened, entry: Entry) -> Times:
    times = entry.times
    if None in times and (local := local_entry(opened.file, entry.offset)) and local.extra:
        return Times(*(own or other for own, other in zip(times, local.times, strict=True)))
    return times


def _unpacked(opened: Opened, entry: Entry) -> Iterator[bytes]:
    file = opened.file
    if entry.method not in _METHODS:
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
        elif entry.method == _DEFLATE64:
            info.file_size = entry.packed
            yield from _inflated64(zipfile.ZipExtFile(file, "r", info), entry)
        else:
            info.compress_type, info.file_size, info.CRC = entry.method, entry.size, entry.crc
            stream = zipfile.ZipExtFile(file, "r", info)
            while chunk := stream.read1(_LZMA_READ if entry.method == zipfile.ZIP_LZMA else CHUNK):
                yield chunk
    except zipfile.BadZipFile as error:
        raise Refused(Reason.DAMAGED, "Its content does not match its checksum.") from error


def _inflated64(packed: zipfile.ZipExtFile, entry: Entry) -> Iterator[bytes]:
    """Windows Explorer packs large files so."""
    from inflate64 import Inflater

    codec, size, crc = Inflater(), 0, 0
    for chunk in chunks_of(packed, _DEFLATE64_READ):
        data = codec.inflate(chunk)
        size, crc = size + len(data), zlib.crc32(data, crc)
        if size > entry.size:
            break
        yield data
    if (size, crc) != (entry.size, entry.crc):
        raise zipfile.BadZipFile


def _refuse_encrypted_document(opened: Opened, entry: Entry) -> None:
    """OpenDocument encrypts each part itself, and says so only in its manifest."""
    if entry.raw_name.startswith(b"META-INF") and not entry.encrypted:
        try:
            manifest = next(_unpacked(opened, entry), b"")
        except Exception:  # The manifest is named as damaged when its turn comes.
            return
        if b":encryption-data" in manifest:
            raise Refused(Reason.ENCRYPTED, "The document needs a password.")
