"""The entries of a ZIP file (PKWARE's APPNOTE.TXT, sections 4.3 to 4.6).

`zipfile` holds the whole directory in memory, and gives up the archive for one bad name or a missing end. This reads
one entry at a time, and finds the members of a file that was cut off by their own headers.
"""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from grainscope.intake.containers.member import CHUNK
from grainscope.intake.left_out import Reason, Refused

_LOCAL, _CENTRAL, _END, _END64, _LOCATOR, _DESCRIPTOR = (
    b"PK\3\4",
    b"PK\1\2",
    b"PK\5\6",
    b"PK\6\6",
    b"PK\6\7",
    b"PK\7\x08",
)
_LOCAL_HEADER = struct.Struct("<4s2xHHHHIIIHH")
_CENTRAL_HEADER = struct.Struct("<4sxB2xHHHHIIIHHH4xII")
_END_RECORD = struct.Struct("<4xH4xHII2x")
_END64_RECORD = struct.Struct("<4s12xI12xQQQ")
_LOCATOR_BYTES, _LONGEST_COMMENT = 20, 0xFFFF
_LONGEST_ENTRY = _CENTRAL_HEADER.size + 3 * 0xFFFF
_ZIP64, _NTFS, _UNIX_TIMES, _UNICODE_PATH = 0x0001, 0x000A, 0x5455, 0x7075
_OLD_UNIX_TIMES = 0x000D, 0x5855
_FIRST_DOS_DAY, _YEAR_2038 = 0x21, 58 << 9
_FAR = 1 << 42
"""Beyond any archive, and within what a file system lets one seek to."""
_IN_ZIP64 = 0xFFFFFFFF
_ENCRYPTED, _SIZES_FOLLOW = 1, 8
_UNIX, _TYPE_BITS, _LINK = 3, 0o170000, 0o120000
_SECONDS_1601_TO_1970 = 11_644_473_600


class Times(NamedTuple):
    """Seconds since 1970."""

    modified: float | None = None
    accessed: float | None = None
    created: float | None = None


@dataclass(slots=True)
class Entry:
    raw_name: bytes
    flags: int
    method: int
    dos_time: int
    dos_date: int
    crc: int
    packed: int
    size: int
    offset: int
    extra: dict[int, bytes] = field(default_factory=dict)
    is_link: bool = False

    def __post_init__(self) -> None:
        wide = io.BytesIO(self.extra.get(_ZIP64, b""))
        for name in ("size", "packed", "offset") if _ZIP64 in self.extra else ():
            if getattr(self, name) == _IN_ZIP64:
                setattr(self, name, int.from_bytes(wide.read(8), "little"))

    @property
    def encrypted(self) -> bool:
        return bool(self.flags & _ENCRYPTED)

    @property
    def unicode_name(self) -> str | None:
        """None if the name is in an old code page. Many programs write UTF-8 without setting the flag for it."""
        other = self.extra.get(_UNICODE_PATH, b"")
        is_current = other[1:5] == zlib.crc32(self.raw_name).to_bytes(4, "little") and other[5:]
        try:
            return (other[5:] if is_current else self.raw_name).decode()
        except UnicodeDecodeError:
            return None

    @property
    def times(self) -> Times:
        """Those that have a zone. A time of zero is none. The directory may lack some that the local header has."""
        if not self.extra:
            return Times()
        old = next((self.extra[kind] for kind in _OLD_UNIX_TIMES if kind in self.extra), b"")
        found: list[tuple[str, float]] = list(zip(("accessed", "modified"), self._seconds(old), strict=False))
        if len(ntfs := self.extra.get(_NTFS, b"")) >= 32 and ntfs[4:6] == b"\1\0":
            ticks = zip(Times._fields, struct.unpack_from("<3q", ntfs, 8), strict=True)
            found += [(name, each / 1e7 - _SECONDS_1601_TO_1970) for name, each in ticks if each > 0]
        if unix := self.extra.get(_UNIX_TIMES):
            given = [name for bit, name in enumerate(Times._fields) if unix[0] >> bit & 1]
            found += zip(given, self._seconds(unix[1:]), strict=False)
        return Times(**{name: time for name, time in found if time})

    def _seconds(self, field: bytes) -> list[int]:
        """They are signed, but programs write a time after 2038 as if they were not. The DOS date tells which."""
        signed = self.dos_date < _YEAR_2038
        return [int.from_bytes(field[at : at + 4], "little", signed=signed) for at in range(0, len(field) - 3, 4)]

    @property
    def local_time(self) -> str:
        """In a zone that is not recorded. Empty for zero, and for the first moment of 1980, which stands for none."""
        if not self.dos_date or (self.dos_date, self.dos_time) == (_FIRST_DOS_DAY, 0):
            return ""
        day = f"{1980 + (self.dos_date >> 9)}-{self.dos_date >> 5 & 15:02}-{self.dos_date & 31:02}"
        return f"{day} {self.dos_time >> 11:02}:{self.dos_time >> 5 & 63:02}:{(self.dos_time & 31) * 2:02}"


@dataclass(frozen=True)
class Directory:
    start: int
    end: int
    count: int
    """As announced."""
    shift: int = 0
    """How many bytes were put before the archive, such as a program that unpacks it, without mending its offsets."""


