"""7z files. py7zr reads the header and supplies the codecs; its own extraction would make paths from names."""

import zlib
from collections.abc import Iterator
from typing import Any

import py7zr
from py7zr import archiveinfo
from py7zr.compressor import SevenZipDecompressor

from grainscope.intake.containers import arm64
from grainscope.intake.containers.member import CHUNK, Member, Opened
from grainscope.intake.left_out import Reason, Refused

_PACKED_READ, _MOST_UNPACKED = 1 << 13, 64 * CHUNK
"""LZMA never makes more than the second from the first, so nothing piles up inside the codec."""


def members(opened: Opened) -> Iterator[Member]:
    # py7zr checks this before it builds its list of members, which takes a kilobyte for each.
    archiveinfo.MAX_NUMFILES = archiveinfo.MAX_SUBSTREAMS = opened.allowance.most_members
    try:
        archive = py7zr.SevenZipFile(getattr(opened.file, "file", opened.file))  # Windows wraps a temporary file.
    except py7zr.PasswordRequired as error:
        raise Refused(Reason.ENCRYPTED, "It needs a password, even for the names of its members.") from error
    except py7zr.Bad7zFile as error:
        if f"limit {opened.allowance.most_members}" in str(error):
            raise opened.allowance.too_many() from error
        raise
    with archive:
        entries = [entry for entry in archive.files if not entry.is_directory]
        opened.allowance.expect(size=sum(entry.uncompressed for entry in entries))
        blocks = _blocks(archive, opened)
        for entry in entries:
            times: Any = map(entry.file_properties().get, ("lastwritetime", "lastaccesstime", "creationtime"))
            modified, accessed, created = (each.totimestamp() if each else None for each in times)
            chunks = iter(()) if entry.folder is None else blocks[id(entry.folder)].read(entry)
            yield Member(entry.filename, chunks, entry.uncompressed, modified, accessed=accessed, created=created)
            if entry.folder is not None:
                blocks[id(entry.folder)].pass_over(chunks)


def _blocks(archive: py7zr.SevenZipFile, opened: Opened) -> dict[int, "_Block"]:
    streams = archive.header.main_streams
    blocks, first = {}, 0
    for folder in streams.unpackinfo.folders if streams else ():
        start = archive.afterheader + streams.packinfo.packpos + streams.packinfo.packpositions[first]
        blocks[id(folder)] = _Block(opened, folder, start, streams.packinfo.packsizes[first])
        first += max(coder["numinstreams"] for coder in folder.coders)
    return blocks


class _Block:
    """Members that were compressed as one stream, and so can be read only in their order."""

    def __init__(self, opened: Opened, folder: Any, start: int, packed: int) -> None:
        self._opened, self._folder, self._start, self._packed = opened, folder, start, packed
        self._codec: SevenZipDecompressor | None = None
        self._left = folder.get_unpack_size()
        self._ready = memoryview(b"")
        self._broken = False
        filters = [coder for coder in folder.coders if coder["method"] == arm64.METHOD]
        self._filter = arm64.Arm64Filter(filters[0]["properties"]) if filters else None

    def read(self, entry: Any) -> Iterator[bytes]:
        if self._broken:
            raise Refused(Reason.DAMAGED, "It was compressed together with an earlier member that is damaged.")
        wanted, crc = entry.uncompressed, 0
        while wanted:
            if not self._ready:
                self._ready = memoryview(self._unpack_more())
            chunk, self._ready = bytes(self._ready[:wanted]), self._ready[wanted:]
            wanted, crc = wanted - len(chunk), zlib.crc32(chunk, crc)
            yield chunk
        if entry.crc32 not in (None, crc):
            raise Refused(Reason.DAMAGED, "Its content does not match its checksum.")

    def pass_over(self, chunks: Iterator[bytes]) -> None:
        """Move on to the next member, if this one was not read to its end."""
        try:
            for _ in chunks:
                self._opened.pulse()
        except Refused:
            pass

    def _unpack_more(self) -> bytes:
        codec = self._codec = self._codec or self._new_codec()
        self._broken = True
        self._opened.file.seek(self._start + codec.consumed)
        before = codec.consumed
        try:
            data = codec.decompress(self._opened.file, min(self._left, _MOST_UNPACKED))
        except MemoryError:
            raise
        except Exception as error:
            raise Refused(Reason.DAMAGED, "It cannot be unpacked.") from error
        if not data and codec.consumed == before:
            raise Refused(Reason.DAMAGED, "It is cut off.")
        self._broken = False
        self._left -= len(data)
        if not self._left:
            self._codec = None  # Its dictionary can be a gigabyte.
        return self._filter.undo(data, not self._left) if self._filter else data

    def _new_codec(self) -> SevenZipDecompressor:
        steps = zip(self._folder.coders, self._folder.unpacksizes, strict=False)
        coders, sizes = zip(*(step for step in steps if step[0]["method"] != arm64.METHOD), strict=True)
        try:
            return SevenZipDecompressor(list(coders), self._packed, list(sizes), None, None, _PACKED_READ)
        except py7zr.PasswordRequired as error:
            raise Refused(Reason.ENCRYPTED, "It needs a password.") from error
        except py7zr.UnsupportedCompressionMethodError as error:
            raise Refused(Reason.UNSUPPORTED, "Its compression method is not one that Grainscope reads.") from error