def find_directory(file: BinaryIO) -> Directory | None:
    """None unless the end record describes a directory that ends just where that record begins."""
    tail_start = file.seek(max(0, file.seek(0, io.SEEK_END) - _END_RECORD.size - _LONGEST_COMMENT - _LOCATOR_BYTES))
    tail = file.read()
    at = tail.rfind(_END, 0, max(0, len(tail) - _END_RECORD.size + len(_END)))
    if at < 0:
        return None
    disk, count, size, start = _END_RECORD.unpack_from(tail, at)
    end = tail_start + at
    if at >= _LOCATOR_BYTES and tail.startswith(_LOCATOR, at - _LOCATOR_BYTES):
        stated = int.from_bytes(tail[at - 12 : at - 4], "little")
        for place in (min(end, stated), max(0, end - _LOCATOR_BYTES - _END64_RECORD.size)):
            file.seek(place)
            if len(record := file.read(_END64_RECORD.size)) == _END64_RECORD.size and record.startswith(_END64):
                end, (_, disk, count, size, start) = place, _END64_RECORD.unpack(record)
                break
    shift = end - size - start
    if size > end or (count and not _starts_with(file, end - size, _CENTRAL)) or (shift and not count):
        shift = -1
    if disk and (shift >= 0 or _starts_with(file, 0, b"PK")):
        raise Refused(Reason.UNSUPPORTED, "It is the last part of a split ZIP file. Join the parts first.")
    # After a cut, the end record of an archive that it holds can be the last. That one is no archive with a prefix.
    if shift < 0 or (shift and _starts_with(file, 0, _LOCAL)):
        return None
    return Directory(start + shift, end, count, shift)


def _starts_with(file: BinaryIO, offset: int, signature: bytes) -> bool:
    file.seek(offset)
    return file.read(len(signature)) == signature


def listed(file: BinaryIO, directory: Directory) -> Iterator[Entry]:
    position, ahead, held = directory.start, io.BytesIO(), 0
    while position < directory.end:
        if held - ahead.tell() < min(_LONGEST_ENTRY, directory.end - position):
            file.seek(position)
            ahead = io.BytesIO(block := file.read(min(CHUNK, directory.end - position)))
            held = len(block)
        header = ahead.read(_CENTRAL_HEADER.size)
        if len(header) < _CENTRAL_HEADER.size or not header.startswith(_CENTRAL):
            raise Refused(Reason.DAMAGED, "Its directory is damaged.")
        _, system, *common, name_size, extra_size, comment_size, attributes, offset = _CENTRAL_HEADER.unpack(header)
        flags, method, time, date, crc, packed, size = common
        name, extra = ahead.read(name_size), _extra_fields(ahead.read(extra_size))
        ahead.read(comment_size)
        position += len(header) + name_size + extra_size + comment_size
        is_link = system == _UNIX and attributes >> 16 & _TYPE_BITS == _LINK
        entry = Entry(name, flags, method, time, date, crc, packed, size, offset, extra, is_link)
        entry.offset += directory.shift
        yield entry


def recovered(file: BinaryIO, pulse: Callable[[], None]) -> Iterator[Entry]:
    """The members from the start of the file, for as long as one header follows from the last."""
    position = 0
    while entry := local_entry(file, position):
        start = file.tell()
        following = _read_descriptor(file, entry, pulse) if entry.flags & _SIZES_FOLLOW else start + entry.packed
        yield entry
        if following is None:
            return
        position = following


def local_entry(file: BinaryIO, offset: int) -> Entry | None:
    """The header at `offset`, if there is one. The file is then at the member's data."""
    file.seek(min(offset, _FAR))
    header = file.read(_LOCAL_HEADER.size)
    if len(header) < _LOCAL_HEADER.size or not header.startswith(_LOCAL):
        return None
    _, flags, method, time, date, crc, packed, size, name_size, extra_size = _LOCAL_HEADER.unpack(header)
    name, extra = file.read(name_size), _extra_fields(file.read(extra_size))
    return Entry(name, flags, method, time, date, crc, packed, size, offset, extra)


def _read_descriptor(file: BinaryIO, entry: Entry, pulse: Callable[[], None]) -> int | None:
    """Fill in the sizes that a streaming writer puts after the data, and return where they end."""
    layout = struct.Struct("<4xIQQ" if _ZIP64 in entry.extra else "<4xIII")
    start = position = file.tell()
    while len(block := file.read(CHUNK // 16)) >= layout.size:
        pulse()
        at = -1
        while 0 <= (at := block.find(_DESCRIPTOR, at + 1)) <= len(block) - layout.size:
            crc, packed, size = layout.unpack_from(block, at)
            if packed == position + at - start:
                entry.crc, entry.packed, entry.size = crc, packed, size
                return position + at + layout.size
        position = file.seek(position + len(block) - layout.size + 1)
    entry.packed = position + layout.size - start  # Past the end of the file, so it is read as cut off.
    return None


def _extra_fields(extra: bytes) -> dict[int, bytes]:
    fields, at = {}, 0
    while at + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, at)
        fields[kind] = extra[at + 4 : at + 4 + size]
        at += 4 + size
    return fields
